//! Sorts out the lines of tasks that a task runner has prefixed, and perhaps run side by side.

use std::collections::HashMap;

use crate::text::constant;

// `[lint] ` of concurrently, npm-run-all, Yarn and Ant; `web-1  | ` of Compose; `#12 0.5 ` of BuildKit; `1>` of MSBuild.
constant!(
    SURE,
    r"^(?: *\[(?<bracketed>[A-Za-z0-9@][A-Za-z0-9@:/._ -]*)\]:?(?: |$)|(?<service>[A-Za-z][A-Za-z0-9._-]*[_-][0-9]+) +\|(?: |$)|(?<step>#[0-9]+) [0-9]+\.[0-9]+(?: |$)| *(?<node>[0-9]+)>)"
);
// `web:lint: ` of Turborepo, `packages/web lint: ` of pnpm, `web: ` of Lerna.
constant!(LIKELY, r"^(?<task>[A-Za-z@.][A-Za-z0-9@/._-]*(?:[ :][A-Za-z][A-Za-z0-9:_-]*)?):(?: |$)");
constant!(TASK_NAME, r"^(?:[A-Za-z@][A-Za-z0-9@/_-]*:|[a-z]+/[a-z0-9/_-]+ |\. )[a-z][a-z0-9:_-]*$");
// What tells a task's lines from messages that start with a program's name.
constant!(TASK_LINE, r"^(?:$|[>$] |  |cache (?:miss|hit|bypass)|[^ :]+\.[A-Za-z]+[:(][0-9]+)");
constant!(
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

/// Also fills in the length of each line's prefix.
pub(super) fn lanes<'a>(lines: &[&'a str], prefixes: &mut [usize]) -> Vec<Lane<'a>> {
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
    let is_task = |task: &str| evidence.get(task).is_some_and(|&(count, is_task)| is_task && count > 1);
    // Where a tool's own report is printed bare, what looks like a prefix is the text of a test or of a file.
    let is_bare = lines.iter().any(|line| BARE_REPORT.is_match(line));

    let mut lanes = vec![Lane::default()];
    let mut places: HashMap<&str, usize> = HashMap::new();
    for (number, (line, candidate)) in lines.iter().zip(candidates).enumerate() {
        let (mut lane, mut whole) = (0, *line);
        if let Some((task, length, _)) = candidate.filter(|(task, ..)| !is_bare && is_task(task)) {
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

constant!(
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
