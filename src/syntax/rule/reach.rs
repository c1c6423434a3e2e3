//! How much of a file a rule has to see, which decides whether statements far from a change can be left unparsed.

use serde_json::Value;

/// The keys with which a rule looks beyond the node that it matches. A utility under `matches` may do so too.
const OUTWARD_KEYS: [&str; 6] = ["inside", "follows", "precedes", "nthChild", "range", "matches"];

/// What a rule depends on, beyond the tokens of a match that stand outside its blocks.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Reach {
    /// The words that it needs may stand in a statement within the match.
    pub into_blocks: bool,
    /// It looks at what stands around the match.
    pub outward: bool,
}

impl Reach {
    /// The reach of a rule's document, as it is written.
    pub(super) fn of(document: &Value) -> Self {
        let parts = [&document["rule"], &document["constraints"], &document["utils"]];
        Self { into_blocks: reaches_into_blocks(&document["rule"]), outward: parts.into_iter().any(looks_outward) }
    }
}

/// Looks at the same keys as the prefilter. A pattern holds a statement only after a brace or a colon.
fn reaches_into_blocks(rule: &Value) -> bool {
    let pattern = rule["pattern"].as_str().or(rule["pattern"]["context"].as_str()).unwrap_or_default();
    let mut parts = ["all", "any"].into_iter().filter_map(|key| rule[key].as_array()).flatten();
    !(rule["has"].is_null() && rule["regex"].is_null())
        || pattern.replace("::", "").contains(['{', ':'])
        || parts.any(reaches_into_blocks)
}

/// Whether any part of `value` has an outward key, or is about syntax errors, which may begin anywhere.
fn looks_outward(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(looks_outward),
        Value::Object(fields) => fields.iter().any(|(key, value)| {
            // A `kind` may be a selector, such as `a + b`, which is about neighbours.
            let is_plain_kind = |kind: &str| kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
            (OUTWARD_KEYS.contains(&key.as_str()) && !value.is_null())
                || (key == "kind" && !value.as_str().is_none_or(is_plain_kind))
                || looks_outward(value)
        }),
        _ => false,
    }
}
