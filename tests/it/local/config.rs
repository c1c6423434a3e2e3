use crate::support::*;

fn three_tiers() -> Project {
    let check = |name| pattern(name, "", "regex", name);
    let project = Project::with(&[
        (GATE_FILE, &check("red")),
        (QUALITY_FILE, &check("amber")),
        (".claude/skills/web/CHECKS.polish.md", &check("green")),
    ]);
    project.write("a.txt", "amber\ngreen\n");
    project
}

fn configure(project: &Project, path: impl AsRef<std::path::Path>, yaml: &str) {
    project.write(path, format!("---\n{yaml}\n---\n# Notes\n"));
}

#[test]
fn a_flag_wins_over_the_project_which_wins_over_the_user() {
    let project = three_tiers();
    project.review(&[]).exits(0);
    configure(
        &project,
        project.home.join(".claude/CLAUDE.md"),
        "checks: { tier: gate }\ntiercel: { fail-on: polish }\nother-tool: 1",
    );
    assert_eq!(project.review(&[]).exits(0).outcome("checks#amber"), "skipped: Above the tier ceiling (gate).");

    configure(&project, ".claude/CLAUDE.md", "checks: { tier: quality }");
    assert_eq!(project.review(&["--check", "checks"]).exits(1).places(), ["a.txt:1"]);
    assert_eq!(project.review(&["--tier", "all"]).exits(1).places(), ["a.txt:1", "a.txt:2"]);
    project.review(&["--fail-on", "never"]).exits(0);
}

#[test]
fn the_project_can_turn_back_on_what_the_user_disabled() {
    let project = three_tiers();
    configure(
        &project,
        project.home.join(".claude/CLAUDE.md"),
        "checks:\n  web: { disable: true }\n  checks: { disable: { red: true, amber: true } }",
    );
    project.git(&["switch", "-q", "main"]);
    configure(&project, "CLAUDE.md", "checks:\n  checks:\n    disable:\n      red: false");
    project.git(&["add", "CLAUDE.md"]);
    project.git(&["commit", "-qm", "Configure"]);
    let run = project.review(&[]);
    assert_eq!(run.outcome("checks#red"), "pass");
    assert_eq!(run.outcome("checks#amber"), "skipped: Disabled at ~/.claude/CLAUDE.md:4.");
    assert_eq!(run.outcome("web#green"), "skipped: Disabled at ~/.claude/CLAUDE.md:3.");
}

#[test]
fn a_namespace_and_a_file_narrow_each_other_and_exclude_hides_from_all() {
    let project = Project::with(&[(GATE_FILE, &format!("---\npaths: ['*.ts']\n---\n{NO_TODO}"))]);
    configure(&project, "CLAUDE.md", "checks:\n  checks: { paths: [apps/**] }\ntiercel:\n  exclude: [apps/old/**]");
    for path in ["a.ts", "apps/a.ts", "apps/a.js", "apps/old/a.ts"] {
        project.write(path, "TODO\n");
    }
    assert_eq!(project.review(&[]).places(), ["apps/a.ts:1"]);
}

#[test]
fn an_unknown_namespace_or_check_is_a_warning_with_a_guess() {
    let project = three_tiers();
    configure(&project, "CLAUDE.md", "checks:\n  wbe: { disable: true }\n  starter:\n    disable: { token: true }");
    let warnings = project.review(&[]).exits(0).warnings();
    assert_contains(&warnings, "CLAUDE.md:3: no check is in the namespace `wbe`; did you mean `web`?");
    assert_contains(&warnings, "CLAUDE.md:5: `starter` has no check `token`; did you mean `tokens`?");
}

#[test]
fn fail_fast_and_needs_never_turn_a_check_into_a_pass() {
    let rules =
        [command("second", "needs: first", "true"), command("first", "", "false"), command("third", "", "true")]
            .concat();
    let project = Project::with(&[(GATE_FILE, &rules), (QUALITY_FILE, &command("later", "", "true"))]);
    project.write("a", "a");
    let run = project.review(&[]).exits(1);
    assert_eq!(run.outcome("checks#second"), "error: It needs `checks#first`, which did not pass.");
    assert_eq!(run.outcome("checks#third"), "pass");
    assert_contains(
        &project.review(&["--fail-fast"]).exits(1).outcome("checks#later"),
        "skipped: Not run after an earlier blocker",
    );

    let run = project.review(&["--check", "second"]).exits(1);
    assert_eq!(
        [run.outcome("checks#first"), run.outcome("checks#third")],
        ["fail", "skipped: Not selected by --check."]
    );
}
