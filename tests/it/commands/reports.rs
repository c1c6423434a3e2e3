//! `report:` reads the files that this run wrote.

use super::*;

fn reporting(settings: &str, script: &str, name: &str) -> Project {
    let project = project(&command("x", settings, script), &[(".gitignore", "out/\n"), ("report", "<testsuite/>")]);
    project.write("report", sample(&format!("samples/{name}")));
    project
}

#[test]
fn each_kind_of_report_is_read() {
    for name in ["sarif.json", "checkstyle.xml", "junit.xml"] {
        for settings in ["report: out/**", "scope: new\nreport:\n- `out/*/*.xml`\n- other.sarif"] {
            let project = reporting(settings, "mkdir -p out/a; cp report out/a/b.xml; exit 1", name);
            assert_eq!(project.review(&[]).exits(1).places(), ["src/a.c:3"], "{name}");
        }
    }
}

#[test]
fn a_report_from_an_earlier_run_explains_nothing() {
    let project = reporting("scope: added\nreport: out/*.xml", "false", "checkstyle.xml");
    let run = project.write("out/a.xml", sample("samples/checkstyle.xml")).review(&[]).exits(1);
    assert_eq!(messages(&run), ["`false` exited with status 1"]);
    assert_contains(&run.warnings(), "team.gate.md:1: the command wrote no file");
}

#[test]
fn an_old_report_passes_again_and_again() {
    let project = reporting("scope: new\nreport: out/a.xml", "mkdir -p out; cp report out/a.xml; exit 1", "junit.xml");
    project.commit(&[]).write("other", "");
    for cache in ["first", "second"] {
        project
            .review_with(&[("TIERCEL_CACHE_DIR", project.beside(cache).to_str().unwrap())], &["--base", "HEAD"])
            .exits(0);
    }
}

#[test]
fn a_reports_errors_count_although_the_command_passes_and_its_warnings_do_not() {
    let project = reporting("report: out/a.xml", "mkdir -p out; cp report out/a.xml", "checkstyle.xml");
    assert_eq!(project.review(&[]).exits(1).places(), ["src/a.c:3"]);
    project
        .write("report", project.read("report").replace("severity=\"error\"", "severity=\"warning\""))
        .review(&[])
        .exits(0);
}

#[test]
fn a_report_that_is_cut_off_or_counts_more_than_it_lists_is_never_old() {
    let whole = sample("samples/junit.xml");
    for report in [&whole[..200], "", &whole.replace("failures=\"1\"", "failures=\"2\"")] {
        let rules = command("x", "scope: new\nreport: out.xml", "cp report out.xml; echo old.c:1: old; exit 1");
        let run = project(&rules, &[("report", report)]).review(&[]).exits(1);
        assert_contains(&messages(&run).concat(), "gave a report that is not whole");
    }
}

#[test]
fn a_test_that_is_printed_and_reported_is_one_finding() {
    let script =
        "mkdir -p out; cp report out/a.xml; echo '1) shop adds_up FAILED'; echo '   at run (src/a.c:3:1)'; exit 1";
    assert_eq!(reporting("report: out/a.xml", script, "junit.xml").review(&[]).places(), ["src/a.c:3"]);
}

#[test]
fn prose_that_starts_with_report_stays_prose() {
    let project =
        project("## a\nreport: anything odd to the security team.\n\n## b\nReport: all\n\n`true` must pass.\n", &[]);
    let checks = project.checks();
    assert_eq!(
        (&checks[0]["description"], &checks[1]["kind"]),
        (&"report: anything odd to the security team.".into(), &"command".into())
    );
}

#[test]
fn a_sarif_level_may_come_from_an_extension_or_from_the_run() {
    let rule = r#""rules":[{"id":"R","defaultConfiguration":{"level":"error"}}]"#;
    let by_run = r#""invocations":[{"ruleConfigurationOverrides":[{"descriptor":{"id":"R"},"configuration":{"level":"error"}}]}]"#;
    for (level, code) in
        [(format!(r#""tool":{{"extensions":[{{{rule}}}]}}"#), 1), (by_run.into(), 1), (r#""tool":{}"#.into(), 0)]
    {
        let project = reporting("report: a.sarif", "cp report a.sarif", "sarif.json");
        project.write(
            "report",
            format!(r#"{{"runs":[{{{level},"results":[{{"ruleId":"R","message":{{"text":"bad"}}}}]}}]}}"#),
        );
        project.review(&[]).exits(code);
    }
}

#[test]
fn junit_tells_suites_apart_and_a_linters_cases_are_no_tests() {
    let report = |suite: &str, name: &str, text: &str| {
        format!(
            "<testsuite name='{suite}'><testcase name='{name}'><failure message='bad'>{text}</failure></testcase></testsuite>\n"
        )
    };
    let swapped = printing("scope: new", &report("chromium", "login", ""), &report("firefox", "login", ""));
    assert_eq!(messages(&swapped.review(&[])), ["`login` failed: bad"]);
    let lint = |line| report("src/a.c", "org.ruff.F401", &format!("line {line}, col 1, bad"));
    assert_eq!(printing("scope: added", &lint(1), &lint(3)).review(&[]).places(), ["src/a.c:3"]);
}
