//! V1 for files in the formats that are written loosely: how grave it is that a path leads to no file.
//!
//! There a plan may make a file in any words, or leave that to a tool. So a HIGH needs a path that is clearly meant for
//! a file of this repository, and that nothing in the plan may create.

use super::VerifyInput;
use super::planned_files::{PlannedFiles, file_name};
use crate::domain::Priority;
use crate::plan::intent::{Action, Operation, has_extension};
use crate::repo_path::RepoPath;
use crate::symbols::occurrences;
use crate::syntax;
use crate::text::{code, static_regex};

/// A path that a step names, and that no file has at that point.
pub(super) struct Unfound<'a> {
    pub input: &'a VerifyInput<'a>,
    pub planned: &'a PlannedFiles,
    /// The actions of every step.
    pub actions: &'a [Vec<Action>],
    pub step: usize,
    pub action: &'a Action,
    pub path: &'a str,
}

impl Unfound<'_> {
    /// The priority, and the end of the message. `None` where nothing is wrong, or nothing can be told.
    pub fn fault(&self) -> Option<(Priority, String)> {
        static_regex!(MADE_UP, r"(?i)\b(?:foo|bar|xxx+|path/to|your|example|yyyy\w*|nnn+)\b|xxx|timestamp|[<$*]\w*>");
        if !has_extension(self.path) || MADE_UP.is_match(self.path) || self.is_shorthand() {
            return None;
        }
        if let Some(&former) = self.planned.ever_named(self.path).first() {
            return self.fault_of_former(former);
        }
        let steps = &self.input.plan.steps;
        if let Some(creator) = self.creators().min_by_key(|other| !steps[*other].is_section) {
            let is_ordered = !steps[creator].is_section && !steps[self.step].is_section;
            let is_apart = self.input.groups[creator] != self.input.groups[self.step];
            let is_too_late = is_ordered && creator > self.step && self.needs_it();
            let priority = if is_apart && self.is_plain_edit() { Priority::High } else { Priority::Medium };
            return is_too_late
                .then(|| (priority, format!("which does not exist until {} creates it.", steps[creator].name)));
        }
        let similar =
            self.planned.similar(self.path).filter(|similar| !is_common_name(similar) || self.is_misspelt(similar));
        let hint = similar.map(|similar| format!("; did you mean {}?", code(similar)));
        let priority = self.priority(similar)?;
        Some((priority, format!("which does not exist and which no step creates{}", hint.as_deref().unwrap_or("."))))
    }

    /// The priority for a file that has never existed. `similar` is the one that may be meant.
    fn priority(&self, similar: Option<&str>) -> Option<Priority> {
        let is_misspelt = similar.is_some_and(|similar| self.is_misspelt(similar));
        let may_be_made = self.may_be_made();
        let is_in_reach = self.is_in_known_folder() || similar.is_some();
        let is_sure = match self.action.operation {
            Operation::ChangeFile(_) => is_in_reach && !similar.is_some_and(|similar| self.leaves_out_folders(similar)),
            Operation::DeleteFile(_) | Operation::MoveFile(..) | Operation::ExtendFile(_) => is_misspelt,
            _ => false,
        };
        let is_worth_saying = match self.action.operation {
            Operation::ChangeFile(_) | Operation::DeleteFile(_) | Operation::MoveFile(..) => true,
            Operation::ExtendFile(_) => is_in_reach && !may_be_made,
            Operation::MentionFile(_) => {
                similar.is_some() && !may_be_made && self.path.contains('/') || is_misspelt && !may_be_made
            }
            _ => {
                is_misspelt || (similar.is_some() && self.path.contains('/') && !may_be_made) || self.is_taken_for_old()
            }
        };
        if is_sure && !may_be_made { Some(Priority::High) } else { is_worth_saying.then_some(Priority::Medium) }
    }

    /// The fault of using a file that an earlier step has deleted or moved.
    fn fault_of_former(&self, former: usize) -> Option<(Priority, String)> {
        let steps = &self.input.plan.steps;
        let history = self.planned.history(former);
        let by = history.last_step().filter(|by| !steps[*by].is_section && !steps[self.step].is_section)?;
        if !self.needs_it() || self.creators().any(|creator| creator > by) || by == self.step {
            return None;
        }
        Some(match history.deleted_in {
            Some(_) if self.is_plain_edit() => (Priority::High, format!("which {} has deleted.", steps[by].name)),
            Some(_) => (Priority::Medium, format!("which {} has deleted.", steps[by].name)),
            None => (Priority::Medium, format!("which {} has moved to {}.", steps[by].name, code(history.path()))),
        })
    }

    /// Whether the action edits the file, and so needs it.
    fn needs_it(&self) -> bool {
        matches!(self.action.operation, Operation::ChangeFile(_) | Operation::ExtendFile(_))
    }

    /// Whether the action changes the file, and gives enough of its path to leave no doubt which.
    fn is_plain_edit(&self) -> bool {
        matches!(self.action.operation, Operation::ChangeFile(_)) && (self.path.contains('/') || is_code(self.path))
    }

    /// The steps that create the file, or move one to its path.
    fn creators(&self) -> impl Iterator<Item = usize> {
        let is_it = |new: &str| RepoPath::new(new).ends_with(self.path) || RepoPath::new(self.path).ends_with(new);
        let creates_it = move |action: &Action| match &action.operation {
            Operation::CreateFile(new) | Operation::MoveFile(_, new) => is_it(new),
            _ => false,
        };
        (0..self.actions.len()).filter(move |step| self.actions[*step].iter().any(creates_it))
    }

    /// Whether the plan may make the file in words that were not understood, or by a tool, or has already removed it.
    fn may_be_made(&self) -> bool {
        static_regex!(
            MAKES,
            r"(?i)\b(?:new|creat\w*|generat\w*|scaffold\w*|writ\w+|extract\w*|split|renam\w*|mov\w+|cop[yi]\w*|introduc\w*|implement|produc\w*|becomes?|emit\w*|if|or|optional\w*|e\.g)\b|→|->|[├└]|[\p{Han}\p{Hangul}\p{Cyrillic}]|\b(?:crea|cri[ae]|cré|erstell|neu|nuev)"
        );
        static_regex!(
            SCAFFOLDS,
            r"(?i)\b(?:npx? create|npx \S+ init|(?:npm|pnpm|yarn|bun) (?:create|init)|(?:cargo|dotnet|rails|ng) (?:new|init|generate|g)\b|scaffold|git mv|(?:move|rename)\b.*\b(?:director|folder|package|crate))"
        );
        let plan = self.input.plan;
        let (text, name) = (plan.text.as_str(), file_name(self.path));
        let is_own_edit =
            |line: u32| line == self.action.line && matches!(self.action.operation, Operation::ChangeFile(_));
        let mut lines = occurrences(text, name).map(|offset| plan.text.line_at(offset));
        let is_named_as_new = lines.any(|line| {
            let edits_it = |action: &Action| {
                action.line == line
                    && matches!(&action.operation, Operation::ChangeFile(path) if file_name(path) == name)
            };
            !is_own_edit(line) && MAKES.is_match(plan.text.line(line)) && !self.actions.iter().flatten().any(edits_it)
        });
        let is_named_before = self.actions[..self.step].iter().flatten().any(|action| {
            matches!(&action.operation, Operation::NameFile(path) | Operation::AddToFile(path) if file_name(path) == name)
        });
        let before = plan.excerpt(&(plan.steps[0].lines.start..self.action.line));
        is_named_as_new
            || is_named_before
            || self.is_type_created()
            || (SCAFFOLDS.is_match(before) && !self.is_in_known_folder())
    }

    /// Whether the plan creates a class or a component that the file is named for, without naming the file.
    fn is_type_created(&self) -> bool {
        static_regex!(
            CREATES,
            r"(?i)\b(?:create|implement|define|introduce|build|new|extract|add)\b(?: [\w-]+){0,3} [`*]*$"
        );
        let text = self.input.plan.text.as_str();
        let stem = file_name(self.path).split('.').next().unwrap_or_default();
        let is_created = |offset: usize| {
            let before = text[..offset].rsplit('\n').next().unwrap_or_default();
            !text[offset + stem.len()..].starts_with(['.', '/'])
                && CREATES.is_match(before)
                && !before.trim_end_matches('`').ends_with(" to ")
        };
        stem.len() > 3 && occurrences(text, stem).any(is_created)
    }

    /// Whether the step changes some code in the file, which therefore has to be there.
    fn is_taken_for_old(&self) -> bool {
        static_regex!(ADDS, r"(?i)^(?:add|wire|register|extend|integrate)\b");
        let step = &self.input.plan.steps[self.step];
        let changes_code_in_it = |other: &Action| {
            other.file.as_deref() == Some(self.path)
                && other
                    .operation
                    .changed_symbol()
                    .is_some_and(|it| !self.input.source.definitions(&it.name).is_empty())
        };
        let only_adds = ADDS.is_match(&step.items[self.action.item].text) && !self.path.to_lowercase().contains("test");
        self.is_in_known_folder()
            && !self.may_be_made()
            && (only_adds && is_code(self.path) || self.actions[self.step].iter().any(changes_code_in_it))
    }

    /// Whether its folder exists in the source. For a bare name, whether the source has code of its kind.
    fn is_in_known_folder(&self) -> bool {
        let mut paths = self.input.source.files.iter().map(|file| file.path.as_str());
        match RepoPath::new(self.path).parent() {
            "" => is_code(self.path) && paths.any(|path| path.rsplit('.').next() == self.path.rsplit('.').next()),
            folder => paths.any(|path| RepoPath::new(RepoPath::new(path).parent()).ends_with(folder)),
        }
    }

    /// Whether a file's path ends in this text, as `src/App.Tags/Create.cs` does in `Tags/Create.cs`.
    fn is_shorthand(&self) -> bool {
        let is_short_for =
            |path: &str| path.strip_suffix(self.path).is_some_and(|start| start.ends_with(['.', '_', '-']));
        self.input.source.files.iter().any(|file| is_short_for(&file.path))
    }

    /// Whether the path is another file's with some folders left out, or with the repository's own name before it.
    fn leaves_out_folders(&self, other: &str) -> bool {
        let mut parts = other.split('/');
        let is_rooted =
            |first: &str| self.input.source.files.iter().any(|file| file.path.split('/').next() == Some(first));
        let first = self.path.split('/').next().unwrap_or_default();
        !is_rooted(first)
            && (self.path.split('/').all(|part| parts.any(|it| it == part))
                || RepoPath::new(self.path).ends_with(other))
    }

    /// Whether its name is a slip for another's: nearly the same, and not the next of a series or that file's test.
    fn is_misspelt(&self, other: &str) -> bool {
        let (name, other) = (file_name(self.path), file_name(other));
        let letters = |name: &str| name.replace(|it: char| it.is_ascii_digit(), "");
        let is_test = |name: &str| ["test", "spec"].iter().any(|word| name.to_lowercase().contains(word));
        letters(name) != letters(other)
            && is_test(name) == is_test(other)
            && strsim::damerau_levenshtein(name, other) <= 2.max(name.len() / 6)
            && name.len() > 7
    }
}

/// Whether a path is of a file in a programming language.
pub(super) fn is_code(path: &str) -> bool {
    syntax::language_of(path).and_then(syntax::Family::of).is_some() || super::gaps::unparsed_language(path).is_some()
}

/// Whether files in many folders have this name, so that one elsewhere is no sign of a wrong folder.
pub(super) fn is_common_name(path: &str) -> bool {
    const STEMS: &str = "index mod main lib page route layout __init__ conftest readme package tsconfig types utils \
        config constants errors models service handler client build cargo spec tasks plan design proposal skill";
    let stem = file_name(path).split('.').next().unwrap_or_default().to_lowercase();
    STEMS.split(' ').any(|known| known == stem)
}
