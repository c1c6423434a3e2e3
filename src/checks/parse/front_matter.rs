//! The front matter of a check file, which holds only `paths`.

use crate::checks::check_file::{CheckFile, Origin};
use crate::checks::settings::{self, near_misses};
use crate::domain::Result;
use crate::globs::PathSet;
use crate::markdown;
use crate::yaml::Node;

/// The file's paths, and the offset at which its body starts.
pub(super) fn read(file: &CheckFile, warnings: &mut Vec<String>) -> Result<(PathSet, usize)> {
    let (yaml, body_start) = markdown::front_matter(&file.source)?;
    let mut paths = PathSet::default();
    let Some(yaml) = yaml else { return Ok((paths, body_start)) };
    for entry in yaml.root().entries("paths: [\"src/**\"]")? {
        if entry.key == "paths" {
            paths = entry.globs()?;
            if let Some((message, help)) = near_misses::mistake_in_globs(paths.written()) {
                warnings.push(entry.problem(message, help).to_string());
            }
        } else if let Some(help) = help_for_other_key(&entry, &file.origin) {
            warnings.push(entry.problem(format!("`{}` is ignored", entry.key), help).to_string());
        }
    }
    Ok((paths, body_start))
}

/// How to fix a key other than `paths`. `None` where it does not look meant for Tiercel, or is read elsewhere.
fn help_for_other_key(entry: &Node<'_>, origin: &Origin) -> Option<String> {
    let key = near_misses::normalize_key(&entry.key);
    match (key.as_str(), near_misses::intended_key(&key)) {
        ("tier", _) if *origin == Origin::Criteria => None,
        ("checks" | "tiercel" | "fail-on", _) => Some("configuration goes in the front matter of CLAUDE.md".into()),
        ("files", _) => Some("globs go under `paths`".into()),
        (_, Some("paths")) => Some("did you mean `paths`?".into()),
        (_, Some(meant)) if settings::is_key(meant) => Some(format!("put `{meant}:` under each check's heading")),
        _ => {
            let value = entry.strings().unwrap_or_default().join(", ");
            near_misses::help_for_unknown_key(&key, &value).map(str::to_owned)
        }
    }
}
