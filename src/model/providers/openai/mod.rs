//! OpenAI's two APIs, and the servers that copy them: Azure, Gemini, OpenRouter, llama.cpp and others.

mod chat;
mod local_servers;
mod responses;

use reqwest::Url;
use serde_json::{Value, json};

use super::dialect::{Dialect, KnownQuirks, Quirk};
use super::endpoint::{Api, Endpoint};
use super::http_error::Rejection;
use super::{Created, Provider};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::{CallStyle, Request};
use crate::model::response::{Response, TokenCounts};
use crate::model::settings::Settings;

/// The route of Chat Completions.
const CHAT_ROUTE: &str = "/chat/completions";
/// The words in which OpenAI and Azure say that a model, or its tools, cannot be had through Chat Completions.
const NEEDS_RESPONSES: [&str; 4] =
    ["v1/responses", "responses api", "not a chat model", "chatcompletion operation does not work"];

/// A model behind Chat Completions or the Responses API.
struct OpenAi {
    model: String,
    /// Its address is that of Chat Completions.
    endpoint: Endpoint,
    quirks: KnownQuirks,
    choice: ApiChoice,
}

/// Which of the two APIs the user has asked for.
#[derive(Clone, Copy, PartialEq)]
enum ApiChoice {
    /// Chat Completions, unless the server says that the model needs the other.
    Automatic,
    Responses,
}

/// Sets up `openai/MODEL`.
pub(super) fn create(model: &str, settings: &Settings) -> Created {
    OpenAi::create(model, settings, ApiChoice::Automatic)
}

/// Sets up `openai-responses/MODEL`.
pub(super) fn create_for_responses(model: &str, settings: &Settings) -> Created {
    OpenAi::create(model, settings, ApiChoice::Responses)
}

impl OpenAi {
    /// Sets up a model with either API.
    fn create(model: &str, settings: &Settings, choice: ApiChoice) -> Created {
        let api = Api {
            address_variable: "OPENAI_BASE_URL",
            default_address: "https://api.openai.com/v1",
            route: CHAT_ROUTE,
            key_variable: Some("OPENAI_API_KEY"),
        };
        let endpoint = Endpoint::new(&api, settings)?;
        let is_original = endpoint.address.host_str() == Some("api.openai.com") || is_azure(&endpoint.address);
        let quirks = KnownQuirks::new(if is_original { &[] } else { &[Quirk::SchemaMayPreventCalls] }, settings)?;
        Ok(Box::new(Self { model: model.to_owned(), endpoint, quirks, choice }))
    }

    /// The header that holds the key, if there is a key.
    fn headers(&self) -> Vec<(&'static str, String)> {
        match &self.endpoint.key {
            None => Vec::new(),
            // Azure's deployment addresses read a bearer token as a sign-in, and want a key in a header of its own.
            Some(key) if is_azure(&self.endpoint.address) => vec![("api-key", key.clone())],
            Some(key) => vec![("authorization", format!("Bearer {key}"))],
        }
    }

    /// Whether a request goes to the Responses API.
    fn uses_responses(&self, dialect: &Dialect) -> bool {
        self.choice == ApiChoice::Responses
            || (dialect.has(Quirk::NeedsResponsesApi) && !dialect.has(Quirk::NoResponsesApi))
    }

    /// The new quirk that a rejection shows, if it shows one.
    fn quirk_behind(&self, rejection: &Rejection, dialect: &Dialect, limits: &Limits) -> Option<Quirk> {
        let of_the_api = if !self.uses_responses(dialect) {
            let old_limit = dialect.if_named(Quirk::OldTokenLimit, &["max_completion_tokens"], rejection);
            let old_limit = old_limit.filter(|_| limits.reply_tokens.is_some());
            dialect.if_named(Quirk::NeedsResponsesApi, &NEEDS_RESPONSES, rejection).or(old_limit)
        } else if rejection.status == 404 && self.choice == ApiChoice::Automatic {
            Some(Quirk::NoResponsesApi)
        } else {
            dialect.if_named(Quirk::NoEncryptedReasoning, &["encrypted content is not", "\"include\""], rejection)
        };
        of_the_api.or_else(|| dialect.quirk_behind(rejection))
    }
}

impl Provider for OpenAi {
    fn address(&self) -> String {
        self.endpoint.address.to_string()
    }

    fn secret(&self) -> Option<&str> {
        self.endpoint.key.as_deref()
    }

    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        let headers = self.headers();
        let mut discarded = TokenCounts::default();
        loop {
            let dialect = self.quirks.dialect_for(request);
            let uses_responses = self.uses_responses(&dialect);
            let (address, body) = if uses_responses {
                (responses_address(&self.endpoint.address), responses::body(&self.model, request, &dialect, limits))
            } else {
                (self.endpoint.address.clone(), chat::body(&self.model, request, &dialect, limits))
            };
            let reply = match self.endpoint.post(&address, &headers, &body, limits) {
                Ok(reply) => reply,
                Err(error) => {
                    let quirk = error.rejection().and_then(|rejection| self.quirk_behind(rejection, &dialect, limits));
                    self.quirks.learn(quirk.ok_or(error.failure)?);
                    continue;
                }
            };
            let mut response =
                if uses_responses { responses::response(&reply, request) } else { chat::response(&reply, request) };
            response.tokens = response.tokens.plus(discarded);
            if may_have_been_kept_from_tools(request, &dialect, &response)
                && let Some(quirk) = local_servers::quirk_of(&reply, &self.model, &self.endpoint, &headers, limits)
            {
                self.quirks.learn(quirk);
                if alleges_nothing(&response) {
                    discarded = response.tokens;
                    continue;
                }
            }
            return Ok(response);
        }
    }
}

/// Whether a reply calls no tool, from a server that may have ignored the tools or prevented their calls.
fn may_have_been_kept_from_tools(request: &Request<'_>, dialect: &Dialect, response: &Response) -> bool {
    dialect.style == CallStyle::Native
        && dialect.schema.is_some()
        && !dialect.has(Quirk::SchemaPreventsCalls)
        && !request.has_assistant_turn()
        && response.turn.is_none()
}

/// Whether a reply plainly has no findings. Only such a one may be set aside, since each claim has to be settled.
fn alleges_nothing(response: &Response) -> bool {
    let reply = response.text.as_ref().ok().and_then(|text| serde_json::from_str::<Value>(text).ok());
    reply.is_some_and(|reply| reply["findings"] == json!([]) && reply["verdict"] != "CHANGES_NEEDED")
}

/// Whether an address is that of an Azure deployment.
fn is_azure(address: &Url) -> bool {
    address.query_pairs().any(|(name, _)| name == "api-version")
}

/// The address of the Responses API on the server that has Chat Completions at `chat`.
fn responses_address(chat: &Url) -> Url {
    let base = chat.path().trim_end_matches(CHAT_ROUTE).trim_end_matches("/responses");
    // There, Azure takes the deployment's name in the body.
    let base = base.split_once("/deployments/").filter(|_| is_azure(chat)).map_or(base, |(before, _)| before);
    let mut address = chat.clone();
    address.set_path(&format!("{base}/responses"));
    address
}
