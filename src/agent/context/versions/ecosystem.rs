//! The package managers: which files each has, and how code names one of its packages.

use crate::symbols::{occurrences, words};
use crate::text::static_regex;

/// Python packages whose module has quite another name.
const PYTHON_MODULES: [(&str, &str); 7] = [
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("djangorestframework", "rest_framework"),
    ("opencv_python", "cv2"),
    ("pillow", "pil"),
    ("scikit_image", "skimage"),
    ("scikit_learn", "sklearn"),
];

/// A language's package managers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Ecosystem {
    Npm,
    Python,
    Go,
    Cargo,
    /// Maven and Gradle.
    Jvm,
    NuGet,
    Bundler,
}

impl Ecosystem {
    /// The ecosystem of a source file.
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::Npm,
            "py" | "pyi" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Cargo,
            "java" | "kt" | "kts" => Self::Jvm,
            "cs" => Self::NuGet,
            "rb" => Self::Bundler,
            _ => return None,
        })
    }

    /// Whether a file of this name is one of its manifests or lock files.
    pub fn has_file(self, name: &str) -> bool {
        match self {
            Self::Npm => {
                matches!(name, "package.json" | "package-lock.json" | "yarn.lock" | "pnpm-lock.yaml" | "bun.lock")
            }
            Self::Python => {
                matches!(name, "pyproject.toml" | "setup.py" | "setup.cfg" | "Pipfile" | "Pipfile.lock")
                    || matches!(name, "poetry.lock" | "uv.lock" | "pdm.lock")
                    || (name.starts_with("requirements") && name.ends_with(".txt"))
            }
            Self::Go => name == "go.mod",
            Self::Cargo => matches!(name, "Cargo.toml" | "Cargo.lock"),
            Self::Jvm => {
                matches!(
                    name,
                    "pom.xml" | "build.gradle" | "build.gradle.kts" | "libs.versions.toml" | "gradle.lockfile"
                )
            }
            Self::NuGet => {
                name.ends_with(".csproj")
                    || matches!(name, "Directory.Packages.props" | "Directory.Build.props" | "packages.lock.json")
            }
            Self::Bundler => matches!(name, "Gemfile" | "Gemfile.lock") || name.ends_with(".gemspec"),
        }
    }

    /// Whether an import brings in names that it does not spell out.
    pub fn imports_whole_namespaces(self) -> bool {
        matches!(self, Self::NuGet | Self::Bundler)
    }

    /// Whether two names are those of one package.
    pub fn is_same(self, one: &str, other: &str) -> bool {
        one == other || (matches!(self, Self::Python | Self::NuGet) && snake_case(one) == snake_case(other))
    }

    /// Whether one of these imports or lines of code names a package.
    pub fn is_imported(self, package: &str, code: &[&str]) -> bool {
        static_regex!(RAILS, r"\b(?:Act(?:ive|ion)[A-Z]\w+::|Application(?:Record|Controller|Job)\b)");
        let snake = snake_case(package);
        let names_it = |code: &&str| match self {
            Self::Npm | Self::Go => quoted(code).any(|path| is_within(path, package, '/')),
            Self::Python => is_python_module(&snake, &words(code).nth(1).unwrap_or_default().to_lowercase()),
            Self::Cargo => occurrences(code, &snake).any(|at| code[at + snake.len()..].starts_with([':', ';', '!'])),
            Self::Jvm => is_jvm_package(package, imported_path(code)),
            Self::NuGet => {
                let (namespace, package) = (imported_path(code).to_lowercase(), package.to_lowercase());
                is_within(&namespace, &package, '.') || (namespace != "system" && is_within(&package, &namespace, '.'))
            }
            Self::Bundler => {
                let is_required =
                    || quoted(code).any(|path| is_within(&snake_case(&path.replace('/', "_")), &snake, '_'));
                let is_constant = |word: &str| {
                    word.starts_with(char::is_uppercase) && word.eq_ignore_ascii_case(&snake.replace('_', ""))
                };
                (code.contains("require") && is_required())
                    || (package == "rails" && RAILS.is_match(code))
                    || words(code).any(is_constant)
            }
        };
        code.iter().any(names_it)
    }
}

/// A name in lower case, with `_` between its words.
fn snake_case(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

/// The strings in a line of code.
fn quoted(code: &str) -> impl Iterator<Item = &str> {
    code.split(['"', '\'', '`']).skip(1).step_by(2)
}

/// Whether `path` is `root`, or goes on from it after a separator.
fn is_within(path: &str, root: &str, separator: char) -> bool {
    path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

/// The dotted path of an `import` or a `using`.
fn imported_path(import: &str) -> &str {
    let mut parts = import.split([' ', ';', '\n']).filter(|part| !part.is_empty());
    let last = parts.clone().next_back().unwrap_or_default();
    parts.find(|part| part.contains('.')).unwrap_or(last)
}

/// Whether a Python package, in snake case, is likely to hold a module.
fn is_python_module(package: &str, module: &str) -> bool {
    let bare = ["python_", "py"].iter().find_map(|prefix| package.strip_prefix(prefix));
    package == module
        || bare == Some(module)
        || package.strip_suffix("_binary") == Some(module)
        || PYTHON_MODULES.contains(&(package, module))
}

/// Whether `group:artifact` is likely to hold what is imported. The package is often only near to the group's name.
fn is_jvm_package(coordinates: &str, import: &str) -> bool {
    let Some((group, artifact)) = coordinates.split_once(':') else { return false };
    let has_part =
        |part: &str| import.split('.').any(|other| other.trim_end_matches(char::is_numeric) == part || other == part);
    is_within(import, group, '.')
        || (artifact.split('-').next().is_some_and(has_part)
            && !import.starts_with("java.")
            && !import.starts_with("kotlin."))
        || (artifact == "guava" && import.starts_with("com.google.common."))
}
