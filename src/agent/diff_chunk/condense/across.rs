//! Finds the functions that move to another file, where each name that they use still means the same.
//!
//! That can be told within one folder, for Go, Python, JavaScript and TypeScript. In other languages a function
//! belongs to its class, or depends on imports that it does not name.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::form::{Declaration, Form};
use super::{FilesWith, Parsed, Reason, Shrunk};
use crate::change::TextChange;
use crate::domain::LineRange;
use crate::symbols::words;
use crate::syntax::{self, Language};
use crate::text::{self, Lines, static_regex};

/// A function that leaves one file of the change and arrives in another.
struct Move<'a> {
    /// The files' places in the change.
    from: usize,
    to: usize,
    before: &'a Declaration,
    after: &'a Declaration,
}

/// Leaves out both ends of each such move.
pub(super) fn shrink(files: &[Option<Parsed<'_>>], files_with: FilesWith<'_>, shrunk: &mut [Shrunk]) {
    let files: BTreeMap<_, _> =
        files.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?))).collect();
    let mut moves = pair_up(&files);
    moves.retain(|it| files[&it.to].new.language == Language::Go || is_followed(it, &files, files_with));
    // A function may rely on another that moves with it, so dropping one move can spoil others.
    while let Some(spoiled) = moves.iter().position(|it| !keeps_meaning(it, &moves, files[&it.from], files[&it.to])) {
        moves.remove(spoiled);
    }
    for Move { from, to, before, after } in moves {
        let (source, target) = (files[&from].text, files[&to].text);
        let place = |path: &str, lines: LineRange| format!("{}:{}", text::collapse_whitespace(path), lines.start);
        let name = &before.name;
        let left = Reason::Moved(format!("{name} is moved unchanged to {}", place(&target.path, after.lines)).into());
        let came =
            Reason::Moved(format!("{name} is moved unchanged from {}", place(&source.base_path, before.lines)).into());
        shrunk[from].removed.extend(with_blank_lines(&source.old, before.lines).map(|line| (line, left.clone())));
        shrunk[to].added.extend(with_blank_lines(&target.new, after.lines).map(|line| (line, came.clone())));
    }
}

/// The functions that one file loses and exactly one other gains, unedited.
fn pair_up<'a>(files: &BTreeMap<usize, &'a Parsed<'_>>) -> Vec<Move<'a>> {
    let mut ends: HashMap<&str, [Vec<(usize, &Declaration)>; 2]> = HashMap::new();
    for (index, file) in files {
        for (end, (own, other)) in [(&file.old, &file.new), (&file.new, &file.old)].into_iter().enumerate() {
            for function in
                own.declarations.iter().filter(|it| it.is_free_function && declared(other, &it.name).is_none())
            {
                ends.entry(&function.canonical).or_default()[end].push((*index, function));
            }
        }
    }
    let pair = |[lost, gained]: [Vec<(usize, &'a Declaration)>; 2]| match (lost.as_slice(), gained.as_slice()) {
        (&[(from, before)], &[(to, after)]) => Some(Move { from, to, before, after }),
        _ => None,
    };
    let mut moves: Vec<_> = ends.into_values().filter_map(pair).collect();
    moves.sort_by_key(|it| (it.from, it.before.lines.start));
    moves
}

/// Whether each file that names a moved function imports it from its new place, and its old file still offers it. There
/// it may be found without a name, as a route, a hook or a package's export is.
fn is_followed(it: &Move<'_>, files: &BTreeMap<usize, &Parsed<'_>>, files_with: FilesWith<'_>) -> bool {
    static_regex!(EXPORTS, r"(?m)^export \{([^}]*)\}");
    let (name, target) = (&it.before.name, files[&it.to].text);
    let module = Path::new(&target.path).file_stem().unwrap_or_default().to_string_lossy();
    let imports_it = |path: &String| {
        let Some(file) = files.values().find(|file| file.text.path == *path) else { return false };
        let is_its_module = |source: &str| words(source).filter(|word| !word.starts_with("js")).last() == Some(&module);
        let sources = imported(&file.new, name);
        !sources.is_empty()
            && sources.iter().all(|it| it.rsplit_once(':').is_some_and(|(source, _)| is_its_module(source)))
    };
    let Some(mut users) = files_with(name) else { return false };
    users.retain(|path| *path != target.path);
    let source = files[&it.from];
    let exports_it = |list: regex::Captures<'_>| list[1].split(',').any(|item| item.trim() == name);
    let is_offered =
        source.new.language == Language::Python || EXPORTS.captures_iter(source.text.new.as_str()).any(exports_it);
    is_offered && users.contains(&source.text.path) && users.iter().all(imports_it)
}

/// Whether a moved function does what it did, and takes no name from the file that it joins.
fn keeps_meaning(it: &Move<'_>, all: &[Move<'_>], source: &Parsed<'_>, target: &Parsed<'_>) -> bool {
    static_regex!(
        KNOWS_ITS_FILE,
        r"\b(?:__(?:name|file|package|doc|spec)__|__(?:dir|file)name|import|require|module|exports|globals?|eval|exec)\b"
    );
    let has_own_lines = |text: &Lines, form: &Form, own: &Declaration| {
        let shares = |other: &&Declaration| {
            other.is_free_function && other.lines.start <= own.lines.end && own.lines.start <= other.lines.end
        };
        let alone = Form::of(&Lines::new(text.get(own.lines).into()), form.language);
        form.declarations.iter().filter(shares).count() == 1
            && alone.is_some_and(|it| it.outer_names.is_empty() && it.imports.is_empty())
    };
    if syntax::file_extension(&source.text.base_path) != syntax::file_extension(&target.text.path)
        || !are_neighbours(source.text, target.text)
        || !has_own_lines(&source.text.old, &source.old, it.before)
        || !has_own_lines(&target.text.new, &target.new, it.after)
    {
        return false;
    }
    match source.old.language {
        Language::Go => have_same_settings(source.text, target.text) && go_imports_agree(it, source, target),
        Language::Python | Language::JavaScript | Language::TypeScript | Language::Tsx => {
            let moves_along = |name: &String| {
                all.iter().any(|other| (other.from, other.to) == (it.from, it.to) && other.before.name == *name)
            };
            let means_the_same = |name: &String| {
                if declared(&source.old, name).is_some() || declared(&target.new, name).is_some() {
                    return moves_along(name) && imported(&target.new, name).is_empty();
                }
                let is_variable = source.old.outer_names.contains(name) || target.new.outer_names.contains(name);
                !is_variable && imported(&source.old, name) == imported(&target.new, name)
            };
            let name = &it.before.name;
            let code = source.text.old.get(it.before.lines);
            have_same_settings(source.text, target.text)
                && !KNOWS_ITS_FILE.is_match(code)
                && it.before.names.iter().all(means_the_same)
                && !target.new.outer_names.contains(name)
                && (!target.old.names.contains(name) || !imported(&target.old, name).is_empty())
        }
        _ => false,
    }
}

/// Whether the two files have the same lines of those that hold for a whole file, and none that hides what it binds.
fn have_same_settings(source: &TextChange, target: &TextChange) -> bool {
    static_regex!(
        SETTING,
        r#"(?m)^(?:package \w+|//go:build.*|// \+build.*|from __future__ .*|["']use [\w ]+["']|import ["'][^"']*-only["']|/[/*]+ *@(?:jsx|ts-nocheck).*)"#
    );
    static_regex!(HIDES_NAMES, r#"(?m)^\s*from \S+ import \*|^\s*(?:import )?\. "|^import "C""#);
    static_regex!(IS_MODULE, r"(?m)^(?:import|export)\b");
    let (before, after) = (source.old.as_str(), target.new.as_str());
    let settings = |text| SETTING.find_iter(text).map(|found| found.as_str()).collect::<Vec<_>>();
    // A JavaScript module is in strict mode, and a script is not.
    let is_script = |text| !IS_MODULE.is_match(text);
    let is_javascript = !source.base_path.ends_with(".go") && !source.base_path.ends_with(".py");
    settings(before) == settings(after)
        && ![before, after].iter().any(|text| HIDES_NAMES.is_match(text) || (is_javascript && is_script(text)))
}

/// Whether two Go files are built together, and import the packages that the function names alike.
fn go_imports_agree(it: &Move<'_>, source: &Parsed<'_>, target: &Parsed<'_>) -> bool {
    // The end of a file's name can limit it to tests, a system or a processor.
    let suffix = |path: &str| Some(path.rsplit('/').next()?.split_once('_')?.1.to_owned());
    let used = |text: &Lines| {
        static_regex!(SPEC, r#"(?m)^\s*(?:import )?(\w+ )?"([^"\s]+)"\s*(?://.*)?$"#);
        let specs = SPEC.captures_iter(text.as_str()).map(|spec| spec.get(0).map_or("", |all| all.as_str()));
        let names_it = |spec: &&str| {
            spec.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| it.before.names.contains(word))
        };
        specs.filter(names_it).map(|spec| spec.trim().trim_start_matches("import ").to_owned()).collect::<BTreeSet<_>>()
    };
    suffix(&source.text.base_path) == suffix(&target.text.path) && used(&source.text.old) == used(&target.text.new)
}

/// Whether a function stays in its folder.
fn are_neighbours(source: &TextChange, target: &TextChange) -> bool {
    Path::new(&source.base_path).parent() == Path::new(&target.path).parent()
}

/// A file's own function or type of this name.
fn declared<'a>(form: &'a Form, name: &str) -> Option<&'a Declaration> {
    form.declarations.iter().find(|it| it.name == name && it.is_outermost)
}

/// What a file's imports bind a name to.
fn imported<'a>(form: &'a Form, name: &str) -> BTreeSet<&'a str> {
    let bindings = form.imports.iter().flat_map(|(import, _)| &import.bindings);
    bindings.filter(|(bound, _)| bound == name).map(|(_, target)| target.as_str()).collect()
}

/// A unit's lines, and the blank ones after it.
fn with_blank_lines(text: &Lines, lines: LineRange) -> impl Iterator<Item = u32> {
    let blank = (lines.end + 1..=text.count()).take_while(|line| text.line(*line).trim().is_empty());
    (lines.start..=lines.end).chain(blank)
}
