//! What the first words of a command say about it.

use crate::syntax::{Language, Node, Tree};
use crate::text::static_regex;

/// They check nothing, so nothing is lost if they do not run.
const HOUSEKEEPING: &str = ": . cat cd chmod cp break continue date echo exit export false kill local ls mkdir mktemp mv popd printf pushd \
    pwd return rm rmdir set shift sleep source tee touch trap true umask unset wait";
/// They change the shell itself, or run commands in it, so `||` after them would turn `-e` off for those.
const RUNS_IN_THE_SHELL: &str = ". source eval exec exit return break continue shift set trap export unset local";
/// Their status is an answer, and no failure.
const QUESTIONS: &str = "[ [[ test command type which hash cmp true false :";
const SEARCHES: &str = "grep egrep fgrep rg ag ack diff pgrep";
/// They hand on what they are given, and have no opinion of it.
const FILTERS: &str = "tee cat sed sort uniq cut tr head tail ts column fold nl xcpretty xcbeautify";
const COMPILERS: &str = "cc c++ gcc g++ clang clang++ javac kotlinc rustc ninja";
/// They start another program, which is named after them.
const LAUNCHERS: &str = "env time exec npx bunx uvx uv poetry pipenv pdm bundle run xargs nice";

fn is_among(list: &str, program: &str) -> bool {
    list.split_whitespace().any(|name| name == program)
}

/// The name of the program that a command runs, past variables, folders and launchers such as `npx`.
pub fn program_of(command: &str) -> &str {
    let mut names = command
        .split_whitespace()
        .filter(|word| !word.contains('=') && !word.starts_with('-') && *word != "!")
        .map(|word| word.trim_matches(['"', '\'', '(']).rsplit('/').next().unwrap_or_default());
    let first = names.next().unwrap_or_default();
    std::iter::once(first).chain(names).find(|name| !is_among(LAUNCHERS, name)).unwrap_or(first)
}

/// Whether it makes something that later commands are likely to use.
pub fn builds(command: &str) -> bool {
    static_regex!(BUILDS, r"(?:^|[\s/])(?:build|compile)(?:\.[a-z]+)?(?:\s|$)");
    (is_among(COMPILERS, program_of(command)) || BUILDS.is_match(command)) && !command.contains("-fsyntax-only")
}

pub(super) fn is_housekeeping(command: &str) -> bool {
    is_among(HOUSEKEEPING, program_of(command))
}

pub(super) fn runs_in_the_shell(command: &str) -> bool {
    is_among(RUNS_IN_THE_SHELL, command.split_whitespace().find(|word| !word.contains('=')).unwrap_or_default())
}

pub(super) fn is_question(command: &str) -> bool {
    is_among(QUESTIONS, program_of(command)) || command.starts_with("((")
}

/// Whether it only finds out how things are, and may complain where they are not.
pub(super) fn is_probe(command: &str) -> bool {
    static_regex!(
        PROBE,
        r"^git (?:-C \S+ )?(?:rev-parse|describe|cat-file|show-ref|ls-remote|ls-files|merge-base|remote|config|symbolic-ref) |^(?:ls|stat|pkg-config|id|getent) | -c .import | --(?:version|quiet)|/dev/null"
    );
    PROBE.is_match(command)
}

pub(super) fn is_search(command: &str) -> bool {
    is_among(SEARCHES, program_of(command)) || command.starts_with("git grep")
}

pub(super) fn is_filter(command: &str) -> bool {
    is_among(FILTERS, program_of(command))
}

/// The commands of any weight under `node`, in order.
pub(super) fn commands_under<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> {
    node.dfs().filter(|node| node.kind() == "command" && !is_housekeeping(&node.text()) && !is_question(&node.text()))
}

/// The same for a whole script.
pub fn commands_in(script: &str) -> Vec<String> {
    let Ok(tree) = Tree::parse(script, Language::Bash) else { return Vec::new() };
    commands_under(&tree.root()).map(|command| command.text().into_owned()).collect()
}
