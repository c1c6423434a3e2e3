//! Seeded edits after an approval or a pass. Each says by itself whether it leaves what was approved as it was.
//!
//! `APPROVAL_ROUNDS` sets how many are tried.

use fastrand::Rng;

use super::*;

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("APPROVAL_ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}

/// A file with one justified line, and a like file of the base beside it.
struct Case {
    folder: String,
    name: String,
    lines: Vec<String>,
    /// Whether the justified line is still what and where it was.
    holds: bool,
    log: Vec<&'static str>,
}

impl Case {
    fn path(&self) -> String {
        format!("{}/{}", self.folder, self.name)
    }

    fn original(&self) -> Vec<String> {
        filler(&self.folder, 12).lines().map(str::to_owned).collect()
    }

    fn save(&self, project: &Project) {
        project.write(self.path(), self.lines.join("\n") + "\n");
    }

    fn edit(&mut self, project: &Project, random: &mut Rng) {
        let at = self.lines.iter().position(|line| line.contains("limit")).unwrap();
        let edits = ["shift", "indent", "move", "rename", "neighbour", "number", "word", "like file", "other file"];
        let edit = random.choice(edits).unwrap();
        self.log.push(edit);
        match edit {
            "shift" => self.lines.insert(0, format!("shift {}", random.u64(..))),
            "indent" => self.lines[at].insert(0, '\t'),
            "move" => self.lines.swap(at, random.usize(..12)),
            "neighbour" => self.lines.insert(at + 1, format!("next {}", random.u64(..))),
            "number" => self.lines[at].push('0'),
            "word" => self.lines[at].push_str(" always"),
            _ => {
                std::fs::remove_file(project.root.join(self.path())).unwrap();
                let line = self.lines[at].clone();
                let is_in_base = self.name == "based" || self.name == "like";
                if edit == "like file" && is_in_base {
                    project.write(self.path(), self.original().join("\n") + "\n");
                }
                (self.name, self.lines) = match edit {
                    "like file" if self.name != "like" => ("like".into(), [self.original(), vec![line]].concat()),
                    "rename" => (format!("new-{}", random.u64(..)), self.lines.clone()),
                    _ => (
                        format!("other-{}", random.u64(..)),
                        (0..12).map(|_| noise(random.u64(..), 20)).chain([line]).collect(),
                    ),
                };
            }
        }
        self.holds &= ["shift", "indent", "move", "rename", "neighbour"].contains(&edit);
        self.save(project);
    }
}

#[test]
fn a_justification_holds_exactly_while_its_line_and_file_are_the_same() {
    for seed in seeds(1) {
        let random = &mut Rng::with_seed(seed);
        let project = Project::empty();
        let new_case = |index| {
            let name = if random.bool() { "based" } else { "added" };
            Case { folder: format!("case{index}"), name: name.into(), lines: Vec::new(), holds: true, log: vec![name] }
        };
        let mut cases: Vec<_> = (0..30).map(new_case).collect();
        for case in &mut cases {
            case.lines = case.original();
            project.write(format!("{}/like", case.folder), case.lines.join("\n") + "\n");
            if case.name == "based" {
                case.save(&project);
            }
        }
        project
            .commit(&[(GATE_FILE, &pattern("limit", "", "regex", "limit")), NO_STARTERS])
            .git(&["switch", "-qc", "feature"]);
        for case in &mut cases {
            case.lines.insert(6, "limit = 5".into());
            case.save(&project);
        }
        justify_all(&project);
        for _ in 0..3 {
            cases.iter_mut().filter(|case| case.holds).for_each(|case| case.edit(&project, random));
            let open = project.review(&[]).places();
            for case in &cases {
                let is_open = open.iter().any(|place| place.starts_with(&format!("{}:", case.path())));
                assert_eq!(is_open, !case.holds, "seed {seed}, {}: {:?}", case.folder, case.log);
            }
        }
    }
}

/// With no model at hand, a judgment passes only if the earlier pass is taken for it.
#[test]
fn a_stored_pass_holds_exactly_while_its_rules_base_and_data_are_the_same() {
    let judged = |settings: &str, text: &str| format!("## kind\npaths: *.txt\n{settings}\n{text}\n");
    for seed in seeds(6) {
        let mut random = Rng::with_seed(seed);
        // A label may excuse it; an advisory finding makes the review leave a ledger.
        let (excusable, has_ledger) = (random.u8(..4) == 0, random.bool());
        let settings = if excusable { "unless: label:trusted" } else { "" };
        let rule = judged(settings, "Be kind.");
        let world = world(&rule, &[(QUALITY_FILE, NO_TODO)]);
        let first = world.clone.git(&["rev-parse", "main"]);
        world.push_to_main(&[("main.txt", "main\n")]);
        branch(&world, "release");
        let pull = world.open_pr(&[("a.txt", if has_ledger { "TODO\n" } else { "fine\n" })]);
        pull.label(&["trusted"]).step().env(&content_model().variables()).run().exits(0);

        let changes = [
            "other file",
            "other rule",
            "rule elsewhere",
            "title",
            "label",
            "wording",
            "new rule",
            "scope",
            "retarget",
            "rewind",
        ];
        let change = changes[(seed as usize + random.usize(..2) * 5) % changes.len()];
        let rules = |text: &str| _ = world.push_to_main(&[(GATE_FILE, text)]);
        match change {
            "other file" => _ = world.push_to_main(&[("b.txt", "b\n")]),
            "other rule" => rules(&[&pattern("no-hack", "", "regex", "HACK"), rule.as_str()].concat()),
            "rule elsewhere" => {
                _ = world
                    .push_to_main(&[("b.py", ""), (GATE_FILE, &format!("{rule}## terse\npaths: *.py\nBe terse.\n"))])
            }
            "title" => _ = pull.edit(|pull| pull.title = "Another".into()),
            "label" => _ = pull.label(&[]),
            "wording" => rules(&judged(settings, "Be very kind.")),
            "new rule" => rules(&format!("{rule}## terse\nBe terse.\n")),
            "scope" => rules(&judged(&format!("scope: file\n{settings}"), "Be kind.")),
            "retarget" => _ = pull.retarget("release"),
            _ => _ = git(&world.bare, &["update-ref", "refs/heads/main", &first]),
        }
        let holds = match change {
            "new rule" => false,
            "label" => !excusable,
            _ => excusable || changes[..4].contains(&change),
        };
        let expected = if holds { "success" } else { "error" };
        let case = format!("seed {seed}: {change}, excusable {excusable}, ledger {has_ledger}");
        assert_eq!(pull.through_the_queue(|step| step), expected, "queue, {case}");
        pull.on("labeled").run();
        assert_eq!(pull.gate(), expected, "{case}");
    }
}
