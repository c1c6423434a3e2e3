//! A format that a check describes under `### Format`.

use regex::Regex;

use crate::tool_output::{Diagnostic, Page};

#[derive(Clone)]
pub struct Custom(Regex);

impl Custom {
    /// The error says what is wrong with the expression.
    pub fn new(expression: &str) -> Result<Self, String> {
        let cause = |error: regex::Error| error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        let regex = Regex::new(expression).map_err(cause)?;
        let groups: Vec<_> = regex.capture_names().flatten().collect();
        let is_unknown = |group: &&&str| !["path", "line", "end_line", "column", "message"].contains(group);
        match (["path", "message"].iter().find(|group| !groups.contains(group)), groups.iter().find(is_unknown)) {
            (Some(missing), _) => Err(format!("it has no group `{missing}`")),
            (_, Some(unknown)) if !groups.contains(&"line") => {
                Err(format!("it has a group `{unknown}`, and no `line`"))
            }
            _ => Ok(Self(regex)),
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn read(&self, page: &mut Page<'_, '_>) {
        // Each `\n` in the expression takes in one more line.
        let height = 1 + self.as_str().matches(r"\n").count() - self.as_str().matches(r"[^\n").count();
        for at in 0..page.len() {
            if !page.is_unread(at) {
                continue;
            }
            let lines = |text: fn(&Page<'_, '_>, usize) -> String| {
                (at..at + height).map(|at| text(page, at)).collect::<Vec<_>>().join("\n")
            };
            let [whole, bare] =
                [lines(|page, at| page.whole(at).trim_end().into()), lines(|page, at| page.text(at).into())];
            let Some(found) = self.0.captures(&whole).or_else(|| self.0.captures(&bare)) else { continue };
            let taken = found[0].matches('\n').count();
            if height > 1 && taken + 1 < height {
                continue;
            }
            let index = page.report(at, Diagnostic::of(&found));
            page.mark(at..=at + taken, crate::tool_output::Role::Part(index));
            let margin = page.indent(at);
            let below = page.until(at + taken + 1, |at| page.indent(at) <= margin || self.0.is_match(page.text(at)));
            page.attach(index, below, &super::gnu::QUOTE);
        }
    }
}
