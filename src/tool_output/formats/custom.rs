//! A format that a check describes under `### Format`.

use regex::Regex;

use crate::tool_output::{Diagnostic, Role, TaskOutput};

/// A regular expression that matches one diagnostic, with the groups `path` and `message` and perhaps a position.
#[derive(Clone)]
pub struct CustomFormat(Regex);

impl CustomFormat {
    /// Compiles an expression and checks its groups. The error says what is wrong with it.
    pub fn new(expression: &str) -> Result<Self, String> {
        let cause = |error: regex::Error| error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        let regex = Regex::new(expression).map_err(cause)?;
        let groups: Vec<_> = regex.capture_names().flatten().collect();
        if let Some(missing) = ["path", "message"].iter().find(|group| !groups.contains(group)) {
            return Err(format!("it has no group `{missing}`"));
        }
        let unknown = groups.iter().find(|group| !["path", "line", "end_line", "column", "message"].contains(group));
        if let Some(unknown) = unknown
            && !groups.contains(&"line")
        {
            return Err(format!("it has a group `{unknown}`, and no `line`"));
        }
        Ok(Self(regex))
    }

    /// The expression as the check has it.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// Records a diagnostic for each match, with the lines that are indented under it.
    pub fn read(&self, output: &mut TaskOutput<'_, '_>) {
        // Each `\n` in the expression takes in one more line.
        let height = 1 + self.as_str().matches(r"\n").count() - self.as_str().matches(r"[^\n").count();
        for at in 0..output.len() {
            if !output.is_unread(at) {
                continue;
            }
            let lines = at..at + height;
            let indented = lines.clone().map(|at| output.untrimmed(at).trim_end()).collect::<Vec<_>>().join("\n");
            let trimmed = lines.map(|at| output.text(at)).collect::<Vec<_>>().join("\n");
            let Some(found) = self.0.captures(&indented).or_else(|| self.0.captures(&trimmed)) else { continue };
            let taken = found[0].matches('\n').count();
            if height > 1 && taken + 1 < height {
                continue;
            }
            let index = output.add_diagnostic(at, Diagnostic::of(&found));
            output.mark(at..=at + taken, Role::Structured(index));
            let margin = output.indent(at);
            let below = output
                .unread_until(at + taken + 1, |at| output.indent(at) <= margin || self.0.is_match(output.text(at)));
            output.attach(index, below, &super::gnu::QUOTE);
        }
    }
}
