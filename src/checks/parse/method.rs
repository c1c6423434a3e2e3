//! Puts the uses of a check's blocks together. What finds no place in the result gets a warning.

use super::body::{self, HOW_TO_RUN, Use};
use super::code::{has_placeholder, is_checker};
use super::orders::Intro;
use super::outline::{Directive, Part, Role, Spelling};
use super::shell::{self, FenceKind};
use super::{leftovers, listing, wording};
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
    /// The check's heading.
    pub title: &'a str,
    /// Whether a setting such as `max-lines:` makes a rule of the check.
    pub has_rule: bool,
    /// The folder in which the check runs.
    pub root: &'a str,
    pub warnings: &'a mut Vec<Warning>,
}

pub(super) type Directed<'a> = (Directive, Spelling, &'a Fence);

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
            if part.role == Role::Lead && part.paragraph.as_ref().is_some_and(|words| words.takes_back_what_is_above())
            {
                let last = orders.last().map(|order| order.line(0));
                doubts.extend(orders.extract_if(.., |order| Some(order.line(0)) == last));
            }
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
        if is_only_prose
            && orders.is_empty()
            && self.tier == Tier::Gate
            && says_nothing_else(parts)
            && !is_only_shown(self.title, &bare)
        {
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
            let fences = written.iter().map(|fence| (fence.line, fence.text.as_str()));
            let script = commands.iter().filter(|_| has_run).map(|all| (all.scripts[0].line(0), all.text.as_str()));
            self.warnings.extend(leftovers::of_later_rule(parts, &fences.chain(script).collect::<Vec<_>>()));
            self.warnings.extend(leftovers::of_letter_case(parts));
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

/// Whether a heading such as "Never run" or "How to deploy" says that the `scripts` under it are no check.
fn is_only_shown(title: &str, scripts: &[Script]) -> bool {
    let name = super::slug(title).replace('-', " ");
    let judges = |line: &str| is_checker(line) || line.starts_with('!') || line.contains("exit");
    let checks = scripts.iter().all(|script| script.text.lines().any(judges));
    wording::forbids_running(&name) || (wording::heads_advice(&name) && !checks)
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
