//! Turns one check file into checks.

use std::sync::Arc;

use super::discover::CheckFile;
use super::{Check, Commands, Method, Origin, Patterns, Script, Settings, Subject, command, examples, tidy};
use crate::domain::{Result, SourceFile};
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
    if let Origin::Foreign(format) = file.origin {
        return (format.parse)(file, warnings);
    }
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

    let tidied = tidy::as_meant(&source, body_start, warnings);
    let blocks = tidy::blocks(&tidied, body_start);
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
    sections.iter().map(|section| check(file, &source, &tidied, section, &paths, warnings)).collect()
}

/// `tidied` is the file's text as it is meant.
fn check(
    file: &CheckFile,
    source: &Arc<SourceFile>,
    tidied: &str,
    section: &Section<'_>,
    paths: &PathSet,
    warnings: &mut Vec<String>,
) -> Result<Check> {
    let mut check = Check::new(file, source, section.title, section.line);
    if check.slug.is_empty() {
        return Err(check.problem("this heading gives the check no name", "put a letter or a digit in it"));
    }
    let (body, first_line) = (&tidied[section.body.clone()], source.line_at(section.body.start));
    check.settings = Settings::with_paths(paths.clone());
    let (taken, among_settings) = check.settings.read(source, body, first_line, warnings)?;
    let start = section.body.start + taken;
    if !check.settings.dir.is_empty() {
        // Its own globs start from its folder, and the file's still from the file's.
        check.settings = Settings::with_paths(PathSet::default());
        check.settings.read(source, body, first_line, &mut Vec::new())?;
        check.territory.root += &check.settings.dir;
        if check.settings.paths.written().iter().all(|glob| glob.starts_with('!')) {
            check.territory.limits.push((file.root.clone(), paths.clone()));
        }
    }

    // Settings and the first sentence may share a paragraph, so what follows them is read afresh.
    let blocks = tidy::blocks(&tidied[..section.body.end], start);
    let lead = &blocks[..blocks.iter().position(|block| heading_level(block).is_some()).unwrap_or(blocks.len())];
    let description = lead.iter().find_map(|block| match &block.kind {
        BlockKind::Prose(inlines) => Some(markdown::plain(inlines)),
        _ => None,
    });
    check.description = description.unwrap_or_default();
    text::constant!(CLOSING_RULE, r"(?:^|\n) {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$");
    let written = &source.text[start..section.body.end];
    check.text = CLOSING_RULE.replace(written, "").trim().to_owned();
    check.text_line = source.line_at(section.body.end - written.trim_start().len());
    for line in among_settings.into_iter().rev() {
        check.text = format!("{line}\n{}", check.text).trim_end().to_owned();
        check.text_line = check.text_line.saturating_sub(1);
    }

    let subsections = split(&blocks, 3, section.body.end);
    let declared = declared_method(source, &subsections, warnings)?;
    check.method = match with_rules(&mut check, declared)? {
        Some(method) => method,
        None => {
            let is_whole =
                lead.len() == blocks.len() || subsections.iter().all(teaches_a_format) && !subsections.is_empty();
            command::in_prose(lead, file.tier, is_whole).map(Commands::new).map_or(Method::Judgment, Method::Command)
        }
    };
    let formats: Vec<_> = subsections
        .iter()
        .filter(|section| is_format(section))
        .flat_map(|section| fences(own_blocks(section)))
        .collect();
    if check.script().is_none()
        && (!check.settings.reports.written().is_empty() || subsections.iter().any(teaches_a_format))
    {
        let message = "`report:` and `### Format` are for a command's output, and this check runs no command";
        warnings.push(check.problem(message, "put the command in a fence under `### Run`").to_string());
    }
    if let Method::Command(commands) = &mut check.method {
        commands.learn(source, &formats, warnings);
        commands.warn_of_pitfalls(source, warnings);
        // A `### Fix` of mere advice has no script.
        let fix = subsections.iter().find(|section| slug(section.title) == "fix");
        check.fix_script = fix.and_then(|fix| command::under_run(source, fix.line, own_blocks(fix)).ok());
    }
    if let (Method::Judgment, Some(fence)) =
        (&check.method, fences(lead).find(|fence| matches!(fence.language.as_str(), "regex" | "ast-grep")))
    {
        let help = "to match it, put `### Pattern` above it";
        warnings.push(source.problem(fence.line, "", "this fence is read as prose", help).to_string());
    }
    Ok(check)
}

fn is_format(section: &Section<'_>) -> bool {
    matches!(slug(section.title).as_str(), "format" | "formats" | "output-format")
}

fn teaches_a_format(section: &Section<'_>) -> bool {
    is_format(section)
        && fences(own_blocks(section)).any(|fence| fence.language == "regex" && fence.text.contains("<path>"))
}

/// Settings such as `with:` make a check by themselves, and `on:` has to suit its patterns.
fn with_rules(check: &mut Check, declared: Option<Method>) -> Result<Option<Method>> {
    let settings = &mut check.settings;
    // With nothing more said, the files that `files:` names are forbidden.
    if !settings.files.is_empty() && check.text.is_empty() && settings.with.is_none() && settings.max_lines.is_none() {
        settings.max_files.get_or_insert(0);
    }
    let (on, has_rule) = (settings.on, settings.with.is_some() || settings.max_lines.or(settings.max_files).is_some());
    let (fault, help) = match &declared {
        Some(Method::Command(_)) if has_rule || on != Subject::Added => (
            "a command check cannot have `on:`, `with:`, `max-lines:` or `max-files:`",
            "split it into two checks; a command can read $TIERCEL_CHANGE",
        ),
        None if on != Subject::Added => {
            ("`on:` has nothing to match", "add `### Pattern` or `### Require`, with a `regex` fence")
        }
        Some(Method::Pattern(patterns))
            if on == Subject::Removed && patterns.required.len() + patterns.required_rules.len() > 0 =>
        {
            ("`on: removed` cannot have `### Require`", "say under `### Pattern` what may not be removed")
        }
        Some(Method::Pattern(patterns))
            if !matches!(on, Subject::Added | Subject::Removed)
                && patterns.rules.len() + patterns.required_rules.len() > 0 =>
        {
            ("ast-grep matches only code, which this `on:` is not", "use a `regex` fence")
        }
        _ => return Ok(declared.or_else(|| has_rule.then(|| Method::Pattern(Patterns::default())))),
    };
    Err(check.problem(fault, help))
}

/// The method that `### Run`, `### Pattern` or `### Require` sets.
fn declared_method(
    source: &SourceFile,
    subsections: &[Section<'_>],
    warnings: &mut Vec<String>,
) -> Result<Option<Method>> {
    let named =
        |names: &'static [&str]| subsections.iter().filter(|section| names.contains(&slug(section.title).as_str()));
    let fences_under = |names| named(names).flat_map(|section| fences(own_blocks(section))).collect::<Vec<_>>();
    const PATTERN: &[&str] = &["pattern", "patterns"];
    const REQUIRE: &[&str] = &["require", "requires", "required"];

    let fix = fences_under(&["fix"]).first().copied();
    let patterns = Patterns::compile(
        source,
        &fences_under(PATTERN),
        &fences_under(REQUIRE),
        &fences_under(&["except"]),
        fix,
        warnings,
    )?;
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
        (None, Some(_)) => Ok(scripts
            .into_iter()
            .reduce(Script::followed_by)
            .map(|script| Method::Command(Commands::new(vec![script])))),
        (None, None) => {
            if let Some(section) = named(PATTERN).next() {
                let message = "`### Pattern` has no `regex` or `ast-grep` fence, so it is read as prose";
                warnings.push(source.problem(section.line, "", message, "add one, or rename the heading").to_string());
            }
            if let Some(fence) = fences_under(REQUIRE).first().filter(|fence| fence.language.is_empty()) {
                warnings.push(
                    source
                        .problem(fence.line, "", "this fence is read as prose", "to match it, open it with ```regex")
                        .to_string(),
                );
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

/// A section's blocks above its first subheading or label, under which examples may follow.
fn own_blocks<'a>(section: &Section<'a>) -> &'a [Block] {
    let own = section.blocks.split(|block| heading_level(block).is_some()).next().unwrap_or_default();
    let starts_examples = |&index: &usize| {
        matches!(&own[index].kind, BlockKind::Prose(inlines) if examples::label(&markdown::plain(inlines)).is_some())
            && fences(&own[..index]).next().is_some()
            && fences(&own[index..]).all(|fence| !matches!(fence.language.as_str(), "regex" | "ast-grep"))
    };
    &own[..(0..own.len()).find(starts_examples).unwrap_or(own.len())]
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

pub(super) fn slug(title: &str) -> String {
    let lower = title.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}
