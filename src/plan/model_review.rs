//! Asks a model about some parts of a plan, and turns its claims into issues.

use schemars::{JsonSchema, SchemaGenerator, json_schema};

use super::document::Plan;
use super::parts::Part;
use super::sections::SectionIndex;
use super::verify::Gap;
use super::{Issue, unticked};
use crate::agent::citation::{Document, in_document};
use crate::agent::reply::{Claim, Flaw, Reply};
use crate::agent::{CacheRule, Conversation, Question, Session, split_on_overflow};
use crate::domain::{Area, Keyword, Priority, Severity, TrackedFinding};
use crate::model::{Failure, RETRY, Schema, keyword_schema};
use crate::redact::Redactor;
use crate::text::{self, collapse_whitespace};

/// The system prompt.
const INSTRUCTIONS: &str = include_str!("instructions.md");
/// The characters that are shown of the text outside the steps, where it is only background.
const MAX_BACKGROUND_LENGTH: usize = 60_000;
/// The most of the parser's doubts that are shown.
const MAX_DOUBTS: usize = 100;
/// Why a claim is no issue.
const NOT_IN_THE_PLAN: &str = "what it quotes is not in the plan";

/// The model's reply.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct CriticReply {
    issues: Vec<ReportedIssue>,
}

/// One issue in the reply. The evidence comes first.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct ReportedIssue {
    line: u32,
    quote: String,
    description: String,
    #[schemars(schema_with = "graded_area_schema")]
    category: Area,
    #[schemars(schema_with = "keyword_schema::<Priority>")]
    priority: Priority,
}

/// A plan, and all that a model is told about it.
pub(super) struct ModelReview<'a> {
    pub plan: &'a Plan,
    pub sections: &'a SectionIndex<'a>,
    pub redactor: &'a Redactor,
    /// What the rules have found.
    pub parsed: &'a [Issue],
    /// Parsed facts that the wording leaves in doubt, each with the index of its step.
    pub doubts: &'a [(usize, String)],
    /// What the rules could not check.
    pub gaps: &'a [Gap],
    /// What a model said of the plan before.
    pub earlier: &'a [&'a TrackedFinding],
    /// Those of its issues that silence must not close.
    pub unrevised: &'a [Claim],
}

/// What a model has made of the parts that it was asked about.
#[derive(Default)]
pub(super) struct Opinion<'a> {
    pub issues: Vec<Issue>,
    /// The parts on which it gave a verdict.
    pub judged: Vec<&'a Part>,
    pub warnings: Vec<String>,
    /// Why it gave none on the others.
    pub failure: Option<String>,
}

impl ModelReview<'_> {
    /// Asks about `parts`, in several requests if they are too long for one.
    pub fn run<'p>(&self, session: &mut Session<'_>, parts: Vec<&'p Part>) -> Opinion<'p> {
        let opinions = split_on_overflow(parts, |parts| match self.ask(session, parts) {
            // An unusable reply gets one more try, whose failure is final even if it is an overflow.
            Err(Failure::Request(_) | Failure::Empty) => Ok(self.ask(session, parts).unwrap_or_else(Opinion::failed)),
            result => result,
        });
        let mut all = Opinion::default();
        for opinion in opinions {
            all.append(opinion.unwrap_or_else(Opinion::failed));
        }
        all
    }

    /// Asks about `parts` in one conversation.
    fn ask<'p>(&self, session: &mut Session<'_>, parts: &[&'p Part]) -> Result<Opinion<'p>, Failure> {
        let is_asked = |claim: &&Claim| parts.iter().any(|part| part.lines.contains(&claim.line));
        let standing: Vec<_> = self.unrevised.iter().filter(is_asked).cloned().collect();
        let problem = |claim: &Claim, _: &[Claim]| self.issue(claim, parts).is_none().then(|| NOT_IN_THE_PLAN.into());
        let is_verdict = |reply: &Reply| self.read(reply, parts).failure.is_none();
        let background = self.background(parts);
        let question = Question {
            standing_claims: &standing,
            cache_rule: CacheRule::Verdict(&is_verdict),
            ..Question::new(INSTRUCTIONS, &background, Schema::of::<CriticReply>(), &problem)
        };
        let reply = session.ask(&question, &mut Conversation::new(self.parts_to_judge(parts)))?;
        Ok(self.read(&reply, parts))
    }

    /// The prompt's preamble: the list of steps, and the text outside them unless that is among `parts`.
    fn background(&self, parts: &[&Part]) -> String {
        let mut outside = Vec::new();
        if parts.iter().all(|asked| asked.step.is_some()) {
            let lines = self.sections.parts.iter().filter(|part| part.step.is_none()).flat_map(|part| &part.lines);
            outside.extend(lines.map(|&line| self.plan.text.line(line)));
        }
        let outside = text::clip(&outside.join("\n"), MAX_BACKGROUND_LENGTH).into_owned();
        let outline = self.plan.work_steps().map(|step| format!("{}: {}", step.name, step.title));
        self.format_note()
            + &self.block("The plan outside its steps", [outside])
            + &self.block("All its steps", outline)
    }

    /// What the model is told of a format that asks less than the instructions do.
    fn format_note(&self) -> String {
        if self.plan.is_tugplan() {
            return String::new();
        }
        format!(
            "# Its format\n\nThis plan's format is `{}`. Ask of it only what that format asks: a step needs no tests, \
             rollback or exit criteria of its own, and the build has to pass only where the plan commits. A ticked step \
             is in the repository already.\n\n",
            self.plan.format.word()
        )
    }

    /// The numbered lines of `parts`, and what is known about them already.
    fn parts_to_judge(&self, parts: &[&Part]) -> String {
        let mut lines: Vec<_> = parts.iter().flat_map(|part| part.lines.iter().copied()).collect();
        lines.sort_unstable();
        let parsed = self.parsed.iter().filter(|issue| lines.binary_search(&issue.line).is_ok());
        let doubts = self.doubts.iter().filter(|(step, _)| parts.iter().any(|part| part.step == Some(*step)));
        let earlier = self.earlier.iter().filter(|it| self.sections.part_of(it).is_some_and(|own| own.is_among(parts)));
        [
            self.block("To judge", lines.iter().map(|&line| format!("{line:>4}  {}", self.plan.text.line(line)))),
            self.block("Found by the parser", parsed.map(|issue| format!("line {}: {}", issue.line, issue.message))),
            self.block("Parsed facts for you to weigh", doubts.take(MAX_DOUBTS).map(|(_, doubt)| doubt.clone())),
            self.block("Not checked by the parser, and so left to you", self.gaps.iter().map(|gap| gap.reason.clone())),
            self.block(
                "Said of an earlier version; raise again what still holds, in the same words",
                earlier.map(|finding| finding.message.clone()),
            ),
        ]
        .concat()
    }

    /// A heading and its lines, masked and fenced. Empty if there is no text.
    fn block(&self, title: &str, lines: impl IntoIterator<Item = String>) -> String {
        let text = lines.into_iter().collect::<Vec<_>>().join("\n");
        if text.is_empty() {
            return text;
        }
        format!("# {title}\n\n{}\n\n", text::fenced("data", &self.redactor.mask(&text)))
    }

    /// Turns a reply into issues. One that would hold the plan back is never dropped: if its quote is not found, there
    /// is no verdict.
    fn read<'p>(&self, reply: &Reply, parts: &[&'p Part]) -> Opinion<'p> {
        let mut opinion =
            Opinion { warnings: reply.notes.clone(), failure: reply.flaw.map(Flaw::reason), ..Opinion::default() };
        for claim in &reply.claims {
            let priority = priority(claim);
            let message = claim.short_message();
            match self.issue(claim, parts) {
                Some(issue) => {
                    if Priority::from_word(&claim.severity).is_none() {
                        let given = text::code(&text::clip(&claim.severity, 40));
                        opinion.warnings.push(format!("the model's priority {given} is taken as {}", priority.word()));
                    }
                    opinion.issues.push(issue);
                }
                None if priority <= Priority::High => {
                    let reason = format!("The model raised {message}, but {NOT_IN_THE_PLAN}. {RETRY}");
                    opinion.failure.get_or_insert(reason);
                }
                None => opinion.warnings.push(format!("dropped the model's issue {message}: {NOT_IN_THE_PLAN}")),
            }
        }
        if opinion.failure.is_none() {
            opinion.judged = parts.to_vec();
        }
        opinion
    }

    /// The issue for a claim. `None` where its quote is nowhere. The parts that were `asked` about are searched first.
    fn issue(&self, claim: &Claim, asked: &[&Part]) -> Option<Issue> {
        let document = Document {
            text: &self.plan.text,
            asked: &lines_of(asked.iter().copied()),
            all: &lines_of(self.sections.parts.iter()),
            normalize: |line| collapse_whitespace(&unticked(line)),
        };
        let (part, line) = in_document(claim, &document)?;
        let area = Area::from_word(&claim.category.replace([' ', '-'], "_")).filter(|area| *area != Area::Skeleton);
        let message = Some(collapse_whitespace(&claim.message)).filter(|message| !message.is_empty());
        let message = text::clip(message.as_deref().unwrap_or("no description was given"), 1000).into_owned();
        Some(Issue {
            judged_in: Some(part.anchor.clone()),
            read_as: self.sections.hash_at(self.plan, line),
            ..Issue::new(priority(claim), area.unwrap_or(Area::Implementability), line, message)
        })
    }
}

impl Opinion<'_> {
    /// The opinion on parts for which there is no reply.
    fn failed(failure: Failure) -> Self {
        Self { failure: Some(failure.reason()), ..Self::default() }
    }

    /// Adds the opinion on further parts. The first failure is the one that is reported.
    fn append(&mut self, other: Self) {
        self.issues.extend(other.issues);
        self.judged.extend(other.judged);
        self.warnings.extend(other.warnings);
        self.failure = self.failure.take().or(other.failure);
    }
}

/// Each line of the parts, with its part.
fn lines_of<'p>(parts: impl Iterator<Item = &'p Part>) -> Vec<(&'p Part, u32)> {
    parts.flat_map(|part| part.lines.iter().map(move |&line| (part, line))).collect()
}

/// A claim's priority. A word that is missing or unknown counts as HIGH, which a person can still accept.
fn priority(claim: &Claim) -> Priority {
    Priority::from_word(&claim.severity).unwrap_or(match claim.named_severity() {
        Some(Severity::High) | None => Priority::High,
        Some(Severity::Medium) => Priority::Medium,
        Some(Severity::Low) => Priority::Low,
    })
}

/// The schema of an area that a model may name, which the skeleton is not.
fn graded_area_schema(_: &mut SchemaGenerator) -> schemars::Schema {
    json_schema!({ "type": "string", "enum": Area::GRADED.map(Area::word) })
}
