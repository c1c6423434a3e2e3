//! `tiercel list`: every check, what it does and where it comes from.

use serde_json::{Value, json};

use super::escape::log_line;
use super::style::{BOLD, DIM};
use crate::checks::{Catalog, Check, DisabledReason, Origin, Script, Settings, Written};
use crate::domain::{Keyword, Kind};
use crate::text;

/// The catalogue as JSON.
pub fn json(catalog: &Catalog) -> String {
    let checks: Vec<Value> = catalog.checks.iter().map(|check| check_json(check, catalog)).collect();
    super::json::versioned(&json!({ "checks": checks, "exclude": excluded(catalog), "warnings": catalog.warnings }))
}

/// One check as JSON.
fn check_json(check: &Check, catalog: &Catalog) -> Value {
    let (own_paths, namespace_paths) = paths(check);
    let scripts: Vec<_> = check.commands().iter().flat_map(|commands| &commands.scripts).map(script_json).collect();
    let settings = settings(check, catalog).into_iter().map(|(key, value)| (key.replace('-', "_"), value));
    let examples = check.examples();
    let examples = examples.iter().map(|example| json!({ "incorrect": example.is_incorrect, "line": example.line }));
    json!({
        "id": check.id,
        "tier": check.tier,
        "kind": check.kind(),
        "description": check.description,
        "command": check.script(),
        "paths": own_paths,
        "namespace_paths": namespace_paths,
        "needs": check.needs,
        "text": check.text,
        "group": check.settings.group,
        "dir": check.path_scope.root,
        "report": check.settings.reports.written(),
        "formats": formats(check),
        "commands": scripts,
        "fix_command": check.fix_script.as_ref().map(script_json),
        "patterns": check.written.iter().map(block_json).collect::<Vec<_>>(),
        "settings": Value::Object(settings.collect()),
        "limited_to": extra_path_limits(check),
        "examples": examples.collect::<Vec<_>>(),
        "source": check.source(),
        "enabled": check.off.is_none(),
        "reason": check.off.as_ref().map(DisabledReason::reason).unwrap_or_default(),
    })
}

/// The catalogue at a terminal, by tier.
pub fn terminal(catalog: &Catalog) -> String {
    let by_tier = catalog.checks.chunk_by(|one, other| one.tier == other.tier);
    let mut sections: Vec<_> = by_tier.map(|checks| tier_section(checks, catalog)).collect();
    let excluded = excluded(catalog);
    if !excluded.is_empty() {
        sections.push(format!("{DIM}No check sees:{DIM:#} {}", log_line(&excluded.join(", "))));
    }
    sections.join("\n\n") + "\n"
}

/// The checks of one tier, of which there is at least one, each with its details below it.
fn tier_section(checks: &[Check], catalog: &Catalog) -> String {
    let tier = checks[0].tier;
    let role = if catalog.policy.fail_on.blocks(tier) { "blocks the merge" } else { "advisory" };
    let mut lines = vec![format!("{BOLD}{}{BOLD:#} {DIM}({role}){DIM:#}", tier.title())];
    let width = checks.iter().map(|check| check.id.as_str().chars().count()).max().unwrap_or(0);
    for check in checks {
        lines.push(format!(
            "  {:<width$}  {:<8}  {DIM}{}{DIM:#}",
            log_line(check.id.as_str()),
            check.kind().word(),
            log_line(&check.source())
        ));
        for (label, values) in details(check, catalog) {
            lines.extend(values.iter().map(|value| format!("    {DIM}{label}:{DIM:#} {}", log_line(value))));
        }
    }
    lines.join("\n")
}

/// What is shown below a check: each label with its values, a line for each. One that is off has fewer.
fn details<'a>(check: &'a Check, catalog: &Catalog) -> Vec<(&'a str, Vec<String>)> {
    let (own, namespace) = paths(check);
    let mut details = vec![
        ("off", check.off.iter().map(DisabledReason::reason).collect()),
        ("run", check.script().into_iter().flat_map(str::lines).map(str::to_owned).collect()),
        ("fix", check.fix_script.iter().flat_map(|script| script.text.lines()).map(str::to_owned).collect()),
        ("report", joined(check.settings.reports.written())),
        ("format", formats(check)),
        ("paths", if check.is_built_in() { Vec::new() } else { joined(&own) }),
        ("within", if own == namespace { Vec::new() } else { joined(&namespace) }),
        ("needs", joined(&check.settings.needs)),
        ("group", check.settings.group.iter().cloned().collect()),
    ];
    if check.off.is_some() {
        return details;
    }
    if !check.is_built_in() {
        details.extend(check.written.iter().map(|block| (block.role, block_lines(block))));
        for (key, value) in settings(check, catalog) {
            if is_set(check, key, &value) {
                details.push((key, vec![plain_text(&value)]));
            }
        }
    }
    details.extend([
        ("rule", imported_rule(check)),
        ("judge", judgment_summary(check)),
        ("within", extra_path_limits(check)),
        ("examples", examples(check)),
    ]);
    details
}

/// The globs that select the check's files, and those of its namespace, which may narrow them further.
fn paths(check: &Check) -> (Vec<String>, Vec<String>) {
    let own = check.rooted_paths();
    let namespace = check.namespace_paths.written().to_vec();
    (if own.is_empty() { namespace.clone() } else { own }, namespace)
}

/// A command's script as JSON.
fn script_json(script: &Script) -> Value {
    json!({ "text": script.text, "line": script.line(0) })
}

/// One of a pattern's code blocks as JSON.
fn block_json(block: &Written) -> Value {
    json!({ "role": block.role, "language": block.language, "text": block.text, "line": block.line })
}

/// The lines of a code block: a fix as it is, and a pattern without blank lines and with its language before each.
fn block_lines(block: &Written) -> Vec<String> {
    let lines = block.text.split('\n');
    if block.role == "fix" {
        return lines.map(str::to_owned).collect();
    }
    lines.filter(|line| !line.trim().is_empty()).map(|line| format!("({}) {line}", block.language)).collect()
}

/// The settings that have no field of their own, as they are in force.
fn settings(check: &Check, catalog: &Catalog) -> Vec<(&'static str, Value)> {
    // With every field named, a new setting cannot be left out of the list.
    let Settings {
        scope,
        timeout,
        redact,
        on,
        files,
        with,
        max_lines,
        max_files,
        max_commits,
        unless,
        dir,
        reuse,
        lock,
        paths: _,
        needs: _,
        group: _,
        reports: _,
    } = &check.settings;
    let is_command = check.kind() == Kind::Command;
    let (audience, unless): (Vec<_>, Vec<_>) = unless.iter().partition(|exemption| exemption.is_by_access());
    vec![
        ("dir", json!(Some(dir).filter(|dir| !dir.is_empty()))),
        ("scope", json!(scope.or((!is_command).then_some(catalog.policy.scope)).map(Keyword::word))),
        ("timeout", json!(is_command.then(|| format!("{}s", timeout.as_secs_f64())))),
        ("reuse", json!(is_command && *reuse)),
        ("lock", json!(lock.as_ref().filter(|_| is_command))),
        ("redact", json!(redact)),
        ("on", json!((check.kind() == Kind::Pattern).then(|| on.word()))),
        ("files", json!(files.iter().map(|status| status.word()).collect::<Vec<_>>())),
        ("with", json!(with.as_ref().map(|globs| globs.written()))),
        ("max-lines", json!(max_lines)),
        ("max-files", json!(max_files)),
        ("max-commits", json!(max_commits)),
        ("for", json!(audience.first().map(ToString::to_string))),
        ("unless", json!(unless.iter().map(ToString::to_string).collect::<Vec<_>>())),
    ]
}

/// Whether a setting differs from what a check has that does not mention it.
fn is_set(check: &Check, key: &str, value: &Value) -> bool {
    let is_default = match key {
        "timeout" => check.settings.timeout == Settings::DEFAULT_TIMEOUT,
        "scope" => check.settings.scope.is_none() && value == "added",
        "on" => value == "added",
        _ => value == false || *value == json!([]),
    };
    !value.is_null() && !is_default
}

/// A setting's value without JSON's quotes and brackets.
fn plain_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// The text of a pattern that was imported from another tool. It has no code block, and its text is the rule itself.
fn imported_rule(check: &Check) -> Vec<String> {
    let is_imported = matches!(check.origin, Origin::Foreign(_)) && check.kind() == Kind::Pattern;
    if is_imported { vec![check.text.clone()] } else { Vec::new() }
}

/// For a judgment check, how the text for the model starts and how long it is.
fn judgment_summary(check: &Check) -> Vec<String> {
    if check.kind() != Kind::Judgment {
        return Vec::new();
    }
    let start = if check.description.is_empty() { &check.title } else { &check.description };
    let length = text::count(check.text.lines().count().max(1), "line");
    vec![format!("{} ({length})", text::clip(start, 80))]
}

/// How many examples of each kind a check has, if it has any.
fn examples(check: &Check) -> Vec<String> {
    let examples = check.examples();
    if examples.is_empty() {
        return Vec::new();
    }
    let incorrect = examples.iter().filter(|example| example.is_incorrect).count();
    vec![format!("{} correct, {incorrect} incorrect", examples.len() - incorrect)]
}

/// Further globs that a path has to match, each with the folder that they start from.
fn extra_path_limits(check: &Check) -> Vec<String> {
    let limits = check.path_scope.limits.iter().filter(|(_, globs)| !globs.written().is_empty());
    let from = |root: &String| if root.is_empty() { String::new() } else { format!(" (from {root})") };
    limits.map(|(root, globs)| globs.written().join(", ") + &from(root)).collect()
}

/// The globs of the files that the configuration excludes from every check.
fn excluded(catalog: &Catalog) -> &[String] {
    catalog.policy.exclude.as_ref().map_or(&[], |globs| globs.written())
}

/// The patterns that a command check has for reading its tool's output.
fn formats(check: &Check) -> Vec<String> {
    check.commands().iter().flat_map(|commands| &commands.formats).map(|format| format.as_str().into()).collect()
}

/// The items as one line, or as none where there are none.
fn joined(items: &[String]) -> Vec<String> {
    if items.is_empty() { Vec::new() } else { vec![items.join(", ")] }
}
