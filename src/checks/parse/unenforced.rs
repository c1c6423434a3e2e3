//! Warnings for what a command or a pattern check says and does not do. No model reads such a check.

use super::code::CodeKind;
use super::outline::{Part, Role, Spelling, heading_level};
use super::prose::{Intro, Qualifier};
use crate::checks::directive::Directive;
use crate::checks::settings::near_misses::HOW_TO_FLAG;
use crate::checks::warning::Warning;
use crate::checks::word_list::has_word;
use crate::checks::{Check, Patterns, Script, Written};
use crate::domain::Kind;
use crate::markdown::BlockKind;
use crate::{syntax, text};

/// Warns of conditions in prose, each with its line, that its commands do not meet. `required` are the commands that
/// prose requires, which run in the folder `root`.
pub(super) fn unmet_qualifiers(qualifiers: &[(usize, Qualifier)], required: &[Script], root: &str) -> Vec<Warning> {
    let warning = |(line, qualifier): &(usize, Qualifier)| {
        let first = required.iter().find(|script| script.line(0) >= *line)?;
        let own = || required.iter().filter(|script| script.line(0) == first.line(0));
        let is_met = qualifier.is_met_by(root) || own().any(|script| qualifier.is_met_by(&script.text));
        let message = format!("\"{}\" is not checked, since only the command is run", text::clip(&qualifier.words, 60));
        let help = "write a command that does all of it, in a `sh` fence under `### Run`";
        (!is_met).then(|| Warning::new(*line, message, help))
    };
    qualifiers.iter().filter_map(warning).collect()
}

/// Warns of each `### Except` that holds only words. `used` are the fences that are matched.
pub(super) fn exceptions_in_prose(parts: &[Part<'_>], used: &[Written]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for section in parts.chunk_by(|_, next| heading_level(next.block).is_none()) {
        let is_exception =
            heading_level(section[0].block).is_some() && matches!(section[0].role, Role::Under(Directive::Except, _));
        let is_only_prose = section.len() > 1 && section[1..].iter().all(|part| part.paragraph.is_some());
        if is_exception
            && is_only_prose
            && lines_under(Directive::Except, used).all(|line| line < section[0].block.line)
        {
            let help = "write `paths: !GLOB` for files, or a `regex` fence here for what a pattern may match";
            warnings.push(Warning::new(section[1].block.line, "an exception in words excepts nothing", help));
        }
    }
    warnings
}

/// Warns of each exception that seems to be for only some of the patterns, though it holds for all of them.
pub(super) fn shared_exceptions(parts: &[Part<'_>], used: &[Written]) -> Vec<Warning> {
    // Each heading that is no directive may be a rule's name.
    let rule_headings: Vec<_> = parts
        .iter()
        .filter(|part| heading_level(part.block).is_some() && !matches!(part.role, Role::Under(..) | Role::Example))
        .map(|part| part.block.line)
        .collect();
    let rule_of = |line: usize| rule_headings.partition_point(|heading| *heading < line);
    let mut warnings = Vec::new();
    for exception in lines_under(Directive::Except, used) {
        let (own, of_other_rules): (Vec<_>, Vec<_>) =
            lines_under(Directive::Pattern, used).partition(|line| rule_of(*line) == rule_of(exception));
        let also_affected = if !own.is_empty() && !of_other_rules.is_empty() {
            of_other_rules.first()
        } else if own.iter().any(|line| *line < exception) {
            own.iter().find(|line| **line > exception)
        } else {
            None
        };
        if let Some(line) = also_affected {
            let message =
                format!("this exception also holds for the pattern on line {line}, since only `##` starts a check");
            let help = "give each rule a `## heading`, or put all patterns and then the exceptions under one";
            warnings.push(Warning::new(exception, message, help));
        }
    }
    warnings
}

/// The lines of those `fences` that stand under `directive`.
fn lines_under(directive: Directive, fences: &[Written]) -> impl Iterator<Item = usize> {
    fences.iter().filter(move |fence| fence.is_under(directive)).map(|fence| fence.line)
}

/// Warns of a rule in words that stands below a script or the patterns and is about something else. `methods` are the
/// line and the text of each of those.
pub(super) fn unjudged_rule(parts: &[Part<'_>], methods: &[(usize, &str)]) -> Option<Warning> {
    const EXPLAINS: &str = "why rationale reason reasons background context note notes references see details \
        description motivation message instead alternative alternatives how what";
    let first = methods.iter().map(|(line, _)| *line).min()?;
    let known: String = methods.iter().flat_map(|(_, text)| [*text, "\n"]).collect();
    let sections = parts.chunk_by(|_, next| heading_level(next.block).is_none());
    let is_rule = |part: &&Part<'_>| {
        matches!(part.role, Role::Other | Role::Under(Directive::Run, _))
            && part.block.line > first
            && part.intro != Intro::Illustration
            && part.paragraph.as_ref().is_some_and(|paragraph| paragraph.has_rule_beyond(&known))
    };
    let rule =
        sections.filter(|section| !has_word(&section[0].written.to_lowercase(), EXPLAINS)).flatten().find(is_rule)?;
    let help = "give it a `## heading` of its own; if it only explains, put it in the check's first paragraph";
    Some(Warning::new(rule.block.line, "no model judges this rule, since its check has a command or a pattern", help))
}

/// Warns of a heading or a sentence that asks for any letter case, where no expression has the flag.
pub(super) fn letter_case_in_prose(parts: &[Part<'_>]) -> Option<Warning> {
    const PHRASES: [&str; 5] = ["case insensitive", "ignore case", "ignoring case", "any case", "any letter case"];
    let asks = |part: &&Part<'_>| {
        let words = part.written.to_lowercase().replace('-', " ");
        let is_fence = matches!(part.block.kind, BlockKind::Fence(_));
        matches!(part.role, Role::Under(directive, _) if directive.takes_patterns())
            && !is_fence
            && PHRASES.iter().any(|phrase| words.contains(phrase))
    };
    let has_flag = |part: &Part<'_>| match &part.block.kind {
        BlockKind::Fence(fence) if fence.language == "regex" => {
            !fence.arguments.is_empty() || ["(?i", "/i", "/gi"].iter().any(|flag| fence.text.contains(flag))
        }
        _ => false,
    };
    if parts.iter().any(has_flag) {
        return None;
    }
    let asking = parts.iter().find(asks)?;
    Some(Warning::new(asking.block.line, "these words do not make a pattern ignore case", HOW_TO_FLAG))
}

/// Warns of code in a sentence under `### Fix`, for a check of this `kind` that has no fix.
pub(super) fn fix_in_prose(parts: &[Part<'_>], kind: Kind) -> Option<Warning> {
    parts.iter().filter(|part| part.role == Role::Under(Directive::Fix, Spelling::Exact)).find_map(|part| {
        let paragraph = part.paragraph.as_ref()?;
        let command = paragraph.codes().iter().copied().find(|code| CodeKind::of(code) == CodeKind::Command);
        let code = command.or(paragraph.lone_code())?;
        let how = if kind == Kind::Command {
            "to run it, put it in a `sh` fence"
        } else {
            "a pattern's fix is its replacement, in a fence"
        };
        let message = format!("{} is not used by `--fix`", text::code(&text::clip(code, 60)));
        Some(Warning::new(part.line_of(code), message, format!("{how}; for advice, write `### How to fix`")))
    })
}

/// Warns of paths that hold only files of other languages than the patterns'.
pub(super) fn language_mismatch(check: &Check, patterns: &Patterns) -> Option<Warning> {
    let globs: Vec<_> = check.settings.paths.written().iter().filter(|glob| !glob.starts_with('!')).collect();
    if !patterns.expressions.is_empty() || globs.is_empty() {
        return None;
    }
    let rule = patterns.rules.first()?;
    let may_read = |glob: &&String| patterns.rules.iter().any(|rule| syntax::may_hold(glob, rule.language()));
    let message = format!("its pattern is for {}, and its paths hold no such file", rule.language());
    let help = "mend the paths, or the language after `ast-grep`";
    (!globs.iter().any(may_read)).then(|| Warning::new(check.line, message, help))
}
