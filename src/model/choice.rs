//! Turns the names that a user gives into models.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::anthropic::Anthropic;
use super::chat_completions::ChatCompletions;
use super::claude::Claude;
use super::codex::Codex;
use super::command::ShellCommand;
use super::ollama::Ollama;
use super::{Model, Models, Provider};
use crate::domain::{Keyword, Problem, Result, Tier};
use crate::process::Variables;
use crate::sealed::SealedCache;

/// The version of the format. An entry of another version is a miss.
const CACHE_FOLDER: &str = "verdicts-v1";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const NAMES: &str = "write `openai/NAME`, `anthropic/NAME`, `ollama/NAME`, `codex`, `claude` or `command`, with `TIER=` before one for a single tier";

/// A model's name, address, key or program never comes from the repository.
#[derive(Clone, Default)]
pub struct Choice {
    /// Such as `ollama/small, gate=anthropic/large`.
    pub names: String,
    /// Where providers find their addresses and keys. Programs inherit it.
    pub variables: Variables,
    pub cache_folder: Option<PathBuf>,
}

impl Choice {
    pub fn models(&self) -> Result<Models> {
        let mut models = Models::default();
        let mut entries: Vec<_> =
            self.names.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty()).collect();
        // A tier's own model wins, wherever it stands.
        entries.sort_by_key(|entry| entry.contains('='));
        for entry in entries {
            let (tiers, name) = match entry.split_once('=') {
                None => (Tier::ALL.to_vec(), entry),
                Some((role, name)) if role.trim() == "adversarial" => (Vec::new(), name.trim()),
                Some((tier, name)) => {
                    let unknown = || {
                        Problem::new(
                            format!("`{tier}` in `{entry}` is no tier"),
                            Tier::choices() + ", or `adversarial`",
                        )
                    };
                    (vec![Tier::from_word(tier).ok_or_else(unknown)?], name.trim())
                }
            };
            let provider = self.provider(name)?;
            // Without the provider's secret no verdict can be forged.
            let material = [name, &provider.address(), provider.secret().unwrap_or_default()].join("\0");
            let cache = self
                .cache_folder
                .as_ref()
                .map(|folder| SealedCache::new(folder.join(CACHE_FOLDER), "tiercel verdict cache", &material));
            let model = Arc::new(Model {
                name: name.into(),
                provider,
                meter: Arc::clone(&models.meter),
                cache,
                outage: OnceLock::new(),
                failures_in_a_row: Default::default(),
            });
            if tiers.is_empty() {
                models.adversarial = Some(Arc::clone(&model));
            }
            tiers.into_iter().for_each(|tier| models.by_tier[tier as usize] = Some(Arc::clone(&model)));
        }
        Ok(models)
    }

    fn provider(&self, name: &str) -> Result<Box<dyn Provider>> {
        let (provider, model) = name.split_once('/').unwrap_or((name, ""));
        Ok(match (provider, Some(model).filter(|model| !model.is_empty())) {
            ("openai", Some(model)) => Box::new(ChatCompletions::new(model, self)?),
            ("anthropic", Some(model)) => Box::new(Anthropic::new(model, self)?),
            ("ollama", Some(model)) => Box::new(Ollama::new(model, self)?),
            ("codex", model) => Box::new(Codex::new(model, self)?),
            ("claude", model) => Box::new(Claude::new(model, self)?),
            ("command", None) => Box::new(ShellCommand::new(self)?),
            _ => return Err(Problem::new(format!("`{name}` names no model"), NAMES)),
        })
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        crate::process::variable(&self.variables, name)
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<u32>> {
        let invalid = || Problem::new(format!("{name} is not a whole number above zero"), "set it to one, or unset it");
        self.get(name).map(|value| value.parse().ok().filter(|number| *number > 0).ok_or_else(invalid)).transpose()
    }

    pub(super) fn timeout(&self) -> Result<Duration> {
        Ok(self.number("TIERCEL_MODEL_TIMEOUT")?.map_or(DEFAULT_TIMEOUT, |seconds| Duration::from_secs(seconds.into())))
    }
}
