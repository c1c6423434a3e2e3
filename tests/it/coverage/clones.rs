//! Every kind of clone gives a plain clone's result: a reftable, missing trees or blobs, a sparse or split index.

use serde_json::{Value, json};

use super::*;

/// The options of `git clone` for each kind, and a command to run afterwards. The first is a plain clone.
const KINDS: [(&[&str], &[&str]); 6] = [
    (&[], &["status"]),
    (&["--ref-format=reftable", "--filter=tree:1"], &["status"]),
    (&["--filter=tree:0"], &["status"]),
    (&["--filter=blob:none"], &["update-index", "--split-index"]),
    (&["--filter=blob:none", "--sparse"], &["sparse-checkout", "set", "src"]),
    (&["--filter=tree:0", "--sparse", "--ref-format=reftable"], &["sparse-checkout", "set", "--sparse-index", "src"]),
];

/// The base's files: a pattern with a fix, a command that is compared with the base, and one that rewrites a file.
fn base() -> Vec<(&'static str, String)> {
    let checks = [
        format!("{NO_TODO}### Fix\n```\nDONE\n```\n"),
        command("lint", "scope: new\npaths: src/**", "! grep -Hn bad src/lint.txt"),
        command("format", "paths: src/**", "echo tidy > src/format.txt"),
    ];
    vec![
        (GATE_FILE, checks.concat()),
        ("src/lint.txt", "bad old\n".into()),
        ("src/format.txt", "tidy\n".into()),
        ("lib/deep/old", filler("lib", 20)),
        ("lib/deep/kept", "TODO old\n".into()),
    ]
}

/// Commits the change: an edited rename outside the sparse checkout, and something for each check.
fn change(project: &Project) {
    rename(project, "lib/deep/old", "lib/deep/new");
    project.write("lib/deep/new", filler("lib", 20) + "TODO\n");
    project.commit(&[("src/lint.txt", "bad old\nbad new\n"), ("src/format.txt", "untidy\n"), ("src/a", "TODO\n")]);
}

/// What has to be the same in every clone.
fn essence(run: &Run) -> Value {
    let json = run.json();
    json!([json["verdict"], json["files"], json["findings"], json["warnings"], json["notices"]])
}

fn sorted_places(run: &Run) -> Vec<String> {
    let mut places = run.places();
    places.sort();
    places
}

const PLACES: [&str; 4] = ["lib/deep/new:21", "src/a:1", "src/format.txt:1", "src/lint.txt:2"];

/// A clone of `origin` with `feature` checked out.
fn clone_of(origin: &Project, (options, then): (&[&str], &[&str])) -> Project {
    let clone = Project::empty();
    std::fs::remove_dir_all(&clone.root).unwrap();
    let address = format!("file://{}", origin.root.display());
    git(&clone.home, &[&["clone", "-q", "-b", "feature"], options, &[&address, "../repo"]].concat());
    clone.git(then);
    clone
}

fn origin() -> Project {
    let files = base();
    let origin = Project::with(&files.iter().map(|(path, text)| (*path, &**text)).collect::<Vec<_>>());
    change(&origin);
    origin.git(&["switch", "-q", "main"]);
    origin.commit(&[("later/file", "on main\n")]).git(&["config", "uploadpack.allowFilter", "true"]);
    origin
}

#[test]
#[ignore = "slow"]
fn a_local_review_is_the_same_in_each() {
    let origin = origin();
    let ways: [&[&str]; 3] = [&[], &["--staged", "--base", "origin/main"], &["--head", "feature", "--base", "HEAD~1"]];
    let review = |kind| {
        let clone = clone_of(&origin, kind);
        let results = ways.map(|way| {
            let run = clone.review(way).exits(1);
            assert_eq!(sorted_places(&run), PLACES, "{kind:?} {way:?}");
            clone.git(&["checkout", "-q", "--", "src"]);
            essence(&run)
        });
        clone.review(&["--fix", "--check", "checks#no-todo"]);
        assert_eq!(clone.read("src/a"), "DONE\n", "{kind:?}");
        results
    };
    let plain = review(KINDS[0]);
    KINDS[1..].iter().for_each(|kind| assert_eq!(review(*kind), plain, "{kind:?}"));
}

#[test]
fn a_workflows_review_is_the_same_in_each() {
    let files = base();
    let world = World::with(&files.iter().map(|(path, text)| (*path, &**text)).collect::<Vec<_>>());
    let pull = world.open_pr(&[]);
    pull.force_push(change);
    world.push_to_main(&[("later/file", "on main\n")]);
    let merge = pull.merge_commit();
    git(&world.bare, &["update-ref", "refs/heads/merge", &merge]);
    git(&world.bare, &["config", "uploadpack.allowFilter", "true"]);
    let review = |(options, then): (&[&str], &[&str])| {
        let step = world.step("pull_request", pull.payload("synchronize"), None).input("publish", "false");
        let address = format!("file://{}", world.bare.display());
        git(&step.workspace, &[&["clone", "-q", "--depth=1", "-b", "merge"], options, &[&address, "."]].concat());
        git(&step.workspace, then);
        git(&step.workspace, &["checkout", "-q", "--detach"]);
        // From here on, whatever is missing takes the job's token.
        git(&step.workspace, &["remote", "set-url", "origin", &world.github.clone_url()]);
        let result = step.run().exits(1).result();
        assert_eq!(sorted_places(&result), PLACES, "{options:?}");
        essence(&result)
    };
    let plain = review(KINDS[0]);
    KINDS[1..].iter().for_each(|kind| assert_eq!(review(*kind), plain, "{kind:?}"));
}

#[test]
fn missing_blobs_are_fetched_together_and_a_remote_that_is_gone_is_named() {
    let names: Vec<_> = (0..20).map(|number| format!("lib/{number}")).collect();
    let origin = Project::with(&names.iter().map(|name| (&**name, &**name)).collect::<Vec<_>>());
    origin.commit(&names.iter().map(|name| (&**name, "new\n")).collect::<Vec<_>>());
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let (near, far) = (clone_of(&origin, KINDS[2]), clone_of(&origin, KINDS[2]));
    let packs = || {
        std::fs::read_dir(near.root.join(".git/objects/pack"))
            .unwrap()
            .filter(|file| file.as_ref().unwrap().path().extension().unwrap() == "pack")
            .count()
    };
    let before = packs();
    near.review(&["--base", "origin/main"]).exits(0);
    assert_eq!(packs(), before + 2);

    far.git(&["remote", "set-url", "origin", far.beside("gone").to_str().unwrap()]);
    far.review(&["--base", "origin/main"]).refuses(&["check that the remote can be reached"]);
}

#[test]
fn a_reftables_ledger_follows_a_rename_and_ends_with_its_branch() {
    let project = Project::empty();
    project.git(&["refs", "migrate", "--ref-format=reftable"]);
    project.commit(&[(GATE_FILE, NO_TODO)]).git(&["switch", "-qc", "first"]);
    project.commit(&[("a", "TODO\n")]).review(&[]).exits(1);
    project.tiercel(&["ledger", "justify", "F1", "tracked in PROJ-482 for the next release"]).exits(0);
    project.git(&["branch", "-m", "second"]);
    project.review(&[]).exits(0);
    // Without its oldest steps, a reflog does not say that this is another branch.
    project.git(&["reflog", "expire", "--expire=all", "second"]);
    project.commit(&[]).review(&[]).exits(0);

    let commit = project.git(&["rev-parse", "HEAD"]);
    project.git(&["switch", "-q", "main"]);
    project.git(&["branch", "-qD", "second"]);
    project.git(&["switch", "-qc", "second", &commit]);
    project.review(&[]).exits(1);
    project.review(&["--base", "mian"]).refuses(&["did you mean `main`?"]);
}

#[test]
fn a_reftable_is_set_up_before_its_first_commit_and_needs_git() {
    let project = Project::empty();
    project.git(&["refs", "migrate", "--ref-format=reftable"]);
    project.tiercel(&["init"]).exits(0);
    assert_eq!(places_of(&project.write("a", token(1)).review(&[]).exits(1), TOKENS), ["a:1"]);
    project.review_with(&[("PATH", "/nowhere")], &[]).refuses(&["reftable", "git 2.45"]);
}

#[test]
fn a_reftables_linked_worktree_submodule_and_stopped_revert_are_understood() {
    let origin = Project::with(&[("a", "a\n")]);
    let project = Project::empty();
    project.git(&["refs", "migrate", "--ref-format=reftable"]);
    let address = origin.root.to_str().unwrap();
    project.git(&["clone", "-q", "--ref-format=reftable", address, "module"]);
    project.git(&["submodule", "add", "-q", address, "module"]);
    project.commit(&[(GATE_FILE, NO_TODO)]).git(&["switch", "-qc", "feature"]);
    let run = project.commit(&[("a", "TODO\n")]).review(&[]).exits(1);
    assert_eq!(run.json()["files"], json!([{ "path": "a", "status": "added" }]));
    git(&project.root.join("module"), &["commit", "-q", "--allow-empty", "-m", "Move on"]);
    assert_eq!(project.review(&[]).json()["files"][1], json!({ "path": "module", "status": "modified" }));

    project.git(&["worktree", "add", "-q", "-b", "other", "../other", "main"]);
    std::fs::write(project.beside("other/b"), "TODO\n").unwrap();
    assert_eq!(project.review(&["-C", "../other"]).exits(1).places(), ["b:1"]);

    project.git(&["revert", "--no-commit", "HEAD"]);
    let run = project.review(&["--fix"]);
    assert_contains(&(run.stdout + &run.stderr), "a revert is in progress");
}
