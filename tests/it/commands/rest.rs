//! What a failed command says beside its diagnostics.

use super::*;

const OLD: &str = "old.c:1: bad\n";

#[test]
#[ignore = "slow"]
fn a_crash_a_missing_input_or_a_cut_list_is_never_old() {
    let signs = [
        "TypeError: x is no function\n    at run (old.c:1:1)",
        "Traceback (most recent call last):\n  File \"lint.py\", line 1",
        "lint: src/b.c: No such file or directory",
        "too many errors, stopping",
        "... and 12 more",
        "Found 5 errors.",
        "old.c:1:1: fatal error: missing.h",
    ];
    for sign in signs {
        let output = format!("{OLD}{sign}\n");
        for scope in SCOPES {
            assert_eq!(printing(scope, &output, &output).review(&[]).exits(1).places(), ["-:0"], "{sign}");
        }
        assert_eq!(with_places_justified(&printing("", &output, &output)).exits(1).places(), ["-:0"], "{sign}");
    }
}

#[test]
#[ignore = "slow"]
fn a_line_that_the_base_lacks_blocks_and_is_shown() {
    let base = format!("Zorp 1.2 says hello\n{OLD}");
    for line in [
        "a.c:(.text+0xd): undefined reference to `g'",
        "the frobnicator is misaligned",
        "Datei nicht lesbar",
        "| b.py | FAILED | no licence |",
        "12 | FATAL: no luck",
        "+ error: boom",
    ] {
        let head = format!("{base}{line}\n");
        let runs = SCOPES.map(|scope| printing(scope, &base, &head).review(&[]));
        for run in runs.into_iter().chain([with_places_justified(&printing("", &base, &head))]) {
            assert_eq!(run.places(), ["-:0"], "{line}");
            assert_contains(&details(&run.exits(1)), line);
        }
    }
    let (once, twice) = (format!("{OLD}error: no licence\n"), format!("{OLD}error: no licence\nerror: no licence\n"));
    printing("scope: new", &once, &once).review(&[]).exits(0);
    printing("scope: new", &once, &twice).review(&[]).exits(1);
}

#[test]
fn a_number_is_news_in_a_line_of_failure() {
    let review = |base: &str, head: &str| {
        printing("scope: new", &format!("{OLD}{base}\n"), &format!("{OLD}{head}\n")).review(&[]).code
    };
    for (base, head) in [
        ("smoke: 5 passed, 0 failed", "smoke: 4 passed, 1 failed"),
        ("plugin exited with code 0", "plugin exited with code 139"),
        ("broken links: 1", "broken links: 9"),
        ("ERROR in migration 0041", "ERROR in migration 0042"),
        ("dead links: 0", "dead links: 2"),
    ] {
        assert_eq!(review(base, head), 1, "{head}");
    }
    for (base, head) in [
        ("smoke: 5 passed, 0 failed in 1.2s", "smoke: 6 passed, 0 failed in 0.9s"),
        ("error: no licence, see notes.txt:3", "error: no licence, see notes.txt:4"),
    ] {
        assert_eq!(review(base, head), 0, "{head}");
    }
}

#[test]
fn an_unknown_tools_banner_progress_and_summary_do_not_block() {
    let output = |files: &str, summary: &str| {
        format!("Zorp 1.2 says hello\n{files}old.c:1: too bad\nbad\n^^^\n  see rule Z1\n{summary}\nLint failed.\n")
    };
    let base = output("== old.c ==\nChecking the spelling of the file old.c\n", "1 problem in 1 file (0.31s)");
    let head = output(
        "Downloading zorp-rules 1.4\n== old.c ==\n== src/a.c ==\nChecking the spelling of the file src/a.c\nsrc/a.c ok\n",
        "1 problem in 2 files (1.2s)",
    );
    for scope in SCOPES {
        printing(scope, &base, &head).review(&[]).exits(0);
    }
    with_places_justified(&printing("", &base, &head)).exits(0);
    assert_eq!(printing("", "", &head).review(&[]).places(), ["old.c:1"]);
}

#[test]
fn a_tool_that_dies_in_silence_shows_it_by_its_status_or_its_missing_summary() {
    for scope in SCOPES {
        let script = "sh -c 'echo old.c:1: bad; grep -q three src/a.c && exit 3; exit 1'";
        assert_contains(&messages(&running(scope, script).review(&[]).exits(1))[0], "status 3, and on the base with 1");
        let killed = running(scope, "sh -c 'echo old.c:1: bad; exit 137'").review(&[]).exits(1);
        assert_contains(&messages(&killed)[0], "crashed");
    }
    let run = printing("scope: new", &format!("{OLD}1 problem\n"), OLD).review(&[]).exits(1);
    assert_contains(&messages(&run)[0], "before its summary");
}

#[test]
fn a_changed_file_that_does_not_parse_counts_wherever_the_tool_noticed() {
    let output = "src/a.c:4: Parsing error: unexpected end\n";
    assert_eq!(printing("scope: added", "", output).review(&[]).exits(1).places(), ["src/a.c:4"]);
}

#[test]
#[ignore = "slow"]
fn the_cause_is_shown_wherever_it_is() {
    let noise = (0..6000).map(|number| format!("error_{number}.c: Error: none in src/m{number}\n")).collect::<String>();
    for (before, after) in [(noise.as_str(), ""), ("", &noise), (&noise, &noise), (&noise.repeat(8), &noise.repeat(8))]
    {
        let output = format!("{before}FAILED: the till is offline\n  expected 42\n{after}");
        let shown = details(&printing("", "", &output).review(&[]).exits(1));
        assert_contains(&shown, "FAILED: the till is offline\n  expected 42");
    }
}

#[test]
fn a_failure_that_goes_on_is_not_called_fixed() {
    let project = printing("", "", "no luck\n");
    let statuses = || {
        let ledger = project.commit(&[]).review(&[]).json();
        let findings = ledger["findings"].as_array().unwrap().iter();
        findings.map(|finding| format!("{} {}", finding["id"], finding["status"]).replace('"', "")).collect::<Vec<_>>()
    };
    assert_eq!([statuses(), statuses()], [["F1 open"], ["F1 open"]]);
    // A justification is for one head.
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
    assert_eq!(statuses(), ["F2 open"]);
    project.write("printed", OLD);
    assert_eq!(statuses(), ["F3 open", "F1 fixed", "F2 fixed"]);
    // A crash says nothing of what was listed before.
    project.write("printed", "Segmentation fault\n");
    assert_eq!(statuses(), ["F4 open"]);
}

#[test]
#[ignore = "slow"]
fn output_of_a_hundred_megabytes_is_read_in_bounded_memory() {
    let script = "yes 'old.c:1: error: the same again' | head -c 100000000; echo 'FATAL: the last word'; exit 1";
    let project = running("", script);
    let capped = "ulimit -d 400000 && exec \"$0\" review --format json";
    let run = Run::of(
        cleared("sh")
            .args(["-c", capped, env!("CARGO_BIN_EXE_tiercel")])
            .current_dir(&project.root)
            .env("HOME", &project.home),
    );
    assert_contains(&with_text(&run.exits(1)), "FATAL: the last word");
}

fn with_text(run: &Run) -> String {
    messages(run).concat() + &details(run)
}
