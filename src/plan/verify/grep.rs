//! Reads a `grep`, `rg` or `git grep` command line. Nothing is run, and what is not understood gives `None`.

use regex::{Regex, RegexBuilder};

use crate::globs::PathSet;

pub(super) struct Grep {
    pattern: Regex,
    /// From `| grep -v …`, matched against each line as the first stage prints it.
    filters: Vec<Regex>,
    is_numbered: bool,
    paths: PathSet,
    names: PathSet,
    skips_hidden: bool,
}

#[derive(Default)]
struct Options {
    patterns: Vec<String>,
    paths: Vec<String>,
    includes: Vec<String>,
    excludes: Vec<String>,
    letters: String,
}

impl Grep {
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
        let (is_ripgrep, is_git) = (first.first()? == "rg", first.first()? == "git");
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
            |path: &String| format!("/{folder}{}", if path == "." { "" } else { path.trim_start_matches("./") });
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

    pub fn reads(&self, path: &str) -> bool {
        self.paths.contains(path)
            && self.names.contains(path)
            && !(self.skips_hidden && (path.starts_with('.') || path.contains("/.")))
    }

    /// The first hit on each line.
    pub fn hits<'a>(&'a self, path: &'a str, text: &'a str) -> impl Iterator<Item = std::ops::Range<usize>> {
        let lines = text.split_inclusive('\n').take(if self.pattern.is_match(text) { usize::MAX } else { 0 });
        let starts = lines.scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
        starts.zip(1..).filter_map(move |((start, line), number)| {
            let hit = self.pattern.find(line.trim_end_matches('\n'))?;
            let printed =
                || if self.is_numbered { format!("{path}:{number}:{line}") } else { format!("{path}:{line}") };
            (!self.filters.iter().any(|filter| filter.is_match(&printed())))
                .then(|| start + hit.start()..start + hit.end())
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.pattern.is_match(text)
    }
}

impl Options {
    fn read(words: &[String]) -> Option<Self> {
        let (program, words) = words.split_first()?;
        let letters =
            [("grep", ""), ("egrep", "E"), ("fgrep", "F"), ("rg", "E")].iter().find(|(name, _)| name == program)?.1;
        let mut options = Self { letters: letters.into(), ..Self::default() };
        let (mut words, mut operands) = (words.iter().filter(|word| !word.starts_with("2>")), Vec::new());
        while let Some(word) = words.next() {
            let (name, value) = word
                .split_once('=')
                .filter(|_| word.starts_with("--"))
                .map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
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
                _ if name.starts_with('-') => options.letters.push_str(
                    Some(&name[1..])
                        .filter(|letters| letters.chars().all(|letter| "rRinlcqsoHhIEFPwv".contains(letter)))?,
                ),
                _ => operands.push(word.clone()),
            }
        }
        if options.patterns.is_empty() && !operands.is_empty() {
            options.patterns.push(operands.remove(0));
        }
        options.paths = operands;
        Some(options).filter(|options| {
            !options.patterns.is_empty() && !options.paths.iter().any(|path| path.contains(['$', '<', '>']))
        })
    }

    fn regex(&self) -> Option<Regex> {
        let dialect = |pattern: &String| match () {
            () if self.letters.contains('F') => regex::escape(pattern),
            () if self.letters.contains(['E', 'P']) => pattern.clone(),
            () => from_basic(pattern),
        };
        let any = self.patterns.iter().map(dialect).collect::<Vec<_>>().join("|");
        let whole = if self.letters.contains('w') { format!(r"\b(?:{any})\b") } else { any };
        RegexBuilder::new(&whole).case_insensitive(self.letters.contains('i')).multi_line(true).build().ok()
    }
}

/// In a basic expression these are operators only after a backslash.
fn from_basic(pattern: &str) -> String {
    const SWAPPED: &str = "|(){}+?";
    let (mut extended, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        match (character, (character == '\\').then(|| characters.next()).flatten()) {
            (_, Some(escaped)) if SWAPPED.contains(escaped) => extended.push(escaped),
            (_, Some(escaped)) => extended.extend(['\\', escaped]),
            (plain, None) if SWAPPED.contains(plain) => extended.extend(['\\', plain]),
            (plain, None) => extended.push(plain),
        }
    }
    extended
}
