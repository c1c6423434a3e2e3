//! Reads and rewrites a rule's document, as JSON, before ast-grep compiles it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Flaw, RuleError};
use crate::syntax::Language;
use crate::syntax::pattern::{Grammar, Mistake, Vocabulary, compiled, interpret, variant_rules};
use crate::text;

/// How closely code has to follow a pattern's spelling.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matching {
    /// As in ast-grep.
    Strict,
    /// Other spellings of the same code match too.
    Lenient,
}

/// Reads a document, or a part of one, as one of ast-grep's types.
pub(super) fn deserialize<T: DeserializeOwned>(value: &Value) -> Result<T, RuleError> {
    serde_json::from_str(&value.to_string()).map_err(|error| RuleError::from_parser(&error.to_string()))
}

/// Names the lone `$$$` of a pattern and of its fix. Both mean the same nodes, which ast-grep keeps only under a name.
pub(super) fn with_wildcard_named(pattern: &str, fix: &str) -> Option<(String, String)> {
    text::static_regex!(WILDCARD, r"\$\$\$(\W|$)");
    let named = |text| WILDCARD.replace_all(text, "$$$$$$WILDCARD$1").into_owned();
    (WILDCARD.is_match(fix) && WILDCARD.find_iter(pattern).count() == 1).then(|| (named(pattern), named(fix)))
}

/// Replaces each pattern in a document with all its interpretations and variants. Returns the mistakes in them.
pub(super) fn expand_patterns(document: &mut Value, matching: Matching) -> Result<Vec<Flaw>, RuleError> {
    let Grammar(language) = deserialize(&document["language"])?;
    let top_pattern = document["rule"]["pattern"].clone();
    let mut flaws = Vec::new();
    for_each_object(document, &mut |fields| {
        let Some(written) = fields.get("pattern").cloned() else { return };
        // With a selector, the author has chosen the interpretation.
        if !written["selector"].is_null() {
            return;
        }
        let Some(code) = written.as_str().or(written["context"].as_str()) else { return };
        let found = interpret(code, language);
        if let Some(Mistake { cause, help, is_fatal }) = found.mistake {
            flaws.push(Flaw::Pattern {
                text: code.to_owned(),
                cause,
                help,
                is_fatal: is_fatal && written == top_pattern,
            });
        }
        let variants = match matching {
            Matching::Strict => Vec::new(),
            Matching::Lenient => variant_rules(code, language),
        };
        let adds_something =
            !variants.is_empty() || found.patterns.iter().any(|pattern| pattern.as_str() != Some(code));
        if !found.patterns.is_empty()
            && adds_something
            && let Value::Array(all) = fields.entry("all").or_insert(json!([]))
        {
            all.insert(0, any_of(&found.patterns, &written, variants));
            fields.shift_remove("pattern");
        }
    });
    Ok(flaws)
}

/// What the patterns in a document mention. `None` for a rule that has no pattern.
pub(super) fn vocabulary_of(document: &mut Value, language: Language) -> Option<Vocabulary> {
    let mut vocabulary = None::<Vocabulary>;
    for_each_object(document, &mut |fields| {
        if let Some(pattern) = fields.get("pattern").and_then(|pattern| compiled::compile(pattern, language)) {
            vocabulary.get_or_insert_default().add(&pattern);
        }
    });
    vocabulary
}

/// Visits every object in `value`, inner ones first, so that what `visit` adds is not visited.
fn for_each_object(value: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    match value {
        Value::Array(items) => {
            for item in items {
                for_each_object(item, visit);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                for_each_object(field, visit);
            }
            visit(fields);
        }
        _ => {}
    }
}

/// The rule that matches any interpretation of `written`, as strictly as that asks, or any of its variants.
fn any_of(interpretations: &[Value], written: &Value, variants: Vec<Value>) -> Value {
    let rule = |value: &Value| {
        let mut pattern =
            if value.is_object() || written.is_string() { value.clone() } else { json!({ "context": value }) };
        if !written["strictness"].is_null() {
            pattern["strictness"] = written["strictness"].clone();
        }
        json!({ "pattern": pattern })
    };
    json!({ "any": interpretations.iter().map(rule).chain(variants).collect::<Vec<_>>() })
}

/// The patterns that are matched against a rule's own node, not against its neighbours.
pub(super) fn own_patterns(rule: &Value) -> Vec<&Value> {
    let parts = ["all", "any"].into_iter().filter_map(|key| rule[key].as_array()).flatten();
    rule.get("pattern").into_iter().chain(parts.flat_map(own_patterns)).collect()
}

/// Takes the text of the fix out of a rule's document. ast-grep is left only with how far the fix reaches.
pub(super) fn take_template(document: &mut Value) -> Option<String> {
    let fix = document.get("fix")?;
    let mut fix = fix.get(0).unwrap_or(fix).clone();
    let template = fix.as_str().or(fix["template"].as_str())?.to_owned();
    if fix["expandStart"].is_null() && fix["expandEnd"].is_null() {
        fix = Value::Null;
    } else {
        fix["template"] = "".into();
    }
    document["fix"] = fix;
    Some(template)
}
