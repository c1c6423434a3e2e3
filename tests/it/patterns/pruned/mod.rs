//! Parsing only the edited statements finds what parsing the whole file does.

mod edits;
mod languages;

use std::collections::BTreeSet;

use fastrand::Rng;
use languages::{LANGUAGES, Language};
use serde_json::Value;

use crate::support::*;

/// How many edited files share one choice of rules.
const FILES_IN_A_FOLDER: usize = 10;
const NO_STARTER: &str = "---\nchecks:\n  starter: { disable: true }\n---\n";

fn check(name: &str, settings: &str, (fence, text): &(String, String)) -> String {
    pattern(name, settings, fence, text)
}

fn described<'a>(check: &'a Value, findings: &'a Value) -> impl Iterator<Item = String> {
    let describe = move |finding: &Value| {
        let parts =
            ["path", "line", "end_line", "check", "message", "fingerprint", "fate"].map(|key| finding[key].to_string());
        format!("{} {check}", parts.join(" "))
    };
    findings.as_array().unwrap().iter().map(describe)
}

/// What a review of the working tree finds, and how many files it parses whole.
fn review(project: &Project) -> (BTreeSet<String>, usize) {
    let run = project.review_with(&[("TIERCEL_LOG", "tiercel::syntax=debug")], &["--base", "HEAD", "--no-write"]);
    (described(&Value::Null, &run.json()["findings"]).collect(), run.stderr.matches("parsing all").count())
}

/// Edits `count` copies of `sources`. Returns the findings that only one of the two ways has.
fn differences(language: &Language, sources: &[String], count: usize, random: &mut Rng) -> Vec<String> {
    let (rules, mut checks) = (language.rules(), String::new());
    for folder in 0..count / FILES_IN_A_FOLDER {
        // One rule that needs more of a file would hide a mistake about another.
        for index in [0, random.usize(..rules.len()), random.usize(..rules.len())] {
            let name = format!("r{index}-{}", checks.len());
            checks += &check(&name, &format!("paths: {folder}/**"), &rules[index]);
        }
    }
    let project = Project::with(&[(GATE_FILE, &checks), ("CLAUDE.md", NO_STARTER)]);
    let path = |index: usize| format!("{}/{index}.{}", index / FILES_IN_A_FOLDER, language.extension);
    let files: Vec<_> = (0..count).map(|index| (path(index), &sources[random.usize(..sources.len())])).collect();
    for (path, text) in &files {
        project.write(path, text);
    }
    project.commit(&[]);
    for (path, text) in &files {
        project.write(path, edits::edited(text, language.extension, random));
    }

    let (quick, parsed_whole) = review(&project);
    project.write(GATE_FILE, checks + &check("plain", "", &language.rule_for_the_plain_way()));
    let (plain, all) = review(&project);
    println!("{}: {count} files, {} findings; {parsed_whole} parsed whole, not {all}", language.name, plain.len());
    assert!(plain.len() > count / 10 && parsed_whole * 5 < all * 4, "{}: the trial shows nothing", language.name);
    let show = |finding: &String| {
        let diff = project.git(&["diff", "--", finding.split('"').nth(1).unwrap()]);
        format!("{} {finding}\n{diff}\n", if plain.contains(finding) { "lost" } else { "added" })
    };
    quick.symmetric_difference(&plain).map(show).collect()
}

#[test]
fn random_edits_of_hard_samples_give_the_same_findings() {
    let mut random = Rng::with_seed(23);
    for language in &LANGUAGES {
        let found = differences(language, &[language.sample.into()], 150, &mut random);
        assert!(found.is_empty(), "{}", found.concat());
    }
}

#[test]
fn an_edit_in_valid_code_never_has_the_whole_file_parsed() {
    for language in &LANGUAGES {
        let call = format!("probe(1){}", if matches!(language.extension, "py" | "go") { "" } else { ";" });
        let checks = check("probe", "", &language.rules()[0]);
        let path = format!("a.{}", language.extension);
        for text in [language.sample.to_owned(), language.sample.replace('\n', "\r\n")] {
            let project = Project::with(&[(GATE_FILE, &checks), ("CLAUDE.md", NO_STARTER), (&path, &text)]);
            let line = text.split_inclusive('\n').find(|line| line.trim_start().starts_with("keep(1)")).unwrap();
            let added = line.replace(line.trim(), &call);
            project.write(&path, text.replacen(line, &format!("{line}{added}"), 1));
            let (found, parsed_whole) = review(&project);
            assert!(found.iter().any(|finding| finding.contains("`probe(1)`")), "{}: {found:?}", language.name);
            assert_eq!(parsed_whole, 0, "{}", language.name);
        }
    }
}

#[test]
#[ignore = "needs SOURCE_CORPUS"]
fn corpus_of_real_files_gives_the_same_findings_after_random_edits() {
    let folder = std::env::var("SOURCE_CORPUS").expect("SOURCE_CORPUS names a folder of code");
    let mut random = Rng::with_seed(std::env::var("EDIT_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let paths: Vec<_> = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten().collect();
    let mut found = Vec::new();
    for language in &LANGUAGES {
        let own = paths.iter().filter(|entry| entry.path().extension().is_some_and(|it| it == language.extension));
        let texts = own.filter_map(|entry| std::fs::read_to_string(entry.path()).ok());
        let sources: Vec<_> = texts.filter(|text| (500..50_000).contains(&text.len())).collect();
        for _ in 0..if sources.is_empty() { 0 } else { 10 } {
            found.extend(differences(language, &sources, 1000, &mut random));
        }
    }
    assert!(found.is_empty(), "{} differences:\n{}", found.len(), found.concat());
}

#[test]
#[ignore = "needs HISTORY_CORPUS"]
fn corpus_of_real_commits_gives_the_same_findings() {
    let project = Project::empty();
    let history = std::env::var("HISTORY_CORPUS").expect("HISTORY_CORPUS names a repository");
    let parse = |what: &[&str]| git(history.as_ref(), &[&["rev-parse"], what].concat());
    project.write(".git/objects/info/alternates", parse(&["--path-format=absolute", "--git-path", "objects"]));
    project.git(&["update-ref", "HEAD", &parse(&["HEAD"])]);
    let replay = |more: &dyn Fn(&Language) -> Option<(String, String)>| -> BTreeSet<_> {
        let of_language = |language: &Language| {
            let patterns = language.rules().into_iter().filter(|(fence, _)| fence != "ast-grep").chain(more(language));
            patterns
                .zip(0..)
                .map(|(rule, index)| check(&format!("{}-{index}", language.name), "", &rule))
                .collect::<String>()
        };
        project.write(GATE_FILE, LANGUAGES.iter().map(of_language).collect::<String>()).write("CLAUDE.md", NO_STARTER);
        let result = project.tiercel(&["replay", "--last", "1000", "--format", "json"]).exits(0).json();
        let hits = result["checks"].as_array().unwrap().iter().flat_map(|check| check["hits"].as_array().unwrap());
        hits.flat_map(|hit| described(&hit["commit"], &hit["findings"])).collect()
    };
    let (quick, plain) = (replay(&|_| None), replay(&|language| Some(language.rule_for_the_plain_way())));
    println!("{} findings", plain.len());
    assert!(!plain.is_empty());
    assert_eq!(quick.symmetric_difference(&plain).collect::<Vec<_>>(), [] as [&String; 0]);
}
