//! Turns one check file into checks.

use std::sync::Arc;

use super::discover::CheckFile;
use super::{Check, Method, Patterns, Settings, command};
use crate::domain::{CheckId, Result, SourceFile};
use crate::globs::PathSet;
use crate::markdown::{self, Block, BlockKind, Fence};
use crate::text;

struct Section<'a> {
    title: &'a str,
    line: usize,
    /// Where the text under the heading starts and ends in the file.
    body: std::ops::Range<usize>,
    blocks: &'a [Block],
}

pub(super) fn parse(file: &CheckFile, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let source = Arc::new(file.source.clone());
    let (front_matter, body_start) = markdown::front_matter(&source)?;
    let mut paths = PathSet::default();
    for entry in front_matter
        .iter()
        .map(|yaml| yaml.root().entries("paths: [\"src/**\"]"))
        .next()
        .transpose()?
        .unwrap_or_default()
    {
        if entry.key == "paths" {
            paths = entry.globs()?;
        } else if entry.key == "globs" || text::nearest(&entry.key, ["paths"]).is_some() {
            warnings.push(entry.problem(format!("`{}` is ignored", entry.key), "did you mean `paths`?").to_string());
        }
    }

    let blocks = markdown::blocks(&source.text, body_start);
    if let Some(fence) = fences(&blocks).find(|fence| !fence.closed) {
        let message = "this fence is never closed, so it swallows the text after it";
        warnings.push(source.problem(fence.line, "", message, "close it with as many ticks as open it").to_string());
    }
    let mut sections = split(&blocks, 2, source.text.len());
    if sections.is_empty() {
        let title_blocks = blocks.iter().take_while(|block| heading_level(block) == Some(1)).count();
        let Some(first) = blocks.get(title_blocks) else {
            warnings.push(format!("{} holds no checks; start each with a `## heading`", source.name));
            return Ok(Vec::new());
        };
        let start = blocks[..title_blocks].last().map_or(body_start, |title| title.span.end);
        sections.push(Section {
            title: &file.name,
            line: first.line,
            body: start..source.text.len(),
            blocks: &blocks[title_blocks..],
        });
    }
    sections.iter().map(|section| check(file, &source, section, &paths, warnings)).collect()
}

fn check(
    file: &CheckFile,
    source: &Arc<SourceFile>,
    section: &Section<'_>,
    paths: &PathSet,
    warnings: &mut Vec<String>,
) -> Result<Check> {
    let slug = slug(section.title);
    if slug.is_empty() {
        return Err(source.problem(
            section.line,
            "",
            "this heading gives the check no name",
            "put a letter or a digit in it",
        ));
    }
    let mut settings = Settings::with_paths(paths.clone());
    let first_line = source.text[..section.body.start].matches('\n').count() + 1;
    let start = section.body.start + settings.read(source, &source.text[section.body.clone()], first_line, warnings)?;

    // Settings and the first sentence may share a paragraph, so what follows them is read afresh.
    let blocks = markdown::blocks(&source.text[..section.body.end], start);
    let lead = &blocks[..blocks.iter().position(|block| heading_level(block).is_some()).unwrap_or(blocks.len())];
    let description = lead.iter().find_map(|block| match &block.kind {
        BlockKind::Prose(inlines) => Some(markdown::plain(inlines)),
        _ => None,
    });
    let method = match declared_method(source, &split(&blocks, 3, section.body.end), warnings)? {
        Some(method) => method,
        None => {
            command::in_prose(lead, file.tier, lead.len() == blocks.len()).map_or(Method::Judgment, Method::Command)
        }
    };
    if let (Method::Judgment, Some(fence)) =
        (&method, fences(lead).find(|fence| matches!(fence.language.as_str(), "regex" | "ast-grep")))
    {
        let help = "to match it, put `### Pattern` above it";
        warnings.push(source.problem(fence.line, "", "this fence is read as prose", help).to_string());
    }
    Ok(Check {
        id: CheckId::default(),
        namespace: file.namespace.clone(),
        slug,
        tier: file.tier,
        title: section.title.to_owned(),
        description: description.unwrap_or_default(),
        text: source.text[start..section.body.end].trim().to_owned(),
        text_line: source.text[..section.body.end - source.text[start..section.body.end].trim_start().len()]
            .matches('\n')
            .count()
            + 1,
        method,
        settings,
        namespace_paths: PathSet::default(),
        needs: Vec::new(),
        off: None,
        proposed: false,
        file: Arc::clone(source),
        line: section.line,
    })
}

/// The method that `### Run` or `### Pattern` sets.
fn declared_method(
    source: &SourceFile,
    subsections: &[Section<'_>],
    warnings: &mut Vec<String>,
) -> Result<Option<Method>> {
    let named =
        |names: &'static [&str]| subsections.iter().filter(|section| names.contains(&slug(section.title).as_str()));
    let fences_under = |names| named(names).flat_map(|section| fences(own_blocks(section))).collect::<Vec<_>>();
    const PATTERN: &[&str] = &["pattern", "patterns"];

    let fix = fences_under(&["fix"]).first().copied();
    let patterns = Patterns::compile(source, &fences_under(PATTERN), &fences_under(&["except"]), fix)?;
    let scripts: Vec<_> =
        named(&["run"]).map(|run| command::under_run(source, run.line, own_blocks(run))).collect::<Result<_>>()?;
    match (patterns, named(&["run"]).next()) {
        (Some(_), Some(run)) => Err(source.problem(
            run.line,
            "",
            "a check cannot have both `### Run` and `### Pattern`",
            "split it into two checks",
        )),
        (Some(patterns), None) => Ok(Some(Method::Pattern(patterns))),
        (None, Some(_)) => Ok(Some(Method::Command(scripts.join("\n")))),
        (None, None) => {
            if let Some(section) = named(PATTERN).next() {
                let message = "`### Pattern` has no `regex` or `ast-grep` fence, so it is read as prose";
                warnings.push(source.problem(section.line, "", message, "add one, or rename the heading").to_string());
            }
            Ok(None)
        }
    }
}

/// The sections that headings of `level` start. Each ends at the next heading that is no deeper.
fn split(blocks: &[Block], level: usize, end: usize) -> Vec<Section<'_>> {
    let section = |(index, block): (usize, &'_ Block)| {
        let rest = &blocks[index + 1..];
        let length = rest.iter().position(|block| heading_level(block).is_some_and(|other| other <= level));
        let end = length.map_or(end, |length| rest[length].span.start);
        (block.span.end.min(end)..end, &rest[..length.unwrap_or(rest.len())])
    };
    let mut sections = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        if let BlockKind::Heading { level: found, text } = &block.kind
            && *found == level
        {
            let (body, blocks) = section((index, block));
            sections.push(Section { title: text, line: block.line, body, blocks });
        }
    }
    sections
}

/// A section's blocks above its first subheading, under which examples may follow.
fn own_blocks<'a>(section: &Section<'a>) -> &'a [Block] {
    section.blocks.split(|block| heading_level(block).is_some()).next().unwrap_or_default()
}

fn heading_level(block: &Block) -> Option<usize> {
    match block.kind {
        BlockKind::Heading { level, .. } => Some(level),
        _ => None,
    }
}

fn fences(blocks: &[Block]) -> impl Iterator<Item = &Fence> {
    blocks.iter().filter_map(|block| match &block.kind {
        BlockKind::Fence(fence) => Some(fence),
        _ => None,
    })
}

fn slug(title: &str) -> String {
    let lower = title.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}
