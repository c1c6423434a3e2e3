//! `--format json` and the result file.

pub mod v1;

use serde::Serialize;
use serde_json::json;

use crate::domain::{Report, Transcript};
use crate::ledger::{Entry, Ledger};
use crate::verdict;

/// Indented JSON that is safe to print in a workflow's log or at a terminal.
pub fn render(value: &impl Serialize) -> String {
    // The same JSON to a parser, but no workflow command to a runner that logs it, and no DEL for a terminal.
    serde_json::to_string_pretty(value).unwrap_or_default().replace("##[", "##\\u005b").replace('\u{7f}', "\\u007f")
        + "\n"
}

/// A review's result, as `--format json` prints it and the result file holds it.
pub fn report(report: &Report) -> String {
    render(&v1::Report::from(report))
}

/// An object's fields, after the version of their shape.
pub fn versioned(fields: &impl Serialize) -> String {
    /// An object with `schema` as its first field.
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        fields: T,
    }
    render(&Versioned { schema: v1::VERSION, fields })
}

/// `tiercel ledger show --format json`.
pub fn ledger(branch: &str, ledger: &Ledger, rounds: Option<&[Transcript]>) -> String {
    let finding = |entry: &Entry| v1::LedgerFinding { finding: (&ledger.reported(entry)).into(), run: entry.raised_in };
    let mut shown = json!({
        "branch": branch,
        "run": ledger.run,
        "head": ledger.head,
        "verdict": (ledger.run > 0).then(|| verdict::decide(ledger).verdict),
        "override": ledger.overridden,
        "findings": ledger.entries.iter().map(finding).collect::<Vec<_>>(),
        "adversarial": ledger.adversarial,
    });
    if let Some(rounds) = rounds {
        shown["rounds"] = json!(rounds);
    }
    versioned(&shown)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::v1::Report;

    #[test]
    fn the_published_schema_is_that_of_the_report() {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema/result.v1.json");
        let current = super::render(&schemars::schema_for!(Report));
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(&file, &current).unwrap();
        }
        assert!(std::fs::read_to_string(file).unwrap() == current, "run `UPDATE_SCHEMA=1 cargo test --lib`");
    }
}
