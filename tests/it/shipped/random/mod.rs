//! Takes random pull requests through each set-up, with the jobs in a random order. After each event, the gate, the
//! findings and the threads have to be those that review.yml gives the same change from the repository itself.
//!
//! `SET_UP_SEEDS=FIRST..END` chooses the seeds. They take the set-ups in turn, or with `EVERY_SET_UP=1`, each takes
//! all of them.

mod case;
mod play;
mod rules;

use std::panic::catch_unwind;
use std::sync::OnceLock;

use case::Case;
use play::{Play, Stage};

use super::*;

#[test]
#[ignore = "slow"]
fn every_set_up_gives_the_plain_reviews_verdict_and_findings() {
    let seeds = std::env::var("SET_UP_SEEDS").unwrap_or_else(|_| "0..5".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let failed: Vec<_> = (first.parse().unwrap()..end.parse().unwrap()).flat_map(failures).collect();
    assert_eq!(failed, [""; 0]);
}

/// The set-ups that fail with `seed`. One's failure hides no other's.
fn failures(seed: u64) -> Vec<String> {
    let in_turn = SetUp::ALL[seed as usize % SetUp::ALL.len()];
    let set_ups = if std::env::var_os("EVERY_SET_UP").is_some() { SetUp::ALL.to_vec() } else { vec![in_turn] };
    let (case, plain) = (Case::draw(seed, in_turn), OnceLock::new());
    let check = |set_up: SetUp| {
        // docs/github.md offers pull-request-target.yml only where no check is a command.
        let mut reduced = Case::draw(seed, in_turn);
        if set_up == SetUp::PullRequestTarget && reduced.rules.drop_commands() {
            compare(&reduced, seed, set_up, &plain_review(&reduced, seed));
        } else if (set_up, case.author) != (SetUp::Review, "author") {
            compare(&case, seed, set_up, plain.get_or_init(|| plain_review(&case, seed)));
        }
    };
    let failed = set_ups.into_iter().filter(|set_up| catch_unwind(|| check(*set_up)).is_err());
    failed.map(|set_up| format!("{seed}: {set_up:?}")).collect()
}

/// What review.yml gives, which at first has to be what was planted.
fn plain_review(case: &Case, seed: u64) -> Vec<Stage> {
    let stages = Play::all(case, seed, SetUp::Review, "author").stages;
    for rule in &case.rules.about_lines {
        let own = stages[0].seen.findings.iter().filter(|row| row.starts_with(&format!("{} ", rule.id())));
        let found: Vec<_> = own.map(|row| row.rsplit_once(' ').unwrap().0).collect();
        assert_eq!(
            found,
            case.rules.planted(rule, &case.change),
            "seed {seed}, the plain review: {case:?}\n{}",
            stages[0].summary
        );
    }
    stages
}

fn compare(case: &Case, seed: u64, set_up: SetUp, plain: &[Stage]) {
    let play = Play::all(case, seed, set_up, case.author);
    for (stage, expected) in play.stages.iter().zip(plain) {
        let place = format!("seed {seed}, {set_up:?} for {}, after {}: {case:?}", case.author, stage.after);
        assert_eq!(stage.seen, expected.seen, "{place}\n{}\nexpected: {}", stage.summary, expected.summary);

        // The one difference that the manual names. Until the model may read the fork, the summary has to say so.
        if let Some(Stage { seen, summary, .. }) = stage.uninvited.as_deref().filter(|early| early.seen != stage.seen) {
            let is_as_strict = seen.gate == stage.seen.gate || seen.gate == "error";
            assert!(is_as_strict && summary.contains("`/tiercel review`"), "{place}\n{seen:?}\n{summary}");
        }
    }
}
