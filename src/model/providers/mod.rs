//! The providers: a file for each way to reach a model, and the table that names them.
//!
//! To add one, write a file with a `Provider` and a `create` function, and give it a row in `PROVIDERS`.
//! `endpoint.rs` has what HTTP APIs share (see `ollama.rs`), and `program.rs` what programs share (see `command.rs`).

mod anthropic;
mod claude;
mod codex;
mod command;
mod endpoint;
mod ollama;
mod openai;
mod program;

use super::failure::Failure;
use super::request::{AgentTask, Request};
use super::response::Response;
use super::settings::Settings;
use crate::domain::{Limits, Problem, Result};

/// Every provider, under the word that a user writes before the `/`. An error lists them in this order.
const PROVIDERS: &[(&str, Constructor)] = &[
    ("openai", Constructor::NeedsModel(openai::create)),
    ("anthropic", Constructor::NeedsModel(anthropic::create)),
    ("ollama", Constructor::NeedsModel(ollama::create)),
    ("codex", Constructor::OptionalModel(codex::create)),
    ("claude", Constructor::OptionalModel(claude::create)),
    ("command", Constructor::Standalone(command::create)),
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
    let (provider, model) = name.split_once('/').unwrap_or((name, ""));
    let model = Some(model).filter(|model| !model.is_empty());
    let constructor = PROVIDERS.iter().find(|(word, _)| *word == provider).map(|(_, constructor)| constructor);
    match (constructor, model) {
        (Some(Constructor::NeedsModel(create)), Some(model)) => create(model, settings),
        (Some(Constructor::OptionalModel(create)), model) => create(model, settings),
        (Some(Constructor::Standalone(create)), None) => create(settings),
        _ => Err(Problem::new(format!("`{name}` names no model"), naming_help())),
    }
}

/// The help that lists how each provider is written.
fn naming_help() -> String {
    let spelling = |(word, constructor): &(&str, Constructor)| match constructor {
        Constructor::NeedsModel(_) => format!("`{word}/NAME`"),
        Constructor::OptionalModel(_) | Constructor::Standalone(_) => format!("`{word}`"),
    };
    let mut spellings: Vec<_> = PROVIDERS.iter().map(spelling).collect();
    let last = spellings.pop().unwrap_or_default();
    format!("write {} or {last}, with `TIER=` before one for a single tier", spellings.join(", "))
}
