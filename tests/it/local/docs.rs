//! What the README and the manual show has to work.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::*;

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn fences(path: &str, language: &str) -> Vec<String> {
    let text = read(path);
    let events: Vec<_> = Parser::new(&text).collect();
    let content = |pair: &[Event<'_>]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(text)] if **info == *language => {
            Some(text.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(content).collect()
}

#[test]
fn the_demo_shows_findings_without_a_key() {
    let mut demo = cleared(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo.sh"));
    let run = Run::of(demo.arg(env!("CARGO_BIN_EXE_tiercel")).env("HOME", &Project::empty().home)).exits(1);
    assert_contains(&run.stdout, "Blocked by 2 findings, 1 advisory");
    for line in fences("README.md", "text")[0].lines() {
        assert_contains(&run.stdout, line);
    }
}

#[test]
fn the_example_checks_and_configuration_are_read_as_described() {
    let project = Project::with(&[
        (".claude/skills/playwright/CHECKS.md", "## flaky-check\nx\n"),
        ("src/a.ts", ""),
        ("apps/e2e/a.ts", ""),
    ]);
    project.write("CLAUDE.md", &fences("docs/configuration.md", "yaml")[0]);
    for (index, example) in
        [fences("README.md", "markdown"), fences("docs/checks.md", "markdown")].concat().iter().enumerate()
    {
        project.write(format!(".claude/checks/{index}.md"), example);
    }
    let kinds: Vec<_> = project.checks().iter().map(|check| check["kind"].as_str().unwrap().to_owned()).collect();
    assert_eq!(kinds.join(" "), "command pattern judgment judgment command pattern pattern judgment");
    assert_eq!(project.tiercel(&["list"]).stderr, "");
}

#[test]
fn every_input_and_output_of_the_action_is_in_the_manual() {
    let action: serde_yaml::Value = serde_yaml::from_str(&read("action.yml")).unwrap();
    let manual = read("docs/github.md");
    for section in ["inputs", "outputs"] {
        for name in action[section].as_mapping().unwrap().keys() {
            assert_contains(&manual, &format!("`{}`", name.as_str().unwrap()));
        }
    }
}

#[test]
fn the_image_is_built_with_every_folder_that_the_source_embeds() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let embedded = regex::Regex::new(r#"include_str!\([^)]*?"(?:\.\./){2,}(\w+)/"#).unwrap();
    let (mut pending, mut folders) = (vec![root.join("src")], Vec::new());
    while let Some(path) = pending.pop() {
        pending.extend(std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        folders.extend(embedded.captures_iter(&text).map(|found| found[1].to_owned()));
    }
    assert!(folders.contains(&"skills".into()));
    for folder in folders {
        assert_contains(&read("Dockerfile"), &format!("COPY {folder} {folder}\n"));
        assert_contains(&read(".dockerignore"), &format!("!{folder}\n"));
    }
}
