//! Feeds libFuzzer's inputs to the reader that `READER` names. Only the readers are built, which keeps it quick.
#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/text.rs"]
mod text;
#[path = "../../src/tool_output/mod.rs"]
mod tool_output;

/// All that `text` needs of the rest.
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

use std::sync::LazyLock;

use tool_output::{Custom, READERS, Role, wording};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER names a reader"));
static FORMATS: LazyLock<[Custom; 2]> = LazyLock::new(|| {
    [r"^(?<path>\S+) line (?<line>\d+): (?<message>.*)", r"^(?<message>.*)\n +in (?<path>.*)"].map(|one| Custom::new(one).unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines: Vec<_> = text.lines().collect();
    let reading = match READER.as_str() {
        "sarif" | "rdjson" | "checkstyle" | "junit" => return drop(tool_output::read_report(text)),
        "custom" => tool_output::read_with(&lines, lines.len() / 2, |page| FORMATS.iter().for_each(|format| format.read(page))),
        "all" => {
            for line in &lines {
                let _ = (wording::stop_in(line), wording::is_harmless(line), wording::is_verdict(line, ""), wording::as_source(line));
            }
            tool_output::read(&lines, lines.len() / 2, &[])
        }
        name => tool_output::read_with(&lines, lines.len() / 2, |page| {
            assert!(READERS.iter().filter(|(own, _)| *own == name).map(|(_, read)| read(page)).count() > 0, "no such reader");
        }),
    };
    // What the callers index with.
    for ((line, role), prefix) in lines.iter().zip(&reading.roles).zip(&reading.prefixes) {
        assert!(line.is_char_boundary(*prefix));
        assert!(!matches!(role, Role::Part(index) | Role::Body(index) if *index >= reading.diagnostics.len()));
    }
    assert!(reading.stops.iter().filter_map(|(_, line)| *line).all(|line| line < lines.len()));
});
