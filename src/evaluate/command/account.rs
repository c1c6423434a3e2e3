//! Turns a check's failures into findings. A failure stands until all of it is explained.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::added::Added;
use super::baseline::{Baseline, Hasher};
use super::checkout::Checkout;
use super::failure::{Failure, Unrun};
use super::located::{self, Located, Standing};
use super::reach::Reach;
use super::rest::{Examiner, Fate, Reason, Rest};
use super::{base_run, excerpt};
use crate::change::{Change, Target, Workspace};
use crate::domain::Scope;
use crate::evaluate::{CheckOutput, RawFinding, Redactor, Task, ignore};
use crate::text;
use crate::tool_output::{Role, Stop, figures, wording};

/// The most renames that are followed through a command's messages.
const MOST_RENAMES: usize = 200;

pub(super) struct Account<'a> {
    pub task: &'a Task<'a>,
    pub change: &'a Change<'a>,
    pub checkout: &'a Checkout<'a>,
    pub redactor: &'a Redactor,
    pub added: Added<'a>,
    /// The commit under review, if there is one.
    pub head: String,
    pub failures: &'a [Failure],
    pub located: Vec<(Located<'a>, Standing)>,
}

impl Account<'_> {
    /// Whether the base's result would tell what is old, or what a line of an unknown tool means.
    pub fn needs_baseline(&self) -> bool {
        let is_unclear = |Located { failure, found, .. }: &Located<'_>| {
            !found.body.is_empty() || !failure.loose.is_empty() || failure.is_relayed || failure.culprit.status != 1
        };
        self.located.iter().any(|(located, standing)| match standing {
            // It may yet be justified. What tests print is theirs, and not worth a second run of them.
            Standing::Counts => !located.failure.loose.is_empty() && !located.failure.has_tests,
            Standing::OutOfScope => is_unclear(located),
            Standing::CountsIfNew => true,
        })
    }

    pub fn settle<'b>(mut self, baseline: Option<&'b Baseline>, attempt: &mut CheckOutput) {
        let merged = baseline.and_then(|_| base_run::as_merged(self.change));
        let renamed = merged.as_ref().unwrap_or(self.change).files.iter();
        let renamed = renamed.filter_map(|file| Some((file.path.clone(), file.old_path.clone()?)));
        let hasher =
            Hasher { checkout: self.checkout, head: self.checkout, renames: renamed.take(MOST_RENAMES).collect() };
        let (located, standings): (Vec<_>, Vec<_>) = std::mem::take(&mut self.located).into_iter().unzip();
        // The same diagnostics in the same order, with their places in the merge.
        let in_merge = merged.as_ref().and_then(|merged| {
            located::locate(self.failures, &Workspace::of(merged, true).ok()??, self.added.largest_file).ok()
        });
        let pair = |baseline: &'b Baseline| baseline.pair(in_merge.as_ref().unwrap_or(&located), &hasher);
        let partners = baseline.map_or_else(|| vec![None; located.len()], pair);

        let mut fates = VecDeque::new();
        let mut reported = Vec::new();
        for ((one, standing), partner) in located.iter().zip(standings).zip(partners) {
            let fate = match (standing, partner) {
                (Standing::Counts, _) | (Standing::CountsIfNew, None) => Fate::Reported,
                (_, Some(body)) => Fate::Old(body),
                (Standing::OutOfScope, None) => Fate::OutOfScope,
            };
            match fate {
                Fate::Reported => reported.push(one),
                _ => attempt.warnings.extend(self.warning_of_whole_file(one)),
            }
            fates.push_back((one, fate));
        }
        attempt.raw_findings.extend(self.findings(&reported));
        if let Some((new, _)) = fates
            .iter()
            .find(|(_, fate)| matches!(fate, Fate::OutOfScope))
            .filter(|_| baseline.is_some_and(Baseline::is_usable))
        {
            let place = text::code(&format!("{}:{}", new.path().map_or("", String::as_str), new.line().unwrap_or(1)));
            attempt.warnings.push(format!(
                "{}: it reports {place}, which is out of scope but new; `scope: new` would count it",
                self.task.check.id
            ));
        }

        let examiner = Examiner { baseline, hasher: &hasher, added: &self.added };
        for failure in self.failures {
            let reach = Reach { failure, checkout: self.checkout, change: self.change, added: &self.added };
            // They are in the order of their failures.
            let own = fates.iter().take_while(|(one, _)| std::ptr::eq(one.failure, failure)).count();
            let fates: Vec<_> = fates.drain(..own).map(|(one, fate)| (one.found, fate)).collect();
            let unfinished = if failure.is_plain_list() { reach.unfinished() } else { None };
            let rest = examiner.rest(failure, &fates, unfinished);
            attempt.cut_short |=
                failure.unrun.is_some() || rest.as_ref().is_some_and(|rest| !matches!(rest.reason, Reason::SaysMore));
            attempt.warnings.extend(self.warning_of_unknown_format(failure));
            attempt.raw_findings.extend(rest.map(|rest| self.rest(failure, &rest)));
            attempt.raw_findings.extend(self.unrun(failure));
        }
    }

    pub fn findings(&self, reported: &[&Located<'_>]) -> Vec<RawFinding> {
        let mut tests_on_line: HashMap<_, usize> = HashMap::new();
        for test in reported.iter().filter(|one| one.found.diagnostic.test.is_some()) {
            *tests_on_line.entry((test.path(), test.line())).or_default() += 1;
        }
        let mut is_first_bare = true;
        let finding = |one: &&Located<'_>| {
            let (mut raw_finding, diagnostic) = (one.raw_finding(self.checkout, self.redactor), &one.found.diagnostic);
            raw_finding.shares_line = diagnostic.test.is_some() && tests_on_line[&(one.path(), one.line())] > 1;
            // A C++ template's error stands elsewhere, and this is only where it is used.
            let is_bare = diagnostic.message.is_empty() || diagnostic.message.starts_with("required from");
            if is_bare && diagnostic.test.is_none() && std::mem::take(&mut is_first_bare) {
                raw_finding.detail = one.surroundings(self.redactor);
            }
            raw_finding.is_new |= diagnostic.test.is_none() && self.task.check.settings.scope == Some(Scope::New);
            let place = one.file.as_ref().zip(one.line());
            raw_finding.comment_in_merge = place.and_then(|(file, line)| ignore::in_merge(self.task.check, file, line));
            // With no message of its own, it gets one that tells nothing.
            raw_finding.message.take_if(|_| self.task.check.settings.redact);
            raw_finding
        };
        reported.iter().map(finding).collect()
    }

    fn warning_of_unknown_format(&self, failure: &Failure) -> Option<String> {
        let check = self.task.check;
        let says_something = failure.found.is_empty() && failure.stops.is_empty() && !failure.loose.is_empty();
        check.settings.scope.filter(|_| says_something)?;
        let message =
            format!("{} names no place that can be read, so `scope:` does not apply to it", self.subject(failure));
        let help = "if it lists problems, teach their form under `### Format`, or name a file with `report:`";
        Some(check.file.problem(check.line, "", message, help).to_string())
    }

    /// A formatter that names only files says the same of a file that the change has made worse.
    fn warning_of_whole_file(&self, old: &Located<'_>) -> Option<String> {
        let is_bare =
            old.line().is_none() && old.found.diagnostic.test.is_none() && old.found.diagnostic.variant.is_empty();
        let is_edited = |path: &&String| self.change.file(path).is_some_and(|file| !file.is_pure_rename);
        let path =
            old.path().filter(is_edited).filter(|_| is_bare && self.task.check.settings.scope == Some(Scope::New))?;
        Some(format!(
            "{}: it fails {} as a whole, and did on the base, so the change's own lines there are not judged; use `scope: added` to count that file",
            self.task.check.id,
            text::code(path)
        ))
    }

    fn subject(&self, failure: &Failure) -> String {
        let command = &failure.culprit.command;
        if command.contains('\n') {
            format!("the command on line {}", failure.culprit.line)
        } else {
            text::code(&self.redactor.clip(command, 100))
        }
    }

    fn rest(&self, failure: &Failure, Rest { reason, lines }: &Rest) -> RawFinding {
        let status = failure.culprit.status;
        let what = match reason {
            Reason::Unlisted => format!("exited with status {status}"),
            Reason::Stopped(Stop::Crash) => format!("crashed, with status {status}"),
            Reason::Stopped(Stop::MissingInput) => "could not read all that it needs".into(),
            Reason::Stopped(Stop::Early) => "stopped before it had checked everything".into(),
            Reason::Stopped(Stop::CutList) => "does not list all that it found".into(),
            Reason::Stopped(Stop::NoSummary) => format!("exited with status {status} before its summary"),
            Reason::Stopped(Stop::BadReport) => "gave a report that is not whole".into(),
            Reason::Stopped(Stop::TooLarge) => {
                "printed more than is read in full; raise `tiercel.limits.command-output`".into()
            }
            Reason::Stopped(Stop::UnlistedTask) => "has a task that failed without listing a problem".into(),
            Reason::Unfinished(reason) => reason.clone(),
            Reason::SaysMore => "reports more than its findings explain".into(),
            Reason::OtherStatus(Some(old)) => format!("exited with status {status}, and on the base with {old}"),
            Reason::OtherStatus(None) => format!("exited with status {status}, and did not fail there on the base"),
        };
        let mask = |line: &str| failure.output.mask(line, self.redactor);
        let is_free = |at| failure.found.is_empty() || !matches!(failure.role(at), Role::Part(_) | Role::Body(_));
        let is_quotable = !self.task.check.settings.redact && !matches!(reason, Reason::Unfinished(_));
        let first = excerpt::ranked(lines, |at| failure.line(at)).first().copied().filter(|_| is_quotable);
        let quote =
            first.map(|at| format!(": {}", text::code(&text::clip(&mask(failure.line(at)), 150)))).unwrap_or_default();
        RawFinding {
            message: Some(format!("{} {what}{quote}", self.subject(failure))),
            detail: excerpt::cause(&failure.output.lines, lines, is_free, mask),
            // Nothing says that the next head fails for the same reason.
            identity: self.identity(failure, reason, lines),
            particulars: Some(self.particulars(failure, lines)),
            ..RawFinding::default()
        }
    }

    /// A working tree changes under one commit, so what a rest says is a part of it too.
    fn identity(&self, failure: &Failure, reason: &Reason, lines: &[usize]) -> String {
        let mut parts: Vec<_> =
            lines.iter().map(|&at| wording::steady(&self.checkout.unrooted(failure.line(at)))).collect();
        parts.sort_unstable();
        parts.dedup();
        let is_only_script = self.task.check.commands().is_some_and(|commands| commands.scripts.len() == 1);
        if !is_only_script || !matches!(reason, Reason::Unlisted) {
            parts.push(failure.culprit.key.clone());
        }
        [self.head.clone()].into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    }

    /// What the identity leaves out: numbers, the state of a working tree, and the words of a failure that lists nothing.
    fn particulars(&self, failure: &Failure, lines: &[usize]) -> String {
        let all = (0..failure.output.lines.len()).map(|at| failure.line(at)).filter(|_| failure.found.is_empty());
        let last = all.clone().rfind(|line| !wording::is_harmless(line));
        let alarming = all.filter(|line| wording::may_report_failure(line) && !wording::is_warning(line));
        let steady = |line| format!("{} {}", wording::steady(&self.checkout.unrooted(line)), figures::codes_in(line));
        let words: BTreeSet<_> = alarming.chain(last).map(steady).collect();
        let codes = lines.iter().map(|&at| figures::codes_in(failure.line(at)));
        let codes: BTreeSet<_> = codes.filter(|codes| !codes.is_empty()).collect();
        let uncommitted = (!matches!(self.change.target, Target::Commit(_))).then(|| self.change.digest().ok());
        format!(
            "{} {codes:?} {words:?} {}",
            failure.culprit.status,
            uncommitted.flatten().map(|digest| digest.to_string()).unwrap_or_default()
        )
    }

    fn unrun(&self, failure: &Failure) -> Option<RawFinding> {
        let subject = self.subject(failure);
        let message = match failure.unrun.as_ref()? {
            Unrun::Command(command) => {
                format!("{} did not run, since {subject} failed", text::code(&self.redactor.clip(command, 100)))
            }
            Unrun::ItsOwnRest if failure.found.is_empty() => return None,
            Unrun::ItsOwnRest => format!(
                "{subject} may have ended before all of its commands ran; run each on a line of its own, outside any group that is piped or tested"
            ),
        };
        Some(RawFinding {
            message: Some(message),
            identity: format!("{} after {}", self.head, failure.culprit.key),
            ..RawFinding::default()
        })
    }
}
