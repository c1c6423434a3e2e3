//! Whether the symbols that a ticked task makes are there, and those that it takes away are gone.

use super::Checker;
use crate::domain::Area;
use crate::plan::intent::{Action, Symbol};
use crate::plan::verify::unparsed_uses::declaration;
use crate::plan::verify::{Gap, Verification, gaps};
use crate::symbols::{is_distinctive, mentions};
use crate::text::static_regex;

impl Checker<'_> {
    /// Whether no file has a name that the task makes, and the change has not touched the code that would. Where it
    /// has, the work may have got another name.
    pub(super) fn is_never_made(&self, action: &Action, symbol: &Symbol) -> bool {
        let source = self.input.source;
        let is_code = |path: &String| crate::plan::verify::unfound_files::is_code(path);
        let is_touched = match action.file.as_ref().map(|path| self.files.find(path)) {
            Some(stated) if action.file_is_stated => {
                stated.is_empty() || stated.iter().any(|id| self.is_changed(&source.files[*id].path))
            }
            _ => self.input.in_progress.paths.iter().any(is_code),
        };
        let is_in_code = |id: &usize| !source.files[*id].path.ends_with(".md");
        // A plain word is in many files for other reasons.
        let is_there = if is_distinctive(&symbol.name) {
            source.files_with_word(&symbol.name).iter().any(is_in_code)
        } else {
            !action.file_is_stated
                || self.is_in_its_file(action, symbol)
                || !source.definitions(&symbol.name).is_empty()
        };
        !is_touched && !is_there
    }

    /// Whether the file that the task names holds the name.
    fn is_in_its_file(&self, action: &Action, symbol: &Symbol) -> bool {
        let mut files = action.file.iter().flat_map(|path| self.files.find(path));
        files.any(|id| self.input.source.files[id].has_word(&symbol.name))
    }

    /// Where a name still stands in the file that the task takes it out of, if the change leaves that file alone.
    pub(super) fn untouched_use(&self, action: &Action, symbol: &Symbol) -> Option<String> {
        let path = action
            .file
            .as_ref()
            .filter(|_| action.file_is_stated && symbol.owner.is_none() && is_distinctive(&symbol.name))?;
        let [id] = self.files.find(path)[..] else { return None };
        let file = &self.input.source.files[id];
        let offset =
            file.uses_of(&symbol.name).next().filter(|_| !self.input.in_progress.paths.contains(&file.path))?;
        Some(file.location(offset))
    }

    /// Where a symbol that should be gone is defined: in the file that the task names, or else its only one.
    pub(super) fn remaining_definition(
        &self,
        action: &Action,
        symbol: &Symbol,
        verification: &mut Verification,
    ) -> Option<String> {
        let source = self.input.source;
        static_regex!(MOVES, r"(?i)\b(?:mov|extract|migrat)");
        let stated = action.file.as_ref().map(|path| self.files.find(path));
        let holders = source.files_with_word(&symbol.name).into_iter();
        let mut holders = holders.filter(|file| stated.as_ref().is_none_or(|stated| stated.contains(file)));
        if let Some((file, language)) =
            holders.find_map(|id| Some((&source.files[id], gaps::unparsed_language(&source.files[id].path)?)))
        {
            if let Some(offset) = declaration(file, &symbol.name).filter(|_| stated.is_some()) {
                return Some(file.location(offset));
            }
            let reason = format!("{language} is not parsed, so whether {} is gone was not checked.", symbol.written());
            verification.add_gaps([Gap { areas: &[Area::SourceVerification], reason }]);
        }
        let mut sites = source.definitions(&symbol.name);
        sites.retain(|site| stated.as_ref().is_none_or(|stated| stated.contains(&site.file)));
        if let Some(owner) = &symbol.owner {
            sites.retain(|site| {
                owner == site.definition.owner.as_deref().unwrap_or(source.files[site.file].module_name())
            });
        }
        let is_tied = stated.is_some() || symbol.owner.is_some();
        // With nothing to tie it to, the task may have moved it, or removed a use or a namesake in a changed file.
        let is_moved =
            || self.input.plan.text.as_str().lines().any(|line| mentions(line, &symbol.name) && MOVES.is_match(line));
        let is_in_changed_code = mentions(&self.input.in_progress.old_text, &symbol.name);
        let is_in_old_file =
            sites.iter().all(|site| !self.input.in_progress.added.contains(&source.files[site.file].path));
        let is_named_well = if is_in_changed_code {
            action.is_code && is_in_old_file && !is_moved()
        } else {
            action.is_code || is_distinctive(&symbol.name)
        };
        if sites.len() > 1 {
            // "Remove `load()` from the cache" says which.
            sites.retain(|site| self.input.plan.text.line(action.line).contains(source.files[site.file].module_name()));
        }
        let [site] = sites[..] else { return None };
        (is_tied || is_named_well).then(|| source.location(site))
    }
}
