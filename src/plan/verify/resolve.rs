//! Tells which definition a step means by a symbol.

use super::Simulation;
use super::scope::StepScope;
use crate::plan::intent::{Action, Symbol};
use crate::symbols::DefinitionSite;

/// Past this many definitions of a name, they are not held against each other.
const MAX_OVERRIDES: usize = 12;

/// The definition of `symbol`, in the file of `action` if that has one. `None` unless the step's words leave exactly one.
pub(super) fn definition_meant<'a>(
    simulation: &Simulation<'a>,
    step: usize,
    symbol: &Symbol,
    action: Option<&Action>,
) -> Option<DefinitionSite<'a>> {
    let [site] = candidates(simulation, step, symbol, action)[..] else { return None };
    Some(site)
}

/// Like `definition_meant`, for a method that is changed together with those that it overrides or that override it.
pub(super) fn overrides_meant<'a>(
    simulation: &Simulation<'a>,
    step: usize,
    symbol: &Symbol,
    action: &Action,
) -> Vec<DefinitionSite<'a>> {
    let source = simulation.input.source;
    let inherits = |heir: &DefinitionSite<'_>, base: &DefinitionSite<'_>| {
        let owners = heir.definition.owner.as_ref().zip(base.definition.owner.as_ref());
        owners.is_some_and(|(owner, base)| source.ancestors(&source.files[heir.file], owner).contains(base))
    };
    let mut sites = candidates(simulation, step, symbol, Some(action));
    let is_base = |base: &DefinitionSite<'_>| sites.iter().filter(|other| !inherits(other, base)).count() == 1;
    if sites.len() > MAX_OVERRIDES || !sites.iter().any(is_base) {
        return Vec::new();
    }
    if let [site] = sites[..]
        && site.definition.owner.is_some()
        && !site.definition.is_constructor()
    {
        sites.extend(
            source.definitions(&symbol.name).into_iter().take(MAX_OVERRIDES).filter(|base| inherits(&site, base)),
        );
    }
    sites
}

/// The definitions that the step's words leave.
fn candidates<'a>(
    simulation: &Simulation<'a>,
    step: usize,
    symbol: &Symbol,
    action: Option<&Action>,
) -> Vec<DefinitionSite<'a>> {
    let source = simulation.input.source;
    let is_constructor = matches!(symbol.name.as_str(), "__init__" | "constructor");
    let (name, owner) = match &symbol.owner {
        Some(owner) if is_constructor => (owner, None),
        owner => (&symbol.name, owner.as_deref().filter(|owner| !matches!(*owner, "self" | "this" | "Self"))),
    };
    let mut sites = source.definitions(name);
    // In Java and C#, a constructor has its type's name, and the type stands for it.
    if owner.is_none() {
        sites.retain(|site| !(site.definition.is_constructor() && site.definition.owner.as_ref() == Some(name)));
    }
    if let Some(owner) = owner {
        // What stands before the name is its type or, for a top-level name, its module.
        let is_its = |site: &DefinitionSite<'_>| {
            owner == site.definition.owner.as_deref().unwrap_or(source.files[site.file].module_name())
        };
        // A loose plan may put a variable there.
        let is_in_step = |site: &DefinitionSite<'_>| simulation.scopes[step].named_files.contains(&site.file);
        let is_unknown = !simulation.input.plan.is_tugplan()
            && !sites.iter().any(is_its)
            && owner.starts_with(char::is_lowercase)
            && symbol.arguments.is_some();
        sites.retain(|site| if is_unknown { is_in_step(site) } else { is_its(site) });
    }
    if let Some(Action { file: Some(path), file_is_stated, .. }) = action {
        let stated = simulation.planned.ever_named(path);
        // In a loose plan, the file that was last named need not be the one that defines it.
        if simulation.input.plan.is_tugplan() || *file_is_stated || sites.iter().any(|site| stated.contains(&site.file))
        {
            sites.retain(|site| stated.contains(&site.file));
        }
    }
    if sites.len() > 1 {
        // A loose plan may have named the file in another step.
        let is_in = |scope: &StepScope, site: &DefinitionSite<'_>| scope.files.contains(&site.file);
        if simulation.input.plan.is_tugplan() || sites.iter().any(|site| is_in(&simulation.scopes[step], site)) {
            sites.retain(|site| is_in(&simulation.scopes[step], site));
        } else {
            sites.retain(|site| simulation.scopes.iter().any(|scope| scope.named_files.contains(&site.file)));
        }
    }
    sites.dedup_by_key(|site| (site.file, site.definition.owner.clone()));
    sites
}
