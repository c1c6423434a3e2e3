//! The caveats around a command that keep it from being run: "optionally", "after the merge", "not here".

use super::wording::{is_not_for_now, is_optional, retracts};
use super::{Certainty, Paragraph};
use crate::checks::parse::code::{has_placeholder, is_checker};
use crate::checks::word_list::has_word;
use crate::text::static_regex;

impl Paragraph<'_> {
    /// Makes a command ambiguous where it has a caveat, and drops one whose sentence only explains another.
    pub(super) fn apply_caveats(&self, certainties: &mut [Option<Certainty>]) {
        let has_required = certainties.contains(&Some(Certainty::Required));
        let only_explains = |sentence: &str| {
            (describes_internals(sentence) || (has_required && describes_previous_command(sentence)))
                && !has_word(sentence, "must should")
        };
        for (index, sentence) in self.sentences.iter().enumerate() {
            let about_it = || self.sentences[index + 1..].iter().take_while(|later| !later.contains('`'));
            let is_retracted_above = index == 1 && !self.sentences[0].contains('`') && self.starts_by_retracting();
            for span in self.spans(sentence) {
                let Some(certainty) = certainties[span] else { continue };
                let (before, after) = sentence.split_once(&format!("`{span}`")).unwrap_or_default();
                let has_caveat = is_optional(sentence)
                    || has_placeholder(self.codes[span])
                    || is_not_for_now(before)
                    || retracts(before)
                    || retracts(after)
                    || is_retracted_above
                    || about_it().any(|later| retracts(later))
                    || (describes_behaviour(after) && !is_checker(self.codes[span]));
                if certainty == Certainty::Ambiguous && only_explains(sentence) {
                    certainties[span] = None;
                } else if has_caveat {
                    certainties[span] = Some(Certainty::Ambiguous);
                }
            }
        }
    }

    /// Whether it withdraws the command in the paragraph above: "Do not run it here."
    pub fn retracts_command_above(&self) -> bool {
        self.codes.is_empty() && self.starts_by_retracting()
    }

    /// Whether its first sentence withdraws something that it calls "it" or "these".
    fn starts_by_retracting(&self) -> bool {
        retracts(&self.sentences[0]) && has_word(&self.sentences[0], "it this them these")
    }
}

/// Whether the `words` after a command describe its behaviour, as "must exit 0 when the namespace is missing" and "must
/// succeed after the deploy" do. A condition on the change does not.
fn describes_behaviour(words: &str) -> bool {
    const OF_THE_CHANGE: &str = "you change changes changed changing touch touches touched edit edits edited modify \
        modified modifies add added updated pr prs pull merging commit committing push pushing";
    let condition = [" when ", " if "].iter().find_map(|word| words.split_once(word));
    condition
        .is_some_and(|(verdict, condition)| !verdict.contains(['(', ':', '—']) && !has_word(condition, OF_THE_CHANGE))
        || words.find(" after ").is_some_and(|start| is_not_for_now(&words[start..]))
}

/// Whether a sentence tells what something does inside: "Internally it calls `tsc`."
fn describes_internals(sentence: &str) -> bool {
    sentence.contains("under the hood") || has_word(sentence, "internally")
}

/// Whether a sentence tells what the command before it runs: "It runs `tsc` and `eslint`."
fn describes_previous_command(sentence: &str) -> bool {
    static_regex!(RUNS, "^(?:it|this|that|they)(?: [a-z]+)? (?:runs?|calls?|wraps?|uses?|invokes?) ");
    RUNS.is_match(sentence)
}
