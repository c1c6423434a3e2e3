//! A failing command or a matching pattern is planted in a generated check file, at any place and in any spelling.
//! The review has to block on it, or warn at its lines. `PLANTED_FILES=5000` tries more files.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::*;

const PER_RUN: usize = 100;

/// Blocks that are sound by themselves: none fails, and none gets a warning.
const FILLERS: [&str; 12] = [
    "Keep it simple.",
    "Names say what a thing is.\nUse `snake_case` for them.",
    "- one\n- two",
    "> Someone said so.",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "```js\nconst a = 1;\n```",
    "<!-- a note -->",
    "***",
    "### Notes\nNothing more.",
    "#### Background\nIt is old.",
    "### Correct\n```js\nlet b;\n```\nThat is all.",
    "**Bad:**\n```js\nvar c;\n```\nThat is all.",
];
const METHODS: [&str; 5] =
    ["", "", "### Run\n```sh\ntrue\n```", "### Pattern\n```regex\n^never$\n```", "`true` must pass."];
const HEADINGS: [&str; 7] = ["## @", "## @", "## ✅ @", "## **@**", "## 1. @ ##", "@\n---", "## `@`"];
const DIRECTIVES: [&str; 16] = [
    "",
    "### @",
    "#### @",
    "### @:",
    "### @ 2",
    "### 🚀 @",
    "### **@**",
    "**@:**",
    "@:",
    "###@",
    "## @",
    "# @",
    "@\n---",
    "### Details",
    "### @ it now",
    "- @:",
];
const SENTENCES: [&str; 16] = [
    "`@` must pass.",
    "`@` should exit 0",
    "`true` must pass and `@` must pass.",
    "`true` (lint) and `@` (types) must pass.",
    "`@` must report no errors.",
    "These must pass:\n- `true`\n- `@`",
    "Run `@` and verify there are no errors.",
    "Run `@`.",
    "Make sure **`@`** succeeds.",
    "Nothing is merged until `@` passes.",
    "It has to get through `@` without errors.",
    "We need `@` to be green.",
    "`@` is required to succeed, always.",
    "All tests must pass (`@`).",
    "- [ ] `@` passes",
    "Command: `@`",
];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A fence with a heading or a label above it, or with none.
fn fenced(random: &mut Rng, word: &str, language: &str, content: &str) -> String {
    let word = [word.to_owned(), word.to_lowercase(), word.to_uppercase()][random.usize(..3)].clone();
    let ticks = pick(random, &["```", "```", "````", "~~~"]);
    let closing = if random.u8(..12) == 0 { "" } else { ticks };
    let (directive, gap) = (pick(random, &DIRECTIVES).replace('@', &word), pick(random, &["\n", "\n\n"]));
    format!("{directive}{gap}{ticks}{language}\n{content}\n{closing}").trim().to_owned()
}

/// Something that fails if it is used. A command leaves the file `../ran-N` behind, and a pattern matches line N.
fn plant(random: &mut Rng, number: usize) -> String {
    let command = format!("sh fail.sh {number}");
    let plant = match random.u8(..3) {
        0 => pick(random, &SENTENCES).replace('@', &command),
        1 => {
            let (language, prompt) =
                [("sh", ""), ("bash", ""), ("Shell", "$ "), ("console", "$ "), ("", ""), ("text", "")]
                    [random.usize(..6)];
            fenced(random, "Run", language, &format!("{prompt}{command}"))
        }
        _ => {
            let (word, language) =
                (pick(random, &["Pattern", "Patterns"]), pick(random, &["regex", "regex", "REGEX", "regexp", ""]));
            fenced(random, word, language, &format!("^planted {number}$"))
        }
    };
    let indented = |first: &str, rest: &str| format!("{first}{}", plant.replace('\n', &format!("\n{rest}")));
    match random.u8(..12) {
        0 => indented("> ", "> "),
        1 => indented("1. ", "   "),
        2 => indented("    ", "    "),
        3 => indented("  ", "  "),
        4 => format!("<details>\n{plant}\n</details>"),
        _ => plant,
    }
}

/// The file, and the lines of what is planted in it.
fn generate(number: usize) -> (String, RangeInclusive<usize>) {
    let random = &mut Rng::with_seed(number as u64);
    let mut blocks = vec!["# Our rules".to_owned()];
    for check in 0..random.usize(1..3) {
        let setting = pick(random, &["", "", "\npaths: *.txt", "\ntimeout: 1m"]);
        blocks.push(pick(random, &HEADINGS).replace('@', &format!("rule-{number}-{check}")) + setting);
        let method = pick(random, &METHODS);
        let mut own: Vec<_> = (0..random.usize(..4)).map(|_| pick(random, &FILLERS)).collect();
        own.insert(if method.starts_with('#') { own.len() } else { 0 }, method);
        blocks.extend(own.into_iter().filter(|block| !block.is_empty()).map(str::to_owned));
    }
    let (place, plant) = (random.usize(1..=blocks.len()), plant(random, number));
    let first = blocks[..place].iter().map(|block| block.lines().count() + 1).sum::<usize>() + 1;
    let lines = first..=first + plant.lines().count() - 1;
    blocks.insert(place, plant);
    (blocks.join("\n\n") + "\n", lines)
}

/// The file and line that a warning or an error starts with, or points at.
fn place_in(message: &str) -> Option<(usize, usize)> {
    let (number, rest) = message.split_once(".claude/checks/")?.1.split_once(".gate.md:")?;
    Some((number.parse().ok()?, rest.split(':').next()?.parse().ok()?))
}

#[test]
fn what_is_planted_anywhere_in_a_check_file_blocks_or_gets_a_warning_at_its_line() {
    let count = std::env::var("PLANTED_FILES").map_or(100, |count| count.parse().unwrap());
    let (mut missed, mut blocked) = (Vec::new(), 0);
    for first in (1..=count).step_by(PER_RUN) {
        let files: Vec<_> = (first..first + PER_RUN).map(|number| (number, generate(number))).collect();
        let name = |number: usize| format!(".claude/checks/{number}.gate.md");
        let project = Project::empty();
        files.iter().for_each(|(number, (text, _))| _ = project.write(name(*number), text));
        project.commit(&[("fail.sh", "touch \"../ran-$1\"; exit 1")]).git(&["switch", "-qc", "feature"]);
        project.write("a.txt", (1..first + PER_RUN).map(|number| format!("planted {number}\n")).collect::<String>());

        // A file that is refused stops the review, so it is taken out before the next try.
        let mut refused = Vec::new();
        let run = loop {
            let run = project.review(&[]);
            let Some((number, _)) = place_in(&run.stderr).filter(|_| run.stdout.is_empty()) else { break run };
            project.git(&["rm", "-q", &name(number)]);
            refused.push(number);
        };
        let warnings = run.warnings();
        let warned: Vec<_> = warnings.lines().filter_map(place_in).collect();
        let checks = run.json()["checks"].as_array().unwrap().clone();
        for (number, (text, lines)) in &files {
            let mut own = checks.iter().filter(|check| check["source"].as_str().unwrap().starts_with(&name(*number)));
            let is_red =
                own.any(|check| check["status"] == "fail" || check["status"] == "error" && check["kind"] != "judgment");
            let blocks = is_red && (project.beside(&format!("ran-{number}")).exists() || !text.contains("fail.sh"));
            blocked += usize::from(blocks);
            if !blocks
                && !refused.contains(number)
                && !warned.iter().any(|(file, line)| file == number && lines.contains(line))
            {
                let own: Vec<_> = warnings.lines().filter(|warning| warning.starts_with(&name(*number))).collect();
                missed.push(format!("file {number}, lines {lines:?}: {text:?} {own:?}"));
            }
        }
    }
    assert!(missed.is_empty(), "{} missed:\n{}", missed.len(), missed.join("\n"));
    assert!(blocked > count / 5, "only {blocked} of {count} were used");
}
