//! Searches a copy of the code in which spaces replace the types and modifiers that a rule does not mention.
//!
//! That lets `let $A = $B` match `let a: u8 = 1`.

use std::collections::HashSet;
use std::ops::Range;

use ast_grep_core::Matcher;

use super::matches::{Match, SpanFilter};
use crate::syntax::pattern::Vocabulary;
use crate::syntax::{Language, Node, Rule, Tree};

/// The matches that only the copy shows. `known` are the spans of the rule's matches in the code itself.
pub(super) fn find(tree: &Tree, rule: &Rule, known: &[Range<usize>], wanted: SpanFilter<'_>) -> Vec<Match> {
    let Some(vocabulary) = &rule.vocabulary else { return Vec::new() };
    let blanks = spans_to_blank(tree, rule, vocabulary, known, wanted);
    if blanks.is_empty() {
        return Vec::new();
    }
    let mut untyped = tree.source().to_owned();
    for blank in blanks {
        untyped.replace_range(blank.clone(), &" ".repeat(blank.len()));
    }
    // A known match that started or ended with a blanked part is shorter in the copy.
    let trimmed = |span: &Range<usize>| {
        let code = untyped[span.clone()].trim_end();
        span.start + code.len() - code.trim_start().len()..span.start + code.len()
    };
    let known: HashSet<_> = known.iter().map(trimmed).collect();
    let Ok(untyped_tree) = Tree::parse(&untyped, rule.language()) else { return Vec::new() };
    let mut matches = untyped_tree.find(&[rule], wanted);
    matches.retain(|found| !known.contains(&found.span));
    for found in &mut matches {
        found.refuse_edit();
    }
    matches
}

/// The unmentioned types and modifiers inside each node that the rule may match and has not.
fn spans_to_blank(
    tree: &Tree,
    rule: &Rule,
    vocabulary: &Vocabulary,
    known: &[Range<usize>],
    wanted: SpanFilter<'_>,
) -> Vec<Range<usize>> {
    let kinds = rule.config.matcher.potential_kinds();
    let is_candidate = |node: &Node<'_>| {
        // With a type, Python's parameters are nodes of other kinds.
        let has_kind = kinds.as_ref().is_none_or(|kinds| kinds.contains(node.kind_id().into()))
            || node.kind().starts_with("typed_");
        has_kind && !known.contains(&node.range()) && rule.may_match(&tree.source()[node.range()])
    };
    let mut blanks = Vec::new();
    let mut pending = vec![(tree.root(), false)];
    while let Some((node, is_in_candidate)) = pending.pop() {
        let is_in_candidate = is_in_candidate || is_candidate(&node);
        for child in node.children() {
            if is_in_candidate && let Some(blank) = unmentioned_part(vocabulary, &node, &child) {
                blanks.push(blank);
            } else if is_in_candidate || wanted(&child.range()) {
                pending.push((child, is_in_candidate));
            }
        }
    }
    blanks
}

/// The bytes of a type or a modifier that `child` is or introduces, unless the patterns mention it.
fn unmentioned_part(vocabulary: &Vocabulary, parent: &Node<'_>, child: &Node<'_>) -> Option<Range<usize>> {
    let parent_kind = parent.kind();
    let kind = child.kind();
    if parent_kind == "modifiers"
        || kind.ends_with("modifier")
        || matches!(&*kind, "attribute_list" | "decorator" | "function_modifiers")
    {
        let is_mentioned =
            child.text().split(|sign: char| !sign.is_alphanumeric()).any(|word| vocabulary.has_token(word));
        return (!is_mentioned && *child.lang() != Language::Python).then(|| child.range());
    }
    if matches!(&*kind, "optional_chain" | "?.") && !vocabulary.has_token("?.") {
        // `a?.b` keeps its dot, and `f?.()` does not.
        return Some(child.range().start..child.range().end - usize::from(parent_kind == "member_expression"));
    }
    if parent_kind == "var_spec" && parent.field("value").is_some() {
        return parent.field("type").map(|own| own.range()).filter(|own| *own == child.range());
    }
    let end = if is_type(&kind) {
        child.range().end
    } else if introduces_type(&kind, &parent_kind, *child.lang()) {
        child.next()?.range().end
    } else {
        return None;
    };
    (!vocabulary.has_kinds(parent, child)).then(|| child.range().start..end)
}

/// Whether a node of this kind is all types, with its own punctuation.
fn is_type(kind: &str) -> bool {
    matches!(
        kind,
        "type_annotation"
            | "type_arguments"
            | "type_argument_list"
            | "type_parameters"
            | "type_parameter_list"
            | "throws"
    )
}

/// Whether a token is punctuation whose next sibling is a type.
fn introduces_type(kind: &str, parent_kind: &str, language: Language) -> bool {
    const TYPED_BINDINGS: [&str; 5] =
        ["assignment", "typed_parameter", "typed_default_parameter", "let_declaration", "variable_declaration"];
    match kind {
        ":" => {
            TYPED_BINDINGS.contains(&parent_kind)
                || (language == Language::Php && matches!(parent_kind, "function_definition" | "method_declaration"))
        }
        "->" => matches!(parent_kind, "function_definition" | "function_item"),
        "::" => parent_kind == "generic_function",
        _ => false,
    }
}
