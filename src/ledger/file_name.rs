//! The name under which a branch's ledger and transcripts are stored.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::domain::Fingerprint;

/// The characters of a branch's name that are percent-encoded.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A branch's name as a file name: percent-encoded, or hashed where that would be too long.
pub(super) fn of_branch(branch: &str) -> String {
    let name = utf8_percent_encode(branch, ESCAPED).to_string();
    if name.len() > 200 { Fingerprint::of(&[branch]).to_string() } else { name }
}

/// The branch that a file name stands for. A hash is returned as it is.
pub(super) fn to_branch(name: &str) -> Option<String> {
    Some(percent_decode_str(name).decode_utf8().ok()?.into_owned())
}
