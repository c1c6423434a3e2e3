//! Tiercel, ast-grep and semgrep, with the same 30 rules on the same real files.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::chart::{self, Group};
use crate::languages::{Edited, GO, Language, PYTHON, TYPESCRIPT};
use crate::support::{GATE_FILE, NO_STARTER, RUNS, Repository, TIERCEL};

/// The rule, path and line of each finding.
type Places = BTreeSet<(String, String, u64)>;

/// The seconds that a tool takes, and what it finds.
type Scan = (f64, Places);

pub fn run() {
    let mut groups = Vec::new();
    for language in [PYTHON, TYPESCRIPT, GO] {
        groups.push(compare_on_a_change(&language));
    }
    groups.push(compare_on_all_files(&PYTHON));
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/performance.svg"), chart::svg(&groups)).unwrap();
}

fn compare_on_a_change(language: &Language) -> Group {
    let (repository, files) = repository_of(language);
    repository.git(&["switch", "-qc", "feature"]);
    let changed = language.edit(&files, 200);
    repository.commit(changed.iter().map(|file| (file.path.clone(), file.text.clone())));
    // As in a clone.
    repository.git(&["gc", "--quiet"]);
    let names: Vec<_> = changed.iter().map(|file| file.path.as_str()).collect();

    let (ours, found) = tiercel(&repository, RUNS, &["--head", "HEAD"]);
    let mut peers = vec![("ast-grep", ast_grep(&repository, RUNS, &names))];
    if language.name == PYTHON.name {
        peers.push(("semgrep", semgrep(&repository, &names)));
    }
    let bytes: usize = changed.iter().map(|file| file.text.len()).sum();
    print!("{}, 200 changed files of {} KB, {} findings: {ours:.3} s", language.name, bytes >> 10, found.len());
    let mut bars = vec![("Tiercel", ours)];
    for (name, (seconds, places)) in peers {
        assert_eq!(found, on_added_lines(places, &changed));
        print!("; {name} {seconds:.3} s ({:.1}x)", seconds / ours);
        bars.push((name, seconds));
    }
    println!();
    (format!("A change to 200 files of {}", language.name), bars)
}

fn compare_on_all_files(language: &Language) -> Group {
    let (repository, files) = repository_of(language);
    let ((ours, found), (theirs, places)) = (tiercel(&repository, 3, &["--all"]), ast_grep(&repository, 3, &["src"]));
    assert_eq!(found, places);
    println!("--all on {} files, {} findings: {ours:.2} s; ast-grep {theirs:.2} s", files.len(), found.len());
    (format!("All 2,000 files of {}", language.name), vec![("Tiercel", ours), ("ast-grep", theirs)])
}

/// A repository with at most 2,000 files of the language, and with the rules as each tool takes them.
fn repository_of(language: &Language) -> (Repository, Vec<(String, String)>) {
    let each = |write: &dyn Fn(String, &str) -> Value| -> Vec<_> {
        language.rules.iter().enumerate().map(|(index, rule)| write(format!("r{index}"), rule).to_string()).collect()
    };
    let name = language.name.to_lowercase();
    let for_semgrep = each(&|id, rule| {
        let pattern = rule.replace("$$$", "...");
        json!({ "id": id, "languages": [name], "severity": "ERROR", "message": "m", "pattern": pattern })
    });
    let for_ast_grep = each(&|id, rule| {
        // By itself, a call in Go parses as a conversion.
        let in_function = json!({ "context": format!("func f() {{ {rule} }}"), "selector": "call_expression" });
        let pattern = if language.name == GO.name { in_function } else { rule.into() };
        json!({ "id": id, "language": name, "rule": { "pattern": pattern } })
    });
    let rules = [
        (GATE_FILE, language.checks()),
        ("CLAUDE.md", NO_STARTER.into()),
        ("rules/a.yml", for_ast_grep.join("\n---\n")),
        ("sgconfig.yml", "ruleDirs: [rules]\n".into()),
        ("semgrep.json", format!("{{\"rules\": [{}]}}", for_semgrep.join(","))),
    ];
    let (files, repository) = (language.sources(2000), Repository::empty());
    repository.commit(files.iter().cloned().chain(rules.map(|(path, text)| (path.into(), text))));
    (repository, files)
}

fn tiercel(repository: &Repository, runs: usize, what: &[&str]) -> Scan {
    let timed = repository.measure(runs, TIERCEL, &[&["review", "--no-write", "--format", "json"], what].concat());
    (timed.seconds, places(&timed.json()["findings"], ["/check", "/path", "/line"], 1))
}

fn ast_grep(repository: &Repository, runs: usize, paths: &[&str]) -> Scan {
    let timed = repository.measure(runs, "ast-grep", &[&["scan", "--json=compact"], paths].concat());
    (timed.seconds, places(&timed.json(), ["/ruleId", "/file", "/range/start/line"], 0))
}

fn semgrep(repository: &Repository, paths: &[&str]) -> Scan {
    let flags = ["scan", "--config=semgrep.json", "--metrics=off", "--disable-version-check", "--json", "--quiet"];
    let timed = repository.measure(3, "semgrep", &[&flags[..], paths].concat());
    (timed.seconds, places(&timed.json()["results"], ["/check_id", "/path", "/start/line"], 1))
}

/// `keys` point at a finding's rule, path and line; `first` is the number of the first line.
fn places(findings: &Value, keys: [&str; 3], first: u64) -> Places {
    let place = |finding: &Value| {
        let [rule, path, line] = keys.map(|key| finding.pointer(key).unwrap().clone());
        (
            rule.as_str().unwrap().replace("checks#", ""),
            path.as_str().unwrap().into(),
            line.as_u64().unwrap() + 1 - first,
        )
    };
    findings.as_array().unwrap().iter().map(place).collect()
}

fn on_added_lines(mut found: Places, changed: &[Edited]) -> Places {
    found.retain(|(_, path, line)| {
        changed.iter().any(|file| file.path == *path && (file.line..file.line + 3).contains(line))
    });
    found
}
