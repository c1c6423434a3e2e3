//! A glob that holds no file.

use super::*;

#[test]
fn one_mistyped_glob_among_several_gets_a_warning_and_one_for_files_to_come_gets_none() {
    let rule = "### Pattern\n```ast-grep\nlanguage: ts\nrule: { pattern: f() }\nfiles: [src/**, lbi/**]\n```";
    let cases = [
        (
            "## a\npaths: src/**, lbi/**",
            ":2: the glob `lbi/**` names `lbi/`, which matches no file; did you mean `lib`?",
        ),
        (
            "---\npaths:\n  - src/**\n  - server/api/**\n---\n## b",
            ":4: the glob `server/api/**` names `server/api/`, which matches no file; mend",
        ),
        ("## c\npaths: {src,lbi}/**/*.ts", ":2: the glob `{src,lbi}/**/*.ts` names `lbi/`"),
        ("## d\npaths: *.ts, *.pyy", "did you mean `*.py`?"),
        ("## e\npaths: *.ts, Dockerfle", "did you mean `Dockerfile`?"),
        ("## f\npaths: *.ts, **/modles/*.py", "did you mean `models`?"),
        (&format!("## g\n{rule}"), ":6: the glob `lbi/**`"),
        ("## licence\npaths: app/**\nfiles: added\n### Require\n```regex\nSPDX\n```", "(app/**) match no file"),
        ("## no-new-scripts\npaths: app/**\nfiles: added\nmax-files: 0", ""),
        ("## h\npaths: src/**/*.{ts,tsx}, *.pyi, **/model/**, pyproject.toml, !gen/**", ""),
    ];
    let project = Project::with(&[("src/a.ts", ""), ("lib/models/a.py", ""), ("Dockerfile", ""), ("x/a", "")]);
    let file = |index| format!(".claude/checks/{index}.md");
    cases
        .iter()
        .enumerate()
        .for_each(|(index, (text, _))| _ = project.write(file(index), format!("{text}\nBe kind.\n")));
    let warnings = project.review(&[]).warnings();
    for (index, (text, part)) in cases.iter().enumerate() {
        let own: Vec<_> = warnings.lines().filter(|warning| warning.starts_with(&file(index))).collect();
        assert_eq!(own.len(), usize::from(!part.is_empty()), "{text}: {warnings}");
        assert_contains(&own.concat(), part);
    }
}

#[test]
fn a_move_that_leaves_a_checks_paths_empty_gets_a_warning() {
    let rules =
        pattern("one", "paths: src/**", "regex", "TODO") + &pattern("two", "paths: docs/**, src/**", "regex", "TODO");
    let project = Project::with(&[(GATE_FILE, &rules), ("src/a", &filler("a", 9)), ("docs/a", "")]);
    project.git(&["mv", "src", "lib"]);
    let warnings = project.write("lib/b", "TODO\n").review(&[]).warnings();
    assert_contains(&warnings, "`checks#one` (src/**) match no file in the repository, since `src/a` is now `lib/a`");
    assert_contains(&warnings, "the glob `src/**` names `src/`");
    assert_eq!(project.write(GATE_FILE, rules.replace("src/", "lib/")).review(&[]).exits(1).warnings(), "");
}
