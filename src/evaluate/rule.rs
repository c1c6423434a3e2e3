//! Rules about the change itself: its title, labels, commits, paths and size, and what has to be in it.

use std::ops::Range;

use super::{CheckOutput, Place, RawFinding, Redactor, RunContext, Task, expression, unparsed};
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::{Expression, Patterns, Subject};
use crate::domain::{Extent, FileStatus, Keyword, Limits, Result};
use crate::syntax::{Rule, Tree};
use crate::text::{self, Lines, code, count, static_regex};

const NO_PULL_REQUEST: &str = "Not applicable: there is no pull request.";

pub(super) struct Rules<'a> {
    pub task: &'a Task<'a>,
    pub change: &'a Change<'a>,
    pub limits: &'a Limits,
    pub redactor: &'a Redactor,
    pub attempt: CheckOutput,
}

impl Rules<'_> {
    /// Adds to what the check's patterns have found on added lines.
    pub fn apply(mut self, run_context: &RunContext<'_>) -> Result<CheckOutput> {
        let (check, files) = (self.task.check, &self.task.files);
        let Some(patterns) = check.patterns() else { return Ok(self.attempt) };
        match (check.settings.on, run_context.pull_request) {
            (Subject::Added, _) => self.required_in_files(patterns)?,
            (Subject::Removed, _) => files.iter().try_for_each(|file| self.removed_lines(patterns, file))?,
            (Subject::Paths, _) => {
                for file in files {
                    self.judge(patterns, "its path", check.territory.within(&file.path), "", || {
                        Place::File(file.path.clone())
                    });
                }
            }
            (Subject::Commits, _) => {
                self.attempt.idle = Some("The change has no commits of its own.".into());
                for commit in self.change.commits()? {
                    let subject = commit.message.lines().next().unwrap_or_default();
                    let name = format!(
                        "the commit {}",
                        if check.settings.redact {
                            text::short_sha(&commit.id).into()
                        } else {
                            code(&self.redactor.clip(subject, 60))
                        }
                    );
                    self.judge(patterns, &name, commit.message.trim_end(), subject, Place::default);
                }
            }
            (_, None) => self.attempt.idle = Some(NO_PULL_REQUEST.into()),
            (_, Some(Err(reason))) => self.attempt.gaps.push(reason.into()),
            (Subject::Title, Some(Ok(pull))) => self.judge(patterns, "the title", &pull.title, "", Place::default),
            (Subject::Body, Some(Ok(pull))) => {
                // A template's own hints are no part of what the author wrote.
                static_regex!(HIDDEN, r"(?s)<!--.*?-->");
                self.judge(
                    patterns,
                    "the description",
                    HIDDEN.replace_all(&pull.body, "").replace("\r\n", "\n").trim(),
                    "",
                    Place::default,
                );
            }
            (Subject::Labels, Some(Ok(pull))) => {
                self.judge(patterns, "the list of labels", &pull.labels.join("\n"), "", Place::default)
            }
        }
        self.companions()?;
        self.size()?;
        Ok(self.attempt)
    }

    fn sight(&mut self, place: Place, message: String, identity: &[&str]) {
        self.attempt.raw_findings.push(raw_finding(place, message, identity));
    }

    /// For a finding that can grow.
    fn measure(&mut self, place: Place, message: String, identity: &[&str], extent: Extent) {
        self.attempt.raw_findings.push(RawFinding { extent: Some(extent), ..raw_finding(place, message, identity) });
    }

    /// Holds one text to the expressions that it must and must not match. `identity` tells it from its like.
    fn judge(&mut self, patterns: &Patterns, name: &str, text: &str, identity: &str, place: impl Fn() -> Place) {
        self.attempt.idle = None;
        let (lines, subject) = (Lines::new(text.into()), self.task.check.settings.on);
        let mut spans: Vec<_> =
            patterns.expressions.iter().flat_map(|forbidden| expression::spans(forbidden, &lines)).collect();
        expression::drop_excepted(&mut spans, |span| span, patterns, &lines);
        let is_empty_match =
            text.is_empty() && patterns.expressions.iter().any(|forbidden| forbidden.regex.is_match(""));
        if let Some(span) = spans.first().cloned().or(is_empty_match.then_some(0..0)) {
            let matched = &text[span.clone()];
            let shown = if self.task.check.settings.redact || matched.is_empty() {
                "what this check forbids".into()
            } else {
                code(&text::clip(self.redactor.mask(text).get(span).unwrap_or_default(), 80))
            };
            // A path is its file's name, which a rename changes.
            let seen = |span: &Range<usize>| match subject {
                Subject::Paths => &text[span.clone()],
                _ => lines.get(lines.lines_of(span)),
            };
            let all = Extent::of_members(spans.iter().map(seen));
            self.measure(place(), format!("{name} matches {shown}"), &[identity, matched], all);
        }
        for required in patterns.required.iter().filter(|required| !is_met(required, &lines)) {
            let message = format!("{name} does not match {}", shown(required));
            let found = raw_finding(place(), message, &[identity, required.regex.as_str()]);
            let extent = (!matches!(subject, Subject::Paths | Subject::Labels)).then(|| Extent::of_members([text]));
            self.attempt.raw_findings.push(RawFinding { extent, ..found });
        }
    }

    fn text_of(&mut self, content: Content) -> Option<TextChange> {
        match content {
            Content::Text(text) => Some(text),
            Content::NotText => None,
            Content::Unread(reason) => {
                self.attempt.gaps.push(reason);
                None
            }
        }
    }

    fn both_sides(&mut self, file: &ChangedFile) -> Result<Option<TextChange>> {
        Ok(self.text_of(self.change.both_sides(file, self.limits.source_file)?))
    }

    /// The syntax rules among `rules` that are for this file, each with its matches in `text`.
    fn by_syntax(&mut self, rules: &[Rule], file: &ChangedFile, text: &Lines) -> Vec<Vec<Range<usize>>> {
        let path = self.task.check.territory.within(&file.path);
        let find = |rule: &Rule| {
            let tree = Tree::parse(text.as_str(), rule.language())?;
            Ok(tree.find(&[rule], |_| true).into_iter().map(|found| found.span).collect())
        };
        let found: Result<_, String> = rules.iter().filter(|rule| rule.applies_to(path)).map(find).collect();
        found.map_err(|cause| self.attempt.gaps.push(unparsed(&file.path, &cause))).unwrap_or_default()
    }

    fn required_in_files(&mut self, patterns: &Patterns) -> Result<()> {
        let files = self.task.files.iter().filter(|file| file.status() != FileStatus::Deleted);
        for file in files.filter(|_| !(patterns.required.is_empty() && patterns.required_rules.is_empty())) {
            let Some(text) = self.text_of(self.change.content(file, self.limits.source_file)?) else { continue };
            let rules = self.by_syntax(&patterns.required_rules, file, &text.new);
            if !rules.is_empty() || !patterns.required.is_empty() {
                self.attempt.idle = None;
            }
            let unmet = patterns.required.iter().filter(|required| !is_met(required, &text.new)).map(shown);
            let unmet_rules = rules.iter().enumerate().filter(|(_, spans)| spans.is_empty());
            for what in unmet.chain(unmet_rules.map(|(index, _)| format!("the required syntax ({})", index + 1))) {
                self.sight(Place::File(file.path.clone()), format!("nothing in the file matches {what}"), &[&what]);
            }
        }
        Ok(())
    }

    /// A line that has only moved within its file is not removed.
    fn removed_lines(&mut self, patterns: &Patterns, file: &ChangedFile) -> Result<()> {
        let Some(text) = self.both_sides(file)?.map(std::sync::Arc::new) else { return Ok(()) };
        self.attempt.idle = None;
        let path = self.task.check.territory.within(&file.path);
        let rules: Vec<_> = patterns.rules.iter().filter_map(|rule| Some((rule, rule.reach(path)?))).collect();
        let found = crate::syntax::find(&rules, &file.path, text.old.as_str(), |_| true);
        let found = found.map_err(|cause| self.attempt.gaps.push(unparsed(&file.path, &cause))).unwrap_or_default();
        let by_syntax = found.into_iter().map(|found| found.span);
        let mut spans: Vec<_> = patterns
            .expressions
            .iter()
            .flat_map(|forbidden| expression::spans(forbidden, &text.old))
            .chain(by_syntax)
            .collect();
        expression::drop_excepted(&mut spans, |span| span, patterns, &text.old);
        let mut ranges: Vec<_> = spans.iter().map(|span| text.old.lines_of(span)).collect();
        ranges.sort_unstable();
        ranges.dedup();
        let mut added: Vec<_> = text.added_lines().map(|line| text::squeeze(text.new.line(line))).collect();
        for lines in ranges {
            let Some(next_line) = text.line_after_removal(lines) else { continue };
            let removed = text::squeeze(text.old.get(lines));
            if added.iter().position(|line| *line == removed).map(|index| added.swap_remove(index)).is_some() {
                continue;
            }
            let place = Place::after_removal(&text, next_line);
            self.sight(place, format!("removes {}", code(&self.redactor.clip(&removed, 120))), &[&removed]);
        }
        Ok(())
    }

    fn companions(&mut self) -> Result<()> {
        let (check, root) = (self.task.check, &self.task.check.territory.root);
        let Some(with) = &check.settings.with else { return Ok(()) };
        self.attempt.idle = None;
        let is_companion =
            |file: &ChangedFile| check.territory.relative(&file.path).is_some_and(|rest| with.contains(rest));
        let files = || self.task.files.iter().filter(|file| !is_companion(file));
        let changed: Vec<_> = files().map(|file| &file.path).collect();
        let extent = Extent::of_members(files().map(|file| file.old_path.as_ref().unwrap_or(&file.path).as_str()));
        let has_one = self
            .change
            .files_of_branch()?
            .iter()
            .any(|file| is_companion(file) && file.status() != FileStatus::Deleted);
        if !changed.is_empty() && !has_one {
            let wanted: Vec<_> = with.written().iter().map(|glob| code(&format!("{root}{glob}"))).collect();
            self.measure(
                Place::Nowhere,
                format!("{} changed, but not {}", text::name_some(&changed), wanted.join(" or ")),
                &["with"],
                extent,
            );
        }
        Ok(())
    }

    /// Where edits are what the rule forbids, the finding is about the very lines that change.
    fn forbidden_file(&mut self, file: &ChangedFile) -> Result<()> {
        let statuses = &self.task.check.settings.files;
        let is_deleted = file.status() == FileStatus::Deleted;
        let forbids_edits = statuses.is_empty() || statuses.contains(&FileStatus::Modified);
        let edits = (forbids_edits && !is_deleted).then(|| self.edits(file)).transpose()?;
        self.attempt.raw_findings.push(RawFinding {
            particulars: Some(is_deleted.to_string()),
            extent: edits.map(|edits| Extent::of_members([edits.as_str()])),
            ..raw_finding(Place::File(file.path.clone()), format!("this file is {}", file.status().word()), &["files"])
        });
        Ok(())
    }

    /// The lines that are removed and added, which a rebase leaves alone. For what is not text, its hash.
    fn edits(&self, file: &ChangedFile) -> Result<String> {
        let Content::Text(text) = self.change.content(file, self.limits.source_file)? else {
            return Ok(self.change.content_id(file)?.map(|id| id.to_string()).unwrap_or_default());
        };
        let removed = text.hunks.iter().flat_map(|hunk| hunk.old_start..hunk.old_start + hunk.removed);
        let rows = removed.map(|line| ["-", text.old.line(line), "\n"]);
        Ok(rows.chain(text.added_lines().map(|line| ["+", text.new.line(line), "\n"])).flatten().collect())
    }

    fn size(&mut self) -> Result<()> {
        let (settings, files) = (&self.task.check.settings, &self.task.files);
        if settings.max_files.or(settings.max_lines).is_some() {
            self.attempt.idle = None;
        }
        match settings.max_files {
            Some(0) => files.iter().try_for_each(|file| self.forbidden_file(file))?,
            Some(most) if files.len() > most => self.measure(
                Place::Nowhere,
                format!("{} changed; the most is {most}", count(files.len(), "file")),
                &["files"],
                Extent::of_size(files.len()),
            ),
            _ => {}
        }
        if let Some(most) = settings.max_lines {
            let lines = files
                .iter()
                .map(|file| Ok(self.both_sides(file)?.map_or(0, |text| text.changed_lines())))
                .sum::<Result<usize>>()?;
            if lines > most {
                self.measure(
                    Place::Nowhere,
                    format!("{} added or deleted; the most is {most}", count(lines, "line")),
                    &["lines"],
                    Extent::of_size(lines),
                );
            }
        }
        Ok(())
    }
}

fn raw_finding(place: Place, message: String, identity: &[&str]) -> RawFinding {
    RawFinding { place, message: Some(message), identity: identity.join("\n"), ..RawFinding::default() }
}

fn is_met(required: &Expression, text: &Lines) -> bool {
    !expression::spans(required, text).is_empty() || (text.count() == 0 && required.regex.is_match(""))
}

fn shown(expression: &Expression) -> String {
    code(&text::clip(expression.regex.as_str(), 120))
}
