//! Gives each block of a check the role that the heading or label above it sets.

use super::fence_kind::{self, FenceKind};
use super::prose::{Intro, Paragraph};
use crate::checks::directive::{Directive, changes_meaning};
use crate::checks::example_label::label_in;
use crate::checks::slug::slug;
use crate::checks::word_list::is_among;
use crate::markdown::{self, Block, BlockKind, Fence, Inline};

/// How closely a heading or a label follows the documented form of its directive.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    /// As the manual has it. What is wrong under it is an error.
    Exact,
    /// `#### run`, `### Pattern 2`, `**Run:**`. It may be prose, so what is wrong under it is a warning.
    Loose,
}

/// What the heading or the label above a block makes of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Above the first subheading.
    Lead,
    /// Under a directive.
    Under(Directive, Spelling),
    /// Under a label such as "Incorrect".
    Example,
    /// Under a heading such as "Usage" or "How to fix".
    Advice,
    /// Under any other heading.
    Other,
}

/// A Markdown block of a check, with its context.
pub(super) struct Part<'a> {
    pub block: &'a Block,
    /// The whole lines on which it stands.
    pub written: &'a str,
    pub role: Role,
    /// What the paragraph above says of it.
    pub intro: Intro,
    /// The words of a prose block.
    pub paragraph: Option<Paragraph<'a>>,
}

impl Part<'_> {
    /// Whether it is a paragraph that starts with a bullet or a number.
    pub fn is_list_item(&self) -> bool {
        let bare = self.written.trim_start().trim_start_matches(|sign: char| sign.is_ascii_digit());
        let is_numbered = bare.len() < self.written.trim_start().len();
        let markers: &[&str] = if is_numbered { &[". ", ") "] } else { &["- ", "* ", "+ ", "-\t", "*\t"] };
        self.paragraph.is_some() && markers.iter().any(|marker| bare.starts_with(marker))
    }

    /// The first of its lines that holds `text`.
    pub fn line_of(&self, text: &str) -> usize {
        let position = |text: &str| self.written.lines().position(|line| line.contains(text));
        self.block.line + position(&format!("`{text}`")).or_else(|| position(text)).unwrap_or(0)
    }
}

/// The role that a heading gives the blocks under it. `parent` is the role under the heading above it.
fn heading_role(level: usize, title: &str, parent: Role) -> Role {
    const EXACT: &str = "run pattern patterns require requires required except fix format formats output-format";
    const ADVICE: &str =
        "example examples usage fix fixing remedy remediation troubleshooting setup install installation";
    let name = slug(title);
    match (Directive::named(title), parent) {
        (Some(directive), _) if level == 3 && is_among(EXACT, &name) => Role::Under(directive, Spelling::Exact),
        (Some(Directive::Run), Role::Example | Role::Advice | Role::Under(Directive::Fix, _)) => Role::Other,
        (Some(directive), _) => Role::Under(directive, Spelling::Loose),
        _ if label_in(title).is_some() => Role::Example,
        (_, Role::Example | Role::Advice) => parent,
        (_, Role::Under(Directive::Fix, _)) => Role::Advice,
        _ if name.split('-').any(|word| is_among(ADVICE, word)) => Role::Advice,
        (_, Role::Under(directive, _)) if directive.takes_patterns() && !changes_meaning(&name) => {
            Role::Under(directive, Spelling::Loose)
        }
        _ => Role::Other,
    }
}

/// Gives each of the `blocks` of `text` its role. `first` is the role of what stands above the first subheading.
pub(super) fn outline<'a>(text: &'a str, blocks: &'a [Block], first: Role) -> Vec<Part<'a>> {
    let mut context = Context {
        headings: Vec::new(),
        section: first,
        label: None,
        intro: Intro::None,
        has_fence: false,
        shows_other_code: false,
    };
    let mut parts: Vec<Part<'a>> = Vec::new();
    for block in blocks {
        let role = context.label.unwrap_or(context.section);
        let mut part = Part { block, written: whole_lines(text, block), role, intro: context.intro, paragraph: None };
        match &block.kind {
            BlockKind::Heading { level, text: title } => context.read_heading(&mut part, *level, title),
            BlockKind::Prose(inlines) => {
                let above = parts.last().and_then(|above| above.paragraph.as_ref());
                context.read_prose(&mut part, inlines, above);
            }
            BlockKind::Fence(fence) => context.read_fence(&mut part, fence),
            BlockKind::Aside if context.shows_other_code && context.label.is_none() => part.role = Role::Other,
            BlockKind::Aside => {}
        }
        parts.push(part);
    }
    parts
}

/// The level of a block that is a heading.
pub(super) fn heading_level(block: &Block) -> Option<usize> {
    match block.kind {
        BlockKind::Heading { level, .. } => Some(level),
        _ => None,
    }
}

/// The whole lines of `text` on which `block` stands.
fn whole_lines<'a>(text: &'a str, block: &Block) -> &'a str {
    let start = text[..block.span.start].rfind('\n').map_or(0, |end| end + 1);
    let end = block.span.start + text[block.span.clone()].trim_end().len();
    &text[start..text[end..].find('\n').map_or(text.len(), |length| end + length)]
}

/// What the blocks read so far mean for the next one.
struct Context {
    /// The level and the role of each heading that is still open.
    headings: Vec<(usize, Role)>,
    /// The role under the nearest heading.
    section: Role,
    /// The role that a line such as `**Run:**` gives to the fences after it.
    label: Option<Role>,
    intro: Intro,
    /// Whether there has been a fence since the nearest heading.
    has_fence: bool,
    /// Whether the examples are in another language, so that a shell command among them is no example.
    shows_other_code: bool,
}

impl Context {
    /// Starts a new section.
    fn read_heading(&mut self, part: &mut Part<'_>, level: usize, title: &str) {
        self.headings.retain(|(above, _)| *above < level);
        self.section = heading_role(level, title, self.headings.last().map_or(Role::Lead, |(_, role)| *role));
        self.headings.push((level, self.section));
        self.shows_other_code &= self.section == Role::Example && label_in(title).is_none();
        self.label = None;
        self.intro = Intro::None;
        self.has_fence = false;
        part.role = self.section;
    }

    /// Reads a paragraph, which may end, continue or start an introduction or a label.
    fn read_prose<'a>(&mut self, part: &mut Part<'a>, inlines: &'a [Inline], above: Option<&Paragraph<'_>>) {
        let paragraph = Paragraph::new(inlines);
        let is_advice = paragraph.is_advice() || above.is_some_and(Paragraph::is_advice);
        let own_intro = paragraph.intro();
        let is_lone_code = paragraph.lone_code().is_some();
        part.paragraph = Some(paragraph);

        let continues = is_lone_code || part.is_list_item();
        let is_under_example_label = self.label == Some(Role::Example);
        if !continues || is_under_example_label {
            part.role = self.section;
        }
        if !continues {
            part.intro = Intro::None;
            self.intro = Intro::None;
            // Words between an example's label and its fence explain it.
            let awaits_fence = is_under_example_label && above.is_some();
            if !awaits_fence {
                self.label = None;
            }
        }
        if own_intro != Intro::None && (!continues || part.written.trim_end().ends_with(':')) {
            self.intro = own_intro;
        }

        if let Some(directive) = Directive::labelled(part.written) {
            self.label = match (directive, self.section) {
                (_, Role::Under(same, _)) if same == directive => None,
                (Directive::Run, Role::Under(Directive::Fix, _) | Role::Advice) => None,
                // It may be a step of some procedure that the check describes.
                (Directive::Run, Role::Example | Role::Other) => Some(Role::Other),
                (Directive::Run, _) if is_advice => Some(Role::Other),
                _ => Some(Role::Under(directive, Spelling::Loose)),
            };
        } else if label_in(&markdown::plain(inlines)).is_some() {
            // "Do this:" straight under a directive introduces its fence.
            if self.has_fence || !matches!(self.section, Role::Under(..)) {
                self.label = Some(Role::Example);
            }
            if self.has_fence && matches!(self.section, Role::Under(Directive::Run, _)) {
                self.section = Role::Other;
            }
        }
    }

    /// Reads a fence, whose contents may show that it is no example after all.
    fn read_fence(&mut self, part: &mut Part<'_>, fence: &Fence) {
        let takes_patterns = matches!(self.section, Role::Under(directive, _) if directive.takes_patterns());
        if takes_patterns && part.role == Role::Example && FenceKind::of(fence) == FenceKind::Pattern {
            part.role = self.section;
        }
        if self.section == Role::Example && self.label.is_none() {
            let holds_commands = fence_kind::holds_commands(fence);
            if self.shows_other_code && holds_commands {
                part.role = Role::Other;
            }
            self.shows_other_code |= FenceKind::of(fence) == FenceKind::Other && !holds_commands;
        }
        self.has_fence = true;
    }
}
