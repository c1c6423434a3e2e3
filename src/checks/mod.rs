//! Finds and parses check files and applies the configuration. Nothing here runs a check.

mod adversarial;
mod catalog;
mod command;
mod config;
mod discover;
mod examples;
mod identify;
mod parse;
mod pattern;
mod plans;
mod pull_request;
mod settings;

use std::sync::LazyLock;

pub use adversarial::{HuntPolicy, Size};
pub use catalog::{Catalog, Overrides};
pub use config::Policy;
pub use examples::Example;
pub use pattern::{Expression, Patterns};
pub use settings::Settings;

use crate::domain::{Ceiling, CheckId, Keyword, Kind, Problem, SourceFile, Tier};
use crate::globs::PathSet;

static STARTER: LazyLock<SourceFile> =
    LazyLock::new(|| SourceFile { name: "built in".into(), text: include_str!("starter.gate.md").into() });

pub struct Check {
    pub id: CheckId,
    pub namespace: String,
    pub slug: String,
    pub tier: Tier,
    /// The first paragraph of `text`, on one line.
    pub description: String,
    /// The Markdown under the heading, examples included.
    pub text: String,
    /// The line on which `text` starts.
    pub text_line: usize,
    pub title: String,
    pub method: Method,
    pub settings: Settings,
    /// The paths that the configuration gives the whole namespace.
    pub namespace_paths: PathSet,
    /// The checks that `settings.needs` names.
    pub needs: Vec<CheckId>,
    pub off: Option<Off>,
    /// Added by the pull request under review, and so trusted with nothing but its own findings.
    pub proposed: bool,
    pub file: std::sync::Arc<SourceFile>,
    pub line: usize,
}

/// Why a check does not run.
pub enum Off {
    /// At this file and line.
    Disabled(String),
    AboveCeiling(Ceiling),
    NotSelected,
}

impl Off {
    pub fn reason(&self) -> String {
        match self {
            Self::Disabled(place) => format!("Disabled at {place}."),
            Self::AboveCeiling(ceiling) => format!("Above the tier ceiling ({}).", ceiling.word()),
            Self::NotSelected => "Not selected by --check.".into(),
        }
    }
}

pub enum Method {
    /// A shell script.
    Command(String),
    Pattern(Patterns),
    Judgment,
}

impl Check {
    pub fn kind(&self) -> Kind {
        match self.method {
            Method::Command(_) => Kind::Command,
            Method::Pattern(_) => Kind::Pattern,
            Method::Judgment => Kind::Judgment,
        }
    }

    pub fn script(&self) -> Option<&str> {
        match &self.method {
            Method::Command(script) => Some(script),
            _ => None,
        }
    }

    pub fn patterns(&self) -> Option<&Patterns> {
        match &self.method {
            Method::Pattern(patterns) => Some(patterns),
            _ => None,
        }
    }

    pub fn covers(&self, path: &str) -> bool {
        self.namespace_paths.contains(path) && self.settings.paths.contains(path)
    }

    /// Whether `name` is this check's ID, in any of its forms.
    pub fn answers_to(&self, name: &str) -> bool {
        let (namespace, rest) = name.split_once('#').unwrap_or((&self.namespace, name));
        namespace == self.namespace
            && (rest == self.slug
                || CheckId::tiered(namespace, self.tier, &self.slug).as_str() == format!("{namespace}#{rest}"))
    }

    pub fn is_built_in(&self) -> bool {
        self.file.name == STARTER.name
    }

    pub fn source(&self) -> String {
        if self.is_built_in() { self.file.name.clone() } else { format!("{}:{}", self.file.name, self.line) }
    }

    fn problem(&self, message: impl Into<String>, help: impl Into<String>) -> Problem {
        self.file.problem(self.line, "", message, help)
    }
}
