//! What `replay` says became of a finding.

use super::*;

/// The fates of a check's findings on the first commit of these, each of which writes some files or empties them away.
fn fates_after(checks: &str, arguments: &[&str], commits: &[&[(&str, &str)]]) -> String {
    let project = history("", &[]);
    std::fs::remove_file(project.root.join(GATE_FILE)).unwrap();
    for files in commits {
        files.iter().for_each(|(path, text)| _ = project.write(path, text));
        let emptied = files.iter().filter(|(_, text)| text.is_empty());
        emptied.for_each(|(path, _)| std::fs::remove_file(project.root.join(path)).unwrap());
        project.commit(&[]);
    }
    let result = replay(project.write(GATE_FILE, checks), arguments);
    let hits = check(&result, "rule")["hits"].as_array().unwrap();
    let findings = hits.last().unwrap()["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["fate"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn fates(commits: &[&[(&str, &str)]]) -> String {
    fates_after(&pattern("rule", "", "ast-grep js", "console.log($$$)"), &[], commits)
}

const START: &[(&str, &str)] = &[("a.js", "one();\nconsole.log(user);\ntwo();\n")];

#[test]
fn a_line_that_is_removed_or_rewritten_is_fixed() {
    assert_eq!(fates(&[START, &[("a.js", "one();\ntwo();\n")]]), "later-fixed");
    assert_eq!(
        fates(&[
            START,
            &[("a.js", "zero();\none();\nconsole.log(user);\n")],
            &[("a.js", "zero();\none();\nlog(user);\n")]
        ]),
        "later-fixed"
    );
    assert_eq!(fates(&[START, &[("a.js", ""), ("b.js", START[0].1)], &[("b.js", "one();\ntwo();\n")]]), "later-fixed");
    let elsewhere = "one();\ntwo();\nthree();\nif (verbose && !quiet) { console.log(`${count} of ${total}`); }\n";
    assert_eq!(fates(&[START, &[("a.js", elsewhere)]]), "later-fixed");
    assert_eq!(fates(&[START, &[("a.js", "one();\ntwo();\n"), ("b.js", "console.log(total);\n")]]), "later-fixed");
}

#[test]
fn a_line_that_is_shifted_edited_moved_or_ignored_is_still_there() {
    let later: [&[(&str, &str)]; 7] = [
        &[("a.js", "zero();\none();\nconsole.log(user);\ntwo();\n")],
        &[("a.js", "one();\n  console.log(account, 2);\ntwo();\n")],
        &[("a.js", "one();\r\nconsole.log(\r\n  user\r\n);\r\ntwo();\r\n")],
        &[("a.js", "one();\ntwo();\nconsole.log(users);\n")],
        &[("a.js", "one();\nconsole.log(user); // tiercel-ignore: checks#rule this is a CLI\ntwo();\n")],
        &[("a.js", "one();\ntwo();\n"), ("b.js", "other();\n    console.log(user);\n")],
        &[("a.js", ""), ("b.ts", "let a: 1;\nconsole.log(user);\nlet b: 2;\nlet c: 3;\n")],
    ];
    for commit in later {
        assert_eq!(fates(&[START, commit]), "still-there", "{commit:?}");
    }
}

#[test]
fn a_line_that_goes_with_its_file_or_its_function_is_not_called_fixed() {
    assert_eq!(fates(&[START, &[("a.js", "")]]), "deleted");
    let long = format!("keep();\nconsole.log(1);\n{}", filler("//", 12));
    assert_eq!(fates(&[&[("a.js", &long)], &[("a.js", "keep();\n")]]), "deleted");
    let only_findings = "keep();\n".to_owned() + &"console.log(1);\n".repeat(15);
    assert_eq!(fates(&[&[("a.js", &only_findings)], &[("a.js", "keep();\n")]]), ["later-fixed"; 15].join(" "));
}

#[test]
fn of_several_findings_in_one_hunk_only_as_many_stay_as_are_left() {
    let three: &[_] = &[("a.js", "console.log(1);\nconsole.log(2);\nconsole.log(3);\n")];
    assert_eq!(
        fates(&[three, &[("a.js", "log(1);\n  console.log(2);\nlog(3);\n")]]),
        "later-fixed still-there later-fixed"
    );
    let on_one_line: &[_] = &[("a.js", "console.log(1); console.log(2);\n")];
    assert_eq!(fates(&[on_one_line, &[("a.js", "  console.log(1); console.log(2);\n")]]), "still-there still-there");
}

#[test]
fn a_silenced_diagnostic_is_not_fixed_and_a_finding_with_no_line_is_not_followed() {
    let lint = command("rule", "paths: a", "! grep -Hn BAD \"$@\" | grep -v noqa");
    let after = |text| fates_after(&lint, &["--commands"], &[&[("a", "x\nBAD\n")], &[("a", text)]]);
    assert_eq!([after("x\nBAD # noqa\n"), after("x\ngood\n")], ["still-there", "later-fixed"]);
    let unread = fates_after(&lint, &["--commands", "HEAD~1"], &[&[("a", "x\nBAD\n")], &[("a", "x\nBAD 2\n")]]);
    assert_eq!(unread, "not-followed");
    assert_eq!(
        fates_after("## rule\npaths: a\nwith: LOG\n", &[], &[&[("a", "a\n")], &[("LOG", "a\n")]]),
        "not-followed"
    );
}

#[test]
fn a_finding_about_removed_lines_neither_shows_nor_follows_the_line_after_them() {
    let reply = r#"{"findings": [{"check": "checks#judged", "path": "a", "line": 2, "quote": "guard();", "message": "Gone."}]}"#;
    let model = ModelServer::replying(|prompt| if prompt.contains("guard();") { reply.into() } else { verdict(&[]) });
    let checks = pattern("rule", "on: removed", "regex", "guard") + "## judged\npaths: a\n\nKeep each guard.\n";
    let project = history(&checks, &["first();\nguard();\nnext();\n", "first();\nnext();\n", "first();\nother();\n"]);
    let result = json_of(&project, &model.variables(), &["replay", "--last", "2"]).exits(0).json();
    for slug in ["rule", "judged"] {
        let finding = &check(&result, slug)["hits"][0]["findings"][0];
        assert_eq!(format!("{} {} {}", finding["line"], finding["code"], finding["fate"]), r#"2 null "not-followed""#);
    }
}
