//! The examples under `### Correct` and `### Incorrect`, or whatever else people call them.

use std::ops::Range;

use super::check::Check;
use super::directive::Directive;
use super::example_label::{ExampleLabel, label_in, label_in_comment, warns_of_next};
use crate::markdown::{self, Block, BlockKind};
use crate::repo_path::RepoPath;

/// A piece of code or text that shows what a check accepts or rejects. `tiercel test` tries each.
pub struct Example {
    /// Whether the check should find something in it.
    pub is_incorrect: bool,
    /// Whether other words stand between its label and it, which may give it another sense, as "Not this:" does.
    pub is_unsure: bool,
    pub text: String,
    /// The first word after the fence's ticks, if it has a fence.
    pub language: String,
    /// A file name given after the language.
    pub path: Option<String>,
    /// Its line in the check's file.
    pub line: usize,
    /// Where it stands in the check's text.
    pub span: Range<usize>,
}

impl Check {
    /// The examples in its text, in order. Each fence is one, and a labelled section without a fence is one as a whole.
    pub fn examples(&self) -> Vec<Example> {
        let blocks = markdown::blocks(&markdown::nest_fences(&self.text), 0);
        let mut examples = Vec::new();
        let mut from_comments = Vec::new();
        // The label of the nearest labelled heading above, with that heading's level.
        let mut heading_label: Option<(usize, ExampleLabel)> = None;
        for section in blocks.chunk_by(|_, next| !matches!(next.kind, BlockKind::Heading { .. })) {
            let mut own_label = None;
            let mut is_titled_examples = false;
            if let BlockKind::Heading { level, text: title } = &section[0].kind {
                is_titled_examples = title.to_lowercase().contains("example");
                if Directive::named(title).is_some() {
                    heading_label = None;
                } else {
                    own_label = label_in(title);
                    let inherited = heading_label.filter(|(above, _)| level > above);
                    heading_label = own_label.map(|label| (*level, label)).or(inherited);
                }
            }

            let count_before = examples.len();
            let mut label = heading_label.map(|(_, label)| label);
            let (mut is_unsure, mut has_label_line) = (false, false);
            for block in section {
                match &block.kind {
                    BlockKind::Prose(inlines) => {
                        let words = markdown::plain(inlines);
                        // A line such as "**Bad:**" labels the fences after it.
                        if let Some(own) = label_in(&words) {
                            (label, has_label_line) = (Some(own), true);
                            is_unsure = own == ExampleLabel::Correct && warns_of_next(&words);
                        } else {
                            let is_apart = has_label_line || examples.len() > count_before;
                            is_unsure |= warns_of_next(&words) || (is_apart && words.trim_end().ends_with(':'));
                        }
                    }
                    BlockKind::Fence(fence) if !self.is_pattern_fence(fence.line) => match label {
                        Some(label) => examples.push(Example { is_unsure, ..self.fence_example(block, label) }),
                        None if is_titled_examples => from_comments.extend(self.examples_between_comments(block)),
                        None => {}
                    },
                    _ => {}
                }
            }
            if let (Some(label), [heading, first, ..], Some(last)) = (own_label, section, section.last())
                && examples.len() == count_before
            {
                let span = heading.span.end..last.span.end.max(heading.span.end);
                examples.push(self.text_example(label, first.line, span));
            }
        }
        if self.patterns().is_some() {
            self.drop_introductions(&mut examples);
        }
        examples.append(&mut from_comments);
        examples.sort_by_key(|example| example.line);
        examples
    }

    /// Whether it would see the path that an example gives, from the repository's root or from its own folder.
    /// A bare file name may only be there for its ending, so it counts as outside only for a Correct example.
    pub fn covers_example(&self, example: &Example) -> bool {
        let Some(path) = example.path.as_ref().filter(|path| path.contains('/') || !example.is_incorrect) else {
            return true;
        };
        let path = RepoPath::normalize(path).as_str();
        self.covers(path) || self.covers(&format!("{}{path}", self.path_scope.root))
    }

    /// Whether the fence on this line of its text is one of its patterns, which no label makes an example.
    fn is_pattern_fence(&self, line: usize) -> bool {
        self.written.iter().any(|own| own.line == self.text_line + line - 1)
    }

    /// Drops the unfenced examples of each kind that also has fenced ones, since those words only introduce the fences.
    fn drop_introductions(&self, examples: &mut Vec<Example>) {
        let is_fenced = |example: &Example| self.text[example.span.clone()].trim_start().starts_with(['`', '~']);
        let fenced_kinds: Vec<_> =
            examples.iter().filter(|example| is_fenced(example)).map(|example| example.is_incorrect).collect();
        examples.retain(|example| is_fenced(example) || !fenced_kinds.contains(&example.is_incorrect));
    }

    /// The parts of a fence that `// Bad` and `// Good` divide.
    fn examples_between_comments(&self, block: &Block) -> Vec<Example> {
        let BlockKind::Fence(fence) = &block.kind else { return Vec::new() };
        let mut line_lengths = self.text[block.span.clone()].split_inclusive('\n').map(str::len);
        let mut end = block.span.start + line_lengths.next().unwrap_or_default();
        let mut examples: Vec<Example> = Vec::new();
        for ((code, length), line) in
            fence.text.split_inclusive('\n').zip(line_lengths).zip(self.text_line + block.line..)
        {
            end += length;
            if let Some(label) = label_in_comment(code) {
                examples.push(Example {
                    text: String::new(),
                    line,
                    span: end..end,
                    ..self.fence_example(block, label)
                });
            } else if let Some(example) = examples.last_mut() {
                example.text.push_str(code);
                example.span.end = end;
            }
        }
        examples.retain(|example| !example.text.trim().is_empty());
        examples
    }

    /// The example that is this `span` of its text, which starts on this `line` of the text.
    fn text_example(&self, label: ExampleLabel, line: usize, span: Range<usize>) -> Example {
        Example {
            is_incorrect: label == ExampleLabel::Incorrect,
            is_unsure: false,
            text: self.text[span.clone()].to_owned(),
            language: String::new(),
            path: None,
            line: self.text_line + line - 1,
            span,
        }
    }

    /// The example that is the code in a fence.
    fn fence_example(&self, block: &Block, label: ExampleLabel) -> Example {
        let whole = self.text_example(label, block.line, block.span.clone());
        let BlockKind::Fence(fence) = &block.kind else { return whole };
        let path =
            fence.arguments.first().filter(|word| word.contains(['.', '/']) && !word.contains(['=', '{'])).cloned();
        Example { text: fence.text.clone(), language: fence.language.clone(), path, ..whole }
    }
}
