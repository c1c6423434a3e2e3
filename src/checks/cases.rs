//! The labelled changes that `tiercel eval` scores a model on.

use crate::domain::{LineRange, Result, SourceFile};
use crate::text::Lines;
use crate::yaml::{Node, Yaml};

/// The cases that ship with Tiercel, as YAML.
pub const BUILT_IN: &str = include_str!("../../eval/cases.yaml");
/// The keys that a case may have.
const KEYS: [&str; 5] = ["check", "path", "before", "after", "flaws"];

/// A change to one file, a check, and the lines that a model should flag.
pub struct Case {
    pub name: String,
    /// The text of the judgment check.
    pub check: String,
    pub path: String,
    /// The file before the change. `None` for a new file.
    pub before: Option<String>,
    pub after: Lines,
    /// The lines that break the check. A clean case has none.
    pub flaws: Vec<LineRange>,
}

/// Parses a YAML file of cases.
pub fn read(file: &SourceFile) -> Result<Vec<Case>> {
    let yaml = Yaml::parse(file, &file.text, 1)?;
    let root = yaml.root();
    let cases = root
        .entries("cases: { some-name: { check: …, path: …, after: … } }")?
        .into_iter()
        .find(|entry| entry.key == "cases");
    let cases = cases.ok_or_else(|| root.problem("there is no `cases` key", "put each case under it, by name"))?;
    cases.entries("cases: { some-name: { … } }")?.iter().map(parse_case).collect()
}

/// Parses one entry under `cases:`.
fn parse_case(node: &Node<'_>) -> Result<Case> {
    let fields = node.entries("{ check: …, path: …, after: … }")?;
    if let Some(unknown) = fields.iter().find(|field| !KEYS.contains(&field.key.as_str())) {
        return Err(unknown.unknown_key(&node.key, &KEYS));
    }
    let field = |key: &str| fields.iter().find(|field| field.key == key);
    let required = |key: &str| {
        field(key)
            .and_then(Node::scalar)
            .ok_or_else(|| node.problem(format!("`{}` has no `{key}`", node.key), "add it, as text"))
    };
    let after = Lines::new(required("after")?);
    let locate = |quote: &String| match after.as_str().find(quote.as_str()) {
        Some(start) if !quote.is_empty() => Ok(after.lines_of(&(start..start + quote.len()))),
        _ => Err(node.problem(format!("the flaw `{quote}` is not in `after`"), "copy it from there")),
    };
    let quotes = field("flaws")
        .map_or(Some(Vec::new()), Node::list)
        .ok_or_else(|| node.problem("`flaws` must be a list", "write `flaws: [\"the offending text\"]`"))?;
    Ok(Case {
        name: node.key.clone(),
        check: required("check")?,
        path: required("path")?,
        before: field("before").and_then(Node::scalar),
        flaws: quotes.iter().map(locate).collect::<Result<_>>()?,
        after,
    })
}
