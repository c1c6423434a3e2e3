//! Plays random pull requests, and holds `tiercel stats` against a plain count of what was done.
//!
//! `STATS_HISTORIES=50` plays more.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;

const WORDS: [&str; 2] = ["alpha", "beta"];

/// One pull request, and what its findings should come to. Each finding is a line that occurs once.
struct Story {
    pull: Pull,
    /// In the order of their IDs.
    raised: Vec<String>,
    present: BTreeSet<String>,
    /// The comment that waives each, and its reason.
    waivers: BTreeMap<String, (u64, String)>,
    is_overridden: bool,
    pushes: usize,
}

#[test]
fn the_totals_are_right_on_random_histories() {
    for seed in 0..std::env::var("STATS_HISTORIES").map_or(1, |count| count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let world = World::with(&[(GATE_FILE, &WORDS.map(|word| pattern(word, "", "regex", word)).concat())]);
        let mut stories: Vec<_> = (0..random.usize(1..=3)).map(|_| Story::new(world.open_pr(&[]))).collect();
        stories.iter_mut().for_each(|story| story.add(&mut random));
        let mut log = vec![format!("seed {seed}")];
        for _ in 0..10 {
            let index = random.usize(..stories.len());
            log.push(format!("{index}: {}", stories[index].act(&mut random)));
        }
        let result = stats(&world);
        for word in WORDS {
            let mut expected: Vec<_> = stories.iter().flat_map(|story| story.fates(word)).collect();
            let totals = check(&result, word);
            let said = |it: &Value| format!("{} {} {} {}", it["pull_request"], it["code"], it["fate"], it["reason"]);
            let mut found: Vec<_> = totals["findings"].as_array().unwrap().iter().map(said).collect();
            expected.sort();
            found.sort();
            assert_eq!(found, expected, "{log:#?}");
            for fate in ["fixed", "waived", "overridden", "open"] {
                assert_eq!(totals[fate], expected.iter().filter(|it| it.contains(fate)).count(), "{log:#?}");
            }
            assert_eq!(totals["runs"], stories.iter().map(|story| story.pushes).sum::<usize>(), "{log:#?}");
        }
    }
}

impl Story {
    fn new(pull: Pull) -> Self {
        Self {
            pull,
            raised: Vec::new(),
            present: BTreeSet::new(),
            waivers: BTreeMap::new(),
            is_overridden: false,
            pushes: 0,
        }
    }

    fn act(&mut self, random: &mut Rng) -> &'static str {
        let actions =
            ["add", "add", "fix", "relapse", "waive", "waive", "unheard", "take back", "override", "re-run", "lose"];
        let action = random.choice(actions).unwrap();
        let open: Vec<_> = self.present.iter().filter(|line| !self.waivers.contains_key(*line)).cloned().collect();
        match (action, random.choice(open)) {
            ("add", _) => self.add(random),
            ("fix", _) => {
                random.choice(self.present.clone()).map(|line| self.present.remove(&line));
                self.push();
            }
            ("relapse", _) => {
                self.present.extend(random.choice(self.raised.clone()));
                self.push();
            }
            ("waive" | "unheard", Some(line)) => self.waive(line, random, action == "waive"),
            ("take back", _)
                if !self.is_overridden
                    && let Some(line) = random.choice(self.waivers.keys()).cloned() =>
            {
                let (comment, _) = self.waivers.remove(&line).unwrap();
                self.pull.delete_comment(comment);
                self.pull.comment_event("deleted", comment, false, &justify("F1"), None).run();
            }
            ("override", Some(_)) if !self.is_overridden => {
                self.pull.comment("maintainer", &format!("/tiercel override {} the site is down", self.pull.head()));
                self.is_overridden = true;
            }
            ("lose", _) => {
                self.pull.delete_comment(self.pull.summary().id);
                self.pull.review();
            }
            _ => _ = self.pull.review(),
        }
        action
    }

    fn add(&mut self, random: &mut Rng) {
        let line = format!("{} {}", random.choice(WORDS).unwrap(), self.raised.len());
        self.raised.push(line.clone());
        self.present.insert(line);
        self.push();
    }

    /// Each line has a place of its own, between lines that stay, and each push shifts them all.
    fn push(&mut self) {
        self.pushes += 1;
        let slot = |index: usize| {
            let line = self.raised.get(index).filter(|line| self.present.contains(*line));
            format!("above {index}\n{}\nbelow {index}\n", line.map_or("", String::as_str))
        };
        let text = filler("shift", self.pushes) + &(0..12).map(slot).collect::<String>();
        self.pull.push(&[("a", &text)]).review();
        self.is_overridden = false;
    }

    /// If the comment's own job does not run, a review of the same head follows.
    fn waive(&mut self, line: String, random: &mut Rng, has_job: bool) {
        let id = self.raised.iter().position(|raised| *raised == line).unwrap() + 1;
        let reason = format!("tracked in PROJ-{}", random.usize(1..4));
        let job = self.pull.write_comment("writer", None, &format!("/tiercel justify F{id} {reason}"), None);
        self.waivers.insert(line, (self.pull.comments().last().unwrap().id, reason));
        if has_job {
            job.run()
        } else {
            self.pull.review()
        };
    }

    fn fates(&self, word: &str) -> Vec<String> {
        let fate = |line: &String| {
            let (fate, reason) = match self.waivers.get(line) {
                _ if !self.present.contains(line) => ("fixed", None),
                Some((_, reason)) => ("waived", Some(reason.as_str())),
                None if self.is_overridden => ("overridden", Some("the site is down")),
                None => ("open", None),
            };
            format!("{} \"{line}\" \"{fate}\" {}", self.pull.number, Value::from(reason))
        };
        self.raised.iter().filter(|line| line.starts_with(word)).map(fate).collect()
    }
}
