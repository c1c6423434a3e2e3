//! The nodes that a pattern's variables stand for in a match.

use std::ops::Range;

use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::StrDoc;

use crate::syntax::{Language, Node};

/// A matched node, with the values of the rule's variables.
pub type NodeMatch<'a> = ast_grep_core::NodeMatch<'a, StrDoc<Language>>;

/// The run of nodes that one variable stands for. For `$NAME`, the first is also the last.
pub(super) struct Capture<'a> {
    pub first: Node<'a>,
    pub last: Node<'a>,
}

impl<'a> Capture<'a> {
    /// The capture of the variable `name`. `None` where it stands for no node.
    pub fn named(found: &NodeMatch<'a>, name: &str) -> Option<Self> {
        let variables = found.get_env();
        let nodes =
            variables.get_match(name).map_or_else(|| variables.get_multiple_matches(name), |node| vec![node.clone()]);
        Some(Self { first: nodes.first()?.clone(), last: nodes.last()?.clone() })
    }

    /// The captures of all the variables that the rule's author wrote.
    pub fn all(found: &NodeMatch<'a>) -> Vec<Self> {
        let names = found.get_env().get_matched_variables().filter_map(|variable| match variable {
            MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name) => Some(name),
            _ => None,
        });
        // ast-grep keeps nodes of its own under names in lower case.
        names.filter(|name| *name == name.to_uppercase()).filter_map(|name| Self::named(found, &name)).collect()
    }

    /// The bytes from its first node to its last.
    pub fn span(&self) -> Range<usize> {
        self.first.range().start..self.last.range().end
    }
}
