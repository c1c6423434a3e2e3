//! RSpec's progress and documentation formats.

use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location, Role, TaskOutput};

static_regex!(
    /// The closing counts.
    SUMMARY,
    r"^[0-9]+ examples?, ([0-9]+) failures?(?:, [0-9]+ pending)?(?:, [0-9]+ errors? occurred outside of examples)?$"
);
static_regex!(
    /// The heading of a failed or pending example.
    NUMBERED,
    r"^[0-9]+\) (?<name>.+)$"
);
static_regex!(
    /// The command that would run a failed example again, which holds its place.
    RERUN,
    r"^rspec '?(?<path>.+?)(?::(?<line>[0-9]+)|(?<id>\[[0-9:]+\]))'? # "
);
static_regex!(
    /// A stack frame.
    FRAME,
    r"^# (?<path>.+?):(?<line>[0-9]+)(?::in .*)?$"
);
static_regex!(
    /// Stack frames and the lines of a comparison.
    GRAMMAR,
    r"^(?:# .+:[0-9]+|Failure/Error:|(?:expected|got): |[+-]|@@ )"
);
static_regex!(
    /// An error outside any example, after which some did not run.
    HALTED,
    r"^An error occurred (?:while loading|in an? `)|errors? occurred outside of examples$"
);
static_regex!(
    /// Progress, headings and the other closing lines.
    PROGRESS,
    r"^(?:[.F*]+$|Failures:$|Failed examples:$|Pending: \(|Finished in [0-9]|Randomized with seed [0-9]+$|Run options: )|\((?:FAILED - [0-9]+|PENDING: .*)\)$"
);

/// Reads the failed examples, and checks that every example ran.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains("Failure/Error:") && !output.contains("Failed examples:") {
        return;
    }
    output.recognise("rspec");
    let mut reruns = output.find(&RERUN).into_iter();
    let is_documented = output.contains("(FAILED - ");
    let mut listed = 0;
    let mut titles_from = 0;
    for section in 0..output.len() {
        let is_pending = output.text(section).starts_with("Pending: (");
        if output.matches(section, &SUMMARY) {
            titles_from = section;
        }
        if !output.is_unread(section) || !(is_pending || output.text(section) == "Failures:") {
            continue;
        }
        if is_documented {
            titles(output, titles_from..section, output.indent(section));
        }
        titles_from = section;
        for at in example_headings(output, section) {
            let Some(name) = output.group(at, &NUMBERED, "name") else { continue };
            if is_pending {
                pending_example(output, at);
            } else {
                failed_example(output, at, name, reruns.next());
                listed += 1;
            }
        }
    }
    if !is_documented && lacks_progress_marks(output, listed) {
        output.add_incomplete(Incomplete::StoppedEarly);
    }
    let has_summary = !output.find(&SUMMARY).is_empty();
    output.mark_all_incomplete(&HALTED, Incomplete::StoppedEarly);
    output.check_summaries(&SUMMARY, listed);
    if !has_summary {
        output.add_incomplete(Incomplete::NoSummary);
    }
    output.mark_all_known(&PROGRESS);
}

/// The lines of a section that are indented as an example's heading is.
fn example_headings(output: &TaskOutput<'_, '_>, section: usize) -> Vec<usize> {
    let lines = output
        .unread_until(section + 1, |at| output.text(at).starts_with("Finished in ") || output.text(at) == "Failures:");
    lines.filter(|&at| output.indent(at) == output.indent(section) + 2).collect()
}

/// Marks the lines of an example that is pending, which is no failure.
fn pending_example(output: &mut TaskOutput<'_, '_>, heading: usize) {
    let lines = output.indented_under(heading);
    output.mark_known(heading);
    for at in lines {
        output.mark([at], if output.text(at).starts_with("# ") { Role::Known } else { Role::Informational });
    }
}

/// Records an example that failed. `rerun` is its line in the closing list.
fn failed_example(output: &mut TaskOutput<'_, '_>, heading: usize, name: &str, rerun: Option<usize>) {
    let lines = output.indented_under(heading);
    let example = rerun.and_then(|line| output.captures(line, &RERUN)).map(|found| Location::of(&found));
    let file = example.as_ref().map_or("", |example| example.path.as_str());
    // Shared examples may have one name and one line, and then RSpec gives their positions.
    let id = rerun.and_then(|line| output.group(line, &RERUN, "id")).unwrap_or_default();
    let suite = format!("{file}{id}");
    let own = output.frames(lines.clone(), &FRAME).find(|frame| frame.path == file);

    let texts = lines.clone().map(|line| output.text(line)).filter(|text| !text.is_empty());
    let message = texts.take_while(|text| !text.starts_with("# ") && !text.starts_with("(compared")).take(4);
    let assertion = message.collect::<Vec<_>>().join(" ").replacen("Failure/Error: ", "", 1);
    let test = Diagnostic::failed_test(name, &suite, own.into_iter().chain(example).collect(), &assertion);
    let index = output.add_diagnostic(heading, Diagnostic { detail: output.dedented(lines.clone()), ..test });
    output.attach(index, lines, &GRAMMAR);
    output.mark(rerun, Role::Structured(index));
}

/// Whether the summary counts more examples than the progress has marks. One that ends the process gets no mark.
fn lacks_progress_marks(output: &TaskOutput<'_, '_>, listed: usize) -> bool {
    let [summary] = output.find(&SUMMARY)[..] else { return false };
    let marks = |at| output.text(at).bytes().take_while(|mark| b".F*".contains(mark)).count();
    let progress =
        output.unread_until(0, |at| output.text(at) == "Failures:" || output.text(at).starts_with("Pending: ("));
    let marked: usize = progress.map(marks).sum();
    let counted = output.text(summary).split(' ').next().and_then(|count| count.parse().ok());
    marked >= listed && counted > Some(marked)
}

/// Marks the tree of groups and examples that the documentation format prints.
fn titles(output: &mut TaskOutput<'_, '_>, lines: Range<usize>, margin: usize) {
    for at in lines {
        let is_title = output.indent(at) > margin || output.indent(at + 1) > margin;
        if is_title && !output.matches(at, &PROGRESS) {
            output.mark([at], Role::Informational);
        }
    }
}
