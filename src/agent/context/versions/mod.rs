//! The versions of the language and of the dependencies that the changed code uses.
//!
//! `manifests` reads what a project asks for, `locks` what it gets, and `ecosystem` says which files those are and
//! which dependency an import means. A file that cannot be parsed gives nothing: a model can still read it for itself.

mod ecosystem;
mod locks;
mod manifests;

use std::collections::{BTreeSet, HashMap};

use super::focus::Focus;
use crate::agent::tools::RepoTools;
use crate::change::TreeFile;
use crate::domain::Result;
use crate::repo_path::RepoPath;
use crate::symbols::words;
use crate::text;
use ecosystem::Ecosystem;

/// The characters of a version that are shown. A longer one is an address.
const MAX_VERSION_LENGTH: usize = 60;
/// The words of an import that are no names.
const IMPORT_KEYWORDS: [&str; 12] =
    ["import", "from", "as", "use", "const", "type", "static", "self", "pub", "require", "var", "let"];

/// What one manifest or lock file says.
struct Listing<'a> {
    path: &'a str,
    /// Each name, with a version or a requirement, which may be empty.
    entries: Vec<(String, String)>,
    is_lock: bool,
}

/// A line for each dependency that a focus uses, those of changed lines first, and for the language.
pub(super) fn used_by(tools: &RepoTools<'_>, focuses: &[Focus]) -> Result<Vec<String>> {
    let mut by_ecosystem = HashMap::new();
    let mut found = Vec::new();
    for focus in focuses {
        let Some(ecosystem) = Ecosystem::of(&focus.path) else { continue };
        let candidates = match by_ecosystem.get(&ecosystem) {
            Some(known) => known,
            None => &*by_ecosystem.entry(ecosystem).or_insert(candidates(tools, ecosystem)?),
        };
        let listings = listings_for(tools, candidates, &focus.path)?;
        for (rank, lines) in [&focus.changed, &focus.shown].into_iter().enumerate() {
            let evidence = evidence(focus, lines, ecosystem);
            let mut named = BTreeSet::new();
            for listing in listings.iter().filter(|listing| !listing.is_lock) {
                let is_used = |name: &str| manifests::is_language(name) || ecosystem.is_imported(name, &evidence);
                for (name, _) in listing.entries.iter().filter(|(name, _)| is_used(name) && named.insert(name)) {
                    let rank = rank + 2 * usize::from(focus.weight_at(1) < 1.0);
                    found.extend(describe(name, ecosystem, &listings).map(|line| (rank, line)));
                }
            }
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    let mut seen = BTreeSet::new();
    Ok(found.into_iter().map(|(_, line)| line).filter(|line| seen.insert(line.clone())).collect())
}

/// A manifest or a lock file, with what it says once it has been read.
type Candidate<'a> = (&'a TreeFile, std::cell::OnceCell<Listing<'a>>);

/// The tree's manifests and lock files of one ecosystem.
fn candidates<'a>(tools: &RepoTools<'a>, ecosystem: Ecosystem) -> Result<Vec<Candidate<'a>>> {
    let files = tools.change.tree().files()?.iter();
    let lists_requirements = |path: RepoPath<'_>| {
        ecosystem == Ecosystem::Python
            && RepoPath::new(path.parent()).file_name() == "requirements"
            && path.as_str().ends_with(".txt")
    };
    let is_own = |path: RepoPath<'_>| ecosystem.has_file(path.file_name()) || lists_requirements(path);
    let own = files.filter(|file| is_own(RepoPath::new(&file.path)));
    Ok(own.map(|file| (file, Default::default())).collect())
}

/// What the candidates in the folders above `path` say, the nearest first.
fn listings_for<'c, 'a>(
    tools: &RepoTools<'_>,
    candidates: &'c [Candidate<'a>],
    path: &str,
) -> Result<Vec<&'c Listing<'a>>> {
    let mut listings = Vec::new();
    for (file, listing) in candidates {
        let name = RepoPath::new(&file.path).file_name();
        if !path.starts_with(folder_served_by(&file.path)) {
            continue;
        }
        let Some(source) = tools.change.tree().read(file, tools.file_limit)?.into_text() else { continue };
        listings.push(listing.get_or_init(|| {
            let masked = || tools.redactor.mask_for_model(source.lines());
            let locked = locks::read(name, source.lines().as_str());
            let is_lock = locked.is_some();
            Listing {
                path: &file.path,
                entries: locked.unwrap_or_else(|| manifests::read(name, masked().as_str())),
                is_lock,
            }
        }));
    }
    listings.sort_by_key(|listing| std::cmp::Reverse(folder_served_by(listing.path).len()));
    Ok(listings)
}

/// The folder whose code a manifest is for. It is empty or ends in `/`.
fn folder_served_by(manifest: &str) -> &str {
    let folder = manifest.strip_suffix(RepoPath::new(manifest).file_name()).unwrap_or_default();
    folder.strip_suffix("gradle/").or_else(|| folder.strip_suffix("requirements/")).unwrap_or(folder)
}

/// The imports that these lines depend on, and in Rust and Ruby the lines too, since those need none.
fn evidence<'a>(focus: &'a Focus, lines: &BTreeSet<u32>, ecosystem: Ecosystem) -> Vec<&'a str> {
    let text = focus.head.lines();
    let code = lines.iter().map(|&line| text.line(line));
    let used: BTreeSet<_> = code.clone().flat_map(words).filter(|word| !IMPORT_KEYWORDS.contains(word)).collect();
    let is_needed = |import: &&str| {
        ecosystem.imports_whole_namespaces() || import.contains('*') || words(import).any(|word| used.contains(word))
    };
    let imports = focus.head.outline().imports.iter().map(|span| &text.as_str()[span.clone()]).filter(is_needed);
    imports.chain(code.filter(|_| matches!(ecosystem, Ecosystem::Cargo | Ecosystem::Bundler))).collect()
}

/// A dependency's line, such as "zod 3.23.8 (package-lock.json), ^3.22 (package.json)". `None` if no file has a
/// version.
fn describe(name: &str, ecosystem: Ecosystem, listings: &[&Listing<'_>]) -> Option<String> {
    let nearest = |is_lock: bool| {
        listings.iter().filter(|listing| listing.is_lock == is_lock).find_map(|listing| {
            // npm locks a workspace's own version of a package under that workspace's folder.
            let mut nested = listings.iter().filter_map(|manifest| {
                let folder = folder_served_by(manifest.path).strip_prefix(folder_served_by(listing.path))?;
                Some(format!("{folder}node_modules/{name}"))
            });
            let key = nested.find(|key| listing.entries.iter().any(|(other, _)| other == key));
            let is_meant = |other: &str| ecosystem.is_same(other, key.as_deref().unwrap_or(name));
            let own = listing.entries.iter().filter(|(other, version)| !version.is_empty() && is_meant(other));
            let versions: BTreeSet<_> = own.map(|(_, version)| text::clip(version, MAX_VERSION_LENGTH)).collect();
            (!versions.is_empty()).then(|| format!("{} ({})", Vec::from_iter(versions).join(" or "), listing.path))
        })
    };
    let versions: Vec<_> = [true, false].into_iter().filter_map(nearest).collect();
    (!versions.is_empty()).then(|| text::collapse_whitespace(&format!("{name} {}", versions.join(", "))))
}
