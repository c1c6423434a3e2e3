//! Gives a model's issues their identities.
//! An accepted issue passes its own only to the same claim, made no more severe.

use super::document::Plan;
use super::sections::SectionIndex;
use super::{Issue, unticked};
use crate::agent::reply::{Sameness, compare};
use crate::domain::{Anchor, Area, Finding, Fingerprint, Keyword, PlanState, Status, TrackedFinding};
use crate::text::collapse_whitespace;

/// How many issues of one area a line is searched for, over all its versions.
const MAX_ISSUES_PER_LINE: usize = 20;

/// One line of a plan, as a place for issues.
pub(super) struct Line<'a> {
    state: &'a PlanState,
    step: &'a str,
    text: String,
}

impl<'a> Line<'a> {
    pub fn new(plan: &Plan, state: &'a PlanState, step: &'a str, line: u32) -> Self {
        Self { state, step, text: collapse_whitespace(&unticked(plan.text.line(line))) }
    }

    /// The subject of a finding, if it was raised on this line, also under another kind of bullet.
    pub fn subject_of(&self, finding: &Finding) -> Option<String> {
        let area = finding.critique()?.area;
        let step = first_anchor(finding).unwrap_or(self.step);
        let is_its = |subject: &String| anchor(self.state, area, step, subject).text == finding.anchor.text;
        let with_bullet = |bullet: &str| {
            let text = self.text.strip_prefix(['-', '*', '+']).filter(|rest| rest.starts_with(' '))?;
            Some(Self { text: format!("{bullet}{text}"), ..*self })
        };
        let find = |line: &Self| line.subjects().take(MAX_ISSUES_PER_LINE).find(is_its);
        find(self).or_else(|| ["-", "*", "+"].into_iter().filter_map(with_bullet).find_map(|line| find(&line)))
    }

    /// The subjects of the line's issues: the line's text for the first, and that with a number for each further one.
    fn subjects(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.text.clone()).chain((2..).map(|number| format!("{}\n{number}", self.text)))
    }

    /// The fingerprint of an issue on this line.
    fn identity(&self, area: Area, subject: &str) -> Fingerprint {
        anchor(self.state, area, self.step, subject).text
    }
}

/// The anchor of the step in which a finding was first raised, which is part of its identity.
pub(super) fn first_anchor(finding: &Finding) -> Option<&str> {
    let critique = finding.critique()?;
    critique.raised_in.as_deref().or(critique.judged_in.as_deref())
}

/// The anchor of an issue about `subject`. An issue has no copies, so the anchor's text is also its fingerprint.
pub(super) fn anchor(state: &PlanState, area: Area, step: &str, subject: &str) -> Anchor {
    Anchor { text: Fingerprint::of(&[&state.path, area.word(), step, subject]), around: [0; 2] }
}

/// Sets each distinct issue's subject: that of the finding in `known` which it repeats, or one that none has had.
pub(super) fn assign(
    plan: &Plan,
    sections: &SectionIndex<'_>,
    state: &PlanState,
    issues: Vec<Issue>,
    known: &[&TrackedFinding],
) -> Vec<Issue> {
    let mut issues = distinct(issues);
    let mut assigner = Assigner { plan, sections, state, known, taken: Vec::new() };
    // Those that say what a finding said come first, so that no other takes its place.
    for issue in &mut issues {
        assigner.inherit(issue, Wording::Same);
    }
    for issue in issues.iter_mut().filter(|issue| issue.subject.is_none()) {
        assigner.inherit(issue, Wording::NotDifferent);
        if issue.subject.is_none() {
            assigner.give_new_subject(issue);
        }
    }
    issues
}

/// How an issue's words have to compare with a finding's for it to take that finding's identity.
#[derive(Clone, Copy, PartialEq)]
enum Wording {
    Same,
    NotDifferent,
}

/// Hands out identities, each once.
struct Assigner<'a> {
    plan: &'a Plan,
    sections: &'a SectionIndex<'a>,
    state: &'a PlanState,
    known: &'a [&'a TrackedFinding],
    taken: Vec<Fingerprint>,
}

impl Assigner<'_> {
    /// Gives an issue the identity of the first free finding on its line that it repeats, if there is one.
    fn inherit(&mut self, issue: &mut Issue, wording: Wording) {
        let step = issue.judged_in.clone().unwrap_or_default();
        let line = Line::new(self.plan, self.state, &step, issue.line);
        let is_here = |finding: &Finding| self.sections.part_of(finding).is_some_and(|part| part.anchor == step);
        let mut free =
            self.known.iter().filter(|finding| is_here(finding) && !self.taken.contains(&finding.anchor.text));
        let repeated = free.find_map(|finding| {
            let subject = line.subject_of(finding)?;
            repeats(issue, finding, &line, wording).then_some((subject, finding))
        });
        let Some((subject, finding)) = repeated else { return };
        issue.subject = Some(subject);
        issue.raised_in = first_anchor(finding).filter(|first| *first != step).map(Into::into);
        self.taken.push(finding.anchor.text.clone());
        if finding.status == Status::Justified
            && let Some(critique) = finding.critique()
        {
            // It stays as its justification's author read it, so that small rewordings cannot add up.
            issue.message = finding.message.clone();
            issue.priority = critique.priority;
        }
    }

    /// Gives an issue the first subject of its line that no finding has had.
    fn give_new_subject(&mut self, issue: &mut Issue) {
        let step = issue.judged_in.clone().unwrap_or_default();
        let line = Line::new(self.plan, self.state, &step, issue.line);
        for subject in line.subjects() {
            let identity = line.identity(issue.area, &subject);
            if !self.taken.contains(&identity) && self.known.iter().all(|finding| finding.anchor.text != identity) {
                issue.subject = Some(subject);
                self.taken.push(identity);
                return;
            }
        }
    }
}

/// Each issue once, at its highest priority, the highest first.
fn distinct(mut issues: Vec<Issue>) -> Vec<Issue> {
    issues.sort_by_key(|issue| issue.priority);
    let mut distinct: Vec<Issue> = Vec::new();
    for issue in issues {
        let is_same =
            |other: &Issue| other.line == issue.line && other.area == issue.area && other.message == issue.message;
        if !distinct.iter().any(is_same) {
            distinct.push(issue);
        }
    }
    distinct
}

/// Whether an issue repeats a finding on its line. One that is not open needs the same words and no higher priority:
/// even if it has gone, it may have been accepted before, and would be so again if it came back.
fn repeats(issue: &Issue, finding: &TrackedFinding, line: &Line<'_>, wording: Wording) -> bool {
    let Some(critique) = finding.critique().filter(|critique| critique.area == issue.area) else { return false };
    match compare(&finding.message, &issue.message, &line.text) {
        Sameness::Same => finding.status == Status::Open || issue.priority >= critique.priority,
        Sameness::Unknown => finding.status == Status::Open && wording == Wording::NotDifferent,
        Sameness::Different => false,
    }
}
