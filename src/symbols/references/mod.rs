//! Tells which uses of a name refer to one definition of it.
//!
//! `modules.rs` has the rules of Rust, TypeScript, JavaScript, Python and Go. Those of Java, Kotlin, C# and Ruby are in
//! `namespaces.rs` for types and top-level names, and in `members.rs` for members.

mod aliases;
mod members;
mod modules;
mod namesakes;
mod namespaces;

use std::cmp::Reverse;
use std::sync::OnceLock;

pub use aliases::other_word;
use namesakes::Namesakes;

use super::file::{FileId, IndexedFile};
use super::index::{DefinitionSite, SymbolIndex};
use super::words::is_distinctive;
use crate::syntax::{self, DefinitionKind, Family, Language};

/// Finds the references to one definition.
pub struct ReferenceFinder<'a> {
    index: &'a SymbolIndex,
    site: DefinitionSite<'a>,
    /// Whether `site` is a type that stands in for its constructor, so that only the places that make one count.
    wants_constructions: bool,
    namesakes: Namesakes<'a>,
    /// The owner's name, and those of the types that may inherit the member.
    holders: OnceLock<Vec<String>>,
    /// Whether a C# project imports the definition's namespace into all its files.
    is_used_globally: OnceLock<bool>,
}

/// A use of a name that refers to the definition, or may.
pub struct Reference {
    /// Where the name starts in its file.
    pub offset: usize,
    pub confidence: Confidence,
    /// Whether it stands in an import statement.
    pub is_import: bool,
}

/// How sure it is that a use refers to the definition. The surer sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// An import, a qualifier or a name that nothing else has ties it to the definition.
    Certain,
    /// Only a type checker could tell.
    Possible,
}

impl Confidence {
    /// `Certain` where the condition holds, and otherwise `Possible`.
    pub fn certain_if(condition: bool) -> Self {
        if condition { Self::Certain } else { Self::Possible }
    }
}

impl<'a> ReferenceFinder<'a> {
    /// Parses nothing yet. The references of a constructor are the places that make a value of its type.
    pub fn new(index: &'a SymbolIndex, site: DefinitionSite<'a>) -> Self {
        let around = index.files[site.file].outline().around(site.definition.name_start);
        let its_type = around.filter(|it| it.kind == DefinitionKind::Type).last();
        match its_type.filter(|_| site.definition.is_constructor()) {
            Some(definition) => {
                Self { wants_constructions: true, ..Self::exact(index, DefinitionSite { definition, ..site }) }
            }
            None => Self::exact(index, site),
        }
    }

    /// Like `new`, but seeks other definitions of the name only in the files of `namesakes`.
    pub fn among(index: &'a SymbolIndex, site: DefinitionSite<'a>, namesakes: Vec<DefinitionSite<'a>>) -> Self {
        let mut finder = Self::new(index, site);
        if !finder.wants_constructions {
            finder.namesakes.narrow_to(namesakes.iter().map(|other| other.file).collect());
        }
        finder
    }

    /// A finder for the uses of the definition's own name.
    pub(super) fn exact(index: &'a SymbolIndex, site: DefinitionSite<'a>) -> Self {
        Self {
            index,
            site,
            wants_constructions: false,
            namesakes: Namesakes::new(index, site),
            holders: OnceLock::new(),
            is_used_globally: OnceLock::new(),
        }
    }

    /// The files that may have a reference, found without parsing them. The likeliest come first.
    pub fn candidate_files(&self) -> Vec<FileId> {
        let (files, home) = (&self.index.files, self.defining_file());
        let accessors = self.accessor_names();
        let other = other_word(home, self.site.definition);
        let has_name = |file: &IndexedFile| self.spellings(file, &accessors).chain(other).any(|it| file.has_word(it));
        let is_candidate = |file: &IndexedFile| file.family == home.family && has_name(file) && self.may_refer(file);
        let mut candidates: Vec<_> = (0..files.len()).filter(|&id| is_candidate(&files[id])).collect();
        let holder = self.site.definition.owner.as_deref().unwrap_or(home.module_name());
        candidates.sort_by_cached_key(|&id| Reverse((files[id].has_word(holder), files[id].nearness(home))));
        candidates
    }

    /// The references in one file, in order. A use that is certainly of something else is left out.
    pub fn references_in(&self, id: FileId) -> Vec<Reference> {
        let file = &self.index.files[id];
        if file.family != self.defining_file().family || !self.may_refer(file) {
            return Vec::new();
        }
        let reference = |offset: usize| {
            Some(Reference {
                offset,
                confidence: self.confidence_at(id, offset)?,
                is_import: file.is_in_import(offset),
            })
        };
        let accessors = self.accessor_names();
        let mut uses: Vec<_> = self.spellings(file, &accessors).flat_map(|name| file.uses_of(name)).collect();
        uses.sort_unstable();
        uses.retain(|&offset| !self.wants_constructions || is_construction(file, offset));
        let mut references: Vec<_> = uses.into_iter().filter_map(reference).collect();
        let aliases = aliases::in_file(file, self.defining_file(), self.site.definition);
        let offsets = aliases.into_iter().flat_map(|alias| file.uses_of(alias)).filter(|it| !file.is_in_import(*it));
        references.extend(offsets.map(|offset| Reference {
            offset,
            confidence: Confidence::Possible,
            is_import: false,
        }));
        references.sort_by_key(|reference| reference.offset);
        references
    }

    /// Judges the use of the name at `offset`. `None` where it is certainly something else.
    pub(super) fn confidence_at(&self, id: FileId, offset: usize) -> Option<Confidence> {
        let file = &self.index.files[id];
        match (file.family?.has_namespaces(), self.site.definition.owner.as_deref()) {
            (true, Some(owner)) if !self.is_ruby_constant() => self.class_member_use(id, offset, owner),
            (true, _) => self.namespaced_use(id, offset),
            (false, Some(owner)) => self.member_use(file, offset, owner),
            (false, None) => self.top_level_use(id, offset),
        }
    }

    /// Whether a file of the definition's family is worth parsing.
    fn may_refer(&self, file: &IndexedFile) -> bool {
        let definition = self.site.definition;
        let has_namespaces = file.family.is_some_and(Family::has_namespaces);
        let Some(owner) = definition.owner.as_deref().filter(|_| !self.is_ruby_constant()) else {
            return if has_namespaces { self.may_reach_namespace(file) } else { self.may_reach_module(file) };
        };
        if file.has_word(owner) || is_distinctive(&definition.name) {
            return true;
        }
        let holders = || self.holders.get_or_init(|| self.index.with_likely_heirs(file.family, owner));
        file.path == self.defining_file().path
            || definition.receiver.is_some()
            || holders().iter().any(|holder| file.has_word(holder))
            || (has_namespaces && self.namesakes.is_empty())
    }

    /// The names by which a file can use the definition. `accessors` are those of the JVM's other language.
    fn spellings<'s>(&'s self, file: &IndexedFile, accessors: &'s [String]) -> impl Iterator<Item = &'s str> {
        let is_other_language = !accessors.is_empty() && is_kotlin(file) != is_kotlin(self.defining_file());
        let accessors = if is_other_language { accessors } else { &[] };
        std::iter::once(&self.site.definition.name).chain(accessors).map(String::as_str)
    }

    /// What Java calls a Kotlin property, `getSize` and `setSize`, or what Kotlin calls such a Java method, `size`.
    fn accessor_names(&self) -> Vec<String> {
        let (home, definition) = (self.defining_file(), self.site.definition);
        let name = definition.name.as_str();
        if home.family != Some(Family::Jvm) || !name.is_ascii() || name.is_empty() {
            return Vec::new();
        }
        if is_kotlin(home) && definition.kind == DefinitionKind::Field {
            return ["get", "set"].map(|verb| format!("{verb}{}{}", name[..1].to_uppercase(), &name[1..])).into();
        }
        let property = name.strip_prefix("get").or_else(|| name.strip_prefix("set"));
        let property = property.filter(|property| !is_kotlin(home) && property.starts_with(char::is_uppercase));
        property.map(|property| format!("{}{}", property[..1].to_lowercase(), &property[1..])).into_iter().collect()
    }

    /// The file that holds the definition.
    fn defining_file(&self) -> &'a IndexedFile {
        &self.index.files[self.site.file]
    }

    /// Whether it is a Ruby class, module or constant. These are found by nesting, and not through a receiver.
    fn is_ruby_constant(&self) -> bool {
        self.defining_file().family == Some(Family::Ruby)
            && matches!(self.site.definition.kind, DefinitionKind::Type | DefinitionKind::Value)
    }
}

/// Whether a file is written in Kotlin.
fn is_kotlin(file: &IndexedFile) -> bool {
    syntax::language_of(&file.path) == Some(Language::Kotlin)
}

/// Whether the type's name at `offset` makes a value: `new Store`, `Store(`, `Store.new` or `Store::new`.
fn is_construction(file: &IndexedFile, offset: usize) -> bool {
    let after = &file.text()[offset + file.name_at(offset).map_or(0, str::len)..];
    let before = file.text()[..offset].trim_end_matches(|it: char| it.is_alphanumeric() || it == '.');
    before.ends_with("new ") || ["(", ".new", "::new"].iter().any(|start| after.starts_with(start))
}
