//! Plays random histories of a pull request against a plain model of what should be true.
//!
//! `HISTORIES=FIRST..END` chooses the seeds.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::support::github::Fault;

const STEPS: usize = 7;

struct History {
    pull: Pull,
    random: Rng,
    /// Each file's lines. A violation is `TODO n`, with an `n` of its own.
    files: BTreeMap<String, Vec<String>>,
    /// Violations that were fixed, and the file that each was in.
    fixed: Vec<(String, String)>,
    justified: BTreeSet<String>,
    counter: usize,
    log: Vec<String>,
}

#[test]
fn random_histories_with_a_fault_end_in_the_right_state() {
    let seeds = std::env::var("HISTORIES").unwrap_or_else(|_| "0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        History::start(seed).play();
    }
}

impl History {
    fn start(seed: u64) -> Self {
        let files = BTreeMap::from(
            ["one", "two"]
                .map(|name| (name.to_owned(), filler(name, 12).lines().map(str::to_owned).collect::<Vec<_>>())),
        );
        // One file is the base's and one the pull request's own, since a rename of each looks different.
        let world = World::with(&[
            (GATE_FILE, NO_TODO),
            ("one", &filler("one", 12)),
            ("CLAUDE.md", "---\nchecks: { starter: { disable: true } }\n---\n"),
        ]);
        let log = vec![format!("seed {seed}")];
        Self {
            pull: world.open_pr(&[]),
            random: Rng::with_seed(seed),
            files,
            fixed: Vec::new(),
            justified: BTreeSet::new(),
            counter: 0,
            log,
        }
    }

    fn play(mut self) {
        self.add_violation();
        self.add_violation();
        let faulty_step = self.random.usize(..STEPS);
        for step in 0..STEPS {
            if step == faulty_step {
                let faults = [
                    ("before", Fault::Before),
                    ("after", Fault::After),
                    ("outage", Fault::Outage),
                    ("outage", Fault::Outage),
                ];
                let ((name, fault), request) = (self.random.choice(faults).unwrap(), self.random.usize(..16));
                self.log.push(format!("fault {name} at request {request}"));
                self.pull.world.github.inject("", request, fault);
            }
            if step == 0 {
                self.push_and_review()
            } else {
                self.act()
            }
            self.pull.world.github.state().faults.clear();
            self.check_always();
        }
        self.pull.review();
        self.check_always();
        self.check_settled();
    }

    fn act(&mut self) {
        let actions = [
            "push",
            "shift",
            "rename",
            "rebase",
            "force-push",
            "fix",
            "fix",
            "reintroduce",
            "justify",
            "justify",
            "race",
            "re-run",
        ];
        let action = self.random.choice(actions).unwrap();
        self.log.push(action.into());
        let name = self.random.choice(self.files.keys().cloned().collect::<Vec<_>>()).unwrap();
        self.counter += 1;
        match action {
            "push" => self.add_violation(),
            "shift" => {
                let lines = self.files.get_mut(&name).unwrap();
                lines.iter_mut().filter(|line| line.contains("TODO")).for_each(|line| line.insert(0, ' '));
                lines.insert(0, format!("shift {}", self.counter));
            }
            "rename" => {
                let (lines, new_name) = (self.files.remove(&name).unwrap(), format!("renamed-{}", self.counter));
                self.fixed
                    .iter_mut()
                    .filter(|(_, file)| *file == name)
                    .for_each(|(_, file)| file.clone_from(&new_name));
                self.files.insert(new_name, lines);
                self.pull.force_push(|clone| drop(clone.git(&["rm", "-q", &name])));
            }
            "rebase" => {
                self.pull.world.push_to_main(&[(&format!("main-{}", self.counter), "TODO on main\n")]);
                self.pull.force_push(|clone| drop(clone.git(&["rebase", "-q", "main"])));
            }
            "force-push" => {
                _ = self.pull.force_push(|clone| {
                    drop(clone.git(&["reset", "-q", "--soft", &clone.git(&["merge-base", "main", "HEAD"])]))
                })
            }
            "fix" => {
                let lines = self.files.get_mut(&name).unwrap();
                let violation = lines.iter().position(|line| line.contains("TODO")).map(|index| lines.remove(index));
                self.fixed.extend(violation.map(|line| (line, name)));
            }
            "reintroduce" => {
                if let Some((line, file)) = self.fixed.pop() {
                    self.insert(&file, line);
                }
            }
            "justify" => return self.justification().into_iter().for_each(|justify| justify()),
            "race" => {
                if let Some(justify) = self.justification() {
                    // Whichever comes first: the chosen request, or the end of the review.
                    let pending = std::sync::Arc::new(std::sync::Mutex::new(Some(justify)));
                    let fire = move || pending.lock().unwrap().take().into_iter().for_each(|justify| justify());
                    self.commit();
                    let step = self.pull.step();
                    self.pull.world.github.inject(
                        "",
                        self.random.usize(..16),
                        Fault::Meanwhile(Box::new(fire.clone())),
                    );
                    step.run();
                    self.pull.world.github.state().faults.clear();
                    return fire();
                }
            }
            _ => return drop(self.pull.review()),
        }
        self.push_and_review();
    }

    fn add_violation(&mut self) {
        self.counter += 1;
        let name = self.random.choice(self.files.keys().cloned().collect::<Vec<_>>()).unwrap();
        self.insert(&name, format!("TODO {}.", self.counter));
    }

    fn insert(&mut self, file: &str, line: String) {
        let lines = self.files.get_mut(file).unwrap();
        lines.insert(self.random.usize(..=lines.len()), line);
    }

    fn commit(&self) {
        self.pull.force_push(|clone| {
            self.files.iter().for_each(|(name, lines)| _ = clone.write(name, lines.join("\n") + "\n"));
            clone.commit(&[]);
        });
    }

    fn push_and_review(&self) {
        self.commit();
        self.pull.review();
    }

    /// A justification of some thread's finding, by its ID or as a reply.
    fn justification(&mut self) -> Option<Box<dyn FnOnce() + Send>> {
        let thread = self.random.choice(self.pull.threads())?;
        self.justified.insert(self.violation_of(&thread));
        let id = thread.body.split('"').nth(3).unwrap().to_owned();
        let (pull, as_reply) = (self.pull.clone(), self.random.bool());
        let body = justify(if as_reply { "" } else { &id });
        Some(Box::new(move || drop(pull.write_comment("writer", as_reply.then_some(&thread), &body, None).run())))
    }

    /// Read from the commit that the review was posted on, not from anything that Tiercel says of it.
    fn violation_of(&self, thread: &github::Thread) -> String {
        let is_its = |review: &&serde_json::Value| {
            review["comments"].as_array().unwrap().iter().any(|comment| comment["body"] == thread.body)
        };
        let commit = self.pull.world.github.state().reviews.iter().find(is_its).unwrap()["commit_id"]
            .as_str()
            .unwrap()
            .to_owned();
        let text = git(&self.pull.world.bare, &["show", &format!("{commit}:{}", thread.path)]);
        text.lines().nth(thread.lines.1 as usize - 1).unwrap().trim().to_owned()
    }

    fn open_violations(&self) -> BTreeSet<String> {
        let present = self.files.values().flatten().map(|line| line.trim().to_owned());
        present.filter(|line| line.contains("TODO") && !self.justified.contains(line)).collect()
    }

    fn check_always(&self) {
        let said: Vec<_> = self.pull.threads().iter().map(|thread| self.violation_of(thread)).collect();
        assert_eq!(said.iter().collect::<BTreeSet<_>>().len(), said.len(), "said twice: {said:?} {:?}", self.log);
        assert!(self.pull.summaries().len() <= 1, "{:?}", self.log);
        assert!(self.pull.gate() != "success" || self.open_violations().is_empty(), "a false pass: {:?}", self.log);
    }

    fn check_settled(&self) {
        let open = self.open_violations();
        assert_eq!(self.pull.gate(), if open.is_empty() { "success" } else { "failure" }, "{:?}", self.log);
        let unresolved = self.pull.threads().into_iter().filter(|thread| thread.resolved_by.is_none());
        assert_eq!(
            unresolved.map(|thread| self.violation_of(&thread)).collect::<BTreeSet<_>>(),
            open,
            "{:?}",
            self.log
        );
        assert!(self.pull.summaries().len() == 1 || self.pull.threads().is_empty(), "{:?}", self.log);
    }
}
