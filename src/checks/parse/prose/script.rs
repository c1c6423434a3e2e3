//! Makes the script for a command in prose, so that it runs where its sentence says and fails when that is not met.

use super::Paragraph;
use super::wording::{grammar, may_require, speaks_of_silence};
use crate::checks::Script;
use crate::checks::parse::exit_status::{self, Expectation};
use crate::checks::word_list::has_word;
use crate::repo_path::RepoPath;
use crate::text::static_regex;

static_regex!(
    /// What a sentence asks of a command. The first group is set where it asks for silence.
    VERDICT,
    &grammar(r"\b(?:(SILENT)|PASSES)\b")
);
static_regex!(
    /// "in `web/`" or "from the `web` directory". The groups are the span's number and the word for a folder.
    FOLDER,
    r"(?-u:\b)(?:in|inside|from|under|within) (?:the )?`([0-9]+)`( (?:directory|folder|subdirectory|subfolder))?"
);

impl Paragraph<'_> {
    /// The script for one of its code spans, rewritten where need be to do what its sentence says. `root` is the folder
    /// in which the check runs.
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
        let expectation = if counts_none {
            Expectation::IsClean
        } else {
            places.find_map(expectation_in).unwrap_or(Expectation::Passes)
        };
        script.rewritten = exit_status::enforcing(&script.text, expectation);
        if root.is_empty()
            && !code.contains(['$', '&', ';'])
            && let Some(folder) = self.folder_in(sentence)
            && !code.contains(folder)
        {
            script.rewritten = Some(format!("cd {folder} && {}", script.rewritten.as_ref().unwrap_or(&script.text)));
        }
        script
    }

    /// The one folder in which a sentence wants all its commands run.
    fn folder_in(&self, sentence: &str) -> Option<&str> {
        let [found] = &FOLDER.captures_iter(sentence).collect::<Vec<_>>()[..] else { return None };
        let folder = *self.codes.get(found[1].parse::<usize>().ok()?)?;
        let is_plain = folder.chars().all(|sign| sign.is_alphanumeric() || "/._-".contains(sign))
            && !folder.starts_with('-')
            && RepoPath::new(folder).stays_inside();
        let is_for_all = self.spans(sentence).len() == 2
            || (VERDICT.find_iter(sentence).count() == 1
                && !sentence[found.get_match().end()..].contains('`')
                && !sentence.contains('('));
        (is_plain && is_for_all && (folder.ends_with('/') || found.get(2).is_some()))
            .then(|| folder.trim_end_matches('/'))
    }
}

/// Rewrites "In `web/`, `a` must pass" as "`a` must pass in `web/`", so that the folder is not taken for one of the
/// commands.
pub(super) fn with_folder_last(sentence: String, codes: &[&str]) -> String {
    let Some((place, requirement)) = sentence.split_once(", ").filter(|(place, _)| place.contains('`')) else {
        return sentence;
    };
    let is_folder = |found: regex::Captures<'_>| {
        let code = found[1].parse().ok().and_then(|span: usize| codes.get(span));
        found[0] == *place && (found.get(2).is_some() || code.is_some_and(|code| code.ends_with('/')))
    };
    let is_requirement = (requirement.starts_with('`') || requirement.starts_with("run `")) && may_require(requirement);
    if is_requirement && FOLDER.captures(place).is_some_and(is_folder) {
        format!("{requirement} {place}")
    } else {
        sentence
    }
}

/// What `words` ask of a command, if they ask anything.
fn expectation_in(words: &str) -> Option<Expectation> {
    if !may_require(words) && !speaks_of_silence(words) {
        return None;
    }
    let verdict = VERDICT.captures(words)?;
    Some(match verdict.get(1) {
        Some(_) => Expectation::IsSilent,
        None if has_word(&verdict[0], "clean no any") => Expectation::IsClean,
        None => Expectation::Passes,
    })
}
