//! Reads the blocks of a check. Each becomes a command, a pattern, an example or prose, or else gets a warning.

use super::code::CodeKind;
use super::fence_kind::{self, FenceKind, is_plain};
use super::outline::{Part, Role, Spelling, outline};
use super::prose::{Certainty, Intro, Paragraph, Qualifier};
use super::shell_fence;
use crate::checks::Script;
use crate::checks::directive::Directive;
use crate::checks::warning::Warning;
use crate::markdown::{self, BlockKind, Fence};
use crate::text;

/// The help for a command that is not run.
pub(super) const HOW_TO_RUN: &str = "to run it, put it in a `sh` fence under `### Run`";
/// The help for a pattern that is not matched.
const HOW_TO_MATCH: &str = "to match it, put it in a `regex` or `ast-grep` fence under `### Pattern`";

/// What Tiercel does with one block, or with one command in it.
pub(super) enum BlockUse<'a> {
    /// Shown to the model and by `tiercel list`, or tried by `tiercel test`.
    Text,
    /// A part of the script under `### Run`.
    RunScript(Script, Spelling),
    /// A command that prose requires: "`make` must pass".
    RequiredCommand(Script),
    /// A shell fence or "Run `x`." above the first subheading, which is run if it is all that a gate check says.
    BareCommand(Script),
    /// A command in ticks under `### Fix`.
    FixCommand(Script),
    /// A fence under any other directive.
    Fence(DirectiveFence<'a>),
    /// A command that may be meant to run, and is not.
    PossibleCommand(Script),
    /// A requirement on this line that names no command: "All tests must pass". It gets a warning unless the check runs
    /// one.
    UnnamedCommand(usize),
    /// A command that prose requires without putting it in ticks, in lower case.
    UnquotedCommand(Script),
    /// A condition on this line that goes beyond running its command.
    Qualifier(usize, Qualifier),
    /// Something that looks meant for Tiercel, and is not used.
    Unused(Warning),
}

/// A fence, with the directive that it stands under.
#[derive(Clone, Copy)]
pub(super) struct DirectiveFence<'a> {
    pub directive: Directive,
    pub spelling: Spelling,
    pub fence: &'a Fence,
}

/// The uses of a part, of which there is at least one.
pub(super) fn uses<'a>(part: &Part<'a>) -> Vec<BlockUse<'a>> {
    uses_in(part, "")
}

/// Like `uses`, for a check that runs in the folder `root`.
pub(super) fn uses_in<'a>(part: &Part<'a>, root: &str) -> Vec<BlockUse<'a>> {
    let uses = match (&part.block.kind, &part.paragraph) {
        (BlockKind::Fence(fence), _) => vec![of_fence(part, fence)],
        (BlockKind::Heading { .. }, _) => of_heading(part),
        (BlockKind::Prose(_), Some(paragraph)) => of_prose(part, paragraph, root),
        (BlockKind::Prose(_) | BlockKind::Aside, _) => of_aside(part),
    };
    if uses.is_empty() { vec![BlockUse::Text] } else { uses }
}

impl BlockUse<'_> {
    /// Its line, if it is something that a reader would expect to be run or matched.
    pub fn line(&self) -> Option<usize> {
        match self {
            BlockUse::Text
            | BlockUse::UnnamedCommand(_)
            | BlockUse::UnquotedCommand(_)
            | BlockUse::Qualifier(..)
            | BlockUse::FixCommand(_) => None,
            BlockUse::RunScript(script, _)
            | BlockUse::RequiredCommand(script)
            | BlockUse::BareCommand(script)
            | BlockUse::PossibleCommand(script) => Some(script.line(0)),
            BlockUse::Fence(DirectiveFence { directive, fence, .. }) => {
                let is_pattern = matches!(FenceKind::of(fence), FenceKind::Pattern | FenceKind::NearlyPattern);
                ((is_pattern && directive.takes_patterns())
                    || (*directive == Directive::Pattern && may_be_pattern(fence)))
                .then_some(fence.line)
            }
            BlockUse::Unused(warning) => Some(warning.line),
        }
    }
}

/// The use of a fence. The earlier rules win.
fn of_fence<'a>(part: &Part<'_>, fence: &'a Fence) -> BlockUse<'a> {
    use FenceKind::{Bare, NearlyPattern, Other, Pattern, Session, Shell};
    let unused = |message: &str, help: &str| BlockUse::Unused(Warning::new(fence.line, message, help));
    let as_prose = |help: &str| BlockUse::Unused(Warning::unused_fence(fence.line, help));
    let script = |make: &dyn Fn(Script) -> BlockUse<'a>| shell_fence::script_in(fence).map_or(BlockUse::Text, make);
    let is_required = part.intro.is_requirement();
    match (part.role, FenceKind::of(fence)) {
        (Role::Under(Directive::Run, spelling), Shell | Bare | Session) => {
            script(&|script| BlockUse::RunScript(script, spelling))
        }
        (Role::Under(Directive::Run, _), Other) if part.intro == Intro::Illustration => BlockUse::Text,
        (Role::Under(Directive::Run, _), Other) => unused(
            "this fence is not run, since it is no shell script",
            "open it with ```sh, or put \"Output:\" above it",
        ),
        (Role::Under(directive @ (Directive::Fix | Directive::Format), spelling), _) if !is_required => {
            BlockUse::Fence(DirectiveFence { directive, spelling, fence })
        }
        (Role::Under(directive, spelling @ Spelling::Exact), NearlyPattern | Bare | Other)
        | (Role::Under(directive, spelling), Pattern)
            if directive.takes_patterns() =>
        {
            BlockUse::Fence(DirectiveFence { directive, spelling, fence })
        }
        (Role::Example, Pattern | NearlyPattern) => unused(
            "this fence is an example, and is not matched",
            "to match it, put `### Pattern` above it; for an example, open it with ```text",
        ),
        (_, Pattern) => as_prose("to match it, put `### Pattern` above it"),
        (_, NearlyPattern) => as_prose(HOW_TO_MATCH),
        (Role::Under(directive, _), Bare | Other) if directive.takes_patterns() && may_be_pattern(fence) => {
            as_prose(HOW_TO_MATCH)
        }
        _ => of_undirected_fence(part, fence),
    }
}

/// The use of a fence that no directive claims, which depends on the prose above it.
fn of_undirected_fence<'a>(part: &Part<'_>, fence: &Fence) -> BlockUse<'a> {
    let script = |make: fn(Script) -> BlockUse<'a>| shell_fence::script_in(fence).map_or(BlockUse::Text, make);
    let kind = FenceKind::of(fence);
    let is_shell = matches!(kind, FenceKind::Shell | FenceKind::Session);
    let is_lead = part.role == Role::Lead;
    let is_required = part.intro.is_requirement();
    let is_announced = part.intro == Intro::CommandsFollow;
    let holds_commands = fence_kind::holds_commands(fence);
    let is_only_shown =
        part.intro == Intro::Illustration || (matches!(part.role, Role::Example | Role::Advice) && !is_required);
    if is_lead && (is_shell || kind == FenceKind::Bare) && is_required && (holds_commands || is_announced) {
        script(BlockUse::RequiredCommand)
    } else if is_announced && (holds_commands || is_plain(fence) || is_for_another_shell(fence)) {
        script(BlockUse::PossibleCommand)
    } else if is_only_shown {
        BlockUse::Text
    } else if is_lead && is_shell {
        script(BlockUse::BareCommand)
    } else if holds_commands {
        script(BlockUse::PossibleCommand)
    } else if is_plain(fence) && fence_kind::has_pattern_signs(&fence.text) {
        BlockUse::Unused(Warning::unused_fence(fence.line, HOW_TO_MATCH))
    } else {
        BlockUse::Text
    }
}

/// Whether a fence is a script for a shell that Tiercel does not start.
fn is_for_another_shell(fence: &Fence) -> bool {
    matches!(fence.language.as_str(), "powershell" | "pwsh" | "ps1" | "cmd" | "bat" | "fish")
}

/// Whether a fence under a label such as "Pattern:" may be one to match. Longer code shows a design pattern.
fn may_be_pattern(fence: &Fence) -> bool {
    (is_plain(fence) && fence.text.lines().count() <= 3)
        || fence_kind::has_pattern_signs(&fence.text)
        || fence.text.contains("rule:")
}

/// The commands in a subheading such as "### `make` must pass". They are not run, and so get a warning.
fn of_heading<'a>(part: &Part<'_>) -> Vec<BlockUse<'a>> {
    let as_possible = |used| match used {
        BlockUse::RequiredCommand(script) | BlockUse::PossibleCommand(script) => {
            Some(BlockUse::PossibleCommand(script))
        }
        _ => None,
    };
    commands_in_heading(part.written, part.block.line, "").into_iter().filter_map(as_possible).collect()
}

/// The commands that a heading speaks of, with their conditions. Its check runs in the folder `root`.
pub(super) fn commands_in_heading<'a>(written: &str, line: usize, root: &str) -> Vec<BlockUse<'a>> {
    let title = written.lines().next().unwrap_or_default().trim().trim_matches('#').trim();
    let blocks = if title.contains('`') { markdown::blocks(title, 0) } else { Vec::new() };
    let Some(BlockKind::Prose(inlines)) = blocks.first().map(|block| &block.kind) else { return Vec::new() };
    let paragraph = Paragraph::new(inlines);
    let mut commands = paragraph.commands(Intro::None);
    commands.retain(|(code, certainty)| *certainty != Certainty::Ambiguous || CodeKind::of(code) <= CodeKind::Words);
    let used = |(code, certainty): &(&str, Certainty)| {
        let script = paragraph.script(code, line, root);
        if *certainty == Certainty::Required {
            BlockUse::RequiredCommand(script)
        } else {
            BlockUse::PossibleCommand(script)
        }
    };
    let qualifiers = if commands.is_empty() { Vec::new() } else { paragraph.qualifiers(&commands) };
    commands.iter().map(used).chain(qualifiers.into_iter().map(|words| BlockUse::Qualifier(line, words))).collect()
}

/// The uses of a paragraph, in a check that runs in the folder `root`.
fn of_prose<'a>(part: &Part<'_>, paragraph: &Paragraph<'_>, root: &str) -> Vec<BlockUse<'a>> {
    if let Some(used) = of_lone_code(part, paragraph, root) {
        return vec![used];
    }
    let mut uses = Vec::from_iter(stray_heading(part).map(BlockUse::Unused));
    let is_under_run = matches!(part.role, Role::Under(Directive::Run, _));
    let is_listed = is_under_run && part.is_list_item() && part.intro == Intro::None;
    let commands = paragraph.commands(if is_listed { Intro::OutcomeRequired } else { part.intro });
    if !matches!(part.role, Role::Example | Role::Advice) {
        uses.extend(of_other_requirements(part, paragraph, &commands));
    }
    for (code, certainty) in commands {
        let script = || paragraph.script(code, part.line_of(code), root);
        uses.push(match (part.role, certainty) {
            (Role::Advice | Role::Under(Directive::Fix, _), Certainty::Required) => BlockUse::PossibleCommand(script()),
            (Role::Example, _) => BlockUse::PossibleCommand(script()),
            (Role::Advice | Role::Under(Directive::Fix, _), _) => BlockUse::Text,
            (Role::Other, _) | (_, Certainty::Ambiguous) => BlockUse::PossibleCommand(script()),
            (Role::Lead | Role::Under(..), Certainty::Required) => BlockUse::RequiredCommand(script()),
            (Role::Lead, Certainty::Imperative) => BlockUse::BareCommand(script()),
            (Role::Under(..), Certainty::Imperative) if is_under_run => BlockUse::RequiredCommand(script()),
            (Role::Under(..), Certainty::Imperative) => BlockUse::PossibleCommand(script()),
        });
    }
    uses
}

/// The use of a paragraph that is only a code span, where its place gives it one.
fn of_lone_code<'a>(part: &Part<'_>, paragraph: &Paragraph<'_>, root: &str) -> Option<BlockUse<'a>> {
    let code = paragraph.lone_code()?;
    let line = part.line_of(code);
    match part.role {
        Role::Under(Directive::Run, spelling) if part.intro != Intro::Illustration => {
            Some(BlockUse::RunScript(Script::quoted(code, line), spelling))
        }
        Role::Under(Directive::Fix, Spelling::Exact) if !part.is_list_item() => {
            Some(BlockUse::FixCommand(Script::quoted(code, line)))
        }
        Role::Under(Directive::Pattern, spelling)
            if part.intro != Intro::Illustration
                && (spelling == Spelling::Exact || fence_kind::has_pattern_signs(code)) =>
        {
            Some(BlockUse::Unused(Warning::new(part.block.line, "this code is read as prose", HOW_TO_MATCH)))
        }
        Role::Lead | Role::Other if part.intro == Intro::None && CodeKind::of(code) == CodeKind::Command => {
            Some(BlockUse::PossibleCommand(paragraph.script(code, line, root)))
        }
        _ => None,
    }
}

/// What a paragraph requires beside the `commands` in its ticks: commands with no name or no ticks, and conditions.
fn of_other_requirements<'a>(
    part: &Part<'_>,
    paragraph: &Paragraph<'_>,
    commands: &[(&str, Certainty)],
) -> Vec<BlockUse<'a>> {
    let line = part.block.line;
    let unquoted = paragraph.unquoted_commands();
    let mut uses = Vec::new();
    if commands.is_empty() && unquoted.is_empty() && paragraph.requires_unnamed_command() {
        uses.push(BlockUse::UnnamedCommand(line));
    }
    if !matches!(part.role, Role::Under(Directive::Fix, _)) {
        uses.extend(unquoted.iter().map(|command| BlockUse::UnquotedCommand(Script::quoted(command, line))));
    }
    let introduces_commands =
        commands.is_empty() && paragraph.intro().is_requirement() && part.written.trim_end().ends_with(':');
    if introduces_commands || commands.iter().any(|(_, certainty)| *certainty != Certainty::Ambiguous) {
        uses.extend(paragraph.qualifiers(commands).into_iter().map(|words| BlockUse::Qualifier(line, words)));
    }
    uses
}

/// Warns of a line that Markdown does not take for a heading, for want of a space or because it is indented under a
/// list.
fn stray_heading(part: &Part<'_>) -> Option<Warning> {
    let is_stray = |line: &str| {
        let title = line.trim().strip_prefix("##").filter(|title| !title.starts_with('#'));
        title.is_some_and(|title| title.contains(char::is_alphabetic) && Directive::named(title).is_none())
    };
    let line = part.block.line + part.written.lines().position(is_stray)?;
    Some(Warning::new(line, "this line is no heading, so it starts no check", "start the line with `##` and a space"))
}

/// The uses of a quote, a table, indented code or HTML. Nothing in one is run, but indented code under `### Run`.
fn of_aside<'a>(part: &Part<'_>) -> Vec<BlockUse<'a>> {
    let line = part.block.line;
    let is_indented = (part.written.starts_with("    ") || part.written.starts_with('\t'))
        && !part.written.trim_start().starts_with(['>', '|', '<']);
    let inner = inner_text(part.written);
    let is_code = is_indented && !inner.contains("```") && !inner.contains("~~~") && !inner.contains("## ");
    let code = Fence { language: String::new(), arguments: Vec::new(), text: inner, line: line - 1, closed: true };
    if is_code {
        match of_fence(part, &code) {
            BlockUse::RunScript(script, spelling) => return vec![BlockUse::RunScript(script, spelling)],
            BlockUse::RequiredCommand(script) => return vec![BlockUse::RequiredCommand(script)],
            BlockUse::BareCommand(script) | BlockUse::PossibleCommand(script) => {
                return vec![BlockUse::PossibleCommand(script)];
            }
            BlockUse::Fence(found) if !found.directive.takes_patterns() => return Vec::new(),
            BlockUse::Text => {}
            _ => {
                return vec![BlockUse::Unused(Warning::new(line, "this indented code is read as prose", HOW_TO_MATCH))];
            }
        }
    }
    if part.intro == Intro::Illustration {
        return Vec::new();
    }
    let is_shown = matches!(part.role, Role::Example | Role::Advice);
    let blocks = markdown::blocks(&code.text, 0);
    let role = if is_shown { Role::Example } else { part.role };
    let parts = outline(&code.text, &blocks, role);
    let inside = parts.iter().filter(|inner| !matches!(inner.block.kind, BlockKind::Aside)).flat_map(uses);
    let message = "this is not used, since it stands in a quote, a table, HTML or indented text";
    let help = "move it out of there, with a blank line above it";
    let lines = inside.filter_map(|used| used.line());
    lines.map(|inner| BlockUse::Unused(Warning::new(line + inner - 1, message, help))).collect()
}

/// An aside's lines without their indentation, quote marks, tags and bars.
fn inner_text(written: &str) -> String {
    text::static_regex!(TAG, r"</?[a-zA-Z][^<>]*>");
    let is_html = written.trim_start().starts_with('<');
    let is_table =
        written.lines().nth(1).is_some_and(|rule| rule.contains('|') && !rule.contains(char::is_alphanumeric));
    let bare = |line: &str| {
        let line = line.trim_start_matches([' ', '\t', '>']);
        if is_html {
            TAG.replace_all(&line.replace("<code>", "`").replace("</code>", "`"), "").into_owned()
        } else if is_table {
            // Each row is read as an item of a list.
            format!("- {}", line.trim_matches(['|', ' ']).replace('|', " "))
        } else {
            line.to_owned()
        }
    };
    written.lines().map(bare).collect::<Vec<_>>().join("\n")
}
