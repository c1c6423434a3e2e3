//! Reads the blocks of a check. Each becomes a command, a pattern, an example or prose, or else gets a warning.

use super::code::{Code, is_wrapper};
use super::orders::{Force, Intro, Paragraph, Qualifier};
use super::outline::{Directive, Part, Role, Spelling, outline};
use super::shell::{self, FenceKind, is_plain};
use crate::checks::Script;
use crate::checks::warning::Warning;
use crate::markdown::{self, BlockKind, Fence};
use crate::text;

pub(super) const HOW_TO_RUN: &str = "to run it, put it in a `sh` fence under `### Run`";
const HOW_TO_MATCH: &str = "to match it, put it in a `regex` or `ast-grep` fence under `### Pattern`";

/// What one block, or one command in it, comes to.
pub(super) enum Use<'a> {
    /// Shown to the model and by `tiercel list`, or tried by `tiercel test`.
    Text,
    /// A part of the script under `### Run`.
    Run(Script, Spelling),
    /// A command that prose orders.
    Order(Script),
    /// A shell fence or "Run `x`." in the lead, which is a command if it is all that a gate check says.
    Bare(Script),
    /// A command in ticks under `### Fix`.
    Fix(Script),
    /// A fence under any other directive.
    Fence(Directive, Spelling, &'a Fence),
    /// A command that may be meant to run, and is not.
    Doubt(Script),
    /// A demand for a run that names no command. It matters unless the check runs one.
    Unnamed(usize),
    /// A command that prose orders without ticks, in lower case.
    Unticked(Script),
    /// Words of an order on this line that go beyond its command.
    Qualifier(usize, Qualifier),
    Unused(Warning),
}

/// There is at least one use for each part.
pub(super) fn uses<'a>(part: &Part<'a>) -> Vec<Use<'a>> {
    uses_in(part, "")
}

/// The same for a check that runs in the folder `root`.
pub(super) fn uses_in<'a>(part: &Part<'a>, root: &str) -> Vec<Use<'a>> {
    let uses = match (&part.block.kind, &part.paragraph) {
        (BlockKind::Fence(fence), _) => vec![of_fence(part, fence)],
        (BlockKind::Heading { .. }, _) => of_heading(part),
        (BlockKind::Prose(_), Some(paragraph)) => of_prose(part, paragraph, root),
        (BlockKind::Prose(_) | BlockKind::Aside, _) => of_aside(part),
    };
    if uses.is_empty() { vec![Use::Text] } else { uses }
}

impl Use<'_> {
    /// Where it stands, unless it is mere text.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Text | Self::Unnamed(_) | Self::Unticked(_) | Self::Qualifier(..) | Self::Fix(_) => None,
            Self::Run(script, _) | Self::Order(script) | Self::Bare(script) | Self::Doubt(script) => {
                Some(script.line(0))
            }
            Self::Fence(directive, _, fence) => {
                let is_pattern = matches!(FenceKind::of(fence), FenceKind::Pattern | FenceKind::NearlyPattern);
                ((is_pattern && directive.takes_patterns())
                    || (*directive == Directive::Pattern && may_be_pattern(fence)))
                .then_some(fence.line)
            }
            Self::Unused(warning) => Some(warning.line),
        }
    }
}

fn of_fence<'a>(part: &Part<'_>, fence: &'a Fence) -> Use<'a> {
    use FenceKind::{Bare, NearlyPattern, Other, Pattern, Session, Shell};
    let kind = FenceKind::of(fence);
    let unused = |message: &str, help: &str| Use::Unused(Warning::new(fence.line, message, help));
    let script = |make: &dyn Fn(Script) -> Use<'a>| shell::script_in(fence).map_or(Use::Text, make);
    let is_ordered = matches!(part.intro, Intro::Order | Intro::Requirement);
    let holds_commands = shell::holds_commands(fence);
    match (part.role, kind) {
        (Role::Under(Directive::Run, spelling), Shell | Bare | Session) => script(&|script| Use::Run(script, spelling)),
        (Role::Under(Directive::Run, _), Other) if part.intro == Intro::Mention => Use::Text,
        (Role::Under(Directive::Run, _), Other) => unused(
            "this fence is not run, since it is no shell script",
            "open it with ```sh, or put \"Output:\" above it",
        ),
        (Role::Under(directive @ (Directive::Fix | Directive::Format), spelling), _) if !is_ordered => {
            Use::Fence(directive, spelling, fence)
        }
        (Role::Under(directive, Spelling::Exact), Pattern | NearlyPattern | Bare | Other)
            if directive.takes_patterns() =>
        {
            Use::Fence(directive, Spelling::Exact, fence)
        }
        (Role::Under(directive, spelling), Pattern) if directive.takes_patterns() => {
            Use::Fence(directive, spelling, fence)
        }
        (Role::Example, Pattern | NearlyPattern) => unused(
            "this fence is an example, and is not matched",
            "to match it, put `### Pattern` above it; for an example, open it with ```text",
        ),
        (_, Pattern) => unused("this fence is read as prose", "to match it, put `### Pattern` above it"),
        (_, NearlyPattern) => unused("this fence is read as prose", HOW_TO_MATCH),
        (Role::Under(directive, _), Bare | Other) if directive.takes_patterns() && may_be_pattern(fence) => {
            unused("this fence is read as prose", HOW_TO_MATCH)
        }
        (Role::Lead, Shell | Session | Bare) if is_ordered && (holds_commands || part.intro == Intro::Order) => {
            script(&Use::Order)
        }
        _ if part.intro == Intro::Order && (holds_commands || is_plain(fence) || is_script(fence)) => {
            script(&Use::Doubt)
        }
        (Role::Example | Role::Advice, _) if !is_ordered => Use::Text,
        _ if part.intro == Intro::Mention => Use::Text,
        (Role::Lead, Shell | Session) => script(&Use::Bare),
        _ if holds_commands => script(&Use::Doubt),
        _ if is_plain(fence) && shell::has_pattern_signs(&fence.text) => {
            unused("this fence is read as prose", HOW_TO_MATCH)
        }
        _ => Use::Text,
    }
}

/// A script for a shell that Tiercel does not start.
fn is_script(fence: &Fence) -> bool {
    matches!(fence.language.as_str(), "powershell" | "pwsh" | "ps1" | "cmd" | "bat" | "fish")
}

/// Under a label such as "Pattern:", a longer piece of code shows a design pattern.
fn may_be_pattern(fence: &Fence) -> bool {
    (is_plain(fence) && fence.text.lines().count() <= 3)
        || shell::has_pattern_signs(&fence.text)
        || fence.text.contains("rule:")
}

/// A subheading that is itself an order: "### `make` must pass".
fn of_heading<'a>(part: &Part<'_>) -> Vec<Use<'a>> {
    let doubted = |used| match used {
        Use::Order(script) | Use::Doubt(script) => Some(Use::Doubt(script)),
        _ => None,
    };
    orders_in_heading(part.written, part.block.line, "").into_iter().filter_map(doubted).collect()
}

pub(super) fn orders_in_heading<'a>(written: &str, line: usize, root: &str) -> Vec<Use<'a>> {
    let title = written.lines().next().unwrap_or_default().trim().trim_matches('#').trim();
    let blocks = if title.contains('`') { markdown::blocks(title, 0) } else { Vec::new() };
    let Some(BlockKind::Prose(inlines)) = blocks.first().map(|block| &block.kind) else { return Vec::new() };
    let paragraph = Paragraph::new(inlines);
    let mut commands = paragraph.commands(Intro::None);
    commands.retain(|(code, force)| *force != Force::Doubt || Code::of(code) <= Code::Words);
    let used = |(code, force): &(&str, Force)| {
        let script = paragraph.script(code, line, root);
        if *force == Force::Order { Use::Order(script) } else { Use::Doubt(script) }
    };
    let qualifiers = if commands.is_empty() { Vec::new() } else { paragraph.qualifiers(&commands) };
    commands.iter().map(used).chain(qualifiers.into_iter().map(|words| Use::Qualifier(line, words))).collect()
}

fn of_prose<'a>(part: &Part<'_>, paragraph: &Paragraph<'_>, root: &str) -> Vec<Use<'a>> {
    let quoted = |code: &str| paragraph.script(code, part.line_of(code), root);
    let mut uses = Vec::from_iter(stray_heading(part).map(Use::Unused));
    match (part.role, paragraph.lone_code()) {
        (Role::Under(Directive::Run, spelling), Some(code)) if part.intro != Intro::Mention => {
            return vec![Use::Run(Script::quoted(code, part.line_of(code)), spelling)];
        }
        (Role::Under(Directive::Fix, spelling), Some(code)) if spelling == Spelling::Exact && !part.is_list_item() => {
            return vec![Use::Fix(Script::quoted(code, part.line_of(code)))];
        }
        (Role::Under(Directive::Pattern, spelling), Some(code))
            if part.intro != Intro::Mention && (spelling == Spelling::Exact || shell::has_pattern_signs(code)) =>
        {
            return vec![Use::Unused(Warning::new(part.block.line, "this code is read as prose", HOW_TO_MATCH))];
        }
        (Role::Lead | Role::Other, Some(code)) if part.intro == Intro::None && Code::of(code) == Code::Command => {
            return vec![Use::Doubt(quoted(code))];
        }
        _ => {}
    }
    let is_under_run = matches!(part.role, Role::Under(Directive::Run, _));
    let is_listed = is_under_run && part.is_list_item() && part.intro == Intro::None;
    let commands = paragraph.commands(if is_listed { Intro::Requirement } else { part.intro });
    if !matches!(part.role, Role::Example | Role::Advice) {
        let (line, unticked) = (part.block.line, paragraph.unticked());
        if commands.is_empty() && unticked.is_empty() && paragraph.orders_without_code() {
            uses.push(Use::Unnamed(line));
        }
        if !matches!(part.role, Role::Under(Directive::Fix, _)) {
            uses.extend(unticked.iter().map(|command| Use::Unticked(Script::quoted(command, line))));
        }
        let introduces = commands.is_empty() && matches!(paragraph.intro(), Intro::Order | Intro::Requirement);
        let is_followed = introduces && part.written.trim_end().ends_with(':');
        if is_followed || commands.iter().any(|(_, force)| *force != Force::Doubt) {
            uses.extend(paragraph.qualifiers(&commands).into_iter().map(|words| Use::Qualifier(line, words)));
        }
    }
    for (code, force) in commands {
        uses.push(match (part.role, force) {
            (Role::Advice | Role::Under(Directive::Fix, _), Force::Order) => Use::Doubt(quoted(code)),
            (Role::Example, _) => Use::Doubt(quoted(code)),
            (Role::Advice | Role::Under(Directive::Fix, _), _) => Use::Text,
            (Role::Other, _) | (_, Force::Doubt) => Use::Doubt(quoted(code)),
            (Role::Lead | Role::Under(..), Force::Order) => Use::Order(quoted(code)),
            (Role::Lead, Force::Imperative) => Use::Bare(quoted(code)),
            (Role::Under(..), Force::Imperative) if is_under_run => Use::Order(quoted(code)),
            (Role::Under(..), Force::Imperative) => Use::Doubt(quoted(code)),
        });
    }
    uses
}

/// A line that Markdown does not take for a heading, for want of a space or because it is indented under a list.
fn stray_heading(part: &Part<'_>) -> Option<Warning> {
    let is_stray = |line: &str| {
        let title = line.trim().strip_prefix("##").filter(|title| !title.starts_with('#'));
        title.is_some_and(|title| title.contains(char::is_alphabetic) && Directive::named(title).is_none())
    };
    let line = part.block.line + part.written.lines().position(is_stray)?;
    Some(Warning::new(line, "this line is no heading, so it starts no check", "start the line with `##` and a space"))
}

/// A quote, a table, indented code or HTML. Nothing in one is run, but indented code under `### Run`.
fn of_aside<'a>(part: &Part<'_>) -> Vec<Use<'a>> {
    let line = part.block.line;
    let is_indented = (part.written.starts_with("    ") || part.written.starts_with('\t'))
        && !part.written.trim_start().starts_with(['>', '|', '<']);
    let inner = inner_text(part.written);
    let is_code = is_indented && !inner.contains("```") && !inner.contains("~~~") && !inner.contains("## ");
    let code = Fence { language: String::new(), arguments: Vec::new(), text: inner, line: line - 1, closed: true };
    if is_code {
        match of_fence(part, &code) {
            Use::Run(script, spelling) => return vec![Use::Run(script, spelling)],
            Use::Order(script) => return vec![Use::Order(script)],
            Use::Bare(script) | Use::Doubt(script) => return vec![Use::Doubt(script)],
            Use::Fence(directive, ..) if !directive.takes_patterns() => return Vec::new(),
            Use::Text => {}
            _ => return vec![Use::Unused(Warning::new(line, "this indented code is read as prose", HOW_TO_MATCH))],
        }
    }
    let is_shown = part.intro == Intro::Mention || matches!(part.role, Role::Example | Role::Advice);
    let blocks = markdown::blocks(&code.text, 0);
    let role = if is_shown { Role::Example } else { part.role };
    let parts = outline(&code.text, &blocks, role);
    let inside = parts.iter().filter(|inner| !matches!(inner.block.kind, BlockKind::Aside)).flat_map(uses);
    let message = "this is not used, since it stands in a quote, a table, HTML or indented text";
    let help = "move it out of there, with a blank line above it";
    let lines = inside.filter_map(|used| used.line()).filter(|_| part.intro != Intro::Mention);
    lines.map(|inner| Use::Unused(Warning::new(line + inner - 1, message, help))).collect()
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

/// Whether `script` runs what prose calls `command`: `npx eslint .` runs `eslint`.
pub(super) fn runs(script: &Script, command: &Script) -> bool {
    let has_words = |line: &str, wanted: &str| {
        let mut words = line.split([' ', '\t', ';', '(', ')']);
        wanted.split_whitespace().all(|wanted| words.any(|word| word == wanted))
    };
    let lines = || script.text.lines().filter(|line| !line.trim_start().starts_with('#'));
    command.text.lines().all(|wanted| lines().any(|line| has_words(line, wanted)))
}

/// Whether `command` is a tool's bare name, which `script` may well call through a task runner.
pub(super) fn may_run(script: &Script, command: &Script) -> bool {
    !command.text.contains([' ', '/']) && script.text.lines().any(is_wrapper)
}
