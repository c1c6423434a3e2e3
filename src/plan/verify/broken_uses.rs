//! Makes one issue of all the uses that one order of a step breaks.

use super::call_sites::Breaks;
use super::{Simulation, Verification};
use crate::domain::Priority;
use crate::symbols::FileId;
use crate::text::{self, static_regex};

/// The most files that an issue names. Past this many with uses that surely break, the rest are not looked at.
pub(super) const MOST_FILES: usize = 10;

/// One order of a step that breaks other code.
#[derive(Clone, PartialEq)]
pub(super) struct Cause {
    /// `V2` or `V4`.
    pub rule: &'static str,
    /// The name or the path that it is about.
    pub subject: String,
    /// The words for it in a message, such as "removes `x`".
    pub description: String,
    pub line: u32,
}

/// The uses in one file that an order breaks.
pub(super) struct BrokenUse {
    pub file: FileId,
    /// What they are called, such as "call".
    pub what: String,
    pub places: String,
    pub breaks: Breaks,
    /// The priority, unless they are updated later and the build need not pass in between.
    pub priority: Priority,
    pub update: Update,
}

/// When the plan gets round to a use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Update {
    Never,
    /// This later step works on its file.
    TouchedIn(usize),
    /// This later step says that it updates it.
    LeftTo(usize),
    /// This earlier step works on its file or folder, and does not mention it.
    PassedOverIn(usize),
}

/// Records the issue for these uses, if there are any: those that would break first, and the gravest of them.
pub(super) fn report(
    simulation: &Simulation<'_>,
    step: usize,
    cause: &Cause,
    mut uses: Vec<BrokenUse>,
    verification: &mut Verification,
) {
    let may_break = !simulation.has_to_build(step) || declares_broken_build(simulation, step);
    for broken in uses.iter_mut().filter(|broken| broken.update != Update::Never && may_break) {
        broken.priority = Priority::Medium;
    }
    uses.sort_by_key(|broken| (broken.breaks, broken.priority, broken.update));
    let Some(priority) = uses.iter().map(|broken| broken.priority).min() else { return };
    let shown = &uses[..uses.len().min(MOST_FILES)];
    let alike =
        shown.chunk_by(|one, next| (one.breaks, one.update, &one.what) == (next.breaks, next.update, &next.what));
    let mut faults: Vec<_> = alike.map(|alike| fault(simulation, alike)).collect();
    if uses.len() > MOST_FILES {
        faults.push(format!("there are uses in at least {}", text::count(uses.len() - MOST_FILES, "more file")));
    }
    let message =
        format!("{}: {} {}, but {}.", cause.rule, simulation.step_name(step), cause.description, faults.join("; "));
    verification.reported_files.extend(
        uses.iter()
            .filter(|broken| broken.priority == Priority::High)
            .map(|broken| (broken.file, cause.subject.clone())),
    );
    verification.add_once(priority, cause.line, &["use", &cause.subject, cause.rule], message);
}

/// What is wrong with uses that are alike.
fn fault(simulation: &Simulation<'_>, alike: &[BrokenUse]) -> String {
    let first = &alike[0];
    let places = alike.iter().map(|broken| broken.places.as_str()).collect::<Vec<_>>().join(", ");
    let fate = match first.update {
        Update::Never => "belongs to no step".to_owned(),
        Update::TouchedIn(later) => format!("is not touched until {}", simulation.step_name(later)),
        Update::LeftTo(later) => format!("is left to {}", simulation.step_name(later)),
        Update::PassedOverIn(earlier) => {
            format!("is not mentioned where {} works there", simulation.step_name(earlier))
        }
    };
    let effect = match (first.breaks, first.update) {
        (Breaks::No, _) => ", though it should still work",
        (Breaks::Perhaps, _) => ", and may break",
        (Breaks::Surely, Update::Never | Update::PassedOverIn(_)) => "",
        (Breaks::Surely, _) => ", so the build breaks in between",
    };
    format!("the {} at {places} {fate}{effect}", first.what)
}

/// Whether the step, or the text outside the steps, says that the build will fail for a while.
fn declares_broken_build(simulation: &Simulation<'_>, step: usize) -> bool {
    static_regex!(
        DECLARES,
        r"(?ix) \b (?: (?: will\ not | won't | does\ not | doesn't | may\ not | not\ expected\ to | need\ not )\ (?:yet\ )? (?:compile|build|type-?check)
            | (?: builds? | compil\w+ | callers? | call\ sites? | type-?check\w* ) (?:\ \w+){0,3}\ (?: (?:will|may|to)\ (?:\w+\ )?(?:break|fail) | (?:be|is|are|stays?|remains?|left)\ (?:\w+\ )?(?:broken|red) | breaks?\ until | fails?\ until )
            | (?: expect\w* | intentional\w* | temporar\w+ | deliberate\w* | known ) :? (?:\ [\w-]+){0,3}\ (?: (?:compil\w+|build|type)\ (?:errors?|failures?|breaks?|breakage) | broken\ build | breaks?\ the\ build | breakage )
            | (?: compil\w+ | build | type )\ (?: errors? | failures? | breakage )\ (?:[\w`./-]+\ ){0,5}? (?: expected | until | acceptable )
            | breaks?\ the\ build\ until ) \b"
    );
    static_regex!(FORBIDS, r"(?i)\b(?:no|never|must not|without|avoid|otherwise|or the|if)\b");
    let plan = simulation.input.plan;
    let group = simulation.commit_group(step);
    let is_relevant = |line: &u32| {
        let holder = plan.steps.iter().position(|other| !other.is_section && other.lines.contains(line));
        let is_named = || plan.text.line(*line).to_lowercase().contains(&plan.steps[step].name.to_lowercase());
        holder.is_none_or(|holder| group.contains(&holder)) || is_named()
    };
    let text = plan.text.as_str();
    DECLARES.find_iter(text).any(|found| {
        let before = text[..found.start()].rsplit(['\n', '.', ';']).next().unwrap_or_default();
        !FORBIDS.is_match(before) && is_relevant(&plan.text.line_at(found.start()))
    })
}
