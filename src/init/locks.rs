//! Which checks have to take turns when commands run side by side.

use super::check::{Check, Kind};
use super::project::is_among;

/// The tools that only read the code, and share no folder or lock with another run.
const READERS: &str = "rustfmt prettier oxfmt dprint eslint biome biome-lint biome-format oxlint xo standard \
    stylelint markdownlint cspell editorconfig-checker ruff ruff-format black isort flake8 pylint bandit pyright ty \
    pyrefly gofmt gofumpt goimports go-vet staticcheck rubocop standardrb brakeman shellcheck yamllint actionlint \
    codespell typos";
/// The programs that set something up before they start a tool.
const PREPARERS: &str = "make just task rake tox nox hatch pre-commit prek nx turbo lerna next ng";

/// Whether `check` has to keep its place among the others that do. A build or a test may write what another reads, or
/// use the same port, and so may a step that comes after one in the team's own job.
pub fn takes_turns(checks: &[Check], check: &Check) -> bool {
    let may_write = |check: &Check| {
        let mut earlier = checks.iter().take_while(|other| other.name != check.name);
        !only_reads(check) || earlier.any(|other| other.job.is_some() && other.job == check.job && !only_reads(other))
    };
    may_write(check) && checks.iter().filter(|other| may_write(other)).count() > 1
}

/// Whether all that a check runs is known to leave the folder as it is.
fn only_reads(check: &Check) -> bool {
    let is_reader = |tool: &str| is_among(READERS, tool);
    let checks_types = |tool: &str| tool == "mypy" || (tool == "tsc" && check.command.has("--noEmit"));
    check.kind <= Kind::Lint
        && !check.has_own_steps
        && !check.runs.is_empty()
        && check.runs.iter().all(|run| is_reader(&run.tool) || checks_types(&run.tool))
        && !check.programs.iter().any(|program| is_among(PREPARERS, program))
}
