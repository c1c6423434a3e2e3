//! Says whether a check applies: to a file, by its `### When`, and to a pull request, by its `unless:` and `for:`.

use std::ops::Range;

use super::RunContext;
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::{Check, Exemption, Patterns};
use crate::domain::{PullRequestInfo, Result};
use crate::{regex_search, syntax};

/// Whether the check's `### When` matches a line that the change adds to `file` or removes from it. Where that cannot
/// be told, the check applies.
pub(super) fn applies_to(check: &Check, file: &ChangedFile, change: &Change<'_>, size_limit: usize) -> Result<bool> {
    let Some(condition) = &check.condition else { return Ok(true) };
    if check.skips_own_file(file) {
        return Ok(false);
    }
    Ok(match change.changed_text_with_base(file, size_limit)? {
        Content::NotText => false,
        Content::Unread(_) => true,
        Content::Text(text) => {
            may_match_added_line(check, condition, &text, &text.path)
                || may_match_added_line(check, condition, &text.reversed(), &text.base_path)
        }
    })
}

/// Whether one of `patterns` matches a line that `text` adds, or the file at `path` cannot be parsed.
fn may_match_added_line(check: &Check, patterns: &Patterns, text: &TextChange, path: &str) -> bool {
    if text.added_lines().next().is_none() {
        return false;
    }
    let is_added = |span: &Range<usize>| text.adds_any_of(text.new.lines_of(span));
    if patterns.expressions.iter().any(|expression| regex_search::spans(expression, &text.new).iter().any(is_added)) {
        return true;
    }
    let within = check.path_scope.within(path);
    let rules: Vec<_> = patterns.rules.iter().filter_map(|rule| Some((rule, rule.part_of(within)?))).collect();
    !syntax::find(&rules, path, text.new.as_str(), is_added).is_ok_and(|matches| matches.is_empty())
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
