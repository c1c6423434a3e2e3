//! pytest, with any `--tb` style.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::page::numbers;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop, wording};

static_regex!(SECTION, r"^=+ (?<title>.+?) =+$");
static_regex!(
    SUMMARY,
    r"^(?:=+ )?(?:[0-9]+ [a-z]+(?: [a-z]+)?(?:, )?)+ in [0-9.]+ ?s(?:econds)?(?: \([0-9:]+\))?(?: =+)?$"
);
static_regex!(COUNT, r"([0-9]+) (?:failed|errors?)");
static_regex!(
    ENTRY,
    r"^(?<outcome>FAILED|ERROR|SUBFAIL(?:ED)?(?<case>[\[(].*?[\])])?) (?<id>(?<file>[^:]+?\.[a-z]+)(?:::(?<test>[^\[ ]+(?:\[.*?\])?))?)(?: - (?<message>.*))?$"
);
static_regex!(HEAD, r"^_+ (?:ERROR at [a-z]+ of )?(?<name>[^_ ].*?|_[^ ].*?) _+$");
static_regex!(FRAME, r"^(?<path>[^ :]+(?: [^ :]+)*\.[a-z]+):(?<line>[0-9]+):(?: (?<message>.*))?$");
static_regex!(
    TRACEBACK,
    r"^(?:E(?: {3}|$)|>  |[^ :]+\.[a-z]+:[0-9]+:|(?:_ )+_$|[A-Za-z_][A-Za-z0-9_]* += |-+ Captured .* -+$|[\^~]+$)"
);
static_regex!(HALTED, r"^(?:!+ .* !+$|INTERNALERROR>)");
static_regex!(
    PROGRESS,
    r"(?x)^(?:
        (?:[^\ ]+\.[a-z]+\ )?[.FEsxXRu,-]+(?:\ +\[[\ 0-9%/]+\])?$ | (?:[^\ ]+\.[a-z]+\ +)?\[[\ 0-9]+%\]$
      | (?:\[gw[0-9]+\]\ .*)?[^\ ]+::.*\ (?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|SUBPASSED|SUBFAILED) | \[gw[0-9]+\]\ .*::
      | [^\ ]+\.py::[^\ ]+$ | (?:PASSED|FAILED|SKIPPED)(?:\ +\[[\ 0-9]+%\])?$ | -+\ live\ log\ [a-z]+\ -+$ | (?:DEBUG|INFO|WARNING)\ +[^\ ]+\.py:[0-9]+\  | (?:PASSED|XFAIL|XPASS)\ [^\ ]+:: | SKIPPED\ \[[0-9]+\]\  | [0-9.]+s\ (?:call|setup|teardown)\ +[^\ ]+::
      | platform\ [a-z0-9]+\ --\ Python | (?:rootdir|plugins|cachedir|configfile|testpaths):\ [^\ ]
      | (?:collecting\ \.\.\.\ )?collected\ [0-9]+\ items?(?:\ /\ [0-9]+\ [a-z]+)*$ | --\ Docs:\ https | -+\ generated\ xml\ file
    )"
);
static_regex!(WARNED, r"^(?:[^ ]+\.py(?:::.*|:[0-9]+|: [0-9]+ warnings?)?$|.+:[0-9]+: [A-Za-z0-9]*Warning: )");

/// One failure's traceback.
struct Block<'a> {
    /// `--tb=line` gives none.
    name: Option<&'a str>,
    lines: Range<usize>,
}

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !["= FAILURES =", "= ERRORS =", "short test summary info", "test session starts"]
        .iter()
        .any(|sign| page.mentions(sign))
    {
        return;
    }
    page.recognise("pytest");
    let is_border =
        |at: &usize| page.matches(*at, &SECTION) || page.matches(*at, &SUMMARY) || page.matches(*at, &HALTED);
    let borders: Vec<_> = (0..page.len()).filter(is_border).chain([page.len()]).collect();
    // The tracebacks of errors and of failures that no entry has claimed yet.
    let (mut errors, mut failures) = (Vec::new(), Vec::new());
    let (mut listed, mut claimed, mut summaries, mut sessions) = (0, 0_usize, Vec::new(), 0);
    for pair in borders.windows(2) {
        let (at, lines) = (pair[0], pair[0] + 1..pair[1]);
        if page.matches(at, &SUMMARY) {
            claimed = COUNT
                .captures_iter(page.text(at))
                .flat_map(|found| numbers(&found))
                .fold(claimed, usize::saturating_add);
            summaries.push(at);
            listed += unlisted(page, errors.drain(..).chain(failures.drain(..)));
            continue;
        }
        match page.captures(at, &SECTION).as_ref().map(|found| &found["title"]) {
            Some("test session starts") => sessions += 1,
            Some("ERRORS") => errors.extend(blocks(page, lines)),
            Some("FAILURES") => failures.extend(blocks(page, lines)),
            Some("short test summary info") => listed += entries(page, lines, &mut errors, &mut failures),
            Some("warnings summary") => warnings(page, lines),
            Some("PASSES") => {
                page.mark(lines.clone().filter(|&at| page.matches(at, &HEAD)).collect::<Vec<_>>(), Role::Known);
                page.mark(lines, Role::Log);
            }
            Some(_) => {}
            None => page.stop(at, Stop::Early),
        }
        page.explain(at);
    }
    listed += unlisted(page, errors.into_iter().chain(failures));
    page.explain_all(&PROGRESS);
    page.expect(&summaries, claimed, listed);
    if sessions > summaries.len() {
        page.lacks_summary();
    }
}

/// Each has the tests that raised it, its place, and its line of source.
fn warnings(page: &mut Page<'_, '_>, section: Range<usize>) {
    let margin = page.indent(section.start - 1);
    for at in section {
        let is_source = page.indent(at) == margin + 4 && page.text(at - 1).contains("Warning: ");
        if is_source || page.matches(at, &WARNED) {
            page.explain(at);
        } else if page.indent(at) > margin {
            page.mark([at], Role::Aside);
        }
    }
}

fn blocks<'a>(page: &Page<'a, '_>, section: Range<usize>) -> Vec<Block<'a>> {
    let heads: Vec<_> = section.clone().filter(|&at| page.matches(at, &HEAD)).collect();
    if heads.is_empty() {
        // With `--tb=line`, each failure ends in its place.
        let mut start = section.start;
        let ends = section.filter(|&at| page.matches(at, &FRAME));
        return ends.map(|end| Block { name: None, lines: std::mem::replace(&mut start, end + 1)..end + 1 }).collect();
    }
    let ends = heads.iter().skip(1).copied().chain([section.end]);
    let name = |at| Some(page.captures(at, &HEAD)?.name("name")?.as_str());
    heads.iter().zip(ends).map(|(&at, end)| Block { name: name(at), lines: at..end }).collect()
}

/// Reads the short summary, and gives each test its traceback. Returns how many failures it lists.
fn entries<'a>(
    page: &mut Page<'a, '_>,
    section: Range<usize>,
    errors: &mut Vec<Block<'a>>,
    failures: &mut Vec<Block<'a>>,
) -> usize {
    let mut waiting: HashMap<(bool, Option<&str>), VecDeque<Block<'a>>> = HashMap::new();
    for (is_error, blocks) in [(true, &mut *errors), (false, &mut *failures)] {
        blocks.drain(..).for_each(|block| waiting.entry((is_error, block.name)).or_default().push_back(block));
    }
    let (mut listed, mut reported) = (0, HashSet::new());
    for at in section.clone() {
        let Some(found) = page.captures(at, &ENTRY) else { continue };
        listed += 1;
        let Some(test) = found.name("test") else {
            // None of that file's tests has run.
            page.stop(at, Stop::Early);
            continue;
        };
        let case = found.name("case").map_or(String::new(), |case| format!(" {}", case.as_str()));
        let (name, cases) = test.as_str().split_at(test.as_str().find('[').unwrap_or(test.len()));
        let head = format!("{}{cases}{case}", name.replace("::", "."));
        let is_error = &found["outcome"] == "ERROR";
        let mut take = |name: Option<&str>| {
            let key = waiting
                .get_key_value(&(is_error, name))
                .map(|(_, blocks)| blocks.front().map(|block| block.name))??;
            waiting.get_mut(&(is_error, key))?.pop_front()
        };
        let block = take(Some(&head)).or_else(|| take(Some(&format!("[doctest] {head}")))).or_else(|| take(None));
        let lines = block.map_or(0..0, |block| block.lines);
        let mut id = format!("{}{case}", &found["id"]);
        // An error in its teardown is another failure than its own.
        if is_error && reported.contains(&id) {
            id.push_str(" (teardown)");
        }
        let said = found.name("message").map_or("", |message| message.as_str());
        let diagnostic = failed_test(page, &id, Some(&found["file"]), lines.clone(), said);
        let whole = diagnostic.detail.clone();
        reported.insert(id);
        let index = page.report(at, diagnostic);
        traceback(page, index, lines);
        // On a CI machine the entry has the whole message.
        let more = page.until(at + 1, |next| next >= section.end || page.matches(next, &ENTRY));
        let is_repeat = |&next: &usize| whole.contains(page.text(next));
        let repeats: Vec<_> = more.clone().take(200).filter(is_repeat).collect();
        page.mark(repeats, Role::Part(index));
        page.mark(more.filter(|&next| page.indent(next) > page.indent(at)).collect::<Vec<_>>(), Role::Body(index));
    }
    let mut left: Vec<_> = waiting.into_values().flatten().collect();
    left.sort_by_key(|block| block.lines.start);
    // What could not be collected has been seen to, and its frames are no findings.
    let (uncollected, others): (Vec<_>, Vec<_>) =
        left.into_iter().partition(|block| block.name.is_some_and(|name| name.starts_with("ERROR collecting")));
    page.mark(uncollected.into_iter().flat_map(|block| block.lines), Role::Aside);
    failures.extend(others);
    listed
}

/// Reports the tracebacks that the short summary leaves out, as under `-rs`. Returns how many there are.
fn unlisted<'a>(page: &mut Page<'a, '_>, blocks: impl Iterator<Item = Block<'a>>) -> usize {
    let mut count = 0;
    for Block { name, lines } in blocks {
        let Some(name) = name else { continue };
        if name.starts_with("ERROR collecting") {
            page.stop(lines.start, Stop::Early);
        } else {
            let index = page.report(lines.start, failed_test(page, name, None, lines.clone(), ""));
            traceback(page, index, lines);
        }
        count += 1;
    }
    count
}

fn failed_test(page: &Page<'_, '_>, id: &str, file: Option<&str>, lines: Range<usize>, said: &str) -> Diagnostic {
    let frames: Vec<_> = lines.clone().filter_map(|at| FRAME.captures(page.text(at))).collect();
    let own = frames
        .iter()
        .find(|frame| file.is_none_or(|file| frame["path"].ends_with(file) || file.ends_with(&frame["path"])));
    let mentions =
        own.map(Mention::of).into_iter().chain(file.map(Mention::file)).chain(frames.iter().take(20).map(Mention::of));
    // Of a chain of exceptions, the last is the one that failed the test.
    let is_raised = |at: &usize| page.text(*at).starts_with("E ") || page.text(*at) == "E";
    let end = lines.clone().rev().find(is_raised).map_or(lines.start, |last| last + 1);
    let start = (lines.start..end).rev().take_while(is_raised).last().unwrap_or(end);
    let raised: Vec<_> =
        (start..end).map(|at| page.text(at)[1..].trim()).take_while(|line| !line.is_empty()).take(3).collect();
    let in_frame =
        frames.last().and_then(|frame| frame.name("message")).filter(|_| said.is_empty() || said.ends_with("..."));
    let assertion =
        if raised.is_empty() { in_frame.map_or(said, |message| message.as_str()).into() } else { raised.join(" ") };
    let suite = if file.is_none() { own.map_or("", |frame| &frame["path"]) } else { "" };
    Diagnostic { detail: page.join(lines), ..Diagnostic::failed_test(id, suite, mentions.collect(), &assertion) }
}

fn traceback(page: &mut Page<'_, '_>, index: usize, lines: Range<usize>) {
    let captured = lines.clone().find(|&at| page.text(at).contains("- Captured ")).unwrap_or(lines.end);
    page.mark(lines.clone().take(1).filter(|&at| page.matches(at, &HEAD)).collect::<Vec<_>>(), Role::Part(index));
    for at in lines {
        // Outside what the test printed, pytest starts no line like this.
        let is_alien = at < captured && page.indent(at) == 0 && wording::plainly_reports_failure(page.text(at));
        if !is_alien || page.text(at).starts_with("Failed: ") {
            page.attach(index, at..at + 1, &TRACEBACK);
        }
    }
}
