//! Loads, tests and replays the checks as they would be with some drafts. No command runs here.

use std::collections::BTreeSet;
use std::path::Path;

use crate::app::examples;
use crate::change::{FirstParents, Repo};
use crate::checks::{Catalog, Check, Overrides};
use crate::domain::{CheckId, ExampleResult, ExampleTest, Kind, Result, Scope};
use crate::drafts::{Draft, DraftKind, EditedFiles};
use crate::evaluate::RunContext;
use crate::replay::{self, Replay, Replayer};
use crate::text::{self, code};

/// What drafts are tried with.
pub struct Bench<'a> {
    pub repo: &'a Repo,
    pub home: Option<&'a Path>,
    pub overrides: Overrides,
    pub run_context: RunContext<'a>,
    pub history: FirstParents,
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Bench<'_> {
    /// Every check, with `files` in place of those on disk.
    pub(super) fn load(&self, files: &EditedFiles<'_>) -> Result<Catalog> {
        Catalog::whole(self.repo, self.home, &Overrides { drafted: files.sources(), ..self.overrides.clone() })
    }

    /// The same with only these checks on, none of which waits for another.
    pub(super) fn load_only(&self, files: &EditedFiles<'_>, ids: &[&CheckId]) -> Result<Catalog> {
        let mut catalog = self.load(files)?;
        replay::drop_needs(&mut catalog, |_| true);
        catalog.select_only(ids);
        Ok(catalog)
    }

    /// Tries a draft that `files` hold and `before` does not. Returns the checks with it, or why it is refused.
    pub(super) fn test(
        &self,
        draft: &mut Draft,
        before: &Catalog,
        files: &EditedFiles<'_>,
    ) -> Result<Result<Catalog, String>> {
        let after = match self.load(files) {
            Ok(after) => after,
            Err(problem) => return Ok(Err(format!("it does not load: {}; {}", problem.message, problem.help))),
        };
        if let Some(fault) = side_effect(draft, before, &after) {
            return Ok(Err(fault));
        }
        // Whether a `### When` lets an example through is known without a model.
        let no_models = Default::default();
        let models = if draft.kind == DraftKind::When { &no_models } else { self.run_context.models };
        let tests =
            examples::run(self.load_only(files, &[&draft.check])?, &RunContext { models, ..self.run_context }, 1)?;
        let is_judgment = find(&after, &draft.check).is_some_and(|check| check.kind() == Kind::Judgment);
        let may_go_untried = is_judgment && draft.kind != DraftKind::NewCheck;
        let failures: Vec<_> = tests.iter().filter_map(|test| failure(test, &after, may_go_untried)).collect();
        draft.examples_passed = tests.iter().filter(|test| test.result == ExampleResult::Pass).count();
        draft.examples_not_run = tests.len() - draft.examples_passed;
        Ok(if failures.is_empty() { Ok(after) } else { Err(failures.join("; ")) })
    }

    /// What replays a catalog here.
    pub(super) fn replayer<'r>(&'r self, catalog: &'r Catalog) -> Replayer<'r> {
        Replayer { progress: self.progress, ..Replayer::new(self.repo, catalog, &self.run_context) }
    }

    /// Replays a catalog on the history.
    pub(super) fn replay(&self, catalog: &Catalog) -> Result<Replay> {
        self.replayer(catalog).run(&self.history)
    }
}

/// The check with this ID.
pub(super) fn find<'c>(catalog: &'c Catalog, id: &CheckId) -> Option<&'c Check> {
    catalog.checks.iter().find(|check| check.id == *id)
}

/// What a draft does that it must not: add a command, add, rename or narrow another check, block, or earn a warning.
fn side_effect(draft: &Draft, before: &Catalog, after: &Catalog) -> Option<String> {
    let commands = |catalog: &Catalog| {
        let with_one = catalog.checks.iter().filter(|check| check.script().is_some() || check.fix_script.is_some());
        with_one.map(|check| (check.id.clone(), check.script().map(str::to_owned))).collect::<BTreeSet<_>>()
    };
    let ids = |catalog: &Catalog| catalog.checks.iter().map(|check| check.id.clone()).collect::<BTreeSet<_>>();
    let is_new = draft.kind == DraftKind::NewCheck;
    let mut expected = ids(before);
    // A warning's line moves with the draft.
    let gist = |warning: &String| warning.replace(|character: char| character.is_ascii_digit(), "");
    let reads_whole_files = |check: &Check| check.settings.scope.unwrap_or(before.policy.scope) == Scope::File;
    let known: BTreeSet<_> = before.warnings.iter().map(gist).collect();
    if commands(before) != commands(after) {
        Some("it would run a command, which no draft may".into())
    } else if expected.insert(draft.check.clone()) != is_new
        || expected != ids(after)
        || find(before, &draft.check).is_some() == is_new
    {
        Some("its name is taken, or its text is not one check".into())
    } else if is_new
        && find(after, &draft.check).is_none_or(|it| it.off.is_some() || after.policy.fail_on.blocks(it.tier))
    {
        Some("the configuration would make it block at once, or turn it off".into())
    } else if let Some(other) = sharer(draft, before) {
        Some(format!("that would narrow `{}` too; give each its own heading", other.id))
    } else if draft.kind == DraftKind::When && find(before, &draft.check).is_some_and(reads_whole_files) {
        Some("a `### When` sees only changed lines, which would undo the check's `scope: file`".into())
    } else {
        after
            .warnings
            .iter()
            .find(|warning| !known.contains(&gist(warning)))
            .map(|it| format!("it gets a warning: {it}"))
    }
}

/// Another check under the same heading, if the draft narrows all that is there.
fn sharer<'c>(draft: &Draft, catalog: &'c Catalog) -> Option<&'c Check> {
    let own = find(catalog, &draft.check).filter(|_| matches!(draft.kind, DraftKind::Exclusion | DraftKind::When))?;
    catalog.checks.iter().find(|it| it.id != own.id && it.file.name == own.file.name && it.line == own.line)
}

/// What is wrong with the result of one example, if anything.
fn failure(test: &ExampleTest, catalog: &Catalog, may_go_untried: bool) -> Option<String> {
    let examples = find(catalog, &test.check)?.examples();
    let example = examples.iter().find(|example| test.source.ends_with(&format!(":{}", example.line)));
    let quoted = code(&text::clip(example.map_or("", |example| example.text.trim()), 300));
    match &test.result {
        ExampleResult::Pass => None,
        ExampleResult::Skipped { .. } | ExampleResult::Error { .. } if may_go_untried => None,
        ExampleResult::Skipped { reason } | ExampleResult::Error { reason } => {
            Some(format!("the example {quoted} could not be tried: {reason}"))
        }
        _ if test.incorrect => Some(format!("it lets the Incorrect example {quoted} through")),
        _ => Some(format!("it flags the Correct example {quoted}")),
    }
}
