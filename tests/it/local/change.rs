use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::*;

fn files(run: &Run) -> Vec<String> {
    let describe = |file: &serde_json::Value| {
        let names = [&file["status"], &file["old_path"], &file["path"]];
        names.iter().filter_map(|name| name.as_str()).collect::<Vec<_>>().join(" ")
    };
    run.json()["files"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn the_change_runs_from_the_merge_base_to_what_was_asked_for() {
    let project = Project::with(&[
        (GATE_FILE, &format!("---\npaths: ['*.txt']\n---\n{NO_TODO}")),
        ("old.txt", "TODO\n"),
        (".gitignore", "ignored.txt\n"),
    ]);
    let fork = project.git(&["rev-parse", "HEAD"]);
    project.git(&["switch", "-q", "main"]);
    project.commit(&[("old.txt", "done on main\n"), ("main.txt", "TODO\n")]).git(&["switch", "-q", "feature"]);
    project.commit(&[("committed.txt", "TODO\n")]).write("staged.txt", "TODO\n").git(&["add", "staged.txt"]);
    project.write("staged.txt", "unstaged\nTODO\n").write("untracked.txt", "TODO\n").write("ignored.txt", "TODO\n");

    let run = project.review(&[]).exits(1);
    assert_eq!(run.places(), ["committed.txt:1", "staged.txt:2", "untracked.txt:1"]);
    assert_eq!(run.json()["base"], fork);
    let places = |arguments: &[&str]| project.review(arguments).places();
    assert_eq!(places(&["--staged"]), ["staged.txt:1"]);
    assert_eq!(places(&["--head", "HEAD"]), ["committed.txt:1"]);
    assert_eq!(places(&["--base", "feature", "--head", "main"]), ["main.txt:1"]);
    assert_eq!(places(&["--all"]), ["committed.txt:1", "old.txt:1", "staged.txt:2", "untracked.txt:1"]);
    assert_eq!(places(&["--all", "--head", "main"]), ["main.txt:1"]);
}

#[test]
fn a_repository_without_a_commit_is_reviewed_from_a_subfolder() {
    let project = Project::empty();
    project.write("src/a.js", "debugger;\n");
    assert_eq!(project.review(&["-C", "src"]).exits(1).places(), ["src/a.js:1"]);
    assert!(project.root.join(".claude/reviews/FINDINGS.1.md").is_file());
}

#[test]
fn a_renamed_file_matches_by_either_name_and_is_new_to_paths_it_moves_into() {
    let content = |label| filler(label, 20) + "TODO old\n";
    let rules = format!("---\npaths: [src/**]\n---\n{NO_TODO}");
    let project = Project::with(&[
        (GATE_FILE, &rules),
        ("src/stay", &content("a")),
        ("lib/in", &content("b")),
        ("src/out", &content("c")),
        ("src/gone", "TODO\n"),
    ]);
    for (old, new) in [("src/stay", "src/stayed"), ("lib/in", "src/in"), ("src/out", "lib/out")] {
        std::fs::rename(project.root.join(old), project.root.join(new)).unwrap();
    }
    std::fs::remove_file(project.root.join("src/gone")).unwrap();
    project.write("lib/out", content("c") + "TODO new\n");

    for arguments in [&[][..], &["--head", "HEAD"]] {
        let run = project.review(arguments);
        assert_eq!(
            files(&run),
            ["renamed src/out lib/out", "deleted src/gone", "renamed lib/in src/in", "renamed src/stay src/stayed"]
        );
        assert_eq!(run.places(), ["lib/out:22", "src/in:21"]);
        project.commit(&[]);
    }
}

#[test]
fn changed_files_and_added_lines_agree_with_git_on_random_changes() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = Project::empty();
        project.write(GATE_FILE, pattern("every-line", "", "regex", "^"));
        let line = |random: &mut fastrand::Rng| {
            if random.u8(..4) == 0 { "}\n".into() } else { format!("{}\n", noise(random.u64(..), random.usize(1..90))) }
        };
        let originals: Vec<Vec<String>> =
            (0..12).map(|_| (0..random.usize(1..40)).map(|_| line(&mut random)).collect()).collect();
        for (index, lines) in originals.iter().enumerate() {
            project.write(format!("f{index}"), lines.concat());
        }
        project.commit(&[]);
        for (index, mut lines) in originals.into_iter().enumerate() {
            for _ in 0..random.usize(..lines.len()) {
                let at = random.usize(..lines.len());
                let replacement: Vec<_> =
                    (0..random.usize(usize::from(lines.len() == 1)..3)).map(|_| line(&mut random)).collect();
                lines.splice(at..=at, replacement);
            }
            std::fs::remove_file(project.root.join(format!("f{index}"))).unwrap();
            project.write(format!("{}{index}", random.choice(["f", "g"]).unwrap()), lines.concat());
        }
        let run = project.commit(&[]).review(&["--base", "HEAD~", "--head", "HEAD"]);

        let status = |line: &str| {
            let word = ["added", "deleted", "modified", "renamed"]["ADMR".find(&line[..1]).unwrap()];
            format!("{word} {}", line.split_once('\t').unwrap().1.replace('\t', " "))
        };
        let mut expected: Vec<_> =
            project.git(&["diff", "--name-status", "-M", "HEAD~", "HEAD"]).lines().map(status).collect();
        expected.sort_by_key(|line| line.rsplit(' ').next().unwrap().to_owned());
        assert_eq!(files(&run), expected, "seed {seed}");

        let (mut added, mut path, mut number) = (Vec::new(), "", 0);
        let diff = project.git(&["diff", "-M", "HEAD~", "HEAD"]);
        for line in diff.lines() {
            if let Some(name) = line.strip_prefix("+++ ") {
                path = name.trim_start_matches("b/");
            } else if line.starts_with("@@") {
                number = line.split('+').nth(1).unwrap().split([',', ' ']).next().unwrap().parse().unwrap();
            } else if line.starts_with(['+', ' ']) {
                added.extend(line.starts_with('+').then(|| format!("{path}:{number}")));
                number += 1;
            }
        }
        assert_eq!(run.places(), added, "seed {seed}");
    }
}

#[test]
fn odd_files_are_read_for_what_they_are() {
    let project = Project::with(&[(GATE_FILE, NO_TODO), ("mode", "TODO\n")]);
    project.write(project.beside("outside"), "TODO\n").symlink("link", project.beside("outside"));
    project
        .write(".gitattributes", "marked binary\n")
        .write("marked", "TODO\n")
        .write("image.png", b"\x89PNG\0\0TODO\n");
    project.write("nul.js", "// \0\nTODO\n").write("crlf", "a\r\nTODO").write("latin1", b"caf\xe9\nTODO\n");
    project.write("utf16", "\u{FEFF}a\nTODO\n".encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    for name in [&b"-dash"[..], b"a \"b\"", b"new\nline", b"not\xffutf8"] {
        project.write(OsStr::from_bytes(name), "TODO\n");
    }
    project.git(&["add", "-A"]);
    project.git(&["update-index", "--chmod=+x", "mode"]);
    project.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},module", "1".repeat(40))]);
    project.git(&["commit", "-qm", "Odd"]);

    let expected = [
        "-dash:1",
        "a \"b\":1",
        "crlf:2",
        "latin1:2",
        "marked:1",
        "new\nline:1",
        "not\\xffutf8:1",
        "nul.js:2",
        "utf16:2",
    ];
    assert_eq!(project.review(&["--head", "HEAD"]).places(), expected);
    assert_eq!(project.review(&[]).places(), expected);
}

#[test]
fn converted_line_endings_and_sparse_checkouts_are_no_change() {
    let project = Project::with(&[(GATE_FILE, NO_TODO), ("a/a.txt", "TODO old\n"), ("b/b.txt", "b\n")]);
    project.git(&["config", "core.autocrlf", "true"]);
    project.git(&["sparse-checkout", "set", "a", ".claude"]);
    let run = project.write("a/a.txt", "TODO old\r\nTODO new\r\n").review(&[]);
    assert_eq!((files(&run), run.places()), (vec!["modified a/a.txt".into()], vec!["a/a.txt:2".into()]));
}

#[test]
fn a_partial_clone_gets_its_missing_blobs_from_git() {
    let project = Project::with(&[(GATE_FILE, NO_TODO), ("a", &filler("a", 20))]);
    project.git(&["mv", "a", "b"]);
    project.commit(&[("b", &(filler("a", 20) + "TODO\n"))]).git(&["config", "uploadpack.allowFilter", "true"]);
    project.git(&["clone", "-q", "--filter=blob:none", &format!("file://{}", project.root.display()), "../partial"]);
    let run = project.review(&["-C", "../partial", "--base", "origin/main"]).exits(1);
    assert_eq!((files(&run), run.places()), (vec!["renamed a b".into()], vec!["b:21".into()]));
}

#[test]
fn a_pre_commit_hook_sees_what_the_commit_will_hold() {
    let project = Project::with(&[(GATE_FILE, NO_TODO), ("a", "a\n")]);
    let hook = format!(
        "#!/bin/sh\n'{}' review --staged --no-write --format json >../hook.json\ntrue\n",
        env!("CARGO_BIN_EXE_tiercel")
    );
    project.write(".git/hooks/pre-commit", hook).write("a", "TODO\n");
    std::fs::set_permissions(
        project.root.join(".git/hooks/pre-commit"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    project.git(&["commit", "-qam", "Not staged first"]);
    assert_contains(&project.read("../hook.json"), "\"verdict\": \"blocked\"");
}

#[test]
fn a_file_past_the_limit_is_named_and_never_a_pass() {
    let limit = "---\ntiercel: { limits: { source-file: 10 KB } }\nchecks: { starter: { disable: true } }\n---\n";
    let project = Project::with(&[(QUALITY_FILE, NO_TODO), ("CLAUDE.md", limit)]);
    project.write("big.bin", vec![0; 50_000]);
    assert_contains(
        &project.review(&[]).exits(0).outcome("checks#no-todo"),
        "skipped: No changed file in its paths has text",
    );
    project.write("big.txt", filler("a", 5000)).write("small.txt", "fine\n");
    assert_contains(&project.review(&[]).exits(0).outcome("checks#no-todo"), "skipped: `big.txt` is larger than 10 KB");
    assert_contains(&project.review(&["--fail-on", "quality"]).exits(2).outcome("checks#no-todo"), "error: `big.txt`");
    assert_eq!(
        project.write("small.txt", "TODO\n").review(&["--fail-on", "quality"]).exits(1).places(),
        ["small.txt:1"]
    );
}
