//! What the nodes of a Kotlin file declare. This grammar has few named fields, so children are found by their kind.

use super::DefinitionKind::{Field, Function, Value, Variant};
use super::builder::{Builder, Scope};
use super::{Definition, bare_type, child_of_kind};
use crate::syntax::Node;
use crate::text::static_regex;

/// Notes what `node` declares. Returns the scope of its children, if that is a new one.
pub(super) fn visit(builder: &mut Builder, node: &Node<'_>, scope: &Scope) -> Option<Scope> {
    let name = || child_of_kind(node, "simple_identifier");
    match &*node.kind() {
        "package_header" => {
            let name = child_of_kind(node, "identifier")?;
            builder.enter_namespace(0..usize::MAX, &name.text());
            builder.ignore_names(&name);
        }
        "import_header" => {
            // The node takes in the comments that follow it.
            let start = node.range().start;
            builder.outline.imports.push(start..start + node.text().lines().next()?.len());
        }
        "class_declaration" | "object_declaration" | "type_alias" => {
            let is_base = |child: &Node<'_>| matches!(&*child.kind(), "delegation_specifier" | "user_type");
            let bases: Vec<_> = node.children().filter(is_base).filter_map(first_type).collect();
            return Some(builder.define_type(&child_of_kind(node, "type_identifier")?, &bases, node, scope));
        }
        // A companion's members are used as its class's own, so it opens no scope.
        "companion_object" => {
            builder.define_type(&child_of_kind(node, "type_identifier")?, &[], node, scope);
        }
        "object_literal" => return Some(Scope::of_type("", node)),
        "function_declaration" => {
            builder.define(&name()?, Function, node, scope).receiver = receiver(node);
            return Some(scope.code(node));
        }
        "secondary_constructor" => {
            let definition = Definition::new(&child_of_kind(node, "constructor")?, Function, scope.owner.clone(), node);
            builder.outline.definitions.push(Definition { name: scope.owner.clone()?, ..definition });
            return Some(scope.code(node));
        }
        "enum_entry" => {
            builder.define(&name()?, Variant, node, scope);
        }
        "class_parameter" => {
            if child_of_kind(node, "binding_pattern_kind").is_some() {
                builder.define(&name()?, Field, node, scope);
            }
            builder.declare(&name()?, written_type(node), scope);
        }
        "property_declaration" => return property(builder, node, scope),
        "getter" | "setter" => {
            // On a line of its own, an accessor is its property's sibling.
            let is_property = |it: &&mut Definition| matches!(it.kind, Field | Value) && it.owner == scope.owner;
            if let Some(property) = builder.outline.definitions.iter_mut().rfind(is_property) {
                property.span.end = property.span.end.max(node.range().end);
            }
            return Some(scope.code(node));
        }
        "parameter" | "parameter_with_optional_type" | "variable_declaration" if scope.in_function => {
            builder.declare(&name()?, written_type(node), scope);
        }
        "anonymous_initializer"
        | "anonymous_function"
        | "lambda_literal"
        | "control_structure_body"
        | "for_statement"
        | "function_type" => return Some(scope.code(node)),
        _ => {}
    }
    None
}

/// Notes a property, or a local variable. It opens no scope.
fn property(builder: &mut Builder, node: &Node<'_>, scope: &Scope) -> Option<Scope> {
    static_regex!(CONSTRUCTS, r"^\s*=\s*(?:[A-Z]\w*\.)*([A-Z]\w*)(?:<[^()]*>)?\([^()]*\)\s*$");
    let variable = child_of_kind(node, "variable_declaration")?;
    let name = child_of_kind(&variable, "simple_identifier")?;
    if !scope.in_function {
        let is_constant = child_of_kind(node, "modifiers").is_some_and(|it| it.text().ends_with("const"));
        let kind = if is_constant || scope.owner.is_none() { Value } else { Field };
        builder.define(&name, kind, node, scope).receiver = receiver(node);
    }
    let constructed = || {
        let text = node.text();
        Some(CONSTRUCTS.captures(text.get(variable.range().end - node.range().start..)?)?[1].to_owned())
    };
    builder.declare(&name, written_type(&variable).or_else(constructed), scope);
    None
}

/// The type that an extension function or property extends.
fn receiver(node: &Node<'_>) -> Option<String> {
    child_of_kind(node, "receiver_type").map(|receiver| bare_type(&receiver.text()))
}

/// The type that follows a variable's name.
fn written_type(node: &Node<'_>) -> Option<String> {
    let written = node.children().find(|child| matches!(&*child.kind(), "user_type" | "nullable_type"))?;
    Some(bare_type(&written.text()))
}

/// The type in `Base(1)` or `Base by other`.
fn first_type(node: Node<'_>) -> Option<Node<'_>> {
    node.dfs().find(|part| part.kind() == "user_type")
}
