//! The examples under `### Correct` and `### Incorrect`.

use std::ops::Range;

use super::Check;
use crate::markdown::{self, BlockKind};

pub struct Example {
    /// Whether the check should find something in it.
    pub is_incorrect: bool,
    pub text: String,
    /// The first word after the fence's ticks, if it has a fence.
    pub language: String,
    /// A file name given after the language.
    pub path: Option<String>,
    /// In the check's file.
    pub line: usize,
    /// Where it stands in the check's text.
    pub span: Range<usize>,
}

impl Check {
    /// Each fence is an example. A section without one is an example as a whole.
    pub fn examples(&self) -> Vec<Example> {
        let blocks = markdown::blocks(&self.text, 0);
        let mut examples = Vec::new();
        for section in blocks.chunk_by(|_, next| !matches!(next.kind, BlockKind::Heading { .. })) {
            let [heading, body @ ..] = section else { continue };
            let is_incorrect = match &heading.kind {
                BlockKind::Heading { text, .. } if text.trim_end_matches(':').eq_ignore_ascii_case("incorrect") => true,
                BlockKind::Heading { text, .. } if text.trim_end_matches(':').eq_ignore_ascii_case("correct") => false,
                _ => continue,
            };
            let example = |line: usize, span: Range<usize>| {
                let (text, line) = (self.text[span.clone()].to_owned(), self.text_line + line - 1);
                Example { is_incorrect, text, language: String::new(), path: None, line, span }
            };
            let known = examples.len();
            for block in body {
                if let BlockKind::Fence(fence) = &block.kind {
                    let path = fence
                        .arguments
                        .first()
                        .filter(|word| word.contains(['.', '/']) && !word.contains(['=', '{']))
                        .cloned();
                    examples.push(Example {
                        text: fence.text.clone(),
                        language: fence.language.clone(),
                        path,
                        ..example(block.line, block.span.clone())
                    });
                }
            }
            if let Some((first, last)) = body.first().zip(body.last()).filter(|_| examples.len() == known) {
                examples.push(example(first.line, heading.span.end..last.span.end.max(first.span.end)));
            }
        }
        examples
    }
}
