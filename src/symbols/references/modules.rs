//! The rules of Rust, TypeScript, JavaScript, Python and Go, where a name is reached through its module or its type.

use super::{Confidence, ReferenceFinder};
use crate::repo_path::RepoPath;
use crate::symbols::file::{FileId, IndexedFile};
use crate::symbols::imports::{imports_name, is_relative, names_module};
use crate::symbols::receiver::{Qualifier, has_type};
use crate::symbols::words::{is_distinctive, mentions};
use crate::syntax::{DefinitionKind, Family};

impl ReferenceFinder<'_> {
    /// Whether a file may reach a name that is no member of a type. Tells without parsing the file.
    pub(super) fn may_reach_module(&self, file: &IndexedFile) -> bool {
        let home = self.defining_file();
        let module = home.module_name();
        RepoPath::new(&file.path).parent() == RepoPath::new(&home.path).parent()
            || file.has_word(module)
            || file.has_word(&module.replace('-', "_"))
            || self.namesakes.is_empty()
    }

    /// Judges a use of a member of the type `owner`. `None` where it is certainly something else.
    pub(super) fn member_use(&self, file: &IndexedFile, offset: usize, owner: &str) -> Option<Confidence> {
        let definition = self.site.definition;
        let receiver = Qualifier::before(file.text(), offset)?;
        let is_function = definition.kind == DefinitionKind::Function;
        let is_called = file.text()[offset + definition.name.len()..].trim_start().starts_with(['(', '<', ':']);
        // In Rust, a field and a method may share a name.
        if receiver.is_dotted && file.family == Some(Family::Rust) && is_called != is_function {
            return None;
        }
        if receiver.word == owner {
            let is_ambiguous = self.namesakes.has_one_in_type_of_same_name();
            return Some(Confidence::certain_if(!is_ambiguous));
        }
        if matches!(receiver.word, "self" | "this" | "Self") {
            let is_in_owner = file.outline().around(offset).any(|around| around.owner.as_deref() == Some(owner));
            let is_in_heir = || {
                let mut types = file.outline().around(offset).filter(|around| around.kind == DefinitionKind::Type);
                types.any(|around| self.index.is_heir(file, around, owner))
            };
            return (is_in_owner || is_in_heir()).then_some(Confidence::Certain);
        }
        if !receiver.is_dotted {
            return None;
        }
        let is_unique =
            is_distinctive(&definition.name) && (file.has_word(owner) || is_function) && self.namesakes.is_empty();
        Some(Confidence::certain_if(has_type(file.text(), receiver.word, owner) || is_unique))
    }

    /// Judges a use of a name that is no member of a type. `None` where it is certainly something else.
    pub(super) fn top_level_use(&self, id: FileId, offset: usize) -> Option<Confidence> {
        let file = &self.index.files[id];
        let definition = self.site.definition;
        let is_import = file.is_in_import(offset);
        if !is_import && let Some(qualifier) = Qualifier::before(file.text(), offset) {
            let is_own_export = id == self.site.file && qualifier.word == "exports";
            return (is_own_export || self.is_qualified_by(file, qualifier.word, offset))
                .then_some(Confidence::Certain);
        }
        if self.namesakes.has_one_in(id) || !self.is_visible_in(id) {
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
        let its_imports = || file.imports().filter(|import| mentions(import, qualifier));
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
        file.imports()
            .any(|import| imports_name(import, &self.site.definition.name) && self.is_reached_by(file, import))
    }

    /// Whether an import or a path names the definition's module, or else can lead to nothing but it.
    fn is_reached_by(&self, file: &IndexedFile, path: &str) -> bool {
        let home = self.defining_file();
        if names_module(path, home.module_name()) {
            let names_another = self.namesakes.has_one_where(|other| names_module(path, other.module_name()));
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
        !self.namesakes.has_one_where(|other| {
            other.module_name() == home.module_name() && other.nearness(file) >= home.nearness(file)
        })
    }
}

/// The folder above a file's `src/`. `None` in the root's package.
fn package_of(file: &IndexedFile) -> Option<&str> {
    file.path.rsplit_once("/src/").map(|(package, _)| package)
}
