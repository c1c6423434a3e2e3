//! Feeds each parser mutations of a sound file. `FUZZ_SECONDS=600` keeps that up for so long.
#![allow(clippy::unwrap_used)]

use std::time::{Duration, Instant};

use super::config::Config;
use super::criteria::{CRITERIA_FILE, Criteria};
use super::discover::CheckFile;
use super::{Format, Origin, parse};
use crate::domain::{SourceFile, Tier};

const PIECES: &str = "\n|\n\n|---\n|===\n|## |### |#### |# |```|````|~~~|```regex\n|```markdown\n|```sh\n|- |1. |> |: |:|,|[|]|{|}|\"|'|`|*|**|!|\\|/|../|#|&a |*a|<<: |é|✅|❌|İ|\u{2028}|\u{a0}|\t|    |<!--|ref: |paths: |dir: |on: |unless: |files: |with: |### Require\n|### Fix\n|## Bad\n|## gate\n|checks#a|$A|$$$";

fn mutated(sound: &str, random: &mut fastrand::Rng) -> String {
    let (mut text, pieces) = (sound.to_owned(), Vec::from_iter(PIECES.split('|')));
    for _ in 0..random.usize(1..8) {
        let mut start = text.floor_char_boundary(random.usize(..=text.len()));
        if random.bool() {
            start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        }
        let end = text.floor_char_boundary(start + random.usize(..30));
        match random.u8(..5) {
            0 => text.replace_range(start..end, ""),
            1 => text.insert_str(text.floor_char_boundary(random.usize(..=text.len())), &text.clone()[start..end]),
            2 if random.u8(..8) == 0 => text.truncate(start),
            _ => text.insert_str(start, pieces[random.usize(..pieces.len())]),
        }
    }
    text
}

/// `read` says whether the file was accepted. Either answer will do, and a panic will not.
fn fuzz(sound: &str, read: impl Fn(SourceFile) -> bool) {
    let source = |text: &str| SourceFile { name: "file".into(), text: text.into() };
    assert!(read(source(sound)));
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (end, mut seed) = (Instant::now() + Duration::from_secs(seconds), 0);
    while seed < 200 || Instant::now() < end {
        let text = mutated(sound, &mut fastrand::Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(source(&text))));
        assert!(outcome.is_ok(), "seed {seed}: {text:?}");
        seed += 1;
    }
    println!("{seed} inputs like {:?}", &sound[..20]);
}

fn read_as(origin: Origin, source: SourceFile) -> bool {
    let checks = parse::parse(&CheckFile::new(source, "checks", Tier::Gate, origin), &mut Vec::new());
    checks
        .map(|checks| checks.iter().map(|check| (check.examples().len(), check.rooted_paths())).collect::<Vec<_>>())
        .is_ok()
}

fn read_foreign(names: &[&str], source: &SourceFile) -> bool {
    names.iter().filter(|name| read_as(Origin::Foreign(Format::named(name).unwrap()), source.clone())).count()
        == names.len()
}

#[test]
fn check_files() {
    let sound = "---\npaths: [\"src/**\"]\n---\n# Title\n\n## one\ndir: web\nunless: label:a\nSay why.\nref: a.md\n### Pattern\n```regex\nTODO\n```\n### Bad\n```markdown\n## a\n```js\nb\n```\n```\n---\n\nTwo\n---\n`make` must pass.\n**Good:**\n```\nc\n```\n## three\non: title\n### Require\n```regex\n^a\n```\n";
    fuzz(sound, |source| read_as(Origin::Team, source));
}

#[test]
fn configuration() {
    let sound = "---\nchecks:\n  tier: quality\n  web/agents:\n    paths: [\"a/**\"]\n    tier: { high: gate }\n    disable: { one: true }\ntiercel:\n  import: [cursor]\n  limits: { source-file: 2 MB }\n  adversarial: { max-rounds: 3 }\n---\n# Notes\n";
    fuzz(sound, |source| Config::default().overlay(&source, &mut Vec::new()).is_ok());
}

#[test]
fn criteria() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("4-qa")).unwrap();
    let sound = "---\nmode: replace\ntiers: { polish: false }\n---\n## gate\n### Build\n- `make` must pass\n- [ ] `checks#a` passes\n  and more\n## Errors\nThey say why.\n```\n- a\n```\n";
    fuzz(sound, |source| {
        std::fs::write(folder.path().join(CRITERIA_FILE), source.text).unwrap();
        Criteria::read(folder.path(), 1 << 20, &mut Vec::new()).is_ok()
    });
}

#[test]
fn other_tools_markdown() {
    let sound = "---\nname: One\ndescription: >\n  Two\nglobs: **/*.ts, *.{a,b}\npaths:\n  - \"src/**\"\napplyTo: '**'\nalwaysApply: false\n---\n# One\nSay why.\n";
    fuzz(sound, |source| {
        read_foreign(&["agents", "continue", "bugbot", "review-md", "claude-rules", "cursor", "copilot"], &source)
    });
}

#[test]
fn other_tools_yaml() {
    let sound = "id: one\nlanguage: js\nseverity: error\nfiles: [\"src/**\"]\nrule: { pattern: a($A) }\nfix: b($A)\nreviews:\n  path_filters: [\"!a/**\"]\n  path_instructions:\n    - path: \"**/*.ts\"\n      instructions: |\n        Say why.\n";
    fuzz(sound, |source| read_foreign(&["coderabbit", "ast-grep"], &source));
}
