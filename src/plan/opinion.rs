//! Has a model read the steps that have changed since it last did.

use std::ops::Range;

use super::document::Plan;
use super::place::Places;
use super::{Issue, unticked};
use crate::domain::{Area, Fingerprint, Keyword, Limits, Priority, Severity, TrackedFinding, Transcript};
use crate::evaluate::{RepoTools, Research};
use crate::model::reply::{Claim, Flaw, RETRY, Reply};
use crate::model::structured::{integer, list_of, one_of, string};
use crate::model::{Failure, Model};
use crate::redact::Redactor;
use crate::text::{self, squeeze, static_regex};

const LONGEST_BACKGROUND: usize = 60_000;
const NOT_IN_THE_PLAN: &str = "what it quotes is not in the plan";

/// A step, or all the text outside the steps, whose anchor is empty.
pub(super) struct Part {
    pub anchor: String,
    pub step: Option<usize>,
    pub lines: Vec<u32>,
    pub hash: Fingerprint,
}

/// The lines under each heading of a part, and their hash.
pub(super) fn sections<'a>(plan: &'a Plan, part: &'a Part) -> impl Iterator<Item = (&'a [u32], Fingerprint)> {
    part.lines.chunk_by(|_, next| !plan.text.line(*next).starts_with('#')).map(|lines| (lines, hash(plan, lines)))
}

fn hash(plan: &Plan, lines: &[u32]) -> Fingerprint {
    // The metadata holds the date, which changes with every edit.
    let telling = lines.iter().filter(|line| plan.metadata.iter().all(|row| row.line != **line));
    let text = squeeze(&unticked(&telling.map(|&line| plan.text.line(line)).collect::<Vec<_>>().join("\n")));
    Fingerprint::of(&[&text])
}

pub(super) fn parts(plan: &Plan) -> Vec<Part> {
    let part =
        |anchor: &str, step, lines: Vec<u32>| Part { anchor: anchor.into(), step, hash: hash(plan, &lines), lines };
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
    pub places: &'a Places<'a>,
    pub model: &'a Model,
    pub library: &'a RepoTools<'run>,
    pub limits: &'a Limits,
    pub redactor: &'a Redactor,
    pub parsed: &'a [Issue],
    pub doubts: &'a [(usize, String)],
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

impl Consultation<'_, '_> {
    pub fn ask<'p>(&self, parts: &[&'p Part]) -> Opinion<'p> {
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
        let is_asked = |claim: &&Claim| parts.iter().any(|part| part.lines.contains(&claim.line));
        let research = Research {
            standing: &self.unrevised.iter().filter(is_asked).cloned().collect::<Vec<_>>(),
            library,
            model,
            redactor: self.redactor,
            limits,
            instructions: include_str!("instructions.md"),
            fields: &[("issues", &issues)],
            objection: &|claim, _| self.issue(claim, parts).is_none().then(|| NOT_IN_THE_PLAN.into()),
        };
        let (background, question) = (self.background(parts), self.question(parts));
        let is_verdict = |reply: &Reply| self.read(reply, parts).failure.is_none();
        let attempt = || research.ask(&background, question.clone(), &mut Transcript::default(), is_verdict);
        let reply = match attempt() {
            Err(Failure::TooLong(_)) if parts.len() > 1 => {
                let (first, second) = parts.split_at(parts.len() / 2);
                return self.ask(first).and(self.ask(second));
            }
            Err(Failure::Question(_) | Failure::Empty) => attempt(),
            reply => reply,
        };
        match reply {
            Ok(reply) => self.read(&reply, parts),
            Err(failure) => Opinion { failure: Some(failure.reason()), ..Opinion::default() },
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
        let is_asked = |finding: &&&TrackedFinding| {
            self.places.part_of(finding).is_some_and(|own| parts.iter().any(|part| part.anchor == own.anchor))
        };
        [
            self.section("To judge", lines.iter().map(|&line| format!("{line:>4}  {}", self.plan.text.line(line)))),
            self.section("Found by the parser", parsed.map(|issue| format!("line {}: {}", issue.line, issue.message))),
            self.section("Parsed facts for you to weigh", doubts.take(100).map(|(_, doubt)| doubt.clone())),
            self.section(
                "Said of an earlier version; raise again what still holds, in the same words",
                self.earlier.iter().filter(is_asked).map(|finding| finding.message.clone()),
            ),
        ]
        .concat()
    }

    /// An issue that would hold the plan back is never dropped: if it cannot be placed, there is no verdict.
    fn read<'p>(&self, reply: &Reply, parts: &[&'p Part]) -> Opinion<'p> {
        let mut opinion =
            Opinion { warnings: reply.notes.clone(), failure: reply.flaw.map(Flaw::reason), ..Opinion::default() };
        for claim in &reply.claims {
            let (priority, gist) = (priority(claim), claim.gist());
            match self.issue(claim, parts) {
                Some(issue) => {
                    if Priority::from_word(&claim.severity).is_none() {
                        let given = text::code(&text::clip(&claim.severity, 40));
                        opinion.warnings.push(format!("the model's priority {given} is taken as {}", priority.word()));
                    }
                    opinion.issues.push(issue);
                }
                None if priority <= Priority::High => {
                    let reason = format!("The model raised {gist}, but {NOT_IN_THE_PLAN}. {RETRY}");
                    opinion.failure.get_or_insert(reason);
                }
                None => opinion.warnings.push(format!("dropped the model's issue {gist}: {NOT_IN_THE_PLAN}")),
            }
        }
        if opinion.failure.is_none() {
            opinion.judged = parts.to_vec();
        }
        opinion
    }

    /// `None` where its quote is nowhere. The parts that were asked about are searched first.
    fn issue(&self, claim: &Claim, asked: &[&Part]) -> Option<Issue> {
        static_regex!(ROW_NUMBER, r"^\s*[0-9]+:?\s+");
        let find = |quote: &str, parts: &[&Part], plain: fn(&str) -> String| {
            let quote = quote.lines().map(plain).find(|line| !line.is_empty())?;
            let lines = parts.iter().flat_map(|part| part.lines.iter().map(|line| (part.anchor.clone(), *line)));
            lines
                .filter(|(_, line)| plain(self.plan.text.line(*line)).contains(&quote))
                .min_by_key(|(_, line)| line.abs_diff(claim.line))
        };
        let (all, quotes): (Vec<_>, _) = (self.all.iter().collect(), claim.quotes());
        let search = |plain: fn(&str) -> String| {
            quotes.iter().find_map(|quote| {
                let bare = ROW_NUMBER.replace(quote, "");
                find(quote, asked, plain).or_else(|| find(&bare, asked, plain)).or_else(|| find(&bare, &all, plain))
            })
        };
        let (part, line) = search(|line| squeeze(&unticked(line))).or_else(|| search(without_marks))?;
        let area = Area::from_word(&claim.category.replace([' ', '-'], "_")).filter(|area| *area != Area::Skeleton);
        let message = Some(squeeze(&claim.message)).filter(|message| !message.is_empty());
        let message = text::clip(message.as_deref().unwrap_or("no description was given"), 1000).into_owned();
        Some(Issue {
            judged_in: Some(part),
            read_as: self.places.hash_at(self.plan, line),
            ..Issue::new(priority(claim), area.unwrap_or(Area::Implementability), line, message)
        })
    }
}

impl Opinion<'_> {
    fn and(mut self, other: Self) -> Self {
        self.issues.extend(other.issues);
        self.judged.extend(other.judged);
        self.warnings.extend(other.warnings);
        Self { failure: self.failure.or(other.failure), ..self }
    }
}

/// A line as it reads once it is rendered.
fn without_marks(line: &str) -> String {
    static_regex!(MARK, r"^\s*(?:[-*+>]|[0-9]+[.)])\s+(?:\[[ xX]\])?|\]\([^)]*\)|\{#[^}]*\}|[*_`~#\[\]\\]");
    squeeze(&MARK.replace_all(line, "").replace('|', " "))
}

/// A word that is missing or unknown counts as HIGH, which a person can still accept.
fn priority(claim: &Claim) -> Priority {
    Priority::from_word(&claim.severity).unwrap_or(match claim.named_severity() {
        Some(Severity::High) | None => Priority::High,
        Some(Severity::Medium) => Priority::Medium,
        Some(Severity::Low) => Priority::Low,
    })
}
