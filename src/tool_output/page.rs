//! The lines of one task, as a reader sees and marks them.

use std::ops::Range;

use regex::{Captures, Regex};

use super::prefixes::{Lane, Line};
use super::{Diagnostic, Doubt, Reading, Role, Stop};

/// Lines are counted from 0. One past the end is blank, so a reader may look ahead freely.
pub struct Page<'a, 'r> {
    lane: Lane<'a>,
    reading: &'r mut Reading,
    /// How many the other tasks have.
    earlier_diagnostics: usize,
}

impl<'a, 'r> Page<'a, 'r> {
    pub(super) fn new(lane: Lane<'a>, reading: &'r mut Reading) -> Self {
        Self { lane, earlier_diagnostics: reading.diagnostics.len(), reading }
    }

    pub(super) fn len(&self) -> usize {
        self.lane.lines.len()
    }

    fn line(&self, at: usize) -> Option<&Line<'a>> {
        self.lane.lines.get(at)
    }

    /// Without white space around it.
    pub(super) fn text(&self, at: usize) -> &'a str {
        self.line(at).map_or("", |line| line.whole.trim())
    }

    /// With its indentation.
    pub(super) fn whole(&self, at: usize) -> &'a str {
        self.line(at).map_or("", |line| line.whole)
    }

    pub(super) fn indent(&self, at: usize) -> usize {
        self.whole(at).len() - self.whole(at).trim_start().len()
    }

    pub(super) fn is_blank(&self, at: usize) -> bool {
        self.text(at).is_empty()
    }

    pub(super) fn is_unread(&self, at: usize) -> bool {
        self.line(at).is_some_and(|line| self.reading.roles[line.number] == Role::Unread)
    }

    /// `None` also where the line has been read.
    pub(super) fn captures(&self, at: usize, regex: &Regex) -> Option<Captures<'a>> {
        self.is_unread(at).then(|| regex.captures(self.text(at)))?
    }

    pub(super) fn matches(&self, at: usize, regex: &Regex) -> bool {
        self.is_unread(at) && regex.is_match(self.text(at))
    }

    /// The unread lines that match.
    pub(super) fn find(&self, regex: &Regex) -> Vec<usize> {
        (0..self.len()).filter(|&at| self.matches(at, regex)).collect()
    }

    /// Whether an unread line has this text in it. It spares most readers their expressions.
    pub(super) fn mentions(&self, text: &str) -> bool {
        (0..self.len()).any(|at| self.is_unread(at) && self.whole(at).contains(text))
    }

    /// The unread lines from `start` up to the first for which `ends` holds.
    pub(super) fn until(&self, start: usize, ends: impl Fn(usize) -> bool) -> Range<usize> {
        start..(start..).find(|&at| !self.is_unread(at) || ends(at)).unwrap_or(start)
    }

    /// The unread lines after `head` that are blank or indented further than it.
    pub(super) fn under(&self, head: usize) -> Range<usize> {
        let margin = self.indent(head);
        self.until(head + 1, |at| !self.is_blank(at) && self.indent(at) <= margin)
    }

    /// These lines, less their common indentation and the blank lines around them.
    pub(super) fn join(&self, lines: Range<usize>) -> String {
        let margin = lines.clone().filter(|&at| !self.is_blank(at)).map(|at| self.indent(at)).min().unwrap_or(0);
        let bare = lines.map(|at| self.whole(at).get(margin..).unwrap_or(self.text(at)).trim_end());
        bare.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    /// A line keeps the first role that it is given.
    pub(super) fn mark(&mut self, lines: impl IntoIterator<Item = usize>, role: Role) {
        for at in lines {
            if self.is_unread(at) {
                self.reading.roles[self.lane.lines[at].number] = role;
            }
        }
    }

    pub(super) fn explain(&mut self, at: usize) {
        self.mark([at], Role::Known);
    }

    pub(super) fn explain_all(&mut self, regex: &Regex) {
        self.mark(self.find(regex), Role::Known);
    }

    /// Returns the diagnostic's index.
    pub(super) fn report(&mut self, at: usize, mut diagnostic: Diagnostic) -> usize {
        if diagnostic.package.is_empty() {
            diagnostic.package = self.lane.task.into();
        }
        let index = self.reading.diagnostics.len();
        self.reading.diagnostics.push(diagnostic);
        self.mark([at], Role::Part(index));
        index
    }

    /// Gives a diagnostic more lines. Those that fit `grammar` are accounted for, and the others are free text.
    pub(super) fn attach(&mut self, index: usize, lines: Range<usize>, grammar: &Regex) {
        for at in lines {
            let text = self.text(at);
            let is_part = text.is_empty() || (grammar.is_match(text) && !super::wording::plainly_reports_failure(text));
            self.mark([at], if is_part { Role::Part(index) } else { Role::Body(index) });
        }
    }

    pub(super) fn diagnostics(&self) -> &[Diagnostic] {
        &self.reading.diagnostics
    }

    /// Whether these are the lines of one task among several, and it has listed nothing.
    pub(super) fn is_silent_task(&self) -> bool {
        !self.lane.task.is_empty() && self.reading.diagnostics.len() == self.earlier_diagnostics
    }

    pub(super) fn is_task(&self) -> bool {
        !self.lane.task.is_empty()
    }

    pub(super) fn stop(&mut self, at: usize, stop: Stop) {
        self.reading.stops.push((stop, self.line(at).map(|line| line.number)));
        self.explain(at);
    }

    pub(super) fn stop_all(&mut self, regex: &Regex, stop: Stop) {
        self.find(regex).into_iter().for_each(|at| self.stop(at, stop));
    }

    /// The tool always ends with a summary, and there is none.
    pub(super) fn lacks_summary(&mut self) {
        self.reading.stops.push((Stop::NoSummary, None));
    }

    /// Holds the summaries that `regex` matches against the number of problems that were listed. Its groups are the
    /// counts. Returns whether there is a summary.
    pub(super) fn tally(&mut self, regex: &Regex, listed: usize) -> bool {
        let summaries = self.find(regex);
        let counts = |at: &usize| regex.captures(self.text(*at)).into_iter().flat_map(|found| numbers(&found));
        let claimed = summaries.iter().flat_map(counts).fold(0, usize::saturating_add);
        self.expect(&summaries, claimed, listed);
        !summaries.is_empty()
    }

    /// The same, where the reader has done the counting.
    pub(super) fn expect(&mut self, summaries: &[usize], claimed: usize, listed: usize) {
        if let Some(&last) = summaries.last().filter(|_| claimed > listed) {
            self.stop(last, Stop::CutList);
        }
        self.mark(summaries.iter().copied(), Role::Known);
    }

    pub(super) fn doubt(&mut self, at: usize, doubt: Doubt) {
        self.reading.doubts.extend(self.lane.lines.get(at).map(|line| (doubt, line.number)));
        self.explain(at);
    }

    pub(super) fn recognise(&mut self, program: &'static str) {
        if !self.reading.programs.contains(&program) {
            self.reading.programs.push(program);
        }
    }
}

/// The value of each group that has matched.
pub(super) fn numbers(captures: &Captures<'_>) -> Vec<usize> {
    captures.iter().skip(1).flatten().map(|digits| digits.as_str().parse().unwrap_or(usize::MAX)).collect()
}
