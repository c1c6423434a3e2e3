//! Decides which of the commands in a check's text are run, and warns of the others.

use super::body::{self, BlockUse, DirectiveFence, HOW_TO_RUN};
use super::code::{has_placeholder, is_checker, is_wrapper};
use super::fence_kind::FenceKind;
use super::outline::{Part, Role, Spelling};
use super::prose::wording;
use super::{exit_status, shell_fence};
use crate::checks::Script;
use crate::checks::directive::Directive;
use crate::checks::slug::slug;
use crate::checks::warning::Warning;
use crate::domain::{Result, SourceFile};
use crate::markdown::BlockKind;
use crate::text;

/// The scripts of a check: the one under `### Run`, and then each `required` command that it does not run already.
/// Those that it may run through a task runner are moved to `possible`.
pub(super) fn scripts(run: Vec<Script>, mut required: Vec<Script>, possible: &mut Vec<Script>) -> Vec<Script> {
    let run = run.into_iter().reduce(Script::followed_by);
    if let Some(run) = &run {
        // The script may hold the very command whose status says nothing.
        let lacks_rewrite =
            |command: &Script| command.rewritten.is_some() && run.text.lines().any(|line| line == command.text);
        required
            .retain(|command| !runs(run, command) || (lacks_rewrite(command) && exit_status::warnings(run).is_empty()));
        possible.extend(required.extract_if(.., |command| may_run(run, command)));
    }
    // Each runs by itself, unless one only prepares the shell for the others.
    let prepares = |command: &Script| {
        let first_word = command.text.split(' ').next().unwrap_or_default();
        matches!(first_word, "cd" | "export" | "source" | ".") && !command.text.contains(['&', ';', '\n'])
    };
    if required.iter().any(prepares) {
        required = Vec::from_iter(required.into_iter().reduce(Script::followed_by));
    }
    run.into_iter().chain(required).map(Script::into_rewritten).collect()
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
fn may_run(script: &Script, command: &Script) -> bool {
    !command.text.contains([' ', '/']) && script.text.lines().any(is_wrapper)
}

/// Whether the `bare` commands are the check: it says nothing else, and its `title` does not make them advice.
pub(super) fn are_the_whole_check(bare: &[Script], title: &str, parts: &[Part<'_>]) -> bool {
    says_nothing_else(parts) && !is_only_shown(title, bare)
}

/// Checks that each `Run` heading has one of `scripts` under it. Returns the line of the first that is spelt exactly.
pub(super) fn validate_run_headings<'s>(
    source: &SourceFile,
    parts: &[Part<'_>],
    scripts: impl Iterator<Item = &'s Script>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<usize>> {
    let lines: Vec<_> = scripts.map(|script| script.line(0)).collect();
    let headings: Vec<_> = parts.iter().filter(|part| matches!(part.block.kind, BlockKind::Heading { .. })).collect();
    let help = "put the command in a fence that opens with ```sh";
    let mut exact = None;
    for (index, heading) in headings.iter().enumerate() {
        let Role::Under(Directive::Run, spelling) = heading.role else { continue };
        let own = heading.block.line..headings.get(index + 1).map_or(usize::MAX, |next| next.block.line);
        let has_script = lines.iter().any(|line| own.contains(line));
        match spelling {
            Spelling::Exact if has_script => exact = exact.or(Some(own.start)),
            Spelling::Exact => {
                return Err(source.problem(own.start, "", "`### Run` has no shell fence under it", help));
            }
            Spelling::Loose if has_script => {}
            Spelling::Loose => warnings.push(Warning::new(own.start, "this heading has no shell fence under it", help)),
        }
    }
    Ok(exact)
}

/// The script that `--fix` runs: the shell `fences` under `### Fix`, or else the commands `quoted` there. A `### Fix`
/// of mere advice has none.
pub(super) fn fix_script(
    fences: &[DirectiveFence<'_>],
    quoted: Vec<Script>,
    warnings: &mut Vec<Warning>,
) -> Option<Script> {
    let mut scripts = Vec::new();
    for DirectiveFence { spelling, fence, .. } in fences {
        match (FenceKind::of(fence), spelling) {
            (FenceKind::Shell | FenceKind::Session | FenceKind::Bare, Spelling::Exact) => {
                scripts.extend(shell_fence::script_in(fence));
            }
            (FenceKind::Other | FenceKind::Bare, _) => {}
            _ => {
                let help = "for `--fix` to run it, put it in a `sh` fence under `### Fix`";
                warnings.push(Warning::new(fence.line, "this fence is not used as a fix", help));
            }
        }
    }
    let scripts = if scripts.is_empty() { quoted } else { scripts };
    scripts.into_iter().reduce(Script::followed_by)
}

/// The warning for a script that may be meant to run, and is not.
pub(super) fn not_run_warning(script: &Script) -> Option<Warning> {
    let is_code = |(text, _): &(&str, &usize)| !text.trim().is_empty() && !text.trim().starts_with('#');
    let (command, line) = script.text.lines().zip(&script.lines).find(is_code)?;
    // A file may well say how to run Tiercel itself.
    if command.starts_with("tiercel ") {
        return None;
    }
    let message = format!("{} is not run", text::code(&text::clip(command.trim(), 60)));
    let how = if has_placeholder(command) {
        format!("{HOW_TO_RUN}, with `\"$@\"` for the changed files")
    } else if let Some(rewritten) = &script.rewritten {
        format!("{HOW_TO_RUN}, as {}", text::code(rewritten))
    } else {
        HOW_TO_RUN.into()
    };
    Some(Warning::new(*line, message, format!("{how}; to only show it, put \"For example:\" before it")))
}

/// Whether a heading such as "Never run" or "How to deploy" says that the `scripts` under it are no check.
fn is_only_shown(title: &str, scripts: &[Script]) -> bool {
    let name = slug(title).replace('-', " ");
    let is_a_test = |line: &str| is_checker(line) || line.starts_with('!') || line.contains("exit");
    let all_test = scripts.iter().all(|script| script.text.lines().any(is_a_test));
    wording::forbids_running(&name) || (wording::heads_advice(&name) && !all_test)
}

/// Whether the check holds only shell fences or "Run `x`.", with what `### Format` and `### Fix` add to a command.
fn says_nothing_else(parts: &[Part<'_>]) -> bool {
    parts.iter().all(|part| match part.role {
        Role::Under(Directive::Format | Directive::Fix, Spelling::Exact) => true,
        _ => {
            part.paragraph.as_ref().is_none_or(|paragraph| paragraph.is_one_sentence())
                && body::uses(part)
                    .iter()
                    .all(|used| matches!(used, BlockUse::BareCommand(_) | BlockUse::Qualifier(..)))
        }
    })
}
