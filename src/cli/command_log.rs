//! Prints what command checks have printed.

use std::io::Write;

use crate::evaluate::Observer;
use crate::report::escape;

/// Where the output of command checks is printed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum CommandLog {
    #[default]
    DisabledReason,
    /// On stderr, under a heading.
    Plain,
    /// In a collapsed group of the job's log, on stdout.
    Job,
    /// The same on stderr, since stdout holds the result.
    JobBesideResult,
}

impl Observer for CommandLog {
    fn command_output(&self, title: &str, pieces: &mut dyn Iterator<Item = String>) {
        let title = escape::log_line(title);
        let group = (format!("::group::{}\n", title.replace('%', "%25")), "::endgroup::\n");
        let (mut log, (opening, closing)): (Box<dyn Write>, _) = match self {
            Self::DisabledReason => return,
            Self::Plain => (Box::new(std::io::stderr().lock()), (format!("── {title}\n"), "")),
            Self::Job => (Box::new(std::io::stdout().lock()), group),
            Self::JobBesideResult => (Box::new(std::io::stderr().lock()), group),
        };
        let mut all = [opening].into_iter().chain(pieces.map(|piece| escape::log(&piece))).chain([closing.into()]);
        // A log that cannot be written changes no result.
        let _ = all.try_for_each(|text| log.write_all(text.as_bytes()));
    }
}
