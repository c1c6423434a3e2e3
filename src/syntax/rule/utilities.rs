//! Renames a rule's utilities. Older ast-grep let them have any name, and published rule packs use that.

use serde_json::Value;

/// Replaces the names under `utils`, and in each `matches` that means one, with letters, digits and `_`.
pub(super) fn normalize_names(rule: &mut Value) {
    let Some(utilities) = rule.get_mut("utils").and_then(Value::as_object_mut) else { return };
    let names: Vec<_> = utilities.keys().cloned().collect();
    let new_name =
        |name: &str| names.iter().position(|known| known == name).map(|index| format!("local_utility_{index}"));
    *utilities =
        std::mem::take(utilities).into_iter().filter_map(|(name, body)| Some((new_name(&name)?, body))).collect();

    let mut pending = vec![rule];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => {
                if let Some(name) = fields.get("matches").and_then(Value::as_str).and_then(new_name) {
                    fields.insert("matches".into(), name.into());
                }
                pending.extend(fields.values_mut());
            }
            _ => {}
        }
    }
}
