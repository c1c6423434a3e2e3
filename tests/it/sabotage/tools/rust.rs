use super::*;

const LEGACY: &str = "pub const RATE: usize = 3;
pub const LIMIT: usize = 10;
pub const UNIT: &str = \"kg\";

pub fn is_blank(orders: &[u32]) -> bool {
    orders.len() == 0
}

pub fn weight(count: usize) -> usize {
    return count*RATE;
}
";

fn project(more: &[(&'static str, &'static str)]) -> Tool {
    let files = [
        ("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n"),
        ("Cargo.lock", "version = 4\n\n[[package]]\nname = \"shop\"\nversion = \"0.1.0\"\n"),
        ("src/lib.rs", "pub mod cart;\npub mod legacy;\n"),
        ("src/cart.rs", "pub fn total(prices: &[u32]) -> u32 {\n    prices.iter().sum()\n}\n"),
        ("src/legacy.rs", LEGACY),
    ];
    Tool {
        files: [&files, more].concat(),
        clean: &[Append("src/lib.rs", "pub mod tax;\n"), Write("src/tax.rs", "pub const PERCENT: u32 = 20;\n")],
        shift: &[Prepend("src/legacy.rs", "// Kept for old orders.\n\n")],
        new_error: &[Append("src/cart.rs", "\npub fn double(net: u32) -> u32 {\n    return net*2;\n}\n")],
        ..Tool::default()
    }
}

pub fn cargo_clippy() -> Tool {
    Tool {
        name: "cargo-clippy",
        command: "cargo clippy --offline -- -D warnings",
        broken_config: &[Replace("clippy.toml", "= 5", "= \"few\"")],
        crash: &[Write("build.rs", "fn main() {\n    panic!(\"the price list is missing\");\n}\n")],
        ..project(&[("clippy.toml", "too-many-arguments-threshold = 5\n")])
    }
}

pub fn cargo_fmt() -> Tool {
    Tool {
        name: "cargo-fmt",
        command: "cargo fmt --check",
        broken_config: &[Replace("rustfmt.toml", "100", "\"wide\"")],
        // The library is still checked, but the program lacks a module.
        crash: &[Write("src/main.rs", "mod till;\n\nfn main() {}\n")],
        ..project(&[("rustfmt.toml", "max_width = 100\n")])
    }
}

pub fn cargo_test() -> Tool {
    const OLD: &str = r#"#[test]
fn starts_open() {
    let open = Box::new(false);
    assert!(*open, "the order at {open:p} is closed");
}

#[test]
fn weighs_a_parcel() {
    assert_eq!(shop::legacy::weight(2), 7);
}
"#;
    Tool {
        name: "cargo-test",
        // Without the flag it stops at the first program with a failure, and the old ones would hide the rest.
        command: "cargo test --offline --no-fail-fast",
        clean: &[
            Append("src/cart.rs", "\npub fn size(prices: &[u32]) -> usize {\n    prices.len()\n}\n"),
            Write("tests/size.rs", "#[test]\nfn counts() {\n    assert_eq!(shop::cart::size(&[1]), 1);\n}\n"),
        ],
        shift: &[Prepend("tests/legacy.rs", "// Kept for old orders.\n\n")],
        new_error: &[Replace("src/cart.rs", "sum()", "sum::<u32>() + 1")],
        broken_config: &[Replace("Cargo.toml", "2021", "2020")],
        crash: &[Replace(
            "src/cart.rs",
            "    prices.iter()",
            "    if prices.len() > 1 {\n        std::process::abort();\n    }\n    prices.iter()",
        )],
        tests: Some(Tests { old: ["starts_open", "weighs_a_parcel"], broken: "adds_prices", assertion: "left: 43" }),
        ..project(&[
            ("tests/legacy.rs", OLD),
            ("tests/total.rs", "#[test]\nfn adds_prices() {\n    assert_eq!(shop::cart::total(&[20, 22]), 42);\n}\n"),
        ])
    }
}
