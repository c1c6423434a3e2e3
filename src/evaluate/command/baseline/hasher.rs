//! Hashes what a command says, so that the head's output and the base's are equal where they mean the same.

use crate::domain::Fingerprint;
use crate::evaluate::command::checkout::Checkout;
use crate::evaluate::command::failure::{Failure, PlacedDiagnostic, Resolved};
use crate::evaluate::command::identity::{test_identity, without_numbers};
use crate::repo_path::RepoPath;
use crate::text::Lines;
use crate::tool_output::{Role, figures, wording};

/// Hashes the lines and diagnostics of one run, without its paths' roots, its renames and its incidental numbers.
pub struct OutputHasher<'a> {
    /// Where the command ran.
    pub checkout: &'a Checkout<'a>,
    /// The base's output has the head's root too, in the paths of what is linked into its copy.
    pub head: &'a Checkout<'a>,
    /// The head's names of renamed files, with the base's.
    pub renames: Vec<(String, String)>,
}

impl OutputHasher<'_> {
    /// Hashes one line of a failure's output.
    pub fn line(&self, failure: &Failure, at: usize) -> Fingerprint {
        let line = failure.line(at);
        let unlisted = wording::count_in(line).map_or(0, |count| count.saturating_sub(failure.diagnostics.len()));
        let line = self.without_file_name(line, &failure.command.folder);
        let line = self.as_on_base(&line, &failure.command.folder);
        let normalized = match failure.role(at) {
            Role::Unread => wording::normalize_keeping_numbers(&line, [failure.diagnostics.len(), failure.file_count]),
            _ => wording::normalize(&line),
        };
        Fingerprint::of(&[&normalized, &figures::codes_in(&line), &unlisted.to_string()])
    }

    /// Hashes what a diagnostic says, without its place. For a test that is its name and its command.
    pub(super) fn message(&self, failure: &Failure, placed: &PlacedDiagnostic) -> Fingerprint {
        let diagnostic = &placed.diagnostic;
        let folder = &failure.command.folder;
        if placed.is_test() {
            let test = self.as_on_base(&test_identity(failure, placed, self.checkout), folder);
            return Fingerprint::of(&[&failure.command.key, &test]);
        }
        let unresolved_path = match (&placed.place, diagnostic.locations.first()) {
            (Resolved::Ambiguous | Resolved::Nowhere, Some(location)) => self.as_on_base(&location.path, folder),
            _ => String::new(),
        };
        Fingerprint::of(&[
            &without_numbers(&self.as_on_base(&diagnostic.message, folder)),
            &figures::codes_in(&diagnostic.message),
            &diagnostic.variant,
            &unresolved_path,
        ])
    }

    /// Removes the file's name from progress, or from a heading such as "== a.py ==". Those are printed for each file,
    /// new ones too.
    fn without_file_name(&self, line: &str, folder: &str) -> String {
        let words: Vec<_> = line.split(' ').filter(|word| word.contains(char::is_alphabetic)).collect();
        let is_heading = words.len() <= 2 && !line.contains(':') && !wording::may_report_failure(line);
        if !is_heading && !wording::is_progress(line) {
            return line.into();
        }
        let names =
            words.iter().map(|word| word.trim_end_matches([',', ':', '.'])).filter(|name| !line.starts_with(name));
        let file = names.take(20).find(|name| self.checkout.file(&format!("{folder}{name}")).is_some());
        file.map_or(line.into(), |file| line.replace(file, ""))
    }

    /// A text printed in `folder`, without the checkouts' roots and with renamed files under their old names.
    fn as_on_base(&self, text: &str, folder: &str) -> String {
        let printed = self.head.strip_root(&self.checkout.strip_root(text));
        let mut text = printed.clone();
        for (new, old) in &self.renames {
            if printed.contains(RepoPath::new(new).file_name())
                && let Some((new, old)) = new.strip_prefix(folder).zip(old.strip_prefix(folder))
            {
                text = replace_path(&text, new, old);
            }
        }
        text
    }
}

/// Replaces `path` wherever it stands as a whole path, and not as the end of a longer one.
fn replace_path(text: &str, path: &str, replacement: &str) -> String {
    let ends_a_path = |character: char| !character.is_alphanumeric() && !"/._-".contains(character);
    let is_the_path = |word: &str| word.trim_end_matches(ends_a_path).trim_start_matches(['.', '/']) == path;
    let words = text.split_inclusive(ends_a_path);
    words.map(|word| if is_the_path(word) { word.replacen(path, replacement, 1) } else { word.into() }).collect()
}

/// Hashes a line of a file without its white space. Line 0, which stands for the whole file, is empty.
pub(super) fn hash_source_line(text: &Lines, line: u32) -> Fingerprint {
    let bare: String = if line == 0 { String::new() } else { text.line(line).split_whitespace().collect() };
    Fingerprint::of(&[&bare])
}
