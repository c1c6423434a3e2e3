//! Unified diffs, which formatters and `git diff --exit-code` print, and rustfmt's own kind.

use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location, PrintedEdit, Role, TaskOutput};

static_regex!(
    /// A hunk's header, with the first line and the length of each side.
    HUNK,
    r"^@@ -(?<old>[0-9]+)(?:,(?<removed>[0-9]+))? \+(?<new>[0-9]+)(?:,(?<added>[0-9]+))? @@"
);
static_regex!(
    /// rustfmt's header for a hunk.
    RUSTFMT,
    r"^Diff in (?<path>.+?)(?::| at line )(?<line>[0-9]+):$"
);
static_regex!(
    /// The lines above a file's `---` and `+++`.
    HEADER,
    r"^(?:diff [^ ]+ [^ ]+|index [0-9a-f]+\.\.[0-9a-f]+|(?:new|deleted) file mode [0-7]+$)"
);

/// Reads each run of changed lines as a diagnostic.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if output.contains("@@ -") {
        let mut file = None;
        for at in 0..output.len() {
            if output.is_unread(at) && output.text(at).starts_with("--- ") && output.text(at + 1).starts_with("+++ ") {
                file = Some(File::named(output.text(at), output.text(at + 1)));
                let above = (0..at).rev().take(3).take_while(|&above| output.matches(above, &HEADER));
                output.mark(above.chain(at..at + 2).collect::<Vec<_>>(), Role::Known);
            } else if let Some(file) = &file {
                hunk(output, at, file);
            }
        }
    }
    if output.contains("Diff in ") {
        for at in output.find(&RUSTFMT) {
            let Some(found) = output.captures(at, &RUSTFMT) else { continue };
            let margin = output.indent(at);
            let lines = output.unread_until(at + 1, |line| sign(output, line, margin).is_none());
            let file = File { paths: vec![found["path"].into()], on_disk: '-' };
            output.mark_known(at);
            output.recognise("cargo");
            let first = found["line"].parse().unwrap_or(1);
            report_changes(output, lines, margin, &file, first, first);
        }
    }
}

/// The lines of a diff that add or remove, as one text.
pub(super) fn edits<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.filter(|line| line.starts_with(['+', '-'])).collect::<Vec<_>>().join("\n")
}

/// The file that hunks apply to.
struct File {
    /// The ways to read its name, likeliest first.
    paths: Vec<String>,
    /// The sign of the side that is on disk: the old one for a formatter, the new one for git.
    on_disk: char,
}

impl File {
    /// Reads the `---` line and the `+++` line.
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

/// The character with which a line of a hunk starts, if it is one. A context line that is empty may have lost its
/// space.
fn sign(output: &TaskOutput<'_, '_>, at: usize, margin: usize) -> Option<char> {
    let first = output.untrimmed(at).get(margin..).and_then(|text| text.chars().next()).unwrap_or(' ');
    Some(first).filter(|first| " +-\\".contains(*first))
}

/// Reads the hunk whose header is on this line, if one is. One with fewer lines than its header counts was cut short.
fn hunk(output: &mut TaskOutput<'_, '_>, at: usize, file: &File) {
    let Some(found) = output.captures(at, &HUNK) else { return };
    let number = |name| found.name(name).map_or(1, |digits| digits.as_str().parse().unwrap_or(u32::MAX));
    // The lines that each side has yet to show.
    let mut old = number("removed");
    let mut new = number("added");
    let margin = output.indent(at);
    let mut end = at + 1;
    while output.is_unread(end)
        && let Some(sign) = sign(output, end, margin)
        && (old > 0 || new > 0 || sign == '\\')
    {
        old = old.saturating_sub(u32::from(matches!(sign, ' ' | '-')));
        new = new.saturating_sub(u32::from(matches!(sign, ' ' | '+')));
        end += 1;
    }
    if old > 0 || new > 0 {
        output.mark_incomplete(at, Incomplete::TruncatedList);
    }
    output.mark_known(at);
    // A side with no lines is numbered by the line above it.
    let first_old = number("old").saturating_add(u32::from(number("removed") == 0));
    report_changes(
        output,
        at + 1..end,
        margin,
        file,
        number(if file.on_disk == '-' { "old" } else { "new" }),
        first_old,
    );
}

/// Reports each run of changed lines. `first` is the file's line at which `lines` start, and `old_line` that
/// of the diff's old side.
fn report_changes(
    output: &mut TaskOutput<'_, '_>,
    lines: Range<usize>,
    margin: usize,
    file: &File,
    first: u32,
    mut old_line: u32,
) {
    let mut at = lines.start;
    let mut line = first.max(1);
    let mut previous = None;
    let mut context = Vec::new();
    while at < lines.end {
        let block = output.unread_until(at, |next| next == lines.end || sign(output, next, margin) == Some(' '));
        if block.is_empty() {
            context.push(at);
            at += 1;
            line = line.saturating_add(1);
            old_line = old_line.saturating_add(1);
            continue;
        }
        let own = block.clone().filter(|&at| sign(output, at, margin) == Some(file.on_disk)).count() as u32;
        let end_line = Some(line.saturating_add(own.saturating_sub(1)));
        let locations = file.paths.iter().map(|path| Location { end_line, ..Location::line(path, Some(line)) });
        let edit = printed_edit(output, block.clone(), margin, old_line);
        old_line = old_line.saturating_add(edit.removed.len() as u32);
        let diagnostic = Diagnostic {
            edit: Some(edit),
            detail: output.dedented(block.clone()),
            variant: edits(block.clone().map(|at| output.text(at))),
            is_diff: true,
            ..Diagnostic::new(locations, "the command would change this")
        };
        let index = output.add_diagnostic(at, diagnostic);
        output.mark(block.clone(), Role::Structured(index));
        at = block.end;
        line = line.saturating_add(own);
        previous = Some(index);
    }
    // Context is the file's own text, which can be checked.
    output.mark(context, previous.map_or(Role::Unread, Role::FreeText));
}

/// The edit that a run of changed lines makes at `line` of the old side.
fn printed_edit(output: &TaskOutput<'_, '_>, block: Range<usize>, margin: usize, line: u32) -> PrintedEdit {
    let mut edit = PrintedEdit { line, ..PrintedEdit::default() };
    for at in block {
        let text = output.untrimmed(at).get(margin + 1..).unwrap_or_default().to_owned();
        match sign(output, at, margin) {
            Some('-') => edit.removed.push(text),
            Some('+') => edit.added.push(text),
            _ => edit.lacks_last_newline = !edit.added.is_empty(),
        }
    }
    edit
}
