//! A parsed check, and the questions that the rest of the program asks of one.

use std::borrow::Cow;
use std::sync::Arc;

use super::check_file::{CheckFile, Origin, is_check_file};
use super::directive::Directive;
use super::path_scope::PathScope;
use super::pattern::Patterns;
use super::script::{Commands, Script};
use super::settings::Settings;
use super::slug::slug;
use crate::change::ChangedFile;
use crate::domain::{Ceiling, CheckId, Coverage, FileStatus, Keyword, Kind, Problem, SourceFile, Tier};
use crate::globs::PathSet;
use crate::markdown::Fence;
use crate::repo_path::RepoPath;

/// One rule, parsed and configured: what it looks for, by which method, and where.
pub struct Check {
    pub id: CheckId,
    pub namespace: String,
    /// Its name within the namespace, made from its heading.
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
    /// The patterns under `### When`. It applies only to the files in which one matches a changed line.
    pub condition: Option<Arc<Patterns>>,
    /// The fences that its patterns are compiled from.
    pub written: Vec<Written>,
    /// The shell script under a command check's `### Fix`.
    pub fix_script: Option<Script>,
    pub settings: Settings,
    pub origin: Origin,
    /// The part of the repository that it applies to.
    pub path_scope: PathScope,
    /// The severity that another tool's rule gives itself.
    pub severity: Option<String>,
    /// Whether a check of the same name in a folder further down takes that folder over.
    pub yields_to_nearer: bool,
    /// The paths that the configuration gives the whole namespace.
    pub namespace_paths: PathSet,
    /// The checks that `settings.needs` names.
    pub needs: Vec<CheckId>,
    /// Why it does not run, if it does not.
    pub off: Option<DisabledReason>,
    /// Added by the pull request under review, and so trusted with nothing but its own findings.
    pub proposed: bool,
    pub file: Arc<SourceFile>,
    /// The line of its heading in `file`.
    pub line: usize,
}

/// Why a check does not run.
pub enum DisabledReason {
    /// Disabled by the configuration, at this `file:line`.
    Disabled(String),
    AboveCeiling(Ceiling),
    NotSelected,
    /// Another tool's rule that, by that tool's conventions, does not apply. Holds the reason.
    ByItsOwnFile(String),
    /// Turned off by an issue's criteria. Holds the reason.
    ByCriteria(String),
}

impl DisabledReason {
    /// The sentence that a report shows for it.
    pub fn reason(&self) -> String {
        match self {
            Self::Disabled(place) => format!("Disabled at {place}."),
            Self::AboveCeiling(ceiling) => format!("Above the tier ceiling ({}).", ceiling.word()),
            Self::NotSelected => "Not selected by --check.".into(),
            Self::ByItsOwnFile(reason) | Self::ByCriteria(reason) => reason.clone(),
        }
    }

    /// Whether the check is off for every run, or only left out of this one.
    pub fn coverage(&self) -> Coverage {
        if matches!(self, Self::Disabled(_) | Self::ByItsOwnFile(_)) { Coverage::Disabled } else { Coverage::Partial }
    }
}

/// How a check is evaluated.
pub enum Method {
    Command(Commands),
    Pattern(Patterns),
    /// A model reads the check's text.
    Judgment,
}

/// A fence of patterns or of their fix, as its file has it.
#[derive(Clone)]
pub struct Written {
    /// `pattern`, `require`, `except`, `when` or `fix`.
    pub role: &'static str,
    /// All that follows the opening ticks.
    pub language: String,
    pub text: String,
    pub line: usize,
}

impl Written {
    /// Records a fence that stands under `directive`.
    pub(super) fn new(directive: Directive, fence: &Fence) -> Self {
        Self::with_role(directive.word(), fence)
    }

    /// Records a fence that has this role.
    pub(super) fn with_role(role: &'static str, fence: &Fence) -> Self {
        let language = [std::slice::from_ref(&fence.language), &fence.arguments].concat().join(" ");
        Self { role, language, text: fence.text.trim_end_matches('\n').into(), line: fence.line }
    }

    /// Whether it stands under `directive`.
    pub(super) fn is_under(&self, directive: Directive) -> bool {
        self.role == directive.word()
    }
}

impl Check {
    /// Stands between a heading's slug and the name of a second check that the heading makes: `size--run`.
    /// No heading's own slug can hold it.
    pub(super) const PART: &str = "--";

    /// A judgment check with no text yet, for the heading `title` on `line`.
    pub(super) fn new(file: &CheckFile, source: &Arc<SourceFile>, title: &str, line: usize) -> Self {
        Self {
            id: CheckId::default(),
            namespace: file.namespace.clone(),
            slug: slug(title),
            tier: file.tier,
            description: String::new(),
            text: String::new(),
            text_line: line,
            title: title.to_owned(),
            method: Method::Judgment,
            condition: None,
            written: Vec::new(),
            fix_script: None,
            settings: Settings::with_paths(PathSet::default()),
            origin: file.origin.clone(),
            path_scope: PathScope { root: file.root.clone(), ..PathScope::default() },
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

    /// A copy with no commands or patterns, from which a heading's second check is made.
    pub(super) fn without_method(&self) -> Self {
        Self {
            id: self.id.clone(),
            namespace: self.namespace.clone(),
            slug: self.slug.clone(),
            description: self.description.clone(),
            text: self.text.clone(),
            title: self.title.clone(),
            method: Method::Judgment,
            condition: None,
            written: Vec::new(),
            fix_script: None,
            settings: self.settings.clone(),
            origin: self.origin.clone(),
            path_scope: self.path_scope.clone(),
            severity: self.severity.clone(),
            namespace_paths: self.namespace_paths.clone(),
            needs: self.needs.clone(),
            off: None,
            file: Arc::clone(&self.file),
            ..*self
        }
    }

    /// The slug of its heading, which both checks share where a heading makes two.
    pub(super) fn heading_slug(&self) -> &str {
        self.slug.split(Self::PART).next().unwrap_or(&self.slug)
    }

    /// Its method, without the method's data.
    pub fn kind(&self) -> Kind {
        match self.method {
            Method::Command(_) => Kind::Command,
            Method::Pattern(_) => Kind::Pattern,
            Method::Judgment => Kind::Judgment,
        }
    }

    /// Its commands, if it is a command check.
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

    /// Whether it has `reuse: true`, and its script shows no sign of reading what can change without a push.
    pub fn is_reusable(&self) -> bool {
        const VOLATILE: [&str; 3] = ["TIERCEL_CHANGE", "TIERCEL_RULES", "GITHUB_EVENT_PATH"];
        self.settings.reuse && self.script().is_some_and(|script| !VOLATILE.iter().any(|name| script.contains(name)))
    }

    /// Its patterns, if it is a pattern check.
    pub fn patterns(&self) -> Option<&Patterns> {
        match &self.method {
            Method::Pattern(patterns) => Some(patterns),
            _ => None,
        }
    }

    /// Lets `{{number}}` match any number, as it has to in an example.
    pub fn take_any_number(&mut self) {
        if let Method::Pattern(patterns) = &mut self.method {
            patterns.required.iter_mut().for_each(|required| required.has_number = false);
        }
    }

    /// Whether it applies to `path`, which is given from the repository's root.
    pub fn covers(&self, path: &str) -> bool {
        let scope = &self.path_scope;
        let Some(relative) = scope.relative(path).filter(|relative| self.settings.paths.contains(relative)) else {
            return false;
        };
        let is_within_limits = |path: &str| self.namespace_paths.contains(path) && scope.is_within_limits(path);
        match scope.moved_from {
            None => is_within_limits(path),
            // Those globs may be written for either name of the folder.
            Some(_) => scope.root_names().any(|root| is_within_limits(&format!("{root}{relative}"))),
        }
    }

    /// Its own globs, as they would be written from the repository's root.
    pub fn rooted_paths(&self) -> Vec<String> {
        self.path_scope.globs_from_repo_root(self.settings.paths.written())
    }

    /// Whether its globs could match a path under `folder`.
    pub(super) fn may_cover_under(&self, folder: &str) -> bool {
        let starts = self.settings.paths.literal_starts();
        starts
            .iter()
            .map(|start| format!("{}{start}", self.path_scope.root))
            .any(|start| start.starts_with(folder) || folder.starts_with(&start))
    }

    /// A changed file as this check sees it. `None` where the file is outside its paths, or has a status that `files:`
    /// does not list.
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

    /// Whether a glob in its `paths` spells out this file's extension, or its name if it has none.
    pub fn names_extension_of(&self, path: &str) -> bool {
        let name = RepoPath::new(path).file_name();
        let extension = name.rsplit('.').next().unwrap_or(name);
        self.settings.paths.written().iter().any(|glob| {
            let last_part = glob.rsplit(['/', '.']).next().unwrap_or_default();
            !glob.starts_with('!') && last_part.split(['{', ',', '}']).any(|named| named == extension)
        })
    }

    /// Whether it skips `file` as its own check file, whose patterns and examples hold what it forbids. A check for
    /// secrets does not, since a secret is one there too.
    pub fn skips_own_file(&self, file: &ChangedFile) -> bool {
        !(self.is_organisation_rule() || self.settings.redact)
            && (file.path == self.file.name
                || (is_check_file(&file.path) && file.names().any(|name| *name == self.file.name)))
    }

    /// Whether it is an organisation's check, which the repository cannot weaken.
    pub fn is_organisation_rule(&self) -> bool {
        matches!(self.origin, Origin::Pinned(_))
    }

    /// Whether its result depends on the pull request as a whole, so that a merge queue's commit cannot change it.
    pub fn is_about_the_pull_request(&self) -> bool {
        let Settings { on, with, max_lines, max_files, max_commits, .. } = &self.settings;
        let has_limit = max_lines.or(*max_commits).or(max_files.filter(|most| *most > 0)).is_some();
        self.patterns().is_some()
            && (on.is_outside_the_files() || with.is_some() || has_limit || self.requires_number())
    }

    /// Whether an expression that it requires has `{{number}}`.
    pub fn requires_number(&self) -> bool {
        self.patterns().is_some_and(|patterns| patterns.required.iter().any(|required| required.has_number))
    }

    /// Whether `name` is this check's ID, in any of its forms, or its heading's.
    pub fn has_name(&self, name: &str) -> bool {
        let (namespace, rest) = name.split_once('#').unwrap_or((&self.namespace, name));
        let is_named = |slug: &str| {
            rest == slug || CheckId::tiered(namespace, self.tier, slug).as_str() == format!("{namespace}#{rest}")
        };
        namespace == self.namespace && (is_named(&self.slug) || is_named(self.heading_slug()))
    }

    /// Whether it is a starter check.
    pub fn is_built_in(&self) -> bool {
        self.origin == Origin::BuiltIn
    }

    /// Where it is defined, as `file:line`.
    pub fn source(&self) -> String {
        if self.is_built_in() { self.file.name.clone() } else { format!("{}:{}", self.file.name, self.line) }
    }

    /// An error that points at its heading.
    pub(super) fn problem(&self, message: impl Into<String>, help: impl Into<String>) -> Problem {
        self.file.problem(self.line, "", message, help)
    }
}
