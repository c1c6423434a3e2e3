//! Decides from a check's blocks what it runs and what it matches. What finds no place in the result gets a warning.

use std::mem::take;

use super::body::BlockUse;
use super::collected::Collected;
use super::fence_kind::FenceKind;
use super::outline::Part;
use super::{commands, exit_status, pattern_fences, unenforced};
use crate::checks::directive::Directive;
use crate::checks::script::Commands;
use crate::checks::warning::Warning;
use crate::checks::{Patterns, Script, Written};
use crate::domain::{Kind, Result, SourceFile, Tier};

/// All that a check's text tells Tiercel to do. With neither patterns nor commands, it is for a model to judge.
pub(super) struct Methods {
    pub patterns: Option<Patterns>,
    pub commands: Option<Commands>,
    /// The fences that `patterns` is made of.
    pub written: Vec<Written>,
    pub fix_script: Option<Script>,
    /// Whether a pattern stands under a heading that is spelt exactly.
    pub has_exact_pattern: bool,
    /// The line of `### Run`, if it is spelt exactly.
    pub exact_run: Option<usize>,
}

/// Reads the methods of one check.
pub(super) struct MethodReader<'a> {
    pub source: &'a SourceFile,
    pub tier: Tier,
    /// The check's heading.
    pub title: &'a str,
    /// Whether a setting such as `max-lines:` makes a rule of the check.
    pub has_rule: bool,
    /// The folder in which the check runs.
    pub root: &'a str,
    pub warnings: &'a mut Vec<Warning>,
}

impl MethodReader<'_> {
    /// The methods that `parts` give. `in_title` are the commands that the check's heading speaks of.
    pub fn read<'p>(&mut self, parts: &[Part<'p>], in_title: Vec<BlockUse<'p>>) -> Result<Methods> {
        let mut found = Collected::from_parts(in_title, parts, self.root, self.warnings);
        let explicit_scripts = found.run_scripts.iter().chain(&found.required);
        let exact_run = commands::validate_run_headings(self.source, parts, explicit_scripts, self.warnings)?;
        let has_run_script = !found.run_scripts.is_empty();
        let has_exact_pattern = found.has_exact_pattern();

        // Beside both a command and a pattern, `### Fix` belongs to the one that keeps the heading's ID.
        let fixes_a_pattern = has_exact_pattern || (!has_run_script && found.required.is_empty());
        let pattern_fixes = if fixes_a_pattern { found.fix_fences.as_slice() } else { &[] };
        let (patterns, written) =
            pattern_fences::read(self.source, parts, &found.pattern_fences, pattern_fixes, self.warnings)?;

        let is_only_prose = patterns.is_none() && !self.has_rule && !has_run_script;
        if is_only_prose
            && found.required.is_empty()
            && self.tier == Tier::Gate
            && commands::are_the_whole_check(&found.bare, self.title, parts)
        {
            found.required.extend(found.bare.drain(..).reduce(Script::followed_by));
        }
        let commands = self.commands(&mut found);

        let mut fix_script = None;
        if commands.is_some() {
            if patterns.is_none() || !fixes_a_pattern {
                fix_script = commands::fix_script(&found.fix_fences, found.fix_commands, self.warnings);
            }
            if is_only_prose && let Some(line) = found.first_prose_rule {
                let message = "no model judges this rule, since its check runs a command";
                self.warnings.push(Warning::new(line, message, "give it a `## heading` of its own"));
            }
        } else {
            self.warn_of_unused_formats(&found);
            if is_only_prose {
                self.warn_of_missing_commands(&found);
            }
        }

        let methods = Methods { patterns, commands, written, fix_script, has_exact_pattern, exact_run };
        if methods.patterns.is_some() || methods.commands.is_some() {
            let under_run = if has_run_script { methods.commands.as_ref() } else { None };
            self.warn_of_unenforced_prose(parts, &methods, under_run);
        }
        Ok(methods)
    }

    /// Takes the scripts that run out of `found`, and warns of those that do not.
    fn commands(&mut self, found: &mut Collected<'_>) -> Option<Commands> {
        let has_run_script = !found.run_scripts.is_empty();
        let mut possible = take(&mut found.possible);
        possible.append(&mut found.bare);
        let scripts = commands::scripts(take(&mut found.run_scripts), take(&mut found.required), &mut possible);

        // A script under `### Run` is taken to do what its prose says.
        let from_prose = &scripts[usize::from(has_run_script)..];
        self.warnings.extend(unenforced::unmet_qualifiers(&found.qualifiers, from_prose, self.root));
        self.warnings.extend(scripts.iter().flat_map(exit_status::warnings));
        if !scripts.is_empty() && !has_run_script {
            possible.append(&mut found.unquoted);
        }
        let not_run = possible.iter().filter(|command| !scripts.iter().any(|script| commands::runs(script, command)));
        self.warnings.extend(not_run.filter_map(commands::not_run_warning));
        if scripts.is_empty() {
            return None;
        }

        let mut commands = Commands::new(scripts);
        let formats: Vec<_> = found.format_fences.iter().map(|format| format.fence).collect();
        commands.add_formats(&formats, self.warnings);
        commands.warn_of_pitfalls(self.warnings);
        Some(commands)
    }

    /// Warns of `### Format` in a check that runs no command.
    fn warn_of_unused_formats(&mut self, found: &Collected<'_>) {
        for format in found.format_fences.iter().filter(|format| FenceKind::of(format.fence) == FenceKind::Pattern) {
            self.warnings.push(no_command_warning(format.fence.line));
        }
    }

    /// Warns of prose that asks for a command, in a check that runs none.
    fn warn_of_missing_commands(&mut self, found: &Collected<'_>) {
        let mut lines = found.unnamed_lines.clone();
        lines.extend(found.unquoted.iter().map(|command| command.line(0)));
        lines.dedup();
        for line in lines {
            let message = "this asks for a command, but none is run, and a model cannot run one";
            self.warnings.push(Warning::new(line, message, "put the command in a `sh` fence under `### Run`"));
        }
    }

    /// Warns of what the prose promises and `methods` do not do. `under_run` are the commands, if `### Run` gives them.
    fn warn_of_unenforced_prose(&mut self, parts: &[Part<'_>], methods: &Methods, under_run: Option<&Commands>) {
        let mut texts: Vec<_> = methods.written.iter().map(|fence| (fence.line, fence.text.as_str())).collect();
        if let Some(commands) = under_run {
            texts.push((commands.scripts[0].line(0), &commands.text));
        }
        self.warnings.extend(unenforced::unjudged_rule(parts, &texts));
        self.warnings.extend(unenforced::letter_case_in_prose(parts));
        self.warnings.extend(unenforced::exceptions_in_prose(parts, &methods.written));
        self.warnings.extend(unenforced::shared_exceptions(parts, &methods.written));
        let has_fix =
            methods.fix_script.is_some() || methods.written.iter().any(|fence| fence.is_under(Directive::Fix));
        if !has_fix {
            let kind = if methods.commands.is_some() { Kind::Command } else { Kind::Pattern };
            self.warnings.extend(unenforced::fix_in_prose(parts, kind));
        }
    }
}

/// The warning for `report:` or `### Format` in a check that runs no command.
pub(super) fn no_command_warning(line: usize) -> Warning {
    let message = "`report:` and `### Format` are for a command's output, and this check runs no command";
    Warning::new(line, message, "put the command in a fence under `### Run`")
}
