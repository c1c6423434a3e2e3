//! Check files with drafts written into them, in memory, and the patch that they come to.

use std::collections::BTreeMap;
use std::path::Path;

use crate::change::unified_diff;
use crate::checks::{Catalog, Check, Origin};
use crate::domain::{Result, SourceFile};
use crate::files;
use crate::text::{self, code, static_regex};

/// The files that drafts have edited or made. Each edit gives a new value, so a refused one leaves no trace.
#[derive(Clone)]
pub struct EditedFiles<'a> {
    root: &'a Path,
    by_path: BTreeMap<String, Versions>,
}

/// One file's exact text on disk, if it is there, and with the drafts.
#[derive(Clone)]
struct Versions {
    old: Option<String>,
    new: String,
}

impl<'a> EditedFiles<'a> {
    /// No edits yet, in the working tree at `root`.
    pub fn new(root: &'a Path) -> Self {
        Self { root, by_path: BTreeMap::new() }
    }

    /// The files as a catalog is to read them.
    pub fn sources(&self) -> Vec<SourceFile> {
        let source = |(name, file): (&String, &Versions)| SourceFile {
            name: name.clone(),
            text: text::decode(file.new.as_bytes()).replace("\r\n", "\n"),
        };
        self.by_path.iter().map(source).collect()
    }

    /// With a check added at the end of the file at `path`, which is made if it is not there.
    pub fn with_check(&self, path: &str, section: &str) -> Result<Self, String> {
        self.with_lines(path, |lines| {
            (lines.len(), if lines.is_empty() { section.into() } else { format!("\n{section}") })
        })
    }

    /// With sections added at the end of one of the `catalog`'s checks.
    pub fn with_sections(&self, check: &Check, catalog: &Catalog, sections: &str) -> Result<Self, String> {
        static_regex!(FILLER, r"^\s*(?:-{3,}|\*{3,}|_{3,})?\s*$");
        self.with_lines(own_file(check)?, |lines| {
            let own = &lines[..end_of(check, catalog).min(lines.len())];
            let last = own.iter().rposition(|line| !FILLER.is_match(line)).map_or(0, |index| index + 1);
            (last, format!("\n{sections}"))
        })
    }

    /// With a `paths:` line added to a check: under its last one, or else under its heading.
    pub fn with_paths(&self, check: &Check, glob: &str) -> Result<Self, String> {
        static_regex!(PATHS, r"(?i)^\W*paths\W*:");
        static_regex!(CONTINUATION, r"^(?:[ \t]+\S|[-*] |={3,}|-{3,})");
        self.with_lines(own_file(check)?, |lines| {
            let settings = check.line..check.text_line.saturating_sub(1).min(lines.len());
            let last = settings.clone().rfind(|index| PATHS.is_match(lines[*index]));
            let after = last.map_or(check.line.min(lines.len()), |index| index + 1);
            let more = (after..settings.end).take_while(|index| CONTINUATION.is_match(lines[*index])).count();
            (after + more, format!("paths: {glob}\n"))
        })
    }

    /// With lines put into a file. `choose` is given its lines, and says after how many of them what goes.
    fn with_lines(&self, path: &str, choose: impl FnOnce(&[&str]) -> (usize, String)) -> Result<Self, String> {
        let mut file = self.by_path.get(path).cloned().map_or_else(|| self.read(path), Ok)?;
        let lines: Vec<_> = file.new.split_inclusive('\n').collect();
        let (position, mut added) = choose(&lines);
        let (above, below) = (lines[..position].concat(), lines[position..].concat());
        if !above.is_empty() && !above.ends_with('\n') {
            added.insert(0, '\n');
        }
        let ending = if file.new.contains("\r\n") { "\r\n" } else { "\n" };
        file.new = [above, added.replace('\n', ending), below].concat();
        let mut edited = self.clone();
        edited.by_path.insert(path.into(), file);
        Ok(edited)
    }

    /// A file as it is on disk. One that is not there is empty.
    fn read(&self, path: &str) -> Result<Versions, String> {
        let file = self.root.join(path);
        if file.symlink_metadata().is_err() {
            return Ok(Versions { old: None, new: String::new() });
        }
        if files::real_path_under(self.root, path).is_none_or(|real| real != Path::new(path)) {
            return Err(format!("{} is reached through a symlink, which a patch cannot follow", code(path)));
        }
        let text = std::fs::read_to_string(file)
            .map_err(|error| format!("{} cannot be patched ({error}); save it as UTF-8", code(path)))?;
        if text.contains('\r') && !text.contains('\n') {
            return Err(format!(
                "the lines of {} end in CR alone, which git cannot patch; save it with LF",
                code(path)
            ));
        }
        Ok(Versions { old: Some(text.clone()), new: text })
    }

    /// The patch from the files on disk to these.
    pub fn patch(&self) -> Result<String> {
        let mut patch = String::new();
        for (path, Versions { old, new }) in &self.by_path {
            let diff = unified_diff(path, old.as_deref().unwrap_or_default().as_bytes(), new.as_bytes())?;
            let diff = String::from_utf8_lossy(&diff);
            patch += &match old {
                Some(_) => diff.into_owned(),
                None => diff.replacen(&format!("--- a/{path}\n"), "new file mode 100644\n--- /dev/null\n", 1),
            };
        }
        Ok(patch)
    }
}

/// The file of a check that the repository has written in Tiercel's own format.
pub fn own_file(check: &Check) -> Result<&str, String> {
    match check.origin {
        Origin::Team => Ok(&check.file.name),
        _ => Err(format!(
            "it is not in one of this repository's check files ({}); copy it into `.claude/checks/`",
            check.source()
        )),
    }
}

/// How many of its file's lines stand above the check that follows this one.
fn end_of(check: &Check, catalog: &Catalog) -> usize {
    let later = catalog.checks.iter().filter(|other| other.file.name == check.file.name && other.line > check.line);
    later.map(|other| other.line - 1).min().unwrap_or(usize::MAX)
}
