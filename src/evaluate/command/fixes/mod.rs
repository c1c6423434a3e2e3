//! Works out what a check's formatter would do to the changed lines. It runs in a copy, after all checks.
//!
//! Of what it does to a file, the change's own part is what touches an added line, and what it would not do on the
//! base. That part is offered alone only if formatting it gives the same file as formatting the head.

mod formatter;
mod pieces;

use std::collections::BTreeMap;

use formatter::{Formatter, Texts};
use pieces::{Piece, Reformatting};

use super::Runner;
use crate::change::{Content, Side, TextChange, Workspace};
use crate::domain::{Fix, FixSource, LineEdit, LineRange, Result, Scope};
use crate::evaluate::Task;
use crate::syntax;

/// A changed file that a formatter is given.
struct Subject {
    change: TextChange,
    /// Its exact texts, as the formatter is to see them.
    head: String,
    base: Option<String>,
    /// Whether git stores it with LF and checks it out with CRLF.
    has_converted_endings: bool,
    /// Whether the check holds the change to account for all of its lines.
    counts_whole: bool,
}

impl Runner<'_> {
    /// The fix of each of the task's files that is `wanted` and has one, by path. The inner error says why the
    /// formatter could not run.
    pub fn work_out_fixes(
        &self,
        task: &Task<'_>,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Result<BTreeMap<String, Fix>, String>> {
        let check = task.check;
        let scripts = match (&check.fix_script, check.commands()) {
            (None, Some(commands)) => &commands.scripts,
            (script, _) => script.as_slice(),
        };
        let Some(Ok(Some(workspace))) = self.workspace.get() else { return Ok(Ok(BTreeMap::new())) };
        let subjects = self.subjects(task, workspace, wanted)?;
        if subjects.is_empty() {
            return Ok(Ok(BTreeMap::new()));
        }
        let formatter = Formatter::new(self, task, scripts)?;
        let heads = subjects.iter().map(|(name, subject)| (name.clone(), subject.head.clone())).collect();
        Ok(match formatter.run(&heads)? {
            Ok(formatted) => Ok(own_parts(&formatter, &subjects, &formatted)?),
            Err(reason) => Err(reason),
        })
    }

    /// The wanted files that are UTF-8, by their names on disk.
    fn subjects(
        &self,
        task: &Task<'_>,
        workspace: &Workspace<'_>,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<String, Subject>> {
        let limit = self.limits.source_file;
        let mut subjects = BTreeMap::new();
        for file in task.files.iter().filter(|file| task.check.covers(&file.path) && wanted(&file.path)) {
            let Some(name) = workspace.name_on_disk(file).and_then(|name| name.into_os_string().into_string().ok())
            else {
                continue;
            };
            let Some(head) = self.change.exact_text(file, Side::Head, limit) else { continue };
            let Content::Text(change) = self.change.content(file, limit)? else { continue };
            let on_disk = std::fs::read(workspace.root().join(&name)).unwrap_or_default();
            let has_converted_endings = !head.contains('\r') && on_disk.ends_with(b"\r\n");
            let as_on_disk = |text: String| if has_converted_endings { text.replace('\n', "\r\n") } else { text };
            let base = self.change.exact_text(file, Side::Base, limit).map(as_on_disk);
            let counts_whole = task.scope == Scope::File;
            subjects
                .insert(name, Subject { change, head: as_on_disk(head), base, has_converted_endings, counts_whole });
        }
        Ok(subjects)
    }
}

/// The change's own part of what has been done to each of the `formatted` files.
fn own_parts(
    formatter: &Formatter<'_, '_>,
    subjects: &BTreeMap<String, Subject>,
    formatted: &Texts,
) -> Result<BTreeMap<String, Fix>> {
    let mut files = Vec::new();
    // An empty file is what a script leaves that redirects a formatter which has failed.
    for (name, text) in formatted.iter().filter(|(name, text)| subjects[*name].head != **text && !text.is_empty()) {
        files.push((name, &subjects[name], Reformatting::new(&subjects[name].head, text)?));
    }
    // Further runs are needed only for the files in which other lines are edited too.
    let run_on =
        |texts: Texts| if texts.is_empty() { Ok(texts) } else { formatter.run(&texts).map(Result::unwrap_or_default) };
    let with_other_lines =
        files.iter().filter(|(_, subject, whole)| !subject.pieces(whole).iter().all(|it| subject.owns(it)));
    let bases =
        run_on(with_other_lines.filter_map(|(name, it, _)| Some(((*name).clone(), it.base.clone()?))).collect())?;

    let mut parts = Vec::new();
    let mut partial = Texts::new();
    for (name, subject, whole) in &files {
        let on_base = match subject.base.as_ref().zip(bases.get(*name)) {
            Some((base, formatted)) => Some(Reformatting::new(base, formatted)?.pieces()),
            None => None,
        };
        let (own, old): (Vec<_>, Vec<_>) = subject
            .pieces(whole)
            .into_iter()
            .partition(|piece| subject.owns(piece) || subject.causes(piece, on_base.as_deref()));
        if !own.is_empty() && !old.is_empty() {
            partial.insert((*name).clone(), whole.with_only(&own));
        }
        parts.push((own, !old.is_empty()));
    }
    let finished = run_on(partial.clone())?;

    let mut fixes = BTreeMap::new();
    for ((name, subject, whole), (own, has_old)) in files.iter().zip(parts) {
        let changes_endings = subject.head.contains('\r') != formatted[*name].contains('\r');
        let can_stand_alone = !partial.contains_key(*name) || finished.get(*name) == formatted.get(*name);
        let leaves_old_lines = has_old && can_stand_alone && !changes_endings;
        let taken = if leaves_old_lines { own } else { whole.pieces() };
        let mut edits = whole.edits(&subject.change.path, &taken);
        for text in edits.iter_mut().filter(|_| subject.has_converted_endings).flat_map(|it| [&mut it.old, &mut it.new])
        {
            *text = text.replace("\r\n", "\n");
        }
        edits.retain(|edit| edit.old != edit.new);
        let depends = taken.iter().any(|piece| whole.only_adds_words(piece))
            || LineEdit::share_a_name(&edits)
            || (syntax::depends_on_indentation(name) && edits.iter().filter(|edit| edit.reindents()).count() > 1);
        let is_joint = edits.len() > 1 && (!can_stand_alone || depends);
        if !edits.is_empty() {
            fixes.insert(
                subject.change.path.clone(),
                Fix { source: FixSource::Command, edits, is_joint, leaves_old_lines },
            );
        }
    }
    Ok(fixes)
}

impl Subject {
    /// The pieces of its reformatting. None deletes both added lines and old ones.
    fn pieces(&self, whole: &Reformatting<'_>) -> Vec<Piece> {
        let is_added = |line| self.counts_whole || self.change.adds_any_of(LineRange::single(line));
        whole.pieces().into_iter().flat_map(|piece| piece.split_deletion(is_added)).collect()
    }

    /// Whether the change adds one of a piece's lines, or has to answer for it anyway.
    fn owns(&self, piece: &Piece) -> bool {
        self.counts_whole || self.change.adds_any_of(piece.lines())
    }

    /// Whether a piece is on old lines that the formatter leaves alone on the base, as when a longer name realigns its
    /// neighbours. `on_base` are the pieces there, if they are known.
    fn causes(&self, piece: &Piece, on_base: Option<&[Piece]>) -> bool {
        let lines = piece.lines();
        let in_base = |line: u32| self.change.lines_in_base(line).start;
        let (first, last) = (in_base(lines.start), in_base(lines.end));
        let is_there = |old: &Piece| {
            old.old.is_empty() == piece.old.is_empty() && old.lines().start <= last && first <= old.lines().end
        };
        on_base.is_some_and(|on_base| !on_base.iter().any(is_there))
    }
}
