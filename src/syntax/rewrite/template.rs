//! Parses the fix of a syntax rule into text, line breaks and variables.
//!
//! ast-grep's own rewriting is not used: it knows only spaces, and re-indents the inside of strings.

use std::collections::HashSet;

use ast_grep_core::Pattern;

use crate::syntax::pattern::Grammar;
use crate::syntax::tree::is_inside_literal;
use crate::syntax::{Language, Tree, edit};
use crate::text;

/// A parsed fix. `render.rs` makes an edit of it.
pub struct Template {
    /// Starts and ends with a `Text`, and has one between any two other parts, even if it is empty.
    pub(super) parts: Vec<Part>,
    /// How many spaces make one level of its indentation.
    pub(super) indentation_step: usize,
    /// As in [`RuleInfo`].
    pub(super) patterns: Vec<Pattern>,
    /// As in [`RuleInfo`].
    pub(super) keeps_terminator: bool,
}

/// One piece of a [`Template`].
pub(super) enum Part {
    Text(String),
    /// With the number of spaces that start the next line. `None` where that line is blank or inside a string.
    LineBreak(Option<usize>),
    /// `may_be_empty` is set for a `$$$` variable.
    Variable {
        name: String,
        may_be_empty: bool,
    },
}

/// What a template has to know of its rule.
pub struct RuleInfo<'a> {
    pub language: Language,
    /// The names of the variables that the rule defines.
    pub variables: HashSet<&'a str>,
    /// The whole rule, as text.
    pub text: &'a str,
    /// The patterns that a match as a whole may have matched.
    pub patterns: Vec<Pattern>,
    /// Whether those were written without a `;`, so that a statement keeps its own.
    pub keeps_terminator: bool,
}

impl Template {
    /// Parses `fix`. The error is a variable that the rule does not define.
    pub fn new(fix: &str, rule: RuleInfo<'_>) -> Result<Self, String> {
        text::static_regex!(BREAK_OR_VARIABLE, r"\r?\n *|\${1,3}\w+|\$\$\$");
        // Its variables keep their length, so that offsets in the tree are offsets in the fix.
        let tree = Tree::parse(&fix.replace('$', "_"), rule.language).ok();
        let is_literal = |offset| tree.as_ref().is_some_and(|tree| is_inside_literal(&tree.root(), offset));
        let mut parts = Vec::new();
        let mut position = 0;
        for piece in BREAK_OR_VARIABLE.find_iter(fix) {
            let (part, end) = if let Some((_, spaces)) = piece.as_str().split_once('\n') {
                let line_start = piece.end() - spaces.len();
                let is_blank = fix[piece.end()..].starts_with(['\r', '\n']);
                if is_literal(line_start) || is_blank {
                    (Part::LineBreak(None), line_start)
                } else {
                    (Part::LineBreak(Some(spaces.len())), piece.end())
                }
            } else {
                let is_in_string = is_literal(piece.start());
                let Some(variable) = rule.variable_in(piece.as_str(), is_in_string)? else { continue };
                let name = variable.trim_start_matches('$').to_owned();
                let may_be_empty = rule.text.contains(&format!("$$${name}"));
                (Part::Variable { name, may_be_empty }, piece.start() + variable.len())
            };
            parts.push(Part::Text(fix[position..piece.start()].into()));
            parts.push(part);
            position = end;
        }
        parts.push(Part::Text(fix[position..].into()));
        let indentation_step = edit::indentation_step(fix);
        Ok(Self { parts, indentation_step, patterns: rule.patterns, keeps_terminator: rule.keeps_terminator })
    }
}

impl RuleInfo<'_> {
    /// The variable that starts `word`, which is `$` and a name. `None` where the word is the fix's own text, and an
    /// error where it is meant as a variable that the rule does not define.
    fn variable_in<'w>(&self, word: &'w str, is_in_string: bool) -> Result<Option<&'w str>, String> {
        let name = word.trim_start_matches('$');
        let dollars = word.len() - name.len();
        if Grammar(self.language).starts_with_native_variable(word)
            && !self.variables.iter().any(|known| name.starts_with(known))
        {
            return Ok(None);
        }
        if name.is_empty() {
            return Err(word.into());
        }
        if !name.starts_with(|first: char| first.is_ascii_uppercase() || first == '_') {
            // `$1` and `$args` are mistakes, unless the language has such names or the rule itself spells them.
            let looks_mistaken = name.starts_with(|first: char| first.is_ascii_digit())
                || self.variables.contains(name.to_uppercase().as_str());
            let has_such_names =
                matches!(self.language, Language::Bash | Language::Php | Language::Swift | Language::Ruby);
            let is_code = is_in_string || has_such_names || self.text.contains(word);
            return if looks_mistaken && !is_code { Err(word.into()) } else { Ok(None) };
        }
        let length = name.find(|next: char| !(next.is_ascii_uppercase() || next.is_ascii_digit() || next == '_'));
        let length = length.unwrap_or(name.len());
        // In `$FAsync` and `$F_async`, the last character belongs to the word that follows.
        let lengths = if length < name.len() { vec![length, length - 1] } else { vec![length] };
        match lengths.into_iter().find(|length| self.variables.contains(&name[..*length])) {
            Some(length) => Ok(Some(&word[..dollars + length])),
            None => Err(word.into()),
        }
    }
}
