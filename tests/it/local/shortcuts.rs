//! The quick ways to match and to diff find what the plain ways do.

use std::collections::BTreeSet;

use ast_grep_config::{GlobalRules, from_yaml_string};
use ast_grep_language::{LanguageExt, SupportLang};

use crate::support::*;

const RULES: [&str; 14] = [
    "{ pattern: 'run($$$)' }",
    "{ pattern: 'os.run($A)' }",
    "{ pattern: '$A == null' }",
    "{ pattern: 'call($$$, last)' }",
    "{ pattern: 'run(\"text\", 1)' }",
    "{ pattern: { context: 'other(a)', strictness: signature } }",
    "{ pattern: { context: 'absent(last)', selector: arguments } }",
    "{ any: [pattern: 'absent()', pattern: 'os.$A'] }",
    "{ any: [pattern: 'absent()', kind: number] }",
    "{ all: [kind: call_expression, has: { pattern: last, stopBy: end }] }",
    "{ kind: call_expression, not: { has: { pattern: absent, stopBy: end } } }",
    "{ kind: identifier, regex: '(?i)^RUN|absent' }",
    "{ kind: identifier, regex: '(absent)?st$' }",
    "{ kind: number, inside: { pattern: 'call($$$)', stopBy: end } }",
];

fn statement(random: &mut fastrand::Rng) -> String {
    let callee = ["run", "rerun", "run_", "os.run", "os\n.run", "call", "$run", "runrun"][random.usize(..8)];
    let argument =
        |_| ["last", "\"text\"", "1", "a == null", "run(\n2)", "/* run */ b", "`\n${run()}`"][random.usize(..7)];
    let arguments: Vec<_> = (0..2).map(argument).collect();
    format!("{callee}({});\n", arguments[..random.usize(..3)].join(",\n"))
}

#[test]
fn no_match_is_lost_to_a_skipped_parse_or_a_skipped_node() {
    let rules = RULES.map(|rule| format!("id: a\nlanguage: js\nrule: {rule}"));
    let checks: String =
        rules.iter().enumerate().map(|(index, rule)| pattern(&format!("r{index}"), "", "ast-grep", rule)).collect();
    let mut random = fastrand::Rng::with_seed(9);
    let texts: Vec<String> =
        (0..300).map(|_| (0..random.usize(1..4)).map(|_| statement(&mut random)).collect()).collect();
    let project = Project::with(&[(GATE_FILE, &checks)]);
    for (index, text) in texts.iter().enumerate() {
        project.write(format!("{index}.js"), text);
    }
    project.commit(&[]);

    let mut expected = BTreeSet::new();
    let compiled = rules.map(|rule| from_yaml_string::<SupportLang>(&rule, &GlobalRules::default()).unwrap().remove(0));
    for (index, text) in texts.iter().enumerate() {
        let mut lines: Vec<_> = text.lines().map(|line| format!("{line}\n")).collect();
        let changed = random.usize(..lines.len());
        lines[changed].insert(0, ' ');
        project.write(format!("{index}.js"), lines.concat());
        let tree = SupportLang::JavaScript.ast_grep(lines.concat());
        for (number, rule) in compiled.iter().enumerate() {
            let spans = tree
                .root()
                .find_all(&rule.matcher)
                .map(|found| (found.start_pos().line(), found.end_pos().line()))
                .collect::<Vec<_>>();
            let touched = spans.into_iter().filter(|(start, end)| (*start..=*end).contains(&changed));
            expected.extend(touched.map(|(start, _)| format!("checks#r{number} {index}.js:{}", start + 1)));
        }
    }
    let run = project.review(&["--base", "HEAD", "--no-write"]).exits(1);
    let checks = run.findings("open").into_iter().map(|finding| finding["check"].as_str().unwrap().to_owned());
    assert_eq!(
        checks.zip(run.places()).map(|(check, place)| format!("{check} {place}")).collect::<BTreeSet<_>>(),
        expected
    );
    assert!(
        (0..RULES.len()).all(|number| expected.iter().any(|found| found.starts_with(&format!("checks#r{number} "))))
    );
}

#[test]
fn two_commits_differ_in_the_files_that_git_names() {
    let (project, mut random) = (Project::with(&[("keep", "")]), fastrand::Rng::with_seed(4));
    for round in 0..12 {
        for step in 0..6 {
            let parts: Vec<_> = (0..random.usize(1..4)).map(|_| ["a", "a.b", "c"][random.usize(..3)]).collect();
            // Whatever is in the way goes, so that files and folders take each other's places.
            (1..=parts.len()).for_each(|depth| _ = std::fs::remove_file(project.root.join(parts[..depth].join("/"))));
            let path = parts.join("/");
            let _ = std::fs::remove_dir_all(project.root.join(&path));
            match random.u8(..4) {
                0 => {}
                1 => _ = project.symlink(&path, noise(round * 6 + step, 9)),
                _ => _ = project.write(&path, noise(round * 6 + step, 9)),
            }
        }
        let result = project.commit(&[]).review(&["--base", "HEAD~", "--head", "HEAD", "--no-write"]).exits(0).json();
        let paths: Vec<_> =
            result["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect();
        assert_eq!(paths.join("\n"), project.git(&["diff", "--name-only", "HEAD~", "HEAD"]));
    }
}

#[test]
fn a_file_whose_text_is_read_again_has_the_findings_of_one_that_is_held() {
    let text = |index: usize| format!("{index}\nTODO\nTODO // tiercel-ignore: no-todo known\n");
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    for index in 0..1010 {
        project.write(format!("{index:04}"), text(index));
    }
    // What is not in git yet is always held.
    let held = project.review(&["--no-write"]).exits(1).json();
    let read_again = project.commit(&[]).review(&["--no-write"]).exits(1).json();
    assert_eq!(held["findings"].as_array().unwrap().len(), 2020);
    assert!(held["findings"] == read_again["findings"]);
}

#[test]
fn the_start_of_a_large_blob_tells_text_from_binary_with_git_and_without() {
    let large = |line: &str| line.repeat((17 << 20) / line.len());
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a.bin", large("\0\x01\x02\x03"));
    let (review, untracked) = (["--head", "HEAD", "--no-write"], project.review(&[]).exits(0).json());
    assert_eq!(project.commit(&[]).review(&[]).exits(0).json()["files"], untracked["files"]);
    project.commit(&[("b.txt", &large("some text\n"))]);
    for variables in [&[][..], &[("PATH", "")]] {
        let outcome = project.review_with(variables, &review).exits(2).outcome("checks#no-todo");
        assert_contains(&outcome, "`b.txt` is larger than 10 MB");
        assert_lacks(&outcome, "more reason");
    }
}

#[test]
fn edited_files_that_keep_their_names_are_renames_however_many_move() {
    let text = |index: usize| filler(&index.to_string(), 9) + "TODO\n";
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    (0..1001).for_each(|index| _ = project.write(format!("old/{index}/index.js"), text(index)));
    project.commit(&[]).git(&["mv", "old", "new"]);
    (0..1001).for_each(|index| _ = project.write(format!("new/{index}/index.js"), text(index) + "more\n"));
    let result = project.commit(&[]).review(&["--base", "HEAD~", "--no-write"]).exits(0).json();
    let renamed = result["files"].as_array().unwrap().iter().filter(|file| file["status"] == "renamed");
    assert_eq!(renamed.count(), 1001);
}

#[test]
fn a_fix_in_a_long_list_is_judged_as_in_a_short_one() {
    let check = pattern("twice", "", "ast-grep js", "twice($A)") + "### Fix\n```js\n$A * 2\n```\n";
    for others in [1, 100, 3000] {
        let items = "  { a: [1, 2] },\n".repeat(others);
        let code = format!("f([\n{items}  twice(a),\n  twice(b + c),\n  g(1, -twice(d) ** 2),\n{items}]);\n");
        let diff = Project::with(&[(GATE_FILE, &check)]).write("a.js", code).tiercel(&["review", "--diff"]);
        assert_contains(&diff.stdout, "+  a * 2,\n");
        assert_lacks(&diff.stdout, "b + c * 2");
        assert_lacks(&diff.stdout, "-d * 2 ** 2");
    }
}

#[test]
fn a_fix_that_runs_into_the_next_item_is_refused_in_a_list_of_any_length() {
    // A fix of `old($A)`, some code in which `…` stands for other items, and whether the fix is made.
    let cases = [
        ("yield $A", "[old(a), …]", false),
        ("yield $A", "(old(a), …)", false),
        ("x for x in $A", "g(old(a), …)", false),
        ("**$A", "{…, old(a + b)}", false),
        ("sorted($A)", "[*old(a), …]", true),
        ("sorted($A)", "[…, old(a),  # last\n]", true),
    ];
    for (fix, code, is_made) in cases {
        let check = pattern("old", "", "ast-grep py", "old($A)") + &format!("### Fix\n```py\n{fix}\n```\n");
        let project = Project::with(&[(GATE_FILE, &check)]);
        for others in [2, 200] {
            project.write(
                "a.py",
                format!("def f():\n    v = {}\n", code.replace('…', &["item"; 200][..others].join(", "))),
            );
            assert_eq!(
                project.tiercel(&["review", "--diff"]).stdout.contains("+++"),
                is_made,
                "{fix} in {code}, {others}"
            );
        }
    }
}
