//! Reads and rewrites a rule's document, before ast-grep compiles it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::grammar::Grammar;
use super::readings::{self, Fault};
use super::views::Spelt;
use super::{BadRule, Flaw, Language, variants};
use crate::globs::PathSet;
use crate::text;

pub(super) fn read<T: DeserializeOwned>(value: &Value) -> Result<T, BadRule> {
    serde_json::from_str(&value.to_string())
        .map_err(|error| BadRule::new(error.to_string().split(" at line ").next().unwrap_or_default()))
}

/// A lone `$$$` in both a pattern and its fix stands for the same nodes, which ast-grep keeps only under a name.
pub(super) fn with_wildcard_named(pattern: &str, fix: &str) -> Option<(String, String)> {
    text::static_regex!(WILDCARD, r"\$\$\$(\W|$)");
    let named = |text| WILDCARD.replace_all(text, "$$$$$$WILDCARD$1").into_owned();
    (WILDCARD.is_match(fix) && WILDCARD.find_iter(pattern).count() == 1).then(|| (named(pattern), named(fix)))
}

/// Gives each pattern in a rule's document all its readings, and returns what is wrong with them.
pub(super) fn add_readings(document: &mut Value, with_variants: bool) -> Result<Vec<Flaw>, BadRule> {
    let Grammar(language) = read(&document["language"])?;
    let needed = document["rule"]["pattern"].clone();
    let mut flaws = Vec::new();
    for_each_object(document, &mut |fields| {
        let Some(written) = fields.get("pattern").cloned() else { return };
        // With a selector, the author has chosen the reading.
        let Some(code) = written.as_str().or(written["context"].as_str().filter(|_| written["selector"].is_null()))
        else {
            return;
        };
        let found = readings::of(code, language);
        flaws.extend(found.fault.map(|Fault { cause, help, is_fatal }| Flaw::Pattern {
            text: code.to_owned(),
            cause,
            help,
            is_fatal: is_fatal && written == needed,
        }));
        let variants = if with_variants { variants::of(code, language) } else { Vec::new() };
        let is_respelt = |reading: &Value| reading.as_str() != Some(code);
        if !found.patterns.is_empty()
            && (found.patterns.iter().any(is_respelt) || !variants.is_empty())
            && let Value::Array(all) = fields.entry("all").or_insert(json!([]))
        {
            all.insert(0, any_of(&found.patterns, &written, variants));
            fields.shift_remove("pattern");
        }
    });
    Ok(flaws)
}

/// `None` for a rule that has no pattern.
pub(super) fn spelt_in(document: &mut Value, language: Language) -> Option<Spelt> {
    let mut spelt = None::<Spelt>;
    for_each_object(document, &mut |fields| {
        if let Some(pattern) = fields.get("pattern").and_then(|pattern| readings::compile(pattern, language)) {
            spelt.get_or_insert_default().add(&pattern);
        }
    });
    spelt
}

/// Visits inner objects first, so that what `visit` adds is not visited.
fn for_each_object(value: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_object(item, visit)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| for_each_object(field, visit));
            visit(fields);
        }
        _ => {}
    }
}

/// The rule that matches any of the readings of `written`, as strictly as that asks.
fn any_of(readings: &[Value], written: &Value, variants: Vec<Value>) -> Value {
    let rule = |reading: &Value| {
        let mut pattern =
            if reading.is_object() || written.is_string() { reading.clone() } else { json!({ "context": reading }) };
        if !written["strictness"].is_null() {
            pattern["strictness"] = written["strictness"].clone();
        }
        json!({ "pattern": pattern })
    };
    json!({ "any": readings.iter().map(rule).chain(variants).collect::<Vec<_>>() })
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

/// A rule's `files` less its `ignores`, in ast-grep's dialect, where `*` crosses folders. As in `paths`, a bare name
/// also counts at any depth, and a folder's name for all that is in it.
pub(super) fn files_of(document: &Value) -> Result<PathSet, BadRule> {
    let mut globs = Vec::new();
    for (key, sign) in [("files", ""), ("ignores", "!")] {
        for item in document[key].as_array().into_iter().flatten() {
            let written = item.as_str().or(item["glob"].as_str()).unwrap_or_default();
            let (sign, written) = written.strip_prefix('!').map_or((sign, written), |rest| ("!", rest));
            let body = written.trim_end_matches('/');
            let rooted = if body.contains('/') { body.trim_start_matches('/').into() } else { format!("**/{body}") };
            let may_be_folder = written.ends_with('/') || !body.contains(['*', '?']) || !body.contains('.');
            let forms = [Some(written.to_owned()), may_be_folder.then(|| format!("{rooted}/**")), Some(rooted)];
            globs.extend(
                forms.into_iter().flatten().map(|form| (format!("{sign}{form}"), item["caseInsensitive"] == true)),
            );
        }
    }
    PathSet::loose(globs).map_err(|bad| BadRule::new(&bad.message()))
}
