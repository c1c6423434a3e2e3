//! Servers that depart from the API which they copy, and replies that are cut off or refused.

use super::*;

/// A server that gives this answer to each request that `objects` holds for.
fn refusing(api: Api, objects: fn(&Value) -> bool, status: u16, error: Value) -> Double {
    Double::with_quirk(
        api,
        reading_once,
        move |request, serve| {
            if objects(&request.body) { (status, error.clone()) } else { serve() }
        },
    )
}

/// A server whose replies are changed by `edit`.
fn editing(api: Api, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Double {
    Double::with_quirk(api, reading_once, move |_, serve| {
        let (status, mut reply) = serve();
        edit(&mut reply);
        (status, reply)
    })
}

/// Asserts that the model reads a file and has its finding confirmed, in three requests and `extra` more.
#[track_caller]
fn assert_copes(double: &Double, project: &Project, arguments: &[&str], extra: usize) {
    assert_eq!(double.review(project, &[], arguments).exits(1).places(), ["a:1"]);
    assert_eq!(double.requests(), 3 + extra);
}

fn has_tools(body: &Value) -> bool {
    body["tools"].is_array()
}

#[test]
fn a_server_that_refuses_tools_gets_lookups_from_then_on() {
    let project = project();
    for (api, status, message, tries) in [
        (Api::Chat, 400, "\"auto\" tool choice requires --enable-auto-tool-choice", 1),
        (Api::Chat, 404, "No endpoints found that support tool use.", 1),
        (Api::Chat, 500, "tools param requires --jinja flag", 4),
        (Api::Responses, 400, "Unsupported parameter: 'tools'", 1),
        (Api::Anthropic, 400, "tools: Extra inputs are not permitted", 1),
        (Api::Ollama, 400, "registry.ollama.ai/library/x:latest does not support tools", 1),
    ] {
        let double = refusing(api, has_tools, status, api.error(message));
        assert_copes(&double, &project, &[], tries);
        assert_contains(&double.bodies()[0].to_string(), r#""lookups":{"type":"array""#);
    }
}

#[test]
fn a_server_that_refuses_the_order_of_turns_gets_the_results_as_text() {
    let has_result = |body: &Value| body["messages"][3].is_object();
    let double = refusing(Api::Chat, has_result, 400, Api::Chat.error("Conversation roles must alternate"));
    assert_copes(&double, &project(), &[], 1);
}

#[test]
fn a_refused_field_is_left_out_and_the_tools_stay() {
    let gemini = "Function calling with a response mime type: 'application/json' is unsupported";
    let listed = json!([{ "error": { "code": 400, "message": gemini, "status": "INVALID_ARGUMENT" } }]);
    let extra = |name: &str| Api::Anthropic.error(&format!("{name}: Extra inputs are not permitted"));
    let too_many = Api::Anthropic.error("max_tokens: 32000 > 4096, which is the maximum allowed number for x");
    let project = project();
    for double in [
        refusing(Api::Chat, |body| has_tools(body) && body["response_format"].is_object(), 400, listed),
        refusing(Api::Anthropic, |body| body["output_config"].is_object(), 400, extra("output_config")),
        refusing(Api::Anthropic, |body| body.to_string().contains("cache_control"), 400, extra("cache_control")),
        refusing(Api::Anthropic, |body| body["max_tokens"].as_u64() > Some(4096), 400, too_many),
    ] {
        assert_copes(&double, &project, &[], 1);
        assert_eq!(double.seen()[1].results.len(), 1);
    }

    let detail = json!({ "detail": [{ "type": "extra_forbidden", "loc": ["body", "max_completion_tokens"] }] });
    let double = refusing(Api::Chat, |body| body["max_completion_tokens"].is_u64(), 422, detail);
    assert_copes(&double, &project, &["--max-reply-tokens", "500"], 1);
    assert!(double.bodies().iter().all(|body| body["max_tokens"] == 500));
}

/// llama.cpp, whose schema prevents calls, and which ignores tools that its chat template has no place for.
fn llama_cpp(has_template: bool) -> Double {
    Double::with_quirk(Api::Chat, reading_once, move |request, serve| {
        if request.path == "/props" {
            return (200, json!({ "chat_template_caps": { "supports_tool_calls": has_template } }));
        }
        let (status, mut reply) = serve();
        let may_call = has_template && request.body["response_format"].is_null();
        if reply["choices"][0]["finish_reason"] == "tool_calls" && !may_call {
            reply = completion(&verdict(&[]));
        }
        reply["timings"] = json!({ "prompt_n": 100 });
        (status, reply)
    })
}

#[test]
fn llama_cpp_is_recognised_and_asked_in_the_way_that_its_template_allows() {
    let project = project();
    for has_template in [true, false] {
        let double = llama_cpp(has_template);
        let run = double.review(&project, &[], &[]).exits(1);
        // The reply that was set aside has been paid for.
        assert_eq!((double.requests(), &run.json()["usage"]["input_tokens"]), (5, &json!(400)));
        assert_eq!(double.seen().pop().unwrap().results.len(), usize::from(has_template));

        let told = llama_cpp(has_template);
        told.review(&project, &[("TIERCEL_MODEL_TOOLS", if has_template { "native" } else { "lookups" })], &[])
            .exits(1);
        assert_eq!(told.requests(), 3);
    }
    llama_cpp(true).review(&project, &[("TIERCEL_MODEL_TOOLS", "yes")], &[]).refuses(&["`yes`", "`lookups`"]);
}

#[test]
fn a_finding_in_the_reply_that_shows_the_server_is_not_set_aside() {
    let forgetful =
        |seen: &Seen| Says::text(&if seen.text.contains("# Second opinion") { found() } else { verdict(&[]) });
    let double = Double::with_quirk(Api::Chat, forgetful, |request, serve| {
        let is_first = request.body["response_format"].is_object() && !request.body.to_string().contains("# Second");
        let (status, mut reply) = if is_first { (200, completion(&found())) } else { serve() };
        reply["system_fingerprint"] = "fp_ollama".into();
        (status, reply)
    });
    assert_eq!(double.review(&project(), &[], &[]).exits(1).places(), ["a:1"]);
}

#[test]
fn a_reply_that_had_no_schema_is_corrected_with_one() {
    let double = Double::start(Api::Ollama, |seen| match seen.may_call {
        true => Says::text("Hm, hard to say."),
        false => Says::text(&verdict(&[])),
    });
    double.review(&project(), &[], &[]).exits(0);
    assert_eq!(double.bodies().iter().map(|body| body["format"].is_object()).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_model_that_needs_the_responses_api_reaches_it_by_itself() {
    let project = project();
    let no_tools = "Function tools with reasoning_effort are not supported for x in /v1/chat/completions. To use \
        function tools, use /v1/responses or set reasoning_effort to 'none'.";
    for (path, status, message) in [
        ("/v1", 404, "This model is only supported in v1/responses and not in v1/chat/completions."),
        ("/v1", 400, no_tools),
        ("/openai/deployments/x?api-version=1", 400, "The chatCompletion operation does not work with the model."),
    ] {
        let double = Double::with_quirk(Api::Responses, reading_once, move |request, serve| {
            if request.path.ends_with("/chat/completions") { (status, Api::Chat.error(message)) } else { serve() }
        });
        let variables = [("OPENAI_BASE_URL", &*format!("{}{path}", double.url()))];
        double.review(&project, &variables, &["--model", "openai/x"]).exits(1);
        assert_eq!(double.requests(), 4);
        // Only a server that may be held to the schema needs `lookups` in it.
        let has_lookups = double.bodies()[0]["text"]["format"]["schema"]["properties"]["lookups"].is_object();
        assert_eq!(has_lookups, path == "/v1");
    }

    let gateway = Double::with_quirk(Api::Chat, reading_once, move |request, serve| match &*request.path {
        "/v1/responses" => (404, json!({ "detail": "Not Found" })),
        _ if has_tools(&request.body) => (400, Api::Chat.error(no_tools)),
        _ => serve(),
    });
    assert_copes(&gateway, &project, &[], 3);
}

#[test]
fn content_may_come_in_parts_and_calls_without_an_id_or_with_an_object_as_arguments() {
    let double = editing(Api::Chat, |reply| {
        let message = &mut reply["choices"][0]["message"];
        if let Some(text) = message["content"].as_str() {
            let (start, end) = text.split_at(20);
            let thinking = json!({ "type": "thinking", "text": "Perhaps a:9 violates the check." });
            message["content"] = json!([thinking, { "type": "text", "text": start }, { "type": "text", "text": end }]);
        } else {
            let call = message["tool_calls"][0].as_object_mut().unwrap();
            call.retain(|name, _| name != "id" && name != "type");
            call["function"]["arguments"] = read(0).1;
        }
    });
    assert_copes(&double, &project(), &[], 0);
}

#[test]
fn geminis_errors_are_read_out_of_their_list() {
    let error = |message: &str| json!([{ "error": { "code": 400, "message": message, "status": "INVALID_ARGUMENT" } }]);
    let project = project();
    let run = refusing(Api::Chat, |_| true, 400, error("API key not valid.")).review(&project, &[], &[]).exits(2);
    assert_eq!(run.outcome(ID), "error: The model's server answered 400: API key not valid.");

    let too_long = error("The input token count (2000) exceeds the maximum number of tokens allowed (1000).");
    let double = refusing(Api::Chat, |body| body.to_string().matches("row line").count() > 60, 400, too_long);
    let run = double.review(project.write("a", format!("bad\n{}", filler("row", 100))), &[], &[]);
    assert_eq!(run.places(), ["a:1"]);
}

#[test]
fn a_cut_off_or_a_refusal_names_its_remedy() {
    let thinking = "raise `max-reply-tokens`. Its thinking counts against that limit.";
    let refused = "Name another model, or leave out the file";
    let details = json!({ "type": "refusal", "category": "cyber", "explanation": "It looks like malware." });
    let incomplete = |reason: &str| json!({ "status": "incomplete", "incomplete_details": { "reason": reason } });
    let refusal = json!([{ "type": "refusal", "refusal": "No." }]);
    let project = project();
    for (api, fields, expected) in [
        (Api::Anthropic, json!({ "stop_reason": "max_tokens" }), [thinking, "cut off"]),
        (Api::Anthropic, json!({ "stop_reason": "refusal", "stop_details": details }), [refused, "(cyber): It looks"]),
        (Api::Responses, incomplete("max_output_tokens"), [thinking, "cut off"]),
        (Api::Responses, incomplete("content_filter"), [refused, "content_filter"]),
        (Api::Responses, json!({ "status": "cancelled" }), ["Run the review again", "cancelled"]),
        (Api::Responses, json!({ "output": [{ "type": "message", "content": refusal }] }), [refused, "refused: No."]),
        (Api::Responses, json!({ "error": { "code": "invalid_prompt", "message": "Flagged" } }), [refused, "Flagged"]),
        (Api::Chat, json!({ "choices": [{ "message": { "content": refusal } }] }), [refused, "refused: No."]),
        (Api::Ollama, json!({ "done_reason": "length" }), [thinking, "cut off"]),
    ] {
        let double =
            editing(api, move |reply| reply.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone()));
        let outcome = double.review(&project, &[], &[]).exits(2).outcome(ID);
        expected.iter().for_each(|part| assert_contains(&outcome, part));
        assert_eq!(double.requests(), 1, "{outcome}");
    }
}

#[test]
fn a_completion_that_has_not_come_to_its_own_end_is_no_pass() {
    let project = project();
    for (cause, code) in [("abort", 2), ("MAX_TOKENS", 2), ("SAFETY", 2), ("tool_calls", 2), ("STOP", 0), ("eos", 0)] {
        let double = Double::with_quirk(
            Api::Chat,
            |_| Says::text(&verdict(&[])),
            move |_, serve| {
                let (status, mut reply) = serve();
                reply["choices"][0]["finish_reason"] = cause.into();
                (status, reply)
            },
        );
        assert_eq!(double.review(&project, &[], &[]).code, code, "{cause}");
    }
    for (field, value) in [("status", "incomplete"), ("phase", "commentary")] {
        let double = Double::with_quirk(
            Api::Responses,
            |_| Says::text(&verdict(&[])),
            move |_, serve| {
                let (status, mut reply) = serve();
                reply["output"].as_array_mut().unwrap().last_mut().unwrap()[field] = value.into();
                (status, reply)
            },
        );
        double.review(&project, &[], &[]).exits(2);
    }
}

#[test]
fn a_call_that_is_left_in_the_text_or_in_the_old_field_is_answered() {
    let call = json!({ "name": "read", "arguments": { "argument": "lib/0" } });
    for is_text in [true, false] {
        let call = call.clone();
        let model = ModelServer::start(move |request| {
            if request.to_string().contains("helper 0 line 1") {
                return (200, completion(&found()));
            }
            let tagged = if is_text { format!("\n<tool_call>{call}</tool_call>") } else { String::new() };
            let mut reply = completion(&(verdict(&[]) + &tagged));
            reply["choices"][0]["message"]["function_call"] = if is_text { Value::Null } else { call.clone() };
            (200, reply)
        });
        project().review_with(&model.variables(), &[]).exits(1);
    }
}

#[test]
fn findings_that_are_passed_to_an_invented_tool_count() {
    for api in Api::ALL {
        let double = Double::start(api, |seen| match seen.results.len() {
            0 => Says::calls(vec![("report", serde_json::from_str(&found()).unwrap())]),
            _ => Says::text(&if seen.text.contains("# Second opinion") { found() } else { verdict(&[]) }),
        });
        assert_eq!(double.review(&project(), &[], &[]).exits(1).places(), ["a:1"]);
    }
}

#[test]
fn a_wrong_key_names_its_variable() {
    let model = ModelServer::replying(|_| verdict(&[]));
    let variables = [&model.variables()[..], &[("OPENAI_API_KEY", "another-key")]].concat();
    assert_contains(&project().review_with(&variables, &[]).exits(2).outcome(ID), "check OPENAI_API_KEY");
}

#[test]
fn a_finding_in_a_tag_that_is_no_plain_call_is_not_lost() {
    let mut call: Value = serde_json::from_str(&found()).unwrap();
    call["name"] = "report".into();
    let model = ModelServer::replying(move |prompt| match prompt {
        _ if prompt.contains("# Second opinion") => found(),
        _ if prompt.contains("# Result of a lookup") || prompt.contains("# Not answered") => verdict(&[]),
        _ => format!("<tool_call>{call}</tool_call>"),
    });
    assert_eq!(project().review_with(&model.variables(), &[]).places(), ["a:1"]);
}

#[test]
fn an_ollama_reply_that_ends_for_another_reason_is_no_pass() {
    let double = Double::with_quirk(
        Api::Ollama,
        |_| Says::text(&verdict(&[])),
        |_, serve| {
            let (status, mut reply) = serve();
            reply["done_reason"] = "unload".into();
            (status, reply)
        },
    );
    double.review(&project(), &[], &[]).exits(2);
}
