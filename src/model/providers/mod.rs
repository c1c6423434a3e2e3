//! The providers: a file for each way to reach a model, and the table that names them.
//!
//! To add one, write a file with a `Provider` and a `create` function, and give it a row in `PROVIDERS`.
//! `endpoint.rs`, `dialect.rs` and `native_calls.rs` have what HTTP APIs share (see `ollama.rs`), and `program.rs` what
//! programs share (see `command.rs`).

mod anthropic;
mod claude;
mod codex;
mod command;
mod dialect;
mod endpoint;
mod http_error;
mod native_calls;
mod ollama;
mod openai;
mod program;
mod throttle;

use super::failure::Failure;
use super::request::{AgentTask, Request};
use super::response::Response;
use super::settings::Settings;
use crate::domain::{Limits, Problem, Result};
use crate::text;

/// Every provider: the word that a user writes before the `/`, its constructor, and the variables that hold its
/// credentials. Their values are masked, and kept from commands. `--help` lists the providers in this order.
const PROVIDERS: &[(&str, Constructor, &[&str])] = &[
    ("openai", Constructor::NeedsModel(openai::create), &["OPENAI_API_KEY"]),
    ("openai-responses", Constructor::NeedsModel(openai::create_for_responses), &[]),
    ("anthropic", Constructor::NeedsModel(anthropic::create), &["ANTHROPIC_API_KEY"]),
    ("ollama", Constructor::NeedsModel(ollama::create), &[]),
    ("codex", Constructor::OptionalModel(codex::create), &["CODEX_API_KEY"]),
    ("claude", Constructor::OptionalModel(claude::create), &["CLAUDE_CODE_OAUTH_TOKEN"]),
    ("command", Constructor::Standalone(command::create), &[]),
];

/// A provider, or what is wrong with its settings.
type Created = Result<Box<dyn Provider>>;

/// The function that sets a provider up, by whether a model's name follows the provider's.
enum Constructor {
    /// As in `openai/NAME`.
    NeedsModel(fn(&str, &Settings) -> Created),
    /// As in `codex` or `codex/NAME`.
    OptionalModel(fn(Option<&str>, &Settings) -> Created),
    /// As in `command`.
    Standalone(fn(&Settings) -> Created),
}

/// A way to reach a model. The budget, the cache and the reading of replies are not its concern.
pub(super) trait Provider: Send + Sync {
    /// Where requests go, which keeps the caches of two models of one name apart.
    fn address(&self) -> String;

    /// A secret that the reviewed code's commands do not have. It seals the cache.
    fn secret(&self) -> Option<&str> {
        None
    }

    /// Sends one request. A failure that has been paid for belongs inside the `Response`, so that it is counted.
    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure>;

    /// The provider as an agent, if it can be one.
    fn agent(&self) -> Option<&dyn Agent> {
        None
    }
}

/// A program that can explore a folder by itself, in a sandbox of its own.
pub(super) trait Agent {
    /// Works on the task until it has a reply.
    fn run(&self, task: &AgentTask<'_>, limits: &Limits) -> Result<Response, Failure>;
}

/// Sets up the provider for a name such as `openai/NAME` or `codex`.
pub(super) fn create(name: &str, settings: &Settings) -> Created {
    constructor_for(name)?(settings)
}

/// A provider's constructor that has been given its model's name.
type BoundConstructor<'a> = Box<dyn Fn(&Settings) -> Created + 'a>;

/// The function that sets up the provider for a name, or what is wrong with the name.
pub(super) fn constructor_for(name: &str) -> Result<BoundConstructor<'_>> {
    let (provider, model) = name.split_once('/').unwrap_or((name, ""));
    let model = Some(model).filter(|model| !model.is_empty());
    let constructor = PROVIDERS.iter().find(|(word, ..)| *word == provider).map(|(_, constructor, _)| constructor);
    match (constructor, model) {
        (Some(Constructor::NeedsModel(create)), Some(model)) => Ok(Box::new(move |settings| create(model, settings))),
        (Some(Constructor::OptionalModel(create)), model) => Ok(Box::new(move |settings| create(model, settings))),
        (Some(Constructor::Standalone(create)), None) => Ok(Box::new(*create)),
        _ => {
            let help = format!("write {}, with `TIER=` before one for a single tier", provider_names(text::code));
            Err(Problem::new(format!("`{name}` names no model"), help))
        }
    }
}

/// How each provider is written, as a list in a sentence. `quote` marks each one up.
pub fn provider_names(quote: fn(&str) -> String) -> String {
    let spelling = |(word, constructor, _): &(&str, Constructor, _)| match constructor {
        Constructor::NeedsModel(_) => quote(&format!("{word}/NAME")),
        Constructor::OptionalModel(_) | Constructor::Standalone(_) => quote(word),
    };
    let mut spellings: Vec<_> = PROVIDERS.iter().map(spelling).collect();
    let last = spellings.pop().unwrap_or_default();
    format!("{} or {last}", spellings.join(", "))
}

/// The variables that hold any provider's credentials.
pub fn credential_variables() -> impl Iterator<Item = &'static str> {
    PROVIDERS.iter().flat_map(|(_, _, variables)| variables.iter().copied())
}
