//! What people and workflows do in a history. Each action returns whether every workflow has reviewed its outcome.

use std::sync::{Arc, Mutex};

use super::*;

type Act = Box<dyn FnOnce() + Send>;

const ACTIONS: [&str; 24] = [
    "push",
    "shift",
    "rename",
    "rebase",
    "force-push",
    "fix",
    "fix",
    "reintroduce",
    "justify",
    "justify",
    "justify",
    "race",
    "re-run",
    "label",
    "label",
    "overlap",
    "overlap",
    "retarget",
    "rule",
    "rule",
    "override",
    "help",
    "ask",
    "queue",
];

impl History {
    pub fn act(&mut self) -> bool {
        let action = self.random.choice(ACTIONS).unwrap();
        self.log.push(action.into());
        match action {
            "justify" => self.justification().into_iter().for_each(|justify| justify()),
            "help" => drop(self.command_job(self.pull.write_comment("outsider", None, "/tiercel help", None)).run()),
            "ask" => self.ask_for_a_review(),
            "override" if self.is_settled && self.is_informed => {
                self.model.overridden.push(self.model.violations());
                let body = format!("/tiercel override {} {REASON}", self.pull.head());
                self.pull.write_comment("maintainer", None, &body, None).run();
            }
            "override" => {}
            "queue" => self.check_the_queue(),
            "rule" => return self.change_a_rule(),
            "race" => return self.race_a_justification(),
            "overlap" => return self.overlap(),
            "re-run" => return self.review("synchronize"),
            "label" => {
                self.relabel()();
                return self.review("labeled");
            }
            "retarget" => {
                self.model.base = if self.model.base == "main" { "release" } else { "main" };
                self.model.overridden.clear();
                self.pull.retarget(self.model.base);
                // The run for the new base may have been cancelled by a label's.
                let action = self.random.choice(["reopened", "labeled"]).unwrap();
                return self.review(action);
            }
            edit => {
                self.edit(edit);
                return self.push_and_review();
            }
        }
        false
    }

    fn edit(&mut self, edit: &str) {
        let (model, random) = (&mut self.model, &mut self.random);
        let (name, number) = (model.any_file(random), model.next_number());
        let is_violation = |line: &String| line.ends_with('.');
        match edit {
            "push" => model.add_violation(random),
            "shift" => {
                let lines = model.files.get_mut(&name).unwrap();
                lines.iter_mut().filter(|line| is_violation(line)).for_each(|line| line.insert(0, ' '));
                lines.insert(0, format!("shift {number}"));
            }
            "rename" => {
                let (lines, new_name) = (model.files.remove(&name).unwrap(), format!("renamed-{number}"));
                model
                    .fixed
                    .iter_mut()
                    .filter(|(_, file)| *file == name)
                    .for_each(|(_, file)| file.clone_from(&new_name));
                model.files.insert(new_name, lines);
                self.pull.force_push(|clone| drop(clone.git(&["rm", "-q", &name])));
            }
            // Both bases gain the commit, so that a new base brings no more files into the change.
            "rebase" if model.rules["main"] == model.rules["release"] => {
                self.pull.world.push_to_main(&[(&format!("main-{number}"), "TODO on main\n")]);
                self.pull.world.clone.git(&["push", "-qf", "origin", "main:refs/heads/release"]);
                self.pull.force_push(|clone| drop(clone.git(&["rebase", "-q", "main"])));
            }
            "rebase" | "force-push" => {
                // The number makes it a new commit, also within the second of the last squash.
                let squash = |clone: &Project| {
                    clone.git(&["reset", "-q", "--soft", &clone.git(&["merge-base", "main", "HEAD"])]);
                    clone.git(&["commit", "-q", "--allow-empty", "-m", &format!("Squash {number}")]);
                };
                self.pull.force_push(squash);
            }
            "fix" => {
                let lines = model.files.get_mut(&name).unwrap();
                let violation = lines.iter().position(is_violation).map(|index| lines.remove(index));
                model.fixed.extend(violation.map(|line| (line, name)));
            }
            _ => {
                // A justification would hold only if the line came back between the same two others.
                let back = model.fixed.pop().filter(|(line, _)| !model.justified.contains(line.trim()));
                back.into_iter().for_each(|(line, file)| model.insert(&file, line, random));
            }
        }
    }

    fn commit(&mut self) {
        let (model, before) = (&self.model, self.pull.head());
        self.pull.force_push(|clone| {
            model.files.iter().for_each(|(name, lines)| _ = clone.write(name, lines.join("\n") + "\n"));
            clone.commit(&Vec::from_iter(model.is_rude.then_some(("notes", model::RUDE))));
        });
        if self.pull.head() != before {
            self.model.overridden.clear();
        }
    }

    pub fn push_and_review(&mut self) -> bool {
        self.commit();
        self.review("synchronize")
    }

    /// The job of one of the two workflows. Verdicts are not cached, and no findings file is committed.
    pub fn job(&self, step: Step, is_second: bool) -> Step {
        let step = step.env(&self.judge.variables()).env(&[("HOME", "")]).input("commit-findings", "off");
        let organisation = self.pull.world.clone.beside("organisation");
        if is_second { step.workflow("second.yml").input("rules", organisation) } else { step.workflow("first.yml") }
    }

    /// Runs each workflow's job for an event: one after the other, or one in the midst of the other.
    fn jobs(&mut self, action: &str) -> Act {
        let mut steps = vec![self.job(self.pull.on(action), false)];
        steps.extend(self.model.has_second_workflow.then(|| self.job(self.pull.on(action), true)));
        self.random.shuffle(&mut steps);
        let (pull, request) = (self.pull.clone(), self.random.usize(..24));
        Box::new(move || {
            let (outer, inner) = (steps.remove(0), steps.pop());
            interleave(
                &pull,
                request,
                Box::new(|| drop(outer.run())),
                Box::new(|| inner.into_iter().for_each(|step| drop(step.run()))),
            );
        })
    }

    pub fn review(&mut self, action: &str) -> bool {
        self.jobs(action)();
        true
    }

    fn ask_for_a_review(&mut self) {
        let step = self.pull.write_comment("writer", None, "/tiercel review", Some("main"));
        self.command_job(step).run();
    }

    pub fn command_job(&self, step: Step) -> Step {
        self.job(step, false).workflow("commands.yml")
    }

    fn relabel(&mut self) -> Act {
        let label = self.random.choice(["wip", "wip", "draft", "bug"]).unwrap();
        let labels = &mut self.model.labels;
        if labels.extract_if(.., |own| *own == label).count() == 0 {
            labels.push(label);
        }
        self.log.push(format!("{labels:?}"));
        let (pull, labels) = (self.pull.clone(), labels.clone());
        Box::new(move || _ = pull.label(&labels))
    }

    /// A label changes in the midst of a review, and its own review ends first.
    fn overlap(&mut self) -> bool {
        let slow = self.job(self.pull.on("synchronize"), false);
        let (relabel, quick) = (self.relabel(), self.jobs("labeled"));
        let overtake = Box::new(|| [relabel, quick].into_iter().for_each(|act| act()));
        interleave(&self.pull, self.random.usize(..10), Box::new(|| drop(slow.run())), overtake);
        true
    }

    fn race_a_justification(&mut self) -> bool {
        let justify = self.justification().unwrap_or(Box::new(|| ()));
        self.commit();
        let review = self.jobs("synchronize");
        interleave(&self.pull, self.random.usize(..16), review, justify);
        true
    }

    /// The base gains or loses a rule, which starts no run by itself.
    fn change_a_rule(&mut self) -> bool {
        let (rule, base) = (self.random.choice(model::RULES).unwrap(), self.model.base);
        let rules = self.model.rules.get_mut(base).unwrap();
        if !rules.remove(rule) {
            rules.insert(rule);
        }
        let clone = &self.pull.world.clone;
        let tip = self.pull.world.github.state().base(1);
        clone.git(&["switch", "-q", "--detach", &tip]);
        clone.commit(&[(GATE_FILE, &self.model.rules_text())]).git(&[
            "push",
            "-q",
            "origin",
            &format!("HEAD:refs/heads/{base}"),
        ]);
        if base == "main" {
            clone.git(&["branch", "-qf", "main"]);
        }
        // A gate that is open stays so until the next review. One that is shut may not open on the old rules.
        self.is_informed &= self.pull.gate() != "success" && self.model.overridden.is_empty();
        self.is_settled = false;
        self.log.push(format!("{:?}", self.model.rules[base]));
        if self.random.bool() {
            return self.review("labeled");
        }
        self.check_the_queue();
        false
    }

    /// A justification of some thread's finding, by its ID or as a reply.
    fn justification(&mut self) -> Option<Act> {
        let thread = self.random.choice(self.pull.threads())?;
        let id = thread.body.split('"').nth(3).unwrap().to_owned();
        let listed = self.violations_of(&thread);
        // What a reply in a shared thread means depends on the moment, so that is left to `groups.rs`.
        let (pull, as_reply) = (self.pull.clone(), self.random.bool() && listed.len() == 1);
        self.model.justified.extend(listed.into_iter().take(1));
        let body = justify(if as_reply { "" } else { &id });
        let variables = self.judge.variables().map(|(name, value)| (name.to_owned(), value.to_owned()));
        Some(Box::new(move || {
            let step = pull.write_comment("writer", as_reply.then_some(&thread), &body, None);
            let step = variables.iter().fold(step, |step, (name, value)| step.env(&[(name, value)]));
            step.env(&[("HOME", "")]).input("commit-findings", "off").workflow("commands.yml").run();
        }))
    }
}

/// Runs `inner` at one of `outer`'s requests, or after it if it makes fewer.
fn interleave(pull: &Pull, request: usize, outer: Act, inner: Act) {
    let pending = Arc::new(Mutex::new(Some(inner)));
    let fire = move || {
        let act = pending.lock().unwrap().take();
        act.into_iter().for_each(|act| act());
    };
    pull.world.github.inject("", request, Fault::Meanwhile(Box::new(fire.clone())));
    outer();
    pull.world.github.state().faults.retain(|(.., fault)| !matches!(fault, Fault::Meanwhile(_)));
    fire();
}
