//! Random edits of code. About half of them leave it valid.

use fastrand::Rng;

const STATEMENTS: [&str; 6] = ["probe(1)", "a.mark(probe(2))", "keep(a == a)", "probe(\n1)", "keep(0)", "return a"];
const FRAGMENTS: [&str; 34] = [
    "\"",
    "'",
    "`",
    "\"\"\"",
    "${",
    "{",
    "}",
    "(",
    ")",
    "[",
    "/*",
    "*/",
    "//",
    "#",
    "/",
    "\\",
    "\n",
    ";",
    ":",
    ".",
    ",",
    " = ",
    " if ",
    " else ",
    " not ",
    "<",
    ">",
    "<a>",
    "@",
    "r#\"",
    "f\"{",
    "probe(3)",
    "${probe(4)}",
    "{probe(5)}",
];
/// What goes before and after some lines.
const WRAPPERS: [(&str, &str); 8] = [
    ("/*", "*/"),
    ("a = \"\"\"", "\"\"\""),
    ("a = `", "`"),
    ("a = `${", "}`"),
    ("probe(", ")"),
    ("if (a) {", "}"),
    ("probe(() => {", "})"),
    ("{", "}.mark(1)"),
];

/// `text` with one to three edits.
pub fn edited(text: &str, extension: &str, random: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for _ in 0..[1, 1, 2, 3][random.usize(..4)] {
        edit(&mut lines, if matches!(extension, "py" | "go") { "" } else { ";" }, random);
    }
    lines.join("\n") + "\n"
}

fn edit(lines: &mut Vec<String>, terminator: &str, random: &mut Rng) {
    let at = random.usize(..lines.len());
    let end = (at + random.usize(1..6)).min(lines.len());
    let line = lines[at].clone();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let column = line.floor_char_boundary(random.usize(..=line.len()));
    match random.u8(..14) {
        0..=3 => lines.insert(at, format!("{indentation}{}{terminator}", STATEMENTS[random.usize(..STATEMENTS.len())])),
        4..=6 => lines[at].push(' '),
        7 | 8 => lines[at].insert_str(column, FRAGMENTS[random.usize(..FRAGMENTS.len())]),
        9 => lines[at].replace_range(column..line.ceil_char_boundary(column + random.usize(1..4)), ""),
        10 if end - at < lines.len() => _ = lines.drain(at..end),
        11 => lines[at] = format!("{}{}", ["", "  ", "\t"][random.usize(..3)], line.trim_start()),
        12 => lines.insert(random.usize(..lines.len()), line),
        _ => {
            let (before, after) = WRAPPERS[random.usize(..WRAPPERS.len())];
            lines.insert(end, format!("{indentation}{after}{terminator}"));
            lines.insert(at, format!("{indentation}{before}"));
        }
    }
}
