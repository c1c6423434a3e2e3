//! Finds the scripts, styles and template code in an HTML page, a template of one, or an Astro component.

use std::ops::Range;

use super::code::Code;
use crate::syntax::{Language, file_extension, language_of};
use crate::text;

/// The code in a page or a template.
pub(super) fn code_in_html<'a>(path: &str, text: &'a str) -> Vec<Code<'a>> {
    code_in_page(path, text, 0..0, &[Language::JavaScript])
}

/// The code in an Astro component. Its scripts may have types and mostly have none, so they are read both ways.
pub(super) fn code_in_astro<'a>(path: &str, text: &'a str) -> Vec<Code<'a>> {
    text::static_regex!(FRONT_MATTER, r"(?msR)\A\s*---[ \t]*$(.*?)^---");
    let front_matter = FRONT_MATTER.captures(text).and_then(|found| found.get(1)).map_or(0..0, |code| code.range());
    code_in_page(path, text, front_matter, &[Language::JavaScript, Language::TypeScript])
}

/// The code in a page. `default_languages` are those of its front matter, and of a script that names none.
fn code_in_page<'a>(
    path: &str,
    text: &'a str,
    front_matter: Range<usize>,
    default_languages: &[Language],
) -> Vec<Code<'a>> {
    let mut code = scripts_and_styles(text, front_matter.end, default_languages);
    if !front_matter.is_empty() {
        code.extend(default_languages.iter().map(|&language| Code::at(language, text, front_matter.clone())));
    }
    if let Some(language) = language_of_tags(path) {
        code.extend(template_tags(language, text));
    }
    if language_of(path) != Some(Language::Html) {
        code.push(Code::at(Language::Html, text, front_matter.end..text.len()));
    }
    code
}

/// The bodies of `<script>` and `<style>` elements. An HTML parser would lose them to a template's `{#if a < b}`.
fn scripts_and_styles<'a>(text: &'a str, start: usize, default_languages: &[Language]) -> Vec<Code<'a>> {
    text::static_regex!(
        COMMENT_OR_TAG,
        r#"(?is-u)\{#\s(?u:.)*?#\}|<%#(?u:.)*?%>|<!--|<(script|style)(\s(?u:"[^"]*"|'[^']*'|[^>"'])*)?>"#
    );
    text::static_regex!(SCRIPT_END, r"(?i-u)</script[\s>]");
    text::static_regex!(STYLE_END, r"(?i-u)</style[\s>]");
    let mut code = Vec::new();
    let mut position = start;
    while let Some(tag) = COMMENT_OR_TAG.captures_at(text, position) {
        position = tag.get_match().end();
        let Some(name) = tag.get(1) else {
            if &tag[0] == "<!--" {
                position += text[position..].find("-->").unwrap_or_default();
            }
            continue;
        };
        let attributes = tag.get(2).map_or("", |found| found.as_str());
        if attributes.ends_with('/') {
            continue;
        }
        let is_script = name.as_str().eq_ignore_ascii_case("script");
        let closing = if is_script { &SCRIPT_END } else { &STYLE_END };
        let body = position..closing.find_at(text, position).map_or(text.len(), |found| found.start());
        let languages = if is_script { script_languages(attributes, default_languages) } else { &[Language::Css] };
        code.extend(languages.iter().map(|&language| Code::at(language, text, body.clone())));
        position = body.end;
    }
    code
}

/// The languages of a `<script>` with these attributes. There are none for one that holds data or a template.
fn script_languages<'a>(attributes: &str, default_languages: &'a [Language]) -> &'a [Language] {
    text::static_regex!(KIND, r#"(?i-u)\s(?:lang|type)\s*=\s*["']?(?:(?:text|application)/)?([\w+-]+)"#);
    let named: Vec<_> = KIND.captures_iter(attributes).map(|found| found[1].to_ascii_lowercase()).collect();
    let is_any = |names: &[&str]| named.iter().any(|name| names.contains(&name.as_str()));
    if is_any(&["tsx"]) {
        &[Language::Tsx]
    } else if is_any(&["ts", "typescript"]) {
        &[Language::TypeScript]
    } else if named.is_empty() || is_any(&["js", "jsx", "javascript", "x-javascript", "ecmascript", "module", "babel"])
    {
        default_languages
    } else {
        &[]
    }
}

/// The language between a template's `<%` and `%>`.
pub(super) fn language_of_tags(path: &str) -> Option<Language> {
    match file_extension(path)?.as_str() {
        "erb" | "rhtml" => Some(Language::Ruby),
        "ejs" | "eta" => Some(Language::JavaScript),
        _ => None,
    }
}

/// The code between each `<%` and `%>`. `<%#` starts a comment, and `<%%` is text.
fn template_tags(language: Language, text: &str) -> impl Iterator<Item = Code<'_>> {
    text::static_regex!(TAG, r"(?s)<%(?:[#%].*?|[=~_-]*(.*?)-?)%>");
    TAG.captures_iter(text).filter_map(move |tag| Some(Code::at(language, text, tag.get(1)?.range())))
}
