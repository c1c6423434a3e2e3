//! One problem that a tool reports, and the places that it names.

use regex::Captures;

use crate::text;

/// An error, a warning or a failed test, as its tool gave it.
#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// Where it may be, likeliest first. The first that names a file of the repository counts.
    pub locations: Vec<Location>,
    pub message: String,
    /// What a person needs besides the message, such as a test's output or a diff.
    pub detail: String,
    /// What tells it from another with the same message on the same line.
    pub variant: String,
    pub test: Option<Test>,
    /// It was recognised by its form alone, and is no diagnostic unless its file exists.
    pub is_guess: bool,
    /// It says how a file should be, which may depend on other files. So its place does not show that it is old.
    pub is_diff: bool,
    /// The edit that it prints, if it is a part of a diff.
    pub edit: Option<PrintedEdit>,
    /// A report gives it a level below error.
    pub is_minor: bool,
    /// The folder or package that a task runner or the tool has named for it.
    pub package: String,
}

/// One run of changed lines in a diff. The lines have no endings.
#[derive(Clone, Debug, Default)]
pub struct PrintedEdit {
    /// The first removed line on the diff's old side, or the line that the added ones go above.
    pub line: u32,
    pub removed: Vec<String>,
    pub added: Vec<String>,
    /// Whether the last added line ends the file without a line break.
    pub lacks_last_newline: bool,
}

/// A place as the tool printed it. The path may be relative to any folder, or name no file at all.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub path: String,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub column: Option<u32>,
}

/// A test that failed.
#[derive(Clone, Debug, Default)]
pub struct Test {
    pub name: String,
    /// What tells it from a test of the same name, where the name does not.
    pub suite: String,
}

impl Location {
    /// A whole file, given by its path or a `file:` URI.
    pub fn file(path: &str) -> Self {
        Self { path: path_of_uri(path), ..Self::default() }
    }

    /// A line of a file, where the tool gives one.
    pub fn line(path: &str, line: Option<u32>) -> Self {
        Self { line, ..Self::file(path) }
    }

    /// A place in `path`, from the groups `line`, `column` and `end_line`, as far as they are there.
    pub fn captured(path: &str, captures: &Captures<'_>) -> Self {
        let number = |name| captures.name(name).map(|digits| digits.as_str().trim().parse().unwrap_or(u32::MAX));
        Self { line: number("line"), column: number("column"), end_line: number("end_line"), ..Self::file(path) }
    }

    /// A place from the groups `path`, `line`, `column` and `end_line`, as far as they are there.
    pub fn of(captures: &Captures<'_>) -> Self {
        Self::captured(captures.name("path").map_or("", |path| path.as_str().trim()), captures)
    }
}

impl Diagnostic {
    /// Drops the line of one that stands for all of a file's faults, shows none of them, and names only the first.
    pub fn widen_if_for_whole_file(&mut self) {
        if self.message.contains("File would be reformatted") && self.variant.is_empty() {
            for location in &mut self.locations {
                (location.line, location.end_line, location.column) = (None, None, None);
            }
            self.message = "unformatted: File would be reformatted".into();
        }
    }

    pub fn new(locations: impl IntoIterator<Item = Location>, message: &str) -> Self {
        Self {
            locations: locations.into_iter().collect(),
            message: text::collapse_whitespace(message),
            ..Self::default()
        }
    }

    /// A diagnostic from the group `message`, and the groups of [`Location::of`].
    pub fn of(captures: &Captures<'_>) -> Self {
        Self::new([Location::of(captures)], captures.name("message").map_or("", |message| message.as_str()))
    }

    /// A diagnostic for a failed test, whose message is its assertion.
    pub fn failed_test(name: &str, suite: &str, locations: Vec<Location>, assertion: &str) -> Self {
        let test = Test { name: text::collapse_whitespace(name), suite: suite.into() };
        Self { test: Some(test), ..Self::new(locations, assertion) }
    }
}

/// The path that a `file:` URI names. Any other text stays as it is.
fn path_of_uri(text: &str) -> String {
    // The path of `file:///C:/x` starts at the drive.
    let bare = text.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" });
    match bare.or_else(|| text.strip_prefix("file:")) {
        Some(path) => percent_decode(path),
        None => text.to_owned(),
    }
}

/// Decodes escapes such as `%20`.
pub(super) fn percent_decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Puts the rule's name, if there is one, before a message.
pub(super) fn with_rule(rule: Option<&str>, message: &str) -> String {
    rule.map_or_else(|| message.to_owned(), |rule| format!("{rule}: {message}"))
}
