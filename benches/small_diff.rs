//! Times the whole `tiercel review` process on a 20-file change in a repository of 2,000 files.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

const FILES: usize = 2000;
const CHANGED: usize = 20;
const FUNCTIONS_PER_FILE: usize = 25;
const RUNS: usize = 21;
const CHECKS: [(&str, &str); 10] = [
    ("ast-grep ts", "console.log($$$ARGS)"),
    ("ast-grep ts", "$VALUE as any"),
    ("ast-grep ts", "$LEFT == null"),
    ("ast-grep python", "print($$$ARGS)"),
    ("ast-grep python", "eval($CODE)"),
    ("regex", r"staging\.internal\b"),
    ("regex", r"\b(TODO|FIXME)\b"),
    ("regex", r"\s+$"),
    ("regex", r"http://[a-z.]+"),
    ("regex", r"(?i)password\s*="),
];

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    make_repository(root);
    println!("{CHANGED} changed files of {FILES}; {} pattern checks and the starter checks; {RUNS} runs", CHECKS.len());
    for (name, arguments) in [("working tree", &[][..]), ("--head HEAD", &["--head", "HEAD"])] {
        let mut runs: Vec<_> = (0..RUNS).map(|_| review(root, arguments)).collect();
        runs.sort_by(|one, other| one.0.total_cmp(&other.0));
        let memory = runs.iter().map(|run| run.1).max().unwrap() >> 20;
        println!(
            "{name:<13} median {:.0} ms, slowest {:.0} ms, peak memory {memory} MB",
            runs[RUNS / 2].0,
            runs[RUNS - 1].0
        );
    }
}

fn make_repository(root: &Path) {
    let git = |arguments: &[&str]| {
        let identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"];
        assert!(cleared("git", root).args(identity).args(arguments).status().unwrap().success());
    };
    let write = |path: String, text: String| {
        fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    let commit = || {
        git(&["add", "-A"]);
        git(&["commit", "-qm", "Change"]);
    };
    git(&["init", "-qb", "main"]);
    let check = |(index, (fence, text))| format!("## check-{index}\n### Pattern\n```{fence}\n{text}\n```\n");
    write(".claude/checks/bench.gate.md".into(), CHECKS.into_iter().enumerate().map(check).collect());
    (0..FILES).map(|index| source(index, false)).for_each(|(path, text)| write(path, text));
    commit();
    git(&["switch", "-qc", "feature"]);
    (0..CHANGED).map(|index| source(index * 97, true)).for_each(|(path, text)| write(path, text));
    commit();
    // Git does not trust the times of files as new as its index, and reads them all until it is written again.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    git(&["update-index", "--force-write-index"]);
}

/// About 200 lines of TypeScript or Python. A changed file has one violation.
fn source(index: usize, changed: bool) -> (String, String) {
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

/// Milliseconds and peak bytes.
fn review(root: &Path, arguments: &[&str]) -> (f64, u64) {
    let output = root.join(".git/result.json");
    let mut command = cleared(env!("CARGO_BIN_EXE_tiercel"), root);
    command
        .args(["review", "--format", "json"])
        .args(arguments)
        .stdout(Stdio::from(fs::File::create(&output).unwrap()));
    let started = Instant::now();
    let usage = command.spawn().unwrap().wait4().unwrap();
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    let result: serde_json::Value = serde_json::from_slice(&fs::read(output).unwrap()).unwrap();
    assert_eq!(result["findings"].as_array().unwrap().len(), CHANGED);
    (milliseconds, usage.rusage.maxrss)
}

fn cleared(program: &str, root: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(root)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", root.join(".git/home"));
    command
}
