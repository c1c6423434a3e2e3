use super::recommendation::reply;
use super::*;

#[test]
fn it_says_which_issues_were_addressed_and_keeps_the_ids_of_the_rest() {
    let project = Project::with(&[("src/a.rs", "")]);
    criticise(&project, &plan(&["Update `src/gone.rs`", "Update `src/lost.rs`"]), &[], &[]).exits(1);
    project.review(&["--check", "starter"]).exits(0);
    criticise(&project, "broken", &[], &[]).exits(1);

    let result =
        criticise(&project, &plan(&["Tidy up\nUpdate `src/a.rs`", "Edit `src/lost.rs`"]), &[], &[]).exits(1).json();
    assert_eq!(json!([result["issues"][0]["id"], result["addressed"][0]["id"]]), json!(["F2", "F1"]));
    assert_contains(result["addressed"][0]["description"].as_str().unwrap(), "src/gone.rs");
}

#[test]
fn the_model_is_asked_only_about_changed_steps_and_its_other_issues_stand() {
    let project = Project::empty();
    let server = ModelServer::replying(|prompt| {
        reply(Vec::from_iter(prompt.contains("src/one.rs").then_some(("HIGH", "sequencing", "src/one.rs"))).as_slice())
    });
    let review = |plan: &str| criticise(&project, plan, &server.variables(), &[]);
    review(&sound()).exits(1);
    review(&sound().replace("2027-01-09", "2027-01-10").replacen("[ ] The suite", "[x] The suite", 1)).exits(1);
    assert_eq!(server.prompts().len(), 1);

    let second_changed = sound().replace("two.rs", "three.rs").replace("Why it is done.", "\n\nWhy it is done.");
    let line = line_of(&second_changed, "src/one.rs");
    assert_eq!(issues(&review(&second_changed).exits(1)), [format!("HIGH sequencing: line {line}: A pitfall.")]);
    assert_contains(&server.prompts()[1], "src/three.rs");
    assert_lacks(&server.prompts()[1], "src/one.rs");

    let mended = second_changed.replace("one.rs", "zero.rs");
    criticise(&project, &mended, &[], &[]).exits(1);
    assert_eq!(review(&mended).exits(0).json()["addressed"][0]["id"], "F1");
}

#[test]
fn a_local_review_criticises_the_plans_that_the_branch_changes() {
    let project = Project::with(&[(".tugtool/tugplan-old.md", "broken")]);
    criticise(&project, &plan(&["Update `src/gone.rs`"]), &[], &[]).exits(1);
    let run = project.review(&[]).exits(1);
    assert_eq!((run.outcome(&format!("plan#{PLAN}")), run.findings("open").len()), ("fail".into(), 1));
    assert_eq!(run.findings("open")[0]["id"], "F1");
    project.review(&["--all"]).exits(0);
}
