//! Tells from the project's own files whether a tool that stops at its first failure has left work undone.

mod cargo;
mod make;
mod package_script;

use std::path::Path;

use super::added::Added;
use super::checkout::Checkout;
use super::failure::Failure;
use super::wrapped::wrapped_text;
use crate::change::Change;
use crate::shell::{commands_in, program_of};
use crate::text::{self, static_regex};
use crate::tool_output::Doubt;
use package_script::PackageScript;

/// Among the commands of a team's own script, these are sure to be checks.
const CHECKERS: &str = "biome black cargo checkstyle clang eslint flake8 gcc go golangci-lint gradle gradlew isort javac jest mvn mvnw mypy \
    prettier pylint pyright pytest rspec rubocop ruff shellcheck stylelint tsc vitest";
const ONE_BY_ONE: &str = "list the commands in the check, where each runs by itself";

static_regex!(ENDS_EARLY, r"(?m)^\s*set +(?:-[a-z]*e|-o +errexit)|^#!.*sh +-[a-z]*e|&&|\|\| *exit");

pub(super) struct Reach<'a> {
    pub failure: &'a Failure,
    pub checkout: &'a Checkout<'a>,
    pub change: &'a Change<'a>,
    pub added: &'a Added<'a>,
}

impl Reach<'_> {
    /// What was left undone and how to have it done, with the line of output that shows it, if one does.
    pub fn unfinished(&self) -> Option<(String, usize)> {
        let by_doubt =
            self.failure.doubts.iter().take(100).find_map(|(doubt, line)| Some((self.confirm(doubt)?, *line)));
        by_doubt.or_else(|| {
            Some((
                self.by_flags()
                    .or_else(|| self.in_package_script())
                    .or_else(|| self.in_script())
                    .or_else(|| self.cut_by_the_script())?,
                usize::MAX,
            ))
        })
    }

    fn confirm(&self, doubt: &Doubt) -> Option<String> {
        match doubt {
            Doubt::Script(script) => self.chain(script),
            Doubt::Recipe { file, line, target } => self.recipe(file, *line, target),
            Doubt::Package { name, in_library } => self.uncompiled(name, *in_library),
            Doubt::TestBinaries { tests } => self
                .has_more_tests(*tests)
                .then(|| "ran no more test binaries after one failed; add `--no-fail-fast`".into()),
            Doubt::Capped { code } => {
                let settings =
                    ["yml", "yaml", "toml", "json"].map(|ending| self.read(&format!(".golangci.{ending}"))).concat();
                let is_lifted =
                    settings.contains("max-same-issues") || self.failure.culprit.command.contains("max-same-issues");
                // A message names a method by its receiver's type, which the call does not have.
                let is_added = self.added.contains(code.rsplit('.').next().unwrap_or_default());
                (!is_lifted && is_added).then(|| {
                    "lists only so many like issues; add `--max-same-issues=0 --max-issues-per-linter=0`".into()
                })
            }
        }
    }

    fn read(&self, name: &str) -> String {
        self.checkout.read(&format!("{}{name}", self.failure.culprit.folder)).unwrap_or_default()
    }

    fn wrapped(&self) -> Option<String> {
        wrapped_text(self.checkout, &self.failure.culprit.folder, &self.failure.culprit.command)
    }

    fn has_word(&self, words: &[&str]) -> bool {
        self.failure.culprit.command.split_whitespace().any(|word| words.contains(&word))
    }

    fn printed(&self, text: &str) -> bool {
        self.failure.output.lines.iter().any(|line| line.contains(text))
    }

    /// Tools that stop early without a word.
    fn by_flags(&self) -> Option<String> {
        let Failure { culprit, programs, has_tests, .. } = self.failure;
        let flags = format!(
            "{} {}",
            culprit.command,
            if programs.contains(&"rspec") { self.read(".rspec") } else { String::new() }
        );
        if let Some(flag) = ["-failfast", "--fail-fast"]
            .iter()
            .find(|flag| flags.split_whitespace().any(|word| word.starts_with(*flag)))
        {
            return Some(format!("stopped at its first failure; remove `{flag}`"));
        }
        let (is_gradle, is_maven) = (programs.contains(&"gradle"), programs.contains(&"mvn"));
        let wants_tests = ((is_gradle || is_maven || programs.contains(&"cargo")) && self.has_word(&["test"]))
            || (is_maven && self.has_word(&["verify", "package", "install"]))
            || (is_gradle && self.has_word(&["build", "check"]));
        let skips_tests = culprit.command.contains("skipTests") || culprit.command.contains("-x test");
        let has_tested =
            *has_tests || ["Tests run:", "test result:", "> Task :test"].iter().any(|sign| self.printed(sign));
        if wants_tests && !skips_tests && !has_tested {
            return Some("failed before its tests ran".into());
        }
        if self.printed("ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL") {
            return Some("ran no more packages after one failed; add `--no-bail`".into());
        }
        if is_gradle && !self.has_word(&["--continue"]) && self.has_word(&["build", "check"]) {
            return Some("ran no more tasks after one failed; add `--continue`".into());
        }
        self.unfinished_turbo_tasks().or_else(|| is_gradle.then(|| self.unbuilt_gradle_project())?)
    }

    fn unfinished_turbo_tasks(&self) -> Option<String> {
        static_regex!(TASKS, r"^ *Tasks: +([0-9]+) successful, ([0-9]+) total");
        let lines = &self.failure.output.lines;
        let tasks = lines.iter().filter(|line| line.contains("Tasks:")).find_map(|line| TASKS.captures(line))?;
        let failed = lines.iter().find(|line| line.starts_with("Failed: ")).map_or(1, |line| line.split(',').count());
        let [successful, total] = [1, 2].map(|group| tasks[group].parse::<usize>().unwrap_or(0));
        (successful.saturating_add(failed) < total).then(|| "did not finish all its tasks; add `--continue`".into())
    }

    /// Gradle skips what depends on a failed task, and does not say so.
    fn unbuilt_gradle_project(&self) -> Option<String> {
        let is_project = |folder: &&Path| {
            ["build.gradle", "build.gradle.kts"]
                .iter()
                .any(|name| self.checkout.file(&folder.join(name).to_string_lossy()).is_some())
        };
        let top = Path::new(&self.failure.culprit.folder);
        let projects =
            self.change.files.iter().filter_map(|file| Path::new(&file.path).ancestors().skip(1).find(is_project));
        let mut names = projects
            .filter(|folder| folder.starts_with(top) && *folder != top)
            .filter_map(|folder| folder.file_name()?.to_str());
        let names_a_project = self.failure.culprit.command.contains(" :");
        let name = names.find(|name| !names_a_project && *name != "buildSrc" && !self.printed(&format!(":{name}:")))?;
        Some(format!("did not get to the project {}; add `--continue`, or mend what it depends on", text::code(name)))
    }

    /// The `pre` and `post` scripts around one, and all of one that was not echoed.
    fn in_package_script(&self) -> Option<String> {
        let PackageScript { stages } =
            PackageScript::of(self.checkout, &self.failure.culprit.folder, &self.failure.culprit.command)?;
        if !self.failure.doubts.iter().any(|(doubt, _)| matches!(doubt, Doubt::Script(_))) {
            return self.chain(&stages.iter().map(|(_, script)| script.as_str()).collect::<Vec<_>>().join(" && "));
        }
        let (name, _) =
            stages.iter().skip(1).find(|(_, script)| !commands_in(script).is_empty() && !self.printed(script))?;
        Some(format!("did not get to the script {}; {ONE_BY_ONE}", text::code(name)))
    }

    fn in_a_loop(&self, script: &str) -> Option<String> {
        static_regex!(LOOP, r"(?s)(?:^|[\s;])(?:for|while) .*?[\s;]do\s(.*?)[\s;]done");
        let ends_early = |body: &str| {
            body.contains("exit") || (ENDS_EARLY.is_match(script) && !body.contains("||") && !body.contains("if "))
        };
        let is_cut = LOOP
            .captures_iter(script)
            .any(|found| ends_early(&found[1]) && commands_in(&found[1]).iter().any(|command| is_known(command)));
        is_cut.then(|| "may have left its loop early; put the loop in the check, where each round counts".into())
    }

    /// A script of the team's own, which ends at its first failure.
    fn in_script(&self) -> Option<String> {
        let (command, folder) = (&self.failure.culprit.command, &self.failure.culprit.folder);
        let script = self
            .wrapped()
            .filter(|_| !matches!(program_of(command), "make" | "python" | "python3" | "node" | "ruby" | "perl"))?;
        let is_checker = |command: &String| is_known(command) || wrapped_text(self.checkout, folder, command).is_some();
        // A script that the check spells out is a list of checks, and one in a file may be a tool of its own.
        let is_spelt_out = command.contains(&script);
        let checkers: Vec<_> =
            commands_in(&script).into_iter().filter(|command| is_spelt_out || is_checker(command)).collect();
        let inherits_errexit = command.contains(" -e") || matches!(program_of(command), "." | "source" | "eval");
        (ENDS_EARLY.is_match(&script) || inherits_errexit)
            .then(|| self.last_of(&checkers).or_else(|| self.in_a_loop(&script)))?
    }

    /// `head` or `tail` after the tool.
    fn cut_by_the_script(&self) -> Option<String> {
        static_regex!(CUTS, r"\| *(?<program>head|tail)(?: +(?:-n *|--lines=|-)(?<lines>[0-9]+))?");
        let found = CUTS.captures(&self.failure.culprit.context)?;
        let most = found.name("lines").and_then(|lines| lines.as_str().parse().ok()).unwrap_or(10);
        (self.failure.output.lines.len() >= most)
            .then(|| format!("has its list cut by `{}`; remove that", &found["program"]))
    }

    /// Commands that `&&` or a runner such as run-s starts one after another.
    fn chain(&self, script: &str) -> Option<String> {
        let is_announced = |task: &str| {
            self.failure
                .output
                .lines
                .iter()
                .any(|line| line.contains("> ") && line.contains(&format!(" {task}")) && !line.contains(script))
        };
        let last_task = script.split_whitespace().last().unwrap_or_default();
        if matches!(program_of(script), "run-s" | "run-p" | "npm-run-all") {
            let is_parallel = script.contains("run-p") || script.contains(" -p ") || script.contains("--parallel");
            let goes_on = script.contains(" -c") || script.contains("--continue");
            return (!goes_on && (is_parallel || !is_announced(last_task)))
                .then(|| format!("ran no more tasks after one failed; {ONE_BY_ONE}"));
        }
        let commands = if script.contains("&&") { commands_in(script) } else { Vec::new() };
        let runs_a_task = commands.last().is_some_and(|last| matches!(program_of(last), "npm" | "pnpm" | "yarn"));
        self.last_of(&commands).filter(|_| !(runs_a_task && is_announced(last_task)))
    }

    /// Only the last of such commands can fail and leave nothing undone.
    fn last_of(&self, commands: &[String]) -> Option<String> {
        let (last, earlier) = commands.split_last().filter(|(_, earlier)| !earlier.is_empty())?;
        let has_spoken = |command: &String| self.failure.programs.contains(&program_of(command));
        (!has_spoken(last) || earlier.iter().any(has_spoken))
            .then(|| format!("may have ended before {} ran; {ONE_BY_ONE}", text::code(&text::clip(last, 80))))
    }
}

fn is_known(command: &str) -> bool {
    CHECKERS.split_whitespace().any(|name| name == program_of(command))
}
