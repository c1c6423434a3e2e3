//! The `key: value` lines under a check's heading, and the values that they take.

pub(super) mod lines;
pub(super) mod near_misses;
mod scan;
mod value;

use std::time::Duration;

use crate::domain::{FileStatus, Keyword, PullRequestPart, Scope};
use crate::globs::PathSet;
use crate::text;
use value::{BadValue, Value, compile_globs};

/// The keys of the settings.
const KEYS: [&str; 18] = [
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
    "max-commits",
    "for",
    "reuse",
    "lock",
];
/// The keys whose lines may be prose, and so are settings only with a value that fits.
const LENIENT_KEYS: [&str; 5] = ["report", "max-commits", "for", "reuse", "lock"];

/// The settings of one check, each named as its key is.
#[derive(Clone, PartialEq)]
pub struct Settings {
    pub paths: PathSet,
    /// The names of the checks that have to pass first.
    pub needs: Vec<String>,
    pub scope: Option<Scope>,
    pub timeout: Duration,
    /// Whether what its patterns match is a secret, and is masked.
    pub redact: bool,
    pub on: Subject,
    /// The statuses of the files that it looks at; all where empty.
    pub files: Vec<FileStatus>,
    /// The files of which one has to change alongside.
    pub with: Option<PathSet>,
    pub max_lines: Option<usize>,
    pub max_files: Option<usize>,
    pub max_commits: Option<usize>,
    /// The items of `unless:`, and the authors that `for:` leaves out.
    pub unless: Vec<Exemption>,
    /// The folder that it runs in, which is empty or ends in `/`.
    pub dir: String,
    /// The group by which a job selects it.
    pub group: Option<String>,
    /// The report files that its command writes; none where no glob is written.
    pub reports: PathSet,
    /// Whether its command's result stands while the code and the base do.
    pub reuse: bool,
    /// Commands with the same one never run at the same time.
    pub lock: Option<String>,
}

/// What a check's patterns are matched against: the value of `on:`.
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
    Assignees,
    Milestone,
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
        ("assignees", Self::Assignees),
        ("milestone", Self::Milestone),
    ];
}

impl Subject {
    /// The part of a pull request that it is, if it is one.
    pub fn pull_request_part(self) -> Option<PullRequestPart> {
        match self {
            Self::Title => Some(PullRequestPart::Title),
            Self::Body => Some(PullRequestPart::Body),
            Self::Labels => Some(PullRequestPart::Labels),
            Self::Assignees => Some(PullRequestPart::Assignees),
            Self::Milestone => Some(PullRequestPart::Milestone),
            Self::Added | Self::Removed | Self::Paths | Self::Commits => None,
        }
    }

    /// Whether it is the commits or the pull request itself, and not the changed files.
    pub fn is_outside_the_files(self) -> bool {
        self == Self::Commits || self.pull_request_part().is_some()
    }
}

/// A kind of pull request that a check does not apply to.
#[derive(Clone, PartialEq)]
pub enum Exemption {
    Label(String),
    Author(String),
    Branch(PathSet),
    /// Its author has write access, and the check is `for: outsiders`.
    Writer,
    /// Its author has none, and the check is `for: writers`.
    Outsider,
}

impl Exemption {
    /// Whether it comes from `for:`, and so depends on the author's access.
    pub fn is_by_access(&self) -> bool {
        matches!(self, Self::Writer | Self::Outsider)
    }

    /// Parses the value of `for:` into the authors that it leaves out.
    fn of_audience(written: &str) -> Option<Self> {
        match written.to_lowercase().replace('-', " ").as_str() {
            "outsiders" | "outside contributors" | "external contributors" => Some(Self::Writer),
            "writers" => Some(Self::Outsider),
            _ => None,
        }
    }

    /// Parses `label:NAME`, `author:LOGIN` or `branch:GLOB`.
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

/// As it is written after `unless:` or `for:`.
impl std::fmt::Display for Exemption {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Label(name) => write!(formatter, "label:{name}"),
            Self::Author(login) => write!(formatter, "author:{login}"),
            Self::Branch(names) => write!(formatter, "branch:{}", names.written().join(",")),
            Self::Writer => write!(formatter, "outsiders"),
            Self::Outsider => write!(formatter, "writers"),
        }
    }
}

/// Whether a check has had a line with the same key before.
#[derive(Clone, Copy, PartialEq)]
enum Occurrence {
    First,
    Repeated,
}

impl Settings {
    /// How long a command may run without a `timeout:`.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);

    /// The default settings, for these paths.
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
            max_commits: None,
            unless: Vec::new(),
            dir: String::new(),
            group: None,
            reports: PathSet::default(),
            reuse: false,
            lock: None,
        }
    }

    /// Whether `with:` or a limit makes a rule of the check, with no pattern needed.
    pub(super) fn has_rule(&self) -> bool {
        self.with.is_some() || self.max_lines.or(self.max_files).or(self.max_commits).is_some()
    }

    /// Whether a second line with this key adds to the first.
    fn is_list(key: &str) -> bool {
        matches!(key, "paths" | "needs" | "files" | "with" | "unless" | "report")
    }

    /// Adds `items` to the report files, if each plainly names some: a line that starts with "report:" may be prose.
    fn with_reports(&self, items: Vec<String>) -> Option<PathSet> {
        text::static_regex!(
            REPORT,
            r"^[^ ]+(?: [^ ]*/[^ ]*)*(?:\.(?:xml|sarif|json|jsonl|rdjsonl?)|[*}/])$|^[^ .]+(?:/[^ ./]+)+$"
        );
        let is_report = |item: &String| REPORT.is_match(item) && !item.starts_with('/');
        if items.is_empty() || !items.iter().all(is_report) {
            return None;
        }
        PathSet::new([self.reports.written(), &items].concat()).ok()
    }

    /// Applies one `key: value` line. `key` is one of `KEYS`.
    fn set(&mut self, key: &str, value: &str, occurrence: Occurrence) -> Result<(), BadValue> {
        let value = Value { key, text: value };
        let word = value.word();
        match key {
            "paths" => self.paths = compile_globs(combine_paths(self.paths.written(), value.globs()?, occurrence))?,
            "needs" => self.needs.extend(value.list()?),
            "on" => self.on = value.keyword()?,
            "files" => self.files.extend(value.statuses()?),
            "with" => {
                let earlier = self.with.as_ref().map_or(&[][..], PathSet::written);
                self.with = Some(compile_globs([earlier, &value.globs()?].concat())?);
            }
            "report" => {
                let reports = self.with_reports(value.list()?);
                self.reports = reports.ok_or_else(|| value.invalid("name XML, SARIF or JSON files"))?;
            }
            "max-lines" => self.max_lines = Some(value.number()?),
            "max-files" => self.max_files = Some(value.number()?),
            "max-commits" => self.max_commits = Some(value.number()?),
            "for" => {
                let exemption = Exemption::of_audience(word);
                self.unless.retain(|earlier| !earlier.is_by_access());
                self.unless.push(exemption.ok_or_else(|| value.invalid("write `outsiders` or `writers`"))?);
            }
            "unless" => {
                for item in value.list()? {
                    let help = "write `label:NAME`, `author:LOGIN` or `branch:GLOB`, with commas between";
                    let invalid = || BadValue::new(&item, format!("`unless` cannot be `{item}`"), help);
                    self.unless.push(Exemption::parse(&item).ok_or_else(invalid)?);
                }
            }
            "dir" => self.dir = value.folder()?,
            "group" | "lock" if word.is_empty() || word.contains([',', ' ']) => {
                return Err(value.invalid("write one word, such as `web`"));
            }
            "group" => self.group = Some(word.into()),
            "lock" => self.lock = Some(word.to_lowercase()),
            "reuse" => self.reuse = value.keyword()?,
            "scope" => self.scope = Some(value.keyword()?),
            "redact" => self.redact = value.keyword()?,
            _ => {
                let help = "write a time such as `90s`, `5m` or `1h`";
                self.timeout = parse_duration(word).ok_or_else(|| value.invalid(help))?;
            }
        }
        Ok(())
    }
}

/// Whether `key` is exactly the key of a setting.
pub(super) fn is_key(key: &str) -> bool {
    KEYS.contains(&key)
}

/// Parses a time above zero, such as `90s` or `5m`. A bare number is seconds.
pub(super) fn parse_duration(text: &str) -> Option<Duration> {
    let spelt = if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("{text}s") } else { text.to_owned() };
    let duration: jiff::SignedDuration = spelt.parse().ok()?;
    Duration::try_from(duration).ok().filter(|duration| !duration.is_zero())
}

/// The globs of a check after a `paths:` line that `adds` some. The `earlier` ones are the file's, or the line's above.
fn combine_paths(earlier: &[String], adds: Vec<String>, occurrence: Occurrence) -> Vec<String> {
    let is_exclusion = |glob: &String| glob.starts_with('!');
    // Exclusions alone refine the file's paths; anything else replaces them.
    if adds.iter().all(is_exclusion) {
        return [earlier, &adds].concat();
    }
    if occurrence == Occurrence::First {
        return adds;
    }
    // An exclusion on the line above holds for these globs too.
    if earlier.last().is_none_or(is_exclusion) && earlier.is_sorted_by_key(is_exclusion) {
        let (excluded, included): (Vec<_>, Vec<_>) = earlier.iter().cloned().partition(is_exclusion);
        return [included, adds, excluded].concat();
    }
    [earlier, &adds].concat()
}
