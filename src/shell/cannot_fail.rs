//! Commands that cannot fail in a review, since they are given nothing to check or nothing waits for them.

use super::programs::{builds, commands_under, program_of};
use crate::syntax::Node;
use crate::text::static_regex;

/// The remedy for a command that is given no files.
const CHANGED_FILES: &str = "write `\"$@\"` for the changed files";

/// Says why `node` cannot fail, and the remedy. `None` where it can.
pub(super) fn cause<'a>(node: &Node<'a>, root: &Node<'a>) -> Option<(&'static str, &'static str)> {
    match &*node.kind() {
        "program" if only_prints(node) => Some((
            "this script passes whatever it finds, since it only prints a message",
            "put `exit 1` after the message, or `|| true` after a command that is meant not to count",
        )),
        "simple_expansion" | "expansion" => empty_variable(node, &root.text()),
        "command" if reads_the_index(node, &root.text()) => {
            Some(("this sees only what is not yet committed, which on a pull request is nothing", CHANGED_FILES))
        }
        "&" if is_abandoned(node, &root.text()) => {
            Some(("nothing waits for this command, so its failure is lost", "remove the `&`, or `wait` for its `$!`"))
        }
        _ => None,
    }
}

/// Whether every command that checks something is only tested, by `if` or `||`, and each outcome is a message.
fn only_prints(script: &Node<'_>) -> bool {
    /// Whether a statement always ends with status 0.
    fn cannot_fail(node: &Node<'_>) -> bool {
        let tested = node.children().take_while(|child| child.kind() != "then").count();
        match &*node.kind() {
            "command" => matches!(program_of(&node.text()), "echo" | "printf") || node.text() == "exit 0",
            "redirected_statement" => {
                node.text().ends_with(">&2") && node.child(0).is_some_and(|body| cannot_fail(&body))
            }
            "list" => {
                node.child(1).is_some_and(|sign| sign.kind() == "||")
                    && node.children().last().is_some_and(|last| cannot_fail(&last))
            }
            "if_statement" | "elif_clause" => {
                node.children().skip(tested).filter(Node::is_named).all(|part| cannot_fail(&part))
            }
            "program" | "else_clause" | "compound_statement" | "do_group" => {
                node.named_children().all(|part| cannot_fail(&part))
            }
            "for_statement" => node.field("body").is_some_and(|body| cannot_fail(&body)),
            kind => kind == "comment",
        }
    }
    let text = script.text();
    (text.contains("if ") || text.contains("||")) && commands_under(script).next().is_some() && cannot_fail(script)
}

/// Warns of a variable that is probably empty. Any may come from the environment, so only one that is named after the
/// change is doubted.
fn empty_variable(node: &Node<'_>, script: &str) -> Option<(&'static str, &'static str)> {
    const OURS: [&str; 4] = ["TIERCEL_BASE", "TIERCEL_HEAD", "TIERCEL_CHANGE", "TIERCEL_RULES"];
    static_regex!(
        OF_THE_CHANGE,
        r"(?i-u)changed|staged|modified|^(?:all_|pr_|diff_)?(?:files|filenames|paths)$|^file$|^tiercel_"
    );
    static_regex!(SETS_MORE, r"(?m)(?:^|[;&]) *(?:source|\.|eval) ");
    let text = node.text();
    let name = text.trim_start_matches(['$', '{']).trim_end_matches('}').trim_end_matches("[@]");
    if name == "1" {
        let is_given = ["$@", "${@", "$*", "set -- "].iter().any(|sign| script.contains(sign))
            || node.ancestors().any(|above| above.kind() == "function_definition");
        return (!is_given).then_some(("`$1` is empty here", CHANGED_FILES));
    }
    let is_name = name.chars().all(|sign| sign.is_alphanumeric() || sign == '_');
    if !is_name || OURS.contains(&name) || !OF_THE_CHANGE.is_match(name) || SETS_MORE.is_match(script) {
        return None;
    }
    // Where the name stands without its `$`, the script sets it.
    let is_set = script.match_indices(name).any(|(start, _)| !script[..start].ends_with(['$', '{']));
    let help = "write `\"$@\"` for the changed files, or `${NAME:?}` for a variable that your job sets";
    (!is_set).then_some(("neither the script nor Tiercel sets this variable", help))
}

/// Whether a command looks for uncommitted changes, as a pre-commit hook would. After a command that writes files, the
/// same question is about those.
fn reads_the_index(command: &Node<'_>, script: &str) -> bool {
    let text = command.text();
    let earlier = script.get(..command.range().start).unwrap_or_default();
    let has = |flags: &[&str]| text.split_whitespace().any(|word| flags.iter().any(|flag| word.starts_with(flag)));
    let only_flags = || {
        let mut words = text.split_whitespace().skip(2).take_while(|word| *word != "--");
        words.all(|word| word == "HEAD" || word.starts_with('-'))
    };
    match program_of(&text) {
        "git" if text.starts_with("git diff ") && only_flags() && !earlier.contains("git add") => {
            let feeds_a_tool = script.contains("xargs") || earlier.ends_with("$(");
            has(&["--cached", "--staged"])
                || (has(&["--name-only"]) && feeds_a_tool && !earlier.contains(['\n', '&', ';']))
        }
        "lint-staged" => !has(&["--diff"]),
        "pre-commit" => text.trim_end().ends_with("pre-commit run"),
        _ => false,
    }
}

/// Whether this `&` puts a check in the background, where nothing waits for it. A server is put there on purpose.
fn is_abandoned(ampersand: &Node<'_>, script: &str) -> bool {
    static_regex!(CHECKS, r"test|lint|check|verify|clippy|tsc|mypy|ruff|rubocop|rspec|vet|audit");
    static_regex!(SERVES, r"serve|start|watch|listen|daemon|mock|emulat| up");
    let is_awaited = script.contains("wait") || script.contains("$!");
    let is_job = ampersand.parent().is_some_and(|above| above.kind() != "binary_expression");
    if !is_job || is_awaited {
        return false;
    }
    let Some(command) = ampersand.prev() else { return false };
    let text = command.text();
    !SERVES.is_match(&text) && (CHECKS.is_match(&text) || builds(&text) || ampersand.next().is_none())
}
