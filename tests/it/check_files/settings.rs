//! Settings, in a check and in the configuration.

use serde_json::json;

use super::*;

#[test]
fn paths_in_any_plain_spelling_are_the_checks_paths() {
    let bodies = [
        "paths: src/**\npaths: lib/**\nBe kind.",
        "paths: src/**,\n  lib/**\nBe kind.",
        "paths: [\n  \"src/**\",\n  \"lib/**\"\n]\nBe kind.",
        "paths:\n\n* src/**\n* lib/**\n\nBe kind.",
        "paths: src/**, lib/** # our code\nBe kind.",
        "- paths: src/**, lib/**\n- timeout: 2m\n\nBe kind.",
        "**Paths:** `src/**`, `lib/**`\n\nBe kind.",
        "**paths**: src/**, lib/**\n\nBe kind.",
        "`paths: src/**, lib/**`\n\nBe kind.",
        "paths = [\"src/**\", \"lib/**\"]\n\nBe kind.",
        "---\npaths: src/**, lib/**\n---\nBe kind.",
        "<!-- ours -->\npaths: src/**, lib/**\nBe kind.",
        "Be kind.\npaths: src/**, lib/**",
        "paths: src/**\n\nBe kind.\n\npaths: lib/**",
    ];
    for (body, read) in bodies.iter().zip(read(bodies)) {
        let seen = json!([read.checks.len(), read.checks[0]["paths"], read.checks[0]["description"], read.warnings]);
        assert_eq!(seen, json!([1, ["src/**", "lib/**"], "Be kind.", []]), "{body}");
    }
}

#[test]
fn repeated_lists_add_up_and_an_exclusion_holds_for_every_line() {
    let read = read(["paths: !src/gen/**\npaths: src/**\nwith: a.md\nwith: b.md\nfiles: added\nfiles: deleted"]);
    let check = &read[0].checks[0];
    assert_eq!(
        json!([check["paths"], check["settings"]["with"], check["settings"]["files"]]),
        json!([["src/**", "!src/gen/**"], ["a.md", "b.md"], ["added", "deleted"]])
    );
}

#[test]
fn a_setting_that_is_not_used_gets_its_remedy() {
    let cases = [
        ("max-lines: 5\nmax-lines: 500", 1, "overruled by the one on line 3"),
        ("max-line: 5", 1, "did you mean `max-lines:`?"),
        ("globs: src/**", 1, "did you mean `paths:`?"),
        ("exclude: vendor/**", 1, "`paths: !GLOB`"),
        ("tier: gate", 1, "file's name"),
        ("disabled: true", 1, "CLAUDE.md"),
        ("run: make a", 1, "### Run"),
        ("pattern: TODO", 1, "### Pattern"),
        ("depends-on: build", 1, "did you mean `needs:`?"),
        ("Be kind.\nneeds: build", 2, "straight under"),
        ("Be kind.\n### Notes\npaths: src/**", 3, "straight under"),
        ("Every job sets:\n- timeout: 10m", 2, "straight under"),
        ("**on:** title\nBe kind.", 1, "does not suit this check"),
        ("**Max lines:** 50\nFunctions are short.", 1, "did you mean `max-lines:`?"),
        ("paths: web/**, src/** lib/**", 1, "put commas between"),
        ("paths: !src/gen/**, src/**", 1, "excludes nothing"),
        ("with: !docs/**", 1, "any other file"),
    ];
    for ((body, line, part), read) in cases.iter().zip(read(cases.map(|case| case.0))) {
        assert_eq!(read.warned_lines(), [*line], "{body}: {read:?}");
        assert_contains(&read.warnings[0].1, part);
    }
}

#[test]
fn front_matter_that_is_meant_for_tiercel_gets_its_remedy() {
    let front =
        "---\nname: ours\nowner: me\ntier: gate\nscope: new\nexclude: [a/**]\napplyTo: '**'\n---\n## a\nBe kind.\n";
    insta::assert_snapshot!(Project::with(&[(QUALITY_FILE, front)]).review(&[]).warnings(), @r"
    .claude/checks/team.md:4: `tier` is ignored; the tier comes from the file's name, as in `team.gate.md`
    .claude/checks/team.md:5: `scope` is ignored; put `scope:` under each check's heading
    .claude/checks/team.md:6: `exclude` is ignored; to leave files out, write `paths: !GLOB`
    .claude/checks/team.md:7: `applyTo` is ignored; did you mean `paths`?
    ");
}

#[test]
fn a_negated_glob_in_exclude_never_hides_the_other_files() {
    let project =
        Project::with(&[(GATE_FILE, NO_TODO), ("CLAUDE.md", "---\ntiercel:\n  exclude: ['!vendor/**']\n---\n")]);
    let run = project.write("a", "TODO\n").write("vendor/a", "TODO\n").write("vendor/b", "TODO\n").review(&[]).exits(1);
    assert_eq!(run.places(), ["a:1", "vendor/a:1", "vendor/b:1"]);
    assert_contains(
        &run.warnings(),
        "CLAUDE.md:3: `!vendor/**` in `exclude` has no effect; to exclude those files, write `vendor/**`",
    );

    let run = project.write("CLAUDE.md", "---\ntiercel:\n  exclude: ['vendor/**', '!vendor/b']\n---\n").review(&[]);
    assert_eq!((run.places(), run.warnings()), (vec!["a:1".into(), "vendor/b:1".into()], String::new()));
}

#[test]
fn configuration_at_the_wrong_depth_or_below_the_front_matter_gets_a_warning() {
    let project = Project::with(&[
        (
            "CLAUDE.md",
            "---\ntiercel:\nfail-on: quality\nchecks:\n  cursor: { tier: gate }\nstarter: { disable: true }\ntiercel.scope: file\nmodel: big\n---\n```yaml\ntiercel: { scope: new }\n```\n",
        ),
        (".claude/CLAUDE.md", "# Notes\n---\ntiercel:\n  fail-on: quality\n---\nchecks: we run many\n"),
    ]);
    insta::assert_snapshot!(project.review(&[]).warnings(), @r"
    .claude/CLAUDE.md:3: `tiercel` is not read here; put it between two `---` lines at the very top of the file
    CLAUDE.md:3: `fail-on` is ignored; indent it under `tiercel:`
    CLAUDE.md:6: `starter` is ignored; indent it under `checks:`
    CLAUDE.md:7: `tiercel.scope` is ignored; write `tiercel:` on a line of its own, and indent `scope:` under it
    CLAUDE.md:5: the rules of `cursor` are not read; add `cursor` to `tiercel.import`
    ");
    assert_eq!(Project::with(&[("CLAUDE.md", "---\nscope: project\ntier: gold\n---\n")]).review(&[]).warnings(), "");
}

#[test]
fn an_error_in_the_configuration_points_at_its_own_key() {
    let project = Project::with(&[]);
    for (yaml, line, part) in [
        ("checks:\n  starter:\n    tier: gate\n  tier: gold", 5, "`gold`"),
        ("checks: {\n  starter: {tier: gate},\n  tier: gold\n  }", 4, "`gold`"),
        ("checks:\n  # tier: gate\n  \"tier\": gold", 4, "`gold`"),
        ("checks:\n  fail-on: gate", 3, "`fail-on` goes under `tiercel`"),
        ("tiercel:\n  tier: gate", 3, "`tier` goes under `checks`"),
        ("tiercel:\n  scope: new\nname: a\ntiercel:\n  fail-on: gate", 5, "`tiercel` is there twice"),
        ("tiercel:\n  scope: new\n  fail-on: gate\n  scope: file", 5, "`scope` is there twice"),
    ] {
        project
            .write("CLAUDE.md", format!("---\n{yaml}\n---\n"))
            .review(&[])
            .refuses(&[&format!("CLAUDE.md:{line}:"), part]);
    }
}
