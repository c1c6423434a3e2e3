//! Measures how often the adversarial reviewer's first prompt holds the code that a later fix touched or used.
//! docs/measurements.md defines the measure.
#![allow(clippy::unwrap_used)]

mod clone;
mod definitions;
mod needed;
mod source;

use std::path::PathBuf;

use clap::Parser;
use clone::{Case, ScratchClone};
use needed::Piece;

#[derive(Parser)]
struct Arguments {
    /// Repositories with their history
    repositories: Vec<PathBuf>,
    /// The Tiercel whose prompts are measured
    #[arg(long, default_value = env!("CARGO_BIN_EXE_tiercel"))]
    binary: PathBuf,
    /// The Tiercel that lists the cases
    #[arg(long, default_value = env!("CARGO_BIN_EXE_tiercel"))]
    lister: PathBuf,
    /// The most cases from each repository
    #[arg(long, default_value_t = 15)]
    cases: usize,
    /// Print each piece of code that a prompt lacks
    #[arg(long)]
    misses: bool,
    /// Keep the prompts in this folder
    #[arg(long)]
    prompts: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// What one case's prompt holds, and how large it is.
#[derive(Clone, Copy)]
struct Measured {
    pieces: usize,
    held: usize,
    prompt_bytes: usize,
    diff_bytes: usize,
}

fn main() {
    let arguments = Arguments::parse();
    if arguments.repositories.is_empty() {
        return println!("skipped: name some repositories, as in `cargo bench --bench first_prompt -- ../flask`");
    }
    let mut all = Vec::new();
    for repository in &arguments.repositories {
        let name = repository.canonicalize().unwrap().file_name().unwrap().to_string_lossy().into_owned();
        let clone = ScratchClone::of(repository);
        let cases = clone.cases(&arguments.lister, arguments.cases);
        let measured: Vec<_> = cases.iter().map(|case| measure(&arguments, &name, &clone, case)).collect();
        print_row(&name, &measured);
        all.extend(measured);
    }
    print_row("all", &all);
}

/// Captures a case's first prompt, and looks for the needed code in it.
fn measure(arguments: &Arguments, name: &str, clone: &ScratchClone, case: &Case) -> Measured {
    let prompt = clone.first_prompt(&arguments.binary, case);
    if let Some(folder) = &arguments.prompts {
        std::fs::create_dir_all(folder).unwrap();
        std::fs::write(folder.join(format!("{name}-{:.8}.txt", case.origin)), &prompt).unwrap();
    }
    let pieces = needed::pieces(clone, case);
    let missed: Vec<&Piece> = pieces.iter().filter(|piece| !piece.is_in(&prompt)).collect();
    if arguments.misses && !missed.is_empty() {
        println!("{name}: origin {:.8}, fix {:.8}: {} of {} missed", case.origin, case.fix, missed.len(), pieces.len());
        for piece in &missed {
            println!("    {}", piece.describe_miss(&prompt));
        }
    }
    Measured {
        pieces: pieces.len(),
        held: pieces.len() - missed.len(),
        prompt_bytes: prompt.len(),
        diff_bytes: clone.git(&["diff", &case.parent, &case.origin]).len(),
    }
}

/// Prints the shares and the medians of some cases.
fn print_row(name: &str, cases: &[Measured]) {
    let share = |part: usize, whole: usize| format!("{part}/{whole} ({}%)", (100 * part + whole / 2) / whole.max(1));
    let median = |value: fn(&Measured) -> f64| {
        let mut values: Vec<_> = cases.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        if values.is_empty() { 0.0 } else { (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0 }
    };
    let whole = cases.iter().filter(|case| case.held == case.pieces).count();
    let needless = cases.iter().filter(|case| case.pieces == 0).count();
    println!(
        "{name:<17} cases that need outside code {:<14} all cases {:<14} pieces {:<14} \
         prompt/diff {:.2} (medians: prompt {:.0} B, diff {:.0} B)",
        share(whole - needless, cases.len() - needless),
        share(whole, cases.len()),
        share(cases.iter().map(|case| case.held).sum(), cases.iter().map(|case| case.pieces).sum()),
        median(|case| case.prompt_bytes as f64 / case.diff_bytes as f64),
        median(|case| case.prompt_bytes as f64),
        median(|case| case.diff_bytes as f64),
    );
}
