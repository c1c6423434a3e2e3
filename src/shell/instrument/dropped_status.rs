//! Watches the commands whose status the shell drops: a pipeline's early stages, `! command`, and `$(…)`.

use super::and_or::{self, Pipeline, Stage};
use super::rewriter::Rewriter;
use crate::shell::nodes::statements;
use crate::shell::programs::{self, commands_under};
use crate::shell::{Intent, StepKind};
use crate::syntax::Node;
use crate::text::static_regex;

/// What would follow if a pipeline as a whole failed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnFailure {
    FailsTheCheck,
    /// The pipeline stands after `!` or in a substitution.
    Unknown,
}

impl<'a> Rewriter<'a> {
    /// Makes each stage of a pipeline but the last signal its status, unless the script sees to those itself.
    pub(super) fn watch_early_stages(&mut self, pipeline: &Pipeline<'a>, on_failure: OnFailure) {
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
            let intent = if on_failure == OnFailure::Unknown || !is_handed_on {
                Intent::Unclear
            } else if later.iter().any(|later| self.is_judged_later(later)) {
                Intent::Ignored
            } else {
                Intent::Counts
            };
            let step =
                self.add_step(stage.span.clone(), StepKind::Dropped { searches: programs::is_search(command), intent });
            self.insert(stage.span.start, format!("{{ {}", signal_at_exit(step)));
            self.close_brace(stage.span.end);
        }
    }

    /// Whether a later line may fail for what this stage writes to a file.
    fn is_judged_later(&self, stage: &Stage<'a>) -> bool {
        static_regex!(
            JUDGES,
            r"^\s*(?:(?:if|!) +)*(?:grep|rg|test|\[\[?|jq|awk|diff|cmp) |^\s*[A-Za-z_]+=\$\((?:grep|wc|jq) "
        );
        let command = &self.script[stage.span.clone()];
        let later = &self.script[stage.span.end..];
        let words = command.split([' ', '>']).skip(1);
        let mut files = words.filter(|word| word.contains(char::is_alphabetic) && !word.starts_with('-'));
        let may_fail = |line: &&str| JUDGES.is_match(line) && (!line.contains("|| true") || line.contains("=$("));
        files.any(|file| later.split(['\n', ';']).filter(may_fail).any(|line| line.contains(file)))
    }

    /// Makes the pipeline after a `!` signal the status that it has before it is negated.
    pub(super) fn watch_negation(&mut self, pipeline: &Pipeline<'a>, step: usize) {
        let Some(last) = pipeline.stages.last() else { return };
        let end = pipeline.span.end;
        if self.is_status_read_after(end) {
            return;
        }
        let command = &self.script[last.span.clone()];
        self.steps[step].kind =
            StepKind::Negated { searches: programs::is_search(command) || programs::is_condition(command) };
        self.insert(pipeline.span.start + 1, " { ".into());
        self.watch_early_stages(pipeline, OnFailure::Unknown);
        self.insert(end, format!("{}{{ _tiercel ended {step} $?; }} 2>/dev/null; }}", self.separator(end)));
    }

    /// Makes each `$(…)` and `<(…)` signal its status, unless the script takes that or expects it to fail.
    pub(super) fn watch_substitutions(&mut self, root: &Node<'a>) {
        for node in root.dfs().filter(|node| matches!(&*node.kind(), "command_substitution" | "process_substitution")) {
            let text = node.text();
            let is_exempt =
                text.contains("2>") || text.contains("||") || text.starts_with("$((") || text.starts_with("$`");
            let Some(last) = commands_under(&node).last() else { continue };
            if is_exempt || node.ancestors().any(|above| above.kind() == "heredoc_body") {
                continue;
            }
            if !is_assigned(&node) {
                let before = self.script[..node.range().start].trim_end_matches(['"', ' ']);
                let intent = if before.ends_with(" -z") || before.ends_with(" -n") {
                    Intent::CountsWithError
                } else {
                    Intent::Unclear
                };
                let step = self
                    .add_step(last.range(), StepKind::Dropped { searches: programs::is_search(&last.text()), intent });
                self.insert(node.range().start + if text.starts_with('`') { 1 } else { 2 }, signal_at_exit(step));
            }
            for pipeline in
                statements(&node).iter().filter_map(and_or::pipelines).flatten().filter(|pipeline| !pipeline.is_negated)
            {
                self.watch_early_stages(&pipeline, OnFailure::Unknown);
            }
        }
    }
}

/// The trap with which a subshell signals its status. Unlike `||`, a trap leaves `-e` as it is.
fn signal_at_exit(step: usize) -> String {
    format!("trap '{{ _tiercel ended {step} $? && :; }} 2>/dev/null' EXIT; ")
}

/// Whether a substitution is the value of a plain assignment, which then has the substitution's status.
fn is_assigned(substitution: &Node<'_>) -> bool {
    let holder = substitution.ancestors().find(|above| !matches!(&*above.kind(), "string" | "concatenation"));
    holder.is_some_and(|holder| {
        holder.kind() == "variable_assignment"
            && holder.parent().is_some_and(|above| !matches!(&*above.kind(), "declaration_command" | "command"))
    })
}
