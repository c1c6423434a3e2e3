//! A server for each API, which refuses what the real one refuses and otherwise says what a test's model says.

mod anthropic;
mod chat;
mod ollama;
mod responses;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{Project, Reply, Request, Run, Server};

const KEY: &str = "provider-key";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
    Ollama,
}

/// What a valid request shows to the model.
#[derive(Clone, Default)]
pub struct Seen {
    pub system: String,
    /// The user's texts and the tools' results, joined.
    pub text: String,
    /// The result of each native call.
    pub results: Vec<String>,
    pub may_call: bool,
}

/// What the model replies.
#[derive(Default)]
pub struct Says {
    pub text: String,
    /// Each tool's name and arguments. A string stands for arguments that are no JSON.
    pub calls: Vec<(&'static str, Value)>,
}

pub struct Double {
    api: Api,
    server: Server,
    log: Arc<Mutex<Log>>,
}

#[derive(Default)]
struct Log {
    requests: usize,
    /// The requests that have reached the model.
    accepted: Vec<(Value, Seen)>,
    /// Why each request that broke the specification was refused.
    violations: Vec<String>,
}

/// Fails with the service's words for what a request has got wrong.
fn require(condition: bool, otherwise: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}

/// Fails if an object has a field that is not among the words of `known`.
fn only_fields(object: &Value, known: &str) -> Result<(), String> {
    let mut names = object.as_object().ok_or("an object is required")?.keys();
    names.try_for_each(|name| require(known.split(' ').any(|it| it == name), &format!("Unknown parameter: {name}")))
}

/// The items of a list, or none.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A field that has to be a string.
fn string(value: &Value) -> Result<&str, String> {
    value.as_str().ok_or_else(|| format!("a string is required, not {value}"))
}

/// A signature for the reasoning that follows these messages. It is valid after nothing else.
fn signature(messages: &[Value]) -> String {
    blake3::hash(without_cache_marks(&json!(messages)).as_bytes()).to_string()
}

fn without_cache_marks(value: &Value) -> String {
    value.to_string().replace(r#","cache_control":{"type":"ephemeral"}"#, "")
}

/// Arguments as OpenAI's APIs send them.
fn as_json_text(arguments: &Value) -> String {
    arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned)
}

/// The calls of the last assistant turn that still lack a result.
#[derive(Default)]
struct OpenCalls(Vec<Value>);

impl OpenCalls {
    fn answer(&mut self, id: &Value) -> Result<(), String> {
        let index = self.0.iter().position(|open| open == id).ok_or("a tool result has no call before it")?;
        self.0.remove(index);
        Ok(())
    }

    fn require_none(&self) -> Result<(), String> {
        require(self.0.is_empty(), "a tool call has no result after it")
    }
}

impl Seen {
    fn add_result(&mut self, result: &Value) -> Result<(), String> {
        self.text.push_str(string(result)?);
        self.results.push(string(result)?.into());
        Ok(())
    }
}

impl Says {
    pub fn text(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn calls(calls: Vec<(&'static str, Value)>) -> Self {
        Self { calls, ..Self::default() }
    }
}

impl Api {
    pub const ALL: [Self; 4] = [Self::Chat, Self::Responses, Self::Anthropic, Self::Ollama];

    /// The body of an error.
    pub fn error(self, message: &str) -> Value {
        match self {
            Self::Chat | Self::Responses => json!({ "error": { "message": message, "type": "invalid_request_error" } }),
            Self::Anthropic => {
                json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } })
            }
            Self::Ollama => json!({ "error": message }),
        }
    }
}

impl Double {
    pub fn start(api: Api, model: impl Fn(&Seen) -> Says + Send + Sync + 'static) -> Self {
        Self::with_quirk(api, model, |_, serve| serve())
    }

    /// A server that departs from the specification. `quirk` gets each request, and a way to serve it as specified.
    pub fn with_quirk(
        api: Api,
        model: impl Fn(&Seen) -> Says + Send + Sync + 'static,
        quirk: impl Fn(&Request, &dyn Fn() -> (u16, Value)) -> (u16, Value) + Send + Sync + 'static,
    ) -> Self {
        let log = Arc::new(Mutex::new(Log::default()));
        let shared = Arc::clone(&log);
        let server = Server::start(move |request| {
            shared.lock().unwrap().requests += 1;
            let (status, body) = quirk(request, &|| serve(api, request, &model, &shared));
            Reply::json(status, &body)
        });
        Self { api, server, log }
    }

    /// Reviews with this server's model. A request that breaks the specification fails the test, even if the review
    /// gets over it.
    #[track_caller]
    pub fn review(&self, project: &Project, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
        let model = match self.api {
            Api::Chat => "openai/x",
            Api::Responses => "openai-responses/x",
            Api::Anthropic => "anthropic/x",
            Api::Ollama => "ollama/x",
        };
        let (url, versioned) = (&*self.server.url, &*format!("{}/v1", self.server.url));
        let own = [
            ("TIERCEL_MODEL", model),
            ("OPENAI_BASE_URL", versioned),
            ("OPENAI_API_KEY", KEY),
            ("ANTHROPIC_BASE_URL", url),
            ("ANTHROPIC_API_KEY", KEY),
            ("OLLAMA_HOST", url),
        ];
        let run = project.review_with(&[&own, variables].concat(), arguments);
        assert_eq!(self.log.lock().unwrap().violations, [""; 0], "{:?}", self.api);
        run
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// The number of requests, refused ones included.
    pub fn requests(&self) -> usize {
        self.log.lock().unwrap().requests
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.log.lock().unwrap().accepted.iter().map(|(body, _)| body.clone()).collect()
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.log.lock().unwrap().accepted.iter().map(|(_, seen)| seen.clone()).collect()
    }

    /// Asserts that each request starts with all that the one before it had.
    #[track_caller]
    pub fn assert_only_grew(&self) {
        for pair in self.bodies().windows(2) {
            for field in ["tools", "system", "instructions", "messages", "input"] {
                let [earlier, later] = [0, 1].map(|index| without_cache_marks(&pair[index][field]));
                let is_growing = matches!(field, "messages" | "input");
                let is_kept = if is_growing {
                    later.starts_with(earlier.trim_end_matches([']', '}', '"']))
                } else {
                    later == earlier
                };
                assert!(is_kept, "{:?} changed `{field}` from\n{earlier}\nto\n{later}", self.api);
            }
        }
    }
}

/// Answers a request as the specification says.
fn serve(api: Api, request: &Request, model: &dyn Fn(&Seen) -> Says, log: &Mutex<Log>) -> (u16, Value) {
    let (checked, reply): (_, fn(&Value, &Says) -> Value) = match api {
        Api::Chat => (chat::check(request), chat::reply),
        Api::Responses => (responses::check(request), responses::reply),
        Api::Anthropic => (anthropic::check(request), anthropic::reply),
        Api::Ollama => (ollama::check(request), ollama::reply),
    };
    match checked {
        Ok(seen) => {
            log.lock().unwrap().accepted.push((request.body.clone(), seen.clone()));
            (200, reply(&request.body, &model(&seen)))
        }
        Err(violation) => {
            log.lock().unwrap().violations.push(violation.clone());
            (400, api.error(&violation))
        }
    }
}

/// Fails unless a request has the key, as OpenAI or Azure takes it.
fn require_openai_key(request: &Request) -> Result<(), String> {
    let is_azure = request.query.contains_key("api-version");
    let key = if is_azure {
        Some(request.header("api-key"))
    } else {
        request.header("authorization").strip_prefix("Bearer ")
    };
    require(key == Some(KEY), "Incorrect API key provided")
}

/// Fails unless a function has a name that the services allow, and an object as its arguments.
fn check_function(name: &Value, schema: &Value) -> Result<(), String> {
    let name = string(name)?;
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-".contains(it);
    require((1..=64).contains(&name.len()) && name.chars().all(is_allowed), "Invalid function name")?;
    require(schema["type"] == "object" && schema["properties"].is_object(), "Invalid schema for function")
}
