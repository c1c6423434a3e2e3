//! The glob dialect of `paths` and `exclude`.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::repo_path::RepoPath;

/// An ordered list of globs in which the last match wins. An empty list holds every path.
#[derive(Clone, Debug, Default)]
pub struct PathSet {
    written: Vec<String>,
    compiled: GlobSet,
    /// For each compiled glob, whether it includes.
    includes: Vec<bool>,
}

impl PartialEq for PathSet {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

/// A glob that does not compile, and why.
#[derive(Debug)]
pub struct BadGlob {
    pub glob: String,
    pub cause: String,
}

impl BadGlob {
    /// What to do about it.
    pub const HELP: &str = "write a glob such as `src/**/*.ts`; `[[]` matches a literal `[`";

    /// Names the glob and its fault.
    pub fn message(&self) -> String {
        format!("`{}` is not a valid glob: {}", self.glob, self.cause)
    }
}

impl PathSet {
    /// Compiles globs of Tiercel's own dialect, in which `*` stays within a folder and `!` excludes.
    pub fn new(written: Vec<String>) -> Result<Self, BadGlob> {
        Self::compile(written, |_, bare| {
            let strict = |form: &String| {
                GlobBuilder::new(form).literal_separator(true).backslash_escape(true).empty_alternates(true).build()
            };
            expand(bare).iter().map(strict).collect()
        })
    }

    /// Compiles globs of ast-grep's dialect, in which `*` crosses folders. Each comes with whether it ignores case.
    pub fn loose(globs: Vec<(String, bool)>) -> Result<Self, BadGlob> {
        let (written, any_case): (Vec<_>, Vec<_>) = globs.into_iter().unzip();
        Self::compile(written, |index, bare| {
            Ok(vec![
                GlobBuilder::new(RepoPath::normalize(bare).as_str())
                    .backslash_escape(true)
                    .case_insensitive(any_case[index])
                    .build()?,
            ])
        })
    }

    /// Builds the set. `forms` is given each glob's index and its text without `!`, and compiles it.
    fn compile(
        written: Vec<String>,
        forms: impl Fn(usize, &str) -> Result<Vec<Glob>, globset::Error>,
    ) -> Result<Self, BadGlob> {
        let mut builder = GlobSetBuilder::new();
        let mut includes = Vec::new();
        for (index, glob) in written.iter().enumerate() {
            let bad = |cause: String| BadGlob { glob: glob.clone(), cause };
            let bare = glob.strip_prefix('!').unwrap_or(glob);
            if bare.is_empty() || RepoPath::new(bare).has_parent_part() {
                return Err(bad("it names no path inside the repository".into()));
            }
            for form in forms(index, bare).map_err(|error| bad(error.kind().to_string()))? {
                builder.add(form);
                includes.push(!glob.starts_with('!'));
            }
        }
        let bad = |error: globset::Error| BadGlob { glob: written.join(", "), cause: error.to_string() };
        let compiled = builder.build().map_err(bad)?;
        Ok(Self { written, compiled, includes })
    }

    /// The globs as the user wrote them.
    pub fn written(&self) -> &[String] {
        &self.written
    }

    /// The text before each glob's first wildcard. Every path in the set starts with one of these.
    pub fn literal_starts(&self) -> Vec<String> {
        let forms = self.written.iter().filter(|glob| !glob.starts_with('!')).flat_map(|glob| expand(glob));
        let starts: Vec<_> =
            forms.map(|form| form.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default().to_owned()).collect();
        if starts.is_empty() { vec![String::new()] } else { starts }
    }

    /// Whether the last glob that matches includes the path. With no match, whether all globs only exclude.
    pub fn contains(&self, path: &str) -> bool {
        if self.includes.is_empty() {
            return true;
        }
        match self.compiled.matches(path).last() {
            Some(&index) => self.includes[index],
            None => !self.includes.contains(&true),
        }
    }
}

/// The plain globs that one of ours stands for. A bare name matches at any depth, and a folder its contents.
fn expand(glob: &str) -> Vec<String> {
    let body = glob.trim_end_matches('/');
    if matches!(body, "" | ".") {
        return vec!["**".into()];
    }
    let rooted = match body.strip_prefix("./").or_else(|| body.strip_prefix('/')) {
        Some(rest) => rest.to_owned(),
        None if body.contains('/') => body.to_owned(),
        None => format!("**/{body}"),
    };
    let inside = format!("{rooted}/**");
    let last_part = RepoPath::new(body).file_name();
    if glob.ends_with('/') {
        vec![inside]
    } else if last_part.contains(['*', '?']) {
        vec![rooted]
    } else {
        // A plain name may be a folder's.
        vec![rooted, inside]
    }
}

/// Splits `a, "b", *.{c,d}` at the commas outside braces, and drops quotes.
pub fn split_list(list: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let at_separator = |character| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    };
    list.split(at_separator)
        .map(|item| item.trim().trim_matches(['"', '\'', '`', '“', '”', '‘', '’']).to_owned())
        .filter(|item| !item.is_empty())
        .collect()
}
