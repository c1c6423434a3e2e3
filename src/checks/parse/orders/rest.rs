//! What a paragraph says beside its orders: further commands, commands without ticks, and rules for a reader.

use super::{Force, Intro, Paragraph};
use crate::checks::parse::code::{Code, is_checker, is_tool};
use crate::checks::parse::wording::{
    grammar, has_word, is_mention, is_prohibition, is_remark, is_remedy, is_rule, may_order, subject_of,
};
use crate::text::static_regex;

impl Paragraph<'_> {
    /// After an order, "Same for `b`" is another, and any other command may be.
    pub(super) fn add_further(&self, forces: &mut [Option<Force>]) {
        let is_order = |span: &usize| forces[*span] == Some(Force::Order);
        let first = self.sentences.iter().position(|sentence| self.spans(sentence).iter().any(is_order));
        for sentence in self.sentences.iter().skip(first.map_or(0, |first| first + 1)) {
            if !sentence.contains('`') || is_remedy(sentence) {
                continue;
            }
            let explains = ["it ", "this ", "that ", "they ", "see "].iter().any(|start| sentence.starts_with(start));
            if is_mention(sentence) || is_prohibition(sentence) || explains {
                continue;
            }
            let (is_likewise, adds) = (is_likewise(sentence), has_word(sentence, "also too same likewise"));
            for span in self.spans(sentence) {
                match Code::of(self.codes[span]) {
                    code if code <= Code::Name && is_likewise => forces[span] = Some(Force::Order),
                    Code::Identifier if is_likewise => _ = forces[span].get_or_insert(Force::Doubt),
                    Code::Words if adds || is_checker(self.codes[span]) => _ = forces[span].get_or_insert(Force::Doubt),
                    Code::Command if !self.is_advice() || adds => _ = forces[span].get_or_insert(Force::Doubt),
                    _ => {}
                }
            }
        }
    }

    /// Whether it asks for a run, but names no command: "All tests must pass".
    pub fn orders_without_code(&self) -> bool {
        static_regex!(
            SUBJECT,
            &grammar(
                "^(?:(?:ensure|make sure|verify)(?: that)? )?(?:all |the )*(?:[a-z]+ )?\
                 (?:tests?|test suite|lint|linter|linting|build|types|type ?checks?) PASSESPLAINLY$"
            )
        );
        self.without_code().any(|sentence| passes(sentence) && SUBJECT.is_match(sentence))
    }

    /// The program of each command that it orders without ticks: "Run npm test", "**make lint** must pass".
    pub fn unticked(&self) -> Vec<String> {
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
            (is_command && (is_told || sentence.starts_with("same for") || passes(sentence))).then(|| command.join(" "))
        };
        self.without_code().filter_map(program).collect()
    }

    fn without_code(&self) -> impl Iterator<Item = &String> {
        self.sentences.iter().filter(|sentence| !sentence.contains('`') && !is_mention(sentence))
    }

    /// Whether it lays down a rule for a reader to judge, or asks the same of something else.
    pub fn is_a_rule(&self) -> bool {
        let is_rule = |sentence: &String| {
            (has_word(sentence, "must should never always") && !is_mention(sentence) && !is_remark(sentence))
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
            let is_about_the_run = may_order(sentence) || has_word(sentence, "it this run installed output");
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
        static_regex!(RESTATES, &grammar("^(?:then )?VERIFYPLAINLY$"));
        let is_own_rule = |sentence: &String| {
            let restates = || {
                let is_about_the_run =
                    |subject: &str| subject.is_empty() || has_word(subject, "it this they all both every tests");
                RESTATES.is_match(sentence) || subject_of(sentence).is_some_and(is_about_the_run)
            };
            is_rule(sentence) && !has_command(&sentence) && !restates()
        };
        let mut later = self.sentences.iter().skip_while(|sentence| !has_command(sentence));
        self.sentences.iter().skip(1).any(|sentence| sentence.starts_with("also") && !sentence.contains('`'))
            || (self.unticked().is_empty() && self.intro() == Intro::None && later.any(is_own_rule))
    }
}

fn passes(sentence: &str) -> bool {
    has_word(sentence, "pass passes succeed succeeds exit")
}

/// "Same for `b`", "Lint too: `b`", "`b` as well".
fn is_likewise(sentence: &str) -> bool {
    static_regex!(
        LIKEWISE,
        &grammar(
            "^(?:(?:and )?(?:(?:the )?same(?: goes| holds| applies)?(?: for| with| to)?|likewise(?: for)?|ditto(?: for)?|\
             also(?: run)?|(?:so|as) (?:must|should)|[a-z ]+ (?:too|as well))[:,]? LIST|(?:and )?LIST,? (?:too|as well))$"
        )
    );
    sentence.contains('`') && has_word(sentence, "same likewise ditto also so as too") && LIKEWISE.is_match(sentence)
}
