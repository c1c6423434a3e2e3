//! The numbered reports in a folder: what they are called, and writing the next one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::findings_file::render;
use super::{Links, beads};
use crate::domain::{Problem, Report, Result};

/// The name of the findings file with this number.
pub fn name(number: u64) -> String {
    format!("FINDINGS.{number}.md")
}

/// The number in a findings file's name, whatever its case.
pub fn number_of(name: &str) -> Option<u64> {
    let lower = name.to_lowercase();
    lower.strip_prefix("findings.")?.strip_suffix(".md")?.parse::<u32>().ok().map(u64::from)
}

/// One more than the highest number in `names`, so that a gap is never refilled and the latest always sorts last.
pub fn next_number(names: impl IntoIterator<Item = String>) -> u64 {
    names.into_iter().filter_map(|name| number_of(&name)).max().unwrap_or(0) + 1
}

/// Writes the next free file in `folder`, or the next free folder of beads. The two share their numbers.
pub fn save(report: &Report, folder: &Path, as_beads: bool) -> Result<PathBuf> {
    let saved = if as_beads { save_beads(report, folder) } else { save_findings_file(report, folder) };
    saved.map_err(|error| {
        Problem::new(
            format!("no report can be written in {}: {error}", folder.display()),
            "pass `--output-dir DIR`, or `--no-write`",
        )
    })
}

/// Writes the next findings file, and returns its path.
fn save_findings_file(report: &Report, folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    with_free_number(folder, |number| {
        let path = folder.join(name(number));
        File::create_new(&path)?.write_all(render(report, number, &Links::default()).as_bytes())?;
        Ok(path)
    })
}

/// Writes the next folder of beads, and returns its path.
fn save_beads(report: &Report, folder: &Path) -> io::Result<PathBuf> {
    let bead_folders = folder.join(beads::FOLDER);
    fs::create_dir_all(&bead_folders)?;
    with_free_number(folder, |number| {
        let path = bead_folders.join(number.to_string());
        fs::create_dir(&path)?;
        beads::write(report, &path)?;
        Ok(path)
    })
}

/// Calls `write` with the next number in `folder`, and with the one after that for as long as it is taken.
fn with_free_number(folder: &Path, write: impl Fn(u64) -> io::Result<PathBuf>) -> io::Result<PathBuf> {
    let bead_numbers = names_in(&folder.join(beads::FOLDER)).into_iter().filter_map(|number| number.parse().ok());
    let mut number = next_number(names_in(folder).into_iter().chain(bead_numbers.map(name)));
    loop {
        match write(number) {
            // Another run took this number meanwhile.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            written => return written,
        }
    }
}

/// The names in a folder, or none where it cannot be read.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}
