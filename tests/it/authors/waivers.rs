use super::*;

#[test]
fn the_summary_says_who_waived_what_and_why() {
    let pull = reviewed(&filler("TODO", 10));
    pull.comment("writer", "/tiercel justify F10 This is not a real key");
    assert_eq!(pull.gate_text(), "failure: Blocked by 9 findings, 1 waived");
    pull.comment("author", "/tiercel justify F1-F9 banana apple cherry");
    assert_eq!(
        (pull.gate_text().as_str(), answer(&pull).as_str()),
        ("success: Passed, 10 waived", "Justified: F1-F9.")
    );
    let summary = pull.summary().body;
    let (above_the_fold, _) = summary.split_once("<details>").unwrap();
    assert_contains(above_the_fold, "### ✅ Tiercel: passed, 10 waived");
    assert_contains(above_the_fold, ", by `author` **(the author)**: banana apple cherry\n- **F10** of ");
    assert_contains(above_the_fold, ", by `writer`: This is not a real key");
    assert_eq!(pull.through_the_queue(|step| step), "success");
}

#[test]
fn a_check_or_a_range_means_the_findings_of_that_moment() {
    for named in ["checks#no-todo", "no-todo", "`checks#no-todo`:", "F1-F3", "f3..1"] {
        let pull = reviewed("TODO a\nTODO b\nTODO c\n");
        pull.push(&[("a", "TODO a\nTODO c\n")]).review();
        assert_eq!(pull.comment("writer", &justify(named)).gate_text(), "success: Passed, 2 waived", "{named}");
        // F2 was fixed then, and F4 is new.
        pull.push(&[("a", "TODO a\nTODO b\nTODO c\nTODO d\n")]).review();
        assert_eq!(pull.gate_text(), "failure: Blocked by 2 findings, 2 waived", "{named}");
        if named == "no-todo" {
            let reply = pull.comments().into_iter().find(|comment| comment.body.contains("tiercel:reply")).unwrap();
            pull.delete_comment(reply.id);
            pull.review();
            assert_eq!(pull.gate_text(), "failure: Blocked by 2 findings, 2 waived");
            pull.delete_comment(pull.summary().id);
            pull.review();
            assert_eq!(pull.gate_text(), "failure: Blocked by 2 findings, 2 waived");
        }
    }
}

#[test]
fn a_waiver_by_check_does_not_cover_what_a_running_review_is_about_to_show() {
    let pull = reviewed("TODO a\n");
    pull.push(&[("a", "TODO a\nTODO b\n")]);
    let early = pull.clone();
    let write = move || _ = early.world.github.state().add_comment(1, None, "writer", &justify("checks#no-todo"));
    pull.world.github.inject("POST graphql", 0, github::Fault::Meanwhile(Box::new(write)));
    pull.review();
    assert_eq!(pull.gate_text(), "failure: Blocked by 1 finding, 1 waived");
}

#[test]
fn a_range_past_the_last_finding_is_refused_for_good() {
    let pull = reviewed("TODO a\nTODO b\n");
    assert_contains(&answer(pull.comment("writer", &justify("F1-F3"))), "there was no finding F3");
    pull.push(&[("a", "TODO a\nTODO b\nTODO c\n")]).review();
    assert_eq!(pull.gate_text(), "failure: Blocked by 3 findings");
}

#[test]
fn in_a_thread_a_word_that_is_also_a_checks_name_starts_the_reason() {
    let world = World::with(&[(GATE_FILE, &pattern("tests", "", "regex", "TODO"))]);
    let pull = world.open_pr(&[("a", "TODO a\nTODO b\n")]);
    pull.review();
    pull.reply(&pull.threads()[0], "writer", "/tiercel justify tests cover this in PROJ-482");
    assert_eq!(pull.gate_text(), "failure: Blocked by 1 finding, 1 waived");
}

#[test]
fn in_a_shared_thread_a_reason_that_singles_some_out_waives_none() {
    let pull = reviewed(&filler("TODO", 4));
    let reasons =
        ["F2. vendor code", "F2はテスト用です", "only (F2), I fix the rest", "a:2 is vendored", "line 2 is vendored"];
    let in_words = ["only the first is vendored", "vendored, except the one in main", "vendored; the rest I will fix"];
    for reason in reasons.into_iter().chain(in_words) {
        pull.reply(&pull.threads()[0], "writer", &format!("/tiercel justify {reason}"));
        assert_contains(&answer(&pull), "Put their IDs first");
    }
    assert_eq!(pull.gate_text(), "failure: Blocked by 4 findings");
    assert_contains(&answer(pull.comment("writer", &justify("F1 to F3"))), "Justified: F1.\n\nF3 stays open");
    pull.reply(&pull.threads()[0], "writer", "/tiercel justify the rest of this file is vendored too");
    assert_eq!(pull.gate_text(), "success: Passed, 4 waived");
}

#[test]
fn a_reply_in_a_shared_thread_does_not_cover_what_was_fixed_then() {
    let pull = reviewed(&filler("TODO", 4));
    pull.push(&[("a", &filler("TODO", 1))]).review();
    assert_eq!(answer(pull.reply(&pull.threads()[0], "writer", &justify(""))), "Justified: F1.");
    pull.push(&[("a", &filler("TODO", 4))]).review();
    assert_eq!(pull.gate_text(), "failure: Blocked by 3 findings, 1 waived");
    pull.delete_comment(pull.comments().pop().unwrap().id);
    pull.review();
    assert_eq!(pull.gate_text(), "failure: Blocked by 3 findings, 1 waived");
}

#[test]
fn a_refusal_is_not_the_last_word_once_its_comment_is_mended() {
    let pull = reviewed("TODO\n");
    let id = pull
        .comment("writer", "/tiercel justify F1 ok")
        .comments()
        .iter()
        .rfind(|it| it.author == "writer")
        .unwrap()
        .id;
    pull.world.github.state().edit_comment(id, "writer", &justify("F1"));
    pull.comment_event("edited", id, false, &justify("F1"), None).run().exits(0);
    assert_eq!(answer(&pull), "Justified: F1.");
}

#[test]
fn a_forks_author_is_not_told_to_give_a_command_that_takes_write_access() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr_by("outsider", &[("a", "TODO\n")]);
    pull.after("pull_request").input("publish", pull.review().result_file()).run();
    for body in [pull.summary().body, pull.threads()[0].body.clone()] {
        assert_contains(&body, "have someone with write access");
    }
}

#[test]
fn the_author_cannot_waive_a_check_where_self_justify_is_off() {
    let world = World::with(&[(GATE_FILE, NO_TODO), ("CLAUDE.md", "---\ntiercel: { self-justify: false }\n---\n")]);
    let pull = world.open_pr(&[("a", &filler("TODO", 4))]);
    pull.review();
    pull.comment("author", &justify("checks#no-todo")).reply(&pull.threads()[0], "author", &justify(""));
    assert_eq!(pull.gate_text(), "failure: Blocked by 4 findings");
}

#[test]
fn only_empty_and_stock_reasons_are_refused() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a", "TODO\n").review(&[]).exits(1);
    let good = ["This is not a real key", "test fixture", "PROJ-482", "it is only a test", "vendored", "测试数据"];
    let stock =
        ["", "...", "n/a", "won't fix", "false positive", "LGTM", "works as intended", "not a real issue", "wip", "x"];
    for (reasons, code) in [(&good[..], 0), (&stock[..], 2)] {
        for reason in reasons {
            assert_eq!(project.tiercel(&["ledger", "justify", "F1", reason]).code, code, "{reason}");
        }
    }
}

#[test]
fn a_reason_that_an_earlier_release_refused_does_not_come_into_force() {
    let pull = reviewed("TODO\n");
    pull.comment("writer", "/tiercel justify F1-F1 fixture");
    assert_eq!(pull.gate(), "success");
    let reply = pull.comments().pop().unwrap();
    pull.world.github.state().edit_comment(
        reply.id,
        github::BOT,
        &reply.body.replace(",\"takes_short_reasons\":true", ""),
    );
    pull.review();
    assert_eq!(pull.gate(), "failure");
}

#[test]
fn a_command_on_a_later_line_gets_a_reply_and_is_not_obeyed() {
    let pull = reviewed("TODO\n");
    pull.comment("writer", &format!("> {}\n\n```\n{}\n```", justify("F1"), justify("F1")));
    assert!(pull.answers().is_empty());
    pull.comment("writer", &format!("Thanks!\r\n{}", justify("F1")));
    assert_contains(&answer(&pull), "**Not done:** a command counts only in a comment that starts with one");
    assert_eq!(pull.comment("writer", &format!("`{}`", justify("F1"))).answers().len(), 2);
    assert_eq!(pull.gate(), "failure");
}

#[test]
fn locally_justify_takes_ranges_and_checks() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a", filler("TODO", 4)).review(&[]).exits(1);
    project.tiercel(&["ledger", "justify", "F1-F9", REASON]).refuses(&["no finding F9"]);
    project.tiercel(&["ledger", "justify", "no-such", REASON]).refuses(&["`no-such` names no finding or check"]);
    project.tiercel(&["ledger", "justify", "F1-F3", REASON]).exits(0);
    assert_eq!(project.review(&[]).places(), ["a:4"]);
    project.tiercel(&["ledger", "justify", "checks#no-todo", REASON]).exits(0);
    assert_contains(&project.tiercel(&["review"]).exits(0).stdout, "Passed, 4 waived");
    assert_eq!(project.write("a", filler("TODO", 5)).review(&[]).places(), ["a:5"]);
}

#[test]
fn a_range_or_a_check_whose_reason_sets_one_apart_waives_none() {
    let pull = reviewed(&filler("TODO", 5));
    for words in ["F1-F5 except F3, that one is real", "checks#no-todo F3 tracked in PROJ-1"] {
        assert_contains(&answer(pull.comment("writer", &format!("/tiercel justify {words}"))), "the reason names F3");
    }
    assert_eq!(pull.gate_text(), "failure: Blocked by 5 findings");
}

#[test]
fn neither_a_hidden_command_nor_a_quoted_mail_waives_anything() {
    let pull = reviewed("TODO a\nTODO b\n");
    pull.comment("writer", &format!("{}\n<!--\n{}\n-->", justify("F1"), justify("F2")));
    pull.comment("writer", "/tiercel justify F2\n\nOn Tue, Oct 1, 2024 at 10:00 a bot\nwrote:\n\n> Blocked by two");
    assert_eq!(pull.gate_text(), "failure: Blocked by 1 finding, 1 waived");
}
