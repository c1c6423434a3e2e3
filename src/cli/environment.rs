//! The environment, read once into plain values.

use std::path::{Path, PathBuf};

use crate::change::{Repo, RepoAccess};
use crate::domain::Result;
use crate::evaluate::is_runner_variable;
use crate::github::required::{Whereabouts, split_remote};
use crate::model::{self, ModelChoice, Models};
use crate::process::{self, Variables};
use crate::report::Links;

/// The variables that hold GitHub's credentials.
const GITHUB_TOKENS: [&str; 3] = ["GITHUB_TOKEN", "GH_TOKEN", RULES_TOKEN];
/// The variable that holds the token for an organisation's rules.
pub const RULES_TOKEN: &str = "TIERCEL_RULES_TOKEN";

/// The process's variables, and the folder that it is to work in.
pub struct Environment {
    pub variables: Variables,
    /// What `-C` says.
    pub folder: Option<PathBuf>,
}

impl Environment {
    /// Reads this process's variables. `folder` is the value of `-C`.
    pub fn read(folder: Option<PathBuf>) -> Self {
        let mut variables: Variables = std::env::vars_os().collect();
        // On Windows `Path` is PATH, and `Github_Token` as much a secret as GITHUB_TOKEN.
        if cfg!(windows) {
            for (name, _) in &mut variables {
                name.make_ascii_uppercase();
            }
        }
        Self { variables, folder }
    }

    /// The value of a variable.
    pub fn get(&self, name: &str) -> Option<String> {
        process::variable(&self.variables, name)
    }

    /// An Action input, by its name in `action.yml`.
    pub fn input(&self, name: &str) -> Option<String> {
        let variable = format!("INPUT_{}", name.to_uppercase());
        self.get(&variable).or_else(|| self.get(&variable.replace('-', "_")))
    }

    /// The workflow's file, after the repository's name; or failing that, the workflow's name.
    pub fn workflow_file(&self) -> Option<String> {
        let file = self.get("GITHUB_WORKFLOW_REF").and_then(|file| Some(file.split('@').next()?.to_owned()));
        file.or_else(|| self.get("GITHUB_WORKFLOW"))
    }

    /// A path as the user meant it, `-C` taken into account.
    pub fn path(&self, path: impl Into<PathBuf>) -> PathBuf {
        self.folder.clone().unwrap_or_default().join(path.into())
    }

    /// Like `path`, but relative to the current folder where it is under that, for a path that reports show.
    pub fn short_path(&self, path: &Path) -> PathBuf {
        let path = self.path(path);
        let here = std::env::current_dir().unwrap_or_default();
        path.strip_prefix(here).ok().filter(|rest| *rest != Path::new("")).unwrap_or(&path).into()
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<PathBuf> {
        self.get("HOME").or_else(|| self.get("USERPROFILE")).map(PathBuf::from)
    }

    /// The folder to work in: what `-C` says, or else the current one.
    pub fn working_folder(&self) -> PathBuf {
        self.folder.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_else(|| ".".into())
    }

    /// Opens the repository that holds the working folder.
    pub fn repo(&self) -> Result<Repo> {
        let index_file = self.get("GIT_INDEX_FILE").map(PathBuf::from);
        Repo::open(
            &self.working_folder(),
            RepoAccess { variables: self.variables.clone(), index_file, any_owner: false },
        )
    }

    /// The links of a local report: to the site that `origin` is on, if it is on one.
    pub fn links(&self, repo: &Repo) -> Links {
        let site = repo.origin_url().as_deref().and_then(split_remote).filter(|(host, _)| host.contains('.'));
        site.map(|(host, name)| Links::new(&format!("https://{}", host.trim_start_matches("ssh.")), &name))
            .unwrap_or_default()
    }

    /// The token with which a local command asks GitHub, if there is one, and what says where the repository is.
    pub fn github(&self, repo: &Repo) -> (Option<String>, Whereabouts) {
        let place = Whereabouts {
            repository: self.get("GITHUB_REPOSITORY"),
            api_url: self.get("GITHUB_API_URL"),
            host: self.get("GH_HOST"),
            origin: repo.origin_url(),
        };
        (self.get("GITHUB_TOKEN").or_else(|| self.get("GH_TOKEN")), place)
    }

    /// The variables that a coding agent gets: all but the runner's and GitHub's.
    pub fn for_agents(&self) -> Variables {
        self.variables.iter().filter(|(name, _)| !is_runner_variable(&name.to_string_lossy())).cloned().collect()
    }

    /// Sets up the models that are `named`, or else those in TIERCEL_MODEL. The cache is used only with a
    /// `working_tree` for it to stay out of.
    pub fn models(&self, named: Option<String>, working_tree: Option<&Path>) -> Result<Models> {
        let Some(names) = named.or_else(|| self.get("TIERCEL_MODEL")) else { return Ok(Models::default()) };
        ModelChoice {
            names,
            variables: self.for_agents(),
            cache_folder: working_tree.and_then(|root| self.cache_folder_or_warn(root)),
        }
        .models()
    }

    /// Like `cache_folder_outside`, with a warning where a folder is set and cannot be used.
    fn cache_folder_or_warn(&self, working_tree: &Path) -> Option<PathBuf> {
        let folder = self.cache_folder_outside(working_tree);
        let is_set =
            ["TIERCEL_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "USERPROFILE"].iter().any(|name| self.get(name).is_some());
        if folder.is_none() && is_set {
            tracing::warn!(
                "warning: the cache is inside the working tree, so it is not used; set TIERCEL_CACHE_DIR elsewhere"
            );
        }
        folder
    }

    /// The cache's folder, unless it is inside the working tree, where a change could commit results of its own.
    pub fn cache_folder_outside(&self, working_tree: &Path) -> Option<PathBuf> {
        let users = || self.get("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(self.home()?.join(".cache")));
        let folder = self.get("TIERCEL_CACHE_DIR").map(PathBuf::from).or_else(|| Some(users()?.join("tiercel")))?;
        let folder = std::path::absolute(folder).ok()?;
        let root = working_tree.canonicalize().ok()?;
        let nearest = folder.ancestors().find_map(|ancestor| ancestor.canonicalize().ok())?;
        (!nearest.starts_with(root)).then_some(folder)
    }

    /// The credentials that Tiercel knows of, and those that are `passed` on to commands.
    pub fn secrets(&self, passed: &[String]) -> Vec<String> {
        let known = model::credential_variables().chain(GITHUB_TOKENS).filter_map(|name| self.get(name));
        known.chain(passed.iter().filter_map(|name| self.get(name))).chain(self.input("github-token")).collect()
    }
}
