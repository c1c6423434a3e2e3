//! Which checks have to take turns when commands run side by side.

use super::check::{Check, Kind};
use super::package::Ecosystem;
use super::project::is_among;

/// The tools that only read the code, share no folder or lock with another run, and pass over what git ignores.
const READERS: &str = "rustfmt prettier oxfmt dprint biome biome-lint biome-format oxlint xo standard ruff \
    ruff-format black ty pyrefly typos editorconfig-checker actionlint";
/// The tools that are like those, but would also read what a build writes meanwhile.
const WALKERS: &str = "eslint stylelint markdownlint cspell isort flake8 pylint bandit mypy pyright gofmt gofumpt \
    goimports go-vet staticcheck rubocop standardrb brakeman shellcheck yamllint codespell";
/// The programs that set something up before they start a tool.
const PREPARERS: &str = "make just task rake tox nox hatch pre-commit prek nx turbo lerna next ng";

/// Whether `check` has to keep its place among the others that do. A build or a test may write what another reads, or
/// use the same port, and so may a step that comes after one in the team's own job.
pub fn takes_turns(checks: &[Check], check: &Check) -> bool {
    let has_products = checks.iter().any(makes_files);
    let is_free = |check: &Check| only_reads(check, !has_products || check.takes_files());
    let is_bound = |check: &Check| {
        let mut earlier = checks.iter().take_while(|other| other.name != check.name);
        !is_free(check)
            || earlier.any(|other| other.job.is_some() && other.job == check.job && !only_reads(other, true))
    };
    is_bound(check) && checks.iter().filter(|other| is_bound(other)).count() > 1
}

/// Whether all that a check runs is known to leave the folder as it is. `may_walk` lets it read what git ignores.
fn only_reads(check: &Check, may_walk: bool) -> bool {
    let is_walker = |tool: &str| is_among(WALKERS, tool) || (tool == "tsc" && check.command.has("--noEmit"));
    check.kind <= Kind::Lint
        && !has_unknown_steps(check)
        && check.runs.iter().all(|run| is_among(READERS, &run.tool) || (may_walk && is_walker(&run.tool)))
}

/// Whether a check may write files that a linter takes for source, as JavaScript's reports of coverage have.
fn makes_files(check: &Check) -> bool {
    check.kind == Kind::Build
        || has_unknown_steps(check)
        || (check.kind == Kind::Test && check.ecosystems.contains(&Ecosystem::Node))
}

fn has_unknown_steps(check: &Check) -> bool {
    check.has_own_steps || check.runs.is_empty() || check.programs.iter().any(|program| is_among(PREPARERS, program))
}
