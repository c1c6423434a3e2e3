//! A command's whole output, masked, for a log.

use super::lines::lines_of;
use super::masks::{AddedMasks, finder, mask_occurrences};
use crate::process::{Offsets, Recording};
use crate::redact::Redactor;

/// About how many bytes are masked and given out at once.
const PIECE: usize = 1 << 20;
/// How many bytes on either side of a piece are masked with it, so that a secret of several lines is seen whole.
const MARGIN: usize = 1 << 15;

/// The output in pieces that end with a line, read only as they are asked for. `starts` are where each command's output
/// starts. Its stdout comes before its stderr.
pub fn pieces<'a>(
    recording: &'a Recording,
    starts: &'a [Offsets],
    redactor: &'a Redactor,
) -> impl Iterator<Item = String> {
    let ends = starts.iter().skip(1).copied().chain([recording.end()]);
    let parts =
        starts.iter().zip(ends).flat_map(|(start, end)| [0, 1].map(|stream| (stream, start[stream]..end[stream])));
    let parts = parts.filter(|(_, bytes)| !bytes.is_empty());
    let mut lines = parts.flat_map(|(stream, bytes)| lines_of(recording.part(stream, bytes), 8 * PIECE)).peekable();
    let added = std::cell::LazyCell::new(|| finder(&AddedMasks::default().so_far(recording)));
    // The window's first `done` bytes have been given out already.
    let mut window = String::new();
    let mut done = 0;
    std::iter::from_fn(move || {
        let mut end = window.len();
        for line in lines.by_ref() {
            window.extend([line.as_str(), "\n"]);
            if end < done + PIECE {
                end = window.len();
            } else if window.len() > end + MARGIN {
                break;
            }
        }
        if lines.peek().is_none() {
            end = window.len();
        }
        let masked = mask_occurrences(&redactor.mask(&window), added.as_ref());
        let piece = masked.get(done..end).filter(|piece| !piece.is_empty())?.to_owned();
        let kept = window.floor_char_boundary(end.saturating_sub(MARGIN));
        window.drain(..kept);
        done = end - kept;
        Some(piece)
    })
}
