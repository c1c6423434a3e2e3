//! Which of a pattern check's rules apply to one file, and which of that file's lines count.

use std::ops::Range;

use crate::change::{ChangedFile, TextChange};
use crate::checks::{Check, Patterns, Subject};
use crate::domain::{FileStatus, Scope};
use crate::syntax::{FilePart, Rule};

/// One pattern check, set up for one file.
#[derive(Clone, Copy)]
pub struct FileMatcher<'a> {
    pub check: &'a Check,
    pub(super) patterns: &'a Patterns,
    pub(super) scope: Scope,
    /// Whether every line counts, as in a file that has just moved into the check's paths.
    pub(super) counts_all_lines: bool,
}

impl<'a> FileMatcher<'a> {
    /// Sets `check` up for `file`. `None` unless the check is about the lines that the file adds.
    pub fn of(check: &'a Check, file: &ChangedFile, default_scope: Scope) -> Option<Self> {
        let patterns = check.patterns()?;
        if check.settings.on != Subject::Added || check.skips_own_file(file) {
            return None;
        }
        let as_seen = check.view_of(file)?;
        let scope = check.settings.scope.unwrap_or(default_scope);
        // A deleted file matters only for the matches that it takes away.
        if file.status() == FileStatus::Deleted && scope != Scope::New {
            return None;
        }
        Some(Self {
            check,
            patterns,
            scope,
            counts_all_lines: scope == Scope::File || as_seen.status() != file.status(),
        })
    }

    /// Sets a pattern check up for every line of any file.
    pub(super) fn for_all_lines(check: &'a Check) -> Option<Self> {
        Some(Self { check, patterns: check.patterns()?, scope: Scope::File, counts_all_lines: true })
    }

    /// Whether any of its patterns is for this file.
    pub(super) fn reads(&self, path: &str, text: &str) -> bool {
        let path = self.check.path_scope.within(path);
        !self.patterns.expressions.is_empty() || self.patterns.rules.iter().any(|rule| rule.reads(path, text))
    }

    /// Whether the check cannot pass without the file's text.
    pub(super) fn needs_text_of(&self, file: &ChangedFile) -> bool {
        match self.old_path_if_only_renamed(file) {
            Some(old_path) => self
                .rules_gained(old_path, &file.path)
                .any(|rule| rule.reads(self.check.path_scope.within(&file.path), "")),
            None => self.reads(&file.path, ""),
        }
    }

    /// Whether the file has to be read: the check needs its text, or only the text can tell whether it does.
    pub(super) fn wants_text_of(&self, file: &ChangedFile) -> bool {
        match self.old_path_if_only_renamed(file) {
            Some(old_path) => self.rules_gained(old_path, &file.path).next().is_some(),
            None => {
                !self.patterns.expressions.is_empty()
                    || self.rules(&file.path).next().is_some()
                    || !self.near_miss_rules(&file.path).is_empty()
            }
        }
    }

    /// Whether a match that the change removes makes up for one that it adds.
    pub(super) fn offsets_removed_matches(&self) -> bool {
        self.scope == Scope::New && !self.counts_all_lines
    }

    /// The earlier name of a file that is only renamed, and was in the check's paths under that name too.
    fn old_path_if_only_renamed<'f>(&self, file: &'f ChangedFile) -> Option<&'f str> {
        if file.is_pure_rename && !self.counts_all_lines { file.old_path.as_deref() } else { None }
    }

    /// The syntax rules that are for the file at `path`, each with the part that it reads.
    pub(super) fn rules(&self, path: &str) -> impl Iterator<Item = (&'a Rule, FilePart)> {
        let path = self.check.path_scope.within(path);
        self.patterns.rules.iter().filter_map(move |rule| Some((rule, rule.part_of(path)?)))
    }

    /// The rules that a rename brings the file under.
    pub(super) fn rules_gained(&self, old_path: &str, path: &str) -> impl Iterator<Item = &'a Rule> {
        let old_path = self.check.path_scope.within(old_path);
        self.rules(path).filter(move |(rule, part)| rule.part_of(old_path) != Some(*part)).map(|(rule, _)| rule)
    }

    /// The rules that are not for this file or some of its code, though their author may think so.
    pub(super) fn near_miss_rules(&self, path: &str) -> Vec<(&'a Rule, FilePart)> {
        let path = self.check.path_scope.within(path);
        // The starter checks and ast-grep's own rules say exactly which languages they are for.
        let is_exact = self.check.is_built_in() || self.patterns.suppressed_as.is_some();
        if is_exact || self.rules(path).any(|(_, part)| part == FilePart::Whole) {
            return Vec::new();
        }
        let is_named = self.check.names_extension_of(path);
        self.patterns.rules.iter().filter_map(|rule| Some((rule, rule.near_miss_part_of(path, is_named)?))).collect()
    }

    /// Whether a match at `span` counts, leaving aside what a rename brings under a rule.
    pub(super) fn counts(&self, text: &TextChange, span: &Range<usize>) -> bool {
        self.counts_all_lines || text.adds_any_of(text.new.lines_of(span))
    }
}
