//! Sets a repository up, and overwrites nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::change::Repo;
use crate::checks::Catalog;
use crate::domain::{Problem, Result};
use crate::init::{self, Done, Initialised};

pub fn run(repo: &Repo, action: &str, with_skill: bool) -> Result<Initialised> {
    let (scaffold, on_offer) = (init::scaffold(repo.root(), action, with_skill), Catalog::formats_on_offer(repo)?);
    let write = |path: &'static str, text: &str, how: fn(&Path, &str) -> io::Result<Done>| {
        let unwritable = |error| {
            Problem::new(
                format!("{path} cannot be written: {error}"),
                "make its folder writable, and run `tiercel init` again",
            )
        };
        how(&repo.root().join(path), text).map(|done| (path, done)).map_err(unwritable)
    };
    let mut files: Vec<_> =
        scaffold.files.iter().map(|(path, text)| write(path, text, create)).collect::<Result<_>>()?;
    // Prettier reads no nested `.gitignore`, and its settings may differ on any of these files.
    if scaffold.tools.contains(&"prettier") {
        for line in [".claude/", ".github/workflows/tiercel*.yml"] {
            files.push(write(".prettierignore", line, add_line)?);
        }
        files.dedup_by_key(|(path, _)| *path);
    }
    let workflow = fs::read_to_string(repo.root().join(init::WORKFLOW)).unwrap_or_default();
    Ok(Initialised {
        files,
        lacks_native: !scaffold.tools.is_empty()
            && !workflow.contains("native")
            && !workflow.contains("tiercel github"),
        tools: scaffold.tools,
        on_offer,
        has_placeholder: action == init::PLACEHOLDER,
    })
}

fn create(file: &Path, text: &str) -> io::Result<Done> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    match File::create_new(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(Done::Kept),
        created => created?.write_all(text.as_bytes()).map(|()| Done::Wrote),
    }
}

fn add_line(file: &Path, line: &str) -> io::Result<Done> {
    if create(file, &format!("{line}\n"))? == Done::Wrote {
        return Ok(Done::Wrote);
    }
    let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    if text.lines().any(|known| known.trim() == line) {
        return Ok(Done::Kept);
    }
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    File::options().append(true).open(file)?.write_all(format!("{gap}{line}\n").as_bytes()).map(|()| Done::AddedTo)
}
