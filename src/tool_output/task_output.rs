//! The interface through which a reader looks at output, marks its lines and records what it finds.

use std::ops::Range;

use regex::{Captures, Regex};

use super::task_prefixes::{Line, TaskLines};
use super::{Diagnostic, EarlyExitHint, Incomplete, Location, ParsedOutput, Role, wording};

/// The lines that one task has printed, without its runner's prefix. Where no task runner is used, all the lines.
///
/// Lines are counted from 0. A line past the end is blank and counts as read, so a reader may look ahead freely.
pub struct TaskOutput<'a, 'p> {
    task: TaskLines<'a>,
    parsed: &'p mut ParsedOutput,
    /// How many diagnostics the earlier tasks have.
    earlier_diagnostics: usize,
}

// Looking at lines.
impl<'a, 'p> TaskOutput<'a, 'p> {
    pub(super) fn new(task: TaskLines<'a>, parsed: &'p mut ParsedOutput) -> Self {
        Self { task, earlier_diagnostics: parsed.diagnostics.len(), parsed }
    }

    /// The number of lines.
    pub(super) fn len(&self) -> usize {
        self.task.lines.len()
    }

    /// The line at this index, or `None` past the end.
    fn line(&self, at: usize) -> Option<&Line<'a>> {
        self.task.lines.get(at)
    }

    /// A line's text, without the white space around it.
    pub(super) fn text(&self, at: usize) -> &'a str {
        self.untrimmed(at).trim()
    }

    /// A line's text, with its indentation.
    pub(super) fn untrimmed(&self, at: usize) -> &'a str {
        self.line(at).map_or("", |line| line.text)
    }

    /// A line's indentation, in bytes.
    pub(super) fn indent(&self, at: usize) -> usize {
        self.untrimmed(at).len() - self.untrimmed(at).trim_start().len()
    }

    /// Whether a line holds nothing but white space.
    pub(super) fn is_blank(&self, at: usize) -> bool {
        self.text(at).is_empty()
    }

    /// Whether a line exists and no reader has given it a role.
    pub(super) fn is_unread(&self, at: usize) -> bool {
        self.line(at).is_some_and(|line| self.parsed.roles[line.index] == Role::Unread)
    }

    /// Matches `regex` against a line's trimmed text. `None` also where the line has been read.
    pub(super) fn captures(&self, at: usize, regex: &Regex) -> Option<Captures<'a>> {
        if self.is_unread(at) { regex.captures(self.text(at)) } else { None }
    }

    /// The text of one named group of [`Self::captures`].
    pub(super) fn group(&self, at: usize, regex: &Regex, name: &str) -> Option<&'a str> {
        Some(self.captures(at, regex)?.name(name)?.as_str())
    }

    /// Whether a line is unread and its trimmed text matches.
    pub(super) fn matches(&self, at: usize, regex: &Regex) -> bool {
        self.is_unread(at) && regex.is_match(self.text(at))
    }

    /// The unread lines that match.
    pub(super) fn find(&self, regex: &Regex) -> Vec<usize> {
        (0..self.len()).filter(|&at| self.matches(at, regex)).collect()
    }

    /// Whether an unread line has this text in it. It is cheap, and spares most readers their expressions.
    pub(super) fn contains(&self, text: &str) -> bool {
        (0..self.len()).any(|at| self.is_unread(at) && self.untrimmed(at).contains(text))
    }

    /// Whether an unread line has one of these texts in it.
    pub(super) fn contains_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.contains(text))
    }

    /// The unread lines from `start` up to the first for which `ends` holds.
    pub(super) fn unread_until(&self, start: usize, ends: impl Fn(usize) -> bool) -> Range<usize> {
        start..(start..).find(|&at| !self.is_unread(at) || ends(at)).unwrap_or(start)
    }

    /// The unread lines after `head` that are blank or indented further than it.
    pub(super) fn indented_under(&self, head: usize) -> Range<usize> {
        let margin = self.indent(head);
        self.unread_until(head + 1, |at| !self.is_blank(at) && self.indent(at) <= margin)
    }

    /// These lines as one text, less their common indentation and the blank lines around them.
    pub(super) fn dedented(&self, lines: Range<usize>) -> String {
        let margin = lines.clone().filter(|&at| !self.is_blank(at)).map(|at| self.indent(at)).min().unwrap_or(0);
        let bare = lines.map(|at| self.untrimmed(at).get(margin..).unwrap_or(self.text(at)).trim_end());
        bare.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    /// The location in each of these lines, read or not, that `frame` matches. See [`Location::of`] for its groups.
    pub(super) fn frames(&self, lines: Range<usize>, frame: &Regex) -> impl Iterator<Item = Location> {
        lines.filter_map(|at| frame.captures(self.text(at))).map(|found| Location::of(&found))
    }

    /// The diagnostics so far, with those of earlier readers and earlier tasks.
    pub(super) fn diagnostics(&self) -> &[Diagnostic] {
        &self.parsed.diagnostics
    }

    /// Whether these are the lines of one task among several.
    pub(super) fn is_named_task(&self) -> bool {
        !self.task.name.is_empty()
    }

    /// Whether any reader has found a diagnostic in this task's lines.
    pub(super) fn has_own_diagnostics(&self) -> bool {
        self.parsed.diagnostics.len() > self.earlier_diagnostics
    }
}

// Marking lines, and recording what they say.
impl TaskOutput<'_, '_> {
    /// Gives a role to those of the lines that are unread. A line keeps the first role that it is given.
    pub(super) fn mark(&mut self, lines: impl IntoIterator<Item = usize>, role: Role) {
        for at in lines {
            if self.is_unread(at) {
                self.parsed.roles[self.task.lines[at].index] = role;
            }
        }
    }

    /// Gives a role to those of the lines that are unread and match.
    pub(super) fn mark_matching(&mut self, lines: impl IntoIterator<Item = usize>, regex: &Regex, role: Role) {
        for at in lines {
            if self.matches(at, regex) {
                self.mark([at], role);
            }
        }
    }

    /// Marks a line as one that reports no failure of its own.
    pub(super) fn mark_known(&mut self, at: usize) {
        self.mark([at], Role::Known);
    }

    /// Marks every line that matches as one that reports no failure of its own.
    pub(super) fn mark_all_known(&mut self, regex: &Regex) {
        self.mark_matching(0..self.len(), regex, Role::Known);
    }

    /// Records a diagnostic that stands on this line, and returns its index.
    pub(super) fn add_diagnostic(&mut self, at: usize, mut diagnostic: Diagnostic) -> usize {
        if diagnostic.package.is_empty() {
            diagnostic.package = self.task.name.into();
        }
        let index = self.parsed.diagnostics.len();
        self.parsed.diagnostics.push(diagnostic);
        self.mark([at], Role::Structured(index));
        index
    }

    /// Records a diagnostic for each line that matches. See [`Diagnostic::of`] for the groups.
    pub(super) fn add_all_diagnostics(&mut self, regex: &Regex) {
        for at in 0..self.len() {
            if let Some(found) = self.captures(at, regex) {
                self.add_diagnostic(at, Diagnostic::of(&found));
            }
        }
    }

    /// Gives a diagnostic more lines. Those that fit `grammar` are accounted for, and the others are free text.
    pub(super) fn attach(&mut self, index: usize, lines: Range<usize>, grammar: &Regex) {
        for at in lines {
            let text = self.text(at);
            let fits = text.is_empty() || (grammar.is_match(text) && !wording::plainly_reports_failure(text));
            self.mark([at], if fits { Role::Structured(index) } else { Role::FreeText(index) });
        }
    }

    /// Records that this line shows the tool's list of problems to be incomplete.
    pub(super) fn mark_incomplete(&mut self, at: usize, reason: Incomplete) {
        self.parsed.incomplete.push((reason, self.line(at).map(|line| line.index)));
        self.mark_known(at);
    }

    /// Records that each line that matches shows the list to be incomplete.
    pub(super) fn mark_all_incomplete(&mut self, regex: &Regex, reason: Incomplete) {
        for at in self.find(regex) {
            self.mark_incomplete(at, reason);
        }
    }

    /// Records that the list is incomplete, where no one line shows it, as when a summary is missing.
    pub(super) fn add_incomplete(&mut self, reason: Incomplete) {
        self.parsed.incomplete.push((reason, None));
    }

    /// Marks the summaries that `regex` matches, and compares their counts, which are its groups, with the number of
    /// problems that were `listed`. Returns whether there is a summary.
    pub(super) fn check_summaries(&mut self, regex: &Regex, listed: usize) -> bool {
        let summaries = self.find(regex);
        let matches = summaries.iter().filter_map(|&at| regex.captures(self.text(at)));
        let claimed = sum_of_groups(matches);
        self.check_count(&summaries, claimed, listed);
        !summaries.is_empty()
    }

    /// Marks the `summaries`, and records a truncated list if they claim more problems than were `listed`.
    pub(super) fn check_count(&mut self, summaries: &[usize], claimed: usize, listed: usize) {
        if claimed > listed
            && let Some(&last) = summaries.last()
        {
            self.mark_incomplete(last, Incomplete::TruncatedList);
        }
        self.mark(summaries.iter().copied(), Role::Known);
    }

    /// Records that this line suggests that the tool stopped early.
    pub(super) fn add_hint(&mut self, at: usize, hint: EarlyExitHint) {
        if let Some(line) = self.task.lines.get(at) {
            self.parsed.hints.push((hint, line.index));
        }
        self.mark_known(at);
    }

    /// Records that this program has printed some of the output. Only the rules on skipped work ask for that.
    pub(super) fn recognise(&mut self, program: &'static str) {
        if !self.parsed.programs.contains(&program) {
            self.parsed.programs.push(program);
        }
    }
}

/// Adds up the numbers in all the groups of all the matches. One that is too large counts as the largest.
pub(super) fn sum_of_groups<'t>(matches: impl IntoIterator<Item = Captures<'t>>) -> usize {
    let mut sum = 0_usize;
    for found in matches {
        for digits in found.iter().skip(1).flatten() {
            sum = sum.saturating_add(digits.as_str().parse().unwrap_or(usize::MAX));
        }
    }
    sum
}
