//! Reads a repository's past: its commits, and which of them wrote a line.

use std::ffi::OsStr;

use git2::Oid;

use super::Repo;
use crate::domain::{Problem, Result};
use crate::text;

/// A commit, as the log shows it.
pub struct LoggedCommit {
    pub id: Oid,
    /// Empty for a root commit, and for the oldest commits of a shallow clone.
    pub parents: Vec<Oid>,
    pub message: String,
    /// Its author's name.
    pub author: String,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
}

/// Where a line was written: the commit, and the line's place in that commit.
#[derive(Clone)]
pub struct BlamedLine {
    /// Its number in the version that was asked about.
    pub line: u32,
    pub commit: Oid,
    pub original_path: String,
    pub original_line: u32,
}

impl LoggedCommit {
    /// The first line of its message.
    pub fn subject(&self) -> &str {
        self.message.trim_start().lines().next().unwrap_or_default()
    }
}

impl Repo {
    /// `head` and its ancestors, the newest first.
    pub fn ancestors(&self, head: Oid) -> Result<Vec<Oid>> {
        let git = self.git();
        let mut walk = git.revwalk()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::TIME)?;
        walk.push(head)?;
        Ok(walk.collect::<Result<_, _>>()?)
    }

    /// Reads one commit.
    pub fn logged(&self, id: Oid) -> Result<LoggedCommit> {
        let git = self.git();
        let commit = git.find_commit(id)?;
        Ok(LoggedCommit {
            id,
            parents: commit.parent_ids().filter(|parent| git.find_commit(*parent).is_ok()).collect(),
            message: text::decode(commit.message_bytes()),
            author: text::decode(commit.author().name_bytes()),
            time: commit.time().seconds(),
        })
    }

    /// Who wrote these lines of a file at `commit`, looking through renames, re-indenting and moves. libgit2's blame
    /// follows no moves, so this runs git.
    pub fn blame(&self, commit: Oid, path: &str, lines: &[u32]) -> Result<Vec<BlamedLine>> {
        if lines.is_empty() {
            return Ok(Vec::new());
        }
        // Neither a filter nor a list of commits to skip is taken from the configuration.
        let fixed = "-c core.quotePath=false blame --line-porcelain -w -M -C --no-textconv --no-ignore-revs-file";
        let mut arguments: Vec<String> = fixed.split(' ').map(str::to_owned).collect();
        // Git knows a move by its length, so it has to see the lines around as well.
        arguments
            .extend(lines.iter().map(|line| format!("-L{},+{}", line.saturating_sub(AROUND).max(1), 2 * AROUND + 1)));
        arguments.extend([commit.to_string(), "--".into(), path.into()]);
        let output =
            self.run_local_git(&arguments.iter().map(OsStr::new).collect::<Vec<_>>(), &[]).map_err(|cause| {
                Problem::new(
                    format!("`git blame` failed on {} at {commit}: {cause}", text::code(path)),
                    "put git 2.23 or later on PATH, and check the repository with `git fsck`",
                )
            })?;
        let mut blamed = read_porcelain(&String::from_utf8_lossy(&output));
        blamed.retain(|blamed| lines.contains(&blamed.line));
        Ok(blamed)
    }
}

/// How many lines on each side of a line are blamed with it.
const AROUND: u32 = 3;

/// Reads the output of `git blame --line-porcelain`.
fn read_porcelain(output: &str) -> Vec<BlamedLine> {
    let header = |row: &str| {
        let mut words = row.split(' ');
        let commit = words.next().filter(|word| word.len() >= 40)?.parse().ok()?;
        let original_line = words.next()?.parse().ok()?;
        Some(BlamedLine { line: words.next()?.parse().ok()?, commit, original_path: String::new(), original_line })
    };
    let mut blamed: Vec<BlamedLine> = Vec::new();
    for row in output.lines() {
        if let (Some(path), Some(last)) = (row.strip_prefix("filename "), blamed.last_mut()) {
            last.original_path = path.into();
        } else {
            blamed.extend(header(row));
        }
    }
    blamed
}
