//! Has a model read only the parts of a plan that have changed, and keeps what it said before of the others.

use super::document::Plan;
use super::identity::{self, Line};
use super::model_review::ModelReview;
use super::parts::Part;
use super::sections::SectionIndex;
use super::{Criticism, Issue};
use crate::agent::Session;
use crate::agent::reply::Claim;
use crate::domain::{Critique, Finding, FindingSource, Keyword, Location, PlanState, Priority, Status, TrackedFinding};
use crate::redact::Redactor;
use crate::source::PlanHistory;
use crate::text;

/// A plan as it is now, and its history.
pub(super) struct Rereview<'a> {
    pub plan: &'a Plan,
    pub sections: &'a SectionIndex<'a>,
    pub history: &'a PlanHistory,
    pub redactor: &'a Redactor,
    /// Parsed facts that the wording leaves in doubt, each with the index of its step.
    pub doubts: &'a [(usize, String)],
}

impl Rereview<'_> {
    /// Adds the model's issues to `issues`, if there is a session with one, and records what it has read in
    /// `criticism`. Returns its earlier findings on the parts that it has not read again.
    pub fn run(
        &self,
        session: Option<Session<'_>>,
        issues: &mut Vec<Issue>,
        criticism: &mut Criticism,
    ) -> Vec<Finding> {
        let parts = self.sections.parts;
        let state = &mut criticism.state;
        let check = state.check();
        let known: Vec<_> = self.history.findings.iter().filter(|finding| finding.check == check).collect();
        let is_open_or_justified =
            |finding: &&TrackedFinding| finding.is_open_or_justified() && self.sections.part_of(finding).is_some();
        let earlier: Vec<_> = known.iter().copied().filter(is_open_or_justified).collect();
        state.judged.retain(|anchor, _| parts.iter().any(|part| part.anchor == *anchor));
        let changed: Vec<_> = parts.iter().filter(|part| state.judged.get(&part.anchor) != Some(&part.hash)).collect();

        let mut judged = Vec::new();
        if let Some(mut session) = session
            && !changed.is_empty()
        {
            let Self { plan, sections, redactor, doubts, .. } = *self;
            let unrevised = &self.unrevised_blockers(&state.path, &changed);
            let gaps = &criticism.gaps;
            let review =
                ModelReview { plan, sections, redactor, parsed: issues, doubts, gaps, earlier: &earlier, unrevised };
            let opinion = review.run(&mut session, changed);
            issues.extend(identity::assign(plan, sections, state, opinion.issues, &known));
            judged = opinion.judged;
            self.record_judged(&judged, state);
            criticism.warnings.extend(opinion.warnings.iter().map(|warning| redactor.mask(warning).into_owned()));
            criticism.failure = opinion.failure.map(|reason| redactor.mask(&reason).into_owned());
        } else if !changed.is_empty() {
            state.not_judged.push(self.no_model_notice());
        }
        criticism.is_judged = parts.iter().all(|part| state.judged.get(&part.anchor) == Some(&part.hash));
        earlier.iter().filter_map(|finding| self.relocate(finding, &judged, state)).collect()
    }

    /// Notes the hashes of the parts on which the model has given a verdict.
    fn record_judged(&self, judged: &[&Part], state: &mut PlanState) {
        state.judged.extend(judged.iter().map(|part| (part.anchor.clone(), part.hash.clone())));
        if let Some(outside) = judged.iter().find(|part| part.step.is_none()) {
            state.judged_sections = outside.sections(self.plan).map(|(_, hash)| hash).collect();
        }
    }

    /// What goes unjudged without a model.
    fn no_model_notice(&self) -> String {
        let doubts = match self.doubts.len() {
            0 => String::new(),
            count => format!(", {} that parsing could not settle", text::count(count, "use")),
        };
        format!(
            "No model is set, so only rules were applied. Not judged: what completeness, implementability and \
             sequencing take beyond them{doubts}, and other pitfalls."
        )
    }

    /// An earlier finding at its present line. `None` if its part has just been `judged` again.
    fn relocate(&self, finding: &TrackedFinding, judged: &[&Part], state: &PlanState) -> Option<Finding> {
        let part = self.sections.part_of(finding).filter(|part| !part.is_among(judged))?;
        // It is found again by its line's text, which is part of its identity.
        let is_its_line = |line: &&u32| Line::new(self.plan, state, &part.anchor, **line).subject_of(finding).is_some();
        let line = part.lines.iter().find(is_its_line).or(part.lines.first()).copied();
        let critique = Critique {
            judged_in: Some(part.anchor.clone()),
            raised_in: identity::first_anchor(finding).filter(|first| *first != part.anchor).map(Into::into),
            ..finding.critique()?.clone()
        };
        let location = Location::from_parts(Some(state.path.clone()), line, None);
        Some(Finding { location, source: FindingSource::Plan(critique), ..finding.to_finding() })
    }

    /// The open issues that hold the plan back and whose own step or section is as it was, as claims. Their part is
    /// among the `changed` if another of its sections has changed, its number has, or the plan has a new name.
    fn unrevised_blockers(&self, path: &str, changed: &[&Part]) -> Vec<Claim> {
        let history = self.history;
        let has_history = history.plans.iter().any(|state| state.path == path && !state.judged.is_empty());
        let as_claim = |finding: &TrackedFinding| {
            let critique = finding.critique().filter(|critique| critique.priority <= Priority::High)?;
            let state = history.plans.iter().find(|state| state.check() == finding.check)?;
            if has_history && state.path != path {
                return None;
            }
            let part = self.sections.part_of(finding).filter(|part| part.is_among(changed))?;
            let line = self.unrevised_line(finding, part, state)?;
            Some(Claim {
                line,
                quote: self.plan.text.line(line).trim().into(),
                message: finding.message.clone(),
                category: critique.area.word().into(),
                severity: critique.priority.word().into(),
                ..Claim::default()
            })
        };
        history.findings.iter().filter(|finding| finding.status == Status::Open).filter_map(as_claim).collect()
    }

    /// A finding's line in `part`, if its section is as the model read it. `state` is that of the earlier review.
    fn unrevised_line(&self, finding: &Finding, part: &Part, state: &PlanState) -> Option<u32> {
        let is_its_line = |line: &&u32| Line::new(self.plan, state, &part.anchor, **line).subject_of(finding).is_some();
        if let Some(section) = self.sections.unchanged_section(finding) {
            // Its own line may be one that has the step's number.
            return section.lines.iter().find(is_its_line).or(section.lines.first()).copied();
        }
        let is_part_unchanged = state.judged.get(&part.anchor) == Some(&part.hash);
        let unchanged =
            part.sections(self.plan).filter(|(_, hash)| is_part_unchanged || state.judged_sections.contains(hash));
        unchanged.flat_map(|(lines, _)| lines).find(is_its_line).copied()
    }
}
