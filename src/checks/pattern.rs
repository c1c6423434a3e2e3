//! Compiles the fences under `### Pattern`, `### Require`, `### Except` and `### Fix`.

use regex::{Regex, RegexBuilder};

use crate::domain::{Result, SourceFile};
use crate::markdown::Fence;
use crate::syntax::{self, BadRule, Rule};
use crate::text;

#[derive(Default)]
pub struct Patterns {
    pub expressions: Vec<Expression>,
    pub rules: Vec<Rule>,
    /// A match that overlaps a match of one of these is no finding.
    pub exceptions: Vec<Expression>,
    /// The replacement for a match of `expressions`.
    pub fix: Option<String>,
    /// Each of these has to match.
    pub required: Vec<Expression>,
    pub required_rules: Vec<Rule>,
    /// The name by which an `ast-grep-ignore` comment silences it.
    pub suppressed_as: Option<String>,
}

#[derive(Clone)]
pub struct Expression {
    pub regex: Regex,
    /// Whether it is matched against the whole file, not against each line.
    pub spans_lines: bool,
}

impl Patterns {
    /// `None` where no fence holds a pattern.
    pub(super) fn compile(
        file: &SourceFile,
        patterns: &[&Fence],
        required: &[&Fence],
        exceptions: &[&Fence],
        fix: Option<&Fence>,
    ) -> Result<Option<Self>> {
        let fix = fix.map(|fence| fence.text.strip_suffix('\n').unwrap_or(&fence.text));
        let mut compiled = Self { fix: fix.map(str::to_owned), ..Self::default() };
        for fence in patterns {
            match fence.language.as_str() {
                "regex" => compiled.expressions.extend(expressions(file, fence)?),
                "ast-grep" => compiled.rules.extend(rules(file, fence, fix)?),
                _ => refuse_near_miss(file, fence)?,
            }
        }
        for fence in required {
            match fence.language.as_str() {
                "regex" => compiled.required.extend(expressions(file, fence)?),
                "ast-grep" => compiled.required_rules.extend(rules(file, fence, None)?),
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
            compiled.exceptions.extend(expressions(file, fence)?);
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

fn expressions(file: &SourceFile, fence: &Fence) -> Result<Vec<Expression>> {
    let compile = |(source, line): (&str, usize)| {
        let regex = RegexBuilder::new(source).multi_line(true).crlf(true).build().map_err(|error| {
            let whole = error.to_string();
            let cause = whole.rsplit("error: ").next().unwrap_or(&whole);
            let help = if cause.contains("look-around") {
                "put what must not match in a `regex` fence under `### Except`"
            } else {
                "write one expression a line, and put `\\` before a literal `(`, `[`, `{`, `*`, `+` or `?`"
            };
            file.problem(line, source, format!("invalid regular expression: {cause}"), help)
        })?;
        let unescaped = source.replace(r"\\", "");
        let spans_lines = [r"\n", r"\r", r"\A", r"\z"].iter().any(|escape| unescaped.contains(escape))
            || source
                .split("(?")
                .skip(1)
                .any(|group| group.chars().take_while(char::is_ascii_alphabetic).any(|flag| flag == 's'));
        Ok(Expression { regex, spans_lines })
    };
    let written = fence.text.lines().zip(fence.line + 1..).filter(|(source, _)| !source.trim().is_empty());
    // Space at the end of a line cannot be seen, so it is taken for an accident unless escaped.
    let trimmed = written
        .map(|(source, line)| (if source.trim_end().ends_with('\\') { source } else { source.trim_end() }, line));
    let compiled: Vec<_> = trimmed.map(compile).collect::<Result<_>>()?;
    if compiled.is_empty() {
        return Err(file.problem(fence.line, "", "this `regex` fence is empty", "write one expression a line"));
    }
    Ok(compiled)
}

fn rules(file: &SourceFile, fence: &Fence, fix: Option<&str>) -> Result<Vec<Rule>> {
    let invalid = |what: &str, bad: BadRule, help: &str| {
        let line = fence.line + bad.line.clamp(1, fence.text.lines().count().max(1));
        file.problem(line, "", format!("invalid ast-grep {what}: {}", bad.cause), help)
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
        let help = "write one whole expression or statement, with `$NAME` for a node and `$$$NAME` for several; a fix may use only those names";
        rules
            .extend(Rule::from_pattern(fence.text.trim(), language, fix).map_err(|bad| invalid("pattern", bad, help))?);
    }
    Ok(rules)
}
