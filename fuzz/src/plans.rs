//! Feeds libFuzzer's inputs to the reader of the plan format that `READER` names, and reads each step's actions.
#![no_main]
#![allow(dead_code, unused_imports, unused_macros)]

/// The real modules that the readers need, without those that take a repository or a grammar.
#[path = "../../src"]
mod source {
    pub mod domain;
    pub mod globs;
    pub mod markdown;
    pub mod repo_path;
    pub mod text;
    pub mod yaml;

    pub mod plan {
        pub mod document;
        pub mod formats;
        pub mod intent;
        mod violation;

        pub use violation::Violation;
    }

    pub mod symbols {
        mod words;

        pub use words::*;
    }
}

use std::sync::LazyLock;

use domain::Keyword;
use plan::document::{Format, Plan};
use plan::formats::Input;
use source::*;

/// The format that is fuzzed.
static FORMAT: LazyLock<Format> =
    LazyLock::new(|| std::env::var("READER").ok().and_then(|name| Format::from_word(&name)).expect("no such format"));

libfuzzer_sys::fuzz_target!(|text: &str| {
    // As the product does before it reads a plan.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let (roots, neighbour) = (["src".to_owned()], |_: &str| Some(text.clone()));
    let input = Input::new("plan.md", text, &roots, &neighbour);
    let _ = input.format();
    assert_indices_hold(&input.read(*FORMAT));
});

/// Checks every number in the plan that its users index with.
fn assert_indices_hold(plan: &Plan) {
    for (index, step) in plan.steps.iter().enumerate() {
        assert!(step.lines.start >= 1 && step.lines.start < step.lines.end && step.lines.end <= plan.text.count() + 1);
        assert!(step.parent.is_none_or(|parent| parent < index));
        assert!(plan.needs(step).iter().all(|other| *other < plan.steps.len()));
        for (position, item) in step.items.iter().enumerate() {
            assert!(item.parent.is_none_or(|parent| parent < position) && step.lines.contains(&item.line));
        }
        assert!(plan::intent::actions(plan, index).iter().all(|action| action.item < step.items.len()));
    }
    assert!(plan.violations.iter().all(|violation| violation.line >= 1));
}
