//! Brings in the commits that a shallow checkout lacks.

use std::collections::HashSet;
use std::fs;

use git2::Oid;

use super::Repo;
use crate::domain::{Problem, Result};

/// The steps by which a fetch goes deeper. Most branches fork within the first.
const DEPTHS: [&str; 3] = ["--depth=32", "--deepen=256", "--deepen=4096"];
/// The ref that the base branch is fetched into.
const BASE_REF: &str = "refs/tiercel/base";

/// Where a repository's missing commits are fetched from.
pub struct Remote<'a> {
    repo: &'a Repo,
    address: String,
}

/// What a commit is reviewed against.
#[derive(Clone, Copy)]
pub enum Base<'a> {
    /// `earlier` stands in for a branch that has since merged the head.
    Branch {
        name: &'a str,
        earlier: Option<Oid>,
    },
    Commit(Oid),
    Nothing,
}

/// How a head is related to its base.
pub struct Ancestry {
    /// Where the base is now.
    pub base_tip: Oid,
    pub merge_base: Option<Oid>,
}

impl<'a> Remote<'a> {
    /// The checkout's `origin`, or `fallback` where it has none.
    pub fn of(repo: &'a Repo, fallback: String) -> Self {
        let has_origin = repo.git().find_remote("origin").is_ok();
        Self { repo, address: if has_origin { "origin".into() } else { fallback } }
    }

    /// Fetches `head` and its base, as far back as it takes to be sure where they fork.
    pub fn fetch(&self, head: Oid, base: Base<'_>) -> Result<Ancestry> {
        let from_commit = |base: Oid| self.fetch_until_forked(&[base.to_string(), head.to_string()], head, || Ok(base));
        let (base_tip, merge_base) = match base {
            Base::Nothing => return from_commit(head).map(|_| Ancestry { base_tip: head, merge_base: None }),
            Base::Commit(base) => (base, from_commit(base)?),
            Base::Branch { name, earlier } => {
                let tip = || self.repo.resolve(BASE_REF, "the fetched base");
                let found =
                    self.fetch_until_forked(&[format!("+refs/heads/{name}:{BASE_REF}"), head.to_string()], head, tip)?;
                match earlier {
                    Some(earlier) if found == Some(head) => (tip()?, from_commit(earlier)?),
                    _ => (tip()?, found),
                }
            }
        };
        if merge_base.is_none() {
            return Err(Problem::new(
                "the change and its base have no commit in common",
                "rebase it onto its base branch",
            ));
        }
        Ok(Ancestry { base_tip, merge_base })
    }

    /// Fetches this many more of the commits under `tip`.
    pub fn deepen(&self, tip: Oid, commits: usize) -> Result<()> {
        self.run_fetch(Some(&format!("--deepen={commits}")), &[tip.to_string()])
    }

    /// Fetches `wanted` ever deeper, until the merge base of `base` and `head` is certain. Returns it.
    fn fetch_until_forked(&self, wanted: &[String], head: Oid, base: impl Fn() -> Result<Oid>) -> Result<Option<Oid>> {
        for depth in DEPTHS.into_iter().chain(["--unshallow"]) {
            // A depth would make a complete clone shallow.
            let is_partial = self.repo.is_shallow() || self.repo.head().is_none();
            self.run_fetch(is_partial.then_some(depth), wanted)?;
            let found = self.repo.merge_base(base()?, head)?;
            if !self.may_hide_a_later_fork(&[base()?, head], found)? {
                return Ok(found);
            }
        }
        self.repo.merge_base(base()?, head)
    }

    /// Whether the merge base may be later than `found`. In a shallow history it may, if a cut-off line leads past it.
    fn may_hide_a_later_fork(&self, tips: &[Oid], found: Option<Oid>) -> Result<bool> {
        let git = self.repo.git();
        let boundary = fs::read_to_string(git.commondir().join("shallow")).unwrap_or_default();
        let boundary: HashSet<Oid> = boundary.lines().filter_map(|line| line.parse().ok()).collect();
        if boundary.is_empty() {
            return Ok(false);
        }
        let mut walk = git.revwalk()?;
        for tip in tips {
            walk.push(*tip)?;
        }
        if let Some(commit) = found {
            walk.hide(commit)?;
        }
        Ok(walk.any(|commit| commit.is_ok_and(|commit| boundary.contains(&commit))))
    }

    /// Runs one `git fetch`.
    fn run_fetch(&self, depth: Option<&str>, wanted: &[String]) -> Result<()> {
        let mut arguments = vec!["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
        arguments.extend(depth);
        arguments.extend(["--", &self.address]);
        arguments.extend(wanted.iter().map(String::as_str));
        self.repo.run_remote_git(&arguments)?;
        self.repo.reopen()
    }
}
