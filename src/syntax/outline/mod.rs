//! What a file defines, imports and uses.
//!
//! `modules.rs` reads Rust, TypeScript, JavaScript, Python and Go, with `commonjs.rs` for what scripts define by
//! assignment. Java, Kotlin, C# and Ruby have a file each, and share the walk in `builder.rs`.

mod builder;
mod commonjs;
mod csharp;
mod java;
mod kotlin;
mod modules;
mod ruby;

use std::ops::Range;

use builder::Builder;

use super::{Language, Node, Tree};

/// Languages whose files can use each other's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Rust,
    Script,
    Python,
    Go,
    /// Java and Kotlin.
    Jvm,
    CSharp,
    Ruby,
}

impl Family {
    /// The family of a language. `None` for one that is not outlined.
    pub fn of(language: Language) -> Option<Self> {
        match language {
            Language::Rust => Some(Self::Rust),
            Language::TypeScript | Language::Tsx | Language::JavaScript => Some(Self::Script),
            Language::Python => Some(Self::Python),
            Language::Go => Some(Self::Go),
            Language::Java | Language::Kotlin => Some(Self::Jvm),
            Language::CSharp => Some(Self::CSharp),
            Language::Ruby => Some(Self::Ruby),
            _ => None,
        }
    }

    /// Whether names live in namespaces that span files, and a type's code uses its members with no receiver.
    pub fn has_namespaces(self) -> bool {
        matches!(self, Self::Jvm | Self::CSharp | Self::Ruby)
    }
}

/// The definitions, imports, names, comments and strings of a file. All ranges are bytes of the file.
#[derive(Default)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    pub imports: Vec<Range<usize>>,
    /// Every name in code that is not being defined, in order. Those of known `variables` that are local are left out.
    pub names: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    pub strings: Vec<Range<usize>>,
    /// Each package, namespace or Ruby module by its full name, with `.` between the parts. The outer comes first.
    namespaces: Vec<(Range<usize>, String)>,
    /// Only in the families that have namespaces.
    variables: Vec<Variable>,
}

/// A function, type, value, field or variant that a file defines.
#[derive(Clone, Debug)]
pub struct Definition {
    /// A constructor in Java, Kotlin or C# has its type's name.
    pub name: String,
    /// Where the name stands.
    pub name_start: usize,
    pub kind: DefinitionKind,
    /// The type that it is a member of. Empty for a type that has no name.
    pub owner: Option<String>,
    /// The whole definition, with its body.
    pub span: Range<usize>,
    /// For a type: it may have members that it does not list, by inheritance or embedding.
    pub is_open: bool,
    /// For a class or an interface: the bare names of what it extends, implements or mixes in.
    pub bases: Vec<String>,
    /// For an extension in Kotlin or C#: the type that it extends.
    pub receiver: Option<String>,
}

/// What a definition defines. A method or a constructor is a function, and a constant or global is a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Function,
    Type,
    Value,
    Field,
    Variant,
}

/// A parameter, a local variable or a field.
struct Variable {
    name: String,
    /// Its type's bare name, where the declaration shows it.
    type_name: Option<String>,
    /// Where the name means this variable.
    scope: Range<usize>,
    is_local: bool,
}

impl Outline {
    /// Parses `text` and outlines it. `None` if the parser gives up.
    pub fn of(text: &str, language: Language) -> Option<Self> {
        Tree::parse(text, language).ok().as_ref().map(Self::of_tree)
    }

    /// Outlines a file that is parsed.
    pub fn of_tree(tree: &Tree) -> Self {
        match tree.root().lang() {
            Language::Java => Builder::walk(tree, java::visit),
            Language::Kotlin => Builder::walk(tree, kotlin::visit),
            Language::CSharp => Builder::walk(tree, csharp::visit),
            Language::Ruby => Builder::walk(tree, ruby::visit),
            _ => Self::of_module(tree),
        }
    }

    /// The definitions that hold `offset`, outermost first.
    pub fn around(&self, offset: usize) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(move |definition| definition.span.contains(&offset))
    }

    /// The full name of the innermost package, namespace or Ruby module at `offset`. Empty outside all.
    pub fn namespace_at(&self, offset: usize) -> &str {
        self.namespaces.iter().rfind(|(span, _)| span.contains(&offset)).map_or("", |(_, name)| name)
    }

    /// The type of the variable that `name` means at `offset`, where its declaration shows one.
    pub fn type_of(&self, name: &str, offset: usize) -> Option<&str> {
        let in_scope = self.variables.iter().filter(|it| it.scope.contains(&offset) && it.name == name);
        in_scope.min_by_key(|variable| variable.scope.len())?.type_name.as_deref()
    }
}

impl Definition {
    /// What the node `whole` defines under the name in the node `name`.
    fn new(name: &Node<'_>, kind: DefinitionKind, owner: Option<String>, whole: &Node<'_>) -> Self {
        Self {
            name: name.text().into_owned(),
            name_start: name.range().start,
            kind,
            owner,
            span: whole.range(),
            is_open: false,
            bases: Vec::new(),
            receiver: None,
        }
    }

    /// Whether it is the function that sets up a new value of its owner.
    pub fn is_constructor(&self) -> bool {
        let is_named_so = |owner: &str| [owner, "constructor", "__init__", "initialize"].contains(&self.name.as_str());
        self.kind == DefinitionKind::Function && self.owner.as_deref().is_some_and(is_named_so)
    }
}

/// A type's name without its package, arguments and `?`: `Store` from `app.Store<T>?`.
fn bare_type(written: &str) -> String {
    let bare = written.split(['<', '(', '?', '{']).next().unwrap_or_default();
    bare.trim().rsplit(['.', ':', ' ']).next().unwrap_or_default().to_owned()
}

/// The children of a node that are no punctuation or keywords.
fn named_children<'t>(node: &Node<'t>) -> Vec<Node<'t>> {
    node.children().filter(Node::is_named).collect()
}

/// The first child of a node that is of this kind.
fn child_of_kind<'t>(node: &Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children().find(|child| child.kind() == kind)
}
