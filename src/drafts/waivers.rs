//! Proposes exclusions and Correct examples for a check that is waived again and again. It needs no model.

use std::collections::{BTreeMap, BTreeSet};

use super::exclusion::{Evidence, is_repeated};
use super::{Citation, Draft, DraftKind, EditedFiles, sections};
use crate::checks::{Catalog, Check, Subject};
use crate::domain::Kind;
use crate::stats::{CheckStats, Fate, RaisedFinding};
use crate::text::{self, Lines, code, count, static_regex};
use crate::{regex_search, syntax};

/// The most waivers that one draft cites, and the most examples that it adds.
const MAX_CITED: usize = 5;
const MAX_EXAMPLES: usize = 3;

/// A change to a check, and the waivers that it would have made needless.
pub struct Proposal<'a> {
    /// The glob to leave out. With none, the waived code is to be accepted.
    glob: Option<String>,
    /// How many of the repository's files that takes from the check.
    files_lost: usize,
    waivers: Vec<&'a RaisedFinding>,
}

/// What a check's waivers suggest. `paths` are the repository's files.
pub fn proposals<'a>(check: &Check, stats: &'a CheckStats, paths: &[String]) -> Vec<Proposal<'a>> {
    let within = |raised: &'a RaisedFinding| {
        let path = raised.finding.path.as_deref().filter(|path| check.covers(path))?;
        Some((raised, check.path_scope.within(path)))
    };
    let mut waived: Vec<_> = stats.with_fate(Fate::Waived).filter_map(within).collect();
    let mut evidence = Evidence {
        waived: Vec::new(),
        fixed: stats.with_fate(Fate::Fixed).filter_map(within).map(|(_, path)| path).collect(),
        covered: paths.iter().filter(|path| check.covers(path)).map(|path| check.path_scope.within(path)).collect(),
    };
    let mut proposals = Vec::new();
    loop {
        evidence.waived = waived.iter().map(|(raised, path)| (*path, raised.pull_request)).collect();
        let Some((glob, files_lost, own)) = evidence.best() else { break };
        let mut waivers: Vec<_> = own.into_iter().rev().map(|index| waived.remove(index).0).collect();
        waivers.reverse();
        proposals.push(Proposal { glob: Some(glob), files_lost, waivers });
    }
    let rest = waived.into_iter().map(|(raised, _)| raised);
    let accept = |waivers| Proposal { glob: None, files_lost: 0, waivers };
    proposals.extend(to_accept(check, stats, rest).into_iter().map(accept));
    proposals
}

/// Why a check with no proposal has none, if the waivers that it would still need are repeated.
pub fn why_none(check: &Check, stats: &CheckStats) -> Option<String> {
    let examples = check.examples();
    let is_needed = |raised: &&RaisedFinding| {
        raised.finding.path.as_deref().is_none_or(|path| check.covers(path))
            && !examples.iter().any(|example| Some(example.text.trim()) == raised.finding.code.as_deref())
    };
    let pulls: Vec<_> = stats.with_fate(Fate::Waived).filter(is_needed).map(|raised| raised.pull_request).collect();
    is_repeated(pulls.iter().copied()).then(|| {
        format!(
            "its {} share no whole line that is safe to accept, and no plainly named part of its files in which nothing \
             was ever fixed; `tiercel stats --check {}` has the reasons",
            count(pulls.len(), "waiver"),
            check.id
        )
    })
}

/// The waivers whose code is to become Correct examples: for a pattern each line that recurs, and for a judgment all.
fn to_accept<'a>(
    check: &Check,
    stats: &CheckStats,
    waived: impl Iterator<Item = &'a RaisedFinding>,
) -> Vec<Vec<&'a RaisedFinding>> {
    let fixed: BTreeSet<_> = stats.with_fate(Fate::Fixed).filter_map(|it| it.finding.code.as_deref()).collect();
    let examples = check.examples();
    let is_known = |code: &str| fixed.contains(code) || examples.iter().any(|example| example.text.trim() == code);
    let mut groups: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for raised in waived.filter(|_| takes_examples(check)) {
        if let Some(code) = whole_code(check, raised).filter(|code| !is_known(code)) {
            groups.entry(if check.kind() == Kind::Pattern { code } else { "" }).or_default().push(raised);
        }
    }
    groups.into_values().filter(|group| is_repeated(group.iter().map(|raised| raised.pull_request))).collect()
}

impl Proposal<'_> {
    /// The draft, and the files with it written into `check`, which is one of the `catalog`'s.
    pub fn write<'f>(
        &self,
        check: &Check,
        catalog: &Catalog,
        files: &EditedFiles<'f>,
    ) -> Result<(Draft, EditedFiles<'f>), String> {
        let pulls: BTreeSet<_> = self.waivers.iter().map(|raised| raised.pull_request).collect();
        let numbers: Vec<_> = pulls.iter().take(2 * MAX_CITED).map(u64::to_string).collect();
        let source = format!(
            "waivers on {} {}",
            if pulls.len() > 1 { "pull requests" } else { "pull request" },
            numbers.join(", ")
        );
        let added = self.sections(check) + &sections::source_comment(&[&source]);
        let mut files = files.with_sections(check, catalog, added.trim_start())?;
        let often = format!("waived {} on {}", count(self.waivers.len(), "time"), count(pulls.len(), "pull request"));
        let (kind, summary) = match &self.glob {
            Some(glob) => {
                if has_several_rules(check) {
                    return Err(format!(
                        "leaving out {} would end all its rules there; give each its own heading",
                        code(glob)
                    ));
                }
                files = files.with_paths(check, &format!("!{glob}"))?;
                let lost = format!("{} ({} today)", code(glob), count(self.files_lost, "file"));
                (DraftKind::Exclusion, format!("leave out {lost}, where it was {often} and never fixed"))
            }
            None if can_span_lines(check) => {
                let caution = "a longer match that holds such a line then passes too";
                if catalog.policy.fail_on.blocks(check.tier) {
                    return Err(format!("it blocks, and under an `### Except` {caution}; narrow its pattern by hand"));
                }
                (DraftKind::CorrectExample, format!("accept code that was {often}; {caution}"))
            }
            None => (DraftKind::CorrectExample, format!("accept code that was {often}")),
        };
        let sources = self.waivers.iter().take(MAX_CITED).map(|raised| citation(raised)).collect();
        Ok((Draft::new(check.id.clone(), kind, summary, sources), files))
    }

    /// Whether the edited check leaves out what it should, and no other of the files that it `covered`.
    pub fn holds_for(&self, edited: &Check, covered: &[&String]) -> bool {
        let Some(glob) = &self.glob else { return true };
        let Ok(left_out) = crate::globs::PathSet::new(vec![glob.clone()]) else { return false };
        let waived = self.waivers.iter().filter_map(|raised| raised.finding.path.as_ref());
        let mut paths = covered.iter().copied().chain(waived);
        paths.all(|path| edited.covers(path) != left_out.contains(edited.path_scope.within(path)))
    }

    /// The waived code as Correct examples, and for a pattern the exception that lets it pass.
    fn sections(&self, check: &Check) -> String {
        let mut examples: Vec<(String, &str)> = Vec::new();
        for raised in self.waivers.iter().filter(|_| takes_examples(check)) {
            let (Some(code), Some(path)) = (whole_code(check, raised), &raised.finding.path) else { continue };
            let path = check.path_scope.within(path);
            let extension = syntax::file_extension(path).unwrap_or_default();
            let language = sections::language(&extension);
            // An example that is right only in its own place has to name that.
            let info = match &self.glob {
                Some(_) if path.contains(|it: char| it.is_whitespace() || "`={".contains(it)) => continue,
                Some(_) if path.contains(['.', '/']) => format!("{language} {path}"),
                Some(_) => continue,
                None => language.into(),
            };
            examples.extend(examples.iter().all(|(_, known)| *known != code).then_some((info, code)));
        }
        examples.truncate(if self.glob.is_some() { 1 } else { MAX_EXAMPLES });
        let excepted = examples.iter().filter(|_| self.glob.is_none() && check.kind() == Kind::Pattern);
        let regexes: Vec<_> = excepted.map(|(_, code)| format!(r"^\s*{}\s*$", regex::escape(code))).collect();
        sections::exceptions(&regexes) + &sections::examples("Correct", examples)
    }
}

/// Whether one of a check's matches can take in several lines.
fn can_span_lines(check: &Check) -> bool {
    check.patterns().is_some_and(|it| !it.rules.is_empty() || it.expressions.iter().any(|regex| regex.spans_lines))
}

/// Whether a check holds a change to more than one kind of rule, so that waivers of one say nothing of the rest.
fn has_several_rules(check: &Check) -> bool {
    let (settings, patterns) = (&check.settings, check.patterns());
    let kinds = [
        patterns.is_some_and(|it| !it.expressions.is_empty() || !it.rules.is_empty()),
        patterns.is_some_and(|it| !it.required.is_empty() || !it.required_rules.is_empty()),
        settings.with.is_some(),
        settings.max_lines.is_some(),
        settings.max_files.is_some(),
        settings.max_commits.is_some(),
    ];
    kinds.into_iter().filter(|has| *has).count() > 1
}

/// Whether a check's findings stand on added code that may be quoted.
fn takes_examples(check: &Check) -> bool {
    check.kind() != Kind::Command && check.settings.on == Subject::Added && !check.settings.redact
}

/// A finding's line, unless it was cut or masked, or many other cases would share it: as a piece of a longer statement,
/// or as nothing but what the check's regexes forbid.
fn whole_code<'a>(check: &Check, raised: &'a RaisedFinding) -> Option<&'a str> {
    static_regex!(PIECE, r"^[.,?:)\]}&|+]|[…,\\(\[{=+&|.:?%]$|=>$");
    let code = raised.finding.code.as_deref()?;
    let is_closed = code.matches(['(', '[', '{']).count() == code.matches([')', ']', '}']).count();
    let expressions = check.patterns().into_iter().flat_map(|patterns| &patterns.expressions);
    let matched: Vec<_> = expressions.flat_map(|it| regex_search::spans(it, &Lines::new(code.into()))).collect();
    let has_more = code.match_indices(char::is_alphanumeric).any(|(at, _)| !matched.iter().any(|it| it.contains(&at)));
    (is_closed && has_more && !PIECE.is_match(code) && !code.contains("****")).then_some(code)
}

/// Who waived a finding where, and why.
fn citation(RaisedFinding { pull_request, finding }: &RaisedFinding) -> Citation {
    let by = finding.by.as_ref().map(|by| format!(", by {by}")).unwrap_or_default();
    let place = format!("pull request {pull_request}, {}{by}", finding.place().unwrap_or_default());
    Citation { place, quote: text::clip(finding.reason.as_deref().unwrap_or_default(), 200).into() }
}
