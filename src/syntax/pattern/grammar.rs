//! A language as ast-grep sees it when it compiles a pattern.

use std::borrow::Cow;

use ast_grep_core::matcher::{PatternBuilder, PatternNode};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TSLanguage};
use ast_grep_core::{Pattern, PatternError};
use serde::{Deserialize, Serialize};

use super::placeholder;
use crate::syntax::Language;
use crate::text;

/// A language that also reads placeholders as variables, and leaves PHP's own variables alone.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Grammar(pub Language);

impl Grammar {
    /// Each `$NAME`, `$$NAME`, `$$$NAME` and `$$$` in a pattern.
    pub fn variables(self, pattern: &str) -> Vec<regex::Match<'_>> {
        text::static_regex!(VARIABLE, r"\${1,3}[A-Z_][A-Z0-9_]*|\$\$\$");
        VARIABLE
            .find_iter(pattern)
            .filter(|found| !self.starts_with_native_variable(&pattern[found.start()..]))
            .collect()
    }

    /// Whether `text` starts with a variable of the language itself, such as PHP's `$_GET` or `$Name`.
    pub fn starts_with_native_variable(self, text: &str) -> bool {
        text::static_regex!(
            PHP_VARIABLE,
            r"^\$(?:[A-Z_][A-Z0-9_]*[a-z]|(?:_GET|_POST|_REQUEST|_COOKIE|_SESSION|_SERVER|_FILES|_ENV|GLOBALS)(?-u:\b))"
        );
        self.0 == Language::Php && PHP_VARIABLE.is_match(text)
    }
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
        match placeholder::to_variable(code) {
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

/// Removes the empty block that `except:` and `if $A:` get at their end, which no real code has.
fn drop_empty_block(node: &mut PatternNode) {
    if let PatternNode::Internal { children, .. } = node {
        children.pop_if(|last| matches!(last, PatternNode::Terminal { text, .. } if text.is_empty()));
        if let Some(last) = children.last_mut() {
            drop_empty_block(last);
        }
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> TSLanguage {
        self.0.get_ts_language()
    }
}
