//! Each command of a check runs and counts, and a script keeps its meaning.

use super::*;

/// Two linters. The first has an old error.
const LINTERS: [(&str, &str); 2] = [("first", "! grep -Hn bad old.c"), ("second", "! grep -Hn three src/a.c")];

#[test]
#[ignore = "slow"]
fn an_old_error_does_not_keep_the_next_command_from_running() {
    let scripts = [
        "sh first\nsh second",
        "sh first && sh second",
        "sh first; sh second",
        "sh first || exit 1\nsh second",
        "sh first 2>&1 | tee ../log\nsh second",
        "for linter in first second; do sh $linter; done",
        "printf 'first\\nsecond\\n' | while read -r linter; do sh \"$linter\"; done",
        "main() { sh first; sh second; }\nmain",
        "run() { echo \"Running $2\"; \"$@\"; }\nrun sh first\nrun sh second",
        "die() { echo \"$1\" >&2; exit 1; }\nsh first || die 'Lint failed'\nsh second",
        "rc=0\nsh first || rc=1\nsh second || rc=$?\nexit $rc",
        "set +e\nsh first\na=$?\nsh second\nb=$?\nexit $((a + b > 0))",
        "for linter in first second; do\n  if ! sh $linter; then failed=1; fi\ndone\n[ -z \"$failed\" ] || exit 1",
        "set +e\nsh first\nrc=$?\nif [ $rc -ne 0 ]; then exit $rc; fi\nsh second",
        "(cd . && sh first)\nif true; then\n  sh second\nfi",
        "sh - <<'END'\n. ./first\nEND\nsh second",
        "out=$(sh first) || { echo \"$out\"; exit 1; }\nsh second",
    ];
    let prose = "## x\nscope: new\n\n`sh first` and `sh second` must pass.\n".to_owned();
    for rules in scripts.map(|script| command("x", "scope: new", script)).into_iter().chain([prose]) {
        let project = project(&rules, &LINTERS);
        assert_eq!(project.review(&[]).exits(1).places(), ["src/a.c:3"], "{rules}");
        let clean = project.write("src/a.c", "1\n2\n3\n4\n").review(&[]);
        assert_eq!((clean.code, clean.warnings()), (0, String::new()), "{rules}\n{}", clean.stdout);
    }
}

#[test]
fn any_other_failure_ends_the_script_and_what_did_not_run_blocks_by_itself() {
    let project = project(&command("x", "", "sh -c 'echo no luck; exit 3'\ntouch ../ran\nsh second"), &LINTERS);
    let run = project.review(&[]).exits(1);
    let failed = "`sh -c 'echo no luck; exit 3'`";
    assert_eq!(
        messages(&run),
        [format!("{failed} exited with status 3"), format!("`sh second` did not run, since {failed} failed")]
    );
    assert!(!project.beside("ran").exists());
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
    project.review(&[]).exits(1);
}

#[test]
fn commands_that_cannot_be_watched_are_never_taken_to_have_run() {
    for script in [
        "main() { sh first; sh second; }\nmain | cat",
        "{ sh first; sh second; } | cat",
        "exec 5>&1\nsh first\nsh second",
    ] {
        let run = project(&command("x", "scope: new", script), &LINTERS).review(&[]).exits(1);
        assert_contains(&messages(&run).concat(), "may have ended before all of its commands ran");
    }
}

#[test]
#[ignore = "slow"]
fn a_failure_that_is_noted_for_later_counts_by_itself() {
    let scripts = [
        "sh first || rc=1\n! grep -q three src/a.c || rc=1\nexit $rc",
        "set +e\nsh first; a=$?\nsh -c '! grep -q three src/a.c'; b=$?\n[ $a = 0 ] && [ $b = 0 ]",
        "sh first || fail=1\nif grep -q three src/a.c; then fail=1; fi\nexit $fail",
        "sh first || exit 1\n[ \"$(wc -l <src/a.c)\" = 3 ] || { echo 'it has grown'; exit 1; }",
        "if ! sh first; then exit 1; fi\ntest -f missing",
        "set +e\nsh first; s=$?\ntest -f missing\nexit $((s + $?))",
        "cp first build.sh\nsh build.sh\n./second",
        "if sh first; then sh second; else exit 1; fi",
        "sh first || rc=1\n[ -n \"$rc\" ] || sh second\nexit $rc",
        "for linter in first second; do sh $linter || { rc=1; break; }; done\nexit $rc",
        "sh -e <<'END'\nsh first\nsh second\nEND",
        "sh -c 'sh first && sh second'",
        ". ./both",
        "sh first | head -n 1",
    ];
    for script in scripts {
        let files = [LINTERS[0], LINTERS[1], ("both", "sh first\nsh second")];
        assert_eq!(project(&command("x", "scope: new", script), &files).review(&[]).places(), ["-:0"], "{script}");
        assert_eq!(with_places_justified(&project(&command("x", "", script), &files)).code, 1, "{script}");
    }
}

#[test]
fn each_command_in_prose_counts_by_itself() {
    let rules = "## x\n`sh -c 'exit 4' && true` and `touch ../other` and `sh -c 'exit 5'` must pass.\n";
    let project = project(rules, &[]);
    assert_eq!(project.review(&[]).exits(1).places(), ["-:0", "-:0"]);
    assert!(project.beside("other").exists());
    for prose in [
        "`true` must pass. `false` must pass too.",
        "`true` must pass, and so must `false`.",
        "`true` must pass and `false` must pass.",
        "`true` and then `false` must pass.",
    ] {
        assert_eq!(
            messages(&project.write(GATE_FILE, format!("## x\n{prose}\n")).review(&[])),
            ["`false` exited with status 1"]
        );
    }
    project.write(GATE_FILE, "## x\n`cd src` and `test -f a.c` must pass.\n").review(&[]).exits(0);
}

#[test]
fn what_an_earlier_command_printed_does_not_explain_a_later_failure() {
    for last in ["sh -c 'exit 1'", "test -f built"] {
        for scope in SCOPES {
            let run = running(scope, &format!("sh -c 'echo old.c:1: warning: old'\n{last}")).review(&[]).exits(1);
            assert_eq!(messages(&run), [format!("`{last}` exited with status 1")]);
        }
    }
    let run = running("scope: added", "echo old.c:1: old\n! grep -q three src/a.c || exit 1").review(&[]);
    assert_eq!(run.exits(1).places(), ["-:0"]);
}

#[test]
fn a_failure_that_the_shell_would_pass_over_is_caught() {
    let broken = "sh -c 'echo error: it broke >&2; exit 2'";
    let scripts = [
        format!("{broken} && sh -c true\ntrue"),
        format!("lint() {{ {broken} | tee ../log; }}\nlint"),
        format!("set +e\nfalse\nset -e\n{broken} | tee ../log"),
        format!("{broken} | tee ../log\necho \"$(wc -l <../log) lines\"\ngrep -c a ../log || true"),
        "test -f nothing && test -f old.c\ntrue".into(),
        format!("{broken} | tee ../log"),
        format!("cd src && {broken} 2>&1 | sort | tee ../../log\ntrue"),
        format!("test -z \"$({broken})\""),
        format!("if [ -n \"$({broken})\" ]; then exit 1; fi"),
        "sh -c 'exit 1' | cat".into(),
        "cd nowhere && true\ntrue".into(),
        "! grep -q three src/a.c\ntrue".into(),
        "! grep three no-such-file".into(),
        "! no-such-search three".into(),
        "no-such-linter | wc -l".into(),
    ];
    for script in scripts {
        assert_ne!(running("", &script).review(&[]).code, 0, "{script}");
    }
}

#[test]
fn one_that_may_be_meant_gets_a_warning_with_its_line() {
    let scripts = [
        "sh -c 'exit 1' && echo yes",
        "sh -c 'exit 1' | wc -l",
        "echo \"$(sh -c 'exit 1')\"",
        "! sh -c true",
        "sh -c 'echo fatal: no tag >&2; exit 1' && echo tagged",
        "(sh -c 'exit 1'; echo done) || exit 1",
        "out=$(sh -c 'exit 2' | sort)",
        "for name in `sh -c 'exit 1'`; do :; done",
        "if no-such-search a; then exit 1; fi",
        "if [[ -z a ]]; then exit 1; fi",
        "find src -name a.c -exec false {} \\;",
        "sh -c 'exit 1' & wait",
    ];
    for script in scripts {
        let run = running("", &format!("true\n{script}\ntrue")).review(&[]).exits(0);
        assert!(run.warnings().contains(".claude/checks/team.gate.md:6: "), "{script}: {}", run.warnings());
    }
}

#[test]
fn a_bash_fence_runs_under_bash() {
    let rules = |test: &str| format!("## x\n### Run\n```bash\nnames=(a b)\nif [[ {test} ]]; then exit 1; fi\n```\n");
    assert_eq!(project(&rules("${#names[@]} == 3"), &[]).review(&[]).exits(0).warnings(), "");
    project(&rules("${#names[@]} == 2"), &[]).review(&[]).exits(1);
}

/// The shell itself is the oracle.
#[test]
#[ignore = "slow"]
fn a_script_whose_result_was_right_prints_and_ends_as_it_did() {
    let scripts = [
        "[ -f nothing ] && echo found\necho after",
        "grep -q nothing old.c && exit 1\necho after",
        "sh -c 'echo old.c:1: error: hoped for; exit 1' && exit 1\necho after",
        "grep nothing old.c | wc -l\nyes | head -n 1\nseq 200000 | head -n 1",
        "sh -c 'echo a; exit 1' | tee ../log\n! grep -q b ../log",
        "set +e\nfalse\necho $?\nfalse | cat\nexit 0",
        "false || echo \"was $?\"\n! true && echo no || echo \"was $?\"",
        "command -v nothing >/dev/null && nothing\necho after",
        "cd src && ls 2>&1 | tee ../../log\nls",
        "set -- a 'b c'\nshift\nfor word; do echo \"$word\"; done\necho $#",
        "trap 'echo bye' EXIT\nname=$(echo a)\nexport OTHER=\"$(echo \"$name\" | tr a b)\"\nsh -c 'echo $OTHER'",
        "cat <<END >../text\nline $(echo one)\nEND\ncat ../text # said\ncat <<-'END' | tr a b\n\ta\n\tEND",
        "f() { echo in; return 3; }\nif f; then echo yes; elif false; then :; else echo no; fi\nf || true",
        "case a in b) echo b ;; a | c) echo a; echo again ;; *) exit 1 ;; esac",
        "n=0\nwhile [ $n -lt 2 ]; do n=$((n + 1)); done\necho $n\nuntil true; do :; done",
        "read -r line || echo no input\ncat",
        "(cd src; ls) >../list\n{ echo a; echo b; } | sort -r\ncat ../list",
        "sleep 0 &\nwait $!\necho \\\n  continued &&\n  echo more |\n  cat",
        "set -u\n! grep -q nothing old.c\necho after\n! grep nothing old.c",
        "for file in old.c src/a.c; do [ $file = old.c ] && continue; echo $file; done",
        "git rev-parse -q --verify nothing && git log\necho after",
        "f() { echo \"$1\"; return 0; }\ng() { f a; f b; }\ng\nf c",
        "rc=0\ntrue || rc=1\nif [ -d src ]; then echo here; else rc=1; fi\nexit $rc",
        "echo before\n(exit 3)\necho never",
        "f() { false; echo never; }\nf\necho never",
        "echo one | while read -r line; do false; echo never; done\necho never",
        "x=$(false)\necho never",
        "echo a\n[ -f nothing ] && echo never",
        "exec echo last\necho never",
    ];
    let bashisms = [
        "mkdir -p ../made && cd $_\necho in\necho $_",
        "while read -r line; do echo $line; done < <(seq 2 | sort)",
        "true | false | true\necho \"${PIPESTATUS[@]}\"",
        "set -o pipefail\nfalse | cat || echo failed\n((1))\ncat <<<word",
    ];
    for (shell, script) in ["sh", "bash"]
        .iter()
        .flat_map(|shell| scripts.map(|script| (shell, script)))
        .chain(bashisms.map(|script| (&"bash", script)))
    {
        let project = project(&format!("## x\n### Run\n```{shell}\n{script}\n```\n"), &[]);
        let plain = Run::of(cleared(shell).args(["-ec", script]).current_dir(&project.root));
        let run = project.review(&["--verbose"]);
        let printed: String = run.stderr.split_inclusive('\n').skip(2).collect();
        assert_eq!(
            (run.code, printed, run.warnings()),
            (plain.code.min(1), plain.stdout, String::new()),
            "{shell}: {script}"
        );
    }
}
