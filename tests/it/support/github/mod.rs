//! A stateful GitHub on loopback, over a real bare repository. It refuses what GitHub refuses.
//!
//! Its replies hold only some of GitHub's fields, so the product cannot come to rely on the rest unseen.

mod checks;
mod conversation;
mod git_data;
mod git_http;
mod graphql;
pub mod protection;
mod pulls;
mod releases;
mod runs;
pub mod spec;
mod state;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
pub use state::{Comment, PullState, State, Thread, Token};

use super::server::{Reply, Request, Server};

pub const REPOSITORY: &str = "acme/app";
pub const BOT: &str = "github-actions[bot]";

type Answer = Result<(u16, Value), Reply>;

pub struct GitHub {
    state: Arc<Mutex<State>>,
    server: Server,
}

/// Something that happens in place of, or just before, one API request.
pub enum Fault {
    /// A 500, with nothing done.
    Before,
    /// A 502 after the request took effect.
    After,
    RateLimit,
    /// This request takes effect, and it and all later ones with its token fail: the job has lost the network, or died.
    Outage,
    /// Others act while the request is on its way.
    Meanwhile(Box<dyn FnOnce() + Send>),
}

impl GitHub {
    pub fn start(bare: PathBuf, enterprise: bool) -> Self {
        let state = Arc::new(Mutex::new(State { bare, enterprise, ..State::default() }));
        let shared = Arc::clone(&state);
        Self { state, server: Server::start(move |request| serve(&shared, request)) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        // A test that holds the state and asks for it again should fail, not hang.
        super::wait_until(|| self.state.try_lock().is_ok());
        self.state.lock().unwrap()
    }

    /// The addresses that a runner would give.
    pub fn variables(&self) -> [(&'static str, String); 3] {
        let url = &self.server.url;
        let (api, graphql) = self.state().prefixes();
        [
            ("GITHUB_SERVER_URL", url.clone()),
            ("GITHUB_API_URL", format!("{url}{api}")),
            ("GITHUB_GRAPHQL_URL", format!("{url}{graphql}")),
        ]
    }

    pub fn clone_url(&self) -> String {
        format!("{}/{REPOSITORY}", self.server.url)
    }

    /// Sets `fault` on the next request whose `METHOD route` starts with `request`, after skipping `skip` of those.
    pub fn inject(&self, request: &str, skip: usize, fault: Fault) {
        self.state().faults.push((request.into(), skip, fault));
    }
}

fn serve(shared: &Mutex<State>, request: &Request) -> Reply {
    let mut state = shared.lock().unwrap();
    if let Some(service) = request.path.strip_prefix(&format!("/{REPOSITORY}")) {
        return git_http::serve(&state, service.trim_start_matches(".git"), request);
    }
    if let Some(reply) = git_http::serve_neighbour(&state, request) {
        return reply;
    }
    if let Some(reply) = releases::serve(&state, request) {
        return reply;
    }
    let (api, graphql) = state.prefixes();
    let route = match request.path.strip_prefix(&format!("{api}/repos/{REPOSITORY}/")) {
        Some(route) => route,
        None if request.path == graphql => "graphql",
        None => return Reply::message(404, "Not Found"),
    };
    let secret = request.header("authorization").trim_start_matches("Bearer ");
    let Some(token) = state.tokens.get(secret).cloned() else { return Reply::message(401, "Bad credentials") };
    let is_mutation = request.body["query"].as_str().is_some_and(|query| query.starts_with("mutation"));
    let line = format!("{} {route}{}", request.method, if is_mutation { " mutation" } else { "" });
    state.requests.push(line.clone());

    let down = Reply::message(502, "Server Error").header("retry-after", "0");
    let fault = state.take_fault(&line);
    let fails_after = matches!(fault, Some(Fault::After | Fault::Outage));
    match fault {
        _ if token.cut_off => return down,
        Some(Fault::Before) => return Reply::message(500, "Server Error").header("retry-after", "0"),
        Some(Fault::RateLimit) => {
            return Reply::message(403, "You have exceeded a secondary rate limit").header("retry-after", "1");
        }
        Some(Fault::Outage) => state.tokens.get_mut(secret).unwrap().cut_off = true,
        Some(Fault::Meanwhile(act)) => {
            drop(state);
            act();
            state = shared.lock().unwrap();
        }
        Some(Fault::After) | None => {}
    }

    let is_write = request.method != "GET" && (route != "graphql" || is_mutation);
    let answer = within_limits(&mut state, secret, is_write, request)
        .and_then(|()| dispatch(&mut state, &token, route, request));
    let reply = match answer {
        Ok((status, body)) => {
            state.breaches.extend(spec::check(route, request, status, &body));
            if status == 204 {
                Reply { status, headers: Vec::new(), bytes: Vec::new() }
            } else {
                Reply::json(status, &body)
            }
        }
        Err(reply) => {
            state.refusals.push(format!("{} {line}: {}", reply.status, String::from_utf8_lossy(&reply.bytes)));
            reply
        }
    };
    if fails_after { down } else { reply }
}

/// Counted for each job's token, since one test packs many jobs into a minute.
fn within_limits(state: &mut State, secret: &str, is_write: bool, request: &Request) -> Result<(), Reply> {
    let token = state.tokens.get_mut(secret).unwrap();
    token.requests += 1;
    token.writes.extend(is_write.then(Instant::now));
    let in_a_minute = token.writes.iter().filter(|write| write.elapsed() < Duration::from_secs(60)).count();
    if token.requests > 1000 || token.writes.len() > 500 || (is_write && in_a_minute > 80) {
        state.breaches.push("a rate limit was exceeded".into());
        return Err(Reply::message(403, "You have exceeded a secondary rate limit").header("retry-after", "3600"));
    }
    if request.header("user-agent").is_empty() {
        return Err(Reply::message(403, "Request forbidden by administrative rules"));
    }
    Ok(())
}

fn dispatch(state: &mut State, token: &Token, route: &str, request: &Request) -> Answer {
    let parts: Vec<_> = route.split('/').collect();
    let body = &request.body;
    let needs = |scope: &str| token.require(scope, request.method != "GET");
    let number = |text: &str| text.parse::<u64>().map_err(|_| not_found());
    match (request.method.as_str(), parts.as_slice()) {
        _ if let Some(answer) = protection::answer(state, token, &parts, request) => answer,
        ("POST", ["graphql"]) => Ok((200, graphql::answer(state, token, body))),
        ("POST", ["statuses", sha]) => needs("statuses").and_then(|()| checks::create_status(state, sha, body)),
        ("GET", ["commits", sha, "statuses"]) => {
            needs("statuses").and_then(|()| page(checks::statuses(state, sha), request))
        }
        ("POST", ["check-runs"]) => needs("checks").and_then(|()| checks::write_run(state, token, None, body)),
        ("PATCH", ["check-runs", id]) => {
            needs("checks").and_then(|()| checks::write_run(state, token, Some(number(id)?), body))
        }
        ("GET", ["commits", sha, "check-runs"]) => needs("checks").map(|()| (200, checks::runs(state, sha))),
        ("GET", ["actions", "runs", id]) => needs("actions").and_then(|()| runs::get(state, number(id)?)),
        ("GET", ["collaborators", login, "permission"]) => pulls::permission(state, login),
        (method, ["issues" | "pulls", ..] | ["commits", _, "pulls"]) => {
            needs("pull-requests")?;
            match (method, parts.as_slice()) {
                ("GET", ["pulls"]) => page(pulls::by_head(state, request), request),
                ("GET", ["pulls", "comments"]) => page(pulls::review_comments(state), request),
                ("GET", ["commits", sha, "pulls"]) => page(pulls::holding(state, sha), request),
                ("GET", ["pulls", pull, "files"]) => page(pulls::files(state, number(pull)?), request),
                ("POST", ["pulls", pull, "reviews"]) => conversation::review(state, token, number(pull)?, body),
                ("POST", ["issues", pull, "comments"]) => conversation::post(state, token, number(pull)?, None, body),
                ("POST", ["pulls", pull, "comments", id, "replies"]) => {
                    conversation::post(state, token, number(pull)?, Some(number(id)?), body)
                }
                ("PATCH", [kind, "comments", id]) => {
                    conversation::edit(state, token, *kind == "pulls", number(id)?, body)
                }
                ("DELETE", [kind, "comments", id]) => conversation::delete(state, *kind == "pulls", number(id)?),
                ("POST", [kind, "comments", id, "reactions"]) => {
                    conversation::react(state, *kind == "pulls", number(id)?, body)
                }
                _ => Err(not_found()),
            }
        }
        (method, parts) => needs("contents").and_then(|()| git_data::answer(state, method, parts, request)),
    }
}

fn page(items: Vec<Value>, request: &Request) -> Answer {
    let number = |name: &str, default| request.query.get(name).map_or(default, |value| value.parse::<usize>().unwrap());
    let size = number("per_page", 30).min(100);
    Ok((200, items.into_iter().skip((number("page", 1) - 1) * size).take(size).collect()))
}

fn not_found() -> Reply {
    Reply::message(404, "Not Found")
}

/// Refuses with 422 unless `holds`.
fn validate(holds: bool, message: &str) -> Result<(), Reply> {
    if holds { Ok(()) } else { Err(Reply::json(422, &json!({ "message": message }))) }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
