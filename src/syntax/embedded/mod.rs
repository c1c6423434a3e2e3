//! Code that stands inside a file of another kind: a page's scripts, a notebook's cells, a script with no extension.

mod code;
mod notebook;
mod page;
mod script;

pub(super) use code::{Code, Origin};
pub(super) use script::script_language;

use super::{Language, are_related, file_extension, language_of};
use crate::repo_path::RepoPath;

/// A kind of file that holds code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    /// HTML, or a template of it.
    Page,
    Astro,
    Notebook,
    /// A file with no extension, whose name or first line may say what it is.
    Script,
}

impl Container {
    /// The kind of container that a file's name suggests, if any.
    pub fn of(path: &str) -> Option<Self> {
        const PAGES: &str = "html htm xhtml shtml vue svelte erb rhtml ejs eta hbs handlebars mustache njk nunjucks j2 jinja \
            jinja2 djhtml mako liquid twig latte tera tmpl tpl gotmpl gohtml templ cshtml vbhtml razor asp aspx ascx master \
            jsp jspx jspf gsp ftl ftlh vm jte eex heex leex marko riot edge cfm php phtml";
        // `a.html.ANY` is a template of a page, whatever its engine.
        let is_template = || RepoPath::new(path).file_name().contains(".html.") && language_of(path).is_none();
        match file_extension(path).as_deref() {
            None => Some(Self::Script),
            Some("astro") => Some(Self::Astro),
            Some("ipynb") => Some(Self::Notebook),
            Some(ending) => (PAGES.split(' ').any(|known| known == ending) || is_template()).then_some(Self::Page),
        }
    }

    /// Whether code in `language` can stand in such a file.
    pub fn may_hold(self, path: &str, language: Language) -> bool {
        use Language::*;
        match self {
            Self::Page | Self::Astro => {
                matches!(language, JavaScript | TypeScript | Tsx | Css | Html)
                    || page::language_of_tags(path) == Some(language)
            }
            Self::Notebook => matches!(language, Python | JavaScript | TypeScript | Ruby | Bash | Scala | Kotlin),
            Self::Script => matches!(language, Python | JavaScript | TypeScript | Ruby | Bash | Php | Lua),
        }
    }

    /// Each piece of code in the file.
    pub fn code_in<'a>(self, path: &str, text: &'a str) -> Vec<Code<'a>> {
        match self {
            Self::Notebook => notebook::cells(text),
            Self::Script => {
                Vec::from_iter(script_language(path, text).map(|language| Code::at(language, text, 0..text.len())))
            }
            Self::Page => page::code_in_html(path, text),
            Self::Astro => page::code_in_astro(path, text),
        }
    }
}

/// Whether code in `language`, or in one like it, may stand in the file at `path`.
pub fn may_hold(path: &str, language: Language) -> bool {
    language_of(path).is_none_or(|own| own == language || are_related(own, language))
        || Container::of(path).is_some_and(|container| container.may_hold(path, language))
}
