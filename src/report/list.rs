//! `tiercel list`.

use serde_json::{Value, json};

use super::escape::log_line;
use super::terminal::{BOLD, DIM};
use crate::checks::{Catalog, Check, Off};
use crate::domain::Keyword;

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
            "source": check.source(),
            "enabled": check.off.is_none(),
            "reason": check.off.as_ref().map(Off::reason).unwrap_or_default(),
        })
    };
    let checks: Vec<Value> = catalog.checks.iter().map(entry).collect();
    super::json::versioned(&json!({ "checks": checks, "warnings": catalog.warnings }))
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
                ("report", joined(check.settings.reports.written())),
                ("format", formats(check)),
                ("paths", if check.is_built_in() { Vec::new() } else { joined(&own) }),
                ("within", if own == namespace { Vec::new() } else { joined(&namespace) }),
                ("needs", joined(&check.settings.needs)),
                ("group", check.settings.group.iter().cloned().collect()),
            ];
            for (label, values) in details {
                lines.extend(
                    values.iter().map(|value: &String| format!("    {DIM}{label}:{DIM:#} {}", log_line(value))),
                );
            }
        }
        sections.push(lines.join("\n"));
    }
    sections.join("\n\n") + "\n"
}

/// The globs that decide, and those of the namespace where they narrow these further.
fn paths(check: &Check) -> (Vec<String>, Vec<String>) {
    let (own, namespace) = (check.rooted_paths(), check.namespace_paths.written().to_vec());
    (if own.is_empty() { namespace.clone() } else { own }, namespace)
}

fn formats(check: &Check) -> Vec<String> {
    check.commands().iter().flat_map(|commands| &commands.formats).map(|format| format.as_str().into()).collect()
}

fn joined(items: &[String]) -> Vec<String> {
    Vec::from_iter((!items.is_empty()).then(|| items.join(", ")))
}
