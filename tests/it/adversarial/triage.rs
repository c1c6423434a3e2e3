use super::second_look::repeating;
use super::*;

fn injection_at(line: u32) -> Value {
    with(injection(), "line", line)
}

/// Each open finding's line, and then those of its other places.
fn lines(run: &Run) -> Value {
    let of = |finding: &Value| {
        let others = finding["other_places"].as_array().into_iter().flatten();
        [finding].into_iter().chain(others).map(|place| place["line"].clone()).collect::<Value>()
    };
    run.findings("open").iter().map(of).collect()
}

#[test]
fn findings_are_ranked_by_harm_and_by_the_weight_of_their_category() {
    let ranked = [
        "high security",
        "high correctness",
        "medium security",
        "medium correctness",
        "high performance",
        "low security",
        "low correctness",
        "high style",
    ];
    let claims: Vec<_> = ranked.iter().rev().map(|kind| claim(kind, "app.txt:1", kind)).collect();
    let run = Reviewer::finding(&claims).review(&large_change(), &[]);
    assert_eq!(run.findings("open").iter().map(|finding| finding["message"].clone()).collect::<Vec<_>>(), ranked);
}

#[test]
fn the_reviewer_lists_the_other_places_of_a_cause_and_those_that_exist_are_kept() {
    let places =
        json!(["app.txt:40", { "file": "./app.txt", "line": 50 }, "app.txt:3", "app.txt:999", "gone.txt:1", 7]);
    let run = Reviewer::finding(&[with(injection(), "other_places", places)]).review(&large_change(), &[]).exits(1);
    assert_eq!(lines(&run), json!([[3, 40, 50]]));
}

#[test]
fn the_same_words_at_several_places_are_one_finding_and_stay_one() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[3, 40, 80].map(injection_at)));
    assert_eq!(lines(&reviewer.review(&project, &[]).exits(1)), json!([[3, 40, 80]]));
    assert_contains(&project.read(".claude/reviews/FINDINGS.1.md"), "The same cause is at `app.txt:40`, `app.txt:80`.");

    project.write("app.txt", format!("first\n{}", filler("app", 120)));
    let run = reviewer.finds(&[4, 41, 81].map(injection_at)).review(&project, &[]).exits(1);
    assert_eq!((lines(&run), statuses(&run)), (json!([[4, 41, 81]]), vec!["F1 open".into()]));
}

#[test]
fn words_alone_never_take_a_finding_from_a_threshold() {
    let at = |line| claim("high correctness", &format!("app.txt:{line}"), "The last item of the list is skipped.");
    assert_eq!(lines(&Reviewer::finding(&[at(3), at(40)]).review(&large_change(), &[]).exits(1)), json!([[3], [40]]));
}

#[test]
fn a_second_look_names_a_duplicate_in_other_words_and_the_graver_is_kept() {
    let reviewer =
        Reviewer::finding(&[claim("medium correctness", "app.txt:40", "A quote breaks the search."), injection()]);
    reviewer.looks_again(|finding, prompt| {
        assert_contains(prompt, "# Other findings");
        repeating(&with(finding.clone(), "same_cause_as", if finding["id"] == "F1" { "F2" } else { "" }))
    });
    let run = reviewer.review(&large_change(), &[]).exits(1);
    assert_eq!(lines(&run), json!([[3, 40]]));
    assert_eq!(run.findings("open")[0]["other_places"][0]["message"], "A quote breaks the search.");
}

#[test]
fn a_blocker_stays_open_while_one_of_its_places_is_untouched() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[3, 40].map(injection_at)));
    reviewer.review(&project, &[]).exits(1);
    let mended = filler("app", 120).replace("app line 3\n", "mended\n");
    project.write("app.txt", &mended);
    assert_eq!(statuses(&reviewer.finds(&[]).review(&project, &[]).exits(1)), ["F1 open"]);
    assert_eq!(lines(&reviewer.finds(&[injection_at(40)]).review(&project, &[]).exits(1)), json!([[40]]));

    project.write("app.txt", mended.replace("app line 40\n", "mended too\n"));
    assert_eq!(statuses(&reviewer.finds(&[]).review(&project, &[]).exits(0)), ["F1 fixed"]);
}

#[test]
fn a_justification_holds_for_the_places_that_were_listed_and_for_no_other() {
    let listing = |places: &[&str]| vec![with(injection(), "other_places", places)];
    for (later, code) in [
        ([3, 40].map(injection_at).to_vec(), 0),
        (listing(&["app.txt:40"]), 0),
        ([3, 40, 80].map(injection_at).to_vec(), 1),
        (listing(&["app.txt:40", "app.txt:80"]), 1),
        (vec![with(injection_at(40), "other_places", ["app.txt:80"].as_slice())], 1),
    ] {
        let (project, reviewer) = (large_change(), Reviewer::finding(&listing(&["app.txt:40"])));
        reviewer.review(&project, &[]).exits(1);
        project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
        project.write("other.txt", "unrelated\n");
        assert_eq!(reviewer.finds(&later).review(&project, &[]).code, code, "{later:?}");
    }
}

#[test]
fn on_a_pull_request_minor_and_refuted_findings_open_no_thread_and_are_folded_away() {
    let pull = World::with(&[("README.md", "hello\n")]).open_pr(&[("app.txt", &filler("app", 120))]);
    let reviewer = Reviewer::finding(&[
        with(
            claim("medium correctness", "app.txt:3", "An empty name crashes."),
            "other_places",
            ["app.txt:9"].as_slice(),
        ),
        claim("medium style", "app.txt:20", "Badly named."),
        claim("low correctness", "app.txt:30", "Nobody passes zero."),
        claim("high security", "app.txt:40", "Overrated."),
        claim("high security", "app.txt:50", "Mistaken."),
    ]);
    reviewer.looks_again(|finding, _| match finding["line"].as_u64() {
        Some(40) => repeating(&with(finding.clone(), "severity", "low")),
        Some(50) => json!({ "findings": [], "withdrawn": [{ "id": finding["id"], "reason": "Ask @team </details>" }] })
            .to_string(),
        _ => repeating(finding),
    });
    pull.step().env(&reviewer.server.variables()).input("adversarial", "true").run().exits(0);

    let threads: Vec<_> = pull.comments().into_iter().filter(|comment| comment.thread.is_some()).collect();
    assert_eq!((threads.len(), pull.gate()), (1, "success".into()));
    assert_contains(&threads[0].body, "The same cause is at:\n- `app.txt:9`\n\nA second look upheld it.");
    let summary = pull.summary().body;
    let shown =
        without_links(&summary[summary.find("### ").unwrap()..summary.find("<details><summary>Ledger").unwrap()]);
    insta::assert_snapshot!(shown);
    assert_contains(&summary, "Ledger: 4 open");
}

#[test]
fn minor_findings_still_have_to_be_dealt_with_before_the_review_converges() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[claim("low style", "app.txt:3", "Vague.")]));
    assert_eq!(hunt(&reviewer.review(&project, &[]).exits(0)), json!(["full", 1, false]));
    let run = Run::of(project.command(&["review", "--adversarial"]).envs(reviewer.server.variables()));
    assert_contains(&run.stdout, "minor: F1 app.txt:3 Vague.");
}
