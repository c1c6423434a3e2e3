//! Compiles a line of a `regex` fence as its author meant it.

use regex::{Regex, RegexBuilder};

use super::replacement::Replacement;
use super::{dialects, lints, number};
use crate::domain::{Result, SourceFile};
use crate::markdown::Fence;
use crate::text;

/// One compiled line of a `regex` fence.
#[derive(Clone)]
pub struct Expression {
    pub regex: Regex,
    /// Whether it is matched against the whole file, not against each line.
    pub spans_lines: bool,
    /// What replaces a match.
    pub fix: Option<Replacement>,
    /// Another reading of the line, if it looks written for another tool.
    pub doubt: Option<AlternativeReading>,
    /// Whether it has `{{number}}`, for which `regex` takes any number.
    pub has_number: bool,
    /// Whether space at the end of its line was dropped. Such an expression gets no fix.
    pub(super) was_trimmed: bool,
}

impl Expression {
    /// The expression with `{{number}}` filled in, and its text for a message.
    pub fn with_number(&self, number: u64) -> Option<(Self, String)> {
        let (source, shown) = number::with_one(self.regex.as_str(), number);
        Some((Self { regex: build(&source).ok()?, ..self.clone() }, shown))
    }
}

/// Something else that an expression may have been meant to say.
#[derive(Clone)]
pub struct AlternativeReading {
    pub regex: Regex,
    /// The warning to give where `regex` matches, and the expression as written does not.
    pub warning: String,
}

/// What `\n` matches in an expression that does not mention `\r`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineBreak {
    /// `\n` or `\r\n`.
    Any,
    /// Only `\n`. For an expression whose text is part of its findings' identity, and so cannot be rewritten.
    AsWritten,
}

/// Compiles each line of `fence`. `fix` is the text that replaces the matches.
pub(super) fn compile(
    file: &SourceFile,
    fence: &Fence,
    line_break: LineBreak,
    fix: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Expression>> {
    let flags = lints::fence_flags(file, fence, warnings);
    let mut compiled = Vec::new();
    for (written, line) in fence.text.lines().zip(fence.line + 1..).filter(|(source, _)| !source.trim().is_empty()) {
        let source = lints::without_stray_space(written, fix);
        let mut expression = compile_line(file, line, source, &flags, line_break);
        // Where the braces are valid as they stand, as in a class, they mean what they say.
        if expression.is_err() && number::is_in(source) {
            let with_any = compile_line(file, line, &number::with_any(source), &flags, line_break);
            expression = with_any.map(|expression| Expression { has_number: true, ..expression });
        }
        let expression = expression?;
        if let Some((message, help)) = lints::mistake_in_line(written, source, &expression.regex, fix) {
            warnings.push(file.problem(line, "", message, help).to_string());
        }
        compiled.push(Expression { was_trimmed: source != written, ..expression });
    }
    if compiled.is_empty() {
        return Err(file.problem(fence.line, "", "this `regex` fence is empty", "write one expression a line"));
    }
    Ok(compiled)
}

/// Compiles one line, with the `flags` of its fence.
fn compile_line(
    file: &SourceFile,
    line: usize,
    written: &str,
    flags: &str,
    line_break: LineBreak,
) -> Result<Expression> {
    let translation = dialects::translate(written);
    let source = match &translation {
        Some(translation) if translation.is_certain => &translation.source,
        _ => written,
    };
    let source = if flags.is_empty() { source.to_owned() } else { format!("(?{flags}){source}") };
    let regex = build(&repaired(&source, line_break)).map_err(|error| {
        let whole = error.to_string();
        let cause = whole.rsplit("error: ").next().unwrap_or(&whole);
        let help = if cause.contains("look-around") {
            "put what must not match in a `regex` fence under `### Except`"
        } else {
            "write one expression a line, and put `\\` before a literal `(`, `[`, `{`, `*`, `+` or `?`"
        };
        file.problem(line, written, format!("invalid regular expression: {cause}"), help)
    })?;
    let doubt = translation.filter(|translation| !translation.is_certain).and_then(|other| {
        let help = format!("write {}, or if they are meant, {}", text::code(&other.source), other.to_confirm);
        let warning = file.problem(line, "", format!("{} are matched as written", other.culprit), help).to_string();
        Some(AlternativeReading { regex: build(&other.source).ok()?, warning })
    });
    Ok(Expression { regex, spans_lines: spans_lines(&source), fix: None, doubt, has_number: false, was_trimmed: false })
}

/// Whether an expression mentions line breaks or the ends of the text, or has the flag `s`.
fn spans_lines(source: &str) -> bool {
    let unescaped = source.replace(r"\\", "");
    let sets_dot_all = |group: &str| group.chars().take_while(char::is_ascii_alphabetic).any(|flag| flag == 's');
    [r"\n", r"\r", r"\A", r"\z"].iter().any(|escape| unescaped.contains(escape))
        || source.split("(?").skip(1).any(sets_dot_all)
}

/// Compiles `source` so that `^` and `$` match at each line, however it ends.
fn build(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).multi_line(true).crlf(true).build()
}

/// Rewrites what cannot match as it stands: the `$` of `$name` or `${`, and `\n` in a file whose lines end in `\r\n`.
fn repaired(source: &str, line_break: LineBreak) -> String {
    let takes_any_break = line_break == LineBreak::Any && !source.contains(r"\r");
    let mut repaired = String::new();
    let mut characters = source.chars().peekable();
    // For each character class that is open, whether it is negated.
    let mut classes = Vec::new();
    while let Some(character) = characters.next() {
        let next = characters.peek().copied();
        match character {
            '\\' if next == Some('n') && takes_any_break && classes.last() != Some(&false) => {
                repaired.push_str(if classes.is_empty() { r"(?:\r?\n)" } else { r"\r\n" });
                characters.next();
                continue;
            }
            '\\' => {
                repaired.push(character);
                repaired.extend(characters.next());
                continue;
            }
            '[' => classes.push(next == Some('^')),
            ']' if !repaired.ends_with("[^") && (!repaired.ends_with('[') || repaired.ends_with(r"\[")) => {
                classes.pop();
            }
            '$' if classes.is_empty() => {
                let rest: String = characters.clone().take(2).collect();
                if rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') || rest == r"\{" {
                    repaired.push('\\');
                }
            }
            _ => {}
        }
        repaired.push(character);
    }
    repaired
}
