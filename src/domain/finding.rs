use serde::{Deserialize, Serialize};

use super::{Anchor, Assessment, CheckId, Critique, Extent, FindingId, Fingerprint, Keyword, Tier};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    /// Its name in the ledger, if it is in one.
    pub id: Option<FindingId>,
    pub check: CheckId,
    pub tier: Tier,
    /// From the repository root.
    pub path: Option<String>,
    /// Counted from 1, in the reviewed head.
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub message: String,
    /// Text to replace the lines from `line` to `end_line`. The adversarial reviewer's is advice in words.
    pub suggestion: Option<String>,
    pub fingerprint: Fingerprint,
    /// Whether this finding holds the gate shut.
    pub blocking: bool,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolution: Option<Resolution>,
    /// Left from an earlier run, because its check met an error this time.
    #[serde(default)]
    pub stale: bool,
    pub anchor: Anchor,
    /// A hash of what else tells it from another on the same text, such as the numbers in a tool's message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub particulars: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    /// Evidence that is not in the head: a command's output, or removed lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignore: Option<Ignore>,
    #[serde(flatten)]
    pub assessment: Option<Assessment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub critique: Option<Critique>,
}

impl Finding {
    /// An open finding that has no place yet.
    pub fn new(check: CheckId, tier: Tier, message: String, fingerprint: Fingerprint, anchor: Anchor) -> Self {
        Self {
            id: None,
            check,
            tier,
            path: None,
            line: None,
            end_line: None,
            message,
            suggestion: None,
            fingerprint,
            blocking: false,
            status: Status::Open,
            resolution: None,
            stale: false,
            anchor,
            particulars: None,
            extent: None,
            excerpt: None,
            detail: None,
            ignore: None,
            assessment: None,
            critique: None,
        }
    }

    /// The `tiercel-ignore` comment that holds. With `strict`, one that the change adds does not.
    pub fn honoured_ignore(&self, strict: bool) -> Option<&Ignore> {
        self.ignore.as_ref().filter(|ignore| !(strict && ignore.added))
    }

    /// Whether the reviewed head was seen to have it.
    pub fn is_present(&self) -> bool {
        !self.stale && self.is_standing()
    }

    /// Whether it was there when it was last looked for.
    pub fn is_standing(&self) -> bool {
        matches!(self.status, Status::Open | Status::Justified)
    }

    /// As an evaluation has it, with nothing that a ledger made of it.
    pub fn afresh(&self) -> Self {
        Self { id: None, status: Status::Open, resolution: None, stale: false, ..self.clone() }
    }

    /// What the adversarial reviewer or the plan critic calls it.
    pub fn label(&self) -> Option<String> {
        self.assessment.as_ref().map(Assessment::label).or(self.critique.as_ref().map(Critique::label))
    }

    /// The suggestion, where it is code.
    pub fn replacement(&self) -> Option<&str> {
        self.suggestion.as_deref().filter(|_| self.assessment.is_none())
    }

    pub fn lines(&self) -> Option<LineRange> {
        let start = self.line?;
        Some(LineRange { start, end: self.end_line.unwrap_or(start) })
    }

    /// `path:line`, or as much of it as is known.
    pub fn location(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(self.line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")))
    }

    pub fn is_open(&self) -> bool {
        self.status == Status::Open && !self.stale
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Fixed,
    Justified,
    Withdrawn,
}

impl Keyword for Status {
    const WORDS: &'static [(&'static str, Self)] =
        &[("open", Self::Open), ("fixed", Self::Fixed), ("justified", Self::Justified), ("withdrawn", Self::Withdrawn)];
}

/// How a finding came to be closed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Resolution {
    /// The first reviewed commit that no longer had it.
    Commit {
        commit: String,
    },
    Justification(Approval),
    IgnoreComment {
        reason: String,
    },
    /// Someone resolved the thread of an advisory finding.
    ThreadResolved {
        by: String,
    },
    CheckRemoved,
    /// The base has moved past the commit that had it.
    LeftChange,
    /// The adversarial reviewer took it back.
    Retracted {
        reason: String,
    },
}

/// A person's word, and their reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Approval {
    pub by: String,
    pub reason: String,
}

/// The source from the finding's first line on, shortened and with secrets masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpt {
    pub text: String,
    /// The byte of `text` at which the offending part starts.
    pub start: usize,
    pub end: usize,
}

/// A `tiercel-ignore` comment that names the finding's check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ignore {
    pub reason: String,
    /// Whether the reviewed change itself adds or edits the comment.
    pub added: bool,
}

/// Lines counted from 1, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LineRange {
    pub start: u32,
    pub end: u32,
}

impl LineRange {
    pub fn single(line: u32) -> Self {
        Self { start: line, end: line }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        (start <= end).then_some(Self { start, end })
    }
}
