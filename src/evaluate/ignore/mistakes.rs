//! Warns of added comments that were meant to ignore a finding, and cannot.

use rayon::prelude::*;

use super::directive::{DIRECTIVE, comment_opener, ids_and_reason};
use super::notebook;
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::Catalog;
use crate::domain::LineRange;
use crate::syntax;
use crate::text::{self, static_bytes_regex, static_regex};

/// How many such comments are named in one run.
const MAX_WARNINGS: usize = 20;
/// The words with which other tools' comments turn a check off.
const VERBS: [&str; 8] = ["ignore", "disable", "skip", "allow", "suppress", "expect", "noqa", "off"];

static_bytes_regex!(
    /// A quick test for the name `tiercel`, however it is misspelt.
    NAME, r"(?i)t(?:ie|ei|i|e)rc[el]|tier[a-z]{1,3}[-_ :]");
static_regex!(
    /// What looks like a directive: a name, a separator and a verb.
    NAME_AND_VERB, r"(?i)@?\b(t[a-z]{4,7})([-_.: ]{0,2})([a-z]{3,8})\b[\w-]*:?");

/// A warning for each added ignore comment that is misspelt or names no check.
pub fn warnings(catalog: &Catalog, change: &Change<'_>) -> Vec<String> {
    let limit = catalog.policy.limits.source_file;
    let of_file = |file: &ChangedFile| {
        if change.holds(file, &NAME, limit)
            && let Ok(Content::Text(text)) = change.content(file, limit)
        {
            text.added_lines().flat_map(|line| on_line(catalog, &text, line)).collect()
        } else {
            Vec::new()
        }
    };
    let mut warnings: Vec<_> = change.files.par_iter().flat_map_iter(of_file).collect();
    warnings.truncate(MAX_WARNINGS);
    warnings
}

/// The warnings for one added line. One line of a notebook may hold several lines of code.
fn on_line(catalog: &Catalog, text: &TextChange, line: u32) -> Vec<String> {
    let written = text.new.line(line);
    let start = text.new.span_of(LineRange::single(line)).start;
    let names = NAME.find_iter(written.as_bytes());
    let lines: Vec<String> = match syntax::file_extension(&text.path).as_deref() {
        Some("ipynb") => {
            let own = |at| notebook::lines_at(&text.new, start + at).into_iter().next();
            names.take(MAX_WARNINGS).filter_map(|name| own(name.start())).map(|(_, code)| code).collect()
        }
        // There `#` and `*` open no comment, and other comments are examples.
        Some("md" | "markdown" | "mdx") if !written.contains("<!--") => Vec::new(),
        _ if NAME.is_match(written.as_bytes()) => vec![written.to_owned()],
        _ => Vec::new(),
    };
    lines
        .iter()
        .filter_map(|code| mistake_in(catalog, code))
        .map(|mistake| format!("{}:{line}: {mistake}", text.path))
        .collect()
}

/// What is wrong with the ignore comment on a line of code, if anything.
fn mistake_in(catalog: &Catalog, line: &str) -> Option<String> {
    let starts = line.match_indices(['t', 'T', '@']).map(|(at, _)| at);
    starts.filter(|&at| comment_opener(&line[..at]).is_some()).find_map(|at| {
        let comment = &line[at..];
        match comment.strip_prefix(DIRECTIVE) {
            Some(rest) => unknown_check(catalog, ids_and_reason(rest).0),
            None => misspelling(comment),
        }
    })
}

/// The warning for a comment that starts with something like the directive, such as `tiercel-disable`.
fn misspelling(comment: &str) -> Option<String> {
    let found = NAME_AND_VERB.captures(comment).filter(|found| found.get_match().start() == 0)?;
    // "Tiercel ignores this file" is a sentence.
    let is_sentence = &found[2] == " " && found[3].ends_with('s') && !found[3].ends_with("ss");
    let is_meant = text::nearest(&found[1], ["tiercel"]).is_some() && text::nearest(&found[3], VERBS).is_some();
    (is_meant && !is_sentence)
        .then(|| format!("{} has no effect; write `{DIRECTIVE} ID reason`", text::code(&found[0])))
}

/// The warning for the first of `ids` that is no check's.
fn unknown_check<'a>(catalog: &Catalog, mut ids: impl Iterator<Item = &'a str>) -> Option<String> {
    let id = ids.find(|id| !catalog.checks.iter().any(|check| check.has_name(id)))?;
    let known = catalog.checks.iter().map(|check| check.id.as_str());
    let short = known.clone().filter_map(|id| id.rsplit('#').next());
    let help = text::suggest(id, known.chain(short), "`tiercel list` shows the IDs");
    Some(format!("this ignore comment names {}, which is no check; {help}", text::code(&text::clip(id, 60))))
}
