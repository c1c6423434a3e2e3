//! Tells a command that finds fault with an old commit from one that only misses a file of today's.

use std::path::Path;

use crate::checks::Check;
use crate::domain::Finding;
use crate::text::{code, static_regex};

/// Why a command's `findings` say nothing of the commit in `copy`: they name no file, and the command names a script or
/// a configuration that only the `working_tree` has.
pub(super) fn missed(check: &Check, findings: &[Finding], working_tree: &Path, copy: &Path) -> Option<String> {
    static_regex!(WORD, r"[\w./@+-]+");
    if findings.is_empty() || findings.iter().any(|finding| finding.path().is_some()) {
        return None;
    }
    let folder = &check.path_scope.root;
    let is_newer =
        |word: &&str| working_tree.join(folder).join(word).is_file() && !copy.join(folder).join(word).exists();
    let file = WORD.find_iter(check.script()?).map(|word| word.as_str()).find(is_newer)?;
    Some(format!("Its command names {}, which the commit does not have.", code(file)))
}
