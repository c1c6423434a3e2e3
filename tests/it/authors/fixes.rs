use super::*;
use crate::support::github::Fault;

const RENAME: &str = "## rename\n### Pattern\n```regex\nold\n```\n### Fix\n```\nnew\n```\n";

#[test]
fn a_formatter_is_suggested_and_committed_on_the_changed_lines_only() {
    let file = |first: &str, last: &str| format!("old  one\n{first}\nold  two\n{}{last}\n", filler("a", 10));
    for script in [PRINTS_DIFF, NAMES_FILES, SAYS_NOTHING] {
        let world = World::with(&[(GATE_FILE, &formatter(script)), ("a.txt", &file("x", "y"))]);
        let pull = world.open_pr(&[("a.txt", &file("new  x", "new   y")), ("b.txt", "b  b\nfine\nc  c\n")]);
        // The base moves on, so the checkout's lines are not the head's.
        world.push_to_main(&[("a.txt", &file("x", "y").replace("a line 5\n", "a line 5\nmain  line\n"))]);
        let run = pull.review().exits(1);
        assert_eq!(git(&run.workspace, &["status", "--porcelain", "*.txt"]), "");
        let expected = [("a.txt", file("new x", "new y")), ("b.txt", "b b\nfine\nc c\n".into())];
        for (path, text) in &expected {
            assert_eq!(with_suggestions(&pull, path), *text, "{script}");
        }
        let threads = pull.threads().len();
        pull.review();
        assert_eq!(pull.threads().len(), threads);

        let before = pull.head();
        pull.comment("writer", "/tiercel fix");
        assert_eq!(git(&world.bare, &["rev-parse", &format!("{}^", pull.head())]), before, "{}", answer(&pull));
        for (path, text) in &expected {
            assert_eq!(file_at(&pull, &pull.head(), path), *text, "{script}");
        }
        assert_contains(&answer(&pull), "Every required check");
        assert_contains(&pull.gate_text(), "pending: Fixes are committed");
    }
}

#[test]
fn a_fix_that_cannot_stand_alone_is_offered_whole() {
    let check = command("sorted", "paths: *.txt", "sort -c \"$@\" 2>/dev/null")
        + "### Fix\n```sh\nfor f; do sort -o $f $f; done\n```\n";
    let lines = "b\nc\nd\ne\nf\ng\nh\ni\n";
    let pull = World::with(&[(GATE_FILE, &check), ("a.txt", lines)]).open_pr(&[("a.txt", &format!("{lines}a\n"))]);
    pull.review().exits(1);
    // Suggesting the deletion without the insertion would lose the line.
    assert_lacks(&pull.threads()[0].body, "```suggestion");
    pull.comment("writer", "/tiercel fix");
    assert_eq!(file_at(&pull, &pull.head(), "a.txt"), format!("a\n{lines}"));
}

#[test]
fn each_hunk_gets_its_suggestion_and_a_later_fault_a_fresh_one() {
    let file = |line: &str| (0..5).map(|part| filler(&format!("p{part}"), 9) + line).collect::<String>();
    let pull = World::with(&[(GATE_FILE, &formatter(NAMES_FILES)), ("a.txt", &file(""))])
        .open_pr(&[("a.txt", &file("x  x\n"))]);
    pull.review();
    assert_eq!((with_suggestions(&pull, "a.txt"), pull.threads().len()), (file("x x\n"), 5));
    // Those that are left are not posted again, although their lines have moved.
    pull.push(&[("a.txt", &format!("top\n{}", file("x  x\n").replacen("  ", " ", 2)))]).review();
    assert_eq!(pull.threads().len(), 5);
    pull.push(&[("a.txt", &(file("x x\n") + "y  y\n"))]).review();
    pull.review();
    assert_eq!(pull.threads().len(), 6);
    assert_contains(&pull.threads()[5].body, "```suggestion\ny y\n```");
    pull.push(&[("a.txt", &file("x x\n"))]).review();
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("success", vec![true; 6]));
}

#[test]
fn old_lines_are_fixed_under_scope_file_and_else_the_reply_says_that_they_are_left() {
    for (scope, old) in [("scope: file", "old one"), ("", "old  one")] {
        let check = formatter(NAMES_FILES).replacen("\n", &format!("\n{scope}\n"), 1).replace("\n\npaths", "\npaths");
        let pull =
            World::with(&[(GATE_FILE, &check), ("a.txt", "old  one\n")]).open_pr(&[("a.txt", "old  one\nb  b\n")]);
        pull.review();
        assert_eq!(answer(pull.comment("writer", "/tiercel fix")).contains("may still fail"), scope.is_empty());
        assert_eq!(file_at(&pull, &pull.head(), "a.txt"), format!("{old}\nb b\n"));
    }
}

#[test]
fn a_script_that_empties_a_file_gives_no_fix() {
    let check = command("format", "paths: *.txt", NAMES_FILES) + "### Fix\n```sh\n: >\"$1\"\n```\n";
    let run = Project::with(&[(GATE_FILE, &check)]).write("a.txt", "a  a\n").review(&[]).exits(1);
    assert!(run.findings("open")[0]["fix"].is_null());
}

#[test]
fn two_requests_in_one_comment_are_one_commit() {
    let pull = World::with(&[(GATE_FILE, RENAME)]).open_pr(&[("a", "old 1\nold 2\nold 3\n")]);
    pull.review();
    pull.comment("writer", "/tiercel fix F1\n/tiercel fix F3");
    assert_eq!((file_at(&pull, &pull.head(), "a").as_str(), pull.answers().len()), ("new 1\nold 2\nnew 3\n", 1));
}

#[test]
fn a_shared_thread_has_one_suggestion_for_all_of_its_matches() {
    let pull = World::with(&[(GATE_FILE, RENAME)]).open_pr(&[("a", "old old\nkeep\r\nold\n\nan old one\nold")]);
    pull.review();
    assert_eq!(pull.threads().len(), 1);
    assert_contains(&pull.threads()[0].body, "```suggestion\nnew new\nkeep\nnew\n\nan new one\nnew\n```");
    pull.reply(&pull.threads()[0], "writer", "/tiercel fix");
    assert_eq!(file_at(&pull, &pull.head(), "a"), "new new\nkeep\r\nnew\n\nan new one\nnew");
    assert_eq!(pull.review().exits(0).outputs["verdict"], "pass");
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("success", vec![true]));
}

#[test]
fn fix_takes_ids_spares_waived_findings_and_keeps_the_mode() {
    let pull = World::with(&[(GATE_FILE, &[RENAME, NO_TODO].concat())]).open_pr(&[]);
    pull.force_push(|clone| {
        clone.write("a", "\u{FEFF}old 1\nold 2\nold 3\nTODO\n");
        cleared("chmod").arg("+x").arg(clone.root.join("a")).status().unwrap();
        clone.commit(&[]);
    });
    pull.review();
    pull.comment("writer", &justify("F2")).comment("writer", "/tiercel fix F3");
    assert_eq!(file_at(&pull, &pull.head(), "a"), "\u{FEFF}old 1\nold 2\nnew 3\nTODO\n");
    assert_contains(&answer(pull.comment("writer", "/tiercel fix")), "the branch has moved");
    pull.review();
    pull.comment("writer", "/tiercel fix");
    assert_eq!(file_at(&pull, &pull.head(), "a"), "\u{FEFF}new 1\nold 2\nnew 3\nTODO\n");
    assert_contains(&answer(&pull), "No fix is ready for F4.");
    assert!(git(&pull.world.bare, &["ls-tree", &pull.head(), "a"]).starts_with("100755"));
}

#[test]
fn fix_is_refused_without_access_or_with_an_unknown_name_and_done_once() {
    let pull = World::with(&[(GATE_FILE, RENAME)]).open_pr(&[("a", "old\n")]);
    pull.review();
    let head = pull.head();
    assert_contains(&answer(pull.comment("outsider", "/tiercel fix")), "takes write access");
    assert_contains(&answer(pull.comment("writer", "/tiercel fix F7")), "no finding F7");
    assert_contains(&answer(pull.comment("writer", "/tiercel fix 1")), "`1` is no list of findings or checks");
    assert_eq!(pull.head(), head);

    pull.comment("writer", "/tiercel fix");
    let id = pull.comments().iter().rfind(|comment| comment.author == "writer").unwrap().id;
    pull_branch(&pull);
    pull.push(&[("a", "old again\n")]).review();
    let (head, answers) = (pull.head(), pull.answers().len());
    pull.comment_event("created", id, false, "/tiercel fix", None).run().exits(0);
    assert_eq!((pull.head(), pull.answers().len()), (head, answers));
}

#[test]
fn fix_never_overwrites_a_push() {
    for request in ["POST git/trees", "PATCH git/refs"] {
        let pull = World::with(&[(GATE_FILE, RENAME)]).open_pr(&[("a", "old\n")]);
        pull.review();
        let racer = pull.clone();
        pull.world.github.inject(request, 0, Fault::Meanwhile(Box::new(move || _ = racer.push(&[("b", "mine\n")]))));
        assert_contains(&answer(pull.comment("writer", "/tiercel fix")), "the branch has moved");
        assert_eq!([file_at(&pull, &pull.head(), "a"), file_at(&pull, &pull.head(), "b")], ["old\n", "mine\n"]);
    }
}

#[test]
fn the_job_that_commits_runs_no_command_even_with_the_head_checked_out() {
    let world = World::with(&[]);
    let log = world.clone.beside("ran");
    let check = formatter(NAMES_FILES).replace("for f;", &format!("echo >>{}; for f;", log.display()));
    let pull = world.push_to_main(&[(GATE_FILE, &check)]).open_pr(&[("a.txt", "a  a\n")]);
    let evaluated = pull.step().input("publish", "false").run();
    pull.step().input("publish", evaluated.result_file()).run();
    std::fs::remove_file(&log).unwrap();
    pull.write_comment("writer", None, "/tiercel fix", Some(&pull.head())).run().exits(0);
    assert_eq!((file_at(&pull, &pull.head(), "a.txt").as_str(), log.exists()), ("a a\n", false));
}

#[test]
fn a_fork_gets_a_patch_that_git_applies_and_no_suggestion_from_its_own_run() {
    let world = World::with(&[(GATE_FILE, &(formatter(NAMES_FILES) + RENAME))]);
    let pull = world.open_pr_by("outsider", &[("a.txt", "a  a\n```\nold\n")]);
    let own_run = pull.review();
    pull.after("pull_request").input("publish", own_run.result_file()).run();
    assert_eq!(with_suggestions(&pull, "a.txt"), "a  a\n```\nnew\n");
    let head = pull.head();
    let reply = answer(pull.comment("outsider", "/tiercel fix"));
    assert_eq!(pull.head(), head);
    assert_contains(&reply, "read them first");
    let patch = reply.split("````diff\n").nth(1).unwrap().split("````").next().unwrap();
    world.clone.write("../patch", patch).git(&["apply", "../patch"]);
    assert_eq!(world.clone.read("a.txt"), "a a\n```\nnew\n");
}

#[test]
fn a_token_that_may_not_commit_gives_the_patch() {
    let pull = World::with(&[(GATE_FILE, RENAME)]).open_pr(&[("a", "old\n")]);
    pull.review();
    let token = github::Token { read_only: vec!["contents"], ..github::Token::default() };
    pull.write_comment("writer", None, "/tiercel fix", None).token(token).run().exits(0);
    assert_contains(&answer(&pull), "without `contents: write`");
    assert_contains(&answer(&pull), "-old\n+new\n");
}

#[test]
fn no_suggestion_or_patch_repeats_a_secret() {
    let token = format!("ghp_{}", noise(1, 36));
    let world = World::with(&[(GATE_FILE, &(formatter(NAMES_FILES) + RENAME))]);
    let text = format!("old  1\nold\nkey  {token}\nold\nold  2\n");
    let fork = world.open_pr_by("outsider", &[("a.txt", &text)]);
    fork.after("pull_request").input("publish", fork.review().result_file()).run();
    assert_contains(&answer(fork.comment("writer", "/tiercel fix")), "would show a secret");
    let own = world.open_pr(&[("a.txt", &text)]);
    assert_lacks(&own.review().result().stdout, &token);
    for comment in [fork.comments(), own.comments()].concat() {
        assert_lacks(&comment.body, &token);
    }
}

#[test]
fn a_models_suggestion_is_committed_only_by_name() {
    let finding = serde_json::json!([{ "check": "checks#kind-errors", "path": "a", "line": 1, "quote": "bad input",
        "message": "Say what to do.", "suggestion": "pass a number" }]);
    let model = ModelServer::finding(finding);
    let pull = World::with(&[(GATE_FILE, JUDGED)]).open_pr(&[("a", "bad input\n")]);
    pull.step().env(&model.variables()).run().exits(1);
    assert_contains(&answer(pull.comment("writer", "/tiercel fix")), "name it: `/tiercel fix F1`");
    pull.comment("writer", "/tiercel fix F1");
    assert_eq!(file_at(&pull, &pull.head(), "a"), "pass a number\n");
}

#[test]
fn a_fix_that_breaks_changes_no_verdict_and_leaves_the_working_tree_alone() {
    let check = command("format", "paths: *.txt", NAMES_FILES) + "### Fix\n```sh\nrm \"$@\"\nno-such-program\n```\n";
    let project = Project::with(&[(GATE_FILE, &check)]);
    let run = project.write("a.txt", "a  a\n").review(&[]).exits(1);
    assert_contains(&run.warnings(), "its fix could not be worked out");
    assert_eq!(project.read("a.txt"), "a  a\n");
}

/// Random edits of random files. What should come out follows from which lines the test has changed.
#[test]
fn random_changes_get_their_own_lines_formatted_and_no_others() {
    for seed in 0..std::env::var("FORMAT_SEEDS").map_or(3, |seeds| seeds.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let ending = random.choice(["\n", "\n", "\r\n"]).unwrap();
        let script = random.choice([PRINTS_DIFF, NAMES_FILES, SAYS_NOTHING]).unwrap();
        let [mut base, mut head, mut fixed] = [const { String::new() }; 3];
        for number in 0..random.usize(1..40) {
            let line = format!("é{number}{}x{ending}", " ".repeat(random.usize(1..3)));
            match random.u8(..6) {
                0 => base += &line,
                1 | 2 => (head, fixed) = (head + &line, fixed + &line.replace("  ", " ")),
                _ => (base, head, fixed) = (base + &line, head + &line, fixed + &line),
            }
        }
        (head, fixed) = (format!("{head}last  line{ending}"), format!("{fixed}last line{ending}"));
        let pull = World::with(&[(GATE_FILE, &formatter(script)), ("a.txt", &base)]).open_pr(&[("a.txt", &head)]);
        pull.review().exits(1);
        if pull.threads().iter().all(|thread| !thread.body.contains("with no suggestion")) {
            assert_eq!(with_suggestions(&pull, "a.txt"), fixed, "seed {seed}");
        }
        pull.comment("writer", "/tiercel fix");
        assert_eq!(file_at(&pull, &pull.head(), "a.txt"), fixed, "seed {seed}: {}", answer(&pull));
    }
}
