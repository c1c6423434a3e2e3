//! Recognises a regular expression that is written in another tool's dialect, and translates it.

use crate::text;

/// An expression without the spelling that another tool or language would need.
pub(super) struct Translation {
    pub source: String,
    /// Whether the line can mean nothing else.
    pub is_certain: bool,
    /// The foreign spelling, as a warning names it.
    pub culprit: &'static str,
    /// How to say that the line is meant as it stands.
    pub to_confirm: &'static str,
}

/// Translates a line that looks written for JavaScript, grep, a string literal or a diff.
pub(super) fn translate(written: &str) -> Option<Translation> {
    let possibly =
        |source: String, culprit, to_confirm| Some(Translation { source, is_certain: false, culprit, to_confirm });
    if let Some(reading) = without_slashes(written).or_else(|| without_quotes(written)) {
        Some(reading)
    } else if [r"\\b", r"\\s", r"\\d", r"\\w", r"\\.", r"\\("].iter().any(|escape| written.contains(escape))
        && !written.replace(r"\\", "").contains('\\')
    {
        possibly(written.replace(r"\\", r"\"), "the doubled backslashes", r"write `\x5C` for each pair")
    } else if written.contains(r"\|")
        && !written.contains(r"\)")
        && !written.replace(r"\|", "").contains('|')
        && is_between_words(written, r"\|")
    {
        possibly(written.replace(r"\|", "|"), r"the bars of `\|`", "write `[|]`")
    } else if let Some(source) = without_basic_syntax(written) {
        possibly(source, "the signs after `\\`", "write them as `[(]`, `[|]` and `[{]`")
    } else if let Some(rest) = after_diff_mark(written) {
        possibly(format!("^{rest}"), r"the marks of a diff, such as `\+`,", r"write `\x2B`")
    } else if written.contains(" | ") && !written.contains('[') {
        possibly(written.replace(" | ", "|"), "the spaces around `|`", "write `[ ]` for each")
    } else {
        let (code, _) = written.split_once("  # ").filter(|(code, _)| !code.trim().is_empty())?;
        possibly(code.trim_end().into(), "the words after `#`", "write `[#]`")
    }
}

/// Translates `\(a\|b\)` and `a\{2\}`, as grep and sed write a group and a count.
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

/// Whether each `separator` in `text` has a letter or a digit on both sides.
fn is_between_words(text: &str, separator: &str) -> bool {
    let parts: Vec<_> = text.split(separator).collect();
    parts.windows(2).all(|pair| pair[0].ends_with(char::is_alphanumeric) && pair[1].starts_with(char::is_alphanumeric))
}

/// Whether `body` has an anchor at either end, which would make no sense inside quotes or slashes that are to be
/// matched.
fn is_anchored(body: &str) -> bool {
    body.starts_with('^')
        || (body.ends_with('$') && !body.ends_with(r"\$"))
        || body.starts_with(r"\b")
        || body.ends_with(r"\b")
}

/// Translates `/foo/i`, as JavaScript writes it. `/tmp/` and `/src/ui` may be paths.
fn without_slashes(written: &str) -> Option<Translation> {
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
    let is_certain = is_no_path || matches!(flags, "i" | "g" | "gi" | "ig" | "gm" | "mg" | "im" | "gim");
    if !is_certain && flags.len() > 1 && !body.contains('\\') {
        return None;
    }
    let kept = flags.replace(['g', 'm', 'u'], "");
    let source = if kept.is_empty() { body.to_owned() } else { format!("(?{kept}){body}") };
    Some(Translation { source, is_certain, culprit: "the slashes", to_confirm: r"write the first as `\/`" })
}

/// Translates `"foo"` or `r'foo'`, as a program's source has it. `"latest"` may be a string that is looked for.
fn without_quotes(written: &str) -> Option<Translation> {
    let quoted = written.strip_prefix('r').unwrap_or(written);
    let quote = quoted.chars().next().filter(|first| "\"'`".contains(*first))?;
    let body = quoted[1..].strip_suffix(quote).filter(|body| !body.contains(quote))?;
    // `".*"` and `"\w+"` are about strings, and would match anything without their quotes.
    text::static_regex!(WORD, r"(?:^|[^\\A-Za-z-])(?:\\b)?[A-Za-z]{2}");
    if !is_anchored(body) && !WORD.is_match(body) {
        return None;
    }
    let is_certain = is_anchored(body) || (quoted != written && body.contains('\\'));
    Some(Translation {
        source: body.into(),
        is_certain,
        culprit: "the quotes",
        to_confirm: r"put `\` before the first",
    })
}
