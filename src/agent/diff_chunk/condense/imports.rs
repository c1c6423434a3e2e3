//! What an import binds and loads, so that the same imports compare equal however they are sorted or grouped.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::LINE_BREAK;
use crate::syntax::{Language, Node};

/// Modules of Python's standard library whose loading does nothing that another of them could notice.
const QUIET_PYTHON_MODULES: &str = "abc argparse array ast asyncio base64 bisect calendar codecs collections contextlib \
    contextvars copy csv dataclasses datetime decimal difflib email enum errno fnmatch fractions functools gettext glob \
    gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json logging math mimetypes operator os \
    pathlib pickle platform pprint queue random re secrets select shlex shutil signal socket ssl stat string struct \
    subprocess sys tempfile textwrap threading time traceback types typing unicodedata unittest urllib uuid warnings \
    weakref zipfile zlib";
/// Likewise Node's, which may also be written with `node:`.
const QUIET_NODE_MODULES: &str =
    "assert buffer child_process crypto events fs http https net os path stream url util zlib";

/// One import statement.
#[derive(Clone, Default)]
pub(super) struct Import {
    /// Each name that it binds, and what to. The name is empty where the language lets no import replace another.
    pub bindings: Vec<(String, String)>,
    /// The modules whose code it runs, in order.
    pub loads: Vec<String>,
    /// How many blocks deep it is in Python.
    level: usize,
}

/// Reads an import whose unit has this `canonical` form. `None` for anything else, and for an import that has to stay
/// where it is. `has_prefix` says that a comment or an attribute belongs to it.
pub(super) fn read(node: &Node<'_>, canonical: &str, has_prefix: bool) -> Option<Import> {
    let as_a_whole = || Some(Import { bindings: vec![(String::new(), canonical.into())], ..Import::default() });
    let has_comment = || has_prefix || node.dfs().any(|part| part.kind().contains("comment"));
    match (node.lang(), &*node.kind()) {
        (Language::Java, "import_declaration") | (Language::Kotlin, "import_header") => as_a_whole(),
        (Language::CSharp, "using_directive") => as_a_whole(),
        (Language::Rust, "use_declaration") if has_comment() => as_a_whole(),
        (Language::Rust, "use_declaration") => rust(node),
        (Language::Go, "import_declaration") if !has_comment() => go(node),
        (Language::Python, "import_statement" | "import_from_statement") if !has_comment() => python(node, canonical),
        (Language::JavaScript | Language::TypeScript | Language::Tsx, "import_statement") if !has_comment() => {
            javascript(node)
        }
        _ => None,
    }
}

/// The form of a run of imports. `None` if there are none, or one replaces another.
pub(super) fn merge(imports: &[&Import], language: Language) -> Option<String> {
    let level = imports.first()?.level;
    let mut bindings: Vec<_> = imports.iter().flat_map(|import| &import.bindings).collect();
    let mut targets = BTreeMap::new();
    let replaces = |(name, target): &&(String, String)| {
        !name.is_empty() && targets.insert(name.clone(), target.clone()).is_some_and(|earlier| earlier != *target)
    };
    if bindings.iter().any(replaces) || imports.iter().any(|import| import.level != level) {
        return None;
    }
    bindings.sort();
    // Elsewhere, binding a name twice is an error.
    if language == Language::Python {
        bindings.dedup();
    }
    let mut seen = BTreeSet::new();
    let mut loads: Vec<_> = imports.iter().flat_map(|import| &import.loads).filter(|it| seen.insert(*it)).collect();
    for quiet in loads.chunk_by_mut(|one, next| is_quiet(one, language) && is_quiet(next, language)) {
        quiet.sort();
    }
    Some(format!("{level} {bindings:?} {loads:?}"))
}

/// Whether a module is one of the standard library that may be loaded before or after others of those.
pub(super) fn is_quiet(module: &str, language: Language) -> bool {
    let list = if language == Language::Python { QUIET_PYTHON_MODULES } else { QUIET_NODE_MODULES };
    module.starts_with("node:") || list.split(' ').any(|name| module.split(['.', '/']).next() == Some(name))
}

/// The text of a node's field, without white space.
fn field(node: &Node<'_>, name: &str) -> Option<String> {
    Some(node.field(name)?.text().split_ascii_whitespace().collect())
}

/// Reads `import a.b as c` or `from a import b, c`. One with a `*` can replace any name.
fn python(node: &Node<'_>, canonical: &str) -> Option<Import> {
    let (_, line) = canonical.split_once(LINE_BREAK)?;
    if line.contains(LINE_BREAK) || node.children().any(|part| part.kind() == "wildcard_import") {
        return None;
    }
    let mut import = Import { level: line.len() - line.trim_start_matches('>').len(), ..Import::default() };
    let module = field(node, "module_name");
    for item in node.field_children("name") {
        let name = field(&item, "name").unwrap_or_else(|| item.text().split_ascii_whitespace().collect());
        let (bound, target, load) = match (&module, field(&item, "alias")) {
            (None, Some(alias)) => (alias, name.clone(), name),
            (None, None) => {
                let package = name.split('.').next()?.to_owned();
                (package.clone(), package, name)
            }
            (Some(module), alias) => {
                // `import a as a` tells type checkers that `a` is exported.
                let target = format!("{module}:{name}{}", if alias.as_ref() == Some(&name) { " exported" } else { "" });
                // What comes from `.` is itself a module.
                let load = if module.ends_with('.') { format!("{module}{name}") } else { module.clone() };
                (alias.unwrap_or(name), target, load)
            }
        };
        import.bindings.push((bound, target));
        import.loads.push(load);
    }
    Some(import)
}

/// Reads an ECMAScript import that has no attributes.
fn javascript(node: &Node<'_>) -> Option<Import> {
    let source = node.field("source")?.text().into_owned();
    let module = source.get(1..source.len() - 1)?;
    let is_type = |node: &Node<'_>| node.children().any(|part| part.kind() == "type");
    if !node.children().all(|it| matches!(&*it.kind(), "import" | "type" | "import_clause" | "from" | "string" | ";")) {
        return None;
    }
    let mut import = Import::default();
    for part in node.dfs() {
        let is_default = || part.parent().is_some_and(|parent| parent.kind() == "import_clause");
        let (bound, name) = match &*part.kind() {
            "import_specifier" => (field(&part, "alias").or_else(|| field(&part, "name"))?, field(&part, "name")?),
            "namespace_import" => (part.children().last()?.text().into_owned(), "*".into()),
            "identifier" if is_default() => (part.text().into_owned(), "default".into()),
            _ => continue,
        };
        let marker = if is_type(node) || is_type(&part) { " type" } else { "" };
        import.bindings.push((bound, format!("{module}:{name}{marker}")));
    }
    // TypeScript drops an import whose names are not used, but never a bare one.
    if import.bindings.is_empty() {
        import.bindings.push((String::new(), node.text().replace(['"', '\'', ';', ' '], "")));
    }
    import.loads.extend((!is_type(node)).then(|| module.to_owned()));
    Some(import)
}

/// Reads a Go import, which binds its path's last part unless it has a name. cgo's, and those that are only there for
/// what they run, stay where they are.
fn go(node: &Node<'_>) -> Option<Import> {
    let mut import = Import::default();
    let mut last_line = None;
    for spec in node.dfs().filter(|part| part.kind() == "import_spec") {
        let (path, name) = (field(&spec, "path")?, field(&spec, "name"));
        let line = spec.start_pos().line();
        if path == "\"C\"" || name.as_deref() == Some("_") || last_line.replace(line) == Some(line) {
            return None;
        }
        import.bindings.push((String::new(), format!("{} {path}", name.unwrap_or_default())));
    }
    Some(import)
}

/// Reads a `use`, with a binding for each path in its braces.
fn rust(node: &Node<'_>) -> Option<Import> {
    let visibility = node.children().find(|part| part.kind() == "visibility_modifier");
    let start = visibility.map(|visibility| format!("{} ", visibility.text())).unwrap_or_default();
    let mut import = Import::default();
    let mut pending = vec![(start, node.field("argument")?)];
    while let Some((prefix, part)) = pending.pop() {
        match &*part.kind() {
            "scoped_use_list" => {
                pending.push((format!("{prefix}{}::", field(&part, "path").unwrap_or_default()), part.field("list")?));
            }
            "use_list" => pending.extend(part.children().filter(Node::is_named).map(|item| (prefix.clone(), item))),
            _ => {
                let path = crate::text::collapse_whitespace(&part.text());
                import.bindings.push((String::new(), format!("{prefix}{path}")));
            }
        }
    }
    Some(import)
}
