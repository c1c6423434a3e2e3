//! Reads from a manifest which packages a project depends on, and which versions of them and of its language.

use std::collections::HashMap;

use roxmltree::{Document, Node};
use serde_json::Value;

use super::locks::pairs;
use crate::text::static_regex;

/// The names under which the language's own version is listed.
const LANGUAGES: [&str; 8] = ["Node.js", "Python", "Go", "Rust", "Rust edition", "Java", ".NET", "Ruby"];

/// Each name, with its requirement. That is empty where the manifest leaves it to another file.
type Entries = Vec<(String, String)>;

/// Whether an entry is for the language, and not for a package.
pub(super) fn is_language(name: &str) -> bool {
    LANGUAGES.contains(&name)
}

/// What a manifest asks for.
pub(super) fn read(file_name: &str, text: &str) -> Entries {
    static_regex!(GO_VERSION, r"(?m)^go (\S+)");
    static_regex!(GRADLE, r#"["']([\w.-]+:[\w.-]+)(?::([^"':@]+))?["']"#);
    static_regex!(GEM, r#"(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([^"']+)["']((?:, *["'][^"']+["'])*)"#);
    static_regex!(RUBY_VERSION, r#"(?m)(?:^ruby|required_ruby_version *=) *["']([^"']+)"#);
    let language = |name: &str, expression: &regex::Regex| {
        Vec::from_iter(expression.captures(text).map(|found| (name.to_owned(), found[1].to_owned())))
    };
    let toml = || toml::from_str::<Value>(text).unwrap_or_default();
    match (file_name, file_name.rsplit('.').next().unwrap_or_default()) {
        ("package.json", _) => npm(&serde_json::from_str(text).unwrap_or_default()),
        ("Cargo.toml", _) => cargo(&toml()),
        ("pyproject.toml" | "Pipfile", _) => python_project(&toml()),
        ("libs.versions.toml", _) => version_catalog(&toml()),
        ("go.mod", _) => [language("Go", &GO_VERSION), go_modules(text)].concat(),
        ("pom.xml", _) => Document::parse(text).map(|pom| maven(&pom)).unwrap_or_default(),
        (_, "csproj" | "props") => Document::parse(text).map(|project| nuget(&project)).unwrap_or_default(),
        (_, "gradle" | "kts") => pairs(&GRADLE, text),
        (_, "Gemfile" | "gemspec") => {
            let bare =
                |(name, versions): (String, String)| (name, versions.replace(['"', '\''], "").replacen(',', "", 1));
            language("Ruby", &RUBY_VERSION).into_iter().chain(pairs(&GEM, text).into_iter().map(bare)).collect()
        }
        (_, "txt") => text.lines().filter_map(requirement).collect(),
        // Of a script or an INI file, only what has a version is surely a requirement.
        _ => text.split(['\n', '"', '\'']).filter_map(requirement).filter(|(_, version)| !version.is_empty()).collect(),
    }
}

/// The modules that a `go.mod` requires, each as it is replaced if it is.
fn go_modules(text: &str) -> Entries {
    static_regex!(REQUIRED, r"(?m)^(?:require)?\s+(\S+\.\S+) (v\S+)");
    static_regex!(REPLACED, r"(?m)^(?:replace)?\s+(\S+\.\S+)(?: v\S+)? (=> .*)");
    let replaced = pairs(&REPLACED, text);
    let mut required = pairs(&REQUIRED, text);
    required.retain(|(name, _)| replaced.iter().all(|(other, _)| other != name));
    [required, replaced].concat()
}

/// The entries of a `package.json`.
fn npm(package: &Value) -> Entries {
    let tables = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    entry("Node.js", &package["engines"]["node"])
        .into_iter()
        .chain(tables.iter().flat_map(|it| table(&package[it])))
        .collect()
}

/// The entries of a `Cargo.toml`, be it a package's or a workspace's.
fn cargo(manifest: &Value) -> Entries {
    let targets = manifest["target"].as_object().into_iter().flatten().map(|(_, target)| target);
    let mut entries = Vec::new();
    for part in [manifest, &manifest["workspace"]].into_iter().chain(targets) {
        entries.extend(entry("Rust", &part["package"]["rust-version"]));
        entries.extend(entry("Rust edition", &part["package"]["edition"]));
        entries
            .extend(["dependencies", "dev-dependencies", "build-dependencies"].iter().flat_map(|it| table(&part[it])));
    }
    entries
}

/// The entries of a `pyproject.toml`, in the standard form or in Poetry's, or of a `Pipfile`.
fn python_project(manifest: &Value) -> Entries {
    let (project, poetry) = (&manifest["project"], &manifest["tool"]["poetry"]);
    let groups = [&project["optional-dependencies"], &manifest["dependency-groups"]];
    let lists = groups.into_iter().filter_map(Value::as_object).flat_map(|groups| groups.values());
    let listed = std::iter::once(&project["dependencies"]).chain(lists).filter_map(Value::as_array).flatten();
    let poetry_groups = poetry["group"].as_object().into_iter().flatten().map(|(_, group)| &group["dependencies"]);
    let tables =
        [&poetry["dependencies"], &manifest["packages"], &manifest["dev-packages"]].into_iter().chain(poetry_groups);
    let python =
        entry("Python", &project["requires-python"]).or_else(|| entry("Python", &poetry["dependencies"]["python"]));
    python.into_iter().chain(listed.filter_map(|it| requirement(it.as_str()?))).chain(tables.flat_map(table)).collect()
}

/// A Python requirement, such as `flask[async]>=3.0; python_version > "3.8"`.
fn requirement(line: &str) -> Option<(String, String)> {
    static_regex!(
        REQUIREMENT,
        r"^\s*([A-Za-z][\w.-]*)(?:\[.*\])? *\(?((?:[=<>~!]=|[<>])[^;#)\\]*)?\)?(?:[;#\\].*)?\s*$"
    );
    pairs(&REQUIREMENT, line).pop()
}

/// The libraries of Gradle's version catalog.
fn version_catalog(catalog: &Value) -> Entries {
    let library = |library: &Value| {
        if let Some(written) = library.as_str() {
            let (name, version) =
                written.rsplit_once(':').filter(|(name, _)| name.contains(':')).unwrap_or((written, ""));
            return Some((name.into(), version.into()));
        }
        let in_parts = || Some(format!("{}:{}", library["group"].as_str()?, library["name"].as_str()?));
        let name = library["module"].as_str().map(str::to_owned).or_else(in_parts)?;
        let version = library["version"]["ref"].as_str().map_or(&library["version"], |key| &catalog["versions"][key]);
        Some((name, version.as_str().unwrap_or_default().into()))
    };
    catalog["libraries"].as_object().into_iter().flatten().filter_map(|(_, it)| library(it)).collect()
}

/// The entries of a `pom.xml`, with its own properties filled in.
fn maven(pom: &Document<'_>) -> Entries {
    let properties = properties(pom, "properties");
    let filled = |version: &str| fill_in(version, "${", '}', &properties);
    let dependency = |node: Node<'_, '_>| {
        let name = format!("{}:{}", child_text(node, "groupId")?, child_text(node, "artifactId")?);
        Some((name, filled(child_text(node, "version").unwrap_or_default())))
    };
    let keys = ["maven.compiler.release", "maven.compiler.source", "java.version"];
    let java = keys.iter().find_map(|key| properties.get(key)).map(|version| ("Java".to_owned(), filled(version)));
    java.into_iter()
        .chain(pom.descendants().filter(|node| node.has_tag_name("dependency")).filter_map(dependency))
        .collect()
}

/// The entries of an MSBuild project, with its own properties filled in.
fn nuget(project: &Document<'_>) -> Entries {
    let properties = properties(project, "PropertyGroup");
    let package = |node: Node<'_, '_>| {
        let version = node.attribute("Version").or_else(|| child_text(node, "Version")).unwrap_or_default();
        Some((node.attribute("Include")?.to_owned(), fill_in(version, "$(", ')', &properties)))
    };
    let packages =
        project.descendants().filter(|node| matches!(node.tag_name().name(), "PackageReference" | "PackageVersion"));
    let framework = ["TargetFramework", "TargetFrameworks"].iter().find_map(|key| properties.get(key));
    framework.map(|it| (".NET".to_owned(), (*it).to_owned())).into_iter().chain(packages.filter_map(package)).collect()
}

/// The text of each child of the elements with this tag, by the child's own tag.
fn properties<'a>(document: &'a Document<'_>, tag: &str) -> HashMap<&'a str, &'a str> {
    let children = document.descendants().filter(|node| node.has_tag_name(tag)).flat_map(|group| group.children());
    children.filter(Node::is_element).filter_map(|node| Some((node.tag_name().name(), node.text()?.trim()))).collect()
}

/// A version, or the value of the property that it refers to.
fn fill_in(version: &str, opening: &str, closing: char, properties: &HashMap<&str, &str>) -> String {
    let key = version.strip_prefix(opening).and_then(|rest| rest.strip_suffix(closing));
    key.and_then(|key| properties.get(key).copied()).unwrap_or(version).to_owned()
}

/// The text of an element's child.
fn child_text<'a>(node: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    Some(node.children().find(|child| child.has_tag_name(tag))?.text()?.trim())
}

/// The entries of a table from names to versions, or to tables that may have a `version`.
fn table(packages: &Value) -> Entries {
    let version = |value: &Value| value.as_str().or(value["version"].as_str()).unwrap_or_default().to_owned();
    packages.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), version(value))).collect()
}

/// An entry, if the value is a string.
fn entry(name: &str, version: &Value) -> Option<(String, String)> {
    Some((name.into(), version.as_str()?.into()))
}
