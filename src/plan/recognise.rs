//! Gives a model's issues their identities. An accepted issue passes its own only to the same claim, made no graver.

use super::document::Plan;
use super::opinion::{self, Part};
use super::place::Places;
use super::{Issue, anchor, unticked};
use crate::domain::{Area, Finding, Fingerprint, Keyword, PlanState, Priority, Status, TrackedFinding};
use crate::model::reply::{Claim, Sameness, compare};
use crate::source::PlanHistory;
use crate::text::squeeze;

/// How many issues of one area a line is searched for, over all its versions.
const MOST_ON_A_LINE: usize = 20;

/// One line of a plan, as a place for issues.
pub(super) struct Line<'a> {
    state: &'a PlanState,
    step: &'a str,
    text: String,
}

impl<'a> Line<'a> {
    pub fn new(plan: &Plan, state: &'a PlanState, step: &'a str, line: u32) -> Self {
        Self { state, step, text: squeeze(&unticked(plan.text.line(line))) }
    }

    /// The subject of a finding, if it was raised on this line.
    pub fn subject_of(&self, finding: &Finding) -> Option<String> {
        let area = finding.critique()?.area;
        let step = first_anchor(finding).unwrap_or(self.step);
        let is_its = |subject: &String| anchor(self.state, area, step, subject).text == finding.anchor.text;
        let under = |bullet: &str| {
            let text = self.text.strip_prefix(['-', '*', '+']).filter(|rest| rest.starts_with(' '))?;
            Some(Self { text: format!("{bullet}{text}"), ..*self })
        };
        let find = |line: &Self| line.subjects().take(MOST_ON_A_LINE).find(is_its);
        find(self).or_else(|| ["-", "*", "+"].into_iter().filter_map(under).find_map(|line| find(&line)))
    }

    /// The first issue on a line is known by the line's text, and each further one by that and its number.
    fn subjects(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.text.clone()).chain((2..).map(|number| format!("{}\n{number}", self.text)))
    }

    fn identity(&self, area: Area, subject: &str) -> Fingerprint {
        anchor(self.state, area, self.step, subject).text
    }
}

/// The anchor of its step that is part of a finding's identity.
pub(super) fn first_anchor(finding: &Finding) -> Option<&str> {
    let critique = finding.critique()?;
    critique.raised_in.as_deref().or(critique.judged_in.as_deref())
}

/// The open issues that hold a plan back and whose own step or section is as it was, as claims. Their part is asked
/// about again if another of its sections has changed, its number has, or the plan has a new name.
pub(super) fn unrevised(
    plan: &Plan,
    places: &Places<'_>,
    path: &str,
    parts: &[&Part],
    history: &PlanHistory,
) -> Vec<Claim> {
    let has_history = history.plans.iter().any(|state| state.path == path && !state.judged.is_empty());
    let claim = |finding: &TrackedFinding| {
        let critique = finding.critique().filter(|critique| critique.priority <= Priority::High)?;
        let state = history.plans.iter().find(|state| state.check() == finding.check)?;
        if has_history && state.path != path {
            return None;
        }
        let part = places.part_of(finding).filter(|part| parts.iter().any(|asked| asked.anchor == part.anchor))?;
        let is_its_line = |line: &&u32| Line::new(plan, state, &part.anchor, **line).subject_of(finding).is_some();
        let line = match places.as_read(finding) {
            // Its own line may be one that has the step's number.
            Some((_, lines)) => *lines.iter().find(is_its_line).or(lines.first())?,
            None => {
                let is_same = state.judged.get(&part.anchor) == Some(&part.hash);
                let sections = opinion::sections(plan, part);
                let as_read = sections.filter(|(_, hash)| is_same || state.judged_sections.contains(hash));
                *as_read.flat_map(|(lines, _)| lines).find(is_its_line)?
            }
        };
        Some(Claim {
            line,
            quote: plan.text.line(line).trim().into(),
            message: finding.message.clone(),
            category: critique.area.word().into(),
            severity: critique.priority.word().into(),
            ..Claim::default()
        })
    };
    history.findings.iter().filter(|finding| finding.status == Status::Open).filter_map(claim).collect()
}

/// Sets each issue's subject: that of the finding in `known` which it repeats, or one that none has had.
pub(super) fn identify(
    plan: &Plan,
    places: &Places<'_>,
    state: &PlanState,
    mut issues: Vec<Issue>,
    known: &[&TrackedFinding],
) -> Vec<Issue> {
    issues.sort_by_key(|issue| issue.priority);
    let mut distinct: Vec<Issue> = Vec::new();
    for issue in issues {
        let is_twin = |other: &Issue| (other.line, other.area) == (issue.line, issue.area);
        if !distinct.iter().any(|other| is_twin(other) && other.message == issue.message) {
            distinct.push(issue);
        }
    }

    let mut taken = Vec::new();
    // Those that say what a finding said come first, so that no other takes its place.
    for needs_same_words in [true, false] {
        for issue in distinct.iter_mut().filter(|issue| issue.subject.is_none()) {
            let step = issue.judged_in.clone().unwrap_or_default();
            let line = Line::new(plan, state, &step, issue.line);
            let is_here = |finding: &Finding| places.part_of(finding).is_some_and(|part| part.anchor == step);
            let mut free = known.iter().filter(|finding| is_here(finding) && !taken.contains(&finding.anchor.text));
            let earlier = free.find_map(|finding| {
                let subject = line.subject_of(finding).filter(|_| repeats(issue, finding, &line, needs_same_words))?;
                Some((subject, finding))
            });
            if let Some((subject, finding)) = earlier {
                issue.subject = Some(subject);
                issue.raised_in = first_anchor(finding).filter(|first| *first != step).map(Into::into);
                taken.push(finding.anchor.text.clone());
                if let Some(critique) = finding.critique().filter(|_| finding.status == Status::Justified) {
                    // It stays as its justification's author read it, so that small rewordings cannot add up.
                    (issue.message, issue.priority) = (finding.message.clone(), critique.priority);
                }
            } else if !needs_same_words {
                issue.subject = line.subjects().find(|subject| {
                    let identity = line.identity(issue.area, subject);
                    !taken.contains(&identity) && known.iter().all(|finding| finding.anchor.text != identity)
                });
                taken.extend(issue.subject.as_ref().map(|subject| line.identity(issue.area, subject)));
            }
        }
    }
    distinct
}

/// One that has gone may have been accepted before, and would be so again if it came back.
fn repeats(issue: &Issue, finding: &TrackedFinding, line: &Line<'_>, needs_same_words: bool) -> bool {
    let Some(critique) = finding.critique().filter(|critique| critique.area == issue.area) else { return false };
    match compare(&finding.message, &issue.message, &line.text, false) {
        Sameness::Same => finding.status == Status::Open || issue.priority >= critique.priority,
        Sameness::Unknown => finding.status == Status::Open && !needs_same_words,
        Sameness::Different => false,
    }
}
