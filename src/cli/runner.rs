//! What a run leaves with the workflow's runner: the log, the step summary, files and outputs.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Environment, print};
use crate::app::workflow::{Handled, JobProblems, PublishedReview};
use crate::domain::{Keyword, Problem, REVIEWS_FOLDER, Report, Result, RunAttempt, Verdict};
use crate::report::{self, escape, findings_file, json, result_file, store, summary, terminal, workflow_commands};
use crate::verdict;

/// The workflow's runner, which is reached through stdout and the files that its variables name.
pub struct Runner<'a> {
    pub environment: &'a Environment,
    pub workspace: &'a Path,
    pub attempt: Option<RunAttempt>,
}

impl Runner<'_> {
    /// Reports how the event was handled, and what went wrong on the way. Returns the verdict that the step exits with.
    pub fn report(&self, handled: Result<Handled>, job_problems: &JobProblems) -> Result<Verdict> {
        for warning in &job_problems.warnings {
            print(&workflow_commands::warning(warning))?;
        }
        let mut verdict = match handled {
            Ok(Handled::Noted(note)) => {
                print(&format!("{}\n", escape::log_line(&note)))?;
                None
            }
            Ok(Handled::Inherited(verdict)) => {
                print("This commit only adds a FINDINGS file, so it has the gate of the commit under it.\n")?;
                Some(verdict)
            }
            Ok(Handled::Reviewed(conclusion)) => Some(self.report_review(&conclusion)?),
            Err(problem) => {
                self.save_failure(&problem)?;
                Some(self.report_problem(&problem)?)
            }
        };
        let notes: String = job_problems
            .warnings
            .iter()
            .map(|warning| format!("\n> [!WARNING]\n> {}\n", escape::markdown(warning)))
            .collect();
        self.append("GITHUB_STEP_SUMMARY", &notes)?;
        if let Some(outage) = &job_problems.outage {
            let error = self.report_problem(outage)?;
            if verdict != Some(Verdict::Blocked) {
                verdict = Some(error);
            }
        }
        if let Some(verdict) = verdict {
            self.output("verdict", verdict.word())?;
        }
        Ok(verdict.unwrap_or(Verdict::Pass))
    }

    /// Writes a review's summary, log, annotations, outputs and files, and returns its verdict.
    fn report_review(&self, conclusion: &PublishedReview) -> Result<Verdict> {
        let PublishedReview { ledger, review_of, links, .. } = conclusion;
        self.append("GITHUB_STEP_SUMMARY", &format!("{}\n", summary::render(ledger, *review_of, links)))?;
        match &conclusion.report {
            Err(problem) => {
                log_problem(problem)?;
                self.save_failure(problem)?;
            }
            Ok(report) => {
                print(&terminal::render(report, ledger, &[]))?;
                if !conclusion.annotated {
                    print(&workflow_commands::findings(report))?;
                }
                self.output("findings", &report.open_findings().count().to_string())?;
                self.output("blocking", &report.blockers().count().to_string())?;
                self.save_files(report, conclusion)?;
            }
        }
        Ok(verdict::decide(ledger).verdict)
    }

    /// Shows a problem in the log and in the step summary, and returns the verdict for it.
    fn report_problem(&self, problem: &Problem) -> Result<Verdict> {
        log_problem(problem)?;
        self.append(
            "GITHUB_STEP_SUMMARY",
            &format!("\n### ⚠️ Tiercel could not finish\n\n{}\n", escape::markdown(&problem.to_string())),
        )?;
        Ok(Verdict::Error)
    }

    /// Writes the result and the findings file. The outputs give their paths from the workspace, so that they hold
    /// wherever that is mounted.
    fn save_files(&self, report: &Report, conclusion: &PublishedReview) -> Result<()> {
        let private = self.private_folder();
        let (path, number) = match &conclusion.committed {
            Some(committed) => (committed.path.clone(), committed.number),
            None => {
                let number = u64::from(conclusion.ledger.run);
                (format!("{private}/{}", store::name(number)), number)
            }
        };
        self.save_output("result-file", &format!("{private}/result.json"), &json::report(report))?;
        self.save_output("findings-file", &path, &findings_file::render(report, number, &conclusion.links))
    }

    /// Leaves the cause of a failed review where its result would be, for the job that publishes.
    fn save_failure(&self, problem: &Problem) -> Result<()> {
        if self.environment.get("GITHUB_OUTPUT").is_none() {
            return Ok(());
        }
        let content = result_file::of_failure(problem, self.attempt.clone());
        self.save_output("result-file", &format!("{}/result.json", self.private_folder()), &content)
    }

    /// Where files go that are not committed. No commit can put a file or a symlink under `.git`.
    fn private_folder(&self) -> &'static str {
        if self.workspace.join(".git").is_dir() { ".git/tiercel" } else { REVIEWS_FOLDER }
    }

    /// Writes a file, and names it in an output. One that cannot be written gets a warning.
    fn save_output(&self, output: &str, path: &str, content: &str) -> Result<()> {
        match self.save(path, content) {
            Ok(()) => self.output(output, path),
            Err(error) => print(&workflow_commands::warning(&format!("{path} could not be written: {error}"))),
        }
    }

    /// Writes a file under the workspace, and follows no symlink on the way.
    fn save(&self, path: &str, content: &str) -> io::Result<()> {
        let mut file = PathBuf::from(self.workspace);
        for part in path.split('/') {
            fs::create_dir_all(&file)?;
            file.push(part);
            if file.is_symlink() {
                return Err(io::Error::other("the change has made part of that path a symlink"));
            }
        }
        fs::write(file, content)
    }

    /// Sets one of the step's outputs. Every value is Tiercel's own and one line long, so none is escaped.
    fn output(&self, name: &str, value: &str) -> Result<()> {
        self.append("GITHUB_OUTPUT", &format!("{name}={value}\n"))
    }

    /// Appends to the file that a variable names, if the variable is set.
    fn append(&self, variable: &str, text: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let Some(path) = self.environment.get(variable) else { return Ok(()) };
        let written =
            File::options().append(true).create(true).open(&path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|error| {
            Problem::new(format!("{path} cannot be written: {error}"), format!("point {variable} at a writable file"))
        })
    }
}

/// Prints a problem to stderr, and as an annotation.
fn log_problem(problem: &Problem) -> Result<()> {
    let _ = writeln!(anstream::stderr(), "{}", report::problem::render(problem));
    print(&workflow_commands::problem(problem))
}
