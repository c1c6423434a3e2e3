//! Runs the steps of action.yml by the rules of actions/runner's `CompositeActionHandler`.

mod cache;
mod expression;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use cache::Caches;
use expression::{expand, holds};
use serde_json::{Value, json};

use super::step::{Finished, outputs_in};
use super::{Run, Step, World, cleared};

/// One machine. Its temporary folder is emptied for each job.
pub struct Runner {
    /// The Action's files at the pinned ref.
    pub action: PathBuf,
    pub temp: PathBuf,
    /// Where the Action is hosted; empty for `uses: ./`.
    pub repository: &'static str,
    /// The `job` context.
    pub job: Value,
    pub caches: Caches,
    /// The process of each step that has run a script, by the step's ID.
    pub processes: HashMap<String, u32>,
}

impl Runner {
    pub fn new(world: &World) -> Self {
        let action = world.clone.beside("the action");
        fs::create_dir(&action).unwrap();
        let files = "action action.yml Cargo.toml Cargo.lock Dockerfile src LICENSE-MIT LICENSE-APACHE".split(' ');
        Run::of(cleared("cp").current_dir(env!("CARGO_MANIFEST_DIR")).arg("-R").args(files).arg(&action)).exits(0);
        let (temp, job) = (world.clone.beside("runner temp"), json!({ "container": {} }));
        Self { action, temp, repository: "hosts/tiercel", job, caches: Caches::default(), processes: HashMap::new() }
    }

    /// `uses` the Action in the job of `step`.
    #[track_caller]
    pub fn run(&mut self, step: Step, with: &[(&str, &str)]) -> Finished {
        let _ = fs::remove_dir_all(&self.temp);
        fs::create_dir_all(self.temp.join("files")).unwrap();
        let action: Value = serde_yaml::from_str(&fs::read_to_string(self.action.join("action.yml")).unwrap()).unwrap();
        assert_eq!(action["runs"]["using"], "composite");
        let github =
            json!({ "token": step.issue_token(), "event": step.payload(), "action_repository": self.repository });
        let mut contexts = json!({ "github": github, "job": self.job, "steps": {}, "inputs": {} });
        for (name, input) in action["inputs"].as_object().unwrap() {
            contexts["inputs"][name] = expand(input["default"].as_str().unwrap_or_default(), &contexts).into();
        }
        for (name, value) in with {
            *contexts["inputs"].get_mut(name).expect("action.yml has that input") = json!(value);
        }

        let (mut log, mut summary) = (Run { code: 0, stdout: String::new(), stderr: String::new() }, String::new());
        for (index, part) in action["runs"]["steps"].as_array().unwrap().iter().enumerate() {
            if !holds(part["if"].as_str().unwrap_or("true"), &contexts, log.code != 0) {
                continue;
            }
            let id = part["id"].as_str().map_or_else(|| index.to_string(), str::to_owned);
            let outputs = match part["uses"].as_str() {
                Some(other) => self.other_action(other, &expanded(&part["with"], &contexts)),
                None => {
                    let run = self.script(&step, &id, part, expanded(&part["env"], &contexts));
                    // A step that may fail is still not meant to.
                    assert!(run.code == 0 || part["continue-on-error"] != true, "{}", run.stderr);
                    log = Run {
                        code: log.code.max(run.code),
                        stdout: log.stdout + &run.stdout,
                        stderr: log.stderr + &run.stderr,
                    };
                    summary += &fs::read_to_string(self.file(&id, "summary")).unwrap();
                    outputs_in(&fs::read_to_string(self.file(&id, "output")).unwrap())
                }
            };
            contexts["steps"][&id] = json!({ "outputs": outputs });
        }
        let outputs = action["outputs"].as_object().unwrap().iter();
        let outputs =
            outputs.map(|(name, output)| (name.clone(), expand(output["value"].as_str().unwrap(), &contexts)));
        step.finish(log, outputs.collect(), summary)
    }

    pub fn file(&self, step: &str, purpose: &str) -> PathBuf {
        self.temp.join(format!("files/{purpose}-{step}"))
    }

    fn script(&mut self, step: &Step, id: &str, part: &Value, variables: HashMap<String, String>) -> Run {
        let text = part["run"].as_str().unwrap();
        assert!(part["shell"] == "bash" && !text.contains("${{"), "an expression in a script is code: {text}");
        let files = [("GITHUB_OUTPUT", self.file(id, "output")), ("GITHUB_STEP_SUMMARY", self.file(id, "summary"))];
        files.iter().for_each(|(_, file)| fs::write(file, "").unwrap());
        fs::write(self.file(id, "script"), text).unwrap();

        let mut bash = cleared("bash");
        bash.args(["--noprofile", "--norc", "-e", "-o", "pipefail"]).arg(self.file(id, "script"));
        bash.current_dir(&step.workspace).envs([
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
            ("GITHUB_JOB", "review"),
        ]);
        bash.envs::<_, _, &Path>([("RUNNER_TEMP", &*self.temp), ("GITHUB_ACTION_PATH", &self.action)]);
        bash.envs(step.variables()).envs(files).envs(variables);
        let child = bash.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        self.processes.insert(id.into(), child.id());
        child.wait_with_output().unwrap().into()
    }

    fn other_action(&mut self, uses: &str, with: &HashMap<String, String>) -> HashMap<String, String> {
        let found = match uses.split_once('@').unwrap().0 {
            "actions/cache/restore" => self.caches.restore(with, &self.temp.join("cache.tar")),
            "actions/cache/save" => {
                self.caches.save(with);
                None
            }
            other => panic!("there is no stand-in for {other}"),
        };
        found.map(|key| ("cache-matched-key".into(), key)).into_iter().collect()
    }
}

fn expanded(map: &Value, contexts: &Value) -> HashMap<String, String> {
    let entries = map.as_object().into_iter().flatten();
    entries.map(|(name, value)| (name.clone(), expand(value.as_str().unwrap(), contexts))).collect()
}
