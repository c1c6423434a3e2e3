//! Holds a pattern or a `### When` against what a judgment has found on the same commits.

use std::collections::HashSet;

use crate::change::{Content, FirstParents, Oid, Step};
use crate::checks::Check;
use crate::domain::{LineRange, Result};
use crate::evaluate::{self, redactor_before_checks};
use crate::replay::{CheckRecord, PastFinding, Replayer};
use crate::text::{self, count};

/// How many lines apart a model and a pattern may put one finding, as on a statement's first line and on its last.
const MAX_DISTANCE: u32 = 3;
/// The most counter-examples of each kind that are shown.
const MAX_SHOWN: usize = 5;

/// A judgment's record, and the history that it was made on. Only the commits that it judged in full count.
pub struct Judged<'a> {
    /// Has the catalog with the draft.
    pub replayer: &'a Replayer<'a>,
    pub history: &'a FirstParents,
    pub record: &'a CheckRecord,
}

/// A finding, and its commit.
type Found<'a> = (Oid, &'a PastFinding);

impl Judged<'_> {
    /// Says in a phrase that a pattern's record has just the judgment's findings, or else gives the counter-examples.
    pub fn agrees_with_pattern(&self, pattern: &CheckRecord) -> Result<Result<String, String>> {
        let (judged, matched) = (self.counted(self.record), self.counted(pattern));
        let is_alone = |one: &&Found<'_>, others: &[Found<'_>]| !others.iter().any(|other| are_near(one, other, 0));
        let mut missed: Vec<_> = judged.iter().filter(|it| is_alone(it, &matched)).copied().collect();
        let mut extra: Vec<_> = matched.iter().filter(|it| is_alone(it, &judged)).copied().collect();
        missed.retain(|one| {
            let partner = extra.iter().position(|other| are_near(one, other, MAX_DISTANCE));
            partner.map(|index| extra.remove(index)).is_none()
        });
        if judged.is_empty() && matched.is_empty() {
            return Ok(Ok(format!("neither it nor the judgment finds anything on {}", self.commits())));
        } else if missed.is_empty() && extra.is_empty() {
            return Ok(Ok(format!(
                "it agrees with the judgment on {}, with {}",
                self.commits(),
                count(judged.len(), "finding")
            )));
        }
        let (misses, adds) = (count(missed.len(), "finding"), extra.len());
        let mut fault =
            format!("on {} it misses {misses} of the judgment's {}, and adds {adds}", self.commits(), judged.len());
        fault += &self.counter_examples("The judgment found this, and the pattern did not", &missed)?;
        fault += &self.counter_examples("The pattern found this, and the judgment accepted it", &extra)?;
        Ok(Err(fault))
    }

    /// Says in a phrase what a check's new `### When` saves, or else why it cannot be used.
    pub fn agrees_with_condition(&self, check: &Check) -> Result<Result<String, String>> {
        let limit = self.replayer.catalog.policy.limits.source_file;
        let (mut files, mut passed_over) = (0, HashSet::new());
        for step in self.history.steps.iter().filter(|step| self.record.evaluated.contains(&step.commit)) {
            let change = self.replayer.change(self.replayer.repo, *step)?;
            for file in change.files.iter().filter_map(|file| check.view_of(file)) {
                files += 1;
                if !evaluate::applies_to(check, &file, &change, limit)? {
                    passed_over.insert((step.commit, Some(file.path.clone())));
                }
            }
        }
        let mut lost = self.counted(self.record);
        let total = count(lost.len(), "finding");
        lost.retain(|(commit, finding)| passed_over.contains(&(*commit, finding.path.clone())));
        Ok(if !lost.is_empty() {
            let shown =
                self.counter_examples("The judgment found this in a file where `when` matches nothing", &lost)?;
            Err(format!("on {} it would lose {} of the judgment's {total}{shown}", self.commits(), lost.len()))
        } else if passed_over.is_empty() {
            Err(format!("on {} it would save no request", self.commits()))
        } else {
            let saved = format!("{} of {}", passed_over.len(), count(files, "changed file"));
            Ok(format!("on {} it spares the model {saved}, and loses none of its {total}", self.commits()))
        })
    }

    /// How many commits were judged, in words.
    fn commits(&self) -> String {
        count(self.record.evaluated.len(), "judged commit")
    }

    /// A record's findings on the commits that were judged.
    fn counted<'r>(&self, record: &'r CheckRecord) -> Vec<Found<'r>> {
        let all = record.all_findings().map(|(commit, finding)| (commit.commit, finding));
        all.filter(|(commit, _)| self.record.evaluated.contains(commit)).collect()
    }

    /// The first few of some findings, each under `title` and with the code around it.
    fn counter_examples(&self, title: &str, all: &[Found<'_>]) -> Result<String> {
        let mut shown = String::new();
        for (commit, finding) in all.iter().take(MAX_SHOWN) {
            let place = finding.place().unwrap_or_default();
            shown += &format!("\n\n{title}: {place} in {}: {}", text::short_sha(&commit.to_string()), finding.message);
            if let Some(step) = self.history.steps.iter().find(|step| step.commit == *commit) {
                shown += &self.code_around(*step, finding)?;
            }
        }
        Ok(shown)
    }

    /// A finding's lines and their neighbours, masked. One with no code to quote gives none.
    fn code_around(&self, step: Step, finding: &PastFinding) -> Result<String> {
        let Replayer { repo, catalog, run_context, .. } = *self.replayer;
        let change = self.replayer.change(repo, step)?;
        let file = finding.path.as_ref().and_then(|path| change.file(path)).filter(|_| finding.code.is_some());
        let Some((file, lines)) = file.zip(finding.lines()) else { return Ok(String::new()) };
        let Content::Text(text) = change.content(file, catalog.policy.limits.source_file)? else {
            return Ok(String::new());
        };
        let masked = redactor_before_checks(catalog, run_context.secrets).mask_for_model(&text.new);
        let around = lines.start.saturating_sub(2).max(1)..=(lines.end.min(lines.start + 8) + 2).min(masked.count());
        Ok(around.map(|line| format!("\n{line} {}", text::clip(masked.line(line), 200))).collect())
    }
}

/// Whether two findings are on one commit and file, and at most `distance` lines apart. One with no line is near any.
fn are_near((commit, one): &Found<'_>, (its_commit, other): &Found<'_>, distance: u32) -> bool {
    let is_near =
        |(one, other): (LineRange, LineRange)| one.start.max(other.start) <= one.end.min(other.end) + distance;
    commit == its_commit && one.path == other.path && one.lines().zip(other.lines()).is_none_or(is_near)
}
