//! Times a command check whose tool prints 10 MB and 100 MB, for each recorded tool and each sample.
//! `cargo bench --bench long_output -- NAME…` takes only some.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
mod support;

use std::fs;
use std::path::Path;

use support::{Repository, TIERCEL};

const MB: usize = 1 << 20;
const CHECK: &str = "## tool\n### Run\n```sh\nsh .git/tool\n```\n";
/// With this, the readers get every line.
const RAISED: &str = "---\ntiercel: { limits: { command-output: 200 MB } }\n---\n";

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let repositories = ["", RAISED].map(|configuration| {
        let mut repository = Repository::empty();
        repository.variables.push(("TIERCEL_LOG", "off".into()));
        repository
            .commit([(".claude/checks/a.gate.md".into(), CHECK.into()), ("CLAUDE.md".into(), configuration.into())]);
        repository.write([("src/a.c".into(), "1\n2\n3\n".into())]);
        repository
    });
    println!("{:<22} {:^30} {:^30}", "", "default limit: 10, 100 MB", "raised limit: 1, 10 MB");
    for (name, output) in outputs().filter(|(name, _)| wanted.is_empty() || wanted.contains(name)) {
        print!("{name:<22}");
        for (repository, sizes) in repositories.iter().zip([[10 * MB, 100 * MB], [MB, 10 * MB]]) {
            let [small, large] = sizes.map(|size| {
                // A child starts with this process's peak memory as its own, so only a megabyte is held here.
                let tool = format!("cat{}; exit 1", " .git/printed".repeat(size / MB));
                repository
                    .write([(".git/printed".into(), output.repeat(MB / output.len())), (".git/tool".into(), tool)]);
                let timed = repository.measure(1, TIERCEL, &["review", "--no-write", "--format", "markdown"]);
                assert!(String::from_utf8_lossy(&timed.stdout).contains("blocked by"));
                timed
            });
            print!(" {:>6.2} s {:>6.2} s {:>7} MB ", small.seconds, large.seconds, large.megabytes);
        }
        println!();
    }
}

fn outputs() -> impl Iterator<Item = (String, String)> {
    let entries = |folder: &str| {
        let listed = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
        let mut paths: Vec<_> = listed.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    };
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
    let recorded = entries("recordings")
        .into_iter()
        .filter(|path| path.is_dir())
        .map(move |tool| (name(&tool), read(&tool.join("new-error.stdout")) + &read(&tool.join("new-error.stderr"))));
    let samples = entries("samples").into_iter().map(move |sample| (name(&sample), read(&sample)));
    let odd = [("one-line", "error: a.c:1 "), ("blank-lines", "\n"), ("braces", "{\n"), ("tags", "<testsuite>\n")];
    recorded.chain(samples).chain(odd.map(|(name, text)| (name.into(), text.into())))
}
