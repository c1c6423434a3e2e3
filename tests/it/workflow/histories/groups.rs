//! The actions that deal with many findings at once, and the commands that ask for something to be done.

use std::collections::BTreeSet;

use super::*;

const ACTIONS: [&str; 8] =
    ["flood", "flood", "justify-check", "justify-range", "justify-thread", "commit-fixes", "commit-fixes", "explain"];

impl History {
    /// Like `act`, with its own draws.
    pub fn act_on_many(&mut self, random: &mut Rng) -> bool {
        let action = random.choice(ACTIONS).unwrap();
        self.log.push(action.into());
        match action {
            "flood" => {
                self.model.flood(random);
                return self.push_and_review();
            }
            "commit-fixes" => return self.commit_fixes(),
            "explain" => self.explain(random),
            // What a check or a range means is known only where the summary is up to date.
            "justify-check" if self.is_settled => {
                let todos = self.model.violations().into_iter().filter(|violation| violation.starts_with("TODO"));
                self.model.justified.extend(todos);
                self.command("writer", None, &justify("checks#no-todo"));
            }
            "justify-range" if self.is_settled => self.justify_range(random),
            "justify-thread" if self.is_settled => self.justify_shared_thread(random),
            _ => {}
        }
        false
    }

    fn command(&self, author: &str, thread: Option<&github::Thread>, body: &str) {
        self.command_job(self.pull.write_comment(author, thread, body, None)).run();
    }

    /// Justifies the IDs that a thread's heading gives, such as `F2-F6`.
    fn justify_range(&mut self, random: &mut Rng) {
        let present = self.model.violations();
        let mut threads = self.pull.threads();
        threads.retain(|thread| self.violations_of(thread).iter().all(|violation| present.contains(violation)));
        let Some(thread) = random.choice(threads) else { return };
        self.model.justified.extend(self.violations_of(&thread));
        self.command("writer", None, &justify(thread.body.lines().nth(1).unwrap().rsplit(" · ").next().unwrap()));
    }

    /// Replies in a shared thread, which covers only those of its findings that are there now.
    fn justify_shared_thread(&mut self, random: &mut Rng) {
        let mut threads = self.pull.threads();
        threads.retain(|thread| self.violations_of(thread).len() > 1);
        let Some(thread) = random.choice(threads) else { return };
        let (present, listed) = (self.model.violations(), self.violations_of(&thread));
        self.model.justified.extend(listed.into_iter().filter(|violation| present.contains(violation)));
        self.command("writer", Some(&thread), &justify(""));
    }

    fn explain(&mut self, random: &mut Rng) {
        let statuses = |history: &Self| history.pull.world.github.state().statuses.values().flatten().count();
        let (before, answers) = (statuses(self), self.pull.answers().len());
        let thread = random.choice(self.pull.threads());
        self.command(random.choice(["writer", "outsider"]).unwrap(), thread.as_ref(), "/tiercel explain why?");
        assert_eq!(statuses(self), before, "an explanation moved the gate: {}", self.story());
        let new = self.pull.answers().len() - answers;
        assert!(new == 1 || (new == 0 && !self.is_settled), "{new} answers: {}", self.story());
    }

    /// Each open FIXME, and nothing else, has to become DONE. The new head may not pass before its review.
    fn commit_fixes(&mut self) -> bool {
        let before = self.pull.head();
        self.command("writer", None, "/tiercel fix");
        let (head, branch) = (self.pull.head(), self.pull.state().branch);
        let mut fixed = BTreeSet::new();
        for (name, lines) in &mut self.model.files {
            let repo = git2::Repository::open_bare(&self.pull.world.bare).unwrap();
            let blob = repo.revparse_single(&format!("{head}:{name}")).unwrap().peel_to_blob().unwrap();
            let now: Vec<_> = str::from_utf8(blob.content()).unwrap().lines().map(str::to_owned).collect();
            assert_eq!(now.len(), lines.len());
            for (old, new) in lines.iter().zip(&now).filter(|(old, new)| old != new) {
                assert_eq!(old.replace("FIXME", "DONE"), *new);
                assert!(!self.model.justified.contains(old.trim()), "{old} was waived: {:?}", self.log);
                fixed.insert(old.trim().to_owned());
            }
            *lines = now;
        }
        let left = self.model.unjustified().into_iter().find(|violation| violation.starts_with("FIXME"));
        assert!(left.is_none() || !self.is_settled, "{left:?} is not fixed: {}", self.story());
        if head == before {
            return false;
        }
        assert!(!fixed.is_empty() && self.pull.gate() != "success", "{}", self.story());
        self.pull.world.clone.git(&["switch", "-q", &branch]);
        self.pull.world.clone.git(&["pull", "-q", "--ff-only", "origin", &branch]);
        self.model.overridden.clear();
        self.review("synchronize")
    }
}
