//! After a fix, every byte outside the matches is as it was, and captured text has come through whole.
//!
//! Files are put together from pieces of bytes, so what each may become is known without matching anything.
//! `RANDOM_FIXES` sets how many files are tried.

use fastrand::Rng;

use super::*;

/// Some bytes of a file, and what they become if they are fixed.
struct Piece {
    before: Vec<u8>,
    after: Vec<u8>,
    /// Whether the fix may be withheld, as it stands next to a character of a legacy encoding.
    may_stay: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16,
    Latin1,
    ShiftJis,
}

impl Encoding {
    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 | Self::Utf8WithMark => text.into(),
            Self::Utf16 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Latin1 => text.chars().map(|character| character as u8).collect(),
            Self::ShiftJis => encoding_rs::SHIFT_JIS.encode(text).0.into_owned(),
        }
    }

    /// In Shift-JIS, the last bytes of these read as `\`, `{` and `|`.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Latin1 => &["a", "é", "café"],
            Self::ShiftJis => &["a", "表", "日本", "ポ"],
            _ => &["a", "é", "表", "😀"],
        }
    }
}

fn pieces(random: &mut Rng, encoding: Encoding) -> Vec<Piece> {
    let (indent, ending) = (["  ", "    ", "\t"][random.usize(..3)], ["\n", "\r\n"][random.usize(..2)]);
    let is_legacy = matches!(encoding, Encoding::Latin1 | Encoding::ShiftJis);
    let piece = |before: &str, after: &str| Piece {
        before: encoding.encode(&before.replace('\n', ending)),
        after: encoding.encode(&after.replace('\n', ending)),
        may_stay: is_legacy && !before.is_ascii(),
    };
    let has_mark = matches!(encoding, Encoding::Utf8WithMark | Encoding::Utf16);
    let start = format!("{}function f() {{\n", if has_mark { "\u{feff}" } else { "" });
    let mut pieces = vec![piece(&start, &start)];
    for _ in 0..random.usize(1..6) {
        let [one, other] = [0; 2].map(|_| random.choice(encoding.words()).unwrap());
        let margin = ["", " ", "\t", "      "][random.usize(..4)];
        let value = match random.usize(..4) {
            0 => format!("'{one} '"),
            1 => format!("`{one} \n{margin}{other} \n\n{margin}`"),
            2 => format!("[1, /* {one}\n{margin}{other} */ 2]"),
            _ => "b".to_owned(),
        };
        let lead = indent.repeat(random.usize(1..3));
        let deeper = if indent == "\t" { "\t" } else { "  " };
        pieces.push(match random.usize(..5) {
            0 => piece(&format!("{lead}print({value});\n"), &format!("{lead}log({value});\n")),
            1 => piece(
                &format!("{lead}guard({value});\n"),
                &format!("{lead}if (ok) {{\n{lead}{deeper}run({value});\n{lead}}}\n"),
            ),
            2 => piece(&format!("{lead}swap('{one} ', {value});\n"), &format!("{lead}pair({value}, '{one} ');\n")),
            3 => piece(&format!("{lead}// {one} a\\b {other}\n"), &format!("{lead}// {one} a/b {other}\n")),
            _ => piece(&format!("{lead}keep({value}); \t\n"), &format!("{lead}keep({value}); \t\n")),
        });
    }
    let end = ["}", "}\n"][random.usize(..2)];
    pieces.push(piece(end, end));
    pieces
}

#[test]
fn a_fix_changes_its_match_and_nothing_else() {
    let checks = [
        rewrite("print", "", "ast-grep js", "print($A)", "log($A)"),
        rewrite("guard", "", "ast-grep js", "guard($A);", "if (ok) {\n  run($A);\n}"),
        rewrite("swap", "", "ast-grep js", "swap($A, $B)", "pair($B, $A)"),
        rewrite("slash", "", "regex", r"\\", "/"),
    ];
    let project = Project::with(&[(GATE_FILE, &checks.concat())]);
    let encodings = [Encoding::Utf8, Encoding::Utf8WithMark, Encoding::Utf16, Encoding::Latin1, Encoding::ShiftJis];
    let count = std::env::var("RANDOM_FIXES").map_or(100, |count| count.parse().unwrap());
    let files: Vec<_> =
        (0..count).map(|seed| pieces(&mut Rng::with_seed(seed), encodings[seed as usize % 5])).collect();
    for (seed, pieces) in files.iter().enumerate() {
        project.write(format!("{seed}.js"), pieces.iter().flat_map(|piece| piece.before.clone()).collect::<Vec<_>>());
    }
    project.review(&["--fix", "--no-write"]);

    for (seed, pieces) in files.iter().enumerate() {
        let bytes = std::fs::read(project.root.join(format!("{seed}.js"))).unwrap();
        let mut rest = &bytes[..];
        for Piece { before, after, may_stay } in pieces {
            let next = rest.strip_prefix(&after[..]).or_else(|| rest.strip_prefix(&before[..]).filter(|_| *may_stay));
            rest = next
                .unwrap_or_else(|| panic!("seed {seed}: wanted {}\ngot {}", after.escape_ascii(), rest.escape_ascii()));
        }
        assert!(rest.is_empty(), "seed {seed}");
    }
}
