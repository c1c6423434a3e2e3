//! Recognises a YAML rule in a fence that names a language, and so should hold a piece of code.

use crate::syntax::Language;
use crate::text::static_regex;

/// The keys that ast-grep takes under `rule:`.
const RULE_KEYS: [&str; 12] =
    ["pattern", "kind", "regex", "any", "all", "not", "inside", "has", "follows", "precedes", "matches", "nthChild"];
/// The keys that ast-grep takes at the top of a rule file.
const DOCUMENT_KEYS: [&str; 13] = [
    "id",
    "language",
    "rule",
    "constraints",
    "utils",
    "transform",
    "fix",
    "rewriters",
    "message",
    "severity",
    "note",
    "files",
    "ignores",
];

/// Completes `text` to whole rules in `language`. `None` where it is code, and no rules.
pub(super) fn complete_rules(text: &str, language: Language) -> Option<String> {
    let documents = text.split("\n---").filter(|document| !document.trim().is_empty());
    let documents: Vec<_> = documents
        .map(|document| complete_document(document.trim_start_matches("---"), language))
        .collect::<Option<_>>()?;
    (!documents.is_empty()).then(|| documents.join("---\n"))
}

/// Completes one YAML document, by adding the `rule:` and `language:` that it lacks.
fn complete_document(document: &str, language: Language) -> Option<String> {
    let mut rule = String::new();
    let mut rest = String::new();
    let mut keys = Vec::new();
    for line in document.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if !line.starts_with([' ', '-']) {
            keys.push(line.split_once(':')?.0);
        }
        match keys.last()? {
            key if RULE_KEYS.contains(key) => rule.extend(["  ", line, "\n"]),
            key if DOCUMENT_KEYS.contains(key) => rest.extend([line, "\n"]),
            _ => return None,
        }
    }
    static_regex!(
        WHOLE_RULE,
        r"(?m)^rule:[\s{]+(?:pattern|kind|regex|any|all|not|inside|has|follows|precedes|matches):"
    );
    // `pattern: $V` and `kind: "a"` are as likely pairs in the code.
    static_regex!(PAIR, r#"^\w+: *(?:\$[A-Z_]+|/.*|"[^"$(]*"|'[^'$(]*'|true|false|null|[A-Z]\w*),?$"#);
    // So are CSS's `all: unset` and Python's `kind: str`.
    let is_plain_pair = keys.len() == 1 && keys != ["pattern"] && !document.trim().contains(['\n', '{', '[', '_']);
    let is_data = matches!(language, Language::Yaml | Language::Json);
    if keys.contains(&"rule") {
        if !rule.is_empty() || !WHOLE_RULE.is_match(&rest) {
            return None;
        }
    } else if rule.is_empty() || is_data || is_plain_pair || PAIR.is_match(document.trim()) || keys == ["regex"] {
        return None;
    } else {
        rest.extend(["rule:\n", &rule]);
    }
    Some(if keys.contains(&"language") { rest } else { format!("{rest}language: {language}\n") })
}
