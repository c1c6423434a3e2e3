//! Runs a check's formatter on given texts in a copy of the checkout, and reads what it makes of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::pieces::words;
use crate::checks::Script;
use crate::domain::Result;
use crate::evaluate::Task;
use crate::evaluate::command::Runner;
use crate::evaluate::command::checkout::Checkout;
use crate::evaluate::command::copy::{self, Purpose, TreeCopy};
use crate::evaluate::command::execution::{self, Execution};
use crate::evaluate::command::failure::{PlacedDiagnostic, Resolved};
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
        let read = |path: &String| {
            // A symlink in its place could lead to any file.
            let file = checkout.file(path).filter(|real| real == path)?;
            let on_disk = String::from_utf8(std::fs::read(checkout.root.join(file)).ok()?).ok()?;
            Some((path.clone(), on_disk))
        };
        let mut formatted: Texts = texts.keys().filter_map(read).collect();
        if may_have_crashed(&execution, texts)
            && let Some((path, _)) = formatted.iter().find(|(path, text)| !has_same_words(text, &texts[*path]))
        {
            let remedy = "If that is its way to report an edit, end its line with `|| true`";
            return Ok(Err(format!("it failed, and may have left `{path}` half written. {remedy}")));
        }
        for (path, text) in formatted.iter_mut().filter(|(path, text)| **text == texts[*path]) {
            if let Some(printed) = apply_printed(text, &printed_for(&execution, path)) {
                *text = printed;
            }
        }
        Ok(Ok(formatted))
    }
}

/// Whether a command has failed without listing what is wrong in any of the `given` files.
fn may_have_crashed(execution: &Execution, given: &Texts) -> bool {
    let is_in_given =
        |it: &PlacedDiagnostic| matches!(&it.place, Resolved::File { path, .. } if given.contains_key(path));
    execution.failures.iter().any(|failure| !failure.is_plain_list() || !failure.diagnostics.iter().any(is_in_given))
}

/// Whether two texts differ only in layout, punctuation and order.
fn has_same_words(one: &str, other: &str) -> bool {
    let sorted = |text| {
        let mut characters: Vec<_> = words(text).collect();
        characters.sort_unstable();
        characters
    };
    one == other || sorted(one) == sorted(other)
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
