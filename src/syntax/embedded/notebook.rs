//! The code cells of a Jupyter notebook, each with the place of its every byte in the JSON.

use std::ops::Range;

use super::code::{Code, Origin};
use crate::syntax::{Language, Node, Tree, language_named, language_of};
use crate::text;

/// Cell magics whose body is still the notebook's own language.
const TRANSPARENT_MAGICS: [&str; 5] = ["time", "timeit", "capture", "prun", "debug"];

/// Each code cell whose language is known.
pub(super) fn cells(notebook: &str) -> Vec<Code<'_>> {
    let Ok(tree) = Tree::parse(notebook, Language::Json) else { return Vec::new() };
    let root = tree.root();
    let language = notebook_language(&root.child(0).unwrap_or_else(|| root.clone()));

    // Cells are looked for at any depth, so that a notebook with a mistake in its JSON is still read.
    let mut cells = Vec::new();
    let mut pending = vec![root];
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

/// The language that a notebook's metadata names. One that names none is taken for Python.
fn notebook_language(notebook: &Node<'_>) -> Option<Language> {
    let metadata = |section, key| string(&member(&member(&member(notebook, "metadata")?, section)?, key)?);
    let keys = [("kernelspec", "language"), ("language_info", "name"), ("language_info", "pygments_lexer")];
    let names: Vec<_> =
        keys.into_iter().filter_map(|(section, key)| metadata(section, key)).filter(|name| !name.is_empty()).collect();
    let by_extension = || language_of(&format!("a{}", metadata("language_info", "file_extension")?));
    let language = names.iter().find_map(|name| language_of_kernel(name)).or_else(by_extension);
    language.or(names.is_empty().then_some(Language::Python))
}

/// The language of a kernel or a cell magic. Python goes by many names: `python3`, `ipython`, `synapse_pyspark`.
fn language_of_kernel(name: &str) -> Option<Language> {
    let name = name.to_lowercase();
    let is_python = ["python", "pyspark", "pypy", "sage"].iter().any(|known| name.contains(known));
    if is_python {
        Some(Language::Python)
    } else {
        language_named(name.trim_end_matches(|last: char| last.is_ascii_digit()))
    }
}

/// The value of `key` in a JSON object.
fn member<'a>(object: &Node<'a>, key: &str) -> Option<Node<'a>> {
    let has_key = |pair: &Node<'_>| pair.field("key").is_some_and(|name| name.text().trim_matches('"') == key);
    object.children().find(has_key)?.field("value")
}

/// The value of a JSON string.
fn string(node: &Node<'_>) -> Option<String> {
    serde_json::from_str(&node.text()).ok()
}

/// Decodes a string, or a list of them. Returns the text and, for each of its bytes, where the JSON spells it.
fn decode(source: &Node<'_>) -> (String, Vec<Range<usize>>) {
    text::static_regex!(CHARACTER, r"(?s)\\u[dD][89abAB]..\\u....|\\u....|\\.|.");
    let mut code = String::new();
    let mut places = Vec::new();
    for line in source.dfs().filter(|node| node.kind() == "string") {
        let quoted = line.text();
        let start = line.range().start + 1;
        for spelling in CHARACTER.find_iter(quoted.get(1..quoted.len() - 1).unwrap_or_default()) {
            if spelling.as_str().starts_with('\\') {
                code.push(serde_json::from_str(&format!("\"{}\"", spelling.as_str())).unwrap_or(' '));
            } else {
                code.push_str(spelling.as_str());
            }
            places.resize(code.len(), start + spelling.start()..start + spelling.end());
        }
    }
    (code, places)
}

/// The code of one cell. A cell magic such as `%%bash` overrides the notebook's `language`.
fn cell<'a>(source: &Node<'_>, language: Option<Language>) -> Option<Code<'a>> {
    let (code, places) = decode(source);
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
