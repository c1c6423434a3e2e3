//! The lines of one file that context is gathered for.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::edits::{self, Edit, EditKind};
use super::excerpt::function_at;
use super::test_code::tests_start;
use crate::agent::diff_chunk::DiffChunk;
use crate::agent::tools::RepoTools;
use crate::change::TextFile;
use crate::domain::{LineRange, Result};
use crate::syntax::{self, Family, Outline};

/// What the context of a changed test is worth beside that of other code.
const TEST_WEIGHT: f32 = 0.25;

/// What a model is looking at in one source file.
pub(super) struct Focus {
    pub path: String,
    pub family: Family,
    /// The head's text. Empty for a deleted file.
    pub head: Arc<TextFile>,
    /// The head's lines that are new, or that are asked about.
    pub changed: BTreeSet<u32>,
    /// The head's lines that the model has already, the changed ones among them.
    pub shown: BTreeSet<u32>,
    /// The names that the removed lines used.
    pub removed_names: BTreeSet<String>,
    pub edits: Vec<Edit>,
    /// The line from which the file holds tests.
    tests_start: Option<u32>,
}

impl Focus {
    /// One for each source file among the chunks, in which those of a file stand together.
    pub fn of_chunks(tools: &RepoTools<'_>, chunks: &[&DiffChunk]) -> Vec<Self> {
        let by_file: Vec<_> = chunks.chunk_by(|one, other| one.text.path == other.text.path).collect();
        by_file.into_par_iter().filter_map(|chunks| Self::of_file(tools, chunks)).collect()
    }

    /// The function that holds these lines of the head, or else just the lines. `None` if there is no such source file.
    pub fn of_place(tools: &RepoTools<'_>, path: &str, lines: LineRange) -> Result<Option<Self>> {
        let tree = tools.change.tree();
        let (Some(file), Some(family)) = (tree.file(path)?, family_of(path)) else { return Ok(None) };
        let Some(head) = tree.read(file, tools.file_limit)?.into_text() else { return Ok(None) };
        let text = head.lines();
        let changed: BTreeSet<_> = (lines.start..=lines.end.min(text.count())).collect();
        let function = function_at(head.outline(), text, lines.start);
        let body = function.map(|function| text.lines_of(&function.span));
        let shown = body.iter().flat_map(|body| body.start..=body.end).chain(changed.iter().copied()).collect();
        let edits = edits::touched(head.outline(), text, &changed);
        let edits = edits.into_iter().map(|definition| Edit::new(definition, EditKind::Body)).collect();
        let (removed_names, tests_start) = (BTreeSet::new(), tests_start(path, text));
        Ok(Some(Self { path: path.into(), family, head, changed, shown, removed_names, edits, tests_start }))
    }

    /// What the context of a line is worth: 1, or less in a test.
    pub fn weight_at(&self, line: u32) -> f32 {
        if self.tests_start.is_some_and(|start| start <= line) { TEST_WEIGHT } else { 1.0 }
    }

    /// The focus of some chunks of one file.
    fn of_file(tools: &RepoTools<'_>, chunks: &[&DiffChunk]) -> Option<Self> {
        let text = &chunks.first()?.text;
        let family = family_of(&text.path)?;
        let head = tools.change.tree().share(&text.path, text.new.as_str().to_owned());
        let shown: BTreeSet<_> = chunks.iter().flat_map(|chunk| chunk.head_lines()).collect();
        let changed = text.added_lines().filter(|line| shown.contains(line)).collect();
        let removed: BTreeSet<_> = chunks.iter().flat_map(|chunk| chunk.removed_lines()).map(|(old, _)| old).collect();

        let base = Outline::of(text.old.as_str(), syntax::language_of(&text.path)?).unwrap_or_default();
        let on_removed = base.names.iter().filter(|name| removed.contains(&text.old.line_at(name.start)));
        let removed_names = on_removed.map(|name| text.old.as_str()[name.clone()].to_owned()).collect();
        let edits = edits::between(
            &edits::Side { outline: &base, text: &text.old, changed: &removed },
            &edits::Side { outline: head.outline(), text: head.lines(), changed: &changed },
        );
        let tests_start = tests_start(&text.path, &text.new);
        Some(Self { path: text.path.clone(), family, head, changed, shown, removed_names, edits, tests_start })
    }
}

/// The family of a file's language, if it is one that is outlined.
fn family_of(path: &str) -> Option<Family> {
    syntax::language_of(path).and_then(Family::of)
}
