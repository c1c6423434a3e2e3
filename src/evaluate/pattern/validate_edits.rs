//! Tries each edit on its file, so that one that would do harm is neither offered nor applied.

use std::collections::VecDeque;

use crate::syntax::{Edit, EditValidator, FixRefusal, edit};

/// How often one file is parsed to tell the edits that break it from the others. Those still in doubt are refused.
const MAX_TRIALS: usize = 64;

/// The place where a match keeps its edit, into which a refusal can be written.
type EditSlot<'a> = &'a mut Result<Edit, FixRefusal>;

/// Replaces each edit that would harm the file with the reason for refusing it.
pub(super) fn refuse_unsafe(mut slots: Vec<EditSlot<'_>>, path: &str, source: &str) {
    if !slots.is_empty() && edit::is_in_legacy_encoding(source) {
        for slot in &mut slots {
            if slot.as_ref().is_ok_and(|edit| !edit.keeps_legacy_characters(source)) {
                **slot = Err(FixRefusal::Encoding);
            }
        }
    }
    slots.retain(|slot| slot.is_ok());
    if !slots.is_empty() {
        bisect(slots, &EditValidator::of(path, source));
    }
}

/// Tries all edits at once, and halves a group that is refused until the edits at fault stand alone.
///
/// Each group is tried along with those that have passed, since two deletions may empty a body that neither does.
fn bisect(slots: Vec<EditSlot<'_>>, validator: &EditValidator<'_>) {
    let mut groups = VecDeque::from([slots]);
    let mut passed = Vec::<Edit>::new();
    let mut trials = 0;
    while let Some(mut group) = groups.pop_front() {
        trials += 1;
        if trials > MAX_TRIALS {
            refuse(group, &FixRefusal::BreaksSyntax(String::new()));
            continue;
        }
        let edits: Vec<_> = group.iter().filter_map(|slot| slot.as_ref().ok()).collect();
        let with_passed: Vec<_> = edits.iter().copied().chain(&passed).collect();
        match validator.refusal_of(&with_passed) {
            None => passed.extend(edits.into_iter().cloned()),
            Some(_) if group.len() > 1 => {
                let second_half = group.split_off(group.len() / 2);
                groups.extend([group, second_half]);
            }
            Some(refusal) => refuse(group, &refusal),
        }
    }
}

/// Refuses every edit of a group. A syntax error is recorded with each edit's own replacement.
fn refuse(group: Vec<EditSlot<'_>>, refusal: &FixRefusal) {
    for slot in group {
        *slot = Err(match (refusal, &*slot) {
            (FixRefusal::BreaksSyntax(_), Ok(edit)) => FixRefusal::BreaksSyntax(edit.text.clone()),
            _ => refusal.clone(),
        });
    }
}
