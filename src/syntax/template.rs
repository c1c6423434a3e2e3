//! The fix of a syntax rule. ast-grep's own rewriting knows only spaces, and re-indents the inside of strings.

use std::collections::HashSet;
use std::ops::Range;

use ast_grep_core::matcher::{MatcherExt, PatternNode};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Matcher, NodeMatch, Pattern};

use super::edit::{self, Edit, EditBuilder, Harm};
use super::grammar::Grammar;
use super::grouping::Moved;
use super::{Language, Node, Tree, grouping, is_inside_literal, readings};
use crate::text;

pub(super) type Found<'a> = NodeMatch<'a, StrDoc<Language>>;

pub(super) struct Template {
    parts: Vec<Part>,
    /// How many spaces make one level of its indentation.
    step: usize,
    /// The patterns that a match as a whole may have matched.
    patterns: Vec<Pattern>,
    /// Whether those were written without a `;`, so that a statement keeps its own.
    keeps_terminator: bool,
}

enum Part {
    Text(String),
    /// With the spaces that start the next line. `None` where that line is blank or inside a string.
    LineBreak(Option<usize>),
    Variable {
        name: String,
        may_be_empty: bool,
    },
}

/// What a template has to know of its rule.
pub(super) struct Scope<'a> {
    pub language: Language,
    pub variables: HashSet<&'a str>,
    /// The whole rule, as text.
    pub rule: &'a str,
    pub patterns: Vec<Pattern>,
    pub keeps_terminator: bool,
}

impl Template {
    /// The error is a variable that the rule does not define.
    pub fn new(fix: &str, scope: Scope<'_>) -> Result<Self, String> {
        text::static_regex!(PIECE, r"\r?\n *|\${1,3}\w+|\$\$\$");
        // Its variables keep their length, so that offsets in the tree are offsets in the fix.
        let tree = Tree::parse(&fix.replace('$', "_"), scope.language).ok();
        let is_literal = |offset| tree.as_ref().is_some_and(|tree| is_inside_literal(&tree.root(), offset));
        let (mut parts, mut done) = (Vec::new(), 0);
        for piece in PIECE.find_iter(fix) {
            let (part, end) = if let Some((_, spaces)) = piece.as_str().split_once('\n') {
                let line_start = piece.end() - spaces.len();
                let is_blank = fix[piece.end()..].starts_with(['\r', '\n']);
                if is_literal(line_start) || is_blank {
                    (Part::LineBreak(None), line_start)
                } else {
                    (Part::LineBreak(Some(spaces.len())), piece.end())
                }
            } else {
                let Some(variable) = scope.variable_in(piece.as_str(), is_literal(piece.start()))? else { continue };
                let name = variable.trim_start_matches('$').to_owned();
                let may_be_empty = scope.rule.contains(&format!("$$${name}"));
                (Part::Variable { name, may_be_empty }, piece.start() + variable.len())
            };
            parts.extend([Part::Text(fix[done..piece.start()].into()), part]);
            done = end;
        }
        parts.push(Part::Text(fix[done..].into()));
        let step = edit::indentation_step(fix);
        Ok(Self { parts, step, patterns: scope.patterns, keeps_terminator: scope.keeps_terminator })
    }

    /// `widened` is what the rule's `expandStart` and `expandEnd` make of the match, if it has them.
    pub fn edit(&self, found: &Found<'_>, source: &str, widened: Option<Range<usize>>) -> Result<Edit, Harm> {
        let node = found.get_node();
        let pattern = self.patterns.iter().find(|pattern| pattern.match_node(node.clone()).is_some());
        let (mut edit, moved_nodes) = self.replacement(found, source)?;
        if edit.text.trim().is_empty() {
            edit.span = widened.unwrap_or_else(|| spelt_part(node, pattern, source, true));
            return Ok(edit);
        }
        edit.span = widened.unwrap_or_else(|| spelt_part(node, pattern, source, false));
        let (old, following) = (&source[edit.span.clone()], &source[edit.span.end..]);
        if self.keeps_terminator && old.ends_with(';') && !edit.text.trim_end().ends_with([';', '}']) {
            edit.span.end -= 1;
        } else if [';', ',']
            .iter()
            .any(|&end| edit.text.ends_with(end) && following.starts_with(end) && !old.ends_with(end))
        {
            edit.span.end += 1;
        }
        match dropped(found, pattern, &edit) {
            Some(lost) => Err(Harm::Drops(lost)),
            None if grouping::is_regrouped(node, source, &edit, &moved_nodes) => Err(Harm::Regroups),
            None => Ok(edit),
        }
    }

    /// With each single node that is copied.
    fn replacement<'a>(&self, found: &Found<'a>, source: &str) -> Result<(Edit, Vec<Moved<'a>>), Harm> {
        let (variables, start) = (found.get_env(), found.range().start);
        let mut builder = EditBuilder::new(source, found.range());
        let indentation = |spaces| edit::indented_like(source, edit::indentation_at(source, start), spaces, self.step);
        let (mut spaces, mut moved_nodes, mut skips_comma) = (0, Vec::new(), false);
        for (index, part) in self.parts.iter().enumerate() {
            match part {
                Part::Text(text) if std::mem::take(&mut skips_comma) => {
                    builder.write(text.strip_prefix(',').map_or(text, str::trim_start))
                }
                Part::Text(text) => builder.write(text),
                Part::LineBreak(next) => {
                    builder.break_line();
                    builder.write(&next.map(indentation).unwrap_or_default());
                    spaces = next.unwrap_or_default();
                }
                Part::Variable { name, may_be_empty } => {
                    if let Some(mut nodes) = captured(found, name) {
                        // The fix's own comma takes the place of the one that ends a list.
                        if nodes.1.text() == "," && self.is_before_comma(index) {
                            nodes.1 = nodes.1.prev().unwrap_or(nodes.1);
                        }
                        let piece = self.with_layout(index, &nodes, source);
                        let (is_one_node, known) = (piece == nodes.0.range(), builder.length());
                        copy_indented(&mut builder, found, source, piece, || indentation(spaces));
                        moved_nodes.extend(is_one_node.then_some((known..builder.length(), nodes.0)));
                    } else if let Some(bytes) = variables.get_transformed(name) {
                        let text = String::from_utf8_lossy(bytes);
                        write_transformed(&mut builder, found, source, &text, || indentation(spaces))?;
                    } else if !may_be_empty {
                        return Err(Harm::Unbound(name.clone()));
                    } else {
                        skips_comma = self.needs_no_comma(index);
                    }
                }
            }
        }
        Ok((builder.finish(), moved_nodes))
    }

    fn is_before_comma(&self, index: usize) -> bool {
        matches!(&self.parts[index + 1], Part::Text(next) if next.starts_with(','))
    }

    /// Whether an empty list at this place takes the comma after it along. That of `($$$A, b)` may make a tuple.
    fn needs_no_comma(&self, index: usize) -> bool {
        text::static_regex!(OPENING, r"(?:[A-Za-z0-9_!>]\(|[\[{,]) *$");
        matches!(&self.parts[index - 1], Part::Text(before) if OPENING.is_match(before))
    }

    /// The bytes of a variable's nodes. Between the same brackets as before, a block of lines keeps the breaks around it.
    fn with_layout(&self, index: usize, (first, last): &(Node<'_>, Node<'_>), source: &str) -> Range<usize> {
        let (start, end) = (first.range().start, last.range().end);
        let (before, after) = (source[..start].trim_end(), source[end..].trim_start());
        let wide = before.len()..source.len() - after.len();
        let (Part::Text(opening), Part::Text(closing)) = (&self.parts[index - 1], &self.parts[index + 1]) else {
            return start..end;
        };
        let stays_between = |(open, close): (char, char)| {
            opening.ends_with(open) && before.ends_with(open) && closing.starts_with(close) && after.starts_with(close)
        };
        if source[start..wide.end].contains('\n') && [('(', ')'), ('[', ']'), ('{', '}')].into_iter().any(stays_between)
        {
            wide
        } else if is_comment(last) && !closing.is_empty() {
            // What follows a comment on its line would become part of it.
            start..wide.end
        } else {
            start..end
        }
    }
}

impl Scope<'_> {
    /// The variable that starts `word`, which is `$` and a name. `None` where the word is the fix's own text.
    fn variable_in<'w>(&self, word: &'w str, is_in_string: bool) -> Result<Option<&'w str>, String> {
        let name = word.trim_start_matches('$');
        let sigils = word.len() - name.len();
        if Grammar(self.language).is_code(word) && !self.variables.iter().any(|known| name.starts_with(known)) {
            return Ok(None);
        }
        if name.is_empty() {
            return Err(word.into());
        }
        if !name.starts_with(|first: char| first.is_ascii_uppercase() || first == '_') {
            // `$1` and `$args` are slips, unless the language has such names or the rule itself spells them.
            let is_slip = name.starts_with(|first: char| first.is_ascii_digit())
                || self.variables.contains(name.to_uppercase().as_str());
            let has_such_names =
                matches!(self.language, Language::Bash | Language::Php | Language::Swift | Language::Ruby);
            let is_code = is_in_string || has_such_names || self.rule.contains(word);
            return if is_slip && !is_code { Err(word.into()) } else { Ok(None) };
        }
        let length = name.find(|next: char| !(next.is_ascii_uppercase() || next.is_ascii_digit() || next == '_'));
        let length = length.unwrap_or(name.len());
        // In `$FAsync` and `$F_async`, the last character belongs to the word that follows.
        let lengths = if length < name.len() { vec![length, length - 1] } else { vec![length] };
        match lengths.into_iter().find(|length| self.variables.contains(&name[..*length])) {
            Some(length) => Ok(Some(&word[..sigils + length])),
            None => Err(word.into()),
        }
    }
}

/// The first and the last node that a variable stands for.
fn captured<'a>(found: &Found<'a>, name: &str) -> Option<(Node<'a>, Node<'a>)> {
    let variables = found.get_env();
    let nodes =
        variables.get_match(name).map_or_else(|| variables.get_multiple_matches(name), |node| vec![node.clone()]);
    Some((nodes.first()?.clone(), nodes.last()?.clone()))
}

/// Copies code to a line of another indentation. Lines that start inside a string or a comment stay as they are.
fn copy_indented(
    builder: &mut EditBuilder<'_>,
    found: &Found<'_>,
    source: &str,
    piece: Range<usize>,
    indentation: impl Fn() -> String,
) {
    let mut done = piece.start;
    if source[piece.clone()].contains('\n') {
        let (old, new) = (edit::indentation_at(source, piece.start), indentation());
        let root = found.get_node().root().root();
        for (offset, _) in source[piece.clone()].match_indices('\n').filter(|_| old != new) {
            let line_start = piece.start + offset + 1;
            let line = &source[line_start..piece.end];
            if line.starts_with(old) && !line.starts_with(['\r', '\n']) && !is_inside_literal(&root, line_start) {
                builder.copy(done..line_start);
                builder.write(&new);
                done = line_start + old.len();
            }
        }
    }
    builder.copy(done..piece.end);
}

/// ast-grep has taken the spaces of the match's line off each line of a transformed text, inside strings too.
fn write_transformed(
    builder: &mut EditBuilder<'_>,
    found: &Found<'_>,
    source: &str,
    text: &str,
    indentation: impl Fn() -> String,
) -> Result<(), Harm> {
    if !text.contains('\n') {
        builder.write(text);
        return Ok(());
    }
    let (node, start) = (found.get_node(), found.range().start);
    let (old, new) = (edit::indentation_at(source, start), indentation());
    let has_literal = || node.text().match_indices('\n').any(|(offset, _)| is_inside_literal(node, start + offset + 1));
    if !(old.is_empty() && new.is_empty()) && has_literal() {
        return Err(Harm::Reindents);
    }
    builder.write(&text.replace(&format!("\n{}", old.trim_start_matches(' ')), &format!("\n{new}")));
    Ok(())
}

/// A node may go on after its pattern ends, as with an `else`. That part stays, unless it is a deleted statement's `;`.
fn spelt_part(node: &Node<'_>, pattern: Option<&Pattern>, source: &str, is_deleted: bool) -> Range<usize> {
    let whole = node.range();
    let length = pattern.and_then(|pattern| pattern.get_match_len(node.clone()));
    match length.map(|length| whole.start + length) {
        Some(end) if !(is_deleted && source[end..whole.end].trim() == ";") => whole.start..end,
        _ => whole,
    }
}

/// Matching passes over comments and keywords such as `async`. Returns the first of them that `edit` would lose.
fn dropped(found: &Found<'_>, pattern: Option<&Pattern>, edit: &Edit) -> Option<String> {
    let names = found.get_env().get_matched_variables().filter_map(|variable| match variable {
        MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name) => Some(name),
        _ => None,
    });
    // ast-grep keeps nodes of its own under names in lower case.
    let captures = names.filter(|name| *name == name.to_uppercase()).filter_map(|name| captured(found, &name));
    let captures: Vec<_> = captures.map(|(first, last)| first.range().start..last.range().end).collect();
    let is_wildcard = |node: &PatternNode| {
        matches!(node, PatternNode::MetaVar { meta_var: MetaVariable::Multiple | MetaVariable::Dropped(_) })
    };
    // Only a pattern that names all that it matches tells which tokens it has passed over.
    let names_all = pattern.is_some_and(|pattern| !readings::nodes(pattern).any(is_wildcard));
    let is_spelt = |text: &str| pattern.is_some_and(|pattern| readings::tokens(pattern).any(|token| token == text));

    let mut pending: Vec<_> = found.children().filter(|_| !is_comment(found)).collect();
    while let Some(node) = pending.pop() {
        let (span, text) = (node.range(), node.text());
        if span.start >= edit.span.end || captures.iter().any(|held| held.start <= span.start && span.end <= held.end) {
            continue;
        }
        let counts = is_comment(&node) || (names_all && node.is_leaf() && !matches!(text.trim(), "" | "," | ";"));
        if !counts {
            pending.extend(node.children());
        } else if !is_spelt(&text) && !edit.text.contains(text.trim()) {
            return Some(text.into_owned());
        }
    }
    None
}

fn is_comment(node: &Node<'_>) -> bool {
    node.kind().contains("comment")
}
