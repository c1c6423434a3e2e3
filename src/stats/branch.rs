//! Reads every pull request's records from the findings branch, as the clone has it.

use std::collections::BTreeMap;

use super::record::{Record, VERSION};
use super::totals::Stats;
use super::{findings_file, pull};
use crate::change::{Entry, FileSource, Oid, Repo};
use crate::domain::{Problem, REVIEWS_FOLDER, Result};
use crate::text::{self, count, static_regex};

/// The branch that holds the FINDINGS files by default, and the records.
pub const BRANCH: &str = "tiercel/findings";

/// A pull request's folder on that branch.
pub fn folder_of(number: u64) -> String {
    format!("{REVIEWS_FOLDER}/pr-{number}")
}

/// Totals the pull requests that have a record from `since` on, which is in seconds since 1970.
pub fn read(repo: &Repo, since: Option<i64>) -> Result<Stats> {
    let mut reader = Reader { files: FileSource::Commit(repo, tip(repo)?), unread: Vec::new() };
    let mut stats = Stats::default();
    let (mut older, mut unlisted) = (0, 0);
    for name in reader.files.names_in(REVIEWS_FOLDER)? {
        let Some(number) = name.strip_prefix("pr-").and_then(|number| number.parse().ok()) else { continue };
        let mut records = reader.records(number)?;
        let is_older = records.is_empty();
        if is_older {
            records = reader.findings_files(number)?;
        }
        if records.iter().any(|record| since.is_none_or(|since| record.time >= since)) {
            older += usize::from(is_older);
            unlisted += records.last().map_or(0, |record| record.unlisted.min(u32::MAX as usize));
            stats.add(number, &records, pull::findings(&records));
        }
    }
    stats.finish();
    stats.notes = notes(older, unlisted, &reader.unread);
    stats.partial = !stats.notes.is_empty();
    Ok(stats)
}

/// What is missing: of the `older` pull requests, the `unlisted` findings and the `unread` files.
fn notes(older: usize, unlisted: usize, unread: &[String]) -> Vec<String> {
    let notes = [
        (
            older,
            format!(
                "Read from FINDINGS files alone, which hold no time, tokens or later waivers: {}.",
                count(older, "pull request")
            ),
        ),
        (unlisted, format!("Left out, since a ledger had no room: {}.", count(unlisted, "open finding"))),
        (unread.len(), format!("Damaged, or written by a later release of Tiercel: {}.", text::list_some(unread))),
    ];
    notes.into_iter().filter(|(number, _)| *number > 0).map(|(_, note)| note).collect()
}

/// The latest commit of the branch, be it the clone's own or a remote's.
fn tip(repo: &Repo) -> Result<Oid> {
    let mut latest: Option<Oid> = None;
    for tip in repo.tips_of(BRANCH) {
        let is_behind = match latest {
            Some(latest) => repo.merge_base(latest, tip)? == Some(tip),
            None => false,
        };
        if !is_behind {
            latest = Some(tip);
        }
    }
    latest.ok_or_else(|| {
        Problem::new(
            format!("this clone has no branch `{BRANCH}`, on which reviews of pull requests are recorded"),
            format!(
                "run `git fetch origin {BRANCH}:refs/remotes/origin/{BRANCH}`; the first review on GitHub makes the \
                 branch, unless `commit-findings` is `pr` or `off`"
            ),
        )
    })
}

/// Reads files of the branch, and notes those that it cannot.
struct Reader<'a> {
    files: FileSource<'a>,
    unread: Vec<String>,
}

impl Reader<'_> {
    /// A pull request's records, in the order in which things happened.
    fn records(&mut self, number: u64) -> Result<Vec<Record>> {
        let parse = |text: &str| serde_json::from_str::<Record>(text).ok().filter(|record| record.version <= VERSION);
        let mut records = self.numbered(number, Record::number_of, parse)?;
        records.sort_by_key(|record| record.head_since);
        Ok(records)
    }

    /// The records that its FINDINGS files come to.
    fn findings_files(&mut self, number: u64) -> Result<Vec<Record>> {
        static_regex!(NAME, r"^FINDINGS\.([0-9]+)\.md$");
        self.numbered(number, |name| NAME.captures(name)?[1].parse().ok(), findings_file::read)
    }

    /// Parses those of a pull request's files that have a number, in that order.
    fn numbered(
        &mut self,
        pull: u64,
        number_of: impl Fn(&str) -> Option<u64>,
        parse: impl Fn(&str) -> Option<Record>,
    ) -> Result<Vec<Record>> {
        let folder = folder_of(pull);
        let names = self.files.names_in(&folder)?.into_iter();
        let paths: BTreeMap<_, _> = names.filter_map(|it| Some((number_of(&it)?, format!("{folder}/{it}")))).collect();
        let mut records = Vec::new();
        for path in paths.into_values() {
            let Entry::File(bytes) = self.files.get(&path)? else { continue };
            match parse(&text::decode(&bytes)) {
                Some(record) => records.push(record),
                None => self.unread.push(path),
            }
        }
        Ok(records)
    }
}
