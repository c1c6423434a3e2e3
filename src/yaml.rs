//! YAML whose values know where they were written. The only user of `serde_yaml`.

pub mod path;

use serde_yaml::Value;

use crate::domain::{Keyword, Problem, Result, SourceFile};
use crate::globs::{self, BadGlob, PathSet};
use crate::text;

/// A YAML document in a file that a user wrote.
pub struct Yaml<'a> {
    file: &'a SourceFile,
    text: &'a str,
    first_line: usize,
    root: Value,
}

impl<'a> Yaml<'a> {
    /// Parses `text`, which is the part of `file` that starts on `first_line`, and applies its `<<` merges.
    pub fn parse(file: &'a SourceFile, text: &'a str, first_line: usize) -> Result<Self> {
        let parsed = serde_yaml::from_str::<Value>(text).and_then(|mut root| root.apply_merge().map(|()| root));
        let root = parsed.map_err(|error| invalid(file, text, first_line, &error))?;
        Ok(Self { file, text, first_line, root })
    }

    /// The top-level value.
    pub fn root(&self) -> Node<'_> {
        Node { yaml: self, value: &self.root, key: "front matter".into(), keys: Vec::new() }
    }

    /// Each value that is not a map of further values.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        let mut pending = vec![self.root()];
        while let Some(node) = pending.pop() {
            if node.is_map() {
                pending.extend(node.entries("").unwrap_or_default().into_iter().rev());
            } else if !node.keys.is_empty() {
                leaves.push(Leaf { value: serde_yaml::to_string(node.value).unwrap_or_default(), keys: node.keys });
            }
        }
        leaves
    }

    /// The same text, as if it held nothing but this leaf.
    pub fn only(&self, leaf: &Leaf) -> Self {
        let mut root = self.root.clone();
        let mut value = Some(&mut root);
        for wanted in &leaf.keys {
            value = value.and_then(Value::as_mapping_mut).and_then(|entries| {
                entries.retain(|key, _| scalar(key).as_ref() == Some(wanted));
                entries.values_mut().next()
            });
        }
        Self { root, ..*self }
    }

    /// The line of the last of `keys`, each of which is under the one before it. One that `<<` brings in has none.
    fn line_of(&self, keys: &[String]) -> Option<usize> {
        Some(self.first_line + path::line_of(keys, self.text)? - 1)
    }
}

/// A value that is no map, and the keys that lead to it.
pub struct Leaf {
    pub keys: Vec<String>,
    /// As YAML.
    pub value: String,
}

/// The entries of a list. A text with nothing in it has none. `None` if it is no valid list.
pub fn list(text: &str) -> Option<Vec<serde_json::Value>> {
    serde_yaml::from_str::<Option<_>>(text).ok().map(Option::unwrap_or_default)
}

/// Each document of a file that is another tool's, whose keys are not ours to point at.
pub fn documents(file: &SourceFile) -> Result<Vec<serde_json::Value>> {
    let read = |document| {
        let mut root: Value = serde::Deserialize::deserialize(document)?;
        root.apply_merge()?;
        serde_json::to_value(root).map_err(serde::de::Error::custom)
    };
    let documents = serde_yaml::Deserializer::from_str(&file.text).map(read);
    documents.collect::<Result<_, serde_yaml::Error>>().map_err(|error| invalid(file, &file.text, 1, &error))
}

/// The problem for a parser's error, at its line of `file`.
fn invalid(file: &SourceFile, text: &str, first_line: usize, error: &serde_yaml::Error) -> Problem {
    let whole = error.to_string();
    let cause = whole.split(" at line ").next().unwrap_or(&whole);
    let line = error.location().map_or(1, |location| location.line()).min(text.lines().count().max(1));
    if let Some((_, key)) = cause.split_once("duplicate entry with key ") {
        // The parser points at the map, which starts with or above the first of the two.
        let key = key.trim_matches('"');
        let column = error.location().map_or(0, |location| location.column() - 1);
        let has_key =
            |(text, _): &(&str, usize)| text.get(column..).is_some_and(|rest| rest.starts_with(&format!("{key}:")));
        let second = text.lines().zip(1..).skip(line - 1).filter(has_key).nth(1).map_or(line, |(_, second)| second);
        let help = "keep one of them, and move what the other holds into it";
        return file.problem(
            first_line + second - 1,
            key,
            format!("this is not valid YAML: `{key}` is there twice"),
            help,
        );
    }
    file.problem(
        first_line + line - 1,
        "",
        format!("this is not valid YAML: {cause}"),
        "close brackets and quotes, indent with spaces, and quote globs: `paths: [\"**/*.ts\"]`",
    )
}

/// A value of a document, which can point at its own line.
pub struct Node<'a> {
    yaml: &'a Yaml<'a>,
    value: &'a Value,
    pub key: String,
    /// The keys that lead to it, its own last. The root has none.
    keys: Vec<String>,
}

impl<'a> Node<'a> {
    /// Whether it holds keys and values.
    pub fn is_map(&self) -> bool {
        self.value.is_mapping()
    }

    /// The entries of a map. `example` shows what it should look like.
    pub fn entries(&self, example: &str) -> Result<Vec<Node<'a>>> {
        let entries = match self.value {
            Value::Null => return Ok(Vec::new()),
            Value::Mapping(entries) => entries,
            _ => {
                return Err(
                    self.problem(format!("`{}` must hold keys and values", self.key), format!("write `{example}`"))
                );
            }
        };
        let child = |(key, value)| {
            let key = scalar(key).unwrap_or_default();
            Node { yaml: self.yaml, value, keys: [&self.keys[..], std::slice::from_ref(&key)].concat(), key }
        };
        Ok(entries.iter().map(child).collect())
    }

    /// The value as one of the words of `K`. An error lists them.
    pub fn keyword<K: Keyword>(&self) -> Result<K> {
        let word = self.scalar().unwrap_or_default();
        K::from_word(&word).ok_or_else(|| self.problem(format!("`{}` cannot be `{word}`", self.key), K::choices()))
    }

    /// The value as text, if it is a string, a boolean or a number.
    pub fn scalar(&self) -> Option<String> {
        scalar(self.value)
    }

    /// A list of strings, or one string with commas.
    pub fn strings(&self) -> Option<Vec<String>> {
        match self.value {
            Value::Null => Some(Vec::new()),
            Value::String(list) => Some(globs::split_list(list)),
            _ => self.list(),
        }
    }

    /// The value as a list of scalars, if it is one.
    pub fn list(&self) -> Option<Vec<String>> {
        self.value.as_sequence()?.iter().map(scalar).collect()
    }

    /// The value as a list of globs. An error points at the glob that does not compile.
    pub fn globs(&self) -> Result<PathSet> {
        let key = &self.key;
        let written = self.strings().ok_or_else(|| {
            let help = format!("write `{key}: [\"src/**\", \"!src/generated/**\"]`, with the quotes");
            self.problem(format!("`{key}` must be a list of globs"), help)
        })?;
        PathSet::new(written).map_err(|bad| {
            let line = self.yaml.file.line_holding(&bad.glob, self.line() - 1);
            self.yaml.file.problem(line, &bad.glob, bad.message(), BadGlob::HELP)
        })
    }

    /// The problem for a key that `parent` does not have, with the likeliest of the `known` ones.
    pub fn unknown_key(&self, parent: &str, known: &[&str]) -> Problem {
        let all = format!("the keys are `{}`", known.join("`, `"));
        let help = text::suggest(&self.key, known.iter().copied(), &all);
        self.problem(format!("`{parent}` has no key `{}`", self.key), help)
    }

    /// A problem that points at this value's key.
    pub fn problem(&self, message: impl Into<String>, help: impl Into<String>) -> Problem {
        self.yaml.file.problem(self.line(), "", message, help)
    }

    /// Where its key stands, as `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.yaml.file.name, self.line())
    }

    /// The line of its key, or of the nearest one above it that has a line.
    fn line(&self) -> usize {
        let own = (1..=self.keys.len()).rev().find_map(|depth| self.yaml.line_of(&self.keys[..depth]));
        own.unwrap_or(self.yaml.first_line)
    }
}

/// A string, a boolean or a number as text.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
