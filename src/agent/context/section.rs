//! The context as a section of a prompt.

use std::fmt::Write;

use crate::agent::diff_chunk::Numbering;
use crate::text;

/// What the section opens with.
const HEADING: &str = "# Related code\n\nAs it is after the change. It is not under review. A line that starts \
with `--` says why the rows below it are shown.\n\n";
/// What stands for lines that are not shown.
pub(super) const GAP: &str = "...\n";
/// What the list of versions opens with.
const VERSIONS: &str = "Versions:\n";
/// What the list of pieces that did not fit opens with.
const LEFT_OUT: &str = "Left out for room:\n";
/// The bytes of a section that has no rows, with its fence.
pub(super) const FRAME_BYTES: usize = HEADING.len() + VERSIONS.len() + LEFT_OUT.len() + 24;
/// The bytes of a row besides its text.
pub(super) const ROW_BYTES: usize = 8;
/// The characters of a source line that are shown.
pub(super) const MAX_LINE_LENGTH: usize = 200;

/// The context that has been chosen for one request, with secrets masked.
pub struct Section {
    pub(super) files: Vec<FileSection>,
    /// A line for each dependency.
    pub(super) versions: Vec<String>,
    /// The path, line and reason of the best pieces that did not fit.
    pub(super) left_out: Vec<(String, u32, String)>,
}

/// The rows of one file.
pub(super) struct FileSection {
    pub path: String,
    pub rows: Vec<Row>,
}

/// One line of a file.
pub(super) struct Row {
    /// Why its piece is shown, if it is the first row of that.
    pub reason: Option<String>,
    pub line: u32,
    pub text: String,
    /// Whether code that is not shown follows it.
    pub is_before_gap: bool,
}

impl Section {
    /// Its text, which is empty if it has nothing to show.
    pub fn render(&self, numbering: Numbering) -> String {
        if self.is_empty() {
            return String::new();
        }
        let mut body = String::new();
        for file in &self.files {
            let _ = writeln!(body, "{}", file.path);
            for row in &file.rows {
                if let Some(reason) = &row.reason {
                    let _ = writeln!(body, "-- {reason}");
                }
                let _ = writeln!(body, "{:>4}   {}", numbering.apply(row.line), row.text);
                if row.is_before_gap {
                    body.push_str(GAP);
                }
            }
            body.push('\n');
        }
        if !self.versions.is_empty() {
            let _ = writeln!(body, "{VERSIONS}{}\n", self.versions.join("\n"));
        }
        if !self.left_out.is_empty() {
            body.push_str(LEFT_OUT);
        }
        for (path, line, reason) in &self.left_out {
            let _ = writeln!(body, "{path}:{} {reason}", numbering.apply(*line));
        }
        format!("{HEADING}{}\n\n", text::fenced("data", body.trim_end()))
    }

    /// Whether it has nothing to show.
    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.versions.is_empty() && self.left_out.is_empty()
    }

    /// Its size, whatever its line numbers are.
    pub(super) fn bytes(&self) -> usize {
        self.render(Numbering::Zeroed).len()
    }
}

/// The first of `items` that together fit `bytes`, each on a line of its own.
pub(super) fn first_within<T>(bytes: usize, items: impl Iterator<Item = T>, size: impl Fn(&T) -> usize) -> Vec<T> {
    let mut total = 0;
    let fits = |item: &T| {
        total += size(item) + 1;
        total <= bytes
    };
    items.take_while(fits).collect()
}
