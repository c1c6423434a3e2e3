//! Other spellings of what a pattern says: an import in a group, a call without brackets, an annotation with arguments.

use serde_json::{Value, json};

use super::interpret::interpret;
use super::placeholder::{self, STRING_FORM};
use super::{compiled, macro_calls, structural_variants};
use crate::syntax::Language;
use crate::text::static_regex;

/// An ast-grep rule for each other spelling of `pattern`. Spellings that do not compile are left out.
pub fn variant_rules(pattern: &str, language: Language) -> Vec<Value> {
    let pattern = pattern.trim();
    let mut rules = variants_as_rules(pattern, language);
    for variant in variants_as_text(pattern, language) {
        let interpretations = interpret(&variant, language);
        if interpretations.mistake.is_none() {
            rules.extend(interpretations.patterns.into_iter().map(|pattern| json!({ "pattern": pattern })));
        }
    }
    rules.retain(|rule| compiled::compile(&rule["pattern"], language).is_some());
    rules.extend(structural_variants::rule_for(pattern, language));
    rules
}

/// The spellings that need a context or a condition beside their pattern.
fn variants_as_rules(pattern: &str, language: Language) -> Vec<Value> {
    use Language::*;
    match language {
        Go if pattern.starts_with("import") => go_import(pattern),
        Ruby => ruby_call(pattern),
        JavaScript | Tsx | Html => Vec::from_iter(tag_attribute(pattern, language)),
        _ => Vec::new(),
    }
}

/// The spellings that are plain patterns themselves.
fn variants_as_text(pattern: &str, language: Language) -> Vec<String> {
    use Language::*;
    let mut variants = match language {
        Python if pattern.contains("import") => python_import(pattern),
        Rust => rust_import(pattern).into_iter().chain(macro_calls::as_function_calls(pattern)).collect(),
        CSharp => Vec::from_iter(csharp_attribute(pattern)),
        JavaScript | TypeScript | Tsx if pattern.starts_with("import") => javascript_import(pattern),
        _ => Vec::new(),
    };
    variants.extend(with_optional_parts(pattern, language));
    if pattern.starts_with('@') && matches!(language, Java | Kotlin | Scala | Python | JavaScript | TypeScript | Tsx) {
        variants.extend(annotation(pattern));
    }
    variants
}

/// A bare name as an attribute of a tag.
fn tag_attribute(pattern: &str, language: Language) -> Option<Value> {
    static_regex!(NAME, r"^[A-Za-z][A-Za-z0-9-]*$");
    let selector = if language == Language::Html { "attribute" } else { "jsx_attribute" };
    NAME.is_match(pattern)
        .then(|| json!({ "pattern": { "context": format!("<a {pattern}></a>"), "selector": selector } }))
}

/// `[A]` anywhere in a list of attributes.
fn csharp_attribute(pattern: &str) -> Option<String> {
    let attribute = pattern.strip_prefix('[')?.strip_suffix(']')?;
    Some(format!("[$$$, {attribute}, $$$]"))
}

/// `@A($$$)` for `@A`, and the reverse.
fn annotation(pattern: &str) -> Option<String> {
    static_regex!(ANNOTATION, r"^(@[A-Za-z0-9_.]+)(\(\$\$\$\))?$");
    let parts = ANNOTATION.captures(pattern)?;
    let has_arguments = parts.get(2).is_some();
    Some(if has_arguments { parts[1].to_owned() } else { format!("{pattern}($$$)") })
}

/// The pattern with each part that code may add and still say the same, such as the `?` of `a?.b`.
fn with_optional_parts(pattern: &str, language: Language) -> Vec<String> {
    use Language::*;
    static_regex!(METHOD, r"^[A-Za-z0-9_$]+(?:(?:\.|::|->)[A-Za-z0-9_$]+)*(?:\.|::|->)[a-z][A-Za-z0-9_]*$");
    static_regex!(EXCEPT, r"^except ([A-Za-z0-9_.]+):");
    static_regex!(CATCH, r"^catch *\(([A-Za-z0-9_.]+)\)");
    static_regex!(IMPORT, r"^import ([{*$])");
    static_regex!(IMPORTANT, r": *\$[A-Z_][A-Z0-9_]* *!important");
    static_regex!(RECEIVER, r"(\$[A-Z_][A-Z0-9_]*|\))(\.|->)([A-Za-z])");
    let rewrites: &[(&regex::Regex, &str)] = match language {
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
    let applicable = rewrites.iter().filter(|(regex, _)| regex.is_match(pattern));
    applicable.map(|(regex, replacement)| regex.replace_all(pattern, *replacement).into_owned()).collect()
}

/// An import in a group, and under any name unless the pattern gives one.
fn go_import(pattern: &str) -> Vec<Value> {
    static_regex!(IMPORT, r#"^import\s+([\w.$]+\s+)?("[^"]+"|\$[A-Z_]+)$"#);
    let Some(parts) = IMPORT.captures(pattern) else { return Vec::new() };
    let is_variable = parts[2].starts_with('$');
    // Only a string can stand for the path.
    let path = if is_variable { placeholder::for_variable(&parts[2], STRING_FORM) } else { parts[2].to_owned() };
    let spec = |name: &str| json!({ "context": format!("import (\n{name}{path}\n)\n"), "selector": "import_spec" });
    // What the pattern matches as it is written must not be found a second time.
    let in_group = |name| json!({ "pattern": spec(name), "inside": { "kind": "import_spec_list" } });
    match parts.get(1) {
        Some(name) => vec![in_group(name.as_str())],
        None if is_variable => Vec::new(),
        None => vec![in_group(""), json!({ "pattern": spec("$_ ") })],
    }
}

/// An import anywhere in a list, and under any name.
fn python_import(pattern: &str) -> Vec<String> {
    static_regex!(IMPORT, r"^((?:from \S+ )?import) ([A-Za-z_][\w.]*)$");
    let Some(parts) = IMPORT.captures(pattern) else { return Vec::new() };
    ["", " as $_"].map(|alias| format!("{} $$$, {}{alias}", &parts[1], &parts[2])).into()
}

/// `use a::b` with `b` anywhere in braces.
fn rust_import(pattern: &str) -> Option<String> {
    static_regex!(IMPORT, r"^(use [\w:]+::)(\w+);?$");
    let parts = IMPORT.captures(pattern)?;
    Some(format!("{}{{$$$, {}, $$$}};", &parts[1], &parts[2]))
}

/// A named import among others, after a default import, or as a type.
fn javascript_import(pattern: &str) -> Vec<String> {
    static_regex!(IMPORT, r"^import \{ *(\w+) *\} (from .*)$");
    let Some(parts) = IMPORT.captures(pattern) else { return Vec::new() };
    ["", "$_, ", "type "].map(|prefix| format!("import {prefix}{{ $$$, {}, $$$ }} {}", &parts[1], &parts[2])).into()
}

/// A call with brackets where the pattern has none, and the reverse.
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
