//! Finds and parses check files and applies the configuration. Nothing here runs a check.

mod adversarial;
pub mod cases;
mod catalog;
mod config;
mod criteria;
mod discover;
mod examples;
mod foreign;
#[cfg(test)]
mod fuzz;
mod identify;
mod parse;
mod pattern;
mod plans;
mod pull_request;
mod script;
mod settings;
mod territory;
mod unmatched;
mod warning;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

pub use adversarial::{HuntPolicy, Size};
pub use catalog::{Catalog, Overrides};
pub use config::Policy;
pub use criteria::{CRITERIA_FILE, missing as missing_criteria};
pub use examples::Example;
pub use foreign::{FORMATS, Format};
pub use identify::with_needs;
pub use pattern::{Expression, Patterns};
pub use plans::DEFAULT_SKELETON;
pub use pull_request::may_hold_rules;
pub use script::{Commands, Script};
pub use settings::{Exemption, Settings, Subject};
pub use territory::PathScope;

use crate::change::ChangedFile;
use crate::domain::{Ceiling, CheckId, Coverage, FileStatus, Keyword, Kind, Problem, SourceFile, Tier};
use crate::globs::PathSet;
use crate::markdown::Fence;

static STARTER: LazyLock<SourceFile> =
    LazyLock::new(|| SourceFile { name: "built in".into(), text: include_str!("starter.gate.md").into() });

pub fn starter_text() -> &'static str {
    &STARTER.text
}

/// Whether a path is one at which a project's own checks are read.
pub fn is_check_file(path: &str) -> bool {
    crate::text::static_regex!(
        PLACE,
        r"(?i)(?:^|/)\.claude/(?:checks/[^/]+|skills/[^/]+/checks(?:\.[^/]+)?)\.(?:md|markdown)$"
    );
    path.contains(".claude/") && PLACE.is_match(path)
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    BuiltIn,
    User,
    Team,
    Criteria,
    Foreign(&'static Format),
    /// An organisation's, from this folder. Nothing in the repository can weaken it.
    Pinned(PathBuf),
}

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
    /// The fences that its patterns are made of.
    pub written: Vec<Written>,
    /// The shell script under a command check's `### Fix`.
    pub fix_script: Option<Script>,
    pub settings: Settings,
    pub origin: Origin,
    pub territory: PathScope,
    /// What another tool's rule calls its weight.
    pub severity: Option<String>,
    /// Whether a check of the same name in a folder further down takes that folder over.
    pub yields_to_nearer: bool,
    /// The paths that the configuration gives the whole namespace.
    pub namespace_paths: PathSet,
    /// The checks that `settings.needs` names.
    pub needs: Vec<CheckId>,
    pub off: Option<Off>,
    /// Added by the pull request under review, and so trusted with nothing but its own findings.
    pub proposed: bool,
    pub file: Arc<SourceFile>,
    pub line: usize,
}

/// Why a check does not run.
pub enum Off {
    /// At this file and line.
    Disabled(String),
    AboveCeiling(Ceiling),
    NotSelected,
    ByItsOwnWord(String),
    ByCriteria(String),
}

impl Off {
    pub fn reason(&self) -> String {
        match self {
            Self::Disabled(place) => format!("Disabled at {place}."),
            Self::AboveCeiling(ceiling) => format!("Above the tier ceiling ({}).", ceiling.word()),
            Self::NotSelected => "Not selected by --check.".into(),
            Self::ByItsOwnWord(reason) | Self::ByCriteria(reason) => reason.clone(),
        }
    }

    pub fn coverage(&self) -> Coverage {
        if matches!(self, Self::Disabled(_) | Self::ByItsOwnWord(_)) { Coverage::Disabled } else { Coverage::Partial }
    }
}

pub enum Method {
    Command(Commands),
    Pattern(Patterns),
    Judgment,
}

/// A fence of a pattern check, as it is written.
pub struct Written {
    /// `pattern`, `require`, `except` or `fix`.
    pub role: &'static str,
    /// All that follows the opening ticks.
    pub language: String,
    pub text: String,
    pub line: usize,
}

impl Written {
    fn new(role: &'static str, fence: &Fence) -> Self {
        let language = [std::slice::from_ref(&fence.language), &fence.arguments].concat().join(" ");
        Self { role, language, text: fence.text.trim_end_matches('\n').into(), line: fence.line }
    }
}

impl Check {
    /// Stands between a heading's slug and the name of a second check that the heading makes: `size--run`.
    /// No heading's own slug can hold it.
    const PART: &str = "--";

    /// A judgment with no text as yet.
    fn new(file: &discover::CheckFile, source: &Arc<SourceFile>, title: &str, line: usize) -> Self {
        Self {
            id: CheckId::default(),
            namespace: file.namespace.clone(),
            slug: parse::slug(title),
            tier: file.tier,
            description: String::new(),
            text: String::new(),
            text_line: line,
            title: title.to_owned(),
            method: Method::Judgment,
            written: Vec::new(),
            fix_script: None,
            settings: Settings::with_paths(PathSet::default()),
            origin: file.origin.clone(),
            territory: PathScope { root: file.root.clone(), ..PathScope::default() },
            severity: None,
            yields_to_nearer: false,
            namespace_paths: PathSet::default(),
            needs: Vec::new(),
            off: None,
            proposed: false,
            file: Arc::clone(source),
            line,
        }
    }

    /// A copy that is a judgment.
    fn without_method(&self) -> Self {
        Self {
            id: self.id.clone(),
            namespace: self.namespace.clone(),
            slug: self.slug.clone(),
            description: self.description.clone(),
            text: self.text.clone(),
            title: self.title.clone(),
            method: Method::Judgment,
            written: Vec::new(),
            fix_script: None,
            settings: self.settings.clone(),
            origin: self.origin.clone(),
            territory: self.territory.clone(),
            severity: self.severity.clone(),
            namespace_paths: self.namespace_paths.clone(),
            needs: self.needs.clone(),
            off: None,
            file: Arc::clone(&self.file),
            ..*self
        }
    }

    /// The slug of its heading, which both checks share where a heading makes two.
    fn heading_slug(&self) -> &str {
        self.slug.split(Self::PART).next().unwrap_or(&self.slug)
    }

    pub fn kind(&self) -> Kind {
        match self.method {
            Method::Command(_) => Kind::Command,
            Method::Pattern(_) => Kind::Pattern,
            Method::Judgment => Kind::Judgment,
        }
    }

    pub fn commands(&self) -> Option<&Commands> {
        match &self.method {
            Method::Command(commands) => Some(commands),
            _ => None,
        }
    }

    /// The text of all its commands.
    pub fn script(&self) -> Option<&str> {
        self.commands().map(|commands| commands.text.as_str())
    }

    pub fn patterns(&self) -> Option<&Patterns> {
        match &self.method {
            Method::Pattern(patterns) => Some(patterns),
            _ => None,
        }
    }

    /// `None` where the file is outside its paths, or has a status that `files:` does not list.
    pub fn view_of<'a>(&self, file: &'a ChangedFile) -> Option<Cow<'a, ChangedFile>> {
        let statuses = &self.settings.files;
        // A file that is renamed and edited is modified too, and one that is renamed out of the paths has left them.
        let has_status = |seen: &ChangedFile, status: &FileStatus| {
            *status == seen.status()
                || (seen.status() == FileStatus::Renamed
                    && ((*status == FileStatus::Modified && !seen.is_pure_rename)
                        || (*status == FileStatus::Deleted && !self.covers(&seen.path))))
        };
        file.within(|path| self.covers(path))
            .filter(|seen| statuses.is_empty() || statuses.iter().any(|status| has_status(seen, status)))
    }

    /// Its own check file holds what it forbids, in its patterns and examples. A secret is one there too.
    pub fn passes_over(&self, file: &ChangedFile) -> bool {
        !(self.is_pinned() || self.settings.redact)
            && (file.path == self.file.name
                || (is_check_file(&file.path) && file.names().any(|name| *name == self.file.name)))
    }

    pub fn is_pinned(&self) -> bool {
        matches!(self.origin, Origin::Pinned(_))
    }

    /// Whether its result is the pull request's own, which a merge queue's commit cannot change.
    pub fn is_about_the_pull_request(&self) -> bool {
        let Settings { on, with, max_lines, max_files, .. } = &self.settings;
        self.kind() == Kind::Pattern
            && (on.is_outside_the_files()
                || with.is_some()
                || max_lines.or(max_files.filter(|most| *most > 0)).is_some())
    }

    /// Whether `name` is this check's ID, in any of its forms, or its heading's.
    pub fn answers_to(&self, name: &str) -> bool {
        let (namespace, rest) = name.split_once('#').unwrap_or((&self.namespace, name));
        let is_named = |slug: &str| {
            rest == slug || CheckId::tiered(namespace, self.tier, slug).as_str() == format!("{namespace}#{rest}")
        };
        namespace == self.namespace && (is_named(&self.slug) || is_named(self.heading_slug()))
    }

    pub fn is_built_in(&self) -> bool {
        self.origin == Origin::BuiltIn
    }

    pub fn source(&self) -> String {
        if self.is_built_in() { self.file.name.clone() } else { format!("{}:{}", self.file.name, self.line) }
    }

    fn problem(&self, message: impl Into<String>, help: impl Into<String>) -> Problem {
        self.file.problem(self.line, "", message, help)
    }
}
