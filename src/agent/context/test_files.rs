//! The test files that are named after a changed file.

use super::focus::Focus;
use super::piece::{Excerpt, Piece, decay};
use super::search::Search;
use super::test_code::{is_test_path, tested_name};
use crate::repo_path::RepoPath;
use crate::text::static_regex;

/// The most test files that are proposed for one changed file.
const MAX_TEST_FILES: usize = 2;
/// The most tests that are named of one file, in the long form and in the short one.
const MAX_TEST_NAMES: [usize; 2] = [25, 3];

/// For each changed file, the names of the tests in the files that are named after it.
pub(super) fn pieces(search: &Search<'_>, focuses: &[Focus]) -> Vec<Piece> {
    static_regex!(
        TEST_NAME,
        r#"^\s*(?:(?:it|test|describe|context)[ (.].*["'`]|(?:async )?(?:def|fn|fun|func) |public (?:async )?(?:void|Task) )"#
    );
    let files =
        search.index.files.iter().enumerate().filter(|(_, file)| file.family.is_some() && is_test_path(&file.path));
    let test_files: Vec<_> = files.map(|(id, file)| (id, file, tested_name(&file.path))).collect();
    let mut pieces = Vec::new();
    for focus in focuses.iter().filter(|focus| !is_test_path(&focus.path)) {
        let name = tested_name(&focus.path);
        let mut own: Vec<_> = test_files
            .iter()
            .filter(|(_, file, tested)| *tested == name && file.family == Some(focus.family))
            .collect();
        // Many folders have an `index` or a `utils`, and each has its own tests.
        let folders: Vec<_> = RepoPath::new(&focus.path).parent().split('/').collect();
        let unshared = |path: &str| folders.iter().filter(|own| !path.split('/').any(|folder| folder == **own)).count();
        let fewest = own.iter().map(|(_, file, _)| unshared(&file.path)).min();
        own.retain(|(_, file, _)| Some(unshared(&file.path)) == fewest);
        for (position, (id, file, _)) in own.into_iter().take(MAX_TEST_FILES).enumerate() {
            let text = file.lines();
            let names = (1..=text.count()).filter(|&line| TEST_NAME.is_match(text.line(line)));
            let [whole, short] = MAX_TEST_NAMES.map(|most| names.clone().take(most).collect());
            let reason = format!("names the tests of {}", focus.path);
            pieces.push(Piece { file: *id, excerpt: Excerpt::new(whole, short), reason, score: 0.1 * decay(position) });
        }
    }
    pieces
}
