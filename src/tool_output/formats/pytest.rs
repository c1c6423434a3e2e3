//! pytest, with any `--tb` style.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::task_output::sum_of_groups;
use crate::tool_output::{Diagnostic, Incomplete, Location, Role, TaskOutput, wording};

static_regex!(
    /// A section's heading, such as `=== FAILURES ===`.
    SECTION,
    r"^=+ (?<title>.+?) =+$"
);
static_regex!(
    /// The last line of a session, with its counts.
    SUMMARY,
    r"^(?:=+ )?(?:[0-9]+ [a-z]+(?: [a-z]+)?(?:, )?)+ in [0-9.]+ ?s(?:econds)?(?: \([0-9:]+\))?(?: =+)?$"
);
static_regex!(
    /// A count of failures or errors in that line.
    COUNT,
    r"([0-9]+) (?:failed|errors?)"
);
static_regex!(
    /// A failure in the short summary.
    ENTRY,
    r"^(?<outcome>FAILED|ERROR|SUBFAIL(?:ED)?(?<case>[\[(].*?[\])])?) (?<id>(?<file>[^:]+?\.[a-z]+)(?:::(?<test>[^\[ ]+(?:\[.*?\])?))?)(?: - (?<message>.*))?$"
);
static_regex!(
    /// The heading of one failure's traceback.
    HEAD,
    r"^_+ (?:ERROR at [a-z]+ of )?(?<name>[^_ ].*?|_[^ ].*?) _+$"
);
static_regex!(
    /// A place in a traceback.
    FRAME,
    r"^(?<path>[^ :]+(?: [^ :]+)*\.[a-z]+):(?<line>[0-9]+):(?: (?<message>.*))?$"
);
static_regex!(
    /// The lines that pytest itself writes in a traceback.
    TRACEBACK,
    r"^(?:E(?: {3}|$)|>  |[^ :]+\.[a-z]+:[0-9]+:|(?:_ )+_$|[A-Za-z_][A-Za-z0-9_]* += |-+ Captured .* -+$|[\^~]+$)"
);
static_regex!(
    /// The line with which a session is interrupted.
    HALTED,
    r"^(?:!+ .* !+$|INTERNALERROR>)"
);
static_regex!(
    /// The session's header, its progress, and the outcomes of single tests.
    PROGRESS,
    r"(?x)^(?:
        (?:[^\ ]+\.[a-z]+\ )?[.FEsxXRu,-]+(?:\ +\[[\ 0-9%/]+\])?$ | (?:[^\ ]+\.[a-z]+\ +)?\[[\ 0-9]+%\]$
      | (?:\[gw[0-9]+\]\ .*)?[^\ ]+::.*\ (?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|SUBPASSED|SUBFAILED) | \[gw[0-9]+\]\ .*::
      | [^\ ]+\.py::[^\ ]+$ | (?:PASSED|FAILED|SKIPPED)(?:\ +\[[\ 0-9]+%\])?$ | -+\ live\ log\ [a-z]+\ -+$ | (?:DEBUG|INFO|WARNING)\ +[^\ ]+\.py:[0-9]+\  | (?:PASSED|XFAIL|XPASS)\ [^\ ]+:: | SKIPPED\ \[[0-9]+\]\  | [0-9.]+s\ (?:call|setup|teardown)\ +[^\ ]+::
      | platform\ [a-z0-9]+\ --\ Python | (?:rootdir|plugins|cachedir|configfile|testpaths):\ [^\ ]
      | (?:collecting\ \.\.\.\ )?collected\ [0-9]+\ items?(?:\ /\ [0-9]+\ [a-z]+)*$ | --\ Docs:\ https | -+\ generated\ xml\ file
    )"
);
static_regex!(
    /// The lines of a warning that name its tests and its place.
    WARNED,
    r"^(?:[^ ]+\.py(?:::.*|:[0-9]+|: [0-9]+ warnings?)?$|.+:[0-9]+: [A-Za-z0-9]*Warning: )"
);

/// One failure's traceback.
struct Block<'a> {
    /// The test's name in its heading. `--tb=line` gives none.
    name: Option<&'a str>,
    lines: Range<usize>,
}

/// Tracebacks that wait for their entry in the short summary, by whether they are an error's and by their heading.
type Waiting<'a> = HashMap<(bool, Option<String>), VecDeque<Block<'a>>>;

/// Reads the output section by section, and joins each entry of the short summary to its traceback.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains_any(&["= FAILURES =", "= ERRORS =", "short test summary info", "test session starts"]) {
        return;
    }
    output.recognise("pytest");
    let is_border =
        |at: &usize| output.matches(*at, &SECTION) || output.matches(*at, &SUMMARY) || output.matches(*at, &HALTED);
    let borders: Vec<_> = (0..output.len()).filter(is_border).chain([output.len()]).collect();
    // The tracebacks of errors and of failures that no entry has claimed yet.
    let mut errors = Vec::new();
    let mut failures = Vec::new();
    let mut summaries = Vec::new();
    let mut listed = 0;
    let mut claimed = 0_usize;
    let mut sessions = 0;
    for pair in borders.windows(2) {
        let at = pair[0];
        let lines = at + 1..pair[1];
        if output.matches(at, &SUMMARY) {
            claimed = claimed.saturating_add(sum_of_groups(COUNT.captures_iter(output.text(at))));
            summaries.push(at);
            listed += unlisted(output, errors.drain(..).chain(failures.drain(..)));
            continue;
        }
        match output.group(at, &SECTION, "title") {
            Some("test session starts") => sessions += 1,
            Some("ERRORS") => errors.extend(blocks(output, lines)),
            Some("FAILURES") => failures.extend(blocks(output, lines)),
            Some("short test summary info") => listed += entries(output, lines, &mut errors, &mut failures),
            Some("warnings summary") => warnings(output, lines),
            Some("PASSES") => {
                output.mark_matching(lines.clone(), &HEAD, Role::Known);
                output.mark(lines, Role::TestLog);
            }
            Some(_) => {}
            None => output.mark_incomplete(at, Incomplete::StoppedEarly),
        }
        output.mark_known(at);
    }
    listed += unlisted(output, errors.into_iter().chain(failures));
    output.mark_all_known(&PROGRESS);
    output.check_count(&summaries, claimed, listed);
    if sessions > summaries.len() {
        output.add_incomplete(Incomplete::NoSummary);
    }
}

/// Marks the section of warnings. Each has the tests that raised it, its place, and its line of source.
fn warnings(output: &mut TaskOutput<'_, '_>, section: Range<usize>) {
    let margin = output.indent(section.start - 1);
    for at in section {
        let is_source = output.indent(at) == margin + 4 && output.text(at - 1).contains("Warning: ");
        if is_source || output.matches(at, &WARNED) {
            output.mark_known(at);
        } else if output.indent(at) > margin {
            output.mark([at], Role::Informational);
        }
    }
}

/// Splits a section into the tracebacks of its failures.
fn blocks<'a>(output: &TaskOutput<'a, '_>, section: Range<usize>) -> Vec<Block<'a>> {
    let heads: Vec<_> = section.clone().filter(|&at| output.matches(at, &HEAD)).collect();
    if heads.is_empty() {
        // With `--tb=line`, each failure ends in its place.
        let mut start = section.start;
        let ends = section.filter(|&at| output.matches(at, &FRAME));
        return ends.map(|end| Block { name: None, lines: std::mem::replace(&mut start, end + 1)..end + 1 }).collect();
    }
    let ends = heads.iter().skip(1).copied().chain([section.end]);
    heads.iter().zip(ends).map(|(&at, end)| Block { name: output.group(at, &HEAD, "name"), lines: at..end }).collect()
}

/// Reads the short summary, and gives each test its traceback. Returns how many failures it lists.
fn entries<'a>(
    output: &mut TaskOutput<'a, '_>,
    section: Range<usize>,
    errors: &mut Vec<Block<'a>>,
    failures: &mut Vec<Block<'a>>,
) -> usize {
    let mut waiting = Waiting::new();
    for (is_error, blocks) in [(true, &mut *errors), (false, &mut *failures)] {
        for block in blocks.drain(..) {
            waiting.entry((is_error, block.name.map(str::to_owned))).or_default().push_back(block);
        }
    }
    let mut listed = 0;
    let mut reported = HashSet::new();
    for at in section.clone() {
        let Some(found) = output.captures(at, &ENTRY) else { continue };
        listed += 1;
        let Some(test) = found.name("test") else {
            // None of that file's tests has run.
            output.mark_incomplete(at, Incomplete::StoppedEarly);
            continue;
        };
        let case = found.name("case").map_or(String::new(), |case| format!(" {}", case.as_str()));
        let (name, cases) = test.as_str().split_at(test.as_str().find('[').unwrap_or(test.len()));
        let head = format!("{}{cases}{case}", name.replace("::", "."));
        let is_error = &found["outcome"] == "ERROR";
        let mut take = |name: Option<String>| waiting.get_mut(&(is_error, name))?.pop_front();
        let block = take(Some(head.clone())).or_else(|| take(Some(format!("[doctest] {head}")))).or_else(|| take(None));
        let lines = block.map_or(0..0, |block| block.lines);
        let mut id = format!("{}{case}", &found["id"]);
        // An error in its teardown is another failure than its own.
        if is_error && reported.contains(&id) {
            id.push_str(" (teardown)");
        }
        let summary_message = found.name("message").map_or("", |message| message.as_str());
        let diagnostic = failed_test(output, &id, Some(&found["file"]), lines.clone(), summary_message);
        reported.insert(id);
        let index = output.add_diagnostic(at, diagnostic);
        traceback(output, index, lines);
        entry_continuation(output, index, at, section.end);
    }
    let mut left: Vec<_> = waiting.into_values().flatten().collect();
    left.sort_by_key(|block| block.lines.start);
    // What could not be collected has been seen to, and its frames are no findings.
    let (uncollected, others): (Vec<_>, Vec<_>) =
        left.into_iter().partition(|block| block.name.is_some_and(|name| name.starts_with("ERROR collecting")));
    output.mark(uncollected.into_iter().flat_map(|block| block.lines), Role::Informational);
    failures.extend(others);
    listed
}

/// Gives a diagnostic the lines after its entry. On a CI machine the entry has the whole message.
fn entry_continuation(output: &mut TaskOutput<'_, '_>, index: usize, entry: usize, section_end: usize) {
    let more = output.unread_until(entry + 1, |next| next >= section_end || output.matches(next, &ENTRY));
    let detail = &output.diagnostics()[index].detail;
    let repeats: Vec<_> = more.clone().take(200).filter(|&next| detail.contains(output.text(next))).collect();
    let indented: Vec<_> = more.filter(|&next| output.indent(next) > output.indent(entry)).collect();
    output.mark(repeats, Role::Structured(index));
    output.mark(indented, Role::FreeText(index));
}

/// Reports the tracebacks that the short summary leaves out, as under `-rs`. Returns how many there are.
fn unlisted<'a>(output: &mut TaskOutput<'a, '_>, blocks: impl Iterator<Item = Block<'a>>) -> usize {
    let mut count = 0;
    for Block { name, lines } in blocks {
        let Some(name) = name else { continue };
        if name.starts_with("ERROR collecting") {
            output.mark_incomplete(lines.start, Incomplete::StoppedEarly);
        } else {
            let index = output.add_diagnostic(lines.start, failed_test(output, name, None, lines.clone(), ""));
            traceback(output, index, lines);
        }
        count += 1;
    }
    count
}

/// The diagnostic for one test, from the `lines` of its traceback and its message in the short summary.
fn failed_test(
    output: &TaskOutput<'_, '_>,
    id: &str,
    file: Option<&str>,
    lines: Range<usize>,
    summary_message: &str,
) -> Diagnostic {
    let frames: Vec<_> = lines.clone().filter_map(|at| FRAME.captures(output.text(at))).collect();
    let own = frames
        .iter()
        .find(|frame| file.is_none_or(|file| frame["path"].ends_with(file) || file.ends_with(&frame["path"])));
    let locations = own
        .map(Location::of)
        .into_iter()
        .chain(file.map(Location::file))
        .chain(frames.iter().take(20).map(Location::of));
    // Of a chain of exceptions, the last is the one that failed the test.
    let is_raised = |at: &usize| output.text(*at).starts_with("E ") || output.text(*at) == "E";
    let end = lines.clone().rev().find(is_raised).map_or(lines.start, |last| last + 1);
    let start = (lines.start..end).rev().take_while(is_raised).last().unwrap_or(end);
    let raised: Vec<_> =
        (start..end).map(|at| output.text(at)[1..].trim()).take_while(|line| !line.is_empty()).take(3).collect();
    let assertion = if !raised.is_empty() {
        raised.join(" ")
    } else if summary_message.is_empty() || summary_message.ends_with("...") {
        frames.last().and_then(|frame| frame.name("message")).map_or(summary_message, |message| message.as_str()).into()
    } else {
        summary_message.into()
    };
    let suite = if file.is_none() { own.map_or("", |frame| &frame["path"]) } else { "" };
    Diagnostic { detail: output.dedented(lines), ..Diagnostic::failed_test(id, suite, locations.collect(), &assertion) }
}

/// Gives a diagnostic the lines of its traceback, but for errors that another program has printed among them.
fn traceback(output: &mut TaskOutput<'_, '_>, index: usize, lines: Range<usize>) {
    let captured = lines.clone().find(|&at| output.text(at).contains("- Captured ")).unwrap_or(lines.end);
    output.mark_matching(lines.clone().take(1), &HEAD, Role::Structured(index));
    for at in lines {
        // Outside what the test printed, pytest starts no line like this.
        let is_foreign = at < captured && output.indent(at) == 0 && wording::plainly_reports_failure(output.text(at));
        if !is_foreign || output.text(at).starts_with("Failed: ") {
            output.attach(index, at..at + 1, &TRACEBACK);
        }
    }
}
