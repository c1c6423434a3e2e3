//! Has a model read the steps that have changed since it last did.

use std::ops::Range;

use serde::Deserialize;

use super::document::Plan;
use super::{Issue, unticked};
use crate::domain::{Area, Finding, Fingerprint, Keyword, Limits, Priority, Transcript};
use crate::evaluate::{Library, Redactor, Research};
use crate::model::structured::{self, integer, line_number, list_of, one_of, or_default, string};
use crate::model::{Failure, Model};
use crate::text::{self, squeeze};

const LONGEST_BACKGROUND: usize = 60_000;
const TRY_AGAIN: &str = "\n# Your last reply could not be used\n\nReply with the JSON that was asked for, and copy each quote from a part to judge.\n";

/// A step, or all the text outside the steps, whose anchor is empty.
pub(super) struct Part {
    pub anchor: String,
    pub step: Option<usize>,
    pub lines: Vec<u32>,
    pub hash: Fingerprint,
}

pub(super) fn parts(plan: &Plan) -> Vec<Part> {
    let part = |anchor: &str, step, lines: Vec<u32>| {
        // The metadata holds the date, which changes with every edit.
        let telling = lines.iter().filter(|line| plan.metadata.iter().all(|row| row.line != **line));
        let text = squeeze(&unticked(&telling.map(|&line| plan.text.line(line)).collect::<Vec<_>>().join("\n")));
        Part { anchor: anchor.into(), step, hash: Fingerprint::of(&[&text]), lines }
    };
    let steps: Range<u32> =
        plan.steps.first().zip(plan.steps.last()).map_or(0..0, |(first, last)| first.lines.start..last.lines.end);
    let is_outside = |line: &u32| !steps.contains(line) || plan.steps.iter().all(|step| !step.lines.contains(line));
    let outside = part("", None, (1..=plan.text.count()).filter(is_outside).collect());
    [outside]
        .into_iter()
        .chain(
            plan.steps
                .iter()
                .enumerate()
                .map(|(index, step)| part(&step.anchor, Some(index), step.lines.clone().collect())),
        )
        .collect()
}

pub(super) struct Consultation<'a, 'run> {
    pub plan: &'a Plan,
    pub all: &'a [Part],
    pub model: &'a Model,
    pub library: &'a Library<'run>,
    pub limits: &'a Limits,
    pub redactor: &'a Redactor,
    pub parsed: &'a [Issue],
    pub doubts: &'a [(usize, String)],
    /// What a model said of the plan before.
    pub earlier: &'a [&'a Finding],
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Claim {
    #[serde(deserialize_with = "line_number")]
    line: u32,
    #[serde(deserialize_with = "or_default")]
    quote: String,
    #[serde(deserialize_with = "or_default", alias = "message")]
    description: String,
    #[serde(deserialize_with = "or_default")]
    category: String,
    #[serde(deserialize_with = "or_default")]
    priority: String,
}

impl Consultation<'_, '_> {
    /// Returns the issues, and how many were dropped for a quote that is not there.
    pub fn ask(&self, parts: &[&Part]) -> Result<(Vec<Issue>, usize), Failure> {
        let areas = one_of(Area::GRADED.map(Area::word));
        let priorities = one_of(Priority::WORDS.iter().map(|(word, _)| word));
        let issues = list_of(&[
            ("line", &integer()),
            ("quote", &string()),
            ("description", &string()),
            ("category", &areas),
            ("priority", &priorities),
        ]);
        let Self { library, model, limits, .. } = *self;
        let research = Research {
            library,
            model,
            limits,
            instructions: include_str!("instructions.md"),
            fields: &[("issues", &issues)],
        };
        let (background, question) = (self.background(parts), self.question(parts));
        let attempt = |more: &str| {
            research.ask(&background, format!("{question}{more}"), &mut Transcript::default(), |reply| {
                self.read(reply, parts)
            })
        };
        match attempt("") {
            Err(Failure::TooLong(_)) if parts.len() > 1 => {
                let (first, second) = parts.split_at(parts.len() / 2);
                let (first, second) = (self.ask(first)?, self.ask(second)?);
                Ok((first.0.into_iter().chain(second.0).collect(), first.1 + second.1))
            }
            Err(Failure::Question(_) | Failure::Empty) => attempt(TRY_AGAIN),
            answer => answer,
        }
    }

    fn section(&self, title: &str, lines: impl Iterator<Item = String>) -> String {
        let text = lines.collect::<Vec<_>>().join("\n");
        if text.is_empty() {
            text
        } else {
            format!("# {title}\n\n{}\n\n", text::fenced("data", &self.redactor.mask(&text)))
        }
    }

    fn background(&self, parts: &[&Part]) -> String {
        let outside =
            self.all.iter().filter(|part| part.step.is_none() && parts.iter().all(|asked| asked.step.is_some()));
        let outside =
            outside.flat_map(|part| &part.lines).map(|&line| self.plan.text.line(line)).collect::<Vec<_>>().join("\n");
        let outline = self.plan.steps.iter().map(|step| format!("{}: {}", step.name(), step.title));
        self.section("The plan outside its steps", [text::clip(&outside, LONGEST_BACKGROUND).into_owned()].into_iter())
            + &self.section("All its steps", outline)
    }

    fn question(&self, parts: &[&Part]) -> String {
        let mut lines: Vec<_> = parts.iter().flat_map(|part| part.lines.iter().copied()).collect();
        lines.sort_unstable();
        let parsed = self.parsed.iter().filter(|issue| lines.binary_search(&issue.line).is_ok());
        let doubts = self.doubts.iter().filter(|(step, _)| parts.iter().any(|part| part.step == Some(*step)));
        let is_asked = |finding: &&&Finding| {
            finding
                .critique
                .iter()
                .flat_map(|critique| &critique.judged_in)
                .any(|anchor| parts.iter().any(|part| part.anchor == *anchor))
        };
        [
            self.section("To judge", lines.iter().map(|&line| format!("{line:>4}  {}", self.plan.text.line(line)))),
            self.section("Found by the parser", parsed.map(|issue| format!("line {}: {}", issue.line, issue.message))),
            self.section("Parsed facts for you to weigh", doubts.take(100).map(|(_, doubt)| doubt.clone())),
            self.section(
                "Said of an earlier version; raise again what still holds",
                self.earlier.iter().filter(is_asked).map(|finding| finding.message.clone()),
            ),
        ]
        .concat()
    }

    fn read(&self, reply: &str, parts: &[&Part]) -> Result<(Vec<Issue>, usize), String> {
        let list = structured::last_object(reply, &["issues", "findings"])
            .and_then(|object| object.get("issues").or(object.get("findings")).cloned());
        let claims: Vec<Claim> = list
            .and_then(|list| serde_json::from_value(list).ok())
            .ok_or("The model's reply is not the JSON that was asked for.")?;
        let issue = |claim: &Claim| {
            let quote = squeeze(claim.quote.lines().find(|line| !line.trim().is_empty())?);
            let lines = parts.iter().flat_map(|part| part.lines.iter().map(move |line| (part, *line)));
            let (part, line) = lines
                .filter(|(_, line)| squeeze(self.plan.text.line(*line)).contains(&quote))
                .min_by_key(|(_, line)| line.abs_diff(claim.line))?;
            let area = Area::from_word(&claim.category.replace([' ', '-'], "_")).filter(|area| *area != Area::Skeleton);
            let message = text::clip(&squeeze(&claim.description), 1000).into_owned();
            let issue = Issue::new(
                Priority::from_word(&claim.priority).unwrap_or(Priority::Medium),
                area.unwrap_or(Area::Implementability),
                line,
                message,
            );
            Some(Issue {
                subject: Some(squeeze(&unticked(self.plan.text.line(line)))),
                judged_in: Some(part.anchor.clone()),
                ..issue
            })
        };
        let issues: Vec<_> = claims.iter().filter_map(issue).collect();
        if issues.is_empty() && !claims.is_empty() {
            return Err("Nothing that the model quoted is in the plan.".into());
        }
        let dropped = claims.len() - issues.len();
        Ok((issues, dropped))
    }
}
