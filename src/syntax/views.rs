//! Matches a rule against other views of a file, in which every byte keeps its place.
//!
//! One view is without the types and modifiers that the rule does not mention. In the other, the arguments of Rust's
//! macros are code, where the grammar sees only tokens.

use std::collections::HashSet;
use std::ops::Range;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::{Matcher, Pattern};

use super::{Harm, Language, Match, Node, Rule, Tree, macros, readings};

pub(super) type Wanted<'a> = &'a dyn Fn(&Range<usize>) -> bool;

/// What a rule's patterns spell out.
#[derive(Default)]
pub(super) struct Spelt {
    words: HashSet<String>,
    /// The kind of each node, after that of its parent.
    kinds: HashSet<(u16, u16)>,
}

impl Spelt {
    pub fn add(&mut self, pattern: &Pattern) {
        self.words.extend(readings::tokens(pattern).map(str::to_owned));
        for node in readings::nodes(pattern) {
            let PatternNode::Internal { kind_id: parent, children } = node else { continue };
            self.kinds.extend(children.iter().filter_map(|child| match child {
                PatternNode::Internal { kind_id, .. } | PatternNode::Terminal { kind_id, .. } => {
                    Some((*parent, *kind_id))
                }
                PatternNode::MetaVar { .. } => None,
            }));
        }
    }

    /// The bytes of a type or a modifier that `child` is or introduces, and that the patterns do not have.
    fn unspelt(&self, parent: &Node<'_>, child: &Node<'_>) -> Option<Range<usize>> {
        let (above, kind) = (parent.kind(), child.kind());
        if above == "modifiers"
            || kind.ends_with("modifier")
            || matches!(&*kind, "attribute_list" | "decorator" | "function_modifiers")
        {
            let is_spelt = |word: &str| self.words.contains(word);
            let is_named = child.text().split(|sign: char| !sign.is_alphanumeric()).any(is_spelt);
            return (!is_named && *child.lang() != Language::Python).then(|| child.range());
        }
        if matches!(&*kind, "optional_chain" | "?.") && !self.words.contains("?.") {
            // `a?.b` keeps its dot, and `f?.()` does not.
            return Some(child.range().start..child.range().end - usize::from(above == "member_expression"));
        }
        if above == "var_spec" && parent.field("value").is_some() {
            return parent.field("type").map(|own| own.range()).filter(|own| *own == child.range());
        }
        let introduces_type = match &*kind {
            "type_annotation"
            | "type_arguments"
            | "type_argument_list"
            | "type_parameters"
            | "type_parameter_list"
            | "throws" => false,
            ":" if matches!(
                &*above,
                "assignment"
                    | "typed_parameter"
                    | "typed_default_parameter"
                    | "let_declaration"
                    | "variable_declaration"
            ) =>
            {
                true
            }
            ":" if *child.lang() == Language::Php
                && matches!(&*above, "function_definition" | "method_declaration") =>
            {
                true
            }
            "->" if matches!(&*above, "function_definition" | "function_item") => true,
            "::" if above == "generic_function" => true,
            _ => return None,
        };
        let end = if introduces_type { child.next()? } else { child.clone() }.range().end;
        (!self.kinds.contains(&(parent.kind_id(), child.kind_id()))).then(|| child.range().start..end)
    }
}

/// The matches that only a view shows. `found` are those in the tree itself.
pub(super) fn further_matches(
    tree: &Tree,
    text: &str,
    rules: &[&Rule],
    found: &[Match],
    wanted: Wanted<'_>,
) -> Vec<Match> {
    let mut matches = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let known: Vec<_> = found.iter().filter(|found| found.rule == index).map(|found| found.span.clone()).collect();
        let mut own =
            rule.spelt.as_ref().map(|spelt| without_types(tree, text, rule, spelt, &known, wanted)).unwrap_or_default();
        if rule.opens_macros {
            own.extend(macros::matches(tree, text, rule, wanted));
        }
        own.retain(|found| !known.contains(&found.span));
        matches.extend(own.into_iter().map(|found| Match { rule: index, ..found }));
    }
    matches
}

fn without_types(
    tree: &Tree,
    text: &str,
    rule: &Rule,
    spelt: &Spelt,
    known: &[Range<usize>],
    wanted: Wanted<'_>,
) -> Vec<Match> {
    let kinds = rule.config.matcher.potential_kinds();
    let may_match = |node: &Node<'_>| {
        // With a type, Python's parameters are nodes of other kinds.
        let has_kind = kinds.as_ref().is_none_or(|kinds| kinds.contains(node.kind_id().into()))
            || node.kind().starts_with("typed_");
        has_kind && !known.contains(&node.range()) && rule.may_match(&text[node.range()])
    };
    let (mut blanks, mut pending) = (Vec::new(), vec![(tree.root(), false)]);
    while let Some((node, is_inside)) = pending.pop() {
        let is_inside = is_inside || may_match(&node);
        for child in node.children() {
            match is_inside.then(|| spelt.unspelt(&node, &child)).flatten() {
                Some(blank) => blanks.push(blank),
                None if is_inside || wanted(&child.range()) => pending.push((child, is_inside)),
                None => {}
            }
        }
    }
    if blanks.is_empty() {
        return Vec::new();
    }
    let mut view = text.to_owned();
    blanks.iter().for_each(|blank| view.replace_range(blank.clone(), &" ".repeat(blank.len())));
    let trimmed = |span: &Range<usize>| {
        let code = view[span.clone()].trim_end();
        span.start + code.len() - code.trim_start().len()..span.start + code.len()
    };
    let known: HashSet<_> = known.iter().map(trimmed).collect();
    let mut matches = Tree::parse(&view, rule.language()).map(|view| view.find(&[rule], wanted)).unwrap_or_default();
    matches.retain(|found| !known.contains(&found.span));
    matches.into_iter().map(|found| Match { edit: found.edit.map(|_| Err(Harm::Differs)), ..found }).collect()
}
