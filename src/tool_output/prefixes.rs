//! Sorts out the lines of tasks that a task runner has prefixed, and perhaps run side by side.

use std::collections::HashMap;

use crate::text::static_regex;

// `[lint] ` of concurrently, npm-run-all, Yarn and Ant; `web-1  | ` of Compose; `#12 0.5 ` of BuildKit; `1>` of MSBuild.
static_regex!(
    SURE,
    r"^(?: *\[(?<bracketed>[A-Za-z0-9@][A-Za-z0-9@:/._ -]*)\]:?(?: |$)|(?<service>[A-Za-z][A-Za-z0-9._-]*[_-][0-9]+) +\|(?: |$)|(?<step>#[0-9]+) [0-9]+\.[0-9]+(?: |$)| *(?<node>[0-9]+)>)"
);
// `web:lint: ` of Turborepo, `packages/web lint: ` of pnpm, `web: ` of Lerna.
static_regex!(LIKELY, r"^(?<task>[A-Za-z@.][A-Za-z0-9@/._-]*(?:[ :][A-Za-z][A-Za-z0-9:_-]*)?):(?: |$)");
static_regex!(TASK_NAME, r"^(?:[A-Za-z@][A-Za-z0-9@/_-]*:|[a-z]+/[a-z0-9/_-]+ |\. )[a-z][a-z0-9:_-]*$");
// What tells a task's lines from messages that start with a program's name.
static_regex!(TASK_LINE, r"^(?:$|[>$] |  |cache (?:miss|hit|bypass)|[^ :]+\.[A-Za-z]+[:(][0-9]+)");
static_regex!(
    NO_TASK,
    r"(?i)^(?:error|err|warn|warning|info|debug|trace|fatal|note|help|hint|failures?|tests?|test suites|snapshots|time|stderr|stdout|expected|received|traceback|incubating|help [0-9]+|[ewi]|ok)$|\.[a-z]{1,4}$"
);

/// The lines of one task, or those of none.
#[derive(Default)]
pub(super) struct Lane<'a> {
    pub task: &'a str,
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    /// Without the prefix.
    pub whole: &'a str,
    /// Its index in the whole output.
    pub number: usize,
}

/// Also fills in the length of each line's prefix. The lines of stderr follow those of stdout.
pub(super) fn lanes<'a>(lines: &[&'a str], stderr_from: usize, prefixes: &mut [usize]) -> Vec<Lane<'a>> {
    let candidates: Vec<_> = lines.iter().map(|line| prefix(line)).collect();
    // For each name: how many lines have it, and whether one of them shows it to be a task.
    let mut evidence: HashMap<&str, (usize, bool)> = HashMap::new();
    for (line, candidate) in lines.iter().zip(&candidates) {
        if let Some((task, length, is_sure)) = *candidate {
            let (count, is_task) = evidence.entry(task).or_default();
            *count += 1;
            *is_task = *is_task || is_sure || TASK_NAME.is_match(task) || TASK_LINE.is_match(&line[length..]);
        }
    }
    let is_task = |task: &str| {
        evidence.get(task).is_some_and(|&(count, is_task)| is_task && (count > 1 || task.parse::<u8>().is_ok()))
    };
    // Where a tool's own report is printed bare, what looks like a prefix is the text of a test or of a file.
    let is_bare = lines.iter().any(|line| BARE_REPORT.is_match(line));

    let mut lanes = vec![Lane::default()];
    let mut places: HashMap<&str, usize> = HashMap::new();
    let workspaces = workspaces(lines, stderr_from);
    for (number, (line, candidate)) in lines.iter().zip(candidates).enumerate() {
        let prefixed = candidate.filter(|(task, ..)| !is_bare && is_task(task)).map(|(task, length, _)| (task, length));
        let (mut lane, mut whole) = (0, *line);
        if let Some((task, length)) = prefixed.or_else(|| Some(((*workspaces.get(number)?)?, 0))) {
            lane = *places.entry(task).or_insert_with(|| {
                lanes.push(Lane { task, lines: Vec::new() });
                lanes.len() - 1
            });
            (whole, prefixes[number]) = (&line[length..], length);
        }
        lanes[lane].lines.push(Line { whole, number });
    }
    lanes
}

/// The workspace of each line, where npm has run several. It names one on stdout before its script starts, and on
/// stderr after it has failed.
fn workspaces<'a>(lines: &[&'a str], stderr_from: usize) -> Vec<Option<&'a str>> {
    static_regex!(STARTS, r"^> (@?[^ @]+)@[^ ]* [^ ]+$");
    static_regex!(HAS_FAILED, r"^npm (?:error|ERR!) +(?:in )?workspace:? (@?[^ @]+)");
    if !lines.iter().any(|line| line.starts_with("npm ") && HAS_FAILED.is_match(line)) {
        return Vec::new();
    }
    let name = |regex: &regex::Regex, line: &'a str| Some(regex.captures(line)?.get(1)?.as_str());
    let (mut workspaces, mut current) = (vec![None; lines.len()], None);
    let (stdout, stderr) = lines.split_at(stderr_from.min(lines.len()));
    for (number, line) in stdout.iter().enumerate() {
        current = name(&STARTS, line).or(current);
        workspaces[number] = current;
    }
    current = None;
    for (number, line) in stderr.iter().enumerate().rev() {
        current = name(&HAS_FAILED, line).or(current);
        workspaces[stdout.len() + number] = current;
    }
    workspaces
}

static_regex!(
    BARE_REPORT,
    r"^(?:=+ FAILURES =+|test result: |--- FAIL: |Test Suites: | Test Files  |Failed examples:|\[INFO\] BUILD |In .* line [0-9]+:$|@@ -[0-9])"
);

/// The task's name, the prefix's length, and whether its form alone shows it to be one.
fn prefix(line: &str) -> Option<(&str, usize, bool)> {
    let (captures, is_sure) =
        SURE.captures(line).map(|found| (found, true)).or_else(|| Some((LIKELY.captures(line)?, false)))?;
    let task = captures.iter().skip(1).flatten().next()?.as_str().trim();
    (!NO_TASK.is_match(task)).then(|| (task, captures[0].len(), is_sure))
}
