//! What should be true of a history's pull request, worked out from its text alone.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::support::*;

pub const RUDE: &str = "you fool";
pub const RULES: [&str; 4] = ["no-fixme", "kind", "few-files", "no-wip"];
const MOST_FILES: usize = 2;

pub struct Model {
    /// Each file's lines. A violation is a word such as `TODO`, with a number of its own.
    pub files: BTreeMap<String, Vec<String>>,
    /// Violations that were fixed, and the file that each was in.
    pub fixed: Vec<(String, String)>,
    /// Whether the pull request adds the file `notes`, which a judgment objects to.
    pub is_rude: bool,
    pub labels: Vec<&'static str>,
    pub base: &'static str,
    /// Each base's rules besides `no-todo`.
    pub rules: BTreeMap<&'static str, BTreeSet<&'static str>>,
    /// That one also has an organisation's rule against `HACK`.
    pub has_second_workflow: bool,
    pub justified: BTreeSet<String>,
    /// What each override of this head and base was given for.
    pub overridden: Vec<BTreeSet<String>>,
    counter: usize,
}

impl Model {
    pub fn new(random: &mut Rng) -> Self {
        let lines = |name: &str| (name.to_owned(), filler(name, 12).lines().map(str::to_owned).collect());
        let rules: BTreeSet<_> = RULES.into_iter().filter(|rule| *rule == "no-wip" || random.u8(..4) == 0).collect();
        Self {
            files: ["one", "two"].map(lines).into(),
            fixed: Vec::new(),
            is_rude: random.u8(..3) == 0,
            labels: Vec::new(),
            base: "main",
            rules: [("main", rules.clone()), ("release", rules)].into(),
            has_second_workflow: random.u8(..3) == 0,
            justified: BTreeSet::new(),
            overridden: Vec::new(),
            counter: 0,
        }
    }

    pub fn has_rule(&self, rule: &str) -> bool {
        self.rules[self.base].contains(rule)
    }

    pub fn rules_text(&self) -> String {
        let text = |rule: &&str| match *rule {
            "no-fixme" => pattern(rule, "", "regex", "FIXME") + "### Fix\n```\nDONE\n```\n",
            "kind" => "## kind\npaths: notes\nBe kind.\n".into(),
            "few-files" => format!("## few-files\nmax-files: {MOST_FILES}\n"),
            _ => pattern(rule, "on: labels", "regex", "wip"),
        };
        pattern("no-todo", "unless: label:draft", "regex", "TODO")
            + &self.rules[self.base].iter().map(text).collect::<String>()
    }

    pub fn next_number(&mut self) -> usize {
        self.counter += 1;
        self.counter
    }

    pub fn any_file(&self, random: &mut Rng) -> String {
        random.choice(self.files.keys()).unwrap().clone()
    }

    pub fn add_violation(&mut self, random: &mut Rng) {
        let line = format!("{} {}.", random.choice(["TODO", "TODO", "FIXME", "HACK"]).unwrap(), self.next_number());
        self.insert(&self.any_file(random), line, random);
    }

    /// Adds enough violations of two rules to one file for each rule's to share a thread.
    pub fn flood(&mut self, random: &mut Rng) {
        let file = self.any_file(random);
        for word in ["TODO", "FIXME"] {
            for _ in 0..random.usize(2..6) {
                let line = format!("{word} {}.", self.next_number());
                self.insert(&file, line, random);
            }
        }
    }

    pub fn insert(&mut self, file: &str, line: String, random: &mut Rng) {
        let lines = self.files.get_mut(file).unwrap();
        lines.insert(random.usize(..=lines.len()), line);
    }

    /// All that the rules object to, before any waiver.
    pub fn violations(&self) -> BTreeSet<String> {
        let is_forbidden = |line: &String| match line.split(' ').next().unwrap() {
            "TODO" => !self.labels.contains(&"draft"),
            "FIXME" => self.has_rule("no-fixme"),
            "HACK" => self.has_second_workflow,
            _ => false,
        };
        let is_changed =
            |(name, lines): &(&String, &Vec<String>)| *name != "one" || lines.join("\n") + "\n" != filler("one", 12);
        let changed = self.files.iter().filter(is_changed).count() + usize::from(self.is_rude);
        let others = [
            (RUDE, self.is_rude && self.has_rule("kind")),
            ("checks#few-files", changed > MOST_FILES && self.has_rule("few-files")),
            ("checks#no-wip", self.labels.contains(&"wip") && self.has_rule("no-wip")),
        ];
        let lines = self.files.values().flatten().map(|line| line.trim().to_owned()).filter(is_forbidden);
        lines.chain(others.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name.to_owned())).collect()
    }

    pub fn unjustified(&self) -> BTreeSet<String> {
        &self.violations() - &self.justified
    }

    pub fn passes(&self) -> bool {
        let open = self.unjustified();
        open.is_empty() || self.overridden.iter().any(|seen| open.is_subset(seen))
    }
}
