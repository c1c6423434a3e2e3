//! V1 for files in the formats that are written loosely: how grave it is that a path leads to no file.
//!
//! There a plan may make a file in any words, or leave that to a tool. So a HIGH needs a path that is clearly meant for
//! a file of this repository, and that nothing in the plan may create.

use super::planned_files::{PlannedFiles, file_name};
use super::{VerifyInput, gaps};
use crate::domain::Priority;
use crate::plan::intent::{Action, Operation, has_extension};
use crate::repo_path::RepoPath;
use crate::symbols::occurrences;
use crate::syntax;
use crate::text::{code, static_regex};

static_regex!(
    /// Words for making something.
    CREATES,
    r"(?i)\b(?:new|creat(?:e[sd]?|ing)|generat(?:e[sd]?|ing)|scaffold\w*|writ(?:e|ing|ten)|extract\w*|split|introduc\w*|implement(?:ed)?|define|build|set ?up|moved?|example|e\.g|such as)\b|→|->|[├└]"
);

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
        if let Some(creator) =
            self.creators().min_by_key(|other| steps[*other].is_section == steps[self.step].is_section)
        {
            let is_ordered = steps[creator].is_section == steps[self.step].is_section
                && (!steps[creator].is_section || self.is_plain_edit());
            let is_apart = self.input.groups[creator] != self.input.groups[self.step];
            let is_too_late = is_ordered && creator > self.step && self.needs_it();
            let priority = if is_apart && !steps[creator].is_section && self.is_plain_edit() {
                Priority::High
            } else {
                Priority::Medium
            };
            return is_too_late
                .then(|| (priority, format!("which does not exist until {} creates it.", steps[creator].name)));
        }
        let similar = self.planned.similar(self.path).filter(|similar| {
            let is_of_same_kind = similar.rsplit('.').next() == self.path.rsplit('.').next();
            self.is_misspelt(similar) || (is_of_same_kind && !is_common_name(similar))
        });
        let hint = similar.map(|similar| format!("; did you mean {}?", code(similar)));
        let priority = self.priority(similar)?;
        Some((priority, format!("which does not exist and which no step creates{}", hint.as_deref().unwrap_or("."))))
    }

    /// The priority for a file that has never existed. `similar` is the one that may be meant.
    fn priority(&self, similar: Option<&str>) -> Option<Priority> {
        if self.is_made_with_its_folder() {
            return None;
        }
        let is_misspelt = similar.is_some_and(|similar| self.is_misspelt(similar));
        let is_elsewhere = self.path.contains('/') && similar.is_some_and(|it| file_name(it) == file_name(self.path));
        let is_in_source = similar.is_some_and(|similar| self.input.source.file_id(similar).is_some());
        let may_be_made = self.may_be_made();
        let is_in_reach = self.is_in_known_folder() || similar.is_some();
        let (is_sure, is_worth_saying) = match self.action.operation {
            // A missing page of the manual stops no coder.
            Operation::ChangeFile(_) if self.path.ends_with(".md") => (is_misspelt, true),
            Operation::ChangeFile(_) => (
                is_in_reach
                    && (similar.is_some() || self.path.contains('/') || !is_common_name(self.path))
                    && !similar.is_some_and(|it| self.leaves_out_folders(it)),
                true,
            ),
            Operation::DeleteFile(_) | Operation::MoveFile(..) => (is_misspelt, true),
            Operation::ExtendFile(_) => {
                (is_misspelt, is_misspelt || is_elsewhere || !(self.is_filled_anew() || self.is_type_created()))
            }
            Operation::AddToFile(_) if self.needs_it() && !self.text().starts_with("Add ") => (is_misspelt, true),
            _ if self.is_called_new() => (false, false),
            _ if is_misspelt || is_elsewhere => (false, true),
            _ if self.is_listed_as_new() => (false, is_in_source && self.path.contains('/') && !is_test(self.path)),
            // Nothing says whether it is new. It is taken for old where it is code, and the files around it are old.
            _ => (
                false,
                is_code(self.path)
                    && is_in_reach
                    && (self.is_a_place() || (self.is_prominent() && self.is_among_old_files())),
            ),
        };
        if is_sure && !may_be_made { Some(Priority::High) } else { is_worth_saying.then_some(Priority::Medium) }
    }

    /// The text of the action's item.
    fn text(&self) -> &str {
        &self.input.plan.steps[self.step].items[self.action.item].text
    }

    /// Whether its folder does not exist, and a generator or a move that the plan tells of may make that.
    fn is_made_with_its_folder(&self) -> bool {
        static_regex!(
            SCAFFOLDS,
            r"(?i)\b(?:npx? create|npx \S+ init|(?:npm|pnpm|yarn|bun) (?:create|init)|(?:cargo|dotnet|rails|ng) (?:new|init|generate|g)\b|scaffold|git mv|(?:move|rename)\b.*\b(?:director|folder|package|crate))"
        );
        let plan = self.input.plan;
        let end = if plan.steps[self.step].is_section { plan.text.count() } else { self.action.line };
        self.path.contains('/')
            && !self.is_in_known_folder()
            && SCAFFOLDS.is_match(plan.excerpt(&(plan.steps[0].lines.start..end + 1)))
    }

    /// The fault of using a file that an earlier step has deleted or moved.
    fn fault_of_former(&self, former: usize) -> Option<(Priority, String)> {
        let steps = &self.input.plan.steps;
        let history = self.planned.history(former);
        let deletes_it = |action: &Action| matches!(&action.operation, Operation::DeleteFile(path) if history.path().ends_with(path.as_str()));
        // Sections are in order only among themselves.
        let by = match steps[self.step].is_section {
            true => {
                (0..self.step).find(|other| steps[*other].is_section && self.actions[*other].iter().any(deletes_it))?
            }
            false => history.last_step().filter(|by| !steps[*by].is_section)?,
        };
        let works_in_it = self.needs_it()
            || (matches!(self.action.operation, Operation::NameFile(_)) && self.text().contains(" in `"));
        if !works_in_it || self.creators().any(|creator| creator > by) || by == self.step {
            return None;
        }
        Some(match history.deleted_in {
            Some(_) if self.is_plain_edit() && !steps[by].is_section => {
                (Priority::High, format!("which {} has deleted.", steps[by].name))
            }
            Some(_) => (Priority::Medium, format!("which {} has deleted.", steps[by].name)),
            None => (Priority::Medium, format!("which {} has moved to {}.", steps[by].name, code(history.path()))),
        })
    }

    /// Whether the action edits the file, and so needs it.
    fn needs_it(&self) -> bool {
        static_regex!(ADDS, r"^(?:Add|Wire|Register|Hook|Inject|Insert|Expose|Export|Import|Mount) ");
        match self.action.operation {
            Operation::AddToFile(_) => ADDS.is_match(self.text()) && !is_test(self.path),
            _ => matches!(self.action.operation, Operation::ChangeFile(_) | Operation::ExtendFile(_)),
        }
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

    /// Whether the plan may make the file in words that were not understood.
    fn may_be_made(&self) -> bool {
        static_regex!(
            MAKES,
            r"(?i)\b(?:new|creat\w*|generat\w*|scaffold\w*|writ\w+|extract\w*|split|renam\w*|mov\w+|cop[yi]\w*|introduc\w*|implement|produc\w*|becomes?|emit\w*|if|or|optional\w*|e\.g)\b|→|->|[├└]|[\p{Han}\p{Hangul}\p{Cyrillic}]|\b(?:crea|cri[ae]|cré|erstell|neu|nuev)"
        );
        let plan = self.input.plan;
        let (text, name) = (plan.text.as_str(), file_name(self.path));
        static_regex!(
            IF_MISSING,
            r"(?i)\bif (?:\w+ ){0,3}(?:not found|missing|(?:not|n't) exist)[^\n]{0,20}\bcreate|\bcreate (?:\w+ ){0,2}if\b"
        );
        static_regex!(GENERATES, r"(?i)\b(?:generat(?:e|ed|ors?)|scaffold\w*)\b");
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
        let is_generated = GENERATES.is_match(plan.excerpt(&(plan.steps[self.step].lines.start..self.action.line)));
        let is_made_if_missing = IF_MISSING.is_match(plan.excerpt(&plan.steps[self.step].lines));
        is_named_as_new || is_named_before || is_generated || is_made_if_missing || self.is_type_created()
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
        stem.contains(|it: char| it.is_uppercase() || it == '_') && occurrences(text, stem).any(is_created)
    }

    /// Whether some line that names the file speaks of making something. Where the wording
    /// is not known, it may.
    fn is_called_new(&self) -> bool {
        static_regex!(ADDS_FILES, r"^Add (?:`[^`]+\.[a-z]+`(?:,? and |, )?)+\W*$|^Add [^`]* at `");
        static_regex!(MARKED, r"(?i)\b(?:new|created?|generated)\b\W*(?:$|[),]|file)|[—–:(-] ?new\b|←");
        static_regex!(ADDS_IT, r"(?i)\badd(?: [\w-]+){0,2} \W?[\w./-]*$");
        let plan = self.input.plan;
        let (text, step) = (plan.text.as_str(), &plan.steps[self.step]);
        let says_so = |offset: usize| {
            let before = text[..offset].rsplit('\n').next().unwrap_or_default();
            let before = before.rsplit(". ").next().unwrap_or_default();
            let after = text[offset..].lines().next().unwrap_or_default();
            let after = &after[..after.floor_char_boundary(file_name(self.path).len() + 30)];
            CREATES.is_match(before)
                || MARKED.is_match(after)
                || (ADDS_IT.is_match(before) && !before.contains(" to ") && !before.contains(" in "))
        };
        ADDS_FILES.is_match(self.text())
            || self.is_type_created()
            || occurrences(text, file_name(self.path)).any(says_so)
            || gaps::unknown_wording([step].into_iter()).is_some()
    }

    /// Whether the file is only listed, under words that speak of making something.
    fn is_listed_as_new(&self) -> bool {
        let step = &self.input.plan.steps[self.step];
        let item = &step.items[self.action.item];
        item.text.starts_with('`')
            && CREATES.is_match(item.parent.map_or(&step.title, |parent| &step.items[parent].text))
    }

    /// Whether the item gives a file its first contents, as "In `a.ts`, define …" does, or another names it as one that may be new.
    fn is_filled_anew(&self) -> bool {
        static_regex!(DEFINES, r"`,? (?:define|create|implement)\b");
        DEFINES.is_match(self.text())
            || self.actions.iter().flatten().any(|other| {
                let is_it = other.operation.files().any(|path| file_name(path) == file_name(self.path));
                is_it && matches!(other.operation, Operation::NameFile(_) | Operation::AddToFile(_))
            })
    }

    /// Whether the item does something in the file, and that is no test.
    fn is_a_place(&self) -> bool {
        self.text().contains(&format!(" in `{}", self.path)) && !is_test(self.path)
    }

    /// Whether it has a folder, or stands at the head of its item. Further on, `coverage.py` may be a product.
    fn is_prominent(&self) -> bool {
        self.path.contains('/') || self.needs_it() || self.text().find(self.path).is_some_and(|offset| offset < 16)
    }

    /// Whether most other files that the step only names are in the source. A test needs one that is.
    fn is_among_old_files(&self) -> bool {
        let named = self.actions[self.step].iter().filter_map(|action| match &action.operation {
            Operation::NameFile(path) | Operation::MentionFile(path) | Operation::AddToFile(path) => Some(path),
            _ => None,
        });
        let is_old =
            |path: &&String| self.planned.ever_named(path).iter().any(|id| *id < self.input.source.files.len());
        let (old, new): (Vec<_>, Vec<_>) =
            named.filter(|path| *path != self.path && has_extension(path)).partition(is_old);
        if is_test(self.path) { old.len() > new.len() } else { old.len() >= new.len() }
    }

    /// Whether its folder exists in the source. For a bare name, whether the source has code of its kind.
    fn is_in_known_folder(&self) -> bool {
        let mut paths = self.input.source.files.iter().map(|file| file.path.as_str());
        match RepoPath::new(self.path).parent() {
            "" => is_code(self.path) && paths.any(|path| path.rsplit('.').next() == self.path.rsplit('.').next()),
            folder => paths.any(|path| RepoPath::new(RepoPath::new(path).parent()).ends_with(folder)),
        }
    }

    /// Whether a file's path ends in this text, as `src/App.Tags/Create.cs` does in `Tags/Create.cs`, or a bare name only
    /// has other capitals, as in a heading.
    fn is_shorthand(&self) -> bool {
        let is_short_for = |path: &str| path.strip_suffix(self.path).is_some_and(|start| start.ends_with('.'));
        let is_it = |path: &str| {
            if self.path.contains('/') {
                is_short_for(path)
            } else {
                file_name(path).eq_ignore_ascii_case(self.path) && file_name(path) != self.path
            }
        };
        self.input.source.files.iter().any(|file| is_it(&file.path))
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

    /// Whether its name is a slip for that of a file in the source: nearly the same, and not the next of a series.
    fn is_misspelt(&self, other: &str) -> bool {
        let is_in_source = self.input.source.file_id(other).is_some();
        let (name, other) = (file_name(self.path), file_name(other));
        let letters = |name: &str| name.replace(|it: char| it.is_ascii_digit(), "");
        // Of `stt_service` and `tts_service`, a whole short word differs.
        let odd_word = name.split(['_', '-', '.']).find(|word| !other.split(['_', '-', '.']).any(|it| it == *word));
        let distance = strsim::damerau_levenshtein(name, other);
        let is_of_same_kind =
            name.rsplit('.').next() == other.rsplit('.').next() || name.split('.').next() == other.split('.').next();
        is_in_source
            && is_of_same_kind
            && letters(name) != letters(other)
            && distance <= 2
            && odd_word.is_none_or(|word| word.len() > 3)
    }
}

/// Whether a path is of a file in a programming language.
pub(super) fn is_code(path: &str) -> bool {
    syntax::language_of(path).and_then(syntax::Family::of).is_some() || gaps::unparsed_language(path).is_some()
}

/// Whether a path is of a test.
pub(super) fn is_test(path: &str) -> bool {
    static_regex!(TEST, r"(?:^|[/._-])(?:_*[Tt]ests?|specs?|e2e)[/._-]|Tests?[./]");
    TEST.is_match(path)
}

/// Whether files in many folders have this name, so that one elsewhere is no sign of a wrong folder.
pub(super) fn is_common_name(path: &str) -> bool {
    const STEMS: &str = "index mod main lib page route layout __init__ conftest readme package tsconfig types utils \
        config constants errors models service handler client providers loading error build cargo spec tasks plan design proposal skill";
    let stem = file_name(path).split('.').next().unwrap_or_default().to_lowercase();
    STEMS.split(' ').any(|known| known == stem)
}
