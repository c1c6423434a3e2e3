//! Gives each block of a check the role that the heading or label above it sets.

use super::code::is_among;
use super::orders::{Intro, Paragraph};
use super::shell::{self, FenceKind};
use super::slug;
use crate::checks::examples;
use crate::markdown::{self, Block, BlockKind};

/// A heading that tells Tiercel what to do with the fences under it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::checks) enum Directive {
    Run,
    Pattern,
    Require,
    Except,
    Fix,
    Format,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    /// As the manual has it. What is wrong under it is an error.
    Exact,
    /// `#### run`, `### Pattern 2`, `**Run:**`. It may be prose, so what is wrong under it is a warning.
    Loose,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Above the first subheading.
    Lead,
    Under(Directive, Spelling),
    Example,
    /// Under a heading such as "Usage" or "How to fix".
    Advice,
    /// Under any other heading.
    Other,
}

pub(super) struct Part<'a> {
    pub block: &'a Block,
    /// The whole lines on which it stands.
    pub written: &'a str,
    pub role: Role,
    pub intro: Intro,
    /// The words of a prose block.
    pub paragraph: Option<Paragraph<'a>>,
}

impl Part<'_> {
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

impl Directive {
    /// The directive that a heading or a label names, whatever its case, number and ornaments.
    pub fn named(title: &str) -> Option<Self> {
        const NAMES: [(Directive, &str); 6] = [
            (Directive::Run, "run run-command run-commands run-this"),
            (Directive::Pattern, "pattern patterns regex forbidden-pattern forbidden-patterns"),
            (Directive::Require, "require requires required required-pattern required-patterns must-match"),
            (Directive::Except, "except exception exceptions"),
            (Directive::Fix, "fix autofix auto-fix"),
            (Directive::Format, "format formats output-format"),
        ];
        let is_name = |word: &&str| word.chars().count() > 1 && !word.starts_with(char::is_numeric) && *word != "step";
        let name = |part: &str| slug(part).split('-').filter(is_name).collect::<Vec<_>>().join("-");
        let title = title.replace(" - ", ":").replace(" for ", ":");
        let mut parts = title.split([':', '(', '—', '–']).map(name).filter(|part| !part.is_empty());
        let first = parts.next()?;
        let (directive, _) = NAMES.into_iter().find(|(_, names)| is_among(names, &first))?;
        parts.all(|remark| !is_qualified(&remark)).then_some(directive)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Pattern => "pattern",
            Self::Require => "require",
            Self::Except => "except",
            Self::Fix => "fix",
            Self::Format => "format",
        }
    }

    pub fn takes_patterns(self) -> bool {
        matches!(self, Self::Pattern | Self::Require | Self::Except)
    }

    /// The directive that a paragraph's last line names as a label: `**Run**`, `Pattern:`, `###Run`.
    pub fn labelled(written: &str) -> Option<Self> {
        let last = written.trim_end().lines().next_back()?.trim();
        let is_label = last.ends_with([':', '*', '_']) || last.trim_start_matches(['-', '*', ' ']).starts_with('#');
        let is_word = written.trim().chars().all(char::is_alphabetic);
        let says_more = last.contains(['`', ',']) || last.split_whitespace().count() > 5;
        Self::named(last).filter(|_| (is_label || is_word) && !says_more)
    }
}

/// Whether a slug has a word that may turn a directive into its opposite, or into advice.
fn is_qualified(slug: &str) -> bool {
    const WORDS: &str = "allow allowed except exception exceptions ignore ignored require required good correct ok \
        fix fixing optional optionally manual manually locally example examples output";
    slug.split('-').any(|word| is_among(WORDS, word))
}

fn heading_role(level: usize, title: &str, parent: Role) -> Role {
    const EXACT: &str = "run pattern patterns require requires required except fix format formats output-format";
    const ADVICE: &str =
        "example examples usage fix fixing remedy remediation troubleshooting setup install installation";
    let name = slug(title);
    match (Directive::named(title), parent) {
        (Some(directive), _) if level == 3 && is_among(EXACT, &name) => Role::Under(directive, Spelling::Exact),
        (Some(Directive::Run), Role::Example | Role::Advice | Role::Under(Directive::Fix, _)) => Role::Other,
        (Some(directive), _) => Role::Under(directive, Spelling::Loose),
        _ if examples::label(title).is_some() => Role::Example,
        (_, Role::Example | Role::Advice) => parent,
        (_, Role::Under(Directive::Fix, _)) => Role::Advice,
        _ if name.split('-').any(|word| is_among(ADVICE, word)) => Role::Advice,
        (_, Role::Under(directive, _)) if directive.takes_patterns() && !is_qualified(&name) => {
            Role::Under(directive, Spelling::Loose)
        }
        _ => Role::Other,
    }
}

/// `first` is the role of what stands above the first subheading.
pub(super) fn outline<'a>(text: &'a str, blocks: &'a [Block], first: Role) -> Vec<Part<'a>> {
    let mut parts: Vec<Part<'a>> = Vec::new();
    let mut headings: Vec<(usize, Role)> = Vec::new();
    // The role under the nearest heading, and the one that a label gives to the fences that follow it.
    let (mut section, mut label) = (first, None);
    let (mut intro, mut has_fence) = (Intro::None, false);
    // Among examples in another language, a shell command is no example.
    let mut shows_other_code = false;
    for block in blocks {
        let start = text[..block.span.start].rfind('\n').map_or(0, |end| end + 1);
        let end = block.span.start + text[block.span.clone()].trim_end().len();
        let written = &text[start..text[end..].find('\n').map_or(text.len(), |length| end + length)];
        let mut part = Part { block, written, role: label.unwrap_or(section), intro, paragraph: None };
        let above = parts.last().and_then(|above| above.paragraph.as_ref());
        match &block.kind {
            BlockKind::Heading { level, text: title } => {
                headings.retain(|(above, _)| above < level);
                section = heading_role(*level, title, headings.last().map_or(Role::Lead, |(_, role)| *role));
                headings.push((*level, section));
                shows_other_code &= section == Role::Example && examples::label(title).is_none();
                (part.role, label, intro, has_fence) = (section, None, Intro::None, false);
            }
            BlockKind::Prose(inlines) => {
                let paragraph = Paragraph::new(inlines);
                let is_advice = paragraph.is_advice() || above.is_some_and(Paragraph::is_advice);
                let own_intro = paragraph.intro();
                let continues = paragraph.lone_code().is_some();
                part.paragraph = Some(paragraph);
                let continues = continues || part.is_list_item();
                // Words between an example's label and its fence explain it.
                let awaits_fence = label == Some(Role::Example) && above.is_some();
                if !continues || label == Some(Role::Example) {
                    part.role = section;
                }
                if !continues {
                    (part.intro, intro) = (Intro::None, Intro::None);
                    label = label.filter(|_| awaits_fence);
                }
                if own_intro != Intro::None && (!continues || written.trim_end().ends_with(':')) {
                    intro = own_intro;
                }
                if let Some(directive) = Directive::labelled(written) {
                    label = label_role(directive, section, is_advice);
                } else if examples::label(&markdown::plain(inlines)).is_some() {
                    // "Do this:" straight under a directive introduces its fence.
                    if has_fence || !matches!(section, Role::Under(..)) {
                        label = Some(Role::Example);
                    }
                    if has_fence && matches!(section, Role::Under(Directive::Run, _)) {
                        section = Role::Other;
                    }
                }
            }
            BlockKind::Fence(fence) => {
                let holds_patterns = matches!(section, Role::Under(directive, _) if directive.takes_patterns());
                if holds_patterns && part.role == Role::Example && FenceKind::of(fence) == FenceKind::Pattern {
                    part.role = section;
                }
                if section == Role::Example && label.is_none() {
                    if shows_other_code && shell::holds_commands(fence) {
                        part.role = Role::Other;
                    }
                    shows_other_code |= FenceKind::of(fence) == FenceKind::Other && !shell::holds_commands(fence);
                }
                has_fence = true;
            }
            BlockKind::Aside if shows_other_code && label.is_none() => part.role = Role::Other,
            BlockKind::Aside => {}
        }
        parts.push(part);
    }
    parts
}

/// `None` where the label changes nothing.
fn label_role(directive: Directive, section: Role, is_advice: bool) -> Option<Role> {
    match (directive, section) {
        (_, Role::Under(same, _)) if same == directive => None,
        (Directive::Run, Role::Under(Directive::Fix, _) | Role::Advice) => None,
        // It may be a step of some procedure that the check describes.
        (Directive::Run, Role::Example | Role::Other) => Some(Role::Other),
        (Directive::Run, _) if is_advice => Some(Role::Other),
        _ => Some(Role::Under(directive, Spelling::Loose)),
    }
}
