//! Variables in which a script notes a failure for later, as in `lint || status=1` … `exit $status`.

use std::ops::Range;

use super::programs::{self, commands_under};
use crate::syntax::Node;
use crate::text::static_regex;

static_regex!(
    TELLING_NAME,
    r"(?i)^(?:rc|ret|ok|bad|code|res)[0-9]*$|status|fail|err|result|problem|exit|_(?:rc|ok|code)$"
);
static_regex!(SET, r"^(?:local |\(\( *|: \$\(\( *)?(?<name>[A-Za-z_][A-Za-z0-9_]*)(?:\+?=(?<value>.*)|\+\+.*)$");
// Its output is kept for later, so its failure says nothing yet.
static_regex!(CAPTURES, r"=\x22?\$\(|(?:^|[^2&>])>>? *[^&/ ]");

pub(super) struct Flags<'a> {
    script: &'a str,
    /// The variables that `exit` reads, and those that tests do.
    in_exits: Vec<String>,
    in_tests: Vec<String>,
}

/// A place where a script notes a failure.
#[derive(Clone)]
pub struct Flagging {
    /// The `if` or the list that has decided on it, in the script's bytes. What that prints is the failure's output.
    pub decision: Range<usize>,
    /// It only saves `$?`, so there is no failure where that is 0.
    pub saves_status: bool,
    /// It ends a loop, so the remaining rounds do not run.
    pub breaks: bool,
}

impl<'a> Flags<'a> {
    pub fn of(script: &'a str, root: &Node<'_>) -> Self {
        let read_by = |is_wanted: fn(&str) -> bool| {
            let commands =
                root.dfs().filter(|node| matches!(&*node.kind(), "command" | "test_command" | "compound_statement"));
            let texts: Vec<_> = commands.map(|node| node.text().into_owned()).filter(|text| is_wanted(text)).collect();
            texts.iter().flat_map(|text| variables(text)).map(str::to_owned).collect()
        };
        let in_exits = read_by(|text| matches!(programs::program_of(text), "exit" | "return"));
        Self { script, in_exits, in_tests: read_by(programs::is_question) }
    }

    fn is_flag(&self, name: &str) -> bool {
        let is_among = |words: &[String]| words.iter().any(|word| word == name);
        let is_set = self.script.contains(&format!("{name}=")) || self.script.contains(&format!("{name}++"));
        let saves_status = self.script.contains(&format!("{name}=$?"));
        is_set
            && (is_among(&self.in_exits) || (is_among(&self.in_tests) && (saves_status || TELLING_NAME.is_match(name))))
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

    pub fn flagging(&self, node: &Node<'_>) -> Option<Flagging> {
        let text = node.text();
        let set = SET.captures(&text).filter(|set| self.is_flag(&set["name"]))?;
        let value = set.name("value").map_or("1", |value| value.as_str().trim_matches(['"', '\'']));
        let is_after_or = |list: &Node<'_>| {
            list.kind() == "list"
                && list.children().any(|token| token.kind() == "||" && token.range().end <= node.range().start)
        };
        let is_decision = |above: &Node<'_>| {
            above.kind() == "if_statement" || above.kind() == "list" && above.range().start < node.range().start
        };
        let decision = node
            .ancestors()
            .take_while(|above| !matches!(&*above.kind(), "do_group" | "function_definition"))
            .find(is_decision);
        let previous = node.prev_all().find(|sibling| sibling.is_named() && sibling.kind() != "comment");
        let (cause, span) = match (&decision, previous) {
            (Some(list), _) if is_after_or(list) => (list.child(0)?, list.range()),
            (_, Some(previous)) if value == "$?" => (previous.clone(), previous.range().start..node.range().end),
            (Some(_), _) if matches!(value, "" | "0" | "false" | "no") => return None,
            (Some(decision), _) => (decision.field("condition").or(decision.child(0))?, decision.range()),
            (None, _) => return None,
        };
        let is_checked = commands_under(&cause).next().is_some() || cause.text().contains(" -");
        let breaks = decision
            .is_some_and(|decision| decision.dfs().any(|part| part.kind() == "command" && part.text() == "break"));
        (is_checked && !CAPTURES.is_match(&cause.text()) && !self.is_read_by(&cause)).then_some(Flagging {
            decision: span,
            saves_status: value == "$?",
            breaks,
        })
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
