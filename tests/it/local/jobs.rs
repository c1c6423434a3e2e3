//! Commands that run side by side. They prove it by waiting for each other, so no test goes by the clock.

use serde_json::{Value, json};

use crate::support::*;

/// A check that passes only if each of `others` starts while it runs, and then runs `script`.
fn meeting(name: &str, settings: &str, others: &str, script: &str) -> String {
    let wait = format!("for other in {others}; do until [ -e ../$other.began ]; do sleep 0.01; done; done");
    command(name, &format!("timeout: 60s\n{settings}"), &format!("touch ../{name}.began\n{wait}\n{script}"))
}

/// A check that notes its start and its end in a log.
fn logging(name: &str, settings: &str) -> String {
    command(name, settings, &format!("echo +{name} >>../log\nsleep 0.1\necho -{name} >>../log"))
}

fn project(checks: &[String]) -> Project {
    let project = Project::with(&[(GATE_FILE, &checks.concat()), ("a", "one\n")]);
    project.commit(&[("a", "one\ntwo\n")]);
    project
}

fn log(project: &Project) -> String {
    project.read("../log").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_flag_and_the_setting_run_commands_at_once() {
    let checks = ["a", "b", "c"].map(|name| meeting(name, "", "a b c", ""));
    project(&checks).review(&["--jobs", "3"]).exits(0);
    project(&checks).write("CLAUDE.md", "---\ntiercel: { jobs: 3 }\n---\n").review(&[]).exits(0);
}

#[test]
fn no_more_run_than_is_asked_and_one_by_default() {
    let checks = ["a", "b", "c", "d", "e"].map(|name| logging(name, ""));
    let by_default = project(&checks);
    by_default.review(&[]).exits(0);
    assert_eq!(log(&by_default), "+a -a +b -b +c -c +d -d +e -e");

    let limited = project(&checks);
    limited.write("CLAUDE.md", "---\ntiercel: { jobs: 5 }\n---\n").review(&["-j", "2"]).exits(0);
    let log = log(&limited);
    let steps = log.split(' ').map(|event| if event.starts_with('+') { 1 } else { -1 });
    assert!((1..=10).all(|count| steps.clone().take(count).sum::<i32>() <= 2), "{log}");
}

#[test]
fn needs_locks_reports_and_tiers_keep_their_order() {
    let pairs = [
        ("", "needs: a"),
        ("lock: db", "lock: DB"),
        ("report: out/*.xml", "report: out/b/junit.xml"),
        ("", "report: out/a.xml"),
    ];
    for (first, second) in pairs {
        let project = project(&[logging("a", first), logging("b", second)]);
        project.review(&["--jobs", "4"]).exits(0);
        assert_eq!(log(&project), "+a -a +b -b", "{second}");
    }
    let project = project(&[logging("a", "")]);
    project.commit(&[(QUALITY_FILE, &logging("b", ""))]).review(&["--jobs", "4"]).exits(0);
    assert_eq!(log(&project), "+a -a +b -b");
}

#[test]
fn a_command_in_another_folder_could_overwrite_a_report_too() {
    let other = command("b", "dir: web", "echo +b >>../../log\necho -b >>../../log");
    let project = project(&[logging("a", "report: out/*.xml"), other]);
    project.commit(&[("web/a", "")]).review(&["--jobs", "4"]).exits(0);
    assert_eq!(log(&project), "+a -a +b -b");
}

#[test]
fn a_command_that_waits_holds_up_no_other() {
    let checks = [
        meeting("a", "lock: one", "d", ""),
        command("b", "needs: a", "true"),
        command("c", "lock: one", "true"),
        meeting("d", "lock: two", "a", ""),
    ];
    project(&checks).review(&["--jobs", "2"]).exits(0);
    let reporting = ["a", "b"].map(|name| meeting(name, &format!("report: {name}/*.xml"), "a b", ""));
    project(&reporting).review(&["--jobs", "2"]).exits(0);
}

#[test]
fn what_needs_a_failed_command_does_not_run_and_fail_fast_starts_no_more() {
    let checks = [command("a", "", "false"), logging("b", "needs: a"), logging("c", "")];
    let run = project(&checks).review(&["--jobs", "4"]).exits(1);
    assert_contains(&run.outcome("checks#b"), "It needs `checks#a`");
    assert_eq!(run.outcome("checks#c"), "pass");

    let checks = [command("a", "lock: one", "false"), logging("b", "lock: one")];
    assert_contains(&project(&checks).review(&["--jobs", "4", "--fail-fast"]).outcome("checks#b"), "--fail-fast");
}

#[test]
fn output_stays_apart_and_the_result_is_that_of_one_job() {
    let fails = |name: &str| format!("for n in 1 2; do echo \"a:$n:1: {name} objects\"; sleep 0.05; done; false");
    let names = ["a", "b", "c"];
    let checks = names.map(|name| {
        // The first ends last.
        let pause = if name == "a" { "sleep 0.3\n" } else { "" };
        command(name, &format!("report: {name}/*.xml"), &format!("{pause}{}", fails(name)))
    });
    let project = project(&checks);
    let [one, three] = ["1", "3"].map(|jobs| project.review(&["--no-write", "--verbose", "--jobs", jobs]).exits(1));
    for name in names {
        assert_contains(&three.stderr, &format!("a:1:1: {name} objects\na:2:1: {name} objects\n"));
    }
    let parts = |run: &Run| ["findings", "warnings"].map(|key| run.json()[key].clone());
    assert_eq!(parts(&three), parts(&one));
    assert_eq!(parts(&one).map(|part| part.as_array().map(Vec::len)), [Some(6), Some(3)]);
}

#[test]
fn a_rewrite_blocks_and_names_each_command_that_may_have_made_it() {
    let checks = [meeting("format", "", "lint", "echo new >a; touch ../done.began"), meeting("lint", "", "done", "")];
    let findings = project(&checks).review(&["--jobs", "2"]).exits(1).findings("open");
    let messages: Vec<_> = findings.iter().map(|finding| finding["message"].as_str().unwrap()).collect();
    assert_contains(messages[0], "the command, or one beside it (`checks#lint`), rewrote this file");
    assert_contains(messages[1], "(`checks#format`)");
}

#[test]
fn a_file_that_is_rewritten_and_restored_hides_nothing_from_the_command_beside_it() {
    let wait = |mark: &str| format!("until [ -e ../{mark} ]; do sleep 0.01; done");
    // The other command ends before the file is restored, or after.
    for (edit, pause) in [("echo one >a", String::new()), ("echo one >a", wait("restored")), ("rm a", String::new())] {
        let mends =
            format!("{edit}; touch ../mended; {}; sleep 0.2; git checkout -q a; touch ../restored", wait("read"));
        let lint =
            format!("{}; found=$(grep -Hns two a || true); touch ../read\n{pause}\n[ -z \"$found\" ]", wait("mended"));
        let project = project(&[command("mends", "timeout: 60s", &mends), command("lint", "timeout: 60s", &lint)]);
        let run = project.review(&["--jobs", "2"]).exits(1);
        assert_eq!([run.outcome("checks#mends"), run.outcome("checks#lint")], ["pass", "fail"]);
        assert_lacks(&run.stdout, "rewrote");
    }
}

#[test]
fn a_moved_folder_or_a_hidden_new_file_hides_nothing_either() {
    for (hide, restore) in [("mv src .src", "mv .src src"), ("mv new ../new", "mv ../new new")] {
        let hides =
            format!("{hide}; touch ../hidden.began; until [ -e ../read ]; do sleep 0.01; done; sleep 0.1; {restore}");
        let lint = "! cat src/b new >/dev/null 2>&1; status=$?; touch ../read; sleep 0.2; exit $status";
        let project = project(&[command("hides", "timeout: 60s", &hides), meeting("lint", "", "hidden", lint)]);
        project.commit(&[("src/b", "")]).write("new", "");
        assert_eq!(project.review(&["--jobs", "2"]).outcome("checks#lint"), "fail", "{hide}");
    }
}

#[test]
fn no_check_passes_on_what_a_later_one_has_written() {
    let generate = command("generate", "", "echo fresh >stale; touch ../generated.began");
    let beside = [meeting("fresh", "", "generated", "grep -q fresh stale"), generate.clone()];
    let overtaken =
        [meeting("slow", "lock: a", "generated", ""), command("fresh", "lock: a", "grep -q fresh stale"), generate];
    for checks in [&beside[..], &overtaken] {
        let project = Project::with(&[(GATE_FILE, &checks.concat()), ("stale", "old\n")]);
        let run = project.commit(&[("a", "")]).review(&["--jobs", "2"]).exits(2);
        assert_contains(&run.outcome("checks#fresh"), "`stale` was rewritten while `checks#generate` ran");
    }
}

#[test]
fn a_command_that_fails_on_anothers_lock_runs_again_by_itself() {
    let holds = "touch .git/index.lock ../held.began; until [ -e ../tried ]; do sleep 0.01; done; rm .git/index.lock";
    let adds = "trap 'touch ../tried' EXIT\ngit add --intent-to-add .";
    project(&[command("holds", "timeout: 60s", holds), meeting("adds", "", "held", adds)])
        .review(&["--jobs", "2"])
        .exits(0);
}

#[test]
fn cargos_wait_for_another_run_is_no_new_problem() {
    let waits = "grep -q two a && echo '    Blocking waiting for file lock on build directory' >&2\n";
    let old_error = "printf 'error: unused variable\\n --> a:1:1\\n\\n' >&2; exit 101";
    project(&[command("clippy", "scope: new", &format!("{waits}{old_error}"))]).review(&[]).exits(0);
}

#[test]
fn the_bases_run_overlaps_with_another_command() {
    let (on_base, in_project) = ("grep -q two a || touch \"$MARK\"", "until [ -e \"$MARK\" ]; do sleep 0.01; done");
    let lint = command("lint", "scope: new", &format!("{on_base}\necho 'a:1:1: old problem'; false"));
    let project = project(&[command("tests", "timeout: 60s", in_project), lint]);
    project.review_with(&[("MARK", project.beside("mark").to_str().unwrap())], &["--jobs", "2"]).exits(0);
}

#[test]
fn a_model_is_asked_beside_commands_unless_they_could_alter_what_it_reads() {
    let ask = |project: &Project, arguments: &[&str]| {
        let (began, log) = (project.beside("model.began"), project.beside("log"));
        let model = ModelServer::replying(move |_| {
            std::fs::write(&began, std::fs::read(&log).unwrap_or_default()).unwrap();
            verdict(&[])
        });
        project.review_with(&model.variables(), &[&["--jobs", "2"], arguments].concat()).exits(0);
        project.read("../model.began")
    };
    ask(&project(&[meeting("tests", "", "model", ""), JUDGED.into()]), &[]);

    let checks = [logging("tests", ""), JUDGED.into()];
    assert_eq!(ask(project(&checks).write("a", "not committed\n"), &[]), "+tests\n-tests\n");
    assert_eq!(ask(&project(&checks), &["--fail-fast"]), "+tests\n-tests\n");
}

#[test]
fn a_number_of_jobs_below_one_is_refused() {
    let project = project(&[]);
    assert_contains(&project.review(&["--jobs", "0"]).exits(2).stderr, "write a whole number above 0");
    project.write("CLAUDE.md", "---\ntiercel:\n  jobs: auto\n---\n");
    project.tiercel(&["review"]).refuses(&["CLAUDE.md:3", "`jobs` must be a whole number above 0"]);
}

#[test]
fn prose_that_starts_like_the_settings_stays_prose() {
    let prose = ["reuse: call the helpers that exist.", "Reuse: helpers", "lock: hold it briefly.", "block: always"];
    let checks: Vec<_> = prose.iter().zip(0..).map(|(line, index)| format!("## c{index}\n{line}\n")).collect();
    let listed = project(&checks).tiercel(&["list", "--format", "json"]).exits(0).json();
    assert_eq!(listed["warnings"], json!([]));
    let own = listed["checks"].as_array().unwrap().iter().filter(|check| check["kind"] == "judgment");
    assert_eq!(own.map(|check| check["description"].clone()).collect::<Value>(), json!(prose));
}
