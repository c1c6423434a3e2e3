//! A foreign Markdown file: its front matter, which need not be valid YAML, and its text as one check.

use std::sync::Arc;

use crate::checks::discover::CheckFile;
use crate::checks::{Check, Off};
use crate::domain::Result;
use crate::globs::{self, BadGlob, PathSet};
use crate::markdown::{self, BlockKind};

pub(super) struct Prose<'a> {
    file: &'a CheckFile,
    /// Each key with its line and its values.
    keys: Vec<(String, usize, Vec<String>)>,
    body: usize,
}

impl<'a> Prose<'a> {
    pub fn read(file: &'a CheckFile) -> Result<Self> {
        let source = &file.source;
        let Some((span, first_line, body)) = markdown::front_matter_span(source)? else {
            return Ok(Self { file, keys: Vec::new(), body: 0 });
        };
        // Line by line, since these tools take `globs: **/*.ts` and other things that YAML does not.
        let mut keys: Vec<(String, usize, Vec<String>)> = Vec::new();
        for (line, number) in source.text[span].lines().zip(first_line..) {
            let line = line.split(" #").next().unwrap_or(line);
            match (line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-', '#'])), keys.last_mut()) {
                (Some((key, value)), _) => keys.push((key.trim().into(), number, vec![value.trim().into()])),
                (None, Some((.., values))) if !line.trim_start().starts_with('#') => {
                    values.push(line.trim().trim_start_matches("- ").into())
                }
                _ => {}
            }
        }
        Ok(Self { file, keys, body })
    }

    pub fn value(&self, key: &str) -> Option<String> {
        let (.., values) = self.keys.iter().find(|(name, ..)| name == key)?;
        let whole = values.join(" ");
        Some(whole.trim_start_matches(['>', '|', '-']).trim().trim_matches(['"', '\'']).to_owned())
            .filter(|value| !value.is_empty())
    }

    /// A list, or one string with commas.
    pub fn list(&self, key: &str) -> Vec<String> {
        let values = self.keys.iter().filter(|(name, ..)| name == key).flat_map(|(.., values)| values);
        let whole = values.map(String::as_str).collect::<Vec<_>>().join(",");
        let whole = whole.trim_matches(',');
        globs::split_list(whole.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(whole))
    }

    /// `dialect` gives each glob as Tiercel would write it.
    pub fn globs(&self, key: &str, dialect: fn(&str) -> String) -> Result<PathSet> {
        PathSet::new(self.list(key).iter().map(|glob| dialect(glob)).collect())
            .map_err(|bad| self.file.source.problem(self.line_of(key), &bad.glob, bad.message(), BadGlob::HELP))
    }

    pub fn line_of(&self, key: &str) -> usize {
        self.keys.iter().find(|(name, ..)| name == key).map_or(1, |(_, line, _)| *line)
    }

    /// `### Run` and `### Pattern` mean nothing in another tool's file, though its folder is also called `checks`.
    pub fn warn_of_our_syntax(&self, warnings: &mut Vec<String>) {
        let source = &self.file.source;
        for pair in markdown::blocks(&source.text, self.body).windows(2) {
            let (BlockKind::Heading { level: 3, text }, BlockKind::Fence(fence)) = (&pair[0].kind, &pair[1].kind)
            else {
                continue;
            };
            if matches!(
                (text.as_str(), fence.language.as_str()),
                ("Run", "sh" | "bash") | ("Pattern" | "Require", "regex" | "ast-grep")
            ) {
                let message = "in another tool's file this fence is only shown to a model";
                let help = "for Tiercel to run it, move the check to .claude/checks/";
                warnings.push(source.problem(fence.line, "", message, help).to_string());
            }
        }
    }

    /// It is named after its file unless it has a `name`.
    pub fn check(&self, name: Option<String>, paths: PathSet) -> Check {
        let source = &self.file.source;
        let text = source.text[self.body..].trim();
        let first_paragraph = || {
            markdown::blocks(text, 0).iter().find_map(|block| {
                if let BlockKind::Prose(inlines) = &block.kind { Some(markdown::plain(inlines)) } else { None }
            })
        };
        let name = name.filter(|name| name.contains(char::is_alphanumeric)).unwrap_or_else(|| self.file.name.clone());
        let mut check = Check::new(self.file, &Arc::new(source.clone()), &name, 1);
        check.description =
            self.value("description").filter(|text| *text != name).or_else(first_paragraph).unwrap_or_default();
        check.text_line = source.line_at(source.text.len() - source.text[self.body..].trim_start().len());
        (check.text, check.settings.paths) = (text.into(), paths);
        check.off = text.is_empty().then(|| Off::ByItsOwnWord("It has no text.".into()));
        check
    }
}
