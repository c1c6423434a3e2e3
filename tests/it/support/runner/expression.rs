//! As much of GitHub's `${{ }}` language as action.yml uses. Anything else fails the test.

use serde_json::Value;

/// `text` with each expression replaced by its value.
pub fn expand(text: &str, contexts: &Value) -> String {
    let expression = regex::Regex::new(r"\$\{\{(.*?)\}\}").unwrap();
    expression.replace_all(text, |found: &regex::Captures<'_>| evaluate(&found[1], contexts, false)).into_owned()
}

/// A condition that does not ask about failure holds only while there has been none.
pub fn holds(condition: &str, contexts: &Value, has_failed: bool) -> bool {
    (condition.contains("()") || !has_failed) && !evaluate(condition, contexts, has_failed).is_empty()
}

/// What is false is empty.
fn evaluate(expression: &str, contexts: &Value, has_failed: bool) -> String {
    let value = |part: &str| evaluate(part, contexts, has_failed);
    let truth = |is_true: bool| if is_true { "true".into() } else { String::new() };
    for operator in ["||", "&&", "==", "!="] {
        if let Some((left, right)) = expression.split_once(operator).map(|(left, right)| (value(left), value(right))) {
            return match operator {
                "||" if left.is_empty() => right,
                "&&" if !left.is_empty() => right,
                "||" | "&&" => left,
                _ => truth(left.eq_ignore_ascii_case(&right) == (operator == "==")),
            };
        }
    }
    match expression.trim() {
        "always()" | "true" => truth(true),
        "failure()" => truth(has_failed),
        literal if literal.starts_with('\'') => literal.trim_matches('\'').into(),
        path => {
            assert!(contexts.get(path.split('.').next().unwrap()).is_some(), "no such context: {path}");
            path.split('.').fold(contexts, |within, name| &within[name]).as_str().unwrap_or_default().into()
        }
    }
}
