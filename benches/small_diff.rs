//! Times the whole `tiercel review` process on a 20-file change in a repository of 2,000 files.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
mod support;

use support::{FILES, RUNS, Repository, source};

const CHANGED: usize = 20;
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
    let check = |(index, (fence, text))| format!("## check-{index}\n### Pattern\n```{fence}\n{text}\n```\n");
    let repository = Repository::with([(
        ".claude/checks/bench.gate.md".into(),
        CHECKS.into_iter().enumerate().map(check).collect(),
    )]);
    repository.git(&["switch", "-qc", "feature"]);
    repository.commit((0..CHANGED).map(|index| source(index * 97, true)));

    println!("{CHANGED} changed files of {FILES}; {} pattern checks and the starter checks; {RUNS} runs", CHECKS.len());
    for (name, arguments) in [("working tree", &["review"][..]), ("--head HEAD", &["review", "--head", "HEAD"])] {
        repository.time(name, arguments, |result| assert_eq!(result["findings"].as_array().unwrap().len(), CHANGED));
    }
}
