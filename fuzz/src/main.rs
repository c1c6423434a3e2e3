//! Feeds libFuzzer's inputs to the reader that `READER` names. Only the readers are built, which keeps it quick.
#![no_main]
#![allow(dead_code, unused_imports, unused_macros)]

#[path = "../../src/repo_path.rs"]
mod repo_path;
#[path = "../../src/text.rs"]
mod text;
#[path = "../../src/tool_output/mod.rs"]
mod tool_output;

/// Stands in for what `text` needs of the real `domain`.
mod domain {
    #[derive(Clone, Copy)]
    pub struct LineRange {
        pub start: u32,
        pub end: u32,
    }

    impl LineRange {
        pub fn single(line: u32) -> Self {
            Self { start: line, end: line }
        }
    }
}

/// Stands in for what `tool_output::figures` needs of the real `syntax`, without its grammars.
mod syntax {
    pub fn language_of(path: &str) -> Option<()> {
        path.ends_with(".rs").then_some(())
    }
}

use std::sync::LazyLock;

use tool_output::{CustomFormat, ParsedOutput, READERS, Role, wording};

/// What is fuzzed: the name of a file in `formats/`, or `reports`, or `all`.
static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER names a reader"));
/// Two formats as a check might describe them: one of one line, and one of two.
static CUSTOM_FORMATS: LazyLock<[CustomFormat; 2]> = LazyLock::new(|| {
    [r"^(?<path>\S+) line (?<line>\d+): (?<message>.*)", r"^(?<message>.*)\n +in (?<path>.*)"]
        .map(|expression| CustomFormat::new(expression).unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    if *READER == "reports" {
        let _ = tool_output::read_report(text);
        return;
    }
    let lines: Vec<_> = text.lines().collect();
    assert_indices_hold(&lines, &parse(&lines));
});

/// Runs the chosen reader, with the second half of the lines as stderr.
fn parse(lines: &[&str]) -> ParsedOutput {
    let stderr_from = lines.len() / 2;
    match READER.as_str() {
        "custom" => tool_output::read_with(lines, stderr_from, |output| {
            for format in CUSTOM_FORMATS.iter() {
                format.read(output);
            }
        }),
        "all" => {
            for line in lines {
                let _ = wording::incomplete_reason(line);
                let _ = wording::is_harmless(line);
                let _ = wording::is_summary(line, "");
                let _ = wording::source_candidates(line);
            }
            tool_output::read(lines, stderr_from, &[])
        }
        name => {
            let (_, read) = READERS.iter().find(|(own, _)| *own == name).expect("no such reader");
            tool_output::read_with(lines, stderr_from, read)
        }
    }
}

/// Checks every number in the result that its callers index with.
fn assert_indices_hold(lines: &[&str], parsed: &ParsedOutput) {
    for ((line, role), prefix_length) in lines.iter().zip(&parsed.roles).zip(&parsed.prefix_lengths) {
        assert!(line.is_char_boundary(*prefix_length));
        if let Role::Structured(index) | Role::FreeText(index) = role {
            assert!(*index < parsed.diagnostics.len());
        }
    }
    assert!(parsed.incomplete.iter().filter_map(|(_, line)| *line).all(|line| line < lines.len()));
    assert!(parsed.hints.iter().all(|(_, line)| *line < lines.len()));
}
