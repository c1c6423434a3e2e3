//! A folder that has checks of its own, and moves.

use super::*;

fn rules(dir: &str) -> String {
    command("test", dir, "sh test.sh")
        + &command("lint", &format!("{dir}\nscope: new"), "! grep -Hn bad app")
        + &pattern("no-todo", dir, "regex", "TODO new|TODO old")
}

fn files(rules: (&'static str, &str)) -> Vec<(&'static str, String)> {
    let app = format!("bad\nTODO old\n{}", filler("app", 9));
    let own = [("web/test.sh", "grep -q good state\n"), ("web/state", "good\n"), ("web/app", &app), rules];
    own.map(|(path, text)| (path, text.to_owned())).into()
}

fn borrowed<'a>(files: &'a [(&'static str, String)]) -> Vec<(&'a str, &'a str)> {
    files.iter().map(|(path, text)| (*path, text.as_str())).collect()
}

fn outcomes(run: &Run, namespace: &str) -> [String; 3] {
    ["test", "lint", "no-todo"].map(|name| run.outcome(&format!("{namespace}#{name}")))
}

#[test]
fn the_bases_checks_follow_their_folder_in_a_pull_request() {
    let nested = ("web/.claude/checks/web.gate.md", rules(""), "web/checks");
    for (path, text, namespace) in [(GATE_FILE, rules("dir: web"), "checks"), nested] {
        let pull = World::with(&borrowed(&files((path, &text)))).open_pr(&[("README", "moving\n")]);
        pull.force_push(|clone| {
            rename(clone, "web", "site");
            clone.commit(&[("site/state", "broken\n"), ("site/new", "TODO new\n")]);
        });
        let result = pull.review().exits(1).result();
        assert_eq!(outcomes(&result, namespace), ["fail", "pass", "fail"]);
        assert_contains(&notices(&result), "`web/` has moved to `site/`");
        pull.push(&[("site/state", "good\n"), ("site/new", "done\n")]).review().exits(0);
    }
}

#[test]
fn a_pull_request_that_still_has_the_old_name_is_checked_under_the_new() {
    let world = World::with(&borrowed(&files((GATE_FILE, &rules("dir: web")))));
    let pull = world.open_pr(&[("web/state", "TODO new\n")]);
    world.on_main(|clone| {
        rename(clone, "web", "site");
        clone.commit(&[(GATE_FILE, &rules("dir: site"))]);
    });
    assert_eq!(outcomes(&pull.review().exits(1).result(), "checks"), ["fail", "pass", "fail"]);
}

#[test]
fn rules_that_move_with_their_folder_find_no_old_fault_new() {
    let project = Project::with(&borrowed(&files(("web/.claude/checks/web.gate.md", &rules("")))));
    rename(&project, "web", "apps/site");
    assert_eq!(outcomes(&project.review(&[]).exits(0), "apps/site/checks"), ["pass", "pass", "pass"]);

    // As `mv web/* site` leaves it.
    rename(&project, "apps/site/.claude", "web/.claude");
    let run = project.write("apps/site/state", "broken\n").review(&[]).exits(1);
    assert_eq!(outcomes(&run, "web/checks"), ["fail", "pass", "pass"]);
}

#[test]
fn a_folder_that_is_scattered_is_named_and_one_that_is_deleted_is_not() {
    let project = Project::with(&borrowed(&files((GATE_FILE, &rules("dir: web")))));
    for (name, folder) in [("test.sh", "one"), ("state", "two"), ("app", "three")] {
        rename(&project, &format!("web/{name}"), &format!("{folder}/{name}"));
    }
    std::fs::remove_dir(project.root.join("web")).unwrap();
    assert_contains(&project.review(&[]).exits(2).outcome("checks#test"), "error: Its folder `web/` is gone");
    project.write(GATE_FILE, command("test", "", "grep -q good two/state")).review(&[]).exits(0);

    project.write(GATE_FILE, rules("dir: web"));
    ["one", "two"].iter().for_each(|folder| std::fs::remove_dir_all(project.root.join(folder)).unwrap());
    assert_contains(&project.review(&[]).exits(0).outcome("checks#test"), "skipped");
}
