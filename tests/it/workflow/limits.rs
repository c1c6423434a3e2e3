use super::*;

#[test]
fn a_first_review_with_50_findings_takes_at_most_18_requests() {
    // The findings branch is there already, as it is for every pull request but a repository's first.
    let world = reviewed("fine\n").world;
    for destination in ["branch", "pr"] {
        let pull = world.open_pr(&[borrowed(&todo_files(50)), vec![(destination, "")]].concat());
        world.take_requests();
        pull.step().input("commit-findings", destination).run().exits(1);
        let requests = world.take_requests();
        assert!(
            requests.len() <= 18 && requests.iter().any(|request| request.starts_with("PATCH git/refs")),
            "{requests:#?}"
        );
        assert_eq!((pull.threads().len(), pull.summaries().len()), (50, 1));
    }
}

/// Takes over a minute, most of it waiting: the annotations alone are more writes than GitHub allows in one.
#[test]
#[ignore = "slow"]
fn five_thousand_findings_in_four_thousand_files_keep_within_every_limit() {
    let world = World::with(&[(GATE_FILE, NO_TODO)]);
    let files: Vec<_> = (0..4000)
        .map(|index| {
            (
                format!("src/{}/{index}.txt", noise(index % 50, 12)),
                filler(&format!("TODO {index}"), 1 + usize::from(index < 1000)),
            )
        })
        .collect();
    let pull = world.open_pr(&borrowed(&files));
    let run = pull.review().exits(1);
    assert_eq!(pull.gate_text(), "failure: Blocked by 5000 findings");
    assert_eq!((&*run.outputs["blocking"], pull.annotations().len(), pull.threads().len()), ("5000", 5000, 50));
    assert_contains(&pull.summary().body, "blocked by 5000 findings");
    assert!(run.summary.len() < 1 << 20);
    assert!(world.github.state().refusals.iter().all(|refusal| refusal.starts_with("404 GET")));

    world.take_requests();
    pull.review().exits(1);
    assert_eq!(writes(&world), [""; 0]);
    // The ledger has room for only some of them, and the rest still block.
    assert_eq!(pull.comment("writer", &justify("F1")).gate_text(), "failure: Blocked by 4999 findings, 1 waived");
}
