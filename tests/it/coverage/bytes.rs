//! What is text, and what a file's bytes can hide.

use super::*;

#[test]
fn a_token_is_found_on_its_line_in_any_encoding_and_beside_any_nul() {
    let text = format!("name=café\nkey={}\nend=1\n", token(1));
    let (marked, russian) = (format!("\u{FEFF}{text}"), format!("{}\n{}\n", "привет, мир ".repeat(900), token(1)));
    let (plain, line) = (text.as_bytes(), format!("key={}\n", token(1)));
    let files = [
        ("nul-first.properties", [b"\0", plain].concat()),
        ("nul-last.properties", [plain, b"\0"].concat()),
        ("nul-before.properties", text.replace("key=", "key\0").into()),
        ("nul-padded.log", [plain, &[0; 9000]].concat()),
        ("nul-in-latin1", [b"caf\xe9\0\n", line.as_bytes()].concat()),
        ("nul-in-cp1251", [&b"\xef\xf0\xe8\xe2\xe5\xf2 ".repeat(40), &b"\0\n"[..], line.as_bytes()].concat()),
        ("named.png", [plain, b"\0"].concat()),
        ("junk.js", [b"/*\0", &b"\x01\x02\xff".repeat(300)[..], b"*/\n", line.as_bytes()].concat()),
        ("installer", [b"#!/bin/sh\n", line.as_bytes(), b"\0", &random_bytes(1, 9000)].concat()),
        ("not-encrypted", [b"\0GITCRYPT\0", plain].concat()),
        ("utf16-le", utf16(&text, u16::to_le_bytes)),
        ("utf16-be", utf16(&text, u16::to_be_bytes)),
        ("utf16-le-marked", utf16(&marked, u16::to_le_bytes)),
        ("utf16-russian", utf16(&russian, u16::to_le_bytes)),
        ("utf32-le", utf32(&text, u32::to_le_bytes)),
        ("utf32-be", utf32(&text, u32::to_be_bytes)),
        ("utf32-le-marked", utf32(&marked, u32::to_le_bytes)),
        ("utf32-be-marked", utf32(&marked, u32::to_be_bytes)),
        ("utf16-appended", [&b"name=1\n"[..], &utf16(&line, u16::to_le_bytes)].concat()),
        ("utf8-appended", [&utf16("\u{FEFF}name=one\n", u16::to_le_bytes), line.as_bytes()].concat()),
        ("false-mark", [b"\xFF\xFE", plain].concat()),
        ("lone-cr", format!("one\rtwo\n{}\rthree\r", token(1)).into()),
        ("no-diff", plain.into()),
    ];
    let project = Project::with(&[(".gitattributes", "no-diff -diff\nnul-* binary\n")]);
    let mut expected = Vec::new();
    for (name, bytes) in files {
        project.write(name, bytes);
        expected.push(format!("{name}:2"));
    }
    expected.sort_by_key(|place| place.replace(":2", ""));
    let run = project.review(&[]).exits(1);
    assert_eq!(run.places(), expected);
    assert_lacks(&run.stdout, &token(1)[8..]);
    assert_eq!(project.commit(&[]).review(&["--head", "HEAD"]).places(), expected);
}

#[test]
fn binary_files_are_left_out_without_a_word_whatever_their_size() {
    let (_, limit) = config("{ limits: { source-file: 10 KB } }");
    let project = Project::with(&[(GATE_FILE, &pattern("anything", "", "regex", ".")), ("CLAUDE.md", &limit)]);
    let text = filler("text", 2000).into_bytes();
    let packets: Vec<u8> = (0..99).flat_map(|seed| [&b"G\0"[..], &random_bytes(seed, 186)].concat()).collect();
    for (name, bytes) in [
        ("tiny.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".into()),
        ("white.bmp", [&b"BM\x36\0\x01\0\0\0\0\0"[..], &[0xFF; 30_000]].concat()),
        ("font.ttf", [&b"\0\x01\0\0"[..], &utf16("Regular Sans", u16::to_be_bytes), &random_bytes(2, 500)].concat()),
        ("texts.tar", [&b"a.txt"[..], &[0; 252], b"ustar\0", &[0; 249], &text].concat()),
        ("stored.zip", [&b"PK\x03\x04\x0a\0"[..], &text].concat()),
        ("paper.pdf", [b"%PDF-1.7\n", &text[..9000], &random_bytes(3, 9000)].concat()),
        ("weights.bin", random_bytes(4, 30_000)),
        ("ones.f32", 1.0_f32.to_le_bytes().repeat(9000)),
        ("counts.i32", (0..9000_u32).flat_map(u32::to_le_bytes).collect()),
        ("video.ts", packets),
    ] {
        project.write(name, bytes);
    }
    let run = project.symlink("link", "CLAUDE.md").review(&[]).exits(0);
    assert_contains(&run.outcome("checks#anything"), "skipped: No changed file in its paths has text");
    assert_eq!((notices(&run), run.warnings()), ("[]".into(), String::new()));
}

#[test]
fn a_change_of_type_adds_or_removes_every_line() {
    let rules = pattern("keep", "on: removed", "regex", "assert");
    let project = Project::with(&[(GATE_FILE, &rules), ("to-link", "assert 1\n"), ("to-binary", "assert 2\n")]);
    project.symlink("from-link", token(1)).write("from-binary", random_bytes(1, 999)).commit(&[]);
    project.git(&["rm", "-q", "to-link", "from-link"]);
    project.symlink("to-link", "elsewhere").write("to-binary", random_bytes(2, 999));
    let run = project.write("from-link", token(1)).write("from-binary", token(2)).review(&["--base", "HEAD"]);
    assert_eq!(places_of(&run, TOKENS), ["from-binary:1", "from-link:1"]);
    assert_eq!(places_of(&run, "checks#keep"), ["to-binary:0", "to-link:0"]);
}

#[test]
fn line_endings_are_those_that_git_stores_in_every_way_of_reviewing() {
    let attributes = "text text\nauto* text=auto\nkept -text\n";
    for (autocrlf, expected) in
        [("false", &["auto-old:2", "kept:1", "old:2", "plain:1"][..]), ("true", &["auto-old:2", "kept:1", "old:2"])]
    {
        let project = Project::empty();
        project.commit(&[("old", "a\r\n"), ("auto-old", "a\r\n")]);
        project.commit(&[(GATE_FILE, &pattern("lf", "", "regex", r"\r\n")), (".gitattributes", attributes)]);
        project.commit(&["plain", "text", "auto", "kept"].map(|name| (name, "a\n")));
        project.git(&["switch", "-qc", "feature"]);
        project.git(&["config", "core.autocrlf", autocrlf]);
        ["plain", "text", "auto", "kept"].iter().for_each(|name| _ = project.write(name, "a\r\n"));
        project.write("old", "a\r\nb\r\n").write("auto-old", "a\r\nb\r\n");

        assert_eq!(project.review(&[]).places(), expected);
        project.commit(&[]);
        for way in WAYS {
            assert_eq!(project.review(way).places(), expected, "{way:?}");
        }
    }
}

#[test]
fn a_fix_keeps_the_line_endings_that_the_checkout_has_converted() {
    let project = Project::with(&[(GATE_FILE, &format!("{NO_TODO}### Fix\n```\nDONE\n```\n")), ("a", "TODO old\n")]);
    project.git(&["config", "core.autocrlf", "true"]);
    project.write("a", "TODO old\r\nTODO new\r\n").review(&["--fix"]).exits(0);
    assert_eq!(project.read("a"), "TODO old\r\nDONE new\r\n");
}

#[test]
fn only_what_tiercel_wrote_is_taken_for_a_report() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a", format!("TODO {}\n", token(1))).review(&[]);
    project.review(&["--beads"]);
    let report = project.read(".claude/reviews/FINDINGS.1.md");
    assert_contains(&report, "TODO");
    project.write("a", "fine\n").review(&["--no-write"]).exits(0);

    let forged = format!("{}\n{report}", token(2));
    let others = ["FINDINGS.7.md", "FINDINGS/7/beads.jsonl", "FINDINGS/7/run.sh", "deploy.sh"];
    let others = others.map(|name| format!(".claude/reviews/{name}"));
    others.iter().for_each(|path| _ = project.write(path, token(3)));
    project.write(".claude/reviews/FINDINGS.1.md", forged).write("out/FINDINGS.1.md", token(4)).commit(&[]);
    let mut expected = vec![".claude/reviews/FINDINGS.1.md:1".to_owned()];
    expected.extend(others.iter().map(|path| format!("{path}:1")).chain(["out/FINDINGS.1.md:1".into()]));
    for way in [&["--output-dir", "out"], &["--head", "HEAD"]] {
        assert_eq!(places_of(&project.review(way), TOKENS), expected);
    }
}
