//! The names of the dependencies that the changed code's projects declare.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use toml::Value;

use crate::adversarial::Context;
use crate::text::static_regex;

/// A language, with its tools and its packages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ecosystem {
    Python,
    Node,
    Go,
    Rust,
    Ruby,
    Jvm,
    Dotnet,
    C,
}

/// A file that declares dependencies.
pub(super) struct Manifest {
    pub path: String,
    pub ecosystem: Ecosystem,
    /// As the ecosystem's package cache names them. They hold nothing that means something to a shell.
    pub dependencies: BTreeSet<String>,
}

/// The manifests in the folders above the changed files.
pub(super) fn around_change(context: &Context<'_>) -> Vec<Manifest> {
    static_regex!(PLAIN_NAME, r"^[\w@][\w@/.:~+-]*$");
    let change = context.change;
    let folders: BTreeSet<_> = change.files.iter().flat_map(|file| Path::new(&file.path).ancestors()).collect();
    let mut manifests = Vec::new();
    for file in change.tree().files().unwrap_or_default() {
        let path = Path::new(&file.path);
        if path.parent().is_some_and(|folder| folders.contains(folder))
            && let Some((ecosystem, read)) = path.file_name().and_then(|name| format_of(name.to_str()?))
            && let Ok(Some(text)) = context.citations.text(&file.path)
        {
            let dependencies = read(text.new.as_str()).into_iter().filter(|name| PLAIN_NAME.is_match(name)).collect();
            manifests.push(Manifest { path: file.path.clone(), ecosystem, dependencies });
        }
    }
    manifests
}

/// Lists the dependencies in a manifest's text.
type Reader = fn(&str) -> Vec<String>;

/// The ecosystem and the reader for a manifest of this name.
fn format_of(name: &str) -> Option<(Ecosystem, Reader)> {
    static_regex!(QUOTED_REQUIREMENT, r#"["']([A-Za-z][\w.-]*) *(?:[<>=~!]=|["'],?\s*[\n\]])"#);
    static_regex!(GO_MODULE, r"(?m)^(?:require|\s)\s*(\S+) v\S+\s*$");
    static_regex!(GEM, r#"(?m)(?:^\s*gem|_dependency)[ (]+["']([^"']+)"#);
    static_regex!(ARTIFACT, r"<dependency>\s*<groupId>(.*?)</groupId>\s*<artifactId>(.*?)</artifactId>");
    static_regex!(COORDINATES, r#"["']([\w-]+\.[\w.-]+):([\w.-]+)[:"']"#);
    static_regex!(NUGET_PACKAGE, r#"<PackageReference\s+Include="([^"]+)""#);
    Some(match name {
        "package.json" => (Ecosystem::Node, package_json),
        "pyproject.toml" | "Pipfile" => (Ecosystem::Python, toml_dependencies),
        "setup.py" => (Ecosystem::Python, |text| matches(&QUOTED_REQUIREMENT, requirement_lists(text).as_str())),
        "go.mod" => (Ecosystem::Go, |text| matches(&GO_MODULE, text)),
        "Cargo.toml" => (Ecosystem::Rust, toml_dependencies),
        "pom.xml" => (Ecosystem::Jvm, |text| matches(&ARTIFACT, text)),
        "build.gradle" | "build.gradle.kts" => (Ecosystem::Jvm, |text| matches(&COORDINATES, text)),
        _ if name == "Gemfile" || name.ends_with(".gemspec") => (Ecosystem::Ruby, |text| matches(&GEM, text)),
        _ if name.ends_with(".csproj") => (Ecosystem::Dotnet, |text| matches(&NUGET_PACKAGE, text)),
        _ if name.contains("requirements") && name.ends_with(".txt") => (Ecosystem::Python, requirements),
        _ => return None,
    })
}

/// Each match's groups, joined by a colon.
fn matches(expression: &Regex, text: &str) -> Vec<String> {
    let join = |groups: regex::Captures<'_>| {
        groups.iter().skip(1).flatten().map(|group| group.as_str()).collect::<Vec<_>>().join(":")
    };
    expression.captures_iter(text).map(join).collect()
}

/// The name at the start of each line of Python requirements.
fn requirements(text: &str) -> Vec<String> {
    static_regex!(REQUIREMENT, r"(?m)^([A-Za-z][\w.-]*)");
    matches(&REQUIREMENT, text)
}

/// The lists of requirements in a `setup.py`.
fn requirement_lists(text: &str) -> String {
    static_regex!(LIST, r"(?i)require\w*\s*=\s*(\[[^\]]*\])");
    matches(&LIST, text).join("\n")
}

/// The dependencies in a `package.json`.
fn package_json(text: &str) -> Vec<String> {
    let package: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let tables = ["dependencies", "devDependencies", "peerDependencies"].map(|key| package[key].as_object());
    tables.into_iter().flatten().flat_map(|table| table.keys().cloned()).collect()
}

/// The dependencies in a manifest of Cargo or of Python's tools, less those that are folders of the project.
fn toml_dependencies(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut pending = Vec::from_iter(toml::from_str::<toml::Table>(text).map(|table| (false, table)));
    while let Some((lists_dependencies, table)) = pending.pop() {
        for (key, value) in table {
            let is_list = key.contains("dependenc") || key == "packages" || key == "dev-packages";
            match value {
                Value::Array(items) if lists_dependencies || key.contains("dependenc") => {
                    names.extend(items.iter().filter_map(Value::as_str).flat_map(requirements));
                }
                _ if lists_dependencies && (key == "python" || value.get("path").is_some()) => {}
                _ if lists_dependencies => {
                    names.push(value.get("package").and_then(Value::as_str).unwrap_or(&key).into())
                }
                Value::Table(inner) if key != "setuptools" => pending.push((is_list, inner)),
                _ => {}
            }
        }
    }
    names
}
