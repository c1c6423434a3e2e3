//! The functions that a step's fences define.

use super::Simulation;
use super::parameters::Arguments;
use crate::plan::intent::Symbol;
use crate::symbols::DefinitionSite;
use crate::syntax::{self, DefinitionKind, Outline};
use crate::text::static_regex;

/// A function whose signature a step shows.
pub(super) struct ShownFunction {
    pub symbol: Symbol,
    /// The text from the end of the name on.
    pub text: String,
    pub line: u32,
    /// Whether the step calls it the present code. If not, it may be what the step writes.
    pub is_present: bool,
}

/// The functions in the step's fences that have the name of one in its files.
pub(super) fn functions(simulation: &Simulation<'_>, step: usize) -> Vec<ShownFunction> {
    static_regex!(
        PRESENT,
        r"(?i)^\W*(?:before|old|find|replace(?: this)?|(?:the )?(?:current|existing)(?: \w+){0,2}|currently)(?: \([^)]*\))?\W*$|\b(?:from|currently(?: is| reads)?):\W*$"
    );
    static_regex!(CALLED, r"(\w+)\s?(?:<[^()\n]*>)?\(");
    let plan = simulation.input.plan;
    let files: Vec<_> =
        simulation.scopes[step].named_files.iter().filter_map(|id| simulation.input.source.files.get(*id)).collect();
    let mut shown = Vec::new();
    for fence in plan.fences.iter().filter(|fence| plan.steps[step].lines.contains(&fence.lines.start)) {
        let may_be_known =
            CALLED.captures_iter(&fence.text).any(|found| files.iter().any(|file| file.may_define(&found[1])));
        let language = syntax::language_named(&fence.language).filter(|_| may_be_known);
        let Some(outline) = language.and_then(|language| Outline::of(&fence.text, language)) else { continue };
        let above = (1..fence.lines.start).rev().map(|line| plan.text.line(line)).find(|line| !line.trim().is_empty());
        for definition in outline.definitions.iter().filter(|it| it.kind == DefinitionKind::Function) {
            let before = &fence.text[..definition.name_start];
            let is_marked_old = before.to_lowercase().rfind("before") > before.to_lowercase().rfind("after");
            shown.push(ShownFunction {
                symbol: Symbol { name: definition.name.clone(), owner: definition.owner.clone(), arguments: None },
                text: fence.text.get(definition.name_start + definition.name.len()..).unwrap_or_default().into(),
                line: fence.lines.start + 1 + before.matches('\n').count() as u32,
                is_present: above.is_some_and(|line| PRESENT.is_match(line))
                    && !before.to_lowercase().contains("after")
                    || is_marked_old && before.len() < 40,
            });
        }
    }
    shown
}

impl ShownFunction {
    /// The one function in the step's files that it rewrites so that no present call fits any more.
    pub fn broken_definition<'a>(&self, simulation: &Simulation<'a>, step: usize) -> Option<DefinitionSite<'a>> {
        let source = simulation.input.source;
        let files: Vec<_> = simulation.scopes[step].named_files.iter().copied().collect();
        // Where the step also makes a file of code, the function may be that file's.
        let (old, new): (Vec<_>, Vec<_>) = files.into_iter().partition(|id| *id < source.files.len());
        let is_code = |id: &usize| {
            let path = simulation.planned.history(*id).path();
            super::unfound_files::is_code(path) && !super::unfound_files::is_test(path)
        };
        let [site] = source.definitions_in(&self.symbol.name, &old)[..] else { return None };
        let is_same_owner = self.symbol.owner.is_none() || self.symbol.owner == site.definition.owner;
        let is_overloadable =
            source.files[site.file].family.is_some_and(|it| it.has_namespaces() && it != syntax::Family::Ruby);
        let real = Arguments::of_definition(&source.files[site.file], site.definition)?;
        let shown = Arguments::at_start_of(&self.text)?.without_receiver();
        let differs = shown.required() > real.parts.len() || shown.parts.len() < real.required();
        let is_sure =
            is_same_owner && !is_overloadable && !new.iter().any(is_code) && !shown.has_spread() && !real.has_spread();
        (differs && is_sure && !self.is_present).then_some(site)
    }
}
