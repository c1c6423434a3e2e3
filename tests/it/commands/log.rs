//! The whole output can be read, and the pull request shows the cause.

use super::*;

#[test]
fn the_job_log_has_all_of_it_in_a_group_masked_and_inert() {
    let token = format!("ghp_{}", noise(1, 36));
    let script = format!(
        "seq 300000\necho ::add-mask::hunter-two\necho {token} hunter-two >&2\necho ' ::endgroup::'; printf 'a\\r::error::b ##[error]c\\n'\nsh -c 'echo the till is offline; exit 1'"
    );
    let rules = [
        command("loud", "", "sh loud"),
        command("fine", "", "echo all is well"),
        command("secret", "redact: true", "echo private matters; false"),
    ];
    let pull = World::with(&[(GATE_FILE, &rules.concat()), ("loud", &script)]).open_pr(&[("a", "")]);
    let log = pull.review().exits(1).run.stdout;
    let group = log.split("::group::checks#loud: sh loud\n").nth(1).unwrap().split("\n::endgroup::\n").next().unwrap();
    assert!(group.starts_with(&(1..=300_000).map(|number| format!("{number}\n")).collect::<String>()));
    assert!(
        group.lines().all(|line| !line.trim_start().starts_with("::") && !line.contains("##[") && !line.contains('\r'))
    );
    assert_contains(&log, "::group::checks#fine: echo all is well\nall is well\n::endgroup::\n");
    assert_contains(&pull.summary().body, "the till is offline");
    for text in [log.clone(), pull.summary().body] {
        [&token[4..], "hunter-two"].iter().for_each(|secret| assert!(!text.contains(secret), "{secret}"));
        assert!(!text.lines().any(|line| line.trim() == "private matters"));
    }
}

#[test]
fn a_key_is_masked_wherever_the_log_is_cut_into_pieces() {
    let body = (0..20).map(|seed| noise(seed, 64) + "\n").collect::<String>();
    let key = format!("-----BEGIN RSA {0}-----\n{body}-----END RSA {0}-----\n", "PRIVATE KEY");
    let project = running("", "cat ../printed; exit 1");
    let run = project.write("../printed", "x".repeat((1 << 20) - 600) + "\n" + &key).review(&["--verbose"]).exits(1);
    assert!(body.lines().all(|line| !run.stderr.contains(line) && !run.stdout.contains(line)));
}

#[test]
fn locally_it_takes_verbose_and_survives_a_time_out() {
    let project = running("timeout: 1s", "echo so far; sleep 60");
    assert_lacks(&project.review(&[]).stderr, "so far\n");
    assert_contains(&project.review(&["--verbose"]).exits(2).stderr, "\nso far\n");
    assert_contains(&project.review_with(&[("GITHUB_ACTIONS", "true")], &[]).stderr, "\nso far\n::endgroup::\n");
}

#[test]
fn the_cause_stays_in_the_summary_through_a_comment_and_is_not_called_fixed_by_a_push() {
    let pull = World::with(&[(GATE_FILE, &command("x", "", "cat printed; false"))])
        .open_pr(&[("printed", "the till is offline\n")]);
    pull.review().exits(1);
    pull.comment("writer", "/tiercel justify F9 no such finding exists here");
    assert_contains(&pull.summary().body, "  ```text\n  the till is offline\n  ```");
    pull.push(&[("other", "")]).review().exits(1);
    assert_lacks(&pull.summary().body, "fixed");
    assert_eq!(pull.comment("writer", &format!("/tiercel justify F1 {REASON}")).gate(), "success");
    pull.push(&[("third", "")]).review().exits(1);
    assert_lacks(&pull.summary().body, "fixed");
}
