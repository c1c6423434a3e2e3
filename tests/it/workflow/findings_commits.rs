//! Under `commit-findings: pr`, Tiercel's own commits change nothing.

use super::*;

const ON_THE_PULL_REQUEST: &str = "---\ntiercel: { github: { commit-findings: pr } }\n---\n";

fn open(rules: &str) -> Pull {
    World::with(&[(GATE_FILE, rules), ("CLAUDE.md", ON_THE_PULL_REQUEST)]).open_pr(&[("a", "TODO\n")])
}

fn commits(pull: &Pull) -> usize {
    git(&pull.world.bare, &["rev-list", &format!("main..{}", pull.head())]).lines().count()
}

/// Sets a label, and runs the review in one job or in two.
fn label(pull: &Pull, name: &str, is_split: bool) {
    let step = pull.label(&[name]).on("labeled");
    if is_split {
        let result = step.input("publish", "false").run().result_file();
        pull.world.step("pull_request", pull.payload("labeled"), None).input("publish", result).run();
    } else {
        step.run();
    }
}

#[test]
#[ignore = "slow"]
fn a_label_adds_no_commit_and_drops_no_justification() {
    let no_reports = pattern("subject", "on: commits", "regex", "FINDINGS");
    for is_split in [false, true] {
        let pull = open(&[NO_TODO, &command("tests", "", "false"), &no_reports].concat());
        label(&pull, "first", is_split);
        assert_eq!((pull.gate_text().as_str(), commits(&pull)), ("failure: Blocked by 2 findings", 2));
        pull.comment("writer", &justify("F1, F2"));
        for name in ["second", "third"] {
            label(&pull, name, is_split);
            assert_eq!((pull.gate().as_str(), commits(&pull)), ("success", 2));
        }
        assert_eq!(pull.through_the_queue(|step| step), "success");
    }
}

#[test]
#[ignore = "slow"]
fn an_override_may_name_any_of_the_commits_and_outlives_the_next() {
    for names_findings_commit in [false, true] {
        let pull = open(NO_TODO);
        pull.world.push_to_main(&[(QUALITY_FILE, &pattern("wip", "on: labels", "regex", "wip"))]);
        let reviewed = pull.head();
        pull.review().exits(1);
        let named = if names_findings_commit { pull.head() } else { reviewed };
        pull.comment("maintainer", &format!("/tiercel override {} {REASON}", &named[..7]));
        for name in ["wip", "wip", "done"] {
            label(&pull, name, false);
            assert_contains(&pull.gate_text(), "success: Overridden by maintainer");
        }
        assert_eq!(commits(&pull), 3);
    }
}

#[test]
fn a_clean_judgment_is_committed_once() {
    let (pull, model) = (open(JUDGED), ModelServer::finding(serde_json::json!([])));
    pull.step().env(&model.variables()).run().exits(0);
    pull.step().env(&model.variables()).run().exits(0);
    pull.on("labeled").env(&model.variables()).run().exits(0);
    assert_eq!((commits(&pull), model.prompts().len(), pull.gate().as_str()), (2, 1, "success"));
}

#[test]
fn a_commit_with_tiercels_message_and_other_files_is_the_authors() {
    let pull = open(&pattern("subject", "on: commits", "regex", "FINDINGS"));
    pull.review().exits(0);
    pull.force_push(|clone| {
        clone.git(&["pull", "-q", "origin", "feature/1"]);
        clone.write("b", "smuggled\n");
        clone.git(&["add", "b"]);
        clone.git(&["commit", "-q", "--amend", "--no-edit"]);
    });
    pull.review().exits(1);
}

#[test]
fn no_command_finds_what_a_committed_report_quotes() {
    let scripts = [
        "! git grep -n TOD[O] -- ':!*.gate.md'",
        "git ls-files | xargs cat >/dev/null; ! grep -rn 'TOD[O]' . --include=a --include='FINDINGS*'",
        "test -z \"$(git status -suno)\"",
    ];
    let checks: Vec<_> = scripts.iter().zip(["a", "b", "c"]).map(|(script, name)| command(name, "", script)).collect();
    let pull = open(&checks.concat());
    assert_eq!(pull.review().exits(1).result().places(), ["a:1", "a:1"]);
    pull.force_push(|clone| {
        clone.git(&["pull", "-q", "origin", "feature/1"]);
        clone.commit(&[("a", "done\n")]);
    });
    let workspace = pull.review().exits(0).workspace;
    assert_contains(&std::fs::read_to_string(workspace.join(".claude/reviews/FINDINGS.1.md")).unwrap(), "TODO");
    assert_lacks(&git(&workspace, &["ls-files", "-v"]), "S ");
    assert_eq!(pull.through_the_queue(|step| step), "success");
}
