//! What the nodes of a C# file declare.

use super::DefinitionKind::{Field, Function, Value, Variant};
use super::builder::{Builder, Scope, declared_type};
use super::{bare_type, child_of_kind, named_children};
use crate::syntax::Node;

/// Notes what `node` declares. Returns the scope of its children, if that is a new one.
pub(super) fn visit(builder: &mut Builder, node: &Node<'_>, scope: &Scope) -> Option<Scope> {
    match &*node.kind() {
        "namespace_declaration" | "file_scoped_namespace_declaration" => {
            let name = node.field("name")?;
            let end = if node.field("body").is_some() { node.range().end } else { usize::MAX };
            builder.enter_namespace(node.range().start..end, &name.text());
            builder.ignore_names(&name);
        }
        "using_directive" => builder.outline.imports.push(node.range()),
        "class_declaration"
        | "interface_declaration"
        | "struct_declaration"
        | "record_declaration"
        | "enum_declaration" => {
            let mut bases = child_of_kind(node, "base_list").map(|list| named_children(&list)).unwrap_or_default();
            bases.retain(|base| !matches!(&*base.kind(), "argument_list" | "comment"));
            return Some(builder.define_type(&node.field("name")?, &bases, node, scope));
        }
        "delegate_declaration" => {
            builder.define_type(&node.field("name")?, &[], node, scope);
            return Some(scope.code(node));
        }
        "method_declaration" | "constructor_declaration" | "local_function_statement" => {
            builder.define(&node.field("name")?, Function, node, scope).receiver = extended_type(node);
            return Some(scope.code(node));
        }
        "indexer_declaration" | "operator_declaration" | "conversion_operator_declaration" => {
            let keyword = node.children().find(|child| matches!(&*child.kind(), "this" | "operator"))?;
            builder.define(&keyword, Function, node, scope);
            return Some(scope.code(node));
        }
        "property_declaration" | "event_declaration" => {
            let name = node.field("name")?;
            builder.define(&name, Field, node, scope);
            builder.declare(&name, declared_type(node.field("type"), node), scope);
            return Some(scope.code(node));
        }
        "field_declaration" | "event_field_declaration" => {
            let kind = if has_modifier(node, "const") { Value } else { Field };
            for declarator in declarators(&child_of_kind(node, "variable_declaration")?) {
                builder.define(&declarator.field("name")?, kind, node, scope);
            }
        }
        "variable_declaration" => {
            for declarator in declarators(node) {
                builder.declare(&declarator.field("name")?, declared_type(node.field("type"), &declarator), scope);
            }
        }
        "enum_member_declaration" => {
            builder.define(&node.field("name")?, Variant, node, scope);
        }
        "parameter" | "declaration_expression" | "declaration_pattern" | "catch_declaration" => {
            let name = node.field("name")?;
            // Outside a function, it belongs to a record or a primary constructor.
            if !scope.in_function && node.kind() == "parameter" {
                builder.define(&name, Field, node, scope);
            }
            builder.declare(&name, declared_type(node.field("type"), node), scope);
        }
        "implicit_parameter" => builder.declare(node, None, scope),
        "foreach_statement" => {
            let inner = scope.code(node);
            builder.declare(&node.field("left")?, declared_type(node.field("type"), node), &inner);
            return Some(inner);
        }
        "block" | "lambda_expression" | "anonymous_method_expression" | "for_statement" | "destructor_declaration" => {
            return Some(scope.code(node));
        }
        _ => {}
    }
    None
}

/// The variables of a declaration such as `int a = 1, b`.
fn declarators<'t>(declaration: &Node<'t>) -> Vec<Node<'t>> {
    declaration.children().filter(|child| child.kind() == "variable_declarator").collect()
}

/// The type of an extension method's `this` parameter.
fn extended_type(method: &Node<'_>) -> Option<String> {
    let first = child_of_kind(&method.field("parameters")?, "parameter").filter(|first| has_modifier(first, "this"))?;
    Some(bare_type(&first.field("type")?.text()))
}

/// Whether a declaration has this modifier.
fn has_modifier(node: &Node<'_>, modifier: &str) -> bool {
    node.children().any(|child| child.kind() == "modifier" && child.text() == modifier)
}
