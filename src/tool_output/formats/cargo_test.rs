//! `cargo test`, and the same harness under nextest.

use std::collections::HashMap;
use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::page::numbers;
use crate::tool_output::{Diagnostic, Doubt, Mention, Page, Role, Stop};

static_regex!(RUNNING, r"^running ([0-9]+) tests?$");
static_regex!(RESULT, r"^test result: (?:ok|FAILED)\. [0-9]+ passed; ([0-9]+) failed;");
static_regex!(OUTPUT, r"^---- (?<name>.+) stdout ----$");
static_regex!(
    PANIC,
    r"^thread '(?<name>.*)' (?:\([0-9]+\) )?panicked at (?<path>.+?):(?<line>[0-9]+):(?<column>[0-9]+):$"
);
static_regex!(DOCTEST, r"^(?<path>.+) - (?<item>.*?) ?\(line (?<line>[0-9]+)\)(?: - .*)?$");
static_regex!(
    GRAMMAR,
    r"^(?:thread '.* panicked at |(?:left|right): |note: (?:run with|Some details)|stack backtrace:$|[0-9]+: [^ ]|at [^ ]+:[0-9]+)"
);
static_regex!(RERUN, r"^error: (?:doc)?test failed, to rerun pass `(?<target>.*)`$");
static_regex!(
    PROGRESS,
    r"(?x)^(?:
        test\ .+\ \.\.\.\ (?:ok|FAILED|ignored.*)$ | .+\ ---\ FAILED$ | [.iF]+(?:\ [0-9]+/[0-9]+)?$ | failures:$
      | test\ .+\ has\ been\ running\ for\ over | Running\ .*\(.*\)$ | Doc-tests\ [^\ ]+$ | all\ doctests\ ran\ in
      | error:\ [0-9]+\ targets?\ failed:$ | `(?:-p\ [^\ ]+\ )?--[a-z]+(?:\ [^\ ]+)?`$
      | (?:PASS|FAIL|SLOW|SKIP)\ \[.*s\]\  | Summary\ \[.*s\]\ [0-9]+\ tests?\ run | Nextest\ run\ ID | error:\ test\ run\ failed$ | std(?:out|err)\ ───
    )"
);

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions("running ") || page.find(&RUNNING).is_empty() {
        return;
    }
    page.recognise("cargo");
    let (starts, reruns) = (page.find(&RUNNING), page.find(&RERUN));
    let mut targets = reruns
        .iter()
        .filter_map(|&at| Some(page.captures(at, &RERUN)?.name("target")?.as_str()))
        .collect::<Vec<_>>()
        .into_iter();
    // Under `--nocapture` and nextest, a panic is printed apart from its test's name.
    let mut panics = HashMap::new();
    for at in page.find(&PANIC) {
        panics.extend(page.captures(at, &PANIC).and_then(|found| Some((found.name("name")?.as_str(), at))));
    }
    let mut tests = 0_usize;
    for (&start, end) in starts.iter().zip(starts.iter().skip(1).copied().chain([page.len()])) {
        tests = page.captures(start, &RUNNING).iter().flat_map(numbers).fold(tests, usize::saturating_add);
        page.explain(start);
        let Some(result) = (start..end).find(|&at| page.matches(at, &RESULT)) else {
            page.stop(start, Stop::NoSummary);
            continue;
        };
        let claimed = page.captures(result, &RESULT).iter().flat_map(numbers).next().unwrap_or(0);
        let target = if claimed > 0 { targets.next().unwrap_or_default() } else { "" };
        let listed = failures(page, start..result, target, &panics);
        page.expect(&[result], claimed, listed);
    }
    let went_on = page.mentions(" failed:") || reruns.len() > 1;
    for at in reruns {
        if went_on || page.text(at).contains("--doc") {
            page.explain(at);
        } else {
            page.doubt(at, Doubt::TestBinaries { tests });
        }
    }
    page.explain_all(&PROGRESS);
}

/// Reports the tests under a binary's last `failures:`. Returns how many there are.
fn failures(page: &mut Page<'_, '_>, run: Range<usize>, target: &str, panics: &HashMap<&str, usize>) -> usize {
    let Some(list) = run.clone().rfind(|&at| page.text(at) == "failures:") else { return 0 };
    let heads: Vec<_> = (run.start..list).filter(|&at| page.matches(at, &OUTPUT)).collect();
    let mut outputs = HashMap::new();
    for (&head, end) in heads.iter().zip(heads.iter().skip(1).copied().chain([list])) {
        outputs.extend(page.captures(head, &OUTPUT).and_then(|found| Some((found.name("name")?.as_str(), head..end))));
    }
    let names: Vec<_> =
        (list + 1..run.end).filter(|&at| page.indent(at) > page.indent(list) && !page.is_blank(at)).collect();
    for &at in &names {
        let name = page.text(at);
        let apart =
            || panics.get(name).map(|&start| page.until(start, |line| page.is_blank(line) || line > start + 50));
        let lines = outputs.remove(name).or_else(apart).unwrap_or(0..0);
        let panic = lines.clone().rfind(|&line| PANIC.is_match(page.text(line)));
        let said =
            (panic.unwrap_or(lines.start) + 1..lines.end).map(|line| page.text(line)).filter(|text| !text.is_empty());
        let is_over = |text: &&str| text.starts_with("note: run with") || *text == "stack backtrace:";
        let mut said: Vec<_> = said.take_while(|text| !is_over(text)).collect();
        // Without a panic, the cause is the last thing that the test printed.
        said.drain(..if panic.is_none() { said.len().saturating_sub(1) } else { 0 });
        said.truncate(4);

        let doctest = DOCTEST.captures(name);
        let place =
            doctest.as_ref().map(Mention::of).or_else(|| Some(Mention::of(&PANIC.captures(page.text(panic?))?)));
        // A doctest's line shifts, so it is no part of the name.
        let steady_name = doctest.map_or(name.into(), |found| format!("{} - {}", &found["path"], &found["item"]));
        let test = Diagnostic::failed_test(&steady_name, target, place.into_iter().collect(), &said.join(" "));
        let index = page.report(at, Diagnostic { detail: page.join(lines.clone()), ..test });
        page.mark(lines.clone().take(1), Role::Part(index));
        page.attach(index, lines, &GRAMMAR);
    }
    names.len()
}
