//! Runs a check's formatter on given texts in a copy of the checkout, and reads what it makes of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::checks::Script;
use crate::domain::Result;
use crate::evaluate::Task;
use crate::evaluate::command::Runner;
use crate::evaluate::command::checkout::Checkout;
use crate::evaluate::command::copy::{self, Purpose, TreeCopy};
use crate::evaluate::command::execution::{self, Execution};
use crate::evaluate::command::failure::Resolved;
use crate::tool_output::PrintedEdit;

/// The text of each of some files, by its path on disk.
pub(super) type Texts = BTreeMap<String, String>;

/// A check's `### Fix`, or else its commands that print a diff, set up in a copy.
pub(super) struct Formatter<'a, 'r> {
    runner: &'a Runner<'r>,
    task: &'a Task<'a>,
    scripts: &'a [Script],
    copy: TreeCopy,
}

impl<'a, 'r> Formatter<'a, 'r> {
    /// Copies the checkout as it is on disk, with what is installed in it.
    pub fn new(runner: &'a Runner<'r>, task: &'a Task<'a>, scripts: &'a [Script]) -> Result<Self> {
        let repo = runner.change.repo;
        let copy = TreeCopy::of_disk(repo)?;
        copy.add_ignored(repo, repo.ignored()?.iter(), Purpose::Lint);
        Ok(Self { runner, task, scripts, copy })
    }

    /// What it makes of `texts`. The inner error says why it could not run to its end.
    pub fn run(&self, texts: &Texts) -> Result<Result<Texts, String>> {
        let Self { runner, task, copy, .. } = self;
        copy.replace(texts)?;
        let checkout = Checkout::new(&copy.repo, Vec::new(), runner.limits.source_file);
        let variables = copy::variables(&runner.variables(task)?, runner.change.repo.root(), &checkout, Purpose::Tests);
        let names: Vec<_> = texts.keys().map(PathBuf::from).collect();
        let jobs = execution::jobs(self.scripts, &task.check.path_scope.root, &names);
        let title = format!("the fix of {}, in a copy", task.check.id);
        let execution = runner.executor(task, &checkout, &variables, title).run(&jobs);
        if let Some(fault) = execution.fault {
            return Ok(Err(fault));
        }
        let formatted = |(path, text): (&String, &String)| {
            // A symlink in its place could lead to any file.
            let file = checkout.file(path).filter(|real| real == path)?;
            let on_disk = String::from_utf8(std::fs::read(checkout.root.join(file)).ok()?).ok()?;
            let printed = (on_disk == *text).then(|| apply_printed(text, &printed_for(&execution, path))).flatten();
            Some((path.clone(), printed.unwrap_or(on_disk)))
        };
        Ok(Ok(texts.iter().filter_map(formatted).collect()))
    }
}

/// The edits of the first command that has printed a whole diff for a file.
fn printed_for<'e>(execution: &'e Execution, path: &str) -> Vec<&'e PrintedEdit> {
    let whole = execution.failures.iter().filter(|it| !it.output.is_truncated && it.incomplete.is_empty());
    let mut lists = whole.map(|failure| {
        let own = failure
            .diagnostics
            .iter()
            .filter(|it| matches!(&it.place, Resolved::File { path: its, .. } if its == path));
        own.filter_map(|placed| placed.diagnostic.edit.as_ref()).collect::<Vec<_>>()
    });
    lists.find(|edits| !edits.is_empty()).unwrap_or_default()
}

/// The text with a printed diff applied. `None` where the diff is not of this text, or output cannot show it exactly.
fn apply_printed(text: &str, edits: &[&PrintedEdit]) -> Option<String> {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if text.contains(|character: char| character.is_control() && !"\t\r\n".contains(character)) {
        return None;
    }
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut edits = edits.to_vec();
    edits.sort_by_key(|edit| edit.line);
    let mut edited = String::new();
    let mut copied_to = 0;
    for PrintedEdit { line, removed, added, lacks_last_newline } in edits {
        let start = (*line as usize).checked_sub(1)?;
        let old = lines.get(start..start + removed.len())?;
        // Output has lost its carriage returns, so a line that seems to stay as it is has its ending changed.
        let changes_endings = ending == "\r\n" && !removed.is_empty() && removed.first() == added.first();
        if changes_endings || old.iter().map(|line| line.trim_end_matches(['\r', '\n'])).ne(removed) {
            return None;
        }
        edited.extend(lines.get(copied_to..start)?.iter().copied());
        edited.extend(added.iter().flat_map(|line| [line.as_str(), ending]));
        if *lacks_last_newline {
            edited.truncate(edited.len() - ending.len());
        }
        copied_to = start + removed.len();
    }
    Some(edited + &lines[copied_to..].concat())
}
