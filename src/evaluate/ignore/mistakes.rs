//! Warns of added comments that were meant to ignore a finding, and cannot.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;

use super::directive::{DIRECTIVE, comment_opener, ids_and_reason};
use super::notebook;
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::Catalog;
use crate::domain::LineRange;
use crate::process::lock;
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

/// Looks through the changed files for ignore comments that are misspelt or name no check.
pub struct MistakeFinder<'a> {
    catalog: &'a Catalog,
    /// The warnings for each file that has been looked through.
    found: Mutex<BTreeMap<String, Vec<String>>>,
}

impl<'a> MistakeFinder<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, found: Mutex::default() }
    }

    /// Looks through the added lines of a file that has been read anyway.
    pub fn look_through(&self, text: &TextChange) {
        let warnings = text.added_lines().flat_map(|line| on_line(self.catalog, text, line)).collect();
        lock(&self.found).insert(text.path.clone(), warnings);
    }

    /// Reads the other files, and returns the warnings for all.
    pub fn finish(self, change: &Change<'_>) -> Vec<String> {
        let limit = self.catalog.policy.limits.source_file;
        let is_left = |file: &&ChangedFile| !file.is_pure_rename && !lock(&self.found).contains_key(&file.path);
        change.files.iter().filter(is_left).collect::<Vec<_>>().into_par_iter().for_each(|file| {
            if change.new_text(file, limit).is_some_and(|text| NAME.is_match(text.as_bytes()))
                && let Ok(Content::Text(text)) = change.content(file, limit)
            {
                self.look_through(&text);
            }
        });
        let mut found = lock(&self.found);
        change.files.iter().filter_map(|file| found.remove(&file.path)).flatten().take(MAX_WARNINGS).collect()
    }
}

/// The warnings for one added line. One line of a notebook may hold several lines of code.
fn on_line(catalog: &Catalog, text: &TextChange, line: u32) -> Vec<String> {
    let written = text.new.line(line);
    if !NAME.is_match(written.as_bytes()) {
        return Vec::new();
    }
    let start = text.new.span_of(LineRange::single(line)).start;
    let names = NAME.find_iter(written.as_bytes());
    let lines: Vec<String> = match syntax::file_extension(&text.path).as_deref() {
        Some("ipynb") => {
            let own = |at| notebook::lines_at(&text.new, start + at).into_iter().next();
            names.take(MAX_WARNINGS).filter_map(|name| own(name.start())).map(|(_, code)| code).collect()
        }
        // There `#` and `*` open no comment, and other comments are examples.
        Some("md" | "markdown" | "mdx") if !written.contains("<!--") => Vec::new(),
        _ => vec![written.to_owned()],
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
