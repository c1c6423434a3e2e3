//! Takes off what a model puts around code: a fence, line numbers and diff marks.

use super::without_blank_edges;
use crate::agent::reply::unfenced;
use crate::domain::LineRange;
use crate::text::static_regex;

/// The lines of code in a suggestion, at least one. `None` where markup cannot be told from code.
pub(super) fn strip(suggested: &str, original: &[&str], range: LineRange) -> Option<Vec<String>> {
    let has_fence = |line: &str| line.contains("```") || line.contains("~~~");
    let is_fence_own = original.iter().any(|line| has_fence(line));
    let suggested = suggested.replace("\r\n", "\n");
    let mut code = if is_fence_own { suggested } else { unfenced(&suggested) };
    if !original[0].trim_start().starts_with('`')
        && let Some(inner) = code.trim().strip_prefix('`').and_then(|rest| rest.strip_suffix('`'))
        && !inner.contains('`')
    {
        code = inner.to_owned();
    }
    if !is_fence_own && has_fence(&code) {
        return None;
    }
    let lines: Vec<_> = code.trim_end().lines().map(str::to_owned).collect();
    let lines = without_numbers(without_blank_edges(&lines), original, range)?;
    let lines = without_blank_edges(&without_diff_marks(lines, original)?).to_vec();
    (!lines.is_empty()).then_some(lines)
}

/// Takes off line numbers. Rows as the model was shown them keep their sign, and so are read as a diff.
fn without_numbers(lines: &[String], original: &[&str], range: LineRange) -> Option<Vec<String>> {
    static_regex!(NUMBERED, r"^\s*([0-9]+)(?: ([-+ ])(?: |$)|\s?[:|] ?|\t| |$)");
    let is_close = |row: regex::Captures<'_>| {
        row[1].parse::<usize>().is_ok_and(|number| number.abs_diff(range.start as usize) <= lines.len() + 1)
    };
    if !NUMBERED.captures(lines.first()?).is_some_and(is_close) {
        return Some(lines.to_vec());
    }
    if NUMBERED.is_match(original[0]) {
        // The file's own lines start with a number, so only a second one is surely the model's.
        let is_doubled = NUMBERED.is_match(&NUMBERED.replace(&lines[0], ""));
        return (!is_doubled).then(|| lines.to_vec());
    }
    let bare = |line: &String| {
        let row = NUMBERED.captures(line)?;
        Some(format!("{}{}", row.get(2).map_or("+", |sign| sign.as_str()), &line[row[0].len()..]))
    };
    let rows: Vec<_> = lines.iter().filter(|line| !line.trim().is_empty()).map(bare).collect::<Option<_>>()?;
    new_side(&rows, original)
}

/// If the lines are a diff, the code that it leaves. Otherwise the lines as they are.
fn without_diff_marks(lines: Vec<String>, original: &[&str]) -> Option<Vec<String>> {
    static_regex!(HEADER, r"^(?:@@ .*|@@|--- \S.*|\+\+\+ \S.*|diff --git .*)$");
    let has_own = |sign| original.iter().any(|line| line.trim_start().starts_with(sign));
    let is_marked = |sign| lines.iter().any(|line| line.starts_with(sign));
    let removes_original =
        |line: &String| line.strip_prefix('-').is_some_and(|rest| original.iter().any(|own| own.trim() == rest.trim()));
    let is_diff = lines.iter().any(removes_original)
        || (is_marked('+') && !has_own('+'))
        || (lines.iter().all(|line| line.starts_with('-')) && !has_own('-'));
    if !is_diff {
        return Some(lines);
    }
    let rows: Vec<_> = lines.into_iter().skip_while(|line| HEADER.is_match(line)).collect();
    let mut new = new_side(&rows, original)?;
    // A model may write a space after each sign, as it was shown.
    let spaces = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let is_spaced = new.iter().all(|line| line.is_empty() || line.starts_with(' '))
        && new.first().is_some_and(|first| spaces(first) % 2 != spaces(original[0]) % 2);
    if is_spaced {
        for line in new.iter_mut().filter(|line| !line.is_empty()) {
            line.remove(0);
        }
    }
    Some(new)
}

/// The code that a diff leaves. `None` unless what it removes is among the original lines, and it accounts for them
/// all.
fn new_side(rows: &[String], original: &[&str]) -> Option<Vec<String>> {
    let mut new = Vec::new();
    let mut removed = Vec::new();
    let mut kept = Vec::new();
    for row in rows {
        match row.split_at_checked(1).unwrap_or((if row.is_empty() { " " } else { row }, "")) {
            ("+", line) => new.push(line.to_owned()),
            ("-", line) => removed.push(line.trim()),
            (" ", line) => {
                new.push(line.to_owned());
                kept.push(line.trim());
            }
            _ => return None,
        }
    }
    let own: Vec<_> = original.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
    let is_covered = own.iter().all(|line| removed.contains(line) || kept.contains(line));
    let removes_others = removed.iter().any(|line| !line.is_empty() && !own.contains(line));
    (removed.is_empty() || (is_covered && !removes_others)).then_some(new)
}
