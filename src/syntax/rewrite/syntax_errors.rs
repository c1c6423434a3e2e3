//! Counts what a compiler would refuse in a file. A grammar accepts more than its language does.

use std::collections::HashSet;

use crate::syntax::embedded::Container;
use crate::syntax::tree::is_comment;
use crate::syntax::{Language, Node, Tree, language_of};

/// Whether an edit has given the file more syntax errors than it had.
pub fn is_broken_by(path: &str, before: &str, after: &str) -> bool {
    let before = ErrorCounts::in_file(path, before);
    let after = ErrorCounts::in_file(path, after);
    after.errors > before.errors || after.empty_bodies > before.empty_bodies
}

/// How many syntax errors a file has.
#[derive(Default)]
pub(super) struct ErrorCounts {
    pub errors: usize,
    /// Statements that are left without a body.
    pub empty_bodies: usize,
}

impl ErrorCounts {
    /// Counts them in a file and in the code embedded in it. None are found in a file of no known language.
    pub fn in_file(path: &str, text: &str) -> Self {
        let mut counts = Self::default();
        let container = Container::of(path);
        if let Some(container) = container {
            // A template is not valid HTML, so its count says nothing.
            for code in container.code_in(path, text).iter().filter(|code| code.language != Language::Html) {
                counts.add(&code.text, code.language);
            }
        }
        if let Some(language) = language_of(path) {
            counts.add(text, language);
        } else if container == Some(Container::Notebook) {
            counts.add(text, Language::Json);
        }
        counts
    }

    /// Adds those in one piece of code.
    fn add(&mut self, code: &str, language: Language) {
        let Ok(tree) = Tree::parse(code, language) else { return };
        for node in tree.root().dfs() {
            if node.is_error() || node.is_missing() || is_invalid(&node) || has_stray_comma(&node) {
                self.errors += 1;
            }
            if has_empty_body(&node) {
                self.empty_bodies += 1;
            }
        }
    }
}

/// Whether `node` is an `if`, a loop or the like, which has a statement for its body.
pub(super) fn is_control_statement(node: &Node<'_>) -> bool {
    let kind = node.kind();
    ["if_", "else_", "for_", "foreach_", "enhanced_for_", "while_", "do_"].iter().any(|start| kind.starts_with(start))
}

/// Whether `node` is a block that may not be empty and is, or a control statement whose body is a lone `;`.
fn has_empty_body(node: &Node<'_>) -> bool {
    match (node.lang(), &*node.kind()) {
        (Language::Python, "block") | (Language::Bash, "do_group" | "compound_statement" | "else_clause") => {
            code_children(node).is_empty()
        }
        (Language::Bash, "then") => {
            let next = node.next_all().find(|next| next.kind() != "comment");
            next.is_none_or(|next| matches!(&*next.kind(), "fi" | "else_clause" | "elif_clause"))
        }
        (_, kind) if is_control_statement(node) => {
            let else_body = if kind == "else_clause" { node.children().last() } else { None };
            let bodies = ["consequence", "alternative", "body"].into_iter().filter_map(|field| node.field(field));
            bodies.chain(else_body).any(|body| body.text() == ";")
        }
        _ => false,
    }
}

/// Whether a list has a comma with no item before it. Some grammars let that pass, and a macro's tokens always do.
fn has_stray_comma(list: &Node<'_>) -> bool {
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
    for child in list.children().filter(|child| !is_comment(child)) {
        let kind = child.kind();
        if awaits_item && kind == "," {
            return true;
        }
        awaits_item = matches!(&*kind, "," | "(" | "[" | "{");
    }
    false
}

/// Whether `node` parses, but its language forbids it.
fn is_invalid(node: &Node<'_>) -> bool {
    use Language::*;
    match (node.lang(), &*node.kind()) {
        (JavaScript | TypeScript | Tsx | Python, "await_expression" | "await") => is_await_outside_async(node),
        (JavaScript | TypeScript | Tsx | Json, "object")
        | (Python, "dictionary")
        | (Ruby, "hash" | "argument_list") => has_duplicate(node.children().filter_map(|pair| pair.field("key"))),
        (JavaScript | Tsx, "jsx_opening_element" | "jsx_self_closing_element") => {
            let attributes = node.children().filter(|child| child.kind() == "jsx_attribute");
            has_duplicate(attributes.filter_map(|attribute| attribute.child(0)))
        }
        (JavaScript | TypeScript | Tsx, _) => is_invalid_javascript(node),
        (Python, "argument_list") => has_invalid_python_arguments(node),
        (CSharp | Php | Kotlin, "argument_list" | "arguments" | "value_arguments") => {
            let is_named =
                |argument: &Node<'_>| argument.child(1).is_some_and(|sign| matches!(&*sign.text(), ":" | "="));
            has_duplicate(node.children().filter(is_named).filter_map(|argument| argument.child(0)))
        }
        (Rust, "binary_expression") => {
            let compares = |node: &Node<'_>| has_operator(node, &["==", "!=", "<", ">", "<=", ">="]);
            compares(node) && node.children().any(|child| compares(&child))
        }
        _ => false,
    }
}

/// The same for what only JavaScript and TypeScript forbid.
fn is_invalid_javascript(node: &Node<'_>) -> bool {
    match &*node.kind() {
        // An object where `{` opens a block.
        "arrow_function" => {
            node.field("body").is_some_and(|body| body.kind() != "statement_block" && body.text().starts_with('{'))
        }
        "expression_statement" => node.text().starts_with('{'),
        // `-a ** b` and `a ?? b || c` need parentheses.
        "binary_expression" => {
            let has_operand_with = |operators: &[&str]| node.children().any(|child| has_operator(&child, operators));
            let is_unary = |left: Node<'_>| matches!(&*left.kind(), "unary_expression" | "await_expression");
            (has_operator(node, &["**"]) && node.field("left").is_some_and(is_unary))
                || (has_operator(node, &["??"]) && has_operand_with(&["||", "&&"]))
                || (has_operator(node, &["||", "&&"]) && has_operand_with(&["??"]))
        }
        "unary_expression" => node.field("argument").is_some_and(|argument| has_operator(&argument, &["**"])),
        // `a?.b = c`.
        "assignment_expression" | "augmented_assignment_expression" => {
            let mut chain = std::iter::successors(node.field("left"), |part| part.field("object"));
            chain.any(|part| part.children().any(|child| child.text() == "?."))
        }
        // A constant with no value.
        "lexical_declaration" => {
            node.text().starts_with("const")
                && code_children(node).iter().any(|declared| declared.field("value").is_none())
        }
        // A name that is declared twice.
        "program" | "statement_block" => {
            let declarations = node.children().filter(|child| child.kind() == "lexical_declaration");
            let declared = declarations.flat_map(|declaration| code_children(&declaration));
            has_duplicate(declared.filter_map(|one| one.field("name")))
        }
        _ => false,
    }
}

/// Whether `node` is an `await` expression, not just its keyword, in a function that is not `async`.
fn is_await_outside_async(node: &Node<'_>) -> bool {
    const FUNCTIONS: [&str; 6] = [
        "function_declaration",
        "function_expression",
        "arrow_function",
        "method_definition",
        "function_definition",
        "lambda",
    ];
    if !node.is_named() {
        return false;
    }
    let function = node.ancestors().find(|ancestor| FUNCTIONS.contains(&&*ancestor.kind()));
    function.is_some_and(|function| function.children().all(|child| child.kind() != "async"))
}

/// Whether a call repeats a keyword, or has a positional argument after one.
fn has_invalid_python_arguments(list: &Node<'_>) -> bool {
    let arguments = code_children(list);
    let is_keyword = |argument: &&Node<'_>| matches!(&*argument.kind(), "keyword_argument" | "dictionary_splat");
    let mut from_first_keyword = arguments.iter().skip_while(|argument| !is_keyword(argument));
    has_duplicate(arguments.iter().filter(is_keyword).filter_map(|argument| argument.field("name")))
        || from_first_keyword.any(|argument| !is_keyword(&argument) && argument.kind() != "list_splat")
}

/// Whether the operator of `node` is one of these.
fn has_operator(node: &Node<'_>, operators: &[&str]) -> bool {
    node.field("operator").is_some_and(|operator| operators.contains(&&*operator.text()))
}

/// The children of `node`, without punctuation and comments.
fn code_children<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    node.children().filter(|child| child.is_named() && !is_comment(child)).collect()
}

/// Whether two of these nodes have the same text.
fn has_duplicate<'a>(mut names: impl Iterator<Item = Node<'a>>) -> bool {
    let mut seen = HashSet::new();
    names.any(|name| !seen.insert(name.text().into_owned()))
}
