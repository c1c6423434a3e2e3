//! Moves the ledger's findings to where their lines are now, and tells whether their code has been revised.

use std::sync::Arc;

use super::Context;
use super::code_hash::{self, Code};
use super::finding::set_location;
use crate::change::TextChange;
use crate::domain::{Anchor, Finding, Fingerprint, LineRange, OtherPlace, Result, TrackedFinding};
use crate::text;

/// An earlier finding at its present place.
pub(super) struct Relocated {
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

/// Where an earlier finding's line is now.
#[derive(Clone, Copy)]
enum Position {
    /// This line has the same text.
    SameLine(u32),
    /// This line has the same code: a comment at its end makes it another line, but not other code.
    SameCode(u32),
    Lost,
}

/// Relocates every finding of the ledger.
pub(super) fn all(context: &Context<'_>) -> Result<Vec<Relocated>> {
    context.input.history.findings.iter().map(|finding| relocate(context, finding)).collect()
}

/// The findings that are open or justified, at their present places.
pub(super) fn standing(context: &Context<'_>) -> Result<Vec<Finding>> {
    let all = all(context)?;
    Ok(all.iter().filter(|it| it.finding.is_open_or_justified()).map(|it| it.finding.to_finding()).collect())
}

/// Relocates one finding. If its line is lost, it stays at its line number.
fn relocate(context: &Context<'_>, old: &TrackedFinding) -> Result<Relocated> {
    let (text, position) = locate(context, old)?;
    let is_found = matches!(position, Position::SameLine(_));
    let mut finding = old.to_finding();
    if let (Some(text), Some(old_line)) = (&text, old.line())
        && text.new.count() > 0
    {
        let line = match position {
            Position::SameLine(line) | Position::SameCode(line) => line,
            Position::Lost => old_line.min(text.new.count()),
        };
        set_location(context, &mut finding, text, &text.new.span_of(LineRange::single(line)));
        if !is_found {
            finding.excerpt = None;
        }
    }

    if let Some(detail) = finding.adversarial_mut() {
        let found = old.other_places().iter().map(|place| relocate_place(context, place).transpose());
        detail.assessment.other_places = found.flatten().collect::<Result<_>>()?;
    }

    let trace = old.assessment().map(|assessment| &assessment.trace);
    let is_file_revised = trace.is_none_or(|trace| match &trace.file {
        Some(hash) => text.as_ref().is_none_or(|text| code_hash::file_hash(text) != *hash),
        None => trace.change != context.digest,
    });
    let is_code_revised = is_file_revised
        && match (position, text.as_ref().zip(trace)) {
            (Position::SameCode(_), _) => false,
            (Position::SameLine(line), Some((text, trace))) => match &trace.code {
                Some(hash) => !Code::of(context, text).has_at(line, hash),
                None => Some(code_hash::line_anchor(&text.new, line)) != trace.line,
            },
            _ => true,
        };
    let has_moved = finding.path() != old.path();
    let finding = TrackedFinding { finding, ..old.clone() };
    Ok(Relocated { finding, is_found, is_file_revised, is_code_revised, has_moved })
}

/// One of a finding's other places, where its line is now. `None` once that line is gone or edited.
fn relocate_place(context: &Context<'_>, place: &OtherPlace) -> Result<Option<OtherPlace>> {
    let own = context.citations.text(&place.path)?;
    let found = match own.as_ref().and_then(|text| find_line(text, &place.anchor, place.line)) {
        Some(line) => own.map(|text| (text, line)),
        None => find_moved_line(context, own.as_deref(), &place.anchor, place.line)?,
    };
    Ok(found.map(|(text, line)| OtherPlace { path: text.path.clone(), line, ..place.clone() }))
}

/// Looks for a finding's line in its own file, then in the changed files, and then for its code by its hash.
fn locate(context: &Context<'_>, old: &Finding) -> Result<(Option<Arc<TextChange>>, Position)> {
    let own = old.path().map(|path| context.citations.text(path)).transpose()?.flatten();
    let Some(trace) = old.assessment().map(|assessment| &assessment.trace) else { return Ok((own, Position::Lost)) };
    let near = old.line().unwrap_or(1);
    if let Some(anchor) = &trace.line {
        if let Some(line) = own.as_ref().and_then(|text| find_line(text, anchor, near)) {
            return Ok((own, Position::SameLine(line)));
        }
        if let Some((text, line)) = find_moved_line(context, own.as_deref(), anchor, near)? {
            return Ok((Some(text), Position::SameLine(line)));
        }
    }
    if let Some(hash) = &trace.code
        && let Some((text, line)) = find_code(context, own.as_ref(), hash, near)?
    {
        return Ok((Some(text), Position::SameCode(line)));
    }
    Ok((own, Position::Lost))
}

/// The nearest line whose code has this hash: in its `own` file, or where that is gone, in a changed one.
fn find_code(
    context: &Context<'_>,
    own: Option<&Arc<TextChange>>,
    hash: &Fingerprint,
    near: u32,
) -> Result<Option<(Arc<TextChange>, u32)>> {
    let search = |text: Arc<TextChange>| Code::of(context, &text).find(hash, near).map(|line| (text, line));
    if let Some(own) = own.filter(|own| own.new.count() > 0) {
        return Ok(search(Arc::clone(own)));
    }
    for file in &context.change.files {
        if let Some(found) = context.citations.text(&file.path)?.and_then(search) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// The changed file and the line that a line has moved to. While its `own` file is still there, the line has to be an
/// added one, and a neighbour has to have moved with it.
fn find_moved_line(
    context: &Context<'_>,
    own: Option<&TextChange>,
    anchor: &Anchor,
    near: u32,
) -> Result<Option<(Arc<TextChange>, u32)>> {
    let mut candidates = Vec::new();
    for file in &context.change.files {
        let Some(text) = context.citations.text(&file.path)? else { continue };
        let Some(line) = find_line(&text, anchor, near) else { continue };
        let differing = differing_neighbours(&text, anchor, line);
        if own.is_none() || (text.adds_any_of(LineRange::single(line)) && differing < 2) {
            candidates.push((differing, text, line));
        }
    }
    Ok(candidates.into_iter().min_by_key(|(differing, ..)| *differing).map(|(_, text, line)| (text, line)))
}

/// Of the lines with the anchor's text, the one whose neighbours agree best, and then the nearest.
fn find_line(text: &TextChange, anchor: &Anchor, near: u32) -> Option<u32> {
    let lines = &text.new;
    let alike = (1..=lines.count())
        .filter(|&line| Fingerprint::of(&[&text::collapse_whitespace(lines.line(line))]) == anchor.text);
    alike.min_by_key(|&line| (differing_neighbours(text, anchor, line), line.abs_diff(near)))
}

/// How many of the two lines around `line` are not those of the anchor.
fn differing_neighbours(text: &TextChange, anchor: &Anchor, line: u32) -> usize {
    let around = code_hash::line_anchor(&text.new, line).around;
    (0..2).filter(|&side| around[side] != anchor.around[side]).count()
}
