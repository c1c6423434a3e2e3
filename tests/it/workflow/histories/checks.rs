//! What has to hold during a history, and at its end.

use std::collections::BTreeSet;

use serde_json::Value;

use super::*;

impl History {
    /// The lines that a thread lists or stands on, read from the commit that its review was posted on.
    pub fn violations_of(&self, thread: &github::Thread) -> Vec<String> {
        let is_its = |review: &&Value| {
            review["comments"].as_array().unwrap().iter().any(|comment| comment["body"] == thread.body)
        };
        let state = self.pull.world.github.state();
        let commit = state.reviews.iter().find(is_its).unwrap()["commit_id"].as_str().unwrap();
        let repo = git2::Repository::open_bare(&state.bare).unwrap();
        let blob = repo.revparse_single(&format!("{commit}:{}", thread.path)).unwrap().peel_to_blob().unwrap();
        let listed = regex::Regex::new(r"(?m)^- \*\*F\d+\*\* \[`[^`]+:(\d+)`").unwrap();
        let mut lines: Vec<usize> = listed.captures_iter(&thread.body).map(|found| found[1].parse().unwrap()).collect();
        if lines.is_empty() {
            lines.push(thread.lines.1 as usize);
        }
        let text = String::from_utf8_lossy(blob.content());
        lines.into_iter().map(|line| text.lines().nth(line - 1).unwrap().trim().to_owned()).collect()
    }

    pub fn story(&self) -> String {
        let requests = self.pull.world.take_requests().join(", ");
        let head = self.pull.head();
        let describe = |status: &Value| format!("{} {}\n", status["description"], status["target_url"]);
        let statuses: String =
            self.pull.world.github.state().statuses.get(&head).into_iter().flatten().map(describe).collect();
        format!("{:?}\n{statuses}open: {:?}\n{requests}", self.log, self.model.unjustified())
    }

    pub fn check_always(&self) {
        let gate = self.pull.gate();
        assert!(!self.is_informed || gate != "success" || self.model.passes(), "a wrong green: {}", self.story());
        if !self.is_settled {
            return;
        }
        assert_eq!(gate, if self.model.passes() { "success" } else { "failure" }, "a wrong red: {}", self.story());
        let threads = self.pull.threads();
        let said: Vec<_> = threads.iter().flat_map(|thread| self.violations_of(thread)).collect();
        assert_eq!(said.iter().collect::<BTreeSet<_>>().len(), said.len(), "said twice: {said:?} {}", self.story());
        assert!(self.pull.summaries().len() <= 1, "two summaries: {}", self.story());
        let mut open = self.model.unjustified();
        open.retain(|violation| !violation.starts_with("checks#"));
        assert!(open.iter().all(|violation| said.contains(violation)), "a thread is missing: {}", self.story());
        for thread in &threads {
            let listed = self.violations_of(thread);
            let is_open = listed.iter().any(|violation| open.contains(violation));
            assert_eq!(thread.resolved_by.is_none(), is_open, "the thread of {listed:?} is wrong: {}", self.story());
        }
    }

    pub fn check_the_queue(&self) {
        let gate = self.pull.through_the_queue(|step| self.job(step, self.model.has_second_workflow));
        assert!(gate != "success" || self.model.passes(), "a wrong green in the queue: {}", self.story());
        assert!(
            gate == "success" || !self.model.passes() || !self.is_settled,
            "a wrong red in the queue: {}",
            self.story()
        );
    }

    /// Holds the model itself to a plain review, with the full settings, of a like pull request that has no past.
    pub fn check_against_a_fresh_review(&self) {
        let state = self.pull.state();
        self.pull.world.github.state().pulls.insert(2, state);
        let twin = Pull { world: self.pull.world.clone(), number: 2 };
        let run = self.job(twin.step(), self.model.has_second_workflow).input("publish", "false").run();
        let name = |finding: &Value| {
            finding["excerpt"]["text"].as_str().or(finding["check"].as_str()).unwrap().trim().to_owned()
        };
        let found: BTreeSet<_> = run.result().findings("open").iter().map(name).collect();
        assert_eq!(found, self.model.violations(), "{}", self.story());
    }
}
