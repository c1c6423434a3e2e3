//! The code cells of a Jupyter notebook, each with the place of its every byte in the JSON.

use std::ops::Range;

use super::embedded::{Code, Origin};
use super::{Language, Node, Tree, language_named};
use crate::text;

/// Cell magics whose body is still the notebook's own language.
const TRANSPARENT_MAGICS: [&str; 5] = ["time", "timeit", "capture", "prun", "debug"];

pub(super) fn cells(notebook: &str) -> Vec<Code<'_>> {
    let Ok(tree) = Tree::parse(notebook, Language::Json) else { return Vec::new() };
    let root = tree.root();
    let top = root.child(0).unwrap_or_else(|| root.clone());
    let metadata = |section, key| string(&member(&member(&member(&top, "metadata")?, section)?, key)?);
    let keys = [("kernelspec", "language"), ("language_info", "name"), ("language_info", "pygments_lexer")];
    let names: Vec<_> =
        keys.into_iter().filter_map(|(section, key)| metadata(section, key)).filter(|name| !name.is_empty()).collect();
    let by_ending = || super::language_of(&format!("a{}", metadata("language_info", "file_extension")?));
    let language = names.iter().find_map(|name| language_of_kernel(name)).or_else(by_ending);
    let language = language.or(names.is_empty().then_some(Language::Python));

    // Cells are looked for at any depth, so that a notebook with a slip in its JSON is still read.
    let (mut cells, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        match member(&node, "cell_type").and_then(|kind| string(&kind)).as_deref() {
            Some("code") => {
                let source = member(&node, "source").or_else(|| member(&node, "input"));
                cells.extend(source.and_then(|source| cell(&source, language)));
            }
            Some(_) => {}
            None => pending.extend(node.named_children()),
        }
    }
    cells
}

/// Python goes by many names: `python3`, `ipython`, `pyspark`, `synapse_pyspark`.
fn language_of_kernel(name: &str) -> Option<Language> {
    let name = name.to_lowercase();
    let is_python = ["python", "pyspark", "pypy", "sage"].iter().any(|known| name.contains(known));
    if is_python {
        Some(Language::Python)
    } else {
        language_named(name.trim_end_matches(|last: char| last.is_ascii_digit()))
    }
}

fn member<'a>(object: &Node<'a>, key: &str) -> Option<Node<'a>> {
    let has_key = |pair: &Node<'_>| pair.field("key").is_some_and(|name| name.text().trim_matches('"') == key);
    object.children().find(has_key)?.field("value")
}

fn string(node: &Node<'_>) -> Option<String> {
    serde_json::from_str(&node.text()).ok()
}

/// `source` is a string, or a list of them.
fn cell<'a>(source: &Node<'_>, language: Option<Language>) -> Option<Code<'a>> {
    text::static_regex!(CHARACTER, r"(?s)\\u[dD][89abAB]..\\u....|\\u....|\\.|.");
    let (mut code, mut places) = (String::new(), Vec::<Range<usize>>::new());
    for line in source.dfs().filter(|node| node.kind() == "string") {
        let (quoted, start) = (line.text(), line.range().start + 1);
        for spelling in CHARACTER.find_iter(quoted.get(1..quoted.len() - 1).unwrap_or_default()) {
            if spelling.as_str().starts_with('\\') {
                code.push(serde_json::from_str(&format!("\"{}\"", spelling.as_str())).unwrap_or(' '));
            } else {
                code.push_str(spelling.as_str());
            }
            places.resize(code.len(), start + spelling.start()..start + spelling.end());
        }
    }
    let magic = code.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    let language = match magic.filter(|magic| !TRANSPARENT_MAGICS.contains(magic)) {
        Some(magic) => language_of_kernel(magic),
        None => language,
    };
    // IPython's own lines become comments, of the same length.
    text::static_regex!(MAGIC, r"(?m)^([ \t]*)[%!]([%A-Za-z./])");
    let text = MAGIC.replace_all(&code, "$1#$2").into_owned().into();
    Some(Code { language: language?, text, origin: Origin::Json(places) })
}
