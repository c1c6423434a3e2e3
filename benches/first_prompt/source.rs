//! Reads source files by regular expressions alone, so that the oracle shares nothing with Tiercel's parsers.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::clone::ScratchClone;

/// Declares a regular expression that is compiled when it is first used.
macro_rules! regex {
    ($name:ident, $pattern:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).unwrap());
    };
}
pub(crate) use regex;

/// The extensions of languages that can use each other's definitions.
const FAMILIES: [&[&str]; 7] =
    [&["py"], &["rb"], &["go"], &["rs"], &["cs"], &["java", "kt"], &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts"]];

/// A file at one commit. Lines are counted from 1.
pub struct Source {
    pub path: String,
    written: Vec<String>,
    /// The same lines without comments, docstrings, the insides of strings and Rust's inline tests.
    bare: Vec<String>,
}

/// The extensions of a file's family of languages. None for tests, documents, examples and other languages.
pub fn family(path: &str) -> Option<&'static [&'static str]> {
    regex!(
        ASIDE,
        r"(?i:(^|[/._-])(tests?|specs?|docs?|examples?|samples?|bench\w*|fixtures|vendor|dist)[/._-])|[a-z]Tests?[/.]"
    );
    let extension = path.rsplit('.').next()?;
    FAMILIES.into_iter().find(|family| family.contains(&extension) && !ASIDE.is_match(path))
}

impl Source {
    pub fn read(clone: &ScratchClone, commit: &str, path: &str) -> Self {
        regex!(HASHED, r#"(?s:""".*?"""|'''.*?''')|#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#);
        regex!(SCRIPT, r#"(?s:/\*.*?\*/)|//.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#);
        regex!(
            BRACED,
            r#"(?s:/\*.*?\*/|`.*?`|#\[cfg\(test\)\]\s*mod \w+ \{.*)|//.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#
        );
        let text = clone.git(&["show", &format!("{commit}:{path}")]);
        let literals: &LazyLock<Regex> = match family(path).map(|family| family[0]) {
            Some("py" | "rb") => &HASHED,
            Some("js") => &SCRIPT,
            _ => &BRACED,
        };
        let bare = literals.replace_all(&text, |found: &Captures<'_>| {
            let is_string =
                found[0].starts_with(['"', '\'']) && !["\"\"\"", "'''"].iter().any(|it| found[0].starts_with(it));
            if is_string { "\"\"".into() } else { "\n".repeat(found[0].matches('\n').count()) }
        });
        let lines = |text: &str| text.lines().map(str::to_owned).collect();
        Self { path: path.into(), written: lines(&text), bare: lines(&bare) }
    }

    pub fn last_line(&self) -> usize {
        self.bare.len()
    }

    pub fn written(&self, line: usize) -> &str {
        self.written.get(line - 1).map_or("", |text| text.trim())
    }

    pub fn bare(&self, line: usize) -> &str {
        self.bare.get(line - 1).map_or("", |text| text.trim_end())
    }

    /// Whether a line is code that says something: no comment, import, bare bracket or `end`.
    pub fn is_code(&self, line: usize) -> bool {
        regex!(
            IDLE,
            r#"^\s*(?:(?:import|using|package|(?:pub )?use|require\w*) [^(]|import \(|from \S+ import |\W*(?:end|else)\W*$|""$)"#
        );
        let text = self.bare(line);
        (text.contains(char::is_alphanumeric) || text.contains('"')) && !IDLE.is_match(text)
    }

    /// The lines of code of the block that opens on `first`: it ends where the indentation returns.
    pub fn block(&self, first: usize) -> impl Iterator<Item = usize> {
        let indent = |line: usize| self.bare(line).len() - self.bare(line).trim_start().len();
        let goes_on = move |line: &usize| {
            let text = self.bare(*line).trim_start();
            *line == first || text.is_empty() || text.starts_with([')', '{']) || indent(*line) > indent(first)
        };
        (first..=self.last_line()).take_while(goes_on).filter(|line| self.is_code(*line))
    }
}
