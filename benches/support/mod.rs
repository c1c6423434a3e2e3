//! A generated repository, and the timing of a whole process in it.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

pub const FILES: usize = 2000;
pub const RUNS: usize = 21;
const FUNCTIONS_PER_FILE: usize = 25;

pub const TIERCEL: &str = env!("CARGO_BIN_EXE_tiercel");

pub const GATE_FILE: &str = ".claude/checks/a.gate.md";
/// A `CLAUDE.md` that turns the starter checks off.
pub const NO_STARTER: &str = "---\nchecks:\n  starter: { disable: true }\n---\n";

pub struct Repository {
    folder: TempDir,
    /// For every program that is run in it.
    pub variables: Vec<(&'static str, String)>,
}

/// The median time of several runs, their peak memory, and what the last one printed.
pub struct Timed {
    pub seconds: f64,
    pub megabytes: u64,
    pub stdout: Vec<u8>,
}

impl Timed {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }
}

impl Repository {
    /// With `KEEP_REPOSITORIES` set, it stays in the temporary folder, for a profiler.
    pub fn empty() -> Self {
        let mut folder = tempfile::tempdir().unwrap();
        folder.disable_cleanup(std::env::var_os("KEEP_REPOSITORIES").is_some());
        let repository = Self { folder, variables: Vec::new() };
        repository.git(&["init", "-qb", "main"]);
        repository
    }

    /// `FILES` sources and `more`, committed on `main`.
    pub fn with(more: impl IntoIterator<Item = (String, String)>) -> Self {
        let repository = Self::empty();
        repository.commit((0..FILES).map(|index| source(index, false)).chain(more));
        repository
    }

    /// Where a file of the working tree is.
    pub fn path_of(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, files: impl IntoIterator<Item = (String, String)>) {
        for (path, text) in files {
            let file = self.folder.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
    }

    /// Commits on `main` without touching the working tree, which is much the quicker way for many files.
    pub fn import(&self, files: impl IntoIterator<Item = (String, String)>) {
        let has_parent = self.folder.path().join(".git/refs/heads/main").exists();
        let file = self.folder.path().join(".git/import");
        let mut script = BufWriter::new(fs::File::create(&file).unwrap());
        let parent = if has_parent { "from refs/heads/main^0\n" } else { "" };
        write!(script, "commit refs/heads/main\ncommitter Bench <bench@example.invalid> 0 +0000\ndata 0\n{parent}")
            .unwrap();
        for (path, text) in files {
            writeln!(script, "M 644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
        }
        script.flush().unwrap();
        assert!(
            self.cleared("git")
                .args(["fast-import", "--quiet"])
                .stdin(fs::File::open(file).unwrap())
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn commit(&self, files: impl IntoIterator<Item = (String, String)>) {
        self.write(files);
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

    /// Prints the time of `RUNS` runs. `verify` is given the last one's JSON.
    pub fn time(&self, name: &str, arguments: &[&str], verify: impl Fn(&Value)) {
        let timed = self.measure(RUNS, TIERCEL, &[arguments, &["--format", "json"]].concat());
        verify(&timed.json());
        println!("{name:<13} median {:.0} ms, peak memory {} MB", timed.seconds * 1e3, timed.megabytes);
    }

    pub fn measure(&self, runs: usize, program: &str, arguments: &[&str]) -> Timed {
        let output = self.folder.path().join(".git/result.json");
        let run = |_| {
            let mut command = self.cleared(program);
            command.args(arguments).stdout(Stdio::from(fs::File::create(&output).unwrap()));
            let started = Instant::now();
            let usage = command.spawn().unwrap().wait4().unwrap();
            (started.elapsed(), usage.rusage.maxrss >> 20)
        };
        let mut all: Vec<_> = (0..runs).map(run).collect();
        all.sort_unstable();
        Timed {
            seconds: all[runs / 2].0.as_secs_f64(),
            megabytes: all.iter().map(|run| run.1).max().unwrap(),
            stdout: fs::read(output).unwrap(),
        }
    }

    fn cleared(&self, program: &str) -> Command {
        let (mut command, root) = (Command::new(program), self.folder.path());
        command
            .current_dir(root)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", root.join(".git/home"))
            .envs(self.variables.iter().cloned());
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
