//! The read-only tools that a model may use. They know the reviewed tree's own files and nothing else.

use std::sync::OnceLock;

use super::prompt;
use crate::change::{Change, ChangedFile, Content};
use crate::evaluate::redact::Redactor;
use crate::globs::PathSet;
use crate::text::{self, Lines};

pub(super) const TOOLS: [&str; 4] = ["read", "search", "list", "changes"];
const READ_LINES: usize = 200;
const SEARCH_HITS: usize = 40;
const LISTED_PATHS: usize = 200;
const LINE_LENGTH: usize = 200;
/// Bytes that one search reads.
const SEARCH_EFFORT: usize = 200 << 20;

pub(super) struct Library<'a> {
    change: &'a Change<'a>,
    redactor: &'a Redactor,
    file_limit: usize,
    /// Every file of the reviewed tree, listed at the first lookup.
    tree: OnceLock<Result<Change<'a>, String>>,
}

impl<'a> Library<'a> {
    pub fn new(change: &'a Change<'a>, redactor: &'a Redactor, file_limit: usize) -> Self {
        Self { change, redactor, file_limit, tree: OnceLock::new() }
    }

    /// What the model is told. An error is a fault of the repository, not of the request.
    pub fn look_up(&self, tool: &str, argument: &str) -> Result<String, String> {
        let all =
            || Change::between(self.change.repo, None, self.change.target).map_err(|problem| format!("{problem}."));
        let tree = self.tree.get_or_init(all).as_ref().map_err(Clone::clone)?;
        let found = match tool {
            "read" => self.read(tree, argument.trim().trim_start_matches("./"))?,
            "search" => self.search(tree, argument)?,
            "list" => list(tree, argument.trim()),
            "changes" => prompt::changed_files(self.change),
            _ => format!("There is no such tool. The tools are {}.", TOOLS.join(", ")),
        };
        Ok(if found.is_empty() { "Nothing was found.".into() } else { found })
    }

    fn read(&self, tree: &Change<'_>, argument: &str) -> Result<String, String> {
        let with_line = argument.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse::<u32>().ok()?)));
        let (path, first) = with_line.filter(|_| tree.file(argument).is_none()).unwrap_or((argument, 1));
        let Some(file) = tree.file(path) else { return Ok("There is no such file.".into()) };
        let Some(lines) = self.text_of(tree, file)? else {
            return Ok("That file is not text, or is too large.".into());
        };
        let masked = self.redactor.mask_for_model(&lines);
        let rows = (first.max(1)..=masked.count())
            .map(|line| format!("{line:>4}   {}", text::clip(masked.line(line), LINE_LENGTH)));
        Ok(text::first_lines(rows.collect(), READ_LINES))
    }

    fn search(&self, tree: &Change<'_>, needle: &str) -> Result<String, String> {
        let (mut hits, mut effort) = (Vec::new(), 0);
        for file in tree.files.iter().filter(|_| !needle.trim().is_empty()) {
            if hits.len() > SEARCH_HITS || effort > SEARCH_EFFORT {
                hits.truncate(SEARCH_HITS);
                hits.push(format!("The search stopped before {}.", file.path));
                return Ok(hits.join("\n"));
            }
            let lines = self.text_of(tree, file)?.unwrap_or_default();
            effort += lines.as_str().len();
            if lines.as_str().contains(needle) {
                // Searching the masked text keeps a secret from being guessed letter by letter.
                let masked = self.redactor.mask_for_model(&lines);
                let matching = (1..=masked.count()).filter(|&line| masked.line(line).contains(needle));
                hits.extend(matching.map(|line| {
                    format!("{}:{line}: {}", file.path, text::clip(masked.line(line).trim(), LINE_LENGTH))
                }));
            }
        }
        Ok(text::first_lines(hits, SEARCH_HITS))
    }

    fn text_of(&self, tree: &Change<'_>, file: &ChangedFile) -> Result<Option<Lines>, String> {
        match tree.content(file, self.file_limit).map_err(|problem| format!("{problem}."))? {
            Content::Text(text) => Ok(Some(text.new)),
            Content::NotText | Content::TooLarge => Ok(None),
        }
    }
}

fn list(tree: &Change<'_>, glob: &str) -> String {
    match PathSet::new(Vec::from_iter((!glob.is_empty()).then(|| glob.to_owned()))) {
        Ok(paths) => text::first_lines(
            tree.files.iter().map(|file| file.path.clone()).filter(|path| paths.contains(path)).collect(),
            LISTED_PATHS,
        ),
        Err(bad) => bad.message(),
    }
}
