//! Sorts the uses of all the blocks of a check by kind.

use super::body::{self, BlockUse, DirectiveFence};
use super::fence_kind::FenceKind;
use super::outline::{Part, Role, Spelling};
use super::prose::{Intro, Qualifier};
use super::shell_fence;
use crate::checks::Script;
use crate::checks::directive::Directive;
use crate::checks::warning::Warning;
use crate::markdown::BlockKind;

/// All that the blocks of one check offer, in the order of the text. `BlockUse` says what each kind is.
#[derive(Default)]
pub(super) struct Collected<'a> {
    pub run_scripts: Vec<Script>,
    pub required: Vec<Script>,
    pub bare: Vec<Script>,
    pub possible: Vec<Script>,
    pub unquoted: Vec<Script>,
    pub fix_commands: Vec<Script>,
    /// The fences under `### Pattern`, `### Require` and `### Except`.
    pub pattern_fences: Vec<DirectiveFence<'a>>,
    pub fix_fences: Vec<DirectiveFence<'a>>,
    pub format_fences: Vec<DirectiveFence<'a>>,
    /// Each with its line.
    pub qualifiers: Vec<(usize, Qualifier)>,
    /// The lines that require a command and name none.
    pub unnamed_lines: Vec<usize>,
    /// The line of the first rule in words that only a model could judge.
    pub first_prose_rule: Option<usize>,
}

impl<'a> Collected<'a> {
    /// Collects the uses `in_title` and those of `parts`, for a check that runs in the folder `root`.
    pub fn from_parts(
        in_title: Vec<BlockUse<'a>>,
        parts: &[Part<'a>],
        root: &str,
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let mut collected = Self::default();
        for used in in_title {
            collected.add(used, warnings);
        }
        for (index, part) in parts.iter().enumerate() {
            let uses = body::uses_in(part, root);
            if collected.first_prose_rule.is_none() && is_prose_rule(part, index, &uses) {
                collected.first_prose_rule = Some(part.block.line);
            }
            if part.role == Role::Lead && part.paragraph.as_ref().is_some_and(|words| words.retracts_command_above()) {
                collected.retract_last_required();
            }
            for used in uses {
                match used {
                    BlockUse::RunScript(script, spelling) if is_output(part, &collected.run_scripts) => {
                        if spelling == Spelling::Exact && part.intro != Intro::Illustration {
                            collected.possible.push(script);
                        }
                    }
                    used => collected.add(used, warnings),
                }
            }
        }
        collected
    }

    /// Whether a pattern stands under a `### Pattern` or `### Require` that is spelt exactly.
    pub fn has_exact_pattern(&self) -> bool {
        self.pattern_fences.iter().any(|found| {
            found.directive != Directive::Except
                && found.spelling == Spelling::Exact
                && FenceKind::of(found.fence) == FenceKind::Pattern
        })
    }

    /// Puts one use in the list for its kind.
    fn add(&mut self, used: BlockUse<'a>, warnings: &mut Vec<Warning>) {
        match used {
            BlockUse::Text => {}
            BlockUse::RunScript(script, _) => self.run_scripts.push(script),
            BlockUse::RequiredCommand(script) => self.required.push(script),
            BlockUse::BareCommand(script) => self.bare.push(script),
            BlockUse::FixCommand(script) => self.fix_commands.push(script),
            BlockUse::Fence(found) => match found.directive {
                Directive::Format => self.format_fences.push(found),
                Directive::Fix => self.fix_fences.push(found),
                _ => self.pattern_fences.push(found),
            },
            BlockUse::PossibleCommand(script) => self.possible.push(script),
            BlockUse::UnnamedCommand(line) => self.unnamed_lines.push(line),
            BlockUse::UnquotedCommand(script) => self.unquoted.push(script),
            BlockUse::Qualifier(line, words) => self.qualifiers.push((line, words)),
            BlockUse::Unused(warning) => warnings.push(warning),
        }
    }

    /// Makes the required commands of the latest line that has any merely possible.
    fn retract_last_required(&mut self) {
        let last_line = self.required.last().map(|script| script.line(0));
        self.possible.extend(self.required.extract_if(.., |script| Some(script.line(0)) == last_line));
    }
}

/// Whether `part` is a `console` fence with no prompt after one of `scripts`, which may show what that prints.
fn is_output(part: &Part<'_>, scripts: &[Script]) -> bool {
    let BlockKind::Fence(fence) = &part.block.kind else { return false };
    !scripts.is_empty() && FenceKind::of(fence) == FenceKind::Session && !shell_fence::has_prompts(fence)
}

/// Whether the part at `index` lays down a rule of its own, beside the commands. The first only describes the check.
fn is_prose_rule(part: &Part<'_>, index: usize, uses: &[BlockUse<'_>]) -> bool {
    let (Some(paragraph), Role::Lead | Role::Other) = (&part.paragraph, part.role) else { return false };
    let is_text =
        uses.iter().all(|used| matches!(used, BlockUse::Text | BlockUse::UnnamedCommand(_) | BlockUse::Qualifier(..)))
            && part.intro != Intro::Illustration;
    let is_item = part.is_list_item() && part.role == Role::Lead && paragraph.intro() == Intro::None;
    let is_qualified = uses.iter().any(|used| matches!(used, BlockUse::Qualifier(..)));
    (!is_qualified && paragraph.adds_a_rule()) || (is_text && (is_item || (index > 0 && paragraph.is_a_rule())))
}
