//! The numbered reports in a folder: what they are called, and writing the next one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::beads;
use super::findings_file::render;
use crate::domain::{Problem, Report, Result};

pub fn name(number: u64) -> String {
    format!("FINDINGS.{number}.md")
}

pub fn number_of(name: &str) -> Option<u64> {
    let lower = name.to_lowercase();
    lower.strip_prefix("findings.")?.strip_suffix(".md")?.parse::<u32>().ok().map(u64::from)
}

/// One more than the highest, so that a gap is never refilled and the latest always sorts last.
pub fn next_number(names: impl IntoIterator<Item = String>) -> u64 {
    names.into_iter().filter_map(|name| number_of(&name)).max().unwrap_or(0) + 1
}

/// Writes the next free file in `folder`, or the next free folder of beads. The two share their numbers.
pub fn save(report: &Report, folder: &Path, as_beads: bool) -> Result<PathBuf> {
    let bead_folders = folder.join(beads::FOLDER);
    let names_in = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
    };
    let write = || -> io::Result<PathBuf> {
        fs::create_dir_all(if as_beads { &bead_folders } else { folder })?;
        let mut number = next_number(
            names_in(folder).chain(names_in(&bead_folders).filter_map(|number| Some(name(number.parse().ok()?)))),
        );
        loop {
            let path = if as_beads { bead_folders.join(number.to_string()) } else { folder.join(name(number)) };
            let written = match as_beads {
                true => fs::create_dir(&path).and_then(|()| beads::write(report, &path)),
                false => File::create_new(&path).and_then(|mut file| file.write_all(render(report, number).as_bytes())),
            };
            match written {
                // Another run took this number meanwhile.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                written => return written.map(|()| path),
            }
        }
    };
    write().map_err(|error| {
        Problem::new(
            format!("no report can be written in {}: {error}", folder.display()),
            "pass `--output-dir DIR`, or `--no-write`",
        )
    })
}
