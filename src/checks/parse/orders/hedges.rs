//! The words around an order that make less of it.

use super::{Force, Paragraph};
use crate::checks::parse::code::{has_placeholder, is_checker};
use crate::checks::parse::wording::{has_word, is_not_for_now, is_optional, takes_back};
use crate::text::static_regex;

impl Paragraph<'_> {
    /// Leaves a doubt where an order is hedged, and nothing where a sentence only tells what an order does.
    pub(super) fn weaken(&self, forces: &mut [Option<Force>]) {
        let has_order = forces.contains(&Some(Force::Order));
        for (index, sentence) in self.sentences.iter().enumerate() {
            let about_it = || self.sentences[index + 1..].iter().take_while(|later| !later.contains('`'));
            let is_taken_back_above = index == 1 && !self.sentences[0].contains('`') && self.starts_by_taking_back();
            for span in self.spans(sentence) {
                let Some(force) = forces[span] else { continue };
                let (before, after) = sentence.split_once(&format!("`{span}`")).unwrap_or_default();
                let is_hedged = is_optional(sentence)
                    || has_placeholder(self.codes[span])
                    || is_not_for_now(before)
                    || takes_back(before)
                    || takes_back(after)
                    || is_taken_back_above
                    || about_it().any(|later| takes_back(later))
                    || (tells_how_it_behaves(after) && !is_checker(self.codes[span]));
                if force == Force::Doubt && explains(sentence, has_order) {
                    forces[span] = None;
                } else if is_hedged {
                    forces[span] = Some(Force::Doubt);
                }
            }
        }
    }

    /// "Do not run it here."
    pub fn takes_back_what_is_above(&self) -> bool {
        self.codes.is_empty() && self.starts_by_taking_back()
    }

    fn starts_by_taking_back(&self) -> bool {
        takes_back(&self.sentences[0]) && has_word(&self.sentences[0], "it this them these")
    }
}

/// "must exit 0 when the namespace is missing", "must succeed after the deploy". A condition on the change is neither.
fn tells_how_it_behaves(words: &str) -> bool {
    const OF_THE_CHANGE: &str = "you change changes changed changing touch touches touched edit edits edited modify \
        modified modifies add added updated pr prs pull merging commit committing push pushing";
    let condition = [" when ", " if "].iter().find_map(|word| words.split_once(word));
    condition
        .is_some_and(|(verdict, condition)| !verdict.contains(['(', ':', '—']) && !has_word(condition, OF_THE_CHANGE))
        || words.find(" after ").is_some_and(|start| is_not_for_now(&words[start..]))
}

/// "It runs `tsc` and `eslint`."
fn explains(sentence: &str, follows_an_order: bool) -> bool {
    static_regex!(RUNS, "^(?:it|this|that|they)(?: [a-z]+)? (?:runs?|calls?|wraps?|uses?|invokes?) ");
    let is_aside = sentence.contains("under the hood") || has_word(sentence, "internally");
    (is_aside || (follows_an_order && RUNS.is_match(sentence))) && !has_word(sentence, "must should")
}
