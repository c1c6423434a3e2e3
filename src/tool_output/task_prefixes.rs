//! Splits output by task, where a task runner has prefixed the lines of tasks and perhaps run them side by side.

use std::collections::HashMap;

use crate::text::static_regex;

static_regex!(
    /// Prefixes whose form shows them to be a task's: `[lint] ` of concurrently, npm-run-all, Yarn and Ant; `web-1  | `
    /// of Compose; `#12 0.5 ` of BuildKit; `1>` of MSBuild.
    SURE,
    r"^(?: *\[(?<bracketed>[A-Za-z0-9@][A-Za-z0-9@:/._ -]*)\]:?(?: |$)|(?<service>[A-Za-z][A-Za-z0-9._-]*[_-][0-9]+) +\|(?: |$)|(?<step>#[0-9]+) [0-9]+\.[0-9]+(?: |$)| *(?<node>[0-9]+)>)"
);
static_regex!(
    /// Prefixes that need more evidence: `web:lint: ` of Turborepo, `packages/web lint: ` of pnpm, `web: ` of Lerna.
    LIKELY,
    r"^(?<task>[A-Za-z@.][A-Za-z0-9@/._-]*(?:[ :][A-Za-z][A-Za-z0-9:_-]*)?):(?: |$)"
);
static_regex!(
    /// A name with both a package and a script in it, which only a task has.
    TASK_NAME,
    r"^(?:[A-Za-z@][A-Za-z0-9@/_-]*:|[a-z]+/[a-z0-9/_-]+ |\. )[a-z][a-z0-9:_-]*$"
);
static_regex!(
    /// What tells a task's lines from messages that start with a program's name.
    TASK_LINE,
    r"^(?:$|[>$] |  |cache (?:miss|hit|bypass)|[^ :]+\.[A-Za-z]+[:(][0-9]+)"
);
static_regex!(
    /// Log levels, labels and file names, which look like a prefix and are none.
    NO_TASK,
    r"(?i)^(?:error|err|warn|warning|info|debug|trace|fatal|note|help|hint|failures?|tests?|test suites|snapshots|time|stderr|stdout|expected|received|traceback|incubating|help [0-9]+|[ewi]|ok)$|\.[a-z]{1,4}$"
);

/// The lines of one task, or those of none.
#[derive(Default)]
pub(super) struct TaskLines<'a> {
    /// Empty for the lines that belong to no task.
    pub name: &'a str,
    pub lines: Vec<Line<'a>>,
}

/// One line of a task.
pub(super) struct Line<'a> {
    /// Without the prefix.
    pub text: &'a str,
    /// Its index in the whole output.
    pub index: usize,
}

/// The start of a line, which may name a task.
#[derive(Clone, Copy)]
struct Prefix<'a> {
    task: &'a str,
    /// In bytes.
    length: usize,
    /// Whether its form alone shows it to be a task's.
    is_sure: bool,
}

/// Groups the lines by task, those of no task first, and fills in the length of each line's prefix.
/// The lines of stderr follow those of stdout.
pub(super) fn split_by_task<'a>(
    lines: &[&'a str],
    stderr_from: usize,
    prefix_lengths: &mut [usize],
) -> Vec<TaskLines<'a>> {
    let prefixes = confirmed_prefixes(lines);
    let workspaces = npm_workspaces(lines, stderr_from);
    let mut tasks = vec![TaskLines::default()];
    let mut positions: HashMap<&str, usize> = HashMap::new();
    for (index, (line, prefix)) in lines.iter().zip(prefixes).enumerate() {
        let name = prefix.map(|prefix| prefix.task).or(workspaces[index]);
        let position = match name {
            None => 0,
            Some(name) => *positions.entry(name).or_insert_with(|| {
                tasks.push(TaskLines { name, lines: Vec::new() });
                tasks.len() - 1
            }),
        };
        let length = prefix.map_or(0, |prefix| prefix.length);
        prefix_lengths[index] = length;
        tasks[position].lines.push(Line { text: &line[length..], index });
    }
    tasks
}

/// Each line's prefix, where the output as a whole shows that to be a task's.
fn confirmed_prefixes<'a>(lines: &[&'a str]) -> Vec<Option<Prefix<'a>>> {
    // Where a tool's own report is printed bare, what looks like a prefix is the text of a test or of a file.
    if lines.iter().any(|line| BARE_REPORT.is_match(line)) {
        return vec![None; lines.len()];
    }
    let candidates: Vec<_> = lines.iter().map(|line| candidate_prefix(line)).collect();
    // For each name: how many lines have it, and whether one of them shows it to be a task.
    let mut evidence: HashMap<&str, (usize, bool)> = HashMap::new();
    for (line, candidate) in lines.iter().zip(&candidates) {
        if let Some(Prefix { task, length, is_sure }) = *candidate {
            let (count, is_task) = evidence.entry(task).or_default();
            *count += 1;
            *is_task = *is_task || is_sure || TASK_NAME.is_match(task) || TASK_LINE.is_match(&line[length..]);
        }
    }
    let is_confirmed = |prefix: &Prefix<'_>| {
        let (count, is_task) = evidence[prefix.task];
        is_task && (count > 1 || prefix.task.parse::<u8>().is_ok())
    };
    candidates.into_iter().map(|candidate| candidate.filter(is_confirmed)).collect()
}

/// The workspace of each line, where npm has run several. It names one on stdout before its script starts, and on
/// stderr after it has failed.
fn npm_workspaces<'a>(lines: &[&'a str], stderr_from: usize) -> Vec<Option<&'a str>> {
    static_regex!(STARTS, r"^> (@?[^ @]+)@[^ ]* [^ ]+$");
    static_regex!(HAS_FAILED, r"^npm (?:error|ERR!) +(?:in )?workspace:? (@?[^ @]+)");
    let mut workspaces = vec![None; lines.len()];
    if !lines.iter().any(|line| line.starts_with("npm ") && HAS_FAILED.is_match(line)) {
        return workspaces;
    }
    let name = |regex: &regex::Regex, line: &'a str| Some(regex.captures(line)?.get(1)?.as_str());
    let mut current = None;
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
    /// A line of a tool's own report, with no prefix before it.
    BARE_REPORT,
    r"^(?:=+ FAILURES =+|test result: |--- FAIL: |Test Suites: | Test Files  |Failed examples:|\[INFO\] BUILD |In .* line [0-9]+:$|@@ -[0-9])"
);

/// What would be the line's prefix, judged by that line alone.
fn candidate_prefix(line: &str) -> Option<Prefix<'_>> {
    let sure = SURE.captures(line);
    let is_sure = sure.is_some();
    let found = sure.or_else(|| LIKELY.captures(line))?;
    let task = found.iter().skip(1).flatten().next()?.as_str().trim();
    (!NO_TASK.is_match(task)).then(|| Prefix { task, length: found[0].len(), is_sure })
}
