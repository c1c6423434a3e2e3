//! Tries each edit on its file, so that one that would do harm is neither offered nor applied.

use std::collections::VecDeque;

use crate::syntax::{Edit, Harm, Original, edit};

/// How often one file is tried to tell the edits that break it from the others. Those still in doubt count as harmful.
const MOST_TRIALS: usize = 64;

type Candidate<'a> = &'a mut Result<Edit, Harm>;

pub(super) fn mark_harmful(mut edits: Vec<Candidate<'_>>, path: &str, source: &str) {
    if !edits.is_empty() && edit::is_in_legacy_encoding(source) {
        for edit in
            edits.iter_mut().filter(|edit| edit.as_ref().is_ok_and(|edit| !edit.keeps_legacy_characters(source)))
        {
            **edit = Err(Harm::Encoding);
        }
    }
    edits.retain(|edit| edit.is_ok());
    if edits.is_empty() {
        return;
    }
    let original = Original::of(path, source);

    // All are tried at once, and a group that does harm is halved. Each is tried along with those that have passed,
    // since two deletions may empty a body that neither does.
    let (mut groups, mut passed, mut trials) = (VecDeque::from([edits]), Vec::<Edit>::new(), 0);
    while let Some(mut group) = groups.pop_front() {
        trials += 1;
        let own: Vec<_> = group.iter().filter_map(|edit| edit.as_ref().ok()).collect();
        let harm = match trials {
            ..=MOST_TRIALS => original.harm_of(&own.iter().copied().chain(&passed).collect::<Vec<_>>()),
            _ => Some(Harm::BreaksSyntax(String::new())),
        };
        match harm {
            None => passed.extend(own.into_iter().cloned()),
            Some(_) if group.len() > 1 && trials <= MOST_TRIALS => {
                let second_half = group.split_off(group.len() / 2);
                groups.extend([group, second_half]);
            }
            Some(harm) => {
                for edit in group {
                    *edit = Err(match (&harm, &*edit) {
                        (Harm::BreaksSyntax(_), Ok(edit)) => Harm::BreaksSyntax(edit.text.clone()),
                        _ => harm.clone(),
                    });
                }
            }
        }
    }
}
