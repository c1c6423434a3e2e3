//! Tells which definition a step means by a symbol.

use super::Simulation;
use crate::plan::intent::Symbol;
use crate::symbols::DefinitionSite;

/// The definition of `symbol`, which the step says is in `file`. `None` unless the step's words leave exactly one.
pub(super) fn definition_meant<'a>(
    simulation: &Simulation<'a>,
    step: usize,
    symbol: &Symbol,
    file: Option<&str>,
) -> Option<DefinitionSite<'a>> {
    let source = simulation.input.source;
    let is_constructor = matches!(symbol.name.as_str(), "__init__" | "constructor");
    let (name, owner) = match &symbol.owner {
        Some(owner) if is_constructor => (owner, None),
        owner => (&symbol.name, owner.as_deref().filter(|owner| !matches!(*owner, "self" | "this" | "Self"))),
    };
    let mut sites = source.definitions(name);
    if let Some(owner) = owner {
        // What stands before the name is its type or, for a top-level name, its module.
        sites.retain(|site| owner == site.definition.owner.as_deref().unwrap_or(source.files[site.file].module_name()));
    }
    if let Some(path) = file {
        let stated = simulation.planned.ever_named(path);
        sites.retain(|site| stated.contains(&site.file));
    }
    if sites.len() > 1 {
        sites.retain(|site| simulation.scopes[step].files.contains(&site.file));
    }
    sites.dedup_by_key(|site| (site.file, site.definition.owner.clone()));
    let [site] = sites[..] else { return None };
    Some(site)
}
