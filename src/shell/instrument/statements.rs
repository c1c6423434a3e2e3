//! Walks a script's statements, and makes each signal its start and its failure.

use std::ops::Range;

use super::and_or::{self, Operator, Pipeline, Stage};
use super::dropped_status::OnFailure;
use super::rewriter::Rewriter;
use crate::shell::StepKind;
use crate::shell::nodes::{exits, first_check, first_command, is_statement, jumps, statements};
use crate::shell::programs::{self, commands_under};
use crate::syntax::Node;
use crate::text::static_regex;

/// How deep statements may nest and still be watched one by one.
const MAX_DEPTH: usize = 40;

/// Where a statement stands in the script.
#[derive(Clone, Default)]
struct Context {
    /// The first command that would run after it.
    next: Option<String>,
    /// It runs because what stands before `||` has failed.
    after_or: bool,
    /// The first command of the branch that a failed condition has passed over.
    skipped: Option<String>,
    in_function: bool,
    depth: usize,
}

impl<'a> Rewriter<'a> {
    /// Watches the script's statements, and then those of its functions.
    pub fn watch_statements(&mut self, root: &Node<'a>) {
        self.watch_block(root, &Context::default());
        self.watch_function_bodies();
    }

    /// Watches the statements directly under a node.
    fn watch_block(&mut self, block: &Node<'a>, outer: &Context) {
        self.watch_sequence(&statements(block), outer);
    }

    /// Watches statements that run one after another, but for definitions and those in the background.
    fn watch_sequence(&mut self, statements: &[Node<'a>], outer: &Context) {
        let next_commands = next_commands(statements.iter().map(first_check), outer);
        for (statement, next) in statements.iter().zip(next_commands) {
            let in_background = statement.next().is_some_and(|token| token.kind() == "&");
            if !in_background && statement.kind() != "function_definition" {
                self.watch_statement(statement, &Context { next, depth: outer.depth + 1, ..outer.clone() });
            }
        }
    }

    /// Makes a step of each pipeline in a statement, or one of the whole where it cannot be taken apart.
    fn watch_statement(&mut self, node: &Node<'a>, outer: &Context) {
        let pipelines = if outer.depth <= MAX_DEPTH { and_or::pipelines(node) } else { None };
        let Some(pipelines) = pipelines else {
            let step = self.open_step(node.range(), outer);
            self.steps[step].hides_commands = commands_under(node).nth(1).is_some();
            return self.close_step(node.range().end);
        };
        let text = node.text();
        // Another command before it would overwrite these.
        if text.contains("PIPESTATUS") && !text.contains('\n') {
            return;
        }
        let is_last = self.script[node.range().end..].trim().is_empty();
        // A list of nothing but conditions can only be meant to fail.
        let is_condition = |pipeline: &Pipeline<'a>| programs::is_condition(&self.script[pipeline.span.clone()]);
        let must_hold = is_last || (pipelines.iter().all(is_condition) && !self.is_status_read_after(node.range().end));
        let firsts = pipelines.iter().map(|pipeline| pipeline.stages.iter().find_map(|stage| first_check(&stage.node)));
        let last_or = pipelines.iter().rposition(|pipeline| pipeline.after == Some(Operator::Or)).unwrap_or(0);
        for (index, (pipeline, next)) in pipelines.iter().zip(next_commands(firsts, outer)).enumerate() {
            let after_or = outer.after_or || pipeline.after == Some(Operator::Or);
            let context = Context { next, after_or, ..outer.clone() };
            let step = self.open_step(pipeline.span.clone(), &context);
            self.steps[step].reads_flag = self.flags.is_read_by(&pipeline.stages[0].node);
            self.steps[step].sets_flag = self.flags.assignment(&pipeline.stages[0].node);
            let later: Vec<_> = pipelines[index + 1..].iter().flat_map(|later| &later.stages).take(MAX_DEPTH).collect();
            if later.is_empty() {
                self.watch_last_pipeline(pipeline, step, &context);
            } else if index < last_or {
                self.watch_before_or(pipeline, &later);
            } else if must_hold {
                self.watch_before_and(pipeline, step, StepKind::Plain);
            } else if !later.iter().any(|stage| jumps(&stage.node)) {
                // With a jump, as in `compile bad.c && exit 1`, the failure is what is hoped for.
                let guards_a_command = later.iter().any(|stage| first_command(&stage.node).is_some())
                    || programs::program_of(&self.script[pipeline.span.clone()]) == "cd";
                self.watch_before_and(pipeline, step, StepKind::BeforeAnd { guards_a_command });
            }
            self.close_step(pipeline.span.end);
        }
    }

    /// Watches the inside of each function that is only ever called where `-e` holds.
    fn watch_function_bodies(&mut self) {
        let mut unwatched = self.functions.clone();
        while let Some((index, calls)) =
            unwatched.iter().enumerate().find_map(|(index, function)| Some((index, self.only_plain_calls(function)?)))
        {
            let function = unwatched.remove(index);
            let next = calls.iter().find_map(|&call| self.steps[call].next.clone());
            let after_or = calls.iter().any(|&call| self.steps[call].forwards_failure);
            for call in calls {
                self.steps[call].hides_commands = false;
            }
            if let Some(body) = function.field("body") {
                self.watch_block(&body, &Context { next, after_or, in_function: true, ..Context::default() });
            }
        }
    }

    /// The steps that call a function where `-e` holds, if there are any and it has no other use.
    fn only_plain_calls(&self, function: &Node<'a>) -> Option<Vec<usize>> {
        let name = function.field("name")?.text().into_owned();
        let calls: Vec<_> =
            self.plain_calls.iter().filter(|(called, _)| *called == name).map(|(_, step)| *step).collect();
        // A trap or `xargs` may be given its name too.
        let is_use = |node: &Node<'a>| node.is_leaf() && node.text().trim_matches('\'') == name;
        let root = function.ancestors().last()?;
        (!calls.is_empty() && root.dfs().filter(is_use).count() == calls.len() + 1).then_some(calls)
    }

    /// Adds a step, and opens the braces that signal its start. The inner pair lets `||` follow any command.
    fn open_step(&mut self, span: Range<usize>, context: &Context) -> usize {
        let command = &self.script[span.clone()];
        let is_verdict = (programs::is_search(command) && command.contains(" -q"))
            || matches!(programs::program_of(command), "exit" | "return")
            || (programs::is_condition(command) && !asks_for_a_file(command));
        let index = self.add_step(span.clone(), StepKind::Plain);
        let step = &mut self.steps[index];
        step.forwards_failure = is_verdict || context.after_or;
        step.next = context.next.clone();
        step.skipped = context.skipped.clone();
        step.in_function = context.in_function;
        // The last argument is there to be `$_` again.
        self.insert(
            span.start,
            format!(r#"{{ {{ _tiercel starts {index} $? "${{_-}}" && : "${{_-}}"; }} 2>/dev/null; {{ "#),
        );
        index
    }

    /// Closes the braces of [`Self::open_step`].
    fn close_step(&mut self, end: usize) {
        self.close_brace(end);
        self.insert(end, "; }".into());
    }

    /// Watches a statement's last pipeline, whose failure ends the script.
    fn watch_last_pipeline(&mut self, pipeline: &Pipeline<'a>, step: usize, context: &Context) {
        if pipeline.is_negated {
            return self.watch_negation(pipeline, step);
        }
        let Some((last, earlier)) = pipeline.stages.split_last() else { return };
        if let Some(function) = self.called_function(&last.node) {
            self.steps[step].function = function.text().into_owned();
            if let Some(name) = function.field("name") {
                self.plain_calls.push((name.text().into_owned(), step));
            }
        }
        self.steps[step].hides_commands = earlier.iter().any(|stage| self.runs_several(&stage.node));
        let is_simple = |stage: &Stage<'a>| {
            matches!(&*stage.node.kind(), "command" | "test_command") && self.called_function(&stage.node).is_none()
        };
        let all_simple = pipeline.stages.iter().all(is_simple);
        let command = &self.script[last.span.clone()];
        self.watch_early_stages(pipeline, OnFailure::FailsTheCheck);
        if !all_simple {
            // `||` after it would turn `-e` off inside.
            self.watch_compound(&last.node, step, context);
        } else if self.reads_pipe_statuses && !earlier.is_empty() {
            // A call after it would overwrite the statuses.
        } else if let Some(call) = call_before_exit(command, pipeline, step) {
            if context.next.is_some() || last.node.ancestors().any(|above| above.kind() == "do_group") {
                self.insert(last.span.start, format!("{{ {call}; }} 2>/dev/null || "));
            }
        } else if !programs::runs_in_the_shell(command) {
            self.signal_failure(pipeline.span.end, step);
        }
    }

    /// Watches the statements inside a group, a branch or a loop. Any other command is one step.
    fn watch_compound(&mut self, node: &Node<'a>, step: usize, context: &Context) {
        match (&*node.kind(), node.field("body")) {
            ("compound_statement" | "subshell", _) if !node.text().starts_with("((") => self.watch_block(node, context),
            ("if_statement" | "case_statement", _) => self.watch_branches(node, context),
            ("for_statement" | "c_style_for_statement", Some(body)) => self.watch_block(&body, context),
            // Going on after a failure must not make a loop endless.
            ("while_statement", Some(body)) if reads_lines(node) => self.watch_block(&body, context),
            _ => self.steps[step].hides_commands |= self.runs_several(node),
        }
    }

    /// Makes the step that ends here signal its failure, and wait to be told whether to go on.
    fn signal_failure(&mut self, end: usize, step: usize) {
        self.insert(end, format!("{}}} || {{ {{ _tiercel failed {step} $?; }} 2>/dev/null", self.separator(end)));
    }

    /// Watches a pipeline before `||`. The script deals with its failure, but can see only the last stage's.
    fn watch_before_or(&mut self, pipeline: &Pipeline<'a>, later: &[&Stage<'a>]) {
        let fails =
            |stage: &&Stage<'a>| stage.node.dfs().any(|part| exits(&part) || self.flags.assignment(&part).is_some());
        if !pipeline.is_negated && later.iter().any(fails) {
            self.watch_early_stages(pipeline, OnFailure::FailsTheCheck);
        }
    }

    /// Watches a pipeline before `&&`. One that only asks how things are is left alone, unless its `kind` is plain.
    fn watch_before_and(&mut self, pipeline: &Pipeline<'a>, step: usize, kind: StepKind) {
        let Some(last) = pipeline.stages.last() else { return };
        let command = &self.script[last.span.clone()];
        let is_condition = programs::is_condition(command)
            || programs::is_probe(command)
            || (programs::is_search(command) && !pipeline.is_negated);
        if !pipeline.is_negated {
            self.watch_early_stages(pipeline, OnFailure::FailsTheCheck);
        }
        if (kind == StepKind::Plain || !is_condition) && !programs::runs_in_the_shell(command) {
            self.steps[step].kind = kind;
            self.steps[step].hides_commands =
                self.runs_several(&last.node) && self.called_function(&last.node).is_none();
            self.signal_failure(pipeline.span.end, step);
        }
    }

    /// Watches the bodies of an `if` or a `case`. Conditions are left alone.
    fn watch_branches(&mut self, node: &Node<'a>, context: &Context) {
        let body = node.children().skip_while(|part| !matches!(&*part.kind(), "then" | "else" | ")" | "in"));
        let (branches, own): (Vec<_>, Vec<_>) = body
            .filter(is_statement)
            .partition(|part| matches!(&*part.kind(), "elif_clause" | "else_clause" | "case_item"));
        // In `if lint; then test; else exit 1; fi`, a failed condition keeps the other branch from running.
        let check = node.field("condition").filter(|condition| {
            first_command(condition).is_some_and(|first| !programs::is_search(&first) && !programs::is_probe(&first))
        });
        let skipping = |others: &[Node<'a>]| Context {
            skipped: others.iter().find_map(first_command).or(context.skipped.clone()),
            ..context.clone()
        };
        let (in_own, in_others) = match check {
            Some(check) if check.text().starts_with('!') => (skipping(&branches), context.clone()),
            Some(_) => (context.clone(), skipping(&own)),
            None => (context.clone(), context.clone()),
        };
        self.watch_sequence(&own, &in_own);
        for branch in branches {
            self.watch_branches(&branch, &in_others);
        }
    }
}

/// For each of a row of statements, given their first commands, the first command after it.
fn next_commands(firsts: impl DoubleEndedIterator<Item = Option<String>>, outer: &Context) -> Vec<Option<String>> {
    let mut next = outer.next.clone();
    let mut next_commands = Vec::new();
    for first in firsts.rev() {
        next_commands.push(next.clone());
        next = first.or(next);
    }
    next_commands.reverse();
    next_commands
}

/// Whether a loop is a `while read`, which ends with its input.
fn reads_lines(while_loop: &Node<'_>) -> bool {
    while_loop.field("condition").is_some_and(|condition| programs::program_of(&condition.text()) == "read")
}

/// Whether a test asks about a file. `test -f x` says that something is missing, whatever was printed before.
fn asks_for_a_file(test: &str) -> bool {
    matches!(test.split_whitespace().nth(1), Some("-f" | "-e" | "-d" | "-x" | "-r" | "-s"))
}

/// What signals the failure that an `exit` or a `return` is about to end with. It succeeds if the script may go on.
fn call_before_exit(command: &str, pipeline: &Pipeline<'_>, step: usize) -> Option<String> {
    static_regex!(VARIABLE, r#"^"?\$\{?([A-Za-z_][A-Za-z0-9_]*)\}?"?$"#);
    let words: Vec<_> = command.split_whitespace().collect();
    let ["exit" | "return", arguments @ ..] = words.as_slice() else { return None };
    match *arguments {
        [] | ["$?"] if pipeline.after == Some(Operator::Or) => Some(format!("_tiercel exits {step} $?")),
        [status] if status.parse::<u8>().is_ok_and(|status| status > 0) => {
            Some(format!("_tiercel exits {step} {status}"))
        }
        [status] => {
            let name = VARIABLE.captures(status)?.get(1)?.as_str();
            Some(format!(r#"[ "${{{name}:-0}}" -gt 0 ] && _tiercel exits {step} "${name}""#))
        }
        _ => None,
    }
}
