//! Other spellings of what a pattern says: an import in a group, a call without brackets, an annotation with arguments.

use serde_json::{Value, json};

use super::{Language, grammar, macros, readings, shapes};
use crate::text::static_regex;

/// A rule for each of them.
pub(super) fn of(pattern: &str, language: Language) -> Vec<Value> {
    use Language::*;
    let pattern = pattern.trim();
    let (mut texts, mut rules) = (Vec::new(), Vec::new());
    match language {
        Go => rules = go_import(pattern),
        Python => texts = python_import(pattern),
        Rust => texts = rust_import(pattern).into_iter().chain(macros::as_call(pattern)).collect(),
        CSharp => texts.extend(
            pattern.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map(|one| format!("[$$$, {one}, $$$]")),
        ),
        Ruby => rules = ruby_call(pattern),
        JavaScript | TypeScript | Tsx => texts = script_import(pattern),
        _ => {}
    }
    texts.extend(with_more(pattern, language));
    static_regex!(NAME, r"^[A-Za-z][A-Za-z0-9-]*$");
    if matches!(language, JavaScript | Tsx | Html) && NAME.is_match(pattern) {
        let selector = if language == Html { "attribute" } else { "jsx_attribute" };
        rules.push(json!({ "pattern": { "context": format!("<a {pattern}></a>"), "selector": selector } }));
    }
    if pattern.starts_with('@') && matches!(language, Java | Kotlin | Scala | Python | JavaScript | TypeScript | Tsx) {
        static_regex!(ANNOTATION, r"^(@[A-Za-z0-9_.]+)(\(\$\$\$\))?$");
        texts.extend(ANNOTATION.captures(pattern).map(|parts| match parts.get(2) {
            Some(_) => parts[1].to_owned(),
            None => format!("{pattern}($$$)"),
        }));
    }
    let read = texts.iter().map(|text| readings::of(text, language)).filter(|read| read.fault.is_none());
    rules.extend(read.flat_map(|read| read.patterns).map(|pattern| json!({ "pattern": pattern })));
    rules.retain(|rule| readings::compile(&rule["pattern"], language).is_some());
    rules.extend(shapes::of(pattern, language));
    rules
}

/// The pattern with a part that code may add and still say the same.
fn with_more(pattern: &str, language: Language) -> Vec<String> {
    use Language::*;
    static_regex!(METHOD, r"^[A-Za-z0-9_$]+(?:(?:\.|::|->)[A-Za-z0-9_$]+)*(?:\.|::|->)[a-z][A-Za-z0-9_]*$");
    static_regex!(EXCEPT, r"^except ([A-Za-z0-9_.]+):");
    static_regex!(CATCH, r"^catch *\(([A-Za-z0-9_.]+)\)");
    static_regex!(IMPORT, r"^import ([{*$])");
    static_regex!(IMPORTANT, r": *\$[A-Z_][A-Z0-9_]* *!important");
    static_regex!(RECEIVER, r"(\$[A-Z_][A-Z0-9_]*|\))(\.|->)([A-Za-z])");
    let forms: &[(&regex::Regex, &str)] = match language {
        Java => &[(&METHOD, "$0($$$$$$)")],
        Php => &[(&METHOD, "$0($$$$$$)"), (&RECEIVER, "$1?$2$3")],
        Python => &[
            (&EXCEPT, "except $1 as $$_:"),
            (&EXCEPT, "except ($$$$$$, $1, $$$$$$):"),
            (&EXCEPT, "except ($$$$$$, $1, $$$$$$) as $$_:"),
        ],
        CSharp => &[(&CATCH, "catch ($1 $$_)"), (&RECEIVER, "$1?$2$3")],
        Kotlin | Swift | Dart => &[(&RECEIVER, "$1?$2$3")],
        Ruby => &[(&RECEIVER, "$1&$2$3")],
        TypeScript | Tsx => &[(&IMPORT, "import type $1")],
        Css => &[(&IMPORTANT, ": $$$$$$ !important")],
        _ => &[],
    };
    let fitting = forms.iter().filter(|(form, _)| form.is_match(pattern));
    fitting.map(|(form, more)| form.replace_all(pattern, *more).into_owned()).collect()
}

/// In a group, and under any name unless the pattern gives one.
fn go_import(pattern: &str) -> Vec<Value> {
    static_regex!(IMPORT, r#"^import\s+([\w.$]+\s+)?("[^"]+"|\$[A-Z_]+)$"#);
    let Some(parts) = IMPORT.captures(pattern) else { return Vec::new() };
    let is_variable = parts[2].starts_with('$');
    // Only a string can stand for the path.
    let path = if is_variable { grammar::placeholder(&parts[2], 1) } else { parts[2].to_owned() };
    let spec = |name: &str| json!({ "context": format!("import (\n{name}{path}\n)\n"), "selector": "import_spec" });
    // What the pattern matches as it is written must not be found a second time.
    let in_group = |name| json!({ "pattern": spec(name), "inside": { "kind": "import_spec_list" } });
    match parts.get(1) {
        Some(name) => vec![in_group(name.as_str())],
        None if is_variable => Vec::new(),
        None => vec![in_group(""), json!({ "pattern": spec("$_ ") })],
    }
}

/// Anywhere in the list, and under any name.
fn python_import(pattern: &str) -> Vec<String> {
    static_regex!(IMPORT, r"^((?:from \S+ )?import) ([A-Za-z_][\w.]*)$");
    let parts = IMPORT.captures(pattern);
    parts
        .iter()
        .flat_map(|parts| ["", " as $_"].map(|name| format!("{} $$$, {}{name}", &parts[1], &parts[2])))
        .collect()
}

fn rust_import(pattern: &str) -> Vec<String> {
    static_regex!(IMPORT, r"^(use [\w:]+::)(\w+);?$");
    let parts = IMPORT.captures(pattern);
    parts.iter().map(|parts| format!("{}{{$$$, {}, $$$}};", &parts[1], &parts[2])).collect()
}

fn script_import(pattern: &str) -> Vec<String> {
    static_regex!(IMPORT, r"^import \{ *(\w+) *\} (from .*)$");
    let parts = IMPORT.captures(pattern);
    parts
        .iter()
        .flat_map(|parts| {
            ["", "$_, ", "type "].map(|default| format!("import {default}{{ $$$, {}, $$$ }} {}", &parts[1], &parts[2]))
        })
        .collect()
}

/// With brackets where the pattern has none, and the reverse.
fn ruby_call(pattern: &str) -> Vec<Value> {
    static_regex!(CALL, r#"^([\w.:$]*\w[?!]?)(?:\(([^()]+)\)| ([\w$:'"][^()]*))$"#);
    let Some(parts) = CALL.captures(pattern) else { return Vec::new() };
    let Some(arguments) = parts.get(2).map(|arguments| arguments.as_str()) else {
        return vec![json!({ "kind": "call", "pattern": format!("{}({})", &parts[1], &parts[3]) })];
    };
    // Without brackets, nothing in the pattern says where the arguments end.
    let mut list = json!({ "field": "arguments", "regex": r"^[^(]" });
    if !arguments.contains("$$$") {
        list["not"] = json!({ "has": { "nthChild": arguments.matches(',').count() + 2 } });
    }
    vec![json!({ "kind": "call", "pattern": format!("{} {arguments}", &parts[1]), "has": list })]
}
