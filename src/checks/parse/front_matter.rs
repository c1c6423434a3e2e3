//! The front matter of a check file, which holds only `paths`.

use crate::checks::Origin;
use crate::checks::discover::CheckFile;
use crate::checks::settings::{self, slips};
use crate::domain::Result;
use crate::globs::PathSet;
use crate::markdown;

/// The file's paths, and the offset at which its body starts.
pub(super) fn read(file: &CheckFile, warnings: &mut Vec<String>) -> Result<(PathSet, usize)> {
    let (yaml, body_start) = markdown::front_matter(&file.source)?;
    let mut paths = PathSet::default();
    let Some(yaml) = yaml else { return Ok((paths, body_start)) };
    for entry in yaml.root().entries("paths: [\"src/**\"]")? {
        let key = slips::normalized(&entry.key);
        let help = match key.as_str() {
            _ if entry.key == "paths" => {
                paths = entry.globs()?;
                let slips = slips::in_globs(paths.written());
                warnings.extend(slips.map(|(message, help)| entry.problem(message, help).to_string()));
                continue;
            }
            "tier" if file.origin == Origin::Criteria => continue,
            "checks" | "tiercel" | "fail-on" => "configuration goes in the front matter of CLAUDE.md".into(),
            "files" => "globs go under `paths`".into(),
            _ => match slips::meant_key(&key) {
                Some("paths") => "did you mean `paths`?".into(),
                Some(meant) if settings::is_key(meant) => format!("put `{meant}:` under each check's heading"),
                _ => {
                    let value = entry.strings().unwrap_or_default().join(", ");
                    let Some(help) = slips::remedy(&key, &value) else { continue };
                    help.to_owned()
                }
            },
        };
        warnings.push(entry.problem(format!("`{}` is ignored", entry.key), help).to_string());
    }
    Ok((paths, body_start))
}
