//! What the nodes of a Java file declare.

use super::DefinitionKind::{Field, Function, Value, Variant};
use super::builder::{Builder, Scope, declared_type};
use super::{child_of_kind, named_children};
use crate::syntax::Node;
use crate::text::static_regex;

/// Notes what `node` declares. Returns the scope of its children, if that is a new one.
pub(super) fn visit(builder: &mut Builder, node: &Node<'_>, scope: &Scope) -> Option<Scope> {
    match &*node.kind() {
        "package_declaration" => {
            let name = node.children().find(|child| child.kind().ends_with("identifier"))?;
            builder.enter_namespace(0..usize::MAX, &name.text());
            builder.ignore_names(&name);
        }
        "import_declaration" => builder.outline.imports.push(node.range()),
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => {
            return Some(builder.define_type(&node.field("name")?, &bases(node), node, scope));
        }
        "object_creation_expression" if child_of_kind(node, "class_body").is_some() => {
            return Some(Scope::of_type("", node));
        }
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "annotation_type_element_declaration" => {
            builder.define(&node.field("name")?, Function, node, scope);
            return Some(scope.code(node));
        }
        "enum_constant" => {
            builder.define(&node.field("name")?, Variant, node, scope);
        }
        "field_declaration" | "constant_declaration" | "local_variable_declaration" => variables(builder, node, scope),
        "formal_parameter" | "catch_formal_parameter" | "resource" => {
            let name = node.field("name")?;
            // Outside a function, it is a record's component.
            if !scope.in_function {
                builder.define(&name, Field, node, scope);
            }
            builder.declare(&name, declared_type(node.field("type"), node), scope);
        }
        "instanceof_expression" if scope.in_function => {
            builder.declare(&node.field("name")?, declared_type(node.field("right"), node), scope);
        }
        "enhanced_for_statement" => {
            let inner = scope.code(node);
            builder.declare(&node.field("name")?, declared_type(node.field("type"), node), &inner);
            return Some(inner);
        }
        "lambda_expression" => {
            let inner = scope.code(node);
            let parameters = node.field("parameters")?;
            let names = if parameters.is_leaf() { vec![parameters] } else { named_children(&parameters) };
            for name in names.iter().filter(|name| name.kind() == "identifier") {
                builder.declare(name, None, &inner);
            }
            return Some(inner);
        }
        "block" | "for_statement" | "catch_clause" => return Some(scope.code(node)),
        _ => {}
    }
    None
}

/// Notes the fields, constants or local variables of one declaration.
fn variables(builder: &mut Builder, node: &Node<'_>, scope: &Scope) {
    static_regex!(CONSTANT, r"\bstatic\s+final\b|\bfinal\s+static\b");
    let is_constant = node.kind() == "constant_declaration"
        || child_of_kind(node, "modifiers").is_some_and(|modifiers| CONSTANT.is_match(&modifiers.text()));
    for declarator in node.field_children("declarator") {
        let Some(name) = declarator.field("name") else { continue };
        if !scope.in_function {
            builder.define(&name, if is_constant { Value } else { Field }, node, scope);
        }
        builder.declare(&name, declared_type(node.field("type"), &declarator), scope);
    }
}

/// The types that a declaration extends or implements.
fn bases<'t>(node: &Node<'t>) -> Vec<Node<'t>> {
    let is_clause =
        |child: &Node<'_>| matches!(&*child.kind(), "superclass" | "super_interfaces" | "extends_interfaces");
    let types = |clause: Node<'t>| named_children(&child_of_kind(&clause, "type_list").unwrap_or(clause));
    node.children().filter(is_clause).flat_map(types).collect()
}
