//! Formatters that name whole files: Prettier, Black, ruff, and those that print a bare list, as `gofmt -l` does.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location, TaskOutput};

/// The message for a file that a formatter names.
const UNFORMATTED: &str = "this file is not formatted";

static_regex!(
    /// Prettier's line for an unformatted file.
    WARNED,
    r"^\[warn\] (?<path>.+\.[A-Za-z0-9]+|[^ ]+)$"
);
static_regex!(
    /// Prettier's count of them.
    SUMMARY,
    r"^\[warn\] Code style issues found in (?:the above file|([0-9]+) files)"
);
static_regex!(
    /// Prettier's line for a file that it cannot parse.
    ERROR,
    r"^(?:\[error\] (?<path>.+?): (?<message>[A-Za-z]*Error: .*?)(?: \((?<line>[0-9]+):(?<column>[0-9]+)\))?)$"
);
static_regex!(
    /// A formatter's word that it could not check some file.
    HALTED,
    r"^(?:Error occurred when checking code style|error: cannot format |[0-9]+ files? would .*fail to reformat)"
);
static_regex!(
    /// Black's and ruff's line for an unformatted file.
    WOULD,
    r"^[Ww]ould reformat:? (?<path>.+)$"
);
static_regex!(
    /// Banners, and the source that Prettier quotes under an error.
    BANNER,
    r"^(?:Checking formatting\.\.\.$|Oh no! |\[error\] [> ]*[0-9]* +\|)"
);
static_regex!(
    /// A line that is nothing but a file's name.
    BARE_PATH,
    r"^[^ :]+\.[A-Za-z0-9]+$"
);

/// Reads the list of unformatted files, in whichever of the three forms it has.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if output.contains("Checking formatting...") || output.contains("Code style issues found") {
        output.recognise("prettier");
        let listed = files(output, &WARNED);
        output.add_all_diagnostics(&ERROR);
        if !output.check_summaries(&SUMMARY, listed) && output.find(&HALTED).is_empty() && listed > 0 {
            output.add_incomplete(Incomplete::NoSummary);
        }
    } else if output.contains("ould reformat") {
        // With `--diff`, the diff says more.
        if output.diagnostics().iter().any(|diagnostic| diagnostic.is_diff) {
            output.mark_all_known(&WOULD);
        }
        files(output, &WOULD);
    } else {
        return bare_list(output);
    }
    output.mark_all_known(&BANNER);
    output.mark_all_incomplete(&HALTED, Incomplete::StoppedEarly);
}

/// Records an unformatted file for each line that matches, and returns how many there are.
fn files(output: &mut TaskOutput<'_, '_>, regex: &regex::Regex) -> usize {
    let lines = output.find(regex);
    for &at in &lines {
        if let Some(found) = output.captures(at, regex) {
            output.add_diagnostic(at, Diagnostic::new([Location::of(&found)], UNFORMATTED));
        }
    }
    lines.len()
}

/// Records a diagnostic for each line, if the output is nothing but names of files.
fn bare_list(output: &mut TaskOutput<'_, '_>) {
    if !(0..output.len()).all(|at| output.is_blank(at) || output.matches(at, &BARE_PATH)) {
        return;
    }
    for at in output.find(&BARE_PATH) {
        let listed = Diagnostic::new([Location::file(output.text(at))], "the command lists this file");
        output.add_diagnostic(at, Diagnostic { is_guess: true, is_diff: true, ..listed });
    }
}
