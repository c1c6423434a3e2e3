//! The files that a rule's `files` and `ignores` keys select.

use serde_json::Value;

use super::RuleError;
use crate::globs::PathSet;

/// A rule's `files` less its `ignores`, in ast-grep's dialect, where `*` crosses folders.
pub(super) fn path_set(document: &Value) -> Result<PathSet, RuleError> {
    let mut globs = Vec::new();
    for (key, sign) in [("files", ""), ("ignores", "!")] {
        for item in document[key].as_array().into_iter().flatten() {
            let written = item.as_str().or(item["glob"].as_str()).unwrap_or_default();
            let (sign, written) = written.strip_prefix('!').map_or((sign, written), |rest| ("!", rest));
            let ignores_case = item["caseInsensitive"] == true;
            globs.extend(expand(written).into_iter().map(|glob| (format!("{sign}{glob}"), ignores_case)));
        }
    }
    PathSet::loose(globs).map_err(|bad| RuleError::new(&bad.message()))
}

/// The plain globs under a rule's `files`.
pub(super) fn written_globs(document: &Value) -> Vec<String> {
    let items = document["files"].as_array().into_iter().flatten();
    items.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The globs that one stands for. As in `paths`, a bare name counts at any depth, and a folder for all that is in it.
fn expand(written: &str) -> Vec<String> {
    let body = written.trim_end_matches('/');
    let rooted = if body.contains('/') { body.trim_start_matches('/').into() } else { format!("**/{body}") };
    let may_be_folder = written.ends_with('/') || !body.contains(['*', '?']) || !body.contains('.');
    let mut globs = vec![written.to_owned()];
    if may_be_folder {
        globs.push(format!("{rooted}/**"));
    }
    globs.push(rooted);
    globs
}
