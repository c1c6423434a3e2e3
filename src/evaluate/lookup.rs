//! The read-only tools that a model may use. They know the reviewed tree's own files and nothing else.

use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::Value;

use super::describe_file;
use crate::change::{Change, ChangedFile, Content};
use crate::globs::PathSet;
use crate::model::structured::{self, or_default};
use crate::redact::Redactor;
use crate::text::{self, Lines};

pub(super) const INSTRUCTIONS: &str = include_str!("lookup.md");
pub(super) const NO_MORE: &str = "\n# No more lookups\n\nDecide from what is shown.\n";
pub(super) const NO_VERDICT: &str = "The model kept asking for lookups, and gave no verdict.";
pub(super) const AT_ONCE: usize = 4;

const LISTED_CHANGES: usize = 300;
const TOOLS: [&str; 4] = ["read", "search", "list", "changes"];
const READ_LINES: usize = 200;
const SEARCH_HITS: usize = 40;
const LISTED_PATHS: usize = 200;
const LINE_LENGTH: usize = 200;
/// Bytes that one search reads.
const SEARCH_EFFORT: usize = 200 << 20;

#[derive(Deserialize)]
pub(super) struct ToolCall {
    pub tool: String,
    #[serde(default, deserialize_with = "or_default")]
    pub argument: String,
}

impl ToolCall {
    pub fn all_in(reply: &str) -> Vec<Self> {
        let object = structured::last_object(reply, &["findings", "issues"]);
        object.and_then(|mut object| serde_json::from_value(object["lookups"].take()).ok()).unwrap_or_default()
    }
}

pub(super) fn schema() -> Value {
    structured::list_of(&[("tool", &structured::one_of(TOOLS)), ("argument", &structured::string())])
}

pub struct RepoTools<'a> {
    change: &'a Change<'a>,
    redactor: &'a Redactor,
    file_limit: usize,
    /// Every file of the reviewed tree, listed at the first lookup.
    tree: OnceLock<crate::domain::Result<Change<'a>>>,
}

impl<'a> RepoTools<'a> {
    pub fn new(change: &'a Change<'a>, redactor: &'a Redactor, file_limit: usize) -> Self {
        Self { change, redactor, file_limit, tree: OnceLock::new() }
    }

    /// What the model is told. An error is a fault of the repository, not of the request.
    pub(super) fn answer(&self, ToolCall { tool, argument }: &ToolCall) -> Result<String, String> {
        let (asked, found) = (text::squeeze(&format!("{tool} {argument}")), self.look_up(tool, argument)?);
        Ok(format!(
            "\n# Result of a lookup\n\n{}\n",
            text::fenced("data", &format!("{}\n{found}", text::clip(&asked, 300)))
        ))
    }

    pub fn changed_files(&self) -> String {
        text::first_lines(self.change.files.iter().map(describe_file).collect(), LISTED_CHANGES)
    }

    /// Every file of the reviewed tree.
    pub fn tree(&self) -> crate::domain::Result<&Change<'a>> {
        self.tree.get_or_init(|| self.change.whole_tree()).as_ref().map_err(Clone::clone)
    }

    fn look_up(&self, tool: &str, argument: &str) -> Result<String, String> {
        let tree = self.tree().map_err(|problem| format!("{problem}."))?;
        let found = match tool {
            "read" => self.read(tree, &crate::files::slashed(argument.trim().trim_start_matches("./")))?,
            "search" => self.search(tree, argument)?,
            "list" => list(tree, argument.trim()),
            "changes" => self.changed_files(),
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
            Content::NotText | Content::Unread(_) => Ok(None),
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
