//! A YAML rule in a fence that names a language, and so should hold a piece of code.

use crate::syntax::Language;
use crate::text::static_regex;

const OF_A_RULE: [&str; 12] =
    ["pattern", "kind", "regex", "any", "all", "not", "inside", "has", "follows", "precedes", "matches", "nthChild"];
const OF_A_DOCUMENT: [&str; 13] = [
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

/// `text` as whole rules in `language`, if it is rules and no code.
pub(super) fn completed(text: &str, language: Language) -> Option<String> {
    let documents = text.split("\n---").filter(|document| !document.trim().is_empty());
    let documents: Vec<_> =
        documents.map(|document| one(document.trim_start_matches("---"), language)).collect::<Option<_>>()?;
    (!documents.is_empty()).then(|| documents.join("---\n"))
}

fn one(document: &str, language: Language) -> Option<String> {
    let (mut rule, mut rest, mut keys) = (String::new(), String::new(), Vec::new());
    for line in document.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if !line.starts_with([' ', '-']) {
            keys.push(line.split_once(':')?.0);
        }
        match keys.last()? {
            key if OF_A_RULE.contains(key) => rule.extend(["  ", line, "\n"]),
            key if OF_A_DOCUMENT.contains(key) => rest.extend([line, "\n"]),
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
        WHOLE_RULE.find(&rest).filter(|_| rule.is_empty())?;
    } else if rule.is_empty() || is_data || is_plain_pair || PAIR.is_match(document.trim()) || keys == ["regex"] {
        return None;
    } else {
        rest.extend(["rule:\n", &rule]);
    }
    Some(if keys.contains(&"language") { rest } else { format!("{rest}language: {language}\n") })
}
