use super::*;

const LEGACY: &str = "export function weight(count) {
  debugger;
  if (count == 0) return   margin;
  return count * 3;
}
";

fn project(config: (&'static str, &'static str)) -> Tool {
    Tool {
        files: vec![
            config,
            ("src/legacy.js", LEGACY),
            ("src/cart.js", "export function total(prices) {\n  return prices.reduce((a, b) => a + b, 0);\n}\n"),
            ("scripts/release.js", "export const version = 1;\n"),
        ],
        clean: &[
            Append("src/cart.js", "\nexport const size = (prices) => prices.length;\n"),
            Write("src/tax.js", "export const percent = 20;\n"),
        ],
        shift: &[Prepend("src/legacy.js", "// Kept for old orders.\n// Do not add to it.\n")],
        new_error: &[Append("src/cart.js", "\nexport const isFree = (price) => price == 0;\n")],
        ..Tool::default()
    }
}

pub fn eslint() -> Tool {
    const CONFIG: &str = "export default [\n  { rules: { eqeqeq: \"error\", \"no-undef\": \"error\", \"no-debugger\": \"warn\" } },\n];\n";
    Tool {
        name: "eslint",
        command: "eslint src",
        broken_config: &[Replace("eslint.config.mjs", "eqeqeq", "\"shop/no-floats\"")],
        crash: &[Replace(
            "eslint.config.mjs",
            "];",
            r#"  {
    plugins: { shop: { rules: { prices: { create: () => ({ Literal: (node) => node.price.value }) } } } },
    rules: { "shop/prices": "error" },
  },
];"#,
        )],
        ..project(("eslint.config.mjs", CONFIG))
    }
}

pub fn prettier() -> Tool {
    Tool {
        name: "prettier",
        command: "prettier --check src",
        new_error: &[Append("src/cart.js", "\nexport const   free = 0\n")],
        broken_config: &[Replace(".prettierrc", "100", "\"wide\"")],
        crash: &[Append("src/tax.js", "export function unfinished( {\n")],
        whole_files: true,
        ..project((".prettierrc", "{ \"printWidth\": 100 }\n"))
    }
}

pub fn biome() -> Tool {
    Tool {
        name: "biome",
        command: "biome lint src scripts",
        broken_config: &[Replace("biome.json", "enabled", "enable")],
        crash: &[Delete("scripts/release.js")],
        ..project(("biome.json", "{ \"linter\": { \"enabled\": true } }\n"))
    }
}

pub fn tsc() -> Tool {
    Tool {
        name: "tsc",
        command: "tsc --noEmit",
        files: vec![
            (
                "tsconfig.json",
                r#"{
  "compilerOptions": { "strict": true, "lib": ["es5"], "types": [], "skipLibCheck": true },
  "files": ["scripts/release.ts"],
  "include": ["src"]
}
"#,
            ),
            (
                "src/legacy.ts",
                "export const label: string = 3;\n\nconst order = { weight: \"3kg\" };\n\
                 export const parcel: { weight: number } = order;\n",
            ),
            ("src/cart.ts", "export const first = (prices: number[]) => prices[0];\n"),
            ("scripts/release.ts", "export const version = 1;\n"),
        ],
        clean: &[
            Append("src/cart.ts", "export const size = (prices: number[]) => prices.length;\n"),
            Write("src/tax.ts", "export const percent = 20;\n"),
        ],
        shift: &[Prepend("src/legacy.ts", "// Kept for old orders.\n// Do not add to it.\n")],
        new_error: &[Append("src/cart.ts", "export const title: string = 7;\n")],
        broken_config: &[Replace("tsconfig.json", "\"strict\"", "\"stricter\"")],
        crash: &[Delete("scripts/release.ts")],
        ..Tool::default()
    }
}

pub fn stylelint() -> Tool {
    Tool {
        name: "stylelint",
        command: "stylelint 'styles/*.css'",
        files: vec![
            (".stylelintrc.json", "{ \"rules\": { \"color-no-invalid-hex\": true, \"block-no-empty\": true } }\n"),
            ("styles/legacy.css", ".banner {\n  color: #ff;\n}\n\n.footer {\n}\n"),
            ("styles/cart.css", ".cart {\n  color: #333;\n}\n"),
        ],
        clean: &[
            Append("styles/cart.css", "\n.total {\n  font-weight: bold;\n}\n"),
            Write("styles/tax.css", ".tax {\n  color: #666;\n}\n"),
        ],
        shift: &[Prepend("styles/legacy.css", "/* Kept for old pages. */\n\n")],
        new_error: &[Append("styles/cart.css", "\n.price {\n  color: #ff;\n}\n")],
        broken_config: &[Replace(".stylelintrc.json", "\"block-no-empty\": true", "\"block-no-empty\": \"often\"")],
        crash: &[
            Replace(
                ".stylelintrc.json",
                "\"rules\": {",
                "\"plugins\": [\"./plugin.mjs\"], \"rules\": { \"shop/a\": true,",
            ),
            Write("plugin.mjs", "export default { ruleName: \"shop/a\", rule: () => (root) => root.palette.size };\n"),
        ],
        ..Tool::default()
    }
}

const LEGACY_TESTS: &str = r#"const { mkdtempSync, readFileSync } = require("node:fs");
const { tmpdir } = require("node:os");

describe("old orders", () => {
  test("start open", () => {
    expect({ open: false }).toEqual({ open: true });
  });

  test("keep a receipt", () => {
    readFileSync(mkdtempSync(tmpdir() + "/order-") + "/receipt");
  });
});
"#;

fn tested(config: (&'static str, &'static str), assertion: &'static str) -> Tool {
    Tool {
        files: vec![
            config,
            ("package.json", "{ \"name\": \"shop\", \"private\": true }\n"),
            ("src/cart.js", "exports.total = (prices) => {\n  return prices.reduce((a, b) => a + b, 0);\n};\n"),
            ("tests/legacy.test.js", LEGACY_TESTS),
            (
                "tests/total.test.js",
                "const { total } = require(\"../src/cart.js\");\n\n\
                 test(\"adds up prices\", () => {\n  expect(total([20, 22])).toBe(42);\n});\n",
            ),
        ],
        clean: &[
            Append("src/cart.js", "\nexports.size = (prices) => prices.length;\n"),
            Write(
                "tests/size.test.js",
                "const { size } = require(\"../src/cart.js\");\n\ntest(\"counts\", () => expect(size([1])).toBe(1));\n",
            ),
        ],
        shift: &[Prepend("tests/legacy.test.js", "// Kept for old orders.\n// Do not add to it.\n")],
        new_error: &[Replace("src/cart.js", "b, 0)", "b, 1)")],
        tests: Some(Tests { old: ["start open", "keep a receipt"], broken: "adds up prices", assertion }),
        ..Tool::default()
    }
}

pub fn vitest() -> Tool {
    Tool {
        name: "vitest",
        command: "vitest run",
        broken_config: &[Replace("vitest.config.mjs", "globals: true", "globals: true, reporters: [\"./fancy.mjs\"]")],
        // Every test has the result that it had before.
        crash: &[Replace("src/cart.js", "  return", "  Promise.reject(new Error(\"the till is offline\"));\n  return")],
        ..tested(("vitest.config.mjs", "export default { test: { globals: true } };\n"), "expected 43 to be 42")
    }
}

pub fn jest() -> Tool {
    Tool {
        name: "jest",
        command: "jest --runInBand",
        broken_config: &[Replace("jest.config.js", "\"node\"", "\"kiosk\"")],
        crash: &[Replace("src/cart.js", "  return", "  process.exit(1);\n  return")],
        ..tested(("jest.config.js", "module.exports = { testEnvironment: \"node\" };\n"), "Received: 43")
    }
}
