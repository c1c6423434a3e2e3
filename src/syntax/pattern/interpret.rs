//! Works out how a pattern has to be parsed for it to match the code that it looks like.
//!
//! By itself a piece of code often parses as something else: Go's `f(x)` as a conversion, CSS's `a: b` as a selector.
//! So the pattern's text is set in real contexts. Where no interpretation so far matches it there, that context is
//! added as a new one.

use std::ops::Range;

use ast_grep_core::Pattern;
use ast_grep_core::matcher::{MatcherExt, PatternNode};
use serde_json::{Value, json};

use super::grammar::Grammar;
use super::mistakes::{self, Mistake};
use super::placeholder::{self, FORMS, NAME_FORM};
use super::{compiled, contexts};
use crate::syntax::tree::covers;
use crate::syntax::{Language, Node, Tree};
use crate::text;

/// With more variables than this, their placeholders are only tried as plain names.
const MAX_VARIABLES_TO_VARY: usize = 8;

/// The ways in which one pattern can be parsed.
pub struct Interpretations {
    /// Values for a rule's `pattern` key. Code that matches any of them matches the pattern.
    pub patterns: Vec<Value>,
    pub mistake: Option<Mistake>,
}

/// Finds every way to parse a pattern, and the first mistake in it.
pub fn interpret(written: &str, language: Language) -> Interpretations {
    text::static_regex!(HEADER_WITHOUT_COLON, r"^(?:async )?(?:def|class) [^\n:]*\)$");
    if language == Language::Python && HEADER_WITHOUT_COLON.is_match(written.trim()) {
        return interpret(&format!("{}:", written.trim()), language);
    }
    let standalone = compiled::compile(&written.into(), language).filter(|pattern| !pattern.has_error());
    let complete = standalone.as_ref().filter(|pattern| !is_truncated(pattern, written));
    let is_lone_variable =
        standalone.as_ref().is_some_and(|pattern| matches!(pattern.node, PatternNode::MetaVar { .. }));
    let fails_standalone = complete.is_none_or(compiled::has_error_node);

    let mut interpreter = Interpreter { language, found: Vec::new() };
    if let Some(complete) = complete {
        interpreter.found.push((written.into(), complete.clone()));
    }
    let pattern = written.trim().trim_start_matches("<?php").trim_end_matches("?>").trim();
    let unterminated = pattern.strip_suffix([';', ',']);
    let may_need_other_forms = fails_standalone || language == Language::Json;
    let fits_a_context = is_lone_variable
        || interpreter.try_contexts(pattern)
        || unterminated.is_some_and(|pattern| interpreter.try_contexts(pattern))
        || (may_need_other_forms && interpreter.try_placeholder_forms(unterminated.unwrap_or(pattern)));
    if fits_a_context && let Some(shorter) = without_last_wildcard(pattern) {
        interpreter.try_contexts(&shorter);
    }

    let mut mistake = mistakes::foreign_wildcard(pattern, language, fails_standalone && !fits_a_context);
    if mistake.is_none() && !fits_a_context {
        mistake = match &standalone {
            Some(standalone) => mistakes::variable_inside_token(pattern, standalone, language)
                .or_else(|| fails_standalone.then(|| mistakes::does_not_parse(language))),
            None => Some(Mistake { is_fatal: true, ..mistakes::does_not_parse(language) }),
        };
    }
    Interpretations { patterns: interpreter.found.into_iter().map(|(value, _)| value).collect(), mistake }
}

/// Whether parsing cut a pattern down to its first token, as with C#'s `throw $E`. Only a context can parse it then.
fn is_truncated(pattern: &Pattern, written: &str) -> bool {
    match &pattern.node {
        PatternNode::Terminal { text, .. } => text.split_whitespace().count() < written.split_whitespace().count(),
        _ => false,
    }
}

/// Turns `f($$$, x, $$$)` into `f($$$, x)`. It means `x` anywhere, but its last comma keeps `x` from coming last.
fn without_last_wildcard(pattern: &str) -> Option<String> {
    text::static_regex!(ANYWHERE, r"(\$\$\$[A-Z0-9_]*\s*,\s*(?:[^$\s]|\$[A-Z_]).*?),\s*\$\$\$[A-Z0-9_]*(\s*[)\]}])");
    (pattern.matches("$$$").count() > 1 && ANYWHERE.is_match(pattern))
        .then(|| ANYWHERE.replace_all(pattern, "$1$2").into())
}

/// Collects a pattern's interpretations by trying it in contexts.
struct Interpreter {
    language: Language,
    /// Each interpretation so far: as the value of a `pattern` key, and compiled.
    found: Vec<(Value, Pattern)>,
}

impl Interpreter {
    /// Tries the contexts with a plain name for each variable. Returns whether the pattern matches itself in any.
    fn try_contexts(&mut self, pattern: &str) -> bool {
        let code = self.with_placeholders(pattern, &[]);
        let mut fits = contexts::usual(self.language).iter().any(|context| self.try_context(context, &code));
        for context in contexts::additional(pattern, self.language) {
            fits |= self.try_context(context, &code);
        }
        fits
    }

    /// Tries the usual contexts again, for a pattern in which a plain name cannot stand for every variable.
    fn try_placeholder_forms(&mut self, pattern: &str) -> bool {
        let count = Grammar(self.language).variables(pattern).len();
        if !(1..=MAX_VARIABLES_TO_VARY).contains(&count) {
            return false;
        }
        contexts::usual(self.language).iter().any(|context| {
            let forms = self.best_forms(pattern, count, context);
            self.try_context(context, &self.with_placeholders(pattern, &forms))
        })
    }

    /// The form that parses best for each of `count` variables: first one form for all, then each varied in turn.
    fn best_forms(&self, pattern: &str, count: usize, context: &str) -> Vec<usize> {
        let errors = |forms: &Vec<usize>| {
            let sample = Sample::new(context, &self.with_placeholders(pattern, forms), self.language);
            sample.map_or(usize::MAX, |sample| sample.error_weight())
        };
        let uniform = (0..FORMS.len()).map(|form| vec![form; count]);
        let mut forms = uniform.min_by_key(errors).unwrap_or_default();
        for index in 0..count {
            let varied = (0..FORMS.len()).map(|form| [&forms[..index], &[form], &forms[index + 1..]].concat());
            forms = varied.min_by_key(errors).unwrap_or_default();
        }
        forms
    }

    /// Replaces each variable with a placeholder of its form in `forms`, or with a plain name where those run out.
    fn with_placeholders(&self, pattern: &str, forms: &[usize]) -> String {
        let mut code = pattern.to_owned();
        for (index, variable) in Grammar(self.language).variables(pattern).iter().enumerate().rev() {
            let form = forms.get(index).copied().unwrap_or(NAME_FORM);
            code.replace_range(variable.range(), &placeholder::for_variable(variable.as_str(), form));
        }
        code
    }

    /// Returns whether `code` parses in `context`, and an interpretation now matches it there.
    fn try_context(&mut self, context: &str, code: &str) -> bool {
        let Some(kind) = self.interpret_as(context, code, None) else { return false };
        // A statement is the same statement where its `;` may be left out.
        if let Some(unterminated) = code.strip_suffix(';') {
            self.interpret_as(context, unterminated, Some(&kind));
        }
        true
    }

    /// Interprets `code` as a node of `kind`, or else as the innermost node that it makes. Returns that node's kind.
    fn interpret_as(&mut self, context: &str, code: &str, kind: Option<&str>) -> Option<String> {
        let sample = Sample::new(context, code, self.language).filter(|sample| sample.error_weight() == 0)?;
        let mut nodes = sample.nodes();
        nodes.retain(|node| kind.is_none_or(|kind| node.kind() == kind));
        let node = nodes.iter().rfind(|node| node.is_named())?;
        let matches = |pattern: &Pattern| nodes.iter().any(|node| pattern.match_node(node.clone()).is_some());
        if !self.found.iter().any(|(_, pattern)| matches(pattern)) {
            let value = json!({ "context": sample.text, "selector": node.kind() });
            let pattern = compiled::compile(&value, self.language)?;
            if !matches(&pattern) || compiled::tokens(&pattern).any(placeholder::occurs_in) {
                return None;
            }
            self.found.push((value, pattern));
        }
        Some(node.kind().into_owned())
    }
}

/// A piece of code, parsed in a context.
struct Sample {
    /// The context with the code in it.
    text: String,
    /// Where the code stands in `text`.
    span: Range<usize>,
    tree: Tree,
}

impl Sample {
    fn new(context: &str, code: &str, language: Language) -> Option<Self> {
        let (before, after) = context.split_once('§')?;
        let text = [before, code, after].concat();
        let tree = Tree::parse(&text, language).ok()?;
        Some(Self { text, span: before.len()..before.len() + code.len(), tree })
    }

    /// How much of it does not parse. An error within one placeholder does not count, as that becomes a variable.
    fn error_weight(&self) -> usize {
        let mut weight = 0;
        let mut pending = vec![self.tree.root()];
        while let Some(node) = pending.pop() {
            let has_error = node.get_inner_node().has_error() || node.is_error();
            if !has_error || placeholder::to_variable(&node.text()).is_some() {
                continue;
            }
            if node.is_error() || node.is_missing() {
                weight += 1 + node.children().len();
            }
            pending.extend(node.children());
        }
        weight
    }

    /// The nodes that are just the code, with or without a `;`, outermost first. Lists of statements are left out.
    fn nodes(&self) -> Vec<Node<'_>> {
        const SEQUENCES: [&str; 5] = ["statement_list", "statements", "body_statement", "body", "declarations"];
        let holds = |node: &Node<'_>| covers(&node.range(), &self.span);
        let is_just_the_code = |node: &Node<'_>| {
            let rest = &self.text[self.span.end..node.range().end];
            node.range().start == self.span.start && matches!(rest.trim(), "" | ";")
        };
        let path = std::iter::successors(Some(self.tree.root()), |node| node.children().find(holds));
        path.skip(1).filter(|node| is_just_the_code(node) && !SEQUENCES.contains(&&*node.kind())).collect()
    }
}
