//! What a gate's status says of the run that set it. It is the fragment of the status's link, where nobody reads it.
//!
//! `#tiercel1.RUN.SUBJECT.WORKFLOW.TIER.FAIL-ON.RULES.SWITCHES.STAGE`, then the result, what it was merged
//! with and when, then the basis of a clean pass, then `r-` and a hash of any commands with `reuse: true`.

use super::pull_request::PullRequest;
use crate::change::Oid;
use crate::domain::{Basis, Keyword, KindTags, ReviewInputs, Tag};

/// What a stamp starts with, which holds the format's version. A stamp of another version counts as none.
pub(super) const PREFIX: &str = "#tiercel1.";

/// What the field for marked commands starts with.
const MARKED_COMMANDS: &str = "r-";

/// Which run set a status, for what, and how far it had got.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    /// The run's ID.
    pub run: Tag,
    /// The pull request's number, `-` and a hash of its base branch; or a hash for a commit that is reviewed by itself.
    pub subject: Tag,
    pub reviewer: Reviewer,
    pub progress: Progress,
}

/// The workflow and inputs of a review. Runs with the same reviewer look for the same things.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reviewer {
    /// None for a review that a comment has asked for.
    pub workflow: Option<Tag>,
    pub inputs: ReviewInputs,
}

/// How far a run had got when it set a status.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Running,
    /// It ended without a result.
    Failed,
    Reviewed(ReviewResult),
    /// It has no result of its own: it applied a comment's commands, or passed on another run's verdict.
    Relayed,
}

/// What a stamp keeps of a finished review.
#[derive(Clone, Debug, PartialEq)]
pub struct ReviewResult {
    pub ending: Ending,
    /// A hash of what it found.
    pub tag: Tag,
    /// The base branch's commit that was merged into the checkout.
    pub merged_with: Option<Oid>,
    /// When the checks began, which for another job's results is before this run did.
    pub began: i64,
    /// Set only for a clean pass.
    pub pass_basis: Option<PassBasis>,
    /// What [`marked_commands`] makes of its basis.
    pub marked_commands: Option<Tag>,
}

/// Whether a review passed, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It passed with nothing waived.
    Clean,
    /// It passed by a justification or an override.
    Waived,
    NotPassed,
}

/// What a clean review was made under, so that a later one can tell whether the pass holds for it.
#[derive(Clone, Debug, PartialEq)]
pub struct PassBasis {
    pub merge_base: Tag,
    pub kinds: KindTags,
    pub adversarial: AdversarialPart,
}

/// What became of a clean pass's adversarial review.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AdversarialPart {
    /// It passed if an input asked for one. The stamp then has no field for it.
    #[default]
    AsTheInputsSay,
    Passed,
    /// The change was trivial under the settings of the time.
    Skipped,
}

impl Keyword for AdversarialPart {
    const WORDS: &'static [(&'static str, Self)] =
        &[("", Self::AsTheInputsSay), ("a", Self::Passed), ("s", Self::Skipped)];
}

impl Keyword for Ending {
    const WORDS: &'static [(&'static str, Self)] =
        &[("clean", Self::Clean), ("waived", Self::Waived), ("shut", Self::NotPassed)];
}

impl Reviewer {
    /// The hash by which a ledger knows this reviewer.
    pub fn tag(&self) -> Tag {
        Tag::of(&self.fields())
    }

    /// Its fields in a stamp, in order.
    fn fields(&self) -> [&str; 5] {
        let ReviewInputs { tier, fail_on, rules, adversarial, prove } = &self.inputs;
        let switches = ["", "a", "p", "ap"][usize::from(*adversarial) + 2 * usize::from(*prove)];
        [
            text_of(&self.workflow),
            tier.map_or("", Keyword::word),
            fail_on.map_or("", Keyword::word),
            text_of(rules),
            switches,
        ]
    }
}

/// The subject of a pull request's runs: its number and its base branch.
pub fn subject_of(pull: &PullRequest) -> Tag {
    Tag(format!("{}-{}", pull.number, Tag::of(&[&pull.base_branch]).0))
}

/// What a stamp keeps of a review's marked commands. It is hashed again, since a fork's run may have made it up.
pub fn marked_commands(basis: &Basis) -> Option<Tag> {
    basis.marked_commands.as_ref().map(|tag| Tag::of(&[&tag.0]))
}

impl Stamp {
    /// A stamp with a new run ID. That comes from the time, since one job may apply a comment and then review.
    pub fn for_new_run(subject: Tag, reviewer: Reviewer, progress: Progress) -> Self {
        let now = jiff::Timestamp::now().as_nanosecond();
        Self { run: Tag::of(&[&now.to_string(), &std::process::id().to_string()]), subject, reviewer, progress }
    }

    /// The same run's stamp for a status that is not its own result.
    pub fn relayed(&self) -> Self {
        Self { progress: Progress::Relayed, ..self.clone() }
    }

    /// The run's result, if it has finished a review.
    pub fn result(&self) -> Option<&ReviewResult> {
        match &self.progress {
            Progress::Reviewed(result) => Some(result),
            _ => None,
        }
    }

    /// Whether it is of the same pull request as `subject`, against another base.
    pub fn is_for_another_base_of(&self, subject: &Tag) -> bool {
        match (self.subject.0.split_once('-'), subject.0.split_once('-')) {
            (Some((number, base)), Some((other_number, other_base))) => number == other_number && base != other_base,
            _ => false,
        }
    }

    /// The stamp as the fragment of a link.
    pub(super) fn encode(&self) -> String {
        let reviewer = self.reviewer.fields().join(".");
        format!("{PREFIX}{}.{}.{reviewer}.{}", self.run.0, self.subject.0, self.progress.encode())
    }

    /// Reads the stamp in a status's link, if it has one of this version.
    pub(super) fn decode(link: &str) -> Option<Self> {
        let fields: Vec<_> = link.split_once(PREFIX)?.1.split('.').collect();
        let [run, subject, workflow, tier, fail_on, rules, switches, progress @ ..] = fields.as_slice() else {
            return None;
        };
        let optional = |text: &str| (!text.is_empty()).then(|| tag(text));
        let progress = Progress::decode(progress)?;
        let inputs = ReviewInputs {
            tier: Keyword::from_word(tier),
            fail_on: Keyword::from_word(fail_on),
            rules: optional(rules),
            adversarial: switches.contains('a'),
            prove: switches.contains('p'),
        };
        let reviewer = Reviewer { workflow: optional(workflow), inputs };
        Some(Self { run: tag(run), subject: tag(subject), reviewer, progress })
    }
}

impl Progress {
    /// The stamp's fields from the stage on, joined by dots.
    fn encode(&self) -> String {
        let review = match self {
            Self::Running => return "running".into(),
            Self::Failed => return "failed".into(),
            Self::Relayed => return "relayed".into(),
            Self::Reviewed(review) => review,
        };
        let merged_with = review.merged_with.map(|commit| commit.to_string()).unwrap_or_default();
        let began = review.began.to_string();
        let mut fields = vec![review.ending.word(), &review.tag.0, &merged_with, &began];
        if let Some(PassBasis { merge_base, kinds, adversarial }) = &review.pass_basis {
            let tags = [merge_base, &kinds.commands, &kinds.judgments, &kinds.pull_request_rules];
            fields.extend(tags.map(|tag| tag.0.as_str()));
            fields.extend(Some(adversarial.word()).filter(|word| !word.is_empty()));
        }
        let marked_commands = review.marked_commands.as_ref().map(|tag| format!("{MARKED_COMMANDS}{}", tag.0));
        fields.extend(marked_commands.as_deref());
        fields.join(".")
    }

    /// Reads the stamp's fields from the stage on.
    fn decode(fields: &[&str]) -> Option<Self> {
        match fields {
            ["running"] => Some(Self::Running),
            ["failed"] => Some(Self::Failed),
            ["relayed"] => Some(Self::Relayed),
            [ending, result, merged_with, began, rest @ ..] => {
                let adversarial = rest.get(4).and_then(|word| Keyword::from_word(word)).unwrap_or_default();
                let pass_basis = rest.first_chunk::<4>().map(|tags| {
                    let [merge_base, commands, judgments, pull_request_rules] = tags.map(tag);
                    PassBasis { merge_base, kinds: KindTags { commands, judgments, pull_request_rules }, adversarial }
                });
                Some(Self::Reviewed(ReviewResult {
                    ending: Ending::from_word(ending)?,
                    tag: tag(result),
                    merged_with: merged_with.parse().ok(),
                    began: began.parse().ok()?,
                    pass_basis,
                    marked_commands: rest.last().and_then(|field| field.strip_prefix(MARKED_COMMANDS)).map(tag),
                }))
            }
            _ => None,
        }
    }
}

/// The tag that a field spells.
fn tag(field: &str) -> Tag {
    Tag(field.into())
}

/// The field for an optional tag: empty if there is none.
fn text_of(tag: &Option<Tag>) -> &str {
    tag.as_ref().map_or("", |tag| &tag.0)
}
