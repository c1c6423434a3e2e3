//! What a check's commands said of the merge base. It holds hashes only, since the cache must keep no secret.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use super::failure::{Failure, Found};
use super::located::{Located, Seen, without_numbers};
use super::places::Place;
use crate::domain::{Fingerprint, LineRange};
use crate::text::Lines;
use crate::tool_output::{Role, figures, wording};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    diagnostics: Vec<Old>,
    pub failures: Vec<OldFailure>,
    /// Whether each script was run. One that takes files is not where all of them are new.
    pub is_whole: bool,
    /// Whether a command failed there without a list of problems, or with one that was not whole.
    #[serde(skip)]
    pub is_doubtful: bool,
}

#[derive(Serialize, Deserialize)]
struct Old {
    /// Its message, or a test's name.
    gist: Fingerprint,
    place: Option<OldPlace>,
    body: Vec<Fingerprint>,
}

#[derive(Serialize, Deserialize)]
struct OldPlace {
    path: String,
    line: u32,
    /// The line's text, without white space.
    text: Fingerprint,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OldFailure {
    pub key: String,
    pub status: i32,
    pub has_list: bool,
    pub has_count: bool,
    pub loose: Vec<Fingerprint>,
}

/// Turns what a command says into what can be compared between the head and the base.
pub(super) struct Hasher<'a> {
    pub checkout: &'a Checkout<'a>,
    /// The head's root. The base's output has it too, in the paths of what is lent to it.
    pub head: &'a Checkout<'a>,
    /// The head's names of renamed files, with the base's.
    pub renames: Vec<(String, String)>,
}

impl Hasher<'_> {
    fn as_on_base(&self, text: &str, folder: &str) -> String {
        let text = self.head.unrooted(&self.checkout.unrooted(text));
        let rename = |text: String, (new, old): &(String, String)| {
            let Some((new, old)) = new.strip_prefix(folder).zip(old.strip_prefix(folder)) else { return text };
            let is_in_path = |character: char| character.is_alphanumeric() || "/._-".contains(character);
            let words = text.split_inclusive(|character| !is_in_path(character));
            let is_it = |word: &str| {
                word.trim_end_matches(|character| !is_in_path(character)).trim_start_matches(['.', '/']) == new
            };
            words.map(|word| if is_it(word) { word.replacen(new, old, 1) } else { word.into() }).collect()
        };
        self.renames
            .iter()
            .filter(|(new, _)| text.contains(new.rsplit('/').next().unwrap_or(new)))
            .fold(text.clone(), rename)
    }

    pub fn line(&self, failure: &Failure, at: usize) -> Fingerprint {
        let line = failure.line(at);
        let excess = wording::count_in(line).map_or(0, |count| count.saturating_sub(failure.found.len()));
        // Progress, and a heading such as "== a.py ==", are printed for each file, new ones too.
        let words: Vec<_> = line.split(' ').filter(|word| word.contains(char::is_alphabetic)).collect();
        let is_heading = words.len() <= 2 && !line.contains(':') && !wording::may_report_failure(line);
        let names =
            words.iter().map(|word| word.trim_end_matches([',', ':', '.'])).filter(|name| !line.starts_with(name));
        let is_file = |name: &&str| self.checkout.file(&format!("{}{name}", failure.culprit.folder)).is_some();
        let file = names.take(if is_heading || wording::is_progress(line) { 20 } else { 0 }).find(is_file);
        let line = file.map_or(line.into(), |file| line.replace(file, ""));
        let line = self.as_on_base(&line, &failure.culprit.folder);
        let steady = match failure.role(at) {
            Role::Unread => wording::steady_with_numbers(&line, [failure.found.len(), failure.files]),
            _ => wording::steady(&line),
        };
        Fingerprint::of(&[&steady, &figures::codes_in(&line), &excess.to_string()])
    }

    fn gist(&self, failure: &Failure, found: &Found) -> Fingerprint {
        let (diagnostic, folder) = (&found.diagnostic, &failure.culprit.folder);
        let printed = diagnostic.mentions.first().filter(|_| !matches!(found.place, Place::File { .. }));
        let printed = printed.map_or(String::new(), |mention| self.as_on_base(&mention.path, folder));
        match &diagnostic.test {
            Some(_) => Fingerprint::of(&[
                &failure.culprit.key,
                &self.as_on_base(&test_identity(failure, found, self.checkout), folder),
            ]),
            None => Fingerprint::of(&[
                &without_numbers(&self.as_on_base(&diagnostic.message, folder)),
                &figures::codes_in(&diagnostic.message),
                &diagnostic.variant,
                &printed,
            ]),
        }
    }
}

/// What tells a test from every other of its check.
pub(super) fn test_identity(failure: &Failure, found: &Found, checkout: &Checkout<'_>) -> String {
    let Some(test) = &found.diagnostic.test else { return String::new() };
    // A task's number may change from run to run.
    let package = Some(found.diagnostic.package.as_str()).filter(|package| package.contains(char::is_alphabetic));
    let parts = [&failure.culprit.folder, package.unwrap_or_default(), &test.suite, &test.name];
    wording::steady_name(&checkout.unrooted(&parts.join("\n")))
}

impl Baseline {
    pub fn of(failures: &[Failure], hasher: &Hasher<'_>) -> Self {
        let (mut baseline, mut seen) = (Self::default(), Seen::default());
        for failure in failures {
            let hashes = |lines: &[usize]| lines.iter().map(|&at| hasher.line(failure, at)).collect();
            for found in failure.found.iter().filter(|found| seen.is_first(failure, found)) {
                let place = match &found.place {
                    Place::File { path, mention, .. } if found.diagnostic.test.is_none() => {
                        let text = hasher.checkout.text(path).unwrap_or_default();
                        let line = mention.line.unwrap_or(0).min(text.count());
                        Some(OldPlace { path: path.clone(), line, text: fingerprint(&text, line) })
                    }
                    _ => None,
                };
                baseline.diagnostics.push(Old { gist: hasher.gist(failure, found), place, body: hashes(&found.body) });
            }
            baseline.is_doubtful |= !failure.is_plain_list();
            baseline.failures.push(OldFailure {
                key: failure.culprit.key.clone(),
                status: failure.culprit.status,
                has_list: !failure.found.is_empty(),
                has_count: failure.has_count,
                loose: hashes(&failure.loose),
            });
        }
        baseline
    }

    /// Whether it has all that the commands would say of the base.
    pub fn is_usable(&self) -> bool {
        self.is_whole && !self.is_doubtful
    }

    /// Whether the command with this key did not fail, and no failure kept it from running.
    pub fn has_passed(&self, key: &str) -> bool {
        self.is_whole && self.failures.iter().all(|failure| failure.key != key && failure.has_list)
    }

    /// Pairs each diagnostic with at most one old one: on the same line, on a like line, on the line that its own
    /// replaces, or on one that has moved from another file. Returns the free text of each one's partner.
    pub fn pair<'b>(&'b self, located: &[Located<'_>], hasher: &Hasher<'_>) -> Vec<Option<&'b [Fingerprint]>> {
        let gists: Vec<_> = located.iter().map(|new| hasher.gist(new.failure, new.found)).collect();
        let (mut partners, mut taken) = (vec![None; located.len()], vec![false; self.diagnostics.len()]);
        for pass in [Pass::SameLine, Pass::SameText, Pass::ReplacedLine, Pass::FirstLine, Pass::Moved] {
            let mut unpaired: HashMap<_, Vec<usize>> = HashMap::new();
            for (index, old) in self.diagnostics.iter().enumerate().rev().filter(|(index, _)| !taken[*index]) {
                unpaired.entry((&old.gist, pass.key_of_old(old.place.as_ref()))).or_default().push(index);
            }
            for (index, new) in located.iter().enumerate() {
                if partners[index].is_none()
                    && let Some(old) =
                        pass.keys_of_new(new).into_iter().find_map(|key| unpaired.get_mut(&(&gists[index], key))?.pop())
                {
                    (partners[index], taken[old]) = (Some(self.diagnostics[old].body.as_slice()), true);
                }
            }
        }
        partners
    }
}

/// The ways in which two diagnostics are the same, surest first.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    SameLine,
    SameText,
    ReplacedLine,
    /// Tools put what they say of a whole file on its first line, whichever that is, or on none.
    FirstLine,
    Moved,
}

/// The path, the line and the line's text, as far as a pass looks at them.
type Key = (Option<String>, Option<u32>, Option<Fingerprint>);

impl Pass {
    fn key(self, path: &str, line: u32, text: &Fingerprint) -> Key {
        let (path, text) = (Some(path.to_owned()), Some(text.clone()));
        match self {
            Self::SameLine => (path, Some(line), text),
            Self::SameText => (path, None, text),
            Self::ReplacedLine => (path, Some(line), None),
            Self::FirstLine => (path, Some(line.max(1)), None),
            Self::Moved => (None, None, text),
        }
    }

    fn key_of_old(self, place: Option<&OldPlace>) -> Key {
        place.map_or((None, None, None), |place| self.key(&place.path, place.line, &place.text))
    }

    fn keys_of_new(self, new: &Located<'_>) -> Vec<Key> {
        /// The most lines of one hunk that are searched for the one that a line replaces.
        const LONGEST_HUNK: usize = 2000;
        let Some(file) = new.file.as_ref().filter(|_| new.found.diagnostic.test.is_none()) else {
            return vec![(None, None, None)];
        };
        let path = file.in_head.as_ref().map_or(&file.path, |text| &text.base_path);
        let Some((text, LineRange { start: line, .. })) = new.in_head() else {
            // It has no line, or stands on one that only the file on disk has.
            let on_disk = new.line().filter(|_| self == Self::ReplacedLine);
            let whole_file = (self == Self::FirstLine && new.line().is_none()).then_some(1);
            return on_disk.or(whole_file).map(|line| (Some(path.clone()), Some(line), None)).into_iter().collect();
        };
        let own = fingerprint(&text.new, line);
        let in_base = text.lines_in_base(line);
        let lines = match self {
            Self::SameLine if in_base.len() != 1 => 0..0,
            Self::SameLine | Self::ReplacedLine => in_base,
            Self::FirstLine if line != 1 => 0..0,
            Self::Moved if !text.adds_any_of(LineRange::single(line)) => 0..0,
            Self::SameText | Self::FirstLine | Self::Moved => 1..2,
        };
        lines.take(LONGEST_HUNK).map(|line| self.key(path, line, &own)).collect()
    }
}

fn fingerprint(text: &Lines, line: u32) -> Fingerprint {
    let bare: String = if line == 0 { String::new() } else { text.line(line).split_whitespace().collect() };
    Fingerprint::of(&[&bare])
}
