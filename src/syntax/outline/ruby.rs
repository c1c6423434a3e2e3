//! What the nodes of a Ruby file declare, by syntax or by a call such as `attr_reader`.

use super::DefinitionKind::{Field, Function, Type, Value};
use super::builder::{Builder, Scope};
use super::{DefinitionKind, bare_type, named_children};
use crate::syntax::Node;
use crate::text::static_regex;

/// Notes what `node` declares. Returns the scope of its children, if that is a new one.
pub(super) fn visit(builder: &mut Builder, node: &Node<'_>, scope: &Scope) -> Option<Scope> {
    match &*node.kind() {
        "class" | "module" => {
            let bases = node.field("superclass").map(|clause| named_children(&clause)).unwrap_or_default();
            return define_type(builder, &node.field("name")?, &bases, node, scope);
        }
        "method" | "singleton_method" => {
            // A setter is used as `a.name = 1`, so it goes by the name without `=`.
            let name = node.field("name")?;
            let owner = node.field("object").filter(|object| object.kind() == "constant").map(|it| it.text().into());
            let definition = builder.define(&name.field("name").unwrap_or(name), Function, node, scope);
            definition.owner = owner.or_else(|| scope.owner.clone());
            return Some(scope.code(node));
        }
        "alias" => {
            builder.define(&node.field("name")?, Function, node, scope);
        }
        "assignment" | "operator_assignment" => return assignment(builder, node, scope),
        "call" if node.field("receiver").is_none() => return call(builder, node, scope),
        "method_parameters" | "block_parameters" | "lambda_parameters" => {
            for parameter in named_children(node) {
                let name = parameter.field("name").unwrap_or(parameter);
                if name.kind() == "identifier" {
                    builder.declare(&name, None, scope);
                }
            }
        }
        "block" | "do_block" | "lambda" => return Some(scope.code(node)),
        _ => {}
    }
    None
}

/// Notes a class or a module, which is a namespace too. Its name may have a path, as in `class Rack::Request`.
fn define_type(
    builder: &mut Builder,
    written: &Node<'_>,
    bases: &[Node<'_>],
    whole: &Node<'_>,
    scope: &Scope,
) -> Option<Scope> {
    let name = written.field("name").unwrap_or_else(|| written.clone());
    let inner = builder.define_type(&name, bases, whole, scope);
    if let Some(path) = written.field("scope") {
        builder.outline.definitions.last_mut()?.owner = Some(bare_type(&path.text()));
        builder.enter_namespace(name.range(), &path.text());
    }
    let header_end = whole.field("superclass").map_or(name.range().end, |clause| clause.range().end);
    builder.enter_namespace(header_end..whole.range().end, &written.text());
    Some(inner)
}

/// Notes a constant, a local variable, or the first assignment of an instance variable.
fn assignment(builder: &mut Builder, node: &Node<'_>, scope: &Scope) -> Option<Scope> {
    static_regex!(CONSTRUCTS, r"^(?:\w*::)*([A-Z]\w*)\.(?:new|define)$");
    let (left, right) = (node.field("left")?, node.field("right")?);
    let callee = right.field("receiver").zip(right.field("method"));
    let callee = callee.map(|(receiver, method)| format!("{}.{}", receiver.text(), method.text())).unwrap_or_default();
    let made = CONSTRUCTS.captures(&callee).map(|found| found[1].to_owned());
    match &*left.kind() {
        "constant" if matches!(made.as_deref(), Some("Struct" | "Data" | "Class" | "Module")) => {
            let mut bases = arguments(&right);
            bases.retain(|base| matches!(&*base.kind(), "constant" | "scope_resolution"));
            let inner = define_type(builder, &left, &bases, node, scope)?;
            define_symbols(builder, &arguments(&right), Field, node, &inner);
            return Some(inner);
        }
        "constant" => builder.define(&left, Value, node, scope).owner = scope.owner.clone(),
        "identifier" => builder.declare(&left, made, scope),
        "instance_variable" | "class_variable" if scope.owner.is_some() => {
            let written = left.text();
            let name = written.trim_start_matches('@');
            let mut in_owner = builder.outline.definitions.iter().filter(|it| it.owner == scope.owner);
            if !in_owner.any(|it| it.kind == Field && it.name == name) {
                builder.define(&left, Field, node, &scope.of_members());
            }
            if made.is_some() {
                builder.declare(&left, made, &scope.of_members());
            }
        }
        _ => {}
    }
    None
}

/// Notes what a call with no receiver loads, mixes in or defines. It opens no scope.
fn call(builder: &mut Builder, node: &Node<'_>, scope: &Scope) -> Option<Scope> {
    let method = node.field("method")?;
    let members = || scope.of_members();
    match &*method.text() {
        "require" | "require_relative" | "autoload" => builder.outline.imports.push(node.range()),
        "include" | "extend" | "prepend" => {
            let definitions = &mut builder.outline.definitions;
            let owner = definitions.iter_mut().rfind(|it| it.kind == Type && it.span == scope.owner_span)?;
            let modules =
                arguments(node).into_iter().filter(|it| matches!(&*it.kind(), "constant" | "scope_resolution"));
            owner.bases.extend(modules.map(|module| bare_type(&module.text())));
            owner.is_open = true;
        }
        "attr" | "attr_reader" | "attr_writer" | "attr_accessor" | "cattr_accessor" | "mattr_accessor"
        | "class_attribute" => define_symbols(builder, &arguments(node), Field, node, &members()),
        "has_many" | "has_one" | "belongs_to" => {
            define_symbols(builder, arguments(node).get(..1)?, Field, node, &members());
        }
        "define_method" | "alias_method" | "scope" => {
            define_symbols(builder, arguments(node).get(..1)?, Function, node, &members());
        }
        "delegate" => define_symbols(builder, &arguments(node), Function, node, &members()),
        "def_delegators" => define_symbols(builder, arguments(node).get(1..)?, Function, node, &members()),
        _ => {}
    }
    None
}

/// Defines a member for each of `arguments` that is a symbol.
fn define_symbols(
    builder: &mut Builder,
    arguments: &[Node<'_>],
    kind: DefinitionKind,
    whole: &Node<'_>,
    scope: &Scope,
) {
    for symbol in arguments.iter().filter(|argument| argument.kind() == "simple_symbol") {
        builder.define(symbol, kind, whole, scope);
    }
}

/// The arguments of a call.
fn arguments<'t>(call: &Node<'t>) -> Vec<Node<'t>> {
    call.field("arguments").map(|list| named_children(&list)).unwrap_or_default()
}
