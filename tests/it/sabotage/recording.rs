//! What a tool did on one variant, kept in `tests/recordings/TOOL/VARIANT.{status,stdout,stderr,report}`.
//! An empty stream has no file. `VARIANT-again` is a second run, in another folder, if that printed something else.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use super::programs::Installed;
use super::tool::{Tool, Variant};
use crate::support::cleared;

/// Stands for the folder that the tool ran in.
pub const ROOT: &str = "@ROOT@";

#[derive(Clone, PartialEq)]
pub struct Recording {
    /// `exit N` or `signal N`.
    pub status: String,
    pub stdout: String,
    pub stderr: String,
    /// A tool that crashes may leave an empty one.
    pub report: Option<String>,
}

pub fn folder_of(tool: &Tool) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings").join(tool.name)
}

impl Recording {
    pub fn load(folder: &Path, name: &str) -> Option<Self> {
        let read = |part| fs::read_to_string(folder.join(format!("{name}.{part}"))).ok();
        Some(Self {
            status: read("status")?.trim().into(),
            stdout: read("stdout").unwrap_or_default(),
            stderr: read("stderr").unwrap_or_default(),
            report: read("report"),
        })
    }

    pub fn save(&self, folder: &Path, name: &str) {
        fs::create_dir_all(folder).unwrap();
        let status = format!("{}\n", self.status);
        let parts = [("status", &status), ("stdout", &self.stdout), ("stderr", &self.stderr)];
        for (part, text) in parts {
            let file = folder.join(format!("{name}.{part}"));
            if text.is_empty() { _ = fs::remove_file(file) } else { fs::write(file, text).unwrap() }
        }
        if let Some(report) = &self.report {
            fs::write(folder.join(format!("{name}.report")), report).unwrap();
        }
    }

    /// Runs the real tool, without Tiercel.
    fn make(tool: &Tool, variant: Variant, installed: &Installed) -> Self {
        let project = tool.project("");
        tool.commit(&project, variant, "");
        let output = cleared("sh")
            .args(["-c", &format!("exec {}", tool.command)])
            .current_dir(&project.root)
            .env("HOME", &project.home)
            .envs(installed.variables(tool, &project))
            .output()
            .unwrap();
        let neutral = |bytes: Vec<u8>| installed.neutral(&project, String::from_utf8(bytes).unwrap());
        let signal = || format!("signal {}", output.status.signal().unwrap());
        Self {
            status: output.status.code().map_or_else(signal, |code| format!("exit {code}")),
            stdout: neutral(output.stdout),
            stderr: neutral(output.stderr),
            report: tool.report.and_then(|file| fs::read(project.root.join(file)).ok()).map(neutral),
        }
    }
}

pub fn record(tool: &Tool, installed: &Installed) {
    let folder = folder_of(tool);
    _ = fs::remove_dir_all(&folder);
    for variant in Variant::RECORDED {
        let first = Recording::make(tool, variant, installed);
        first.save(&folder, variant.name());
        let passes = tool.only_warns && !Variant::SABOTAGE.contains(&variant);
        assert_eq!(first.status == "exit 0", passes, "{} on {}: {}", tool.name, variant.name(), first.status);
        if variant == Variant::Base || (variant == Variant::NewError && tool.tests.is_some()) {
            let second = Recording::make(tool, variant, installed);
            if second != first {
                second.save(&folder, &format!("{}-again", variant.name()));
            }
        }
    }
}
