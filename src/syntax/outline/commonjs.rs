//! What JavaScript defines without declaring it, as in `exports.parse = function`, and TypeScript's enum members.

use std::collections::HashSet;

use super::DefinitionKind::{Field, Function, Type, Value, Variant};
use super::modules::Scope;
use super::{Definition, DefinitionKind, Outline, named_children};
use crate::syntax::Node;
use crate::text::static_regex;

impl Outline {
    /// Notes what `node` defines in these ways. Returns the surroundings of its children, if it has dealt with it.
    pub(super) fn define_in_script(
        &mut self,
        node: &Node<'_>,
        around: &Scope,
        defined: &mut HashSet<usize>,
    ) -> Option<Scope> {
        let mut define = |name: &Node<'_>, kind, owner: &Option<String>, whole: &Node<'_>| {
            if defined.insert(name.range().start) {
                self.definitions.push(Definition::new(name, kind, owner.clone(), whole));
            }
        };
        match &*node.kind() {
            "assignment_expression" => {
                let left = node.field("left").filter(|left| left.kind() == "member_expression")?;
                let (object, value) = (left.field("object")?, last_value(node)?);
                let kind = kind_of(&value);
                if left.text() == "module.exports" && kind != Value {
                    let name = value.field("name")?;
                    define(&name, kind, &None, node);
                    return Some(inside(&name, kind, None));
                }
                if value.kind() == "object" && (left.text() == "module.exports" || left.text().ends_with(".prototype"))
                {
                    let owner = owner_of(&left)?;
                    for (name, member) in functions_of(&value) {
                        define(&name, Function, &owner, &member);
                    }
                    return Some(Scope { owner, in_function: false });
                }
                let owner = owner_of(&object)?;
                let is_prototype = object.text().ends_with(".prototype");
                // `exports.a = a` only exports, and most other assignments change a value and define nothing.
                let is_definition = match (kind, &owner) {
                    (Value, None) => value.kind() != "identifier" && !around.in_function,
                    (Value, Some(_)) => is_prototype,
                    (_, owner) => owner.is_none() || is_prototype || !around.in_function,
                };
                let name = left.field("property").filter(|_| is_definition && left.text() != "module.exports")?;
                define(&name, if kind == Value && owner.is_some() { Field } else { kind }, &owner, node);
                Some(inside(&name, kind, owner))
            }
            "call_expression" if !around.in_function => {
                let callee = node.field("function")?;
                let arguments = named_children(&node.field("arguments")?);
                let [object, name, _] = arguments.as_slice() else { return None };
                if !matches!(&*callee.text(), "Object.defineProperty" | "defineGetter") || name.kind() != "string" {
                    return None;
                }
                let owner = owner_of(object)?;
                define(named_children(name).first()?, if owner.is_some() { Field } else { Value }, &owner, node);
                Some(Scope { owner, in_function: true })
            }
            // A function that is called with `new` owns what it assigns to `this`.
            "function_declaration" if around.owner.is_none() => {
                let name = node.field("name").filter(|name| name.text().starts_with(char::is_uppercase))?;
                define(&name, Function, &None, node);
                Some(Scope { owner: Some(name.text().into_owned()), in_function: true })
            }
            // In `app.use = function use() {}`, the second name is no use of the first.
            "function_expression" => {
                defined.extend(node.field("name").map(|name| name.range().start));
                None
            }
            "method_definition" if defined.contains(&node.field("name")?.range().start) => {
                Some(Scope { in_function: true, ..around.clone() })
            }
            "enum_body" => {
                for member in named_children(node).iter().filter(|member| member.kind() != "comment") {
                    let name = member.field("name").unwrap_or_else(|| member.clone());
                    if defined.insert(name.range().start) {
                        self.definitions.push(Definition::new(&name, Variant, around.owner.clone(), member));
                    }
                }
                None
            }
            _ => None,
        }
    }
}

/// What a chain such as `a.b = a.c = value` assigns.
fn last_value<'t>(assignment: &Node<'t>) -> Option<Node<'t>> {
    let next = |node: &Node<'t>| node.field("right").filter(|_| node.kind() == "assignment_expression");
    std::iter::successors(assignment.field("right"), next).last()
}

/// What a name that is given this value stands for.
fn kind_of(value: &Node<'_>) -> DefinitionKind {
    match &*value.kind() {
        "function_expression" | "arrow_function" | "generator_function" => Function,
        "class" => Type,
        _ => Value,
    }
}

/// The owner of an object's properties: none for the exports, and `Foo` for `Foo` or `Foo.prototype`.
///
/// `None` for any other object.
fn owner_of(object: &Node<'_>) -> Option<Option<String>> {
    static_regex!(NAMED, r"^(?:[\w$]+\.)*?([\w$]+)(?:\.prototype)?$");
    match &NAMED.captures(&object.text())?[1] {
        "exports" => Some(None),
        "this" | "self" | "module" => None,
        name => Some(Some(name.to_owned())),
    }
}

/// The name and the node of each function in an object literal.
fn functions_of<'t>(object: &Node<'t>) -> Vec<(Node<'t>, Node<'t>)> {
    let function = |member: Node<'t>| {
        let key = member.field("key").filter(|_| member.field("value").is_some_and(|it| kind_of(&it) == Function));
        let name = key.or_else(|| member.field("name")).filter(|name| name.kind() == "property_identifier")?;
        Some((name, member))
    };
    object.children().filter_map(function).collect()
}

/// The surroundings of the code inside a definition.
fn inside(name: &Node<'_>, kind: DefinitionKind, owner: Option<String>) -> Scope {
    let is_type = kind == Type || (owner.is_none() && kind == Function && name.text().starts_with(char::is_uppercase));
    Scope { owner: if is_type { Some(name.text().into_owned()) } else { owner }, in_function: false }
}
