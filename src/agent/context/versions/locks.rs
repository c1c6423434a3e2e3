//! Reads the exact versions from a lock file.

use regex::Regex;
use serde_json::Value;

use crate::text::static_regex;

/// The name and version of each package. `None` if `file_name` is not that of a lock file.
pub(super) fn read(file_name: &str, text: &str) -> Option<Vec<(String, String)>> {
    static_regex!(TOML, r#"(?m)^name = "(.+)"\r?\nversion = "(.+)""#);
    static_regex!(YARN, r#"(?m)^"?(@?[^@"\s]+)@.*:\r?\n\s+version:? "?([^"\s]+)"#);
    static_regex!(PNPM, r"(?m)^  '?/?(@?[^@\s']+)[@/](\d[^(:'_\s]*)");
    static_regex!(BUN, r#"(?m)^    "[^"]+": \["(@?[^@"]+)@([^"]+)""#);
    static_regex!(GRADLE, r"(?m)^([^:#\s]+:[^:\s]+):([^=\s]+)=");
    static_regex!(BUNDLER, r"(?m)^    (\S+) \(([^)]+)\)");
    let json = || serde_json::from_str::<Value>(text).unwrap_or_default();
    Some(match file_name {
        "Cargo.lock" | "poetry.lock" | "uv.lock" | "pdm.lock" => pairs(&TOML, text),
        "yarn.lock" => pairs(&YARN, text),
        "pnpm-lock.yaml" => pairs(&PNPM, text),
        "bun.lock" => pairs(&BUN, text),
        "gradle.lockfile" => pairs(&GRADLE, text),
        "Gemfile.lock" => pairs(&BUNDLER, text),
        "package-lock.json" => {
            let lock = json();
            let packages = versions(lock.get("packages").unwrap_or(&lock["dependencies"]), "version");
            packages.map(|(path, version)| (path.trim_start_matches("node_modules/").into(), version)).collect()
        }
        "Pipfile.lock" => {
            let lock = json();
            versions(&lock["default"], "version").chain(versions(&lock["develop"], "version")).collect()
        }
        "packages.lock.json" => {
            let lock = json();
            let frameworks = lock["dependencies"].as_object().into_iter().flatten();
            frameworks.flat_map(|(_, packages)| versions(packages, "resolved")).collect()
        }
        _ => return None,
    })
}

/// The first two groups of each match. One that takes no part is empty.
pub(super) fn pairs(expression: &Regex, text: &str) -> Vec<(String, String)> {
    let pair = |found: regex::Captures<'_>| {
        let [name, version] = [1, 2].map(|group| found.get(group).map_or("", |it| it.as_str()).trim().to_owned());
        (name, version)
    };
    expression.captures_iter(text).map(pair).collect()
}

/// Each key of a JSON object, with one field of its value.
fn versions<'a>(packages: &'a Value, field: &'a str) -> impl Iterator<Item = (String, String)> {
    let packages = packages.as_object().into_iter().flatten();
    packages.filter_map(move |(name, package)| Some((name.clone(), package[field].as_str()?.to_owned())))
}
