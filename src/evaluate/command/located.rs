//! A diagnostic in the reviewed head: whether its place is in scope, and the finding that it makes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::checkout::Checkout;
use super::failure::{Failure, Found};
use super::{baseline, excerpt, places};
use crate::change::{Change, Checked, TextChange, Workspace};
use crate::domain::{Extent, FileStatus, LineRange, Result, Scope};
use crate::evaluate::{Place, RawFinding, Redactor, Task, statement};
use crate::text::{self, static_regex};
use crate::tool_output::{Mention, Role, figures, wording};

pub(super) struct Located<'a> {
    pub failure: &'a Failure,
    pub found: &'a Found,
    pub file: Option<Arc<Checked>>,
    /// The base has the ignore comment that it stands under, but not this diagnostic.
    pub is_new: bool,
}

/// What a diagnostic's place says of whether it counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Counts,
    OutOfScope,
    /// It counts unless the command said it of the base too.
    CountsIfNew,
}

/// Tools repeat themselves.
#[derive(Default)]
pub(super) struct Seen(HashSet<[String; 3]>);

impl Seen {
    /// Two tests may have one name, and are two all the same.
    pub fn is_first(&mut self, failure: &Failure, found: &Found) -> bool {
        let (diagnostic, folder) = (&found.diagnostic, &failure.culprit.folder);
        let place = match &found.place {
            places::Place::File { path, mention, .. } => format!("{path}:{:?}:{:?}", mention.line, mention.column),
            _ => format!("{folder}{}{:?}", diagnostic.package, diagnostic.mentions.first()),
        };
        diagnostic.test.is_some() || self.0.insert([place, diagnostic.message.clone(), diagnostic.variant.clone()])
    }
}

pub(super) fn locate<'a>(failures: &'a [Failure], workspace: &Workspace<'_>, limit: usize) -> Result<Vec<Located<'a>>> {
    let (mut files, mut seen, mut located) = (HashMap::new(), Seen::default(), Vec::new());
    for failure in failures {
        for found in failure.found.iter().filter(|found| seen.is_first(failure, found)) {
            let mut file = None;
            if let places::Place::File { path, .. } = &found.place {
                if !files.contains_key(path) {
                    files.insert(path, workspace.find(path, limit)?.map(Arc::new));
                }
                file.clone_from(&files[path]);
            }
            located.push(Located { failure, found, file, is_new: false });
        }
    }
    Ok(located)
}

/// Numbers in a message are often line numbers, which shift.
pub(super) fn without_numbers(message: &str) -> String {
    message.replace(|character: char| character.is_ascii_digit(), "")
}

impl Located<'_> {
    fn mention(&self) -> Option<&Mention> {
        match &self.found.place {
            places::Place::File { mention, .. } => Some(mention),
            _ => self.found.diagnostic.mentions.first(),
        }
    }

    /// As the tool printed it.
    pub fn line(&self) -> Option<u32> {
        self.mention()?.line.filter(|&line| line > 0)
    }

    /// Its file's name in the reviewed head.
    pub fn path(&self) -> Option<&String> {
        self.file.as_ref().map(|file| file.in_head.as_ref().map_or(&file.path, |text| &text.path))
    }

    /// Its file and lines in the reviewed head, if it has them there.
    pub fn in_head(&self) -> Option<(&Arc<TextChange>, LineRange)> {
        let file = self.file.as_ref()?;
        let in_head = |line: Option<u32>| file.line_in_head(line.filter(|&line| line > 0)?.min(file.lines_on_disk));
        let start = in_head(self.line()).filter(|&start| start > 0)?;
        let end = in_head(self.mention()?.end_line).unwrap_or(start).max(start);
        Some((file.in_head.as_ref()?, LineRange { start, end }))
    }

    pub fn standing(&self, task: &Task<'_>, change: &Change<'_>) -> Standing {
        static_regex!(
            SETTINGS,
            r"(?:\.(?:toml|ini|cfg|json|jsonc|ya?ml|xml|gradle|kts|mod)|rc|[.]config[.][a-z]+|Makefile)$"
        );
        let (diagnostic, Some(scope)) = (&self.found.diagnostic, task.check.settings.scope) else {
            return Standing::Counts;
        };
        // Where a test fails says nothing of what broke it.
        let Some(path) = self.path().filter(|_| diagnostic.test.is_none()) else { return Standing::CountsIfNew };
        let changed = task.files.binary_search_by(|file| file.path.cmp(path)).ok().map(|index| &task.files[index]);
        // What could not be parsed was not checked, the change's lines included.
        if changed.is_some_and(|file| !file.is_pure_rename) && wording::is_unparsed(&diagnostic.message) {
            return Standing::Counts;
        }
        let is_in_scope = changed.is_some_and(|file| {
            let whole_file = scope == Scope::File || file.status() == FileStatus::Added || self.line().is_none();
            whole_file || self.in_head().is_some_and(|(text, lines)| text.adds_any_of(lines))
        });
        let is_inferred = matches!(self.found.place, places::Place::File { is_inferred: true, .. });
        let is_own_setting = changed.is_none() && change.file(path).is_some() && SETTINGS.is_match(path);
        match scope {
            Scope::New => Standing::CountsIfNew,
            _ if is_in_scope => Standing::Counts,
            _ if is_inferred || diagnostic.is_diff || is_own_setting || self.has_changed_namesake(task) => {
                Standing::CountsIfNew
            }
            _ => Standing::OutOfScope,
        }
    }

    /// Whether the printed path would name a changed file, had the tool gone to another folder unseen.
    fn has_changed_namesake(&self, task: &Task<'_>) -> bool {
        let tail =
            self.mention().map(|mention| format!("/{}", mention.path.trim_start_matches("./"))).unwrap_or_default();
        task.files.iter().any(|file| file.path.ends_with(&tail) && Some(&file.path) != self.path())
    }

    pub fn raw_finding(&self, checkout: &Checkout<'_>, redactor: &Redactor) -> RawFinding {
        let (Self { failure, found, .. }, diagnostic) = (self, &self.found.diagnostic);
        let place = match (self.in_head(), self.path()) {
            (Some((text, lines)), _) => Place::Span(
                Arc::clone(text),
                marked_span(text, lines, self.mention().and_then(|mention| mention.column)),
            ),
            (None, Some(path)) => Place::File(path.clone()),
            (None, None) => Place::Nowhere,
        };
        let printed = self.mention().filter(|_| self.file.is_none()).map(|mention| checkout.unrooted(&mention.path));
        let said = &diagnostic.message;
        let (message, identity) = match (&diagnostic.test, &printed) {
            (Some(test), _) => {
                let assertion = if said.is_empty() { String::new() } else { format!(": {said}") };
                (
                    format!("{} failed{assertion}", text::code(&test.name)),
                    baseline::test_identity(failure, found, checkout),
                )
            }
            (None, Some(path)) => {
                let line = self.line().map(|line| format!(":{line}")).unwrap_or_default();
                (
                    format!("{}: {said}", text::code(&format!("{path}{line}"))),
                    format!("{path}\n{}", wording::steady(said)),
                )
            }
            (None, None) if self.file.is_none() => (said.clone(), checkout.unrooted(said)),
            (None, None) if said.is_empty() => ("the command reports this line".into(), String::new()),
            (None, None) => (said.clone(), without_numbers(said) + &diagnostic.variant),
        };
        let mask = |text: &str| failure.output.mask(text, redactor);
        let detail = if !diagnostic.detail.is_empty() {
            excerpt::cause(&diagnostic.detail.lines().collect::<Vec<_>>(), &[], |_| true, mask)
        } else {
            Some(&found.body)
                .filter(|body| !body.is_empty())
                .and_then(|body| excerpt::cause(&failure.output.lines, body, |_| false, mask))
        };
        let is_named = diagnostic.test.is_some() || self.file.is_none();
        let particulars = diagnostic.test.is_none().then(|| figures::all_in(&checkout.unrooted(said)));
        RawFinding {
            place,
            message: Some(mask(&message)),
            detail,
            identity,
            particulars,
            extent: diagnostic.test.is_none().then(|| self.extent()),
            is_named,
            is_new: self.is_new,
            ..RawFinding::default()
        }
    }

    /// The rest of its statement, and the durations in its message.
    fn extent(&self) -> Extent {
        let rest = self.in_head().and_then(|(text, lines)| statement::rest(&text.new, lines));
        let extent = Extent::of_members(rest.as_deref());
        extent.with_times(figures::times_in(&self.found.diagnostic.message))
    }

    /// The output around it, for a bare place, which says nothing of the cause.
    pub fn surroundings(&self, redactor: &Redactor) -> Option<String> {
        let failure = self.failure;
        excerpt::cause(
            &failure.output.lines,
            &[],
            |at| failure.role(at) != Role::Log,
            |line| failure.output.mask(line, redactor),
        )
    }
}

/// From the column, or else the first word, to the end of the lines.
fn marked_span(text: &TextChange, lines: LineRange, column: Option<u32>) -> Range<usize> {
    let (span, first) = (text.new.span_of(lines), text.new.line(lines.start));
    let at_column =
        column.and_then(|column| first.char_indices().nth(column.checked_sub(1)? as usize)).map(|(offset, _)| offset);
    span.start + at_column.unwrap_or(first.len() - first.trim_start().len())..span.end
}
