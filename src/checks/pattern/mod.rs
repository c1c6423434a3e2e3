//! Compiles the fences under `### Pattern`, `### Require`, `### Except` and `### Fix`.

mod expression;
mod fix;
mod replacement;
mod rule_text;
mod slips;

pub use expression::Expression;
use expression::LineBreak;

use crate::domain::{Problem, Result, SourceFile};
use crate::markdown::Fence;
use crate::syntax::{self, BadRule, Flaw, Rule};
use crate::text;

#[derive(Default)]
pub struct Patterns {
    pub expressions: Vec<Expression>,
    pub rules: Vec<Rule>,
    /// A match that overlaps a match of one of these is no finding.
    pub exceptions: Vec<Expression>,
    /// Each of these has to match.
    pub required: Vec<Expression>,
    pub required_rules: Vec<Rule>,
    /// The name by which an `ast-grep-ignore` comment silences it.
    pub suppressed_as: Option<String>,
}

impl Patterns {
    /// `None` where no fence holds a pattern.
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
                "ast-grep" => compiled.rules.extend(rules(file, fence, fix, warnings)?),
                _ => refuse_near_miss(file, fence)?,
            }
        }
        for fence in required {
            match fence.language.as_str() {
                "regex" => {
                    compiled.required.extend(expression::compile(file, fence, LineBreak::AsWritten, None, warnings)?)
                }
                "ast-grep" => compiled.required_rules.extend(rules(file, fence, None, warnings)?),
                "" => {}
                _ => refuse_near_miss(file, fence)?,
            }
        }
        if compiled.expressions.len() + compiled.rules.len() + compiled.required.len() + compiled.required_rules.len()
            == 0
        {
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
        if let Some(fix) = fix {
            fix::give(&mut compiled, file, fix, warnings);
        }
        Ok(Some(compiled))
    }
}

fn refuse_near_miss(file: &SourceFile, fence: &Fence) -> Result<()> {
    let language = fence.language.as_str();
    if matches!(language, "" | "re" | "sg" | "grep") || text::nearest(language, ["regex", "ast-grep"]).is_some() {
        let help = "open the fence with ```regex, ```ast-grep LANGUAGE, or ```ast-grep for a YAML rule";
        return Err(file.problem(fence.line, "", "this fence does not say what kind of pattern it holds", help));
    }
    Ok(())
}

fn text_of(fence: &Fence) -> &str {
    let text = fence.text.strip_suffix('\n').unwrap_or(&fence.text);
    text.strip_suffix('\r').unwrap_or(text)
}

/// The line of the fence on which `text` starts, or else the fence's first.
fn line_in(fence: &Fence, text: &str) -> usize {
    let start = text.trim().lines().next().unwrap_or_default();
    fence.line + 1 + fence.text.lines().position(|line| line.contains(start)).unwrap_or(0)
}

fn rules(file: &SourceFile, fence: &Fence, fix: Option<&Fence>, warnings: &mut Vec<String>) -> Result<Vec<Rule>> {
    let rules = compile_rules(file, fence, fix.map(text_of), warnings)?;
    let is_fatal = |flaw: &Flaw| matches!(flaw, Flaw::Pattern { is_fatal: true, .. });
    let can_match = rules.iter().any(|rule| !rule.flaws.iter().any(is_fatal));
    for flaw in rules.iter().flat_map(|rule| &rule.flaws) {
        let line = match (flaw, fix) {
            (Flaw::UnknownVariable(name), Some(fix)) if fix.text.contains(name) => line_in(fix, name),
            (Flaw::UnknownVariable(text) | Flaw::Pattern { text, .. }, _) => line_in(fence, text),
        };
        let problem = problem_of(flaw, file, line);
        if is_fatal(flaw) && !can_match {
            return Err(problem);
        }
        warnings.extend(Some(problem.to_string()).filter(|warning| !warnings.contains(warning)));
    }
    Ok(rules)
}

pub(super) fn problem_of(flaw: &Flaw, file: &SourceFile, line: usize) -> Problem {
    match flaw {
        Flaw::Pattern { cause, help, is_fatal: true, .. } => {
            file.problem(line, "", format!("invalid ast-grep pattern: {cause}"), *help)
        }
        Flaw::Pattern { cause, help, .. } => {
            file.problem(line, "", format!("this ast-grep pattern may never match: {cause}"), *help)
        }
        Flaw::UnknownVariable(name) => {
            let message = format!("the pattern has no variable `{name}`, so this fix is not used");
            file.problem(line, name, message, "use only the pattern's own `$NAME` and `$$$NAME`")
        }
    }
}

fn compile_rules(file: &SourceFile, fence: &Fence, fix: Option<&str>, warnings: &mut Vec<String>) -> Result<Vec<Rule>> {
    let invalid = |what: &str, bad: BadRule, help: &str| {
        let line = fence.line + bad.line.clamp(1, fence.text.lines().count().max(1));
        file.problem(line, "", format!("invalid ast-grep {what}: {}", bad.cause), bad.help.unwrap_or(help))
    };
    if fence.arguments.is_empty() {
        let help = "a plain `ast-grep` fence holds a YAML rule with `language` and `rule`; for one pattern, open it with ```ast-grep LANGUAGE";
        return Rule::from_yaml(&fence.text, fix).map_err(|bad| invalid("rule", bad, help));
    }
    let mut rules = Vec::new();
    for name in &fence.arguments {
        let language = syntax::language_named(name.trim_end_matches(',')).ok_or_else(|| {
            let known = syntax::language_names();
            let help =
                text::suggest(name, known.iter().map(String::as_str), &format!("use one of {}", known.join(", ")));
            file.problem(fence.line, name, format!("ast-grep has no language `{name}`"), help)
        })?;
        match rule_text::completed(&fence.text, language).map(|yaml| Rule::from_yaml(&yaml, fix)) {
            Some(Ok(whole)) => {
                rules.extend(whole);
                continue;
            }
            Some(Err(bad)) => {
                let message = format!("this is matched as code, since it is no valid YAML rule: {}", bad.cause);
                let help = "write only the code, or a rule with `language` and `rule` in a plain `ast-grep` fence";
                warnings.push(file.problem(fence.line + 1, "", message, help).to_string());
            }
            None => {}
        }
        let help = "write one whole expression or statement, with `$NAME` for a node and `$$$NAME` for several";
        rules
            .extend(Rule::from_pattern(fence.text.trim(), language, fix).map_err(|bad| invalid("pattern", bad, help))?);
    }
    Ok(rules)
}
