//! Puts the calls that signal a script's progress into its text. The script keeps its meaning and its lines.

use std::ops::Range;

use super::and_or::{self, Operator, Pipeline, Stage};
use super::flags::Flags;
use super::programs::{self, commands_under};
use super::{Instrumented, Step, StepKind};
use crate::syntax::{Language, Node, Tree};
use crate::text::static_regex;

/// Deeper statements are not watched one by one.
const DEEPEST: usize = 40;

/// Keeps the real streams as 5, 6 and 7, and defines the function that signals. That returns the status which it is
/// given, unless the answer to a failure is to go on. It is one line, so that the script's lines keep their numbers.
const PRELUDE: &str = concat!(
    r#"exec 5>&1 6>&2 7<&0 </dev/null; _tiercel() { "#,
    r#"case $1$- in starts*|ended*|exits*|failed*e*) ;; *) return "$3";; esac; "#,
    r#"printf '\036MARKER%s %s %s -%s %s\036' "$1" "$2" "$3" "$-" "${PWD-}" >&5; "#,
    r#"printf '\036MARKER%s %s %s -%s %s\036' "$1" "$2" "$3" "$-" "${PWD-}" >&6; "#,
    r#"case $1 in WAITS) read -r _tiercel_answer <&7 && [ "$_tiercel_answer" = on ] && return 0;; esac; "#,
    r#"return "$3"; }; "#,
);

// The script uses the prelude's descriptors itself.
static_regex!(OWN_DESCRIPTORS, r"(?:^|[\s;])[567][<>]|[<>]&[567]");

/// `marker` tells the signals from what the commands print. With `pauses`, each command waits for an answer to start.
pub fn instrument(script: &str, marker: &str, pauses: bool) -> Instrumented {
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
        && !["$(", "`", "<("].iter().any(|opening| script.contains(opening))
    {
        return unwatched(false);
    }

    let functions = root.dfs().filter(|node| node.kind() == "function_definition");
    let mut rewriter = Rewriter {
        script,
        functions: functions.collect(),
        reads_pipe_statuses: script.contains("PIPESTATUS"),
        flags: Flags::of(script, &root),
        plain_calls: Vec::new(),
        here_document_ends: root.dfs().filter(|node| node.kind() == "heredoc_end").map(|end| end.range().end).collect(),
        steps: vec![whole],
        insertions: Vec::new(),
    };
    rewriter.block(&root, &Context::default());
    rewriter.function_bodies();
    rewriter.substitutions(&root);

    let Rewriter { steps, mut insertions, .. } = rewriter;
    insertions.sort_by_key(|(offset, _)| *offset);
    let prelude =
        PRELUDE.replace("MARKER", marker).replace("WAITS", if pauses { "failed|exits|starts" } else { "failed|exits" });
    let (mut text, mut copied) = (prelude, 0);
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
    /// The first command of the branch that a failed condition has passed over.
    skipped: Option<String>,
    in_function: bool,
    depth: usize,
}

pub(super) struct Rewriter<'a> {
    pub script: &'a str,
    /// The script looks at `PIPESTATUS`, and so takes care of its pipelines itself.
    pub reads_pipe_statuses: bool,
    pub steps: Vec<Step>,
    functions: Vec<Node<'a>>,
    /// The steps that call a function where `-e` holds inside it, each with the function's name.
    plain_calls: Vec<(String, usize)>,
    flags: Flags<'a>,
    here_document_ends: Vec<usize>,
    insertions: Vec<(usize, String)>,
}

impl<'a> Rewriter<'a> {
    fn block(&mut self, block: &Node<'a>, outer: &Context) {
        self.sequence(&statements(block), outer);
    }

    fn sequence(&mut self, statements: &[Node<'a>], outer: &Context) {
        let nexts = nexts(statements.iter().map(first_check), outer);
        for (statement, next) in statements.iter().zip(nexts) {
            let in_background = statement.next().is_some_and(|token| token.kind() == "&");
            if !in_background && statement.kind() != "function_definition" {
                self.statement(statement, &Context { next, depth: outer.depth + 1, ..outer.clone() });
            }
        }
    }

    fn statement(&mut self, node: &Node<'a>, outer: &Context) {
        let Some(pipelines) = and_or::pipelines(node).filter(|_| outer.depth <= DEEPEST) else {
            let step = self.open(node.range(), outer);
            self.steps[step].hides_commands = commands_under(node).nth(1).is_some();
            return self.close_step(node.range().end);
        };
        let text = node.text();
        // Another command before it would overwrite these.
        if text.contains("PIPESTATUS") && !text.contains('\n') {
            return;
        }
        let is_last = self.script[node.range().end..].trim().is_empty();
        // A list of nothing but questions can only be meant to fail.
        let is_question = |pipeline: &Pipeline<'a>| programs::is_question(&self.script[pipeline.span.clone()]);
        let must_hold = is_last || (pipelines.iter().all(is_question) && !self.is_status_read_after(node.range().end));
        let firsts = pipelines.iter().map(|pipeline| pipeline.stages.iter().find_map(|stage| first_check(&stage.node)));
        let last_or = pipelines.iter().rposition(|pipeline| pipeline.after == Some(Operator::Or)).unwrap_or(0);
        for (index, (pipeline, next)) in pipelines.iter().zip(nexts(firsts, outer)).enumerate() {
            let after_or = outer.after_or || pipeline.after == Some(Operator::Or);
            let context = Context { next, after_or, ..outer.clone() };
            let step = self.open(pipeline.span.clone(), &context);
            self.steps[step].reads_flag = self.flags.is_read_by(&pipeline.stages[0].node);
            self.steps[step].flagging = self.flags.flagging(&pipeline.stages[0].node);
            let later: Vec<_> = pipelines[index + 1..].iter().flat_map(|later| &later.stages).take(DEEPEST).collect();
            if later.is_empty() {
                self.pipeline(pipeline, step, &context);
            } else if index < last_or {
                // The script deals with its failure, but can see only the last stage's.
                let fails = |stage: &&Stage<'a>| {
                    stage.node.dfs().any(|part| exits(&part) || self.flags.flagging(&part).is_some())
                };
                if !pipeline.is_negated && later.iter().any(fails) {
                    self.early_stages(pipeline, true);
                }
            } else if must_hold {
                self.before_and(pipeline, step, StepKind::Plain);
            } else if !later.iter().any(|stage| jumps(&stage.node)) {
                // With a jump, as in `compile bad.c && exit 1`, the failure is what is hoped for.
                let guards_a_command = later.iter().any(|stage| first_command(&stage.node).is_some());
                let is_move = programs::program_of(&self.script[pipeline.span.clone()]) == "cd";
                self.before_and(pipeline, step, StepKind::BeforeAnd { guards_a_command: guards_a_command || is_move });
            }
            self.close_step(pipeline.span.end);
        }
    }

    /// Watches the inside of each function that is only ever called where `-e` holds.
    fn function_bodies(&mut self) {
        let mut unwatched = self.functions.clone();
        let calls_of = |rewriter: &Self, function: &Node<'a>| {
            let name = function.field("name")?.text().into_owned();
            let calls: Vec<_> = rewriter.plain_calls.iter().filter(|call| call.0 == name).map(|call| call.1).collect();
            // A trap or `xargs` may be given its name too.
            let is_use = |node: &Node<'a>| node.is_leaf() && node.text().trim_matches('\'') == name;
            let root = function.ancestors().last()?;
            (!calls.is_empty() && root.dfs().filter(is_use).count() == calls.len() + 1).then_some(calls)
        };
        while let Some((index, calls)) =
            unwatched.iter().enumerate().find_map(|(index, function)| Some((index, calls_of(self, function)?)))
        {
            let function = unwatched.remove(index);
            let next = calls.iter().find_map(|&call| self.steps[call].next.clone());
            let after_or = calls.iter().any(|&call| self.steps[call].relays);
            calls.into_iter().for_each(|call| self.steps[call].hides_commands = false);
            if let Some(body) = function.field("body") {
                self.block(&body, &Context { next, after_or, in_function: true, ..Context::default() });
            }
        }
    }

    /// Adds a step, and opens the braces that signal its start. The inner pair lets `||` follow any command.
    fn open(&mut self, span: Range<usize>, context: &Context) -> usize {
        let command = &self.script[span.clone()];
        let is_verdict = (programs::is_search(command) && command.contains(" -q"))
            || matches!(programs::program_of(command), "exit" | "return")
            || (programs::is_question(command) && !asks_for_a_file(command));
        let step = self.add_step(span.clone(), StepKind::Plain);
        let Context { next, after_or, skipped, in_function, .. } = context.clone();
        self.steps[step] =
            Step { relays: is_verdict || after_or, next, skipped, in_function, ..self.steps[step].clone() };
        // The last argument is there to be `$_` again.
        self.insert(
            span.start,
            format!(r#"{{ {{ _tiercel starts {step} $? "${{_-}}" && : "${{_-}}"; }} 2>/dev/null; {{ "#),
        );
        step
    }

    fn close_step(&mut self, end: usize) {
        self.close(end);
        self.insert(end, "; }".into());
    }

    pub(super) fn close(&mut self, end: usize) {
        self.insert(end, format!("{}}}", self.separator(end)));
    }

    /// What ends a command that is followed by more. A here-document's last line has to stand alone.
    pub(super) fn separator(&self, end: usize) -> &'static str {
        if self.here_document_ends.contains(&end) { "\n" } else { "; " }
    }

    /// One whose failure ends the script.
    fn pipeline(&mut self, pipeline: &Pipeline<'a>, step: usize, context: &Context) {
        if pipeline.is_negated {
            return self.negation(pipeline, step);
        }
        let Some((last, earlier)) = pipeline.stages.split_last() else { return };
        if let Some(function) = self.called(&last.node) {
            self.steps[step].function = function.text().into_owned();
            self.plain_calls.extend(function.field("name").map(|name| (name.text().into_owned(), step)));
        }
        self.steps[step].hides_commands = earlier.iter().any(|stage| self.runs_several(&stage.node));
        let is_simple = |stage: &Stage<'a>| {
            matches!(&*stage.node.kind(), "command" | "test_command") && self.called(&stage.node).is_none()
        };
        let (all_simple, command) = (pipeline.stages.iter().all(is_simple), &self.script[last.span.clone()]);
        self.early_stages(pipeline, true);
        if !all_simple {
            // `||` after it would turn `-e` off inside.
            self.compound(&last.node, step, context);
        } else if self.reads_pipe_statuses && !earlier.is_empty() {
            // A call after it would overwrite the statuses.
        } else if let Some(call) = call_before_exit(command, pipeline, step) {
            if context.next.is_some() || last.node.ancestors().any(|above| above.kind() == "do_group") {
                self.insert(last.span.start, format!("{{ {call}; }} 2>/dev/null || "));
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

    fn before_and(&mut self, pipeline: &Pipeline<'a>, step: usize, kind: StepKind) {
        let Some(last) = pipeline.stages.last() else { return };
        let command = &self.script[last.span.clone()];
        let is_question = programs::is_question(command)
            || programs::is_probe(command)
            || (programs::is_search(command) && !pipeline.is_negated);
        if !pipeline.is_negated {
            self.early_stages(pipeline, true);
        }
        if (kind == StepKind::Plain || !is_question) && !programs::runs_in_the_shell(command) {
            self.steps[step].kind = kind;
            self.steps[step].hides_commands = self.runs_several(&last.node) && self.called(&last.node).is_none();
            self.ask_on_failure(pipeline.span.end, step);
        }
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
        // In `if lint; then test; else exit 1; fi`, a failed condition keeps the other branch from running.
        let condition = node.field("condition").filter(|condition| {
            first_command(condition).is_some_and(|first| !programs::is_search(&first) && !programs::is_probe(&first))
        });
        let is_negated = condition.as_ref().map(|condition| condition.text().starts_with('!'));
        let skipping = |when, others: &[Node<'a>]| {
            let skipped = others.iter().find_map(first_command).filter(|_| is_negated == Some(when));
            Context { skipped: skipped.or(context.skipped.clone()), ..context.clone() }
        };
        let (in_own, in_others) = (skipping(true, &branches), skipping(false, &own));
        self.sequence(&own, &in_own);
        for branch in branches {
            self.branches(&branch, &in_others);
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

    pub(super) fn add_step(&mut self, span: Range<usize>, kind: StepKind) -> usize {
        let line = self.script[..span.start].matches('\n').count();
        self.steps.push(Step { text: self.script[span.clone()].to_owned(), span, line, kind, ..Step::default() });
        self.steps.len() - 1
    }

    pub(super) fn insert(&mut self, offset: usize, text: String) {
        self.insertions.push((offset, text));
    }
}

fn is_statement(node: &Node<'_>) -> bool {
    node.is_named() && node.kind() != "comment"
}

pub(super) fn statements<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    node.children().filter(is_statement).collect()
}

fn first_command(node: &Node<'_>) -> Option<String> {
    let first = commands_under(node).next().filter(|_| node.kind() != "function_definition");
    first.map(|command| command.text().into_owned())
}

/// The same, or else its first test, which may fail the script too.
fn first_check(node: &Node<'_>) -> Option<String> {
    let is_test = |part: &Node<'_>| {
        part.kind() == "test_command" || (part.kind() == "command" && part.text().starts_with("test "))
    };
    let test = || node.dfs().find(is_test).filter(|_| node.kind() != "function_definition");
    first_command(node).or_else(|| Some(test()?.text().into_owned()))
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
    matches!(&*node.kind(), "variable_assignment" | "declaration_command")
        || node.dfs().any(|part| part.kind() == "command_name" && is_jump(&part.text()))
}

fn exits(node: &Node<'_>) -> bool {
    node.kind() == "command" && node.text().starts_with("exit") && node.text() != "exit 0"
}

fn reads_lines(while_loop: &Node<'_>) -> bool {
    while_loop.field("condition").is_some_and(|condition| programs::program_of(&condition.text()) == "read")
}

/// `test -f x` says that something is missing, whatever was printed before.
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
