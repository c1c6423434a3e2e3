//! What a shell script leaves undone when it ends at its first failure, out of Tiercel's sight.

use super::{ONE_BY_ONE, SkippedWorkFinder};
use crate::evaluate::command::invoked_script::invoked_script;
use crate::shell::{commands_in, program_of};
use crate::text::{self, static_regex};

/// Among the commands of a team's own script, these are sure to be checks.
const CHECKERS: &str = "biome black cargo checkstyle clang eslint flake8 gcc go golangci-lint gradle gradlew isort javac jest mvn mvnw mypy \
    prettier pylint pyright pytest rspec rubocop ruff shellcheck stylelint tsc vitest";

static_regex!(
    /// A sign that a script ends at its first failure.
    ENDS_EARLY,
    r"(?m)^\s*set +(?:-[a-z]*e|-o +errexit)|^#!.*sh +-[a-z]*e|&&|\|\| *exit"
);

impl SkippedWorkFinder<'_> {
    /// Checks that the team's own shell script, which the command runs, did not get to.
    pub(super) fn in_invoked_script(&self) -> Option<String> {
        let command = self.command();
        if matches!(program_of(command), "make" | "python" | "python3" | "node" | "ruby" | "perl") {
            return None;
        }
        let script = self.invoked_script()?;
        let inherits_errexit = command.contains(" -e") || matches!(program_of(command), "." | "source" | "eval");
        if !ENDS_EARLY.is_match(&script) && !inherits_errexit {
            return None;
        }
        let mut checks = commands_in(&script);
        // A script that the check spells out is a list of checks, and one in a file may be a tool of its own.
        if !command.contains(&script) {
            checks.retain(|command| {
                is_checker(command) || invoked_script(self.checkout, self.folder(), command).is_some()
            });
        }
        self.in_sequence(&checks).or_else(|| in_loop(&script))
    }

    /// Lines that a `head` or a `tail` after the tool may have cut off.
    pub(super) fn in_head_or_tail(&self) -> Option<String> {
        static_regex!(CUTS, r"\| *(?<program>head|tail)(?: +(?:-n *|--lines=|-)(?<lines>[0-9]+))?");
        let found = CUTS.captures(&self.failure.command.context)?;
        let most = found.name("lines").and_then(|lines| lines.as_str().parse().ok()).unwrap_or(10);
        (self.failure.output.lines.len() >= most)
            .then(|| format!("has its list cut by `{}`; remove that", &found["program"]))
    }

    /// Commands that `&&`, or a runner such as run-s, would have started after the one that failed.
    pub(super) fn in_chain(&self, script: &str) -> Option<String> {
        let last_task = format!(" {}", script.split_whitespace().last().unwrap_or_default());
        let announces_it = |line: &String| line.contains("> ") && line.contains(&last_task) && !line.contains(script);
        let last_task_started = || self.failure.output.lines.iter().any(announces_it);
        if matches!(program_of(script), "run-s" | "run-p" | "npm-run-all") {
            let is_parallel = script.contains("run-p") || script.contains(" -p ") || script.contains("--parallel");
            let goes_on = script.contains(" -c") || script.contains("--continue");
            return (!goes_on && (is_parallel || !last_task_started()))
                .then(|| format!("ran no more tasks after one failed; {ONE_BY_ONE}"));
        }
        if !script.contains("&&") {
            return None;
        }
        let commands = commands_in(script);
        let ends_in_a_task = commands.last().is_some_and(|last| matches!(program_of(last), "npm" | "pnpm" | "yarn"));
        if ends_in_a_task && last_task_started() { None } else { self.in_sequence(&commands) }
    }

    /// The last of several commands that stop at the first failure, unless the output shows that only it has failed.
    fn in_sequence(&self, commands: &[String]) -> Option<String> {
        let (last, earlier) = commands.split_last().filter(|(_, earlier)| !earlier.is_empty())?;
        let has_printed = |command: &String| self.failure.programs.contains(&program_of(command));
        (!has_printed(last) || earlier.iter().any(has_printed))
            .then(|| format!("may have ended before {} ran; {ONE_BY_ONE}", text::code(&text::clip(last, 80))))
    }
}

/// The later rounds of a loop that runs a checker and ends at its first failure.
pub(super) fn in_loop(script: &str) -> Option<String> {
    static_regex!(LOOP, r"(?s)(?:^|[\s;])(?:for|while) .*?[\s;]do\s(.*?)[\s;]done");
    let ends_early = |body: &str| {
        body.contains("exit") || (ENDS_EARLY.is_match(script) && !body.contains("||") && !body.contains("if "))
    };
    let is_cut = LOOP
        .captures_iter(script)
        .any(|found| ends_early(&found[1]) && commands_in(&found[1]).iter().any(|command| is_checker(command)));
    is_cut.then(|| "may have left its loop early; put the loop in the check, where each round counts".into())
}

/// Whether a command runs one of the [`CHECKERS`].
fn is_checker(command: &str) -> bool {
    CHECKERS.split_whitespace().any(|name| name == program_of(command))
}
