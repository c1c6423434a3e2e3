//! Tells from the project's own files whether a tool that stops at its first failure has left work undone.

use std::path::Path;

use super::added::Added;
use super::checkout::Checkout;
use super::failure::Failure;
use super::wrapped::wrapped_text;
use crate::change::Change;
use crate::shell::{commands_in, program_of};
use crate::text::{self, constant};
use crate::tool_output::Doubt;

/// Among the commands of a team's own script, these are sure to be checks.
const CHECKERS: &str = "biome black cargo checkstyle clang eslint flake8 gcc go golangci-lint gradle gradlew isort javac jest mvn mvnw mypy \
    prettier pylint pyright pytest rspec rubocop ruff shellcheck stylelint tsc vitest";
const ONE_BY_ONE: &str = "list the commands in the check, where each runs by itself";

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
        by_doubt.or_else(|| Some((self.by_flags().or_else(|| self.in_script())?, usize::MAX)))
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
        let is_gradle = programs.contains(&"gradle");
        let wants_tests = (is_gradle || programs.contains(&"mvn") || programs.contains(&"cargo"))
            && self.has_word(&["test"])
            || programs.contains(&"mvn")
                && self.has_word(&["verify", "package", "install"])
                && !culprit.command.contains("skipTests");
        if wants_tests && !has_tests && !self.printed("Tests run:") && !self.printed("test result:") {
            return Some("failed before its tests ran".into());
        }
        let has_projects =
            || ["settings.gradle", "settings.gradle.kts"].iter().any(|name| self.read(name).contains("include"));
        (is_gradle && !self.has_word(&["--continue"]) && (self.has_word(&["build", "check"]) || has_projects()))
            .then(|| "ran no more tasks after one failed; add `--continue`".into())
    }

    /// A script of the team's own, which ends at its first failure.
    fn in_script(&self) -> Option<String> {
        constant!(ENDS_EARLY, r"(?m)^\s*set +(?:-[a-z]*e|-o +errexit)|^#!.*sh +-[a-z]*e|&&|\|\| *exit");
        let (command, folder) = (&self.failure.culprit.command, &self.failure.culprit.folder);
        let script = wrapped_text(self.checkout, folder, command).filter(|_| program_of(command) != "make")?;
        let is_checker = |command: &String| CHECKERS.split_whitespace().any(|name| name == program_of(command));
        let checkers: Vec<_> = commands_in(&script).into_iter().filter(is_checker).collect();
        (ENDS_EARLY.is_match(&script) || command.contains(" -e")).then(|| self.last_of(&checkers))?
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
            let goes_on = script.contains(" -c") || script.contains("--continue");
            return (!goes_on && !is_announced(last_task))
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

    fn recipe(&self, file: &str, line: usize, target: &str) -> Option<String> {
        let makefile = self.read(file).replace("\\\n", "\u{1}\n\u{2}");
        let mut lines = makefile.lines().skip(line.saturating_sub(1));
        let own = lines.next().unwrap_or_default().trim().trim_start_matches(['@', '+']);
        let mut later = lines.filter(|line| !line.starts_with('\u{2}')).take_while(|line| line.starts_with('\t'));
        if later.any(|line| !commands_in(line.trim().trim_start_matches(['@', '-', '+'])).is_empty()) {
            return Some(format!("did not run the rest of the recipe for {}; {ONE_BY_ONE}", text::code(target)));
        }
        if let Some(reason) = self.chain(own) {
            return Some(reason);
        }

        // Nothing is left where the target is the goal, or the last prerequisite of a goal with no recipe.
        let words = self.failure.culprit.command.split_whitespace().skip(1);
        let rules: Vec<_> = makefile
            .lines()
            .zip(makefile.lines().skip(1).chain([""]))
            .filter_map(|(line, next)| {
                let (name, needs) = line.split_once(':').filter(|(name, needs)| {
                    !name.starts_with(['\t', '.', '#']) && !name.contains('=') && !needs.starts_with('=')
                })?;
                Some((
                    name.trim(),
                    needs.split('#').next()?.split_whitespace().last().filter(|_| !next.starts_with('\t')),
                ))
            })
            .collect();
        let named = words.filter(|word| *word == target || rules.iter().any(|(name, _)| name == word)).last();
        let first = named.or(rules.first().map(|(name, _)| *name));
        let last_need = |goal: &&str| rules.iter().find(|(name, _)| name == goal)?.1;
        let is_last = std::iter::successors(first, last_need).take(10).any(|goal| goal == target);
        (!is_last && !self.has_word(&["-k", "--keep-going"]))
            .then(|| format!("made no more targets after {} failed; add `-k`", text::code(target)))
    }

    /// A changed Rust file that cargo did not get to.
    fn uncompiled(&self, failed: &str, in_library: bool) -> Option<String> {
        constant!(NAME, r#"(?m)^name *= *"([^"]+)""#);
        let all_targets = self.has_word(&["--all-targets", "--tests", "--examples", "--benches"]);
        let is_left_out = |path: &&String| {
            let folders = Path::new(path).ancestors().skip(1);
            let mut manifests = folders
                .filter_map(|folder| Some((folder, self.checkout.text(&folder.join("Cargo.toml").to_string_lossy())?)));
            let Some((folder, manifest)) = manifests.next() else { return false };
            let Some(package) = NAME.captures(manifest.as_str()).map(|found| found[1].to_owned()) else { return false };
            if package != failed {
                let is_in_reach = self.has_word(&["--workspace", "--all"])
                    || (path.starts_with(&self.failure.culprit.folder) && !self.has_word(&["-p", "--package"]));
                let needs_it = in_library
                    && manifest.as_str().lines().any(|line| line.split([' ', '.', '=']).next() == Some(failed));
                let was_reached = self.printed(&format!(" {package} v")) || self.has_word(&["--keep-going"]);
                return is_in_reach && (needs_it || !was_reached);
            }
            let own = Path::new(path).strip_prefix(folder).unwrap_or(Path::new(path));
            let module =
                own.iter().nth(1).and_then(|name| Path::new(name).file_stem()).unwrap_or_default().to_string_lossy();
            let declares = |root: &str| {
                self.checkout
                    .text(&folder.join(root).to_string_lossy())
                    .is_some_and(|text| text.as_str().contains(&format!("mod {module};")))
            };
            let is_binary = own == Path::new("src/main.rs")
                || own.starts_with("src/bin")
                || (declares("src/main.rs") && !declares("src/lib.rs"));
            in_library && (is_binary || (all_targets && !own.starts_with("src") && own != Path::new("build.rs")))
        };
        let paths = self.change.files.iter().map(|file| &file.path);
        let path =
            paths.filter(|path| path.ends_with(".rs") && self.checkout.file(path).is_some()).find(is_left_out)?;
        Some(format!(
            "did not get to {}, since {} does not compile; mend that, or let old warnings be warnings",
            text::code(path),
            text::code(failed)
        ))
    }

    /// Whether the project has more Rust tests than were run.
    fn has_more_tests(&self, run: usize) -> bool {
        constant!(TEST, r"#\[(?:[a-z_]+::)*(?:test|rstest|test_case)[\](]");
        constant!(EXAMPLE, r"(?m)^\s*//[/!] *```(.*)");
        let selections = self
            .failure
            .culprit
            .command
            .split_whitespace()
            .filter(|word| matches!(*word, "--lib" | "--test" | "--bin"));
        if selections.count() == 1 && !self.has_word(&["--workspace", "--all"]) {
            return false;
        }
        let mut written = 0;
        for path in self
            .checkout
            .all_files()
            .filter(|path| path.ends_with(".rs") && path.starts_with(&self.failure.culprit.folder))
        {
            let source = self.checkout.read(path).unwrap_or_default();
            let tests = TEST.find_iter(&source).count();
            let openings = EXAMPLE.captures_iter(&source).step_by(2);
            written += tests
                + openings.filter(|found| ["", "rust", "should_panic", "no_run"].contains(&found[1].trim())).count();
            let binary = Path::new(path)
                .parent()
                .filter(|folder| folder.ends_with("tests") && !path.contains("src/"))
                .and(Path::new(path).file_stem());
            if tests > 0
                && binary.is_some_and(|name| {
                    !self.printed(&format!("tests/{}.rs", name.display()))
                        && !self.printed(&format!("--test {}`", name.display()))
                })
            {
                return true;
            }
        }
        written > run
    }
}
