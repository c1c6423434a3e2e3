//! A token in a file of any name, status and encoding is found, or the file is named.
//!
//! The oracle is the generator: it knows where it has put each token. `COVERAGE_SEEDS=300` makes a longer run.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use fastrand::Rng;

use super::*;

const FILES: usize = 40;
const LIMIT: usize = 20 << 10;
const FOLDERS: [&str; 9] =
    ["", "src/", "a b/c/", ".claude/reviews/", ".claude/reviews/FINDINGS/1/", "vendor/", "gen/", "-/", "naïve/"];
/// `#` stands for a number.
const NAMES: [&[u8]; 16] = [
    b"#.properties",
    b"#.js",
    b"#.ts",
    b"#.png",
    b"#.lock",
    b".env#",
    b"FINDINGS.#.md",
    b"#",
    b"-#",
    b"#\n\"x\"",
    b"#\xff",
    b"[#]*",
    b"#.binary",
    b"#.tidy",
    b"#.auto",
    b"#.unset",
];
const ATTRIBUTES: &str =
    "*.binary binary\n*.tidy filter=tidy\n*.auto text=auto\n*.unset filter=git-crypt\ngen/** linguist-generated\n";

struct Planted {
    /// As a report spells it.
    name: String,
    is_large: bool,
    /// Its first bytes, for a failure's message.
    start: String,
}

fn prose(random: &mut Rng, lines: usize) -> Vec<String> {
    let words = ["", "key = value", "café crème", "привет, мир", "日本語のテキスト", "\tif (x) { y(); }", "🙂"];
    (0..lines).map(|_| format!("{} {}", random.choice(words).unwrap(), noise(random.u64(..), 9))).collect()
}

/// Saves every text in the same way.
fn saver(random: &mut Rng) -> impl Fn(&[String]) -> Vec<u8> + use<> {
    let ending = random.choice(["\n", "\n", "\r\n", "\r"]).unwrap();
    let (mark, encoding) = (if random.bool() { "\u{FEFF}" } else { "" }, random.u8(..9));
    move |lines| {
        let text = lines.join(ending) + ending;
        let marked = format!("{mark}{text}");
        match encoding {
            0 => utf16(&marked, u16::to_le_bytes),
            1 => utf16(&marked, u16::to_be_bytes),
            2 => utf32(&marked, u32::to_le_bytes),
            3 => utf32(&marked, u32::to_be_bytes),
            4 => text.chars().map(|one| u8::try_from(one).unwrap_or(0xE9)).collect(),
            _ => marked.into(),
        }
    }
}

fn path(random: &mut Rng, number: usize) -> PathBuf {
    let parts: Vec<_> = random.choice(NAMES).unwrap().split(|&byte| byte == b'#').collect();
    let name = parts.join(number.to_string().as_bytes());
    PathBuf::from(random.choice(FOLDERS).unwrap()).join(OsStr::from_bytes(&name))
}

/// Commits the base on `main`, and leaves the change in the working tree.
fn plant(project: &Project, random: &mut Rng) -> Vec<Planted> {
    let (mut planted, mut removed, mut written) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..FILES {
        let (new, save) = (path(random, number), saver(random));
        let count = if random.u8(..30) == 0 { 2500 } else { random.usize(..30) };
        let before = prose(random, count);
        let mut after = before.clone();
        let around = ["key=#", "#", "\"#\",", "\0#", "#\0", "ключ #"];
        after.insert(random.usize(..=count), random.choice(around).unwrap().replace('#', &token(random.u64(..))));
        if random.bool() {
            after.insert(random.usize(..=count), "\0".into());
        }

        let old = match random.u8(..7) {
            0 => Some((new.clone(), save(&before))),
            1 => Some((new.clone(), saver(random)(&before))),
            2 => Some((new.clone(), random_bytes(random.u64(..), 999))),
            3 => Some((path(random, FILES + number), save(&before))),
            4 => Some((format!("excluded/{number}").into(), save(&after))),
            _ => None,
        };
        if let Some((old, bytes)) = old {
            project.write(&old, bytes);
            removed.push(old);
        } else if random.bool() {
            std::fs::create_dir_all(project.root.join(&new).parent().unwrap()).unwrap();
            std::os::unix::fs::symlink("nowhere", project.root.join(&new)).unwrap();
            removed.push(new.clone());
        }
        let name = String::from_utf8_lossy(new.as_os_str().as_bytes()).replace('\u{FFFD}', "\\xff");
        let bytes = save(&after);
        let start = bytes[..bytes.len().min(300)].escape_ascii().to_string();
        planted.push(Planted { name, is_large: bytes.len() > LIMIT, start });
        written.push((new, bytes));
    }
    let (path, settings) = config("{ exclude: [excluded/**], limits: { source-file: 20 KB } }");
    project.commit(&[(path, &settings), (".gitattributes", ATTRIBUTES)]).git(&["switch", "-qc", "feature"]);
    removed.iter().for_each(|path| std::fs::remove_file(project.root.join(path)).unwrap());
    written.iter().for_each(|(path, bytes)| _ = project.write(path, bytes));
    planted
}

#[test]
fn a_token_in_any_file_is_found_or_the_file_is_named() {
    let seeds = std::env::var("COVERAGE_SEEDS").map_or(4, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (project, mut random) = (Project::empty(), Rng::with_seed(seed));
        project.git(&["config", "filter.tidy.clean", "cat"]);
        project.git(&["config", "core.autocrlf", random.choice(["false", "true", "input"]).unwrap()]);
        let planted = plant(&project, &mut random);

        let check = |way: &[&str]| {
            let run = project.review(&[way, &["--no-write", "--check", TOKENS]].concat()).exits(1);
            let findings = run.findings("open");
            let is_found = |file: &&Planted| findings.iter().any(|finding| finding["path"] == *file.name);
            let (outcome, notices) = (run.outcome(TOKENS), run.json()["notices"][0].as_str().map(str::to_owned));
            let said = format!("{outcome} {}", notices.unwrap_or_default()).replace('\n', " ");
            for Planted { name, is_large, start } in planted.iter().filter(|file| !is_found(file)) {
                let is_named = outcome.starts_with("error") && said.contains(&format!("`{}`", name.replace('\n', " ")));
                assert!(*is_large && is_named, "seed {seed}, {way:?}: {name:?} is passed over: {start}\n{said}");
            }
        };
        check(&[]);
        project.git(&["add", "-A"]);
        check(&["--staged"]);
        project.commit(&[]);
        if random.bool() {
            project.git(&["sparse-checkout", "set", "src"]);
        }
        check(random.choice([&[][..], &["--head", "HEAD"], &["--all"]]).unwrap());
    }
}
