//! A Chat Completions server that refuses what OpenAI's reasoning models refuse.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::server::{Reply, Request, Server};

pub struct ModelServer {
    url: String,
    asked: Arc<Mutex<Vec<Value>>>,
    _server: Server,
}

pub fn completion(content: &str) -> Value {
    json!({
        "choices": [{ "index": 0, "finish_reason": "stop", "message": { "role": "assistant", "content": content, "refusal": null } }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10 },
    })
}

/// A reply with these findings, as a check's ID, a path and a quote.
pub fn verdict(findings: &[(&str, &str, &str)]) -> String {
    let finding = |(check, path, quote): &(&str, &str, &str)| json!({ "check": check, "path": path, "line": 1, "quote": quote, "message": "Wrong." });
    json!({ "findings": findings.iter().map(finding).collect::<Vec<_>>() }).to_string()
}

pub fn prompt_of(request: &Value) -> &str {
    request["messages"][1]["content"].as_str().unwrap()
}

impl ModelServer {
    pub const KEY: &str = "model-key-for-tests";

    /// `answer` gets the request's body and gives a status and a body.
    pub fn start(answer: impl Fn(&Value) -> (u16, Value) + Send + Sync + 'static) -> Self {
        let asked = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&asked);
        let server = Server::start(move |request| {
            log.lock().unwrap().push(request.body.clone());
            let (status, body) = refusal(request).unwrap_or_else(|| answer(&request.body));
            Reply::json(status, &body).header("retry-after", "0")
        });
        Self { url: format!("{}/v1", server.url), asked, _server: server }
    }

    /// `reply` gets the user message and gives the model's text.
    pub fn replying(reply: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self::start(move |request| (200, completion(&reply(prompt_of(request)))))
    }

    /// The bytes of every message and list of tools so far.
    pub fn input_size(&self) -> usize {
        let size = |body: &Value| body["messages"].to_string().len() + body["tools"].to_string().len();
        self.asked.lock().unwrap().iter().map(size).sum()
    }

    /// Gives the same findings to every question.
    pub fn finding(findings: Value) -> Self {
        Self::start(move |_| (200, completion(&json!({ "findings": findings, "undecided": [] }).to_string())))
    }

    pub fn variables(&self) -> [(&str, &str); 3] {
        [("TIERCEL_MODEL", "openai/test"), ("OPENAI_BASE_URL", &self.url), ("OPENAI_API_KEY", Self::KEY)]
    }

    /// The body of each request so far.
    pub fn requests(&self) -> Vec<Value> {
        self.asked.lock().unwrap().clone()
    }

    /// The user message of each request so far.
    pub fn prompts(&self) -> Vec<String> {
        self.asked.lock().unwrap().iter().map(|body| prompt_of(body).to_owned()).collect()
    }
}

fn refusal(request: &Request) -> Option<(u16, Value)> {
    let body = &request.body;
    let key = request.header("authorization").trim_start_matches("Bearer ");
    let (status, message) = match () {
        () if (&*request.method, &*request.path) != ("POST", "/v1/chat/completions") => (404, "Unknown URL".into()),
        () if key != ModelServer::KEY => (401, format!("Incorrect API key provided: {key}")),
        () if body["model"] != "test" => (404, "The model does not exist".into()),
        () if body.get("max_tokens").or(body.get("temperature")).is_some() => (400, "Unsupported parameter".into()),
        () if !is_strict(&body["response_format"]["json_schema"]["schema"]) => (400, "Invalid schema".into()),
        () => return None,
    };
    Some((status, json!({ "error": { "message": message } })))
}

pub fn is_strict(schema: &Value) -> bool {
    let Some(properties) = schema["properties"].as_object() else {
        return schema.get("items").is_none_or(is_strict);
    };
    let is_required =
        |name: &String| schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
    schema["additionalProperties"] == false && properties.keys().all(is_required) && properties.values().all(is_strict)
}
