//! Files and folders with nearly the right name or place.

use super::*;

#[test]
fn each_file_that_looks_meant_for_tiercel_is_read_or_named() {
    let settings = "---\ntiercel:\n  fail-on: quality\n---\n";
    let named = [
        (
            ".claude/checks/gate.team.md",
            "gate.team.md: its checks are `quality`; for `gate`, end its name in `.gate.md`",
        ),
        (".claude/checks/a.gate (1).md", "a.gate (1).md: its checks are `quality`"),
        (".claude/checks/b.gate.polish.md", "b.gate.polish.md: its name holds two tiers"),
        (".claude/checks/c.gate", "c.gate is not read; end its name in `.md`"),
        (".claude/checks/d.gate.md.txt", "d.gate.md.txt is not read"),
        (".claude/checks/.e.gate.md", ".e.gate.md is not read"),
        (".claude/checks/f.mdx", "f.mdx is not read"),
        (".claude/checks/deep/er/a.md", "checks/deep/ is not searched"),
        (".claude/check/a.md", ".claude/check is not read"),
        (".claude/checks.md", ".claude/checks.md is not read"),
        (".claude/rules/a.gate.md", "rules/a.gate.md is not read"),
        (".claude/skills/one/CHECK.md", "one/CHECK.md is not read"),
        (".claude/skills/one/CHECKS-gate.md", "one/CHECKS-gate.md is not read"),
        (".claude/skills/one/team.gate.md", "one/team.gate.md is not read"),
        (".claude/skills/web/two/CHECKS.md", "two/CHECKS.md is not read"),
        ("claude/checks/a.md", "claude/checks is not read"),
        (".github/checks/a.gate.md", ".github/checks/a.gate.md is not read"),
        ("top.gate.md", "top.gate.md is not read"),
        (".tiercel.yml", ".tiercel.yml is not read; configuration goes in the front matter of CLAUDE.md"),
        (".agents/checks/x.gate.md", "x.gate.md: a name gives no tier in this folder"),
        (".agents/checks/more/y.md", "more/y.md is not read"),
        (".continue/checks/more/z.md", "more/z.md is not read"),
    ];
    let configured = [
        ("AGENTS.md", settings, "AGENTS.md:2: `tiercel` is not read here"),
        ("CLAUDE.local.md", settings, "CLAUDE.local.md:2: `tiercel` is not read here"),
        ("web/CLAUDE.md", settings, "web/CLAUDE.md:2: `tiercel` is not read here"),
        (".claude/settings.json", "{\n\"tiercel\": {}\n}", "settings.json:2: `tiercel` is not read here"),
        (".continue/checks/run.md", "### Run\n```sh\ntrue\n```\n", "run.md:2: in another tool's file"),
    ];
    let unnamed = [
        ".claude/checks/g.gate.markdown",
        ".claude/checks/h.Gate.MD",
        ".claude/checks/api-gateway.md",
        ".claude/checks/lint.gate.sh",
        ".claude/checks/old.gate.md.bak",
        ".claude/commands/check.md",
        ".claude/skills/check/SKILL.md",
        ".agents/checks/kind/CHECK.md",
        ".agents/checks/kind/notes.md",
        "docs/a.gate.md",
        "checks/README.md",
    ];
    let project = Project::with(&[]);
    for path in named.iter().map(|(path, _)| path).chain(&unnamed) {
        project.write(path, "Be kind.\n");
    }
    for (path, text, _) in configured {
        project.write(path, text);
    }
    let listed = project.tiercel(&["list"]).exits(0);
    let parts: Vec<_> = named.iter().map(|(_, part)| part).chain(configured.iter().map(|(.., part)| part)).collect();
    parts.iter().for_each(|part| assert_contains(&listed.stderr, part));
    assert_eq!(listed.stderr.matches("warning:").count(), parts.len(), "{}", listed.stderr);

    let gate = listed.stdout.split("\n\n").next().unwrap();
    assert!(gate.contains("checks#g ") && gate.contains("checks#h "), "{gate}");
    assert_contains(&listed.stdout, "agents#kind ");
}

#[test]
fn instructions_that_are_a_link_to_the_configuration_get_no_warning() {
    let project = Project::with(&[("AGENTS.md", "---\ntiercel: { fail-on: quality }\n---\n")]);
    assert_eq!(project.symlink("CLAUDE.md", "AGENTS.md").review(&[]).warnings(), "");
}

#[test]
fn a_rule_for_added_files_need_not_match_a_file_today() {
    let project = Project::with(&[(GATE_FILE, "## no-yarn\npaths: yarn.lock\nfiles: added\n")]);
    assert_eq!(project.write("a", "a\n").review(&[]).exits(0).warnings(), "");
    project.write("yarn.lock", "a\n").review(&[]).exits(1);
}
