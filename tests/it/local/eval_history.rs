//! `tiercel eval --history`: which past bugs become cases, and how a model is scored on them.

use serde_json::{Value, json};

use crate::support::*;

const OLD: &str = "def greet(name):\n    return name.title()\n";
const BUGGY: &str = "def last_page(items, size):\n    pages = count_everything(items) // size\n    \
                     remember_for_later(pages, items)\n    return pages\n";
const FAULT: &str = "count_everything(items) // size";
const MENDED: &str = "-(-count_everything(items) // size)";

/// Commits the files with a message, and returns the commit.
fn commit(project: &Project, message: &str, files: &[(&str, &str)]) -> String {
    for (path, text) in files {
        project.write(path, text);
    }
    project.git(&["add", "-A"]);
    project.git(&["commit", "-q", "--allow-empty", "-m", message]);
    project.git(&["rev-parse", "HEAD"])
}

/// A repository whose last commit, which is returned too, brings a bug into line 2 of `pages.py`.
fn with_bug() -> (Project, String) {
    let project = Project::empty();
    commit(&project, "Start", &[("app.py", OLD)]);
    let origin = commit(&project, "Count pages", &[("pages.py", BUGGY)]);
    (project, origin)
}

fn mend(project: &Project, message: &str, path: &str) -> String {
    commit(project, message, &[(path, &project.read(path).replace(FAULT, MENDED))])
}

fn eval(project: &Project, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
    Run::of(project.command(&["eval", "--history", "9"]).args(arguments).envs(variables.iter().copied()))
}

fn listed(project: &Project) -> Value {
    eval(project, &[], &["--format", "json"]).exits(0).json()
}

#[track_caller]
fn assert_left_out(project: &Project, reasons: Value) {
    let listed = listed(project);
    assert_eq!((&listed["cases"], &listed["left_out"]), (&json!([]), &reasons));
}

#[test]
fn a_fix_is_traced_through_a_rename_a_new_indentation_and_a_move() {
    let (project, origin) = with_bug();
    project.git(&["mv", "pages.py", "paging.py"]);
    commit(&project, "Rename", &[]);
    let indented = BUGGY.replace("    ", "  ");
    commit(&project, "Indent", &[("paging.py", &indented)]);
    commit(&project, "Gather", &[("paging.py", "SIZE = 1\n"), ("app.py", &format!("{OLD}\n{indented}"))]);
    let fix = mend(&project, "Fix the last page", "app.py");

    let listed = listed(&project);
    let case = json!({
        "fix": fix, "fix_subject": "Fix the last page", "origin": origin, "origin_subject": "Count pages",
        "parent": project.git(&["rev-parse", &format!("{origin}^")]), "traced_by": "blame",
        "changed_files": 1, "changed_lines": 4, "faulty_lines": [{ "path": "pages.py", "start": 2, "end": 2 }],
    });
    assert_eq!((&listed["schema"], &listed["cases"]), (&json!(1), &json!([case])));
    let text = eval(&project, &[], &[]).exits(0).stdout;
    for part in
        ["faulty  pages.py:2\n", "1 case in the last 6 commits", "of the 9 asked for", "name one with `--model`"]
    {
        assert_contains(&text, part);
    }
}

#[test]
fn a_message_that_names_the_origin_wins_over_blame() {
    for wording in ["Fixes: HASH (\"Shrink\")", "This is a regression in HASH.", "A regression from #12."] {
        let (project, _) = with_bug();
        let origin = commit(&project, "Shrink (#12)", &[("app.py", "SIZE = 7\n")]);
        commit(&project, "Explain", &[("pages.py", &format!("# Pages.\n{BUGGY}"))]);
        mend(&project, &format!("Round up\n\n{}", wording.replace("HASH", &origin[..10])), "pages.py");
        let case = &listed(&project)["cases"][0];
        assert_eq!((&case["origin"], &case["traced_by"]), (&json!(origin), &json!("message")), "{wording}");
        assert_eq!(case["faulty_lines"], json!([{ "path": "pages.py", "start": 2, "end": 2 }]));
    }
}

#[test]
fn an_insertion_counts_only_inside_a_function_that_one_commit_wrote() {
    let guarded = |text: &str| text.replace("    pages =", "    if not size:\n        return 0\n    pages =");
    let (project, origin) = with_bug();
    commit(&project, "Fix a crash", &[("pages.py", &guarded(BUGGY))]);
    let case = &listed(&project)["cases"][0];
    assert_eq!((&case["origin"], &case["traced_by"]), (&json!(origin), &json!("neighbours")));
    assert_eq!(case["faulty_lines"], json!([{ "path": "pages.py", "start": 1, "end": 2 }]));

    let (project, _) = with_bug();
    let edited = BUGGY.replace("size):", "size=10):");
    commit(&project, "Give a default", &[("pages.py", &edited)]);
    commit(&project, "Fix a crash", &[("pages.py", &guarded(&edited))]);
    commit(
        &project,
        "Fix paging",
        &[("pages.py", &format!("{}\ndef first_page():\n    return 1\n", guarded(&edited)))],
    );
    assert_left_out(&project, json!({ "unclear_insertion": 2 }));
}

#[test]
fn what_only_calls_itself_a_fix_is_left_out() {
    let (project, _) = with_bug();
    let upkeep = ["Fix a typo", "docs: fix paging", "Fix flaky tests", "Fix lint", "fix(ci): pages", "fix(deps): x"];
    let features = ["Add paging\n\nFixes #3", "fix: allow any size", "fix!: count from one"];
    for (number, message) in upkeep.into_iter().chain(features).enumerate() {
        commit(&project, message, &[("pages.py", &BUGGY.replace("// size", &format!("// size + {number}")))]);
    }
    let script = "export function f(a: string) {\n  throw new Error('no such page here');\n}\n";
    commit(&project, "More", &[("pages.py", BUGGY), ("a.ts", script), ("tests/a.py", OLD)]);
    for (path, from, to) in [
        ("pages.py", "size):", "size: int) -> int:"),
        ("pages.py", "    return", "    # Done.\n    return"),
        ("pages.py", "def ", "import os\ndef "),
        ("pages.py", "(pages, items)", "(\n        pages,\n        items,\n    )"),
        ("a.ts", "string", "number"),
        ("a.ts", "no such page here", "there is no such page"),
        ("tests/a.py", "title", "upper"),
    ] {
        commit(&project, "Fix paging", &[(path, &project.read(path).replace(from, to))]);
    }
    commit(&project, "Fix everything", &[("app.py", &(0..50).map(|it| format!("x{it} = 1\n")).collect::<String>())]);
    assert_left_out(&project, json!({ "upkeep": 6, "feature": 3, "no_code": 7, "large_fix": 1 }));
}

#[test]
fn a_doubtful_origin_is_left_out() {
    let large = filler("data", 1001);
    let wrapped = BUGGY.replace(FAULT, &format!("(\n        {FAULT})")).replace("pages = (", "total = (");
    let renamed = BUGGY.replace("pages", "total");
    type Files<'a> = &'a [(&'a str, &'a str)];
    let histories: [(&str, &[Files<'_>]); 4] = [
        ("root_origin", &[&[("pages.py", BUGGY)]]),
        ("large_origin", &[&[], &[("pages.py", BUGGY), ("data.txt", &large)]]),
        ("older_code", &[&[], &[("pages.py", BUGGY)], &[("pages.py", &renamed)]]),
        ("older_code", &[&[], &[("pages.py", BUGGY)], &[("pages.py", &wrapped)]]),
    ];
    for (reason, commits) in histories {
        let project = Project::empty();
        for files in commits {
            project.commit(files);
        }
        commit(&project, "Fix paging", &[("pages.py", &project.read("pages.py").replace("(items) //", "(items) /"))]);
        assert_left_out(&project, json!({ reason: 1 }));
    }

    let reworked = BUGGY.replace(FAULT, "divmod(len(items), size)[0]");
    for (subject, mended, is_blamed) in [
        ("Rework", "divmod(len(items), size)[0] + 1", false),
        ("Rework", "ceiling(items.total, size)", false),
        ("Rework", FAULT, true),
        ("Fix the count", FAULT, false),
    ] {
        let (project, _) = with_bug();
        let rework = commit(&project, subject, &[("pages.py", &reworked)]);
        commit(&project, "Fix paging", &[("pages.py", &BUGGY.replace(FAULT, mended))]);
        assert_eq!(listed(&project)["cases"][0]["origin"] == rework, is_blamed, "{subject}: {mended}");
    }

    let (project, _) = with_bug();
    commit(&project, "Count from one", &[("pages.py", &BUGGY.replace("return pages", "return pages + 1"))]);
    commit(&project, "Fix paging", &[("pages.py", &BUGGY.replace(FAULT, MENDED))]);
    assert_left_out(&project, json!({ "several_origins": 1 }));
}

#[test]
fn a_merge_is_passed_over_and_an_origin_counts_once() {
    let (project, origin) = with_bug();
    commit(&project, "Fix the result", &[("pages.py", &BUGGY.replace("return pages", "return pages or 1"))]);
    project.git(&["switch", "-qc", "mend"]);
    let fix = mend(&project, "Fix the last page", "pages.py");
    project.git(&["switch", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "-m", "Fix the last page (#2)", "mend"]);
    let listed = listed(&project);
    assert_eq!((&listed["cases"][0]["fix"], &listed["cases"][0]["origin"]), (&json!(fix), &json!(origin)));
    assert_eq!((&listed["merges"], &listed["left_out"]), (&json!(1), &json!({ "same_origin": 1 })));
    assert_contains(&eval(&project, &[], &[]).stdout, "Passed over 1 merge;");
}

#[test]
fn what_cannot_give_cases_says_why() {
    let project = Project::empty();
    eval(&project, &[], &[]).refuses(&["has no commits yet"]);
    project.tiercel(&["eval", "--history", "0"]).refuses(&["asks for no cases"]);
    eval(&project, &[], &["cases.yaml"]).refuses(&["neither a file of cases nor `--only`"]);

    let (project, _) = with_bug();
    let reviewer = Reviewer::finding(&[]);
    assert_contains(&eval(&project, &[], &[]).exits(0).stdout, "There is nothing to score here");
    assert_contains(&eval(&project, &reviewer.server.variables(), &[]).exits(2).stdout, "0 sound cases");

    mend(&project, "Fix the last page", "pages.py");
    project.git(&["clone", "-q", "--depth", "2", &format!("file://{}", project.root.display()), "../shallow"]);
    let text = eval(&project, &[], &["-C", "../shallow"]).exits(0).stdout;
    assert_contains(&text, "1  the origin is beyond this shallow clone");
    assert_contains(&text, "git fetch --unshallow");
}

#[test]
fn a_bug_is_caught_by_a_comment_at_its_lines_and_a_failed_review_counts_neither_way() {
    let project = Project::with(&[("app.py", OLD)]);
    let more: String = (0..9).map(|number| format!("x{number} = {number}\n")).collect();
    commit(&project, "Count pages", &[("pages.py", &format!("{BUGGY}{more}"))]);
    mend(&project, "Fix the last page", "pages.py");
    let reviewer = Reviewer::finding(&[]);
    let score = || eval(&project, &reviewer.server.variables(), &["--format", "json"]);
    for (kind, place, status, comments) in [
        ("medium correctness", "pages.py:5", "caught", 1),
        ("medium correctness", "pages.py:6", "missed", 1),
        ("low correctness", "pages.py:2", "noted", 0),
    ] {
        reviewer.finds(&[claim(kind, place, "A partial page is lost.")]);
        let scores = score().exits(0).json();
        let review = &scores["cases"][0]["review"];
        assert_eq!((&review["status"], &review["comments"]), (&json!(status), &json!(comments)));
        assert_eq!((&scores["totals"][status], &scores["totals"]["usage"]), (&json!(1), &review["usage"]));
        assert!(review["usage"]["input_tokens"].as_u64().unwrap() > 0);
    }
    let text = eval(&project, &reviewer.server.variables(), &[]).stdout;
    assert_contains(&text, "> A partial page is lost.");
    assert_contains(&text, "Caught 0 of 1; 1 only noted, 0 missed.");

    let mut elsewhere = claim("medium correctness", "pages.py:12", "A partial page is lost.");
    elsewhere["other_places"] = json!(["pages.py:2"]);
    reviewer.finds(&[elsewhere]);
    assert_eq!(score().json()["totals"]["caught"], 1);

    reviewer.says("");
    let totals = &score().exits(2).json()["totals"];
    assert_eq!(json!([totals["caught"], totals["missed"], totals["failed"]]), json!([0, 0, 1]));
    project.write("CLAUDE.md", "---\ntiercel: { exclude: [pages.py] }\n---\n");
    assert_contains(&score().exits(2).stdout, "`exclude` hides the faulty lines");
}

#[test]
fn the_review_sees_nothing_later_runs_nothing_and_writes_nothing() {
    let project = Project::empty();
    let check = command("marker", "", &format!("touch {}", project.beside("ran").display()));
    commit(&project, "Start", &[("app.py", OLD), (".claude/checks/a.gate.md", &check)]);
    commit(&project, "Count pages", &[("pages.py", BUGGY)]);
    project.write("app.py", "def count_everything(items):\n    return HINDSIGHT\n");
    commit(&project, "Helper of HINDSIGHT", &[]);
    mend(&project, "Fix the last page, with HINDSIGHT", "pages.py");
    project.write("notes.py", "last_page(HINDSIGHT)\n");
    let state = || (project.git(&["status", "--short", "--ignored"]), project.git(&["count-objects"]));
    let before = state();

    let lookups = json!({ "lookups": [
        { "tool": "read", "argument": "app.py" },
        { "tool": "read", "argument": "notes.py" },
        { "tool": "search", "argument": "last_page" },
    ] });
    let server = ModelServer::replying(move |prompt| match prompt.contains("name.title()") {
        true => json!({ "findings": [], "verdict": "APPROVED" }).to_string(),
        false => lookups.to_string(),
    });
    eval(&project, &server.variables(), &[]).exits(0);
    let prompts = server.prompts().concat();
    for part in ["Count pages", FAULT, "name.title()"] {
        assert_contains(&prompts, part);
    }

    let script = r#"while [ $# -gt 0 ]; do [ "$1" = -o ] && file=$2; shift; done
        { cat; env; cat ./*.py; git log --all -p; git cat-file --batch-all-objects --batch; } > "$HOME/seen"
        echo '{"findings":[],"verdict":"APPROVED"}' > "$file""#;
    let (path, root) = (project.install("codex", script), project.root.to_str().unwrap());
    eval(&project, &[("PATH", &path), ("TIERCEL_MODEL", "codex"), ("OLDPWD", root), ("PWD", root)], &[]).exits(0);
    let seen = String::from_utf8_lossy(&std::fs::read(project.home.join("seen")).unwrap()).into_owned();
    assert_contains(&seen, FAULT);
    for later in ["HINDSIGHT", MENDED, root] {
        assert_lacks(&prompts, later);
        assert_lacks(&seen, later);
    }
    assert_eq!(state(), before);
    assert!(!project.beside("ran").exists() && !project.root.join(".git/tiercel").exists());
}
