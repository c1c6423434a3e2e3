//! Unified diffs, which formatters and `git diff --exit-code` print, and rustfmt's own kind.

use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(HUNK, r"^@@ -(?<old>[0-9]+)(?:,(?<removed>[0-9]+))? \+(?<new>[0-9]+)(?:,(?<added>[0-9]+))? @@");
static_regex!(RUSTFMT, r"^Diff in (?<path>.+?)(?::| at line )(?<line>[0-9]+):$");
static_regex!(HEADER, r"^(?:diff [^ ]+ [^ ]+|index [0-9a-f]+\.\.[0-9a-f]+|(?:new|deleted) file mode [0-7]+$)");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if page.mentions("@@ -") {
        let mut file = None;
        for at in 0..page.len() {
            if page.is_unread(at) && page.text(at).starts_with("--- ") && page.text(at + 1).starts_with("+++ ") {
                file = Some(File::named(page.text(at), page.text(at + 1)));
                let above = (0..at).rev().take(3).take_while(|&above| page.matches(above, &HEADER));
                page.mark(above.chain(at..at + 2).collect::<Vec<_>>(), Role::Known);
            } else if let Some(file) = &file {
                hunk(page, at, file);
            }
        }
    }
    if page.mentions("Diff in ") {
        for at in page.find(&RUSTFMT) {
            let Some(found) = page.captures(at, &RUSTFMT) else { continue };
            let margin = page.indent(at);
            let lines = page.until(at + 1, |line| sign(page, line, margin).is_none());
            let file = File { paths: vec![found["path"].into()], on_disk: '-' };
            page.explain(at);
            page.recognise("cargo");
            blocks(page, lines, margin, &file, found["line"].parse().unwrap_or(1));
        }
    }
}

/// The lines of a diff that add or remove, as one text.
pub(super) fn edits<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.filter(|line| line.starts_with(['+', '-'])).collect::<Vec<_>>().join("\n")
}

struct File {
    paths: Vec<String>,
    /// The sign of the side that is on disk: the old one for a formatter, the new one for git.
    on_disk: char,
}

impl File {
    fn named(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|line| line[4..].split('\t').next().unwrap_or_default().trim());
        match (old.strip_prefix("a/"), new.strip_prefix("b/")) {
            (Some(_), Some(path)) => Self { paths: vec![path.into()], on_disk: '+' },
            _ => {
                let bare = new.trim_end_matches(":after");
                let paths = [bare, old, bare.split_once('/').map_or(bare, |(_, rest)| rest)];
                Self { paths: paths.map(String::from).into(), on_disk: '-' }
            }
        }
    }
}

/// A context line that is empty may have lost its space.
fn sign(page: &Page<'_, '_>, at: usize, margin: usize) -> Option<char> {
    let first = page.whole(at).get(margin..).and_then(|text| text.chars().next()).unwrap_or(' ');
    Some(first).filter(|first| " +-\\".contains(*first))
}

fn hunk(page: &mut Page<'_, '_>, at: usize, file: &File) {
    let Some(found) = page.captures(at, &HUNK) else { return };
    let number = |name| found.name(name).map_or(1, |digits| digits.as_str().parse().unwrap_or(u32::MAX));
    let (mut old, mut new, margin, mut end) = (number("removed"), number("added"), page.indent(at), at + 1);
    while let Some(sign) =
        sign(page, end, margin).filter(|&sign| page.is_unread(end) && (old > 0 || new > 0 || sign == '\\'))
    {
        old = old.saturating_sub(u32::from(matches!(sign, ' ' | '-')));
        new = new.saturating_sub(u32::from(matches!(sign, ' ' | '+')));
        end += 1;
    }
    if old > 0 || new > 0 {
        page.stop(at, Stop::CutList);
    }
    page.explain(at);
    blocks(page, at + 1..end, margin, file, number(if file.on_disk == '-' { "old" } else { "new" }));
}

/// Reports each run of changed lines. `first` is the file's line at which `lines` start.
fn blocks(page: &mut Page<'_, '_>, lines: Range<usize>, margin: usize, file: &File, first: u32) {
    let (mut at, mut line, mut previous) = (lines.start, first.max(1), None);
    let mut context = Vec::new();
    while at < lines.end {
        let block = page.until(at, |next| next == lines.end || sign(page, next, margin) == Some(' '));
        if block.is_empty() {
            context.push(at);
            (at, line) = (at + 1, line.saturating_add(1));
            continue;
        }
        let own = block.clone().filter(|&at| sign(page, at, margin) == Some(file.on_disk)).count() as u32;
        let end_line = Some(line.saturating_add(own.saturating_sub(1)));
        let mentions = file.paths.iter().map(|path| Mention { end_line, ..Mention::line(path, Some(line)) });
        let diagnostic = Diagnostic {
            detail: page.join(block.clone()),
            variant: edits(block.clone().map(|at| page.text(at))),
            is_diff: true,
            ..Diagnostic::new(mentions, "the command would change this")
        };
        let index = page.report(at, diagnostic);
        page.mark(block.clone(), Role::Part(index));
        (at, line, previous) = (block.end, line.saturating_add(own), Some(index));
    }
    // Context is the file's own text, which can be checked.
    page.mark(context, previous.map_or(Role::Unread, Role::Body));
}
