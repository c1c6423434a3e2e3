//! The examples under `### Correct` and `### Incorrect`, or whatever else people call them.

use std::ops::Range;

use super::Check;
use super::parse::Directive;
use crate::markdown::{self, Block, BlockKind};
use crate::text::static_regex;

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

/// Whether these words head incorrect examples, if they head any.
pub(super) fn label(text: &str) -> Option<bool> {
    static_regex!(
        LABEL,
        r"(?ix) ^ \s* (?: (?<cross>[❌✗✘🚫👎]) | [✅✓✔👍]
            | (?: (?<wrong>incorrect|bad|wrong|invalid|don['’]?t|do\ not|avoid) | correct|good|right|valid|do|prefer(?:red)? )
              (?:\ (?:examples?|code|usage|this))? (?:\ [0-9]+)? \s* (?: $ | [:(—–✅❌] | -\s ) )"
    );
    LABEL.captures(text).map(|found| found.name("cross").or(found.name("wrong")).is_some())
}

/// The same for a line of code that is only a comment, such as `// Bad`.
pub(super) fn label_in_comment(line: &str) -> Option<bool> {
    let words = ["//", "#", "--", "/*", "<!--"].iter().find_map(|mark| line.trim().strip_prefix(mark))?;
    label(words.trim_end_matches("-->").trim_end_matches("*/").trim())
}

impl Check {
    /// Each fence is an example. A labelled section without one is an example as a whole.
    pub fn examples(&self) -> Vec<Example> {
        let blocks = markdown::blocks(&markdown::nest_fences(&self.text), 0);
        let (mut examples, mut commented) = (Vec::new(), Vec::new());
        // The label of the heading above, with its level, and that of a line such as "**Bad:**" under it.
        let (mut by_heading, mut by_line): (Option<(usize, bool)>, Option<bool>) = (None, None);
        for section in blocks.chunk_by(|_, next| !matches!(next.kind, BlockKind::Heading { .. })) {
            let (known, mut own_label) = (examples.len(), None);
            let is_under_examples =
                matches!(&section[0].kind, BlockKind::Heading { text, .. } if text.to_lowercase().contains("example"));
            for block in section {
                match &block.kind {
                    BlockKind::Heading { level, text } => {
                        own_label = label(text).filter(|_| Directive::named(text).is_none());
                        by_heading = own_label
                            .map(|is_incorrect| (*level, is_incorrect))
                            .or(by_heading.filter(|(above, _)| level > above && Directive::named(text).is_none()));
                        by_line = None;
                    }
                    // Such a fence is the pattern itself, whatever label stands above it.
                    BlockKind::Fence(fence)
                        if self.written.iter().any(|own| own.line == self.text_line + fence.line - 1) => {}
                    BlockKind::Prose(inlines) => by_line = label(&markdown::plain(inlines)).or(by_line),
                    BlockKind::Fence(_) => match by_line.or(by_heading.map(|(_, label)| label)) {
                        Some(label) => examples.push(self.fenced(block, label)),
                        None if is_under_examples => commented.extend(self.labelled_by_comments(block)),
                        None => {}
                    },
                    BlockKind::Aside => {}
                }
            }
            if let (Some(is_incorrect), [heading, first, ..], Some(last)) = (own_label, section, section.last())
                && examples.len() == known
            {
                examples.push(self.example(
                    is_incorrect,
                    first.line,
                    heading.span.end..last.span.end.max(heading.span.end),
                ));
            }
        }
        // Words above labelled subsections, or above fences, only introduce them.
        let fenced: Vec<_> = examples
            .iter()
            .filter(|example| self.text[example.span.clone()].trim_start().starts_with(['`', '~']))
            .map(|example| example.is_incorrect)
            .collect();
        let is_code = self.patterns().is_some();
        examples.retain(|example| {
            self.text[example.span.clone()].trim_start().starts_with(['`', '~'])
                || !(is_code && fenced.contains(&example.is_incorrect))
        });
        examples.append(&mut commented);
        examples.sort_by_key(|example| example.line);
        examples
    }

    /// The parts of a fence that `// Bad` and `// Good` divide.
    fn labelled_by_comments(&self, block: &Block) -> Vec<Example> {
        let BlockKind::Fence(fence) = &block.kind else { return Vec::new() };
        let mut written = self.text[block.span.clone()].split_inclusive('\n').map(str::len);
        let mut end = block.span.start + written.next().unwrap_or_default();
        let mut examples: Vec<Example> = Vec::new();
        for ((code, length), line) in fence.text.split_inclusive('\n').zip(written).zip(self.text_line + block.line..) {
            end += length;
            if let Some(is_incorrect) = label_in_comment(code) {
                examples.push(Example {
                    text: String::new(),
                    line,
                    span: end..end,
                    ..self.fenced(block, is_incorrect)
                });
            } else if let Some(example) = examples.last_mut() {
                example.text.push_str(code);
                example.span.end = end;
            }
        }
        examples.retain(|example| !example.text.trim().is_empty());
        examples
    }

    fn example(&self, is_incorrect: bool, line: usize, span: Range<usize>) -> Example {
        let (text, line) = (self.text[span.clone()].to_owned(), self.text_line + line - 1);
        Example { is_incorrect, text, language: String::new(), path: None, line, span }
    }

    fn fenced(&self, block: &Block, is_incorrect: bool) -> Example {
        let whole = self.example(is_incorrect, block.line, block.span.clone());
        let BlockKind::Fence(fence) = &block.kind else { return whole };
        let path =
            fence.arguments.first().filter(|word| word.contains(['.', '/']) && !word.contains(['=', '{'])).cloned();
        Example { text: fence.text.clone(), language: fence.language.clone(), path, ..whole }
    }
}
