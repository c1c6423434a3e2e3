//! A change that would break the rules is an error now, and a repair can always pass.

use super::*;

const WEB_FILE: &str = "web/.claude/checks/web.gate.md";
const BREAKS: &str = "after this change is merged, the rules will not load";

fn config(yaml: &str) -> String {
    format!("---\n{yaml}\n---\n")
}

fn passing(name: &str, settings: &str) -> String {
    command(name, settings, "true")
}

#[test]
fn a_change_that_would_break_the_rules_is_an_error_that_names_the_way_out() {
    let rules = passing("build", "") + &passing("test", "needs: build");
    let world = World::with(&[
        (GATE_FILE, &rules),
        (".claude/checks/lone.gate.md", &passing("lone", "")),
        (WEB_FILE, &passing("web", "needs: checks#lone")),
        ("sgconfig.yml", "ruleDirs: [none]\n"),
    ]);
    for (path, text, fault) in [
        (GATE_FILE, rules.replace("## build", "## compile"), "needs `build`, which is no check"),
        (GATE_FILE, rules.replace("## build\n", "## build\nneeds: test"), "circle"),
        ("CLAUDE.md", config("checks: { checks: { tier: { build: polish } } }"), "runs later"),
        ("CLAUDE.md", config("tiercel: { limits: { check-file: 20 } }"), "is larger than"),
        ("CLAUDE.md", config("tiercel: { import: [ast-grep] }"), "hold no rule"),
        (".claude/checks/lone.gate.md", passing("other", ""), "web.gate.md:1"),
    ] {
        let pull = world.open_pr(&[(path, &text)]);
        pull.review().run.refuses(&[BREAKS, fault, "Mend it in this change"]);
        assert_eq!(pull.gate(), "error");
    }

    let pull = world.open_pr(&[]);
    pull.force_push(|clone| {
        clone.git(&["mv", ".claude/checks/lone.gate.md", ".claude/checks/lone.md"]);
        clone.commit(&[]);
    });
    pull.review().run.refuses(&[BREAKS, "runs later"]);
    world.clone.review(&[]).refuses(&["web.gate.md:1", "runs later"]);
    pull.push(&[(WEB_FILE, &passing("web", ""))]).review().exits(0);
}

#[test]
fn the_rules_after_the_merge_hold_what_the_base_has_gained_since() {
    let rules = [passing("build", ""), passing("a", ""), passing("b", "")].concat();
    let world = World::with(&[(GATE_FILE, &rules)]);
    let renaming = world.open_pr(&[(GATE_FILE, &rules.replace("## build", "## compile"))]);
    let needing = world.open_pr(&[(GATE_FILE, &rules.replace("## build\n", "## build\nneeds: later"))]);
    world.push_to_main(&[(GATE_FILE, &[&rules, &*passing("later", ""), &passing("last", "needs: build")].concat())]);
    renaming.review().run.refuses(&[BREAKS, "`checks#last` needs `build`", "merge the base branch in first"]);
    needing.review().exits(0);
}

#[test]
fn configuration_that_a_change_leaves_stale_gets_its_warning_before_the_merge() {
    let world = World::with(&[
        (QUALITY_FILE, NO_TODO),
        ("CLAUDE.md", &config("checks: { checks: { tier: { no-todo: gate } } }")),
    ]);
    let pull = world.open_pr(&[(QUALITY_FILE, &pattern("no-chores", "", "regex", "^chore"))]);
    assert_contains(&pull.review().exits(0).result().warnings(), "`checks` has no check or severity `no-todo`");
}

/// On a base where `path` is `broken`, an ordinary change is an error and the repair passes. A repair that comes with
/// `weakened` rules is still blocked by the sound check that it violates.
#[track_caller]
fn assert_repairable(others: &[(&str, &str)], path: &str, [broken, repaired, weakened]: [&str; 3]) {
    let world = World::with(&[others, &[(path, broken)]].concat());
    let pull = world.open_pr(&[("a", "fine\n")]);
    pull.review().run.refuses(&["a pull request that repairs it can pass"]);
    pull.push(&[(path, repaired)]).review().exits(0);
    assert_contains(&pull.summary().body, "used the pull request's repair");
    assert_eq!(pull.push(&[(path, weakened), ("a", "TODO\n")]).review().exits(1).result().places(), ["a:1"]);
}

#[test]
#[ignore = "slow"]
fn a_broken_check_gives_way_to_its_repair_and_its_neighbours_do_not() {
    let sound = pattern("no-todo", "paths: /a", "regex", "TODO");
    for (broken, repaired) in [
        (pattern("x", "", "regex", "("), pattern("x", "", "regex", "^never")),
        (passing("x", "needs: gone"), passing("x", "")),
        (passing("x", "needs: y") + &passing("y", "needs: x"), passing("x", "needs: y") + &passing("y", "")),
        (command("x", "needs: gone", "false"), String::new()),
    ] {
        assert_repairable(&[], GATE_FILE, [&(broken + &sound), &format!("{repaired}{sound}"), &repaired]);
    }
}

#[test]
fn a_need_that_the_repair_brings_back_runs_first() {
    let needing = command("test", "needs: build", "test -f ../built");
    let pull = World::with(&[(GATE_FILE, &needing)])
        .open_pr(&[(GATE_FILE, &(needing.clone() + &command("build", "", "touch ../built")))]);
    assert_eq!(pull.review().exits(0).result().outcome("checks#test"), "pass");
}

#[test]
fn a_file_that_is_too_large_or_has_broken_front_matter_keeps_its_checks() {
    let front = "---\npaths: [/a]\n---\n";
    let sound = format!("{front}{NO_TODO}");
    assert_repairable(&[], GATE_FILE, [&sound.replace("/a]", "/a"), &sound, front]);
    let limit = config("tiercel: { limits: { check-file: 200 } }");
    assert_repairable(&[("CLAUDE.md", &limit)], GATE_FILE, [&(sound.clone() + &"\n".repeat(200)), &sound, front]);
}

#[test]
fn broken_configuration_gives_way_only_where_it_is_broken() {
    let others = [(QUALITY_FILE, NO_TODO), (".claude/skills/old/CHECKS.gate.md", &command("red", "", "false"))];
    let repaired = "tiercel:\n  fail-on: quality\nchecks:\n  old: { disable: true }";
    let weakened = repaired.replace("quality", "never\n  exclude: [a]") + "\n  checks: { disable: true }";
    for broken in [
        repaired.replace("disable:", "disabled:"),
        repaired.replace(" }", ""),
        repaired.replace("{ disable: true }", "off"),
    ] {
        assert_repairable(&others, "CLAUDE.md", [&config(&broken), &config(repaired), &config(&weakened)]);
    }
}

#[test]
fn a_broken_folder_holds_up_only_the_changes_to_it() {
    let broken = pattern("x", "", "regex", "(");
    let world = World::with(&[(WEB_FILE, &broken), ("api/.claude/checks/api.md", &broken)]);
    let run = world.open_pr(&[(WEB_FILE, &passing("x", ""))]).review().exits(0).result();
    assert_contains(&run.warnings(), "api/.claude/checks/api.md:5");
    world.open_pr(&[("api/a", "a\n")]).review().run.refuses(&["api.md:5"]);
}

#[test]
fn a_group_can_be_renamed_along_with_the_workflow() {
    let world = World::with(&[(GATE_FILE, &command("x", "group: web", "test ! -f bad"))]);
    let pull = world.open_pr(&[(GATE_FILE, &passing("x", "group: site"))]);
    pull.step().env(&[("INPUT_GROUP", "web")]).run().run.refuses(&[BREAKS, "no check is in the group `web`"]);
    let outcome = |pull: &Pull| {
        pull.step().env(&[("INPUT_GROUP", "site"), ("INPUT_PUBLISH", "false")]).run().result().outcome("checks#x")
    };
    assert_eq!(outcome(&pull), "pass");
    assert_eq!(outcome(pull.push(&[("bad", "")])), "fail");
}
