use super::*;

const CHANGELOG: &str = "## changelog\npaths: src/**\nwith: /CHANGELOG.md\nunless: label:no-changelog\n\n\
    Add a line under **Unreleased**, or add\nthe label `no-changelog`.\n\nSee [the guide](../../docs/guide.md#log) and \
    [the format][keep].\n\n### Correct\n```md\n- Add a thing\n```\n### Incorrect\n```md\nstuff\n```\n\n\
    ## other\npaths: none\nBe kind.\n\n[keep]: https://example.org/keep\n";

#[test]
fn a_finding_with_no_thread_shows_its_rule_with_links_also_after_a_comment() {
    let pull = World::with(&[(GATE_FILE, CHANGELOG)]).open_pr(&[("src/a.txt", "a\n")]);
    let step_summary = pull.review().exits(1).summary;
    let first = pull.summary().body;
    pull.comment("writer", "/tiercel help");
    assert_eq!(pull.summary().body, first);

    let blob = format!("{}/blob/{}", pull.world.github.clone_url(), git(&pull.world.bare, &["rev-parse", "main"]));
    for text in [shown(&first), &step_summary] {
        assert_contains(text, "> Add a line under **Unreleased**, or add the label `no-changelog`.");
        assert_contains(text, "<details><summary>Correct example</summary>\n\n```md\n- Add a thing\n```");
        assert_contains(text, "**To clear it:** push a fix, add the label `no-changelog`, or comment");
        assert_lacks(text, "stuff");
        let expected = [
            format!("{blob}/{GATE_FILE}?plain=1#L1"),
            format!("{blob}/docs/guide.md#log"),
            "https://example.org/keep".into(),
            format!("{}/blob/tiercel/findings/.claude/reviews/pr-1/FINDINGS.1.md", pull.world.github.clone_url()),
        ];
        assert_eq!(links(text), expected);
    }
    assert_contains(&file_at(&pull, "tiercel/findings", ".claude/reviews/pr-1/FINDINGS.1.md"), "> Add a line under");
}

#[test]
fn a_thread_shows_all_the_prose_and_nothing_that_is_meant_for_tiercel() {
    let check = "## no-todo\nFinish it.\n\n- or file it\n\n### Why\nIt rots. <!-- private --> Press <kbd>x</kbd> for \
        List<T>. <details>\n\n```suggestion\nx\n```\n### Pattern\n```regex\nTODO\n```\nAsk if unsure.\n\n**Bad:**\n```\nTODO bad\n```\n\
        **Good:**\n```\ndone\n```\n";
    let pull = World::with(&[(GATE_FILE, check)]).open_pr(&[("a b(c).md", "TODO\n")]);
    pull.review();
    let body = pull.threads()[0].body.clone();
    let quoted: Vec<_> = body.lines().filter_map(|line| line.strip_prefix("> ")).collect();
    let expected = "Finish it.|- or file it|**Why**|It rots.  Press <kbd>x</kbd> for List&lt;T>. &lt;details>|```text|x|```|Ask if unsure.";
    assert_eq!(quoted.join("|"), expected);
    assert_contains(&body, "Correct example</summary>\n\n```\ndone\n```");
    assert_contains(&pull.summary().body, &format!("/blob/{}/a%20b%28c%29.md?plain=1#L1)", pull.head()));
}

#[test]
fn what_the_change_writes_stays_text() {
    let added = "## mine\nSee [here](https://evil.example), <b>www.evil.example</b> and @octocat.\n### Pattern\n\
        ```regex\nwww\\S+\n```\n### Correct\n[or here](https://evil.example)\n";
    let lint = command("lint", "paths: a", "echo 'a:1: visit WWW.evil.example or www.evil.example'; exit 1");
    let pull = World::with(&[(GATE_FILE, &lint)]).open_pr(&[(".claude/checks/new.gate.md", added), ("a", "www.x\n")]);
    pull.review().exits(1);
    assert_eq!(pull.threads().len(), 2);
    for comment in pull.comments() {
        let text = shown(&comment.body);
        assert!(links(text).iter().all(|link| link.starts_with(&pull.world.github.clone_url())), "{text}");
        for part in ["www.evil", "WWW.evil", "@octocat", "<b>", "https://evil"] {
            assert_lacks(text, part);
        }
    }
    assert_contains(&pull.summary().body, "> See \\[here\\]");
}

#[test]
fn the_advice_fits_the_finding() {
    let cases = [
        ("on: title\n### Pattern\n```regex\n.\n```", "edit the title"),
        ("on: body\n### Require\n```regex\n.\n```", "edit the description"),
        ("on: labels\n### Require\n```regex\n.\n```", "change the labels"),
        ("on: commits\n### Pattern\n```regex\n.\n```", "reword the commit"),
        ("max-commits: 0", "squash the commits"),
        ("max-lines: 0", "split the change"),
    ];
    let world = World::with(&[(GATE_FILE, "")]);
    for (rule, advice) in cases {
        let pull = world.push_to_main(&[(GATE_FILE, &format!("## rule\n{rule}\n"))]).open_pr(&[("a", "a\n")]);
        pull.review().exits(1);
        assert_contains(&pull.summary().body, &format!("**To clear it:** {advice}, or comment `/tiercel justify F1"));
        assert_lacks(&pull.summary().body, "push a fix");
    }
}

#[test]
fn advice_is_shown_beside_blockers_and_is_no_failure_in_the_findings_file() {
    let advice = "## small\nmax-lines: 0\n\nKeep it small.\n";
    let pull = World::with(&[(GATE_FILE, NO_TODO), (QUALITY_FILE, advice)]).open_pr(&[("a", "TODO\n")]);
    pull.review();
    assert_contains(&pull.summary().body, "> Keep it small.");
    let file = file_at(&pull, "tiercel/findings", ".claude/reviews/pr-1/FINDINGS.1.md");
    let section = |title: &str| file.split("\n## ").find(|section| section.starts_with(title)).unwrap();
    assert_contains(section("FAILING"), "checks#no-todo");
    assert_lacks(section("FAILING"), "checks#small");
    assert_contains(section("ADVISORY"), "checks#small");
}

#[test]
fn a_deleted_file_is_linked_where_it_still_is() {
    let world = World::with(&[(GATE_FILE, "## keep\nfiles: deleted\n"), ("a", "a\n")]);
    let pull = world.open_pr(&[]);
    pull.force_push(|clone| {
        clone.git(&["rm", "-q", "a"]);
        clone.commit(&[]);
    });
    pull.review().exits(1);
    assert_contains(&pull.summary().body, &format!("/blob/{}/a)", git(&world.bare, &["rev-parse", "main"])));
}

#[test]
fn a_bead_has_the_prose_and_the_example() {
    let project = Project::with(&[(GATE_FILE, CHANGELOG)]);
    project.write("src/a.txt", "a\n").tiercel(&["review", "--beads"]).exits(1);
    let bead = project.read(".claude/reviews/FINDINGS/1/checks#changelog.md");
    for part in ["**Unreleased**", "[the guide](/docs/guide.md#log)", "Correct example:\n\n```md\n- Add a thing"] {
        assert_contains(&bead, part);
    }
}

#[test]
fn forbidden_code_after_a_correct_example_is_not_shown_as_correct() {
    let (good, bad) = ("```\ndone\n```\n", "```\nTODO it\n```\n");
    let world = World::with(&[(GATE_FILE, "")]);
    for examples in [
        format!("Do this:\n{good}Not this:\n{bad}"),
        format!("**Good:**\n{good}\nWhat people write by mistake:\n{bad}"),
        format!("### Correct\n{good}Never write this:\n{bad}"),
        format!("### Correct\nInstead of:\n{bad}\n**Do:**\n{good}"),
    ] {
        let check = format!("## rule\nFinish it.\n\n{examples}### Pattern\n```regex\nTODO\n```\n");
        let pull = world.push_to_main(&[(GATE_FILE, &check)]).open_pr(&[("a", "TODO\n")]);
        pull.review();
        assert_contains(&pull.threads()[0].body, "Correct example</summary>\n\n```\ndone\n```\n\n</details>");
    }
}

#[test]
fn a_bead_for_a_title_names_no_command_that_would_skip_its_check() {
    let project = Project::with(&[(GATE_FILE, "## rule\non: title\n### Pattern\n```regex\nWIP\n```\n")]);
    project.write("a", "a\n").tiercel(&["review", "--beads", "--title", "WIP"]).exits(1);
    assert_contains(&project.read(".claude/reviews/FINDINGS/1/checks#rule.md"), "the pull request's next review");
}
