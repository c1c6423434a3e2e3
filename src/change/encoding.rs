//! Tells text from binary by content, since a change can mark its own files binary in `.gitattributes`.
//!
//! git takes any file with an early NUL for binary. Here one NUL must not hide a file from every check.

use std::borrow::Cow;
use std::path::Path;

use regex::bytes::Captures;

use crate::syntax;
use crate::text::{self, static_bytes_regex};

/// As many bytes as git reads to tell binary from text.
pub(super) const SNIFF_LENGTH: usize = 8000;

static_bytes_regex!(
    /// Binary formats that can be tiny, or look like text. No source file starts as these do: PNG, JPEG, ICO, TrueType,
    /// gzip, ELF, WebAssembly, gettext and AppleDouble.
    OPAQUE_FORMAT,
    r"(?x) \A (?: \x89PNG | \xFF\xD8\xFF | \x00\x00\x01\x00 | \x00\x01\x00\x00\x00 | \x1F\x8B | \x7FELF | \x00asm
        | \xDE\x12\x04\x95 | \x00\x05\x16\x07 )"
);
static_bytes_regex!(
    /// Binary formats that start with letters, as a program could.
    NAMED_FORMAT,
    r"(?x) \A (?: GIF8[79]a | BM.{4}\x00{4} | II\*\x00 | MM\x00\* | 8BPS\x00 | RIFF.{4}(?:WAVE|WEBP|AVI) | ID3[\x02-\x04]\x00
        | wOF[F2] | OTTO\x00 | %PDF- | PK\x03\x04 | !<arch>\n | .{257}ustar[\x20\x00] | SQLite\x20format\x203\x00 )"
);
static_bytes_regex!(
    /// An MPEG transport stream, which shares its endings with TypeScript.
    VIDEO,
    r"\A(?:.{4})?G.{187}G.{187}G"
);

static_bytes_regex!(
    /// Four ASCII characters as UTF-16 and UTF-32 spell them.
    WIDE_WORD,
    r"(?:[\t\r\n -~]\x00{1,3}){4}"
);
static_bytes_regex!(
    /// Eight or more of them.
    WIDE_RUN,
    r"(?:[\t\r\n -~]\x00{1,3}){8,}"
);
static_bytes_regex!(
    /// Plain ASCII. Japanese in UTF-16 can look like this run, but hardly like the line below.
    NARROW_RUN,
    r"[\t\r\n -~]{20}|[\t\r -~]{4}\n[^\x00]"
);
static_bytes_regex!(
    /// A line of plain ASCII.
    NARROW_LINE,
    r"[\t\r\n -~]{20}(?:\n[\t\r\n -~]{4}|\z)"
);

/// The file's text, or `None` if it is binary. Bytes that are not of its encoding become U+FFFD.
pub(super) fn text_of(path: &Path, bytes: &[u8]) -> Option<String> {
    let marked = WideEncoding::ALL.into_iter().find(|encoding| encoding.is_marked_in(bytes));
    let first_nul = memchr::memchr(0, bytes);
    if first_nul.is_none() && marked.is_none() {
        return Some(text::decode(bytes));
    }
    let is_source = is_source(path, bytes);
    if is_git_crypt(bytes) || OPAQUE_FORMAT.is_match(bytes) || (!is_source && NAMED_FORMAT.is_match(bytes)) {
        return None;
    }

    let wide = marked.or_else(|| WideEncoding::unmarked(bytes));
    // A shell's `>>` appends in its own encoding, whatever the file's is.
    let is_mixed = || if marked.is_some() { NARROW_LINE.is_match(bytes) } else { NARROW_RUN.is_match(bytes) };
    if let Some(encoding) = wide
        && !is_mixed()
    {
        return Some(encoding.decode(bytes));
    }
    let narrow = narrowed(bytes);
    let is_text_to_git = first_nul.is_none_or(|offset| offset >= SNIFF_LENGTH);
    let is_text = wide.is_some() || is_source || is_text_to_git || is_mostly_text(&narrow);
    is_text.then(|| encoding_rs::UTF_8.decode_with_bom_removal(&narrow).0.into_owned())
}

/// Whether the file is a program. One runs whatever its comments hold, so no amount of odd bytes makes it binary.
fn is_source(path: &Path, bytes: &[u8]) -> bool {
    let has_language = path.to_str().and_then(syntax::language_of).is_some();
    let is_video = || VIDEO.is_match(bytes) && str::from_utf8(bytes).is_err();
    bytes.starts_with(b"#!") || (has_language && !is_video())
}

/// Whether git-crypt has encrypted the file. The header alone is not enough: anyone can put it before plain text.
fn is_git_crypt(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0GITCRYPT\0") && str::from_utf8(bytes).is_err()
}

/// The same bytes, with each stretch of wide ASCII made plain.
fn narrowed(bytes: &[u8]) -> Cow<'_, [u8]> {
    let without_nuls = |run: &Captures<'_>| run[0].iter().copied().filter(|&byte| byte != 0).collect::<Vec<_>>();
    WIDE_RUN.replace_all(bytes, without_nuls)
}

/// Whether few of the bytes are control characters or NULs. A tenth of compressed data is control characters.
fn is_mostly_text(bytes: &[u8]) -> bool {
    let mut printable = 0_usize;
    let mut controls = 0;
    let mut others = 0;
    for byte in bytes {
        match byte {
            0 => {}
            b'\t'..=b'\r' | 0x1B | b' '..=b'~' => printable += 1,
            0x80.. => others += 1,
            _ => controls += 1,
        }
    }
    let total = printable + controls + others;
    printable > 0 && printable * 10 >= total && controls * 20 <= total && has_few_nuls(bytes, total)
}

/// Whether NULs are as rare as between a text's fields, or as padding. A table of numbers has them every few bytes.
fn has_few_nuls(bytes: &[u8], characters: usize) -> bool {
    let pieces = bytes.split(|&byte| byte == 0).filter(|piece| !piece.is_empty()).count();
    pieces <= 2 + characters / 8
}

/// An encoding with more than one byte for an ASCII character.
#[derive(Clone, Copy)]
enum WideEncoding {
    Utf32Le,
    Utf32Be,
    Utf16Le,
    Utf16Be,
}

impl WideEncoding {
    /// UTF-32 comes first, since its little-endian mark starts with UTF-16's.
    const ALL: [Self; 4] = [Self::Utf32Le, Self::Utf32Be, Self::Utf16Le, Self::Utf16Be];

    /// The encoding's byte order mark.
    fn mark(self) -> &'static [u8] {
        match self {
            Self::Utf32Le => b"\xFF\xFE\0\0",
            Self::Utf32Be => b"\0\0\xFE\xFF",
            Self::Utf16Le => b"\xFF\xFE",
            Self::Utf16Be => b"\xFE\xFF",
        }
    }

    /// Whether the bytes start with this encoding's byte order mark.
    fn is_marked_in(self, bytes: &[u8]) -> bool {
        // UTF-16 that starts with a NUL has UTF-32's mark, and hardly one valid character of it.
        let is_valid = || {
            let start = self.decode(&bytes[..bytes.len().min(SNIFF_LENGTH)]);
            start.matches(char::REPLACEMENT_CHARACTER).count() * 10 <= start.chars().count()
        };
        bytes.starts_with(self.mark()) && (matches!(self, Self::Utf16Le | Self::Utf16Be) || is_valid())
    }

    /// The encoding in which the start of a file with no byte order mark is text, if there is one.
    fn unmarked(bytes: &[u8]) -> Option<Self> {
        let start = &bytes[..bytes.len().min(SNIFF_LENGTH)];
        let ascii_if_text = |encoding: Self| {
            let text = encoding.decode(start);
            let count = |wanted: fn(&char) -> bool| text.chars().filter(|&one| one != '\0').filter(wanted).count();
            let odd = count(|&one| one == char::REPLACEMENT_CHARACTER || (one.is_control() && !one.is_whitespace()));
            let ascii = count(char::is_ascii);
            let total = count(|_| true);
            let is_text = odd <= 1 + total / 100 && ascii * 50 >= total && has_few_nuls(text.as_bytes(), total);
            is_text.then_some((ascii, encoding))
        };
        let (_, best) = Self::ALL.into_iter().filter_map(ascii_if_text).max_by_key(|(ascii, _)| *ascii)?;
        WIDE_WORD.is_match(bytes).then_some(best)
    }

    /// Decodes the bytes, without their byte order mark.
    fn decode(self, bytes: &[u8]) -> String {
        let bytes = bytes.strip_prefix(self.mark()).unwrap_or(bytes);
        let utf16 = |encoding: &'static encoding_rs::Encoding| encoding.decode_without_bom_handling(bytes).0.into();
        let utf32 = |number: fn([u8; 4]) -> u32| {
            let character = |unit: &[u8; 4]| char::from_u32(number(*unit)).unwrap_or(char::REPLACEMENT_CHARACTER);
            bytes.as_chunks().0.iter().map(character).collect()
        };
        match self {
            Self::Utf32Le => utf32(u32::from_le_bytes),
            Self::Utf32Be => utf32(u32::from_be_bytes),
            Self::Utf16Le => utf16(encoding_rs::UTF_16LE),
            Self::Utf16Be => utf16(encoding_rs::UTF_16BE),
        }
    }
}
