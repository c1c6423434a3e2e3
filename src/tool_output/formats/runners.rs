//! What npm, pnpm, Yarn, make, Turborepo and Nx print around the tools that they run.

use crate::text::static_regex;
use crate::tool_output::{EarlyExitHint, Incomplete, TaskOutput};

static_regex!(
    /// The line with which a package manager announces a script: `> name@1.0.0 lint`.
    PACKAGE,
    r"^> (?:[^ ]+@[^ ]* )?[A-Za-z0-9:_-]+(?: /.*)?$"
);
static_regex!(
    /// The script's own text, which it echoes next.
    SCRIPT,
    r"^[>$] (?<script>.+)"
);
static_regex!(
    /// The same echo in a recursive run of pnpm: `packages/web lint$ `.
    PNPM_SCRIPT,
    r"^[A-Za-z0-9@/._-]+ [A-Za-z0-9:_-]+\$ "
);
static_regex!(
    /// Make's line about a recipe that failed.
    MAKE,
    r"^g?make(?:\[[0-9]+\])?: \*\*\* \[(?:(?<file>.+?):(?<line>[0-9]+): )?(?<target>.+)\] Error (?<status>[0-9]+)$"
);
static_regex!(
    /// The runners' banners, progress and closing lines.
    BOILERPLATE,
    r"(?x)^(?:
        g?make(?:\[[0-9]+\])?:\ (?:(?:Entering|Leaving)\ directory|Nothing\ to\ be\ done|Target\ '.*'\ not\ remade)
      | npm\ (?:notice|warn|WARN) | npm\ (?:error|ERR!)(?:\ *$|\ (?:Lifecycle\ script|code\ (?:[12]|ELIFECYCLE)$|path\ |location\ |command\ (?:failed$|sh\ -c)|A\ complete\ log))
      | ELIFECYCLE\ +(?:Command|Test)\ failed | \[ELIFECYCLE\] | Exit\ status\ [12]$ | Scope:\ [0-9a-z\ ]+workspace\ projects$
      | yarn\ run\ v[0-9] | error\ Command\ failed\ with\ exit\ code\ [12]\.$ | info\ Visit\ https://yarnpkg
      | error:\ script\ \S+\ exited\ with\ code\ [12]$
      | cache\ (?:miss|hit|bypass), | •\ (?:Packages\ in\ scope|Running|Remote\ caching) | (?:Cached|Time):\ +[0-9] | turbo\ [0-9]
      | >\ nx\ run\ \S+ | NX\ +(?:Running|Ran)\ target | Failed\ tasks:$ | Warning:\ command\ .*\ exited\ with\ non-zero
      | Summary:\ [0-9]+\ fails?, | Tasks:\ +[0-9]+\ successful | Failed:\ +\S+\#\S+ | ERROR\ +run\ failed:\ command\ +exited\ \([12]\)$ | go:\ downloading\  | \(Use\ `node\ --trace
    )"
);

/// Marks the runners' own lines, and records the scripts and recipes that may have ended early.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if output.contains("> nx run ") {
        output.recognise("nx");
    }
    output.mark_all_known(&BOILERPLATE);
    for at in 0..output.len() {
        let is_announced =
            at > 0 && (PACKAGE.is_match(output.text(at - 1)) || output.text(at - 1).starts_with("yarn run"));
        let is_echo = is_announced || (at < 3 && output.text(at).starts_with("$ "));
        if is_echo && let Some(found) = output.captures(at, &SCRIPT) {
            output.add_hint(at, EarlyExitHint::Script(found["script"].into()));
            if is_announced {
                output.mark_known(at - 1);
            }
        }
    }
    for at in output.find(&PNPM_SCRIPT) {
        let script = output.text(at).split_once("$ ").unwrap_or_default().1;
        output.add_hint(at, EarlyExitHint::Script(script.into()));
    }
    for at in output.find(&MAKE) {
        let Some(found) = output.captures(at, &MAKE) else { continue };
        // A higher status is a missing program or a signal.
        if found["status"].parse::<u8>().is_ok_and(|status| status < 126) {
            let file = found.name("file").map_or("", |file| file.as_str()).to_owned();
            let line = found.name("line").and_then(|line| line.as_str().parse().ok()).unwrap_or(0);
            output.add_hint(at, EarlyExitHint::Recipe { file, line, target: found["target"].into() });
        } else {
            output.mark_incomplete(at, Incomplete::Crash);
        }
    }
}
