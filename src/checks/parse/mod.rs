//! Turns one check file into checks.
//!
//! The file is cut into sections at its `##` headings. `outline` gives each block of a section a role, `body` gives
//! each a use, and `method` puts those together. None of them can drop a block: it is text, it is used, or it gets a
//! warning.

mod body;
mod code;
mod fences;
mod front_matter;
mod illustration;
mod leftovers;
mod listing;
mod method;
mod orders;
mod outline;
mod section;
mod shell;
pub(super) mod tidy;
mod wording;

use std::sync::Arc;

pub(super) use outline::Directive;
pub(super) use section::warn_of_loose_text;

use super::discover::CheckFile;
use super::settings::lines::{self, Spellings};
use super::warning::Warning;
use super::{Check, Commands, Method, Origin, Patterns, Settings, Subject};
use crate::domain::{Problem, Result, SourceFile, Tier};
use crate::globs::PathSet;
use crate::markdown::{self, BlockKind};
use crate::text;
use method::{Methods, Reader};
use outline::{Role, Spelling};
use section::Section;

pub(super) fn parse(file: &CheckFile, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let mut faults = Vec::new();
    let checks = sound_checks(file, warnings, &mut faults);
    faults.into_iter().next().map_or(Ok(checks), Err)
}

/// The checks that can be read. Each of the others adds to `faults`.
pub(super) fn sound_checks(file: &CheckFile, warnings: &mut Vec<String>, faults: &mut Vec<Problem>) -> Vec<Check> {
    let read = match file.origin {
        Origin::Foreign(format) => (format.parse)(file, warnings),
        _ => own_checks(file, warnings, faults),
    };
    read.map_err(|problem| faults.push(problem)).unwrap_or_default()
}

pub(super) fn has_broken_front_matter(file: &CheckFile) -> bool {
    !matches!(file.origin, Origin::Foreign(_)) && front_matter::read(file, &mut Vec::new()).is_err()
}

fn own_checks(file: &CheckFile, warnings: &mut Vec<String>, faults: &mut Vec<Problem>) -> Result<Vec<Check>> {
    let source = Arc::new(file.source.clone());
    let (paths, body_start) = front_matter::read(file, warnings)?;
    let mut unused = Vec::new();
    let tidied = tidy::as_meant(&source, body_start, &mut unused);
    let sections = section::split(&tidied, body_start, &file.name, &mut unused);
    if sections.is_empty() {
        warnings.push(format!("{} holds no checks; start each with a `## heading`", source.name));
    }

    let reading = Reading { file, source: &source, tidied: &tidied, paths: &paths };
    let mut checks = Vec::new();
    let is_list_of_criteria =
        |section: &Section| file.origin == Origin::Criteria && super::criteria::tier_named(&section.title).is_some();
    for section in sections.iter().filter(|section| !is_list_of_criteria(section)) {
        // A setting that is spelt loosely may be prose, so it must not be what makes a check fail to load.
        let read = reading.checks(section, Spellings::Any).or_else(|_| reading.checks(section, Spellings::Exact));
        match read {
            Ok((read, own)) => {
                let follows_prose = checks.last().is_some_and(|last: &Check| matches!(last.method, Method::Judgment));
                if follows_prose && Directive::named(&section.title).is_some() && read[0].script().is_some() {
                    let help = "to make it part of the check above, write `###`";
                    unused.push(Warning::new(section.line, "this heading starts a check of its own", help));
                }
                checks.extend(read);
                unused.extend(own);
            }
            Err(problem) => faults.push(problem),
        }
    }
    unused.sort_by_key(|warning| warning.line);
    warnings.extend(unused.iter().map(|warning| warning.shown(&source)));
    warnings.dedup();
    Ok(checks)
}

/// The commands that a piece of text orders, which starts on `line` of `source`.
pub(super) fn commands_in(
    source: &SourceFile,
    words: &str,
    line: usize,
    tier: Tier,
    warnings: &mut Vec<Warning>,
) -> Option<Commands> {
    let text = "\n".repeat(line - 1) + words;
    let blocks = tidy::blocks(&text, 0);
    let parts = outline::outline(&text, &blocks, Role::Lead);
    let read = Reader { source, tier, title: "", has_rule: false, root: "", warnings }.read(&parts, Vec::new());
    let methods = read.map_err(|problem| warnings.push(Warning::instead_of(problem))).ok()?;
    let help = "give the pattern a `## heading` of its own";
    warnings.extend(methods.written.iter().map(|fence| Warning::new(fence.line, "this fence is read as prose", help)));
    methods.commands
}

/// One check file, while its sections are read.
struct Reading<'a> {
    file: &'a CheckFile,
    source: &'a Arc<SourceFile>,
    /// The file's text as it is meant.
    tidied: &'a str,
    paths: &'a PathSet,
}

impl Reading<'_> {
    /// One check, or two where the section has both a command and a pattern.
    fn checks(&self, section: &Section, spellings: Spellings) -> Result<(Vec<Check>, Vec<Warning>)> {
        let mut warnings = Vec::new();
        let mut check = Check::new(self.file, self.source, &section.title, section.line);
        if check.slug.is_empty() {
            return Err(check.problem("this heading gives the check no name", "put a letter or a digit in it"));
        }
        let body = &self.tidied[section.body.clone()];
        let read = |paths: &PathSet, warnings: &mut Vec<Warning>| {
            lines::read(self.source, body, section.body_line, paths.clone(), spellings, warnings)
        };
        let mut found = read(self.paths, &mut warnings)?;
        if !found.settings.dir.is_empty() {
            // Its own globs start from its folder, and the file's still from the file's.
            found = read(&PathSet::default(), &mut Vec::new())?;
            check.territory.root += &found.settings.dir;
            if found.settings.paths.written().iter().all(|glob| glob.starts_with('!')) {
                check.territory.limits.push((self.file.root.clone(), self.paths.clone()));
            }
        }
        self.set_text(&mut check, section, &found);
        check.settings = found.settings;
        // With nothing more said, the files that `files:` names are forbidden.
        let settings = &mut check.settings;
        if !settings.files.is_empty()
            && check.text.is_empty()
            && settings.with.is_none()
            && settings.max_lines.is_none()
        {
            settings.max_files.get_or_insert(0);
        }

        // Settings and the first sentence may share a paragraph, so what is left is read afresh.
        let mut blocks = tidy::blocks(&found.rest, 0);
        tidy::shift_lines(&mut blocks, section.body_line - 1);
        let lead = blocks.iter().take_while(|block| !matches!(block.kind, BlockKind::Heading { .. }));
        let description = lead.filter(|block| block.span.start >= found.end).find_map(|block| match &block.kind {
            BlockKind::Prose(inlines) => Some(markdown::plain(inlines)),
            _ => None,
        });
        check.description = description.unwrap_or_default();

        let is_titled_run = slug(&section.title) == "run" && self.file.tier == Tier::Gate;
        let first = if is_titled_run { Role::Under(Directive::Run, Spelling::Loose) } else { Role::Lead };
        let parts = outline::outline(&found.rest, &blocks, first);
        let has_rule = check.settings.has_rule();
        let root = &check.territory.root;
        let title = &section.title;
        let mut reader =
            Reader { source: self.source, tier: self.file.tier, title, has_rule, root, warnings: &mut warnings };
        let methods = reader.read(&parts, body::orders_in_heading(&section.heading, section.line, root))?;
        if methods.commands.is_none() && !check.settings.reports.written().is_empty() {
            let message = "`report:` and `### Format` are for a command's output, and this check runs no command";
            warnings.push(Warning::new(check.line, message, "put the command in a fence under `### Run`"));
        }
        warnings.extend(methods.patterns.as_ref().and_then(|patterns| leftovers::of_languages(&check, patterns)));
        Ok((with_methods(check, methods)?, warnings))
    }

    /// The text is what follows the settings, after any prose that stands among them.
    fn set_text(&self, check: &mut Check, section: &Section, found: &lines::Found<'_>) {
        text::static_regex!(CLOSING_RULE, r"(?:^|\n) {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$");
        let body = &self.source.text[section.body.clone()];
        let written = &body[found.end..];
        check.text = CLOSING_RULE.replace(written, "").trim().to_owned();
        check.text_line = section.body_line + body[..body.len() - written.trim_start().len()].matches('\n').count();
        for line in found.prose_among.iter().rev() {
            check.text = format!("{line}\n{}", check.text).trim_end().to_owned();
            check.text_line = check.text_line.saturating_sub(1);
        }
    }
}

/// A check has one kind, so a section with both a command and a pattern or a rule becomes two.
fn with_methods(mut check: Check, methods: Methods) -> Result<Vec<Check>> {
    refuse_conflicts(&check, &methods)?;
    let Methods { patterns, commands, written, fix_script, has_exact_pattern, exact_run: _ } = methods;
    let patterns = patterns.or_else(|| check.settings.has_rule().then(Patterns::default));
    let (patterns, commands) = match (patterns, commands) {
        (None, None) => return Ok(vec![check]),
        (None, Some(commands)) => return Ok(vec![Check { method: Method::Command(commands), fix_script, ..check }]),
        (Some(patterns), None) => return Ok(vec![Check { method: Method::Pattern(patterns), written, ..check }]),
        (Some(patterns), Some(commands)) => (patterns, commands),
    };
    let mut command = Check { method: Method::Command(commands), fix_script, ..check.without_method() };
    command.settings =
        Settings { on: Subject::Added, with: None, max_lines: None, max_files: None, ..command.settings };
    (check.method, check.written) = (Method::Pattern(patterns), written);
    // The part that is written as the manual has it keeps the heading's ID.
    if has_exact_pattern || check.settings.has_rule() {
        command.slug += &format!("{}run", Check::PART);
        Ok(vec![check, command])
    } else {
        check.slug += &format!("{}pattern", Check::PART);
        Ok(vec![command, check])
    }
}

/// `### Run` goes with no pattern or rule, and `on:` has to suit the patterns.
fn refuse_conflicts(check: &Check, methods: &Methods) -> Result<()> {
    let on = check.settings.on;
    if let Some(line) = methods.exact_run.filter(|_| methods.has_exact_pattern) {
        let message = "a check cannot have both `### Run` and `### Pattern`";
        return Err(check.file.problem(line, "", message, "split it into two checks"));
    }
    let (fault, help) = match &methods.patterns {
        _ if methods.exact_run.is_some() && (check.settings.has_rule() || on != Subject::Added) => (
            "a command check cannot have `on:`, `with:`, `max-lines:` or `max-files:`",
            "split it into two checks; a command can read $TIERCEL_CHANGE",
        ),
        None if on != Subject::Added => {
            ("`on:` has nothing to match", "add `### Pattern` or `### Require`, with a `regex` fence")
        }
        Some(patterns) if on == Subject::Removed && patterns.required.len() + patterns.required_rules.len() > 0 => {
            ("`on: removed` cannot have `### Require`", "say under `### Pattern` what may not be removed")
        }
        Some(patterns)
            if !matches!(on, Subject::Added | Subject::Removed)
                && patterns.rules.len() + patterns.required_rules.len() > 0 =>
        {
            ("ast-grep matches only code, which this `on:` is not", "use a `regex` fence")
        }
        _ => return Ok(()),
    };
    Err(check.problem(fault, help))
}

pub(super) fn slug(title: &str) -> String {
    let lower = title.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}
