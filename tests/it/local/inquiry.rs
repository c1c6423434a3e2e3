//! What the model is shown, what it may look up, and how its findings are tested.

use serde_json::{Value, json};

use crate::support::*;

const ID: &str = "checks#kind-errors";

fn project() -> Project {
    let project = Project::with(&[(GATE_FILE, JUDGED), ("lib/help.txt", "def helper\n")]);
    project.write("a", "first bad\nsecond bad\n");
    project
}

fn lookups(asked: &[(&str, &str)]) -> String {
    json!({ "findings": [], "lookups": asked.iter().map(|(tool, argument)| json!({ "tool": tool, "argument": argument })).collect::<Value>() }).to_string()
}

#[test]
fn a_change_is_shown_inside_its_function_and_under_its_class() {
    let body = |name: &str, lines| (0..lines).map(|line| format!("        {name}_{line} = 1\n")).collect::<String>();
    let source = |last: &str| {
        format!(
            "class Cart:\n    def other(self):\n{}\n    def total(self):\n{}        {last}\n",
            body("far", 30),
            body("near", 40)
        )
    };
    let project = Project::with(&[
        (GATE_FILE, &format!("{JUDGED}### Incorrect\n```py\nraise Terse()\n```\n")),
        ("a.py", &source("return 1")),
    ]);
    let model = ModelServer::replying(|_| verdict(&[]));
    project.write("a.py", source("return 2")).review_with(&model.variables(), &[]).exits(0);
    let prompt = &model.prompts()[0];
    for part in [
        "raise Terse()",
        "   1   class Cart:\n...\n  34       def total(self):\n",
        "  75 -         return 1\n  75 +         return 2\n",
    ] {
        assert_contains(prompt, part);
    }
    assert_lacks(prompt, "far_");
}

#[test]
fn a_check_about_the_whole_change_sees_the_list_of_changed_files() {
    let project = Project::with(&[(GATE_FILE, "## rollback\npaths: up/**\nA migration comes with a rollback.\n")]);
    let model = ModelServer::replying(|prompt| {
        verdict(&[("checks#rollback", "up/1.sql", "ALTER")][..usize::from(!prompt.contains("down/1.sql (added)"))])
    });
    project.write("up/1.sql", "ALTER\n").review_with(&model.variables(), &[]).exits(1);
    project.write("down/1.sql", "UNDO\n").review_with(&model.variables(), &[]).exits(0);
}

#[test]
fn lookups_reach_the_reviewed_commit_and_nothing_else() {
    let project = project();
    let (outside, token) = (project.beside("outside"), format!("ghp_{}", noise(1, 36)));
    project.git(&["switch", "-q", "main"]);
    project
        .write(&outside, "private\n")
        .symlink("link", &outside)
        .write("token", &token)
        .git(&["add", "link", "token"]);
    project.git(&["commit", "-qm", "More"]);
    project.git(&["switch", "-qC", "feature"]);
    project.commit(&[]).write("lib/help.txt", "private edit\n").write("untracked", "private\n");
    let absolute = outside.to_str().unwrap().to_owned();
    let model = ModelServer::replying(move |prompt| match prompt.matches("# Result of a lookup").count() {
        0 => lookups(&[("read", "./lib/help.txt"), ("search", "helper"), ("list", "lib"), ("changes", "")]),
        4 => lookups(&[("read", "../outside"), ("read", &absolute), ("read", "link"), ("read", ".git/config")]),
        8 => lookups(&[("read", "untracked"), ("search", "rivate"), ("read", "token"), ("search", "ghp_")]),
        _ => verdict(&[]),
    });
    project.review_with(&model.variables(), &["--head", "HEAD"]).exits(0);
    let last = model.prompts().pop().unwrap();
    for part in [
        "   1   def helper",
        "lib/help.txt\n   1 > def helper",
        "list lib\nlib/help.txt\n",
        "changes\na (added)",
        "search ghp_\nNothing was found.",
    ] {
        assert_contains(&last, part);
    }
    for part in ["private", "[core]", &token] {
        assert_lacks(&last, part);
    }
}

#[test]
fn a_verdict_that_rested_on_an_empty_search_is_asked_again_once_it_finds_something() {
    let project = project();
    project.write(GATE_FILE, format!("---\npaths: [a]\n---\n{JUDGED}"));
    let model = ModelServer::replying(|prompt| {
        match (prompt.contains("# Result of a lookup"), prompt.contains("Nothing was found")) {
            (false, _) => lookups(&[("search", "test_first")]),
            (true, missing) => verdict(&[(ID, "a", "first bad")][..usize::from(missing)]),
        }
    });
    let requests =
        |code| project.review_with(&model.variables(), &[]).exits(code).json()["usage"]["model_requests"].clone();
    assert_eq!([requests(1), requests(1)], [3, 0]);
    project.write("spec", "test_first\n");
    // The answer to the new result, and a second opinion on the blocker that it lets go.
    assert_eq!(requests(0), 2);
}

#[test]
fn a_model_that_never_stops_looking_things_up_gives_no_pass() {
    let model = ModelServer::replying(|prompt| lookups(&[("search", &prompt.len().to_string())]));
    assert_contains(&project().review_with(&model.variables(), &[]).exits(2).outcome(ID), "kept asking for lookups");
    assert_eq!(model.prompts().len(), 5);

    let plain = ModelServer::start(|request| {
        (200, completion(&verdict(&[("invented", "", "")][..usize::from(request.to_string().contains("lookups"))])))
    });
    project().review_with(&plain.variables(), &["--lookup-rounds", "0"]).exits(0);
}

#[test]
fn only_what_would_block_gets_a_second_opinion_and_only_what_stands_is_reported() {
    let with_second = |second: String| {
        ModelServer::replying(move |prompt| {
            if prompt.contains("# Second opinion") {
                second.clone()
            } else {
                verdict(&[(ID, "a", "first bad"), (ID, "a", "second bad")])
            }
        })
    };
    let model = with_second(verdict(&[(ID, "a", "second")]));
    let run = project().review_with(&model.variables(), &[]).exits(1);
    assert_eq!(run.places(), ["a:2"]);
    assert_contains(&run.warnings(), "a second opinion refuted 1 finding in `a`");
    assert_eq!(project().review_with(&model.variables(), &["--fail-on", "never"]).places().len(), 2);
    assert_eq!(model.prompts().len(), 3);

    assert_eq!(project().review_with(&with_second(verdict(&[])).variables(), &[]).exits(0).outcome(ID), "pass");
    for unusable in ["No comment".to_owned(), verdict(&[(ID, "a", "invented")])] {
        let run = project().review_with(&with_second(unusable).variables(), &[]).exits(1);
        assert_eq!(run.places(), ["a:1", "a:2"]);
        assert_contains(&run.warnings(), "stands without a clear second opinion");
    }
}

#[test]
fn a_reply_made_only_of_inventions_is_asked_for_once_more() {
    let model = ModelServer::replying(|prompt| {
        verdict(&[(ID, "a", if prompt.contains("could not be used") { "first bad" } else { "invented" })])
    });
    assert_eq!(project().review_with(&model.variables(), &["--fail-on", "never"]).places(), ["a:1"]);

    // `b` is in the change, but not in this check's paths.
    let stubborn = ModelServer::replying(|_| verdict(&[(ID, "b", "real text")]));
    let project = project();
    project.write(GATE_FILE, format!("---\npaths: [a]\n---\n{JUDGED}")).write("b", "real text\n");
    assert_eq!(
        (project.review_with(&stubborn.variables(), &[]).exits(2).places().len(), stubborn.prompts().len()),
        (0, 2)
    );
}

#[test]
fn a_prompt_that_is_too_long_is_split_until_it_fits() {
    let model = ModelServer::start(|request| match prompt_of(request) {
        prompt if prompt.len() > 3000 => {
            (400, json!({ "error": { "code": "context_length_exceeded", "message": "Too long" } }))
        }
        prompt => {
            (200, completion(&verdict(&[(ID, "a", "row line 400")][..usize::from(prompt.contains("row line 400"))])))
        }
    });
    let project = project();
    assert_eq!(
        project.write("a", filler("row", 400)).review_with(&model.variables(), &[]).exits(1).places(),
        ["a:400"]
    );
    let fitting: String = model.prompts().into_iter().filter(|prompt| prompt.len() <= 3000).collect();
    assert!((1..=400).all(|line| fitting.contains(&format!("+ row line {line}\n"))));
    assert_contains(
        &project.write("a", "x".repeat(4000)).review_with(&model.variables(), &[]).exits(2).outcome(ID),
        "Too long",
    );
}
