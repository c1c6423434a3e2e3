//! Outlines Rust, TypeScript, JavaScript, Python and Go, whose grammars name their nodes alike enough for one walk.

use std::collections::HashSet;

use super::{Definition, DefinitionKind, Family, Outline, bare_type, named_children};
use crate::syntax::{Node, Tree};

/// The kinds of node that define a function, in any of the grammars. Methods need more care, and are not among them.
const FUNCTION_KINDS: [&str; 8] = [
    "function_item",
    "function_signature_item",
    "macro_definition",
    "function_declaration",
    "function_signature",
    "generator_function_declaration",
    "function_definition",
    "method_elem",
];
/// The kinds of node that define a type.
const TYPE_KINDS: [&str; 12] = [
    "struct_item",
    "enum_item",
    "union_item",
    "trait_item",
    "type_item",
    "class_declaration",
    "class_definition",
    "abstract_class_declaration",
    "interface_declaration",
    "type_alias_declaration",
    "enum_declaration",
    "type_spec",
];

/// The type and function that a node stands in.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub owner: Option<String>,
    pub in_function: bool,
}

impl Outline {
    /// Outlines a file in one walk of its syntax tree.
    pub(super) fn of_module(tree: &Tree) -> Self {
        let mut outline = Self::default();
        // Where the names that are being defined start.
        let mut defined = HashSet::new();
        let mut scopes = vec![Scope::default()];
        let mut pending = vec![(tree.root(), 0)];
        while let Some((node, mut around)) = pending.pop() {
            match &*node.kind() {
                "comment" | "line_comment" | "block_comment" => {
                    outline.comments.push(node.range());
                    continue;
                }
                "string_content" | "string_fragment" | "interpreted_string_literal" | "raw_string_literal" => {
                    outline.strings.push(node.range());
                    continue;
                }
                "use_declaration" | "import_statement" | "import_from_statement" | "import_spec" => {
                    outline.imports.push(node.range())
                }
                "export_statement" if node.field("source").is_some() => outline.imports.push(node.range()),
                "variable_declarator" if node.field("value").is_some_and(|value| is_dynamic_import(&value.text())) => {
                    outline.imports.push(node.range())
                }
                kind if kind.contains("identifier") && node.is_leaf() => {
                    if !defined.contains(&node.range().start) {
                        outline.names.push(node.range());
                    }
                }
                _ if !node.is_named() => continue,
                _ => {
                    let is_script = Family::of(*node.lang()) == Some(Family::Script);
                    let assigned = is_script.then(|| outline.define_in_script(&node, &scopes[around], &mut defined));
                    let inner = assigned.flatten().or_else(|| outline.define(&node, &scopes[around], &mut defined));
                    if let Some(inner) = inner {
                        scopes.push(inner);
                        around = scopes.len() - 1;
                    }
                }
            }
            let known = pending.len();
            pending.extend(node.children().map(|child| (child, around)));
            pending[known..].reverse();
        }
        outline
    }

    /// Notes what `node` defines. Returns the surroundings of its children, if they are new.
    fn define(&mut self, node: &Node<'_>, around: &Scope, defined: &mut HashSet<usize>) -> Option<Scope> {
        use DefinitionKind::{Field, Function, Type, Value, Variant};
        let mut owner = if around.in_function { None } else { around.owner.clone() };
        let mut names: Vec<_> = Vec::new();
        let kind = match &*node.kind() {
            "impl_item" => {
                return Some(Scope { owner: Some(type_name(&node.field("type")?.text())), in_function: false });
            }
            "arrow_function" | "function_expression" | "func_literal" | "lambda" => {
                return Some(Scope { in_function: true, ..around.clone() });
            }
            "method_declaration" => {
                let receiver = node.field("receiver")?.text().into_owned();
                owner = Some(type_name(receiver.split('[').next()?.rsplit([' ', '*', '(']).next()?));
                Function
            }
            kind if FUNCTION_KINDS.contains(&kind) => Function,
            "method_definition" | "method_signature" | "abstract_method_signature" => {
                // A method of an object literal belongs to no named type.
                owner = owner.or(Some(String::new()));
                Function
            }
            kind if TYPE_KINDS.contains(&kind) => Type,
            "const_item" | "static_item" | "const_spec" | "var_spec" | "variable_declarator" if !around.in_function => {
                Value
            }
            "field_declaration" | "public_field_definition" | "property_signature" if owner.is_some() => Field,
            "field_definition" => {
                names.extend(node.field("property"));
                Field
            }
            "enum_variant" => Variant,
            "required_parameter" | "optional_parameter"
                if node.children().any(|child| matches!(&*child.kind(), "accessibility_modifier" | "readonly")) =>
            {
                // TypeScript's `constructor(private store: Store)` defines a field.
                owner = around.owner.clone();
                names.extend(node.field("pattern"));
                Field
            }
            "assignment" | "assignment_expression" => {
                let left = node.field("left")?;
                let is_own = left.field("object").is_some_and(|object| matches!(&*object.text(), "self" | "this"));
                if is_own && let Some(name) = left.field("attribute").or_else(|| left.field("property")) {
                    owner = Some(around.owner.clone()?);
                    names.push(name);
                } else if !around.in_function && node.kind() == "assignment" {
                    names.push(left);
                } else {
                    return None;
                }
                if owner.is_some() { Field } else { Value }
            }
            _ => return None,
        };

        names.extend(node.field_children("name"));
        names.retain(|name| name.kind().contains("identifier"));
        for name in &names {
            defined.insert(name.range().start);
            let is_open = kind == Type && has_unlisted_members(node);
            let bases = if kind == Type { bases(node) } else { Vec::new() };
            self.definitions.push(Definition { is_open, bases, ..Definition::new(name, kind, owner.clone(), node) });
        }
        match kind {
            Type => Some(Scope { owner: Some(names.first()?.text().into_owned()), in_function: false }),
            Function => Some(Scope { owner: owner.or(around.owner.clone()), in_function: true }),
            Value | Field | Variant => None,
        }
    }
}

/// Whether a variable's value is a module that `require` or `import()` loads.
fn is_dynamic_import(value: &str) -> bool {
    ["require(", "await import("].iter().any(|start| value.starts_with(start))
}

/// A type's bare name: `Store` from `crate::Store<T>`.
fn type_name(written: &str) -> String {
    let bare = written.split(['<', '[', ')']).next().unwrap_or_default();
    bare.rsplit([':', '&', ' ']).next().unwrap_or_default().to_owned()
}

/// Whether a type may have members that it does not list, as an alias, a subclass or by embedding.
fn has_unlisted_members(definition: &Node<'_>) -> bool {
    const PLAIN_BASES: [&str; 5] = ["(object)", "(NamedTuple)", "(TypedDict)", "(BaseModel)", "(Protocol)"];
    let is_embedded = |node: Node<'_>| node.kind() == "field_declaration" && node.field("name").is_none();
    match &*definition.kind() {
        "type_item" => true,
        "type_alias_declaration" => definition.field("value").is_none_or(|value| value.kind() != "object_type"),
        "class_definition" => {
            definition.field("superclasses").is_some_and(|bases| !PLAIN_BASES.contains(&&*bases.text()))
        }
        "type_spec" => {
            definition.field("type").is_none_or(|body| body.kind() != "struct_type" || body.dfs().any(is_embedded))
        }
        _ => definition.children().any(|child| {
            matches!(&*child.kind(), "class_heritage" | "extends_type_clause") && child.text().starts_with("extends")
        }),
    }
}

/// The types that a class or an interface extends or implements.
fn bases(definition: &Node<'_>) -> Vec<String> {
    let is_list = |node: &Node<'_>| matches!(&*node.kind(), "class_heritage" | "extends_type_clause" | "argument_list");
    let mut pending: Vec<_> = definition.children().filter(is_list).flat_map(|list| named_children(&list)).collect();
    let mut bases = Vec::new();
    while let Some(node) = pending.pop() {
        match &*node.kind() {
            "extends_clause" | "implements_clause" => pending.extend(named_children(&node)),
            "type_arguments" | "keyword_argument" | "comment" => {}
            _ => bases.push(bare_type(node.text().split('[').next().unwrap_or_default())),
        }
    }
    bases.reverse();
    bases
}
