//! `tiercel list`.

use serde_json::{Value, json};

use super::escape::log_line;
use super::terminal::{BOLD, DIM};
use crate::checks::{Catalog, Check, Off, Origin, Script, Settings, Written};
use crate::domain::{Keyword, Kind};
use crate::text;

pub fn json(catalog: &Catalog) -> String {
    let entry = |check: &Check| {
        json!({
            "id": check.id,
            "tier": check.tier,
            "kind": check.kind(),
            "description": check.description,
            "command": check.script(),
            "paths": paths(check).0,
            "namespace_paths": paths(check).1,
            "needs": check.needs,
            "text": check.text,
            "group": check.settings.group,
            "dir": check.territory.root,
            "report": check.settings.reports.written(),
            "formats": formats(check),
            "commands": check.commands().iter().flat_map(|commands| &commands.scripts).map(script).collect::<Vec<_>>(),
            "fix_command": check.fix_script.as_ref().map(script),
            "patterns": check.written.iter().map(fence).collect::<Vec<_>>(),
            "settings": Value::Object(settings(check, catalog).into_iter().map(|(key, value)| (key.replace('-', "_"), value)).collect()),
            "limited_to": limits(check),
            "examples": check.examples().iter().map(|example| json!({ "incorrect": example.is_incorrect, "line": example.line })).collect::<Vec<_>>(),
            "source": check.source(),
            "enabled": check.off.is_none(),
            "reason": check.off.as_ref().map(Off::reason).unwrap_or_default(),
        })
    };
    let checks: Vec<Value> = catalog.checks.iter().map(entry).collect();
    super::json::versioned(&json!({ "checks": checks, "exclude": excluded(catalog), "warnings": catalog.warnings }))
}

pub fn terminal(catalog: &Catalog) -> String {
    let mut sections = Vec::new();
    for checks in catalog.checks.chunk_by(|one, other| one.tier == other.tier) {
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
            let (own, namespace) = paths(check);
            let details = [
                ("off", check.off.iter().map(Off::reason).collect()),
                ("run", check.script().into_iter().flat_map(str::lines).map(str::to_owned).collect()),
                ("fix", check.fix_script.iter().flat_map(|script| script.text.lines()).map(str::to_owned).collect()),
                ("report", joined(check.settings.reports.written())),
                ("format", formats(check)),
                ("paths", if check.is_built_in() { Vec::new() } else { joined(&own) }),
                ("within", if own == namespace { Vec::new() } else { joined(&namespace) }),
                ("needs", joined(&check.settings.needs)),
                ("group", check.settings.group.iter().cloned().collect()),
            ];
            let fences =
                check.written.iter().filter(|_| !check.is_built_in()).map(|fence| (fence.role, fence_lines(fence)));
            let set = settings(check, catalog)
                .into_iter()
                .filter(|(key, value)| !check.is_built_in() && is_set(check, key, value));
            let more = [
                ("rule", imported_rule(check)),
                ("judge", judged(check)),
                ("within", limits(check)),
                ("examples", examples(check)),
            ];
            let what_it_does = fences.chain(set.map(|(key, value)| (key, vec![plain(&value)]))).chain(more);
            for (label, values) in details.into_iter().chain(what_it_does.filter(|_| check.off.is_none())) {
                lines.extend(
                    values.iter().map(|value: &String| format!("    {DIM}{label}:{DIM:#} {}", log_line(value))),
                );
            }
        }
        sections.push(lines.join("\n"));
    }
    sections.extend(
        joined(excluded(catalog)).iter().map(|globs| format!("{DIM}No check sees:{DIM:#} {}", log_line(globs))),
    );
    sections.join("\n\n") + "\n"
}

/// The globs that decide, and those of the namespace where they narrow these further.
fn paths(check: &Check) -> (Vec<String>, Vec<String>) {
    let (own, namespace) = (check.rooted_paths(), check.namespace_paths.written().to_vec());
    (if own.is_empty() { namespace.clone() } else { own }, namespace)
}

fn script(script: &Script) -> Value {
    json!({ "text": script.text, "line": script.line(0) })
}

fn fence(fence: &Written) -> Value {
    json!({ "role": fence.role, "language": fence.language, "text": fence.text, "line": fence.line })
}

/// Each line of a fence, behind the fence's language.
fn fence_lines(fence: &Written) -> Vec<String> {
    let language = Some(&fence.language).filter(|_| fence.role != "fix").map(|language| format!("({language}) "));
    let lines = fence.text.split('\n').filter(|line| fence.role == "fix" || !line.trim().is_empty());
    lines.map(|line| format!("{}{line}", language.as_deref().unwrap_or_default())).collect()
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
        unless,
        dir,
        paths: _,
        needs: _,
        group: _,
        reports: _,
    } = &check.settings;
    let is_command = check.kind() == Kind::Command;
    vec![
        ("dir", json!(Some(dir).filter(|dir| !dir.is_empty()))),
        ("scope", json!(scope.or((!is_command).then_some(catalog.policy.scope)).map(Keyword::word))),
        ("timeout", json!(is_command.then(|| format!("{}s", timeout.as_secs_f64())))),
        ("redact", json!(redact)),
        ("on", json!((check.kind() == Kind::Pattern).then(|| on.word()))),
        ("files", json!(files.iter().map(|status| status.word()).collect::<Vec<_>>())),
        ("with", json!(with.as_ref().map(|globs| globs.written()))),
        ("max-lines", json!(max_lines)),
        ("max-files", json!(max_files)),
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

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// Another tool's pattern has no fence, and its text is the rule itself.
fn imported_rule(check: &Check) -> Vec<String> {
    let is_imported = matches!(check.origin, Origin::Foreign(_)) && check.kind() == Kind::Pattern;
    Vec::from_iter(is_imported.then(|| check.text.clone()))
}

/// How much a model is given, and how that starts.
fn judged(check: &Check) -> Vec<String> {
    let start = if check.description.is_empty() { &check.title } else { &check.description };
    let length = text::count(check.text.lines().count().max(1), "line");
    Vec::from_iter((check.kind() == Kind::Judgment).then(|| format!("{} ({length})", text::clip(start, 80))))
}

fn examples(check: &Check) -> Vec<String> {
    let examples = check.examples();
    let incorrect = examples.iter().filter(|example| example.is_incorrect).count();
    Vec::from_iter(
        (!examples.is_empty()).then(|| format!("{} correct, {incorrect} incorrect", examples.len() - incorrect)),
    )
}

/// Further globs that a path has to match, each with the folder that they start from.
fn limits(check: &Check) -> Vec<String> {
    let limits = check.territory.limits.iter().filter(|(_, globs)| !globs.written().is_empty());
    let from = |root: &String| if root.is_empty() { String::new() } else { format!(" (from {root})") };
    limits.map(|(root, globs)| globs.written().join(", ") + &from(root)).collect()
}

fn excluded(catalog: &Catalog) -> &[String] {
    catalog.policy.exclude.as_ref().map_or(&[], |globs| globs.written())
}

fn formats(check: &Check) -> Vec<String> {
    check.commands().iter().flat_map(|commands| &commands.formats).map(|format| format.as_str().into()).collect()
}

fn joined(items: &[String]) -> Vec<String> {
    Vec::from_iter((!items.is_empty()).then(|| items.join(", ")))
}
