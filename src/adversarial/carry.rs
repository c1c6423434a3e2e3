//! Brings the ledger's findings to where their lines are now.

use super::{Context, cite};
use crate::change::TextChange;
use crate::domain::{Anchor, Finding, Fingerprint, LineRange, Result};
use crate::text;

pub(super) struct Known {
    pub finding: Finding,
    /// Whether its line is still there, as it was.
    pub is_found: bool,
    /// Whether its file has changed since it was last raised, white space aside.
    pub is_revised: bool,
}

pub(super) fn all(context: &Context<'_>) -> Result<Vec<Known>> {
    context.brief.history.findings.iter().map(|finding| follow(context, finding)).collect()
}

pub(super) fn standing(context: &Context<'_>) -> Result<Vec<Finding>> {
    Ok(all(context)?.iter().filter(|known| known.finding.is_standing()).map(|known| known.finding.afresh()).collect())
}

fn follow(context: &Context<'_>, earlier: &Finding) -> Result<Known> {
    let (sources, mut finding) = (&context.sources, earlier.clone());
    let trace = earlier.assessment.as_ref().map(|assessment| &assessment.trace);
    let anchor = trace.and_then(|trace| trace.line.as_ref());
    let near = earlier.line.unwrap_or(1);

    let mut text = earlier.path.as_deref().map(|path| sources.text(path)).transpose()?.flatten();
    if let (None, Some(anchor)) = (&text, anchor) {
        // Its file has been renamed, if another has that line.
        let changed = context.change.files.iter().map(|file| sources.text(&file.path)).collect::<Result<Vec<_>>>()?;
        text = changed.into_iter().flatten().find(|text| find_line(text, anchor, near).is_some());
    }
    let found = text.as_ref().zip(anchor).and_then(|(text, anchor)| find_line(text, anchor, near));
    if let Some(text) = text.as_ref().filter(|text| earlier.line.is_some() && text.new.count() > 0) {
        let line = found.unwrap_or(near.min(text.new.count()));
        sources.place(&mut finding, text, &text.new.span_of(LineRange::single(line)));
        finding.excerpt.take_if(|_| found.is_none());
    }

    let is_revised = trace.is_none_or(|trace| match &trace.file {
        Some(hash) => text.is_none_or(|text| cite::content_hash(&text) != *hash),
        None => trace.change != context.digest,
    });
    Ok(Known { finding, is_found: found.is_some(), is_revised })
}

/// Of the lines with that text, the one whose neighbours agree best, and then the nearest.
fn find_line(text: &TextChange, anchor: &Anchor, near: u32) -> Option<u32> {
    let lines = &text.new;
    let alike = (1..=lines.count()).filter(|&line| Fingerprint::of(&[&text::squeeze(lines.line(line))]) == anchor.text);
    alike.min_by_key(|&line| {
        let around = cite::anchor(lines, line).around;
        ((0..2).filter(|&side| around[side] != anchor.around[side]).count(), line.abs_diff(near))
    })
}
