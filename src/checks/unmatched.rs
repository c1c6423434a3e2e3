//! Warns of paths that hold no file. Such a check can never fail, which is most likely a slip.

use std::collections::{BTreeSet, HashSet};

use super::{Catalog, Check, Origin};
use crate::change::{Change, ChangedFile};
use crate::domain::{FileStatus, Result};
use crate::globs::PathSet;
use crate::{syntax, text};

/// How many entries are looked at for a glob that may match at any depth.
const MOST_ENTRIES: usize = 20_000;

pub(super) fn warn(catalog: &mut Catalog, change: &Change<'_>) -> Result<()> {
    let files = Files::after(change);
    // On a pull request, the change may have mended the paths that are read from its base.
    let is_mended =
        |check: &Check| catalog.commit.is_some() && files.has_moved_from(check) && change.touches(&check.file.name);
    // A rule against adding a file is met for as long as there is none.
    let awaits_files =
        |check: &Check| check.settings.files.contains(&FileStatus::Added) || check.settings.max_files == Some(0);
    let is_due = |check: &&Check| {
        check.origin == Origin::Team && check.off.is_none() && !awaits_files(check) && !is_mended(check)
    };
    let checks: Vec<_> = catalog.checks.iter().filter(is_due).collect();

    let mut empty = empty_checks(&checks, &files)?;
    let others = checks.iter().filter(|check| !empty.iter().any(|empty| empty.id == check.id));
    let mut warnings = of_globs(others.flat_map(|check| globs_of(check)).collect(), &files)?;
    empty.dedup_by(|one, other| one.file.name == other.file.name && one.rooted_paths() == other.rooted_paths());
    warnings.extend(empty.iter().map(|check| {
        let globs = [check.rooted_paths(), check.namespace_paths.written().to_vec()].concat().join(", ");
        let moved =
            files.moved_from(check).map(|file| format!(", since `{}` is now `{}`", file.base_path(), file.path));
        format!(
            "{}: the paths of `{}` ({globs}) match no file in the repository{}; mend them, or it never runs",
            check.source(),
            check.id,
            moved.unwrap_or_default()
        )
    }));
    catalog.warnings.append(&mut warnings);
    Ok(())
}

/// The repository's files, under the names that a change gives them.
struct Files<'a> {
    change: &'a Change<'a>,
    /// The earlier names of those that are renamed.
    gone: HashSet<&'a str>,
}

impl<'a> Files<'a> {
    fn after(change: &'a Change<'a>) -> Self {
        let mut gone: HashSet<_> = change.unfiltered().iter().filter_map(|file| file.old_path.as_deref()).collect();
        // Beside a move, a file that is deleted may only have changed too much to be known again.
        if !gone.is_empty() {
            let deleted = change.unfiltered().iter().filter(|file| file.status() == FileStatus::Deleted);
            gone.extend(deleted.map(|file| file.path.as_str()));
        }
        Self { change, gone }
    }

    fn moved_from(&self, check: &Check) -> Option<&'a ChangedFile> {
        let has_left = |file: &&ChangedFile| {
            file.old_path.as_ref().is_some_and(|old| check.covers(old)) && !check.covers(&file.path)
        };
        self.change.unfiltered().iter().find(has_left)
    }

    fn has_moved_from(&self, check: &Check) -> bool {
        self.moved_from(check).is_some()
    }

    /// `visit` is given each path and whether it is a folder's. It says whether to enter that folder, or else to go on.
    fn walk(&self, mut visit: impl FnMut(&str, bool) -> bool) -> Result<()> {
        let is_left =
            |file: &&ChangedFile| file.status() != FileStatus::Deleted || !self.gone.contains(file.path.as_str());
        let goes_on = self.change.unfiltered().iter().filter(is_left).all(|file| visit(&file.path, false));
        match self.change.repo.commit_under(self.change.target).filter(|_| goes_on) {
            Some(commit) => {
                self.change.repo.walk(commit, |path, is_folder| self.gone.contains(path) || visit(path, is_folder))
            }
            None => Ok(()),
        }
    }
}

fn empty_checks<'c>(checks: &[&'c Check], files: &Files<'_>) -> Result<Vec<&'c Check>> {
    let is_narrowed = |check: &&Check| !(check.rooted_paths().is_empty() && check.namespace_paths.written().is_empty());
    let mut empty: Vec<_> = checks.iter().copied().filter(is_narrowed).collect();
    if !empty.is_empty() {
        files.walk(|path, is_folder| {
            empty.retain(|check| is_folder || !check.covers(path));
            if is_folder { empty.iter().any(|check| check.may_cover_under(path)) } else { !empty.is_empty() }
        })?;
    }
    Ok(empty)
}

/// One glob of a list. A list may provide for files to come, so only one that looks mistyped gets a warning.
struct Glob<'c> {
    check: &'c Check,
    written: &'c str,
    root: &'c str,
    /// The folder that it starts with, from the repository's root, until a file is seen there.
    folder: Option<String>,
    /// The names and the ending after that folder, until each is seen there. An ending starts with `*.`.
    names: Vec<String>,
    start: String,
}

fn globs_of(check: &Check) -> Vec<Glob<'_>> {
    let root = check.territory.root.as_str();
    let several =
        |paths: &'_ PathSet| paths.written().len() > 1 || paths.written().iter().any(|glob| glob.contains('{'));
    let lists =
        [(root, &check.settings.paths), ("", &check.namespace_paths)].into_iter().filter(|(_, paths)| several(paths));
    let of_rules =
        check.patterns().into_iter().flat_map(|patterns| patterns.rules.iter().chain(&patterns.required_rules));
    let lists =
        lists.map(|(root, paths)| (root, paths.written())).chain(of_rules.map(|rule| (root, rule.named_files())));
    let mut globs = Vec::new();
    for (root, written) in lists.flat_map(|(root, list)| list.iter().map(move |glob| (root, glob))) {
        for form in alternatives(written).iter().filter(|form| !form.starts_with('!') && !form.contains(['[', '\\'])) {
            let form = form.trim_start_matches("./");
            let is_rooted = form.trim_end_matches('/').contains('/');
            let form = form.trim_start_matches('/');
            let literal = form.split(['*', '?']).next().unwrap_or_default();
            let (folder, rest) = form.split_at(literal.rfind('/').filter(|_| is_rooted).map_or(0, |end| end + 1));
            let start = format!("{root}{folder}");
            let names = rest.split('/').filter_map(name_in).collect();
            globs.push(Glob {
                check,
                written,
                root,
                folder: (!folder.is_empty()).then(|| start.clone()),
                names,
                start,
            });
        }
    }
    globs
}

/// `{a,b}/c` as `a/c` and `b/c`.
fn alternatives(glob: &str) -> Vec<String> {
    let parts = glob.split_once('}').and_then(|(open, after)| Some((open.rsplit_once('{')?, after)));
    match parts.filter(|_| glob.matches('{').count() < 4) {
        Some(((before, choices), after)) => {
            choices.split(',').flat_map(|choice| alternatives(&format!("{before}{choice}{after}"))).collect()
        }
        None => vec![glob.into()],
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

fn of_globs(mut globs: Vec<Glob<'_>>, files: &Files<'_>) -> Result<Vec<String>> {
    let is_open = |glob: &Glob<'_>| glob.folder.is_some() || !glob.names.is_empty();
    let (mut seen, mut entries) = (BTreeSet::new(), 0);
    globs.retain(is_open);
    if globs.is_empty() {
        return Ok(Vec::new());
    }
    files.walk(|path, is_folder| {
        entries += 1;
        let parts = path.split('/').filter(|part| !part.is_empty()).map(str::to_owned);
        let names: Vec<_> = parts.chain(path.rsplit_once('.').map(|(_, ending)| format!("*.{ending}"))).collect();
        for glob in globs.iter_mut().filter(|glob| !is_folder && path.starts_with(&glob.start)) {
            glob.folder = None;
            glob.names.retain(|name| entries < MOST_ENTRIES && !names.contains(name));
        }
        globs.retain(is_open);
        seen.extend(names.into_iter().filter(|_| entries < MOST_ENTRIES));
        let leads_to_one = || globs.iter().any(|glob| glob.start.starts_with(path) || path.starts_with(&glob.start));
        if is_folder { leads_to_one() } else { !globs.is_empty() }
    })?;
    let mut warnings: Vec<_> = globs.iter().filter_map(|glob| glob.warning(&seen)).collect();
    let mut said = HashSet::new();
    warnings.retain(|warning| said.insert(warning.clone()));
    Ok(warnings)
}

impl Glob<'_> {
    fn warning(&self, seen: &BTreeSet<String>) -> Option<String> {
        // `test` beside `tests`, and a dot file beside its twin, are other people's spellings.
        let stem = |name: &str| name.trim_start_matches('.').replace(".yaml", ".yml").trim_end_matches('s').to_owned();
        let near = |name: &str| {
            let is_ending = name.starts_with("*.");
            let others = seen.iter().map(String::as_str).filter(|other| {
                other.starts_with("*.") == is_ending && *other != name && (is_ending || stem(other) != stem(name))
            });
            let meant = text::nearest(name, others)?;
            // `go.sum` is no slip for `go.mod`, nor `a.mjs` for `a.js`.
            let differs_in_ending = !is_ending
                && syntax::language_of(name).is_some()
                && syntax::ending_of(name) != syntax::ending_of(meant);
            (strsim::damerau_levenshtein(name, meant) <= 1 && !differs_in_ending)
                .then(|| format!("did you mean `{meant}`?"))
        };
        let (missing, help) = match &self.folder {
            Some(folder) => {
                let help = folder[self.root.len()..].split('/').filter(|part| !seen.contains(*part)).find_map(near);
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
