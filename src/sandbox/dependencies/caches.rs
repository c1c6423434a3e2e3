//! Links the package caches of Go, Cargo, Maven, Gradle and NuGet into a script's home folder.

use std::path::{Path, PathBuf};

use crate::sandbox::boundary::{Boundary, entries, name_of};
use crate::sandbox::layout::{HOME, Layout, OWN_FOLDER};

/// A tool's downloaded packages.
struct Cache {
    /// The variable that moves the tool's folder, if there is one.
    variable: &'static str,
    /// The tool's folder in a home folder.
    default: &'static str,
    /// The parts of it that hold packages.
    parts: &'static [&'static str],
}

/// The caches that need nothing but a link.
const CACHES: [Cache; 4] = [
    Cache { variable: "CARGO_HOME", default: ".cargo", parts: &["registry/index", "registry/cache", "registry/src"] },
    Cache { variable: "", default: ".m2", parts: &["repository"] },
    Cache { variable: "GRADLE_USER_HOME", default: ".gradle", parts: &["caches/modules-2/files-2.1"] },
    Cache { variable: "NUGET_PACKAGES", default: ".nuget/packages", parts: &["."] },
];

/// Adds each cache that this machine has.
pub(super) fn add(layout: &mut Layout, boundary: &Boundary<'_>) {
    for Cache { variable, default, parts } in CACHES {
        let Some(folder) = boundary.configured(variable, default) else { continue };
        for part in parts {
            if let Some(packages) = boundary.admit(&folder.join(part)) {
                layout.link(Path::new(HOME).join(default).join(part).components().as_path(), &packages);
                layout.read(packages);
            }
        }
    }
    match go_module_cache(boundary).and_then(|cache| boundary.admit(&cache)) {
        Some(cache) => {
            // The clones in `cache/vcs` are left out, since a remote's address may hold a token.
            let modules = entries(&cache).into_iter().filter(|entry| name_of(entry) != "cache" && !entry.is_symlink());
            for folder in modules.chain([cache.join("cache/download")]) {
                layout.read(folder);
            }
            layout.set("GOMODCACHE", cache.to_string_lossy());
        }
        None => layout.set("GOMODCACHE", format!("{OWN_FOLDER}/{HOME}/go/pkg/mod")),
    }
}

/// Where Go keeps modules.
fn go_module_cache(boundary: &Boundary<'_>) -> Option<PathBuf> {
    let in_first_workspace =
        || Some(std::env::split_paths(&boundary.configured("GOPATH", "go")?).next()?.join("pkg/mod"));
    boundary.variable("GOMODCACHE").map(PathBuf::from).or_else(in_first_workspace)
}
