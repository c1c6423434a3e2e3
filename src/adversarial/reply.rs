//! What the reviewer has said in a round. A word that is missing or unknown counts as the gravest that it could be.

use serde_json::Value;

use crate::domain::{Category, FindingId, Keyword, Severity, TrackedFinding};
use crate::model::Failure;
use crate::model::reply::{self, Claim, Flaw, Form, RETRY, Reply};
use crate::text::{self, static_regex};

#[derive(Default)]
pub(super) struct Review {
    pub claims: Vec<Claim>,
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
    /// `earlier` are the ledger's findings.
    pub fn of(reply: Reply, earlier: &[TrackedFinding]) -> Self {
        let ids = |key| reply.retracted(key).into_iter().filter_map(|(id, reason)| Some((id.parse().ok()?, reason)));
        let words = |item: &&Value| item.as_str().or(item["question"].as_str()).map(|text| text.trim().to_owned());
        let texts = |key| reply.all(key).iter().filter_map(words).filter(|text| !text.is_empty()).collect::<Vec<_>>();
        let mut review = Self {
            withdrawn: ids("withdrawn").collect(),
            fixed: ids("fixed").map(|(id, _)| id).collect(),
            upheld: earlier.iter().filter_map(|it| it.id).filter(|id| reply.upholds(&id.to_string())).collect(),
            questions: texts("questions"),
            summary: texts("summary").join(" "),
            warnings: reply.notes.clone(),
            failure: shortfall(&reply).map(Failure::Question),
            claims: Vec::new(),
        };
        if reply.all("withdrawn").len() + reply.all("fixed").len() > review.withdrawn.len() + review.fixed.len() {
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
                review.warnings.extend(oddities(claim));
            } else if approves && !claim.alleges_fault() && claim.severity.is_empty() {
                claim.severity = Severity::Medium.word().into();
            }
        }
        review
    }

    pub fn failed(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }

    /// Adds the review of another part of the change.
    pub fn absorb(&mut self, other: Self) {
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
pub(super) fn shortfall(reply: &Reply) -> Option<String> {
    let unreadable = reply.claims.iter().find(|claim| is_unreadable(claim));
    match (reply.flaw, unreadable) {
        (Some(Flaw::Prose { approves, rejects }), None) => {
            let has_finding = reply.claims.iter().any(|claim| !rejects || !reply::plays_down(&claim.message));
            let start = text::code(&text::clip(&text::squeeze(reply.text()), 200));
            let reason = format!("The reviewer's reply is prose with neither findings nor approval: {start}. {RETRY}");
            (!approves && !has_finding).then_some(reason)
        }
        (Some(Flaw::Prose { .. }) | None, Some(claim)) => {
            Some(format!("The reviewer speaks of a fault, but not of where it is: {}. {RETRY}", claim.gist()))
        }
        (flaw, _) => flaw.map(Flaw::reason),
    }
}

pub(super) fn category(claim: &Claim) -> Category {
    let is_mild = claim.named_severity().is_some_and(|severity| severity != Severity::High);
    static_regex!(
        UPKEEP,
        r"(?i)^\W*(?:test(?:s|ing|ability)?|(?:test[ _-])?coverage|design|architecture|complexity)\W*$"
    );
    let is_upkeep = UPKEEP.is_match(&claim.category) && reply::category_in(&claim.message) != Some(Category::Security);
    let in_doubt = if is_mild || is_upkeep { Category::Correctness } else { Category::Security };
    reply::category_in(&claim.category).unwrap_or(in_doubt)
}

pub(super) fn severity(claim: &Claim) -> Severity {
    let can_block = category(claim) <= Category::Correctness;
    claim.named_severity().unwrap_or(if can_block { Severity::High } else { Severity::Medium })
}

/// Whether it would count towards a threshold.
pub(super) fn is_grave(claim: &Claim) -> bool {
    severity(claim) == Severity::High && category(claim) <= Category::Correctness
}

/// Without the fence that a model may put round it. One of nothing but comments would pass, and show nothing.
pub(super) fn script(claim: &Claim) -> Option<String> {
    let does_something = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    Some(reply::unfenced(&claim.repro).trim().to_owned()).filter(|script| script.lines().any(does_something))
}

fn is_unreadable(claim: &Claim) -> bool {
    claim.form == Form::Broken || (claim.form == Form::Prose && claim.path.is_empty())
}

fn oddities(claim: &Claim) -> Vec<String> {
    let odd = |(what, given, taken): (&str, &String, &str)| {
        let warning = format!("the reviewer's {what} {} is taken as `{taken}`", text::code(&text::clip(given, 40)));
        (!given.trim().eq_ignore_ascii_case(taken)).then_some(warning)
    };
    let words =
        [("category", &claim.category, category(claim).word()), ("severity", &claim.severity, severity(claim).word())];
    words.into_iter().filter_map(odd).collect()
}
