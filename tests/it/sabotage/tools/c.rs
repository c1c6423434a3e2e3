use super::*;

const LEGACY: &str = "int weight(int count) {
    int spare;
    if (count = 0)
        return 1;
    return count * 3;
}
";

pub fn gcc() -> Tool {
    Tool {
        name: "gcc",
        command: "gcc @flags -Werror -fsyntax-only src/*.c",
        files: vec![
            ("flags", "-Wall\n"),
            ("src/legacy.c", LEGACY),
            ("src/main.c", "int main(void) {\n    return 0;\n}\n"),
        ],
        clean: &[
            Append("src/main.c", "\nint twice(int net) {\n    return net * 2;\n}\n"),
            Write("src/tax.c", "int percent(void) {\n    return 20;\n}\n"),
        ],
        shift: &[Prepend("src/legacy.c", "/* Kept for old orders. */\n\n")],
        new_error: &[Append("src/main.c", "\nint zero(void) {\n    int spare;\n    return 0;\n}\n")],
        broken_config: &[Append("flags", "-fcheck-prices\n")],
        // The header that the flags name is not there, so no file is compiled.
        crash: &[Append("flags", "-include prices.h\n")],
        ..Tool::default()
    }
}

/// The old errors are warnings, so it gets as far as the linker.
pub fn gcc_link() -> Tool {
    Tool {
        name: "gcc-link",
        command: "gcc @flags -o program src/*.c",
        new_error: &[Append("src/main.c", "\nint gross(int net) {\n    return net + margin;\n}\n")],
        crash: &[Append("src/main.c", "\nint rate(void);\n\nint gross(int net) {\n    return net * rate();\n}\n")],
        only_warns: true,
        ..gcc()
    }
}
