//! Rules about what a file has to contain, and about the lines that a change removes from it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{ChangeRules, quote, raw_finding};
use crate::change::{ChangedFile, TextChange};
use crate::checks::Patterns;
use crate::domain::{FileStatus, LineRange, Result};
use crate::evaluate::{Place, RawFinding, exceptions, unparsed};
use crate::regex_search;
use crate::syntax::{self, Region, Rule, Tree};
use crate::text::{self, Lines, code};

impl ChangeRules<'_> {
    /// Adds a finding for each required expression or syntax rule that matches nowhere in a changed file.
    pub(super) fn check_required_content(&mut self, patterns: &Patterns) -> Result<()> {
        if patterns.required.is_empty() && patterns.required_rules.is_empty() {
            return Ok(());
        }
        for file in self.task.files.iter().filter(|file| file.status() != FileStatus::Deleted) {
            let Some(text) = self.text_or_gap(self.change.content(file, self.limits.source_file)?) else { continue };
            let rules_met = self.rules_met(&patterns.required_rules, file, &text.new);
            if !rules_met.is_empty() || !patterns.required.is_empty() {
                self.output.idle = None;
            }
            let unmet = self.unmet(patterns, &text.new).into_iter().map(|required| quote(&required));
            let unmet_rules = rules_met.iter().enumerate().filter(|(_, is_met)| !**is_met);
            for what in unmet.chain(unmet_rules.map(|(index, _)| format!("the required syntax ({})", index + 1))) {
                self.report(Place::File(file.path.clone()), format!("nothing in the file matches {what}"), &[&what]);
            }
        }
        Ok(())
    }

    /// For each of `rules` that is for this file, whether it matches in `text`. Empty where the file does not parse.
    fn rules_met(&mut self, rules: &[Rule], file: &ChangedFile, text: &Lines) -> Vec<bool> {
        let path = self.task.check.path_scope.within(&file.path);
        let matches =
            |rule: &Rule| Ok(!Tree::parse(text.as_str(), rule.language())?.find(&[rule], |_| true).is_empty());
        let met = rules.iter().filter(|rule| rule.applies_to(path)).map(matches).collect();
        self.parsed_or_gap(met, file)
    }

    /// Adds a finding for each match on removed lines. A line that has only moved within its file is not removed.
    pub(super) fn check_removed_lines(&mut self, patterns: &Patterns) -> Result<()> {
        for file in &self.task.files {
            let Some(text) = self.read_both_sides(file)?.map(Arc::new) else { continue };
            self.output.idle = None;
            let mut added: HashMap<_, usize> = HashMap::new();
            for line in text.added_lines() {
                *added.entry(text::collapse_whitespace(text.new.line(line))).or_default() += 1;
            }
            for lines in self.matching_lines(patterns, file, &text.reversed()) {
                let Some(next_line) = text.line_after_removal(lines) else { continue };
                let removed = text::collapse_whitespace(text.old.get(lines));
                if let Some(moved) = added.get_mut(&removed).filter(|count| **count > 0) {
                    *moved -= 1;
                    continue;
                }
                let message = format!("removes {}", code(&self.redactor.clip(&removed, 120)));
                let found = raw_finding(Place::after_removal(&text, next_line), message, &[&removed]);
                self.output.raw_findings.push(RawFinding { is_about_removal: true, ..found });
            }
        }
        Ok(())
    }

    /// The lines of each match of the check's expressions and syntax rules in the new side of `change`, in order and
    /// each once. Those that it does not add may be missing.
    fn matching_lines(&mut self, patterns: &Patterns, file: &ChangedFile, change: &TextChange) -> Vec<LineRange> {
        let (text, edits) = (&change.new, change.edited_spans());
        let path = self.task.check.path_scope.within(&file.path);
        let rules: Vec<_> = patterns.rules.iter().filter_map(|rule| Some((rule, rule.part_of(path)?))).collect();
        let by_syntax =
            self.parsed_or_gap(syntax::find(&rules, &file.path, text.as_str(), Region::Edits(&edits)), file);
        let mut spans: Vec<Range<usize>> =
            patterns.expressions.iter().flat_map(|forbidden| regex_search::spans(forbidden, text)).collect();
        spans.extend(by_syntax.into_iter().map(|found| found.span));
        exceptions::drop_excepted(&mut spans, |span| span, patterns, text);
        let mut ranges: Vec<_> = spans.iter().map(|span| text.lines_of(span)).collect();
        ranges.sort_unstable();
        ranges.dedup();
        ranges
    }

    /// What was found by parsing `file`. Where that failed, nothing was, and a gap is recorded.
    fn parsed_or_gap<T>(&mut self, found: Result<Vec<T>, String>, file: &ChangedFile) -> Vec<T> {
        found.unwrap_or_else(|cause| {
            self.output.gaps.push(unparsed(&file.path, &cause).into());
            Vec::new()
        })
    }
}
