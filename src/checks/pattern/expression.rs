//! Compiles a line of a `regex` fence as its author meant it.

use regex::{Regex, RegexBuilder};

use super::replacement::Replacement;
use super::slips;
use crate::domain::{Result, SourceFile};
use crate::markdown::Fence;
use crate::text;

#[derive(Clone)]
pub struct Expression {
    pub regex: Regex,
    /// Whether it is matched against the whole file, not against each line.
    pub spans_lines: bool,
    pub fix: Option<Replacement>,
    pub doubt: Option<Doubt>,
    /// Whether its line ends in space that is not matched.
    pub(super) has_lost_space: bool,
}

/// Something else that an expression may have been meant to say.
#[derive(Clone)]
pub struct Doubt {
    pub regex: Regex,
    /// For where that would have matched.
    pub warning: String,
}

/// What `\n` matches in an expression that does not mention `\r`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineBreak {
    Any,
    /// For an expression whose text is part of its findings' identity, and so cannot be rewritten.
    AsWritten,
}

/// `fix` is the text that replaces the matches.
pub(super) fn compile(
    file: &SourceFile,
    fence: &Fence,
    line_break: LineBreak,
    fix: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Expression>> {
    let flags = slips::flags_of(file, fence, warnings);
    let mut compiled = Vec::new();
    for (written, line) in fence.text.lines().zip(fence.line + 1..).filter(|(source, _)| !source.trim().is_empty()) {
        let source = slips::without_stray_space(written, fix);
        let expression = one(file, line, source, &flags, line_break)?;
        let slip = slips::in_line(written, source, &expression.regex, fix);
        warnings.extend(slip.map(|(message, help)| file.problem(line, "", message, help).to_string()));
        compiled.push(Expression { has_lost_space: source != written, ..expression });
    }
    if compiled.is_empty() {
        return Err(file.problem(fence.line, "", "this `regex` fence is empty", "write one expression a line"));
    }
    Ok(compiled)
}

fn one(file: &SourceFile, line: usize, written: &str, flags: &str, line_break: LineBreak) -> Result<Expression> {
    let other = other_reading(written);
    let source = other.as_ref().filter(|other| other.is_plain).map_or(written, |other| &other.source);
    let source = &if flags.is_empty() { source.to_owned() } else { format!("(?{flags}){source}") };
    let regex = build(&repaired(source, line_break)).map_err(|error| {
        let whole = error.to_string();
        let cause = whole.rsplit("error: ").next().unwrap_or(&whole);
        let help = if cause.contains("look-around") {
            "put what must not match in a `regex` fence under `### Except`"
        } else {
            "write one expression a line, and put `\\` before a literal `(`, `[`, `{`, `*`, `+` or `?`"
        };
        file.problem(line, written, format!("invalid regular expression: {cause}"), help)
    })?;
    let unescaped = source.replace(r"\\", "");
    let spans_lines = [r"\n", r"\r", r"\A", r"\z"].iter().any(|escape| unescaped.contains(escape))
        || source
            .split("(?")
            .skip(1)
            .any(|group| group.chars().take_while(char::is_ascii_alphabetic).any(|flag| flag == 's'));
    let doubt = other.as_ref().filter(|other| !other.is_plain).and_then(|other| {
        let help = format!("write {}, or if they are meant, {}", text::code(&other.source), other.to_confirm);
        let warning = file.problem(line, "", format!("{} are matched as written", other.culprit), help).to_string();
        Some(Doubt { regex: build(&other.source).ok()?, warning })
    });
    Ok(Expression { regex, spans_lines, fix: None, doubt, has_lost_space: false })
}

fn build(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).multi_line(true).crlf(true).build()
}

/// An expression without the spelling that another tool or language would need.
struct OtherReading {
    source: String,
    /// Whether the line can mean nothing else.
    is_plain: bool,
    culprit: &'static str,
    /// How to say that the line is meant as it stands.
    to_confirm: &'static str,
}

fn other_reading(written: &str) -> Option<OtherReading> {
    let other =
        |source: String, culprit, to_confirm| Some(OtherReading { source, is_plain: false, culprit, to_confirm });
    if let Some(reading) = without_slashes(written).or_else(|| without_quotes(written)) {
        Some(reading)
    } else if [r"\\b", r"\\s", r"\\d", r"\\w", r"\\.", r"\\("].iter().any(|escape| written.contains(escape))
        && !written.replace(r"\\", "").contains('\\')
    {
        other(written.replace(r"\\", r"\"), "the doubled backslashes", r"write `\x5C` for each pair")
    } else if written.contains(r"\|")
        && !written.contains(r"\)")
        && !written.replace(r"\|", "").contains('|')
        && is_between_words(written, r"\|")
    {
        other(written.replace(r"\|", "|"), r"the bars of `\|`", "write `[|]`")
    } else if let Some(source) = without_basic_syntax(written) {
        other(source, "the signs after `\\`", "write them as `[(]`, `[|]` and `[{]`")
    } else if let Some(rest) = after_diff_mark(written) {
        other(format!("^{rest}"), r"the marks of a diff, such as `\+`,", r"write `\x2B`")
    } else if written.contains(" | ") && !written.contains('[') {
        other(written.replace(" | ", "|"), "the spaces around `|`", "write `[ ]` for each")
    } else {
        let (code, _) = written.split_once("  # ").filter(|(code, _)| !code.trim().is_empty())?;
        other(code.trim_end().into(), "the words after `#`", "write `[#]`")
    }
}

/// `\(a\|b\)` and `a\{2\}`, as grep and sed write a group and a count.
fn without_basic_syntax(written: &str) -> Option<String> {
    text::static_regex!(BASIC, r"[^|\s]\\\|[^\\\s]|[^|\s]\\\|\\[^|]|\\\{[0-9]+,?[0-9]*\\\}");
    text::static_regex!(SIGN, r"\\[(){}|+?]|\\.|[()|]");
    let swapped = |sign: &regex::Captures<'_>| match sign[0].strip_prefix('\\') {
        Some(bare) if "(){}|+?".contains(bare) => bare.to_owned(),
        Some(_) => sign[0].to_owned(),
        None => format!(r"\{}", &sign[0]),
    };
    let has_own_bars = written.replace(r"\|", "").contains('|');
    (written.contains('\\') && !has_own_bars && !written.contains(r"\|\|") && BASIC.is_match(written))
        .then(|| SIGN.replace_all(written, swapped).into_owned())
}

/// What follows the `^\+` of an expression that is written for a diff's added lines.
fn after_diff_mark(written: &str) -> Option<&str> {
    let rest = written.strip_prefix(r"^\+").or_else(|| written.strip_prefix("^[+]"))?;
    let rest = rest.strip_prefix("[^+]").filter(|rest| rest.starts_with(".*")).unwrap_or(rest);
    let is_code = rest.starts_with(char::is_alphabetic) || [".*", r"\s*", " *"].iter().any(|any| rest.starts_with(any));
    (is_code && rest.contains(char::is_alphabetic)).then_some(rest)
}

fn is_between_words(text: &str, separator: &str) -> bool {
    let parts: Vec<_> = text.split(separator).collect();
    parts.windows(2).all(|pair| pair[0].ends_with(char::is_alphanumeric) && pair[1].starts_with(char::is_alphanumeric))
}

/// An anchor at either end would make no sense inside quotes or slashes that are to be matched.
fn is_anchored(body: &str) -> bool {
    body.starts_with('^')
        || (body.ends_with('$') && !body.ends_with(r"\$"))
        || body.starts_with(r"\b")
        || body.ends_with(r"\b")
}

/// `/foo/i`, as JavaScript writes it. `/tmp/` and `/src/ui` may be paths.
fn without_slashes(written: &str) -> Option<OtherReading> {
    let (body, flags) = written.strip_prefix('/')?.rsplit_once('/')?;
    let are_flags = flags.chars().all(|flag| "gimsux".contains(flag) && flags.matches(flag).count() == 1);
    let has_bare_slash = body.replace(r"\/", "").contains('/');
    if body.is_empty()
        || body.starts_with(['*', '+', '?'])
        || body.starts_with(r"\*")
        || body.ends_with('\\')
        || has_bare_slash
        || !are_flags
    {
        return None;
    }
    let is_no_path = is_anchored(body) || [r"\(", r"\s", r"\/"].iter().any(|escape| body.contains(escape));
    let is_plain = is_no_path || matches!(flags, "i" | "g" | "gi" | "ig" | "gm" | "mg" | "im" | "gim");
    if !is_plain && flags.len() > 1 && !body.contains('\\') {
        return None;
    }
    let kept = flags.replace(['g', 'm', 'u'], "");
    let source = if kept.is_empty() { body.to_owned() } else { format!("(?{kept}){body}") };
    Some(OtherReading { source, is_plain, culprit: "the slashes", to_confirm: r"write the first as `\/`" })
}

/// `"foo"` or `r'foo'`, as a program's source has it. `"latest"` may be a string that is looked for.
fn without_quotes(written: &str) -> Option<OtherReading> {
    let quoted = written.strip_prefix('r').unwrap_or(written);
    let quote = quoted.chars().next().filter(|first| "\"'`".contains(*first))?;
    let body = quoted[1..].strip_suffix(quote).filter(|body| !body.contains(quote))?;
    // `".*"` and `"\w+"` are about strings, and would match anything without their quotes.
    text::static_regex!(WORD, r"(?:^|[^\\A-Za-z-])(?:\\b)?[A-Za-z]{2}");
    if !is_anchored(body) && !WORD.is_match(body) {
        return None;
    }
    let is_plain = is_anchored(body) || (quoted != written && body.contains('\\'));
    Some(OtherReading { source: body.into(), is_plain, culprit: "the quotes", to_confirm: r"put `\` before the first" })
}

/// Mends what cannot match as it stands: the `$` of `$name` or `${`, and `\n` in a file whose lines end in `\r\n`.
fn repaired(source: &str, line_break: LineBreak) -> String {
    let takes_any_break = line_break == LineBreak::Any && !source.contains(r"\r");
    let (mut repaired, mut characters) = (String::new(), source.chars().peekable());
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
                _ = classes.pop()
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
