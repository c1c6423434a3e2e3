//! Searches a copy of the code in which spaces replace the types and modifiers that a rule does not mention.
//!
//! That lets `let $A = $B` match `let a: u8 = 1`.

use std::ops::Range;

use super::matches::{Match, SpanFilter, Spans};
use crate::syntax::pattern::Vocabulary;
use crate::syntax::tree::covers;
use crate::syntax::{Language, Node, Rule, Tree};

/// The matches that only the copy shows. `known` are the spans of the rule's matches in the code itself, and `missed`
/// its other candidates, each before those inside it.
pub(super) fn find(
    tree: &Tree,
    rule: &Rule,
    known: &Spans,
    missed: &[Node<'_>],
    wanted: SpanFilter<'_>,
) -> Result<Vec<Match>, String> {
    let Some(vocabulary) = &rule.vocabulary else { return Ok(Vec::new()) };
    let blanks = spans_to_blank(vocabulary, missed.iter().filter(|node| !known.contains(&node.range())));
    if blanks.is_empty() {
        return Ok(Vec::new());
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
    let known: Spans = known.iter().map(trimmed).collect();
    let untyped_tree = tree.parse_copy(&untyped)?;
    untyped_tree.require_enough_for(&[rule], wanted)?;
    let mut matches = untyped_tree.find(&[rule], wanted);
    matches.retain(|found| !known.contains(&found.span));
    for found in &mut matches {
        found.refuse_edit();
    }
    Ok(matches)
}

/// The unmentioned types and modifiers inside `nodes`.
fn spans_to_blank<'n, 't: 'n>(vocabulary: &Vocabulary, nodes: impl Iterator<Item = &'n Node<'t>>) -> Vec<Range<usize>> {
    let mut pending: Vec<Node<'_>> = Vec::new();
    for node in nodes {
        if pending.last().is_none_or(|outer| !covers(&outer.range(), &node.range())) {
            pending.push(node.clone());
        }
    }
    let mut blanks = Vec::new();
    while let Some(node) = pending.pop() {
        for child in node.children() {
            match unmentioned_part(vocabulary, &node, &child) {
                Some(blank) => blanks.push(blank),
                None => pending.push(child),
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
    if matches!(&*kind, "optional_chain" | "?.") && !child.range().is_empty() && !vocabulary.has_token("?.") {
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
