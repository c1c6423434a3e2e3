//! What the providers that speak HTTP have in common: the address, the key, retries, and the reading of errors.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, Url};
use serde_json::Value;

use crate::domain::{Limits, Problem, Result};
use crate::http::{self, Connection, Failed, Retry};
use crate::model::failure::Failure;
use crate::model::settings::Settings;
use crate::text;

/// The words in which servers say that a prompt does not fit.
const TOO_LONG: [&str; 5] =
    ["context_length", "context length", "context size", "context window", "prompt is too long"];

/// Where an API is found.
pub(super) struct Api<'a> {
    /// The variable that holds the base address.
    pub address_variable: &'a str,
    pub default_address: &'a str,
    /// The path that follows the base address, unless that ends with it already.
    pub route: &'a str,
    /// The variable that holds the key, if the API has one.
    pub key_variable: Option<&'a str>,
}

/// One address that takes and returns JSON.
pub(super) struct Endpoint {
    pub address: Url,
    pub key: Option<String>,
    /// What to say if the default address is used without the key that it needs.
    missing_key: Option<String>,
    timeout: Duration,
    /// Built for the first request: a run without one needs none.
    connection: OnceLock<Result<Connection, String>>,
}

/// Why a `post` failed.
pub(super) struct PostError {
    pub failure: Failure,
    /// The server's own words, if it refused the request as malformed.
    pub bad_request: Option<String>,
}

impl From<Failure> for PostError {
    fn from(failure: Failure) -> Self {
        Self { failure, bad_request: None }
    }
}

impl From<PostError> for Failure {
    fn from(error: PostError) -> Self {
        error.failure
    }
}

impl Endpoint {
    pub fn new(api: &Api<'_>, settings: &Settings) -> Result<Self> {
        let Api { address_variable, default_address, route, key_variable } = *api;
        let given = settings.get(address_variable);
        let parsed = Url::parse(given.as_deref().unwrap_or(default_address)).ok();
        let Some(mut address) = parsed.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            let message = format!("{address_variable} is not an http or https address");
            return Err(Problem::new(message, format!("write it like `{default_address}`")));
        };
        if !address.path().ends_with(route) {
            address.set_path(&format!("{}{route}", address.path().trim_end_matches('/')));
        }
        let key = key_variable.and_then(|variable| settings.get(variable));
        let missing_key = match key_variable {
            Some(variable) if given.is_none() && key.is_none() => {
                Some(format!("{variable} is not set; set it, or name another server in {address_variable}."))
            }
            _ => None,
        };
        Ok(Self { address, key, missing_key, timeout: settings.timeout()?, connection: OnceLock::new() })
    }

    /// Posts `body` and returns the JSON object that comes back, retrying where that may help.
    pub fn post(&self, headers: &[(&str, String)], body: &Value, limits: &Limits) -> Result<Value, PostError> {
        if let Some(reason) = &self.missing_key {
            return Err(Failure::Outage(reason.clone()).into());
        }
        let connection =
            self.connection.get_or_init(|| http::connect(self.timeout).map_err(|problem| format!("{problem}.")));
        let Connection { runtime, client } = connection.as_ref().map_err(|reason| Failure::Outage(reason.clone()))?;
        http::with_retries(|| runtime.block_on(self.post_once(client, headers, body, limits)))
    }

    /// One attempt of `post`.
    async fn post_once(
        &self,
        client: &Client,
        headers: &[(&str, String)],
        body: &Value,
        limits: &Limits,
    ) -> Result<Value, Failed<PostError>> {
        let mut request = client.post(self.address.clone());
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let mut response = request.json(body).send().await.map_err(transport_error)?;
        let status = response.status().as_u16();
        let asked_wait = Retry::asked_by(response.headers());
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_error)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > limits.model_reply {
                return Err(Failed(Failure::too_large(limits.model_reply).into(), Retry::Never));
            }
        }

        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        // OpenRouter passes on the failure of the provider behind it with status 200.
        let status = match (status, &reply["error"]) {
            (200..300, Value::Null) if reply.is_object() => return Ok(reply),
            (200..300, error) => error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(502),
            (status, _) => status,
        };
        let body = String::from_utf8_lossy(&bytes);
        Err(status_error(status, &body, self.error_message(&reply, &body), asked_wait))
    }

    /// What the server says of an error, shortened and without the key.
    fn error_message(&self, reply: &Value, body: &str) -> String {
        let error = &reply["error"];
        let mut message = text::collapse_whitespace(error["message"].as_str().or(error.as_str()).unwrap_or(body));
        if let Some(key) = &self.key {
            message = message.replace(key, "***");
        }
        text::clip(&message, 300).into_owned()
    }
}

/// What an error status means for this request and the next.
fn status_error(status: u16, body: &str, message: String, asked_wait: Option<Retry>) -> Failed<PostError> {
    let reason = format!("The model's server answered {status}: {message}");
    if status == 413 || TOO_LONG.iter().any(|words| body.contains(words)) {
        return Failed(Failure::TooLong(reason).into(), Retry::Never);
    }
    match status {
        400 | 422 => Failed(PostError { failure: Failure::Request(reason), bad_request: Some(message) }, Retry::Never),
        // A gateway's filter refuses single requests in this way.
        403 => Failed(Failure::Transient(reason).into(), Retry::Never),
        429 if body.contains("insufficient_quota") => Failed(Failure::Outage(reason).into(), Retry::Never),
        408 | 429 | 500.. => Failed(Failure::Transient(reason).into(), asked_wait.unwrap_or(Retry::Soon)),
        _ => Failed(Failure::Outage(reason).into(), Retry::Never),
    }
}

/// What it means that a request could not be sent, or its response not read.
fn transport_error(error: reqwest::Error) -> Failed<PostError> {
    if error.is_timeout() && !error.is_connect() {
        // The server may well have charged for it, and would take as long again.
        return Failed(Failure::timed_out().into(), Retry::Never);
    }
    let retry = if error.is_builder() { Retry::Never } else { Retry::Soon };
    let cause = text::root_cause(&error.without_url());
    Failed(Failure::Transient(format!("The model could not be reached: {cause}.")).into(), retry)
}
