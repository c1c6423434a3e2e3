//! A file of checks before it is parsed, and where it comes from.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::foreign::Format;
use crate::domain::{SourceFile, Tier};

/// The built-in starter checks.
static STARTER: LazyLock<SourceFile> =
    LazyLock::new(|| SourceFile { name: "built in".into(), text: include_str!("starter.gate.md").into() });

/// The text of a check file, with all that its name and place say about its checks.
#[derive(Clone, PartialEq)]
pub(super) struct CheckFile {
    pub source: SourceFile,
    pub namespace: String,
    pub tier: Tier,
    /// What its one check is called, if it has no headings.
    pub name: String,
    /// The folder that it applies to, which is empty or ends in `/`.
    pub root: String,
    pub origin: Origin,
    /// Other files that its format needs in order to parse it.
    pub helpers: Vec<SourceFile>,
}

/// Where a check file comes from.
#[derive(Clone, PartialEq)]
pub enum Origin {
    /// The starter checks.
    BuiltIn,
    /// The user's home folder.
    User,
    /// The repository.
    Team,
    /// An issue's acceptance criteria.
    Criteria,
    /// Another tool's rules in the repository.
    Foreign(&'static Format),
    /// An organisation's, from this folder. Nothing in the repository can weaken it.
    Pinned(PathBuf),
}

impl CheckFile {
    /// A file that applies to the whole repository and is named after its namespace.
    pub fn new(source: SourceFile, namespace: &str, tier: Tier, origin: Origin) -> Self {
        Self {
            source,
            namespace: namespace.into(),
            tier,
            name: namespace.into(),
            root: String::new(),
            origin,
            helpers: Vec::new(),
        }
    }

    /// The file of built-in starter checks.
    pub fn starter() -> Self {
        Self::new(STARTER.clone(), "starter", Tier::Gate, Origin::BuiltIn)
    }
}

/// The source of the starter checks, which `tiercel init` copies into a repository.
pub fn starter_text() -> &'static str {
    &STARTER.text
}

/// Whether a path is one at which a project's own checks are read.
pub fn is_check_file(path: &str) -> bool {
    crate::text::static_regex!(
        PLACE,
        r"(?i)(?:^|/)\.claude/(?:checks/[^/]+|skills/[^/]+/checks(?:\.[^/]+)?)\.(?:md|markdown)$"
    );
    path.contains(".claude/") && PLACE.is_match(path)
}
