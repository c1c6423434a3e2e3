//! Other tools' rules, read in place. Their prose is judged whole, and is never run.

mod agents;
mod ast_grep;
mod bugbot;
mod claude_rules;
mod coderabbit;
mod continue_checks;
mod copilot;
mod cursor_rules;
mod prose;
mod review_md;

use super::Check;
use super::discover::CheckFile;
use crate::domain::{Result, SourceFile};

/// A file of rules, with the files that it cannot be read without.
pub(super) struct Location {
    pub path: String,
    pub helpers: Vec<String>,
}

/// What a format may ask of one folder of the repository. Paths are from that folder.
pub(super) trait Folder {
    fn has(&self, path: &str) -> Result<bool>;
    /// The files in `path`, and with `deep` under it, whose names end in one of `endings`.
    fn files(&self, path: &str, endings: &[&str], deep: bool) -> Result<Vec<String>>;
    fn read(&self, path: &str) -> Result<Option<SourceFile>>;
}

pub struct Format {
    /// Its namespace, and its name under `tiercel.import`.
    pub name: &'static str,
    /// Formats that are written for review are read without being asked for.
    pub by_default: bool,
    pub(super) at_any_depth: bool,
    pub(super) find: fn(&dyn Folder) -> Result<Vec<Location>>,
    pub(super) parse: fn(&CheckFile, &mut Vec<String>) -> Result<Vec<Check>>,
}

pub const FORMATS: [&Format; 9] = [
    &agents::FORMAT,
    &continue_checks::FORMAT,
    &bugbot::FORMAT,
    &review_md::FORMAT,
    &claude_rules::FORMAT,
    &cursor_rules::FORMAT,
    &copilot::FORMAT,
    &coderabbit::FORMAT,
    &ast_grep::FORMAT,
];

/// What a subfolder holds if it has rules in one of the formats that are read at any depth.
pub(super) const TOP_NAMES: [&str; 5] = [".agents", ".cursor", "REVIEW.md", "sgconfig.yml", "sgconfig.yaml"];

/// A file's name without its ending, or for `NAME/CHECK.md`, its folder's.
pub(super) fn name_of(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let file = parts.next().unwrap_or(path);
    let folder = parts.next().filter(|folder| *folder != "checks" && agents::is_in_own_folder(path));
    folder.or_else(|| Some(file.rsplit_once('.')?.0)).unwrap_or(path)
}

impl Format {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.into_iter().find(|format| format.name.eq_ignore_ascii_case(name.trim()))
    }

    pub fn choices() -> String {
        format!("use any of `{}`", FORMATS.map(|format| format.name).join("`, `"))
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

fn each(paths: Vec<String>) -> Vec<Location> {
    paths.into_iter().map(|path| Location { path, helpers: Vec::new() }).collect()
}

fn existing(folder: &dyn Folder, paths: &[&str]) -> Result<Vec<String>> {
    paths.iter().filter_map(|path| folder.has(path).map(|has| has.then(|| (*path).to_owned())).transpose()).collect()
}

/// In these tools a glob with no `/` matches at the top level only, and `**` inside a name is `*`.
fn from_the_top(glob: &str) -> String {
    let (sign, bare) = glob.strip_prefix('!').map_or(("", glob), |bare| ("!", bare));
    let parts: Vec<_> =
        bare.split('/').map(|part| if part == "**" { part.to_owned() } else { part.replace("**", "*") }).collect();
    format!("{sign}{}{}", if parts.len() == 1 && bare != "**" { "/" } else { "" }, parts.join("/"))
}
