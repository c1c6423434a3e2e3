//! Tries each edit on its file, so that one that would do harm is neither offered nor applied.

use crate::syntax::{self, Edit, Harm, edit};

/// How often one file is parsed to tell the edits that break it from the others. Those still in doubt count as harmful.
const MOST_PARSES: usize = 64;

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
    let Some(known_errors) = (!edits.is_empty()).then(|| syntax::syntax_errors(path, source)).flatten() else { return };

    // All are tried at once, and a group that breaks the file is halved.
    let (mut groups, mut parses) = (std::collections::VecDeque::from([edits]), 0);
    while let Some(mut group) = groups.pop_front() {
        parses += 1;
        if parses <= MOST_PARSES && syntax::syntax_errors(path, &applied(&group, source)) <= Some(known_errors) {
            continue;
        }
        if group.len() > 1 && parses <= MOST_PARSES {
            let second_half = group.split_off(group.len() / 2);
            groups.extend([group, second_half]);
            continue;
        }
        for edit in group {
            *edit = Err(Harm::BreaksSyntax(edit.as_ref().map(|edit| edit.text.clone()).unwrap_or_default()));
        }
    }
}

/// An edit that overlaps an earlier one is left out.
fn applied(edits: &[Candidate<'_>], source: &str) -> String {
    let mut edits: Vec<_> = edits.iter().filter_map(|edit| edit.as_ref().ok()).collect();
    edits.sort_by_key(|edit| edit.span.start);
    let (mut result, mut done) = (String::new(), 0);
    for edit in edits {
        if edit.span.start >= done {
            result.extend([&source[done..edit.span.start], &edit.text]);
            done = edit.span.end;
        }
    }
    result + &source[done..]
}
