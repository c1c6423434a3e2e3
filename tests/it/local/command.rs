use serde_json::json;

use crate::support::*;

/// `src/a.rs` gains its line 3.
fn project(settings: &str, script: &str) -> Project {
    let project = Project::with(&[
        (GATE_FILE, &command("x", settings, script)),
        ("src/a.rs", "1\n2\n4\n"),
        ("old file.rs", "1\n"),
    ]);
    project.write("src/a.rs", "1\n2\nthree\n4\n");
    project
}

fn review_output(settings: &str, output: &str) -> Run {
    let project = project(settings, "cat ../output; exit 1");
    project.write("../output", output.replace("ROOT", project.root.to_str().unwrap())).review(&[])
}

#[test]
fn the_exit_status_decides_and_unlocated_output_is_one_finding() {
    assert_eq!(project("", "echo src/a.rs:3: only a warning").review(&[]).exits(0).outcome("checks#x"), "pass");
    let findings =
        project("", "echo out; echo see example.com:80 >&2; false\necho never").review(&[]).exits(1).findings("open");
    assert_eq!(
        json!([findings.len(), findings[0]["path"], findings[0]["detail"]]),
        json!([1, null, "out\nsee example.com:80"])
    );
}

#[test]
fn each_output_format_gives_the_place_and_the_message() {
    let sarif = json!({ "runs": [{ "results": [
        { "ruleId": "R1", "message": { "text": "bad" }, "locations": [{ "physicalLocation": { "artifactLocation": { "uri": "file://ROOT/src/a.rs" }, "region": { "startLine": 3 } } }] },
        { "suppressions": [{}], "message": { "text": "no" }, "locations": [{ "physicalLocation": { "artifactLocation": { "uri": "src/a.rs" } } }] },
    ] }] });
    let diagnostic =
        json!({ "message": "bad", "location": { "path": "src/a.rs", "range": { "start": { "line": 3 } } } });
    let cases = [
        ("src/a.rs:3: bad\nsrc/a.rs:3: bad\nsrc/a.rs:1: note: because".into(), "bad"),
        ("./src/a.rs:3:2: bad".into(), "bad"),
        ("\x1b[1mROOT/src/a.rs\x1b[0m:\x1b[33m3\x1b[0m:1 - error TS1: bad\r\n".into(), "error TS1: bad"),
        ("src/a.rs(3,1): error TS1: bad".into(), "error TS1: bad"),
        ("warning: src/a.rs:3: bad".into(), "bad"),
        ("error[E1]: bad\n --> src/a.rs:3:1\n  |\n3 | \"src/a.rs:1: quoted\"\nnote: defined here\n --> src/a.rs:1:1\n".into(), "error[E1]: bad"),
        ("\nROOT/src/a.rs\n  3:1  error  bad  no-x\n".into(), "error bad no-x"),
        (format!("> lint\n{sarif:#}\ndone"), "R1: bad"),
        (json!({ "diagnostics": [diagnostic] }).to_string(), "bad"),
        (format!("{diagnostic}\n"), "bad"),
    ];
    for (output, message) in cases {
        let run = review_output("", &output);
        assert_eq!(
            (run.places(), &run.findings("open")[0]["message"]),
            (vec!["src/a.rs:3".into()], &json!(message)),
            "{output}"
        );
    }
}

#[test]
fn a_place_that_is_not_in_the_repository_locates_nothing() {
    assert_eq!(
        review_output("", "missing.rs:1: x\nsrc/a.rs:99: x\n../output:1: x\n.git/config:1: x").places(),
        ["-:0"]
    );
}

#[test]
fn scope_added_counts_only_output_on_added_lines() {
    let old = "src/a.rs:1: old\nold file.rs:1: old\n";
    assert_eq!(review_output("", old).exits(1).places(), ["old file.rs:1", "src/a.rs:1"]);
    assert_eq!(review_output("scope: added", old).exits(0).outcome("checks#x"), "pass");
    assert_eq!(review_output("scope: file", old).places(), ["src/a.rs:1"]);
    assert_eq!(review_output("scope: added", &format!("{old}src/a.rs:3: new")).exits(1).places(), ["src/a.rs:3"]);
    assert_eq!(review_output("scope: added", "the linter crashed").exits(1).places(), ["-:0"]);
    let cut = review_output("scope: added", &(old.repeat(40_000) + "src/a.rs:3: new")).exits(2);
    assert_contains(&cut.outcome("checks#x"), "error: The output is larger than 1 MB");
}

#[test]
fn arguments_are_the_matching_files_that_exist_and_stay_text() {
    let project = project("paths: *.rs", "printf '%s\\n' \"$@\" >../arguments");
    project.write("-rf.rs", "").write("$(touch pwned) x.rs", "").write("other.txt", "").symlink("link.rs", "other.txt");
    std::fs::remove_file(project.root.join("old file.rs")).unwrap();
    project.review(&[]).exits(0);
    assert_eq!(project.read("../arguments"), "$(touch pwned) x.rs\n./-rf.rs\nsrc/a.rs\n");
    assert!(!project.root.join("pwned").exists());

    project.write(GATE_FILE, command("x", "paths: old*", "false \"$@\""));
    assert_eq!(project.review(&[]).exits(0).outcome("checks#x"), "skipped: No changed file in its paths still exists.");
}

#[test]
fn many_files_go_in_batches() {
    let project = project("paths: many/**", "echo $# >>../counts; : \"$@\"");
    for index in 0..1200 {
        project.write(format!("many/{index}{}", "x".repeat(200)), "");
    }
    project.review(&[]).exits(0);
    let counts: Vec<usize> = project.read("../counts").lines().map(|count| count.parse().unwrap()).collect();
    assert_eq!((counts.len(), counts.iter().sum()), (3, 1200));
}

#[test]
fn a_command_gets_the_commits_and_no_credential_that_was_not_passed_by_name() {
    let project = project("", "env >../env; echo \"$NPM_TOKEN\"; false");
    let variables = [
        ("GITHUB_TOKEN", "s3cret-github"),
        ("COPY", "Bearer s3cret-github"),
        ("AWS_SECRET_ACCESS_KEY", "s3cret"),
        ("NPM_TOKEN", "passed-on"),
        ("KEYBOARD", "uk"),
    ];
    let run = project.review_with(&variables, &["--pass-env", "NPM_TOKEN"]).exits(1);
    let (seen, head) = (project.read("../env"), project.git(&["rev-parse", "HEAD"]));
    for line in ["NPM_TOKEN=passed-on", "KEYBOARD=uk", &format!("TIERCEL_BASE={head}"), &format!("TIERCEL_HEAD={head}")]
    {
        assert_contains(&seen, line);
    }
    assert_lacks(&seen, "s3cret");
    assert_lacks(&run.stdout, "passed-on");
}

#[test]
fn a_command_that_could_not_judge_the_change_is_an_error() {
    assert_contains(
        &project("", "no-such-linter .").review(&[]).exits(2).outcome("checks#x"),
        "error: A program is missing (sh: ",
    );
    assert_contains(
        &project("", "kill -9 $$").review(&[]).exits(2).outcome("checks#x"),
        "error: The command was ended by signal 9",
    );

    let project = project("", "true");
    project.git(&["add", "-A"]);
    project.review(&["--staged"]).exits(0);
    assert_contains(
        &project.write("src/a.rs", "other").review(&["--staged"]).exits(2).outcome("checks#x"),
        "has edits on disk",
    );
    project.commit(&[]).git(&["switch", "-q", "main"]);
    assert_contains(&project.review(&["--head", "feature"]).exits(2).outcome("checks#x"), "not checked out");
}

#[test]
fn nothing_that_a_command_starts_outlives_it() {
    const STUBBORN: &str = "sh -c 'trap \"\" TERM; echo $$ >../pid.new; mv ../pid.new ../pid; exec sleep 600' &\nuntil [ -f ../pid ]; do sleep 0.1; done";
    let timed_out = project("timeout: 3s", &format!("{STUBBORN}\nwhile echo more; do sleep 0.1; done"));
    assert_contains(&timed_out.review(&[]).exits(2).outcome("checks#x"), "error: The command timed out after 3s");

    let finished = project("", STUBBORN);
    finished.review(&[]).exits(0);

    let interrupted = project("", &format!("{STUBBORN}\nkill -INT $PPID; wait"));
    interrupted.review(&[]).exits(130);
    for project in [timed_out, finished, interrupted] {
        wait_until(|| has_ended(&project.beside("pid")));
    }
}

#[test]
fn the_first_place_with_no_message_comes_with_the_output_unless_that_is_secret() {
    let script = "echo 'E  fixture not found'; echo a:1; echo a:2; exit 1";
    let details = |settings| {
        let project = Project::with(&[(GATE_FILE, &command("tests", settings, script))]);
        let findings = project.write("a", "one\ntwo\n").review(&[]).exits(1).findings("open");
        findings.iter().map(|finding| finding.to_string().contains("fixture not found")).collect::<Vec<_>>()
    };
    assert_eq!((details(""), details("redact: true")), (vec![true, false], vec![false, false]));
}
