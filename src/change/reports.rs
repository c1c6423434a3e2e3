//! Recognises Tiercel's own reports. They quote what was found, so reviewing them would find it all again.

use std::path::Path;

use super::{Change, ChangedFile, FileKind, FileVersion, Repo, stored};
use crate::domain::REVIEWS_FOLDER;
use crate::repo_path::RepoPath;
use crate::text::static_regex;

/// The size in bytes beyond which a file is not taken for a report.
const LARGEST_REPORT: usize = 64 << 20;

impl Change<'_> {
    /// Also hides the reports under `folder`, which is a path from the root.
    pub fn hide_reports_in(&mut self, folder: &Path) {
        let reports = take(self.repo, &mut self.files, folder);
        self.reports.extend(reports);
    }

    /// Puts back among the files each report whose text `is_forged`.
    pub fn review_reports_if(&mut self, is_forged: impl Fn(&str) -> bool) {
        let repo = self.repo;
        let forged = |file: &mut ChangedFile| {
            file.new.as_ref().is_some_and(|version| text_of(repo, version).is_none_or(|text| is_forged(&text)))
        };
        self.files.extend(self.reports.extract_if(.., forged));
        self.files.sort_by(|one, other| one.path.cmp(&other.path));
    }
}

/// Takes the reports under `folder` out of `files`.
pub(super) fn take(repo: &Repo, files: &mut Vec<ChangedFile>, folder: &Path) -> Vec<ChangedFile> {
    let is_one = |file: &mut ChangedFile| file.old.iter().chain(&file.new).all(|side| is_report(repo, side, folder));
    files.extract_if(.., is_one).collect()
}

/// Where reports are written unless the user names another folder.
pub(super) fn default_folder() -> &'static Path {
    Path::new(REVIEWS_FOLDER)
}

/// Whether a file under `folder` has a report's name, and holds what Tiercel writes into such a file.
pub(super) fn is_report(repo: &Repo, version: &FileVersion, folder: &Path) -> bool {
    static_regex!(NAME, r"\A(?:(?:pr-[0-9]+/)?FINDINGS\.[0-9]+\.md|FINDINGS/[0-9]+/(?:[^/]+\.md|beads\.jsonl))\z");
    static_regex!(STAMP, r"\n<!-- tiercel:(?:findings|bead) v[0-9]+ -->\s*\z");
    let Ok(name) = version.raw_path.strip_prefix(folder) else { return false };
    let name = RepoPath::forward_slashes(&name.to_string_lossy());
    if version.kind != FileKind::File || !NAME.is_match(&name) {
        return false;
    }
    let is_bead = |line: &str| {
        let bead: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        bead["external_ref"].as_str().is_some_and(|reference| reference.starts_with("tiercel:"))
    };
    text_of(repo, version)
        .is_some_and(|text| if name.ends_with(".md") { STAMP.is_match(&text) } else { text.lines().all(is_bead) })
}

/// The text of a possible report. `None` if it is unreadable, too large or not UTF-8.
fn text_of(repo: &Repo, version: &FileVersion) -> Option<String> {
    let bytes = stored::unconverted(repo, version, LARGEST_REPORT).ok()?;
    String::from_utf8(bytes).ok().filter(|text| text.len() <= LARGEST_REPORT)
}
