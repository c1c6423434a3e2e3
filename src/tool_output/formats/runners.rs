//! What npm, pnpm, Yarn, make, Turborepo and Nx print around the tools that they run.

use crate::text::static_regex;
use crate::tool_output::{Doubt, Page, Role};

static_regex!(PACKAGE, r"^> (?:[^ ]+@[^ ]* )?[A-Za-z0-9:_-]+(?: /.*)?$");
static_regex!(SCRIPT, r"^[>$] (?<script>.+)");
static_regex!(PNPM_SCRIPT, r"^[A-Za-z0-9@/._-]+ [A-Za-z0-9:_-]+\$ ");
static_regex!(
    MAKE,
    r"^g?make(?:\[[0-9]+\])?: \*\*\* \[(?:(?<file>.+?):(?<line>[0-9]+): )?(?<target>.+)\] Error (?<status>[0-9]+)$"
);
static_regex!(
    CHATTER,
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

// What says that one task among several has failed.
static_regex!(
    TASK_FAILED,
    r"^(?:Failed$|ERROR: command finished with error: .* exited \([12]\)$|.* exited with code [12]$|npm (?:error|ERR!) +(?:in )?workspace)"
);

/// Such a line is explained only by what its own task has listed. So this comes after every other reader.
pub(super) fn read_verdicts(page: &mut Page<'_, '_>) {
    if page.is_silent_task() {
        page.stop_all(&TASK_FAILED, crate::tool_output::Stop::UnlistedTask);
    } else if page.is_task() {
        page.explain_all(&TASK_FAILED);
    }
}

pub(super) fn read(page: &mut Page<'_, '_>) {
    if page.mentions("> nx run ") {
        page.recognise("nx");
    }
    page.explain_all(&CHATTER);
    for at in 0..page.len() {
        let is_announced = at > 0 && (PACKAGE.is_match(page.text(at - 1)) || page.text(at - 1).starts_with("yarn run"));
        let is_echo = is_announced || (at < 3 && page.text(at).starts_with("$ "));
        if let Some(found) = page.captures(at, &SCRIPT).filter(|_| is_echo) {
            page.doubt(at, Doubt::Script(found["script"].into()));
            page.mark(at.checked_sub(1).filter(|_| is_announced), Role::Known);
        }
    }
    for at in page.find(&PNPM_SCRIPT) {
        let script = page.text(at).split_once("$ ").unwrap_or_default().1;
        page.doubt(at, Doubt::Script(script.into()));
    }
    for at in page.find(&MAKE) {
        let Some(found) = page.captures(at, &MAKE) else { continue };
        // A higher status is a missing program or a signal, and stays unread.
        if found["status"].parse::<u8>().is_ok_and(|status| status < 126) {
            let file = found.name("file").map_or("", |file| file.as_str()).to_owned();
            let line = found.name("line").and_then(|line| line.as_str().parse().ok()).unwrap_or(0);
            page.doubt(at, Doubt::Recipe { file, line, target: found["target"].into() });
        } else {
            page.stop(at, crate::tool_output::Stop::Crash);
        }
    }
}
