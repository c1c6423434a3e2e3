//! Brings the ledger's findings to where their lines are now.

use std::sync::Arc;

use super::code::Code;
use super::{Context, cite};
use crate::change::TextChange;
use crate::domain::{Anchor, Finding, Fingerprint, LineRange, Result, TrackedFinding};
use crate::text;

pub(super) struct Known {
    pub finding: TrackedFinding,
    /// Whether its line is still there, as it was.
    pub is_found: bool,
    /// Whether its file has changed since it was last raised, white space aside.
    pub is_file_revised: bool,
    /// The same for the function that holds it, or the lines around it, comments aside.
    pub is_code_revised: bool,
    /// Whether its line is in another file now.
    pub has_moved: bool,
}

pub(super) fn all(context: &Context<'_>) -> Result<Vec<Known>> {
    context.brief.history.findings.iter().map(|finding| follow(context, finding)).collect()
}

pub(super) fn standing(context: &Context<'_>) -> Result<Vec<Finding>> {
    Ok(all(context)?
        .iter()
        .filter(|known| known.finding.is_standing())
        .map(|known| known.finding.to_finding())
        .collect())
}

fn follow(context: &Context<'_>, earlier: &TrackedFinding) -> Result<Known> {
    let (sources, mut finding) = (&context.sources, earlier.to_finding());
    let trace = earlier.assessment().map(|assessment| &assessment.trace);
    let anchor = trace.and_then(|trace| trace.line.as_ref());
    let near = earlier.line().unwrap_or(1);

    let mut text = earlier.path().map(|path| sources.text(path)).transpose()?.flatten();
    if let Some(anchor) = anchor.filter(|anchor| text.as_ref().and_then(|it| find_line(it, anchor, near)).is_none()) {
        text = new_home(context, anchor, near, text.is_some())?.or(text);
    }
    let found = text.as_ref().zip(anchor).and_then(|(text, anchor)| find_line(text, anchor, near));
    let hash = trace.and_then(|trace| trace.code.as_ref());
    // A comment at its end makes it another line, but not other code.
    let mut commented = None;
    if let Some(hash) = hash.filter(|_| found.is_none())
        && let Some((home, line)) = find_code(context, text.as_ref(), hash, near)?
    {
        (text, commented) = (Some(home), Some(line));
    }
    if let Some(text) = text.as_ref().filter(|text| earlier.line().is_some() && text.new.count() > 0) {
        let line = found.or(commented).unwrap_or(near.min(text.new.count()));
        sources.place(&mut finding, text, &text.new.span_of(LineRange::single(line)));
        finding.excerpt.take_if(|_| found.is_none());
    }

    let is_file_revised = trace.is_none_or(|trace| match &trace.file {
        Some(hash) => text.as_ref().is_none_or(|text| cite::content_hash(text) != *hash),
        None => trace.change != context.digest,
    });
    let is_code_revised = is_file_revised
        && commented.is_none()
        && text.as_ref().zip(found).is_none_or(|(text, line)| match hash {
            Some(hash) => !Code::of(text).has_at(line, hash),
            None => Some(&cite::anchor(&text.new, line)) != anchor,
        });
    let has_moved = finding.path() != earlier.path();
    let finding = TrackedFinding { finding, ..earlier.clone() };
    Ok(Known { finding, is_found: found.is_some(), is_file_revised, is_code_revised, has_moved })
}

/// The nearest line whose code has this hash: in its own file, or where that is gone, in a changed one.
fn find_code(
    context: &Context<'_>,
    own: Option<&Arc<TextChange>>,
    hash: &Fingerprint,
    near: u32,
) -> Result<Option<(Arc<TextChange>, u32)>> {
    let search = |text: Arc<TextChange>| Code::of(&text).find(hash, near).map(|line| (Arc::clone(&text), line));
    if let Some(own) = own.filter(|own| own.new.count() > 0) {
        return Ok(search(Arc::clone(own)));
    }
    for file in &context.change.files {
        if let Some(found) = context.sources.text(&file.path)?.and_then(search) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// The changed file that a line has gone to. While its own file is still there, a neighbour has to have gone with it.
fn new_home(
    context: &Context<'_>,
    anchor: &Anchor,
    near: u32,
    needs_neighbour: bool,
) -> Result<Option<Arc<TextChange>>> {
    let mut homes = Vec::new();
    for file in &context.change.files {
        let text = context.sources.text(&file.path)?;
        homes.extend(text.and_then(|text| {
            let line = find_line(&text, anchor, near)?;
            let is_added = text.adds_any_of(LineRange::single(line));
            let strangers = strange_neighbours(&text, anchor, line);
            (!needs_neighbour || (is_added && strangers < 2)).then_some((strangers, text))
        }));
    }
    Ok(homes.into_iter().min_by_key(|(strangers, _)| *strangers).map(|(_, text)| text))
}

/// Of the lines with that text, the one whose neighbours agree best, and then the nearest.
fn find_line(text: &TextChange, anchor: &Anchor, near: u32) -> Option<u32> {
    let lines = &text.new;
    let alike = (1..=lines.count()).filter(|&line| Fingerprint::of(&[&text::squeeze(lines.line(line))]) == anchor.text);
    alike.min_by_key(|&line| (strange_neighbours(text, anchor, line), line.abs_diff(near)))
}

/// How many of the two lines around `line` are not those of the anchor.
fn strange_neighbours(text: &TextChange, anchor: &Anchor, line: u32) -> usize {
    let around = cite::anchor(&text.new, line).around;
    (0..2).filter(|&side| around[side] != anchor.around[side]).count()
}
