//! Every figure in docs/performance.md. `benches/compare.sh` installs the peers and runs it.
#![allow(clippy::unwrap_used)]

mod chart;
mod peers;
mod scale;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] =
        [("peers", peers::run), ("repository", scale::repository), ("scaling", scale::growth), ("model", scale::model)];
    parts
        .iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|word| word == name))
        .for_each(|(_, run)| run());
}
