//! What the first words of a command say about it.

use crate::syntax::{Language, Node, Tree};
use crate::text::static_regex;

/// Programs that check nothing, so that nothing is lost if they do not run.
const HOUSEKEEPING: &str = ": . cat cd chmod cp break continue date echo exit export false kill local ls mkdir mktemp mv popd printf pushd \
    pwd return rm rmdir set shift sleep source tee touch trap true umask unset wait";
/// Built-ins that change the shell itself or run commands in it. `||` after them would turn `-e` off for those.
const RUNS_IN_THE_SHELL: &str = ". source eval exec exit return break continue shift set trap export unset local";
/// Programs whose status is the answer to a question, and no failure.
const CONDITIONS: &str = "[ [[ test command type which hash cmp true false :";
/// Programs whose status 1 only says whether they found something.
const SEARCHES: &str = "grep egrep fgrep rg ag ack diff pgrep";
/// Programs that pass on their input without judging it.
const FILTERS: &str = "tee cat sed sort uniq cut tr head tail ts column fold nl xcpretty xcbeautify";
/// Programs that build something, whatever their arguments.
const COMPILERS: &str = "cc c++ gcc g++ clang clang++ javac kotlinc rustc ninja";
/// Programs that start another, which is named after them.
const LAUNCHERS: &str = "env time exec npx bunx uvx uv poetry pipenv pdm bundle run xargs nice";

/// Whether one of the lists above has this program.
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

/// Whether a command makes something that later commands are likely to use.
pub fn builds(command: &str) -> bool {
    static_regex!(BUILDS, r"(?:^|[\s/])(?:build|compile)(?:\.[a-z]+)?(?:\s|$)");
    (is_among(COMPILERS, program_of(command)) || BUILDS.is_match(command)) && !command.contains("-fsyntax-only")
}

/// Whether a command checks nothing, as `cd` and `echo` do.
pub(super) fn is_housekeeping(command: &str) -> bool {
    is_among(HOUSEKEEPING, program_of(command))
}

/// Whether a command is one of [`RUNS_IN_THE_SHELL`], after any assignments.
pub(super) fn runs_in_the_shell(command: &str) -> bool {
    is_among(RUNS_IN_THE_SHELL, command.split_whitespace().find(|word| !word.contains('=')).unwrap_or_default())
}

/// Whether a command is a test, whose status is an answer and no failure.
pub(super) fn is_condition(command: &str) -> bool {
    is_among(CONDITIONS, program_of(command)) || command.starts_with("((")
}

/// Whether a command only finds out how things are, as `git rev-parse` does. It may print an error as its "no".
pub(super) fn is_probe(command: &str) -> bool {
    static_regex!(
        PROBE,
        r"^git (?:-C \S+ )?(?:rev-parse|describe|cat-file|show-ref|ls-remote|ls-files|merge-base|remote|config|symbolic-ref) |^(?:ls|stat|pkg-config|id|getent) | -c .import | --(?:version|quiet)|/dev/null"
    );
    PROBE.is_match(command)
}

/// Whether a command is `grep` or its like.
pub(super) fn is_search(command: &str) -> bool {
    is_among(SEARCHES, program_of(command)) || command.starts_with("git grep")
}

/// Whether a command only passes on its input, as `tee` does.
pub(super) fn is_filter(command: &str) -> bool {
    is_among(FILTERS, program_of(command))
}

/// The commands under `node` that may check something, in order: all but housekeeping and tests.
pub(super) fn commands_under<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> {
    node.dfs().filter(|node| node.kind() == "command" && !is_housekeeping(&node.text()) && !is_condition(&node.text()))
}

/// The text of each command in a script that may check something.
pub fn commands_in(script: &str) -> Vec<String> {
    let Ok(tree) = Tree::parse(script, Language::Bash) else { return Vec::new() };
    commands_under(&tree.root()).map(|command| command.text().into_owned()).collect()
}
