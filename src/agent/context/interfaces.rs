//! What a chunk of a diff changes for other code: the signatures that it adds, alters or removes.

use super::edits::EditKind;
use super::excerpt::signature_lines;
use super::focus::Focus;
use crate::agent::diff_chunk::DiffChunk;
use crate::agent::tools::RepoTools;
use crate::text;

/// The characters of a signature that are kept.
const MAX_SIGNATURE_LENGTH: usize = 200;

/// A definition that a chunk touches.
#[derive(Clone)]
pub struct Interface {
    pub name: String,
    /// Its place, what happens to it, and its signature, on one line. Secrets are masked.
    pub description: String,
    /// Whether more than its body changes.
    pub is_changed: bool,
}

/// The definitions that a chunk touches.
pub fn interfaces(tools: &RepoTools<'_>, chunk: &DiffChunk) -> Vec<Interface> {
    let mut interfaces = Vec::new();
    for edit in Focus::of_chunks(tools, &[chunk]).into_iter().flat_map(|focus| focus.edits) {
        let (happening, real, masked) = match edit.kind {
            EditKind::Added => ("added", &chunk.text.new, chunk.masked_new()),
            EditKind::Body => ("body changed", &chunk.text.new, chunk.masked_new()),
            EditKind::Signature => ("changed to", &chunk.text.new, chunk.masked_new()),
            EditKind::Removed => ("removed", &chunk.text.old, chunk.masked_old()),
        };
        let lines = signature_lines(&edit.definition, real);
        let signature = text::collapse_whitespace(masked.get(lines));
        let signature = text::clip(&signature, MAX_SIGNATURE_LENGTH);
        interfaces.push(Interface {
            description: format!("{}:{} {happening}: {signature}", chunk.text.path, lines.start),
            is_changed: edit.kind != EditKind::Body,
            name: edit.definition.name,
        });
    }
    interfaces
}
