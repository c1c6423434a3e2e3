//! What the tests of proofs share: one review that tries many scripts.

use super::*;

/// What a script should show.
#[derive(Clone, Copy)]
pub enum Shows {
    Proof,
    Refutation,
    /// Nothing, for a reason with these words.
    Nothing(&'static str),
}

/// A project whose change has a file for each script's finding to stand on.
pub struct Bench {
    pub project: Project,
    variables: Vec<(&'static str, String)>,
}

impl Bench {
    /// `base` is committed on `main`, and `head` written over it.
    pub fn new(base: &[(&str, &str)], head: &[(&str, &str)]) -> Self {
        let settings = "---\ntiercel: { adversarial: { block: { correctness: 1 }, proof-timeout: 10m } }\n---\n";
        let project = Project::with(&[base, &[("CLAUDE.md", settings)]].concat());
        for (path, text) in head {
            project.write(path, text);
        }
        Self { project, variables: Vec::new() }
    }

    pub fn set(&mut self, name: &'static str, value: impl AsRef<std::ffi::OsStr>) {
        self.variables.push((name, value.as_ref().to_str().unwrap().to_owned()));
    }

    /// Writes a file in the user's home folder.
    pub fn at_home(&self, path: &str, text: &str) {
        self.project.write(self.project.home.join(path), text);
    }

    /// Reviews with `--prove`.
    pub fn review(&self, reviewer: &Reviewer, arguments: &[&str]) -> Run {
        let own = self.variables.iter().map(|(name, value)| (*name, value.as_str()));
        let variables: Vec<_> = reviewer.server.variables().into_iter().chain(own).collect();
        self.project.review_with(&variables, &[&["--adversarial", "--depth", "full", "--prove"], arguments].concat())
    }

    /// Checks what each script shows, and returns the first prompt.
    #[track_caller]
    pub fn check(&self, scripts: &[(&str, Shows)]) -> String {
        let mut claims = Vec::new();
        for (index, (script, _)) in scripts.iter().enumerate() {
            self.project.write(format!("place{index}.txt"), format!("place {index}\n"));
            let words = noise(index as u64, 24);
            let finding = claim("high correctness", &format!("place{index}.txt:1"), &format!("Fault{words} strikes."));
            claims.push(with(finding, "repro", *script));
        }
        let reviewer = Reviewer::finding(&claims);
        let findings = self.review(&reviewer, &["--no-write"]).findings("open");

        let mut wrong = Vec::new();
        for (index, (script, expected)) in scripts.iter().enumerate() {
            let finding = findings.iter().find(|it| it["path"] == format!("place{index}.txt")).unwrap();
            let (is_proven, is_doubted) = (finding["proven"] == true, finding["doubt"].is_string());
            let is_right = match expected {
                Shows::Proof => is_proven,
                Shows::Refutation => is_doubted,
                Shows::Nothing(words) => {
                    !is_proven && !is_doubted && finding["unproven"].as_str().is_some_and(|it| it.contains(words))
                }
            };
            if !is_right {
                let [unproven, doubt, detail] = ["unproven", "doubt", "detail"].map(|key| &finding[key]);
                wrong.push(format!("{script}\n  => unproven: {unproven}, doubt: {doubt}, detail: {detail}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
        reviewer.server.prompts().remove(0)
    }
}

/// Whether this machine has a program.
pub fn has(program: &str) -> bool {
    cleared(program).arg("--version").output().is_ok_and(|output| output.status.success())
}

/// A script that runs `body` on the head, and passes on the base.
pub fn on_head_only(body: &str) -> String {
    format!("[ -f place0.txt ] || exit 0\n{body}")
}
