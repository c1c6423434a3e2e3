//! The read-only tools that a model may call. They know the reviewed tree's own files and nothing else.

use std::sync::{Arc, OnceLock};

use super::diff_chunk::describe_file;
use crate::change::{Change, TreeFile};
use crate::domain::Result;
use crate::globs::PathSet;
use crate::model::{Tool, ToolCall};
use crate::redact::Redactor;
use crate::repo_path::RepoPath;
use crate::symbols::SymbolIndex;
use crate::text;

/// The tools as a model is told of them. `RepoTools::result_of` runs each.
pub(super) const TOOLS: [Tool; 4] = [
    Tool {
        name: "read",
        description: "takes a file, as in `src/a.ts`, or `src/a.ts:200` to start at that line.",
        takes_path: false,
    },
    Tool { name: "search", description: "takes exact text to find in all files.", takes_path: false },
    Tool { name: "list", description: "takes a folder or a glob, and gives the files in it.", takes_path: false },
    Tool { name: "changes", description: "takes \"\", and gives all changed files.", takes_path: false },
];
/// The most files that `changes` gives.
const MAX_CHANGED_FILES: usize = 300;
/// The most lines that `read` gives.
const MAX_READ_LINES: usize = 200;
/// The most lines that `search` gives.
const MAX_SEARCH_HITS: usize = 40;
/// The bytes after which `search` stops reading files.
const MAX_SEARCH_BYTES: usize = 200 << 20;
/// The most files that `list` gives.
const MAX_LISTED_PATHS: usize = 200;
/// The characters of a source line that are shown.
const MAX_LINE_LENGTH: usize = 200;

/// Runs a model's tool calls on the reviewed tree, with secrets masked.
#[derive(Clone)]
pub struct RepoTools<'a> {
    pub(super) change: &'a Change<'a>,
    pub(super) redactor: &'a Redactor,
    /// The bytes of the largest file that is read.
    pub(super) file_limit: usize,
    /// Built when it is first needed, and shared between clones.
    symbols: Arc<OnceLock<Result<SymbolIndex>>>,
}

impl<'a> RepoTools<'a> {
    pub fn new(change: &'a Change<'a>, redactor: &'a Redactor, file_limit: usize) -> Self {
        Self { change, redactor, file_limit, symbols: Arc::default() }
    }

    /// The index of the reviewed tree.
    pub(super) fn symbols(&self) -> Result<&SymbolIndex> {
        let build = || SymbolIndex::build(self.change.tree(), self.file_limit);
        self.symbols.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    /// Runs a call and returns the text for the model. An error is a fault of the repository, not of the call.
    pub(super) fn run(&self, call: &ToolCall) -> Result<String> {
        let asked = text::collapse_whitespace(&format!("{} {}", call.tool, call.argument));
        let result = self.result_of(call)?;
        let result = if result.is_empty() { "Nothing was found." } else { &result };
        let fenced = text::fenced("data", &format!("{}\n{result}", text::clip(&asked, 300)));
        Ok(format!("\n# Result of a lookup\n\n{fenced}\n"))
    }

    /// What the tool that is called gives.
    fn result_of(&self, ToolCall { tool, argument, .. }: &ToolCall) -> Result<String> {
        let files = self.change.tree().files()?;
        Ok(match tool.as_str() {
            "read" => self.read(&RepoPath::forward_slashes(RepoPath::normalize(argument.trim()).as_str()))?,
            "search" => self.search(files, argument)?,
            "list" => list(files, argument.trim()),
            "changes" => changed_files(self.change),
            _ => format!("There is no such tool. The tools are {}.", TOOLS.map(|tool| tool.name).join(", ")),
        })
    }

    /// The numbered lines of `PATH`, or of `PATH:LINE` from that line on.
    fn read(&self, argument: &str) -> Result<String> {
        let tree = self.change.tree();
        let mut file = tree.file(argument)?;
        let mut first = 1;
        if file.is_none()
            && let Some((path, line)) = argument.rsplit_once(':')
            && let Ok(line) = line.parse::<u32>()
        {
            file = tree.file(path)?;
            first = line.max(1);
        }
        let Some(file) = file else { return Ok("There is no such file.".into()) };
        let Some(source) = tree.read(file, self.file_limit)?.into_text() else {
            return Ok("That file is not text, or is too large.".into());
        };
        let masked = self.redactor.mask_for_model(source.lines());
        let row = |line| format!("{line:>4}   {}", text::clip(masked.line(line), MAX_LINE_LENGTH));
        Ok(text::first_lines((first..=masked.count()).map(row).collect(), MAX_READ_LINES))
    }

    /// Each line of `files` that holds `needle`, as `path:line: text`.
    fn search(&self, files: &[TreeFile], needle: &str) -> Result<String> {
        if needle.trim().is_empty() {
            return Ok(String::new());
        }
        let mut hits = Vec::new();
        let mut bytes_read = 0;
        for file in files {
            if hits.len() > MAX_SEARCH_HITS || bytes_read > MAX_SEARCH_BYTES {
                hits.truncate(MAX_SEARCH_HITS);
                hits.push(format!("The search stopped before {}.", file.path));
                return Ok(hits.join("\n"));
            }
            let content = self.change.tree().read_without_keeping(file, self.file_limit)?;
            let Some(source) = content.into_text() else { continue };
            bytes_read += source.lines().as_str().len();
            if source.lines().as_str().contains(needle) {
                // Searching the masked text keeps a secret from being guessed letter by letter.
                let masked = self.redactor.mask_for_model(source.lines());
                for line in (1..=masked.count()).filter(|&line| masked.line(line).contains(needle)) {
                    let shown = text::clip(masked.line(line).trim(), MAX_LINE_LENGTH);
                    hits.push(format!("{}:{line}: {shown}", file.path));
                }
            }
        }
        Ok(text::first_lines(hits, MAX_SEARCH_HITS))
    }
}

/// The changed files as a model is shown them, one a line.
pub fn changed_files(change: &Change<'_>) -> String {
    text::first_lines(change.files.iter().map(describe_file).collect(), MAX_CHANGED_FILES)
}

/// The paths of those `files` that `glob` matches, or of all if it is empty.
fn list(files: &[TreeFile], glob: &str) -> String {
    let globs = if glob.is_empty() { Vec::new() } else { vec![glob.to_owned()] };
    match PathSet::new(globs) {
        Ok(wanted) => {
            let paths = files.iter().map(|file| file.path.clone()).filter(|path| wanted.contains(path));
            text::first_lines(paths.collect(), MAX_LISTED_PATHS)
        }
        Err(bad) => bad.message(),
    }
}
