//! The terms of an order: what the command has to do, where it runs, and the words that running it does not cover.

use super::{Force, Paragraph};
use crate::checks::Script;
use crate::checks::parse::code::{Code, is_among};
use crate::checks::parse::listing::{self, Demand};
use crate::checks::parse::wording::{grammar, has_word, is_mention, is_prohibition, is_remedy, may_order};
use crate::text::static_regex;

static_regex!(VERDICT, &grammar(r"\b(?:(SILENT)|PASSES)\b"));
static_regex!(
    FOLDER,
    r"(?-u:\b)(?:in|inside|from|under|within) (?:the )?`([0-9]+)`( (?:directory|folder|subdirectory|subfolder))?"
);

/// Words of an order that its command, as it is written, may not live up to.
pub(in crate::checks::parse) struct Qualifier {
    pub words: String,
    /// It is met by a command that holds one of these.
    signs: Vec<String>,
}

impl Qualifier {
    pub fn is_met_by(&self, command: &str) -> bool {
        self.signs.iter().any(|sign| command.to_lowercase().contains(&sign.to_lowercase()))
    }
}

impl Paragraph<'_> {
    /// "`gofmt -l .` must print nothing". Of a name, that is said of functions and values.
    pub(super) fn silenced(&self, sentence: &str) -> Vec<(usize, Force)> {
        if !speaks_of_silence(sentence) {
            return Vec::new();
        }
        static_regex!(
            SILENCED,
            &grammar(
                "^([^`]*[,:] |(?:ensure|make sure|verify|check)(?: that)? |)(?:the output of |running )?(LIST) SILENTPLAINLY$"
            )
        );
        let parts = SILENCED.captures(sentence);
        let parts = parts.filter(|parts| !is_mention(&parts[1]) && !is_prohibition(&parts[1]) && !is_remedy(&parts[1]));
        let force = |span: usize| match Code::of(self.codes[span]) {
            code if code == Code::Command || listing::is_listing(self.codes[span]) => Some((span, Force::Order)),
            Code::Words if has_word(sentence, "print prints output") => Some((span, Force::Doubt)),
            _ => None,
        };
        parts.iter().flat_map(|parts| self.spans(&parts[2])).filter_map(force).collect()
    }

    /// The script for one of its code spans. `root` is the folder in which the check runs.
    pub fn script(&self, code: &str, line: usize, root: &str) -> Script {
        let mut script = Script::quoted(code, line);
        let Some(span) = self.codes.iter().position(|own| *own == code) else { return script };
        let mark = format!("`{span}`");
        let Some(index) = self.sentences.iter().position(|sentence| sentence.contains(&mark)) else { return script };
        let sentence = &self.sentences[index];
        let (before, after) = sentence.split_once(&mark).unwrap_or_default();
        let neighbours = [index + 1, index.wrapping_sub(1)].into_iter().filter_map(|index| self.sentences.get(index));
        let mut places = [after, before].into_iter().chain(neighbours.map(String::as_str));
        // Of `grep -c`, 0 is the count and not the status.
        let counts_none = (code.contains("grep -c") || code.contains("wc -")) && after.contains("return 0");
        let demand = if counts_none { Demand::IsClean } else { places.find_map(demand_in).unwrap_or(Demand::Passes) };
        script.meant = listing::judged(&script.text, demand);
        if let Some(folder) = self.folder_in(sentence).filter(|_| root.is_empty() && !code.contains(['$', '&', ';']))
            && !code.contains(folder)
        {
            script.meant = Some(format!("cd {folder} && {}", script.meant.as_ref().unwrap_or(&script.text)));
        }
        script
    }

    /// The one folder in which a sentence wants all its commands run.
    fn folder_in(&self, sentence: &str) -> Option<&str> {
        let [found] = &FOLDER.captures_iter(sentence).collect::<Vec<_>>()[..] else { return None };
        let folder = *self.codes.get(found[1].parse::<usize>().ok()?)?;
        let is_plain = folder.chars().all(|sign| sign.is_alphanumeric() || "/._-".contains(sign))
            && !folder.starts_with('-')
            && crate::files::stays_inside(folder);
        let is_for_all = self.spans(sentence).len() == 2
            || (VERDICT.find_iter(sentence).count() == 1
                && !sentence[found.get_match().end()..].contains('`')
                && !sentence.contains('('));
        (is_plain && is_for_all && (folder.ends_with('/') || found.get(2).is_some()))
            .then(|| folder.trim_end_matches('/'))
    }

    /// What qualifies the `commands` that it orders, or else those that it introduces.
    pub fn qualifiers(&self, commands: &[(&str, Force)]) -> Vec<Qualifier> {
        let is_command = |span: usize| commands.iter().any(|(code, _)| *code == self.codes[span]);
        let has_command = |sentence: &&String| commands.is_empty() || self.spans(sentence).into_iter().any(is_command);
        let mut qualifiers = Vec::new();
        for sentence in self.sentences.iter().skip_while(|sentence| !has_command(sentence)) {
            let is_about_them = has_command(&sentence) || has_word(sentence, "it them warnings");
            let explains = sentence.starts_with("it ") && !has_word(sentence, "must should");
            if is_about_them && !explains && !is_remedy(sentence) {
                let found = self.named_qualifiers(sentence, &is_command);
                let tail = (found.is_empty() && has_command(&sentence))
                    .then(|| self.unknown_tail(sentence, &is_command))
                    .flatten();
                qualifiers.extend(found.into_iter().chain(tail));
            }
        }
        qualifiers
    }

    /// Warnings, a folder, or code such as a flag.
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
            (!is_everywhere).then(|| Qualifier { words: self.written(&found[0]), signs })
        };
        NAMED.captures_iter(sentence).filter_map(qualifier).collect()
    }

    /// Any other condition, such as "on Windows", "and coverage must not drop" or "(at least 80%)".
    fn unknown_tail(&self, sentence: &str, is_command: &dyn Fn(usize) -> bool) -> Option<Qualifier> {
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
        Some(Qualifier { words: self.written(words), signs: Vec::new() })
    }

    /// Words of a sentence, with its code spans put back.
    fn written(&self, words: &str) -> String {
        self.spans(words)
            .into_iter()
            .fold(words.into(), |words, span| words.replace(&format!("`{span}`"), &format!("`{}`", self.codes[span])))
    }
}

/// "In `web/`, `a` must pass" as "`a` must pass in `web/`", where the folder is not taken for one of the commands.
pub(super) fn with_folder_last(sentence: String, codes: &[&str]) -> String {
    let Some((place, order)) = sentence.split_once(", ").filter(|(place, _)| place.contains('`')) else {
        return sentence;
    };
    let is_folder = |found: regex::Captures<'_>| {
        let code = found[1].parse().ok().and_then(|span: usize| codes.get(span));
        found[0] == *place && (found.get(2).is_some() || code.is_some_and(|code| code.ends_with('/')))
    };
    let is_order = (order.starts_with('`') || order.starts_with("run `")) && may_order(order);
    if is_order && FOLDER.captures(place).is_some_and(is_folder) { format!("{order} {place}") } else { sentence }
}

fn speaks_of_silence(words: &str) -> bool {
    has_word(words, "nothing empty silent output matches results files hits anything")
}

fn demand_in(words: &str) -> Option<Demand> {
    let verdict = (may_order(words) || speaks_of_silence(words)).then(|| VERDICT.captures(words))??;
    Some(match verdict.get(1) {
        Some(_) => Demand::IsSilent,
        None if has_word(&verdict[0], "clean no any") => Demand::IsClean,
        None => Demand::Passes,
    })
}
