use serde_json::json;

use crate::support::*;

#[test]
fn checks_come_from_all_four_places_and_the_project_replaces_the_user() {
    let project = Project::with(&[
        (".claude/checks/ts.types.GATE.MD", "## Strict `null` types!\nx\n"),
        (".claude/skills/prisma/checks.polish.md", "## names\nx\n## shared\nfrom the project\n"),
        (".claude/skills/prisma/SKILL.md", "## not-a-check\nx\n"),
    ]);
    project.write(project.home.join(".claude/checks/mine.md"), "## Don't Shout\nx\n");
    project.write(project.home.join(".claude/skills/prisma/CHECKS.gate.md"), "## shared\nfrom the user\n## own\nx\n");
    let listed: Vec<_> =
        project.checks().iter().map(|check| json!([check["id"], check["tier"], check["source"]])).collect();
    assert_eq!(
        json!(listed),
        json!([
            ["prisma#own", "gate", "~/.claude/skills/prisma/CHECKS.gate.md:3"],
            ["checks#strict-null-types", "gate", ".claude/checks/ts.types.GATE.MD:1"],
            ["checks#dont-shout", "quality", "~/.claude/checks/mine.md:1"],
            ["prisma#names", "polish", ".claude/skills/prisma/checks.polish.md:1"],
            ["prisma#shared", "polish", ".claude/skills/prisma/checks.polish.md:3"],
        ])
    );
}

#[test]
fn only_a_real_second_level_heading_is_a_check() {
    let text = "# Title\nAn introduction.\n\n## one\n````md\n## fenced\n```\n## nested\n```\n````\n> ## quoted\n\n    ## indented\n\n<!--\n## hidden\n-->\n\nTwo\n---\nx\n";
    assert_eq!(Project::with(&[(QUALITY_FILE, text)]).check_ids(), ["checks#one", "checks#two"]);
}

#[test]
fn a_slug_used_twice_gives_two_checks() {
    let project = Project::with(&[(GATE_FILE, "## a\nx\n## b\nx\n## b\ny\n## b-2\nz\n"), (QUALITY_FILE, "## a\nx\n")]);
    assert_eq!(project.check_ids(), ["checks#gate#a", "checks#b", "checks#b-3", "checks#b-2", "checks#quality#a"]);
    assert_contains(&project.review(&[]).warnings(), "team.gate.md:5: `b` is also at .claude/checks/team.gate.md:3");

    project.write("CLAUDE.md", "---\nchecks:\n  checks:\n    disable: { a: true }\n---\n");
    let off: Vec<_> = project
        .checks()
        .into_iter()
        .filter(|check| check["enabled"] == false)
        .map(|check| check["id"].clone())
        .collect();
    assert_eq!(off, ["checks#gate#a", "checks#quality#a"]);
}

#[test]
fn other_encodings_and_spellings_give_the_same_check() {
    let clean = format!("---\npaths: [\"src/**\", \"*.{{a,b}}\"]\n---\n\n{NO_TODO}");
    let utf16 =
        |text: &str| [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let variants = [
        clean.clone().into_bytes(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into_bytes(),
        utf16(&clean),
        format!("\n---\nname: x\npaths: src/**, *.{{a,b}}\n---\n{NO_TODO}").into_bytes(),
        NO_TODO.replace("Finish", "paths: `src/**`, `*.{a,b}`\nFinish").into_bytes(),
        NO_TODO.replace("Finish", "\npaths:\n  - src/**\n  - \"*.{a,b}\"\n\nFinish").into_bytes(),
    ];
    let project = Project::with(&[]);
    for variant in variants {
        let check = &project.write(GATE_FILE, &variant).checks()[0];
        let seen = json!([check["id"], check["kind"], check["paths"], check["description"]]);
        assert_eq!(
            seen,
            json!(["checks#no-todo", "pattern", ["src/**", "*.{a,b}"], "Finish it or file it."]),
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn globs_follow_the_documented_dialect() {
    let files = ["a.ts", "lib/src/e.ts", "src/b.ts", "src/deep/c.ts", "src/gen/d.ts"];
    let cases: [(&str, &[&str]); 8] = [
        ("*.ts", &files),
        ("src/*.ts", &["src/b.ts"]),
        ("src/*", &["src/b.ts"]),
        ("/*.ts", &["a.ts"]),
        ("./src/deep", &["src/deep/c.ts"]),
        ("src/**, !src/gen/**", &["src/b.ts", "src/deep/c.ts"]),
        ("src/**, !src/*/**, d.ts", &["src/b.ts", "src/gen/d.ts"]),
        ("!src/", &["a.ts"]),
    ];
    let project = Project::with(&[]);
    for file in files {
        project.write(file, "hit\n");
    }
    for (globs, expected) in cases {
        project.write(GATE_FILE, pattern("x", &format!("paths: {globs}"), "regex", "^hit$"));
        assert_eq!(
            project.review(&[]).places(),
            expected.iter().map(|path| format!("{path}:1")).collect::<Vec<_>>(),
            "{globs}"
        );
    }
}

#[test]
fn a_command_is_inferred_only_where_it_is_ordered() {
    let ordered = [
        ("`npx tsc --noEmit` must pass.", "npx tsc --noEmit"),
        ("Types matter. The command `make check` must succeed with no warnings.", "make check"),
        ("**`pytest`** must exit 0.", "pytest"),
        ("Before merging, `./ci.sh` should exit with code `0`.", "./ci.sh"),
        ("`make a` and `make b` must both pass.", "make a\nmake b"),
        ("- `make a` must pass\n- `make b` must pass on `main`", "make a\nmake b"),
        ("Run `make a`. It must pass.", "make a"),
        ("Never run `make clean`; `make a` must pass.", "make a"),
        ("Run `make a`.", "make a"),
        ("```bash\nmake a\n```", "make a"),
        ("Why.\n### Run\n```sh\nmake a\n```\n### Fix\n```sh\nmake fix\n```", "make a"),
    ];
    let mentioned = [
        "Never run `rm -rf data`.",
        "After a schema change, run `prisma generate`.",
        "Run `make a` when you like, and look at the result.",
        "`make a` must not pass on broken input.",
        "Calls to `save` must succeed.",
        "`parse()` must succeed on empty input.",
        "`user_id` must pass.",
        "`email` must pass validation.",
        "Do not write rules such as: `make a` must pass.",
        "For example:\n\n- `make a` must pass.",
        "> `make a` must pass.",
        "Be brief.\n### Correct\n`make a` must pass.\n```sh\nmake a\n```",
        "Scripts look like this.\n```sh\nmake a\n```",
        "```sh\nmake a\n```\n### Incorrect\n```sh\nmake b\n```",
    ];
    let cases: Vec<_> = ordered
        .map(|(body, script)| (body, Some(script)))
        .into_iter()
        .chain(mentioned.map(|body| (body, None)))
        .collect();
    let file: String = cases.iter().enumerate().map(|(index, (body, _))| format!("## c{index}\n{body}\n\n")).collect();
    let project =
        Project::with(&[(GATE_FILE, &file), (QUALITY_FILE, "## bare\nRun `make a`.\n## fence\n```sh\nmake a\n```\n")]);
    let checks = project.checks();
    for ((body, script), check) in cases.iter().zip(&checks) {
        assert_eq!(check["command"].as_str(), *script, "{body}");
    }
    assert!(
        checks[cases.len()..].iter().map(|check| &check["kind"]).eq(["judgment", "judgment"]),
        "only the gate takes a bare command"
    );
}

#[test]
fn a_likely_slip_is_never_passed_over_in_silence() {
    let project = Project::with(&[
        (".claude/checks/api.gaet.md", "## a\npath: src/**\n\n```\nopen\n\n## swallowed\n"),
        (".claude/checks/be-kind.md", "# Kindness\n\nBe kind.\n"),
        (".claude/checks/empty.md", ""),
        (".claude/checks/more/x.md", "## x\ny\n"),
        (".claude/checks/regex.md", "---\npath: src\n---\n## r\n```regex\nx\n```\n"),
    ]);
    assert_eq!(project.check_ids(), ["checks#a", "checks#be-kind", "checks#r"]);
    let warnings = project.review(&[]).warnings();
    for part in [
        "`gaet` is no tier",
        "api.gaet.md:2: `path:` is read as prose; did you mean `paths:`?",
        "api.gaet.md:4: this fence is never closed",
        "empty.md holds no checks",
        "more/ is not searched",
        "regex.md:2: `path` is ignored",
        "regex.md:5: this fence is read as prose",
    ] {
        assert_contains(&warnings, part);
    }
}

#[test]
fn list_shows_a_person_what_runs_and_why_not() {
    let rules = [command("lint", "paths: src/**", "make lint"), NO_TODO.into()].concat();
    let project = Project::with(&[
        (QUALITY_FILE, &rules),
        ("CLAUDE.md", "---\nchecks:\n  checks: { disable: [no-todo] }\n---\n"),
    ]);
    let listed = project.tiercel(&["list"]).exits(0).stdout;
    insta::assert_snapshot!(listed.split_once("\n\n").unwrap().1, @r"
    Quality (advisory)
      checks#lint     command   .claude/checks/team.md:1
        run: make lint
        paths: src/**
      checks#no-todo  pattern   .claude/checks/team.md:7
        off: Disabled at CLAUDE.md:3.
    ");
}

#[test]
fn a_check_file_in_nearly_the_right_place_or_with_nearly_a_tier_gets_a_warning() {
    for (path, warning) in [
        (".claude/team.gate.md", ".claude/team.gate.md is not read"),
        (".claude/check/team.gate.md", ".claude/check is not read"),
        (".claude/checks/team-gate.md", "end its name in `.gate.md`"),
    ] {
        assert_contains(
            &Project::with(&[(path, NO_TODO)]).write("a", "TODO\n").review(&[]).exits(0).warnings(),
            warning,
        );
    }
    assert_eq!(Project::with(&[(".claude/CLAUDE.md", ""), (".claude/checkpoints/a", "")]).review(&[]).warnings(), "");
}
