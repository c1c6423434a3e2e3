//! Watches the commands whose status the shell drops: a pipeline's early stages, `! command`, and `$(…)`.

use super::and_or::{self, Pipeline, Stage};
use super::instrument::{Rewriter, statements};
use super::programs::{self, commands_under};
use super::{Meant, StepKind};
use crate::syntax::Node;
use crate::text::static_regex;

impl<'a> Rewriter<'a> {
    /// `is_plain` says that the pipeline's own failure would end the script.
    pub(super) fn early_stages(&mut self, pipeline: &Pipeline<'a>, is_plain: bool) {
        if self.reads_pipe_statuses || self.script.contains("pipefail") {
            return;
        }
        for (index, stage) in pipeline.stages.iter().enumerate().take(pipeline.stages.len() - 1) {
            let command = &self.script[stage.span.clone()];
            if matches!(programs::program_of(command), "echo" | "printf" | "yes") {
                continue;
            }
            let later = &pipeline.stages[index + 1..];
            let is_handed_on = later.iter().all(|later| programs::is_filter(&self.script[later.span.clone()]));
            let meant = if !is_plain || !is_handed_on {
                Meant::Unclear
            } else if later.iter().any(|later| self.is_judged_later(later)) {
                Meant::Not
            } else {
                Meant::Plainly
            };
            let step =
                self.add_step(stage.span.clone(), StepKind::Dropped { searches: programs::is_search(command), meant });
            self.insert(stage.span.start, format!("{{ {}", signal_at_exit(step)));
            self.close(stage.span.end);
        }
    }

    /// Whether a later line may fail for what this stage writes to a file.
    fn is_judged_later(&self, stage: &Stage<'a>) -> bool {
        static_regex!(
            JUDGES,
            r"^\s*(?:(?:if|!) +)*(?:grep|rg|test|\[\[?|jq|awk|diff|cmp) |^\s*[A-Za-z_]+=\$\((?:grep|wc|jq) "
        );
        let (command, later) = (&self.script[stage.span.clone()], &self.script[stage.span.end..]);
        let words = command.split([' ', '>']).skip(1);
        let mut files = words.filter(|word| word.contains(char::is_alphabetic) && !word.starts_with('-'));
        let may_fail = |line: &&str| JUDGES.is_match(line) && (!line.contains("|| true") || line.contains("=$("));
        files.any(|file| later.split(['\n', ';']).filter(may_fail).any(|line| line.contains(file)))
    }

    pub(super) fn negation(&mut self, pipeline: &Pipeline<'a>, step: usize) {
        let (Some(last), end) = (pipeline.stages.last(), pipeline.span.end) else { return };
        if self.is_status_read_after(end) {
            return;
        }
        let command = &self.script[last.span.clone()];
        self.steps[step].kind =
            StepKind::Negated { searches: programs::is_search(command) || programs::is_question(command) };
        self.insert(pipeline.span.start + 1, " { ".into());
        self.early_stages(pipeline, false);
        self.insert(end, format!("{}{{ _tiercel ended {step} $?; }} 2>/dev/null; }}", self.separator(end)));
    }

    pub(super) fn is_status_read_after(&self, end: usize) -> bool {
        self.script[end..].trim_start_matches([';', '\n', ' ']).lines().next().is_some_and(|line| line.contains("$?"))
    }

    pub(super) fn substitutions(&mut self, root: &Node<'a>) {
        for node in root.dfs().filter(|node| matches!(&*node.kind(), "command_substitution" | "process_substitution")) {
            let text = node.text();
            let is_excused =
                text.contains("2>") || text.contains("||") || text.starts_with("$((") || text.starts_with("$`");
            let Some(last) = commands_under(&node).last() else { continue };
            if is_excused || node.ancestors().any(|above| above.kind() == "heredoc_body") {
                continue;
            }
            let holder = node.ancestors().find(|above| !matches!(&*above.kind(), "string" | "concatenation"));
            // An assignment has the status of its own.
            let is_assigned = holder.is_some_and(|holder| {
                holder.kind() == "variable_assignment"
                    && holder.parent().is_some_and(|above| !matches!(&*above.kind(), "declaration_command" | "command"))
            });
            if !is_assigned {
                let before = self.script[..node.range().start].trim_end_matches(['"', ' ']);
                let meant = if before.ends_with(" -z") || before.ends_with(" -n") {
                    Meant::IfItComplains
                } else {
                    Meant::Unclear
                };
                let step = self
                    .add_step(last.range(), StepKind::Dropped { searches: programs::is_search(&last.text()), meant });
                self.insert(node.range().start + if text.starts_with('`') { 1 } else { 2 }, signal_at_exit(step));
            }
            for pipeline in
                statements(&node).iter().filter_map(and_or::pipelines).flatten().filter(|pipeline| !pipeline.is_negated)
            {
                self.early_stages(&pipeline, false);
            }
        }
    }
}

/// For a subshell. Unlike `||`, a trap leaves `-e` as it is.
fn signal_at_exit(step: usize) -> String {
    format!("trap '{{ _tiercel ended {step} $? && :; }} 2>/dev/null' EXIT; ")
}
