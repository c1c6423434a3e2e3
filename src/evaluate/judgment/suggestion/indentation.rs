//! Gives a suggestion the indentation of the lines that it replaces.

use crate::text::{Lines, static_regex};

/// The spaces and tabs that a line starts with.
pub(super) fn of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Indents `lines` so that the first is as deep as `reference`. `None` where the depth of the others cannot be told.
pub(super) fn align(lines: &[String], reference: &str, source: &Lines) -> Option<Vec<String>> {
    // To indent the same code otherwise is the whole point of such a suggestion.
    if matches!(lines, [only] if only.trim() == reference.trim() && !of(only).is_empty()) {
        return Some(lines.to_vec());
    }
    let target = of(reference);
    let mut aligned = in_file_style(lines, target, source)?;
    if of(&aligned[0]) != target {
        if !of(&aligned[0]).is_empty() {
            return None;
        }
        let shifted = if lost_only_first_indent(&aligned, target)? { 1 } else { aligned.len() };
        for line in aligned[..shifted].iter_mut().filter(|line| !line.is_empty()) {
            line.insert_str(0, target);
        }
    }
    // White space inside a string that runs over several lines is part of its value.
    let is_rest_touched = aligned[1..] != lines[1..];
    (!is_rest_touched || !lines.iter().any(|line| opens_long_string(line))).then_some(aligned)
}

/// Whether each block that the lines open has its body, also the one whose body follows them.
pub(super) fn keeps_blocks(lines: &[String], original: &[&str]) -> bool {
    let code: Vec<_> = lines.iter().map(String::as_str).filter(|line| !line.trim().is_empty()).collect();
    let lacks_body = |lines: &[&str]| {
        lines.windows(2).any(|pair| opens_indented_block(pair[0]) && of(pair[1]).len() <= of(pair[0]).len())
    };
    let open_depth = |lines: &[&str]| lines.last().filter(|last| opens_indented_block(last)).map(|last| of(last).len());
    (!lacks_body(&code) || lacks_body(original)) && open_depth(&code) == open_depth(original)
}

/// Whether only the first line has lost its indentation, rather than all of them. `None` if it could be either.
fn lost_only_first_indent(lines: &[String], target: &str) -> Option<bool> {
    static_regex!(OPENER, r"(?:[:{(\[,\\=>|&+]|\b(?:do|then|else|begin))\s*$");
    let depths: Vec<_> = lines[1..].iter().filter(|line| !line.trim().is_empty()).map(|line| of(line).len()).collect();
    let Some(&second) = depths.first() else { return Some(true) };
    let is_opener = OPENER.is_match(&lines[0]);
    if depths.iter().all(|&depth| depth >= target.len()) {
        return Some(!is_opener || second > target.len());
    }
    let is_continued = lines[1].trim_start().starts_with(['.', '?', ':', '&', '|', '+']);
    (is_opener || is_continued || second == 0).then_some(false)
}

/// Converts `lines` to tabs where the file has tabs, and to spaces where it has spaces.
fn in_file_style(lines: &[String], target: &str, source: &Lines) -> Option<Vec<String>> {
    let indents = || source.as_str().lines().filter(|line| !line.trim().is_empty()).map(of);
    let sample = std::iter::once(target).chain(indents()).find(|indent| !indent.is_empty());
    let is_foreign = |line: &String| {
        let starts = sample.and_then(|sample| sample.chars().next()).zip(of(line).chars().next());
        !line.trim().is_empty() && starts.is_some_and(|(own, suggested)| own != suggested)
    };
    if !lines.iter().any(is_foreign) {
        return Some(lines.to_vec());
    }
    let narrowest = |indents: &mut dyn Iterator<Item = &str>| {
        indents.filter(|indent| indent.starts_with(' ')).map(str::len).filter(|width| *width > 1).min()
    };
    let convert = |line: &String| {
        let (indent, code) = line.split_at(of(line).len());
        if !is_foreign(line) {
            Some(line.clone())
        } else if indent.contains(' ') && indent.contains('\t') {
            None
        } else if indent.starts_with('\t') {
            Some(" ".repeat(indent.len() * narrowest(&mut indents())?) + code)
        } else {
            let unit = narrowest(&mut lines.iter().map(|line| of(line)))?.min(4);
            (indent.len() % unit == 0).then(|| "\t".repeat(indent.len() / unit) + code)
        }
    };
    lines.iter().map(convert).collect()
}

/// Whether the line opens a block as in Python, where the body has to be deeper.
fn opens_indented_block(line: &str) -> bool {
    static_regex!(
        SUITE,
        r"^\s*(?:async |)(?:if|elif|else|for|while|try|except|finally|with|def|class)\b.*:\s*(?:#.*)?$"
    );
    SUITE.is_match(line)
}

/// Whether the line starts a string or here-document that it does not end.
fn opens_long_string(line: &str) -> bool {
    static_regex!(HERE_DOCUMENT, r#"<<[-~<]?['"]?[A-Z]|r#+""#);
    let is_unpaired = |mark| line.matches(mark).count() % 2 == 1;
    let unescaped_quotes = line.replace("\\\"", "").matches('"').count();
    ["\"\"\"", "'''", "`"].into_iter().any(is_unpaired) || unescaped_quotes % 2 == 1 || HERE_DOCUMENT.is_match(line)
}
