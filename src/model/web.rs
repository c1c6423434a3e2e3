//! What the providers that speak HTTP have in common.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, Url};
use serde_json::Value;

use super::{Choice, Failure};
use crate::domain::{Limits, Problem, Result};
use crate::http::{self, Connection, Failed, Retry};
use crate::text;

/// How servers say that a prompt does not fit.
const TOO_LONG: [&str; 5] =
    ["context_length", "context length", "context size", "context window", "prompt is too long"];

pub(super) struct Service {
    pub address: Url,
    pub key: Option<String>,
    /// Set where the maker's own address is used without the key that it needs.
    missing_key: Option<String>,
    timeout: Duration,
    /// Built for the first question: a run without one needs none.
    connection: OnceLock<Result<Connection, String>>,
}

impl Service {
    /// `base` is the variable that holds the address, and its default. `key` is the one that holds the key.
    pub fn new(choice: &Choice, base: (&str, &str), route: &str, key: Option<&str>) -> Result<Self> {
        let (variable, default) = base;
        let given = choice.get(variable);
        let address =
            Url::parse(given.as_deref().unwrap_or(default)).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut address = address.ok_or_else(|| {
            Problem::new(format!("{variable} is not an http or https address"), format!("write it like `{default}`"))
        })?;
        if !address.path().ends_with(route) {
            address.set_path(&format!("{}{route}", address.path().trim_end_matches('/')));
        }
        let unset = key.filter(|key| given.is_none() && choice.get(key).is_none());
        Ok(Self {
            address,
            key: key.and_then(|key| choice.get(key)),
            missing_key: unset.map(|key| format!("{key} is not set; set it, or name another server in {variable}.")),
            timeout: choice.timeout()?,
            connection: OnceLock::new(),
        })
    }

    pub fn post(&self, headers: &[(&str, String)], body: &Value, limits: &Limits) -> Result<Value, Failure> {
        if let Some(reason) = &self.missing_key {
            return Err(Failure::Outage(reason.clone()));
        }
        let connection =
            self.connection.get_or_init(|| http::connect(self.timeout).map_err(|problem| format!("{problem}.")));
        let Connection { runtime, client } = connection.as_ref().map_err(|reason| Failure::Outage(reason.clone()))?;
        http::with_retries(|| runtime.block_on(self.attempt(client, headers, body, limits)))
    }

    async fn attempt(
        &self,
        client: &Client,
        headers: &[(&str, String)],
        body: &Value,
        limits: &Limits,
    ) -> Result<Value, Failed<Failure>> {
        let request = headers
            .iter()
            .fold(client.post(self.address.clone()), |request, (name, value)| request.header(*name, value));
        let mut response = request.json(body).send().await.map_err(unreachable)?;
        let (status, asked_wait) = (response.status().as_u16(), Retry::asked_by(response.headers()));
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > limits.model_reply {
                return Err(Failed(Failure::too_large(limits.model_reply), Retry::Never));
            }
        }

        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        // OpenRouter passes on the failure of the provider behind it with status 200.
        let status = match (status, &reply["error"]) {
            (200..300, Value::Null) if reply.is_object() => return Ok(reply),
            (200..300, error) => error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(502),
            (status, _) => status,
        };
        let whole = String::from_utf8_lossy(&bytes);
        let said = text::squeeze(reply["error"]["message"].as_str().or(reply["error"].as_str()).unwrap_or(&whole));
        let said = self.key.iter().fold(said, |said, key| said.replace(key, "***"));
        let reason = format!("The model's server answered {status}: {}", text::clip(&said, 300));
        Err(match status {
            _ if status == 413 || TOO_LONG.iter().any(|words| whole.contains(words)) => {
                Failed(Failure::TooLong(reason), Retry::Never)
            }
            400 | 422 => Failed(Failure::Question(reason), Retry::Never),
            // A gateway's filter refuses single requests in this way.
            403 => Failed(Failure::Transient(reason), Retry::Never),
            429 if whole.contains("insufficient_quota") => Failed(Failure::Outage(reason), Retry::Never),
            408 | 429 | 500.. => Failed(Failure::Transient(reason), asked_wait.unwrap_or(Retry::Soon)),
            _ => Failed(Failure::Outage(reason), Retry::Never),
        })
    }
}

fn unreachable(error: reqwest::Error) -> Failed<Failure> {
    if error.is_timeout() && !error.is_connect() {
        // The server may well have charged for it, and would take as long again.
        return Failed(Failure::timed_out(), Retry::Never);
    }
    let retry = if error.is_builder() { Retry::Never } else { Retry::Soon };
    Failed(
        Failure::Transient(format!("The model could not be reached: {}.", text::root_cause(&error.without_url()))),
        retry,
    )
}
