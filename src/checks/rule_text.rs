//! Takes from a check what it says to an author: its prose, its Correct examples, and how a finding is mended.

use std::ops::Range;

use super::check::Check;
use super::check_file::Origin;
use super::directive::Directive;
use super::example_label::label_in;
use super::examples::Example;
use super::parse::condition;
use super::settings::{Exemption, Subject};
use crate::domain::{Kind, Remedy, RuleText};
use crate::markdown::{self, Block, BlockKind, Inline};
use crate::text;

/// The most bytes of prose that are shown. The rest is behind the link to the check.
const MAX_PROSE: usize = 2000;
/// The most characters that are shown of one example.
const MAX_EXAMPLE: usize = 1000;
/// The most Correct examples that are shown.
const MAX_EXAMPLES: usize = 2;

impl Check {
    /// Its own words, each passed through `mask` before it is cut. Where they come from is left to the caller.
    pub fn rule_text(&self, mask: impl Fn(&str) -> String) -> RuleText {
        let mut prose = shortened(&mask(&self.prose()));
        for definition in markdown::definitions_for(&prose, &self.file.text) {
            prose += &format!("\n\n{}", mask(&definition));
        }
        // One that is right only because it is outside the check's paths is no advice.
        let is_shown = |it: &Example| !it.is_incorrect && !it.is_unsure && self.covers_example(it);
        let correct = self.examples().into_iter().filter(is_shown).take(MAX_EXAMPLES);
        let examples = correct.map(|example| {
            let shown = text::clip(&mask(example.text.trim_matches(['\n', '\r'])), MAX_EXAMPLE).into_owned();
            let is_prose = self.text[example.span.clone()].trim() == example.text.trim() && example.language.is_empty();
            if is_prose { shown } else { text::fenced(&example.language.replace('`', ""), &shown) }
        });
        let excusing_labels = self.settings.unless.iter().filter_map(|exemption| match exemption {
            Exemption::Label(label) => Some(label.clone()),
            _ => None,
        });
        RuleText {
            prose,
            example: examples.collect::<Vec<_>>().join("\n\n"),
            remedy: self.remedy(),
            excusing_labels: excusing_labels.collect(),
            ..RuleText::default()
        }
    }

    /// Its text without what is meant for Tiercel, and without examples. A heading that is a sentence stands in for
    /// prose that is missing.
    fn prose(&self) -> String {
        // An imported pattern's text is its rule, as data.
        if matches!(self.origin, Origin::Foreign(_)) && self.kind() == Kind::Pattern {
            return self.description.clone();
        }
        let blocks = markdown::blocks(&markdown::nest_fences(&self.text), 0);
        let mut left_out = self.spans_that_are_no_prose(&blocks);
        left_out.sort_by_key(|span| span.start);
        let mut pieces = Vec::new();
        let mut start = 0;
        for span in left_out {
            pieces.extend(self.text.get(start..span.start));
            start = start.max(span.end);
        }
        pieces.extend(self.text.get(start..));
        let pieces = pieces.into_iter().map(str::trim).filter(|piece| piece.contains(char::is_alphanumeric));
        let prose = pieces.collect::<Vec<_>>().join("\n\n").replace("\r\n", "\n");
        if prose.is_empty() && self.title.contains(' ') { self.title.clone() } else { prose }
    }

    /// The sections of examples, and each script, pattern and example with the words that introduce it.
    fn spans_that_are_no_prose(&self, blocks: &[Block]) -> Vec<Range<usize>> {
        let examples: Vec<_> = self.examples().into_iter().filter(|it| !it.is_unsure).map(|it| it.span).collect();
        let mut spans = Vec::new();
        // The level of the heading whose examples are being passed over.
        let mut examples_level = None;
        for section in blocks.chunk_by(|_, next| !matches!(next.kind, BlockKind::Heading { .. })) {
            let mut is_directive = false;
            if let BlockKind::Heading { level, text: title } = &section[0].kind {
                is_directive = Directive::named(title).is_some() || condition::is_heading(&section[0]);
                let inherited = examples_level.filter(|above| level > above && !is_directive);
                examples_level = inherited.or(label_in(title).filter(|_| !is_directive).map(|_| *level));
            }
            if examples_level.is_some() {
                spans.extend(section.iter().map(|block| block.span.clone()));
                continue;
            }
            let is_code = |block: &Block| match &block.kind {
                BlockKind::Fence(fence) => {
                    is_directive
                        || matches!(fence.language.as_str(), "regex" | "ast-grep")
                        || examples.iter().any(|span| block.span.contains(&span.start))
                }
                BlockKind::Prose(inlines) => is_directive && matches!(inlines[..], [Inline::Code(_)]),
                BlockKind::Aside => is_directive && self.text[..block.span.start].ends_with("    "),
                BlockKind::Heading { .. } => false,
            };
            let introduces = |block: &Block| {
                let written = &self.text[self.whole_lines(block)];
                matches!(block.kind, BlockKind::Prose(_))
                    && (Directive::labelled(written).is_some()
                        || label_in(written.trim_matches(['*', '_', ' '])).is_some())
                    && written.split_whitespace().count() <= 3
            };
            let is_left_out = |index: usize| {
                is_code(&section[index]) || (introduces(&section[index]) && section.get(index + 1).is_some_and(is_code))
            };
            let heading = usize::from(matches!(section[0].kind, BlockKind::Heading { .. }));
            let mut left_out: Vec<_> = (heading..section.len()).filter(|index| is_left_out(*index)).collect();
            let is_emptied = left_out.len() + 1 == section.len() && section.len() > 1;
            if heading == 1 && (is_emptied || (is_directive && !left_out.is_empty())) {
                left_out.push(0);
            }
            spans.extend(left_out.into_iter().map(|index| self.whole_lines(&section[index])));
        }
        spans
    }

    /// The lines of its text on which `block` stands.
    fn whole_lines(&self, block: &Block) -> Range<usize> {
        let start = self.text[..block.span.start].rfind('\n').map_or(0, |end| end + 1);
        let end = block.span.start + self.text[block.span.clone()].trim_end().len();
        start..self.text[end..].find('\n').map_or(self.text.len(), |length| end + length)
    }

    /// What mends its findings.
    fn remedy(&self) -> Remedy {
        let settings = &self.settings;
        let has_patterns = self.written.iter().any(|fence| fence.role != "when");
        match settings.on {
            Subject::Title => Remedy::EditTitle,
            Subject::Body => Remedy::EditBody,
            Subject::Labels => Remedy::ChangeLabels,
            Subject::Assignees => Remedy::Assign,
            Subject::Milestone => Remedy::SetMilestone,
            Subject::Commits => Remedy::Reword,
            _ if has_patterns || settings.with.is_some() => Remedy::Push,
            _ if settings.max_lines.or(settings.max_files.filter(|most| *most > 0)).is_some() => Remedy::Split,
            _ if settings.max_commits.is_some() => Remedy::Squash,
            _ => Remedy::Push,
        }
    }
}

/// The first blocks of a long prose, and a sign that it goes on.
fn shortened(prose: &str) -> String {
    if prose.len() <= MAX_PROSE {
        return prose.into();
    }
    let line_start = |block: &Block| prose[..block.span.start].rfind('\n').unwrap_or(0);
    let blocks = markdown::blocks(prose, 0);
    match blocks.iter().map(line_start).rfind(|start| (1..=MAX_PROSE).contains(start)) {
        Some(end) => format!("{}\n\n…", prose[..end].trim_end()),
        None => text::clip(prose, MAX_PROSE).into(),
    }
}
