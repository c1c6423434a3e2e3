//! Tells a model what works in the sandbox for the languages of the change, which is found by trying it there.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::manifests::{Ecosystem, Manifest};
use super::runner::Runner;
use crate::adversarial::Context;
use crate::{syntax, text};

/// The most dependencies that one list names.
const MAX_NAMES: usize = 40;

/// What to try for one ecosystem, and what to say of it.
struct Toolchain {
    ecosystem: Ecosystem,
    name: &'static str,
    extensions: &'static str,
    /// Commands that print a version. Without the first, nothing of the ecosystem runs.
    commands: &'static [&'static str],
    /// The function in `probe.sh` that looks for dependencies.
    finder: &'static str,
    /// How a script reaches the project's own code.
    advice: &'static str,
}

/// Every ecosystem.
const TOOLCHAINS: [Toolchain; 8] = [
    Toolchain {
        ecosystem: Ecosystem::Python,
        name: "Python",
        extensions: "py pyi",
        commands: &["python3 --version", "python3 -m pytest --version"],
        finder: "python_packages",
        advice: "Import the project's modules by name: the copy, with its `src`, comes before any installed version. \
                 Activate no environment, and use no `multiprocessing`.",
    },
    Toolchain {
        ecosystem: Ecosystem::Node,
        name: "JavaScript and TypeScript",
        extensions: "js jsx mjs cjs ts tsx mts cts vue svelte",
        commands: &[
            "node --version",
            "node --experimental-strip-types --version",
            "tsx --version",
            "tsc --version",
            "esbuild --version",
            "vitest --version",
            "jest --version",
            "mocha --version",
            "bun --version",
            "deno --version",
        ],
        finder: "node_packages",
        advice: "Import the project's files by path, as `./src/a.js`. A workspace's packages are the copy's, unbuilt. \
                 TypeScript needs one of the tools above besides plain `node`.",
    },
    Toolchain {
        ecosystem: Ecosystem::Go,
        name: "Go",
        extensions: "go",
        commands: &["go version"],
        finder: "go_modules",
        advice: "Write a `_test.go` file into the package, and run `go test -run NAME ./PACKAGE`. Builds start cold.",
    },
    Toolchain {
        ecosystem: Ecosystem::Rust,
        name: "Rust",
        extensions: "rs",
        commands: &["rustc --version", "cargo --version"],
        finder: "crates",
        advice: "Write `tests/repro.rs` in the crate, and run `cargo test --test repro`. Builds start cold.",
    },
    Toolchain {
        ecosystem: Ecosystem::Ruby,
        name: "Ruby",
        extensions: "rb rake gemspec",
        commands: &["ruby --version", "rspec --version", "bundle --version"],
        finder: "gems",
        advice: "`require` finds the copy's `lib` first. Gems in `vendor/bundle` need `bundle exec`.",
    },
    Toolchain {
        ecosystem: Ecosystem::Jvm,
        name: "Java and Kotlin",
        extensions: "java kt kts",
        commands: &["java -version", "javac -version", "kotlinc -version", "mvn --version"],
        finder: "jars",
        advice: "Compile what you need with `javac -sourcepath`. Jars are under `~/.m2/repository/` and \
                 `~/.gradle/caches/modules-2/files-2.1/`. Gradle needs sockets, so it does not run.",
    },
    Toolchain {
        ecosystem: Ecosystem::Dotnet,
        name: "C#",
        extensions: "cs",
        commands: &["dotnet --version"],
        finder: "nuget_packages",
        advice: "Packages are under `~/.nuget/packages/`. `dotnet test` needs sockets, so write a program.",
    },
    Toolchain {
        ecosystem: Ecosystem::C,
        name: "C and C++",
        extensions: "c h cc cpp cxx hpp",
        commands: &["cc --version", "c++ --version", "make --version", "cmake --version"],
        finder: ":",
        advice: "Compile the files that you need with a `main` of your own.",
    },
];

/// Programs that are of use in any script.
const GENERAL_COMMANDS: [&str; 4] = ["bash --version", "perl --version", "jq --version", "make --version"];

/// The section for a prompt.
pub(super) fn write(context: &Context<'_>, runner: &Runner<'_>) -> String {
    let extensions: BTreeSet<_> =
        context.change.files.iter().filter_map(|it| syntax::file_extension(&it.path)).collect();
    let is_used = |toolchain: &&Toolchain| {
        let is_changed = |it: &Manifest| it.ecosystem == toolchain.ecosystem && context.change.touches(&it.path);
        toolchain.extensions.split(' ').any(|it| extensions.contains(it)) || runner.manifests.iter().any(is_changed)
    };
    let toolchains: Vec<_> = TOOLCHAINS.iter().filter(is_used).collect();
    let printed = runner.probe(&probe(&toolchains, &runner.manifests));
    let mut sections = printed.split("next\n");

    let mut found = format!("Shell: {}\n", [vec!["sh"], marked(sections.next(), "works ")].concat().join(", "));
    for toolchain in toolchains {
        found += &describe(toolchain, sections.next(), &runner.manifests);
    }
    let seconds = context.policy.adversarial.proof_timeout.as_secs();
    format!(
        "# What a `repro` script can use\n\n\
         Scripts will be run: by `sh -e`, or by their `#!` line, at the root of a fresh copy of the head and then of \
         the base, with {seconds} s for each. The copy has no `.git` and nothing built. There is no network, not even \
         loopback, so call handlers directly. A script can write only in the copy and in `$TMPDIR`.\n\n\
         To prove a fault, run the project's real code, print what is wrong, and exit non-zero on the head and 0 on \
         the base. If the base lacks that code, test for it first and exit 0. Hide no errors. A missing program or \
         module, a mistake in the script, or a time-out proves nothing.\n\n\
         These have been tried there:\n\n{}",
        text::fenced("data", context.redactor.mask(&found).trim_end())
    )
}

/// A script that prints a section for the shell and one for each toolchain, each ended by `next`.
fn probe(toolchains: &[&Toolchain], manifests: &[Manifest]) -> String {
    let try_all = |commands: &[&str]| commands.iter().map(|it| format!("works {it}\n")).collect::<String>();
    let mut script = format!("#!/bin/sh\n{}\n{}echo next\n", include_str!("probe.sh"), try_all(&GENERAL_COMMANDS));
    for toolchain in toolchains {
        script += &try_all(toolchain.commands);
        for manifest in manifests.iter().filter(|manifest| manifest.ecosystem == toolchain.ecosystem) {
            let folder = Path::new(".").join(&manifest.path).parent().map(|it| it.to_string_lossy().into_owned());
            let arguments = folder.iter().chain(&manifest.dependencies).map(String::as_str);
            let _ = writeln!(script, "{} {}", toolchain.finder, shlex::try_join(arguments).unwrap_or(".".into()));
        }
        script += "echo next\n";
    }
    script
}

/// What is said of a toolchain, given its section of the probe's output.
fn describe(toolchain: &Toolchain, section: Option<&str>, manifests: &[Manifest]) -> String {
    let programs = marked(section, "works ");
    if programs.is_empty() {
        return format!("{}: nothing runs it here\n", toolchain.name);
    }
    let mut text = format!("{}: {}\n  {}\n", toolchain.name, programs.join(", "), toolchain.advice);
    let present = marked(section, "has ");
    let own = manifests.iter().filter(|manifest| manifest.ecosystem == toolchain.ecosystem);
    let declared: BTreeSet<_> = own.flat_map(|manifest| &manifest.dependencies).cloned().collect();
    let (installed, missing): (Vec<_>, Vec<_>) = declared.into_iter().partition(|it| present.contains(&it.as_str()));
    for (label, names) in [("Installed", installed), ("Not installed", missing)] {
        if !names.is_empty() {
            let _ = writeln!(text, "  {label}: {}", text::first_lines(names, MAX_NAMES).replace('\n', ", "));
        }
    }
    text
}

/// What follows `mark` on each line of a section that starts with it.
fn marked<'a>(section: Option<&'a str>, mark: &str) -> Vec<&'a str> {
    section.unwrap_or_default().lines().filter_map(|line| line.strip_prefix(mark)).map(str::trim).collect()
}
