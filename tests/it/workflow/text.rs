//! Text stays text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::json;

use super::*;

const HOSTILE: &str = "@victim #4242 GH-4242 https://evil.example/x www.evil.example ![i](u) <img src=x> </details> --> | a | ``` `` `@victim \\`@victim\\` &#64;victim ##[error]x";

/// Renders Markdown as GitHub does, and fails on anything that the hostile text has brought to life.
#[track_caller]
fn assert_inert(markdown: &str) {
    let (mut in_code, mut prose) = (false, String::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => prose.push_str(&text),
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.contains("/acme/app/blob/") => {
                assert!(dest_url.starts_with("http://127.0.0.1:"), "{dest_url}");
            }
            Event::Start(Tag::Image { .. } | Tag::Link { .. }) => panic!("a link in:\n{markdown}"),
            Event::Html(html) | Event::InlineHtml(html) if html.starts_with("<!-- tiercel:") => {
                assert!(markdown.starts_with(&*html) || html.contains("tiercel:findings"), "{markdown}");
                assert_eq!(html.matches("-->").count(), 1, "{html}");
            }
            Event::Html(html) | Event::InlineHtml(html) => assert_lacks(&html, "img"),
            _ => prose.push(' '),
        }
    }
    for live in ["@victim", "#4242", "GH-4242", "https://", "www."] {
        assert!(!prose.contains(live), "{live} is live in:\n{markdown}");
    }
}

#[test]
fn nothing_from_a_diff_a_path_a_command_a_model_or_a_reason_comes_to_life() {
    let rules = [
        pattern("matched", "", "regex", "TODO.*") + "### Fix\n```\n$0 fixed\n```\n",
        command("located", "", "echo \"plain:1: $(cat plain)\"; false"),
        command("unlocated", "", "cat lines; false"),
        JUDGED.into(),
    ];
    let lines = format!("```\n````\n::error::forged\n<!-- tiercel:ledger v9 \"\" -->\n{HOSTILE}\n");
    let path = "@victim|`x`\n::error::forged --> <img>";
    let pull = World::with(&[(GATE_FILE, &rules.concat())]).open_pr(&[
        (path, &format!("TODO {HOSTILE}\n")),
        ("plain", HOSTILE),
        ("lines", &lines),
    ]);
    let model = ModelServer::finding(
        json!([{ "check": "checks#kind-errors", "path": "plain", "quote": "@victim", "message": lines, "suggestion": lines }]),
    );
    let step = || pull.step().env(&model.variables());
    let with_check_run = step().run().exits(1);
    pull.comment("writer", &format!("/tiercel justify F1 {HOSTILE}")).comment("writer", "/tiercel `@victim");
    let without = step().token(github::Token { hidden: vec!["checks"], ..Default::default() }).run().exits(1);

    assert_eq!(pull.threads().len(), 3);
    pull.comments()
        .iter()
        .filter(|comment| comment.author == github::BOT)
        .for_each(|comment| assert_inert(&comment.body));
    assert_inert(&git(&pull.world.bare, &["show", "tiercel/findings:.claude/reviews/pr-1/FINDINGS.1.md"]));
    let summary = pull.summary().body;
    for row in summary.lines().filter(|line| line.starts_with("| F")) {
        assert_eq!(row.replace("\\|", "").matches('|').count(), 7, "{row}");
    }
    for run in [with_check_run, without] {
        assert_inert(&run.summary);
        for line in run.run.stdout.lines().chain(run.run.stderr.lines()) {
            let own = ["::error title=checks#", "::warning title=Tiercel::", "::group::checks#", "::endgroup::"];
            let is_own = own.iter().any(|start| line.starts_with(start));
            assert!(!line.contains("##[") && (is_own || !line.trim_start().starts_with("::")), "{line}");
        }
    }
}

#[test]
fn a_ledger_or_marker_in_someone_elses_comment_is_ignored() {
    let genuine = reviewed("TODO\n");
    let (marker, ledger) =
        (genuine.threads()[0].body.clone(), genuine.comment("writer", &justify("F1")).summary().body);
    let pull = genuine.world.open_pr(&[("a", "TODO\n")]);
    {
        let mut state = pull.world.github.state();
        state.add_comment(2, None, "outsider", &ledger);
        let id = state.clock + 1;
        state.add_comment(2, Some(id), "outsider", &marker);
        state.threads.push(github::Thread {
            id,
            pull: 2,
            path: "a".into(),
            lines: (1, 1),
            body: marker,
            resolved_by: None,
        });
    }
    pull.review().exits(1);
    assert_eq!(pull.threads().len(), 2);
    assert_eq!(pull.comments()[0].body, ledger);
}

#[test]
fn a_symlink_in_the_change_cannot_redirect_what_is_written() {
    let world = World::with(&[]);
    let outside = world.clone.beside("outside");
    std::fs::create_dir(&outside).unwrap();
    let run = world
        .open_pr(&[])
        .force_push(|clone| _ = clone.symlink(".claude/reviews", &outside).commit(&[]))
        .review()
        .exits(0);
    assert_eq!(std::fs::read_dir(outside).unwrap().count(), 0);
    assert_contains(&run.run.stdout, "symlink");
}
