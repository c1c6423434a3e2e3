//! How the time grows when one size is made ten times as large.

use crate::support::{GATE_FILE, Repository, TIERCEL, Timed, source};

pub const REVIEW: [&str; 8] = ["review", "--base", "HEAD~", "--head", "HEAD", "--no-write", "--format", "json"];

const PRINT: &str = "### Pattern\n```ast-grep python\nprint($$$ARGS)\n```\n";
const PRINT_AS_TEXT: &str = "### Pattern\n```regex\nprint\\(\n```\n";
const FIX: &str = "### Fix\n```python\nlog($$$ARGS)\n```\n";

/// What grows, its smaller size, and how a size is timed.
type Case = (&'static str, usize, fn(usize) -> Timed);

pub fn run() {
    let cases: [Case; 12] = [
        ("changed files", 2000, |count| many_files(count, 1, checks(30))),
        ("findings in 200 files", 5000, |count| many_files(200, count / 200, checks(30))),
        ("checks", 300, |count| many_files(200, 1, checks(count))),
        ("regex checks", 500, |count| many_files(200, 1, regex_checks(count))),
        ("fixes in one file, with --diff", 4000, |count| fixes(&calls("print", count, "\n"), count)),
        ("fixes in one list, with --diff", 1000, |count| {
            fixes(&format!("a = [\n{}]\n", calls("print", count, ",\n")), count)
        }),
        ("ignore comments in one file", 4000, |count| {
            one_file(PRINT, "", &calls("print", count, "  # tiercel-ignore: r0 wanted\n"), count)
        }),
        ("syntax matches on one line", 4000, |count| one_file(PRINT, "", &calls("print", count, "; "), count)),
        ("regex matches on one line", 4000, |count| one_file(PRINT_AS_TEXT, "", &calls("print", count, "; "), count)),
        ("removed lines, with `on: removed`", 4000, |count| {
            let check = format!("on: removed\n{PRINT_AS_TEXT}");
            one_file(&check, &calls("print", count, "\n"), &calls("log", count, "\n"), count)
        }),
        ("edited renames", 100, renames),
        ("hunks in one file", 2000, |count| {
            let text = |name| calls(name, count, "\nfirst = 1\nsecond = 2\n").replace("first", "if a: first");
            one_file(PRINT, &text("log"), &text("print"), count)
        }),
    ];
    for (what, size, measure) in cases {
        let (small, large) = (measure(size), measure(size * 10));
        let (ratio, larger) = (large.seconds / small.seconds, size * 10);
        let memory = if what == cases[0].0 { format!(", {} MB", large.megabytes) } else { String::new() };
        println!("{size} to {larger} {what}: {:.2} to {:.2} s ({ratio:.1}x){memory}", small.seconds, large.seconds);
    }
}

/// The first finds `print`. The others alternate between a syntax pattern and a regular expression, and find nothing.
pub fn checks(count: usize) -> (String, String) {
    check_file(count, |index| match index % 2 {
        0 => format!("### Pattern\n```ast-grep python\nbanned_{index}($$$)\n```\n"),
        _ => regex(index),
    })
}

fn regex_checks(count: usize) -> (String, String) {
    check_file(count, regex)
}

fn regex(index: usize) -> String {
    format!("### Pattern\n```regex\nhost{index}\\.internal\n```\n")
}

fn check_file(count: usize, body: fn(usize) -> String) -> (String, String) {
    let check = |index| format!("## r{index}\n{}", if index == 0 { PRINT.into() } else { body(index) });
    (GATE_FILE.into(), (0..count).map(check).collect())
}

fn calls(name: &str, count: usize, separator: &str) -> String {
    (0..count).map(|number| format!("{name}({number}){separator}")).collect()
}

fn review(repository: &Repository, findings: usize) -> Timed {
    let timed = repository.measure(3, TIERCEL, &REVIEW);
    assert_eq!(timed.json()["findings"].as_array().unwrap().len(), findings);
    timed
}

fn many_files(files: usize, findings_each: usize, checks: (String, String)) -> Timed {
    let repository = Repository::empty();
    for added in [String::new(), calls("print", findings_each, "\n")] {
        let sources = (0..files).map(|index| source(index * 2 + 1, false));
        repository.import(sources.map(|(path, text)| (path, text + &added)));
    }
    repository.write([checks]);
    review(&repository, files * findings_each)
}

fn one_file(check: &str, old: &str, new: &str, findings: usize) -> Timed {
    let repository = Repository::empty();
    for text in [old, new] {
        repository.import([("a.py".into(), text.into())]);
    }
    repository.write([(GATE_FILE.into(), format!("## r0\n{check}"))]);
    review(&repository, findings)
}

fn fixes(code: &str, count: usize) -> Timed {
    let repository = Repository::empty();
    repository.commit([(GATE_FILE.into(), format!("## r0\n{PRINT}{FIX}"))]);
    repository.write([("a.py".into(), code.into())]);
    let timed = repository.measure(3, TIERCEL, &["review", "--diff"]);
    assert_eq!(String::from_utf8_lossy(&timed.stdout).matches("\n+log(").count(), count);
    timed
}

fn renames(count: usize) -> Timed {
    let repository = Repository::empty();
    let files = |is_changed| (0..count).map(move |index| source(index * 2 + 1, is_changed));
    repository.commit(files(false).chain([checks(1)]));
    repository.git(&["rm", "-rq", "src"]);
    repository.commit(files(true).map(|(path, text)| (path.replace("file", "moved"), text)));
    review(&repository, count)
}
