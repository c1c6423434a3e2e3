//! What a gate's status says of the run that set it. It is the fragment of the status's link, where nobody reads it.
//!
//! `#tiercel1.RUN.SUBJECT.WORKFLOW.TIER.FAIL-ON.RULES.SWITCHES.STAGE`, then the result, what it was merged
//! with and when, then the voucher.

use crate::change::Oid;
use crate::domain::{Keyword, KindTags, ReviewInputs, Tag};

/// With the version of the format. A stamp of another version counts as none.
pub(super) const START: &str = "#tiercel1.";

#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub run: Tag,
    /// The pull request's number, `-` and a hash of its base branch; or a hash for a commit that is reviewed by itself.
    pub subject: Tag,
    pub reviewer: Reviewer,
    pub progress: Progress,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reviewer {
    /// None for a review that a comment has asked for.
    pub workflow: Option<Tag>,
    pub inputs: ReviewInputs,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Running,
    /// It ended without a result.
    Failed,
    Reviewed(Reviewed),
    /// It has no result of its own: it obeyed a comment, or passed on another run's verdict.
    Relayed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reviewed {
    pub ending: Ending,
    pub result: Tag,
    /// The base branch's commit that was merged into the checkout.
    pub merged_with: Option<Oid>,
    /// When the checks began, which for another job's results is before this run did.
    pub began: i64,
    pub voucher: Option<Voucher>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It passed with nothing waived.
    Clean,
    Waived,
    Shut,
}

/// What a clean review was made under.
#[derive(Clone, Debug, PartialEq)]
pub struct Voucher {
    pub merge_base: Tag,
    pub kinds: KindTags,
}

impl Keyword for Ending {
    const WORDS: &'static [(&'static str, Self)] =
        &[("clean", Self::Clean), ("waived", Self::Waived), ("shut", Self::Shut)];
}

impl Reviewer {
    pub fn tag(&self) -> Tag {
        Tag::of(&self.fields())
    }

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

impl Stamp {
    /// Whether it is of the same pull request as `subject`, against another base.
    pub fn is_for_another_base_of(&self, subject: &Tag) -> bool {
        let [own, other] = [&self.subject, subject].map(|subject| subject.0.split_once('-'));
        own.zip(other).is_some_and(|(own, other)| own.0 == other.0 && own.1 != other.1)
    }

    pub(super) fn encode(&self) -> String {
        let (base, time);
        let mut fields = vec![self.run.0.as_str(), &self.subject.0];
        fields.extend(self.reviewer.fields());
        match &self.progress {
            Progress::Running => fields.push("running"),
            Progress::Failed => fields.push("failed"),
            Progress::Relayed => fields.push("relayed"),
            Progress::Reviewed(Reviewed { ending, result, merged_with, began, voucher }) => {
                time = began.to_string();
                base = merged_with.map(|commit| commit.to_string()).unwrap_or_default();
                fields.extend([ending.word(), &result.0, &base, &time]);
                if let Some(Voucher { merge_base, kinds }) = voucher {
                    let tags = [merge_base, &kinds.commands, &kinds.judgments, &kinds.pull_request_rules];
                    fields.extend(tags.map(|tag| tag.0.as_str()));
                }
            }
        }
        format!("{START}{}", fields.join("."))
    }

    pub(super) fn decode(link: &str) -> Option<Self> {
        let fields: Vec<_> = link.split_once(START)?.1.split('.').collect();
        let [run, subject, workflow, tier, fail_on, rules, switches, progress @ ..] = fields.as_slice() else {
            return None;
        };
        let tag = |text: &str| Tag(text.into());
        let optional = |text: &str| (!text.is_empty()).then(|| tag(text));
        let progress = match progress {
            ["running"] => Progress::Running,
            ["failed"] => Progress::Failed,
            ["relayed"] => Progress::Relayed,
            [ending, result, base, time, voucher @ ..] => {
                let voucher = <[&str; 4]>::try_from(voucher).ok().map(|tags| {
                    let [merge_base, commands, judgments, pull_request_rules] = tags.map(tag);
                    Voucher { merge_base, kinds: KindTags { commands, judgments, pull_request_rules } }
                });
                let (ending, merged_with, began) = (Ending::from_word(ending)?, base.parse().ok(), time.parse().ok()?);
                Progress::Reviewed(Reviewed { ending, result: tag(result), merged_with, began, voucher })
            }
            _ => return None,
        };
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

fn text_of(tag: &Option<Tag>) -> &str {
    tag.as_ref().map_or("", |tag| &tag.0)
}
