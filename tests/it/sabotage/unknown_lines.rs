//! One line that the tool never printed on the base, anywhere in a failed run, keeps that run from passing.
//! `SABOTAGE_EVERY_LINE=1` tries every position, in place of a few.

use super::cases::{Mode, Trial, assert_none};
use super::recording::Recording;
use super::tool::Tool;

/// Anybody would take these for an error.
const PLAIN: [&str; 7] = [
    "error: the rule pack could not be loaded",
    "fatal: cannot open the index of prices",
    "Error: ENOSPC: no space left on device, write",
    "FATAL ERROR: the worker ran out of memory",
    "[ERROR] the licence server refused us",
    "    error: the plugin host went away",
    "\tfatal error: the second pass did not start",
];

/// Only the base can show that these do not belong.
const QUIET: [&str; 9] = [
    "Segmentation fault (core dumped)",
    "Killed",
    "sh: 1: price-check: not found",
    "the licence has expired, so 14 files were skipped",
    "zorp: the frobnicator is misaligned",
    "undefined reference to `rate'",
    "  could not reach the cache, giving up",
    "      worker 3 went away",
    "\tno rules were loaded for this folder",
];

#[derive(Clone, Copy, Debug)]
enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    fn of(self, recording: &mut Recording) -> &mut String {
        match self {
            Self::Stdout => &mut recording.stdout,
            Self::Stderr => &mut recording.stderr,
        }
    }
}

/// Each is a stream, and how many of its lines come before the new one.
fn positions(recording: &Recording, random: &mut fastrand::Rng) -> Vec<(Stream, usize)> {
    let (mut ends, mut inner) = (Vec::new(), Vec::new());
    for (stream, text) in [(Stream::Stdout, &recording.stdout), (Stream::Stderr, &recording.stderr)] {
        let count = text.lines().count();
        for before in 0..=count {
            if before == 0 || before == count { &mut ends } else { &mut inner }.push((stream, before));
        }
    }
    if std::env::var("SABOTAGE_EVERY_LINE").as_deref() != Ok("1") {
        for (positions, count) in [(&mut ends, 1), (&mut inner, 2)] {
            random.shuffle(positions);
            positions.truncate(count);
        }
    }
    [ends, inner].concat()
}

fn insert(text: &mut String, before: usize, line: &str) {
    let mut lines: Vec<_> = text.lines().collect();
    lines.insert(before, line);
    *text = lines.join("\n") + "\n";
}

fn failures(tool: &Tool, mode: Mode) -> Vec<String> {
    let (trial, stand_in) = Trial::replayed(tool, mode);
    if let Err(failure) = trial.prepare() {
        return vec![failure];
    }
    let variant = mode.harmless(tool);
    let untouched = trial.commit(variant).review(&["--no-write"]);
    if untouched.code != 0 {
        return vec![trial.describe("the output should pass before a line is added", &untouched)];
    }

    // Under a justified diagnostic, an indented line is a part of what was justified.
    let is_fair = |line: &&&str| mode != Mode::Justified || !line.starts_with([' ', '\t']);
    let pool: Vec<_> = PLAIN.iter().chain(QUIET.iter().filter(is_fair)).copied().collect();
    let seed = tool.name.bytes().fold(mode as u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    let (original, mut random) = (stand_in.recording(variant), fastrand::Rng::with_seed(seed));
    let mut failures = Vec::new();
    for (stream, before) in positions(&original, &mut random) {
        let (mut recording, line) = (original.clone(), *random.choice(&pool).unwrap());
        insert(stream.of(&mut recording), before, line);
        stand_in.replace(variant, &recording);
        let run = trial.review(&["--no-write"]);
        if run.code == 0 || run.stdout.is_empty() {
            let what = format!("{line:?} after line {before} of {}'s {stream:?} should be caught", variant.name());
            failures.push(trial.describe(&what, &run));
        }
    }
    failures
}

pub fn never_pass(tool: &Tool) {
    // A run that exits 0 has passed, whatever it prints.
    if tool.only_warns {
        return;
    }
    // What a justified test prints is its own business.
    let modes = Mode::ALL.into_iter().filter(|mode| *mode != Mode::Justified || tool.tests.is_none());
    assert_none(&modes.flat_map(|mode| failures(tool, mode)).collect::<Vec<_>>());
}
