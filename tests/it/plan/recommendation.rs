use super::*;

const REASON: &str = "the next phase covers this, see PROJ-482";

/// A model's reply with an issue of each priority and category, on the lines that hold `quote`.
pub fn reply(claims: &[(&str, &str, &str)]) -> String {
    let issue = |(priority, category, quote): &(&str, &str, &str)| json!({ "priority": priority, "category": category, "quote": quote, "line": 1, "description": "A pitfall." });
    json!({ "issues": claims.iter().map(issue).collect::<Vec<_>>() }).to_string()
}

#[test]
fn the_json_has_its_shape_and_says_what_no_model_judged() {
    let run = criticise(
        &Project::empty(),
        &sound()
            .replacen("- [ ] The suite passes", "", 1)
            .replace("src/two.rs`", "src/two.rs`\n- [ ] Update `src/gone.rs`"),
        &[],
        &[],
    );
    insta::assert_snapshot!(run.exits(1).stdout);
}

#[test]
fn the_terminal_shows_each_issue_on_its_line() {
    let project = Project::with(&[
        ("src/store.rs", "pub fn load() {}\n"),
        ("src/main.rs", "fn main() {\n    store::load();\n}\n"),
    ]);
    project.write(PLAN, plan(&["Add a `path` parameter to `load()`", "Update `src/main.rs`\nThe format is TBD"]));
    insta::assert_snapshot!(project.tiercel(&["plan", PLAN]).exits(1).stdout);
}

#[test]
fn the_first_rule_that_matches_decides() {
    let (one, two) = ("src/one.rs", "src/two.rs");
    let cases: [(&[_], bool, &str); 8] = [
        (&[("P0", "sequencing", one)], false, "ESCALATE"),
        (&[("P0", "sequencing", one)], true, "ESCALATE"),
        (&[("HIGH", "sequencing", one)], false, "REVISE"),
        (&[("HIGH", "sequencing", one), ("LOW", "completeness", two)], true, "APPROVE"),
        (&[("HIGH", "source_verification", one)], true, "REVISE"),
        (&[("HIGH", "sequencing", one), ("MEDIUM", "completeness", two)], true, "REVISE"),
        (&[("MEDIUM", "sequencing", one), ("MEDIUM", "source_verification", two)], false, "APPROVE"),
        (&[], false, "APPROVE"),
    ];
    for (claims, accept_first, expected) in cases {
        let (project, said) = (Project::empty(), reply(claims));
        let server = ModelServer::replying(move |_| said.clone());
        if accept_first {
            criticise(&project, &sound(), &server.variables(), &[]);
            project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
        }
        let run = criticise(&project, &sound(), &server.variables(), &[]).exits(i32::from(expected != "APPROVE"));
        assert_eq!(run.json()["recommendation"], expected, "{claims:?}");
        if let Some((priority, area, _)) = claims.first() {
            assert_eq!(run.json()["areas"][area], if *priority == "MEDIUM" { "WARN" } else { "FAIL" });
        }
    }
}

#[test]
fn rules_judge_what_they_can_of_the_other_areas() {
    let cases = [
        ("Why it is done.", "", "MEDIUM completeness", "Phase Overview is empty"),
        ("Why it is done.", "<1–2 paragraphs>", "MEDIUM completeness", "placeholder"),
        ("No new crate.", "TBD", "MEDIUM completeness", "[D01] decides nothing"),
        ("**Decision:**", "Small.\n#### [Q01] Which store? (OPEN)\n", "MEDIUM completeness", "[Q01] is still open"),
        ("- [ ] It works", "Soon.", "MEDIUM completeness", "no exit criteria"),
        ("- [ ] The build passes", "", "MEDIUM completeness", "no checkpoint"),
        (
            "**Artifacts:**\n- The code below\n\n**Tasks:**\n- [ ] Create `src/one.rs`",
            "",
            "HIGH completeness",
            "Step 0 has no tasks",
        ),
        (
            "**Artifacts:**\n- The code below\n\n**Tasks:**\n- [ ] Create `src/one.rs`",
            "- [ ] Do it",
            "MEDIUM implementability",
            "names no file",
        ),
        (
            "Create `src/one.rs`",
            "Figure out the format of `src/one.rs`",
            "MEDIUM implementability",
            "something to invent",
        ),
        ("- Revert the commit", "", "LOW implementability", "roll it back"),
        ("Step 1: Work", "Step 0: Work", "MEDIUM sequencing", "number the steps in order"),
        ("Step 1: Work", "Step 3.1: Work", "MEDIUM sequencing", "does not stand under"),
    ];
    for (from, to, kind, words) in cases {
        let found = issues(&criticise(&Project::empty(), &sound().replacen(from, to, 1), &[], &[]));
        assert!(found.iter().any(|issue| issue.starts_with(kind) && issue.contains(words)), "{words}: {found:#?}");
    }
    let backwards = sound().replace("**Depends on:** #step-0\n", "").replacen(
        "**Commit:**",
        "**Depends on:** #step-1\n**Commit:**",
        1,
    );
    assert_contains(&issues(&criticise(&Project::empty(), &backwards, &[], &[]))[0], "HIGH sequencing");
    let independent =
        plan(&["Create `a/b.rs`", "Update `a/b.rs`", "Create `a/c.rs`"]).replace("**Depends on:** #step-0\n", "");
    assert_contains(
        &issues(&criticise(&Project::empty(), &independent, &[], &[]))[0],
        "does not depend on Step 0, which creates it",
    );
}

#[track_caller]
fn assert_void(run: &Run, cause: &str) {
    let result = run.json();
    assert_eq!(
        result["areas"],
        json!({ "completeness": "FAIL", "implementability": "FAIL", "sequencing": "FAIL", "source_verification": "FAIL" })
    );
    assert_eq!((&result["recommendation"], issues(run).len()), (&json!("ESCALATE"), 1));
    assert!(issues(run)[0].starts_with("P0") && issues(run)[0].contains(cause), "{:?}", issues(run));
}

#[test]
fn what_cannot_be_read_has_the_same_shape_and_exits_2() {
    let project = Project::empty();
    assert_void(&project.tiercel(&["plan", "gone.md", "--format", "json"]).refuses(&["gone.md"]), "cannot be read");
    assert_void(&criticise(&project, &sound(), &[], &["--skeleton", "gone.md"]).exits(2), "the skeleton `gone.md`");
    assert_void(&criticise(&project, &"x".repeat(6 << 20), &[], &[]).exits(2), "larger than 5 MB");
    assert_void(&criticise(&project, "a\0b", &[], &[]).exits(2), "is not text");
    assert_void(&project.piping(&["plan", "-"], "{}").exits(2), "missing field `plan_path`");
}

#[test]
fn a_model_reply_that_stays_invalid_escalates() {
    for said in ["It looks fine.".to_owned(), reply(&[("HIGH", "sequencing", "no such line")])] {
        let server = ModelServer::replying(move |_| said.clone());
        assert_void(&criticise(&Project::empty(), &sound(), &server.variables(), &[]).exits(1), "model");
        assert_eq!(server.prompts().len(), 2);
    }
}

#[test]
fn stdin_may_name_the_plan_and_the_skeleton() {
    let project = Project::empty();
    project.write("p.md", sound()).write("s.md", "# T\n## Budget\n");
    assert_eq!(project.piping(&["plan", "-"], r#"{"plan_path": "p.md"}"#).exits(0).json()["recommendation"], "APPROVE");
    let run = project.piping(&["plan", "-"], r#"{"plan_path": "p.md", "skeleton_path": "s.md"}"#).exits(1);
    assert_contains(&issues(&run)[0], "the section Budget is missing");
}

#[test]
fn the_model_is_handed_what_parsing_leaves_in_doubt() {
    let project = Project::with(&[
        ("a.py", "class Pool:\n    def get(self): pass\n"),
        ("b.py", "from a import Pool\ndef use(thing): thing.get()\n"),
    ]);
    let server = ModelServer::replying(|_| reply(&[]));
    criticise(&project, &plan(&["Add a `key` parameter to `Pool.get`"]), &server.variables(), &[]).exits(0);
    assert_contains(&server.prompts()[0], "That name also occurs at `b.py:2`");
}
