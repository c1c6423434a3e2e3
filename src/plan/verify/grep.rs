//! Reads a `grep`, `rg` or `git grep` command line. Nothing is run, and what is not understood gives `None`.

use regex::{Regex, RegexBuilder};

use crate::globs::PathSet;
use crate::repo_path::RepoPath;

/// A search that can be run on the files in memory.
pub(super) struct Grep {
    pattern: Regex,
    /// From `| grep -v …`, matched against each line as the first stage prints it.
    filters: Vec<Regex>,
    /// Whether it prints line numbers, which a filter then sees.
    is_numbered: bool,
    /// The files and folders that it is given.
    paths: PathSet,
    /// Its `--include` and `--exclude` globs.
    names: PathSet,
    skips_hidden: bool,
}

/// The arguments of one stage of the pipeline.
#[derive(Default)]
struct Options {
    patterns: Vec<String>,
    paths: Vec<String>,
    includes: Vec<String>,
    excludes: Vec<String>,
    /// The one-letter flags that are set, with `.` for `--hidden`.
    letters: String,
}

impl Grep {
    /// Reads a search, with a `cd` before it and filters after it.
    pub fn read(command: &str) -> Option<Self> {
        let words = shlex::split(command.trim_start_matches(['!', ' ']))?;
        let (folder, words) = match &words[..] {
            [cd, folder, and, rest @ ..] if cd == "cd" && and == "&&" => {
                (format!("{}/", folder.trim_end_matches('/')), rest)
            }
            all => (String::new(), all),
        };
        let mut stages = words.split(|word| word == "|");
        let first = stages.next()?;
        let is_ripgrep = first.first()? == "rg";
        let is_git = first.first()? == "git";
        let mut options = Options::read(&first[usize::from(is_git)..])?;

        let mut filters = Vec::new();
        for stage in
            stages.filter(|stage| !stage.first().is_some_and(|name| matches!(name.as_str(), "wc" | "head" | "sort")))
        {
            filters.push(Options::read(stage).filter(|filter| filter.letters.contains('v'))?.regex()?);
        }
        let is_recursive = is_ripgrep || is_git || options.letters.contains(['r', 'R']);
        if options.letters.contains(['v', 'L', 'f', 'x']) || (options.paths.is_empty() && !is_recursive) {
            return None;
        }
        if options.paths.is_empty() {
            options.paths.push(".".into());
        }
        let rooted =
            |path: &String| format!("/{folder}{}", if path == "." { "" } else { RepoPath::normalize(path).as_str() });
        let names = options.includes.iter().cloned().chain(options.excludes.iter().map(|glob| format!("!{glob}")));
        Some(Self {
            pattern: options.regex()?,
            filters,
            is_numbered: options.letters.contains('n'),
            paths: PathSet::new(options.paths.iter().map(rooted).collect()).ok()?,
            names: PathSet::new(names.collect()).ok()?,
            skips_hidden: is_ripgrep && !options.letters.contains('.'),
        })
    }

    /// Whether the search would open this file.
    pub fn reads(&self, path: &str) -> bool {
        self.paths.contains(path)
            && self.names.contains(path)
            && !(self.skips_hidden && (path.starts_with('.') || path.contains("/.")))
    }

    /// The first hit on each line of a file that no filter takes out.
    pub fn hits<'a>(&'a self, path: &'a str, text: &'a str) -> impl Iterator<Item = std::ops::Range<usize>> {
        let searched = if self.pattern.is_match(text) { text } else { "" };
        let mut next_start = 0;
        searched.split_inclusive('\n').zip(1..).filter_map(move |(line, number)| {
            let start = next_start;
            next_start += line.len();
            let hit = self.pattern.find(line.trim_end_matches('\n'))?;
            let printed = if self.is_numbered { format!("{path}:{number}:{line}") } else { format!("{path}:{line}") };
            let is_filtered = self.filters.iter().any(|filter| filter.is_match(&printed));
            (!is_filtered).then(|| start + hit.start()..start + hit.end())
        })
    }

    /// Whether the pattern is found in a text.
    pub fn matches(&self, text: &str) -> bool {
        self.pattern.is_match(text)
    }
}

impl Options {
    /// Reads a program's name and its arguments.
    fn read(words: &[String]) -> Option<Self> {
        let (program, words) = words.split_first()?;
        let letters =
            [("grep", ""), ("egrep", "E"), ("fgrep", "F"), ("rg", "E")].iter().find(|(name, _)| name == program)?.1;
        let mut options = Self { letters: letters.into(), ..Self::default() };
        let mut words = words.iter().filter(|word| !word.starts_with("2>"));
        let mut operands = Vec::new();
        while let Some(word) = words.next() {
            let (name, value) = match word.split_once('=') {
                Some((name, value)) if word.starts_with("--") => (name, Some(value)),
                _ => (word.as_str(), None),
            };
            let mut value = || value.map(str::to_owned).or_else(|| words.next().cloned());
            match name {
                "-e" | "--regexp" => options.patterns.push(value()?),
                "--include" => options.includes.push(value()?),
                "--exclude" => options.excludes.push(value()?),
                "--exclude-dir" => options.excludes.push(format!("{}/", value()?.trim_end_matches('/'))),
                "-g" | "--glob" => match value()? {
                    glob if glob.starts_with('!') => options.excludes.push(glob[1..].into()),
                    glob => options.includes.push(glob),
                },
                "-t" | "--type" => options.includes.push(match value()?.as_str() {
                    "rust" => "*.rs".into(),
                    "ts" => "*.{ts,tsx}".into(),
                    kind @ ("py" | "go" | "js" | "md") => format!("*.{kind}"),
                    _ => return None,
                }),
                "--" => operands.extend(words.by_ref().cloned()),
                "--hidden" => options.letters.push('.'),
                "--recursive" => options.letters.push('r'),
                "--ignore-case" => options.letters.push('i'),
                "--line-number" => options.letters.push('n'),
                "--count" | "--quiet" | "--color" => {}
                "&&" | "||" | ";" => return None,
                _ => match name.strip_prefix('-') {
                    Some(letters) if letters.chars().all(|letter| "rRinlcqsoHhIEFPwv".contains(letter)) => {
                        options.letters.push_str(letters)
                    }
                    Some(_) => return None,
                    None => operands.push(word.clone()),
                },
            }
        }
        if options.patterns.is_empty() && !operands.is_empty() {
            options.patterns.push(operands.remove(0));
        }
        options.paths = operands;
        let needs_a_shell = options.paths.iter().any(|path| path.contains(['$', '<', '>']));
        (!options.patterns.is_empty() && !needs_a_shell).then_some(options)
    }

    /// One expression for all patterns, in the dialect that the flags choose.
    fn regex(&self) -> Option<Regex> {
        let dialect = |pattern: &String| {
            if self.letters.contains('F') {
                regex::escape(pattern)
            } else if self.letters.contains(['E', 'P']) {
                pattern.clone()
            } else {
                from_basic(pattern)
            }
        };
        let any = self.patterns.iter().map(dialect).collect::<Vec<_>>().join("|");
        let whole = if self.letters.contains('w') { format!(r"\b(?:{any})\b") } else { any };
        RegexBuilder::new(&whole).case_insensitive(self.letters.contains('i')).multi_line(true).build().ok()
    }
}

/// Turns a POSIX basic expression into an extended one.
fn from_basic(pattern: &str) -> String {
    // In a basic expression these are operators only after a backslash.
    const SWAPPED: &str = "|(){}+?";
    let mut extended = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        match escaped {
            Some(escaped) if SWAPPED.contains(escaped) => extended.push(escaped),
            Some(escaped) => extended.extend(['\\', escaped]),
            None if SWAPPED.contains(character) => extended.extend(['\\', character]),
            None => extended.push(character),
        }
    }
    extended
}
