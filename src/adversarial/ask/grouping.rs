//! Groups the chunks of a large change by what belongs together.
//!
//! Chunks are joined along their strongest ties first, for as long as a group stays within the size of a request. The
//! groups are then packed into as few requests as come easily.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::agent::context::tested_name;
use crate::repo_path::RepoPath;
use crate::symbols::words;

/// A name that more chunks than this define says nothing about which of them is meant.
const MAX_DEFINERS: usize = 2;
/// The strength of a tie by one name, which is shared out among the chunks that use the name.
const NAME_STRENGTH: usize = 1000;

/// A chunk, as far as grouping goes.
pub(super) struct Member<'a> {
    pub path: &'a str,
    /// What a model is shown of it.
    pub text: &'a str,
    /// The names of the definitions that it changes.
    pub defines: Vec<&'a str>,
}

/// Why two chunks belong together. The stronger sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// With the length of the folder's path.
    Folder(usize),
    /// One uses names that the other defines, with the strength of them all.
    Names(usize),
    Test,
    File,
}

/// The positions of the members of each group, in order. No group of several has more than `max_bytes` of text.
pub(super) fn group(members: &[Member<'_>], max_bytes: usize) -> Vec<Vec<usize>> {
    let mut groups: Vec<_> = (0..members.len()).map(|member| (members[member].text.len(), vec![member])).collect();
    let mut group_of: Vec<_> = (0..members.len()).collect();
    let mut ties = [by_place(members), by_names(members)].concat();
    ties.sort_by_key(|&(tie, one, other)| (Reverse(tie), one, other));
    for (_, one, other) in ties {
        let (kept, joined) = (group_of[one].min(group_of[other]), group_of[one].max(group_of[other]));
        if kept != joined && groups[kept].0 + groups[joined].0 <= max_bytes {
            let (bytes, moved) = std::mem::take(&mut groups[joined]);
            for &member in &moved {
                group_of[member] = kept;
            }
            groups[kept].0 += bytes;
            groups[kept].1.extend(moved);
        }
    }

    let mut packed: Vec<(usize, BTreeSet<usize>)> = Vec::new();
    for (bytes, group) in groups.into_iter().filter(|(_, group)| !group.is_empty()) {
        match packed.iter_mut().find(|(taken, _)| taken + bytes <= max_bytes) {
            Some((taken, request)) => {
                *taken += bytes;
                request.extend(group);
            }
            None => packed.push((bytes, group.into_iter().collect())),
        }
    }
    packed.into_iter().map(|(_, request)| request.into_iter().collect()).collect()
}

/// Ties each member to the last one of its file, of its folder, and of its test or what it tests.
fn by_place(members: &[Member<'_>]) -> Vec<(Tie, usize, usize)> {
    let mut ties = Vec::new();
    let mut last_in_folder = HashMap::new();
    let mut last_of_name = HashMap::new();
    for (position, Member { path, .. }) in members.iter().enumerate() {
        let folder = RepoPath::new(path).parent();
        if let Some(last) = last_in_folder.insert(folder, position) {
            ties.push((
                if members[last].path == *path { Tie::File } else { Tie::Folder(folder.len()) },
                last,
                position,
            ));
        }
        // Two files that are both called `index` have nothing more in common than that.
        let has_other_name =
            |last: &usize| RepoPath::new(members[*last].path).file_name() != RepoPath::new(path).file_name();
        if let Some(last) = last_of_name.insert(tested_name(path), position).filter(has_other_name) {
            ties.push((Tie::Test, last, position));
        }
    }
    ties
}

/// Ties each member to those whose changed definitions it names.
fn by_names(members: &[Member<'_>]) -> Vec<(Tie, usize, usize)> {
    let mut definers: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for (position, member) in members.iter().enumerate() {
        for name in &member.defines {
            definers.entry(name).or_default().insert(position);
        }
    }
    definers.retain(|_, definers| definers.len() <= MAX_DEFINERS);
    let mut users: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for (position, member) in members.iter().enumerate() {
        for name in words(member.text).filter(|name| definers.get(name).is_some_and(|it| !it.contains(&position))) {
            users.entry(name).or_default().insert(position);
        }
    }
    let mut strengths: BTreeMap<_, usize> = BTreeMap::new();
    for (name, users) in &users {
        for &definer in &definers[name] {
            for &user in users {
                *strengths.entry((definer.min(user), definer.max(user))).or_default() += NAME_STRENGTH / users.len();
            }
        }
    }
    strengths.into_iter().map(|((one, other), strength)| (Tie::Names(strength), one, other)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_member_is_in_exactly_one_group_that_fits() {
        const NAMES: [&str; 6] = ["load", "save", "cart", "user", "price", "total"];
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(1..40);
            let mut name = || NAMES[random.usize(..NAMES.len())];
            let files: Vec<_> = (0..count)
                .map(|index| (format!("{}/{}.py", name(), name()), format!("{} ", name()).repeat(index % 25), name()))
                .collect();
            let members: Vec<_> =
                files.iter().map(|(path, text, name)| Member { path, text, defines: vec![name] }).collect();

            let groups = group(&members, 100);
            let mut all = groups.concat();
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(0..count), "seed {seed}");
            for group in groups.iter().filter(|group| group.len() > 1) {
                assert!(group.iter().map(|&member| members[member].text.len()).sum::<usize>() <= 100, "seed {seed}");
            }
        }
    }
}
