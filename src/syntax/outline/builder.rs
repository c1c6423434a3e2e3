//! The walk that outlines Java, Kotlin, C# and Ruby. Each language's `visit` says what a node declares.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Definition, DefinitionKind, Outline, Variable, bare_type};
use crate::syntax::{Node, Tree};

/// Notes what a node declares. Returns the scope of its children, if that is a new one.
type Visit = fn(&mut Builder, &Node<'_>, &Scope) -> Option<Scope>;

/// An outline that is being made.
#[derive(Default)]
pub(super) struct Builder {
    pub outline: Outline,
    /// Where the names that are being declared start.
    declared: HashSet<usize>,
}

/// The type, function and block that a node stands in.
#[derive(Clone)]
pub(super) struct Scope {
    pub owner: Option<String>,
    /// The bytes of that type, or of the file.
    pub owner_span: Range<usize>,
    pub in_function: bool,
    /// Where a local variable that is declared here ends.
    block_end: usize,
}

impl Scope {
    /// The scope inside a type's declaration.
    pub fn of_type(name: &str, node: &Node<'_>) -> Self {
        Self { owner: Some(name.into()), owner_span: node.range(), in_function: false, block_end: node.range().end }
    }

    /// The scope of the members of the type around, from wherever in it.
    pub fn of_members(&self) -> Self {
        Self { in_function: false, ..self.clone() }
    }

    /// The scope inside a function, or inside a block of statements.
    pub fn code(&self, node: &Node<'_>) -> Self {
        Self { in_function: true, block_end: node.range().end, ..self.clone() }
    }
}

impl Builder {
    /// Outlines a file in one walk of its syntax tree.
    pub fn walk(tree: &Tree, visit: Visit) -> Outline {
        let mut builder = Self::default();
        let end = tree.source().len();
        let mut scopes = vec![Scope { owner: None, owner_span: 0..end, in_function: false, block_end: end }];
        let mut pending = vec![(tree.root(), 0)];
        while let Some((node, mut around)) = pending.pop() {
            match &*node.kind() {
                "comment" | "line_comment" | "block_comment" | "multiline_comment" => {
                    builder.outline.comments.push(node.range());
                }
                "string_content"
                | "string_fragment"
                | "multiline_string_fragment"
                | "string_literal_content"
                | "verbatim_string_literal"
                | "raw_string_content"
                | "heredoc_content" => {
                    builder.outline.strings.push(node.range());
                }
                // Kotlin's `identifier` is a dotted path.
                "identifier" if node.children().all(|child| !child.is_named()) => builder.use_name(&node),
                "simple_identifier"
                | "type_identifier"
                | "interpolated_identifier"
                | "constant"
                | "simple_symbol"
                | "instance_variable"
                | "class_variable" => builder.use_name(&node),
                _ => {
                    if let Some(inner) = visit(&mut builder, &node, &scopes[around]) {
                        scopes.push(inner);
                        around = scopes.len() - 1;
                    }
                    let known = pending.len();
                    pending.extend(node.children().filter(Node::is_named).map(|child| (child, around)));
                    pending[known..].reverse();
                }
            }
        }
        builder.drop_local_names(tree.source());
        builder.outline
    }

    /// Adds a definition that `whole` makes, and returns it for the caller to complete.
    pub fn define(
        &mut self,
        name: &Node<'_>,
        kind: DefinitionKind,
        whole: &Node<'_>,
        scope: &Scope,
    ) -> &mut Definition {
        let owner = if scope.in_function { None } else { scope.owner.clone() };
        let (bare, span) = bare_name(name);
        self.declared.insert(span.start);
        let index = self.outline.definitions.len();
        let definition = Definition::new(name, kind, owner, whole);
        self.outline.definitions.push(Definition { name: bare, name_start: span.start, ..definition });
        &mut self.outline.definitions[index]
    }

    /// Adds a type with these bases, and returns the scope of its members.
    pub fn define_type(&mut self, name: &Node<'_>, bases: &[Node<'_>], whole: &Node<'_>, scope: &Scope) -> Scope {
        let definition = self.define(name, DefinitionKind::Type, whole, scope);
        definition.bases = bases.iter().map(|base| bare_type(&base.text())).collect();
        definition.is_open = !bases.is_empty();
        Scope::of_type(&definition.name, whole)
    }

    /// Adds a variable: in a function a local one, and elsewhere one that the whole type or file sees.
    pub fn declare(&mut self, name: &Node<'_>, type_name: Option<String>, scope: &Scope) {
        let (name, span) = bare_name(name);
        // Kotlin's walk comes to a property's name twice.
        if self.outline.variables.last().is_some_and(|last| last.is_local && last.scope.start == span.start) {
            return;
        }
        self.declared.insert(span.start);
        let is_local = scope.in_function;
        let scope = if is_local { span.start..scope.block_end } else { scope.owner_span.clone() };
        self.outline.variables.push(Variable { name, type_name, scope, is_local });
    }

    /// Says that the code in `span` is in the namespace `written`, itself within the one around it.
    pub fn enter_namespace(&mut self, span: Range<usize>, written: &str) {
        let outer = self.outline.namespace_at(span.start);
        let parts = outer.split('.').chain(written.split(['.', ':'])).map(str::trim).filter(|part| !part.is_empty());
        let name = parts.collect::<Vec<_>>().join(".");
        self.outline.namespaces.push((span, name));
    }

    /// Says that the names under a node refer to nothing, as those of a package's declaration.
    pub fn ignore_names(&mut self, node: &Node<'_>) {
        self.declared.extend(node.dfs().map(|part| part.range().start));
    }

    /// Notes a name, unless it is being declared.
    fn use_name(&mut self, node: &Node<'_>) {
        let (_, span) = bare_name(node);
        if !span.is_empty() && !self.declared.contains(&span.start) {
            self.outline.names.push(span);
        }
    }

    /// Takes the uses of parameters and local variables out of the names.
    fn drop_local_names(&mut self, source: &str) {
        let mut scopes: HashMap<&str, Vec<&Range<usize>>> = HashMap::new();
        for variable in self.outline.variables.iter().filter(|variable| variable.is_local) {
            scopes.entry(&variable.name).or_default().push(&variable.scope);
        }
        self.outline.names.retain(|span| {
            let Some(scopes) = scopes.get(&source[span.clone()]) else { return true };
            let before = &source[..span.start];
            let is_member = before.ends_with([':', '@']) || (before.ends_with('.') && !before.ends_with(".."));
            let is_call = source[span.end..].starts_with('(');
            is_member || is_call || !scopes.iter().any(|scope| scope.contains(&span.start))
        });
    }
}

/// A name and its bytes, without Ruby's `@` or `:` and Kotlin's backticks.
fn bare_name(node: &Node<'_>) -> (String, Range<usize>) {
    let written = node.text();
    let from_start = written.trim_start_matches(['@', ':', '`']);
    let bare = from_start.trim_end_matches('`');
    let start = node.range().end - from_start.len();
    (bare.to_owned(), start..start + bare.len())
}

/// The type of a variable in Java or C#: the one that is written, or for `var`, the one that `new` makes.
pub(super) fn declared_type<'t>(written: Option<Node<'t>>, declarator: &Node<'t>) -> Option<String> {
    let made = || declarator.children().find(|child| child.kind() == "object_creation_expression")?.field("type");
    written.filter(|written| written.text() != "var").or_else(made).map(|node| bare_type(&node.text()))
}
