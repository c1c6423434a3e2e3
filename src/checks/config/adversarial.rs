//! The settings under `tiercel.adversarial`.

use std::time::Duration;

use super::values::{must_be, whole_number};
use crate::checks::settings::parse_duration;
use crate::domain::{Result, Thresholds};
use crate::globs::PathSet;
use crate::yaml::Node;

/// How deeply the adversarial reviewer looks at a change, and which of its findings block.
#[derive(Clone)]
pub struct AdversarialPolicy {
    /// The largest change that counts as trivial.
    pub trivial: ChangeSize,
    /// The largest change that counts as small.
    pub small: ChangeSize,
    /// Paths whose change is never trivial.
    pub sensitive: Option<PathSet>,
    /// How many findings of each category it takes to block.
    pub thresholds: Thresholds,
    pub max_rounds: u32,
    /// How long a reproduction script may run.
    pub proof_timeout: Duration,
}

/// The size of a change.
#[derive(Clone, Copy, Default)]
pub struct ChangeSize {
    pub files: usize,
    /// Lines added and deleted.
    pub lines: usize,
}

impl Default for AdversarialPolicy {
    fn default() -> Self {
        Self {
            trivial: ChangeSize { files: 1, lines: 20 },
            small: ChangeSize { files: 3, lines: 100 },
            sensitive: None,
            thresholds: Thresholds::default(),
            max_rounds: 5,
            proof_timeout: Duration::from_secs(120),
        }
    }
}

impl AdversarialPolicy {
    /// Applies the keys under `adversarial:`.
    pub(super) fn overlay(&mut self, node: &Node<'_>) -> Result<()> {
        const KEYS: [&str; 6] = ["trivial", "small", "never-trivial", "block", "max-rounds", "proof-timeout"];
        for entry in node.entries("adversarial: { max-rounds: 5 }")? {
            match entry.key.as_str() {
                "trivial" => self.trivial.overlay(&entry)?,
                "small" => self.small.overlay(&entry)?,
                "never-trivial" => self.sensitive = Some(entry.globs()?).filter(|globs| !globs.written().is_empty()),
                "block" => overlay_thresholds(&mut self.thresholds, &entry)?,
                "max-rounds" => self.max_rounds = above_zero(&entry, "a whole number above zero")?,
                "proof-timeout" => {
                    let time = entry.scalar().and_then(|time| parse_duration(&time));
                    self.proof_timeout = time.ok_or_else(|| must_be(&entry, "a time", "5m"))?;
                }
                _ => return Err(entry.unknown_key("adversarial", &KEYS)),
            }
        }
        Ok(())
    }
}

impl ChangeSize {
    /// Whether `other` is no larger, in files and in lines.
    pub fn holds(self, other: Self) -> bool {
        other.files <= self.files && other.lines <= self.lines
    }

    /// Applies the keys under `trivial:` or `small:`.
    fn overlay(&mut self, node: &Node<'_>) -> Result<()> {
        for entry in node.entries(&format!("{}: {{ files: 3, lines: 100 }}", node.key))? {
            match entry.key.as_str() {
                "files" => self.files = whole_number(&entry)?,
                "lines" => self.lines = whole_number(&entry)?,
                _ => return Err(entry.unknown_key(&node.key, &["files", "lines"])),
            }
        }
        Ok(())
    }
}

/// Applies the keys under `block:`.
fn overlay_thresholds(thresholds: &mut Thresholds, node: &Node<'_>) -> Result<()> {
    for entry in node.entries("block: { security: 1, correctness: 2 }")? {
        let threshold = match entry.key.as_str() {
            "security" => &mut thresholds.security,
            "correctness" => &mut thresholds.correctness,
            _ => return Err(entry.unknown_key("block", &["security", "correctness"])),
        };
        *threshold = match entry.scalar().as_deref() {
            Some("never") => None,
            _ => Some(above_zero(&entry, "a whole number above zero, or `never`")? as usize),
        };
    }
    Ok(())
}

/// Reads a positive number. `what` describes it in the error.
fn above_zero(node: &Node<'_>, what: &str) -> Result<u32> {
    node.scalar()
        .and_then(|number| number.parse().ok())
        .filter(|number| *number > 0)
        .ok_or_else(|| must_be(node, what, "3"))
}
