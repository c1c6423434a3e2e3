//! YAML whose values know where they were written. The only user of `serde_yaml`.

use serde_yaml::Value;

use crate::domain::{Keyword, Problem, Result, SourceFile};
use crate::globs::{self, BadGlob, PathSet};
use crate::text;

pub struct Yaml<'a> {
    file: &'a SourceFile,
    text: &'a str,
    first_line: usize,
    root: Value,
}

impl<'a> Yaml<'a> {
    /// `text` is the part of `file` that starts on `first_line`.
    pub fn parse(file: &'a SourceFile, text: &'a str, first_line: usize) -> Result<Self> {
        let parsed = serde_yaml::from_str::<Value>(text).and_then(|mut root| root.apply_merge().map(|()| root));
        let root = parsed.map_err(|error| invalid(file, text, first_line, &error))?;
        Ok(Self { file, text, first_line, root })
    }

    pub fn root(&self) -> Node<'_> {
        Node { yaml: self, value: &self.root, key: "front matter".into(), offset: None }
    }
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

fn invalid(file: &SourceFile, text: &str, first_line: usize, error: &serde_yaml::Error) -> Problem {
    let whole = error.to_string();
    let cause = whole.split(" at line ").next().unwrap_or(&whole);
    let line = error.location().map_or(1, |location| location.line()).min(text.lines().count().max(1));
    file.problem(
        first_line + line - 1,
        "",
        format!("this is not valid YAML: {cause}"),
        "close brackets and quotes, indent with spaces, and quote globs: `paths: [\"**/*.ts\"]`",
    )
}

pub struct Node<'a> {
    yaml: &'a Yaml<'a>,
    value: &'a Value,
    pub key: String,
    /// Where the key stands in the text. The root has none.
    offset: Option<usize>,
}

impl<'a> Node<'a> {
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
            Node { yaml: self.yaml, value, offset: Some(self.find_key(&key)), key }
        };
        Ok(entries.iter().map(child).collect())
    }

    pub fn keyword<K: Keyword>(&self) -> Result<K> {
        let word = self.scalar().unwrap_or_default();
        K::from_word(&word).ok_or_else(|| self.problem(format!("`{}` cannot be `{word}`", self.key), K::choices()))
    }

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

    pub fn list(&self) -> Option<Vec<String>> {
        self.value.as_sequence()?.iter().map(scalar).collect()
    }

    pub fn globs(&self) -> Result<PathSet> {
        let key = &self.key;
        let written = self.strings().ok_or_else(|| {
            let help = format!("write `{key}: [\"src/**\", \"!src/generated/**\"]`, with the quotes");
            self.problem(format!("`{key}` must be a list of globs"), help)
        })?;
        PathSet::new(written).map_err(|bad| {
            let from = self.offset.unwrap_or(0);
            let offset = from + self.yaml.text[from..].find(&bad.glob).unwrap_or(0);
            self.yaml.file.problem(self.line_at(offset), &bad.glob, bad.message(), BadGlob::HELP)
        })
    }

    pub fn unknown_key(&self, parent: &str, known: &[&str]) -> Problem {
        let all = format!("the keys are `{}`", known.join("`, `"));
        let help = text::suggest(&self.key, known.iter().copied(), &all);
        self.problem(format!("`{parent}` has no key `{}`", self.key), help)
    }

    pub fn problem(&self, message: impl Into<String>, help: impl Into<String>) -> Problem {
        self.yaml.file.problem(self.line_at(self.offset.unwrap_or(0)), "", message, help)
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.yaml.file.name, self.line_at(self.offset.unwrap_or(0)))
    }

    fn line_at(&self, offset: usize) -> usize {
        self.yaml.first_line + self.yaml.text[..offset].matches('\n').count()
    }

    /// The parser keeps no positions, so a key is found again by looking on from its parent.
    fn find_key(&self, key: &str) -> usize {
        let text = self.yaml.text;
        let from = self.offset.unwrap_or(0);
        let is_key = |&offset: &usize| {
            let before = text[..offset].trim_end_matches(['"', '\'']).chars().next_back();
            let starts = match self.offset {
                None => before.is_none_or(|character| character == '\n'),
                Some(_) => offset > from && before.is_some_and(|character| " {,".contains(character)),
            };
            starts && text[offset + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
        };
        text[from..].match_indices(key).map(|(offset, _)| from + offset).find(is_key).unwrap_or(from)
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
