use super::*;

#[test]
#[cfg(target_os = "linux")]
fn a_seeded_bug_is_taken_to_convergence() {
    use super::proof::{REPRO, off_by_one, seeded};
    let project = seeded();
    let server = ModelServer::replying(|prompt| {
        let findings = Vec::from_iter(prompt.contains("+ echo $(( $1 / 10 +").then(|| off_by_one(REPRO)));
        json!({ "findings": findings }).to_string()
    });
    // Its first try is wrong too.
    let fixer = r#"cat >> ../handed; grep -q '"proven": true' "$TIERCEL_FINDINGS"
        sed -i -e 's|$1 / 10 + 2|(9 + $1) / 10|' -e 's|$1 / 10 + 1|$1 / 10 + 2|' pages"#;
    let run = project
        .review_with(&server.variables(), &["--adversarial", "--depth", "full", "--prove", "--fix-with", fixer])
        .exits(0);

    assert_eq!((statuses(&run), hunt(&run)), (vec!["F1 fixed".into()], json!(["full", 3, true])));
    assert_eq!(Run::of(cleared("sh").arg(project.root.join("pages")).arg("20")).stdout, "2\n");
    assert_contains(&project.read("../handed"), "## F1 (blocks)");
    assert_contains(&project.read("../handed"), "20 items took 4 pages");
    assert_contains(&run.stderr, "round 2, not converged");
}

#[test]
fn the_loop_stops_at_the_cap_or_when_the_fixer_does_nothing_or_fails() {
    for (fixer, code, rounds, said) in [
        ("echo more >> app.txt", 1, 5, "round 4"),
        ("true", 1, 1, "changed nothing"),
        ("echo no credit >&2; exit 4", 2, 1, "ended with exit status: 4: no credit"),
    ] {
        let reviewer = Reviewer::finding(&[injection()]);
        assert_contains(&reviewer.review(&large_change(), &["--fix-with", fixer]).exits(code).stderr, said);
        assert_eq!(reviewer.asked(), rounds);
    }
}

#[test]
fn a_fixer_may_answer_in_place_of_fixing() {
    let server = ModelServer::replying(|prompt| match prompt.contains("It is a constant.") {
        true => json!({ "findings": [], "withdrawn": ["F1"] }).to_string(),
        false => json!({ "findings": [injection()] }).to_string(),
    });
    let fixer = format!("{} ledger answer F1 It is a constant.", env!("CARGO_BIN_EXE_tiercel"));
    let run = large_change().review_with(&server.variables(), &["--adversarial", "--fix-with", &fixer]).exits(0);
    assert_eq!(statuses(&run), ["F1 withdrawn"]);
}
