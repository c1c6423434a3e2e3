//! A finding as its source observed it. What became of it afterwards is in `tracked.rs`.

use serde::{Deserialize, Serialize};

use super::{
    Anchor, Assessment, CheckId, Critique, Extent, Fingerprint, Fix, FixSource, LineRange, Location, OtherPlace, Tier,
};

/// One fault that was seen on one commit. It has no ID and no status: a ledger adds those beside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub check: CheckId,
    pub tier: Tier,
    pub location: Location,
    pub message: String,
    /// Identifies it in this commit.
    pub fingerprint: Fingerprint,
    /// Recognises it in a later commit.
    pub anchor: Anchor,
    /// A hash of what distinguishes it from other findings on the same text, such as the numbers in a tool's message.
    pub particulars: Option<Fingerprint>,
    pub extent: Option<Extent>,
    pub excerpt: Option<Excerpt>,
    pub ignore: Option<Ignore>,
    pub source: FindingSource,
}

/// Which of the three sources raised a finding, with what only that source says of one.
#[derive(Clone, Debug, PartialEq)]
pub enum FindingSource {
    /// A check from a check file.
    Check(CheckDetail),
    Adversarial(Box<AdversarialDetail>),
    Plan(Critique),
}

/// What a written check adds to its finding.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckDetail {
    /// Code to put in place of the finding's lines.
    pub replacement: Option<String>,
    /// Text that is not in the head: a command's output, or removed lines.
    pub evidence: Option<String>,
    /// The edits that mend it, which need not be on its own lines.
    pub fix: Option<Fix>,
    /// It is about removed lines, and only borrows the line that follows them.
    pub is_about_removal: bool,
}

/// What the adversarial reviewer adds to its finding.
#[derive(Clone, Debug, PartialEq)]
pub struct AdversarialDetail {
    pub assessment: Assessment,
    /// How to fix it, in words.
    pub advice: Option<String>,
    /// Text that is not in the head: the reproduction script's output, or removed lines.
    pub evidence: Option<String>,
}

impl FindingSource {
    /// Reads the separate fields of a stored format, where `suggestion` is advice if there is an assessment, else code.
    pub fn from_parts(
        assessment: Option<Assessment>,
        critique: Option<Critique>,
        suggestion: Option<String>,
        evidence: Option<String>,
    ) -> Self {
        match (critique, assessment) {
            (Some(critique), _) => Self::Plan(critique),
            (None, Some(assessment)) => {
                Self::Adversarial(Box::new(AdversarialDetail { assessment, advice: suggestion, evidence }))
            }
            (None, None) => Self::Check(CheckDetail { replacement: suggestion, evidence, ..CheckDetail::default() }),
        }
    }

    /// Gives a written check's finding its fix.
    pub fn with_fix(self, fix: Option<Fix>) -> Self {
        match self {
            Self::Check(detail) => Self::Check(CheckDetail { fix, ..detail }),
            other => other,
        }
    }
}

impl Finding {
    /// A written check's finding with no location and nothing optional, for struct update syntax to fill in.
    pub fn new(check: CheckId, tier: Tier, message: String, fingerprint: Fingerprint, anchor: Anchor) -> Self {
        Self {
            check,
            tier,
            location: Location::Nowhere,
            message,
            fingerprint,
            anchor,
            particulars: None,
            extent: None,
            excerpt: None,
            ignore: None,
            source: FindingSource::Check(CheckDetail::default()),
        }
    }

    /// The `tiercel-ignore` comment that applies to it. With `strict`, one that the change adds does not.
    pub fn honoured_ignore(&self, strict: bool) -> Option<&Ignore> {
        self.ignore.as_ref().filter(|ignore| !(strict && ignore.added))
    }

    /// Its file, unless it is about the change as a whole.
    pub fn path(&self) -> Option<&str> {
        match &self.location {
            Location::Nowhere => None,
            Location::File(path) | Location::Lines(path, _) => Some(path),
        }
    }

    /// Its lines in the reviewed head, if it has any.
    pub fn lines(&self) -> Option<LineRange> {
        match self.location {
            Location::Nowhere | Location::File(_) => None,
            Location::Lines(_, lines) => Some(lines),
        }
    }

    /// The first of its lines.
    pub fn line(&self) -> Option<u32> {
        self.lines().map(|lines| lines.start)
    }

    /// `path:line`, or as much of it as is known.
    pub fn location_label(&self) -> Option<String> {
        self.location.label()
    }

    /// Whether it is about removed lines, as far as this run knows.
    pub fn is_about_removal(&self) -> bool {
        matches!(&self.source, FindingSource::Check(detail) if detail.is_about_removal)
    }

    /// The offending line that it starts on, masked and without its indentation, if it has an excerpt.
    pub fn first_line_of_code(&self) -> Option<&str> {
        self.excerpt.as_ref().filter(|_| !self.is_about_removal())?.text.lines().next().map(str::trim)
    }

    /// Whether a written check raised it. Those are found afresh by every run, which the others may not be.
    pub fn is_from_check(&self) -> bool {
        matches!(self.source, FindingSource::Check(_))
    }

    /// The adversarial reviewer's rating, if the finding is that reviewer's.
    pub fn assessment(&self) -> Option<&Assessment> {
        match &self.source {
            FindingSource::Adversarial(detail) => Some(&detail.assessment),
            FindingSource::Check(_) | FindingSource::Plan(_) => None,
        }
    }

    /// Whether it is one of the adversarial reviewer's nits or latent hazards.
    pub fn is_minor(&self) -> bool {
        self.assessment().is_some_and(Assessment::is_minor)
    }

    /// Where else an adversarial finding's cause shows.
    pub fn other_places(&self) -> &[OtherPlace] {
        self.assessment().map_or(&[], |assessment| &assessment.other_places)
    }

    /// The adversarial reviewer's part, for the steps that build a finding or shorten its stored copy.
    pub fn adversarial_mut(&mut self) -> Option<&mut AdversarialDetail> {
        match &mut self.source {
            FindingSource::Adversarial(detail) => Some(detail),
            FindingSource::Check(_) | FindingSource::Plan(_) => None,
        }
    }

    /// The plan critic's rating, if the finding is on a plan.
    pub fn critique(&self) -> Option<&Critique> {
        match &self.source {
            FindingSource::Plan(critique) => Some(critique),
            FindingSource::Check(_) | FindingSource::Adversarial(_) => None,
        }
    }

    /// What the adversarial reviewer or the plan critic calls it, such as "high security".
    pub fn label(&self) -> Option<String> {
        match &self.source {
            FindingSource::Check(_) => None,
            FindingSource::Adversarial(detail) => Some(detail.assessment.label()),
            FindingSource::Plan(critique) => Some(critique.label()),
        }
    }

    /// Code to put in place of its lines.
    pub fn replacement(&self) -> Option<&str> {
        match &self.source {
            FindingSource::Check(detail) => detail.replacement.as_deref(),
            FindingSource::Adversarial(_) | FindingSource::Plan(_) => None,
        }
    }

    /// The edits that mend it.
    pub fn fix(&self) -> Option<&Fix> {
        match &self.source {
            FindingSource::Check(detail) => detail.fix.as_ref(),
            FindingSource::Adversarial(_) | FindingSource::Plan(_) => None,
        }
    }

    /// Whether its fix edits the line on which `other` starts.
    pub fn has_fix_on_line_of(&self, other: &Self) -> bool {
        let (Some(fix), Some(path), Some(line)) = (self.fix(), other.path(), other.line()) else { return false };
        let holds = |lines: LineRange| (lines.start..=lines.end).contains(&line);
        fix.edits.iter().any(|edit| edit.path == path && holds(edit.lines()))
            || (fix.edits.is_empty() && self.path() == Some(path) && self.lines().is_some_and(holds))
    }

    /// Says of each of `findings` whether it `is_chosen`, or has a fix that can be made only with a chosen one's.
    pub fn with_tied_fixes(findings: &[&Self], is_chosen: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut are_tied: Vec<_> = (0..findings.len()).map(&is_chosen).collect();
        let mut to_follow: Vec<_> = (0..findings.len()).filter(|index| are_tied[*index]).collect();
        while let Some(chosen) = to_follow.pop().map(|index| findings[index]) {
            let Some(fix) = chosen.fix() else { continue };
            // A pattern's fix is made line by line.
            let shares_line = |other: &Self| {
                fix.source == FixSource::Pattern && (other.line(), other.path()) == (chosen.line(), chosen.path())
            };
            for (index, other) in findings.iter().enumerate() {
                let is_tied = |its: &Fix| its.needs(fix) || shares_line(other);
                if !are_tied[index] && other.check == chosen.check && other.fix().is_some_and(is_tied) {
                    are_tied[index] = true;
                    to_follow.push(index);
                }
            }
        }
        are_tied
    }

    /// A written check's part, for the steps that add a fix or shorten a stored copy.
    pub fn check_detail_mut(&mut self) -> Option<&mut CheckDetail> {
        match &mut self.source {
            FindingSource::Check(detail) => Some(detail),
            FindingSource::Adversarial(_) | FindingSource::Plan(_) => None,
        }
    }

    /// How to fix it, in words.
    pub fn advice(&self) -> Option<&str> {
        match &self.source {
            FindingSource::Adversarial(detail) => detail.advice.as_deref(),
            FindingSource::Check(_) | FindingSource::Plan(_) => None,
        }
    }

    /// The replacement or the advice, for the formats that have one field for both.
    pub fn suggestion(&self) -> Option<&str> {
        self.replacement().or(self.advice())
    }

    /// Text that is not in the head: what a command or a script printed, or removed lines.
    pub fn evidence(&self) -> Option<&str> {
        match &self.source {
            FindingSource::Check(detail) => detail.evidence.as_deref(),
            FindingSource::Adversarial(detail) => detail.evidence.as_deref(),
            FindingSource::Plan(_) => None,
        }
    }
}

/// The source from the finding's first line on, shortened and with secrets masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
