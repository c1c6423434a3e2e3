//! Puts the uses of a check's blocks together. What finds no place in the result gets a warning.

use super::body::{self, HOW_TO_RUN, Use};
use super::code::has_placeholder;
use super::orders::Intro;
use super::outline::{Directive, Part, Role, Spelling};
use super::shell::{self, FenceKind};
use super::{illustration, leftovers, listing};
use crate::checks::warning::Warning;
use crate::checks::{Commands, Patterns, Script, Written};
use crate::domain::{Result, SourceFile, Tier};
use crate::markdown::{BlockKind, Fence};
use crate::text;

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

pub(super) struct Reader<'a> {
    pub source: &'a SourceFile,
    pub tier: Tier,
    /// Whether a setting such as `max-lines:` makes a rule of the check.
    pub has_rule: bool,
    /// The folder in which the check runs.
    pub root: &'a str,
    pub warnings: &'a mut Vec<Warning>,
}

type Directed<'a> = (Directive, Spelling, &'a Fence);

impl Reader<'_> {
    /// `in_title` are the commands that the check's heading speaks of.
    pub fn read(&mut self, parts: &[Part<'_>], in_title: Vec<Use<'_>>) -> Result<Methods> {
        let (mut run, mut orders, mut bare, mut doubts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut fences, mut fixes, mut unnamed, mut rules) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut unticked, mut qualifiers) = (Vec::new(), Vec::new());
        for used in in_title {
            match used {
                Use::Order(script) => orders.push(script),
                Use::Doubt(script) => doubts.push(script),
                Use::Qualifier(line, words) => qualifiers.push((line, words)),
                _ => {}
            }
        }
        for (index, part) in parts.iter().enumerate() {
            let uses = body::uses_in(part, self.root);
            rules.extend(is_other_rule(part, index, &uses).then_some(part.block.line));
            for used in uses {
                match used {
                    Use::Text => {}
                    Use::Run(script, spelling) if is_output(part, &run) => {
                        doubts.extend((spelling == Spelling::Exact && part.intro != Intro::Mention).then_some(script))
                    }
                    Use::Run(script, _) => run.push(script),
                    Use::Order(script) => orders.push(script),
                    Use::Bare(script) => bare.push(script),
                    Use::Fix(script) => fixes.push(script),
                    Use::Fence(directive, spelling, fence) => fences.push((directive, spelling, fence)),
                    Use::Doubt(script) => doubts.push(script),
                    Use::Unnamed(line) => unnamed.push(line),
                    Use::Unticked(script) => unticked.push(script),
                    Use::Qualifier(line, words) => qualifiers.push((line, words)),
                    Use::Unused(warning) => self.warnings.push(warning),
                }
            }
        }
        let exact_run = self.check_run_headings(parts, run.iter().chain(&orders))?;
        let (formats, fences): (Vec<_>, Vec<_>) =
            fences.into_iter().partition(|(under, ..)| *under == Directive::Format);
        let (fix_fences, fences): (Vec<_>, Vec<_>) =
            fences.into_iter().partition(|(under, ..)| *under == Directive::Fix);
        let has_exact_pattern = fences.iter().any(|(under, spelling, fence)| {
            (*spelling, FenceKind::of(fence)) == (Spelling::Exact, FenceKind::Pattern) && *under != Directive::Except
        });
        // Beside both a command and a pattern, `### Fix` belongs to the one that keeps the heading's ID.
        let fixes_a_pattern = has_exact_pattern || (run.is_empty() && orders.is_empty());
        let (patterns, written) = self.patterns(parts, &fences, if fixes_a_pattern { &fix_fences } else { &[] })?;

        let is_only_prose = patterns.is_none() && !self.has_rule && run.is_empty();
        if is_only_prose && orders.is_empty() && self.tier == Tier::Gate && says_nothing_else(parts) {
            orders.extend(bare.drain(..).reduce(Script::followed_by));
        }
        doubts.append(&mut bare);
        let has_run = !run.is_empty();
        let scripts = scripts(run, orders, &mut doubts);
        // A script under `### Run` is taken to do what its prose says.
        let ordered = &scripts[usize::from(has_run)..];
        self.warnings.extend(leftovers::of_qualifiers(&qualifiers, ordered, self.root));
        self.warnings.extend(scripts.iter().flat_map(listing::unjudged));
        if scripts.is_empty() {
            unnamed.extend(unticked.iter().map(|command| command.line(0)));
            unnamed.dedup();
        } else if !has_run {
            doubts.append(&mut unticked);
        }
        for doubt in doubts.iter().filter(|doubt| !scripts.iter().any(|script| body::runs(script, doubt))) {
            self.warn_of_doubt(doubt);
        }

        let mut commands = (!scripts.is_empty()).then(|| Commands::new(scripts));
        let mut fix_script = None;
        if let Some(commands) = &mut commands {
            commands.learn(&formats.iter().map(|(.., fence)| *fence).collect::<Vec<_>>(), self.warnings);
            commands.warn_of_pitfalls(self.warnings);
            if patterns.is_none() || !fixes_a_pattern {
                fix_script = self.fix_script(&fix_fences, fixes);
            }
            if let Some(line) = rules.first().filter(|_| is_only_prose) {
                let message = "no model judges this rule, since its check runs a command";
                self.warnings.push(Warning::new(*line, message, "give it a `## heading` of its own"));
            }
        } else {
            self.warn_of_no_command(&formats, if is_only_prose { &unnamed } else { &[] });
        }
        if patterns.is_some() || commands.is_some() {
            let has_fix = fix_script.is_some() || written.iter().any(|fence| fence.role == Directive::Fix.word());
            self.warnings.extend(leftovers::of_exceptions(parts, &written));
            self.warnings.extend(leftovers::of_fix_in_prose(parts, commands.is_some()).filter(|_| !has_fix));
        }
        Ok(Methods { patterns, commands, written, fix_script, has_exact_pattern, exact_run })
    }

    /// Each `Run` heading needs a command under it. Returns the line of the first that is spelt exactly.
    fn check_run_headings<'s>(
        &mut self,
        parts: &[Part<'_>],
        scripts: impl Iterator<Item = &'s Script>,
    ) -> Result<Option<usize>> {
        let lines: Vec<_> = scripts.map(|script| script.line(0)).collect();
        let headings: Vec<_> =
            parts.iter().filter(|part| matches!(part.block.kind, BlockKind::Heading { .. })).collect();
        let mut exact = None;
        for (index, heading) in headings.iter().enumerate() {
            let Role::Under(Directive::Run, spelling) = heading.role else { continue };
            let own = heading.block.line..headings.get(index + 1).map_or(usize::MAX, |next| next.block.line);
            let (message, help) =
                ("`### Run` has no shell fence under it", "put the command in a fence that opens with ```sh");
            match (lines.iter().any(|line| own.contains(line)), spelling) {
                (true, Spelling::Exact) => exact = exact.or(Some(own.start)),
                (true, Spelling::Loose) => {}
                (false, Spelling::Exact) => return Err(self.source.problem(own.start, "", message, help)),
                (false, Spelling::Loose) => {
                    self.warnings.push(Warning::new(own.start, "this heading has no shell fence under it", help))
                }
            }
        }
        Ok(exact)
    }

    fn patterns(
        &mut self,
        parts: &[Part<'_>],
        fences: &[Directed<'_>],
        fixes: &[Directed<'_>],
    ) -> Result<(Option<Patterns>, Vec<Written>)> {
        let mut kept = Vec::new();
        for (under, spelling, fence) in fences.iter().copied() {
            match (spelling == Spelling::Loose).then(|| self.fault_in(under, fence)).flatten() {
                Some(warning) => self.warnings.push(warning),
                None => kept.push((under, fence)),
            }
        }
        let is_pattern = |fence: &Fence| FenceKind::of(fence) == FenceKind::Pattern;
        let has_patterns = kept.iter().any(|(under, fence)| *under != Directive::Except && is_pattern(fence));
        let fix = if has_patterns { self.fix_fence(parts, &kept, fixes) } else { None };
        let patterns = self.compile(&kept, fix)?;

        let (used, stray): (Vec<_>, Vec<_>) =
            kept.into_iter().partition(|(_, fence)| has_patterns && is_pattern(fence));
        let is_pattern_heading = |part: &&Part<'_>| part.role == Role::Under(Directive::Pattern, Spelling::Exact);
        if let Some(heading) = parts.iter().find(is_pattern_heading).filter(|_| !has_patterns) {
            let message = "`### Pattern` has no `regex` or `ast-grep` fence, so it is read as prose";
            self.warnings.push(Warning::new(heading.block.line, message, "add one, or rename the heading"));
        }
        for (under, fence) in stray {
            let is_introduced = parts.iter().any(|part| part.block.line == fence.line && part.intro == Intro::Mention);
            let help = match under {
                Directive::Except if is_pattern(fence) => "add the `### Pattern` that it makes exceptions to",
                _ if has_patterns && !is_introduced => {
                    "to match it, open it with ```regex or ```ast-grep LANGUAGE; for an example, put `### Incorrect` above it"
                }
                Directive::Require if fence.language.is_empty() => "to match it, open it with ```regex",
                _ => continue,
            };
            self.warnings.push(Warning::new(fence.line, "this fence is read as prose", help));
        }
        let used = used.into_iter().chain(fix.map(|fence| (Directive::Fix, fence)));
        Ok((patterns, used.map(|(under, fence)| Written::new(under.word(), fence)).collect()))
    }

    fn compile(&mut self, fences: &[(Directive, &Fence)], fix: Option<&Fence>) -> Result<Option<Patterns>> {
        let under =
            |wanted| Vec::from_iter(fences.iter().filter(|(under, _)| *under == wanted).map(|(_, fence)| *fence));
        let (patterns, required, exceptions) =
            (under(Directive::Pattern), under(Directive::Require), under(Directive::Except));
        let mut warnings = Vec::new();
        let compiled = Patterns::compile(self.source, &patterns, &required, &exceptions, fix, &mut warnings);
        let line = fences.first().map_or(1, |(_, fence)| fence.line);
        self.warnings.extend(warnings.into_iter().map(|warning| Warning::placed(line, warning)));
        compiled
    }

    /// Why a fence under a loosely spelt heading cannot be used.
    fn fault_in(&self, under: Directive, fence: &Fence) -> Option<Warning> {
        if under == Directive::Except && fence.language != "regex" {
            return Some(Warning::new(
                fence.line,
                "this fence is read as prose",
                "`### Except` takes only `regex` fences",
            ));
        }
        let mut trial = Reader { warnings: &mut Vec::new(), ..*self };
        trial.compile(&[(Directive::Pattern, fence)], None).err().map(Warning::instead_of)
    }

    /// The one replacement for all the patterns. A fix that may belong to only some of them is not used.
    fn fix_fence<'f>(
        &mut self,
        parts: &[Part<'_>],
        patterns: &[(Directive, &Fence)],
        fixes: &[Directed<'f>],
    ) -> Option<&'f Fence> {
        let fix = fixes.iter().find(|(_, spelling, _)| *spelling == Spelling::Exact).map(|(.., fence)| *fence);
        let lines = || patterns.iter().filter(|(under, _)| *under == Directive::Pattern).map(|(_, fence)| fence.line);
        if lines().next().is_none() {
            let (message, help) = (
                "`### Require` has no match to replace, so this fence is not used as a fix",
                "to only show it, put it under `### How to fix`",
            );
            self.warnings.extend(fixes.iter().map(|(.., fence)| Warning::new(fence.line, message, help)));
            return None;
        }
        let is_between =
            fix.is_some_and(|fix| lines().any(|line| line < fix.line) && lines().any(|line| line > fix.line));
        let fix = fix.filter(|_| !is_between);
        for (.., fence) in fixes.iter().filter(|(.., fence)| fix.is_none_or(|fix| fix.line != fence.line)) {
            let help =
                "a check has one fence under `### Fix`, below all its patterns; for another fix, write another check";
            self.warnings.push(Warning::new(fence.line, "this fence is not used as a fix", help));
        }
        let is_illustrated = |fix: &Fence| {
            let above = parts.iter().rfind(|part| part.block.line < fix.line);
            above.and_then(|above| above.paragraph.as_ref()).is_some_and(|above| above.illustrates())
        };
        let matched =
            Vec::from_iter(patterns.iter().filter(|(under, _)| *under == Directive::Pattern).map(|(_, fence)| *fence));
        let doubt = fix.and_then(|fix| illustration::doubt(fix, &matched, is_illustrated(fix)));
        let fix = fix.filter(|_| doubt.is_none());
        self.warnings.extend(doubt);
        fix
    }

    /// A `### Fix` of mere advice has no script.
    fn fix_script(&mut self, fences: &[Directed<'_>], quoted: Vec<Script>) -> Option<Script> {
        let mut scripts = Vec::new();
        for (_, spelling, fence) in fences {
            match (FenceKind::of(fence), spelling) {
                (FenceKind::Shell | FenceKind::Session | FenceKind::Bare, Spelling::Exact) => {
                    scripts.extend(shell::script_in(fence))
                }
                (FenceKind::Other, _) | (FenceKind::Bare, _) => {}
                _ => {
                    let help = "for `--fix` to run it, put it in a `sh` fence under `### Fix`";
                    self.warnings.push(Warning::new(fence.line, "this fence is not used as a fix", help));
                }
            }
        }
        if scripts.is_empty() { quoted } else { scripts }.into_iter().reduce(Script::followed_by)
    }

    fn warn_of_doubt(&mut self, doubt: &Script) {
        let is_code = |(text, _): &(&str, &usize)| !text.trim().is_empty() && !text.trim().starts_with('#');
        let Some((command, line)) = doubt.text.lines().zip(&doubt.lines).find(is_code) else { return };
        // A file may well say how to run Tiercel itself.
        if !command.starts_with("tiercel ") {
            let message = format!("{} is not run", text::code(&text::clip(command.trim(), 60)));
            let how = match &doubt.meant {
                _ if has_placeholder(command) => format!("{HOW_TO_RUN}, with `\"$@\"` for the changed files"),
                Some(meant) => format!("{HOW_TO_RUN}, as {}", text::code(meant)),
                None => HOW_TO_RUN.into(),
            };
            let help = format!("{how}; to only show it, put \"For example:\" before it");
            self.warnings.push(Warning::new(*line, message, help));
        }
    }

    fn warn_of_no_command(&mut self, formats: &[Directed<'_>], unnamed: &[usize]) {
        for (.., fence) in formats.iter().filter(|(.., fence)| FenceKind::of(fence) == FenceKind::Pattern) {
            let message = "`report:` and `### Format` are for a command's output, and this check runs no command";
            self.warnings.push(Warning::new(fence.line, message, "put the command in a fence under `### Run`"));
        }
        for line in unnamed {
            let message = "this asks for a command, but none is run, and a model cannot run one";
            self.warnings.push(Warning::new(*line, message, "put the command in a `sh` fence under `### Run`"));
        }
    }
}

/// The script under `### Run`, and then each ordered command that it does not run already.
fn scripts(run: Vec<Script>, mut orders: Vec<Script>, doubts: &mut Vec<Script>) -> Vec<Script> {
    let run = run.into_iter().reduce(Script::followed_by);
    if let Some(run) = &run {
        // The script may hold the very command whose status says nothing.
        let is_unjudged = |order: &Script| order.meant.is_some() && run.text.lines().any(|line| line == order.text);
        orders.retain(|order| !body::runs(run, order) || (is_unjudged(order) && listing::unjudged(run).is_empty()));
        doubts.extend(orders.extract_if(.., |order| body::may_run(run, order)));
    }
    // Each runs by itself, unless one only prepares the shell for the others.
    let prepares = |command: &Script| {
        let first_word = command.text.split(' ').next().unwrap_or_default();
        matches!(first_word, "cd" | "export" | "source" | ".") && !command.text.contains(['&', ';', '\n'])
    };
    if orders.iter().any(prepares) {
        orders = Vec::from_iter(orders.into_iter().reduce(Script::followed_by));
    }
    run.into_iter().chain(orders).map(Script::into_meant).collect()
}

/// After a script, a `console` fence with no prompt may show what it prints.
fn is_output(part: &Part<'_>, scripts: &[Script]) -> bool {
    let BlockKind::Fence(fence) = &part.block.kind else { return false };
    !scripts.is_empty() && FenceKind::of(fence) == FenceKind::Session && !shell::has_prompts(fence)
}

/// Whether the check holds only shell fences or "Run `x`.", with what `### Format` and `### Fix` add to a command.
fn says_nothing_else(parts: &[Part<'_>]) -> bool {
    parts.iter().all(|part| match part.role {
        Role::Under(Directive::Format | Directive::Fix, Spelling::Exact) => true,
        _ => {
            part.paragraph.as_ref().is_none_or(|paragraph| paragraph.is_one_sentence())
                && body::uses(part).iter().all(|used| matches!(used, Use::Bare(_) | Use::Qualifier(..)))
        }
    })
}

/// Whether a part lays down a rule of its own, beside the commands. The first paragraph only describes the check.
fn is_other_rule(part: &Part<'_>, index: usize, uses: &[Use<'_>]) -> bool {
    let Some(paragraph) = part.paragraph.as_ref().filter(|_| matches!(part.role, Role::Lead | Role::Other)) else {
        return false;
    };
    let is_text = uses.iter().all(|used| matches!(used, Use::Text | Use::Unnamed(_) | Use::Qualifier(..)))
        && part.intro != Intro::Mention;
    let is_item = part.is_list_item() && part.role == Role::Lead && paragraph.intro() == Intro::None;
    let is_qualified = uses.iter().any(|used| matches!(used, Use::Qualifier(..)));
    (!is_qualified && paragraph.adds_a_rule()) || (is_text && (is_item || (index > 0 && paragraph.is_a_rule())))
}
