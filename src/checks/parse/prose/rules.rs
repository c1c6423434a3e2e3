//! Finds the rules in a paragraph that only a reader or a model could judge.

use super::wording::{is_illustration, is_likewise, is_remark, is_rule, may_require, only_says_to_verify, subject_of};
use super::{Intro, Paragraph};
use crate::checks::word_list::has_word;

impl Paragraph<'_> {
    /// Whether it lays down a rule for a reader to judge, or asks the same of something else.
    pub fn is_a_rule(&self) -> bool {
        let is_rule = |sentence: &String| {
            (has_word(sentence, "must should never always") && !is_illustration(sentence) && !is_remark(sentence))
                || is_likewise(sentence)
        };
        self.sentences.iter().any(is_rule) && self.intro() == Intro::None
    }

    /// Whether it has a rule that says more than that a check has to pass, and uses no word of `method`.
    pub fn has_rule_beyond(&self, method: &str) -> bool {
        let method = method.to_lowercase();
        let is_in_method = |words: &str| {
            let words = words.to_lowercase();
            let mut words = words.split(|sign: char| !sign.is_alphanumeric()).filter(|word| word.len() > 3);
            words.any(|word| method.contains(word.trim_end_matches('s')))
        };
        let is_beyond = |sentence: &String| {
            let is_rule = is_rule(sentence) && has_word(sentence, "must should never no not don't always");
            let is_about_the_run = may_require(sentence) || has_word(sentence, "it this run installed output");
            is_rule && !is_about_the_run && !is_in_method(sentence)
        };
        self.intro() == Intro::None
            && !self.codes.iter().any(|code| is_in_method(code))
            && self.sentences.iter().any(is_beyond)
    }

    /// Whether it starts with a rule about code, and not about the checks themselves.
    pub fn starts_with_a_rule(&self) -> bool {
        is_rule(&self.sentences[0]) && !has_word(&self.sentences[0], "check checks rule rules tiercel gate heading")
    }

    /// Whether a later sentence adds a rule that names no command: "Also keep names short."
    pub fn adds_a_rule(&self) -> bool {
        let commands = self.commands(Intro::None);
        let has_command = |sentence: &&String| {
            self.spans(sentence).iter().any(|span| commands.iter().any(|(code, _)| *code == self.codes[*span]))
        };

        let is_own_rule = |sentence: &String| {
            let restates = || {
                let is_about_the_run =
                    |subject: &str| subject.is_empty() || has_word(subject, "it this they all both every tests");
                only_says_to_verify(sentence) || subject_of(sentence).is_some_and(is_about_the_run)
            };
            is_rule(sentence) && !has_command(&sentence) && !restates()
        };
        let mut later = self.sentences.iter().skip_while(|sentence| !has_command(sentence));
        self.sentences.iter().skip(1).any(|sentence| sentence.starts_with("also") && !sentence.contains('`'))
            || (self.unquoted_commands().is_empty() && self.intro() == Intro::None && later.any(is_own_rule))
    }
}
