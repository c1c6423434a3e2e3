//! What a command check runs, and how its output is read.

use super::warning::Warning;
use crate::markdown::Fence;
use crate::process::Interpreter;
use crate::shell;
use crate::tool_output::CustomFormat;

/// The scripts of a command check, and the formats of their output.
pub struct Commands {
    /// Each runs by itself, and has its own result.
    pub scripts: Vec<Script>,
    /// The output formats that `### Format` defines.
    pub formats: Vec<CustomFormat>,
    /// All the scripts, one after another.
    pub text: String,
}

/// A shell script from a check file.
pub struct Script {
    pub text: String,
    pub shell: Interpreter,
    /// For each of its lines, the line of the check file.
    pub lines: Vec<usize>,
    /// What runs in place of `text`, where a quoted command as written would not do what its sentence says.
    pub(super) rewritten: Option<String>,
}

impl Commands {
    pub(super) fn new(scripts: Vec<Script>) -> Self {
        let text = scripts.iter().map(|script| script.text.as_str()).collect::<Vec<_>>().join("\n");
        Self { scripts, formats: Vec::new(), text }
    }

    /// Adds the formats in the fences under `### Format`. That heading may be prose, so an invalid one only gets a
    /// warning.
    pub(super) fn add_formats(&mut self, fences: &[&Fence], warnings: &mut Vec<Warning>) {
        let help = "write one expression a line, such as `^(?<path>\\S+) line (?<line>\\d+): (?<message>.*)`";
        for fence in fences {
            if fence.language != "regex" {
                if fence.text.contains("<path>") {
                    warnings.push(Warning::unused_fence(fence.line, "open it with ```regex"));
                }
                continue;
            }
            for (expression, line) in
                fence.text.lines().zip(fence.line + 1..).filter(|(text, _)| !text.trim().is_empty())
            {
                match CustomFormat::new(expression.trim_end()) {
                    Ok(format) => self.formats.push(format),
                    Err(cause) => warnings.push(Warning::new(line, format!("this format is not used: {cause}"), help)),
                }
            }
        }
    }

    /// Warns of shell constructs that are unlikely to do what their author expects.
    pub(super) fn warn_of_pitfalls(&self, warnings: &mut Vec<Warning>) {
        for script in &self.scripts {
            for pitfall in shell::pitfalls(&script.text, script.shell) {
                warnings.push(Warning::new(script.line(pitfall.line), pitfall.message, pitfall.help));
            }
        }
    }
}

impl Script {
    /// A command that prose quotes on this line. Editors of prose put in no-break spaces, which a shell would not split
    /// at.
    pub(super) fn quoted(command: &str, line: usize) -> Self {
        Self { text: command.replace('\u{a0}', " "), shell: Interpreter::Sh, lines: vec![line], rewritten: None }
    }

    /// The script with its rewritten text, if it has one.
    pub(super) fn into_rewritten(mut self) -> Self {
        self.text = self.rewritten.take().unwrap_or(self.text);
        self
    }

    /// Joins two scripts so that they run in one shell.
    pub(super) fn followed_by(self, next: Self) -> Self {
        let mut joined = self.into_rewritten();
        let next = next.into_rewritten();
        joined.text = format!("{}\n{}", joined.text, next.text);
        joined.lines.extend(next.lines);
        if next.shell == Interpreter::Bash {
            joined.shell = Interpreter::Bash;
        }
        joined
    }

    /// The check file's line for the script's line `index`, which is counted from 0.
    pub fn line(&self, index: usize) -> usize {
        self.lines.get(index).or(self.lines.last()).copied().unwrap_or(1)
    }
}
