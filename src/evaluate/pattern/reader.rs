//! Which of a file's lines count for a check, and what its patterns match there.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use crate::change::{ChangedFile, TextChange};
use crate::checks::{self, Check, Patterns, Subject};
use crate::domain::{FileStatus, Scope};
use crate::evaluate::expression::{self, Unescaped};
use crate::syntax::{self, Edit, Harm, Reach, Rule};

/// One check's view of one file.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub check: &'a Check,
    pub(super) patterns: &'a Patterns,
    scope: Scope,
    /// Whether every line counts, as in a file that has just moved into the check's paths.
    pub(super) sees_all: bool,
}

pub struct Hit {
    pub span: Range<usize>,
    pub(super) message: Option<String>,
    /// `None` where there is no fix.
    pub edit: Option<Result<Edit, Harm>>,
}

impl<'a> Reader<'a> {
    /// `None` unless the check is about the lines that `file` adds.
    pub fn of(check: &'a Check, file: &ChangedFile, default_scope: Scope) -> Option<Self> {
        let patterns = check.patterns().filter(|_| check.settings.on == Subject::Added && !check.passes_over(file))?;
        let (seen, scope) = (check.view_of(file)?, check.settings.scope.unwrap_or(default_scope));
        let reader = Self { check, patterns, scope, sees_all: scope == Scope::File || seen.status() != file.status() };
        (file.status() != FileStatus::Deleted || scope == Scope::New).then_some(reader)
    }

    /// Whether any of its patterns is for this file.
    pub(super) fn reads(&self, path: &str, text: &str) -> bool {
        let path = self.check.territory.within(path);
        !self.patterns.expressions.is_empty() || self.patterns.rules.iter().any(|rule| rule.reads(path, text))
    }

    /// Whether the check cannot pass without the file's text.
    pub(super) fn needs_text_of(&self, file: &ChangedFile) -> bool {
        match self.only_renamed(file) {
            Some(old_path) => self
                .rules_entered(old_path, &file.path)
                .any(|rule| rule.reads(self.check.territory.within(&file.path), "")),
            None => self.reads(&file.path, ""),
        }
    }

    /// The same, or whether only the text can tell.
    pub(super) fn wants_text_of(&self, file: &ChangedFile) -> bool {
        match self.only_renamed(file) {
            Some(old_path) => self.rules_entered(old_path, &file.path).next().is_some(),
            None => {
                let has_rules = self.rules(&file.path).chain(self.further_rules(&file.path)).next().is_some();
                !self.patterns.expressions.is_empty() || has_rules
            }
        }
    }

    /// Whether a match that the change removes makes up for one that it adds.
    pub(super) fn asks_what_is_new(&self) -> bool {
        self.scope == Scope::New && !self.sees_all
    }

    /// The earlier name of a file that is only renamed, and was in the check's paths under that name too.
    fn only_renamed<'f>(&self, file: &'f ChangedFile) -> Option<&'f str> {
        file.old_path.as_deref().filter(|_| file.is_pure_rename && !self.sees_all)
    }

    fn rules(&self, path: &str) -> impl Iterator<Item = (&'a Rule, Reach)> {
        let path = self.check.territory.within(path);
        self.patterns.rules.iter().filter_map(move |rule| Some((rule, rule.reach(path)?)))
    }

    /// The rules that a rename brings the file under.
    fn rules_entered(&self, old_path: &str, path: &str) -> impl Iterator<Item = &'a Rule> {
        let old_path = self.check.territory.within(old_path);
        self.rules(path).filter(move |(rule, reach)| rule.reach(old_path) != Some(*reach)).map(|(rule, _)| rule)
    }

    /// The rules that are not for this file or some of its code, though their author may think so.
    pub(super) fn further_rules(&self, path: &str) -> impl Iterator<Item = (&'a Rule, Reach)> {
        let path = self.check.territory.within(path);
        let name = path.rsplit('/').next().unwrap_or(path);
        let ending = name.rsplit('.').next().unwrap_or(name);
        let names_it = |glob: &String| {
            let last_part = glob.rsplit(['/', '.']).next().unwrap_or_default();
            !glob.starts_with('!') && last_part.split(['{', ',', '}']).any(|named| named == ending)
        };
        let is_named = self.check.settings.paths.written().iter().any(names_it);
        // The starter checks and ast-grep's own rules say exactly which languages they are for.
        let may_mean_more = !self.check.is_built_in() && self.patterns.suppressed_as.is_none();
        let is_covered = self.rules(path).any(|(_, reach)| reach == Reach::Whole);
        let rules = self.patterns.rules.iter().filter(move |_| may_mean_more && !is_covered);
        rules.filter_map(move |rule| Some((rule, rule.further_reach(path, is_named)?)))
    }

    /// Whether a match at `span` counts, leaving aside what a rename brings under a rule.
    pub(super) fn counts(&self, text: &TextChange, span: &Range<usize>) -> bool {
        self.sees_all || text.adds_any_of(text.new.lines_of(span))
    }

    fn expression_hits(&self, text: &TextChange) -> Vec<Hit> {
        let (source, mut hits) = (text.new.as_str(), Vec::new());
        for expression in &self.patterns.expressions {
            let found = if self.sees_all {
                expression::matches(expression, &text.new, 1..=text.new.count())
            } else {
                expression::matches(expression, &text.new, text.added_lines())
            };
            for (span, captures) in found.into_iter().filter(|(span, _)| self.counts(text, span)) {
                let edit = expression
                    .fix
                    .as_ref()
                    .filter(|fix| fix.suits(&text.path))
                    .map(|fix| Ok(fix.edit(source, span.clone(), &captures)));
                hits.push(Hit { span, message: None, edit });
            }
        }
        hits
    }

    /// The secrets that follow an escape, such as `\n` in a JSON string.
    fn escaped_hits(&self, text: &TextChange, unescaped: &Unescaped<'_>) -> Vec<Hit> {
        let spans = self.patterns.expressions.iter().flat_map(|expression| unescaped.spans(expression));
        spans.filter(|span| self.counts(text, span)).map(|span| Hit { span, message: None, edit: None }).collect()
    }

    /// Where a rename brings the file under one of its rules: the matches that it would have had under its old name.
    fn matches_before_rename(&self, text: &TextChange) -> Result<Option<HashSet<Range<usize>>>, String> {
        if text.base_path == text.path || self.rules_entered(&text.base_path, &text.path).next().is_none() {
            return Ok(None);
        }
        let rules: Vec<_> = self.rules(&text.base_path).collect();
        let found = syntax::find(&rules, &text.base_path, text.new.as_str(), |_| true)?;
        Ok(Some(found.into_iter().map(|found| found.span).collect()))
    }
}

/// What each reader finds on the lines that count for it. An error says why the file could not be parsed.
pub(super) fn matches(readers: &[Reader<'_>], text: &TextChange) -> Result<Vec<Vec<Hit>>, String> {
    let mut hits: Vec<_> = readers.iter().map(|reader| reader.expression_hits(text)).collect();
    let is_for_secrets = |reader: &Reader<'_>| reader.check.settings.redact;
    if let Some(unescaped) = readers.iter().any(is_for_secrets).then(|| Unescaped::of(text.new.as_str())).flatten() {
        for (reader, hits) in readers.iter().zip(&mut hits).filter(|(reader, _)| is_for_secrets(reader)) {
            hits.extend(reader.escaped_hits(text, &unescaped));
        }
    }

    let before_rename: Vec<_> =
        readers.iter().map(|reader| reader.matches_before_rename(text)).collect::<Result<_, _>>()?;
    let with_owners =
        readers.iter().enumerate().flat_map(|(owner, reader)| reader.rules(&text.path).map(move |rule| (owner, rule)));
    let (owners, rules): (Vec<_>, Vec<_>) = with_owners.unzip();
    let whole_tree = owners.iter().any(|&owner| readers[owner].sees_all || before_rename[owner].is_some());
    let is_wanted = |span: &Range<usize>| whole_tree || text.adds_any_of(text.new.lines_of(span));
    for found in syntax::find(&rules, &text.path, text.new.as_str(), is_wanted)? {
        let owner = owners[found.rule];
        let is_brought_in = before_rename[owner].as_ref().is_some_and(|before| !before.contains(&found.span));
        if is_brought_in || readers[owner].counts(text, &found.span) {
            hits[owner].push(Hit { span: found.span, message: found.message, edit: found.edit });
        }
    }

    for (reader, hits) in readers.iter().zip(&mut hits) {
        expression::drop_excepted(hits, |hit| &hit.span, reader.patterns, &text.new);
        drop_repeats(hits, reader.patterns);
        // A rewrite there would change what another check looks for.
        if checks::is_check_file(&text.path) {
            hits.iter_mut().for_each(|hit| hit.edit = None);
        }
    }
    Ok(hits)
}

/// Two expressions that hit the same text are one finding. Nested syntax nodes are each their own.
fn drop_repeats(hits: &mut Vec<Hit>, patterns: &Patterns) {
    hits.sort_by_key(|hit| (hit.span.start, Reverse(hit.span.end)));
    hits.dedup_by(|later, earlier| {
        later.span == earlier.span || (patterns.rules.is_empty() && later.span.start < earlier.span.end)
    });
}
