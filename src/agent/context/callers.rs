//! The code and the tests that use what a change alters, removes or renames.

use std::collections::HashSet;

use rayon::prelude::*;

use super::edits::{Edit, EditKind};
use super::excerpt;
use super::focus::Focus;
use super::piece::{Piece, decay};
use super::search::Search;
use super::test_code::{is_test_path, tests_start};
use crate::repo_path::RepoPath;
use crate::symbols::{Confidence, DefinitionSite, FileId, Qualifier, ReferenceFinder, is_distinctive, other_word};
use crate::syntax::{Definition, DefinitionKind};

/// The most definitions whose callers are looked for.
const MAX_CALLEES: usize = 120;
/// The most files of code that are searched for one definition's callers, and the most callers that are proposed.
const MAX_CALLERS: usize = 16;
/// The same for its tests.
const MAX_TESTS: usize = 4;
/// What a test is worth beside a caller.
const TEST_WORTH: f32 = 0.35;

/// Which callers are wanted.
#[derive(Clone, Copy)]
pub(super) struct Audience {
    pub code: bool,
    pub tests: bool,
}

/// A definition whose callers are looked for.
struct Callee<'a> {
    focus: &'a Focus,
    definition: &'a Definition,
    is_removed: bool,
    score: f32,
}

/// A use of a callee.
struct Call {
    file: FileId,
    line: u32,
    is_in_test: bool,
    /// How likely it is to mean the callee, from 0 to 1.
    likelihood: f32,
}

/// A piece for each place outside the diff that may use an edited definition.
pub(super) fn pieces(search: &mut Search<'_>, focuses: &[Focus], audience: Audience) -> Vec<Piece> {
    if !audience.code && !audience.tests {
        return Vec::new();
    }
    let mut callees: Vec<_> =
        focuses.iter().flat_map(|focus| focus.edits.iter().map(move |edit| Callee::of(focus, edit))).collect();
    callees.sort_by(|one, other| other.score.total_cmp(&one.score));
    callees.truncate(MAX_CALLEES);
    let mut files: Vec<_> = callees.par_iter().map(|callee| callee.candidate_files(search)).collect();
    search.parse(&mut files);
    let pieces = |(callee, files): (&Callee<'_>, &Vec<FileId>)| callee.pieces(search, files, focuses, audience);
    callees.par_iter().zip(&files).flat_map_iter(pieces).collect()
}

impl<'a> Callee<'a> {
    /// What other code calls to reach an edit.
    fn of(focus: &'a Focus, edit: &'a Edit) -> Self {
        let own = &edit.definition;
        let is_owner = |definition: &&Definition| {
            definition.kind == DefinitionKind::Type && own.owner.as_ref() == Some(&definition.name)
        };
        let owner = focus.head.outline().definitions.iter().find(is_owner);
        let constructed = owner.filter(|_| own.is_constructor());
        let is_removed = edit.kind == EditKind::Removed && constructed.is_none();
        let score = match edit.kind {
            EditKind::Removed => 1.2,
            EditKind::Signature => 0.9,
            EditKind::Body if own.kind == DefinitionKind::Type => 0.25,
            EditKind::Body | EditKind::Added => 0.6,
        };
        let line = if edit.kind == EditKind::Removed { 1 } else { focus.head.lines().line_at(own.span.start) };
        Self { focus, definition: constructed.unwrap_or(own), is_removed, score: score * focus.weight_at(line) }
    }

    /// The nearest files that may use it, and those that may define another of its name.
    fn candidate_files(&self, search: &Search<'_>) -> Vec<FileId> {
        let name = &self.definition.name;
        let mut all = search.files_with(name, self.focus);
        let definers = search.likely_definers(name, &all);
        let other = search.file_of(self.focus).and_then(|home| other_word(&search.index.files[home], self.definition));
        all.extend(other.map(|word| search.files_with(word, self.focus)).unwrap_or_default());
        if let Some(owner) = &self.definition.owner {
            all.sort_by_cached_key(|&id| !search.index.files[id].has_word(owner));
        }
        let (tests, code): (Vec<_>, Vec<_>) = all.iter().partition(|&&id| is_test_path(&search.index.files[id].path));
        let mut seen = HashSet::new();
        let nearest = code.into_iter().take(MAX_CALLERS).chain(tests.into_iter().take(MAX_TESTS));
        nearest.chain(definers).filter(|id| seen.insert(*id)).collect()
    }

    /// The likeliest of its callers in `files` that the model does not have.
    fn pieces(&self, search: &Search<'_>, files: &[FileId], focuses: &[Focus], audience: Audience) -> Vec<Piece> {
        let sites = search.definitions_in(files, &self.definition.name);
        let mut calls: Vec<_> = files.iter().flat_map(|&file| self.calls_in(search, file, &sites)).collect();
        calls.retain(|call| {
            let path = &search.index.files[call.file].path;
            !focuses.iter().any(|focus| focus.path == *path && focus.shown.contains(&call.line))
        });
        calls.sort_by(|one, other| other.likelihood.total_cmp(&one.likelihood));
        let (tests, code): (Vec<_>, Vec<_>) = calls.into_iter().partition(|call| call.is_in_test);
        let mut pieces = Vec::new();
        if audience.code {
            pieces.extend(self.first(search, &code, MAX_CALLERS, "use", 1.0));
        }
        if audience.tests {
            pieces.extend(self.first(search, &tests, MAX_TESTS, "test", TEST_WORTH));
        }
        pieces
    }

    /// A piece for each of the first `most` calls that are in different functions. `verb` says what they do with it.
    fn first(&self, search: &Search<'_>, calls: &[Call], most: usize, verb: &str, worth: f32) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        for call in calls {
            if pieces.len() == most {
                break;
            }
            if pieces.iter().any(|piece| piece.file == call.file && piece.excerpt.whole.contains(&call.line)) {
                continue;
            }
            let verb = if call.likelihood < 1.0 { format!("may {verb}") } else { format!("{verb}s") };
            let fate =
                if self.is_removed { format!(", which is gone from {}", self.focus.path) } else { String::new() };
            pieces.push(Piece {
                file: call.file,
                excerpt: excerpt::of_place(&search.index.files[call.file], call.line),
                reason: format!("{verb} `{}`{fate}", self.definition.name),
                score: self.score * call.likelihood * worth * decay(pieces.len()),
            });
        }
        pieces
    }

    /// Its uses in one file. `sites` are the known definitions of its name.
    fn calls_in(&self, search: &Search<'_>, id: FileId, sites: &[DefinitionSite<'_>]) -> Vec<Call> {
        let file = &search.index.files[id];
        let tests_start = tests_start(&file.path, file.lines());
        let call = |offset, likelihood| {
            let line = file.lines().line_at(offset);
            Call { file: id, line, is_in_test: tests_start.is_some_and(|start| start <= line), likelihood }
        };
        let site = search.file_of(self.focus).map(|file| DefinitionSite { file, definition: self.definition });
        let finder = site.map(|site| ReferenceFinder::among(search.index, site, sites.to_vec()));
        let references = finder.map(|finder| finder.references_in(id)).unwrap_or_default();
        if !references.is_empty() {
            let wanted = references.iter().filter(|reference| self.is_removed || !reference.is_import);
            let likelihood = |confidence| if confidence == Confidence::Certain { 1.0 } else { 0.5 };
            return wanted.map(|reference| call(reference.offset, likelihood(reference.confidence))).collect();
        }
        // What follows is for subclasses, receivers of unknown type, and a deleted file, which the index does not have.
        if sites.iter().any(|site| site.file == id) {
            return Vec::new();
        }
        let name = &self.definition.name;
        let stem = RepoPath::new(&self.focus.path).file_name().split('.').next().unwrap_or_default();
        let is_linked = file.has_word(self.definition.owner.as_deref().unwrap_or(stem));
        let likelihood = if is_linked || is_distinctive(name) { 0.5 } else { 0.15 };
        let may_mean_it = |offset: &usize| match self.definition.owner {
            Some(_) => is_distinctive(name) || Qualifier::before(file.text(), *offset).is_some(),
            None => is_distinctive(name) || (is_linked && site.is_none()),
        };
        file.uses_of(name).filter(may_mean_it).map(|offset| call(offset, likelihood)).collect()
    }
}
