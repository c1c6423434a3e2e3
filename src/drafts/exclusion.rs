//! Chooses the paths that a check is waived on again and again, and is of no use on.

use std::collections::{BTreeMap, BTreeSet};

use crate::repo_path::RepoPath;
use crate::text::static_regex;

static_regex!(
    /// The names of folders whose code is held to other standards than a product's.
    KNOWN_FOLDER,
    r"(?ix) ^_* (?: tests? | specs? | e2e | fixtures? | testdata | mocks? | snapshots? | bench(?:es|marks?)? | examples?
        | samples? | demos? | docs? | scripts? | migrations? | vendor(?:ed)? | third[_-]party | generated | gen ) _*$"
);
static_regex!(
    /// The end of a name that marks a test or generated code.
    KNOWN_ENDING,
    r"[._](?:test|spec|stories|generated|gen|pb|pb2|min)\.[A-Za-z]+$"
);
static_regex!(
    /// A path that a glob can spell as it is.
    PLAIN,
    r"^[\w./@+=~-]+$"
);

/// The files that bear on an exclusion, each as a path from the check's folder.
pub(super) struct Evidence<'a> {
    /// The file and the pull request of each waived finding.
    pub waived: Vec<(&'a str, u64)>,
    /// Those in which one of its findings was fixed.
    pub fixed: BTreeSet<&'a str>,
    /// Those that it covers today.
    pub covered: BTreeSet<&'a str>,
}

/// A glob, and whether it is a known kind of file, as opposed to some folder or one file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    glob: String,
    is_known: bool,
}

/// Whether the waivers on these pull requests, one for each, are more than a single case.
pub(super) fn is_repeated(pulls: impl IntoIterator<Item = u64>) -> bool {
    let pulls = Vec::from_iter(pulls);
    pulls.len() >= 3 || pulls.iter().any(|pull| *pull != pulls[0])
}

impl Evidence<'_> {
    /// The glob that takes in the most waivers, and of those that do, the fewest other files. Also returns how many
    /// covered files it holds, and the indices of its waivers.
    pub fn best(&self) -> Option<(String, usize, Vec<usize>)> {
        let mut by_candidate: BTreeMap<Candidate, Vec<usize>> = BTreeMap::new();
        for (index, (path, _)) in self.waived.iter().enumerate() {
            candidates(path).into_iter().for_each(|it| by_candidate.entry(it).or_default().push(index));
        }
        by_candidate.retain(|_, own| is_repeated(own.iter().map(|index| self.waived[*index].1)));
        let rate = |(candidate, own): (Candidate, Vec<usize>)| {
            let holds = |path: &&&str| candidates(path).contains(&candidate);
            let files: BTreeSet<_> = own.iter().map(|index| self.waived[*index].0).collect();
            let covered = self.covered.iter().filter(holds).count();
            let leaves_some = covered < self.covered.len() || covered == 0;
            let is_earned = (candidate.is_known && files.len() > 1)
                || candidate.glob == format!("/{}", files.first()?)
                || (files.len() > 1 && files.len() * 2 >= covered && covered * 2 < self.covered.len());
            let is_safe = leaves_some && is_earned && !self.fixed.iter().any(|path| holds(&path));
            let rank = (
                own.len(),
                candidate.is_known,
                std::cmp::Reverse(covered),
                candidate.glob.matches('/').count(),
                candidate.glob.starts_with('/'),
            );
            is_safe.then_some((rank, candidate.glob, covered, own))
        };
        by_candidate.into_iter().filter_map(rate).max().map(|(_, glob, covered, own)| (glob, covered, own))
    }
}

/// The globs that could leave a file out: itself, each folder above it, and its kind.
fn candidates(path: &str) -> Vec<Candidate> {
    let name = RepoPath::new(path).file_name();
    let mut all = vec![Candidate { glob: format!("/{path}"), is_known: false }];
    for (end, _) in path.match_indices('/') {
        let folder = RepoPath::new(&path[..end]).file_name();
        all.push(Candidate { glob: format!("/{}/**", &path[..end]), is_known: KNOWN_FOLDER.is_match(folder) });
        all.extend(
            KNOWN_FOLDER.is_match(folder).then(|| Candidate { glob: format!("**/{folder}/**"), is_known: true }),
        );
    }
    all.retain(|candidate| PLAIN.is_match(&candidate.glob.replace("**", "")) && !path.contains('*'));
    let ending = KNOWN_ENDING.find(name).map(|ending| format!("*{}", ending.as_str()));
    let start = (name.starts_with("test_") && name.ends_with(".py")).then(|| "test_*.py".to_owned());
    all.extend(ending.or(start).map(|glob| Candidate { glob, is_known: true }));
    all
}
