//! What a release without particulars, extents or stamps has stored keeps its justifications, and no more.

use serde_json::Value;

use super::*;

const FILE: &str = ".git/tiercel/ledgers/feature.json";
/// Written by that release for `RULES`, a `lock` of three lines and the message `SAID`. Both findings are justified.
const LEDGER: &str = include_str!("../../formats/v1-justified/local-ledger.json");
const RULES: &str = "## small\nmax-lines: 2\n## audit\n### Run\n```sh\ncat ../said; exit 1\n```\n";
const SAID: &str = "lock:1: CVE-2020-1111 severity 2.1\n";

fn open_after(lock: &str, said: &str) -> Vec<Value> {
    let project = project(RULES, &[]);
    let run = project.write(FILE, LEDGER).write("lock", lock).write("../said", said).review(&[]);
    run.findings("open").iter().map(|finding| finding["check"].clone()).collect()
}

#[test]
fn its_justifications_hold_for_what_they_were_given_for() {
    assert_eq!(open_after("a\nb\nc\n", SAID), [""; 0]);
    assert_eq!(open_after("a\nb\nc\nd\n", SAID), ["checks#small"]);
    assert_eq!(open_after("a\nb\nc\n", "lock:1: CVE-2025-9999 severity 9.8\n"), ["checks#audit"]);
}

#[test]
fn a_gate_without_a_stamp_follows_its_ledger_but_vouches_for_nothing() {
    let unstamp = |pull: &Pull| {
        let mut state = pull.world.github.state();
        state.statuses.values_mut().flatten().for_each(|status| status["target_url"] = Value::Null);
    };
    let blocked = world(NO_TODO, &[]).open_pr(&[("a", "TODO\n")]);
    blocked.review().exits(1);
    unstamp(&blocked);
    assert_eq!(blocked.comment("writer", &justify("F1")).gate(), "success");

    let clean = world(JUDGED, &[]).open_pr(&[("a", "one\n")]);
    let model = content_model();
    clean.step().env(&model.variables()).run().exits(0);
    unstamp(&clean);
    assert_eq!(clean.through_the_queue(|step| step), "error");
    assert_eq!(clean.through_the_queue(|step| step.env(&model.variables())), "success");
}
