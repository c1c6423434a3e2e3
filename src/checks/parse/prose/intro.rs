//! Decides what a paragraph says of the fence or the list under it.

use super::Paragraph;
use super::wording::{
    grammar, is_illustration, is_not_for_now, is_optional, is_prohibition, is_remedy, may_require, speaks_of_passing,
    subject_of,
};
use crate::checks::word_list::has_word;
use crate::text::static_regex;

/// What a paragraph says of the fence or the list under it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::checks::parse) enum Intro {
    #[default]
    None,
    /// "These must pass:"
    CommandsFollow,
    /// "Types must pass:", under which only what is surely a command is one.
    OutcomeRequired,
    /// "For example:", "To fix it, run:"
    Illustration,
}

impl Intro {
    /// Whether it says that what follows has to pass.
    pub fn is_requirement(self) -> bool {
        matches!(self, Self::CommandsFollow | Self::OutcomeRequired)
    }
}

impl Paragraph<'_> {
    /// What it says of the fence or the list under it.
    pub fn intro(&self) -> Intro {
        let Some((last, earlier)) = self.sentences.split_last() else { return Intro::None };
        let bare = last.trim_end_matches(':');
        if introduces_illustration(last) {
            return Intro::Illustration;
        }
        if last.contains('`') || !self.sentences.iter().any(|sentence| may_require(sentence)) {
            return Intro::None;
        }
        static_regex!(
            RUN_THESE,
            &grammar(
                "^(?:please )?(?:run|execute)(?: (?:this|these|it with|the following))?(?: commands?| checks?)?\
                 (,? (?:and |then |to )VERIFYPLAINLY)?$"
            )
        );
        static_regex!(
            THESE,
            "^(?:.*, )?(?:(?:ensure|make sure|verify|check)(?: that)? )?(?:(?:all|each|both)(?: of)? )?\
             (?:these|this|the following|the commands?|all|both|each)(?: commands?| checks?| scripts?| steps?)?(?: below)? $"
        );
        if let Some(run) = RUN_THESE.captures(bare) {
            let is_required = run.get(1).is_some() || earlier.last().is_some_and(|above| subject_of(above).is_some());
            return if is_required { Intro::CommandsFollow } else { Intro::None };
        }
        match subject_of(bare) {
            Some(subject) if is_optional(bare) || is_not_for_now(subject) => Intro::None,
            Some(subject) if subject.is_empty() || THESE.is_match(subject) => Intro::CommandsFollow,
            Some(_) => Intro::OutcomeRequired,
            None => Intro::None,
        }
    }
}

/// Whether what follows `sentence` is only shown: an example, a remedy, something forbidden, or a command's output.
fn introduces_illustration(sentence: &str) -> bool {
    let bare = sentence.trim_end_matches(':');
    if bare.ends_with("like this") || bare.ends_with("like so") {
        return true;
    }
    sentence.ends_with(':')
        && (is_illustration(bare)
            || is_remedy(bare)
            || (is_prohibition(bare) && !speaks_of_passing(bare))
            || (!bare.contains('`') && !may_require(bare) && is_not_for_now(bare))
            || has_word(bare, "output prints"))
}
