//! Whether one call would break when a signature changes.

use super::parameters::Arguments;
use crate::plan::intent::SignatureEdit;
use crate::symbols::{DefinitionSite, IndexedFile, Reference, SymbolIndex, words};
use crate::syntax::{DefinitionKind, Family};
use crate::text::static_regex;

/// Whether a use breaks. The surest sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breaks {
    Surely,
    /// Its arguments cannot be counted, or it may be of another overload.
    Perhaps,
    No,
}

/// Whether the reference in `file` breaks when `edit` is made to the signature of `site`.
pub(super) fn breaks(
    source: &SymbolIndex,
    site: DefinitionSite<'_>,
    edit: &SignatureEdit,
    file: &IndexedFile,
    reference: &Reference,
) -> Breaks {
    let home = &source.files[site.file];
    let name = file.name_at(reference.offset).unwrap_or(&site.definition.name);
    let after = file.text().get(reference.offset + name.len()..).unwrap_or_default();
    let Some(call) = Arguments::at_start_of(after) else {
        // Ruby's calls need no brackets, Kotlin's may end in a block, and a component is called as a tag.
        let is_call = file.family == Some(Family::Ruby)
            || after.starts_with(" {")
            || file.text()[..reference.offset].ends_with('<');
        return if is_call || matches!(file.family, Some(Family::Rust | Family::Go)) {
            Breaks::Surely
        } else {
            Breaks::Perhaps
        };
    };
    let mut overloads = home.outline().definitions.iter().filter(|other| {
        other.kind == DefinitionKind::Function
            && other.name == site.definition.name
            && other.owner == site.definition.owner
    });
    let takes_it = |list: &Arguments<'_>| (list.required()..=list.parts.len()).contains(&call.parts.len());
    let parameters = Arguments::of_definition(home, site.definition);
    if home.family.is_some_and(Family::has_namespaces)
        && overloads.nth(1).is_some()
        && !parameters.as_ref().is_some_and(takes_it)
    {
        return Breaks::No;
    }
    match edit {
        SignatureEdit::Result if is_statement(file, reference.offset, &call) => Breaks::No,
        _ if call.has_spread() => Breaks::Perhaps,
        SignatureEdit::RemoveParameter(name) => {
            let position = parameters.and_then(|parameters| parameters.position_of(name));
            if position.is_some_and(|position| !passes(&call, name, position)) { Breaks::No } else { Breaks::Surely }
        }
        SignatureEdit::Result | SignatureEdit::Other => Breaks::Surely,
    }
}

/// Whether a call gives a parameter, by its name or by its position.
fn passes(call: &Arguments<'_>, name: &str, position: usize) -> bool {
    static_regex!(NAMED, r"^\w+\s*(?:=[^=>]|:[^:])");
    let positional = call.parts.iter().filter(|part| !NAMED.is_match(part)).count();
    positional > position || call.parts.iter().any(|part| NAMED.is_match(part) && words(part).next() == Some(name))
}

/// Whether the call at `offset` is a whole statement, so that nothing reads its result.
fn is_statement(file: &IndexedFile, offset: usize, call: &Arguments<'_>) -> bool {
    static_regex!(ONLY_RECEIVER, r"^\s*(?:await )?[\w.:@]*$");
    let (above, before) = file.text()[..offset].rsplit_once('\n').unwrap_or(("", &file.text()[..offset]));
    let after = call.after.trim_start_matches([' ', '\r']);
    // In Rust and Ruby, the last expression of a function is its result.
    let may_be_returned = matches!(file.family, Some(Family::Rust | Family::Ruby));
    let is_ended = after.starts_with(';') || (!may_be_returned && (after.is_empty() || after.starts_with('\n')));
    ONLY_RECEIVER.is_match(before) && is_ended && !above.trim_end().ends_with(['(', ',', '=', '[', '>'])
}
