//! Writes text back in the encoding that it was read from.

use crate::text;

/// Encodes `after` as `before` is encoded in `original`. `None` where a byte might be lost.
pub(super) fn encode_like(original: &[u8], before: &str, after: &str) -> Option<Vec<u8>> {
    let is_unicode = text::is_utf16(original) || str::from_utf8(original).is_ok();
    let non_ascii = |text: &str| text.chars().filter(|character| !character.is_ascii()).collect::<String>();
    // In a legacy encoding, only ASCII can be added.
    if !is_unicode && non_ascii(before) != non_ascii(after) {
        return None;
    }
    let round_trips = encode(original, before)? == original;
    if round_trips { encode(original, after) } else { None }
}

/// Encodes `text` by the byte order mark of `original`, or else as UTF-8 with the invalid bytes that it has.
fn encode(original: &[u8], text: &str) -> Option<Vec<u8>> {
    let utf16 = || [0xFEFF].into_iter().chain(text.encode_utf16());
    match original {
        [0xFF, 0xFE, ..] => Some(utf16().flat_map(u16::to_le_bytes).collect()),
        [0xFE, 0xFF, ..] => Some(utf16().flat_map(u16::to_be_bytes).collect()),
        [0xEF, 0xBB, 0xBF, rest @ ..] => Some([&original[..3], &restore_invalid_bytes(rest, text)?].concat()),
        _ => restore_invalid_bytes(original, text),
    }
}

/// Puts back, in their order, the bytes of `original` that were read as U+FFFD. `None` where their number has changed.
fn restore_invalid_bytes(original: &[u8], text: &str) -> Option<Vec<u8>> {
    if str::from_utf8(original).is_ok() {
        return Some(text.into());
    }
    let mut replaced = original.utf8_chunks().flat_map(|chunk| {
        let literal = chunk.valid().matches(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
        literal.chain(Some(chunk.invalid()).filter(|bytes| !bytes.is_empty()))
    });
    let mut parts = text.split(char::REPLACEMENT_CHARACTER);
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        bytes.extend_from_slice(replaced.next()?);
        bytes.extend_from_slice(part.as_bytes());
    }
    replaced.next().is_none().then_some(bytes)
}
