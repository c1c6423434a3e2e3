//! Removes what a failure says twice: within its output, or in both its output and its reports.

use std::collections::{HashMap, HashSet};

use super::{Failure, PlacedDiagnostic, Resolved};
use crate::evaluate::command::output::finder;
use crate::tool_output::{Diagnostic, Incomplete, Role, wording};

impl Failure {
    /// Moves a repeated diagnostic's free text to its first occurrence, which is the only one that is judged.
    pub(super) fn merge_repeats(&mut self) {
        let mut firsts = HashMap::new();
        for index in 0..self.diagnostics.len() {
            let Diagnostic { locations, message, variant, package, test: None, .. } =
                &self.diagnostics[index].diagnostic
            else {
                continue;
            };
            let first =
                *firsts.entry(format!("{:?} {message} {variant} {package}", locations.first())).or_insert(index);
            if first != index {
                let free_text = std::mem::take(&mut self.diagnostics[index].free_text);
                self.diagnostics[first].free_text.extend(free_text);
            }
        }
    }

    /// Drops what was printed and is in a report too, and the false guesses. The first `printed` diagnostics are the
    /// printed ones, and the others are the reports'.
    pub(super) fn prefer_reports(&mut self, printed: usize) {
        let reported = self.diagnostics.split_off(printed);
        self.drop_diagnostics_in(&reported);
        self.drop_lines_in(&reported);
        // A summary may count what only the report lists.
        let counts_the_report = |at: usize| {
            wording::count_in(&self.output.lines[at]).is_some_and(|count| (1..=reported.len()).contains(&count))
        };
        self.incomplete
            .retain(|&(reason, line)| reason != Incomplete::TruncatedList || !line.is_some_and(counts_the_report));
        self.diagnostics.extend(reported);
    }

    /// Drops each diagnostic that has the place, or the test's name, of one that is `reported`, and each false guess.
    fn drop_diagnostics_in(&mut self, reported: &[PlacedDiagnostic]) {
        let position = |placed: &PlacedDiagnostic| match &placed.place {
            Resolved::File { path, location, .. } if !placed.is_test() => Some((path.clone(), location.line)),
            _ => None,
        };
        let positions: HashSet<_> = reported.iter().filter_map(position).collect();
        // Each reported test stands for one printed test at most.
        let mut unpaired: HashMap<_, usize> = HashMap::new();
        for name in test_names(reported) {
            *unpaired.entry(last_word(name)).or_default() += 1;
        }
        self.diagnostics.retain(|placed| {
            let Some(test) = &placed.diagnostic.test else {
                return !placed.is_false_guess() && !position(placed).is_some_and(|own| positions.contains(&own));
            };
            match unpaired.get_mut(last_word(&test.name)) {
                Some(left) if *left > 0 => {
                    *left -= 1;
                    false
                }
                _ => true,
            }
        });
    }

    /// Drops the lines that only repeat the messages, test names and tracebacks of what is `reported`. They may be
    /// printed in a format that has no reader.
    fn drop_lines_in(&mut self, reported: &[PlacedDiagnostic]) {
        let diagnostics = reported.iter().map(|placed| &placed.diagnostic);
        let texts = diagnostics.flat_map(|diagnostic| diagnostic.detail.lines().chain([diagnostic.message.as_str()]));
        let texts: HashSet<_> = texts.map(str::trim).collect();
        let short_names = test_names(reported).filter_map(|name| name.rsplit(['.', '>']).next()).map(str::trim);
        let names = finder(&short_names.filter(|name| name.len() > 3).collect::<Vec<_>>());
        let is_repeated = |at: usize| {
            let line = self.line(at);
            let names_a_test = names.as_ref().is_some_and(|names| names.is_match(line));
            texts.contains(line) || (names_a_test && !wording::plainly_reports_failure(line))
        };
        self.unmatched_lines = self.unmatched_lines.iter().copied().filter(|&at| !is_repeated(at)).collect();

        let has_tests = reported.iter().any(PlacedDiagnostic::is_test);
        let is_false_alarm = |at: usize| {
            let line = self.line(at);
            let is_frame = has_tests && (line.starts_with("at ") || line.starts_with("Traceback "));
            self.roles[at] == Role::Unread && (texts.contains(line) || is_frame)
        };
        self.incomplete =
            self.incomplete.iter().copied().filter(|(_, line)| !line.is_some_and(is_false_alarm)).collect();
    }
}

/// The names of the failed tests among some diagnostics.
fn test_names(diagnostics: &[PlacedDiagnostic]) -> impl Iterator<Item = &str> {
    diagnostics.iter().filter_map(|placed| Some(placed.diagnostic.test.as_ref()?.name.as_str()))
}

/// The last word of a test's name, which runners agree on however they join its parts.
fn last_word(name: &str) -> &str {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    name.rsplit(is_separator).find(|word| !word.is_empty()).unwrap_or(name)
}
