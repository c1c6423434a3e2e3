//! What a script's text shows that it may leave undone in silence: a program, a check, or all of the base's run.

use crate::shell;
use crate::text::static_regex;

/// The shell's own commands, beyond those that `shell::commands_in` leaves out.
const BUILT_INS: &str = "alias builtin declare eval exec getopts jobs let mapfile read readarray readonly shopt ulimit";

/// The programs that a script calls while it hides errors, or that it looks for and otherwise passes.
pub(super) fn programs(script: &str) -> Vec<String> {
    static_regex!(SHELL, r"\A#!.*\b(?:ba|da)?sh\b");
    static_regex!(PLAIN_NAME, r"^[\w./+-]+$");
    static_regex!(FUNCTION, r"(?m)(?:function\s+([\w-]+)|([\w-]+)\s*\(\))");
    static_regex!(CHANGES_FOLDER, r"\b(?:cd|pushd|rm)\s");
    static_regex!(CHANGES_PATH, r"\bPATH=|/activate\b");
    static_regex!(
        GIVES_UP,
        r"(?:command -v|which) +([\w.+-]+)[^|\n]*\|\|[^|\n]*exit 0|if ! (?:command -v|which) +([\w.+-]+)[^|]*?exit 0"
    );
    if (script.starts_with("#!") && !SHELL.is_match(script)) || CHANGES_PATH.is_match(script) {
        return Vec::new();
    }
    let named_by = |expression: &regex::Regex| -> Vec<String> {
        let groups = expression.captures_iter(script);
        groups.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str().to_owned())).collect()
    };
    let mut programs = named_by(&GIVES_UP);
    if script.contains("2>") || script.contains("&>") {
        let functions = named_by(&FUNCTION);
        let is_program = |name: &&str| {
            let is_elsewhere = name.contains('/') && CHANGES_FOLDER.is_match(script);
            let is_shells_own = BUILT_INS.split(' ').any(|it| it == *name) || functions.iter().any(|it| it == name);
            let is_optional = ["command -v", "which"].iter().any(|ask| script.contains(&format!("{ask} {name}")));
            PLAIN_NAME.is_match(name) && !is_elsewhere && !is_shells_own && !is_optional
        };
        for command in shell::commands_in(script)
            .iter()
            .filter(|command| !command.contains(['"', '\'']) || !starts_with_assignment(command))
        {
            programs
                .extend(command.split_whitespace().find(|word| !word.contains('=')).filter(is_program).map(Into::into));
        }
    }
    programs
}

/// Says which of its checks a script that has passed never made count, if there is one.
pub(super) fn idle_check(script: &str, output: &str) -> Option<String> {
    static_regex!(TEST, r"(?m)^def (test\w*)\(");
    static_regex!(FAILURE, r"(?m)^AssertionError\b|^FAILED\b|^--- FAIL\b|\b[1-9]\d* (?:failed|failing)\b");
    static_regex!(RUNS_TESTS, r"pytest|unittest|globals\(\)");
    if script.contains("console.assert") && output.contains("Assertion failed") {
        return Some("`console.assert` failed, which does not change the exit code".into());
    }
    if let Some(failure) = FAILURE.find(output) {
        return Some(format!("it prints `{}`, and yet exits with 0", failure.as_str().trim()));
    }
    let mut tests = TEST.captures_iter(script).map(|found| found[1].to_owned());
    let uncalled = tests.find(|name| script.matches(name.as_str()).count() == 1 && !RUNS_TESTS.is_match(script))?;
    Some(format!("`{uncalled}` is never called"))
}

/// Whether a script turns a hang into a failure of its own. `timeout` then ends its shell too, in the sandbox.
pub(super) fn expects_a_hang(script: &str) -> bool {
    static_regex!(TESTS_TIMEOUT, r"(?s)\btimeout .*(?:\|\||\b124\b)|\bif (?:! )?timeout ");
    TESTS_TIMEOUT.is_match(script)
}

/// Whether a script can pass early. The base may then never have reached a mistake that the head dies of.
pub(super) fn may_skip_the_base(script: &str) -> bool {
    static_regex!(PASSES, r"\b(?:exit|quit|SystemExit)(?: 0\b|\(0?\)| *(?:unless|if)\b)");
    PASSES.is_match(script)
}

/// Whether a command starts by setting a variable, whose quoted value could be taken for the program.
fn starts_with_assignment(command: &str) -> bool {
    command.split_whitespace().next().is_some_and(|word| word.contains('='))
}
