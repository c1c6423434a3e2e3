//! Every part of a check file and of the configuration is used, or gets a warning.

mod globs;
mod layout;
mod leftovers;
mod list;
mod orders;
mod places;
mod planted;
mod pull_requests;
mod settings;
mod terms;

use serde_json::Value;

use crate::support::*;

/// How one check's body was read.
#[derive(Debug)]
struct Read {
    /// One, or two where the body makes a command and a pattern.
    checks: Vec<Value>,
    /// Each with its line within the body, counted from 1.
    warnings: Vec<(usize, String)>,
}

impl Read {
    fn commands(&self) -> String {
        self.checks.iter().filter_map(|check| check["command"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// `role text` of each fence that is matched.
    fn patterns(&self) -> String {
        let fences = self.checks.iter().flat_map(|check| check["patterns"].as_array().unwrap());
        let shown = |fence: &Value| format!("{} {}", fence["role"].as_str().unwrap(), fence["text"].as_str().unwrap());
        fences.map(shown).collect::<Vec<_>>().join(", ")
    }

    fn warned_lines(&self) -> Vec<usize> {
        self.warnings.iter().map(|(line, _)| *line).collect()
    }
}

/// Lists a gate check for each body, in a file of its own, in one run.
fn read<'a>(bodies: impl IntoIterator<Item = &'a str>) -> Vec<Read> {
    let project = Project::with(&[("src/a.ts", ""), ("lib/a.ts", ""), ("web/a.ts", "")]);
    let file = |index: usize| format!(".claude/checks/{index}.gate.md");
    let bodies: Vec<_> = bodies.into_iter().collect();
    for (index, body) in bodies.iter().enumerate() {
        project.write(file(index), format!("## c{index}\n{body}\n"));
    }
    let listed = project.tiercel(&["list", "--format", "json"]).exits(0).json();
    let of_file = |index| {
        let prefix = format!("{}:", file(index));
        let checks = listed["checks"].as_array().unwrap().iter();
        let warning = |warning: &Value| {
            let (line, message) = warning.as_str().unwrap().strip_prefix(&prefix)?.split_once(": ").unwrap();
            Some((line.parse::<usize>().unwrap() - 1, message.to_owned()))
        };
        Read {
            checks: checks.filter(|check| check["source"].as_str().unwrap().starts_with(&prefix)).cloned().collect(),
            warnings: listed["warnings"].as_array().unwrap().iter().filter_map(warning).collect(),
        }
    };
    (0..bodies.len()).map(of_file).collect()
}

/// Holds each body to its commands, its patterns and the lines of its warnings.
#[track_caller]
fn assert_read(cases: &[(&str, &str, &str, &[usize])]) {
    let wrong: Vec<_> = cases
        .iter()
        .zip(read(cases.iter().map(|case| case.0)))
        .filter(|((_, commands, patterns, lines), read)| {
            read.commands() != *commands || read.patterns() != *patterns || read.warned_lines() != *lines
        })
        .map(|(case, read)| format!("{case:?}\n  got {:?} {:?} {:?}", read.commands(), read.patterns(), read.warnings))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
