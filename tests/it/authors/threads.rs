use super::*;

#[test]
fn more_than_three_in_a_file_or_two_on_a_line_share_a_thread() {
    let files = [("four", filler("TODO", 4)), ("line", "TODO TODO\n\nTODO\n".into()), ("three", filler("TODO", 3))];
    let pull =
        World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    pull.review();
    let heading = |thread: &github::Thread| {
        format!("{} {}", thread.path, shown(&thread.body).lines().next().unwrap().rsplit(" · ").next().unwrap())
    };
    let headings: Vec<_> = pull.threads().iter().map(heading).collect();
    assert_eq!(headings, ["four F1-F4", "line F5, F6", "line F7", "three F8", "three F9", "three F10"]);
    assert_eq!(pull.annotations().len(), 10);
    assert_contains(&pull.threads()[0].body, &format!("- **F4** [`four:4`]({}/blob/", pull.world.github.clone_url()));
}

#[test]
fn a_shared_thread_resolves_when_all_are_dealt_with_and_reopens_for_one() {
    let all = filler("TODO", 5);
    let pull = reviewed(&all);
    pull.comment("writer", &justify("F1 F2"));
    pull.push(&[("a", &filler("TODO", 3))]).review();
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("failure", vec![false]));
    let first = || pull.comments().into_iter().find(|comment| comment.thread.is_some()).unwrap().body;
    assert_contains(&first(), "F1-F5\n\n**Still open: F3.** Fixed: F4, F5. Waived: F1, F2.\n\n> Finish it");
    pull.push(&[("a", &filler("TODO", 2))]).review();
    assert_contains(&first(), "F1-F5\n\n**Still open: none.** Fixed: F3-F5. Waived: F1, F2.\n\n> Finish it");
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("success", vec![true]));
    pull.push(&[("a", &filler("TODO", 3))]).review();
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("failure", vec![false]));
}

#[test]
fn a_reply_in_a_shared_thread_waives_what_it_lists_and_no_later_match() {
    let pull = reviewed(&filler("TODO", 30));
    let thread = &pull.threads()[0];
    assert_eq!(pull.reply(thread, "writer", &justify("")).gate_text(), "success: Passed, 30 waived");
    pull.delete_comment(pull.summary().id);
    pull.push(&[("a", &filler("TODO", 32))]).review();
    assert_eq!(pull.gate_text(), "failure: Blocked by 2 findings, 30 waived");
    assert_eq!(pull.resolved(), [true, false]);
    assert_contains(&pull.threads()[1].body, " · F31, F32\n");
}

#[test]
fn threads_that_are_open_stay_as_they_are() {
    let pull = reviewed(&filler("TODO", 3));
    let before: Vec<_> = pull.threads().into_iter().map(|thread| thread.body).collect();
    pull.push(&[("a", &filler("TODO", 5))]).review();
    let after: Vec<_> = pull.threads().into_iter().map(|thread| thread.body).collect();
    assert_eq!((&after[..3], after.len()), (&before[..], 4));
}

#[test]
fn resolving_a_shared_thread_by_hand_quiets_all_of_its_advice() {
    let pull = World::with(&[(QUALITY_FILE, NO_TODO)]).open_pr(&[("a", &filler("TODO", 4))]);
    pull.review();
    pull.resolve(&pull.threads()[0], "author");
    assert_eq!(pull.review().result().findings("justified").len(), 4);
}

#[test]
#[ignore = "slow"]
fn a_thread_for_hundreds_of_findings_fits_a_comment_and_outlives_the_summary() {
    let text: String = (0..500).map(|seed| format!("TODO {}\n", noise(seed, 60))).collect();
    let pull = reviewed(&text);
    assert_eq!((pull.threads().len(), pull.annotations().len()), (1, 500));
    pull.delete_comment(pull.summary().id);
    pull.review();
    assert_eq!((pull.threads().len(), pull.gate_text().as_str()), (1, "failure: Blocked by 500 findings"));
    assert_eq!(pull.push(&[("a", "done\n")]).review().exits(0).outputs["verdict"], "pass");
    assert_eq!(pull.resolved(), [true]);
}
