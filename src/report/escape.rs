//! Escapes text from users, diffs and models, so that no output format takes it for markup or for a command.

use crate::markdown::{BlockKind, blocks};
use crate::{syntax, text};

/// Shows as nothing, and keeps GitHub from making a mention or a link.
const ZERO_WIDTH_SPACE: char = '\u{200B}';

/// One line of Markdown that shows `text` as it is. Its own code spans are kept.
pub fn markdown(text: &str) -> String {
    let line = text::collapse_whitespace(&printable(text));
    let mut escaped = String::new();
    let mut rest = line.as_str();
    while let Some((before, code, after)) = next_code_span(rest) {
        escaped.extend([escape_prose(before), text::code(code)]);
        rest = after;
    }
    escaped + &escape_prose(rest)
}

/// Markdown that shows a longer `text` as it is, with its paragraphs, the items of its lists and its code blocks.
pub fn paragraphs(text: &str) -> String {
    let text = printable(text);
    let prose = |piece: &str| {
        text::static_regex!(BREAK, r"\n\s*\n|(?:^|\n)[ \t]*(?<bullet>[-*+] |[0-9]{1,3}[.)] )");
        let mut shown = String::new();
        let mut start = 0;
        for found in BREAK.captures_iter(piece) {
            let next = found.name("bullet").map_or("\n", |bullet| bullet.as_str()).replace(['*', '+'], "-");
            shown.extend([markdown(&piece[start..found.get_match().start()]).as_str(), "\n", &next]);
            start = found.get_match().end();
        }
        (shown + &markdown(&piece[start..])).trim().to_owned()
    };
    let mut parts = Vec::new();
    let mut start = 0;
    for block in blocks(&text, 0) {
        if let BlockKind::Fence(fence) = block.kind {
            // Only a known language is named, since GitHub runs or offers to commit some other kinds of block.
            let language = syntax::language_named(&fence.language).map_or("text", |_| &fence.language);
            parts.extend([prose(&text[start..block.span.start]), text::fenced(language, fence.text.trim_end())]);
            start = block.span.end;
        }
    }
    parts.push(prose(&text[start..]));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// A Markdown code span that shows `text` as it is.
pub fn code(text: &str) -> String {
    text::code(&printable(text))
}

/// Finished Markdown, made fit for a table, where a bar ends the cell even inside code.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// Text for a terminal or a workflow's log, with no control character or workflow command left in it.
pub fn log(text: &str) -> String {
    let disable_command = |line: &str| {
        if line.trim_start().starts_with("::") { format!("{ZERO_WIDTH_SPACE}{line}") } else { line.to_owned() }
    };
    printable(text)
        .replace("##[", &format!("##{ZERO_WIDTH_SPACE}["))
        .split('\n')
        .map(disable_command)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Like `log`, on one line.
pub fn log_line(text: &str) -> String {
    log(&text.replace('\n', "\\n"))
}

/// Replaces control characters, and those that reorder text, with a visible one.
pub fn printable(text: &str) -> String {
    let is_hidden = |character: char| {
        (character.is_control() && !matches!(character, '\n' | '\t'))
            || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n").replace(is_hidden, "\u{FFFD}")
}

/// Splits Markdown at its first code span: the text before, the code and the text after.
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

/// Escapes text outside code spans, so that it makes no markup, HTML, mention or link.
fn escape_prose(text: &str) -> String {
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
            '@' => escaped.extend([character, ZERO_WIDTH_SPACE]),
            '#' | '-'
                if after.is_some_and(|next| next.is_ascii_digit()) && (character == '#' || follows_gh(&escaped)) =>
            {
                escaped.extend([character, ZERO_WIDTH_SPACE])
            }
            ':' if after == Some('/') => escaped.extend([character, ZERO_WIDTH_SPACE]),
            '.' if follows_www(&characters[..index]) => escaped.extend([ZERO_WIDTH_SPACE, character]),
            '_' if in_word => escaped.push(character),
            '#' | '-' | '+' | '=' if index == 0 => escaped.extend(['\\', character]),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Whether a `-` after `text` would be part of a reference such as `GH-12`, which links as `#12` does.
fn follows_gh(text: &str) -> bool {
    text.ends_with("GH") || text.ends_with("gh")
}

/// Whether a dot after these characters would start an address such as `www.example.com`, which GitHub links.
fn follows_www(before: &[char]) -> bool {
    matches!(before, [.., 'w' | 'W', 'w' | 'W', 'w' | 'W'])
}
