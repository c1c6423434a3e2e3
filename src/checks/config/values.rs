//! Reads the plain values of configuration keys.

use crate::domain::{Problem, Result};
use crate::yaml::Node;

/// Reads a number that is not negative.
pub(super) fn whole_number(node: &Node<'_>) -> Result<usize> {
    node.scalar().and_then(|number| number.parse().ok()).ok_or_else(|| must_be(node, "a whole number", "50"))
}

/// Reads a size such as `20 MB`, in bytes.
pub(super) fn size(node: &Node<'_>) -> Result<usize> {
    let written = node.scalar().unwrap_or_default().to_lowercase();
    let digits = written.bytes().take_while(u8::is_ascii_digit).count();
    let (number, unit) = written.split_at(digits);
    let power = ["", "kb", "mb", "gb"].iter().position(|known| *known == unit.trim());
    let bytes = power.and_then(|power| number.parse::<usize>().ok()?.checked_mul(1 << (10 * power)));
    bytes.ok_or_else(|| must_be(node, "a size in bytes, KB, MB or GB", "20 MB"))
}

/// The error for a value of the wrong kind, with an `example` of the right one.
pub(super) fn must_be(node: &Node<'_>, what: &str, example: &str) -> Problem {
    node.problem(format!("`{}` must be {what}", node.key), format!("write, for example, `{}: {example}`", node.key))
}
