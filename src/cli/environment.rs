//! The environment, read once into plain values.

use std::path::PathBuf;

use crate::change::{Access, Repo};
use crate::domain::Result;
use crate::model::Choice;
use crate::process::Variables;

const SECRET_VARIABLES: [&str; 4] = ["GITHUB_TOKEN", "GH_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"];

pub struct Environment {
    pub variables: Variables,
    /// What `-C` says.
    pub folder: Option<PathBuf>,
}

impl Environment {
    pub fn read(folder: Option<PathBuf>) -> Self {
        Self { variables: std::env::vars_os().collect(), folder }
    }

    /// An empty variable counts as unset, as an Action's inputs that were not given are.
    pub fn get(&self, name: &str) -> Option<String> {
        let (_, value) = self.variables.iter().find(|(key, _)| key == name)?;
        Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// An Action input, by its name in `action.yml`.
    pub fn input(&self, name: &str) -> Option<String> {
        let variable = format!("INPUT_{}", name.to_uppercase());
        self.get(&variable).or_else(|| self.get(&variable.replace('-', "_")))
    }

    /// A path as the user meant it, `-C` taken into account.
    pub fn path(&self, path: impl Into<PathBuf>) -> PathBuf {
        self.folder.clone().unwrap_or_default().join(path.into())
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.get("HOME").map(PathBuf::from)
    }

    pub fn repo(&self) -> Result<Repo> {
        let index_file = self.get("GIT_INDEX_FILE").map(PathBuf::from);
        let folder = self.folder.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_else(|| ".".into());
        Repo::open(&folder, Access { variables: self.variables.clone(), index_file, any_owner: false })
    }

    pub fn model(&self, named: Option<String>) -> Choice {
        Choice {
            name: named.or_else(|| self.get("TIERCEL_MODEL")),
            openai_base_url: self.get("OPENAI_BASE_URL"),
            openai_api_key: self.get("OPENAI_API_KEY"),
        }
    }

    /// The credentials that Tiercel knows of, and those that are `passed` on to commands.
    pub fn secrets(&self, passed: &[String]) -> Vec<String> {
        let names = SECRET_VARIABLES.into_iter().chain(passed.iter().map(String::as_str));
        names.filter_map(|name| self.get(name)).chain(self.input("github-token")).collect()
    }
}
