//! Warns of a mistyped glob in a list whose other globs match. A list may provide for files to come, so it is not
//! enough that a glob matches nothing.

use std::collections::{BTreeSet, HashSet};

use super::repo_files::RepoFiles;
use crate::checks::Check;
use crate::domain::Result;
use crate::globs::PathSet;
use crate::repo_path::RepoPath;
use crate::{syntax, text};

/// How many entries are looked at for a glob that may match at any depth.
const MAX_ENTRIES: usize = 20_000;

/// One glob of a list, with those of its literal parts that have not been seen in the repository yet.
struct Glob<'c> {
    check: &'c Check,
    written: &'c str,
    /// The folder that it is written from.
    root: &'c str,
    /// The folder that it starts with, from the repository's root, until a file is seen there.
    folder: Option<String>,
    /// The names and the ending after that folder, until each is seen there. An ending starts with `*.`.
    names: Vec<String>,
    /// The folder under which it can match.
    start: String,
}

/// The globs of those lists of `check` that have several, and of its ast-grep rules.
fn globs_of(check: &Check) -> Vec<Glob<'_>> {
    let root = check.path_scope.root.as_str();
    let has_several =
        |paths: &PathSet| paths.written().len() > 1 || paths.written().iter().any(|glob| glob.contains('{'));
    let mut lists = Vec::new();
    for (root, paths) in [(root, &check.settings.paths), ("", &check.namespace_paths)] {
        if has_several(paths) {
            lists.push((root, paths.written()));
        }
    }
    if let Some(patterns) = check.patterns() {
        lists.extend(patterns.rules.iter().chain(&patterns.required_rules).map(|rule| (root, rule.named_files())));
    }
    let mut globs = Vec::new();
    for (root, list) in lists {
        for written in list {
            let forms = expand_braces(written);
            let plain = forms.iter().filter(|form| !form.starts_with('!') && !form.contains(['[', '\\']));
            globs.extend(plain.map(|form| Glob::new(check, root, written, form)));
        }
    }
    globs
}

/// Expands `{a,b}/c` to `a/c` and `b/c`. A glob with many braces is left as it is.
fn expand_braces(glob: &str) -> Vec<String> {
    let parts = glob.split_once('}').and_then(|(open, after)| Some((open.rsplit_once('{')?, after)));
    match parts {
        Some(((before, choices), after)) if glob.matches('{').count() < 4 => {
            choices.split(',').flat_map(|choice| expand_braces(&format!("{before}{choice}{after}"))).collect()
        }
        _ => vec![glob.into()],
    }
}

/// What may be mistyped in one part of a glob: a whole name, or an ending that is not known.
fn name_in(part: &str) -> Option<String> {
    const ENDINGS: &str = "pyi pyx mts cts mjs cjs vue mdx scss sass less jsonc json5 toml txt xml ini mod sum sql svg erb \
        htm hpp rst cfg csv tsv zsh ps1 psm1 lock";
    if !part.contains(['*', '?', '{']) {
        return Some(part.to_owned()).filter(|part| !part.is_empty());
    }
    let ending = part.rsplit_once('.')?.1;
    let is_known = syntax::language_of(part).is_some() || ENDINGS.split(' ').any(|known| known == ending);
    (!is_known && !ending.contains(['*', '?', '{'])).then(|| format!("*.{ending}"))
}

/// A warning for each glob of `checks` that looks mistyped.
pub(super) fn warnings<'c>(checks: impl Iterator<Item = &'c Check>, files: &RepoFiles<'_>) -> Result<Vec<String>> {
    let mut globs: Vec<_> = checks.flat_map(globs_of).collect();
    let has_unseen_parts = |glob: &Glob<'_>| glob.folder.is_some() || !glob.names.is_empty();
    let mut seen = BTreeSet::new();
    let mut entries = 0;
    globs.retain(has_unseen_parts);
    if globs.is_empty() {
        return Ok(Vec::new());
    }
    files.walk(|path, is_folder| {
        entries += 1;
        let parts = path.split('/').filter(|part| !part.is_empty()).map(str::to_owned);
        let names: Vec<_> = parts.chain(path.rsplit_once('.').map(|(_, ending)| format!("*.{ending}"))).collect();
        for glob in globs.iter_mut().filter(|glob| !is_folder && path.starts_with(&glob.start)) {
            glob.folder = None;
            glob.names.retain(|name| entries < MAX_ENTRIES && !names.contains(name));
        }
        globs.retain(has_unseen_parts);
        if entries < MAX_ENTRIES {
            seen.extend(names);
        }
        let leads_to_one = || globs.iter().any(|glob| glob.start.starts_with(path) || path.starts_with(&glob.start));
        if is_folder { leads_to_one() } else { !globs.is_empty() }
    })?;
    let mut found: Vec<_> = globs.iter().filter_map(|glob| glob.warning(&seen)).collect();
    let mut distinct = HashSet::new();
    found.retain(|warning| distinct.insert(warning.clone()));
    Ok(found)
}

impl<'c> Glob<'c> {
    /// Takes apart `form`, which is one expansion of the braces in `written`.
    fn new(check: &'c Check, root: &'c str, written: &'c str, form: &str) -> Self {
        let form = RepoPath::normalize(form).as_str();
        let is_rooted = form.trim_end_matches('/').contains('/');
        let form = form.trim_start_matches('/');
        let literal = form.split(['*', '?']).next().unwrap_or_default();
        let folder_length = if is_rooted { literal.rfind('/').map_or(0, |slash| slash + 1) } else { 0 };
        let (folder, rest) = form.split_at(folder_length);
        let start = format!("{root}{folder}");
        let names = rest.split('/').filter_map(name_in).collect();
        Self { check, written, root, folder: (!folder.is_empty()).then(|| start.clone()), names, start }
    }

    /// The warning for a folder that does not exist, or for a name that is one letter off one of those `seen`.
    fn warning(&self, seen: &BTreeSet<String>) -> Option<String> {
        let near = |name: &str| suggestion(name, seen);
        let (missing, help) = match &self.folder {
            Some(folder) => {
                let help =
                    folder[self.root.len()..].split_terminator('/').filter(|part| !seen.contains(*part)).find_map(near);
                (folder, help.unwrap_or_else(|| "mend the glob, or remove it".into()))
            }
            None => self.names.iter().find_map(|name| Some((name, near(name)?)))?,
        };
        let file = &self.check.file;
        let lines =
            || file.text.lines().zip(1..).filter(|(line, _)| line.contains(self.written)).map(|(_, number)| number);
        let last = self.check.text_line + self.check.text.lines().count();
        let line = lines().find(|line| (self.check.line..=last).contains(line)).or_else(|| lines().next());
        Some(format!(
            "{}:{}: the glob `{}` names `{missing}`, which matches no file; {help}",
            file.name,
            line.unwrap_or(self.check.line),
            self.written
        ))
    }
}

/// "Did you mean" for a name or an ending that is one edit away from one of those `seen`.
fn suggestion(name: &str, seen: &BTreeSet<String>) -> Option<String> {
    // `test` beside `tests`, and a dot file beside its twin, are other people's spellings.
    let stem = |name: &str| name.trim_start_matches('.').replace(".yaml", ".yml").trim_end_matches('s').to_owned();
    let is_ending = name.starts_with("*.");
    let others = seen.iter().map(String::as_str).filter(|other| {
        other.starts_with("*.") == is_ending && *other != name && (is_ending || stem(other) != stem(name))
    });
    let meant = text::nearest(name, others)?;
    // `go.sum` is no typo for `go.mod`, nor `a.mjs` for `a.js`.
    let differs_in_ending = !is_ending
        && syntax::language_of(name).is_some()
        && syntax::file_extension(name) != syntax::file_extension(meant);
    (strsim::damerau_levenshtein(name, meant) <= 1 && !differs_in_ending).then(|| format!("did you mean `{meant}`?"))
}
