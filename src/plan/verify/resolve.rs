//! Which definition a step means, and which uses of its name are uses of it. There is no type checker here, so a use
//! is certain only where an import, a qualifier or a name that nothing else has ties it to the definition.

use super::Walk;
use crate::plan::intent::{Action, Symbol, is_distinctive};
use crate::plan::source::{Defined, File, Source, mentions, occurrences, words};
use crate::syntax::{DefinitionKind, Family};
use crate::text::static_regex;

/// A definition, and the others of its name in its language.
pub(super) struct Target<'a> {
    pub defined: Defined<'a>,
    rivals: Vec<Defined<'a>>,
}

pub(super) struct Use {
    pub offset: usize,
    pub is_certain: bool,
    pub is_import: bool,
}

/// `None` unless the step's words leave one definition.
pub(super) fn target<'a>(walk: &Walk<'a>, step: usize, symbol: &Symbol, action: &Action) -> Option<Target<'a>> {
    let source = walk.ground.source;
    let is_constructor = matches!(symbol.name.as_str(), "__init__" | "constructor");
    let (name, owner) = match &symbol.owner {
        Some(owner) if is_constructor => (owner, None),
        owner => (&symbol.name, owner.as_deref().filter(|owner| !matches!(*owner, "self" | "this" | "Self"))),
    };
    let all = source.definitions(name, None);
    let is_owned = |found: &Defined<'_>| {
        owner.is_none_or(|owner| {
            found
                .definition
                .owner
                .as_deref()
                .map_or_else(|| module_of(&source.files[found.file]) == owner, |own| own == owner)
        })
    };
    let mut meant: Vec<_> = all.iter().copied().filter(is_owned).collect();
    if let Some(path) = &action.file {
        let stated = walk.tree.ever_named(path);
        meant.retain(|found| stated.contains(&found.file));
    }
    if meant.len() > 1 {
        meant.retain(|found| walk.scopes[step].files.contains(&found.file));
    }
    meant.dedup_by_key(|found| (found.file, found.definition.owner.clone()));
    let [defined] = meant[..] else { return None };
    Some(Target::among(source, defined, all))
}

impl<'a> Target<'a> {
    pub fn among(source: &Source, defined: Defined<'a>, mut all: Vec<Defined<'a>>) -> Self {
        all.retain(|other| {
            let is_same = other.file == defined.file && other.definition.owner == defined.definition.owner;
            !is_same
                && source.files[other.file].family == source.files[defined.file].family
                && other.definition.owner.is_some() == defined.definition.owner.is_some()
        });
        Self { defined, rivals: all }
    }

    pub fn uses_in(&self, source: &Source, index: usize) -> Vec<Use> {
        let (file, name) = (&source.files[index], &self.defined.definition.name);
        let text = file.text.as_str();
        let owner = self.defined.definition.owner.as_deref();
        let may_use = file.family == source.files[self.defined.file].family
            && (owner.is_none_or(|owner| file.has_word(owner)) || is_distinctive(name));
        if !may_use {
            return Vec::new();
        }
        let outline = file.outline();
        let in_code = occurrences(text, name)
            .filter(|offset| outline.names.binary_search_by_key(offset, |span| span.start).is_ok());
        let judge = |offset: usize| {
            let is_import = outline.imports.iter().any(|import| import.contains(&offset));
            let is_certain = match owner {
                Some(owner) => self.is_member_use(file, offset, owner),
                None => self.is_free_use(source, index, offset, is_import),
            };
            Some(Use { offset, is_certain: is_certain?, is_import })
        };
        in_code.filter_map(judge).collect()
    }

    /// `None` where it is certainly something else.
    fn is_member_use(&self, file: &File, offset: usize, owner: &str) -> Option<bool> {
        let (text, definition) = (file.text.as_str(), self.defined.definition);
        let (receiver, is_dotted) = qualifier(text, offset)?;
        let is_called = text[offset + definition.name.len()..].trim_start().starts_with(['(', '<', ':']);
        match receiver {
            _ if is_dotted
                && file.family == Some(Family::Rust)
                && is_called != (definition.kind == DefinitionKind::Function) =>
            {
                None
            }
            _ if receiver == owner => {
                Some(!self.rivals.iter().any(|rival| rival.definition.owner.as_deref() == Some(owner)))
            }
            "self" | "this" | "Self" => {
                file.outline().around(offset).any(|around| around.owner.as_deref() == Some(owner)).then_some(true)
            }
            _ if !is_dotted => None,
            _ if has_type(text, receiver, owner) => Some(true),
            _ => Some(
                self.rivals.is_empty()
                    && is_distinctive(&definition.name)
                    && (file.has_word(owner) || definition.kind == DefinitionKind::Function),
            ),
        }
    }

    fn is_free_use(&self, source: &Source, index: usize, offset: usize, is_import: bool) -> Option<bool> {
        let (file, home, definition) =
            (&source.files[index], &source.files[self.defined.file], self.defined.definition);
        let (text, name) = (file.text.as_str(), &definition.name);
        let imports = || file.outline().imports.iter().map(|span| &text[span.clone()]);
        let leads_home = |path: &str| self.is_reached_by(source, file, path);
        if let Some((qualifier, _)) = qualifier(text, offset).filter(|_| !is_import) {
            let is_module = qualifier == module_of(home)
                && (file.family == Some(Family::Rust) || imports().any(|import| mentions(import, qualifier)));
            let is_alias = || {
                imports().any(|import| {
                    mentions(import, qualifier) && !import.contains('{') && names_module(import, module_of(home))
                })
            };
            let is_path = file.family == Some(Family::Rust) && text[..offset].ends_with("::");
            return (((is_module || is_alias()) && self.is_nearest(source, file))
                || (is_path && leads_home(qualifier)))
            .then_some(true);
        }
        if self.rivals.iter().any(|rival| rival.file == index) {
            return None;
        }
        let after = text[offset + name.len()..].trim_start();
        // A bare name may be a local variable or a key; a call is not.
        let is_plain = definition.kind != DefinitionKind::Function
            || is_import
            || after.starts_with(['(', '<', '!'])
            || text[..offset].ends_with('<');
        let is_visible = match file.family? {
            _ if index == self.defined.file => true,
            Family::Go => folder_of(&file.path) == folder_of(&home.path),
            _ => imports().any(|import| brings_in(import, name) && leads_home(import)),
        };
        is_visible.then_some(is_plain)
    }

    /// Whether an import or a path names the definition's module, or else can lead to nothing but it.
    fn is_reached_by(&self, source: &Source, file: &File, path: &str) -> bool {
        static_regex!(LOCAL, r#"\b(?:crate|super|self)\b|["'](?:\.|@/|~/)|^from \."#);
        let home = &source.files[self.defined.file];
        let is_own_package = home
            .path
            .split('/')
            .any(|folder| folder != "src" && (names_module(path, folder) || mentions(path, &folder.replace('-', "_"))));
        let package = |file: &'_ File| file.path.rsplit_once("/src/").map(|(package, _)| package.to_owned());
        let is_local = is_own_package || (LOCAL.is_match(path) && package(file) == package(home));
        let names_a_rival = self.rivals.iter().any(|rival| names_module(path, module_of(&source.files[rival.file])));
        match names_module(path, module_of(home)) {
            true => !names_a_rival || self.is_nearest(source, file),
            false => is_local && self.rivals.is_empty(),
        }
    }

    /// Of modules with one name, a file most likely means the closest.
    fn is_nearest(&self, source: &Source, file: &File) -> bool {
        let home = &source.files[self.defined.file];
        let shared = |other: &File| {
            other.path.split('/').zip(file.path.split('/')).take_while(|(one, other)| one == other).count()
        };
        let mut namesakes = self
            .rivals
            .iter()
            .map(|rival| &source.files[rival.file])
            .filter(|other| module_of(other) == module_of(home));
        namesakes.all(|other| shared(other) < shared(home))
    }
}

/// The word before the `.` or `::` that leads to `offset`, which is empty after a bracket, and whether it is a dot.
pub(super) fn qualifier(text: &str, offset: usize) -> Option<(&str, bool)> {
    let before = text[..offset].trim_end();
    let (before, is_dotted) = before
        .strip_suffix("::")
        .map(|before| (before, false))
        .or(before.strip_suffix('.').map(|before| (before, true)))?;
    // A range or a spread.
    let before = Some(before).filter(|before| !before.ends_with('.'))?.trim_end().trim_end_matches(['?', '!']);
    let start = before.trim_end_matches(|character: char| character.is_alphanumeric() || character == '_').len();
    Some((&before[start..], is_dotted))
}

/// Whether the file declares `variable` as a `kind`, or makes it one.
pub(super) fn has_type(text: &str, variable: &str, kind: &str) -> bool {
    static_regex!(
        BINDS,
        r"^(?:\??: ?| :?= | )(?:&(?:'\w+ )?|mut |\*|new |(?:Option|Optional|Arc|Rc|Box)[<\[]|[a-z_]+(?:\.|::))*(\w+)(\[)?"
    );
    let is_bound = |offset: usize| {
        BINDS
            .captures(&text[offset + variable.len()..])
            .is_some_and(|found| &found[1] == kind && found.get(2).is_none())
    };
    !variable.is_empty() && occurrences(text, variable).any(is_bound)
}

/// The name has to stand outside the quoted path.
fn brings_in(import: &str, name: &str) -> bool {
    import.split(['"', '\'']).step_by(2).any(|code| mentions(code, name))
        || (import.contains('*') && !import.contains(" as "))
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The name that other files know this one by.
fn module_of(file: &File) -> &str {
    let mut parts = file.path.rsplit('/');
    let stem = parts.next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let is_its_folder = file.family == Some(Family::Go) || matches!(stem, "mod" | "lib" | "index" | "__init__");
    if is_its_folder { parts.find(|folder| *folder != "src").unwrap_or(stem) } else { stem }
}

fn names_module(import: &str, module: &str) -> bool {
    let whole = import.split(|character: char| !character.is_alphanumeric() && !"_-".contains(character));
    whole.into_iter().any(|word| word == module)
        || words(import).any(|word| module.contains('-') && word == module.replace('-', "_"))
}
