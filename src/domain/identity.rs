//! The IDs and hashes that identify a finding. Pull requests store them, so no recipe here may change.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A finding's ID on one pull request or branch: `F1`, `F2` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(try_from = "String", into = "String")]
pub struct FindingId(pub u32);

impl fmt::Display for FindingId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("F{}", self.0))
    }
}

impl FromStr for FindingId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_prefix(['F', 'f']).and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or("a finding's ID looks like `F3`")
    }
}

impl TryFrom<String> for FindingId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<FindingId> for String {
    fn from(id: FindingId) -> Self {
        id.to_string()
    }
}

/// Hashes a list of strings, in hexadecimal. Each part's length goes in too, so that no two lists hash alike.
pub fn hash_parts(mut hasher: blake3::Hasher, parts: &[&str]) -> String {
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    hasher.finalize().to_hex().to_string()
}

/// A hash, in 16 hexadecimal digits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct Fingerprint(String);

impl Fingerprint {
    /// Its length.
    const DIGITS: usize = 16;

    /// Hashes a list of strings.
    pub fn of(parts: &[&str]) -> Self {
        Self(hash_parts(blake3::Hasher::new(), parts)[..Self::DIGITS].to_owned())
    }

    /// The hexadecimal digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_hash = text.len() == Self::DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hash { Ok(Self(text)) } else { Err("a fingerprint is 16 hexadecimal digits") }
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A hash in 10 hexadecimal digits: short enough for a link, and enough to tell a few things apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tag(pub String);

impl Tag {
    /// Hashes a list of strings.
    pub fn of(parts: &[&str]) -> Self {
        Self(hash_parts(blake3::Hasher::new(), parts)[..10].to_owned())
    }
}

/// A 32-bit hash, for storing a set of lines or paths in little room.
pub fn short_hash(text: &str) -> u32 {
    let [first, second, third, fourth, ..] = *blake3::hash(text.as_bytes()).as_bytes();
    u32::from_le_bytes([first, second, third, fourth])
}

/// The hashes by which a finding is recognised in a later commit, wherever its lines have moved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Anchor {
    /// A hash of the check and the offending text. Findings on identical text share it.
    pub text: Fingerprint,
    /// Short hashes of the lines above and below, which tell findings on identical text apart.
    pub around: [u16; 2],
}

impl Anchor {
    /// The value of `around` that marks a finding as identified by a name.
    const NAMED: [u16; 2] = [u16::MAX; 2];

    /// The anchor of something that is identified by its name wherever it is reported, such as a test.
    pub fn of_name(name: &[&str]) -> Self {
        Self { text: Fingerprint::of(name), around: Self::NAMED }
    }

    /// Whether it was made by `of_name`.
    pub fn is_name(&self) -> bool {
        self.around == Self::NAMED
    }

    /// The anchor of offending text, given the nearest lines above and below it.
    pub fn of(offence: &[&str], neighbours: &[String; 2]) -> Self {
        Self { text: Fingerprint::of(offence), around: neighbours.each_ref().map(|line| short_hash(line) as u16) }
    }
}
