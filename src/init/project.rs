//! The repository's files, as `init` reads them. Nothing here runs anything.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use crate::change::{Change, Entry, FileSource, Repo, Target};
use crate::domain::{Problem, Result, SourceFile};
use crate::{text, yaml};

/// The files of a working tree that git does not ignore.
pub struct Project<'a> {
    source: FileSource<'a>,
    paths: BTreeSet<String>,
    /// The JSON, TOML and YAML files that have been parsed.
    documents: RefCell<BTreeMap<String, Rc<Value>>>,
    /// The members of each workspace that has been asked about, by its folder.
    workspaces: RefCell<BTreeMap<String, Rc<[String]>>>,
    /// What is wrong with each file that could not be understood.
    problems: RefCell<Vec<Problem>>,
}

impl<'a> Project<'a> {
    /// Lists the files of `repo`.
    pub fn of(repo: &'a Repo) -> Result<Self> {
        let change = Change::between(repo, None, Target::WorkingTree)?;
        let paths = change.files.iter().map(|file| file.path.clone()).collect();
        let source = FileSource::WorkingTree(repo);
        Ok(Self {
            source,
            paths,
            documents: RefCell::default(),
            workspaces: RefCell::default(),
            problems: RefCell::default(),
        })
    }

    /// Every file under `folder`, at any depth.
    pub fn paths_under(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let prefix = join(folder, "");
        self.paths.range(prefix.clone()..).map(String::as_str).take_while(move |path| path.starts_with(&prefix))
    }

    /// The names of the files that stand directly in `folder`.
    pub fn names_in(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let start = join(folder, "").len();
        self.paths_under(folder).map(move |path| &path[start..]).filter(|name| !name.contains('/'))
    }

    /// Whether there is a file at `path`.
    pub fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// Whether `path` is a folder with files in it, or the root.
    pub fn has_folder(&self, path: &str) -> bool {
        path.is_empty() || self.paths_under(path).next().is_some()
    }

    /// The path of the first of `names` that `folder` has. A name that ends in `*` is a prefix.
    pub fn find(&self, folder: &str, names: &str) -> Option<String> {
        names.split_whitespace().find_map(|name| match name.strip_suffix('*') {
            Some(prefix) => self.names_in(folder).find(|name| name.starts_with(prefix)).map(|name| join(folder, name)),
            None => Some(join(folder, name)).filter(|path| self.has(path)),
        })
    }

    /// Like [`Self::find`], in `folder` and then in each folder above it.
    pub fn find_above(&self, folder: &str, names: &str) -> Option<String> {
        upwards(folder).find_map(|folder| self.find(folder, names))
    }

    /// The text of a file, with `\n` for each line break. It is empty where there is no such file.
    pub fn text(&self, path: &str) -> String {
        match self.source.get(path) {
            Ok(Entry::File(bytes)) => text::with_plain_line_ends(&text::decode(&bytes)),
            Ok(_) => String::new(),
            Err(problem) => {
                self.report(problem);
                String::new()
            }
        }
    }

    /// A file with its name.
    pub fn file(&self, path: &str) -> SourceFile {
        SourceFile { name: path.into(), text: self.text(path) }
    }

    /// A JSON, TOML or YAML file, by its ending. One that is missing or broken is null, and a broken one is reported.
    pub fn document(&self, path: &str) -> Rc<Value> {
        if let Some(known) = self.documents.borrow().get(path) {
            return known.clone();
        }
        let document = Rc::new(parse(&self.file(path)).unwrap_or_else(|problem| {
            self.report(problem);
            Value::Null
        }));
        self.documents.borrow_mut().insert(path.into(), document.clone());
        document
    }

    /// The members of the workspace in `root`, which `find` is asked for only once.
    pub fn members(&self, root: &str, find: impl FnOnce() -> Vec<String>) -> Rc<[String]> {
        if let Some(known) = self.workspaces.borrow().get(root) {
            return known.clone();
        }
        let members: Rc<[String]> = find().into();
        self.workspaces.borrow_mut().insert(root.into(), members.clone());
        members
    }

    /// Records that a file could not be understood.
    pub fn report(&self, problem: Problem) {
        let mut problems = self.problems.borrow_mut();
        if !problems.iter().any(|known| known.to_string() == problem.to_string()) {
            problems.push(problem);
        }
    }

    /// What is wrong with the files that could not be understood.
    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }
}

/// Parses a file by its ending.
fn parse(file: &SourceFile) -> Result<Value> {
    let invalid = |line: usize, format: &str, cause: &str| {
        file.problem(line.max(1), "", format!("this is not valid {format}: {cause}"), "correct it")
    };
    if file.text.trim().is_empty() {
        Ok(Value::Null)
    } else if file.name.ends_with(".json") {
        serde_json::from_str(&file.text).map_err(|error| {
            invalid(error.line(), "JSON", error.to_string().split(" at line ").next().unwrap_or_default())
        })
    } else if file.name.ends_with(".toml") {
        toml::from_str(&file.text)
            .map_err(|error| invalid(error.span().map_or(1, |span| file.line_at(span.start)), "TOML", error.message()))
    } else {
        Ok(yaml::documents(file)?.into_iter().next().unwrap_or_default())
    }
}

/// The path of `name` in `folder`, which is empty for the root.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// Where `relative` leads from `folder`. What leaves the repository keeps its `..` or its leading `/`.
pub fn follow(folder: &str, relative: &str) -> String {
    if relative.starts_with('/') {
        return relative.into();
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// The folder that holds `path`.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of `path`.
pub fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `folder`, and each folder above it up to the root.
pub fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// Whether `inner` is `outer` or lies in it.
pub fn is_within(inner: &str, outer: &str) -> bool {
    upwards(inner).any(|folder| folder == outer)
}

/// A string, number or boolean as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The items of a list; none for any other value.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The entries of a map; none for any other value.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Whether a list of words that are separated by spaces has `word`.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
