//! What a command check runs, and how its output is read.

use super::warning::Warning;
use crate::markdown::Fence;
use crate::process::Interpreter;
use crate::shell;
use crate::tool_output::Custom;

pub struct Commands {
    /// Each runs, and counts, by itself.
    pub scripts: Vec<Script>,
    /// What `### Format` teaches.
    pub formats: Vec<Custom>,
    /// All the scripts, one after another.
    pub text: String,
}

pub struct Script {
    pub text: String,
    pub shell: Interpreter,
    /// For each of its lines, the line of the check file.
    pub lines: Vec<usize>,
    /// What has to run for a quoted command to do what its sentence says, where that is not `text`.
    pub(super) meant: Option<String>,
}

impl Commands {
    pub(super) fn new(scripts: Vec<Script>) -> Self {
        let text = scripts.iter().map(|script| script.text.as_str()).collect::<Vec<_>>().join("\n");
        Self { scripts, formats: Vec::new(), text }
    }

    /// Takes in the fences under `### Format`. That heading may be prose, so what is no format only gets a warning.
    pub(super) fn learn(&mut self, fences: &[&Fence], warnings: &mut Vec<Warning>) {
        let help = "write one expression a line, such as `^(?<path>\\S+) line (?<line>\\d+): (?<message>.*)`";
        for fence in fences {
            if fence.language != "regex" {
                let looks_like_one = fence.text.contains("<path>");
                let warning = Warning::new(fence.line, "this fence is read as prose", "open it with ```regex");
                warnings.extend(looks_like_one.then_some(warning));
                continue;
            }
            for (expression, line) in
                fence.text.lines().zip(fence.line + 1..).filter(|(text, _)| !text.trim().is_empty())
            {
                match Custom::new(expression.trim_end()) {
                    Ok(format) => self.formats.push(format),
                    Err(cause) => warnings.push(Warning::new(line, format!("this format is not used: {cause}"), help)),
                }
            }
        }
    }

    pub(super) fn warn_of_pitfalls(&self, warnings: &mut Vec<Warning>) {
        for script in &self.scripts {
            for pitfall in shell::pitfalls(&script.text, script.shell) {
                warnings.push(Warning::new(script.line(pitfall.line), pitfall.message, pitfall.help));
            }
        }
    }
}

impl Script {
    /// A command that prose quotes on this line. Editors of prose put in no-break spaces, which a shell would not split at.
    pub(super) fn quoted(command: &str, line: usize) -> Self {
        Self { text: command.replace('\u{a0}', " "), shell: Interpreter::Sh, lines: vec![line], meant: None }
    }

    pub(super) fn into_meant(mut self) -> Self {
        self.text = self.meant.take().unwrap_or(self.text);
        self
    }

    /// Both in one shell.
    pub(super) fn followed_by(mut self, mut next: Self) -> Self {
        (self, next) = (self.into_meant(), next.into_meant());
        self.text = format!("{}\n{}", self.text, next.text);
        self.lines.extend(next.lines);
        if next.shell == Interpreter::Bash {
            self.shell = Interpreter::Bash;
        }
        self
    }

    /// The check file's line for one of its own, which are counted from 0.
    pub fn line(&self, own: usize) -> usize {
        self.lines.get(own).or(self.lines.last()).copied().unwrap_or(1)
    }
}
