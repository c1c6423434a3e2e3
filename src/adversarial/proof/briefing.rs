//! Tells a model what works in the sandbox, which is found by trying it there.

use super::runner::Runner;
use crate::adversarial::Context;
use crate::change::Side;
use crate::text;

/// Prints the version of each interpreter that starts.
const PROBE: &str = "for name in python3 node ruby; do
  if version=$($name --version 2>/dev/null); then echo \"$name: $version\"; fi
done";

/// The section for a prompt.
pub(super) fn write(context: &Context<'_>, runner: &Runner<'_>) -> String {
    let found = runner.run(PROBE, Side::Head).map(|run| run.output).unwrap_or_default();
    let seconds = context.policy.adversarial.proof_timeout.as_secs();
    format!(
        "# The sandbox for `repro` scripts\n\nA script is run by `sh -e`, or by its `#!` line, at the root of a fresh \
         copy of the head and then of the base. It has {seconds} s on each, and no network. These work there:\n\n{}",
        text::fenced("data", found.trim())
    )
}
