//! Reads what `--format json` prints, for another job to publish.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::json::v1;
use crate::domain::{Evaluation, Problem, Result, SourceFile};
use crate::ledger::marker::refuse_newer;
use crate::text;

/// The most bytes of a result file that are read.
const MAX_FILE_SIZE: usize = 256 << 20;

/// The result files that `paths` name. A folder stands for the JSON files in it and one level below, which is where
/// artifacts are downloaded to.
pub fn all_in(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().flat_map(|path| if path.is_dir() { json_files_in(path) } else { vec![path.clone()] }).collect()
}

/// The JSON files in a folder and in its immediate subfolders, sorted.
fn json_files_in(folder: &Path) -> Vec<PathBuf> {
    let children = |folder: &Path| -> Vec<PathBuf> {
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    };
    let mut found = Vec::new();
    for child in children(folder) {
        found.extend(children(&child));
        found.push(child);
    }
    found.retain(|file| file.is_file() && file.extension().is_some_and(|ending| ending == "json"));
    found.sort();
    found
}

/// Reads one result file. One in a later format is an error.
pub fn read(path: &Path) -> Result<Evaluation> {
    const REMEDY: &str = "pass what `tiercel review --format json` prints, or the Action's `result-file`";
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_SIZE as u64).read_to_end(&mut bytes))
        .map_err(|error| Problem::new(format!("{name} cannot be read: {error}"), REMEDY))?;
    let file = SourceFile { name, text: text::decode(&bytes) };
    let not_a_result = |error: serde_json::Error| {
        let message = format!(
            "this is not a Tiercel result: {}",
            error.to_string().split(" at line ").next().unwrap_or_default()
        );
        // The line itself is not shown: the path may have come from a fork's artifact, and lead anywhere.
        Problem::new(format!("{}:{}: {message}", file.name, error.line()), REMEDY)
    };
    let document: Value = serde_json::from_str(&file.text).map_err(not_a_result)?;
    refuse_newer(&file.name, document["schema"].as_u64().unwrap_or(0), v1::VERSION)?;
    Ok(serde_json::from_str::<v1::Report>(&file.text).map_err(not_a_result)?.into_evaluation())
}
