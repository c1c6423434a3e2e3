//! Sets a repository up, and overwrites nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};

use crate::change::Repo;
use crate::checks::Catalog;
use crate::domain::{Problem, Result};
use crate::init::{self, Initialised};

pub fn run(repo: &Repo, action: &str, with_skill: bool) -> Result<Initialised> {
    let (scaffold, on_offer) = (init::scaffold(repo.root(), action, with_skill), Catalog::formats_on_offer(repo)?);
    let write = |(path, text): &(&'static str, String)| {
        let file = repo.root().join(path);
        let created = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| match File::create_new(&file) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            created => created?.write_all(text.as_bytes()).map(|()| true),
        });
        let unwritable = |error: io::Error| {
            Problem::new(
                format!("{path} cannot be written: {error}"),
                "make its folder writable, and run `tiercel init` again",
            )
        };
        Ok((*path, created.map_err(unwritable)?))
    };
    Ok(Initialised {
        files: scaffold.files.iter().map(write).collect::<Result<_>>()?,
        tools: scaffold.tools,
        on_offer,
        has_placeholder: action == init::PLACEHOLDER,
    })
}
