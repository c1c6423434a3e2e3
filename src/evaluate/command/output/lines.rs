//! Splits a stream of output into lines.

use std::io::{BufRead, BufReader, Read};

/// The lines of a stream as bytes, each with its ending. A line of more than `longest` bytes comes in pieces.
pub(super) fn raw_lines(stream: impl Read, longest: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = stream.by_ref().take(longest as u64 + 1).read_until(b'\n', &mut line).ok()?;
        (length > 0).then_some(line)
    })
}

/// The lines of a stream as text, without colours. A carriage return, with which a progress bar overwrites itself, also
/// ends a line.
pub(super) fn lines_of(stream: impl Read, longest: usize) -> impl Iterator<Item = String> {
    raw_lines(stream, longest).flat_map(|bytes| {
        let line = String::from_utf8_lossy(&bytes);
        // Line by line, so that an escape sequence that is never closed hides no more than that.
        let bare = |part: &str| anstream::adapter::strip_str(part).to_string();
        line.trim_end_matches(['\n', '\r']).split('\r').map(bare).collect::<Vec<_>>()
    })
}
