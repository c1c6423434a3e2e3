//! What a step works on: the files that its tasks name, and the words that it uses.

use std::collections::HashSet;

use super::planned_files::PlannedFiles;
use crate::globs::PathSet;
use crate::plan::document::{List, Plan};
use crate::plan::intent::{Sentence, Term, has_extension, split_joined_files};
use crate::repo_path::RepoPath;
use crate::symbols::{FileId, is_distinctive, mentions, occurrences};
use crate::text::static_regex;

static_regex!(
    /// A word that may be a path or a glob.
    PATH,
    r"[\w.@*{](?:[\w.@+/*{},$-]|/\[[\w.\[\]-]+\]|/\([\w-]+\))*[\w/*}]"
);

/// The texts in which a step orders work, and the files that those name.
pub(super) struct StepScope {
    /// Each artifact and task, with its caption and parents; tests that it edits; its code; the tables that these cite.
    pub work: Vec<String>,
    /// The files that it names, also by a folder or a glob.
    pub files: HashSet<FileId>,
    /// Those of them that it names one by one.
    pub named_files: HashSet<FileId>,
}

impl StepScope {
    /// Collects a step's work. It has no files until `add_files` is called.
    pub fn of(plan: &Plan, index: usize) -> Self {
        static_regex!(EDITS, r"(?i)\b(?:updat|remov|delet|renam|fix|rewrit|adjust|chang|migrat)\w*");
        static_regex!(LEAVES_ALONE, r"(?i)^\W*(?:do not|don't|leave|no changes?|verify|confirm|check that|run)\b");
        static_regex!(SEARCH, r"(?m)(?:^|`)[!$ ]*(?:git )?(?:[ef]?grep|rg) [^`\n]*`?");
        let step = &plan.steps[index];
        let mut work = Vec::new();
        for item in &step.items {
            let is_work = item.list.is_work() || (item.list == List::Tests && EDITS.is_match(&item.text));
            if is_work && !LEAVES_ALONE.is_match(&item.text) {
                let parent = item.parent.map_or("", |parent| &step.items[parent].text);
                work.push(format!("{} {parent} {}", item.caption, item.text));
            }
        }
        work.extend(
            plan.fences.iter().filter(|fence| step.lines.contains(&fence.lines.start)).map(|fence| fence.text.clone()),
        );
        work.extend(plan.excerpt(&step.lines).lines().filter(|line| line.starts_with('|')).map(str::to_owned));
        if !plan.is_tugplan() {
            work.iter_mut().for_each(|text| *text = SEARCH.replace_all(text, "").into_owned());
        }
        work.extend(cited_tables(plan, &work.join("\n")));
        Self { work, files: HashSet::new(), named_files: HashSet::new() }
    }

    /// Adds the files that its paths, folders and globs name among the files as they are now.
    pub fn add_files(&mut self, planned: &PlannedFiles) {
        static_regex!(COMMAND, r"`(?:cd|grep|rg|cargo|npm|bun|go|ls|pytest) [^`]*`");
        let text = split_joined_files(&COMMAND.replace_all(&self.work.join("\n"), "")).into_owned();
        let written: HashSet<_> =
            PATH.find_iter(&text).map(|path| RepoPath::normalize(path.as_str()).as_str()).collect();
        for path in written.iter().map(|path| without_emphasis(path)) {
            if path.contains(['*', '{']) && path.contains(['.', '/']) {
                if let Ok(glob) = PathSet::new(vec![format!("**/{path}")]) {
                    self.files.extend(planned.matching(|other| glob.contains(other)));
                }
            } else if has_extension(path) {
                // `main.rs` means the one that the step also gives in full.
                if !written.iter().any(|longer| longer.len() > path.len() && RepoPath::new(longer).ends_with(path)) {
                    let found = self.files_meant_by(path, planned);
                    self.named_files.extend(found);
                }
            } else if path.contains('/') {
                self.files.extend(planned.find(path));
            }
        }
        self.files.extend(&self.named_files);
    }

    /// The files that a path names. In "`cli/` (mod.rs, run.rs)", `mod.rs` is that folder's, if it stands nowhere else.
    fn files_meant_by(&self, path: &str, planned: &PlannedFiles) -> Vec<FileId> {
        let files_in_its_folders = |text: &String| -> HashSet<FileId> {
            let folders = PATH.find_iter(text).map(|found| found.as_str()).filter(|folder| folder.ends_with('/'));
            folders.flat_map(|folder| planned.find(folder)).collect()
        };
        let per_text: Vec<_> = self.work.iter().filter(|text| text.contains(path)).map(files_in_its_folders).collect();
        let mut found = planned.find(path);
        if found.len() > 1 && per_text.iter().all(|inside| found.iter().any(|file| inside.contains(file))) {
            found.retain(|file| per_text.iter().any(|inside| inside.contains(file)));
        }
        found
    }

    /// Whether it names a function or type as something to work on, and not under another file than `path`.
    pub fn works_on(&self, name: &str, path: &str) -> bool {
        let is_elsewhere = |text: &str| {
            let sentence = Sentence::read(text);
            let mut files = sentence.terms.iter().filter_map(Term::file).filter(|file| has_extension(file)).peekable();
            files.peek().is_some() && !files.any(|file| RepoPath::new(path).ends_with(file))
        };
        self.work.iter().any(|text| names_in_code(text, name) && !is_elsewhere(text))
    }

    /// Whether its work holds this whole word.
    pub fn mentions(&self, word: &str) -> bool {
        self.work.iter().any(|text| mentions(text, word))
    }

    /// Whether it says that it deals with every use, of this name or of no name in particular, wherever that is.
    pub fn covers_every_use(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        static_regex!(
            EVERY_USE,
            r"(?x) \b(?:all|every|each|any|remaining|its|their|update|updating|fix|fixing|migrate)\ (?:[\w-]+\ ){0,3}(?:callers?|call[\ -]?sites?|calls|usages?|uses|users|references|occurrences|consumers|imports|mentions|sites)\b
            | \b(?:everywhere|throughout|globally|repo-wide|across\ (?:the|all)|find-replace|find\ and\ replace)\b"
        );
        self.work.iter().any(|text| {
            let sentence = Sentence::read(text);
            let Some(phrase) = EVERY_USE.find(&sentence.shape) else { return false };
            // "All callers in `a.rs`" goes no further than that file.
            let is_bounded = sentence.shape[phrase.end()..].contains('F')
                || sentence.shape[..phrase.start()].contains("F:") && !phrase.as_str().contains("call");
            !is_bounded && (is_meant(text) || !sentence.shape.contains('S'))
        })
    }
}

/// Whether a text has a path that is a folder's, or a glob.
pub(super) fn names_a_folder(text: &str) -> bool {
    PATH.find_iter(text)
        .map(|path| path.as_str())
        .any(|path| path.contains('/') && (path.contains('*') || !has_extension(path)))
}

/// A path without the asterisks of Markdown's emphasis, which are no glob.
fn without_emphasis(path: &str) -> &str {
    let is_emphasis =
        (path.ends_with('*') && !path.contains("/*")) || (path.starts_with("**") && !path.starts_with("**/"));
    let path = if is_emphasis { path.trim_matches('*') } else { path };
    path.strip_prefix('*').filter(|rest| !rest.starts_with(['.', '*', '_', '-'])).unwrap_or(path)
}

/// Whether a text names a symbol. One called `run` or `main` is named only where the word is written as code.
pub(super) fn names_in_code(text: &str, name: &str) -> bool {
    let is_code = |after: &str| is_distinctive(name) && !after.starts_with(['.', '/']) || after.starts_with(['`', '(']);
    occurrences(text, name).any(|offset| is_code(&text[offset + name.len()..]))
}

/// The text of each table, list or specification of the plan that `text` cites by a label such as `T01`.
fn cited_tables(plan: &Plan, text: &str) -> Vec<String> {
    static_regex!(LABEL, r"\b[TLS][0-9]{2}\b");
    let labels: HashSet<_> = LABEL.find_iter(text).map(|label| format!("{}-", label.as_str().to_lowercase())).collect();
    let table = |line: u32| {
        let next = plan.anchors.iter().map(|(_, other)| *other).find(|other| *other > line).unwrap_or(u32::MAX);
        plan.excerpt(&(line..plan.section(line).end.min(next))).to_owned()
    };
    plan.anchors
        .iter()
        .filter(|(name, _)| name.get(..4).is_some_and(|start| labels.contains(start)))
        .map(|(_, line)| table(*line))
        .collect()
}
