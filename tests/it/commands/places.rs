//! A place is right or absent.

use super::*;

/// The root and `web/` both have a `src/a.c`. The change adds a line to the one in `web/`, which `lint` objects to.
fn with_namesakes(settings: &str, script: &str) -> Project {
    let files = [
        (GATE_FILE, command("x", settings, script)),
        ("src/a.c", "1\n2\n".into()),
        ("web/src/a.c", "1\n".into()),
        ("web/lint", "! grep -Hn bad src/a.c".into()),
        ("lint-web", "cd web && sh lint".into()),
    ];
    let project = Project::with(&files.each_ref().map(|(path, text)| (*path, text.as_str())));
    project.write("web/src/a.c", "1\nbad\n");
    project
}

#[test]
fn a_path_starts_at_the_folder_that_the_command_ran_in() {
    for script in [
        "cd web && sh lint",
        "cd web\nsh lint",
        "(cd web; sh lint)",
        "sh -c 'cd web && sh lint'",
        "cd web && sh lint 2>&1 | cat",
    ] {
        assert_eq!(with_namesakes("scope: added", script).review(&[]).places(), ["web/src/a.c:2"], "{script}");
    }
    let in_a_task = "printf 'web lint: \\nweb lint: src/a.c:2: bad\\n'; exit 1";
    assert_eq!(with_namesakes("", in_a_task).review(&[]).places(), ["web/src/a.c:2"]);
}

#[test]
fn where_two_files_could_be_meant_none_is_named_and_the_finding_stays() {
    for settings in SCOPES.into_iter().chain([""]) {
        let project = with_namesakes(settings, "sh lint-web");
        let run = project.review(&[]).exits(1);
        assert_eq!((run.places(), messages(&run)), (vec!["-:0".into()], vec!["`src/a.c:2`: bad".into()]));
    }
    let old = with_namesakes("scope: added", "sh lint-web");
    old.commit(&[]).write("other", "").review(&["--base", "HEAD"]).exits(0);
}

#[test]
fn a_folder_that_is_changed_unseen_hides_nothing() {
    let project = with_namesakes("scope: added", "zorp");
    let path = project.install("zorp", "cd web && sh lint");
    project.review_with(&[("PATH", &path)], &[]).exits(1);
}

#[test]
fn a_containers_path_is_found_by_its_end() {
    let places =
        |settings, path: &str| with_namesakes(settings, &format!("echo '{path}:1: bad'; exit 1")).review(&[]).places();
    assert_eq!(places("", "/workspace/web/src/a.c"), ["web/src/a.c:1"]);
    assert_eq!(places("dir: web", "/zorp/src/a.c"), ["web/src/a.c:1"]);
    assert_eq!(places("", "/zorp/src/a.c"), ["-:0"]);
    assert_eq!(places("", "/zorp/node_modules/web/src/a.c"), ["-:0"]);
}
