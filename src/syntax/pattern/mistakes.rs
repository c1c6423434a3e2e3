//! The common mistakes that keep a pattern from matching what it seems to, each with its remedy.

use ast_grep_core::{Language as _, Pattern};

use super::compiled;
use super::grammar::Grammar;
use crate::syntax::Language;
use crate::text;

/// Why a pattern does not match what it seems to.
pub struct Mistake {
    pub cause: String,
    pub help: &'static str,
    /// Whether the pattern is known to match nothing at all.
    pub is_fatal: bool,
}

/// The pattern does not parse. That alone is not fatal, since ast-grep also matches error nodes.
pub(super) fn does_not_parse(language: Language) -> Mistake {
    let help =
        "write one whole expression, statement or declaration, with `$NAME` for a node and `$$$NAME` for several";
    Mistake { cause: format!("it does not parse as one piece of {language}"), help, is_fatal: false }
}

/// Finds a variable that is only part of a name or a string, where ast-grep takes it for text.
pub(super) fn variable_inside_token(pattern: &str, standalone: &Pattern, language: Language) -> Option<Mistake> {
    let grammar = Grammar(language);
    let defined = standalone.defined_vars();
    let is_inside_token = |variable: &&str| {
        let spelling = grammar.pre_process_pattern(variable);
        !defined.contains(variable.trim_start_matches('$'))
            && compiled::tokens(standalone).any(|token| token.contains(&*spelling))
    };
    let variable = grammar.variables(pattern).iter().map(regex::Match::as_str).find(is_inside_token)?;
    Some(Mistake {
        cause: format!("`{variable}` is part of a longer name or text, where it is no variable"),
        help: "let a variable in capitals stand for the whole of it, or use a `regex` fence",
        // Where ast-grep has replaced the `$`, not even the text as written matches.
        is_fatal: grammar.expando_char() != '$',
    })
}

/// Finds a wildcard that is spelt as in other tools: `...` or `$name`. It is fatal where the pattern does not parse.
pub(super) fn foreign_wildcard(pattern: &str, language: Language, is_unparsable: bool) -> Option<Mistake> {
    text::static_regex!(DOTS, r"[(,{]\s*\.\.\.\s*[,)}]");
    text::static_regex!(LOWER_CASE, r"(\$\$\$[a-z]\w*|\$[a-z]\b)|[(,]\s*(\$[a-z]\w*)\s*[,)]");
    let mistake = |cause, help| Some(Mistake { cause, help, is_fatal: is_unparsable });

    let has_variadics = matches!(language, Language::C | Language::Cpp | Language::Lua | Language::Php);
    if pattern.contains("...") && DOTS.is_match(pattern) && (is_unparsable || !has_variadics) {
        return mistake("`...` is no wildcard".into(), "write `$$$` for any number of nodes");
    }
    let has_own_variables = matches!(language, Language::Php | Language::Bash | Language::Css | Language::Yaml);
    let has_lower_case = pattern.split('$').skip(1).any(|name| name.starts_with(char::is_lowercase));
    if has_own_variables || !has_lower_case {
        return None;
    }
    let found = LOWER_CASE.captures(pattern)?;
    let variable = found.get(1).or(found.get(2))?.as_str();
    mistake(format!("`{variable}` is no variable"), "write a variable's name in capitals")
}
