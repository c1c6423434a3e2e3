//! A language as patterns are parsed in it.
//!
//! `$NAME` is not code, and a parser may trip over it. A pattern that is set in a context has a placeholder in each
//! variable's place instead: real code, such as a name or a string, that is turned back into the variable once parsed.

use std::borrow::Cow;

use ast_grep_core::matcher::{PatternBuilder, PatternNode};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TSLanguage};
use ast_grep_core::{Pattern, PatternError};
use serde::{Deserialize, Serialize};

use super::Language;
use crate::text;

/// What stands before and after a placeholder's name to make it a name, a string, a statement and so on.
pub(super) const FORMS: [(&str, &str); 10] = [
    ("", ""),
    ("\"", "\""),
    ("", ";"),
    ("X", ""),
    ("$", ""),
    ("{", ";}"),
    ("\"", "\":0"),
    ("", ":0;"),
    ("int ", ""),
    ("", "=0"),
];

text::static_regex!(PLACEHOLDER, r"tiercel([0-9])_([123])_([A-Z0-9_]*)");

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Grammar(pub Language);

impl Grammar {
    /// Each `$NAME`, `$$NAME`, `$$$NAME` and `$$$` in a pattern.
    pub fn variables(self, pattern: &str) -> Vec<regex::Match<'_>> {
        text::static_regex!(VARIABLE, r"\${1,3}[A-Z_][A-Z0-9_]*|\$\$\$");
        VARIABLE.find_iter(pattern).filter(|found| !self.is_code(&pattern[found.start()..])).collect()
    }

    /// Whether `text` starts with a variable of the language itself, such as PHP's `$_GET` or `$Name`.
    pub fn is_code(self, text: &str) -> bool {
        text::static_regex!(
            PHP_VARIABLE,
            r"^\$(?:[A-Z_][A-Z0-9_]*[a-z]|(?:_GET|_POST|_REQUEST|_COOKIE|_SESSION|_SERVER|_FILES|_ENV|GLOBALS)(?-u:\b))"
        );
        self.0 == Language::Php && PHP_VARIABLE.is_match(text)
    }
}

/// The code that stands in for `variable`, in the form of this index.
pub(super) fn placeholder(variable: &str, form: usize) -> String {
    let name = variable.trim_start_matches('$');
    let (before, after) = FORMS[form];
    format!("{before}tiercel{form}_{}_{name}{after}", variable.len() - name.len())
}

/// The variable that `code` stands in for, if it is one whole placeholder.
pub(super) fn variable_of(code: &str) -> Option<String> {
    let parts = PLACEHOLDER.captures(code)?;
    let form: usize = parts[1].parse().ok().filter(|form| *form < FORMS.len())?;
    let variable = "$".repeat(parts[2].parse().ok()?) + &parts[3];
    (placeholder(&variable, form) == code).then_some(variable)
}

pub(super) fn holds_placeholder(code: &str) -> bool {
    PLACEHOLDER.is_match(code)
}

impl ast_grep_core::Language for Grammar {
    fn pre_process_pattern<'q>(&self, pattern: &'q str) -> Cow<'q, str> {
        if self.0 != Language::Php {
            return self.0.pre_process_pattern(pattern);
        }
        let mut processed = pattern.to_owned();
        for variable in self.variables(pattern).iter().rev() {
            processed.replace_range(variable.range(), &self.0.pre_process_pattern(variable.as_str()));
        }
        processed.into()
    }

    fn expando_char(&self) -> char {
        self.0.expando_char()
    }

    fn extract_meta_var(&self, code: &str) -> Option<MetaVariable> {
        match variable_of(code) {
            Some(variable) => self.0.extract_meta_var(&self.0.pre_process_pattern(&variable)),
            None => self.0.extract_meta_var(code),
        }
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.kind_to_id(kind)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.field_to_id(field)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        let mut pattern = builder.build(|code| StrDoc::try_new(code, *self))?;
        if self.0 == Language::Python {
            drop_empty_block(&mut pattern.node);
        }
        Ok(pattern)
    }
}

/// `except:` and `if $A:` parse with an empty block at their end, which no real code has.
fn drop_empty_block(node: &mut PatternNode) {
    if let PatternNode::Internal { children, .. } = node {
        children.pop_if(|last| matches!(last, PatternNode::Terminal { text, .. } if text.is_empty()));
        children.last_mut().into_iter().for_each(drop_empty_block);
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> TSLanguage {
        self.0.get_ts_language()
    }
}
