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
/// The most characters for the ledger in a comment. It leaves the other 25,000 to the summary.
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

/// Starts a finding's thread, and holds enough to rebuild its entry.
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

impl Marker for FindingMark {
    const KIND: &str = "finding";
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
    pub findings: Vec<FindingMark>,
    pub head: Option<String>,
    /// The pull request's base branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// What an override covered, where its author had a review to look at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overrides: Option<Vec<Tag>>,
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
        let json = serde_json::to_vec(ledger).unwrap_or_default();
        Self { packed: BASE64_STANDARD.encode(deflate::compress_to_vec_zlib(&json, 6)), version: ledger.version() }
    }

    /// The ledger, unless the marker is damaged.
    pub fn unpack(&self) -> Option<Ledger> {
        let deflated = BASE64_STANDARD.decode(&self.packed).ok()?;
        let json = inflate::decompress_to_vec_zlib_with_limit(&deflated, MAX_UNPACKED_LEDGER).ok()?;
        serde_json::from_slice(&json).ok()
    }

    /// Whether a ledger is small enough for a comment once it is packed.
    pub fn fits(ledger: &Ledger) -> bool {
        Self::pack(ledger).packed.len() <= MAX_PACKED_LEDGER
    }
}
