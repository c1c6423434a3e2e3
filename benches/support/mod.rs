//! A generated repository, and the timing of a whole process in it.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

pub const FILES: usize = 2000;
pub const RUNS: usize = 21;
const FUNCTIONS_PER_FILE: usize = 25;

pub struct Repository(TempDir);

impl Repository {
    /// `FILES` sources and `more`, committed on `main`.
    pub fn with(more: impl IntoIterator<Item = (String, String)>) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.git(&["init", "-qb", "main"]);
        repository.commit((0..FILES).map(|index| source(index, false)).chain(more));
        repository
    }

    pub fn commit(&self, files: impl IntoIterator<Item = (String, String)>) {
        for (path, text) in files {
            let file = self.0.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "Change"]);
        // Git does not trust the times of files as new as its index, and reads them all until it is written again.
        std::thread::sleep(std::time::Duration::from_millis(1100));
        self.git(&["update-index", "--force-write-index"]);
    }

    pub fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"];
        assert!(self.cleared("git").args(identity).args(arguments).status().unwrap().success());
    }

    /// Prints the times of `RUNS` runs. `verify` is given the JSON of each.
    pub fn time(&self, name: &str, arguments: &[&str], verify: impl Fn(&Value)) {
        let output = self.0.path().join(".git/result.json");
        let run = |_| {
            let mut command = self.cleared(env!("CARGO_BIN_EXE_tiercel"));
            command.args(arguments).args(["--format", "json"]).stdout(Stdio::from(fs::File::create(&output).unwrap()));
            let started = Instant::now();
            let usage = command.spawn().unwrap().wait4().unwrap();
            let elapsed = started.elapsed();
            verify(&serde_json::from_slice(&fs::read(&output).unwrap()).unwrap());
            (elapsed.as_millis(), usage.rusage.maxrss >> 20)
        };
        let mut runs: Vec<_> = (0..RUNS).map(run).collect();
        runs.sort_unstable();
        let memory = runs.iter().map(|run| run.1).max().unwrap();
        println!("{name:<13} median {} ms, slowest {} ms, peak memory {memory} MB", runs[RUNS / 2].0, runs[RUNS - 1].0);
    }

    fn cleared(&self, program: &str) -> Command {
        let (mut command, root) = (Command::new(program), self.0.path());
        command
            .current_dir(root)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", root.join(".git/home"));
        command
    }
}

/// About 200 lines of TypeScript or Python. A changed file has one violation.
pub fn source(index: usize, changed: bool) -> (String, String) {
    let is_python = index % 2 == 1;
    let function = |number: usize| {
        let call = match (changed && number == FUNCTIONS_PER_FILE / 2, is_python) {
            (false, _) => "record",
            (true, true) => "print",
            (true, false) => "console.log",
        };
        if is_python {
            format!(
                "def total_{index}_{number}(items, rate):\n    total = 0\n    for item in items:\n        \
                 if item.price > {number}:\n            total += item.price * rate\n    {call}(total)\n    return total\n\n"
            )
        } else {
            format!(
                "export function total{index}_{number}(items: Item[], rate: number): number {{\n  let total = 0;\n  \
                 for (const item of items) {{\n    if (item.price > {number}) total += item.price * rate;\n  }}\n  \
                 {call}(total);\n  return total;\n}}\n"
            )
        }
    };
    let path = format!("src/part{}/file{index}.{}", index / 20, if is_python { "py" } else { "ts" });
    (path, (0..FUNCTIONS_PER_FILE).map(function).collect())
}
