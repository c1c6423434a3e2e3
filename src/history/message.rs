//! What a commit's message says: whether it fixes a bug, and which commit brought that in.

use std::collections::BTreeSet;

use super::rejection::Rejection;
use crate::change::{LoggedCommit, Oid, Repo};
use crate::domain::{LeftOut, Result};
use crate::text::static_regex;

/// How many commits back a pull request's number is looked for.
const MAX_SEARCHED_COMMITS: usize = 2000;

static_regex!(
    FIX,
    r"(?ix) \b(?: (?:bug|hot)?fix(?:e[sd]|ing)? | bug | regression | crash(?:es)? | panics? | deadlock | npe
    | incorrect(?:ly)? | wrong(?:ly)? | broken | off.by.one | infinite\ (?:loop|recursion) )\b"
);
static_regex!(
    BLAME,
    r"(?imx) (?: ^\s*fixes:\s* | \b(?:regress(?:ion|ed)|introduced|broken?|caused)\s+(?:in|by|from|since|with)\s+ )
    (?:commit\s+)? `? (?:https://\S+/commit/)? (?<commit>[0-9a-f]{7,40})\b
    | \b(?:regress(?:ion|ed)|broken?|(?:bug|issue|regression)\s+(?:was\s+)?(?:introduced|caused))
    \s+(?:in|by|from|since|with)\s+ (?:PR\s*)? (?:\#|https://\S+/pull/) (?<pull>\d+)\b"
);

/// Whether the message says that the commit fixes something.
pub(super) fn claims_a_fix(commit: &LoggedCommit) -> bool {
    static_regex!(CLOSES, r"(?i)\bfix(?:e[sd])?:?\s+(?:#\d|https://\S+/issues/\d)");
    has_fix_in_subject(commit) || CLOSES.is_match(&commit.message) || BLAME.is_match(&commit.message)
}

/// Whether the subject itself says so. A body's `Fixes #1` closes requests for features too.
pub(super) fn has_fix_in_subject(commit: &LoggedCommit) -> bool {
    FIX.is_match(commit.subject())
}

/// Why, by its subject, the commit mends no bug in the product.
pub(super) fn reason_to_doubt(commit: &LoggedCommit) -> Option<LeftOut> {
    static_regex!(
        UPKEEP,
        r"(?ix) ^\W*(?:chore|style|build|revert|release|merge|fixup|squash|wip|update\ to)\b
        | \b(?: typos? | spelling | misspell\w* | grammar | wording | (?:java|k|rust|go|js)?docs? | docstrings?
        | documentation | readme | changelog | (?:code|doc)\ comments? | examples? | tests? | testing | specs | flaky
        | coverage | bench\w* | \w*lint\w* | clippy | rubocop | flake8 | ruff | pep\ ?8 | vet | staticcheck | sonar\w*
        | error.?prone | checkstyle | \w*fmt | prettier | spotless | code\ ?style | formatting | indentation | nits?
        | warnings? | (?:un)?deprecat\w* | ci | travis | build | compil\w+ | mypy | pyright | typings? | types | typescript
        | type\ (?:hints?|annotations?|check\w*|definitions?|inference|signatures?|errors?) | nullability
        | deps | dependenc(?:y|ies) | bump | upgrade | msrv | compat\w* | naming | review | feedback
        | trailing\ whitespace | version\ number | (?:home)?brew | packaging | unnecessary | unused )\b
        | \bfix\w*\W+(?:comments?|style|format|type|imports?|whitespace|spec)\W*(?:\(\#\d+\))?$ | \(types?\)"
    );
    static_regex!(
        FEATURE,
        r"(?ix) ^\W*(?:[\w/.-]+:\s+|fix\w*(?:\([^)]*\))?:?\s+)?
        (?: feat\w* | add(?:s|ed)? | allow\w* | support\w* | implement\w* | introduc\w+ | enabl\w+ | expos\w+ | new
        | provid\w+ | re-?add\w* | (?:an?\ )?options?\ (?:to|for)
        | refactor\w* | renam\w+ | simplif\w+ | clean\w* | improv\w+ | optimi[sz]\w+ | perf | speed\w* )\b
        | ^\w+(?:\([^)]*\))?!: | \bperformance\b"
    );
    let subject = commit.subject();
    if UPKEEP.is_match(subject) { Some(LeftOut::Upkeep) } else { FEATURE.is_match(subject).then_some(LeftOut::Feature) }
}

/// Whether the subject is that of a commit which brings in code that was written elsewhere.
pub(super) fn is_import(commit: &LoggedCommit) -> bool {
    static_regex!(
        IMPORT,
        r"(?ix) ^\W*(?: initial\ (?:commit|import|version) | vendor\w* | import(?:ed)?\ .*\bfrom | squashed\ ' )"
    );
    IMPORT.is_match(commit.subject())
}

/// Whether the subject says that the commit undoes another, so that the code which it adds is older.
pub(super) fn is_revert(commit: &LoggedCommit) -> bool {
    commit.subject().to_lowercase().starts_with("revert")
}

/// The ancestor that the message blames, by its hash or by the number of the pull request that it was squashed from.
pub(super) fn named_origin(repo: &Repo, fix: &LoggedCommit, older: &[Oid]) -> Result<Option<Oid>, Rejection> {
    let mut named = BTreeSet::new();
    for found in BLAME.captures_iter(&fix.message) {
        let commit = match (found.name("commit"), found.name("pull")) {
            (Some(hash), _) => {
                let hash = hash.as_str().to_lowercase();
                older.iter().copied().find(|id| id.to_string().starts_with(&hash))
            }
            (_, Some(number)) => squashed_from(repo, number.as_str(), older)?,
            _ => None,
        };
        if let Some(commit) = commit
            && repo.merge_base(commit, fix.id)? == Some(commit)
        {
            named.insert(commit);
        }
    }
    if named.len() > 1 { Err(LeftOut::SeveralOrigins.into()) } else { Ok(named.pop_first()) }
}

/// The commit whose subject ends in this pull request's number, as GitHub writes it.
fn squashed_from(repo: &Repo, number: &str, older: &[Oid]) -> Result<Option<Oid>> {
    let ending = format!("(#{number})");
    for id in older.iter().take(MAX_SEARCHED_COMMITS) {
        if repo.logged(*id)?.subject().trim_end().ends_with(&ending) {
            return Ok(Some(*id));
        }
    }
    Ok(None)
}
