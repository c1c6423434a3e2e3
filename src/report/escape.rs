//! Keeps text from users, diffs and models as text.

use crate::text;

/// Shows as nothing, and keeps GitHub from making a mention or a link.
const BREAK: char = '\u{200B}';

/// One line of Markdown that shows `text` as it is. Its own code spans are kept.
pub fn markdown(text: &str) -> String {
    let line = text::squeeze(&printable(text));
    let mut escaped = String::new();
    let mut rest = line.as_str();
    while let Some((before, code, after)) = next_code_span(rest) {
        escaped.extend([words(before), text::code(code)]);
        rest = after;
    }
    escaped + &words(rest)
}

pub fn code(text: &str) -> String {
    text::code(&printable(text))
}

/// Finished Markdown, made fit for a table, where a bar ends the cell even inside code.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// Text that a terminal or a workflow's log shows, and does not obey.
pub fn log(text: &str) -> String {
    let defuse =
        |line: &str| if line.trim_start().starts_with("::") { format!("{BREAK}{line}") } else { line.to_owned() };
    printable(text).replace("##[", &format!("##{BREAK}[")).split('\n').map(defuse).collect::<Vec<_>>().join("\n")
}

/// The same on one line.
pub fn log_line(text: &str) -> String {
    log(&text.replace('\n', "\\n"))
}

/// Control characters, and those that reorder text, become visible.
pub fn printable(text: &str) -> String {
    let is_hidden = |character: char| {
        (character.is_control() && !matches!(character, '\n' | '\t'))
            || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n").replace(is_hidden, "\u{FFFD}")
}

fn next_code_span(text: &str) -> Option<(&str, &str, &str)> {
    let ticks_at = |at: usize| text[at..].len() - text[at..].trim_start_matches('`').len();
    let start = text.find('`')?;
    let inside = start + ticks_at(start);
    let mut end = inside;
    loop {
        end += text[end..].find('`')?;
        if ticks_at(end) == inside - start {
            let code = &text[inside..end];
            let unpadded = code.strip_prefix(' ').and_then(|code| code.strip_suffix(' ')).unwrap_or(code);
            return Some((&text[..start], unpadded, &text[end + inside - start..]));
        }
        end += ticks_at(end);
    }
}

fn words(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let mut escaped = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let before = index.checked_sub(1).map(|index| characters[index]);
        let after = characters.get(index + 1).copied();
        let in_word = before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric);
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.extend([character, BREAK]),
            '#' | '-'
                if after.is_some_and(|next| next.is_ascii_digit()) && (character == '#' || follows_gh(&escaped)) =>
            {
                escaped.extend([character, BREAK])
            }
            ':' if after == Some('/') => escaped.extend([character, BREAK]),
            '_' if in_word => escaped.push(character),
            '#' | '-' | '+' | '=' if index == 0 => escaped.extend(['\\', character]),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// `GH-12` links as `#12` does.
fn follows_gh(text: &str) -> bool {
    text.ends_with("GH") || text.ends_with("gh")
}
