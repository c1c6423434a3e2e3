//! Every figure in docs/performance.md. `benches/compare.sh` installs the peers and runs it.
#![allow(clippy::unwrap_used)]

mod chart;
mod growth;
mod languages;
mod peers;
mod scale;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 7] = [
        ("peers", peers::run),
        ("replay", scale::replay),
        ("jobs", scale::jobs),
        ("growth", growth::run),
        ("large-file", scale::large_file),
        ("repository", scale::repository),
        ("model", scale::model),
    ];
    for (name, run) in parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|word| word == name)) {
        if named.len() == 1 {
            run();
        } else {
            // A program's peak memory counts as at least that of the process which starts it.
            assert!(std::process::Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap().success());
        }
    }
}
