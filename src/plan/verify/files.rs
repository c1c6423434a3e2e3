//! V1 for files: what each step finds, creates, moves and deletes.

use std::collections::HashMap;

use super::{Ground, Outcome};
use crate::domain::{Area, Priority};
use crate::plan::Issue;
use crate::plan::document::List;
use crate::plan::intent::{Action, Deed, has_extension};
use crate::plan::source::Source;
use crate::text::{self, code, constant};

/// The source's files first, under the same indices, then those that steps create.
pub(super) struct Tree {
    files: Vec<Life>,
    by_name: HashMap<String, Vec<usize>>,
}

struct Life {
    /// Each path that it has had, and from which step on.
    paths: Vec<(Option<usize>, String)>,
    deleted_in: Option<usize>,
}

impl Life {
    fn path(&self) -> &str {
        self.paths.last().map_or("", |(_, path)| path)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Plans shorten paths from the left.
pub(super) fn ends_with_path(path: &str, written: &str) -> bool {
    path.strip_suffix(written).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

impl Tree {
    pub fn of(source: &Source) -> Self {
        let mut tree = Self { files: Vec::new(), by_name: HashMap::new() };
        source.files.iter().for_each(|file| tree.add(None, &file.path));
        tree
    }

    fn add(&mut self, step: Option<usize>, path: &str) {
        self.by_name.entry(file_name(path).into()).or_default().push(self.files.len());
        self.files.push(Life { paths: vec![(step, path.into())], deleted_in: None });
    }

    /// Where a file is once a step is done, unless it is gone by then.
    pub fn path_after(&self, file: usize, step: usize) -> Option<&str> {
        let life = &self.files[file];
        let path = life.paths.iter().rfind(|(since, _)| *since <= Some(step)).map(|(_, path)| path.as_str());
        path.filter(|_| life.deleted_in.is_none_or(|deleted| deleted > step))
    }

    pub fn deleted_in(&self, file: usize) -> Option<usize> {
        self.files[file].deleted_in
    }

    /// The files that have ever gone by a written path. The whole path wins over the end of one.
    pub fn ever_named(&self, written: &str) -> Vec<usize> {
        self.named(written, |life| &life.paths)
    }

    fn named(&self, written: &str, paths: impl Fn(&Life) -> &[(Option<usize>, String)]) -> Vec<usize> {
        let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let candidates = self.by_name.get(file_name(written)).into_iter().flatten().copied();
            candidates.filter(|&file| paths(&self.files[file]).iter().any(|(_, path)| fits(path))).collect()
        };
        let exact = matching(&|path| path == written && written.contains('/'));
        // A step may have written a new file's path short.
        let is_short_for = |path: &str| ends_with_path(written, path) && self.is_planned(path);
        if exact.is_empty() { matching(&|path| ends_with_path(path, written) || is_short_for(path)) } else { exact }
    }

    /// Whether a full path is that of a source file that no step has moved.
    fn is_original(&self, path: &str) -> bool {
        path.contains('/') && self.find(path).iter().any(|&file| self.files[file].paths == [(None, path.into())])
    }

    fn is_planned(&self, path: &str) -> bool {
        let is_new = |life: &Life| life.paths.iter().any(|(since, known)| since.is_some() && known == path);
        self.by_name.get(file_name(path)).into_iter().flatten().any(|&file| is_new(&self.files[file]))
    }

    /// The files that a written path names now: itself, or all that are under it.
    pub fn find(&self, written: &str) -> Vec<usize> {
        let found = self
            .named(written, |life| if life.deleted_in.is_none() { &life.paths[life.paths.len() - 1..] } else { &[] });
        if !found.is_empty() || has_extension(written) {
            return found;
        }
        let folder = format!("{}/", written.trim_end_matches('/'));
        let living = || (0..self.files.len()).filter(|&file| self.files[file].deleted_in.is_none());
        let under: Vec<_> = living().filter(|&file| self.files[file].path().starts_with(&folder)).collect();
        let deeper = format!("/{folder}");
        if under.is_empty() {
            living().filter(|&file| self.files[file].path().contains(&deeper)).collect()
        } else {
            under
        }
    }

    pub fn matching(&self, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.files.len()).filter(|&file| fits(self.files[file].path())).collect()
    }

    /// Carries out one step, and raises what does not exist as it says.
    pub fn follow(&mut self, ground: &Ground<'_>, step: usize, actions: &[Action], outcome: &mut Outcome) {
        let mut missing = Vec::new();
        for action in actions {
            match &action.deed {
                Deed::ChangeFile(path) | Deed::DeleteFile(path) | Deed::MoveFile(path, _)
                    if self.find(path).is_empty() =>
                {
                    missing.push((action, path))
                }
                Deed::ChangeFile(path) => self.check_dependency(ground, step, action, path, outcome),
                Deed::CreateFile(path)
                    if has_extension(path)
                        && !action.is_hedged
                        && !ground.underway.paths.contains(path)
                        && !deletes(actions, path)
                        && self.is_original(path) =>
                {
                    let message =
                        format!("V1: {} creates {}, which already exists.", ground.plan.steps[step].name(), code(path));
                    outcome.raise(Priority::Medium, action.line, &["exists", path], message);
                }
                _ => {}
            }
        }

        for action in actions {
            let is_taken_for_old = |path: &String| {
                missing.iter().any(|(_, other)| *other == path) && (self.near(path).is_some() || !fills(actions, path))
            };
            match &action.deed {
                Deed::MoveFile(from, to) => self.relocate(step, from, to),
                Deed::CreateFile(path)
                    if self.find(path).iter().all(|&file| self.files[file].path() != path)
                        && (path.contains('/') || self.find(path).is_empty()) =>
                {
                    self.add(Some(step), path)
                }
                Deed::AddToFile(path)
                    if missing
                        .iter()
                        .any(|(other, name)| other.list == List::Artifacts && file_name(name) == file_name(path)) => {}
                Deed::NameFile(path) | Deed::AddToFile(path)
                    if self.find(path).is_empty() && !is_taken_for_old(path) =>
                {
                    self.check_spelling(ground, step, actions, action, path, outcome);
                    self.add(Some(step), path);
                }
                _ => {}
            }
        }
        for (action, path) in
            missing.into_iter().filter(|(action, path)| !action.is_hedged && self.find(path).is_empty())
        {
            self.raise_missing(ground, step, action, path, outcome);
        }
        for action in actions {
            if let Deed::DeleteFile(path) = &action.deed {
                let found = self.find(path);
                // A short name that fits several files deletes none for certain.
                let certain = found.iter().filter(|_| found.len() == 1 || !has_extension(path));
                certain.for_each(|&file| self.files[file].deleted_in = Some(step));
            }
        }
    }

    fn relocate(&mut self, step: usize, from: &str, to: &str) {
        let (found, from) = (self.find(from), from.trim_end_matches('/'));
        if found.len() > 1 && has_extension(from) || found.is_empty() && self.find(to).is_empty() {
            return self.add(Some(step), to);
        }
        let into_folder = to.ends_with('/') && (has_extension(from) || !self.find(to).is_empty());
        let to = if into_folder { format!("{to}{}", file_name(from)) } else { to.trim_end_matches('/').to_owned() };
        for file in found {
            let path = self.files[file].path();
            let start =
                if path.starts_with(from) { 0 } else { path.find(&format!("/{from}")).map_or(0, |slash| slash + 1) };
            let (before, after) = (&path[..start], path.get(start + from.len()..).unwrap_or_default());
            // A bare new name stays in the old folder.
            let folder =
                if to.contains('/') || !has_extension(from) { "" } else { &from[..from.len() - file_name(from).len()] };
            let moved = format!("{}{folder}{to}{after}", if to.starts_with(before) { "" } else { before });
            if file_name(&moved) != file_name(path) {
                self.by_name.entry(file_name(&moved).into()).or_default().push(file);
            }
            self.files[file].paths.push((Some(step), moved));
        }
    }

    /// An existing path that a missing one is likely a slip for.
    fn near(&self, written: &str) -> Option<&str> {
        let name = file_name(written);
        let living = |name: &str| {
            self.by_name
                .get(name)
                .into_iter()
                .flatten()
                .map(|&file| &self.files[file])
                .filter(|life| life.deleted_in.is_none())
                .collect::<Vec<_>>()
        };
        let folder = &written[..written.len() - name.len()];
        let is_beside =
            |other: &&str| living(other).iter().any(|life| ends_with_path(life.path(), &format!("{folder}{other}")));
        let sibling = text::nearest(
            name,
            self.by_name
                .keys()
                .map(String::as_str)
                .filter(|other| other.len().abs_diff(name.len()) < 4)
                .filter(is_beside),
        );
        let stem = |name: &'_ str| name.split('.').next().unwrap_or_default().to_owned();
        let is_part = |other: &&str| {
            other.len() > 6
                && *other != name
                && other.rsplit('.').next() == name.rsplit('.').next()
                && stem(name).starts_with(&stem(other))
        };
        let sibling =
            sibling.or_else(|| self.by_name.keys().map(String::as_str).filter(is_part).filter(is_beside).max());
        living(sibling.unwrap_or(name))
            .into_iter()
            .map(Life::path)
            .min_by_key(|path| strsim::levenshtein(path, written))
    }

    fn raise_missing(&self, ground: &Ground<'_>, step: usize, action: &Action, path: &str, outcome: &mut Outcome) {
        constant!(
            REARRANGES,
            r"(?i)\b(?:mv|mov(?:e|ed|ing)|renam(?:e|ed|ing)|relocate\w*)\b.*\b(?:files?|director\w+|folders?|crates?|packages?|table)\b|\bgit mv\b"
        );
        let steps = &ground.plan.steps;
        let is_underway =
            ground.underway.paths.iter().any(|changed| ends_with_path(changed, path) || changed.starts_with(path));
        let earlier = self.ever_named(path).first().map(|&file| &self.files[file]);
        let last_step = earlier.and_then(|life| life.deleted_in.or(life.paths.last()?.0));
        if is_underway
            || (ground.is_ignored)(path)
            || last_step == Some(step)
            || (!has_extension(path) && !path.ends_with('/'))
        {
            return;
        }
        let so_far = ground.plan.excerpt(&(steps[0].lines.start..steps[step].lines.end));
        let creates = |other: &&crate::plan::document::Step| {
            let actions = if ground.plan.excerpt(&other.lines).contains(file_name(path)) {
                crate::plan::intent::actions(other)
            } else {
                Vec::new()
            };
            actions.iter().any(|action| matches!(&action.deed, Deed::CreateFile(new) | Deed::MoveFile(_, new) if ends_with_path(new, path) || ends_with_path(path, new)))
        };
        let near = self.near(path);
        let cause = match (earlier, last_step, steps[step + 1..].iter().find(creates)) {
            (Some(life), Some(by), _) if life.deleted_in.is_some() => format!("which {} has deleted", steps[by].name()),
            (Some(life), Some(by), _) => format!("which {} has moved to {}", steps[by].name(), code(life.path())),
            (.., Some(later)) => format!("which does not exist until {} creates it", later.name()),
            _ => format!(
                "which does not exist{}",
                near.map(|near| format!("; did you mean {}?", code(near))).unwrap_or_default()
            ),
        };
        // Files may have been made or moved in words that were not understood.
        let is_told_of =
            ground.plan.excerpt(&(steps[0].lines.start..steps[step].lines.start)).contains(file_name(path))
                && near.is_none();
        let may_have_moved =
            REARRANGES.is_match(so_far) && (near.is_none_or(|near| file_name(near) == file_name(path)));
        let is_called_renamed = ["formerly", "renamed from", "(was "]
            .iter()
            .any(|words| ground.plan.text.line(action.line).contains(words));
        let is_vague = action.list == List::Tasks && !path.contains('/') && near.is_none();
        let is_doubtful = if earlier.is_some() {
            action.list == List::Tasks && !path.contains('/')
        } else {
            is_told_of || may_have_moved || is_vague || is_called_renamed
        };
        let verb = match action.deed {
            Deed::DeleteFile(_) => "deletes",
            Deed::MoveFile(..) => "moves",
            _ => "changes",
        };
        let message = format!(
            "V1: {} {verb} {}, {cause}{}",
            steps[step].name(),
            code(path),
            if cause.ends_with('?') { "" } else { "." }
        );
        outcome.raise(
            if is_doubtful { Priority::Medium } else { Priority::High },
            action.line,
            &["missing", file_name(path)],
            message,
        );
    }

    /// An artifact that is not said to be new, and is named much like an old file that the step never creates.
    fn check_spelling(
        &self,
        ground: &Ground<'_>,
        step: usize,
        actions: &[Action],
        action: &Action,
        path: &str,
        outcome: &mut Outcome,
    ) {
        let is_created = actions
            .iter()
            .any(|other| matches!(&other.deed, Deed::CreateFile(new) if file_name(new) == file_name(path)));
        let near = self.near(path).filter(|near| file_name(near) != file_name(path));
        if let Some(near) = near.filter(|_| !is_created && action.list == List::Artifacts) {
            let message = format!(
                "V1: {} lists {}, which does not exist and is not said to be new; did you mean {}?",
                ground.plan.steps[step].name(),
                code(path),
                code(near)
            );
            outcome.raise(Priority::Medium, action.line, &["missing", file_name(path)], message);
        }
    }

    /// Steps are carried out in any order that their dependencies allow.
    fn check_dependency(&self, ground: &Ground<'_>, step: usize, action: &Action, path: &str, outcome: &mut Outcome) {
        let (plan, found) = (ground.plan, self.find(path));
        let [file] = found[..] else { return };
        let Some(maker) = self.files[file].paths[0].0 else { return };
        let mut before = vec![step];
        let mut next = 0;
        while let Some(&current) = before.get(next) {
            let substeps = (0..step).filter(|&other| plan.steps[other].parent == Some(current));
            let new: Vec<_> = plan
                .needs(&plan.steps[current])
                .into_iter()
                .chain(plan.steps[current].parent)
                .chain(substeps)
                .filter(|other| !before.contains(other))
                .collect();
            before.extend(new);
            next += 1;
        }
        if !before.contains(&maker) && plan.steps.iter().any(|step| step.depends_on.is_some()) {
            let message = format!(
                "{} changes {}, but does not depend on {}, which creates it.",
                plan.steps[step].name(),
                code(file_name(path)),
                plan.steps[maker].name()
            );
            outcome.issues.push(Issue::new(Priority::Medium, Area::Sequencing, action.line, message));
        }
    }
}

/// Whether a task puts anything into the file.
fn fills(actions: &[Action], path: &str) -> bool {
    actions.iter().filter(|action| action.list == List::Tasks).any(|action| {
        matches!(&action.deed, Deed::CreateFile(own) | Deed::NameFile(own) | Deed::AddToFile(own) if file_name(own) == file_name(path))
    })
}

fn deletes(actions: &[Action], path: &str) -> bool {
    actions
        .iter()
        .any(|action| matches!(&action.deed, Deed::DeleteFile(gone) | Deed::MoveFile(gone, _) if gone == path))
}
