//! No files under `src/` import each other in a circle. A folder's `mod.rs` is left out, but an import through it
//! counts for the file that defines the item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_language::SupportLang;

type Node<'a> = ast_grep_core::Node<'a, StrDoc<SupportLang>>;
/// `["change", "diff"]` for `change::diff`.
type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    is_folder: bool,
    /// What each name that a `use` brings in stands for.
    imports: BTreeMap<String, Segments>,
    /// Every path that the file spells, in a `use` or in code.
    paths: Vec<Segments>,
}

impl Module {
    fn parse(source: &str, is_folder: bool) -> Self {
        let mut module = Self { is_folder, ..Self::default() };
        module.collect(&SupportLang::Rust.ast_grep(source).root());
        module
    }

    fn collect(&mut self, node: &Node<'_>) {
        match &*node.kind() {
            "use_declaration" => self.add_use(&node.field("argument").unwrap(), &[]),
            "scoped_identifier" | "scoped_type_identifier" => self.paths.push(segments(node)),
            // An inline module holds unit tests, and `pub(in …)` imports nothing.
            "mod_item" | "visibility_modifier" => {}
            _ => node.children().for_each(|child| self.collect(&child)),
        }
    }

    fn add_use(&mut self, tree: &Node<'_>, prefix: &[String]) {
        let own_path = tree.field("path").map(|path| [prefix, &segments(&path)].concat());
        let (mut path, alias) = match &*tree.kind() {
            "scoped_use_list" => return self.add_use(&tree.field("list").unwrap(), &own_path.unwrap()),
            "use_list" => return tree.children().filter(Node::is_named).for_each(|item| self.add_use(&item, prefix)),
            "use_as_clause" => (own_path.unwrap(), Some(tree.field("alias").unwrap().text().into_owned())),
            _ => ([prefix, &segments(tree)].concat(), None),
        };
        path.pop_if(|last| last == "self");
        self.imports.insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path.clone());
        self.paths.push(path);
    }
}

fn segments(path: &Node<'_>) -> Segments {
    path.text().split("::").map(|segment| segment.trim().to_owned()).collect()
}

struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    /// Each file is a path under `src/`, and its text.
    fn parse(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let module = |(path, source): (String, String)| {
            let mut name: Segments = path.trim_end_matches(".rs").split('/').map(Into::into).collect();
            let is_folder = name.pop_if(|file| file == "mod" || file == "lib").is_some();
            (name, Module::parse(&source, is_folder))
        };
        Self(files.into_iter().map(module).collect())
    }

    /// The module that defines what `path` names in `from`. Another crate's item gives `from` itself.
    fn resolve(&self, from: &[String], path: &[String]) -> Segments {
        let Some((first, rest)) = path.split_first() else { return from.to_vec() };
        let child = [from, std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[from].imports.get(first)) {
            ("crate", _) => self.resolve(&[], rest),
            ("super", _) => self.resolve(&from[..from.len() - 1], rest),
            ("self", _) => self.resolve(from, rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            (_, Some(import)) if import[0] != *first => self.resolve(from, &[import, rest].concat()),
            _ => from.to_vec(),
        }
    }

    /// For each file but a `mod.rs`, the other such files that it imports.
    fn imports(&self) -> BTreeMap<&Segments, BTreeSet<Segments>> {
        let files = self.0.iter().filter(|(_, module)| !module.is_folder);
        files
            .map(|(name, module)| {
                let targets = module.paths.iter().map(|path| self.resolve(name, path));
                (name, targets.filter(|target| target != name && !self.0[target].is_folder).collect())
            })
            .collect()
    }

    /// The files whose imports lead back to themselves.
    fn files_in_circles(&self) -> Vec<String> {
        let imports = self.imports();
        let leads_back = |start: &&&Segments| {
            let mut reached = BTreeSet::new();
            let mut pending: Vec<_> = imports[**start].iter().collect();
            while let Some(file) = pending.pop() {
                if reached.insert(file) {
                    pending.extend(&imports[file]);
                }
            }
            reached.contains(**start)
        };
        imports.keys().filter(leads_back).map(|name| name.join("/")).collect()
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = Crate::parse(files.filter(|file| file.extension().is_some_and(|ending| ending == "rs")).map(|file| {
        (file.strip_prefix(&root).unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(&file).unwrap())
    }));
    assert!(source.imports().values().map(BTreeSet::len).sum::<usize>() > source.0.len());
    assert_eq!(source.files_in_circles(), [""; 0]);
}

#[test]
fn a_circle_is_seen_through_a_re_export_an_alias_and_a_path_in_code() {
    let files = [
        ("lib.rs", "mod shapes; mod paint;"),
        ("shapes/mod.rs", "mod ring; mod dot; mod line; pub use ring::Ring as Round;"),
        ("shapes/ring.rs", "use super::{dot::{self}}; pub struct Ring;"),
        ("shapes/dot.rs", "fn draw() { crate::paint::fill() }"),
        ("shapes/line.rs", "use super::Round;"),
        ("paint.rs", "use crate::shapes::{Round}; pub fn fill() {}"),
    ];
    let source = Crate::parse(files.map(|(path, text)| (path.to_owned(), text.to_owned())));
    assert_eq!(source.files_in_circles(), ["paint", "shapes/dot", "shapes/ring"]);
}
