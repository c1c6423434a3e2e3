//! Checkstyle XML, which many linters can write.

use roxmltree::Node;

use super::document::Document;
use crate::tool_output::diagnostic::with_rule;
use crate::tool_output::{Diagnostic, Incomplete, Location};

/// Reads each `<error>` as a diagnostic, and an `<exception>` as a crash.
pub(super) fn read(root: Node<'_, '_>) -> Document {
    let mut document = Document::default();
    for node in root.descendants() {
        if node.has_tag_name("exception") {
            let cause = node.text().unwrap_or_default().trim().lines().next().unwrap_or("the tool met an exception");
            document.incomplete = Some((Incomplete::Crash, cause.into()));
        }
        if !node.has_tag_name("error") || node.attribute("severity") == Some("ignore") {
            continue;
        }
        let number = |name| node.attribute(name)?.parse().ok();
        let path = node.parent().and_then(|file| file.attribute("name"));
        let location = path.map(|path| Location { column: number("column"), ..Location::line(path, number("line")) });
        // A rule is named by its class, or by its tool and its name.
        let rule =
            node.attribute("source").and_then(|source| source.rsplit('.').next()).filter(|rule| !rule.is_empty());
        let message = with_rule(rule, node.attribute("message").unwrap_or_default());
        let is_minor = matches!(node.attribute("severity"), Some("warning" | "info"));
        document.diagnostics.push(Diagnostic { is_minor, ..Diagnostic::new(location, &message) });
    }
    document
}
