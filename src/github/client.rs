//! Calls GitHub's API, one request at a time and within its limits. The only user of octocrab.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use http::Method;
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::domain::{Problem, Result};
use crate::http::{Connection, Failed, Retry, with_retries};
use crate::process::lock;
use crate::text;

const PAGE: usize = 100;
/// GitHub allows 80. The rest is left for a last word on the gate.
const WRITES_A_MINUTE: usize = 76;
const MINUTE: Duration = Duration::from_secs(61);
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

pub struct Endpoint {
    pub api_url: String,
    pub graphql_url: String,
    pub token: String,
    /// `owner/name`.
    pub repository: String,
}

pub struct Client {
    rest: Octocrab,
    /// A client of its own, since octocrab puts its base path before every route.
    graphql: Octocrab,
    pub repository: String,
    recent_writes: Mutex<VecDeque<Instant>>,
    runtime: Runtime,
}

#[derive(Clone, Debug)]
pub struct ApiError {
    /// `None` where no answer came.
    pub status: Option<u16>,
    pub message: String,
    retry: Retry,
    rate_limited: bool,
}

pub type ApiResult<T> = Result<T, ApiError>;

impl ApiError {
    /// The token may not do this. GitHub hides some such things behind a 404.
    pub fn is_denied(&self) -> bool {
        matches!(self.status, Some(403 | 404)) && !self.rate_limited
    }

    /// GitHub understood, and said no. Anything else is an outage.
    pub fn is_refusal(&self) -> bool {
        self.status.is_some_and(|status| (400..500).contains(&status) && status != 401) && !self.rate_limited
    }

    /// `doing` follows "could not", and `permission` is what the workflow has to grant for it.
    pub fn problem(&self, doing: &str, permission: &str) -> Problem {
        let help = match self.status {
            Some(401) => "pass a valid token as the `github-token` input".to_owned(),
            _ if self.is_denied() => format!("add `{permission}` to the workflow's `permissions`"),
            _ if self.is_refusal() => "check the repository's rulesets and settings".to_owned(),
            _ => "re-run the job when GitHub is answering again".to_owned(),
        };
        let lack = if self.is_denied() { format!(" without `{permission}`") } else { String::new() };
        let status = self.status.map(|status| format!("{status} ")).unwrap_or_default();
        Problem::new(format!("could not {doing}{lack}: {status}{}", self.message), help)
    }

    fn unanswered(error: &dyn std::error::Error) -> Self {
        Self { status: None, message: text::root_cause(error), retry: Retry::Soon, rate_limited: false }
    }

    pub(super) fn refused(status: u16, message: impl Into<String>) -> Self {
        Self { status: Some(status), message: message.into(), retry: Retry::Never, rate_limited: false }
    }
}

impl Client {
    pub fn new(endpoint: &Endpoint) -> Result<Self> {
        let Connection { runtime, client } = crate::http::connect(Duration::from_secs(60))?;
        let build = |address: &str, variable: &str| {
            let _runtime = runtime.enter();
            // octocrab would send a POST again by itself, without looking whether it took effect.
            let builder =
                Octocrab::builder().personal_token(endpoint.token.clone()).add_retry_config(RetryConfig::None);
            builder.base_uri(address).and_then(|builder| builder.build_with_reqwest(client.clone())).map_err(|error| {
                Problem::new(
                    format!("GitHub cannot be called: {}", text::root_cause(&error)),
                    format!("check {variable} and the token"),
                )
            })
        };
        if !endpoint.token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Problem::new(
                "the GitHub token holds characters that no token has",
                "pass it as the `github-token` input",
            ));
        }
        Ok(Self {
            rest: build(&endpoint.api_url, "GITHUB_API_URL")?,
            graphql: build(endpoint.graphql_url.trim_end_matches("/graphql"), "GITHUB_GRAPHQL_URL")?,
            repository: endpoint.repository.clone(),
            recent_writes: Mutex::default(),
            runtime,
        })
    }

    /// Routes start inside the repository: `pulls/1`.
    pub(super) fn get<T: DeserializeOwned>(&self, route: &str) -> ApiResult<T> {
        retrying(|| self.rest(Method::GET, route, None))
    }

    pub(super) fn get_if_there<T: DeserializeOwned>(&self, route: &str) -> ApiResult<Option<T>> {
        match self.get(route) {
            Err(error) if error.status == Some(404) => Ok(None),
            found => found.map(Some),
        }
    }

    pub(super) fn list<T: DeserializeOwned>(&self, route: &str) -> ApiResult<Vec<T>> {
        let joiner = if route.contains('?') { '&' } else { '?' };
        let mut items = Vec::new();
        for page in 1.. {
            items.extend(self.get::<Vec<T>>(&format!("{route}{joiner}per_page={PAGE}&page={page}"))?);
            if items.len() < page * PAGE {
                break;
            }
        }
        Ok(items)
    }

    /// A write that does no harm if it is made twice.
    pub(super) fn write<T: DeserializeOwned>(&self, method: Method, route: &str, body: &Value) -> ApiResult<T> {
        retrying(|| self.rest(method.clone(), route, Some(body)))
    }

    /// What is gone already counts as deleted.
    pub(super) fn delete(&self, route: &str) -> ApiResult<()> {
        retrying(|| self.rest(Method::DELETE, route, None))
            .or_else(|error| if error.status == Some(404) { Ok(()) } else { Err(error) })
    }

    /// A write that must not be made twice. A failure may come after it took effect, so `find` looks before each retry.
    pub(super) fn write_once<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: &Value,
        find: impl Fn() -> ApiResult<Option<T>>,
    ) -> ApiResult<T> {
        let mut in_doubt = false;
        retrying(|| {
            if in_doubt && let Some(done) = find().map_err(|error| ApiError { retry: Retry::Never, ..error })? {
                return Ok(done);
            }
            self.rest(method.clone(), route, Some(body)).inspect_err(|error| in_doubt = !error.rate_limited)
        })
    }

    /// For queries, and for mutations that do no harm if made twice.
    pub(super) fn graphql<T: DeserializeOwned>(&self, query: &str, variables: &Value) -> ApiResult<T> {
        let body = json!({ "query": query, "variables": variables });
        retrying(|| {
            if query.starts_with("mutation") {
                self.pace();
            }
            let mut reply = self.send(&self.graphql, Method::POST, "/graphql", Some(&body))?;
            parse(reply["data"].take())
        })
    }

    /// One attempt that waits for nothing, for when the process is being stopped.
    pub(super) fn write_now(&self, route: &str, body: &Value) -> ApiResult<Value> {
        self.send(&self.rest, Method::POST, &format!("/repos/{}/{route}", self.repository), Some(body))
    }

    fn rest<T: DeserializeOwned>(&self, method: Method, route: &str, body: Option<&Value>) -> ApiResult<T> {
        if method != Method::GET {
            self.pace();
        }
        parse(self.send(&self.rest, method, &format!("/repos/{}/{route}", self.repository), body)?)
    }

    fn pace(&self) {
        let mut recent = lock(&self.recent_writes);
        if recent.len() >= WRITES_A_MINUTE
            && let Some(wait) = recent.pop_front().and_then(|oldest| MINUTE.checked_sub(oldest.elapsed()))
        {
            tracing::debug!("waiting {wait:?} to stay within GitHub's limit on writes");
            std::thread::sleep(wait);
        }
        recent.push_back(Instant::now());
    }

    fn send(&self, octocrab: &Octocrab, method: Method, route: &str, body: Option<&Value>) -> ApiResult<Value> {
        tracing::debug!("{method} {route}");
        let exchange = async {
            let builder = http::Request::builder()
                .method(method)
                .uri(route)
                .header(http::header::ACCEPT, "application/vnd.github+json");
            let response = octocrab.execute(octocrab.build_request(builder, body)?).await?;
            let (status, asked_wait) = (response.status(), Retry::asked_by(response.headers()));
            Ok::<_, octocrab::Error>((status, asked_wait, octocrab.body_to_string(response).await?))
        };
        let (status, asked_wait, text) =
            self.runtime.block_on(exchange).map_err(|error| ApiError::unanswered(&error))?;
        let reply: Value = serde_json::from_str(&text).unwrap_or_default();
        let first_error = &reply["errors"][0];
        // GraphQL reports its errors with status 200.
        let status = match first_error["type"].as_str() {
            _ if !status.is_success() => status.as_u16(),
            _ if first_error.is_null() => return Ok(reply),
            Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => 403,
            Some("NOT_FOUND") => 404,
            Some("RATE_LIMITED" | "RATE_LIMIT") => 429,
            Some("UNPROCESSABLE") => 422,
            _ => 500,
        };
        let said = [&reply["message"], first_error, &first_error["message"]]
            .into_iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(": ");
        let rate_limited = status == 429 || (status == 403 && (asked_wait.is_some() || said.contains("rate limit")));
        let retry = match asked_wait {
            Some(wait) if rate_limited || status >= 500 => wait,
            // GitHub asks for a minute where a secondary limit names no time.
            None if rate_limited => Retry::After(MINUTE),
            None if status >= 500 => Retry::Soon,
            _ => Retry::Never,
        };
        Err(ApiError { status: Some(status), message: text::clip(&said, 300).into_owned(), retry, rate_limited })
    }
}

fn retrying<T>(mut attempt: impl FnMut() -> ApiResult<T>) -> ApiResult<T> {
    with_retries(|| attempt().map_err(|error| Failed(error.clone(), error.retry)))
}

fn parse<T: DeserializeOwned>(reply: Value) -> ApiResult<T> {
    serde_json::from_value(reply).map_err(|error| ApiError {
        message: format!("the reply is not what GitHub documents ({error})"),
        ..ApiError::unanswered(&error)
    })
}

/// A branch name or path, made fit for a route.
pub(super) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, IN_PATH).to_string()
}
