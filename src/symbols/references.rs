//! Tells which uses of a name refer to one definition of it.

use super::imports::{imports_name, is_relative, names_module};
use super::index::{DefinitionSite, FileId, IndexedFile, SymbolIndex};
use super::receiver::{Qualifier, has_type};
use super::words::{is_distinctive, mentions};
use crate::repo_path::RepoPath;
use crate::syntax::{DefinitionKind, Family};

/// Finds the references to one definition.
pub struct ReferenceFinder<'a> {
    index: &'a SymbolIndex,
    site: DefinitionSite<'a>,
    /// The other definitions that a use of the name could mean.
    namesakes: Vec<DefinitionSite<'a>>,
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
    pub fn new(index: &'a SymbolIndex, site: DefinitionSite<'a>) -> Self {
        Self::among(index, site, index.definitions(&site.definition.name))
    }

    /// Like `new`, for a caller that has found the name's definitions itself. It parses no file.
    pub fn among(index: &'a SymbolIndex, site: DefinitionSite<'a>, mut namesakes: Vec<DefinitionSite<'a>>) -> Self {
        namesakes.retain(|other| {
            let is_same = other.file == site.file && other.definition.owner == site.definition.owner;
            !is_same
                && index.files[other.file].family == index.files[site.file].family
                && other.definition.owner.is_some() == site.definition.owner.is_some()
        });
        Self { index, site, namesakes }
    }

    /// The files that hold the name. No other has a reference.
    pub fn candidate_files(&self) -> Vec<FileId> {
        self.index.files_with_word(&self.site.definition.name)
    }

    /// The references in one file, in order. A use that is certainly of something else is left out.
    pub fn references_in(&self, id: FileId) -> Vec<Reference> {
        let file = &self.index.files[id];
        let name = &self.site.definition.name;
        let owner = self.site.definition.owner.as_deref();
        let may_refer = file.family == self.defining_file().family
            && (owner.is_none_or(|owner| file.has_word(owner)) || is_distinctive(name));
        if !may_refer {
            return Vec::new();
        }
        let reference = |offset: usize| {
            let confidence = match owner {
                Some(owner) => self.member_use(file, offset, owner),
                None => self.top_level_use(id, offset),
            }?;
            Some(Reference { offset, confidence, is_import: is_in_import(file, offset) })
        };
        file.uses_of(name).filter_map(reference).collect()
    }

    /// The file that holds the definition.
    fn defining_file(&self) -> &'a IndexedFile {
        &self.index.files[self.site.file]
    }

    /// Judges a use of a member of the type `owner`. `None` where it is certainly something else.
    fn member_use(&self, file: &IndexedFile, offset: usize, owner: &str) -> Option<Confidence> {
        let definition = self.site.definition;
        let receiver = Qualifier::before(file.text(), offset)?;
        let is_function = definition.kind == DefinitionKind::Function;
        let is_called = file.text()[offset + definition.name.len()..].trim_start().starts_with(['(', '<', ':']);
        // In Rust, a field and a method may share a name.
        if receiver.is_dotted && file.family == Some(Family::Rust) && is_called != is_function {
            return None;
        }
        if receiver.word == owner {
            let is_ambiguous = self.namesakes.iter().any(|other| other.definition.owner.as_deref() == Some(owner));
            return Some(Confidence::certain_if(!is_ambiguous));
        }
        if matches!(receiver.word, "self" | "this" | "Self") {
            let is_in_owner = file.outline().around(offset).any(|around| around.owner.as_deref() == Some(owner));
            return is_in_owner.then_some(Confidence::Certain);
        }
        if !receiver.is_dotted {
            return None;
        }
        let is_unique =
            self.namesakes.is_empty() && is_distinctive(&definition.name) && (file.has_word(owner) || is_function);
        Some(Confidence::certain_if(has_type(file.text(), receiver.word, owner) || is_unique))
    }

    /// Judges a use of a name that is no member of a type. `None` where it is certainly something else.
    fn top_level_use(&self, id: FileId, offset: usize) -> Option<Confidence> {
        let file = &self.index.files[id];
        let definition = self.site.definition;
        let is_import = is_in_import(file, offset);
        if !is_import && let Some(qualifier) = Qualifier::before(file.text(), offset) {
            return self.is_qualified_by(file, qualifier.word, offset).then_some(Confidence::Certain);
        }
        let is_shadowed = self.namesakes.iter().any(|other| other.file == id);
        if is_shadowed || !self.is_visible_in(id) {
            return None;
        }
        // A function's bare name may be a local variable or a key; a call is not.
        let is_unmistakable = definition.kind != DefinitionKind::Function
            || is_import
            || file.text()[offset + definition.name.len()..].trim_start().starts_with(['(', '<', '!'])
            || file.text()[..offset].ends_with('<');
        Some(Confidence::certain_if(is_unmistakable))
    }

    /// Whether `qualifier`, which leads to the name at `offset`, stands for the definition's module.
    fn is_qualified_by(&self, file: &IndexedFile, qualifier: &str, offset: usize) -> bool {
        let module = self.defining_file().module_name();
        let is_rust = file.family == Some(Family::Rust);
        let its_imports = || imports(file).filter(|import| mentions(import, qualifier));
        let is_module = qualifier == module && (is_rust || its_imports().next().is_some());
        let is_alias = || its_imports().any(|import| !import.contains('{') && names_module(import, module));
        let is_path = is_rust && file.text()[..offset].ends_with("::");
        ((is_module || is_alias()) && self.is_nearest_module(file)) || (is_path && self.is_reached_by(file, qualifier))
    }

    /// Whether a file can use the definition by its bare name.
    fn is_visible_in(&self, id: FileId) -> bool {
        let file = &self.index.files[id];
        if id == self.site.file {
            return true;
        }
        if file.family == Some(Family::Go) {
            return RepoPath::new(&file.path).parent() == RepoPath::new(&self.defining_file().path).parent();
        }
        imports(file).any(|import| imports_name(import, &self.site.definition.name) && self.is_reached_by(file, import))
    }

    /// Whether an import or a path names the definition's module, or else can lead to nothing but it.
    fn is_reached_by(&self, file: &IndexedFile, path: &str) -> bool {
        let home = self.defining_file();
        if names_module(path, home.module_name()) {
            let names_another = self.namesake_files().any(|other| names_module(path, other.module_name()));
            return !names_another || self.is_nearest_module(file);
        }
        let names_its_package = home
            .path
            .split('/')
            .any(|folder| folder != "src" && (names_module(path, folder) || mentions(path, &folder.replace('-', "_"))));
        let is_local = names_its_package || (is_relative(path) && package_of(file) == package_of(home));
        is_local && self.namesakes.is_empty()
    }

    /// Whether the definition's module is closer to `file` than any other of its name, and so most likely meant.
    fn is_nearest_module(&self, file: &IndexedFile) -> bool {
        let home = self.defining_file();
        let shared_parts = |other: &IndexedFile| {
            other.path.split('/').zip(file.path.split('/')).take_while(|(one, other)| one == other).count()
        };
        self.namesake_files()
            .filter(|other| other.module_name() == home.module_name())
            .all(|other| shared_parts(other) < shared_parts(home))
    }

    /// The file of each other definition of the name.
    fn namesake_files(&self) -> impl Iterator<Item = &IndexedFile> {
        self.namesakes.iter().map(|other| &self.index.files[other.file])
    }
}

/// The text of each import statement of a file.
fn imports(file: &IndexedFile) -> impl Iterator<Item = &str> {
    file.outline().imports.iter().map(|span| &file.text()[span.clone()])
}

/// Whether an offset lies in an import statement.
fn is_in_import(file: &IndexedFile, offset: usize) -> bool {
    file.outline().imports.iter().any(|import| import.contains(&offset))
}

/// The folder above a file's `src/`. `None` in the root's package.
fn package_of(file: &IndexedFile) -> Option<&str> {
    file.path.rsplit_once("/src/").map(|(package, _)| package)
}
