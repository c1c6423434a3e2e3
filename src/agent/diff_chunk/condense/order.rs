//! The declarations whose order means nothing: those that run no code where they stand, among others of their kind.

use std::collections::BTreeSet;

use super::imports::{self, Import};
use crate::syntax::{Language, Node};
use crate::text::Lines;

/// One child of a node, with the comments and attributes that belong to it.
pub(super) struct Unit<'a> {
    pub node: Node<'a>,
    pub canonical: String,
    pub role: Role,
}

/// Which of its neighbours a unit may change places with.
pub(super) enum Role {
    /// None.
    Fixed,
    /// Other declarations. It has this name.
    Declaration(String),
    /// Other imports, as far as `imports` says so.
    Import(Import),
}

/// The kinds of node whose children may be declarations or imports.
const CONTAINERS: &str =
    "program module source_file compilation_unit class_body declaration_list body_statement block import_list";
/// The kinds of node that belong to the next one, as a TypeScript overload's signature does.
const PREFIXES: [&str; 4] = ["attribute_item", "decorator", "function_signature", "method_signature"];

/// Whether a node of this kind may hold declarations.
pub(super) fn holds_declarations(kind: &str) -> bool {
    CONTAINERS.split(' ').any(|container| container == kind)
}

/// Whether `node` is part of the unit that `next` is in: an attribute, or a comment right above it.
pub(super) fn belongs_to(node: &Node<'_>, next: &Node<'_>, text: &Lines) -> bool {
    let is_right_above = || text.lines_of(&node.range()).end + 1 >= text.line_at(next.range().start);
    let kind = node.kind();
    let is_documentation = || node.text().starts_with("///") || node.text().starts_with("/**");
    PREFIXES.contains(&&*exported(node).kind())
        || (kind.contains("comment") && (is_right_above() || is_documentation()))
}

/// The name of a unit that may change places with other declarations.
pub(super) fn name_of(unit: &[Node<'_>]) -> Option<String> {
    let node = exported(unit.last()?);
    let kinds = match node.lang() {
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            "function_declaration generator_function_declaration method_definition interface_declaration \
             type_alias_declaration"
        }
        Language::Python => "function_definition",
        Language::Go => "function_declaration method_declaration type_declaration",
        Language::Rust => "function_item struct_item enum_item impl_item trait_item const_item type_item",
        Language::Java | Language::CSharp => "method_declaration constructor_declaration",
        Language::Kotlin => "function_declaration",
        Language::Ruby => "method singleton_method",
        _ => return None,
    };
    if !kinds.split(' ').any(|kind| kind == node.kind()) || runs_code(unit, &node) {
        return None;
    }
    let named = node.field("name").or_else(|| node.field("type"));
    let named =
        named.or_else(|| node.dfs().find(|part| matches!(&*part.kind(), "simple_identifier" | "type_identifier")));
    let name = named.filter(|name| name.kind() != "computed_property_name")?.text().into_owned();
    // Go runs its `init` functions in order, as most runners do tests.
    let runs_in_order = (*node.lang() == Language::Go && name == "init") || name.to_lowercase().starts_with("test");
    (!runs_in_order).then_some(name)
}

/// Whether a unit is a function, as opposed to a type or a method.
pub(super) fn is_function(node: &Node<'_>) -> bool {
    exported(node).kind().contains("function")
}

/// The names that a statement may bind in its file: all that occur in it, outside the bodies of functions and classes.
pub(super) fn names_bound_by(statement: &Node<'_>) -> Vec<String> {
    let mut names = Vec::new();
    let mut pending = vec![statement.clone()];
    while let Some(node) = pending.pop() {
        let kind = node.kind();
        if kind.contains("identifier") {
            names.push(node.text().into_owned());
        } else if kind.contains("function") || kind.contains("class") {
            pending.extend(node.field("name"));
        } else if kind != "decorator" && kind != "export_clause" {
            pending.extend(node.children());
        }
    }
    names
}

/// The declaration in a JavaScript `export`, or else the node itself.
fn exported<'a>(node: &Node<'a>) -> Node<'a> {
    let is_named_export = node.kind() == "export_statement" && !node.children().any(|part| part.kind() == "default");
    node.field("declaration").filter(|_| is_named_export).unwrap_or_else(|| node.clone())
}

/// Whether declaring a function runs code, as a decorator or a Python default does, or its place is part of an ABI.
fn runs_code(unit: &[Node<'_>], node: &Node<'_>) -> bool {
    let is_decorator = |part: &Node<'_>| part.kind() == "decorator";
    match node.lang() {
        Language::Python => header(node).any(|part| matches!(&*part.kind(), "call" | "named_expression")),
        Language::CSharp if node.ancestors().any(|outer| outer.kind() == "interface_declaration") => true,
        // A framework may take annotated methods in the order in which it finds them.
        Language::CSharp | Language::Java | Language::Kotlin => header(node).any(|part| {
            let kind = part.kind();
            (kind.ends_with("annotation") || kind == "attribute_list") && part.text() != "@Override"
        }),
        // A call may apply to the next method, as Thor's `desc` does.
        Language::Ruby => node.prev_all().find(|it| it.is_named() && it.kind() != "comment").is_some_and(|above| {
            matches!(&*above.kind(), "call" | "identifier")
                && !["private", "protected", "public", "attr_", "include ", "extend ", "require"]
                    .iter()
                    .any(|start| above.text().starts_with(start))
        }),
        _ => unit.iter().any(is_decorator) || header(node).any(|part| is_decorator(&part)),
    }
}

/// The nodes of a declaration outside its name and its body.
fn header<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let others: Vec<_> = ["name", "body"].iter().filter_map(|field| Some(node.field(field)?.range())).collect();
    let parts: Vec<_> = node.children().filter(|part| !others.contains(&part.range())).collect();
    parts.into_iter().flat_map(|part| part.dfs().collect::<Vec<_>>())
}

/// Appends the units, with each run of declarations or of imports in an order that does not depend on the text's.
pub(super) fn write_sorted(mut units: Vec<Unit<'_>>, language: Language, form: &mut String) {
    let are_alike = |one: &Unit<'_>, next: &Unit<'_>| {
        matches!(
            (&one.role, &next.role),
            (Role::Declaration(_), Role::Declaration(_)) | (Role::Import(_), Role::Import(_))
        )
    };
    for run in units.chunk_by_mut(are_alike) {
        let imports: Vec<_> = run
            .iter()
            .filter_map(|unit| if let Role::Import(import) = &unit.role { Some(import) } else { None })
            .collect();
        if let Some(merged) = imports::merge(&imports, language) {
            form.push_str(&merged);
            continue;
        }
        if imports.is_empty() && are_independent(run, language) {
            run.sort_by(|one, other| one.canonical.cmp(&other.canonical));
        }
        form.extend(run.iter().map(|unit| unit.canonical.as_str()));
    }
}

/// Whether no declaration of a run replaces another, or is needed to declare another.
fn are_independent(run: &[Unit<'_>], language: Language) -> bool {
    if run.len() < 2
        || matches!(language, Language::Go | Language::Rust | Language::Java | Language::Kotlin | Language::CSharp)
    {
        return true;
    }
    let names: BTreeSet<_> = run
        .iter()
        .filter_map(
            |unit| if let Role::Declaration(name) = &unit.role { Some(name.trim_matches(['"', '\''])) } else { None },
        )
        .collect();
    let needs_another =
        |unit: &Unit<'_>| header(&unit.node).any(|part| part.is_leaf() && names.contains(&*part.text()));
    names.len() == run.len() && !(language == Language::Python && run.iter().any(needs_another))
}
