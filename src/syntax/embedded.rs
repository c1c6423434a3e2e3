//! Code that stands inside a file of another kind: a page's scripts, a notebook's cells, a script with no ending.

use std::borrow::Cow;
use std::ops::Range;

use super::{Edit, Harm, Language, notebook};
use crate::text;

/// A kind of file that holds code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    /// HTML, or a template of it.
    Page,
    Astro,
    Notebook,
    /// A file with no ending, whose name or first line may say what it is.
    Script,
}

/// One piece of code, to be parsed by itself.
pub(super) struct Code<'a> {
    pub language: Language,
    pub text: Cow<'a, str>,
    pub origin: Origin,
}

/// Where a piece of code stands in its file.
pub(super) enum Origin {
    /// As it is, from this byte on.
    Offset(usize),
    /// In JSON strings. For each byte of the code, the bytes that spell its character.
    Json(Vec<Range<usize>>),
}

impl Container {
    pub fn of(path: &str) -> Option<Self> {
        const PAGES: &str = "html htm xhtml shtml vue svelte erb rhtml ejs eta hbs handlebars mustache njk nunjucks j2 jinja \
            jinja2 djhtml mako liquid twig latte tera tmpl tpl gotmpl gohtml templ cshtml vbhtml razor asp aspx ascx master \
            jsp jspx jspf gsp ftl ftlh vm jte eex heex leex marko riot edge cfm php phtml";
        // `a.html.ANY` is a template of a page, whatever its engine.
        let is_template = || {
            path.rsplit('/').next().is_some_and(|name| name.contains(".html.")) && super::language_of(path).is_none()
        };
        match super::ending_of(path).as_deref() {
            None => Some(Self::Script),
            Some("astro") => Some(Self::Astro),
            Some("ipynb") => Some(Self::Notebook),
            Some(ending) => (PAGES.split(' ').any(|known| known == ending) || is_template()).then_some(Self::Page),
        }
    }

    pub fn may_hold(self, path: &str, language: Language) -> bool {
        use Language::*;
        match self {
            Self::Page | Self::Astro => {
                matches!(language, JavaScript | TypeScript | Tsx | Css | Html)
                    || language_of_tags(path) == Some(language)
            }
            Self::Notebook => matches!(language, Python | JavaScript | TypeScript | Ruby | Bash | Scala | Kotlin),
            Self::Script => matches!(language, Python | JavaScript | TypeScript | Ruby | Bash | Php | Lua),
        }
    }

    pub fn code_in<'a>(self, path: &str, text: &'a str) -> Vec<Code<'a>> {
        match self {
            Self::Notebook => notebook::cells(text),
            Self::Script => {
                Vec::from_iter(script_language(path, text).map(|language| Code::at(language, text, 0..text.len())))
            }
            Self::Page | Self::Astro => {
                let front_matter = if self == Self::Astro { astro_front_matter(text) } else { 0..0 };
                let mut code = self.elements(text, front_matter.end);
                if !front_matter.is_empty() {
                    code.extend(
                        self.script_languages().iter().map(|&language| Code::at(language, text, front_matter.clone())),
                    );
                }
                code.extend(language_of_tags(path).into_iter().flat_map(|language| tags(language, text)));
                if super::language_of(path) != Some(Language::Html) {
                    code.push(Code::at(Language::Html, text, front_matter.end..text.len()));
                }
                code
            }
        }
    }

    /// Those of a script that names none. Astro's may have types, and mostly has not.
    fn script_languages(self) -> &'static [Language] {
        if self == Self::Astro { &[Language::JavaScript, Language::TypeScript] } else { &[Language::JavaScript] }
    }

    /// The `<script>` and `<style>` elements. An HTML parser would lose them to a template's `{#if a < b}`.
    fn elements(self, text: &str, start: usize) -> Vec<Code<'_>> {
        text::static_regex!(
            OPENING,
            r#"(?is-u)\{#\s(?u:.)*?#\}|<%#(?u:.)*?%>|<!--|<(script|style)(\s(?u:"[^"]*"|'[^']*'|[^>"'])*)?>"#
        );
        text::static_regex!(SCRIPT_END, r"(?i-u)</script[\s>]");
        text::static_regex!(STYLE_END, r"(?i-u)</style[\s>]");
        let (mut code, mut done) = (Vec::new(), start);
        while let Some(tag) = OPENING.captures_at(text, done) {
            done = tag.get_match().end();
            let Some(name) = tag.get(1) else {
                if &tag[0] == "<!--" {
                    done += text[done..].find("-->").unwrap_or_default();
                }
                continue;
            };
            let attributes = tag.get(2).map_or("", |found| found.as_str());
            let is_script = name.as_str().eq_ignore_ascii_case("script");
            let closing = if is_script { &SCRIPT_END } else { &STYLE_END };
            if attributes.ends_with('/') {
                continue;
            }
            let body = done..closing.find_at(text, done).map_or(text.len(), |found| found.start());
            let languages = if is_script { self.languages_of(attributes) } else { &[Language::Css] };
            code.extend(languages.iter().map(|&language| Code::at(language, text, body.clone())));
            done = body.end;
        }
        code
    }

    /// None for a script that holds data or a template.
    fn languages_of(self, attributes: &str) -> &'static [Language] {
        text::static_regex!(KIND, r#"(?i-u)\s(?:lang|type)\s*=\s*["']?(?:(?:text|application)/)?([\w+-]+)"#);
        let named: Vec<_> = KIND.captures_iter(attributes).map(|found| found[1].to_ascii_lowercase()).collect();
        let is_any = |names: &[&str]| named.iter().any(|name| names.contains(&name.as_str()));
        if is_any(&["tsx"]) {
            &[Language::Tsx]
        } else if is_any(&["ts", "typescript"]) {
            &[Language::TypeScript]
        } else if named.is_empty()
            || is_any(&["js", "jsx", "javascript", "x-javascript", "ecmascript", "module", "babel"])
        {
            self.script_languages()
        } else {
            &[]
        }
    }
}

/// The language between a template's `<%` and `%>`.
fn language_of_tags(path: &str) -> Option<Language> {
    match super::ending_of(path)?.as_str() {
        "erb" | "rhtml" => Some(Language::Ruby),
        "ejs" | "eta" => Some(Language::JavaScript),
        _ => None,
    }
}

/// `<%#` starts a comment, and `<%%` is text.
fn tags(language: Language, text: &str) -> impl Iterator<Item = Code<'_>> {
    text::static_regex!(TAG, r"(?s)<%(?:[#%].*?|[=~_-]*(.*?)-?)%>");
    TAG.captures_iter(text).filter_map(move |tag| Some(Code::at(language, text, tag.get(1)?.range())))
}

fn astro_front_matter(text: &str) -> Range<usize> {
    text::static_regex!(FRONT_MATTER, r"(?msR)\A\s*---[ \t]*$(.*?)^---");
    FRONT_MATTER.captures(text).and_then(|found| found.get(1)).map_or(0..0, |code| code.range())
}

/// The language of a file with no ending, by its name or its `#!` line.
pub(super) fn script_language(path: &str, text: &str) -> Option<Language> {
    text::static_regex!(
        INTERPRETER,
        r"(?-u)[/ ](python|uv|node|deno|bun|tsx|ts-node|ruby|php|lua|(?:ba|da|k|z)?sh)[0-9.]*(?:\s|$)"
    );
    if matches!(path.rsplit('/').next(), Some("Rakefile" | "Gemfile" | "Fastfile" | "Podfile" | "Vagrantfile")) {
        return Some(Language::Ruby);
    }
    let first_line = text.strip_prefix("#!")?.lines().next()?;
    Some(match &INTERPRETER.captures(first_line)?[1] {
        "python" | "uv" => Language::Python,
        "node" => Language::JavaScript,
        "deno" | "bun" | "tsx" | "ts-node" => Language::TypeScript,
        "ruby" => Language::Ruby,
        "php" => Language::Php,
        "lua" => Language::Lua,
        _ => Language::Bash,
    })
}

impl<'a> Code<'a> {
    pub fn at(language: Language, file: &'a str, span: Range<usize>) -> Self {
        Self { language, origin: Origin::Offset(span.start), text: file[span].into() }
    }

    /// Where these bytes of the code stand in the file.
    pub fn span_in_file(&self, span: &Range<usize>) -> Range<usize> {
        match &self.origin {
            Origin::Offset(start) => start + span.start..start + span.end,
            Origin::Json(places) => {
                let end = places.last().map_or(0, |place| place.end);
                let start = places.get(span.start).map_or(end, |place| place.start);
                start..if span.is_empty() { start } else { places[span.end - 1].end }
            }
        }
    }

    /// Several lines of a cell are several JSON strings, and are not edited.
    pub fn edit_in_file(&self, mut edit: Edit) -> Result<Edit, Harm> {
        if let Origin::Json(_) = self.origin {
            if self.text[edit.span.clone()].contains('\n') {
                return Err(Harm::SpansCellLines);
            }
            let quoted = serde_json::Value::from(edit.text).to_string();
            edit.text = quoted[1..quoted.len() - 1].to_owned();
        }
        edit.span = self.span_in_file(&edit.span);
        Ok(edit)
    }
}
