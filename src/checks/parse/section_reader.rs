//! Turns one section of a check file into a check.

use std::sync::Arc;

use super::method::{MethodReader, Methods, no_command_warning};
use super::outline::{Role, Spelling, outline};
use super::section::Section;
use super::{body, condition, normalize, unenforced};
use crate::checks::check::{Check, Method};
use crate::checks::check_file::CheckFile;
use crate::checks::directive::Directive;
use crate::checks::settings::lines::{self, ParsedSettings, Spellings};
use crate::checks::warning::Warning;
use crate::checks::{Patterns, Settings, Subject};
use crate::domain::{Result, SourceFile, Tier};
use crate::globs::PathSet;
use crate::markdown::{self, Block, BlockKind};
use crate::text;

/// Reads the sections of one check file.
pub(super) struct SectionReader<'a> {
    pub file: &'a CheckFile,
    /// The file's source, which its checks share.
    pub source: &'a Arc<SourceFile>,
    /// The file's text, normalized.
    pub text: &'a str,
    /// The paths in the file's front matter.
    pub paths: &'a PathSet,
}

impl SectionReader<'_> {
    /// One check, or two where the section has both a command and a pattern.
    pub fn read(&self, section: &Section) -> Result<(Vec<Check>, Vec<Warning>)> {
        // A setting that is spelt loosely may be prose, so it must not be what makes a check fail to load.
        self.read_with(section, Spellings::Any).or_else(|_| self.read_with(section, Spellings::Exact))
    }

    /// Reads a section, and uses only those of its settings that are in one of `spellings`.
    fn read_with(&self, section: &Section, spellings: Spellings) -> Result<(Vec<Check>, Vec<Warning>)> {
        let mut warnings = Vec::new();
        let mut check = Check::new(self.file, self.source, &section.title, section.line);
        if check.slug.is_empty() {
            return Err(check.problem("this heading gives the check no name", "put a letter or a digit in it"));
        }
        let parsed = self.read_settings(&mut check, section, spellings, &mut warnings)?;
        self.set_text(&mut check, section, &parsed);
        check.settings = parsed.settings;

        // Settings and the first sentence may share a paragraph, so what is left is read afresh.
        let mut blocks = normalize::blocks(&parsed.rest, 0);
        normalize::shift_lines(&mut blocks, section.body_line - 1);
        check.description = first_paragraph(&blocks, parsed.end).unwrap_or_default();

        let is_titled_run = check.slug == "run" && self.file.tier == Tier::Gate;
        let first_role = if is_titled_run { Role::Under(Directive::Run, Spelling::Loose) } else { Role::Lead };
        let mut parts = outline(&parsed.rest, &blocks, first_role);
        let condition = condition::take(self.source, &mut parts, &mut warnings);
        let has_only_condition = condition.is_some() && parts.iter().all(|part| condition::is_heading(part.block));
        // With nothing more said, the files that `files:` names are forbidden.
        let settings = &mut check.settings;
        if !settings.files.is_empty() && (check.text.is_empty() || has_only_condition) && !settings.has_rule() {
            settings.max_files = Some(0);
        }
        let root = &check.path_scope.root;
        let mut reader = MethodReader {
            source: self.source,
            tier: self.file.tier,
            title: &section.title,
            has_rule: check.settings.has_rule(),
            root,
            warnings: &mut warnings,
        };
        let methods = reader.read(&parts, body::commands_in_heading(&section.heading, section.line, root))?;
        if methods.commands.is_none() && !check.settings.reports.written().is_empty() {
            warnings.push(no_command_warning(check.line));
        }
        if let Some(patterns) = &methods.patterns {
            warnings.extend(unenforced::language_mismatch(&check, patterns));
        }
        let mut checks = with_methods(check, methods)?;
        if let Some(condition) = condition {
            let patterns = Arc::new(condition.patterns);
            for check in &mut checks {
                check.condition = Some(Arc::clone(&patterns));
                check.written.extend_from_slice(&condition.written);
            }
        }
        Ok((checks, warnings))
    }

    /// Reads the settings of a section, and moves `check` into the folder that `dir:` names.
    fn read_settings(
        &self,
        check: &mut Check,
        section: &Section,
        spellings: Spellings,
        warnings: &mut Vec<Warning>,
    ) -> Result<ParsedSettings<'_>> {
        let body = &self.text[section.body.clone()];
        let parsed = lines::read(self.source, body, section.body_line, self.paths.clone(), spellings, warnings)?;
        if parsed.settings.dir.is_empty() {
            return Ok(parsed);
        }
        // Its own globs start from its folder, and the file's still from the file's.
        let parsed = lines::read(self.source, body, section.body_line, PathSet::default(), spellings, &mut Vec::new())?;
        check.path_scope.root += &parsed.settings.dir;
        if parsed.settings.paths.written().iter().all(|glob| glob.starts_with('!')) {
            check.path_scope.limits.push((self.file.root.clone(), self.paths.clone()));
        }
        Ok(parsed)
    }

    /// Sets the check's text: any prose that stands among the settings, and then what follows them.
    fn set_text(&self, check: &mut Check, section: &Section, parsed: &ParsedSettings<'_>) {
        text::static_regex!(CLOSING_RULE, r"(?:^|\n) {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$");
        let body = &self.source.text[section.body.clone()];
        let written = &body[parsed.end..];
        check.text = CLOSING_RULE.replace(written, "").trim().to_owned();
        check.text_line = section.body_line + body[..body.len() - written.trim_start().len()].matches('\n').count();
        for line in parsed.prose_among.iter().rev() {
            check.text = format!("{line}\n{}", check.text).trim_end().to_owned();
            check.text_line = check.text_line.saturating_sub(1);
        }
    }
}

/// The first paragraph from the offset `from` on, as plain text, unless a subheading comes first.
fn first_paragraph(blocks: &[Block], from: usize) -> Option<String> {
    let lead = blocks.iter().take_while(|block| !matches!(block.kind, BlockKind::Heading { .. }));
    lead.filter(|block| block.span.start >= from).find_map(|block| match &block.kind {
        BlockKind::Prose(inlines) => Some(markdown::plain(inlines)),
        _ => None,
    })
}

/// Gives `check` its method. A check has one kind, so a section with both a command and a pattern or a rule becomes
/// two.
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
    command.settings = Settings {
        on: Subject::Added,
        with: None,
        max_lines: None,
        max_files: None,
        max_commits: None,
        ..command.settings
    };
    check.method = Method::Pattern(patterns);
    check.written = written;
    // The part that is written as the manual has it keeps the heading's ID.
    if has_exact_pattern || check.settings.has_rule() {
        command.slug += &format!("{}run", Check::PART);
        Ok(vec![check, command])
    } else {
        check.slug += &format!("{}pattern", Check::PART);
        Ok(vec![command, check])
    }
}

/// Fails where `### Run` stands beside a pattern or a rule, or `on:` does not suit the patterns.
fn refuse_conflicts(check: &Check, methods: &Methods) -> Result<()> {
    let on = check.settings.on;
    let refuse = |message: &str, help: &str| Err(check.problem(message, help));
    if let Some(line) = methods.exact_run {
        if methods.has_exact_pattern {
            let message = "a check cannot have both `### Run` and `### Pattern`";
            return Err(check.file.problem(line, "", message, "split it into two checks"));
        }
        if check.settings.has_rule() || on != Subject::Added {
            return refuse(
                "a command check cannot have `on:`, `with:`, `max-lines:`, `max-files:` or `max-commits:`",
                "split it into two checks; a command can read $TIERCEL_CHANGE",
            );
        }
    }
    match &methods.patterns {
        None if on != Subject::Added => {
            refuse("`on:` has nothing to match", "add `### Pattern` or `### Require`, with a `regex` fence")
        }
        Some(patterns) if on == Subject::Removed && patterns.has_requirements() => {
            refuse("`on: removed` cannot have `### Require`", "say under `### Pattern` what may not be removed")
        }
        Some(patterns) if !matches!(on, Subject::Added | Subject::Removed) && patterns.uses_ast_grep() => {
            refuse("ast-grep matches only code, which this `on:` is not", "use a `regex` fence")
        }
        _ => Ok(()),
    }
}
