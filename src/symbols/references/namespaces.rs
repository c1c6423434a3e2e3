//! Where the types and top-level names of Java, Kotlin, C# and Ruby are visible.

use super::{Confidence, ReferenceFinder};
use crate::repo_path::RepoPath;
use crate::symbols::file::{FileId, IndexedFile};
use crate::symbols::imports::{dotted_path, names_module};
use crate::symbols::receiver::Qualifier;
use crate::syntax::{DefinitionKind, Family};

impl ReferenceFinder<'_> {
    /// Whether a file may see a top-level name. Tells without parsing the file.
    pub(super) fn may_reach_namespace(&self, file: &IndexedFile) -> bool {
        file.family != Some(Family::Jvm) || file.text().contains(self.namespace())
    }

    /// Judges a use of a top-level name, or of a Ruby constant. `None` where it is certainly something else.
    pub(super) fn namespaced_use(&self, id: FileId, offset: usize) -> Option<Confidence> {
        let (file, definition) = (&self.index.files[id], self.site.definition);
        let qualifier = Qualifier::before(file.text(), offset);
        if self.is_ruby_constant() {
            return self.constant_use(file, offset, qualifier);
        }
        let home = self.defining_file();
        let enclosing = home.outline().around(definition.name_start).filter(|it| it.span != definition.span).last();
        if let Some(function) = enclosing.filter(|it| it.kind == DefinitionKind::Function) {
            let is_in_reach = id == self.site.file && function.span.contains(&offset) && qualifier.is_none();
            return is_in_reach.then_some(Confidence::Certain);
        }
        if file.family == Some(Family::Ruby) {
            let is_loaded = id == self.site.file || self.is_required_by(file);
            let is_bare = qualifier.is_none() && !self.namesakes.has_one_in(id);
            return is_bare.then(|| Confidence::certain_if(is_loaded || self.namesakes.is_empty()));
        }
        let is_visible = || self.sees(id, offset, &definition.name);
        let Some(qualifier) = qualifier.filter(|it| it.is_dotted || !it.word.is_empty()) else {
            // A type that is nested in this file hides one from outside.
            let is_hidden = id != self.site.file
                && file
                    .definitions_of(&definition.name)
                    .iter()
                    .any(|it| it.kind == definition.kind && it.owner.is_some());
            let is_sure = definition.kind == DefinitionKind::Type || !is_hidden;
            let is_other = is_hidden && definition.kind == DefinitionKind::Type;
            return (!is_other && is_visible()).then_some(Confidence::certain_if(is_sure));
        };
        // Java reaches Kotlin's top-level functions through a class that is named after their file.
        let is_file_class = qualifier.word.strip_suffix("Kt").unwrap_or(qualifier.word) == home.module_name()
            && definition.kind != DefinitionKind::Type;
        if is_file_class || self.follows_namespace(file, offset) {
            return Some(Confidence::Certain);
        }
        let extended = definition.receiver.as_deref().filter(|_| is_visible())?;
        Some(self.extension_use(file, offset, qualifier, extended))
    }

    /// Whether the bare `name` of something at the top of the definition's namespace means that at `offset`.
    pub(super) fn sees(&self, id: FileId, offset: usize, name: &str) -> bool {
        let file = &self.index.files[id];
        let (namespace, here) = (self.namespace(), file.outline().namespace_at(offset));
        let mut imports = file.imports().map(dotted_path);
        match file.family {
            Some(Family::Jvm) => match file.imports().map(dotted_path).find(|path| last_part(path) == name) {
                Some(_) => {
                    imports.any(|path| path.strip_suffix(name).and_then(|it| it.strip_suffix('.')) == Some(namespace))
                }
                None => here == namespace || imports.any(|path| path.strip_suffix(".*") == Some(namespace)),
            },
            // Inside a namespace, a `using` may leave out the outer parts.
            Some(Family::CSharp) => {
                is_within(here, namespace)
                    || imports.any(|path| ends_with_parts(namespace, path))
                    || *self.is_used_globally.get_or_init(|| self.has_global_using())
            }
            _ => true,
        }
    }

    /// Whether the name at `offset` follows the definition's namespace, as in `com.acme.Store`.
    pub(super) fn follows_namespace(&self, file: &IndexedFile, offset: usize) -> bool {
        let before = &file.text()[..offset];
        let path = &before[before.trim_end_matches(|it: char| it.is_alphanumeric() || "._".contains(it)).len()..];
        path.strip_suffix('.').is_some_and(|path| match file.family {
            Some(Family::CSharp) => ends_with_parts(self.namespace(), path),
            _ => !path.is_empty() && self.namespace() == path,
        })
    }

    /// Whether a Ruby file loads the defining file, by `require_relative`, `require` or `autoload`.
    pub(super) fn is_required_by(&self, file: &IndexedFile) -> bool {
        let home = self.defining_file();
        let loads = |import: &str| {
            let path = import.split(['"', '\'']).nth(1).unwrap_or_default().trim_start_matches(['.', '/']);
            RepoPath::new(home.path.trim_end_matches(".rb")).ends_with(path.trim_end_matches(".rb"))
        };
        file.imports().any(|import| names_module(import, home.module_name()) && loads(import))
    }

    /// The full name of the namespace that the definition is in.
    pub(super) fn namespace(&self) -> &str {
        self.defining_file().outline().namespace_at(self.site.definition.name_start)
    }

    /// Judges a use of a Ruby constant, which is looked up in the modules around it and then in their ancestors.
    fn constant_use(&self, file: &IndexedFile, offset: usize, qualifier: Option<Qualifier<'_>>) -> Option<Confidence> {
        let namespace = self.namespace();
        let owner = last_part(namespace);
        if let Some(qualifier) = qualifier {
            let is_inherited = || self.index.ancestors(file, qualifier.word).iter().any(|it| it == owner);
            return (!qualifier.is_dotted && (qualifier.word == owner || is_inherited()))
                .then_some(Confidence::Certain);
        }
        let here = file.outline().namespace_at(offset);
        if is_within(here, namespace) {
            let is_hidden = here != namespace
                && self
                    .namesakes
                    .in_files_where(|other| other.nearness(file) >= self.defining_file().nearness(file))
                    .any(|other| {
                        let theirs = self.index.files[other.file].outline().namespace_at(other.definition.name_start);
                        theirs.len() > namespace.len() && is_within(here, theirs)
                    });
            return (!is_hidden).then_some(Confidence::Certain);
        }
        let mut types = file.outline().around(offset).filter(|it| it.kind == DefinitionKind::Type);
        if types.any(|it| self.index.is_heir(file, it, owner)) {
            return Some(Confidence::Certain);
        }
        // A module may be included in ways that no header shows.
        (self.is_required_by(file) && self.namesakes.is_empty()).then_some(Confidence::Possible)
    }

    /// Whether a `global using`, or a project file's `<Using>`, names the definition's namespace.
    fn has_global_using(&self) -> bool {
        let namespace = self.namespace();
        let (statement, item) = (format!("global using {namespace};"), format!("<Using Include=\"{namespace}\""));
        self.index.files.iter().any(|file| {
            (file.has_word("global") && file.text().contains(&statement))
                || (file.has_word("Using") && file.text().contains(&item))
        })
    }
}

/// What follows the last `.` of a path.
pub(super) fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}

/// Whether the namespace `inner` is `outer`, or lies inside it.
fn is_within(inner: &str, outer: &str) -> bool {
    outer.is_empty() || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the last parts of a dotted path are those of `tail`.
fn ends_with_parts(path: &str, tail: &str) -> bool {
    !tail.is_empty() && path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
