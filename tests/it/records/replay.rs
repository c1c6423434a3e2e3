use super::*;

const HITS: [&str; 3] = ["commits_hit", "findings", "commits_not_evaluated"];

fn commit_as(project: &Project, message: &str) {
    project.write("a", message).git(&["add", "a"]);
    project.git(&["commit", "-qm", message]);
}

/// The state of everything in the repository, its git folder included.
fn snapshot(project: &Project) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let files = walkdir::WalkDir::new(&project.root).sort_by_file_name().into_iter().flatten();
    files.map(|file| (file.path().into(), std::fs::read(file.path()).unwrap_or_default())).collect()
}

#[test]
fn it_equals_a_review_of_each_commit_and_writes_nothing() {
    let texts =
        ["TODO a\n", "TODO a\nb\n", "TODO c\nb\nTODO d\n", "b TODO # tiercel-ignore: checks#no-todo fine here\n"];
    let project = history(&format!("{NO_TODO}## small\nmax-lines: 2\n## log\npaths: a\nwith: LOG\n"), &texts);
    let before = snapshot(&project);
    let result = replay(&project, &["--last", "4"]);
    assert!(snapshot(&project) == before);
    assert_eq!((&result["schema"], &result["commits"], &result["partial"]), (&1.into(), &4.into(), &false.into()));
    assert_eq!(numbers(check(&result, "no-todo"), HITS), [2, 3, 0]);

    for back in 0..4 {
        let head = project.git(&["rev-parse", &format!("HEAD~{back}")]);
        let review = project.review(&["--base", &format!("{head}~"), "--head", &head, "--no-write"]);
        let shown = |finding: &Value| ["fingerprint", "path", "line", "message"].map(|name| finding[name].clone());
        let hits = result["checks"].as_array().unwrap().iter().flat_map(|check| check["hits"].as_array().unwrap());
        let replayed = hits.filter(|hit| hit["commit"] == head).flat_map(|hit| hit["findings"].as_array().unwrap());
        assert_eq!(
            replayed.map(shown).collect::<Vec<_>>(),
            review.findings("open").iter().map(shown).collect::<Vec<_>>()
        );
    }
}

#[test]
fn the_advice_goes_by_how_often_it_fires_and_what_the_team_fixed() {
    let rule = |word: &str| pattern(word, "", "regex", word);
    let mut texts: Vec<_> = (1..=3).map(|count| filler("stays", count)).collect();
    texts.extend(["mended 1\n", "", "mended 2\n", "", "rare\n", "rare\n\n"].map(|more| filler("stays", 3) + more));
    let project = history(
        &["stays", "mended", "rare", "never"].map(rule).concat(),
        &Vec::from_iter(texts.iter().map(String::as_str)),
    );
    let result = replay(&project, &[]);
    let advice = ["stays", "mended", "rare", "never"].map(|slug| check(&result, slug)["advice"].as_str().unwrap());
    assert_eq!(advice, ["advise-only", "fit-for-the-gate", "fit-for-the-gate", "never-fired"]);
    let shown = project.tiercel(&["replay", "--check", "stays"]).exits(0).stdout;
    assert_contains(&shown, "Would have stopped 3 of 10 commits.\n  3 findings: 3 still there.");
    assert_contains(&shown, "a:3: stays line 3 (still there)");
    assert_lacks(&shown, "rare");
}

#[test]
fn a_merge_is_one_change_and_its_message_stands_in_for_the_pull_request() {
    let checks = [
        NO_TODO,
        &pattern("title", "on: title\nunless: author:renovate[bot], branch:release/*", "regex", "^WIP$"),
        "## body\non: body\n### Require\n```regex\nwhy\n```\n## labels\non: labels\n### Require\n```regex\n.\n```\n",
        "## few\nmax-commits: 1\n## guests\nfor: outsiders\nmax-lines: 0\n",
    ];
    let project = history(&checks.concat(), &[]);
    for (branch, message) in [
        ("x", "Merge pull request #7 from me/x\n\nWIP"),
        ("y", "Merge branch 'y'"),
        ("z", "Merge pull request #8 from me/release/1\n\nWIP\n\nwhy"),
    ] {
        project.git(&["switch", "-qc", branch]);
        ["TODO\n", branch].iter().for_each(|text| commit_as(&project, text));
        project.git(&["switch", "-q", "main"]);
        project.git(&["merge", "-q", "--no-ff", "-m", message, branch]);
    }
    commit_as(&project, "WIP  (#9)");
    project.git(&["commit", "-qam", "WIP\n\nwhy", "--allow-empty", "--author", "renovate[bot] <bot@example.invalid>"]);
    project.write("a", "bot\n").git(&["commit", "-qa", "--amend", "--no-edit"]);

    let result = replay(&project, &["--last", "5"]);
    let figures =
        ["no-todo", "title", "body", "labels", "few", "guests"].map(|slug| numbers(check(&result, slug), HITS));
    assert_eq!(figures, [[0, 0, 0], [2, 2, 1], [1, 1, 2], [0, 0, 5], [3, 3, 0], [0, 0, 5]]);
    assert_eq!(check(&result, "labels")["advice"], "not-evaluated");
}

#[test]
fn commits_are_chosen_by_number_date_or_range() {
    let project = history(NO_TODO, &[]);
    for (year, text) in [(2020, "TODO\n"), (2021, "TODO\nb\n"), (2022, "b\n")] {
        project.write("a", text).git(&["add", "a"]);
        let mut commit = cleared("git");
        commit.args(["-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-qm", "Change"]);
        Run::of(commit.current_dir(&project.root).env("GIT_COMMITTER_DATE", format!("{year}-06-01T12:00:00Z")))
            .exits(0);
    }
    let chosen: [(&[&str], u64); 6] = [
        (&["--since", "2021-01-01"], 2),
        (&["--since", "2021-01-01T00:00:00Z", "--last", "1"], 1),
        (&["--since", "100 years ago"], 4),
        (&["HEAD~3..HEAD~1"], 2),
        (&["HEAD~1.."], 1),
        (&["HEAD~2"], 2),
    ];
    for (arguments, commits) in chosen {
        assert_eq!(replay(&project, arguments)["commits"], commits, "{arguments:?}");
    }
    // The fix is after the range.
    assert_eq!(check(&replay(&project, &["HEAD~3..HEAD~2"]), "no-todo")["later_fixed"], 1);
    assert_contains(&replay(&project, &[])["notes"].to_string(), "root commit");

    project.tiercel(&["replay", "HEAD..HEAD~1"]).refuses(&["is empty", "older commit first"]);
    project.tiercel(&["replay", "HEAD~1...HEAD"]).refuses(&["three dots"]);
    project.tiercel(&["replay", "mian..HEAD"]).refuses(&["did you mean `main`"]);
    project.tiercel(&["replay", "--since", "2023-01-01"]).refuses(&["no commit is that recent"]);
    assert_contains(&project.tiercel(&["replay", "--since", "01/02/2021"]).exits(2).stderr, "as in 2026-01-31");
    project.tiercel(&["replay", "--check", "no-tod"]).refuses(&["did you mean"]);
    Project::empty().tiercel(&["replay"]).refuses(&["no commit to replay"]);
}

#[test]
fn a_shallow_clone_gives_what_it_has_as_partial() {
    let project = history(NO_TODO, &["TODO a\n", "TODO a\nb\n", "TODO a\nb\nTODO c\n"]);
    let in_clone = |depth: &str| {
        let clone = project.beside(depth);
        project.git(&[
            "clone",
            "-q",
            "--depth",
            depth,
            &format!("file://{}", project.root.display()),
            clone.to_str().unwrap(),
        ]);
        project.write(clone.join(GATE_FILE), NO_TODO.to_owned() + &command("run", "", "git log --oneline"));
        json_of(&project, &[], &["-C", clone.to_str().unwrap(), "replay", "--commands"])
    };
    in_clone("1").refuses(&["shallow", "git fetch --unshallow"]);
    let result = in_clone("2").exits(0).json();
    assert_eq!((&result["commits"], &result["partial"]), (&1.into(), &true.into()));
    assert_eq!(["no-todo", "run"].map(|slug| numbers(check(&result, slug), HITS)), [[1, 1, 0], [0, 0, 0]]);
}

#[test]
fn commands_run_only_when_asked_and_on_each_commits_own_files() {
    let script = "test -f installed/tool; test ! -e litter; touch litter; git tag -f mine; ! grep -Hn BAD \"$@\"";
    let checks = command("lint", "paths: a", script) + &pattern("after", "paths: a\nneeds: lint", "regex", "good");
    let project = history(&checks, &["BAD\n", "good\n", "good\nBAD\n"]);
    project.write(".git/info/exclude", "installed/\n").write("installed/tool", "").write("a", "BAD\nBAD\nBAD\n");
    let result = replay(&project, &[]);
    assert_eq!(["lint", "after"].map(|slug| numbers(check(&result, slug), HITS)), [[0, 0, 3], [1, 1, 0]]);
    assert_eq!(check(&result, "lint")["advice"], "not-evaluated");

    let (before, temporary) = (snapshot(&project), project.beside("tmp"));
    std::fs::create_dir(&temporary).unwrap();
    let result =
        json_of(&project, &[("TMPDIR", temporary.to_str().unwrap())], &["replay", "--commands"]).exits(0).json();
    assert_eq!(
        numbers(check(&result, "lint"), ["commits_hit", "findings", "later_fixed", "still_there"]),
        [2, 2, 1, 1]
    );
    assert!(snapshot(&project) == before);
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
}

#[test]
fn an_interrupt_leaves_no_copy_and_no_program() {
    let project = history("", &["a\n"]);
    let (temporary, id_file) = (project.beside("tmp"), project.beside("id"));
    let script = format!("echo $$ >{0}.new; mv {0}.new {0}; exec sleep 600", id_file.display());
    project.write(GATE_FILE, command("slow", "", &script));
    std::fs::create_dir(&temporary).unwrap();
    let mut child = project.command(&["replay", "--commands"]).env("TMPDIR", &temporary).spawn().unwrap();
    wait_until(|| id_file.exists());
    Run::of(cleared("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    wait_until(|| has_ended(&id_file));
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
}

#[test]
fn judgments_share_one_budget_which_goes_to_the_newest_commits() {
    let project = history(&JUDGED.replacen('\n', "\npaths: a\n", 1), &["rude 1\n", "kind\n", "kind\nkinder\n"]);
    assert_eq!(numbers(check(&replay(&project, &[]), "kind-errors"), HITS), [0, 0, 3]);
    let model = ModelServer::replying(|prompt| flag_lines_with("rude", "checks#kind-errors", prompt));
    let with_model =
        |more: &[&str]| json_of(&project, &model.variables(), &[&["replay"], more].concat()).exits(0).json();
    assert_eq!((&with_model(&["--estimate"])["estimate"]["requests"], model.requests().len()), (&3.into(), 0));

    let result = with_model(&["--max-requests", "2"]);
    assert_eq!((numbers(check(&result, "kind-errors"), HITS), model.requests().len()), ([0, 0, 1], 2));
    assert_contains(&check(&result, "kind-errors")["not_evaluated_because"].to_string(), "budget");
    let result = with_model(&[]);
    assert_eq!(numbers(check(&result, "kind-errors"), ["commits_hit", "later_fixed", "commits_evaluated"]), [1, 1, 3]);
    assert_eq!(result["usage"]["cached"], 2);
}

#[test]
fn a_secret_in_history_is_masked_in_every_format() {
    let token = format!("ghp_{}", noise(1, 36));
    let project = history(NO_TODO, &[]);
    commit_as(&project, &format!("TODO use {token}\n"));
    for format in ["terminal", "json", "html"] {
        let shown = project.tiercel(&["replay", "--format", format]).exits(0).stdout;
        assert_contains(&shown, "TODO use");
        assert_lacks(&shown, &token[8..]);
    }
}

#[test]
fn a_commit_from_before_a_commands_script_is_not_evaluated() {
    let project = history(&command("lint", "paths: a", "sh tools/lint.sh"), &["fine\n"]);
    project.commit(&[("tools/lint.sh", "! grep -q BAD a\n"), ("a", "good\n")]).commit(&[("a", "BAD\n")]);
    let result = replay(&project, &["--commands"]);
    let lint = check(&result, "lint");
    assert_eq!(numbers(lint, ["commits_hit", "commits_evaluated", "commits_not_evaluated"]), [1, 2, 1]);
    assert_contains(&lint["not_evaluated_because"].to_string(), "`tools/lint.sh`");
    assert_contains(&project.tiercel(&["replay", "--commands"]).stdout, "1 of 4 commits, and was run on 2.");
}

#[test]
fn an_error_that_a_command_repeats_on_each_commit_counts_once_for_the_advice() {
    let mut texts: Vec<_> = (0..10).map(|count| format!("BAD one\n{}", filler("more", count))).collect();
    texts.extend(["", "BAD two\n"].map(|end| filler("more", 9) + end));
    let project =
        history(&command("lint", "paths: a", "! grep -Hn BAD a"), &Vec::from_iter(texts.iter().map(String::as_str)));
    let result = replay(&project, &["--commands"]);
    let lint = check(&result, "lint");
    assert_eq!((numbers(lint, ["later_fixed", "still_there"]), &lint["advice"]), ([10, 1], &"advise-only".into()));
}
