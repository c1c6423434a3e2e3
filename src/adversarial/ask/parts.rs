//! Cuts a change into the parts that are reviewed in one request each.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::grouping::{self, Member};
use crate::adversarial::Context;
use crate::agent::context::{self, Interface};
use crate::agent::{DiffChunk, Halve, Numbering, describe_file};
use crate::change::{Content, GeneratedFiles};
use crate::model::Failure;

/// The bytes of diff in one request.
const MAX_DIFF_BYTES: usize = 100_000;

/// A chunk of the diff, with the line that names its file.
#[derive(Clone)]
pub(super) struct FileChunk {
    /// Its position among all chunks. Halves keep it.
    pub position: usize,
    heading: String,
    pub chunk: DiffChunk,
}

/// The whole diff in chunks, in the order of the files.
pub(super) struct Chunks<'a> {
    context: &'a Context<'a>,
    all: Vec<FileChunk>,
    /// Those of each chunk. Only a change that is split needs them.
    interfaces: std::cell::OnceCell<Vec<Vec<Interface>>>,
}

impl FileChunk {
    /// The chunk as a model is shown it.
    pub fn render(&self) -> String {
        format!("{}\n{}", self.heading, self.chunk.render(Numbering::Real))
    }
}

impl Halve for FileChunk {
    fn halves(&self) -> Option<[Self; 2]> {
        Some(self.chunk.halves()?.map(|chunk| Self { position: self.position, heading: self.heading.clone(), chunk }))
    }
}

impl<'a> Chunks<'a> {
    pub fn of(context: &'a Context<'a>) -> Result<Self, Failure> {
        Ok(Self { context, all: file_chunks(context)?, interfaces: Default::default() })
    }

    /// The parts, which hold each chunk once. There is always one, so that a change of nothing but binary files is
    /// still shown by its names.
    pub fn parts(&self) -> Vec<Vec<FileChunk>> {
        let texts: Vec<_> = self.all.iter().map(FileChunk::render).collect();
        if texts.iter().map(String::len).sum::<usize>() <= MAX_DIFF_BYTES {
            return vec![self.all.clone()];
        }
        let member = |position: usize| Member {
            path: &self.all[position].chunk.text.path,
            text: &texts[position],
            defines: self.interfaces()[position].iter().map(|interface| interface.name.as_str()).collect(),
        };
        let members: Vec<_> = (0..self.all.len()).map(member).collect();
        let chunks_of = |group: Vec<usize>| group.into_iter().map(|position| self.all[position].clone()).collect();
        grouping::group(&members, MAX_DIFF_BYTES).into_iter().map(chunks_of).collect()
    }

    /// Whether another part shows the file at `path`, and this one does not.
    pub fn is_only_outside(&self, part: &[FileChunk], path: &str) -> bool {
        let is_in = |chunks: &[FileChunk]| chunks.iter().any(|it| it.chunk.text.path == path);
        is_in(&self.all) && !is_in(part)
    }

    /// The interfaces of the chunks that are not in `part`.
    pub fn interfaces_outside(&self, part: &[FileChunk]) -> Vec<&Interface> {
        if part.len() == self.all.len() {
            return Vec::new();
        }
        let is_outside = |position: &usize| part.binary_search_by_key(position, |own| own.position).is_err();
        (0..self.all.len()).filter(is_outside).flat_map(|position| &self.interfaces()[position]).collect()
    }

    /// The interfaces of each chunk.
    fn interfaces(&self) -> &[Vec<Interface>] {
        let tools = &self.context.tools;
        self.interfaces.get_or_init(|| self.all.par_iter().map(|it| context::interfaces(tools, &it.chunk)).collect())
    }
}

/// The chunks of every changed text file that is not generated.
fn file_chunks(context: &Context<'_>) -> Result<Vec<FileChunk>, Failure> {
    let Context { change, policy, tools, .. } = context;
    let mut generated = GeneratedFiles::at_base_of(change);
    let (mut headings, mut texts) = (Vec::new(), Vec::new());
    for file in &change.files {
        let file = &generated.as_written(Cow::Borrowed(file))?;
        let content = change.changed_text(file, policy.limits.source_file)?;
        if generated.covers(file)? {
            continue;
        }
        match content {
            Content::NotText => {}
            Content::Unread(reason) => return Err(Failure::Request(reason)),
            Content::Text(text) => {
                headings.push(describe_file(file));
                texts.push(Arc::new(text));
            }
        }
    }
    let mut chunks = Vec::new();
    for (heading, split) in headings.iter().zip(DiffChunk::split_condensed(texts, tools)) {
        for chunk in split {
            chunks.push(FileChunk { position: chunks.len(), heading: heading.clone(), chunk });
        }
    }
    Ok(chunks)
}
