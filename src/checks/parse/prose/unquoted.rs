//! Finds the requirements of a paragraph whose command is not in ticks, or is not named at all.

use super::Paragraph;
use super::wording::{grammar, is_illustration};
use crate::checks::parse::code::{is_checker, is_tool};
use crate::checks::word_list::has_word;
use crate::text::static_regex;

impl Paragraph<'_> {
    /// Whether it requires a run, but names no command: "All tests must pass".
    pub fn requires_unnamed_command(&self) -> bool {
        static_regex!(
            SUBJECT,
            &grammar(
                "^(?:(?:ensure|make sure|verify)(?: that)? )?(?:all |the )*(?:[a-z]+ )?\
                 (?:tests?|test suite|lint|linter|linting|build|types|type ?checks?) PASSESPLAINLY$"
            )
        );
        self.without_code().any(|sentence| mentions_success(sentence) && SUBJECT.is_match(sentence))
    }

    /// The commands that it requires without ticks: "Run npm test", "**make lint** must pass".
    pub fn unquoted_commands(&self) -> Vec<String> {
        let program = |sentence: &String| {
            let words: Vec<_> = sentence.split(' ').map(|word| word.trim_matches(['"', '\'', '“', '”', ':'])).collect();
            let adds = |word: &&&str| matches!(**word, "also" | "then" | "and" | "same" | "for");
            let added = words.iter().take_while(adds).count();
            let words = &words[added..];
            let is_told = matches!(*words.first()?, "run" | "execute");
            let words = &words[usize::from(is_told)..];
            let is_make = |pair: &[&str]| matches!(pair[0], "make" | "go" | "just") && is_checker(pair[1]);
            let first = words.first()?;
            let is_command = is_tool(first) || first.starts_with("./") || words.get(..2).is_some_and(is_make);
            let ends = |word: &&&str| has_word(word, "must should has needs passes succeeds exits and to before too");
            let command: Vec<_> = words.iter().take_while(|word| !ends(word)).copied().collect();
            (is_command && (is_told || sentence.starts_with("same for") || mentions_success(sentence)))
                .then(|| command.join(" "))
        };
        self.without_code().filter_map(program).collect()
    }

    /// Its sentences that have no code span and are no illustration.
    fn without_code(&self) -> impl Iterator<Item = &String> {
        self.sentences.iter().filter(|sentence| !sentence.contains('`') && !is_illustration(sentence))
    }
}

/// Whether a sentence speaks of a command's success.
fn mentions_success(sentence: &str) -> bool {
    has_word(sentence, "pass passes succeed succeeds exit")
}
