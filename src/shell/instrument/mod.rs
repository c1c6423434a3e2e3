//! Puts the calls that signal a script's progress into its text. The script keeps its meaning and its lines.

mod and_or;
mod dropped_status;
mod flags;
mod rewriter;
mod statements;

use super::programs::commands_under;
use super::{Step, nodes};
use crate::syntax::{Language, Tree};
use crate::text::static_regex;
use rewriter::Rewriter;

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

static_regex!(
    /// A redirection with which the script itself uses the prelude's descriptors.
    OWN_DESCRIPTORS,
    r"(?:^|[\s;])[567][<>]|[<>]&[567]"
);

/// A script, ready to run.
pub struct Instrumented {
    pub text: String,
    /// The first stands for the whole script.
    pub steps: Vec<Step>,
    /// Whether it reads answers on its stdin.
    pub reads_answers: bool,
}

/// When an instrumented script waits for an answer.
#[derive(Clone, Copy)]
pub enum Pauses {
    AtFailures,
    AtFailuresAndStarts,
}

/// Rewrites a script to signal its steps. `marker` tells the signals from what the commands print.
/// A single plain command, and a script that cannot be rewritten safely, stay as they are.
pub fn instrument(script: &str, marker: &str, pauses: Pauses) -> Instrumented {
    let whole = Step { text: script.into(), forwards_failure: true, ..Step::default() };
    let unwatched = |hides_commands| Instrumented {
        text: script.into(),
        steps: vec![Step { hides_commands, ..whole.clone() }],
        reads_answers: false,
    };
    let Ok(tree) = Tree::parse(script, Language::Bash) else { return unwatched(true) };
    let root = tree.root();
    let has_several = commands_under(&root).nth(1).is_some();
    if OWN_DESCRIPTORS.is_match(script) || root.dfs().any(|node| node.is_error() || node.is_missing()) {
        return unwatched(has_several);
    }
    if let [only] = nodes::statements(&root).as_slice()
        && only.kind() == "command"
        && !["$(", "`", "<("].iter().any(|opening| script.contains(opening))
    {
        return unwatched(false);
    }

    let mut rewriter = Rewriter::new(script, &root, whole);
    rewriter.watch_statements(&root);
    rewriter.watch_substitutions(&root);
    let (text, steps) = rewriter.finish();

    let waits = match pauses {
        Pauses::AtFailures => "failed|exits",
        Pauses::AtFailuresAndStarts => "failed|exits|starts",
    };
    let prelude = PRELUDE.replace("MARKER", marker).replace("WAITS", waits);
    Instrumented { text: prelude + &text, steps, reads_answers: true }
}
