//! A session with tool calls, through each API.

use super::*;

#[test]
fn a_conversation_only_grows_and_a_re_run_is_free() {
    let project = project();
    for api in Api::ALL {
        let double = Double::start(api, |seen| match seen.results.len() {
            0 => Says::calls(vec![read(0), read(1)]),
            2 => Says { text: "Let me look for an injection at lib/2:1.".into(), calls: vec![read(2)] },
            _ => Says::text(&found()),
        });
        let run = double.review(&project, &[], &[]).exits(1);
        assert_eq!((run.places(), &run.json()["usage"]["input_tokens"]), (vec!["a:1".into()], &json!(400)));
        double.assert_only_grew();

        let [first, second, third, second_opinion] = &double.seen()[..] else { panic!("{api:?}") };
        assert_contains(&first.system, "3 turns of tool calls left, with up to 16 calls");
        assert_lacks(&first.system, "`lookups`");
        assert_contains(&second.results[0], "helper 0 line 1");
        assert_contains(&second.results[1], "2 turns of tool calls left");
        assert_lacks(&third.text, "What you have reported so far");
        assert_contains(&second_opinion.text, "# Second opinion");

        let again = double.review(&project, &[], &[]).exits(1);
        assert_eq!((again.places(), double.requests()), (run.places(), 4), "{api:?}");
    }
}

#[test]
fn a_conversation_goes_on_from_the_cache_when_a_result_has_changed() {
    for api in [Api::Responses, Api::Anthropic] {
        let project = project();
        project.write(GATE_FILE, format!("---\npaths: [a]\n---\n{JUDGED}"));
        let double = Double::start(api, |seen| match seen.text.matches(RESULT).count() {
            turn @ 0..2 => Says::calls(vec![read(turn)]),
            _ => Says::text(&verdict(&[])),
        });
        double.review(&project, &[], &[]).exits(0);
        double.review(project.write("lib/0", "rewritten\n"), &[], &[]).exits(0);
        assert_eq!(double.requests(), 5);
        assert_contains(&double.seen()[4].text, "rewritten");
    }
}

#[test]
fn anthropics_cache_mark_moves_to_the_end() {
    let double = Double::start(Api::Anthropic, |seen| match seen.results.len() {
        turn @ 0..3 => Says::calls(vec![read(turn)]),
        _ => Says::text(&verdict(&[])),
    });
    double.review(&project(), &[], &[]).exits(0);
    let marked = |body: &Value| {
        let blocks = body["messages"].as_array().unwrap().iter().flat_map(|it| it["content"].as_array().unwrap());
        let own = blocks.filter(|block| block["type"] == "text" || block["type"] == "tool_result");
        own.map(|block| if block["cache_control"].is_object() { 'x' } else { '-' }).collect::<String>()
    };
    assert_eq!(double.bodies().iter().map(marked).collect::<Vec<_>>(), ["xx", "xxx", "x-xx", "x--xx"]);
}

#[test]
fn sixteen_calls_are_answered_and_every_other_is_told_why_not() {
    let project = project();
    for api in Api::ALL {
        let double = Double::start(api, |seen| match seen.results.len() {
            0 => Says::calls((0..70).map(read).collect()),
            70 => Says::calls(vec![
                ("read", json!("{\"argument\": \"lib/")),
                ("read", json!({ "argument": 7 })),
                ("read", json!({ "file": "lib/17" })),
                ("delete", json!({ "argument": "lib/17" })),
                read(0),
                read(16),
                ("changes", json!({})),
            ]),
            _ => Says::text(&verdict(&[])),
        });
        double.review(&project, &[], &[]).exits(0);
        let results = double.seen().pop().unwrap().results;
        for (index, result) in results[..16].iter().enumerate() {
            assert_contains(result, &format!("helper {index} line 1"));
        }
        assert!(results[16..70].iter().all(|result| result.contains("Not answered") && !result.contains("helper")));
        assert_contains(&results[16], "Only the first 16 calls");
        let expected = ["malformed", "malformed", "malformed", "no such tool", "already", "helper 16", "a (added)"];
        assert_eq!(results.len(), 70 + expected.len());
        results[70..].iter().zip(expected).for_each(|(result, part)| assert_contains(result, part));
    }
}

#[test]
fn lookups_in_the_text_are_answered_although_native_tools_were_offered() {
    let project = project();
    for api in Api::ALL {
        let double = Double::start(api, |seen| {
            if seen.text.contains(RESULT) {
                return Says::text(&verdict(&[]));
            }
            let mut lookups: Vec<_> =
                (1..18).map(|n| json!({ "tool": "read", "argument": format!("lib/{n}") })).collect();
            lookups.insert(0, json!("lib/0"));
            Says::text(&json!({ "findings": [], "lookups": lookups }).to_string())
        });
        double.review(&project, &[], &[]).exits(0);
        double.assert_only_grew();
        let text = double.seen().pop().unwrap().text;
        assert_eq!((text.matches(RESULT).count(), text.matches("# Not answered").count()), (15, 3));
        assert_contains(text.rsplit("# Not answered").next().unwrap(), "lib/17");
    }
}

#[test]
fn the_results_of_a_turn_are_bounded_in_bytes() {
    let wide = format!("{}\n", "x ".repeat(80)).repeat(150);
    let project = project();
    let paths: Vec<_> = (0..12).map(|n| format!("lib/{n}")).collect();
    project.write(GATE_FILE, format!("---\npaths: [a]\n---\n{JUDGED}"));
    paths.iter().for_each(|path| _ = project.write(path, &wide));
    let double = Double::start(Api::Chat, |seen| match seen.results.len() {
        0 => Says::calls((0..13).map(read).collect()),
        _ => Says::text(&verdict(&[])),
    });
    double.review(&project, &[], &[]).exits(0);
    let results = double.seen().pop().unwrap().results;
    assert!((120_000..170_000).contains(&results.concat().len()));
    assert_contains(&results[11], "size limit");
    assert_contains(&results[12], "helper 12 line 1");
}

/// The reply of a model that says no more of its finding, until it is asked for a second opinion.
fn silence_then_confirmation(text: &str) -> String {
    if text.contains("# Second opinion") { found() } else { verdict(&[]) }
}

#[test]
fn a_claim_beside_a_call_stands_until_it_is_refuted() {
    for api in Api::ALL {
        let review = |beside: String, then: fn(&str) -> String| {
            let double = Double::start(api, move |seen| match seen.results.len() {
                0 => Says { text: beside.clone(), calls: vec![read(0)] },
                1 => Says::calls(vec![read(1)]),
                _ => Says::text(&then(&seen.text)),
            });
            double.review(&project(), &[], &[])
        };
        assert_eq!(review(found(), silence_then_confirmation).places(), ["a:1"]);
        let refute = |text: &str| {
            let id = &text.rsplit(r#"{"id":""#).next().unwrap()[..5];
            json!({ "findings": [], "refuted": [{ "id": id, "reason": "The caller says it." }] }).to_string()
        };
        assert_eq!(review(found(), refute).outcome(ID), "pass");
        let in_prose = "This code violates the check. Let me read the caller.";
        let unsettled = review(in_prose.into(), |_| verdict(&[])).exits(2);
        assert_contains(&unsettled.warnings(), "This code violates the check.");
    }
}

#[test]
fn the_last_turn_keeps_the_tools_and_forbids_their_use() {
    let project = project();
    for api in Api::ALL {
        let obedient = Double::start(api, |seen| match seen.may_call {
            true => Says::calls(vec![read(seen.results.len())]),
            false => Says::text(&verdict(&[])),
        });
        obedient.review(&project, &[], &["--lookup-rounds", "2"]).exits(0);
        obedient.assert_only_grew();
        assert_contains(&obedient.seen()[2].text, "# No more lookups");

        let stubborn = Double::start(api, |seen| Says::calls(vec![read(seen.results.len())]));
        let run = stubborn.review(&project, &[], &["--lookup-rounds", "1"]).exits(2);
        assert_contains(&run.outcome(ID), "kept asking for lookups");
    }
}

#[test]
fn results_that_outgrow_the_context_still_end_in_a_verdict() {
    let project = project_with_library(150);
    for api in Api::ALL {
        let model = |seen: &Seen| match seen.may_call && !seen.text.contains(RESULT) {
            true => Says::calls((0..8).map(read).collect()),
            false => Says::text(&found()),
        };
        let double = Double::with_quirk(api, model, move |request, serve| {
            let lines = request.body.to_string().matches("helper").count();
            if lines > 400 { (400, api.error("The prompt is too long.")) } else { serve() }
        });
        assert_eq!(double.review(&project, &[], &[]).exits(1).places(), ["a:1"]);
        let last = double.seen().pop().unwrap();
        assert_eq!((last.text.matches(RESULT).count(), last.text.matches("does not fit").count()), (2, 6));
        assert!(!last.may_call);

        let requests = double.requests();
        double.review(&project, &[], &[]).exits(1);
        assert_eq!(double.requests(), requests, "{api:?}");
    }
}
