//! Jobs that each run one group or shard, and an organisation's rules.

use super::*;

fn monorepo() -> World {
    let check = |group: &str| command("builds", &format!("group: {group}"), "test ! -f broken");
    World::with(&[
        ("web/.claude/checks/a.gate.md", &check("web")),
        ("api/.claude/checks/a.gate.md", &check("api")),
        (GATE_FILE, NO_TODO),
    ])
}

fn publish(pull: &Pull, groups: &[&str]) -> String {
    let step = pull.step();
    for group in groups {
        let folder = step.workspace.join("results").join(group);
        std::fs::create_dir_all(&folder).unwrap();
        let gate = pull.gate_text();
        std::fs::copy(pull.step().input("group", group).run().result_file(), folder.join("result.json")).unwrap();
        assert_eq!(pull.gate_text(), gate, "a group's own job posts nothing");
    }
    step.input("publish", "results").run();
    pull.gate_text()
}

#[test]
fn a_failed_or_missing_group_keeps_the_gate_shut() {
    let pull = monorepo().open_pr(&[("web/a", "one\n"), ("api/broken", "\n")]);
    assert_contains(
        &publish(&pull, &["web"]),
        "error: api/checks#builds could not be evaluated: There is no result of the group `api`",
    );
    assert_contains(&publish(&pull, &["api", "web"]), "failure: Blocked by 1 finding");
    pull.force_push(|clone| {
        clone.git(&["mv", "api/broken", "api/mended"]);
        clone.commit(&[]);
    });
    assert_contains(&publish(&pull, &["api", "web"]), "success");
}

#[test]
fn a_group_that_the_change_does_not_touch_is_not_needed_and_may_still_run() {
    let pull = monorepo().open_pr(&[("web/a", "one\n")]);
    assert_contains(&publish(&pull, &["web"]), "success");
    assert_contains(&publish(&pull, &["api", "web"]), "success");
    assert_contains(&publish(&pull, &["api"]), "error");
}

#[test]
fn nested_and_foreign_rules_come_from_the_base() {
    let config = "---\nchecks:\n  agents: { tier: gate }\n---\n";
    let world = World::with(&[
        ("CLAUDE.md", config),
        ("web/.claude/checks/a.gate.md", NO_TODO),
        ("web/.agents/checks/kind.md", "Be kind.\n"),
    ]);
    let pull = world.open_pr(&[
        ("web/a", "TODO\n"),
        ("b", "TODO\n"),
        ("web/.claude/checks/a.gate.md", ""),
        ("web/.agents/checks/kind.md", ""),
    ]);
    let result = pull.review().exits(1).result();
    assert_eq!(result.places(), ["web/a:1"]);
    assert_contains(&result.outcome("web/agents#kind"), "error");
}

#[test]
fn the_rules_input_adds_checks_that_the_repository_cannot_turn_off() {
    let world = World::with(&[("CLAUDE.md", "---\nchecks:\n  checks: { disable: true }\n---\n")]);
    world.clone.write("../org/base.gate.md", NO_TODO);
    let result =
        world.open_pr(&[("a", "TODO\n")]).step().input("rules", world.clone.beside("org")).run().exits(1).result();
    assert_eq!(result.places(), ["a:1"]);
}

#[test]
fn shards_post_nothing_and_a_missing_one_keeps_the_gate_shut() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "one\n"), ("b", "TODO\n")]);
    let [one, two] =
        ["1/2", "2/2"].map(|part| pull.step().input("shard", part).run().result_file().display().to_string());
    assert_eq!(pull.gate(), "none");
    pull.step().input("publish", &one).run().exits(2);
    assert_contains(&pull.gate_text(), "error: there is no result of shard 2/2");
    pull.step().input("publish", format!("{one} {two}")).run().exits(1);
    assert_eq!((pull.gate().as_str(), pull.threads().len()), ("failure", 1));
}

#[test]
fn a_missing_group_of_advisory_checks_keeps_the_gate_shut_too() {
    let rules = [command("a", "group: api", "true"), command("b", "group: web", "true")].concat();
    let pull = World::with(&[(QUALITY_FILE, &rules)]).open_pr(&[("a", "one\n")]);
    assert_contains(&publish(&pull, &["web"]), "error: there is no result of the group `api`");
}

#[test]
fn a_pull_request_cannot_silence_an_imported_rule_with_its_own_comment() {
    let world = World::with(&[
        ("CLAUDE.md", "---\ntiercel: { import: ast-grep }\n---\n"),
        ("sgconfig.yml", "ruleDirs: [rules]\n"),
        ("rules/a.yml", "id: a\nlanguage: js\nseverity: error\nrule: { pattern: eval($A) }\n"),
        ("old.js", "// ast-grep-ignore\neval(1);\n"),
    ]);
    let pull =
        world.open_pr(&[("old.js", "// ast-grep-ignore\n  eval(1);\n"), ("new.js", "eval(3); // ast-grep-ignore\n")]);
    assert_eq!(pull.review().exits(1).result().places(), ["new.js:1"]);
}
