//! V1 for files: what each step finds, creates, moves and deletes.

use super::tree::{Tree, ends_with_path, file_name};
use super::{Ground, Outcome};
use crate::domain::{Area, Priority};
use crate::plan::Issue;
use crate::plan::document::List;
use crate::plan::intent::{Action, Deed, has_extension};
use crate::text::{code, static_regex};

impl Tree {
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
                    if self.find(path).iter().all(|&file| self.life(file).path() != path)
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
                self.delete(step, path);
            }
        }
    }

    fn raise_missing(&self, ground: &Ground<'_>, step: usize, action: &Action, path: &str, outcome: &mut Outcome) {
        static_regex!(
            REARRANGES,
            r"(?i)\b(?:mv|mov(?:e|ed|ing)|renam(?:e|ed|ing)|relocate\w*)\b.*\b(?:files?|director\w+|folders?|crates?|packages?|table)\b|\bgit mv\b"
        );
        let steps = &ground.plan.steps;
        let is_underway =
            ground.underway.paths.iter().any(|changed| ends_with_path(changed, path) || changed.starts_with(path));
        let earlier = self.ever_named(path).first().map(|&file| self.life(file));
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
        let Some(maker) = self.life(file).paths[0].0 else { return };
        if !plan.prerequisites(step).contains(&maker) && plan.steps.iter().any(|step| step.depends_on.is_some()) {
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
