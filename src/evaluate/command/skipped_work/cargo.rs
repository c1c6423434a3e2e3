//! What cargo leaves undone after a failure.

use std::path::Path;

use super::SkippedWorkFinder;
use crate::text::{self, static_regex};

impl SkippedWorkFinder<'_> {
    /// A changed Rust file that cargo did not get to, since the package `failed` does not compile.
    pub(super) fn uncompiled_file(&self, failed: &str, in_library: bool) -> Option<String> {
        static_regex!(NAME, r#"(?m)^name *= *"([^"]+)""#);
        let is_left_out = |path: &&String| {
            let folders = Path::new(path).ancestors().skip(1);
            let mut manifests = folders
                .filter_map(|folder| Some((folder, self.checkout.text(&folder.join("Cargo.toml").to_string_lossy())?)));
            let Some((folder, manifest)) = manifests.next() else { return false };
            let Some(package) = NAME.captures(manifest.as_str()).map(|found| found[1].to_owned()) else { return false };
            if package == failed {
                return in_library && self.is_built_after_library(Path::new(path), folder);
            }
            let is_selected = self.has_word(&["--workspace", "--all"])
                || (path.starts_with(self.folder()) && !self.has_word(&["-p", "--package"]));
            let depends_on_it =
                in_library && manifest.as_str().lines().any(|line| line.split([' ', '.', '=']).next() == Some(failed));
            let was_reached = self.printed(&format!(" {package} v")) || self.has_word(&["--keep-going"]);
            is_selected && (depends_on_it || !was_reached)
        };
        let paths = self.change.files.iter().map(|file| &file.path);
        let path =
            paths.filter(|path| path.ends_with(".rs") && self.checkout.file(path).is_some()).find(is_left_out)?;
        Some(format!(
            "did not get to {}, since {} does not compile; mend that, or let old warnings be warnings",
            text::code(path),
            text::code(failed)
        ))
    }

    /// Whether a file of the package in `folder` is a binary's, or that of a test or an example that the command
    /// builds.
    fn is_built_after_library(&self, path: &Path, folder: &Path) -> bool {
        let own = path.strip_prefix(folder).unwrap_or(path);
        let module =
            own.iter().nth(1).and_then(|name| Path::new(name).file_stem()).unwrap_or_default().to_string_lossy();
        let declares = |root: &str| {
            let text = self.checkout.text(&folder.join(root).to_string_lossy());
            text.is_some_and(|text| text.as_str().contains(&format!("mod {module};")))
        };
        let is_binary = own == Path::new("src/main.rs")
            || own.starts_with("src/bin")
            || (declares("src/main.rs") && !declares("src/lib.rs"));
        let builds_other_targets = self.has_word(&["--all-targets", "--tests", "--examples", "--benches"]);
        is_binary || (builds_other_targets && !own.starts_with("src") && own != Path::new("build.rs"))
    }

    /// Whether the project has more Rust tests than the number that were `run`.
    pub(super) fn has_more_tests(&self, run: usize) -> bool {
        static_regex!(TEST, r"#\[(?:[a-z_]+::)*(?:test|rstest|test_case)[\](]");
        static_regex!(EXAMPLE, r"(?m)^\s*//[/!] *```(.*)");
        let selections = self.command().split_whitespace().filter(|word| matches!(*word, "--lib" | "--test" | "--bin"));
        if selections.count() == 1 && !self.has_word(&["--workspace", "--all"]) {
            return false;
        }
        let mut written = 0;
        for path in self.checkout.all_files().filter(|path| path.ends_with(".rs") && path.starts_with(self.folder())) {
            let source = self.checkout.read(path).unwrap_or_default();
            let tests = TEST.find_iter(&source).count();
            if tests > 0 && self.is_unnamed_test_binary(path) {
                return true;
            }
            let openings = EXAMPLE.captures_iter(&source).step_by(2);
            let doctests = openings.filter(|found| ["", "rust", "should_panic", "no_run"].contains(&found[1].trim()));
            written += tests + doctests.count();
        }
        written > run
    }

    /// Whether a file is a test binary under `tests/` that the output never names.
    fn is_unnamed_test_binary(&self, path: &str) -> bool {
        let file = Path::new(path);
        let is_binary = file.parent().is_some_and(|folder| folder.ends_with("tests")) && !path.contains("src/");
        let Some(name) = file.file_stem().map(|name| name.display()) else { return false };
        is_binary && !self.printed(&format!("tests/{name}.rs")) && !self.printed(&format!("--test {name}`"))
    }
}
