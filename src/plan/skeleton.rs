//! What a team's template requires of a plan.

use super::document::{Heading, List, Plan};
use super::formats::tugplan;
use crate::text::static_regex;

/// The anchor and title of each section that the built-in template requires.
const SECTIONS: [(&str, &str); 5] = [
    ("plan-metadata", "Plan Metadata"),
    ("phase-overview", "Phase Overview"),
    ("design-decisions", "Design Decisions"),
    (STEPS, "Execution Steps"),
    ("deliverables", "Deliverables"),
];
/// The anchor of the section that holds the steps.
const STEPS: &str = "execution-steps";
/// The metadata fields that a plan must have, if its template lists them.
const REQUIRED_FIELDS: [&str; 3] = ["Owner", "Status", "Last updated"];
/// The metadata fields that any plan may have.
const OTHER_FIELDS: [&str; 4] = ["Target branch", "Tracking", "Tracking issue", "Tracking issue/PR"];

/// What the format's own template holds beside its rules: advice, optional sections, and a field that it has retired.
const STOCK_EXTRAS: [&str; 12] = [
    "section-numbering",
    "document-size",
    "reference-conventions",
    "open-questions",
    "risks",
    "deep-dives",
    "specification",
    "rollout",
    "symbol-inventory",
    "documentation-plan",
    "test-plan-concepts",
    "Beads Root",
];

/// The sections, metadata fields and step labels that a plan is held to.
pub struct Skeleton {
    pub sections: Vec<Section>,
    pub required_fields: Vec<&'static str>,
    pub known_fields: Vec<String>,
    /// The template's text, in which a step's label has to occur to be asked for.
    template: Option<String>,
}

/// A section that a plan must have.
pub struct Section {
    pub title: String,
    pub anchor: Option<String>,
}

impl Default for Skeleton {
    fn default() -> Self {
        Self {
            sections: SECTIONS
                .iter()
                .map(|(anchor, title)| Section { title: (*title).into(), anchor: Some((*anchor).into()) })
                .collect(),
            required_fields: REQUIRED_FIELDS.into(),
            known_fields: REQUIRED_FIELDS.iter().chain(&OTHER_FIELDS).map(|name| (*name).into()).collect(),
            template: None,
        }
    }
}

impl Skeleton {
    /// Reads a template. Its outermost sections are required, unless their heading says that they are optional.
    pub fn of(text: &str) -> Self {
        static_regex!(OPTIONAL, r"(?i)optional|\(if |^step\b|^\[[DQ]");
        let template = tugplan::read(text);
        let built_in = Self::default();
        let is_stock = built_in.sections.iter().all(|section| section.find(&template).is_some());
        let is_extra = |name: Option<&str>| is_stock && name.is_some_and(|name| STOCK_EXTRAS.contains(&name));

        let has_title = template
            .headings
            .split_first()
            .is_some_and(|(first, rest)| rest.iter().all(|other| other.level > first.level));
        let headings = &template.headings[usize::from(has_title)..];
        let level = headings.iter().map(|heading| heading.level).min();
        let is_required = |heading: &&Heading| {
            Some(heading.level) == level && !OPTIONAL.is_match(&heading.title) && !is_extra(heading.anchor.as_deref())
        };
        let section =
            |heading: &Heading| Section { title: unnumbered(&heading.title).into(), anchor: heading.anchor.clone() };

        let own_fields = template.metadata.iter().map(|row| row.name.clone()).filter(|name| !is_extra(Some(name)));
        let is_listed = |name: &&str| template.metadata.iter().any(|row| row.name.eq_ignore_ascii_case(name));
        Self {
            sections: headings.iter().filter(is_required).map(section).collect(),
            required_fields: REQUIRED_FIELDS.into_iter().filter(is_listed).collect(),
            known_fields: built_in.known_fields.into_iter().chain(own_fields).collect(),
            template: Some(text.into()),
        }
    }

    /// Whether it is read from a team's template, and is not the built-in one.
    pub fn is_the_teams(&self) -> bool {
        self.template.is_some()
    }

    /// Whether a step needs this label, which it does if the template has it in bold.
    pub fn asks_for(&self, label: &str) -> bool {
        self.template.as_ref().is_none_or(|text| text.contains(&format!("**{label}")))
    }

    /// Whether a step needs this list.
    pub fn asks_for_list(&self, list: List) -> bool {
        self.asks_for(match list {
            List::Tasks => "Tasks",
            List::Artifacts => "Artifacts",
            List::Tests => "Tests",
            List::Checkpoint => "Checkpoint",
            List::Rollback => "Rollback",
            List::Notes => "Notes",
        })
    }
}

impl Section {
    /// Its line in `plan`. An anchor may have a prefix, and steps stand for their own section.
    pub fn find(&self, plan: &Plan) -> Option<u32> {
        let Some(anchor) = &self.anchor else {
            let is_titled = |heading: &&Heading| unnumbered(&heading.title).eq_ignore_ascii_case(&self.title);
            return plan.headings.iter().find(is_titled).map(|heading| heading.line);
        };
        let exact = plan.anchors.iter().find(|(name, _)| name == anchor);
        let found = exact.or_else(|| plan.anchors.iter().find(|(name, _)| name.ends_with(&format!("-{anchor}"))));
        match found {
            Some((_, line)) => Some(*line),
            None if anchor == STEPS => plan.steps.first().map(|step| step.lines.start),
            None => None,
        }
    }
}

/// A title without its number: "X.Y.0 Design Decisions" is "Design Decisions".
fn unnumbered(title: &str) -> &str {
    static_regex!(NUMBER, r"^(?:[0-9]+|[XYN]\b)(?:\.(?:[0-9]+|[XYN]\b))*\.?\s+");
    &title[NUMBER.find(title).map_or(0, |number| number.end())..]
}
