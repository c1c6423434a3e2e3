//! What cargo leaves undone after a failure.

use std::path::Path;

use super::Reach;
use crate::text::{self, static_regex};

impl Reach<'_> {
    /// A changed Rust file that cargo did not get to.
    pub(super) fn uncompiled(&self, failed: &str, in_library: bool) -> Option<String> {
        static_regex!(NAME, r#"(?m)^name *= *"([^"]+)""#);
        let all_targets = self.has_word(&["--all-targets", "--tests", "--examples", "--benches"]);
        let is_left_out = |path: &&String| {
            let folders = Path::new(path).ancestors().skip(1);
            let mut manifests = folders
                .filter_map(|folder| Some((folder, self.checkout.text(&folder.join("Cargo.toml").to_string_lossy())?)));
            let Some((folder, manifest)) = manifests.next() else { return false };
            let Some(package) = NAME.captures(manifest.as_str()).map(|found| found[1].to_owned()) else { return false };
            if package != failed {
                let is_in_reach = self.has_word(&["--workspace", "--all"])
                    || (path.starts_with(&self.failure.culprit.folder) && !self.has_word(&["-p", "--package"]));
                let needs_it = in_library
                    && manifest.as_str().lines().any(|line| line.split([' ', '.', '=']).next() == Some(failed));
                let was_reached = self.printed(&format!(" {package} v")) || self.has_word(&["--keep-going"]);
                return is_in_reach && (needs_it || !was_reached);
            }
            let own = Path::new(path).strip_prefix(folder).unwrap_or(Path::new(path));
            let module =
                own.iter().nth(1).and_then(|name| Path::new(name).file_stem()).unwrap_or_default().to_string_lossy();
            let declares = |root: &str| {
                self.checkout
                    .text(&folder.join(root).to_string_lossy())
                    .is_some_and(|text| text.as_str().contains(&format!("mod {module};")))
            };
            let is_binary = own == Path::new("src/main.rs")
                || own.starts_with("src/bin")
                || (declares("src/main.rs") && !declares("src/lib.rs"));
            in_library && (is_binary || (all_targets && !own.starts_with("src") && own != Path::new("build.rs")))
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

    /// Whether the project has more Rust tests than were run.
    pub(super) fn has_more_tests(&self, run: usize) -> bool {
        static_regex!(TEST, r"#\[(?:[a-z_]+::)*(?:test|rstest|test_case)[\](]");
        static_regex!(EXAMPLE, r"(?m)^\s*//[/!] *```(.*)");
        let selections = self
            .failure
            .culprit
            .command
            .split_whitespace()
            .filter(|word| matches!(*word, "--lib" | "--test" | "--bin"));
        if selections.count() == 1 && !self.has_word(&["--workspace", "--all"]) {
            return false;
        }
        let mut written = 0;
        for path in self
            .checkout
            .all_files()
            .filter(|path| path.ends_with(".rs") && path.starts_with(&self.failure.culprit.folder))
        {
            let source = self.checkout.read(path).unwrap_or_default();
            let tests = TEST.find_iter(&source).count();
            let openings = EXAMPLE.captures_iter(&source).step_by(2);
            written += tests
                + openings.filter(|found| ["", "rust", "should_panic", "no_run"].contains(&found[1].trim())).count();
            let binary = Path::new(path)
                .parent()
                .filter(|folder| folder.ends_with("tests") && !path.contains("src/"))
                .and(Path::new(path).file_stem());
            if tests > 0
                && binary.is_some_and(|name| {
                    !self.printed(&format!("tests/{}.rs", name.display()))
                        && !self.printed(&format!("--test {}`", name.display()))
                })
            {
                return true;
            }
        }
        written > run
    }
}
