//! What test runners, Gradle, Maven, pnpm, Turborepo and golangci-lint leave undone, often without a word.

use std::path::Path;

use super::SkippedWorkFinder;
use crate::text::{self, static_regex};

impl SkippedWorkFinder<'_> {
    /// Work that the command's tool is known to skip, given its options and its output.
    pub(super) fn in_known_tool(&self) -> Option<String> {
        if let Some(flag) = self.fail_fast_flag() {
            return Some(format!("stopped at its first failure; remove `{flag}`"));
        }
        if self.failed_before_its_tests() {
            return Some("failed before its tests ran".into());
        }
        if self.printed("ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL") {
            return Some("ran no more packages after one failed; add `--no-bail`".into());
        }
        if self.ran("gradle") && !self.has_word(&["--continue"]) && self.has_word(&["build", "check"]) {
            return Some("ran no more tasks after one failed; add `--continue`".into());
        }
        self.unfinished_turbo_tasks().or_else(|| self.unbuilt_gradle_project())
    }

    /// Whether a reader has recognised this program's output.
    fn ran(&self, program: &str) -> bool {
        self.failure.programs.contains(&program)
    }

    /// The option that stops a test runner at its first failure, if the command or `.rspec` has it.
    fn fail_fast_flag(&self) -> Option<&'static str> {
        let from_file = if self.ran("rspec") { self.read(".rspec") } else { String::new() };
        let words = || self.command().split_whitespace().chain(from_file.split_whitespace());
        ["-failfast", "--fail-fast"].into_iter().find(|flag| words().any(|word| word.starts_with(flag)))
    }

    /// Whether a build tool was to run tests, and shows no sign of having got to them.
    fn failed_before_its_tests(&self) -> bool {
        let wants_tests = (self.ran("cargo") && self.has_word(&["test"]))
            || (self.ran("mvn") && self.has_word(&["test", "verify", "package", "install"]))
            || (self.ran("gradle") && self.has_word(&["test", "build", "check"]));
        let skips_tests = self.command().contains("skipTests") || self.command().contains("-x test");
        let has_tested = self.failure.has_tests
            || ["Tests run:", "test result:", "> Task :test"].iter().any(|sign| self.printed(sign));
        wants_tests && !skips_tests && !has_tested
    }

    /// Tasks that Turborepo counts, and that neither passed nor failed.
    fn unfinished_turbo_tasks(&self) -> Option<String> {
        static_regex!(TASKS, r"^ *Tasks: +([0-9]+) successful, ([0-9]+) total");
        let lines = &self.failure.output.lines;
        let tasks = lines.iter().filter(|line| line.contains("Tasks:")).find_map(|line| TASKS.captures(line))?;
        let failed = lines.iter().find(|line| line.starts_with("Failed: ")).map_or(1, |line| line.split(',').count());
        let [successful, total] = [1, 2].map(|group| tasks[group].parse::<usize>().unwrap_or(0));
        (successful.saturating_add(failed) < total).then(|| "did not finish all its tasks; add `--continue`".into())
    }

    /// A changed project that Gradle never names. It skips what depends on a failed task, and does not say so.
    fn unbuilt_gradle_project(&self) -> Option<String> {
        let names_a_project = self.command().contains(" :");
        if !self.ran("gradle") || names_a_project {
            return None;
        }
        let is_project = |folder: &&Path| {
            ["build.gradle", "build.gradle.kts"]
                .iter()
                .any(|name| self.checkout.file(&folder.join(name).to_string_lossy()).is_some())
        };
        let top = Path::new(self.folder());
        let projects =
            self.change.files.iter().filter_map(|file| Path::new(&file.path).ancestors().skip(1).find(is_project));
        let mut names = projects
            .filter(|folder| folder.starts_with(top) && *folder != top)
            .filter_map(|folder| folder.file_name()?.to_str());
        let name = names.find(|name| *name != "buildSrc" && !self.printed(&format!(":{name}:")))?;
        Some(format!("did not get to the project {}; add `--continue`, or mend what it depends on", text::code(name)))
    }

    /// Issues that golangci-lint may have left out: its limit is in force, and the change adds the `code` they quote.
    pub(super) fn capped_issues(&self, code: &str) -> Option<String> {
        let settings = ["yml", "yaml", "toml", "json"].map(|ending| self.read(&format!(".golangci.{ending}"))).concat();
        let is_lifted = settings.contains("max-same-issues") || self.command().contains("max-same-issues");
        // A message names a method by its receiver's type, which the call does not have.
        let is_added = self.added.contains(code.rsplit('.').next().unwrap_or_default());
        (!is_lifted && is_added)
            .then(|| "lists only so many like issues; add `--max-same-issues=0 --max-issues-per-linter=0`".into())
    }
}
