//! The `key: value` lines directly under a check's heading.

use std::time::Duration;

use crate::domain::{FileStatus, Keyword, Problem, Result, Scope, SourceFile};
use crate::globs::{self, BadGlob, PathSet};
use crate::text;

const KEYS: [&str; 13] = [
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
];
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);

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
    pub(super) fn with_paths(paths: PathSet) -> Self {
        Self {
            paths,
            needs: Vec::new(),
            scope: None,
            timeout: DEFAULT_TIMEOUT,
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

    /// Applies the settings at the top of `body`, which starts on `first_line` of `file`.
    /// Returns how many bytes of `body` they take, and the lines among those that are prose.
    pub(super) fn read<'b>(
        &mut self,
        file: &SourceFile,
        body: &'b str,
        first_line: usize,
        warnings: &mut Vec<String>,
    ) -> Result<(usize, Vec<&'b str>)> {
        let mut lines = body.split_inclusive('\n').zip(first_line..).peekable();
        let (mut offset, mut taken, mut prose, mut prose_taken) = (0, 0, Vec::new(), 0);
        while let Some((line, number)) = lines.next() {
            offset += line.len();
            if line.trim().is_empty() {
                continue;
            }
            let Some((key, value)) = line.split_once(':').filter(|(key, _)| !key.trim().contains(' ')) else { break };
            let key = key.trim();
            if matches!(key, "report" | "reports") {
                let (mut items, mut length) =
                    (globs::split_list(value.trim().trim_start_matches('[').trim_end_matches(']')), 0);
                let listed = lines
                    .clone()
                    .take_while(|(line, _)| value.trim().is_empty() && line.trim_start().starts_with("- "));
                for (item, _) in listed {
                    items.extend(globs::split_list(&item.trim()[1..]));
                    length += 1;
                }
                match self.with_reports(items) {
                    Some(reports) => {
                        self.reports = reports;
                        offset += lines.by_ref().take(length).map(|(item, _)| item.len()).sum::<usize>();
                        (taken, prose_taken) = (offset, prose.len());
                        continue;
                    }
                    None if value.split_whitespace().count() < 2 || value.contains(".xml") => warnings.push(format!(
                        "{}:{number}: `{key}:` is read as prose; name XML, SARIF or JSON files inside the repository, such as `out/*.xml`",
                        file.name
                    )),
                    None => {}
                }
            }
            if !KEYS.contains(&key) {
                if let Some(meant) = text::nearest(key, KEYS)
                    .filter(|meant| key.eq_ignore_ascii_case(meant) || key.len().min(meant.len()) > 3)
                {
                    warnings
                        .push(format!("{}:{number}: `{key}:` is read as prose; did you mean `{meant}:`?", file.name));
                }
                prose.push(line.trim());
                continue;
            }
            let mut value = value.trim().to_owned();
            if value.is_empty() {
                while let Some((item, _)) = lines.next_if(|(line, _)| line.trim_start().starts_with("- ")) {
                    offset += item.len();
                    value.extend([item.trim()[1..].trim(), ","]);
                }
            }
            self.set(key, &value, |culprit, message, help| file.problem(number, culprit, message, help))?;
            (taken, prose_taken) = (offset, prose.len());
        }
        prose.truncate(prose_taken);
        Ok((taken, prose))
    }

    /// `None` unless each item is plainly the name of report files: a line that starts with "report:" may be prose.
    fn with_reports(&self, items: Vec<String>) -> Option<PathSet> {
        text::constant!(
            REPORT,
            r"^[^ ]+(?: [^ ]*/[^ ]*)*(?:\.(?:xml|sarif|json|jsonl|rdjsonl?)|[*}/])$|^[^ .]+(?:/[^ ./]+)+$"
        );
        let is_report = |item: &String| REPORT.is_match(item) && !item.starts_with('/');
        let all = [self.reports.written(), &items].concat();
        (!items.is_empty() && items.iter().all(is_report)).then(|| PathSet::new(all).ok())?
    }

    fn set(&mut self, key: &str, value: &str, problem: impl Fn(&str, String, String) -> Problem) -> Result<()> {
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
                let mut written = list()?;
                // Exclusions alone refine the file's paths; anything else replaces them.
                if written.iter().all(|glob| glob.starts_with('!')) {
                    written.splice(0..0, self.paths.written().iter().cloned());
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
                self.files = statuses
                    .collect::<Option<_>>()
                    .ok_or_else(|| invalid(format!("{}; globs go under `paths:`", FileStatus::choices())))?;
            }
            "with" => {
                self.with =
                    Some(PathSet::new(list()?).map_err(|bad| problem(&bad.glob, bad.message(), BadGlob::HELP.into()))?)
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

/// A bare number is seconds.
pub(super) fn duration(text: &str) -> Option<Duration> {
    let spelt = if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("{text}s") } else { text.to_owned() };
    let duration: jiff::SignedDuration = spelt.parse().ok()?;
    Duration::try_from(duration).ok().filter(|duration| !duration.is_zero())
}
