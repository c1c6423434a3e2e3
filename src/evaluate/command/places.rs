//! Works out which of the repository's files a tool means. Where two could be meant, it names none.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use super::checkout::Checkout;
use super::failure::Culprit;
use super::wrapped::wrapped_text;
use crate::shell;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Doubt, Mention, Reading};

static_regex!(
    NAMED_FOLDER,
    r#"(?:^|[\s('"])(?:cd|pushd|-C|--prefix|--cwd|--dir|--directory|--workspace|--filter)[ =]+['"]?([^\s'";&)]+)"#
);
static_regex!(
    MOVES,
    r"(?-u:\b)(?:cd|pushd|chdir|cwd|turbo|nx|lerna|docker|podman|foreach)(?-u:\b)| (?:-C|-w|-ws|-execdir|--prefix|--dir|--directory|--workspaces?|--filter|--recursive|--manifest-path)(?:[ =]|$)|pnpm(?: run)? -r"
);
static_regex!(
    FOREIGN,
    r"(?:^|/)(?:node_modules|site-packages|dist-packages|\.cargo|\.rustup|rustc|gems|pkg/mod|usr/(?:local/)?(?:lib|include|go))/|^node:"
);
static_regex!(DRIVE, r"^[A-Za-z]:/");

#[derive(Clone)]
pub(super) enum Place {
    File {
        path: String,
        mention: Mention,
        /// The path was not printed as it stands in the repository, so the place is only the likeliest.
        is_inferred: bool,
    },
    /// Several files could be meant.
    Ambiguous,
    Nowhere,
}

/// Finds the places in one command's output.
pub(super) struct Places<'a> {
    checkout: &'a Checkout<'a>,
    /// Where the command ran: empty, or ending in `/`.
    folder: &'a str,
    /// The folder that the command itself says that it goes to.
    named_folder: Option<String>,
    /// Whether it may have gone to a folder that it does not name.
    may_move: bool,
    /// Cargo prints paths from the top of its workspace.
    may_climb: bool,
    candidates: RefCell<HashMap<String, Vec<String>>>,
}

impl<'a> Places<'a> {
    pub fn new(checkout: &'a Checkout<'a>, culprit: &'a Culprit, reading: &Reading) -> Self {
        let Culprit { command, context, folder, .. } = culprit;
        let scripts: Vec<_> = reading
            .doubts
            .iter()
            .filter_map(|(doubt, _)| if let Doubt::Script(script) = doubt { Some(script) } else { None })
            .collect();
        let is_silent_runner = scripts.is_empty()
            && matches!(shell::program_of(command), "npm" | "pnpm" | "yarn" | "bun" | "just" | "task");
        let may_move = is_silent_runner
            || MOVES.is_match(command)
            || MOVES.is_match(context)
            || reading.programs.contains(&"nx")
            || scripts.iter().any(|script| MOVES.is_match(script))
            || wrapped_text(checkout, folder, command).is_some_and(|text| MOVES.is_match(&text));
        let named: Vec<_> =
            NAMED_FOLDER.captures_iter(command).map(|found| format!("{folder}{}/", &found[1])).collect();
        Self {
            checkout,
            folder,
            named_folder: named.first().filter(|_| named.len() == 1).cloned(),
            may_move,
            may_climb: reading.programs.contains(&"cargo"),
            candidates: RefCell::default(),
        }
    }

    pub fn of(&self, diagnostic: &Diagnostic) -> Place {
        let mut places = diagnostic.mentions.iter().map(|mention| self.find(mention, diagnostic));
        let first = places.by_ref().find(|place| !matches!(place, Place::Nowhere)).unwrap_or(Place::Nowhere);
        // A test's other mentions are its callees, and the rest are other ways to read one path.
        let is_exact = |place: &Place| matches!(place, Place::File { is_inferred: false, .. });
        if is_exact(&first) || diagnostic.test.is_some() { first } else { places.find(is_exact).unwrap_or(first) }
    }

    pub fn find(&self, mention: &Mention, diagnostic: &Diagnostic) -> Place {
        // One past the end is where tools put "unexpected end of file".
        let has_line =
            |path: &String| self.checkout.text(path).is_some_and(|text| mention.line.unwrap_or(0) <= text.count() + 1);
        let at = |folder: &str, printed: &str| self.checkout.file(&format!("{folder}{printed}")).filter(has_line);
        let place = |path: String, is_inferred| Place::File { path, mention: mention.clone(), is_inferred };
        if mention.path.is_empty() || mention.path.len() > 1000 {
            return Place::Nowhere;
        }
        let printed = if at(self.folder, &mention.path).is_some() {
            mention.path.clone()
        } else {
            mention.path.replace('\\', "/")
        };
        let is_absolute = printed.starts_with('/') || DRIVE.is_match(&printed);
        if let Some(path) = if is_absolute {
            at("", &printed)
        } else {
            self.named_folder.as_ref().and_then(|folder| at(folder, &printed))
        } {
            return place(path, false);
        }
        let here = if is_absolute { None } else { at(self.folder, &printed) };
        let has_package = !diagnostic.package.is_empty();
        let is_in_doubt = self.may_move || has_package || (self.may_climb && !self.folder.is_empty());
        if let Some(path) = here.clone().filter(|_| !is_in_doubt) {
            return place(path, false);
        }

        let mut candidates = self.candidates.borrow_mut();
        let all = candidates
            .entry(printed.clone())
            .or_insert_with(|| if is_absolute { self.in_a_container(&printed) } else { self.elsewhere(&printed) });
        let mut rivals: Vec<_> =
            all.iter().take(1000).filter(|path| has_line(path)).cloned().chain(here.clone()).collect();
        rivals.sort_unstable();
        rivals.dedup();
        let closeness = |path: &String| {
            closeness(path.strip_suffix(printed.trim_start_matches("./")).unwrap_or_default(), &diagnostic.package)
        };
        let closest = rivals.iter().map(closeness).max().unwrap_or(0);
        rivals.retain(|path| closeness(path) == closest);
        match (rivals.as_slice(), here) {
            ([], _) => Place::Nowhere,
            ([only], here) => place(only.clone(), here.as_ref() != Some(only) && closest == 0),
            // Go names the package of each test, and this one is in no subfolder.
            (_, Some(here)) if closest == 0 && diagnostic.test.is_some() && diagnostic.package.contains('.') => {
                place(here, false)
            }
            _ => Place::Ambiguous,
        }
    }

    /// The files that a relative path would name from another folder.
    fn elsewhere(&self, printed: &str) -> Vec<String> {
        let printed = printed.trim_start_matches("./");
        if FOREIGN.is_match(printed) {
            return Vec::new();
        }
        let ancestors = Path::new(self.folder).ancestors().skip(1);
        let above = ancestors.filter_map(|folder| self.checkout.file(&folder.join(printed).to_string_lossy()));
        let below: Vec<_> = self.ending_in(printed).collect();
        let is_here = self.checkout.file(&format!("{}{printed}", self.folder)).is_some();
        below.into_iter().chain(above.filter(|_| self.may_climb || !is_here)).collect()
    }

    /// The files that an absolute path would name if the repository, or a folder of it, were mounted elsewhere.
    fn in_a_container(&self, printed: &str) -> Vec<String> {
        if FOREIGN.is_match(printed) || Path::new(printed).exists() {
            return Vec::new();
        }
        let tails = printed.match_indices('/').map(|(offset, _)| &printed[offset + 1..]).skip(1);
        for (depth, tail) in tails.enumerate() {
            // A bare name under a long path is more likely a stranger's file.
            let is_telling = depth == 0 || tail.contains('/');
            let below = self.ending_in(tail).filter(|path| is_telling || *path == format!("{}{tail}", self.folder));
            let found: Vec<_> =
                below.chain(self.checkout.file(tail).filter(|path| path.starts_with(self.folder))).collect();
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    fn ending_in(&self, tail: &str) -> impl Iterator<Item = String> {
        let ends_so = move |path: &&String| {
            let lead = path.strip_prefix(self.folder).and_then(|path| path.strip_suffix(tail));
            lead.is_some_and(|lead| lead.is_empty() || lead.ends_with('/'))
        };
        self.checkout.named(tail).iter().filter(ends_so).cloned()
    }
}

/// How many of a folder's last names are those of a package such as `packages/web lint`, `@acme/web:lint` or Go's
/// `example.org/app/web`.
fn closeness(folder: &str, package: &str) -> usize {
    let package = package.split([' ', ':']).next().unwrap_or_default();
    let names = folder.trim_end_matches('/').rsplit('/').zip(package.rsplit('/'));
    names.take_while(|(own, named)| !own.is_empty() && own == named).count()
}
