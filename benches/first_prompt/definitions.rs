//! Which names a line uses, and where the repository defines them.

use std::collections::BTreeSet;

use crate::clone::ScratchClone;
use crate::source::{Source, family, regex};

/// A name that more files than this define cannot be resolved without types, and is passed over.
const MAX_DEFINING_FILES: usize = 3;
/// Members of the standard libraries' strings, collections and the like. On another object they are taken for those.
const STANDARD_MEMBERS: &str = "\
    add addall all any append apply as_bytes as_path as_ref as_str bind bytes call capacity charat clear clone \
    close collect compare concat contains copy count decode default delete display dup each empty encode end \
    ends_with endswith equals error every extend fetch filter find first flatten flush fmt foreach format freeze \
    from get gethashcode has hash hashcode include index indexof insert inspect into is_empty is_none is_some \
    isempty items iter join key keys last len length lock lower map match matches max merge min name new next open \
    parse path pop push put read read_to_string reduce remove replace reset select set setdefault size slice some \
    sort split start starts_with startswith string strip substring test then to_a to_h to_i to_owned to_s \
    to_string tostring trim trimend trimstart type unlock unwrap update upper value valueof values write \
    writestring";

/// What a definition is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Type,
    Constant,
}

/// The name that a line of a file defines, if it does.
pub fn defined_on(source: &Source, line: usize) -> Option<(&str, Kind)> {
    regex!(
        TYPE,
        r"^\s*(?:[a-z]+(?:\(\w+\))? )*(?:class|struct|enum|interface|trait|type|record|object) (?<name>[A-Za-z_]\w*)"
    );
    regex!(
        FUNCTION,
        r"^\s*(?:[@\w]+(?:\(\w+\))? )*(?:def|fn|func|fun|function\*?) (?:\([^)]*\) |<[^>]*> )?(?:[\w<>?]+\.)?(?<name>\w+)"
    );
    regex!(ASSIGNED, r"^\s*(?:\w+\.)+(?<name>\w+) = (?:async )?function\b");
    regex!(METHOD, r"^\s+(?:[a-z]+ )*#?(?<name>\w+)(?:<.*>)?\([^()]*\)(?:: .+)? \{$");
    regex!(
        MEMBER,
        r"^\s*(?:@\w+ )*(?:(?:public|private|protected|internal|static|final|abstract) )+[^=(]*[\w>\]?] (?<name>\w+)(?:<[\w, ]*>)?\("
    );
    regex!(TYPED, r"^\s*(?:void|boolean|int|long|char|[A-Z][^\s:]*) (?<name>\w+)\(.*\{$");
    regex!(GLOBAL, r"^(?:export |pub(?:\(\w+\))? )?(?:(?:const|let|var|static|val) )?(?<name>\w+)(?:: [^=]+| \S+)? = ");
    regex!(CAPITALS, r"^\s*(?:[\w<>\[\](),]+ )*(?<name>[A-Z][A-Z0-9_]{2,})(?:: [^=]+)? += ");
    let forms = [
        (&TYPE, Kind::Type),
        (&FUNCTION, Kind::Function),
        (&ASSIGNED, Kind::Function),
        (&METHOD, Kind::Function),
        (&MEMBER, Kind::Function),
        (&TYPED, Kind::Function),
        (&GLOBAL, Kind::Constant),
        (&CAPITALS, Kind::Constant),
    ];
    let text = source.bare(line);
    let found = forms.into_iter().find_map(|(form, kind)| Some((form.captures(text)?.name("name")?.as_str(), kind)));
    let is_keyword = |name: &str| ["if", "for", "while", "switch", "catch", "when", "function"].contains(&name);
    found.filter(|(name, _)| !is_keyword(name) && !text.trim_start().starts_with("return "))
}

/// The names that a line may take from elsewhere: what it calls, members, and what starts with a capital.
/// `paths` lists the repository's files.
pub fn used_on(source: &Source, line: usize, paths: &str) -> BTreeSet<String> {
    regex!(NAME, r"[A-Za-z_]\w*");
    let text = source.bare(line);
    let defined = defined_on(source, line).map(|(name, _)| name);
    let is_used = |found: &regex::Match<'_>| {
        let (before, name, after) = (&text[..found.start()], found.as_str(), &text[found.end()..]);
        let is_member = before.ends_with('.') || before.ends_with("::");
        let is_own = ["self.", "this.", "Self::"].iter().any(|receiver| before.ends_with(receiver));
        if is_member && !is_own && STANDARD_MEMBERS.split(' ').any(|member| member.eq_ignore_ascii_case(name)) {
            return false;
        }
        let receiver = before
            .strip_suffix('.')
            .and_then(|before| NAME.find_iter(before).last().filter(|it| it.end() == before.len()));
        if receiver.is_some_and(|receiver| is_foreign_module(source, receiver.as_str(), paths)) {
            return false;
        }
        // Where a method is never used without a call, this is a field.
        let has_properties = matches!(family(&source.path), Some(["py" | "rb" | "js", ..]));
        let is_member = is_member && has_properties;
        let is_capitalised = name.trim_start_matches('_').starts_with(char::is_uppercase);
        Some(name) != defined && (is_member || is_capitalised || after.starts_with('('))
    };
    NAME.find_iter(text).filter(is_used).map(|found| found.as_str().to_owned()).collect()
}

/// Whether the file imports a module of this name, and the repository has no such file or folder.
fn is_foreign_module(source: &Source, name: &str, paths: &str) -> bool {
    let import = format!(r#"^(?:import )?(?:{name} "|"(?:.*/)?{name}"$)|^import {name}$|\b{name} = require\('[^.]"#);
    let import = regex::Regex::new(&import).unwrap();
    (1..=source.last_line()).any(|line| import.is_match(source.written(line)))
        && !paths.split(['\n', '/', '.']).any(|part| part == name)
}

/// The files that define `name` at `commit`, each with the lines of its definitions. The using file's own come first:
/// where it has any, no other file counts.
pub fn of(clone: &ScratchClone, commit: &str, name: &str, user: &str) -> Vec<(Source, Vec<(usize, Kind)>)> {
    let listed = clone.git(&["grep", "-lwF", "-e", name, commit]);
    let paths = listed.lines().map(|row| &row[commit.len() + 1..]).filter(|path| family(path) == family(user));
    let (own, others): (Vec<_>, Vec<_>) = paths.partition(|path| *path == user);
    let definitions_in = |path: &str| {
        let source = Source::read(clone, commit, path);
        let named = |line| Some((line, defined_on(&source, line).filter(|(defined, _)| *defined == name)?.1));
        let mut lines: Vec<_> =
            (1..=source.last_line()).filter(|line| source.bare(*line).contains(name)).filter_map(named).collect();
        // A class's constructors bear its name.
        if lines.iter().any(|(_, kind)| *kind == Kind::Type) {
            lines.retain(|(_, kind)| *kind == Kind::Type);
        }
        (!lines.is_empty()).then_some((source, lines))
    };
    let mut found: Vec<_> = own.into_iter().filter_map(definitions_in).collect();
    if found.is_empty() {
        found = others.into_iter().filter_map(definitions_in).take(MAX_DEFINING_FILES + 1).collect();
    }
    if found.len() > MAX_DEFINING_FILES { Vec::new() } else { found }
}
