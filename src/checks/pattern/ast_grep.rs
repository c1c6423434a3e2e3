//! Compiles an `ast-grep` fence.

use super::fence_text::{line_in, text_of};
use super::yaml_rule;
use crate::domain::{Problem, Result, SourceFile};
use crate::markdown::Fence;
use crate::syntax::{self, Flaw, Rule, RuleError};
use crate::text;

/// Compiles an `ast-grep` fence. A flaw in it is an error only if none of its rules can match.
pub(super) fn compile_fence(
    file: &SourceFile,
    fence: &Fence,
    fix: Option<&Fence>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Rule>> {
    let rules = parse_rules(file, fence, fix.map(text_of), warnings)?;
    let is_fatal = |flaw: &Flaw| matches!(flaw, Flaw::Pattern { is_fatal: true, .. });
    let can_match = rules.iter().any(|rule| !rule.flaws.iter().any(is_fatal));
    for flaw in rules.iter().flat_map(|rule| &rule.flaws) {
        let line = match (flaw, fix) {
            (Flaw::UnknownVariable(name), Some(fix)) if fix.text.contains(name) => line_in(fix, name),
            (Flaw::UnknownVariable(text) | Flaw::Pattern { text, .. }, _) => line_in(fence, text),
        };
        let problem = flaw_problem(flaw, file, line);
        if is_fatal(flaw) && !can_match {
            return Err(problem);
        }
        let warning = problem.to_string();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    Ok(rules)
}

/// The message for a flaw of a rule on `line`.
pub(in crate::checks) fn flaw_problem(flaw: &Flaw, file: &SourceFile, line: usize) -> Problem {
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

/// Parses a fence as YAML rules, or as a piece of code in each language that it names.
fn parse_rules(file: &SourceFile, fence: &Fence, fix: Option<&str>, warnings: &mut Vec<String>) -> Result<Vec<Rule>> {
    let invalid = |what: &str, bad: RuleError, help: &str| {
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
        match yaml_rule::complete_rules(&fence.text, language).map(|yaml| Rule::from_yaml(&yaml, fix)) {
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
