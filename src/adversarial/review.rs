//! What the reviewer has said in a round. A word that is missing or unknown counts as the most severe that it could be.

use serde_json::Value;

use crate::agent::reply::{self, Claim, Flaw, Form, Reply};
use crate::domain::{Category, FindingId, Keyword, Severity, TrackedFinding};
use crate::model::{Failure, RETRY};
use crate::text::{self, static_regex};

/// The reviewer's replies of one round, sorted.
#[derive(Default)]
pub(super) struct Review {
    pub claims: Vec<Claim>,
    /// The earlier findings that it calls wrong, each with its reason.
    pub withdrawn: Vec<(FindingId, String)>,
    pub fixed: Vec<FindingId>,
    /// The earlier findings that it says are still there, without raising them again.
    pub upheld: Vec<FindingId>,
    pub questions: Vec<String>,
    pub summary: String,
    pub warnings: Vec<String>,
    /// Why a part of the change has no verdict. The claims count all the same.
    pub failure: Option<Failure>,
}

impl Review {
    /// Sorts one reply. `earlier` are the ledger's findings.
    pub fn of(reply: Reply, earlier: &[TrackedFinding]) -> Self {
        let ids = |key| reply.retracted(key).into_iter().filter_map(|(id, reason)| Some((id.parse().ok()?, reason)));
        let words = |item: &&Value| item.as_str().or(item["question"].as_str()).map(|text| text.trim().to_owned());
        let texts =
            |key| reply.listed(key).iter().filter_map(words).filter(|text| !text.is_empty()).collect::<Vec<_>>();
        let mut review = Self {
            withdrawn: ids("withdrawn").collect(),
            fixed: ids("fixed").map(|(id, _)| id).collect(),
            upheld: earlier.iter().filter_map(|it| it.id).filter(|id| reply.upholds(&id.to_string())).collect(),
            questions: texts("questions"),
            summary: texts("summary").join(" "),
            warnings: reply.notes.clone(),
            failure: why_no_verdict(&reply).map(Failure::Request),
            claims: Vec::new(),
        };
        if reply.listed("withdrawn").len() + reply.listed("fixed").len() > review.withdrawn.len() + review.fixed.len() {
            review.warnings.push("the reviewer lets go of a finding unclearly, or not by its ID; it stays".into());
        }

        let approves = matches!(reply.flaw, Some(Flaw::Prose { approves: true, .. }));
        review.claims = reply.claims.into_iter().filter(|claim| !is_unreadable(claim)).collect();
        let in_prose = review.claims.iter().filter(|claim| claim.form == Form::Prose).count();
        if in_prose > 0 || approves {
            let count = text::count(in_prose, "finding");
            review.warnings.push(format!("the reviewer replied in prose, not JSON; {count} read from it"));
        }
        for claim in &mut review.claims {
            if claim.form == Form::Json {
                review.warnings.extend(unknown_word_warnings(claim));
            } else if approves && !claim.alleges_fault() && claim.severity.is_empty() {
                claim.severity = Severity::Medium.word().into();
            }
        }
        review
    }

    /// The review of a part for which there is no reply.
    pub fn failed(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }

    /// Takes back its word that these findings are fixed or wrong, as it has not been shown their code.
    pub fn leave_open(&mut self, ids: &[FindingId]) {
        self.withdrawn.retain(|(id, _)| !ids.contains(id));
        self.fixed.retain(|id| !ids.contains(id));
    }

    /// Adds the review of another part of the change.
    pub fn append(&mut self, other: Self) {
        self.claims.extend(other.claims);
        self.withdrawn.extend(other.withdrawn);
        self.fixed.extend(other.fixed);
        self.upheld.extend(other.upheld);
        self.questions.extend(other.questions);
        self.summary = format!("{} {}", self.summary, other.summary).trim().to_owned();
        self.warnings.extend(other.warnings);
        self.failure = self.failure.take().or(other.failure);
    }
}

/// Why a reply is no verdict. Prose is one if it approves, or says where each fault is.
pub(super) fn why_no_verdict(reply: &Reply) -> Option<String> {
    let unreadable = reply.claims.iter().find(|claim| is_unreadable(claim));
    match (reply.flaw, unreadable) {
        (Some(Flaw::Prose { approves, rejects }), None) => {
            let has_finding = reply.claims.iter().any(|claim| !rejects || !reply::plays_down(&claim.message));
            let start = text::code(&text::clip(&text::collapse_whitespace(reply.text()), 200));
            let reason = format!("The reviewer's reply is prose with neither findings nor approval: {start}. {RETRY}");
            (!approves && !has_finding).then_some(reason)
        }
        (Some(Flaw::Prose { .. }) | None, Some(claim)) => {
            Some(format!("The reviewer speaks of a fault, but not of where it is: {}. {RETRY}", claim.short_message()))
        }
        (flaw, _) => flaw.map(Flaw::reason),
    }
}

/// A claim's category. An unknown word is taken as security, unless the claim is mild or about maintainability.
pub(super) fn category(claim: &Claim) -> Category {
    let is_mild = claim.named_severity().is_some_and(|severity| severity != Severity::High);
    static_regex!(
        MAINTAINABILITY,
        r"(?i)^\W*(?:test(?:s|ing|ability)?|(?:test[ _-])?coverage|design|architecture|complexity)\W*$"
    );
    let is_maintainability =
        MAINTAINABILITY.is_match(&claim.category) && reply::category_in(&claim.message) != Some(Category::Security);
    let fallback = if is_mild || is_maintainability { Category::Correctness } else { Category::Security };
    reply::category_in(&claim.category).unwrap_or(fallback)
}

/// A claim's severity. An unknown word is taken as high, if the category can block.
pub(super) fn severity(claim: &Claim) -> Severity {
    let can_block = category(claim) <= Category::Correctness;
    claim.named_severity().unwrap_or(if can_block { Severity::High } else { Severity::Medium })
}

/// Whether a claim is of high severity, in a category that can block.
pub(super) fn counts_towards_threshold(claim: &Claim) -> bool {
    severity(claim) == Severity::High && category(claim) <= Category::Correctness
}

/// A claim's reproduction script, without a fence round it. One of nothing but comments is none: it would pass, and
/// show nothing.
pub(super) fn script(claim: &Claim) -> Option<String> {
    let does_something = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    Some(reply::unfenced(&claim.repro).trim().to_owned()).filter(|script| script.lines().any(does_something))
}

/// Whether a claim is broken JSON, or prose that names no file.
fn is_unreadable(claim: &Claim) -> bool {
    claim.form == Form::Broken || (claim.form == Form::Prose && claim.path.is_empty())
}

/// A warning for a category or a severity that is not one of the words that were asked for.
fn unknown_word_warnings(claim: &Claim) -> Vec<String> {
    let fields =
        [("category", &claim.category, category(claim).word()), ("severity", &claim.severity, severity(claim).word())];
    let mut warnings = Vec::new();
    for (field, given, taken) in fields {
        if !given.trim().eq_ignore_ascii_case(taken) {
            warnings
                .push(format!("the reviewer's {field} {} is taken as `{taken}`", text::code(&text::clip(given, 40))));
        }
    }
    warnings
}
