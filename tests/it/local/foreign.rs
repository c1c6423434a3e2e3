//! Other tools' rules.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

const ALL: &str = "review-md,claude-rules,cursor,copilot,coderabbit,ast-grep";

fn listed(project: &Project) -> Vec<Value> {
    let listed = project.tiercel(&["list", "--format", "json", "--import", ALL]).exits(0).json();
    listed["checks"].as_array().unwrap().iter().filter(|check| check["source"] != "built in").cloned().collect()
}

/// The checks that a change to `path` brings to a model.
fn applied(project: &Project, path: &str) -> Vec<String> {
    let run = project.write(path, "one\n").review(&["--import", ALL]).exits(0).json();
    std::fs::remove_file(project.root.join(path)).unwrap();
    let asked =
        run["checks"].as_array().unwrap().iter().filter(|check| check["reason"].as_str().unwrap().contains("model"));
    let mut ids: Vec<_> = asked.map(|check| check["id"].as_str().unwrap().to_owned()).collect();
    ids.sort();
    ids
}

#[test]
fn each_format_keeps_its_own_scoping() {
    let project = Project::with(&[
        (".agents/checks/a.md", "---\nname: Kind\n---\nOuter.\n"),
        ("web/.agents/checks/b.md", "---\nname: kind\nglobs: \"*.ts\"\n---\nNearer.\n"),
        ("web/.cursor/BUGBOT.md", "Look.\n"),
        (".claude/rules/deep/top.md", "---\npaths:\n  - \"*.{ts,tsx}\"\n---\nTop only.\n"),
        (".cursor/rules/any.mdc", "---\ndescription:\nglobs: *.tsx,*.ts\nalwaysApply: false\n---\nAnywhere.\n"),
        (".cursor/rules/manual.mdc", "---\nglobs:\n---\nOnly by name.\n"),
        (".github/instructions/web.instructions.md", "---\napplyTo: 'web/**,docs/**'\n---\nWeb.\n"),
        (".github/instructions/no.instructions.md", "---\napplyTo: '**'\nexcludeAgent: \"code-review\"\n---\nNo.\n"),
        (
            ".coderabbit.yaml",
            "reviews:\n  path_filters: ['!web/**']\n  path_instructions:\n    - { path: '**/*.ts', instructions: Types. }\n",
        ),
    ]);
    assert_eq!(applied(&project, "a.ts"), ["agents#kind", "claude-rules#top", "coderabbit#ts", "cursor#any"]);
    assert_eq!(
        applied(&project, "web/src/a.ts"),
        ["copilot#web", "cursor#any", "web/agents#kind", "web/bugbot#bugbot"]
    );
    assert_eq!(
        project.check_ids(),
        ["agents#kind", "web/agents#kind", "web/bugbot#bugbot"],
        "the others are read on request"
    );
}

#[test]
fn foreign_prose_is_one_check_that_is_never_run_and_blocks_only_where_configured() {
    let rule = "---\nseverity-default: critical\n---\n`touch ran` must pass.\n## What not to flag\n### Run\n```sh\ntouch ran\n```\n";
    let project =
        Project::with(&[(".agents/checks/a.md", rule), (".continue/checks/b.md", "---\nname: never closed\n")]);
    let run = project.write("a", "one\n").review(&[]).exits(0);
    assert_contains(&run.warnings(), "the front matter is never closed");
    assert_eq!((project.check_ids(), project.root.join("ran").exists()), (vec!["agents#a".into()], false));
    project
        .write(".continue/checks/b.md", "Fine.\n")
        .write("CLAUDE.md", "---\nchecks:\n  agents: { tier: { critical: gate } }\n---\n");
    assert_contains(&project.review(&[]).exits(2).outcome("agents#a"), "error");
    project
        .write("CLAUDE.md", "---\ntiercel: { import: [cursr] }\n---\n")
        .review(&[])
        .refuses(&["CLAUDE.md:2", "`cursor`"]);
}

#[test]
fn an_ast_grep_project_keeps_its_utilities_globs_severities_and_comments() {
    let project = Project::with(&[
        ("CLAUDE.md", "---\ntiercel: { import: ast-grep }\n---\n"),
        ("sgconfig.yml", "ruleDirs: [rules/]\nutilDirs: [utils]\nlanguageGlobs: { js: ['*.es'] }\n"),
        ("utils/call.yml", "id: evil\nlanguage: js\nrule: { pattern: eval($A) }\n"),
        (
            "rules/a.yml",
            "id: no-eval\nlanguage: js\nseverity: error\nmessage: Runs $A\nvendor-key: 1\nutils: { 'old(name)': { matches: evil } }\nrule: { matches: 'old(name)' }\nfiles: ['src/*']\nignores: ['*.gen.js']\n---\nid: muted\nlanguage: js\nseverity: off\nrule: { kind: identifier }\n",
        ),
    ]);
    for path in ["src/deep/a.js", "src/b.es", "src/c.gen.js", "d.js"] {
        project.write(path, "eval(x);\neval(y); // ast-grep-ignore: no-eval\n");
    }
    assert_eq!(project.review(&[]).exits(1).places(), ["src/b.es:1", "src/deep/a.js:1"]);
}

fn copy(from: &Path, path: &Path, project: &Project, files: &mut Vec<String>) {
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let path = path.join(entry.file_name().to_str().unwrap().replace("_claude", ".claude"));
        if entry.path().is_dir() {
            copy(&entry.path(), &path, project, files);
        } else {
            project.write(&path, std::fs::read(entry.path()).unwrap());
            files.push(path.display().to_string());
        }
    }
}

#[test]
#[ignore = "needs RULES_CORPUS, a folder of projects' rule files"]
fn every_file_of_a_corpus_loads_whole() {
    let projects =
        std::fs::read_dir(std::env::var("RULES_CORPUS").unwrap()).unwrap().map(|entry| entry.unwrap().path());
    for folder in projects.filter(|path| path.is_dir()) {
        let (project, mut files) = (Project::empty(), Vec::new());
        copy(&folder, Path::new(""), &project, &mut files);
        let checks = listed(&project);
        for file in files.iter().filter(|file| !["LICENSE", "NOTICE", "sgconfig.yml"].contains(&file.as_str())) {
            let own: Vec<_> = checks
                .iter()
                .filter(|check| check["source"].as_str().unwrap().starts_with(&format!("{file}:")))
                .collect();
            own.iter().for_each(|check| {
                println!("{file} {} {} {} {}", check["id"], check["tier"], check["paths"], check["reason"])
            });
            assert!(!own.is_empty(), "{file} of {folder:?}");
            if file.contains(".md") {
                let text = project.read(file);
                let body = text.strip_prefix("---\n").map_or(text.as_str(), |rest| rest.split_once("\n---").unwrap().1);
                assert_eq!((own.len(), &own[0]["kind"], &own[0]["text"]), (1, &"judgment".into(), &body.trim().into()));
            }
        }
    }
}
