//! Puts the calls that signal a script's progress into its text. The script keeps its meaning and its lines.

use std::ops::Range;

use super::and_or::{self, Operator, Pipeline, Stage};
use super::programs::{self, commands_under};
use super::{Instrumented, Meant, Step, StepKind};
use crate::syntax::{Language, Node, Tree};
use crate::text::constant;

/// Deeper statements are not watched one by one.
const DEEPEST: usize = 40;

/// Keeps the real streams as 5, 6 and 7, and defines the function that signals. That returns the status which it is
/// given, unless the answer to a failure is to go on.
const PRELUDE: &str = r#"exec 5>&1 6>&2 7<&0 </dev/null; _tiercel() { case $1$- in starts*|ended*|failed*e*) ;; *) return "$3";; esac; printf '\036MARKER%s %s %s %s\036' "$1" "$2" "$3" "${PWD-}" >&5; printf '\036MARKER%s %s %s %s\036' "$1" "$2" "$3" "${PWD-}" >&6; if [ "$1" = failed ] && read -r _tiercel_answer <&7 && [ "$_tiercel_answer" = on ]; then return 0; fi; return "$3"; }; "#;

// The script uses the prelude's descriptors itself.
constant!(OWN_DESCRIPTORS, r"(?:^|[\s;])[567][<>]|[<>]&[567]");
// The script looks at statuses itself.
constant!(OWN_STATUSES, r"PIPESTATUS|set +\+[a-z]*e|\+o +errexit");

/// `marker` tells the signals from what the commands print.
pub fn instrument(script: &str, marker: &str) -> Instrumented {
    let whole = Step { text: script.into(), relays: true, ..Step::default() };
    let unwatched = |hides_commands| Instrumented {
        text: script.into(),
        steps: vec![Step { hides_commands, ..whole.clone() }],
        asks: false,
    };
    let Ok(tree) = Tree::parse(script, Language::Bash) else { return unwatched(true) };
    let root = tree.root();
    let has_several = commands_under(&root).nth(1).is_some();
    if OWN_DESCRIPTORS.is_match(script) || root.dfs().any(|node| node.is_error() || node.is_missing()) {
        return unwatched(has_several);
    }
    if let [only] = statements(&root).as_slice()
        && only.kind() == "command"
        && !script.contains("$(")
    {
        return unwatched(false);
    }

    let functions = root.dfs().filter(|node| node.kind() == "function_definition");
    let mut rewriter = Rewriter {
        script,
        functions: functions.collect(),
        heeds_statuses: OWN_STATUSES.is_match(script),
        here_document_ends: root.dfs().filter(|node| node.kind() == "heredoc_end").map(|end| end.range().end).collect(),
        steps: vec![whole],
        insertions: Vec::new(),
    };
    rewriter.block(&root, &Context::default());
    rewriter.substitutions(&root);

    let Rewriter { steps, mut insertions, .. } = rewriter;
    insertions.sort_by_key(|(offset, _)| *offset);
    let (mut text, mut copied) = (PRELUDE.replace("MARKER", marker), 0);
    for (offset, insertion) in insertions {
        text.extend([&script[copied..offset], &insertion]);
        copied = offset;
    }
    Instrumented { text: text + &script[copied..], steps, asks: true }
}

/// Where a statement stands.
#[derive(Clone, Default)]
struct Context {
    next: Option<String>,
    /// It runs because what stands before `||` has failed.
    after_or: bool,
    depth: usize,
}

struct Rewriter<'a> {
    script: &'a str,
    functions: Vec<Node<'a>>,
    /// The script takes care of failures itself, so only the starts of its commands are signalled.
    heeds_statuses: bool,
    here_document_ends: Vec<usize>,
    steps: Vec<Step>,
    insertions: Vec<(usize, String)>,
}

impl<'a> Rewriter<'a> {
    fn block(&mut self, block: &Node<'a>, outer: &Context) {
        self.sequence(&statements(block), outer);
    }

    fn sequence(&mut self, statements: &[Node<'a>], outer: &Context) {
        let nexts = nexts(statements.iter().map(first_command), outer);
        for (statement, next) in statements.iter().zip(nexts) {
            let in_background = statement.next().is_some_and(|token| token.kind() == "&");
            if !in_background && statement.kind() != "function_definition" {
                self.statement(statement, &Context { next, after_or: outer.after_or, depth: outer.depth + 1 });
            }
        }
    }

    fn statement(&mut self, node: &Node<'a>, outer: &Context) {
        let Some(pipelines) = and_or::pipelines(node).filter(|_| outer.depth <= DEEPEST) else {
            let step = self.open(node.range(), outer);
            self.steps[step].hides_commands = commands_under(node).nth(1).is_some();
            return self.close_step(node.range().end);
        };
        // Another command between the two would overwrite these.
        if node.text().contains("PIPESTATUS") || (node.kind() == "command" && node.text().contains("$_")) {
            return;
        }
        let ends_script = self.script[node.range().end..].trim().is_empty();
        let firsts =
            pipelines.iter().map(|pipeline| pipeline.stages.iter().find_map(|stage| first_command(&stage.node)));
        let last_or = pipelines.iter().rposition(|pipeline| pipeline.after == Some(Operator::Or)).unwrap_or(0);
        for (index, (pipeline, next)) in pipelines.iter().zip(nexts(firsts, outer)).enumerate() {
            let context = Context { next, after_or: outer.after_or || pipeline.after == Some(Operator::Or), ..*outer };
            let step = self.open(pipeline.span.clone(), &context);
            if index + 1 == pipelines.len() {
                self.pipeline(pipeline, step, &context);
            } else if index >= last_or {
                let mut later = pipelines[index + 1..].iter().flat_map(|later| &later.stages);
                // In `compile bad.c && exit 1`, the failure is what is hoped for.
                if ends_script || !later.any(|stage| jumps(&stage.node)) {
                    self.before_and(pipeline, step, ends_script);
                }
            } else if !pipeline.is_negated {
                // The script deals with its failure, but can see only the last stage's.
                self.early_stages(pipeline, pipelines[last_or].stages.iter().any(|stage| exits(&stage.node)));
            }
            self.close_step(pipeline.span.end);
        }
    }

    /// Adds a step, and opens the braces that signal its start. The inner pair lets `||` follow any command.
    fn open(&mut self, span: Range<usize>, context: &Context) -> usize {
        let command = &self.script[span.clone()];
        let is_verdict = (programs::is_search(command) && command.contains(" -q"))
            || matches!(programs::program_of(command), "exit" | "return")
            || (programs::is_question(command) && !asks_for_a_file(command));
        let step = self.add_step(span.clone(), StepKind::Plain);
        self.steps[step].relays = is_verdict || context.after_or || self.heeds_statuses;
        self.steps[step].next.clone_from(&context.next);
        self.insert(span.start, format!("{{ {{ _tiercel starts {step} $? && :; }} 2>/dev/null; {{ "));
        step
    }

    fn close_step(&mut self, end: usize) {
        self.close(end);
        self.insert(end, "; }".into());
    }

    fn close(&mut self, end: usize) {
        self.insert(end, format!("{}}}", self.separator(end)));
    }

    /// What ends a command that is followed by more. A here-document's last line has to stand alone.
    fn separator(&self, end: usize) -> &'static str {
        if self.here_document_ends.contains(&end) { "\n" } else { "; " }
    }

    /// One whose failure ends the script.
    fn pipeline(&mut self, pipeline: &Pipeline<'a>, step: usize, context: &Context) {
        if pipeline.is_negated {
            return self.negation(pipeline, step);
        }
        let Some((last, earlier)) = pipeline.stages.split_last() else { return };
        self.steps[step].relays |= self.called(&last.node).is_some();
        self.steps[step].hides_commands = earlier.iter().any(|stage| self.runs_several(&stage.node));
        let is_simple = |stage: &Stage<'a>| {
            matches!(&*stage.node.kind(), "command" | "test_command") && self.called(&stage.node).is_none()
        };
        let (all_simple, command) = (pipeline.stages.iter().all(is_simple), &self.script[last.span.clone()]);
        self.early_stages(pipeline, true);
        if !all_simple {
            // `||` after it would turn `-e` off inside.
            self.compound(&last.node, step, context);
        } else if self.heeds_statuses {
            // Its failure need not be one.
        } else if let Some(status) = status_of_exit(command, pipeline) {
            if context.next.is_some() || last.node.ancestors().any(|above| above.kind() == "do_group") {
                self.insert(last.span.start, format!("{{ _tiercel failed {step} {status}; }} 2>/dev/null || "));
            }
        } else if !programs::runs_in_the_shell(command) {
            self.ask_on_failure(pipeline.span.end, step);
        }
    }

    fn compound(&mut self, node: &Node<'a>, step: usize, context: &Context) {
        match (&*node.kind(), node.field("body")) {
            ("compound_statement" | "subshell", _) if !node.text().starts_with("((") => self.block(node, context),
            ("if_statement" | "case_statement", _) => self.branches(node, context),
            ("for_statement" | "c_style_for_statement", Some(body)) => self.block(&body, context),
            // Going on after a failure must not make a loop endless.
            ("while_statement", Some(body)) if reads_lines(node) => self.block(&body, context),
            _ => self.steps[step].hides_commands |= self.runs_several(node),
        }
    }

    fn ask_on_failure(&mut self, end: usize, step: usize) {
        self.insert(end, format!("{}}} || {{ {{ _tiercel failed {step} $?; }} 2>/dev/null", self.separator(end)));
    }

    fn before_and(&mut self, pipeline: &Pipeline<'a>, step: usize, ends_script: bool) {
        let Some(last) = pipeline.stages.last() else { return };
        let command = &self.script[last.span.clone()];
        let is_silenced = ["/dev/null", "--quiet"].iter().any(|sign| command.contains(sign));
        let is_question =
            programs::is_question(command) || (programs::is_search(command) && !pipeline.is_negated) || is_silenced;
        if !pipeline.is_negated {
            self.early_stages(pipeline, true);
        }
        // At the script's end, its status is the script's whatever it was meant for.
        if (ends_script || !is_question) && !self.heeds_statuses && !programs::runs_in_the_shell(command) {
            self.steps[step].kind = if ends_script { StepKind::Plain } else { StepKind::BeforeAnd };
            self.ask_on_failure(pipeline.span.end, step);
        }
    }

    /// `matters` says that a failure of the whole pipeline would end the script.
    fn early_stages(&mut self, pipeline: &Pipeline<'a>, matters: bool) {
        if !matters || self.heeds_statuses || self.script.contains("pipefail") {
            return;
        }
        for (index, stage) in pipeline.stages.iter().enumerate().take(pipeline.stages.len() - 1) {
            let command = &self.script[stage.span.clone()];
            if matches!(programs::program_of(command), "echo" | "printf" | "yes") {
                continue;
            }
            let later = &pipeline.stages[index + 1..];
            let meant = if pipeline.is_negated
                || !later.iter().all(|later| programs::is_filter(&self.script[later.span.clone()]))
            {
                Meant::Unclear
            } else if later.iter().any(|later| self.is_judged_later(later)) {
                Meant::Not
            } else {
                Meant::Plainly
            };
            let kind = StepKind::Dropped { searches: programs::is_search(command), meant };
            let step = self.add_step(stage.span.clone(), kind);
            self.insert(stage.span.start, format!("{{ {}", signal_at_exit(step)));
            self.close(stage.span.end);
        }
    }

    /// Whether the script goes on to search or measure a file that this stage writes.
    fn is_judged_later(&self, stage: &Stage<'a>) -> bool {
        constant!(JUDGES, r"grep |\brg |test |\[ |jq |awk |wc |diff ");
        let (command, later) = (&self.script[stage.span.clone()], &self.script[stage.span.end..]);
        let words = command.split([' ', '>']).skip(1);
        let mut files = words.filter(|word| word.contains(char::is_alphabetic) && !word.starts_with('-'));
        let is_judged = |file: &str| later.lines().any(|line| line.contains(file) && JUDGES.is_match(line));
        files.any(is_judged)
    }

    fn negation(&mut self, pipeline: &Pipeline<'a>, step: usize) {
        let (Some(last), end) = (pipeline.stages.last(), pipeline.span.end) else { return };
        let following = self.script[end..].trim_start_matches([';', '\n', ' ']).lines().next();
        if self.heeds_statuses || following.is_some_and(|line| line.contains("$?")) {
            return;
        }
        let command = &self.script[last.span.clone()];
        self.steps[step].kind =
            StepKind::Negated { searches: programs::is_search(command) || programs::is_question(command) };
        self.insert(pipeline.span.start + 1, " { ".into());
        self.early_stages(pipeline, true);
        self.insert(end, format!("{}{{ _tiercel ended {step} $?; }} 2>/dev/null; }}", self.separator(end)));
    }

    /// Whether a command may stop between several of its own.
    fn runs_several(&self, node: &Node<'a>) -> bool {
        let code = self.called(node).or_else(|| Some(node.clone()).filter(|node| node.kind() != "command"));
        code.is_some_and(|code| {
            commands_under(&code).nth(1).is_some() || code.dfs().any(|part| part.kind() == "do_group")
        })
    }

    /// The bodies of an `if` or a `case`. Conditions are left alone.
    fn branches(&mut self, node: &Node<'a>, context: &Context) {
        let body = node.children().skip_while(|part| !matches!(&*part.kind(), "then" | "else" | ")" | "in"));
        let (branches, own): (Vec<_>, Vec<_>) = body
            .filter(is_statement)
            .partition(|part| matches!(&*part.kind(), "elif_clause" | "else_clause" | "case_item"));
        self.sequence(&own, context);
        for branch in branches {
            self.branches(&branch, context);
        }
    }

    /// Watches each `$(…)` whose status the shell drops. An assignment has the status of its own.
    fn substitutions(&mut self, root: &Node<'a>) {
        for node in root.dfs().filter(|node| node.kind() == "command_substitution" && node.text().starts_with("$(")) {
            let holder = node.ancestors().find(|above| !matches!(&*above.kind(), "string" | "concatenation"));
            let is_assigned = holder.is_some_and(|holder| {
                holder.kind() == "variable_assignment"
                    && holder.parent().is_some_and(|above| !matches!(&*above.kind(), "declaration_command" | "command"))
            });
            let text = node.text();
            let is_excused = text.contains("2>") || text.contains("||") || text.starts_with("$((");
            let in_here_document = node.ancestors().any(|above| above.kind() == "heredoc_body");
            let Some(last) = commands_under(&node).last() else { continue };
            if self.heeds_statuses || is_assigned || is_excused || in_here_document {
                continue;
            }
            let before = self.script[..node.range().start].trim_end_matches(['"', ' ']);
            let is_tested = before.ends_with(" -z") || before.ends_with(" -n");
            let meant = if is_tested { Meant::IfItComplains } else { Meant::Unclear };
            let kind = StepKind::Dropped { searches: programs::is_search(&last.text()), meant };
            let step = self.add_step(last.range(), kind);
            self.insert(node.range().start + 2, signal_at_exit(step));
        }
    }

    /// The script's own function that a command calls.
    fn called(&self, node: &Node<'a>) -> Option<Node<'a>> {
        let name = node.field("name").filter(|_| node.kind() == "command")?;
        self.functions
            .iter()
            .find(|function| function.field("name").is_some_and(|own| own.text() == name.text()))
            .cloned()
    }

    fn add_step(&mut self, span: Range<usize>, kind: StepKind) -> usize {
        let line = self.script[..span.start].matches('\n').count();
        self.steps.push(Step { text: self.script[span].to_owned(), line, kind, ..Step::default() });
        self.steps.len() - 1
    }

    fn insert(&mut self, offset: usize, text: String) {
        self.insertions.push((offset, text));
    }
}

/// For a subshell. Unlike `||`, a trap leaves `-e` as it is.
fn signal_at_exit(step: usize) -> String {
    format!("trap '{{ _tiercel ended {step} $? && :; }} 2>/dev/null' EXIT; ")
}

fn is_statement(node: &Node<'_>) -> bool {
    node.is_named() && node.kind() != "comment"
}

fn statements<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    node.children().filter(is_statement).collect()
}

fn first_command(node: &Node<'_>) -> Option<String> {
    let first = commands_under(node).next().filter(|_| node.kind() != "function_definition");
    first.map(|command| command.text().into_owned())
}

/// For each of a row of statements, given their first commands, the first command after it.
fn nexts(firsts: impl DoubleEndedIterator<Item = Option<String>>, outer: &Context) -> Vec<Option<String>> {
    let mut next = outer.next.clone();
    let mut nexts = Vec::new();
    for first in firsts.rev() {
        nexts.push(next.clone());
        next = first.or(next);
    }
    nexts.reverse();
    nexts
}

fn jumps(node: &Node<'_>) -> bool {
    let is_jump = |name: &str| matches!(name, "exit" | "return" | "continue" | "break" | "false");
    node.kind() == "variable_assignment"
        || node.dfs().any(|part| part.kind() == "command_name" && is_jump(&part.text()))
}

fn exits(node: &Node<'_>) -> bool {
    node.dfs().any(|part| part.kind() == "command" && part.text().starts_with("exit") && part.text() != "exit 0")
}

fn reads_lines(while_loop: &Node<'_>) -> bool {
    while_loop.field("condition").is_some_and(|condition| programs::program_of(&condition.text()) == "read")
}

/// `test -f x` says that something is missing, whatever was printed before.
fn asks_for_a_file(test: &str) -> bool {
    matches!(test.split_whitespace().nth(1), Some("-f" | "-e" | "-d" | "-x" | "-r" | "-s"))
}

/// The status that an `exit` ends the script with, where that is sure to be a failure.
fn status_of_exit<'t>(command: &'t str, pipeline: &Pipeline<'_>) -> Option<&'t str> {
    match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["exit"] | ["exit", "$?"] if pipeline.after == Some(Operator::Or) => Some("$?"),
        ["exit", status] if status.parse::<u8>().is_ok_and(|status| status > 0) => Some(status),
        _ => None,
    }
}
