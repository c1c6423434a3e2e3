//! The canonical form of a file: its syntax tree as text, without the layout and the order that mean nothing.

use std::collections::BTreeSet;

use super::imports::{self, Import};
use super::layout::{self, Layout, SEPARATOR};
use super::order::{self, Role, Unit};
use crate::domain::LineRange;
use crate::syntax::{Language, Node, Tree};
use crate::text::Lines;

/// The deepest tree that is walked. A deeper one could overflow the stack.
const MAX_DEPTH: usize = 150;

/// A file that parses cleanly.
pub(super) struct Form {
    pub language: Language,
    /// Equal for two texts only if they mean the same.
    pub canonical: String,
    /// The functions and types whose order means nothing.
    pub declarations: Vec<Declaration>,
    /// The imports, and their lines. One inside a block binds nothing here.
    pub imports: Vec<(Import, LineRange)>,
    /// The names that occur outside its imports.
    pub names: BTreeSet<String>,
    /// Those that it may bind by other means than `declarations` and `imports`, as it does variables and classes.
    pub outer_names: BTreeSet<String>,
    /// For each line, how deep in the tree its first token is. It is 0 where no token starts.
    pub depths: Vec<usize>,
}

/// A function or a type, with the comments and attributes above it.
pub(super) struct Declaration {
    pub name: String,
    pub lines: LineRange,
    pub canonical: String,
    /// Whether it is directly in the file.
    pub is_outermost: bool,
    /// Whether it is that, and a function.
    pub is_free_function: bool,
    /// The names that occur in it, if it is a free function.
    pub names: BTreeSet<String>,
}

/// Walks a tree in the order of its text.
struct Walker<'a> {
    text: &'a Lines,
    layout: Layout<'a>,
    form: Form,
    /// The names that have been met, outside imports.
    names: Vec<String>,
}

impl Form {
    /// `None` if the text has a syntax error, or is in a language whose layout is not understood.
    pub fn of(text: &Lines, language: Language) -> Option<Self> {
        let layout = Layout::new(text.as_str(), language)?;
        let tree = Tree::parse(text.as_str(), language).ok()?;
        let form = Self {
            language,
            canonical: String::new(),
            declarations: Vec::new(),
            imports: Vec::new(),
            names: BTreeSet::new(),
            outer_names: BTreeSet::new(),
            depths: vec![0; text.count() as usize + 2],
        };
        let mut walker = Walker { text, layout, form, names: Vec::new() };
        let mut canonical = String::new();
        walker.write(&tree.root(), 1, &mut canonical)?;
        canonical.extend(walker.layout.rest().split_ascii_whitespace());
        Some(Self { canonical, names: walker.names.into_iter().collect(), ..walker.form })
    }
}

impl Walker<'_> {
    /// Appends a node's form. `None` if it is unclean.
    fn write(&mut self, node: &Node<'_>, depth: usize, form: &mut String) -> Option<()> {
        if node.is_error() || node.is_missing() || depth > MAX_DEPTH {
            return None;
        }
        let kind = node.kind();
        if depth > 1 && (node.is_leaf() || layout::is_verbatim(&kind) || layout::is_foreign_macro(node)) {
            return self.write_token(node, depth, form);
        }
        form.extend(["(", &kind]);
        form.push(SEPARATOR);
        if order::holds_declarations(&kind) {
            let units = self.units(node, depth)?;
            order::write_sorted(units, self.form.language, form);
        } else {
            for child in node.children() {
                self.layout.is_in_jsx = kind == "jsx_element";
                self.write(&child, depth + 1, form)?;
            }
        }
        form.extend([')', SEPARATOR]);
        Some(())
    }

    /// Appends a token, or a literal that is taken whole.
    fn write_token(&mut self, node: &Node<'_>, depth: usize, form: &mut String) -> Option<()> {
        let mut parts = vec![node.clone()];
        while let Some(part) = parts.pop() {
            if part.is_error() || part.is_missing() {
                return None;
            }
            if matches!(
                &*part.kind(),
                "identifier" | "type_identifier" | "package_identifier" | "shorthand_property_identifier"
            ) {
                self.names.push(part.text().into_owned());
            }
            parts.extend(part.children());
        }
        if let Some(first) = self.form.depths.get_mut(self.text.line_at(node.range().start) as usize)
            && *first == 0
        {
            *first = depth;
        }
        self.layout.write_token(&node.kind(), node.range(), form)
    }

    /// The children of a node that holds declarations, and notes those and the imports.
    fn units<'t>(&mut self, parent: &Node<'t>, depth: usize) -> Option<Vec<Unit<'t>>> {
        let children: Vec<_> = parent.children().filter(|child| !child.text().trim_ascii().is_empty()).collect();
        let mut units = Vec::new();
        for group in children.chunk_by(|node, next| order::belongs_to(node, next, self.text)) {
            let names_before = self.names.len();
            let mut canonical = String::new();
            for node in group {
                self.write(node, depth + 1, &mut canonical)?;
            }
            let (first, node) = (group.first()?, group.last()?.clone());
            let lines = self.text.lines_of(&(first.range().start..node.range().end));
            let import = imports::read(&node, &canonical, group.len() > 1);
            let role = import.map(Role::Import).or_else(|| order::name_of(group).map(Role::Declaration));
            match &role {
                Some(Role::Import(import)) => {
                    self.names.truncate(names_before);
                    let import = if depth == 1 { import } else { &Import::default() };
                    self.form.imports.push((import.clone(), lines));
                }
                Some(Role::Declaration(name)) => {
                    let is_outermost = depth == 1;
                    let is_free_function = is_outermost && order::is_function(&node);
                    let names = self.names[names_before..].iter().filter(|_| is_free_function).cloned().collect();
                    let (name, canonical) = (name.clone(), canonical.clone());
                    self.form.declarations.push(Declaration {
                        name,
                        lines,
                        canonical,
                        is_outermost,
                        is_free_function,
                        names,
                    });
                }
                Some(Role::Fixed) | None if depth == 1 => self.form.outer_names.extend(order::names_bound_by(&node)),
                Some(Role::Fixed) | None => {}
            }
            units.push(Unit { node, canonical, role: role.unwrap_or(Role::Fixed) });
        }
        Some(units)
    }
}
