//! Turns one check file into checks.
//!
//! `section` cuts the file at its `##` headings. `outline` gives each block of a section a role, `body` gives each a
//! use, and `method` puts those together. None of them can drop a block: it is text, it is used, or it gets a warning.

mod body;
mod code;
mod collected;
mod commands;
pub(super) mod condition;
mod exit_status;
mod fence_kind;
mod front_matter;
mod illustration;
mod method;
pub(super) mod normalize;
mod outline;
mod pattern_fences;
mod prose;
mod section;
mod section_reader;
mod shell_fence;
mod unenforced;

use std::sync::Arc;

use rayon::prelude::*;
pub(super) use section::warn_of_loose_text;

use super::check::{Check, Method};
use super::check_file::{CheckFile, Origin};
use super::directive::Directive;
use super::discover::FoundFile;
use super::script::Commands;
use super::warning::Warning;
use crate::domain::{Keyword, Problem, Result, SourceFile, Tier};
use crate::text::static_regex;
use method::MethodReader;
use outline::Role;
use section::Section;
use section_reader::SectionReader;

/// The checks of a file, or its first error.
pub(super) fn parse(file: &CheckFile, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let mut errors = Vec::new();
    let checks = parse_leniently(file, warnings, &mut errors);
    errors.into_iter().next().map_or(Ok(checks), Err)
}

/// The checks of all `files`, or the first error in reading or parsing them.
pub(super) fn parse_all(files: Vec<FoundFile>, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for (_, file) in files {
        checks.extend(parse(&file?, warnings)?);
    }
    Ok(checks)
}

/// The checks of a file that can be read. Each of the others adds to `errors`.
pub(super) fn parse_leniently(file: &CheckFile, warnings: &mut Vec<String>, errors: &mut Vec<Problem>) -> Vec<Check> {
    let parsed = match file.origin {
        Origin::Foreign(format) => (format.parse)(file, warnings),
        _ => parse_own_format(file, warnings, errors),
    };
    parsed.unwrap_or_else(|problem| {
        errors.push(problem);
        Vec::new()
    })
}

/// Whether a file in Tiercel's own format has an error in its front matter.
pub(super) fn has_broken_front_matter(file: &CheckFile) -> bool {
    !matches!(file.origin, Origin::Foreign(_)) && front_matter::read(file, &mut Vec::new()).is_err()
}

/// The tier that a heading such as `## gate` names. In an issue's criteria, a list of checks stands under one.
pub(super) fn tier_in_heading(title: &str) -> Option<Tier> {
    static_regex!(TIER, r"(?i)^\W*(gate|quality|polish)(?: (?:tier|checks|criteria))?\W*(?:\(.*\))?$");
    Tier::from_word(&TIER.captures(title)?[1])
}

/// Parses a file in Tiercel's own format. An error in one section adds to `errors`, and the others are still read.
fn parse_own_format(file: &CheckFile, warnings: &mut Vec<String>, errors: &mut Vec<Problem>) -> Result<Vec<Check>> {
    let source = Arc::new(file.source.clone());
    let (paths, body_start) = front_matter::read(file, warnings)?;
    let mut body_warnings = Vec::new();
    let text = normalize::text(&source, body_start, &mut body_warnings);
    let sections = section::split(&text, body_start, &file.name, &mut body_warnings);
    if sections.is_empty() {
        warnings.push(format!("{} holds no checks; start each with a `## heading`", source.name));
    }

    let reader = SectionReader { file, source: &source, text: &text, paths: &paths };
    let mut checks: Vec<Check> = Vec::new();
    let is_check = |section: &&Section| file.origin != Origin::Criteria || tier_in_heading(&section.title).is_none();
    let read: Vec<_> = sections.par_iter().filter(is_check).map(|section| (section, reader.read(section))).collect();
    for (section, result) in read {
        match result {
            Ok((section_checks, section_warnings)) => {
                let follows_prose = checks.last().is_some_and(|last| matches!(last.method, Method::Judgment));
                if follows_prose && Directive::named(&section.title).is_some() && section_checks[0].script().is_some() {
                    let help = "to make it part of the check above, write `###`";
                    body_warnings.push(Warning::new(section.line, "this heading starts a check of its own", help));
                }
                checks.extend(section_checks);
                body_warnings.extend(section_warnings);
            }
            Err(problem) => errors.push(problem),
        }
    }
    body_warnings.sort_by_key(|warning| warning.line);
    warnings.extend(body_warnings.iter().map(|warning| warning.render(&source)));
    warnings.dedup();
    Ok(checks)
}

/// The commands that `words` require, which start on `line` of `source`. For one bullet of an issue's criteria.
pub(super) fn commands_in(
    source: &SourceFile,
    words: &str,
    line: usize,
    tier: Tier,
    warnings: &mut Vec<Warning>,
) -> Option<Commands> {
    let text = "\n".repeat(line - 1) + words;
    let blocks = normalize::blocks(&text, 0);
    let parts = outline::outline(&text, &blocks, Role::Lead);
    let mut reader = MethodReader { source, tier, title: "", has_rule: false, root: "", warnings };
    match reader.read(&parts, Vec::new()) {
        Ok(methods) => {
            let help = "give the pattern a `## heading` of its own";
            warnings.extend(methods.written.iter().map(|fence| Warning::unused_fence(fence.line, help)));
            methods.commands
        }
        Err(problem) => {
            warnings.push(Warning::from_error(problem));
            None
        }
    }
}
