//! `--shard`, and the merging of its results.

use serde_json::{Value, json};

use crate::support::*;

/// Returns the result's file name.
fn shard(project: &Project, variables: &[(&str, &str)], part: &str) -> String {
    let name = format!("../shard-{}.json", part.replace('/', "-"));
    project.write(&name, project.review_with(variables, &["--no-write", "--shard", part]).stdout);
    name
}

fn publish(project: &Project, files: &[&String]) -> Run {
    Run::of(project.command(&["publish", "--dry-run"]).args(files))
}

fn without_ids(run: &Run) -> Value {
    let mut result = run.json();
    result["findings"].as_array_mut().unwrap().iter_mut().for_each(|finding| finding["id"] = Value::Null);
    result["usage"] = result["usage"]["model_requests"].take();
    result
}

#[test]
fn merged_shards_equal_one_review_and_each_command_runs_once() {
    let counted =
        |name: &str, settings| command(name, settings, &format!("echo {name} >> ../runs\n! grep -Hn bad \"$@\""));
    let gate = [
        NO_TODO.into(),
        JUDGED.into(),
        counted("lint", ""),
        counted("first", "paths: f1"),
        counted("second", "needs: first"),
        pattern("after", "needs: lint", "regex", "line"),
        pattern("moved", "scope: new", "regex", "old"),
        pattern("hidden", "redact: true\npaths: f0", "ast-grep js", "x"),
        "## small\nmax-files: 6\n".into(),
    ];
    let advisory = [
        pattern("with-gap", "paths: f2, huge", "regex", "TODO"),
        pattern("only-gap", "paths: f3, huge", "regex", "none"),
    ];
    let limits = "---\nchecks:\n  checks: { paths: [f*, huge] }\ntiercel:\n  limits: { source-file: 1 KB }\n---\n";
    let project = Project::with(&[
        (GATE_FILE, &gate.concat()),
        (QUALITY_FILE, &advisory.concat()),
        ("CLAUDE.md", limits),
        ("f0", "old\n"),
    ]);
    for index in 0..7 {
        project.write(format!("f{index}"), ["line\n", "old\n", "TODO\nTODO\nbad\n"][index.min(2)]);
    }
    project.write("huge", filler("huge", 200));
    let model = ModelServer::replying(|prompt| {
        verdict(if prompt.contains("f4") { &[("checks#kind-errors", "f4", "bad")] } else { &[] })
    });
    let variables = [&model.variables()[..], &[("HOME", "")]].concat();
    let whole = without_ids(&project.review_with(&variables, &["--no-write"]).exits(1));
    assert_eq!(
        json!([whole["findings"].as_array().unwrap().len() > 15, whole["usage"].as_u64().unwrap() > 6]),
        json!([true, true])
    );

    for count in [1, 2, 3, 9] {
        project.write("../runs", "");
        let files: Vec<_> =
            (1..=count).rev().map(|index| shard(&project, &variables, &format!("{index}/{count}"))).collect();
        assert_eq!(
            without_ids(&publish(&project, &files.iter().collect::<Vec<_>>()).exits(1)),
            whole,
            "{count} shards"
        );
        let mut runs: Vec<_> = project.read("../runs").lines().map(str::to_owned).collect();
        runs.sort();
        assert_eq!(runs, ["first", "lint", "second"]);
    }
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_an_error() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a", "one\n").write("b", "two\n");
    let [one, two, third] = ["1/2", "2/2", "2/3"].map(|part| shard(&project, &[], part));
    publish(&project, &[&one, &two]).exits(0);
    publish(&project, &[&one]).refuses(&["no result of shard 2/2"]);
    publish(&project, &[&one, &two, &one]).refuses(&["shard 1/2 is given twice"]);
    publish(&project, &[&one, &third]).refuses(&["no shard of the same review"]);
    let edited = shard(project.write("b", "TODO\n"), &[], "2/2");
    publish(&project, &[&one, &edited]).refuses(&["no shard of the same review"]);
    assert_contains(&project.review(&["--shard", "0/2"]).exits(2).stderr, "from 1 to N");
}

#[test]
fn a_shard_calls_no_other_shards_finding_fixed() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a", "TODO\n").write("b", "TODO\n").review(&[]).exits(1);
    let run = project.review(&["--shard", "2/2"]).exits(1);
    assert_eq!((run.places(), run.findings("fixed").len()), (vec!["b:1".into()], 0));
}
