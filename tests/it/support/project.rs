//! A git repository in a temporary folder, with a home folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use super::assert_contains;

pub struct Project {
    folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// No commit yet.
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let project = Self { root: top.join("repo"), home: top.join("home"), folder };
        fs::create_dir(&project.home).unwrap();
        git(&top, &["init", "-q", "-b", "main", "repo"]);
        project
    }

    /// `files` are committed on `main`, and the branch `feature` is checked out.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        project.commit(files);
        project.git(&["switch", "-qc", "feature"]);
        project
    }

    /// A place outside the repository.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn symlink(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        let link = self.root.join(path);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
        self
    }

    /// Commits `files` and every other change.
    pub fn commit(&self, files: &[(&str, &str)]) -> &Self {
        for (path, content) in files {
            self.write(path, content);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
        self
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        git(&self.root, arguments)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = cleared(env!("CARGO_BIN_EXE_tiercel"));
        command.args(arguments).current_dir(&self.root).env("HOME", &self.home);
        command
    }

    pub fn tiercel(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// `tiercel review --format json`, with more arguments.
    pub fn review(&self, arguments: &[&str]) -> Run {
        self.review_with(&[], arguments)
    }

    pub fn review_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
        Run::of(self.command(&["review", "--format", "json"]).args(arguments).envs(variables.iter().copied()))
    }

    /// Runs a command with `input` on its stdin.
    pub fn piping(&self, arguments: &[&str], input: &str) -> Run {
        let file = self.beside("stdin");
        fs::write(&file, input).unwrap();
        Run::of(self.command(arguments).stdin(fs::File::open(file).unwrap()))
    }

    /// Makes `script` a program called `name`. Returns a PATH that starts with it.
    pub fn install(&self, name: &str, script: &str) -> String {
        let file = self.beside("bin").join(name);
        fs::create_dir_all(self.beside("bin")).unwrap();
        // Written by another process: a file that a thread here has open for writing cannot be run.
        let written = cleared("sh")
            .args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\""])
            .arg(&file)
            .arg(script)
            .status();
        assert!(written.unwrap().success());
        format!("{}:{}", self.beside("bin").display(), std::env::var("PATH").unwrap())
    }

    /// `tiercel list --format json`, without the starter checks.
    pub fn checks(&self) -> Vec<Value> {
        let listed = self.tiercel(&["list", "--format", "json"]).exits(0).json();
        listed["checks"].as_array().unwrap().iter().filter(|check| check["source"] != "built in").cloned().collect()
    }

    pub fn check_ids(&self) -> Vec<String> {
        self.checks().iter().map(|check| check["id"].as_str().unwrap().to_owned()).collect()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run =
            Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) };
        super::assert_lacks(&run.stderr, "panicked at");
        run
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Exits 2, with an error that has each of `parts` and a remedy.
    #[track_caller]
    pub fn refuses(self, parts: &[&str]) -> Self {
        let run = self.exits(2);
        parts.iter().chain(&["error: ", "help: "]).for_each(|part| assert_contains(&run.stderr, part));
        run
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON:\n{}\n{}", self.stdout, self.stderr))
    }

    pub fn findings(&self, status: &str) -> Vec<Value> {
        self.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["status"] == status)
            .cloned()
            .collect()
    }

    /// `path:line` of each open finding.
    pub fn places(&self) -> Vec<String> {
        let place = |finding: &Value| {
            format!("{}:{}", finding["path"].as_str().unwrap_or("-"), finding["line"].as_u64().unwrap_or(0))
        };
        self.findings("open").iter().map(place).collect()
    }

    /// A check's status, and its reason after a colon if it has one.
    #[track_caller]
    pub fn outcome(&self, id: &str) -> String {
        let json = self.json();
        let check = json["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).expect(id);
        let (status, reason) = (check["status"].as_str().unwrap(), check["reason"].as_str().unwrap());
        if reason.is_empty() { status.into() } else { format!("{status}: {reason}") }
    }

    pub fn warnings(&self) -> String {
        self.json()["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|warning| warning.as_str().unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

pub fn cleared(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

#[track_caller]
pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let settings = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "gc.auto=0",
        "-c",
        "maintenance.auto=false",
    ];
    let output = cleared("git").args(settings).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let came = (0..3000).any(|_| {
        condition() || {
            std::thread::sleep(Duration::from_millis(20));
            false
        }
    });
    assert!(came, "it never happened");
}

/// Whether the process whose ID is in `file` is gone, or waits only to be reaped.
pub fn has_ended(file: &Path) -> bool {
    let id = fs::read_to_string(file).unwrap();
    let state = cleared("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
    state.trim_ascii().first().is_none_or(|state| *state == b'Z')
}
