//! Which types inherit from which. Types are known by their bare names, and of several the nearest count.

use super::file::IndexedFile;
use super::index::SymbolIndex;
use super::words::occurrences;
use crate::syntax::{Definition, DefinitionKind, Family};
use crate::text::static_regex;

/// The most ancestors, or heirs, of a type that are followed.
const MAX_RELATIVES: usize = 48;
/// The most files that are parsed for the parts of one type.
const MAX_PARTS: usize = 6;
/// The bytes before a base's name in which its heir's name is sought.
const MAX_HEADER: usize = 400;

impl SymbolIndex {
    /// The names of all that the type `name`, as `from` knows it, extends, implements or mixes in. Nearest first.
    pub fn ancestors(&self, from: &IndexedFile, name: &str) -> Vec<String> {
        self.with_ancestors(from, self.bases_of(from, name))
    }

    /// Whether a type that `file` defines inherits from the type `ancestor`.
    pub(super) fn is_heir(&self, file: &IndexedFile, heir: &Definition, ancestor: &str) -> bool {
        let mut bases = heir.bases.clone();
        // A partial class, or a class that is reopened, may name its bases elsewhere.
        if matches!(file.family, Some(Family::CSharp | Family::Ruby)) {
            bases.extend(self.bases_of(file, &heir.name));
        }
        bases.iter().any(|base| base == ancestor) || self.with_ancestors(file, bases).iter().any(|it| it == ancestor)
    }

    /// `name`, and the types whose headers look as if they inherited from it. Parses nothing.
    pub(super) fn with_likely_heirs(&self, family: Option<Family>, name: &str) -> Vec<String> {
        closure(vec![name.to_owned()], |base| {
            let files = self.files.iter().filter(|file| file.family == family && file.has_word(base));
            let heirs = |file| heirs_in(file, base);
            files.flat_map(heirs).take(MAX_RELATIVES * 2).collect()
        })
    }

    /// These types, and all that they inherit from.
    fn with_ancestors(&self, from: &IndexedFile, types: Vec<String>) -> Vec<String> {
        closure(types, |name| self.bases_of(from, name))
    }

    /// What the nearest type of this name inherits from directly, in all its parts.
    fn bases_of(&self, from: &IndexedFile, name: &str) -> Vec<String> {
        let sites =
            self.definers_near(name, from).into_iter().take(MAX_PARTS).flat_map(|file| self.sites_in(name, file));
        let mut types = sites.filter(|site| site.definition.kind == DefinitionKind::Type);
        let Some(nearest) = types.next() else { return Vec::new() };
        let mut bases = nearest.definition.bases.clone();
        if matches!(from.family, Some(Family::CSharp | Family::Ruby)) {
            let parts = types.filter(|site| site.definition.owner == nearest.definition.owner);
            bases.extend(parts.flat_map(|site| site.definition.bases.clone()));
        }
        bases
    }
}

/// `names`, and all that `next` leads to from them, each once and the nearest first.
fn closure(mut names: Vec<String>, next: impl Fn(&str) -> Vec<String>) -> Vec<String> {
    let mut done = 0;
    while done < names.len() && names.len() < MAX_RELATIVES {
        for name in next(&names[done]) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        done += 1;
    }
    names
}

/// The types in whose headers a file names `base`.
fn heirs_in(file: &IndexedFile, base: &str) -> Vec<String> {
    static_regex!(TYPE, r"(?-u)\b(?:class|interface|object|record|struct|module) +([A-Z]\w*)");
    let text = file.text();
    let heir = |offset: usize| {
        let before = &text[text.ceil_char_boundary(offset.saturating_sub(MAX_HEADER))..offset];
        let lead = before.trim_end_matches(|it: char| it.is_alphanumeric() || it == '.').trim_end();
        let lead =
            if lead.ends_with("::") { lead.trim_end_matches(|it: char| !it.is_whitespace()).trim_end() } else { lead };
        let header = match file.family {
            Some(Family::Ruby) if ["<", "include", "extend", "prepend"].iter().any(|it| lead.ends_with(it)) => {
                &text[..offset]
            }
            Some(Family::Ruby) => return None,
            Some(Family::Python) => before.rsplit('\n').next()?,
            _ if ["extends", "implements", ":", ","].iter().any(|it| lead.ends_with(it)) => {
                before.rsplit(['{', '}', ';']).next()?
            }
            _ => return None,
        };
        Some(TYPE.captures_iter(header).last()?[1].to_owned())
    };
    occurrences(text, base).filter_map(heir).collect()
}
