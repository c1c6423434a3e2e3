//! Warns of added comments that were meant to ignore a finding, and cannot.

use rayon::prelude::*;

use super::{DIRECTIVE, comment_opener, notebook, parts_of};
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::Catalog;
use crate::domain::LineRange;
use crate::syntax;
use crate::text::{self, static_bytes_regex, static_regex};

const MOST_WARNINGS: usize = 20;
const VERBS: [&str; 8] = ["ignore", "disable", "skip", "allow", "suppress", "expect", "noqa", "off"];

static_bytes_regex!(NAME, r"(?i)t(?:ie|ei|i|e)rc[el]|tier[a-z]{1,3}[-_ :]");
static_regex!(ATTEMPT, r"(?i)@?\b(t[a-z]{4,7})([-_.: ]{0,2})([a-z]{3,8})\b[\w-]*:?");

pub fn warnings(catalog: &Catalog, change: &Change<'_>) -> Vec<String> {
    let limit = catalog.policy.limits.source_file;
    let of_file = |file: &ChangedFile| match change.holds(file, &NAME, limit).then(|| change.content(file, limit)) {
        Some(Ok(Content::Text(text))) => text.added_lines().flat_map(|line| on_line(catalog, &text, line)).collect(),
        _ => Vec::new(),
    };
    change.files.par_iter().flat_map_iter(of_file).collect::<Vec<_>>().into_iter().take(MOST_WARNINGS).collect()
}

fn on_line(catalog: &Catalog, text: &TextChange, line: u32) -> Vec<String> {
    let (written, start) = (text.new.line(line), text.new.span_of(LineRange::single(line)).start);
    let names = NAME.find_iter(written.as_bytes());
    let lines: Vec<String> = match syntax::ending_of(&text.path).as_deref() {
        Some("ipynb") => {
            let own = |at| notebook::lines_at(&text.new, start + at).into_iter().next();
            names.take(MOST_WARNINGS).filter_map(|name| own(name.start())).map(|(_, code)| code).collect()
        }
        // There `#` and `*` open no comment, and other comments are examples.
        Some("md" | "markdown" | "mdx") if !written.contains("<!--") => Vec::new(),
        _ => names.take(1).map(|_| written.to_owned()).collect(),
    };
    lines.iter().filter_map(|code| slip(catalog, code)).map(|slip| format!("{}:{line}: {slip}", text.path)).collect()
}

fn slip(catalog: &Catalog, line: &str) -> Option<String> {
    let starts = line.match_indices(['t', 'T', '@']).map(|(at, _)| at);
    starts.filter(|&at| comment_opener(&line[..at]).is_some()).find_map(|at| {
        let comment = &line[at..];
        match comment.strip_prefix(DIRECTIVE) {
            Some(rest) => unknown_check(catalog, parts_of(rest).0),
            None => misspelling(comment),
        }
    })
}

fn misspelling(comment: &str) -> Option<String> {
    let found = ATTEMPT.captures(comment).filter(|found| found.get_match().start() == 0)?;
    // "Tiercel ignores this file" is a sentence.
    let is_sentence = &found[2] == " " && found[3].ends_with('s') && !found[3].ends_with("ss");
    let is_meant = text::nearest(&found[1], ["tiercel"]).is_some() && text::nearest(&found[3], VERBS).is_some();
    (is_meant && !is_sentence)
        .then(|| format!("{} has no effect; write `{DIRECTIVE} ID reason`", text::code(&found[0])))
}

fn unknown_check<'a>(catalog: &Catalog, mut ids: impl Iterator<Item = &'a str>) -> Option<String> {
    let id = ids.find(|id| !catalog.checks.iter().any(|check| check.answers_to(id)))?;
    let known = catalog.checks.iter().map(|check| check.id.as_str());
    let short = known.clone().filter_map(|id| id.rsplit('#').next());
    let help = text::suggest(id, known.chain(short), "`tiercel list` shows the IDs");
    Some(format!("this ignore comment names {}, which is no check; {help}", text::code(&text::clip(id, 60))))
}
