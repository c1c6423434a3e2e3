//! The definitions that the changed lines use, and then those that the code around them uses.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::excerpt;
use super::focus::Focus;
use super::piece::{Piece, decay};
use super::search::Search;
use super::test_code::is_test_path;
use crate::symbols::{Confidence, DefinitionSite, FileId, Qualifier, ReferenceFinder, is_distinctive, mentions};
use crate::syntax::{DefinitionKind, Family};

/// The most names that are looked up.
const MAX_NAMES: usize = 400;
/// The most definitions that are proposed for one name.
const MAX_DEFINITIONS: usize = 3;
/// The score for a name on a new line.
const ON_NEW_LINE: f32 = 1.0;
/// The score for a name on a removed line.
const ON_REMOVED_LINE: f32 = 0.5;
/// The score for a name on an unchanged line of the diff.
const ON_KEPT_LINE: f32 = 0.3;

/// The uses of one name in one focus.
struct Use<'a> {
    focus: &'a Focus,
    file: FileId,
    name: &'a str,
    score: f32,
    /// Whether it stands after a receiver or a module somewhere.
    is_qualified: bool,
    is_called: bool,
}

/// A piece for each definition that a focus may be using.
pub(super) fn pieces(search: &mut Search<'_>, focuses: &[Focus]) -> Vec<Piece> {
    let mut uses: Vec<_> = focuses.iter().flat_map(|focus| uses_in(search, focus)).collect();
    uses.sort_by(|one, other| other.score.total_cmp(&one.score));
    uses.truncate(MAX_NAMES);
    let definers = |used: &Use<'_>| search.likely_definers(used.name, &search.files_with(used.name, used.focus));
    let mut files: Vec<_> = uses.par_iter().map(definers).collect();
    search.parse(&mut files);
    uses.par_iter().zip(&files).flat_map_iter(|(used, files)| definitions_of(search, used, files)).collect()
}

/// The names that a focus uses, each once.
fn uses_in<'a>(search: &Search<'_>, focus: &'a Focus) -> Vec<Use<'a>> {
    let Some(file) = search.file_of(focus) else { return Vec::new() };
    let (text, outline) = (focus.head.lines(), focus.head.outline());
    let mut uses = BTreeMap::new();
    let unused = |name| Use { focus, file, name, score: 0.0, is_qualified: false, is_called: false };
    for span in &outline.names {
        let line = text.line_at(span.start);
        if !focus.shown.contains(&line) || outline.imports.iter().any(|import| import.contains(&span.start)) {
            continue;
        }
        let name = &text.as_str()[span.clone()];
        let used = uses.entry(name).or_insert_with(|| unused(name));
        let score = if focus.changed.contains(&line) { ON_NEW_LINE } else { ON_KEPT_LINE };
        used.score = used.score.max(score * focus.weight_at(line));
        used.is_qualified |= Qualifier::before(text.as_str(), span.start).is_some();
        used.is_called |= text.as_str()[span.end..].starts_with(['(', '!']);
    }
    for name in &focus.removed_names {
        let used = uses.entry(name).or_insert_with(|| unused(name));
        used.score = used.score.max(ON_REMOVED_LINE * focus.weight_at(1));
    }
    uses.into_values().filter(|used| used.name.len() > 1 || used.is_called).collect()
}

/// The likeliest definitions of a name among those in `files`.
fn definitions_of(search: &Search<'_>, used: &Use<'_>, files: &[FileId]) -> Vec<Piece> {
    let mut sites = search.definitions_in(files, used.name);
    // Code does not use what its tests define.
    sites.retain(|site| is_test_path(&used.focus.path) || !is_test_path(&search.index.files[site.file].path));
    let mut likely: Vec<_> = sites.iter().map(|&site| (site, likelihood(search, used, site, &sites))).collect();
    likely.sort_by(|one, other| other.1.total_cmp(&one.1));
    let best = likely.first().map_or(0.0, |(_, likelihood)| *likelihood);
    likely.retain(|(_, likelihood)| *likelihood > 0.0 && *likelihood >= best / 2.0);
    let piece = |(position, (site, likelihood)): (usize, (DefinitionSite<'_>, f32))| {
        let worth = if site.definition.kind == DefinitionKind::Type { 0.6 } else { 1.0 };
        Piece {
            file: site.file,
            excerpt: excerpt::of_definition(&search.index.files[site.file], site.definition),
            reason: format!(
                "{} the `{}` that is used",
                if likelihood < 1.0 { "may define" } else { "defines" },
                used.name
            ),
            score: used.score * likelihood * worth * decay(position),
        }
    };
    likely.into_iter().take(MAX_DEFINITIONS).enumerate().map(piece).collect()
}

/// How likely it is that a use means this one of the name's `sites`, from 0 to 1.
fn likelihood(search: &Search<'_>, used: &Use<'_>, site: DefinitionSite<'_>, sites: &[DefinitionSite<'_>]) -> f32 {
    let file = &search.index.files[used.file];
    let mut references = ReferenceFinder::among(search.index, site, sites.to_vec()).references_in(used.file);
    if !used.focus.removed_names.contains(used.name) {
        references.retain(|reference| used.focus.shown.contains(&file.lines().line_at(reference.offset)));
    }
    let confidence = references.iter().map(|reference| reference.confidence).min();
    if confidence == Some(Confidence::Certain) {
        return 1.0;
    }
    // What follows is for inherited members, receivers of unknown type and names that are exported again.
    let is_imported = file.outline().imports.iter().any(|span| mentions(&file.text()[span.clone()], used.name));
    let needs_receiver = matches!(used.focus.family, Family::Script | Family::Python | Family::Rust | Family::Go);
    let is_reachable = match &site.definition.owner {
        Some(_) => used.is_qualified || (!needs_receiver && (used.is_called || is_distinctive(used.name))),
        None => is_imported || (used.is_qualified && used.is_called),
    };
    let knows_owner = site.definition.owner.as_ref().is_some_and(|owner| file.has_word(owner));
    if confidence.is_some() || (is_reachable && (knows_owner || is_imported)) {
        0.6
    } else if is_reachable && is_distinctive(used.name) {
        0.5
    } else if is_reachable {
        0.2
    } else {
        0.0
    }
}
