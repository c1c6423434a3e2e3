//! What a second look is shown: its finding, the round's others, and the code that bears on it.

use serde_json::{Value, json};

use crate::adversarial::candidate::Candidate;
use crate::adversarial::prompt::section;
use crate::adversarial::{Context, depth};
use crate::agent::context::around;
use crate::agent::{DiffChunk, Numbering, changed_files, describe_file};
use crate::change::{ChangedFile, GeneratedFiles};
use crate::domain::{Finding, LineRange, OtherPlace, Result, Scope};
use crate::text;

/// The most changed lines of a change whose whole diff is shown. Of a larger one, only the finding's part is.
const MAX_WHOLE_DIFF_LINES: usize = 400;
/// The lines on each side of a finding that are shown where the change does not add its own.
const NEARBY_LINES: u32 = 25;
/// The characters that are shown of such a line.
const MAX_LINE_LENGTH: usize = 300;
/// The bytes of definitions and callers that are shown.
const MAX_RELATED_BYTES: usize = 8000;
/// The most other findings that are listed.
const MAX_OTHERS: usize = 20;

/// The text that opens the second look at `candidates[index]`.
pub(super) fn opening(context: &Context<'_>, candidates: &[Candidate], index: usize) -> Result<String> {
    let candidate = &candidates[index];
    let others = candidates.iter().filter(|other| other.id != candidate.id && other.refutation.is_none());
    let brief = |Candidate { id, finding, .. }: &Candidate| {
        json!({ "id": id, "at": finding.location_label(), "says": text::clip(&finding.message, 300) }).to_string()
    };
    Ok([
        section(context, "The finding to check", vec![describe(candidate).to_string()]),
        section(context, "Other findings, which are checked apart", others.take(MAX_OTHERS).map(brief).collect()),
        section(context, "Files in the change", vec![changed_files(context.change)]),
        diff(context, &candidate.finding)?,
        surroundings(context, &candidate.finding)?,
    ]
    .concat())
}

/// A finding in the shape of a reply.
fn describe(Candidate { id, finding, .. }: &Candidate) -> Value {
    let assessment = finding.assessment();
    let mut described = json!({
        "id": id,
        "file": finding.path(),
        "line": finding.line(),
        "quote": finding.excerpt.as_ref().and_then(|excerpt| excerpt.text.get(excerpt.start..excerpt.end)),
        "description": finding.message,
        "other_places": finding.other_places().iter().map(OtherPlace::label).collect::<Vec<_>>(),
        "category": assessment.map(|assessment| assessment.category),
        "severity": assessment.map(|assessment| assessment.severity),
    });
    if let Some(script) = assessment.and_then(|assessment| assessment.repro.as_deref()) {
        described["repro"] = script.into();
    }
    described
}

/// The diff of a small change, or else the chunk that holds the finding.
fn diff(context: &Context<'_>, finding: &Finding) -> Result<String> {
    let is_small = depth::measure(context.change, context.policy.limits.source_file)?.lines <= MAX_WHOLE_DIFF_LINES;
    let mut generated = GeneratedFiles::at_base_of(context.change);
    let mut rendered = Vec::new();
    for file in &context.change.files {
        let is_own = finding.path() == Some(&file.path);
        if is_own || (is_small && !generated.covers(file)?) {
            let mut chunks = chunks_of(context, file)?;
            if !is_small {
                let after = chunks.partition_point(|chunk| chunk.first_line() <= finding.line().unwrap_or(0));
                chunks = chunks.into_iter().skip(after.saturating_sub(1)).take(1).collect();
            }
            rendered.extend(chunks.iter().map(|it| format!("{}\n{}", describe_file(file), it.render(Numbering::Real))));
        }
    }
    if rendered.is_empty() {
        return Ok(String::new());
    }
    let title = if is_small { "The diff" } else { "The finding's part of the diff" };
    let rows = text::fenced("data", &rendered.join("\n\n"));
    Ok(format!("# {title}\n\nA row with `-` is the base's, and one with `+` is new.\n\n{rows}\n\n"))
}

/// The chunks of a changed file, if it is text.
fn chunks_of(context: &Context<'_>, file: &ChangedFile) -> Result<Vec<DiffChunk>> {
    let text = context.citations.text(&file.path)?;
    Ok(text.map(|text| DiffChunk::split(text, Scope::Added, context.redactor)).unwrap_or_default())
}

/// The lines around a finding that the diff may not show, and the definitions and callers of its function.
fn surroundings(context: &Context<'_>, finding: &Finding) -> Result<String> {
    let Some((path, lines)) = finding.path().zip(finding.lines()) else { return Ok(String::new()) };
    let mut shown = String::new();
    if let Some(text) = context.citations.text(path)?.filter(|text| !text.adds_any_of(lines)) {
        let masked = context.redactor.mask_for_model(&text.new);
        let LineRange { start, .. } = lines;
        let nearby = start.saturating_sub(NEARBY_LINES).max(1)..=masked.count().min(start + NEARBY_LINES);
        let rows = nearby.map(|line| format!("{line:>4}   {}", text::clip(masked.line(line), MAX_LINE_LENGTH)));
        shown = section(context, "Around the finding", [path.to_owned()].into_iter().chain(rows).collect());
    }
    // The first look has warned already if the repository cannot be read for related code.
    let related = around(&context.tools, path, lines, MAX_RELATED_BYTES.min(context.policy.limits.context));
    Ok(shown + &related.unwrap_or_default())
}
