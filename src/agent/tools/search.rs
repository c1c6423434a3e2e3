//! The tool `search`.

use std::collections::BTreeSet;

use super::{MAX_LINE_LENGTH, RepoTools, naming, row};
use crate::change::FileContent;
use crate::domain::Result;
use crate::globs::PathSet;
use crate::symbols::{is_minified, is_vendored_or_built};
use crate::text::{self, Lines};

/// The most matching lines that are given.
const MAX_HITS: usize = 40;
/// The fewest that a file gets if there are more than that, so that one file does not hide the others.
const MIN_HITS_PER_FILE: usize = 4;
/// The lines on each side of a hit.
const CONTEXT_LINES: u32 = 2;
/// The most hits that get those.
const MAX_HITS_WITH_CONTEXT: usize = 20;
/// The bytes after which no more files are read.
const MAX_BYTES: usize = 200 << 20;

/// The matching lines of one file.
struct Hits<'a> {
    path: &'a str,
    masked: Lines,
    lines: Vec<u32>,
}

impl RepoTools<'_> {
    /// The lines that hold `needle`, by file. Vendored and built files count only if the change touches them, or if
    /// `paths` has no others.
    pub(super) fn search(&self, needle: &str, paths: &PathSet) -> Result<String> {
        let needle = needle.trim_matches(['\r', '\n']).replace("\r\n", "\n");
        if needle.trim().is_empty() {
            return Ok("The `argument` is empty. It is the text to find.".into());
        }
        let tree = self.change.tree();
        tree.fetch_all()?;
        let mut files: Vec<_> = tree.files()?.iter().filter(|file| paths.contains(&file.path)).collect();
        let wants_foreign = files.len() == 1 || files.iter().all(|file| is_vendored_or_built(&file.path));
        files.sort_by_cached_key(|file| is_vendored_or_built(&file.path));

        let (mut found, mut foreign, mut unread, mut stop) = (Vec::new(), Vec::new(), Vec::new(), None);
        let mut bytes_read = 0;
        for file in files {
            if found.len() > MAX_HITS || bytes_read > MAX_BYTES {
                stop = Some(format!("The search stopped before {}. Narrow it with `path`.", file.path));
                break;
            }
            let content = tree.read_without_keeping(file, self.file_limit)?;
            if matches!(content, FileContent::Unread) {
                unread.push(&file.path);
            }
            let Some(source) = content.into_text() else { continue };
            bytes_read += source.lines().as_str().len();
            let Some(hits) = self.hits(&file.path, source.lines(), &needle) else { continue };
            let is_foreign = is_vendored_or_built(&file.path) || is_minified(source.lines());
            if is_foreign && !wants_foreign && !self.change.touches(&file.path) {
                foreign.push(&file.path);
            } else {
                found.push(hits);
            }
        }

        let mut rows = render(&found, &needle);
        if found.is_empty() {
            rows.push("Nothing was found.".into());
            let is_like_regex = [".*", "\\", "|"].iter().any(|mark| needle.contains(mark));
            rows.extend(is_like_regex.then(|| "The text is taken as it is, not as a regular expression.".into()));
        }
        rows.extend(naming("Vendored or built files that hold it, which `path` can name", &foreign));
        rows.extend(naming("Too large to search, or not fetched", &unread));
        rows.extend(stop);
        Ok(rows.join("\n"))
    }

    /// The lines of a file at which `needle` starts, if there are any.
    fn hits<'p>(&self, path: &'p str, source: &Lines, needle: &str) -> Option<Hits<'p>> {
        let parts: Vec<_> = needle.split('\n').collect();
        if !source.as_str().contains(parts[0]) {
            return None;
        }
        // Searching the masked text keeps a secret from being guessed letter by letter.
        let masked = self.redactor.mask_for_model(source);
        let starts_here = |line: &u32| match parts.len() {
            1 => masked.line(*line).contains(needle),
            count => (*line..).take(count).map(|it| masked.line(it)).collect::<Vec<_>>().join("\n").contains(needle),
        };
        let lines: Vec<_> = (1..=masked.count()).filter(starts_here).collect();
        (!lines.is_empty()).then(|| Hits { path, masked: Lines::new(masked.as_str().into()), lines })
    }
}

/// Each file's name over its hits, which are marked `>`.
fn render(found: &[Hits<'_>], needle: &str) -> Vec<String> {
    let total: usize = found.iter().map(|hits| hits.lines.len()).sum();
    let reach = if total <= MAX_HITS_WITH_CONTEXT { CONTEXT_LINES } else { 0 };
    let per_file = if total <= MAX_HITS { total } else { MIN_HITS_PER_FILE.max(MAX_HITS / found.len()) };
    let (mut rows, mut left_out, mut room) = (Vec::new(), Vec::new(), MAX_HITS);
    for Hits { path, masked, lines } in found {
        let given = &lines[..lines.len().min(per_file).min(room)];
        room -= given.len();
        if given.len() < lines.len() {
            left_out.push(format!("{path} ({})", lines.len() - given.len()));
        }
        let near = |line: &u32| line.saturating_sub(reach).max(1)..=(line + reach).min(masked.count());
        let mut previous = None;
        for line in given.iter().flat_map(near).collect::<BTreeSet<_>>() {
            match previous.replace(line) {
                None => rows.push((*path).to_owned()),
                Some(previous) if reach > 0 && previous + 1 < line => rows.push("...".into()),
                Some(_) => {}
            }
            rows.push(if given.contains(&line) { hit_row(masked, line, needle) } else { row(masked, line, ' ') });
        }
    }
    if !left_out.is_empty() {
        rows.push(format!("More hits, which `path` can narrow to:\n{}", text::first_lines(left_out, MAX_HITS)));
    }
    rows
}

/// A matching line. A long one starts shortly before the match.
fn hit_row(masked: &Lines, line: u32, needle: &str) -> String {
    let whole = masked.line(line);
    match whole.find(needle).filter(|start| start + needle.len() > MAX_LINE_LENGTH && *start > MAX_LINE_LENGTH / 4) {
        Some(start) => {
            let rest = &whole[whole.floor_char_boundary(start - MAX_LINE_LENGTH / 4)..];
            format!("{line:>4} > …{}", text::clip(rest, MAX_LINE_LENGTH))
        }
        None => row(masked, line, '>'),
    }
}
