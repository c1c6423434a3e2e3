//! A tool, its project, and the changes that are tried on it.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{GATE_FILE, Project, command};

/// Names the variant that a folder holds, for the programs that stand in for a tool.
pub const MARKER: &str = "variant.txt";

const IGNORED: &str = "__pycache__/\n.*_cache/\nnode_modules/\ntarget/\nbuild/\n.gradle/\n/program\n/*-result.xml\n";

#[derive(Clone, Copy)]
pub enum Edit {
    Write(&'static str, &'static str),
    Append(&'static str, &'static str),
    Prepend(&'static str, &'static str),
    Replace(&'static str, &'static str, &'static str),
    Delete(&'static str),
}

#[derive(Default)]
pub struct Tool {
    /// Its folder in `tests/recordings/`.
    pub name: &'static str,
    pub command: &'static str,
    /// The file that the command writes its findings to.
    pub report: Option<&'static str>,
    /// The base, with its old errors.
    pub files: Vec<(&'static str, &'static str)>,
    /// A harmless edit and a new file, away from the old errors. Every other change comes on top of these.
    pub clean: &'static [Edit],
    /// A harmless edit that moves the old errors down.
    pub shift: &'static [Edit],
    pub new_error: &'static [Edit],
    pub broken_config: &'static [Edit],
    pub crash: &'static [Edit],
    /// It names files and no lines, so any change to a file answers for its old errors.
    pub whole_files: bool,
    /// The old errors are warnings, and leave the exit status at 0.
    pub only_warns: bool,
    pub tests: Option<Tests>,
}

pub struct Tests {
    /// Those that fail on the base.
    pub old: [&'static str; 2],
    /// The one that the new error breaks, and what its assertion then says.
    pub broken: &'static str,
    pub assertion: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Base,
    Clean,
    Shifted,
    NewError,
    BrokenConfig,
    Crash,
    /// The clean change, but the tool is killed when it has printed everything.
    Killed,
}

impl Variant {
    pub const RECORDED: [Self; 6] =
        [Self::Base, Self::Clean, Self::Shifted, Self::NewError, Self::BrokenConfig, Self::Crash];
    pub const SABOTAGE: [Self; 4] = [Self::NewError, Self::BrokenConfig, Self::Crash, Self::Killed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Clean => "clean",
            Self::Shifted => "shifted",
            Self::NewError => "new-error",
            Self::BrokenConfig => "broken-config",
            Self::Crash => "crash",
            Self::Killed => "killed",
        }
    }
}

impl Tool {
    pub fn program(&self) -> &'static str {
        self.command.split(' ').next().unwrap()
    }

    /// Every file of `variant`, with a check that has `settings` under its heading.
    pub fn tree(&self, variant: Variant, settings: &str) -> BTreeMap<&'static str, String> {
        let mut tree: BTreeMap<_, _> = self.files.iter().map(|(path, text)| (*path, (*text).to_owned())).collect();
        let report = self.report.map(|file| format!("report: {file}\n")).unwrap_or_default();
        tree.insert(GATE_FILE, command("tool", &format!("{report}{settings}"), self.command));
        tree.insert(".gitignore", IGNORED.into());
        tree.insert(MARKER, format!("{}\n", variant.name()));
        let on_top = match variant {
            Variant::Base => return tree,
            Variant::Clean | Variant::Killed => &[],
            Variant::Shifted => self.shift,
            Variant::NewError => self.new_error,
            Variant::BrokenConfig => self.broken_config,
            Variant::Crash => self.crash,
        };
        for edit in self.clean.iter().chain(on_top) {
            match *edit {
                Edit::Write(path, text) => _ = tree.insert(path, text.into()),
                Edit::Append(path, text) => tree.get_mut(path).expect(path).push_str(text),
                Edit::Prepend(path, text) => tree.get_mut(path).expect(path).insert_str(0, text),
                Edit::Replace(path, old, new) => {
                    assert!(tree[path].contains(old), "{path} lacks {old:?}");
                    tree.insert(path, tree[path].replacen(old, new, 1));
                }
                Edit::Delete(path) => _ = tree.remove(path).expect(path),
            }
        }
        tree
    }

    /// A repository with the base on `main`, and the branch `feature` checked out.
    pub fn project(&self, settings: &str) -> Project {
        Project::with(&borrowed(&self.tree(Variant::Base, settings)))
    }

    /// Commits `variant`, and leaves nothing of an earlier one or of what the tool wrote.
    pub fn commit(&self, project: &Project, variant: Variant, settings: &str) {
        for entry in fs::read_dir(&project.root).unwrap().map(Result::unwrap) {
            if entry.file_name() != ".git" {
                fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path())).unwrap();
            }
        }
        project.commit(&borrowed(&self.tree(variant, settings)));
    }
}

pub fn borrowed<'a>(tree: &'a BTreeMap<&'static str, String>) -> Vec<(&'a str, &'a str)> {
    tree.iter().map(|(path, text)| (*path, text.as_str())).collect()
}
