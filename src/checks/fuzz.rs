//! Feeds each parser mutations of a valid file. `FUZZ_SECONDS=600` keeps that up for so long.
#![allow(clippy::unwrap_used)]

use std::time::{Duration, Instant};

use super::check_file::CheckFile;
use super::config::Config;
use super::criteria::{CRITERIA_FILE, Criteria};
use super::{Format, Origin, parse};
use crate::domain::{SourceFile, Tier};

/// The fragments that a mutation inserts, with `|` between them.
const PIECES: &str = "\n|\n\n|---\n|===\n|## |### |#### |# |```|````|~~~|```regex\n|```markdown\n|```sh\n|- |1. |> |: |:|,|[|]|{|}|\"|'|`|*|**|!|\\|/|../|#|&a |*a|<<: |é|✅|❌|İ|\u{2028}|\u{a0}|\t|    |<!--|ref: |paths: |dir: |on: |unless: |files: |with: |### Require\n|### Fix\n|## Bad\n|## gate\n|checks#a|$A|$$$";

/// `valid` after a few random deletions, copies and insertions.
fn mutated(valid: &str, random: &mut fastrand::Rng) -> String {
    let mut text = valid.to_owned();
    let pieces: Vec<_> = PIECES.split('|').collect();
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

/// Passes mutations of `valid` to `read`. `read` says whether the file was accepted. Either answer will do, and a panic
/// will not.
fn fuzz(valid: &str, read: impl Fn(SourceFile) -> bool) {
    let source = |text: &str| SourceFile { name: "file".into(), text: text.into() };
    assert!(read(source(valid)));
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let mut seed = 0;
    while seed < 200 || Instant::now() < end {
        let text = mutated(valid, &mut fastrand::Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(source(&text))));
        assert!(outcome.is_ok(), "seed {seed}: {text:?}");
        seed += 1;
    }
    println!("{seed} inputs like {:?}", &valid[..20]);
}

/// Whether `source` parses as a check file from `origin`.
fn read_as(origin: Origin, source: SourceFile) -> bool {
    let checks = parse::parse(&CheckFile::new(source, "checks", Tier::Gate, origin), &mut Vec::new());
    checks
        .map(|checks| checks.iter().map(|check| (check.examples().len(), check.rooted_paths())).collect::<Vec<_>>())
        .is_ok()
}

/// Whether `source` parses in each of the named formats. All of them are tried.
fn read_foreign(names: &[&str], source: &SourceFile) -> bool {
    names.iter().filter(|name| read_as(Origin::Foreign(Format::named(name).unwrap()), source.clone())).count()
        == names.len()
}

/// Tiercel's own check files.
#[test]
fn check_files() {
    let valid = "---\npaths: [\"src/**\"]\n---\n# Title\n\n## one\ndir: web\nunless: label:a\nSay why.\nref: a.md\n### Pattern\n```regex\nTODO\n```\n### Bad\n```markdown\n## a\n```js\nb\n```\n```\n---\n\nTwo\n---\n`make` must pass.\n**Good:**\n```\nc\n```\n## three\non: title\n### Require\n```regex\n^a\n```\n";
    fuzz(valid, |source| read_as(Origin::Team, source));
}

/// The front matter of `CLAUDE.md`.
#[test]
fn configuration() {
    let valid = "---\nchecks:\n  tier: quality\n  web/agents:\n    paths: [\"a/**\"]\n    tier: { high: gate }\n    disable: { one: true }\ntiercel:\n  import: [cursor]\n  limits: { source-file: 2 MB }\n  adversarial: { max-rounds: 3 }\n---\n# Notes\n";
    fuzz(valid, |source| Config::default().overlay(&source, &mut Vec::new()).is_ok());
}

/// An issue's acceptance criteria.
#[test]
fn criteria() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("4-qa")).unwrap();
    let valid = "---\nmode: replace\ntiers: { polish: false }\n---\n## gate\n### Build\n- `make` must pass\n- [ ] `checks#a` passes\n  and more\n## Errors\nThey say why.\n```\n- a\n```\n";
    fuzz(valid, |source| {
        std::fs::write(folder.path().join(CRITERIA_FILE), source.text).unwrap();
        Criteria::read(folder.path(), 1 << 20, &mut Vec::new()).is_ok()
    });
}

/// The foreign formats that are Markdown.
#[test]
fn other_tools_markdown() {
    let valid = "---\nname: One\ndescription: >\n  Two\nglobs: **/*.ts, *.{a,b}\npaths:\n  - \"src/**\"\napplyTo: '**'\nalwaysApply: false\n---\n# One\nSay why.\n";
    fuzz(valid, |source| {
        read_foreign(&["agents", "continue", "bugbot", "review-md", "claude-rules", "cursor", "copilot"], &source)
    });
}

/// The foreign formats that are YAML.
#[test]
fn other_tools_yaml() {
    let valid = "id: one\nlanguage: js\nseverity: error\nfiles: [\"src/**\"]\nrule: { pattern: a($A) }\nfix: b($A)\nreviews:\n  path_filters: [\"!a/**\"]\n  path_instructions:\n    - path: \"**/*.ts\"\n      instructions: |\n        Say why.\n";
    fuzz(valid, |source| read_foreign(&["coderabbit", "ast-grep"], &source));
}
