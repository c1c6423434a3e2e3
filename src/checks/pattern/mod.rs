//! Compiles the fences under `### Pattern`, `### Require`, `### Except` and `### Fix`.

mod ast_grep;
mod dialects;
mod expression;
mod fence_text;
mod fix;
mod lints;
mod number;
mod replacement;
mod yaml_rule;

pub(super) use ast_grep::flaw_problem;
pub use expression::Expression;
pub use number::with_number;

use crate::domain::{Result, SourceFile};
use crate::markdown::Fence;
use crate::syntax::Rule;
use crate::text;
use expression::LineBreak;
use fence_text::text_of;

/// The compiled patterns of one check.
#[derive(Default)]
pub struct Patterns {
    /// The regular expressions that must not match.
    pub expressions: Vec<Expression>,
    /// The ast-grep rules that must not match.
    pub rules: Vec<Rule>,
    /// A match that overlaps a match of one of these is no finding.
    pub exceptions: Vec<Expression>,
    /// The regular expressions that each have to match.
    pub required: Vec<Expression>,
    /// The ast-grep rules that each have to match.
    pub required_rules: Vec<Rule>,
    /// The name by which an `ast-grep-ignore` comment silences it.
    pub suppressed_as: Option<String>,
}

impl Patterns {
    /// Compiles the fences that stand under each directive. `None` where no fence holds a pattern.
    pub(super) fn compile(
        file: &SourceFile,
        patterns: &[&Fence],
        required: &[&Fence],
        exceptions: &[&Fence],
        fix: Option<&Fence>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let mut compiled = Self::default();
        for fence in patterns {
            match fence.language.as_str() {
                "regex" => compiled.expressions.extend(expression::compile(
                    file,
                    fence,
                    LineBreak::Any,
                    fix.map(text_of),
                    warnings,
                )?),
                "ast-grep" => compiled.rules.extend(ast_grep::compile_fence(file, fence, fix, warnings)?),
                _ => refuse_near_miss(file, fence)?,
            }
        }
        for fence in required {
            match fence.language.as_str() {
                "regex" => {
                    compiled.required.extend(expression::compile(file, fence, LineBreak::AsWritten, None, warnings)?)
                }
                "ast-grep" => compiled.required_rules.extend(ast_grep::compile_fence(file, fence, None, warnings)?),
                "" => {}
                _ => refuse_near_miss(file, fence)?,
            }
        }
        if compiled.expressions.is_empty() && compiled.rules.is_empty() && !compiled.has_requirements() {
            return Ok(None);
        }
        for fence in exceptions {
            if fence.language != "regex" {
                return Err(file.problem(
                    fence.line,
                    "",
                    "`### Except` takes only regular expressions",
                    "open the fence with ```regex",
                ));
            }
            compiled.exceptions.extend(expression::compile(file, fence, LineBreak::Any, None, warnings)?);
        }
        let misplaced = |fence: &&&Fence| fence.language == "regex" && number::is_in(&fence.text);
        if compiled.expressions.iter().chain(&compiled.exceptions).any(|expression| expression.has_number)
            && let Some(fence) = patterns.iter().chain(exceptions).find(misplaced)
        {
            let help = "move it under `### Require`, or write `\\{` for a brace";
            return Err(file.problem(fence.line, "", "only a required expression can have `{{number}}`", help));
        }
        if let Some(fix) = fix {
            fix::attach(&mut compiled, file, fix, warnings);
        }
        Ok(Some(compiled))
    }

    /// Whether it has any pattern under `### Require`.
    pub(super) fn has_requirements(&self) -> bool {
        !self.required.is_empty() || !self.required_rules.is_empty()
    }

    /// Whether any of its patterns is an ast-grep rule.
    pub(super) fn uses_ast_grep(&self) -> bool {
        !self.rules.is_empty() || !self.required_rules.is_empty()
    }
}

/// Fails for a fence that names no language, or one that is nearly `regex` or `ast-grep`.
fn refuse_near_miss(file: &SourceFile, fence: &Fence) -> Result<()> {
    let language = fence.language.as_str();
    if matches!(language, "" | "re" | "sg" | "grep") || text::nearest(language, ["regex", "ast-grep"]).is_some() {
        let help = "open the fence with ```regex, ```ast-grep LANGUAGE, or ```ast-grep for a YAML rule";
        return Err(file.problem(fence.line, "", "this fence does not say what kind of pattern it holds", help));
    }
    Ok(())
}
