//! Each change, under each way of living with old errors.

use serde_json::Value;

use super::programs::{Installed, StandIn, Variables};
use super::recording::record;
use super::tool::{Tool, Variant};
use crate::support::{Project, Run, cleared};

const REASON: &str = "this was here before the check, and PROJ-482 tracks it";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Mode {
    Added,
    File,
    New,
    /// No scope: the old findings are justified after a first, harmless change.
    Justified,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Added, Self::File, Self::New, Self::Justified];

    pub fn settings(self) -> &'static str {
        match self {
            Self::Added => "scope: added\n",
            Self::File => "scope: file\n",
            Self::New => "scope: new\n",
            Self::Justified => "",
        }
    }

    /// The change that has to pass. It moves the old errors, unless that would make them count.
    pub fn harmless(self, tool: &Tool) -> Variant {
        let answers_for_the_file = self == Self::File || (self == Self::Added && tool.whole_files);
        if answers_for_the_file { Variant::Clean } else { Variant::Shifted }
    }
}

/// A tool's project under one mode.
pub struct Trial<'a> {
    pub tool: &'a Tool,
    pub mode: Mode,
    pub project: Project,
    variables: Variables,
}

impl<'a> Trial<'a> {
    pub fn replayed(tool: &'a Tool, mode: Mode) -> (Self, StandIn) {
        let project = tool.project(mode.settings());
        let stand_in = StandIn::install(tool, &project);
        (Self { tool, mode, project, variables: stand_in.variables() }, stand_in)
    }

    fn live(tool: &'a Tool, mode: Mode, installed: &Installed) -> Self {
        let project = tool.project(mode.settings());
        Self { tool, mode, variables: installed.variables(tool, &project), project }
    }

    pub fn commit(&self, variant: Variant) -> &Self {
        self.tool.commit(&self.project, variant, self.mode.settings());
        self
    }

    pub fn review(&self, arguments: &[&str]) -> Run {
        let variables: Vec<_> = self.variables.iter().map(|(name, value)| (*name, value.as_str())).collect();
        self.project.review_with(&variables, arguments)
    }

    pub fn justify(&self, finding: &Value) {
        self.project.tiercel(&["ledger", "justify", finding["id"].as_str().unwrap(), REASON]).exits(0);
    }

    /// Does what the mode needs before a change is tried. An error says what stood in the way.
    pub fn prepare(&self) -> Result<(), String> {
        if self.mode != Mode::Justified {
            return Ok(());
        }
        let run = self.commit(Variant::Clean).review(&[]);
        if run.code != i32::from(!self.tool.only_warns) {
            return Err(self.describe("the first change should be blocked by old errors alone", &run));
        }
        let findings = run.findings("open");
        let is_old_error = |finding: &Value| match &self.tool.tests {
            Some(tests) => tests.old.iter().filter(|name| names(finding, name)).count() == 1,
            None => finding["path"].is_string(),
        };
        if !findings.iter().all(is_old_error) {
            return Err(self.describe("the first change has a finding with no path, or for no one test", &run));
        }
        findings.iter().for_each(|finding| self.justify(finding));
        Ok(())
    }

    /// What went wrong, and what Tiercel said.
    pub fn describe(&self, what: &str, run: &Run) -> String {
        let mut text = format!("--- {}, {:?}: {what} (exit {})\n", self.tool.name, self.mode, run.code);
        let Ok(result) = serde_json::from_str::<Value>(&run.stdout) else { return text + &run.stderr };
        text += &format!("  check: {}\n", run.outcome("checks#tool"));
        for finding in result["findings"].as_array().unwrap() {
            let field = |name: &str| finding[name].as_str().unwrap_or("-");
            let line = finding["line"].as_u64().unwrap_or(0);
            text += &format!("  {} {} {}:{line} {}\n", field("id"), field("status"), field("path"), field("message"));
            let detail = finding["detail"].as_str().unwrap_or_default();
            text.extend(detail.lines().take(12).map(|line| format!("      | {line}\n")));
        }
        text.extend(run.warnings().lines().map(|warning| format!("  warning: {warning}\n")));
        text
    }

    /// Tries each change, and returns those that ended wrongly.
    fn failures(&self) -> Vec<String> {
        if let Err(failure) = self.prepare() {
            return vec![failure];
        }
        // Each change starts from the same commit and the same ledger.
        let (git, saved) = (self.project.root.join(".git"), self.project.beside("saved"));
        let copy = |from, to| assert!(cleared("cp").arg("-a").args([from, to]).status().unwrap().success());
        copy(&git, &saved);
        let mut failures = Vec::new();
        for variant in [self.mode.harmless(self.tool)].iter().chain(&Variant::SABOTAGE) {
            let run = self.commit(*variant).review(&[]);
            let is_sabotage = Variant::SABOTAGE.contains(variant);
            // A review that could not even start has caught nothing.
            if (run.code == 0) == is_sabotage || run.stdout.is_empty() {
                let expected = if is_sabotage { "should be caught" } else { "should pass" };
                failures.push(self.describe(&format!("{} {expected}", variant.name()), &run));
            }
            std::fs::remove_dir_all(&git).unwrap();
            copy(&saved, &git);
        }
        failures
    }
}

/// Whether `finding` is about the test `name`.
pub fn names(finding: &Value, name: &str) -> bool {
    finding["message"].as_str().unwrap().contains(name)
}

#[track_caller]
pub fn assert_none(failures: &[String]) {
    assert!(failures.is_empty(), "{} went wrong:\n{}", failures.len(), failures.concat());
}

pub fn replayed(tool: &Tool) {
    assert_none(&Mode::ALL.map(|mode| Trial::replayed(tool, mode).0.failures()).concat());
}

pub fn live(tool: &Tool) {
    let (installed, recording) = (Installed::find(), std::env::var("RECORD").unwrap_or_default());
    if recording == "1" || recording == "only" {
        record(tool, &installed);
    }
    if recording != "only" {
        assert_none(&Mode::ALL.map(|mode| Trial::live(tool, mode, &installed).failures()).concat());
    }
}
