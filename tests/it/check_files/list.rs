//! `tiercel list` shows all that a check will do.

use serde_json::json;

use super::*;

const RULES: &str = "## lint\nscope: new\ntimeout: 2m\nunless: label:skip\n`make b` must pass.\n### Run\n```sh\nmake a\n```\n\
    ### Fix\n```sh\nmake fix\n```\n\
    ## todo\nredact: true\n### Pattern\n```regex\nTODO\nFIXME\n```\n### Except\n```regex\nTODO\\(\n```\n### Fix\n```\nDONE\n```\n\
    ### Bad\n```\nTODO\n```\n\
    ## size\nmax-lines: 9\nwith: CHANGELOG.md\nfiles: added\n\
    ## title\non: title\n### Require\n```regex\n^fix\n```\n\
    ## kind\nBe kind.\n\nAlways.\n";

#[test]
fn list_shows_every_command_pattern_fix_and_setting() {
    let project = Project::with(&[(QUALITY_FILE, RULES), ("CLAUDE.md", "---\ntiercel: { exclude: [vendor] }\n---\n")]);
    insta::assert_snapshot!(project.tiercel(&["list"]).exits(0).stdout.split_once("\n\n").unwrap().1, @r"
    Quality (advisory)
      checks#lint   command   .claude/checks/team.md:1
        run: make a
        run: make b
        fix: make fix
        scope: new
        timeout: 120s
        unless: label:skip
      checks#todo   pattern   .claude/checks/team.md:14
        pattern: (regex) TODO
        pattern: (regex) FIXME
        except: (regex) TODO\(
        fix: DONE
        redact: true
        examples: 0 correct, 1 incorrect
      checks#size   pattern   .claude/checks/team.md:33
        files: added
        with: CHANGELOG.md
        max-lines: 9
      checks#title  pattern   .claude/checks/team.md:37
        require: (regex) ^fix
        on: title
      checks#kind   judgment  .claude/checks/team.md:43
        judge: Be kind. (3 lines)

    No check sees: vendor
    ");
    let checks = project.checks();
    assert_eq!(
        json!([
            checks[0]["commands"],
            checks[0]["fix_command"],
            checks[1]["patterns"][1],
            checks[2]["settings"]["max_lines"]
        ]),
        json!([
            [{ "text": "make a", "line": 8 }, { "text": "make b", "line": 5 }],
            { "text": "make fix", "line": 12 },
            { "role": "except", "language": "regex", "text": "TODO\\(", "line": 22 },
            9
        ])
    );
}

#[test]
fn list_shows_an_imported_rule_itself() {
    let rule = "id: no-eval\nlanguage: js\nrule: { pattern: eval($A) }\n";
    let project = Project::with(&[("sgconfig.yml", "ruleDirs: [rules]\n"), ("rules/a.yml", rule)]);
    assert_contains(&project.tiercel(&["list", "--import", "ast-grep"]).exits(0).stdout, r#""pattern":"eval($A)""#);
}
