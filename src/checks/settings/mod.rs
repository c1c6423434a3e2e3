//! The `key: value` lines under a check's heading, and the values that they take.

pub(super) mod lines;
pub(super) mod slips;

use std::time::Duration;

use crate::domain::{FileStatus, Keyword, Problem, Result, Scope};
use crate::globs::{self, BadGlob, PathSet};
use crate::text;

const KEYS: [&str; 14] = [
    "paths",
    "needs",
    "scope",
    "timeout",
    "redact",
    "on",
    "files",
    "with",
    "max-lines",
    "max-files",
    "unless",
    "dir",
    "group",
    "report",
];

#[derive(Clone, PartialEq)]
pub struct Settings {
    pub paths: PathSet,
    pub needs: Vec<String>,
    pub scope: Option<Scope>,
    pub timeout: Duration,
    pub redact: bool,
    pub on: Subject,
    /// The statuses that count; all where empty.
    pub files: Vec<FileStatus>,
    /// One of these has to change alongside.
    pub with: Option<PathSet>,
    pub max_lines: Option<usize>,
    pub max_files: Option<usize>,
    pub unless: Vec<Exemption>,
    /// Empty, or ending in `/`.
    pub dir: String,
    pub group: Option<String>,
    /// The report files that its command writes; none where no glob is written.
    pub reports: PathSet,
}

/// What a check's patterns are held against.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Subject {
    #[default]
    Added,
    Removed,
    Paths,
    Commits,
    Title,
    Body,
    Labels,
}

impl Keyword for Subject {
    const WORDS: &'static [(&'static str, Self)] = &[
        ("added", Self::Added),
        ("removed", Self::Removed),
        ("paths", Self::Paths),
        ("commits", Self::Commits),
        ("title", Self::Title),
        ("body", Self::Body),
        ("labels", Self::Labels),
    ];
}

impl Subject {
    pub fn is_outside_the_files(self) -> bool {
        matches!(self, Self::Commits | Self::Title | Self::Body | Self::Labels)
    }
}

#[derive(Clone, PartialEq)]
pub enum Exemption {
    Label(String),
    Author(String),
    Branch(PathSet),
}

impl Exemption {
    fn parse(written: &str) -> Option<Self> {
        let (kind, name) = written.split_once(':')?;
        let name = Some(name.trim().trim_matches(['"', '\''])).filter(|name| !name.is_empty())?;
        match kind.trim() {
            "label" => Some(Self::Label(name.into())),
            "author" => Some(Self::Author(name.trim_start_matches('@').into())),
            "branch" => PathSet::loose(vec![(name.into(), false)]).ok().map(Self::Branch),
            _ => None,
        }
    }
}

impl std::fmt::Display for Exemption {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Label(name) => write!(formatter, "label:{name}"),
            Self::Author(login) => write!(formatter, "author:{login}"),
            Self::Branch(names) => write!(formatter, "branch:{}", names.written().join(",")),
        }
    }
}

impl Settings {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);

    pub(super) fn with_paths(paths: PathSet) -> Self {
        Self {
            paths,
            needs: Vec::new(),
            scope: None,
            timeout: Self::DEFAULT_TIMEOUT,
            redact: false,
            on: Subject::Added,
            files: Vec::new(),
            with: None,
            max_lines: None,
            max_files: None,
            unless: Vec::new(),
            dir: String::new(),
            group: None,
            reports: PathSet::default(),
        }
    }

    /// Whether `with:` or a limit makes a rule of the check, with no pattern needed.
    pub(super) fn has_rule(&self) -> bool {
        self.with.is_some() || self.max_lines.or(self.max_files).is_some()
    }

    /// Whether a second line with this key adds to the first.
    fn is_list(key: &str) -> bool {
        matches!(key, "paths" | "needs" | "files" | "with" | "unless" | "report")
    }

    /// `None` unless each item is plainly the name of report files: a line that starts with "report:" may be prose.
    fn with_reports(&self, items: Vec<String>) -> Option<PathSet> {
        text::static_regex!(
            REPORT,
            r"^[^ ]+(?: [^ ]*/[^ ]*)*(?:\.(?:xml|sarif|json|jsonl|rdjsonl?)|[*}/])$|^[^ .]+(?:/[^ ./]+)+$"
        );
        let is_report = |item: &String| REPORT.is_match(item) && !item.starts_with('/');
        let all = [self.reports.written(), &items].concat();
        (!items.is_empty() && items.iter().all(is_report)).then(|| PathSet::new(all).ok())?
    }

    fn set(
        &mut self,
        key: &str,
        value: &str,
        is_repeated: bool,
        problem: impl Fn(&str, String, String) -> Problem,
    ) -> Result<()> {
        let invalid = |help: String| problem(value, format!("`{key}` cannot be `{value}`"), help);
        let word = value.trim_matches(['"', '\'', '`']);
        let list = || {
            let bracketed = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let items = globs::split_list(bracketed.unwrap_or(value));
            let empty = || {
                problem(
                    "",
                    format!("`{key}` is empty"),
                    "list its items with commas between, or remove the line".into(),
                )
            };
            if items.is_empty() { Err(empty()) } else { Ok(items) }
        };
        let number =
            || word.replace([',', '_'], "").parse().map_err(|_| invalid("write a whole number, such as `500`".into()));
        match key {
            "paths" => {
                let mut written = alternatives(list()?);
                let is_exclusion = |glob: &String| glob.starts_with('!');
                let earlier = self.paths.written();
                // Exclusions alone refine the file's paths; anything else replaces them.
                if written.iter().all(is_exclusion) {
                    written.splice(0..0, earlier.iter().cloned());
                } else if is_repeated {
                    // An exclusion on the line above holds for these globs too.
                    let (excluded, included): (Vec<_>, Vec<_>) = earlier.iter().cloned().partition(is_exclusion);
                    let ends_with_exclusion = earlier.last().is_none_or(is_exclusion);
                    written = if ends_with_exclusion && earlier.is_sorted_by_key(is_exclusion) {
                        [included, written, excluded].concat()
                    } else {
                        [earlier, &written].concat()
                    };
                }
                self.paths =
                    PathSet::new(written).map_err(|bad| problem(&bad.glob, bad.message(), BadGlob::HELP.into()))?;
            }
            "needs" => self.needs.extend(list()?),
            "on" => self.on = Subject::from_word(word).ok_or_else(|| invalid(Subject::choices()))?,
            "files" => {
                let words = list()?;
                let statuses =
                    words.iter().flat_map(|item| item.split('|')).map(|word| FileStatus::from_word(word.trim()));
                let statuses: Vec<_> = statuses
                    .collect::<Option<_>>()
                    .ok_or_else(|| invalid(format!("{}; globs go under `paths:`", FileStatus::choices())))?;
                self.files.extend(statuses);
            }
            "with" => {
                let written = [self.with.as_ref().map_or(&[][..], PathSet::written), &alternatives(list()?)].concat();
                self.with =
                    Some(PathSet::new(written).map_err(|bad| problem(&bad.glob, bad.message(), BadGlob::HELP.into()))?)
            }
            "report" => {
                self.reports =
                    self.with_reports(list()?).ok_or_else(|| invalid("name XML, SARIF or JSON files".into()))?
            }
            "max-lines" => self.max_lines = Some(number()?),
            "max-files" => self.max_files = Some(number()?),
            "unless" => {
                for item in list()? {
                    let help = "write `label:NAME`, `author:LOGIN` or `branch:GLOB`, with commas between";
                    self.unless.push(
                        Exemption::parse(&item)
                            .ok_or_else(|| problem(&item, format!("`unless` cannot be `{item}`"), help.into()))?,
                    );
                }
            }
            "dir" if word.is_empty() || !crate::files::stays_inside(word) => {
                return Err(invalid("name a folder inside the repository, such as `web`".into()));
            }
            "dir" => {
                self.dir =
                    word.split('/').filter(|part| !matches!(*part, "" | ".")).flat_map(|part| [part, "/"]).collect()
            }
            "group" if word.is_empty() || word.contains([',', ' ']) => {
                return Err(invalid("write one word, such as `web`".into()));
            }
            "group" => self.group = Some(word.into()),
            "scope" => self.scope = Some(Scope::from_word(word).ok_or_else(|| invalid(Scope::choices()))?),
            "redact" => self.redact = bool::from_word(word).ok_or_else(|| invalid(bool::choices()))?,
            _ => {
                self.timeout =
                    duration(word).ok_or_else(|| invalid("write a time such as `90s`, `5m` or `1h`".into()))?
            }
        }
        Ok(())
    }
}

/// Globs with "or" between them are a list too.
fn alternatives(items: Vec<String>) -> Vec<String> {
    let split = |item: String| {
        let listed = item.strip_prefix("or ").unwrap_or(&item).replace(" or ", ",").replace(" OR ", ",");
        let globs = globs::split_list(&listed);
        if globs.iter().any(|glob| glob.contains(' ')) { vec![item] } else { globs }
    };
    items.into_iter().flat_map(split).collect()
}

pub(super) fn is_key(key: &str) -> bool {
    KEYS.contains(&key)
}

/// A bare number is seconds.
pub(super) fn duration(text: &str) -> Option<Duration> {
    let spelt = if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("{text}s") } else { text.to_owned() };
    let duration: jiff::SignedDuration = spelt.parse().ok()?;
    Duration::try_from(duration).ok().filter(|duration| !duration.is_zero())
}
