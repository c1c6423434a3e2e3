//! What becomes of each issue in a model's reply.

use super::*;

const ORDER: &str = "The schema is only created later.";

fn issue(priority: &str, quote: &str, description: &str) -> Value {
    json!({ "priority": priority, "category": "sequencing", "quote": quote, "line": 1, "description": description })
}

/// Criticises a version of the plan whose first step differs from that of any other `label`.
fn criticised(project: &Project, label: usize, claims: &[Value]) -> Run {
    let reply = json!({ "issues": claims }).to_string();
    let text = plan(&[&format!("Create `src/one.rs`\nCreate `src/v{label}.rs`"), "Create `src/two.rs`"]);
    criticise(project, &text, &ModelServer::replying(move |_| reply.clone()).variables(), &[])
}

fn accept(project: &Project, id: &str) {
    project.tiercel(&["ledger", "justify", id, "the next phase covers this, see PROJ-482"]).exits(0);
}

fn accepted(run: &Run) -> Value {
    run.json()["issues"].as_array().unwrap().iter().map(|issue| json!([issue["id"], issue["accepted"]])).collect()
}

#[test]
fn two_issues_on_one_line_are_two_and_each_keeps_its_id() {
    let project = Project::empty();
    let [one, other] = [ORDER, "Nothing can undo it."].map(|words| issue("HIGH", "src/one.rs", words));
    assert_eq!(issues(&criticised(&project, 0, &[one.clone(), other.clone(), one.clone()]).exits(1)).len(), 2);
    accept(&project, "F1");
    let carried = criticised(&project, 0, &[]).exits(1);
    assert_eq!(accepted(&carried), json!([["F1", true], ["F2", false]]));
    assert_eq!(carried.json()["issues"][0]["line"], carried.json()["issues"][1]["line"]);

    assert_eq!(accepted(&criticised(&project, 1, &[other, one]).exits(1)), json!([["F2", false], ["F1", true]]));
    accept(&project, "F2");
    criticised(&project, 1, &[]).exits(0);
}

#[test]
fn a_high_with_a_bad_quote_is_no_approval_and_a_low_one_is_dropped_by_name() {
    let (bad, good) = ("no such line", "src/one.rs");
    let run = criticised(&Project::empty(), 0, &[issue("HIGH", bad, ORDER), issue("LOW", good, "Vague.")]).exits(1);
    assert_eq!(run.json()["recommendation"], "ESCALATE");
    assert_contains(&issues(&run)[0], "what it quotes is not in the plan. Run the review again");

    let run = criticised(&Project::empty(), 0, &[issue("LOW", bad, "Vague.")]).exits(0);
    assert_contains(&run.warnings(), "dropped the model's issue `Vague.`");
}

#[test]
fn an_unknown_priority_is_high_and_a_row_number_spoils_no_quote() {
    let claims = [issue("showstopper", "  31  - [ ] Create `src/one.rs`", ORDER), issue("minor", "two.rs", "Vague.")];
    let run = criticised(&Project::empty(), 0, &claims).exits(1);
    assert!(issues(&run)[0].starts_with("HIGH") && issues(&run)[1].starts_with("LOW"), "{:?}", issues(&run));
    assert_contains(&run.warnings(), "priority `showstopper` is taken as HIGH");
}

#[test]
fn accepting_an_issue_accepts_no_graver_one_and_no_other_on_its_line() {
    let project = Project::empty();
    let on_it = |priority, words| [issue(priority, "src/one.rs", words)];
    criticised(&project, 0, &on_it("MEDIUM", ORDER));
    accept(&project, "F1");
    assert_eq!(accepted(&criticised(&project, 1, &on_it("HIGH", ORDER)).exits(1)), json!([["F2", false]]));
    accept(&project, "F2");
    let reworded = on_it("HIGH", "A later step creates the schema.");
    assert_eq!(accepted(&criticised(&project, 2, &reworded).exits(0)), json!([["F2", true]]));
    let other = on_it("HIGH", "Nothing can undo it.");
    assert_eq!(accepted(&criticised(&project, 3, &other).exits(1)), json!([["F3", false]]));
}

#[test]
fn silence_closes_no_high_whose_own_step_or_section_is_as_it_was() {
    let project = Project::empty();
    criticised(&project, 0, &[issue("HIGH", "No new crate.", ORDER), issue("HIGH", "src/two.rs", ORDER)]).exits(1);
    let silent = ModelServer::replying(|_| json!({ "issues": [] }).to_string());
    let edited = project.read(PLAN).replace("Why it is done.", "Why we do it.");
    assert_eq!(
        accepted(&criticise(&project, &edited, &silent.variables(), &[])),
        json!([["F1", false], ["F2", false]])
    );

    project.write("renamed.md", &edited);
    let renamed = Run::of(project.command(&["plan", "renamed.md", "--format", "json"]).envs(silent.variables()));
    assert_eq!(issues(&renamed.exits(1)).len(), 2);

    let mended = edited.replace("No new crate.", "No new crate.\nThe schema comes first.");
    assert_eq!(accepted(&criticise(&project, &mended, &silent.variables(), &[])), json!([["F2", false]]));
}

#[test]
fn a_new_number_for_its_step_neither_closes_a_high_nor_undoes_its_acceptance() {
    let project = Project::empty();
    let claims = [issue("HIGH", "src/one.rs", ORDER), issue("HIGH", "src/two.rs", "Nothing can undo it.")];
    criticised(&project, 0, &claims).exits(1);
    accept(&project, "F2");
    let silent = ModelServer::replying(|_| json!({ "issues": [] }).to_string());
    let reply = json!({ "issues": [claims[1]] }).to_string();
    let repeating = ModelServer::replying(move |_| reply.clone());
    let steps =
        ["Create `src/a.rs`", "Create `src/b.rs`", "Create `src/one.rs`\nCreate `src/v0.rs`", "Create `src/two.rs`"];
    for (first, variables) in [(1, &[][..]), (0, &repeating.variables())] {
        let run = criticise(&project, &plan(&steps[first..]), variables, &[]).exits(1);
        assert_eq!(accepted(&run), json!([["F1", false], ["F2", true]]));
    }
    let mended = plan(&steps).replace("v0.rs", "schema.rs");
    assert_eq!(accepted(&criticise(&project, &mended, &silent.variables(), &[]).exits(0)), json!([["F2", true]]));
}

#[test]
fn a_quote_needs_no_markdown_marks() {
    let quotes = ["Create src/one.rs", "Decision: No new crate.", "- Create src/two.rs"];
    let run = criticised(&Project::empty(), 0, &quotes.map(|quote| issue("LOW", quote, "Vague."))).exits(0);
    assert_eq!(issues(&run).len(), 3);
}

#[test]
fn silence_closes_no_high_after_a_cosmetic_edit() {
    let project = Project::empty();
    criticised(&project, 0, &[issue("HIGH", "src/one.rs", ORDER)]).exits(1);
    let (silent, text) = (ModelServer::replying(|_| json!({ "issues": [] }).to_string()), project.read(PLAN));
    for edited in [text.replace("- [ ]", "* [ ]"), text.replace("**Commit:** `", "**Commit:** `re")] {
        assert_ne!(edited, text);
        assert_eq!(accepted(&criticise(&project, &edited, &silent.variables(), &[]).exits(1)), json!([["F1", false]]));
    }
}

#[test]
fn a_trifle_does_not_explain_a_rejection_and_praise_is_no_objection() {
    let summary = "Step 0 will fail: it drops the table with no backup.";
    let rejection =
        json!({ "issues": [issue("LOW", "src/one.rs", "Vague.")], "recommendation": "REVISE", "summary": summary });
    let praise = r#"A coder could follow this plan to the letter. {"issues": []}"#;
    for (reply, code) in [(rejection.to_string(), 1), (praise.into(), 0)] {
        criticise(&Project::empty(), &sound(), &ModelServer::replying(move |_| reply.clone()).variables(), &[])
            .exits(code);
    }
}
