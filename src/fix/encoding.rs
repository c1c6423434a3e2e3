//! Writes text back in the encoding that it was read from.

use crate::text;

const REPLACEMENT: char = '\u{FFFD}';

/// `after`, encoded as `before` is in `original`. `None` where a byte might be lost.
pub(super) fn like(original: &[u8], before: &str, after: &str) -> Option<Vec<u8>> {
    let encode = |text: &str| match original {
        [0xFF, 0xFE, ..] => Some([0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()),
        [0xFE, 0xFF, ..] => Some([0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect()),
        [0xEF, 0xBB, 0xBF, rest @ ..] => Some([&original[..3], &with_stray_bytes(rest, text)?].concat()),
        _ => with_stray_bytes(original, text),
    };
    // In a legacy encoding, only ASCII can be added.
    let non_ascii = |text: &str| text.chars().filter(|character| !character.is_ascii()).collect::<String>();
    let is_known =
        text::is_utf16(original) || str::from_utf8(original).is_ok() || non_ascii(before) == non_ascii(after);
    encode(before).filter(|bytes| is_known && bytes == original).and_then(|_| encode(after))
}

/// Bytes that are not UTF-8 were read as U+FFFD, and are put back in their order.
fn with_stray_bytes(original: &[u8], text: &str) -> Option<Vec<u8>> {
    if str::from_utf8(original).is_ok() {
        return Some(text.into());
    }
    let mut strays = original.utf8_chunks().flat_map(|chunk| {
        chunk
            .valid()
            .matches(REPLACEMENT)
            .map(str::as_bytes)
            .chain(Some(chunk.invalid()).filter(|bytes| !bytes.is_empty()))
    });
    let mut parts = text.split(REPLACEMENT);
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        bytes.extend([strays.next()?, part.as_bytes()].concat());
    }
    strays.next().is_none().then_some(bytes)
}
