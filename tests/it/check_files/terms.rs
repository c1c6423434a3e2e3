//! An order is carried out on its own terms, or a warning names what is left undone.

use super::*;

#[test]
fn a_command_that_has_to_find_nothing_fails_when_it_finds_something() {
    let orders = [
        "`gofmt -l .` must be clean.",
        "`gofmt -l .` must print nothing.",
        "`gofmt -l .` must pass.",
        "These must be clean:\n- `gofmt -l .`",
        "The output of `sh list.sh` must be empty.",
        "`find src -name '*.orig'` must find nothing.",
        "`true && git status --porcelain src` must be clean.",
        "`grep -rn TODO src` must be clean.",
        "`grep -rn 'TODO|x' -E src | sort` must report no problems.",
        "`git grep --untracked TODO src` should return no matches.",
        "`! grep -rn TODO src` must be clean.",
        "`grep -rn TODO src | wc -l` must return 0.",
        "`find src -name '*.orig' | wc -l` must be clean.",
        "`sh clean.sh` must pass in `src/`.",
    ];
    let rules: String = orders.iter().enumerate().map(|(index, order)| format!("## c{index}\n{order}\n")).collect();
    let project = Project::with(&[
        (GATE_FILE, &(rules + "## `gofmt -l .` must be clean\n")),
        ("list.sh", "find src -name '*.orig'"),
        ("clean.sh", "true"),
        ("src/clean.sh", "test ! -f a.orig"),
    ]);
    let path = project.install("gofmt", "find src -name '*.orig'");
    for (file, wanted) in [("a", "pass"), ("src/a.orig", "fail")] {
        let run = project.write(file, "TODO\n").review_with(&[("PATH", &path)], &[]);
        let ids = project.check_ids();
        let wrong: Vec<_> = ids.iter().map(|id| (id, run.outcome(id))).filter(|(_, got)| got != wanted).collect();
        assert_eq!((ids.len(), wrong, run.warnings()), (orders.len() + 1, vec![], String::new()));
    }
}

#[test]
fn a_script_that_passes_whatever_it_finds_gets_a_remedy_that_works() {
    let bodies = [
        "### Run\n```sh\ngofmt -l .\n```",
        "### Run\n```sh\ngrep -rn TODO src\n```",
        "### Run\n```sh\ngrep -rn TODO src | grep -v test\n```",
        "### Run\n```sh\ngrep -rn TODO src | head\n```",
        "### Run\n```sh\ngrep -rn TODO src | wc -l\n```",
        "### Run\n```sh\nfind src -type f | xargs grep -n TODO\n```",
        "Run `gofmt -l .` and check that it lists no file.",
    ];
    let project = Project::with(&[("src/a", "")]);
    let path = project.install("gofmt", "grep -rl TODO src || true");
    let remedy = |(index, read): (usize, &Read)| {
        let mut codes = read.warnings[0].1.split('`').skip(1).step_by(2);
        command(&format!("c{index}"), "", codes.find(|code| code.starts_with('!') || code.contains("exit")).unwrap())
    };
    project.write(GATE_FILE, read(bodies).iter().enumerate().map(remedy).collect::<String>());
    for (text, wanted) in [("done\n", "pass"), ("TODO\n", "fail")] {
        let run = project.write("src/a", text).review_with(&[("PATH", &path)], &[]);
        assert_eq!([0, 1, 2, 3, 4, 5, 6].map(|index| run.outcome(&format!("checks#c{index}"))), [wanted; 7]);
        assert_eq!(run.warnings(), "");
    }
}

#[test]
fn a_qualifier_is_used_or_named() {
    assert_read(&[
        ("Run `npm test` in `web/`.", "", "", &[1]),
        ("Run `npm run build` in `web/`.", "", "", &[1]),
        ("`npm test` must pass (run it in web).", "npm test", "", &[1]),
        ("`npm test` must pass — coverage at least 80%.", "npm test", "", &[1]),
        ("On Windows, `npm test` must pass.", "npm test", "", &[1]),
        ("`npm test` must pass for all modified files.", "npm test", "", &[]),
        ("`npm test` must pass with exit code 0.", "npm test", "", &[]),
        ("`cargo fmt` must be clean.", "cargo fmt", "", &[1]),
        ("`black --diff .` must be clean.", "black --diff .", "", &[1]),
        ("`cargo fmt --check` must be clean.", "cargo fmt --check", "", &[]),
        ("`grep -c TODO a` must return 0.", "! grep -c TODO a", "", &[]),
        ("`npm test` must pass in `web/`.", "cd web && npm test", "", &[]),
        (
            "`npm test` and `npm run lint` must pass in the `web` folder.",
            "cd web && npm test\ncd web && npm run lint",
            "",
            &[],
        ),
        ("dir: web\n`npm test` must pass in `web/`.", "npm test", "", &[]),
        ("`npm test` must pass in `web`.", "npm test", "", &[1]),
        ("In the web directory, `npm test` must pass.", "npm test", "", &[1]),
        ("`npm test` must pass. Run it from `web/`.", "npm test", "", &[1]),
        ("`cargo clippy` must pass with no warnings.", "cargo clippy", "", &[1]),
        ("`cargo clippy` must report no errors or warnings.", "cargo clippy", "", &[1]),
        ("Run `cargo clippy` and make sure it passes without warnings.", "cargo clippy", "", &[1]),
        ("These must pass with no warnings:\n- `cargo clippy`", "cargo clippy", "", &[1]),
        ("`cargo clippy` must pass with `-D warnings`.", "cargo clippy", "", &[1]),
        ("`pytest` must pass for every supported Python.", "pytest", "", &[1]),
        ("`pytest` must pass with 90% coverage.", "pytest", "", &[1]),
        ("`cargo clippy -- -D warnings` must pass with no warnings.", "cargo clippy -- -D warnings", "", &[]),
        (
            "`cargo clippy` must pass with no warnings.\n### Run\n```sh\ncargo clippy -q\n```",
            "cargo clippy -q",
            "",
            &[],
        ),
        ("`npm test` must pass on `main`, before every merge.", "npm test", "", &[]),
        ("`npm test` must pass in CI without errors.", "npm test", "", &[]),
        ("`grep -q MIT LICENSE` must succeed.", "grep -q MIT LICENSE", "", &[]),
        ("`errors` must be empty, and `log` must print nothing.", "", "", &[]),
    ]);
}

#[test]
fn a_second_order_or_rule_is_used_or_named() {
    assert_read(&[
        ("`make a` must pass. Same for `make b`.", "make a\nmake b", "", &[]),
        ("`make a` must pass. Lint too: `make b`.", "make a\nmake b", "", &[]),
        ("`make a` must pass. `b` as well.", "make a\nb", "", &[]),
        ("`make a` must pass. Then there is `make b`.", "make a", "", &[1]),
        ("`make a` must pass.\n\nSame for `make b`.", "make a", "", &[3]),
        ("`make a` must pass. **npm run lint** must pass.", "make a", "", &[1]),
        ("`make a` must pass and **npm run lint** must pass.", "make a", "", &[1]),
        ("`make a` must pass. Public functions must have `///` comments.", "make a", "", &[1]),
        ("`make a` must pass. Same for **npm run lint**.", "make a", "", &[1]),
        ("`make a` must pass. Functions are at most 50 lines.", "make a", "", &[1]),
        ("`make a` must pass. Keep names short.", "make a", "", &[1]),
        ("`make a` must pass. It calls `ruff`. To fix it, run `make fix`.", "make a", "", &[]),
        ("Code must be formatted. `make a` must pass. Reviews go faster so.", "make a", "", &[]),
    ]);
    for (introduction, count) in
        [("- Never log a password.\n- No tabs.", 1), ("- Owned by the web team\n- Gate checks must pass", 0)]
    {
        let project = Project::with(&[(GATE_FILE, &format!("# Rules\n{introduction}\n{NO_TODO}"))]);
        assert_eq!(project.review(&[]).warnings().matches("team.gate.md:2: this rule is in no check").count(), count);
    }
}

#[test]
fn what_is_optional_or_has_a_gap_is_not_run() {
    assert_read(&[
        ("Optionally, run `make a` and verify it passes.", "", "", &[1]),
        ("These must pass:\n- `make a`\n- `make b` (optional)", "make a", "", &[3]),
        ("Run `pytest <changed files>`.", "", "", &[1]),
        ("`eslint path/to/file` must pass.", "", "", &[1]),
        ("`go test ./...` and `sort -c <a >b` must pass.", "go test ./...\nsort -c <a >b", "", &[]),
    ]);
}
