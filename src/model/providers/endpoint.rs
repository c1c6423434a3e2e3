//! What the providers that speak HTTP have in common: the address, the key, retries and the rate limit.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, Url};
use serde_json::Value;

use super::http_error::{self, PostError, status_error, transport_error};
use super::throttle::Throttle;
use crate::domain::{Limits, Problem, Result};
use crate::http::{self, Connection, Failed, Retry};
use crate::model::failure::Failure;
use crate::model::settings::Settings;
use crate::text;

/// The names and values of a request's headers.
pub(super) type Headers = [(&'static str, String)];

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

/// A server that takes and returns JSON.
pub(super) struct Endpoint {
    pub address: Url,
    pub key: Option<String>,
    address_variable: String,
    key_variable: Option<String>,
    /// What to say if the default address is used without the key that it needs.
    missing_key: Option<String>,
    timeout: Duration,
    throttle: Throttle,
    /// Built for the first request: a run without one needs none.
    connection: OnceLock<Result<Connection, String>>,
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
        let (timeout, throttle) = (settings.timeout()?, Throttle::new(settings)?);
        let (address_variable, key_variable) = (address_variable.into(), key_variable.map(Into::into));
        Ok(Self {
            address,
            key,
            address_variable,
            key_variable,
            missing_key,
            timeout,
            throttle,
            connection: OnceLock::new(),
        })
    }

    /// Posts `body` to an address on this server, and returns the JSON object that comes back.
    pub fn post(&self, address: &Url, headers: &Headers, body: &Value, limits: &Limits) -> Result<Value, PostError> {
        self.send(|client| client.post(address.clone()).json(body), headers, limits)
    }

    /// The JSON object at an address on this server.
    pub fn get(&self, address: &Url, headers: &Headers, limits: &Limits) -> Result<Value, PostError> {
        self.send(|client| client.get(address.clone()), headers, limits)
    }

    /// Sends the request that `build` makes, retrying where that may help.
    fn send(
        &self,
        build: impl Fn(&Client) -> RequestBuilder,
        headers: &Headers,
        limits: &Limits,
    ) -> Result<Value, PostError> {
        if let Some(reason) = &self.missing_key {
            return Err(Failure::Outage(reason.clone()).into());
        }
        let connection =
            self.connection.get_or_init(|| http::connect(self.timeout).map_err(|problem| format!("{problem}.")));
        let Connection { runtime, client } = connection.as_ref().map_err(|reason| Failure::Outage(reason.clone()))?;
        let attempt = || runtime.block_on(self.send_once(build(client), headers, limits));
        let mut wait = self.throttle.new_wait();
        http::with_retries(|| self.throttle.send(&mut wait, attempt))
    }

    /// One attempt of `send`.
    async fn send_once(
        &self,
        mut request: RequestBuilder,
        headers: &Headers,
        limits: &Limits,
    ) -> Result<Value, Failed<PostError>> {
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let mut response = request.send().await.map_err(transport_error)?;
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
        let error = http_error::error_in(&reply);
        let status = match status {
            200..300 if error.is_null() && reply.is_object() => return Ok(reply),
            200..300 if bytes.trim_ascii_start().starts_with(b"<") => {
                let reason = format!("The model's server sent a web page, not JSON; check {}.", self.address_variable);
                return Err(Failed(Failure::Transient(reason).into(), Retry::Soon));
            }
            200..300 => http_error::status_of(error),
            status => status,
        };
        // A failed response of OpenAI's repeats the whole request, whose words say nothing of the error.
        let is_repeating = reply["object"] == "response";
        let body = if is_repeating { error.to_string().into() } else { String::from_utf8_lossy(&bytes) };
        let message = self.error_message(error, &body) + &self.remedy(status, &body, asked_wait);
        Err(status_error(status, &body, &message, asked_wait))
    }

    /// What to add to the server's words where the setting to change is known.
    fn remedy(&self, status: u16, body: &str, asked_wait: Option<Retry>) -> String {
        match (status, &self.key_variable) {
            (401, Some(variable)) => format!(" (check {variable})"),
            (429, _) if asked_wait.is_some() && !body.contains("insufficient_quota") => {
                " (it asks for more time than is waited; run again later, or lower `tiercel.limits.model-concurrency`)"
                    .into()
            }
            _ => String::new(),
        }
    }

    /// What the server says of an error, shortened and without the key.
    fn error_message(&self, error: &Value, body: &str) -> String {
        let mut message = text::collapse_whitespace(error["message"].as_str().or(error.as_str()).unwrap_or(body));
        if let Some(key) = &self.key {
            message = message.replace(key, "***");
        }
        text::clip(&message, 300).into_owned()
    }
}
