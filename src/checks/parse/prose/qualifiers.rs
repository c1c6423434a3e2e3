//! Finds the conditions that prose puts on a command, and that running it may not cover.

use super::wording::{grammar, is_remedy};
use super::{Certainty, Paragraph};
use crate::checks::word_list::{has_word, is_among};
use crate::text::static_regex;

/// A condition in prose that its command, as it is written, may not meet: "with no warnings", "on Windows".
pub(in crate::checks::parse) struct Qualifier {
    pub words: String,
    /// It is met by a command that holds one of these.
    signs: Vec<String>,
}

impl Qualifier {
    /// Whether `command` shows a sign of meeting the condition.
    pub fn is_met_by(&self, command: &str) -> bool {
        self.signs.iter().any(|sign| command.to_lowercase().contains(&sign.to_lowercase()))
    }
}

impl Paragraph<'_> {
    /// The conditions on the `commands` that it requires, or where there are none, on those that it introduces.
    pub fn qualifiers(&self, commands: &[(&str, Certainty)]) -> Vec<Qualifier> {
        let is_command = |span: usize| commands.iter().any(|(code, _)| *code == self.codes[span]);
        let has_command = |sentence: &&String| commands.is_empty() || self.spans(sentence).into_iter().any(is_command);
        let mut qualifiers = Vec::new();
        for sentence in self.sentences.iter().skip_while(|sentence| !has_command(sentence)) {
            let is_about_them = has_command(&sentence) || has_word(sentence, "it them warnings");
            let explains = sentence.starts_with("it ") && !has_word(sentence, "must should");
            if is_about_them && !explains && !is_remedy(sentence) {
                let found = self.named_qualifiers(sentence, &is_command);
                if found.is_empty() && has_command(&sentence) {
                    qualifiers.extend(self.other_qualifier(sentence, &is_command));
                }
                qualifiers.extend(found);
            }
        }
        qualifiers
    }

    /// The conditions that a command can be seen to meet: on warnings, a folder, or code such as a flag.
    fn named_qualifiers(&self, sentence: &str, is_command: &dyn Fn(usize) -> bool) -> Vec<Qualifier> {
        static_regex!(
            NAMED,
            &grammar(
                "\\b(?:(?:with )?(?:no|zero|0|without)(?: [a-z]+){0,3}? (warnings?)|(warnings) (?:are|count as|as) (?:errors|failures)|\
                 (?:in|inside|from|under|within|with|without|using|on|for|against|after) (?:the )?`([0-9]+)`|\
                 (?:in|inside|from|under|within) (?:the )?(?:([a-z0-9_./-]+) (?:sub)?(?:directory|folder)|([a-z0-9_.-]+/[a-z0-9_./-]*)))"
            )
        );
        let qualifier = |found: regex::Captures<'_>| {
            let signs = if let Some(number) = found.get(3) {
                let span = number.as_str().parse().ok().filter(|span| !is_command(*span))?;
                vec![self.codes[span].trim_end_matches('/').to_owned()]
            } else if let Some(folder) = found.get(4).or(found.get(5)) {
                vec![folder.as_str().trim_end_matches('/').to_owned()]
            } else {
                ["warn", "werror", "-w error", "--strict", "--deny", "--fatal"].map(String::from).to_vec()
            };
            let is_everywhere =
                is_among("main master ci ci/cd root project repository repo this .", &signs[0].to_lowercase());
            (!is_everywhere).then(|| Qualifier { words: self.with_code_restored(&found[0]), signs })
        };
        NAMED.captures_iter(sentence).filter_map(qualifier).collect()
    }

    /// Any other condition, such as "on Windows", "and coverage must not drop" or "(at least 80%)".
    fn other_qualifier(&self, sentence: &str, is_command: &dyn Fn(usize) -> bool) -> Option<Qualifier> {
        static_regex!(TAIL, &grammar(r"\bPASSES\b(?:HARMLESS)*(?:,? ([^`(:—–]*))?(`)?"));
        static_regex!(
            REMARK,
            r"(?:[(:—–]| - ) ?([^`()]*(?:at least|at most|%|only|(?:run|runs) (?:it )?(?:in|from|with)|must)[^`()]*)\)?$"
        );
        static_regex!(OPENING, r"^((?:on|with|without|using|under) [^`,]*),");
        // These hold of every run.
        static_regex!(
            GIVEN,
            "^[a-z]+ (?:(?:an? )?(?:exit )?(?:code|status) (?:of )?0|(?:(?:all|any|each|every|the|this|your|modified|changed|\
             touched|new|whole|entire) )+(?:files?|code|branch|project|repository|repo|codebase|commit|change|pr|pull request|times?)s?|ci)$"
        );
        let tails = TAIL.captures_iter(sentence).filter(|found| found.get(2).is_none());
        let is_condition = |tail: &&str| {
            let first = tail.split_once(' ').map(|(first, _)| first);
            first.is_some_and(|first| is_among("with without in on for when within under and but", first))
        };
        let tails = tails.filter_map(|found| Some(found.get(1)?.as_str().trim())).filter(is_condition);
        let others = [&REMARK, &OPENING].into_iter().filter_map(|form| Some(form.captures(sentence)?.get(1)?.as_str()));
        static_regex!(WITH_CODE, &grammar(r"\bPASSES\b(?:HARMLESS)*,? ((?:and|but) (?:[a-z]+ )+`([0-9]+)`)"));
        static_regex!(RESTATES, &grammar("^VERIFYPLAINLY$"));
        let with_code = (self.spans(sentence).len() > 1).then(|| WITH_CODE.captures(sentence)).flatten();
        let with_code = with_code.filter(|found| found[2].parse().is_ok_and(|span| !is_command(span)));
        let others = others.filter(|words| !RESTATES.is_match(words));
        let mut all = tails.chain(others).chain(with_code.and_then(|found| Some(found.get(1)?.as_str())));
        let words = all.find(|words| !GIVEN.is_match(words))?;
        Some(Qualifier { words: self.with_code_restored(words), signs: Vec::new() })
    }

    /// Words of a sentence, with its code spans put back.
    fn with_code_restored(&self, words: &str) -> String {
        self.spans(words)
            .into_iter()
            .fold(words.into(), |words, span| words.replace(&format!("`{span}`"), &format!("`{}`", self.codes[span])))
    }
}
