//! State kept in the first line of Tiercel's own comments: `<!-- tiercel:KIND vVERSION JSON -->`.
//!
//! Only the very start of a comment is read, which no quoted text can reach.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use miniz_oxide::{deflate, inflate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Entry, Ledger};
use crate::domain::{Anchor, Assessment, CheckId, Extent, FindingId, Fingerprint, Problem, Result, Tag, Tier};

/// The latest format that can be read.
pub const VERSION: u32 = 2;
/// The most characters for the ledger in a comment. It leaves the other 25,000 to the summary, and a little for the
/// link to the FINDINGS file, which is added last.
const MAX_PACKED_LEDGER: usize = 40_000;
/// The most bytes that a stored ledger may inflate to.
const MAX_UNPACKED_LEDGER: usize = 16 << 20;

/// A value that is stored in an HTML comment at the start of one of Tiercel's comments.
pub trait Marker: Serialize + DeserializeOwned {
    /// The word after `tiercel:`.
    const KIND: &str;

    /// The version of the format that this value is written in.
    fn version(&self) -> u32 {
        1
    }

    /// The HTML comment that holds this value.
    fn encode(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        // These occur only inside strings, where an escape means the same and cannot end the comment.
        let escaped =
            json.replace('<', "\\u003c").replace('>', "\\u003e").replace("--", "-\\u002d").replace('@', "\\u0040");
        format!("<!-- tiercel:{} v{} {escaped} -->", Self::KIND, self.version())
    }

    /// Whether a comment starts with a marker of this kind, readable or not.
    fn starts(comment: &str) -> bool {
        after_kind(comment, Self::KIND).is_some()
    }

    /// Reads the marker that starts a comment. `None` where it is missing or damaged; one from a later version is an
    /// error.
    fn decode(comment: &str) -> Result<Option<Self>> {
        let Some((version, rest)) =
            after_kind(comment, Self::KIND).and_then(|rest| rest.strip_prefix('v')?.split_once(' '))
        else {
            return Ok(None);
        };
        refuse_newer(&format!("a {} on this pull request", Self::KIND), version.parse().unwrap_or(0), VERSION)?;
        Ok(rest.split_once(" -->").and_then(|(json, _)| serde_json::from_str(json).ok()))
    }
}

/// The rest of a comment that starts with a marker of this kind.
fn after_kind<'a>(comment: &'a str, kind: &str) -> Option<&'a str> {
    comment.strip_prefix("<!-- tiercel:")?.strip_prefix(kind)?.strip_prefix(' ')
}

/// Fails if stored data is in a later format than is `known`. `what` names the data in the message.
pub fn refuse_newer(what: &str, found: u64, known: u32) -> Result<()> {
    if found > u64::from(known) {
        let message = format!("{what} is in format {found}, from a newer Tiercel; this one reads up to {known}");
        return Err(Problem::new(message, "upgrade Tiercel; the stored data has been left as it is"));
    }
    Ok(())
}

/// Enough of a finding to rebuild its entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingMark {
    pub id: FindingId,
    pub run: u32,
    pub check: CheckId,
    pub tier: Tier,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub fingerprint: Fingerprint,
    pub anchor: Anchor,
    /// An adversarial finding's assessment and message, kept because no check would find it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<(Assessment, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub particulars: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
}

/// Starts a thread. For one finding's own thread it is just that finding's marker.
#[derive(Serialize, Deserialize)]
pub struct ThreadMark {
    #[serde(flatten)]
    pub first: FindingMark,
    /// The other findings that share the thread.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "packed_if_many")]
    pub others: Vec<FindingMark>,
    /// Whether it only holds a further suggestion, for findings that have another thread.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_further: bool,
    /// A hash of the command's fix that it suggests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggested: Option<Tag>,
}

impl Marker for ThreadMark {
    const KIND: &str = "finding";
}

impl ThreadMark {
    /// The markers of all of its findings.
    pub fn findings(&self) -> impl Iterator<Item = &FindingMark> {
        std::iter::once(&self.first).chain(&self.others)
    }
}

/// Writes a few markers as a list. More are packed as a ledger is, and so fit a comment whenever that does.
mod packed_if_many {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use super::FindingMark;

    /// The most markers that are written as a list.
    const MAX_LISTED: usize = 10;

    /// Either form, as it is read.
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Listed(Vec<FindingMark>),
        Packed(String),
    }

    pub fn serialize<S: Serializer>(marks: &[FindingMark], serializer: S) -> Result<S::Ok, S::Error> {
        if marks.len() <= MAX_LISTED { marks.serialize(serializer) } else { super::pack(&marks).serialize(serializer) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<FindingMark>, D::Error> {
        match Stored::deserialize(deserializer)? {
            Stored::Listed(marks) => Ok(marks),
            Stored::Packed(packed) => super::unpack(&packed).ok_or_else(|| de::Error::custom("damaged markers")),
        }
    }
}

impl FindingMark {
    /// Whether it could be the marker of `entry`, their IDs aside.
    pub fn matches_entry(&self, entry: &Entry) -> bool {
        let particulars = self.particulars.as_ref().zip(entry.particulars.as_ref());
        self.anchor.text == entry.anchor.text && particulars.is_none_or(|(own, its)| own == its)
    }
}

impl From<&Entry> for FindingMark {
    fn from(entry: &Entry) -> Self {
        let claim = |assessment| {
            (Assessment { repro: None, ..assessment }, crate::text::clip(&entry.message, 200).into_owned())
        };
        let claim = entry.assessment().cloned().map(claim);
        Self {
            id: entry.id,
            run: entry.raised_in,
            check: entry.check.clone(),
            tier: entry.tier,
            path: entry.path().map(str::to_owned),
            line: entry.line(),
            fingerprint: entry.fingerprint.clone(),
            anchor: entry.anchor.clone(),
            claim,
            particulars: entry.particulars.clone(),
            extent: entry.extent.clone(),
        }
    }
}

/// Starts the answer to a command, and records what its IDs and short SHA meant at the time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyMark {
    /// The comment that is answered.
    pub to: String,
    /// A hash of that comment's text, since an edited command deserves a new answer.
    pub text: Fingerprint,
    #[serde(with = "packed_if_many")]
    pub findings: Vec<FindingMark>,
    pub head: Option<String>,
    /// The pull request's base branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// What an override covered, where its author had a review to look at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overrides: Option<Vec<Tag>>,
    /// False in the replies of a release that refused short reasons. What it has refused stays refused.
    #[serde(default)]
    pub takes_short_reasons: bool,
}

impl ReplyMark {
    /// The marker of a reply that has nothing to record. `to` names the comment, and `body` is its text.
    pub fn new(to: String, body: &str) -> Self {
        let text = Fingerprint::of(&[body]);
        Self { to, text, findings: Vec::new(), head: None, base: None, overrides: None, takes_short_reasons: true }
    }

    /// Whether both answer the same text of the same comment.
    pub fn answers_same(&self, other: &Self) -> bool {
        self.to == other.to && self.text == other.text
    }
}

impl Marker for ReplyMark {
    const KIND: &str = "reply";
}

/// Starts the summary: the ledger as JSON, deflated with zlib, in Base64.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct LedgerMark {
    packed: String,
    #[serde(skip)]
    version: u32,
}

impl Marker for LedgerMark {
    const KIND: &str = "ledger";

    fn version(&self) -> u32 {
        self.version
    }
}

impl LedgerMark {
    /// Compresses a ledger.
    pub fn pack(ledger: &Ledger) -> Self {
        Self { packed: pack(ledger), version: ledger.version() }
    }

    /// The ledger, unless the marker is damaged.
    pub fn unpack(&self) -> Option<Ledger> {
        unpack(&self.packed)
    }

    /// Whether a ledger is small enough for a comment once it is packed.
    pub fn fits(ledger: &Ledger) -> bool {
        Self::pack(ledger).packed.len() <= MAX_PACKED_LEDGER
    }
}

/// A value as JSON, deflated with zlib, in Base64.
fn pack(value: &impl Serialize) -> String {
    BASE64_STANDARD.encode(deflate::compress_to_vec_zlib(&serde_json::to_vec(value).unwrap_or_default(), 6))
}

/// Undoes `pack`. `None` where the text is damaged.
fn unpack<T: DeserializeOwned>(packed: &str) -> Option<T> {
    let deflated = BASE64_STANDARD.decode(packed).ok()?;
    serde_json::from_slice(&inflate::decompress_to_vec_zlib_with_limit(&deflated, MAX_UNPACKED_LEDGER).ok()?).ok()
}
