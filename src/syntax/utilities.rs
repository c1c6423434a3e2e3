//! Older ast-grep let a utility have any name, and published rule packs use that.

use serde_json::Value;

/// Respells the names under `utils`, and each `matches` that means one, in letters, digits and `_`.
pub(super) fn respell(rule: &mut Value) {
    let Some(utilities) = rule.get_mut("utils").and_then(Value::as_object_mut) else { return };
    let names: Vec<_> = utilities.keys().cloned().collect();
    let plain = |name: &str| names.iter().position(|known| known == name).map(|index| format!("local_utility_{index}"));
    *utilities = std::mem::take(utilities).into_iter().filter_map(|(name, body)| Some((plain(&name)?, body))).collect();

    let mut pending = vec![rule];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => {
                if let Some(name) = fields.get("matches").and_then(Value::as_str).and_then(plain) {
                    fields.insert("matches".into(), name.into());
                }
                pending.extend(fields.values_mut());
            }
            _ => {}
        }
    }
}
