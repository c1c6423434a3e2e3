//! Plays random histories of a pull request against a plain model of what should be true.
//!
//! `HISTORIES=FIRST..END` chooses the seeds.

mod actions;
mod checks;
mod groups;
mod model;

use fastrand::Rng;

use super::*;
use crate::support::github::Fault;
use model::Model;

const STEPS: usize = 7;
const OUTAGES: [&str; 6] =
    ["PATCH issues/comments", "POST issues", "POST pulls", "POST graphql", "POST check-runs", "GET commits"];

struct History {
    pull: Pull,
    random: Rng,
    model: Model,
    judge: ModelServer,
    /// Whether the gate has had the chance to follow everything that has happened.
    is_informed: bool,
    /// Whether it has had that chance with no fault since.
    is_settled: bool,
    log: Vec<String>,
}

#[test]
#[ignore = "slow"]
fn random_histories_with_faults_end_in_the_right_state() {
    let seeds = std::env::var("HISTORIES").unwrap_or_else(|_| "0..3".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        History::start(seed).play(None);
        History::start(seed).play(Some(Rng::with_seed(!seed)));
    }
}

// The next two seeds tell these stories only while the draws stay as they are.
#[test]
#[ignore = "slow"]
fn a_justification_opens_the_gate_after_another_workflows_clean_pass_was_overwritten() {
    History::start(943).play(None);
}

#[test]
#[ignore = "slow"]
fn a_reused_judgment_gets_the_thread_that_an_outage_kept_from_it() {
    History::start(1362).play(None);
}

impl History {
    fn start(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let model = Model::new(&mut random);
        // One file is the base's and one the pull request's own, since a rename of each looks different.
        let world = World::with(&[
            (GATE_FILE, &model.rules_text()),
            ("one", &filler("one", 12)),
            ("CLAUDE.md", "---\nchecks: { starter: { disable: true } }\n---\n"),
        ]);
        world.clone.git(&["push", "-q", "origin", "main:refs/heads/release"]);
        world.clone.write("../organisation/all.gate.md", pattern("no-hack", "", "regex", "HACK"));
        let judge = ModelServer::replying(|prompt| {
            verdict(&Vec::from_iter(prompt.contains(model::RUDE).then_some(("checks#kind", "notes", model::RUDE))))
        });
        let log = vec![format!("seed {seed}, second workflow: {}", model.has_second_workflow)];
        Self { pull: world.open_pr(&[]), random, model, judge, is_informed: true, is_settled: false, log }
    }

    /// With draws for `many`, it starts with a shared thread, and half of its steps are those of `groups.rs`.
    fn play(mut self, mut many: Option<Rng>) {
        if let Some(many) = &mut many {
            self.log.push("with many".into());
            self.model.flood(many);
        }
        self.model.add_violation(&mut self.random);
        let first = self.random.usize(..STEPS);
        let is_lasting = self.random.bool();
        let faulty = first..first + if is_lasting { self.random.usize(1..=3) } else { 1 };
        let outage = self.random.choice(OUTAGES).unwrap();
        for step in 0..STEPS {
            if faulty.contains(&step) && is_lasting {
                self.log.push(format!("outage of {outage}"));
                (0..200).for_each(|_| self.pull.world.github.inject(outage, 0, Fault::Before));
            } else if faulty.contains(&step) {
                let faults = [("before", Fault::Before), ("after", Fault::After), ("outage", Fault::Outage)];
                let ((name, fault), request) = (self.random.choice(faults).unwrap(), self.random.usize(..16));
                self.log.push(format!("fault {name} at request {request}"));
                self.pull.world.github.inject("", request, fault);
            }
            self.pull.world.take_requests();
            self.is_settled &= !faulty.contains(&step);
            let has_reviewed = if step == 0 {
                self.push_and_review()
            } else if let Some(many) = many.as_mut().and_then(|many| many.bool().then_some(many)) {
                self.act_on_many(many)
            } else {
                self.act()
            };
            self.is_informed |= has_reviewed;
            self.is_settled |= has_reviewed && !faulty.contains(&step);
            self.pull.world.github.state().faults.clear();
            self.check_always();
        }
        if !self.is_settled {
            self.log.push("re-run".into());
            self.review("synchronize");
            (self.is_informed, self.is_settled) = (true, true);
            self.check_always();
        }
        self.check_against_a_fresh_review();
    }
}
