//! Failure flags: variables in which a script saves a failure for later, as in `lint || status=1` … `exit $status`.

use std::ops::Range;

use crate::shell::nodes::is_statement;
use crate::shell::programs::{self, commands_under};
use crate::shell::step::FlagAssignment;
use crate::syntax::Node;
use crate::text::static_regex;

static_regex!(
    /// A variable's name that suggests a status.
    STATUS_NAME,
    r"(?i)^(?:rc|ret|ok|bad|code|res)[0-9]*$|status|fail|err|result|problem|exit|_(?:rc|ok|code)$"
);
static_regex!(
    /// An assignment or an increment.
    SET,
    r"^(?:local |\(\( *|: \$\(\( *)?(?<name>[A-Za-z_][A-Za-z0-9_]*)(?:\+?=(?<value>.*)|\+\+.*)$"
);
static_regex!(
    /// A command whose output is kept for later, so that its failure says nothing yet.
    CAPTURES,
    r"=\x22?\$\(|(?:^|[^2&>])>>? *[^&/ ]"
);

/// Tells which of a script's variables are failure flags, and where it sets and reads them.
pub(super) struct FailureFlags<'a> {
    script: &'a str,
    /// The variables that `exit` and `return` read.
    in_exits: Vec<String>,
    /// The variables that tests read.
    in_tests: Vec<String>,
}

impl<'a> FailureFlags<'a> {
    /// Finds the variables on which the script's outcome may depend.
    pub fn of(script: &'a str, root: &Node<'_>) -> Self {
        let read_by = |is_wanted: fn(&str) -> bool| {
            let commands =
                root.dfs().filter(|node| matches!(&*node.kind(), "command" | "test_command" | "compound_statement"));
            let texts: Vec<_> = commands.map(|node| node.text().into_owned()).filter(|text| is_wanted(text)).collect();
            texts.iter().flat_map(|text| variables(text)).map(str::to_owned).collect()
        };
        let in_exits = read_by(|text| matches!(programs::program_of(text), "exit" | "return"));
        Self { script, in_exits, in_tests: read_by(programs::is_condition) }
    }

    /// Whether the script sets this variable, and then exits with it or tests it as a status.
    fn is_flag(&self, name: &str) -> bool {
        let is_among = |words: &[String]| words.iter().any(|word| word == name);
        let is_set = self.script.contains(&format!("{name}=")) || self.script.contains(&format!("{name}++"));
        let saves_status = self.script.contains(&format!("{name}=$?"));
        is_set
            && (is_among(&self.in_exits) || (is_among(&self.in_tests) && (saves_status || STATUS_NAME.is_match(name))))
    }

    /// Whether a command, or the decision that leads to it, looks at a flag.
    pub fn is_read_by(&self, node: &Node<'_>) -> bool {
        let conditions = node.ancestors().filter_map(|above| match &*above.kind() {
            "if_statement" => above.field("condition"),
            "list" => above.child(0).filter(|left| left.range().end <= node.range().start),
            _ => None,
        });
        let reads =
            |node: Node<'_>| !SET.is_match(&node.text()) && variables(&node.text()).any(|word| self.is_flag(word));
        !matches!(&*node.kind(), "if_statement" | "for_statement" | "while_statement")
            && conditions.chain([node.clone()]).any(reads)
    }

    /// Describes a command that saves a check's failure in a flag. `None` for any other command.
    pub fn assignment(&self, node: &Node<'_>) -> Option<FlagAssignment> {
        let text = node.text();
        let set = SET.captures(&text).filter(|set| self.is_flag(&set["name"]))?;
        let value = set.name("value").map_or("1", |value| value.as_str().trim_matches(['"', '\'']));
        let decision = enclosing_decision(node);
        let (cause, span) = cause_of(node, value, decision.as_ref())?;
        let is_a_check = commands_under(&cause).next().is_some() || cause.text().contains(" -");
        if !is_a_check || CAPTURES.is_match(&cause.text()) || self.is_read_by(&cause) {
            return None;
        }
        let is_break = |part: Node<'_>| part.kind() == "command" && part.text() == "break";
        let breaks = decision.is_some_and(|decision| decision.dfs().any(is_break));
        Some(FlagAssignment { decision: span, saves_status: value == "$?", breaks })
    }
}

/// The variables that a command reads. In arithmetic they need no `$`.
fn variables(command: &str) -> impl Iterator<Item = &str> {
    static_regex!(NAME, r"(\$\{?)?([A-Za-z_][A-Za-z0-9_]*)");
    let is_arithmetic = command.contains("((");
    NAME.captures_iter(command)
        .filter(move |found| is_arithmetic || found.get(1).is_some())
        .filter_map(|found| Some(found.get(2)?.as_str()))
}

/// The nearest `if` or list that decides whether `node` runs, within its loop or function.
fn enclosing_decision<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    let is_decision = |above: &Node<'_>| {
        above.kind() == "if_statement" || above.kind() == "list" && above.range().start < node.range().start
    };
    node.ancestors().take_while(|above| !matches!(&*above.kind(), "do_group" | "function_definition")).find(is_decision)
}

/// The command whose failure an assignment of `value` saves, and the bytes of the script that hold them both.
fn cause_of<'a>(assignment: &Node<'a>, value: &str, decision: Option<&Node<'a>>) -> Option<(Node<'a>, Range<usize>)> {
    let is_earlier_or = |token: Node<'_>| token.kind() == "||" && token.range().end <= assignment.range().start;
    if let Some(list) = decision
        && list.kind() == "list"
        && list.children().any(is_earlier_or)
    {
        return Some((list.child(0)?, list.range()));
    }
    if value == "$?"
        && let Some(previous) = assignment.prev_all().find(is_statement)
    {
        let span = previous.range().start..assignment.range().end;
        return Some((previous, span));
    }
    if matches!(value, "" | "0" | "false" | "no") {
        return None;
    }
    let decision = decision?;
    Some((decision.field("condition").or(decision.child(0))?, decision.range()))
}
