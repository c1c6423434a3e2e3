//! A clone with no files checked out, so that none of the repository's checks or commands is there to run.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

/// A model that keeps each prompt and approves, so that no second request follows.
const MODEL: &str = r#"cat > "$(mktemp "$HOME/prompts/XXXXXX")"; echo '{"findings":[],"verdict":"APPROVED"}'"#;

pub struct ScratchClone(TempDir);

/// A past bug's commits, as `tiercel eval --history` lists them.
#[derive(Deserialize)]
pub struct Case {
    pub fix: String,
    pub origin: String,
    pub parent: String,
}

impl ScratchClone {
    pub fn of(repository: &Path) -> Self {
        let clone = Self(tempfile::tempdir().unwrap());
        fs::create_dir(clone.0.path().join("repo")).unwrap();
        clone.git(&[
            "clone",
            "-q",
            "--shared",
            "--no-checkout",
            repository.canonicalize().unwrap().to_str().unwrap(),
            ".",
        ]);
        clone
    }

    /// What git prints.
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.cleared("git").args(["-c", "core.quotePath=false"]).args(arguments).output().unwrap();
        // `git grep` fails in silence where nothing matches.
        assert!(output.status.success() || output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// The latest past bugs.
    pub fn cases(&self, tiercel: &Path, most: usize) -> Vec<Case> {
        let mut command = self.cleared(tiercel.canonicalize().unwrap());
        let output = command.args(["eval", "--format", "json", "--history", &most.to_string()]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut listed: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        serde_json::from_value(listed["cases"].take()).unwrap()
    }

    /// The first prompt of an origin's review, instructions included. For a review in parts, that of each part.
    pub fn first_prompt(&self, tiercel: &Path, case: &Case) -> String {
        let folder = self.0.path().join("prompts");
        fs::create_dir(&folder).unwrap();
        let output = self
            .cleared(tiercel.canonicalize().unwrap())
            .args(["review", "--adversarial", "--depth", "single", "--no-write", "--model", "command"])
            .args(["--base", &case.parent, "--head", &case.origin])
            .env("TIERCEL_MODEL_COMMAND", MODEL)
            .output()
            .unwrap();
        let read = |entry: std::io::Result<fs::DirEntry>| fs::read_to_string(entry.unwrap().path()).unwrap();
        let prompt: String = fs::read_dir(&folder).unwrap().map(read).collect();
        assert!(!prompt.is_empty(), "no prompt for {}: {output:?}", case.origin);
        fs::remove_dir_all(folder).unwrap();
        prompt
    }

    fn cleared(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path().join("repo")).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.0.path());
        command
    }
}
