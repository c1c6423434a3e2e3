//! Tells tests from other code.

use crate::repo_path::RepoPath;
use crate::text::{Lines, static_regex};

static_regex!(
    /// The name of a test file, with the name of what it tests.
    TEST_FILE,
    r"^(?:test_(.+?)|(.+?)(?:[._-](?:test|spec)s?|Tests?|Tester|Spec|IT))\.\w+$"
);

/// The name of what a test file tests, such as `cart` for `tests/test_cart.py`. For any other file, its stem.
pub fn tested_name(path: &str) -> &str {
    let name = RepoPath::new(path).file_name();
    let tested = TEST_FILE.captures(name).and_then(|found| found.get(1).or(found.get(2)));
    tested.map_or(name, |tested| tested.as_str()).split('.').next().unwrap_or_default()
}

/// Whether a file holds tests, going by its name and its folders.
pub fn is_test_path(path: &str) -> bool {
    static_regex!(TEST_FOLDER, r"(?:^|/)(?:tests?|specs?|__tests__|testdata|[^/]+\.Tests?|[a-z]+Test)/");
    TEST_FOLDER.is_match(path) || TEST_FILE.is_match(RepoPath::new(path).file_name())
}

/// The line from which a file holds tests: the first of a test file, or that of a Rust file's test module.
pub(super) fn tests_start(path: &str, text: &Lines) -> Option<u32> {
    static_regex!(TEST_MODULE, r"(?m)^#\[cfg\(test\)\]\s*mod \w+ \{");
    if is_test_path(path) {
        return Some(1);
    }
    TEST_MODULE.find(text.as_str()).map(|module| text.line_at(module.start()))
}
