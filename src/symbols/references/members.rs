//! Which uses refer to a member of a type in Java, Kotlin, C# or Ruby.

use super::namespaces::last_part;
use super::{Confidence, ReferenceFinder, is_kotlin};
use crate::symbols::file::{FileId, IndexedFile};
use crate::symbols::imports::dotted_path;
use crate::symbols::receiver::{Qualifier, constructed_type};
use crate::symbols::words::is_distinctive;
use crate::syntax::{Definition, DefinitionKind, Family};

impl ReferenceFinder<'_> {
    /// Judges a use of a member of the type `owner`. `None` where it is certainly something else.
    pub(super) fn class_member_use(&self, id: FileId, offset: usize, owner: &str) -> Option<Confidence> {
        let (file, definition) = (&self.index.files[id], self.site.definition);
        if definition.is_constructor() && definition.name == owner {
            let is_made = super::is_construction(file, offset) && self.means_owner(id, offset, owner);
            return is_made.then_some(Confidence::Certain);
        }
        if !self.has_fitting_form(file, offset) {
            return None;
        }
        let qualifier = Qualifier::before(file.text(), offset).filter(|it| it.is_dotted || !it.word.is_empty());
        let Some(qualifier) = qualifier.filter(|it| !matches!(it.word, "this" | "self" | "super" | "base")) else {
            return self.bare_use(id, offset, owner, qualifier);
        };
        if let Some(extended) = definition.receiver.as_deref().filter(|_| qualifier.word != owner) {
            return self.sees(id, offset, owner).then(|| self.extension_use(file, offset, qualifier, extended));
        }
        let Some(type_name) = receiver_type(file, offset, qualifier) else {
            let is_instance_member = matches!(definition.kind, DefinitionKind::Function | DefinitionKind::Field);
            let is_tied =
                is_distinctive(&definition.name) || (file.family == Some(Family::Ruby) && self.is_required_by(file));
            return is_instance_member.then(|| Confidence::certain_if(is_tied && self.namesakes.is_empty()));
        };
        if type_name == owner {
            return self.means_owner(id, offset, owner).then_some(Confidence::Certain);
        }
        if self.index.ancestors(file, type_name).iter().any(|it| it == owner) {
            return Some(Confidence::Certain);
        }
        // A call through a base reaches an override. And in C#, what looks like a type may be an inherited property.
        let may_be_property = file.family == Some(Family::CSharp)
            && file.outline().type_of(qualifier.word, offset).is_none()
            && file.has_word(owner);
        (may_be_property || self.owner_inherits(type_name)).then_some(Confidence::Possible)
    }

    /// Judges a use, through `qualifier`, of a visible extension of the type `extended`.
    pub(super) fn extension_use(
        &self,
        file: &IndexedFile,
        offset: usize,
        qualifier: Qualifier<'_>,
        extended: &str,
    ) -> Confidence {
        let fits = |name: &str| name == extended || self.index.ancestors(file, name).iter().any(|it| it == extended);
        let is_unique = || is_distinctive(&self.site.definition.name) && self.namesakes.is_empty();
        Confidence::certain_if(receiver_type(file, offset, qualifier).is_some_and(fits) || is_unique())
    }

    /// Judges a use that has no receiver, or has `this`, `self`, `super` or `base` for its `qualifier`.
    fn bare_use(&self, id: FileId, offset: usize, owner: &str, qualifier: Option<Qualifier<'_>>) -> Option<Confidence> {
        let (file, definition) = (&self.index.files[id], self.site.definition);
        let is_super = qualifier.is_some_and(|it| matches!(it.word, "super" | "base"));
        let is_symbol = file.family == Some(Family::Ruby) && file.text()[..offset].ends_with(':');
        let sure = Confidence::certain_if(!is_symbol);
        if owner.is_empty() {
            return (id == self.site.file).then_some(Confidence::Possible);
        }
        let around: Vec<_> = file.outline().around(offset).collect();
        for holder in around.iter().rev() {
            // In a Kotlin extension, `this` is the extended type.
            if let Some(extended) = holder.receiver.as_deref().filter(|_| is_kotlin(file))
                && (extended == owner || self.index.ancestors(file, extended).iter().any(|it| it == owner))
            {
                return Some(sure);
            }
            if holder.kind != DefinitionKind::Type {
                continue;
            }
            if holder.name == owner && !is_super && self.is_part_of_owner(id, holder) {
                return Some(sure);
            }
            let has_its_own =
                file.definitions_of(&definition.name).iter().any(|it| it.owner.as_ref() == Some(&holder.name));
            if self.index.is_heir(file, holder, owner) {
                return Some(if has_its_own && !is_super { Confidence::Possible } else { sure });
            }
            let may_dispatch = definition.kind == DefinitionKind::Function || file.family == Some(Family::Ruby);
            if may_dispatch && !is_super && self.owner_inherits(&holder.name) {
                return Some(Confidence::Possible);
            }
            if has_its_own {
                return None;
            }
        }
        if qualifier.is_none() && self.is_imported_statically(file, owner) {
            return Some(Confidence::Certain);
        }
        // What is left: a `case` label, an object initialiser, a block with another `this`, or a symbol that is sent.
        let is_label = definition.kind == DefinitionKind::Variant && file.text()[..offset].ends_with("case ");
        let may_have_other_receiver = match file.family {
            Some(Family::CSharp) => file.text()[offset + definition.name.len()..].starts_with(" = "),
            Some(Family::Ruby) => !file.text()[..offset].ends_with('@'),
            _ => is_kotlin(file) && definition.kind != DefinitionKind::Type,
        };
        ((is_label || may_have_other_receiver) && file.has_word(owner)).then_some(Confidence::Possible)
    }

    /// Whether the use is written as one of this kind of member is: in Java, a field and a method may share a name.
    fn has_fitting_form(&self, file: &IndexedFile, offset: usize) -> bool {
        let definition = self.site.definition;
        let name = file.name_at(offset).unwrap_or_default();
        let (before, after) = (&file.text()[..offset], file.text()[offset + name.len()..].trim_start());
        match file.family {
            Some(Family::Ruby) => definition.kind == DefinitionKind::Field || !before.ends_with('@'),
            Some(Family::Jvm) if name == definition.name && !file.is_in_import(offset) && !before.ends_with("::") => {
                let is_call = after.starts_with('(') || (is_kotlin(file) && after.starts_with(['{', '<']));
                match definition.kind {
                    // Kotlin reads Java's `isEmpty()` as a property, and has infix calls.
                    DefinitionKind::Function => {
                        is_call || (is_kotlin(file) && (name.starts_with("is") || self.is_infix()))
                    }
                    // A record's component is read by a call, and a Kotlin property may hold a function.
                    DefinitionKind::Field => !after.starts_with('(') || !self.is_plain_java_field(),
                    _ => true,
                }
            }
            _ => true,
        }
    }

    /// Whether the definition is a Kotlin function that is called as `a to b`.
    fn is_infix(&self) -> bool {
        let definition = self.site.definition;
        self.defining_file().text()[definition.span.start..definition.name_start].contains("infix ")
    }

    /// Whether the definition is a statement of a Java class, as a record's component is not.
    fn is_plain_java_field(&self) -> bool {
        let home = self.defining_file();
        !is_kotlin(home) && home.text()[self.site.definition.span.clone()].ends_with(';')
    }

    /// Whether a type with the owner's name is the owner, or another part of the same partial or reopened class.
    fn is_part_of_owner(&self, id: FileId, holder: &Definition) -> bool {
        let home = self.defining_file().outline();
        let is_owner = |it: &&Definition| it.kind == DefinitionKind::Type && it.name == holder.name;
        let Some(owner) = home.around(self.site.definition.name_start).filter(is_owner).last() else { return true };
        owner.owner == holder.owner
            && home.namespace_at(owner.name_start) == self.index.files[id].outline().namespace_at(holder.name_start)
    }

    /// Whether the owner's name, written in a file, means the owner and no other type of that name.
    fn means_owner(&self, id: FileId, offset: usize, owner: &str) -> bool {
        let file = &self.index.files[id];
        if id == self.site.file {
            return true;
        }
        if let Some(own) = file.definitions_of(owner).into_iter().find(|it| it.kind == DefinitionKind::Type) {
            return self.is_part_of_owner(id, own);
        }
        let outermost = self.defining_file().outline().around(self.site.definition.name_start).next();
        let outermost = outermost.map_or(owner, |it| &it.name);
        let is_spelled_out = || file.text().contains(&format!("{}.{outermost}", self.namespace()));
        self.sees(id, offset, outermost) || is_spelled_out()
    }

    /// Whether the owner inherits from the type `name`.
    fn owner_inherits(&self, name: &str) -> bool {
        let home = self.defining_file();
        let mut types =
            home.outline().around(self.site.definition.name_start).filter(|it| it.kind == DefinitionKind::Type);
        types.any(|it| Some(&it.name) == self.site.definition.owner.as_ref() && self.index.is_heir(home, it, name))
    }

    /// Whether a file imports the member, or all members of its owner.
    fn is_imported_statically(&self, file: &IndexedFile, owner: &str) -> bool {
        let brings_it = |import: &str| {
            let path = dotted_path(import);
            if file.family == Some(Family::CSharp) {
                return import.contains("static ") && last_part(path) == owner;
            }
            let Some((holder, member)) = path.rsplit_once('.') else { return false };
            (member == "*" || member == self.site.definition.name)
                && last_part(holder.trim_end_matches(".Companion")) == owner
                && holder.starts_with(self.namespace())
        };
        file.imports().any(brings_it)
    }
}

/// The type that `qualifier` names, or that the variable or the new value before `offset` has, where that shows.
fn receiver_type<'f>(file: &'f IndexedFile, offset: usize, qualifier: Qualifier<'f>) -> Option<&'f str> {
    if let Some(made) = constructed_type(file.text(), offset) {
        return Some(made);
    }
    let start = file.text()[..offset].rfind(qualifier.word)?;
    let outer = Qualifier::before(file.text(), start);
    if matches!(qualifier.word, "Companion" | "INSTANCE") {
        return outer.map(|outer| outer.word);
    }
    // In `other.items.add`, `items` is not the variable of that name.
    let is_variable = outer.is_none_or(|outer| matches!(outer.word, "this" | "self"));
    let name = file.outline().type_of(qualifier.word, offset).filter(|_| is_variable).unwrap_or(qualifier.word);
    // A name in capitals is a constant or a type parameter.
    let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    is_type.then_some(name)
}
