//! Works out how a pattern has to be parsed for it to match the code that it looks like.
//!
//! By itself a piece of code often parses as something else: Go's `f(x)` as a conversion, CSS's `a: b` as a selector.
//! So the pattern's text is set in real contexts. Where no reading so far matches it there, the context gives one.

use std::ops::Range;

use ast_grep_core::matcher::{MatcherExt, PatternNode};
use ast_grep_core::{Language as _, Pattern};
use serde_json::{Value, json};

use super::grammar::{self, FORMS, Grammar};
use super::{Language, Node, Tree, contexts};
use crate::text;

/// The kind that tree-sitter gives to what it cannot parse.
const ERROR_KIND: u16 = u16::MAX;
/// With more variables than this, no other forms are tried for their placeholders.
const MOST_VARIED: usize = 8;

pub(super) struct Readings {
    /// What may stand under a rule's `pattern` key. Code that matches any of them matches the pattern.
    pub patterns: Vec<Value>,
    pub fault: Option<Fault>,
}

/// Why a pattern does not match what it seems to.
pub(super) struct Fault {
    pub cause: String,
    pub help: &'static str,
    /// Whether it is known to match nothing at all.
    pub is_fatal: bool,
}

/// What stands under a rule's `pattern` key, compiled. `None` also where it asks to be matched loosely.
pub(super) fn compile(pattern: &Value, language: Language) -> Option<Pattern> {
    let code = pattern.as_str().or(pattern["context"].as_str()).filter(|_| pattern["strictness"].is_null())?;
    match pattern["selector"].as_str() {
        Some(selector) => Pattern::contextual(code, selector, Grammar(language)).ok(),
        None => Pattern::try_new(code, Grammar(language)).ok(),
    }
}

/// A compiled pattern's root and all the nodes under it.
pub(super) fn nodes(pattern: &Pattern) -> impl Iterator<Item = &PatternNode> {
    let mut pending = vec![&pattern.node];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if let PatternNode::Internal { children, .. } = node {
            pending.extend(children);
        }
        Some(node)
    })
}

/// The text of each token that a compiled pattern spells out.
pub(super) fn tokens(pattern: &Pattern) -> impl Iterator<Item = &str> {
    nodes(pattern).filter_map(|node| match node {
        PatternNode::Terminal { text, .. } => Some(text.as_str()),
        _ => None,
    })
}

fn has_errors(pattern: &Pattern) -> bool {
    nodes(pattern).any(|node| {
        matches!(
            node,
            PatternNode::Internal { kind_id: ERROR_KIND, .. } | PatternNode::Terminal { kind_id: ERROR_KIND, .. }
        )
    })
}

pub(super) fn of(written: &str, language: Language) -> Readings {
    text::static_regex!(HEADER, r"^(?:async )?(?:def|class) [^\n:]*\)$");
    if language == Language::Python && HEADER.is_match(written.trim()) {
        return of(&format!("{}:", written.trim()), language);
    }
    let bare = compile(&written.into(), language).filter(|bare| !bare.has_error());
    // By itself, C#'s `throw $E` is cut down to its first token. A context is then the only source of readings.
    let is_cut_short = |bare: &Pattern| match &bare.node {
        PatternNode::Terminal { text, .. } => text.split_whitespace().count() < written.split_whitespace().count(),
        _ => false,
    };
    let whole = bare.clone().filter(|bare| !is_cut_short(bare));
    let mut trial = Trial { language, readings: Vec::from_iter(whole.clone().map(|bare| (written.into(), bare))) };
    let is_lone_variable = bare.as_ref().is_some_and(|bare| matches!(bare.node, PatternNode::MetaVar { .. }));
    let is_broken = whole.as_ref().is_none_or(has_errors);

    let pattern = written.trim().trim_start_matches("<?php").trim_end_matches("?>").trim();
    let unterminated = pattern.strip_suffix([';', ',']);
    let fits = is_lone_variable
        || trial.run(pattern)
        || unterminated.is_some_and(|pattern| trial.run(pattern))
        || ((is_broken || language == Language::Json) && trial.run_with_other_forms(unterminated.unwrap_or(pattern)));
    if let Some(shorter) = without_last_wildcard(pattern).filter(|_| fits) {
        trial.run(&shorter);
    }
    let fault = misspelling(pattern, language, is_broken && !fits).or_else(|| match &bare {
        _ if fits => None,
        Some(bare) => split_variable(pattern, bare, language).or_else(|| is_broken.then(|| unparsed(language, false))),
        None => Some(unparsed(language, true)),
    });
    Readings { patterns: trial.readings.into_iter().map(|(value, _)| value).collect(), fault }
}

/// `f($$$, x, $$$)` means `x` anywhere in the list, but its last comma would keep `x` from coming last.
fn without_last_wildcard(pattern: &str) -> Option<String> {
    text::static_regex!(ANYWHERE, r"(\$\$\$[A-Z0-9_]*\s*,\s*(?:[^$\s]|\$[A-Z_]).*?),\s*\$\$\$[A-Z0-9_]*(\s*[)\]}])");
    (pattern.matches("$$$").count() > 1 && ANYWHERE.is_match(pattern))
        .then(|| ANYWHERE.replace_all(pattern, "$1$2").into())
}

fn unparsed(language: Language, is_fatal: bool) -> Fault {
    let help =
        "write one whole expression, statement or declaration, with `$NAME` for a node and `$$$NAME` for several";
    Fault { cause: format!("it does not parse as one piece of {language}"), help, is_fatal }
}

/// A variable that is only a part of a name or a string is no variable.
fn split_variable(pattern: &str, bare: &Pattern, language: Language) -> Option<Fault> {
    let (grammar, defined) = (Grammar(language), bare.defined_vars());
    let is_split = |variable: &&str| {
        let spelling = grammar.pre_process_pattern(variable);
        !defined.contains(variable.trim_start_matches('$')) && tokens(bare).any(|token| token.contains(&*spelling))
    };
    let variable = grammar.variables(pattern).iter().map(regex::Match::as_str).find(is_split)?;
    Some(Fault {
        cause: format!("`{variable}` is part of a longer name or text, where it is no variable"),
        help: "let a variable in capitals stand for the whole of it, or use a `regex` fence",
        // Elsewhere ast-grep has replaced the `$`, so not even the text as written matches.
        is_fatal: grammar.expando_char() != '$',
    })
}

/// Wildcards as other tools spell them.
fn misspelling(pattern: &str, language: Language, is_fatal: bool) -> Option<Fault> {
    text::static_regex!(DOTS, r"[(,{]\s*\.\.\.\s*[,)}]");
    text::static_regex!(LOWER_CASE, r"(\$\$\$[a-z]\w*|\$[a-z]\b)|[(,]\s*(\$[a-z]\w*)\s*[,)]");
    let has_variadics = matches!(language, Language::C | Language::Cpp | Language::Lua | Language::Php);
    if pattern.contains("...") && DOTS.is_match(pattern) && (is_fatal || !has_variadics) {
        return Some(Fault {
            cause: "`...` is no wildcard".into(),
            help: "write `$$$` for any number of nodes",
            is_fatal,
        });
    }
    let has_own_variables = matches!(language, Language::Php | Language::Bash | Language::Css | Language::Yaml);
    let found = LOWER_CASE.captures(pattern).filter(|_| !has_own_variables)?;
    let variable = found.get(1).or(found.get(2))?.as_str();
    Some(Fault { cause: format!("`{variable}` is no variable"), help: "write a variable's name in capitals", is_fatal })
}

struct Trial {
    language: Language,
    readings: Vec<(Value, Pattern)>,
}

impl Trial {
    /// Returns whether the pattern matches its own text in any context.
    fn run(&mut self, pattern: &str) -> bool {
        let code = self.with_placeholders(pattern, &[]);
        let mut fits = contexts::usual(self.language).iter().any(|context| self.read_in(context, &code));
        for context in contexts::further(pattern, self.language) {
            fits |= self.read_in(context, &code);
        }
        fits
    }

    /// The same where a plain name cannot stand for every variable. Each gets the form that parses best.
    fn run_with_other_forms(&mut self, pattern: &str) -> bool {
        let count = Grammar(self.language).variables(pattern).len();
        if !(1..=MOST_VARIED).contains(&count) {
            return false;
        }
        contexts::usual(self.language).iter().any(|context| {
            let faults = |forms: &[usize]| {
                let sample = Sample::new(context, &self.with_placeholders(pattern, forms), self.language);
                sample.map_or(usize::MAX, |sample| sample.faults())
            };
            let uniform = (0..FORMS.len()).map(|form| vec![form; count]);
            let mut forms = uniform.min_by_key(|forms| faults(forms)).unwrap_or_default();
            for index in 0..count {
                let varied = (0..FORMS.len()).map(|form| [&forms[..index], &[form], &forms[index + 1..]].concat());
                forms = varied.min_by_key(|forms| faults(forms)).unwrap_or_default();
            }
            self.read_in(context, &self.with_placeholders(pattern, &forms))
        })
    }

    /// A variable that `forms` does not reach becomes a plain name.
    fn with_placeholders(&self, pattern: &str, forms: &[usize]) -> String {
        let mut code = pattern.to_owned();
        for (index, variable) in Grammar(self.language).variables(pattern).iter().enumerate().rev() {
            let form = forms.get(index).copied().unwrap_or_default();
            code.replace_range(variable.range(), &grammar::placeholder(variable.as_str(), form));
        }
        code
    }

    /// Returns whether `code` parses in `context`, and a reading now matches it there.
    fn read_in(&mut self, context: &str, code: &str) -> bool {
        let Some(kind) = self.read_as(context, code, None) else { return false };
        // A statement is the same statement where its `;` may be left out.
        if let Some(unterminated) = code.strip_suffix(';') {
            self.read_as(context, unterminated, Some(&kind));
        }
        true
    }

    /// Reads `code` as a node of `kind`, or else as the innermost node that it makes. Returns that node's kind.
    fn read_as(&mut self, context: &str, code: &str, kind: Option<&str>) -> Option<String> {
        let sample = Sample::new(context, code, self.language).filter(|sample| sample.faults() == 0)?;
        let mut nodes = sample.nodes();
        nodes.retain(|node| kind.is_none_or(|kind| node.kind() == kind));
        let node = nodes.iter().rfind(|node| node.is_named())?;
        let matches = |pattern: &Pattern| nodes.iter().any(|node| pattern.match_node(node.clone()).is_some());
        if !self.readings.iter().any(|(_, pattern)| matches(pattern)) {
            let value = json!({ "context": sample.text, "selector": node.kind() });
            let is_sound = |pattern: &Pattern| matches(pattern) && !tokens(pattern).any(grammar::holds_placeholder);
            let pattern = compile(&value, self.language).filter(is_sound)?;
            self.readings.push((value, pattern));
        }
        Some(node.kind().into_owned())
    }
}

/// A piece of code, parsed in a context.
struct Sample {
    text: String,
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

    /// How much of it does not parse. What goes wrong within one placeholder does no harm, as it becomes a variable.
    fn faults(&self) -> usize {
        let (mut faults, mut pending) = (0, vec![self.tree.root()]);
        while let Some(node) = pending.pop() {
            if !node.get_inner_node().has_error() && !node.is_error() || grammar::variable_of(&node.text()).is_some() {
                continue;
            }
            if node.is_error() || node.is_missing() {
                faults += 1 + node.children().len();
            }
            pending.extend(node.children());
        }
        faults
    }

    /// The nodes that are just the code, with or without its terminator, outermost first. A run of statements is none.
    fn nodes(&self) -> Vec<Node<'_>> {
        const SEQUENCES: [&str; 5] = ["statement_list", "statements", "body_statement", "body", "declarations"];
        let holds = |node: &Node<'_>| node.range().start <= self.span.start && self.span.end <= node.range().end;
        let is_just_the_code = |node: &Node<'_>| {
            let rest = &self.text[self.span.end..node.range().end];
            node.range().start == self.span.start && matches!(rest.trim(), "" | ";")
        };
        let path = std::iter::successors(Some(self.tree.root()), |node| node.children().find(holds));
        path.skip(1).filter(|node| is_just_the_code(node) && !SEQUENCES.contains(&&*node.kind())).collect()
    }
}
