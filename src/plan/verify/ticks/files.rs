//! Whether the files that a ticked task makes are there, and those that it takes away are gone.

use super::{Checker, Done};
use crate::plan::intent::{Operation, has_extension};
use crate::plan::verify::gaps;
use crate::plan::verify::planned_files::file_name;
use crate::plan::verify::unfound_files::{is_code, is_common_name, is_test};
use crate::repo_path::RepoPath;
use crate::symbols::DefinitionSite;
use crate::text::{code, static_regex};

impl Checker<'_> {
    /// The words for a file that should be there and is not: not under a like name, nor gone again by a later task.
    pub(super) fn absence(&self, done: &Done<'_>, path: &str) -> Option<String> {
        let goes_again = |other: &Done<'_>| match &other.action.operation {
            Operation::DeleteFile(gone) | Operation::MoveFile(gone, _) => {
                is_or_lies_in(path, gone) || RepoPath::new(gone).ends_with(path)
            }
            _ => false,
        };
        // A change cannot excuse itself by ignoring the code that it has not written.
        let is_trusted = !is_code(path) || !self.input.in_progress.paths.iter().any(|it| it.ends_with(".gitignore"));
        let is_ignored = || is_trusted && (self.input.is_ignored)(path);
        let is_absent = is_meant_to_exist(done, path)
            && self.files.find(path).is_empty()
            && !is_ignored()
            && !self.has_stand_in(done, path)
            && !self.has_its_type(&done.item().text, path)
            && !self.may_follow(done).any(goes_again);
        is_absent.then(|| format!("{} does not exist", code(path)))
    }

    /// The other actions that may have undone this one: all but those of earlier steps. A section has no order.
    fn may_follow(&self, done: &Done<'_>) -> impl Iterator<Item = &Done<'_>> {
        self.done.iter().filter(move |other| {
            let is_ordered = !other.step.is_section && !done.step.is_section;
            let is_earlier = is_ordered && other.step.lines.start < done.step.lines.start;
            !is_earlier && !std::ptr::eq(*other, done)
        })
    }

    /// Whether a changed file defines the type that the file is named for, or that the task makes for it.
    fn has_its_type(&self, task: &str, path: &str) -> bool {
        static_regex!(
            MADE,
            r"^(?:Create|Implement|Add|Define) (?:an? |the )?`?([A-Z]\w+)`?(?:,| (?:model|class|component|service|interface|struct|with|in)s?\b)"
        );
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let capitalised = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let named_for: String = stem.split(['_', '-']).map(capitalised).collect();
        let made = MADE.captures(task).map(|found| found[1].to_owned());
        let source = self.input.source;
        let is_changed = |site: &DefinitionSite<'_>| {
            site.definition.owner.is_none() && self.input.in_progress.paths.contains(&source.files[site.file].path)
        };
        made.into_iter().chain([named_for]).any(|name| source.definitions(&name).iter().any(is_changed))
    }

    /// Whether the change has put the work in another folder, or in a file whose name is spelt a little differently.
    /// For an old tick, any file will do.
    fn has_stand_in(&self, done: &Done<'_>, path: &str) -> bool {
        let stem = |path: &str| {
            let name = file_name(path).rsplit_once('.').map_or(path, |(stem, _)| stem).to_lowercase();
            // A migration's number is given when it is made.
            let name = name.trim_start_matches(|it: char| !it.is_alphabetic());
            name.replace(|it: char| !it.is_alphanumeric(), "").replace("spec", "test").replace("tests", "test")
        };
        let (own, folder) = (stem(path), file_name(RepoPath::new(path).parent()));
        let paths = self.input.source.files.iter().map(|file| &file.path);
        let mut candidates = paths.filter(|other| !done.is_new || self.is_changed(other));
        !own.is_empty()
            && candidates.any(|other| {
                let is_alike = stem(other) == own && is_test(other) == is_test(path);
                other.starts_with(&format!("{path}."))
                    || is_alike && (!is_common_name(path) || file_name(RepoPath::new(other).parent()) == folder)
            })
    }

    /// The words for a file or folder that should be gone and is not, unless a later task has made it anew.
    pub(super) fn presence(&self, done: &Done<'_>, path: &str) -> Option<String> {
        static_regex!(REWRITES, r"(?i)\b(?:re-?writ|re-?creat|regenerat|replac)");
        let makes_it = |other: &Done<'_>| match &other.action.operation {
            Operation::CreateFile(new) | Operation::MoveFile(_, new) => is_or_lies_in(new, path),
            _ => false,
        };
        let found = self.files.find(path);
        let own = self.files.history(*found.first()?).path();
        // A short path may have been another file's, which the change has deleted.
        let is_deleted = |other: &String| is_or_lies_in(other, path) && self.input.source.file_id(other).is_none();
        let is_exact = own == path || own.starts_with(&format!("{}/", path.trim_end_matches('/')));
        let is_clear = is_exact
            || (found.len() == 1
                && has_extension(path)
                && !is_common_name(path)
                && !self.input.in_progress.paths.iter().any(is_deleted));
        let is_back = self.may_follow(done).any(makes_it)
            || (REWRITES.is_match(&done.item().text)
                && found.iter().any(|id| self.is_changed(&self.input.source.files[*id].path)));
        // A folder may have been emptied and filled anew.
        let is_refilled = !has_extension(path)
            && found.iter().all(|id| self.input.in_progress.paths.contains(&self.input.source.files[*id].path));
        (is_clear && !is_back && !is_refilled).then(|| format!("{} is still there", code(own)))
    }
}

/// Whether a path is of the file that is `written`, or of one in that folder. Only whole names count.
fn is_or_lies_in(path: &str, written: &str) -> bool {
    format!("/{path}/").contains(&format!("/{}/", written.trim_matches('/')))
}

/// Whether a task means a file or a package of the repository by a path, and means it to be there afterwards.
fn is_meant_to_exist(done: &Done<'_>, path: &str) -> bool {
    static_regex!(
        MADE_UP,
        r"(?i)xxx|yyyy|nnn|(?-i:TIMESTAMP)|timestamp[>}\]]|migrat\w*/.*timestamp|path/to|(?:^|/)(?:generated|artifacts|coverage|dist|tmp)/|(?-i:^[A-Z][a-z]+\.js$)"
    );
    static_regex!(
        LISTS_OTHERS,
        r"(?i)\b(?:delet|remov|clean|mov|renam|merg|consolidat|archiv|replac|check|verif|review)"
    );
    let item = done.item();
    // A bare `result.json` may be one that the program writes.
    let is_created = item.text.find(path).is_some_and(|offset| offset < 20)
        && !item.text.contains(" when ")
        && (item.ticked.is_some() || !done.step.items.iter().any(|it| it.text.to_lowercase().contains("generat")));
    // Git keeps no empty folder, but a package is never empty.
    let is_package = path.ends_with('/') && item.text.contains(&format!("{path}` package"));
    let is_a_file = has_extension(path) && (is_created || path.contains('/') || is_code(path));
    // A file that is only listed may be one to take out, or to look at.
    let mut above = std::iter::successors(item.parent, |at| done.step.items[*at].parent);
    let may_go = item.text.starts_with('`')
        && (above.any(|at| LISTS_OTHERS.is_match(&done.step.items[at].text))
            || gaps::unknown_wording([done.step].into_iter()).is_some());
    (is_a_file || is_package) && !may_go && !MADE_UP.is_match(path)
}
