//! Other spellings of a pattern that no second pattern can express, each as a rule about kinds of node.

use serde_json::{Value, json};

use super::compiled;
use crate::syntax::{Language, Tree};
use crate::text::static_regex;

/// The rule for the other spellings of a comment, a call or a tag, if the pattern is one.
pub(super) fn rule_for(pattern: &str, language: Language) -> Option<Value> {
    use Language::*;
    comment(pattern, language).or_else(|| match language {
        Python | Kotlin | Swift => call(pattern, language),
        JavaScript | Tsx | Html if pattern.starts_with('<') => tag(pattern, language),
        _ => None,
    })
}

/// Matches a comment that starts with the same words, however it is spaced.
fn comment(pattern: &str, language: Language) -> Option<Value> {
    static_regex!(COMMENT, r"^(//+|#|--) *([^$\n]*[A-Za-z0-9])$");
    if !pattern.starts_with(['/', '#', '-']) {
        return None;
    }
    let parts = COMMENT.captures(pattern)?;
    let tree = Tree::parse(pattern, language).ok()?;
    let kind = tree.root().child(0)?.kind().into_owned();
    let regex = format!(r"^{}\s*{}(?:[^\w-]|$)", regex::escape(&parts[1]), regex::escape(&parts[2]));
    kind.contains("comment").then(|| json!({ "kind": kind, "regex": regex }))
}

/// Matches a call whose one argument needs no brackets of its own: a generator, or a trailing lambda.
fn call(pattern: &str, language: Language) -> Option<Value> {
    static_regex!(CALL, r#"^([A-Za-z0-9_$.]+|["'][^"']*["']\.[a-z]+)\((\$\$\$[A-Z0-9_]*|\$[A-Z_][A-Z0-9_]*)\)$"#);
    let parts = CALL.captures(pattern)?;
    compiled::compile(&parts[1].into(), language)?;
    let (kind, mut argument) = match language {
        Language::Python => ("call", json!({ "field": "arguments", "kind": "generator_expression" })),
        _ => ("call_expression", json!({ "kind": "call_suffix", "regex": r"^\{" })),
    };
    // The rule's constraints may be about this variable.
    if !parts[2].starts_with("$$$") {
        argument["pattern"] = parts[2].into();
    }
    Some(json!({ "kind": kind, "all": [{ "has": { "nthChild": 1, "pattern": &parts[1] } }, { "has": argument }] }))
}

/// Matches a tag that has further attributes. A pattern that lists several, or has a variable, may be about those that
/// are missing, and gets no such rule.
fn tag(pattern: &str, language: Language) -> Option<Value> {
    static_regex!(TAG, r#"^<([A-Za-z][A-Za-z0-9.-]*)(?: */?| +([A-Za-z-]+(?:="[^"$]*"|=\{[^{}$]*\})?) *)>$"#);
    let parts = TAG.captures(pattern)?;
    let (kinds, selector) = match language {
        Language::Html => (["start_tag", "self_closing_tag"], "attribute"),
        _ => (["jsx_opening_element", "jsx_self_closing_element"], "jsx_attribute"),
    };
    let mut all = vec![json!({ "regex": format!(r"^<{}[\s/>]", regex::escape(&parts[1])) })];
    if let Some(attribute) = parts.get(2) {
        let attribute = json!({ "context": format!("<a {}></a>", attribute.as_str()), "selector": selector });
        compiled::compile(&attribute, language)?;
        all.push(json!({ "has": { "pattern": attribute } }));
    }
    // What the pattern matches as it is written must not be found a second time.
    if language == Language::Html {
        all.push(json!({ "not": { "inside": { "pattern": pattern } } }));
    }
    Some(json!({ "any": kinds.map(|kind| json!({ "kind": kind })), "all": all }))
}
