//! The read-only tools that a model may call. They know the files of the reviewed tree and of its base, and no others.
//!
//! A model reads "nothing" as "there is none". So each result says what it has passed over, and how to get at that.

mod definition;
mod name;
mod read;
mod references;
mod search;

use std::sync::{Arc, OnceLock};

use super::diff_chunk::describe_file;
use crate::change::{Change, RepoTree, Target};
use crate::domain::Result;
use crate::globs::PathSet;
use crate::model::{Tool, ToolCall};
use crate::redact::Redactor;
use crate::repo_path::RepoPath;
use crate::symbols::SymbolIndex;
use crate::text::{self, Lines};

/// The tools as a model is told of them. `RepoTools::result_of` runs each.
pub(super) const TOOLS: [Tool; 7] = [
    Tool { name: "read", description: "takes a file or its lines: `src/a.ts`, `src/a.ts:200-260`.", takes_path: false },
    Tool { name: "read_base", description: "is `read`, before the change.", takes_path: false },
    Tool { name: "definition", description: "takes a name, as in `save` or `Store.save`.", takes_path: true },
    Tool { name: "references", description: "takes such a name, and gives its uses.", takes_path: true },
    Tool { name: "search", description: "takes exact text to find in all files.", takes_path: true },
    Tool { name: "list", description: "takes a folder or a glob, and gives the files in it.", takes_path: false },
    Tool { name: "changes", description: "takes \"\", and gives all changed files.", takes_path: false },
];
/// The most files that `changes` gives.
const MAX_CHANGED_FILES: usize = 300;
/// The most files that `list` gives.
const MAX_LISTED_PATHS: usize = 200;
/// The most files that a result names as passed over.
const MAX_NAMED_PATHS: usize = 5;
/// The characters of a source line that are shown.
const MAX_LINE_LENGTH: usize = 200;

/// Runs a model's tool calls on the reviewed tree, with secrets masked.
#[derive(Clone)]
pub struct RepoTools<'a> {
    pub(super) change: &'a Change<'a>,
    pub(super) redactor: &'a Redactor,
    /// The bytes of the largest file that is read.
    pub(super) file_limit: usize,
    /// `None` where everything counts as added.
    base: Option<Arc<RepoTree<'a>>>,
    /// Built when it is first needed, and shared between clones.
    symbols: Arc<OnceLock<Result<SymbolIndex>>>,
}

impl<'a> RepoTools<'a> {
    pub fn new(change: &'a Change<'a>, redactor: &'a Redactor, file_limit: usize) -> Self {
        let base = change.base.map(|base| Arc::new(RepoTree::new(change.repo, Target::Commit(base))));
        Self { change, redactor, file_limit, base, symbols: Arc::default() }
    }

    /// The index of the reviewed tree.
    pub(super) fn symbols(&self) -> Result<&SymbolIndex> {
        let tree = self.change.tree();
        let build = || tree.fetch_all().and_then(|()| SymbolIndex::build(tree, self.file_limit));
        self.symbols.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    /// Runs a call and returns the text for the model. An error is a fault of the repository, not of the call.
    pub(super) fn run(&self, call: &ToolCall) -> Result<String> {
        let place = if call.path.trim().is_empty() { String::new() } else { format!("in {}", call.path) };
        let asked = text::collapse_whitespace(&format!("{} {} {place}", call.tool, call.argument));
        let result = self.result_of(call)?;
        let result = if result.is_empty() { "Nothing was found." } else { &result };
        let fenced = text::fenced("data", &format!("{}\n{result}", text::clip(&asked, 300)));
        Ok(format!("\n# Result of a lookup\n\n{fenced}\n"))
    }

    /// What the tool that is called gives.
    fn result_of(&self, ToolCall { tool, argument, path }: &ToolCall) -> Result<String> {
        Ok(match tool.as_str() {
            "read" => self.read(argument)?,
            "read_base" => self.read_base(argument)?,
            "definition" => self.within(path, |paths| self.definition(argument, paths))?,
            "references" => self.within(path, |paths| self.references(argument, paths))?,
            "search" => self.within(path, |paths| self.search(argument, paths))?,
            "list" => self.within(argument, |paths| self.list(paths))?,
            "changes" => changed_files(self.change),
            _ => format!("There is no such tool. The tools are {}.", TOOLS.map(|tool| tool.name).join(", ")),
        })
    }

    /// Runs a tool on the files of a folder or a glob, or on all if that is empty.
    fn within(&self, glob: &str, tool: impl FnOnce(&PathSet) -> Result<String>) -> Result<String> {
        let glob = glob.trim();
        let files = self.change.tree().files()?;
        // A real path may look like a glob, as `app/[id]` does.
        let plain = RepoPath::forward_slashes(RepoPath::normalize(glob).as_str());
        let plain = plain.trim_end_matches('/');
        let is_real = |start: &str| {
            files
                .iter()
                .any(|file| file.path.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
        };
        let mut ends = plain.match_indices('/').map(|(end, _)| end).chain([plain.len()]);
        let rooted = |end| format!("/{}{}", globset::escape(&plain[..end]), &plain[end..]);
        let pattern = ends.rfind(|end| is_real(&plain[..*end])).map_or(glob.to_owned(), rooted);
        // A glob that matches a folder means its files.
        let globs =
            if glob.is_empty() { Vec::new() } else { vec![format!("{}/", pattern.trim_end_matches('/')), pattern] };
        match PathSet::new(globs) {
            Ok(paths) if files.iter().any(|file| paths.contains(&file.path)) => tool(&paths),
            Ok(_) => Ok("No file is at that path.".into()),
            Err(bad) => Ok(bad.message()),
        }
    }

    /// The files at these paths.
    fn list(&self, paths: &PathSet) -> Result<String> {
        let files = self.change.tree().files()?.iter().map(|file| file.path.clone());
        Ok(text::first_lines(files.filter(|path| paths.contains(path)).collect(), MAX_LISTED_PATHS))
    }
}

/// The changed files as a model is shown them, one a line.
pub fn changed_files(change: &Change<'_>) -> String {
    text::first_lines(change.files.iter().map(describe_file).collect(), MAX_CHANGED_FILES)
}

/// A line of a masked text after its number. `mark` sets it apart from its neighbours, or is a space.
fn row(masked: &Lines, line: u32, mark: char) -> String {
    format!("{line:>4} {mark} {}", text::clip(masked.line(line), MAX_LINE_LENGTH))
}

/// A line that names the first of some files after `opening`. `None` if there are none.
fn naming(opening: &str, paths: &[impl AsRef<str>]) -> Option<String> {
    let paths: Vec<_> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    (!paths.is_empty()).then(|| format!("{opening}: {}", text::first_lines(paths, MAX_NAMED_PATHS).replace('\n', ", ")))
}
