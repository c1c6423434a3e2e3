//! Counts what a compiler would refuse in a file. A grammar accepts more than its language does.

use std::collections::HashSet;

use super::embedded::Container;
use super::{Language, Node, Tree, language_of};

#[derive(Default)]
pub(super) struct Faults {
    pub errors: usize,
    /// Statements that are left without a body.
    pub hollows: usize,
}

impl Faults {
    pub fn is_worse_than(&self, other: &Self) -> bool {
        self.errors > other.errors || self.hollows > other.hollows
    }

    pub fn add(&mut self, tree: &Tree) {
        for node in tree.root().dfs() {
            self.errors += usize::from(node.is_error() || node.is_missing() || is_refused(&node) || has_gap(&node));
            self.hollows += usize::from(is_hollow(&node));
        }
    }
}

/// None are found in a file of no known language.
pub(super) fn in_file(path: &str, text: &str) -> Faults {
    let container = Container::of(path);
    let own = language_of(path).or((container == Some(Container::Notebook)).then_some(Language::Json));
    let embedded = container.map(|container| container.code_in(path, text)).unwrap_or_default();
    // A template is not valid HTML, so its count says nothing.
    let embedded = embedded.iter().filter(|code| code.language != Language::Html);
    let mut faults = Faults::default();
    for (code, language) in embedded.map(|code| (&*code.text, code.language)).chain(own.map(|own| (text, own))) {
        Tree::parse(code, language).iter().for_each(|tree| faults.add(tree));
    }
    faults
}

fn code_under<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    node.children().filter(|child| child.is_named() && !child.kind().contains("comment")).collect()
}

/// Whether `node` is an `if`, a loop or the like, which has a statement for its body.
pub(super) fn owns_a_body(node: &Node<'_>) -> bool {
    let kind = node.kind();
    ["if_", "else_", "for_", "foreach_", "enhanced_for_", "while_", "do_"].iter().any(|owner| kind.starts_with(owner))
}

fn is_hollow(node: &Node<'_>) -> bool {
    match (node.lang(), &*node.kind()) {
        (Language::Python, "block") | (Language::Bash, "do_group" | "compound_statement" | "else_clause") => {
            code_under(node).is_empty()
        }
        (Language::Bash, "then") => {
            let next = node.next_all().find(|next| next.kind() != "comment");
            next.is_none_or(|next| matches!(&*next.kind(), "fi" | "else_clause" | "elif_clause"))
        }
        _ if owns_a_body(node) => {
            let last = node.children().last().filter(|_| node.kind() == "else_clause");
            let bodies = ["consequence", "alternative", "body"].into_iter().filter_map(|field| node.field(field));
            bodies.chain(last).any(|body| body.text() == ";")
        }
        _ => false,
    }
}

/// Whether a list has a comma with no item before it. Some grammars let that pass, and a macro's tokens always do.
fn has_gap(list: &Node<'_>) -> bool {
    // Where a gap means something: `[, b] = a`, `int[,]`, `Map<,>`.
    const WITH_GAPS: [&str; 5] = [
        "array_pattern",
        "list_literal",
        "array_rank_specifier",
        "implicit_array_creation_expression",
        "type_argument_list",
    ];
    if matches!(list.lang(), Language::Markdown | Language::Html | Language::Bash) || WITH_GAPS.contains(&&*list.kind())
    {
        return false;
    }
    let mut awaits_item = false;
    list.children().filter(|child| !child.kind().contains("comment")).any(|child| {
        let kind = child.kind();
        std::mem::replace(&mut awaits_item, matches!(&*kind, "," | "(" | "[" | "{")) && kind == ","
    })
}

fn is_refused(node: &Node<'_>) -> bool {
    use Language::*;
    let is = |field: &str, kinds: &[&str]| node.field(field).is_some_and(|child| kinds.contains(&&*child.kind()));
    let operator_of = |node: &Node<'_>| node.field("operator").map(|operator| operator.text().into_owned());
    match (node.lang(), &*node.kind()) {
        (JavaScript | TypeScript | Tsx, "arrow_function") => {
            node.field("body").is_some_and(|body| body.kind() != "statement_block" && body.text().starts_with('{'))
        }
        (JavaScript | TypeScript | Tsx, "expression_statement") => node.text().starts_with('{'),
        (JavaScript | TypeScript | Tsx, "binary_expression") => {
            let has_operand = |operators: &[&str]| {
                node.children().any(|child| operator_of(&child).is_some_and(|own| operators.contains(&own.as_str())))
            };
            match operator_of(node).as_deref() {
                Some("**") => is("left", &["unary_expression", "await_expression"]),
                Some("??") => has_operand(&["||", "&&"]),
                Some("||" | "&&") => has_operand(&["??"]),
                _ => false,
            }
        }
        (JavaScript | TypeScript | Tsx, "unary_expression") => {
            node.field("argument").is_some_and(|argument| operator_of(&argument).as_deref() == Some("**"))
        }
        (JavaScript | TypeScript | Tsx, "assignment_expression" | "augmented_assignment_expression") => {
            let mut chain = std::iter::successors(node.field("left"), |part| part.field("object"));
            chain.any(|part| part.children().any(|child| child.text() == "?."))
        }
        (JavaScript | TypeScript | Tsx, "lexical_declaration") => {
            node.text().starts_with("const")
                && code_under(node).iter().any(|declared| declared.field("value").is_none())
        }
        (JavaScript | TypeScript | Tsx, "program" | "statement_block") => {
            let declarations = node.children().filter(|child| child.kind() == "lexical_declaration");
            has_twice(declarations.flat_map(|declaration| code_under(&declaration)).filter_map(|one| one.field("name")))
        }
        (JavaScript | TypeScript | Tsx | Python, "await_expression" | "await") if node.is_named() => {
            const FUNCTIONS: [&str; 6] = [
                "function_declaration",
                "function_expression",
                "arrow_function",
                "method_definition",
                "function_definition",
                "lambda",
            ];
            let function = node.ancestors().find(|above| FUNCTIONS.contains(&&*above.kind()));
            function.is_some_and(|function| function.children().all(|child| child.kind() != "async"))
        }
        (JavaScript | TypeScript | Tsx | Json, "object")
        | (Python, "dictionary")
        | (Ruby, "hash" | "argument_list") => has_twice(node.children().filter_map(|pair| pair.field("key"))),
        (JavaScript | Tsx, "jsx_opening_element" | "jsx_self_closing_element") => {
            has_twice(node.children().filter(|child| child.kind() == "jsx_attribute").filter_map(|one| one.child(0)))
        }
        (Python, "argument_list") => {
            let arguments = code_under(node);
            let is_keyword =
                |argument: &&Node<'_>| matches!(&*argument.kind(), "keyword_argument" | "dictionary_splat");
            let mut later = arguments.iter().skip_while(|argument| !is_keyword(argument));
            has_twice(arguments.iter().filter(is_keyword).filter_map(|argument| argument.field("name")))
                || later.any(|argument| !is_keyword(&argument) && argument.kind() != "list_splat")
        }
        (CSharp | Php | Kotlin, "argument_list" | "arguments" | "value_arguments") => {
            let is_named =
                |argument: &Node<'_>| argument.child(1).is_some_and(|sign| matches!(&*sign.text(), ":" | "="));
            has_twice(node.children().filter(is_named).filter_map(|argument| argument.child(0)))
        }
        (Rust, "binary_expression") => {
            let compares =
                |node: &Node<'_>| matches!(operator_of(node).as_deref(), Some("==" | "!=" | "<" | ">" | "<=" | ">="));
            compares(node) && node.children().any(|child| compares(&child))
        }
        _ => false,
    }
}

fn has_twice<'a>(mut names: impl Iterator<Item = Node<'a>>) -> bool {
    let mut seen = HashSet::new();
    names.any(|name| !seen.insert(name.text().into_owned()))
}
