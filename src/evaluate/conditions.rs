//! Says whether a check applies: to a file, by its `### When`, and to a pull request, by its `unless:` and `for:`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::RunContext;
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::{Check, Exemption, Patterns};
use crate::domain::{PullRequestInfo, Result};
use crate::regex_search;
use crate::syntax::{self, Region, Rule};

/// Whether a check applies to one of its files, as far as its `### When` goes.
pub fn applies_to(check: &Check, file: &ChangedFile, change: &Change<'_>, size_limit: usize) -> Result<bool> {
    Ok(check.condition.is_none() || !matching_lines(check, file, change, size_limit)?.is_empty())
}

/// The lines that the change adds to `file` or removes from it and that the check's `### When` matches, each after its
/// sign. Where that cannot be told, it is every changed line, or the file's path.
pub(super) fn matching_lines(
    check: &Check,
    file: &ChangedFile,
    change: &Change<'_>,
    size_limit: usize,
) -> Result<Vec<String>> {
    let Some(condition) = check.condition.as_ref().filter(|_| !check.skips_own_file(file)) else {
        return Ok(Vec::new());
    };
    // A rename out of its paths takes every line out of them.
    let file = if check.covers(&file.path) { Cow::Borrowed(file) } else { Cow::Owned(file.as_deleted()) };
    Ok(match change.changed_text_with_base(&file, size_limit)? {
        Content::NotText => Vec::new(),
        Content::Unread(_) => vec![file.path.clone()],
        Content::Text(text) => {
            let signed = |sign: char, text: &TextChange, path: &str| {
                let lines = matching_added_lines(check, condition, text, path).into_iter();
                lines.map(|line| format!("{sign}{}", text.new.line(line).trim())).collect::<Vec<_>>()
            };
            [signed('+', &text, &text.path), signed('-', &text.reversed(), &text.base_path)].concat()
        }
    })
}

/// The lines that `text` adds and one of `patterns` matches, or all of them if the file at `path` cannot be parsed.
fn matching_added_lines(check: &Check, patterns: &Patterns, text: &TextChange, path: &str) -> Vec<u32> {
    let mut added: Vec<_> = text.added_lines().collect();
    if added.is_empty() {
        return added;
    }
    let (old, new) = (text.old.as_str(), text.new.as_str());
    let within = check.path_scope.within(path);
    let part_for =
        |rule: &Rule| rule.part_of(within).or_else(|| rule.near_miss_part_of(within, check.names_extension_of(within)));
    let rules: Vec<_> = patterns.rules.iter().filter_map(|rule| Some((rule, part_for(rule)?))).collect();
    let Ok(matches) = syntax::find(&rules, path, new, Region::Edits(&text.edited_spans())) else { return added };
    if rules.iter().any(|(rule, _)| rule.may_match(new)) && syntax::is_broken_by(path, old, new) {
        return added;
    }
    let spans = patterns.expressions.iter().flat_map(|expression| regex_search::spans(expression, &text.new));
    let ranges = spans.chain(matches.into_iter().map(|found| found.span)).map(|span| text.new.lines_of(&span));
    let matched: HashSet<_> = ranges.flat_map(|lines| lines.start..=lines.end).collect();
    added.retain(|line| matched.contains(line));
    added
}

/// Whether an exemption holds. Anyone can name a fork's branch, so there the name excuses nothing.
pub(super) fn exempts(exemption: &Exemption, change: &Change<'_>, run_context: &RunContext<'_>) -> bool {
    let excuses = |pull: &PullRequestInfo| match exemption {
        Exemption::Label(name) => pull.labels.iter().any(|label| label.eq_ignore_ascii_case(name)),
        Exemption::Author(login) => pull.author.eq_ignore_ascii_case(login),
        Exemption::Branch(names) => !pull.from_fork && names.contains(&pull.branch),
        Exemption::Writer => pull.is_by_outsider == Some(false),
        Exemption::Outsider => pull.is_by_outsider == Some(true),
    };
    match (exemption, run_context.pull_request) {
        (_, Some(Ok(pull))) => excuses(pull) || run_context.merged_pull_requests.iter().any(excuses),
        (Exemption::Branch(names), None) => !run_context.shell.in_workflow && names.contains(&change.repo.branch()),
        // A change that is no pull request is made in one's own clone, or pushed by someone who may.
        (Exemption::Writer, None) => true,
        _ => false,
    }
}
