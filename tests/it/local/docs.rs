//! What the README and the manual show has to work.

use std::collections::BTreeSet;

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
fn the_demo_needs_no_key_and_prints_what_the_readme_pictures() {
    let mut demo = cleared(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo.sh"));
    let run =
        Run::of(demo.arg(env!("CARGO_BIN_EXE_tiercel")).env("HOME", &Project::empty().home).env("CLICOLOR_FORCE", "1"))
            .exits(1);
    assert_contains(&run.stdout, "Blocked by 2 findings, 1 advisory");

    let lines: Vec<_> = run.stdout.lines().collect();
    let picture = anstyle_svg::Term::new()
        .palette(anstyle_svg::WIN10_CONSOLE)
        .min_width_px(640)
        .render_svg(&lines[lines.len() - 12..].join("\n"));
    if std::env::var_os("UPDATE_PICTURE").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/review.svg"), &picture).unwrap();
    }
    assert_eq!(picture, read("docs/review.svg"));
}

#[test]
fn the_example_checks_and_configuration_are_read_as_described() {
    let project = Project::with(&[
        (".claude/skills/playwright/CHECKS.md", "## flaky-check\nx\n"),
        ("src/a.ts", ""),
        ("scripts/a.ts", ""),
        ("apps/e2e/a.ts", ""),
    ]);
    project.write("CLAUDE.md", &fences("docs/configuration.md", "yaml")[0]);
    for (index, example) in ["README.md", "docs/checks.md", "docs/patterns.md"]
        .map(|page| fences(page, "markdown"))
        .concat()
        .iter()
        .enumerate()
    {
        project.write(format!(".claude/checks/{index}.md"), example);
    }
    let kinds: Vec<_> = project.checks().iter().map(|check| check["kind"].as_str().unwrap().to_owned()).collect();
    assert_eq!(kinds.join(" "), "command pattern judgment judgment command pattern pattern judgment");
    assert_eq!(project.tiercel(&["list"]).stderr, "");
}

#[test]
fn the_tutorials_local_steps_print_what_it_shows() {
    const PAGE: &str = "docs/tutorial.md";
    let project = Project::empty();
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_tiercel"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    project.write(project.home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
    let (commands, outputs) = (fences(PAGE, "sh"), fences(PAGE, "text"));
    let follow = |step: usize, folder: &std::path::Path, exit_code: i32| {
        let mut shell = cleared("sh");
        shell.args(["-ec", &commands[step]]).current_dir(folder).env("HOME", &project.home).env("PATH", &path);
        assert_contains(&Run::of(&mut shell).exits(exit_code).stdout, &outputs[step]);
    };

    let shop = project.beside("shop");
    follow(0, shop.parent().unwrap(), 0);
    project.write(shop.join(".claude/checks/team.gate.md"), &fences(PAGE, "markdown")[0]);
    follow(1, &shop, 0);
    follow(2, &shop, 1);
    follow(3, &shop, 0);
}

#[test]
fn each_task_pages_checks_load_by_themselves_and_pass_their_examples() {
    let pages =
        ["change-rules", "checks", "commands", "fixes", "large-repositories", "old-code", "patterns", "testing"];
    for example in pages.iter().flat_map(|page| fences(&format!("docs/{page}.md"), "markdown")) {
        let project = Project::with(&[("src/a.ts", ""), ("web/a.py", ""), ("CHANGELOG.md", ""), ("package.json", "")]);
        project.write(".claude/checks/team.gate.md", &example);
        assert_eq!(project.tiercel(&["test"]).exits(0).stderr, "", "{example}");
    }
}

/// Every match of `pattern`'s group in `text`.
fn all(pattern: &str, text: &str) -> BTreeSet<String> {
    regex::Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// The table whose header starts with `first_cell`.
fn table(page: &str, first_cell: &str) -> Vec<Vec<String>> {
    let (text, header) = (read(page), format!("| {first_cell} |"));
    let rows = text.lines().skip_while(|line| !line.starts_with(&header)).skip(2).take_while(|line| !line.is_empty());
    rows.map(|row| row.split('|').skip(1).map(|cell| cell.trim().to_owned()).collect()).collect()
}

#[test]
fn the_reference_has_the_actions_inputs_defaults_and_outputs_and_no_others() {
    let action: serde_json::Value = serde_yaml::from_str(&read("action.yml")).unwrap();
    let declared = action["inputs"].as_object().unwrap().iter().map(|(name, input)| {
        (format!("`{name}`"), input["default"].as_str().map(|default| format!("`{default}`")).unwrap_or_default())
    });
    let listed = table("docs/action.md", "Input").into_iter().map(|row| (row[0].clone(), row[1].clone()));
    assert_eq!(listed.collect::<BTreeSet<_>>(), declared.collect());

    let declared = action["outputs"].as_object().unwrap().keys().map(|name| format!("`{name}`"));
    let listed = table("docs/action.md", "Output").into_iter().map(|row| row[0].clone());
    assert_eq!(listed.collect::<BTreeSet<_>>(), declared.collect());
}

#[test]
fn the_reference_has_each_commands_flags_and_no_others() {
    let project = Project::empty();
    let (mut pending, mut in_help) = (vec![String::new()], BTreeSet::new());
    while let Some(command) = pending.pop() {
        let help = project.tiercel(&command.split_whitespace().chain(["-h"]).collect::<Vec<_>>()).exits(0).stdout;
        let listed = help.split("\n\n").find(|part| part.starts_with("Commands:")).unwrap_or_default();
        let under = all(r"(?m)^  (\w+)", listed).into_iter().filter(|name| name != "help");
        pending.extend(under.map(|name| format!("{command} {name}").trim().to_owned()));
        if listed.is_empty() {
            assert_contains(&read("docs/cli.md"), &format!("`tiercel {command}"));
        }
        let flags = all(r"(?m)^(?: {6}|  -j, )(--[\w-]+)", &help);
        in_help.extend(flags.into_iter().map(|flag| (flag, command.clone())));
    }
    let mut in_manual = BTreeSet::new();
    for row in table("docs/cli.md", "Flag") {
        for flag in all(r"`(--[\w-]+)", &row[0]) {
            in_manual.extend(row[1].split(", ").map(|command| (flag.clone(), command.to_owned())));
        }
    }
    assert!(in_help.contains(&("--raw".into(), "ledger show".into())));
    assert_eq!(in_help.symmetric_difference(&in_manual).collect::<Vec<_>>(), Vec::<&(String, String)>::new());
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_its_heading() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["", "docs"].into_iter().flat_map(|folder| std::fs::read_dir(root.join(folder)).unwrap());
    for page in files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"))
    {
        for event in Parser::new(&std::fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let slug = |title: String| {
                title
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|sign: char| !sign.is_alphanumeric() && !"-_".contains(sign), "")
            };
            let has_anchor = || {
                all(r"(?m)^#+ (.+)", &std::fs::read_to_string(&target).unwrap())
                    .into_iter()
                    .any(|title| slug(title) == anchor)
            };
            assert!(
                file.contains("://") || (target.exists() && (anchor.is_empty() || has_anchor())),
                "{}: {dest_url}",
                page.display()
            );
        }
    }
}

#[test]
fn the_readmes_workflow_has_the_events_permissions_and_steps_of_the_linted_one() {
    let [short, full] = [fences("README.md", "yaml").remove(0), read("examples/workflows/review.yml")]
        .map(|text| serde_yaml::from_str::<serde_json::Value>(&text).unwrap());
    assert_eq!(short["on"], full["on"]);
    for permission in ["contents", "pull-requests", "checks", "statuses"] {
        assert_eq!(short["permissions"][permission], full["permissions"][permission]);
    }
    let steps = |workflow: &serde_json::Value| {
        [0, 1]
            .map(|index| &workflow["jobs"]["review"]["steps"][index])
            .map(|step| (step["uses"].clone(), step["with"].clone()))
    };
    assert_eq!(steps(&short), steps(&full));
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
