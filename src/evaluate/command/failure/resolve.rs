//! Works out which of the repository's files a tool means. Where two could be meant, it names none.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use super::command::FailedCommand;
use crate::evaluate::command::checkout::Checkout;
use crate::evaluate::command::invoked_script::invoked_script;
use crate::repo_path::RepoPath;
use crate::shell;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, EarlyExitHint, Location, ParsedOutput};

static_regex!(
    /// A folder that a command goes to, by `cd` or by an option.
    NAMED_FOLDER,
    r#"(?:^|[\s('"])(?:cd|pushd|-C|--prefix|--cwd|--dir|--directory|--workspace|--filter)[ =]+['"]?([^\s'";&)]+)"#
);
static_regex!(
    /// Any sign that a command does its work in another folder.
    CHANGES_FOLDER,
    r"(?-u:\b)(?:cd|pushd|chdir|cwd|turbo|nx|lerna|docker|podman|foreach)(?-u:\b)| (?:-C|-w|-ws|-execdir|--prefix|--dir|--directory|--workspaces?|--filter|--recursive|--manifest-path)(?:[ =]|$)|pnpm(?: run)? -r"
);
static_regex!(
    /// A path into installed packages or the system, which is never the repository's.
    FOREIGN,
    r"(?:^|/)(?:node_modules|site-packages|dist-packages|\.cargo|\.rustup|rustc|gems|pkg/mod|usr/(?:local/)?(?:lib|include|go))/|^node:"
);
static_regex!(
    /// The start of an absolute path on Windows.
    DRIVE,
    r"^[A-Za-z]:/"
);

/// The file of the repository that a printed path names.
#[derive(Clone)]
pub enum Resolved {
    File {
        path: String,
        location: Location,
        /// The path was not printed as it stands in the repository, so the place is only the likeliest.
        is_inferred: bool,
    },
    /// Several files could be meant.
    Ambiguous,
    Nowhere,
}

/// Resolves the paths in one command's output.
pub(super) struct PathResolver<'a> {
    checkout: &'a Checkout<'a>,
    /// Where the command ran: empty, or ending in `/`.
    folder: &'a str,
    /// The folder that the command itself says that it goes to.
    named_folder: Option<String>,
    /// Whether it may have gone to a folder that it does not name.
    may_move: bool,
    /// Whether paths may start above the folder. Cargo prints them from the top of its workspace.
    may_climb: bool,
    /// For each printed path so far, the files that it may name from another folder.
    candidates: RefCell<HashMap<String, Vec<String>>>,
}

impl<'a> PathResolver<'a> {
    pub fn new(checkout: &'a Checkout<'a>, command: &'a FailedCommand, parsed: &ParsedOutput) -> Self {
        let FailedCommand { text, context, folder, .. } = command;
        let scripts: Vec<_> = parsed
            .hints
            .iter()
            .filter_map(|(hint, _)| if let EarlyExitHint::Script(script) = hint { Some(script) } else { None })
            .collect();
        let is_silent_runner =
            scripts.is_empty() && matches!(shell::program_of(text), "npm" | "pnpm" | "yarn" | "bun" | "just" | "task");
        let may_move = is_silent_runner
            || CHANGES_FOLDER.is_match(text)
            || CHANGES_FOLDER.is_match(context)
            || parsed.programs.contains(&"nx")
            || scripts.iter().any(|script| CHANGES_FOLDER.is_match(script))
            || invoked_script(checkout, folder, text).is_some_and(|script| CHANGES_FOLDER.is_match(&script));
        let named: Vec<_> = NAMED_FOLDER.captures_iter(text).collect();
        let named_folder = match named.as_slice() {
            [only] => Some(format!("{folder}{}/", &only[1])),
            _ => None,
        };
        let may_climb = parsed.programs.contains(&"cargo");
        Self { checkout, folder, named_folder, may_move, may_climb, candidates: RefCell::default() }
    }

    /// The file that a diagnostic is about: that of its first location that names one, or a later one that is exact.
    pub fn resolve(&self, diagnostic: &Diagnostic) -> Resolved {
        let mut places = diagnostic.locations.iter().map(|location| self.resolve_location(location, diagnostic));
        let first = places.find(|place| !matches!(place, Resolved::Nowhere)).unwrap_or(Resolved::Nowhere);
        // A test's other locations are its callees. Anything else's are other ways to read one path.
        let is_exact = |place: &Resolved| matches!(place, Resolved::File { is_inferred: false, .. });
        if is_exact(&first) || diagnostic.test.is_some() { first } else { places.find(is_exact).unwrap_or(first) }
    }

    /// The file that one of a diagnostic's locations names.
    pub fn resolve_location(&self, location: &Location, diagnostic: &Diagnostic) -> Resolved {
        if location.path.is_empty() || location.path.len() > 1000 {
            return Resolved::Nowhere;
        }
        let file_in = |folder: &str, printed: &str| {
            self.checkout.file(&format!("{folder}{printed}")).filter(|path| self.has_line(path, location))
        };
        let file = |path: String, is_inferred| Resolved::File { path, location: location.clone(), is_inferred };
        let printed = if file_in(self.folder, &location.path).is_some() {
            location.path.clone()
        } else {
            location.path.replace('\\', "/")
        };
        let stated_folder = if is_absolute(&printed) { Some("") } else { self.named_folder.as_deref() };
        if let Some(path) = stated_folder.and_then(|folder| file_in(folder, &printed)) {
            return file(path, false);
        }
        let here = if is_absolute(&printed) { None } else { file_in(self.folder, &printed) };
        let has_package = !diagnostic.package.is_empty();
        let is_in_doubt = self.may_move || has_package || (self.may_climb && !self.folder.is_empty());
        if !is_in_doubt && let Some(path) = here {
            return file(path, false);
        }

        let mut candidates = self.candidates_for(&printed, location);
        candidates.extend(here.clone());
        candidates.sort_unstable();
        candidates.dedup();
        let closeness = |path: &String| {
            closeness(
                path.strip_suffix(RepoPath::normalize(&printed).as_str()).unwrap_or_default(),
                &diagnostic.package,
            )
        };
        let closest = candidates.iter().map(closeness).max().unwrap_or(0);
        candidates.retain(|path| closeness(path) == closest);
        match (candidates.as_slice(), here) {
            ([], _) => Resolved::Nowhere,
            ([only], here) => file(only.clone(), here.as_ref() != Some(only) && closest == 0),
            // Go names the package of each test, and this one is in no subfolder.
            (_, Some(here)) if closest == 0 && diagnostic.test.is_some() && diagnostic.package.contains('.') => {
                file(here, false)
            }
            _ => Resolved::Ambiguous,
        }
    }

    /// Whether a file has the location's line. One past the end is where tools put "unexpected end of file".
    fn has_line(&self, path: &str, location: &Location) -> bool {
        self.checkout.text(path).is_some_and(|text| location.line.unwrap_or(0) <= text.count() + 1)
    }

    /// The files with the location's line that `printed` would name, had the tool run somewhere else.
    fn candidates_for(&self, printed: &str, location: &Location) -> Vec<String> {
        let mut candidates = self.candidates.borrow_mut();
        let all = candidates.entry(printed.into()).or_insert_with(|| {
            if is_absolute(printed) { self.in_a_container(printed) } else { self.elsewhere(printed) }
        });
        all.iter().take(1000).filter(|path| self.has_line(path, location)).cloned().collect()
    }

    /// The files that a relative path would name from another folder.
    fn elsewhere(&self, printed: &str) -> Vec<String> {
        let printed = RepoPath::normalize(printed).as_str();
        if FOREIGN.is_match(printed) {
            return Vec::new();
        }
        let mut found: Vec<_> = self.ending_in(printed).collect();
        let is_here = self.checkout.file(&format!("{}{printed}", self.folder)).is_some();
        if self.may_climb || !is_here {
            let ancestors = Path::new(self.folder).ancestors().skip(1);
            found.extend(ancestors.filter_map(|folder| self.checkout.file(&folder.join(printed).to_string_lossy())));
        }
        found
    }

    /// The files that an absolute path would name if the repository, or a folder of it, were mounted elsewhere.
    fn in_a_container(&self, printed: &str) -> Vec<String> {
        if FOREIGN.is_match(printed) || Path::new(printed).exists() {
            return Vec::new();
        }
        let tails = printed.match_indices('/').map(|(offset, _)| &printed[offset + 1..]).skip(1);
        for (depth, tail) in tails.enumerate() {
            // A bare name under a long path is more likely a stranger's file.
            let is_distinctive = depth == 0 || tail.contains('/');
            let below = self.ending_in(tail).filter(|path| is_distinctive || *path == format!("{}{tail}", self.folder));
            let found: Vec<_> =
                below.chain(self.checkout.file(tail).filter(|path| path.starts_with(self.folder))).collect();
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// The files under the command's folder whose paths end in `tail`.
    fn ending_in(&self, tail: &str) -> impl Iterator<Item = String> {
        let has_tail = move |path: &&String| {
            path.strip_prefix(self.folder).is_some_and(|rest| RepoPath::new(rest).ends_with(tail))
        };
        self.checkout.named(tail).iter().filter(has_tail).cloned()
    }
}

/// How many of a folder's last names are those of a package such as `packages/web lint`, `@acme/web:lint` or Go's
/// `example.org/app/web`.
fn closeness(folder: &str, package: &str) -> usize {
    let package = package.split([' ', ':']).next().unwrap_or_default();
    let names = folder.trim_end_matches('/').rsplit('/').zip(package.rsplit('/'));
    names.take_while(|(own, named)| !own.is_empty() && own == named).count()
}

/// Whether a path with forward slashes is absolute, on any system.
fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || DRIVE.is_match(path)
}
