use super::*;

const MODULE: (&str, &str) = ("go.mod", "module example.invalid/shop\n\ngo 1.22\n");

const CART: &str = "package cart

func Total(prices []int) int {
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return sum
}
";

const LEGACY: &str = "package legacy

func Weight(count int) int {
	count = count
	if count != 1 || count != 2 {
		return 0
	}
	return count * 3
}
";

fn project() -> Tool {
    Tool {
        files: vec![MODULE, ("cart/cart.go", CART), ("legacy/legacy.go", LEGACY)],
        clean: &[
            Append("cart/cart.go", "\nfunc Size(prices []int) int {\n\treturn len(prices)\n}\n"),
            Write("tax/tax.go", "package tax\n\nconst Percent = 20\n"),
        ],
        shift: &[Prepend("legacy/legacy.go", "// Kept for old orders.\n\n")],
        new_error: &[Append("cart/cart.go", "\nfunc Same(count int) int {\n\tcount = count\n\treturn count\n}\n")],
        broken_config: &[Append("go.mod", "\nrequires nothing\n")],
        // Two packages in one folder: it cannot be loaded.
        crash: &[Write("tax/rates.go", "package rates\n")],
        ..Tool::default()
    }
}

pub fn go_vet() -> Tool {
    Tool { name: "go-vet", command: "go vet ./...", ..project() }
}

pub fn golangci_lint() -> Tool {
    let mut project = project();
    project.files.push((".golangci.yml", "version: \"2\"\nlinters:\n  default: none\n  enable: [govet]\n"));
    Tool {
        name: "golangci-lint",
        command: "golangci-lint run",
        broken_config: &[Replace(".golangci.yml", "govet", "govet, spellbound")],
        ..project
    }
}

pub fn go_test() -> Tool {
    Tool {
        name: "go-test",
        command: "go test ./...",
        files: vec![
            MODULE,
            ("cart/cart.go", CART),
            (
                "cart/cart_test.go",
                r#"package cart

import "testing"

func TestAddsPrices(t *testing.T) {
	if got := Total([]int{20, 22}); got != 42 {
		t.Errorf("the total is %d, want 42", got)
	}
}
"#,
            ),
            (
                "legacy/legacy_test.go",
                r#"package legacy

import (
	"os"
	"testing"
)

func TestStartsOpen(t *testing.T) {
	if open := new(bool); !*open {
		t.Errorf("the order at %p is closed", open)
	}
}

func TestKeepsAReceipt(t *testing.T) {
	if _, err := os.Stat(t.TempDir() + "/receipt"); err != nil {
		t.Fatal(err)
	}
}
"#,
            ),
        ],
        clean: &[
            Append("cart/cart.go", "\nfunc Size(prices []int) int {\n\treturn len(prices)\n}\n"),
            Write("tax/tax_test.go", "package tax\n\nimport \"testing\"\n\nfunc TestLoads(t *testing.T) {}\n"),
        ],
        shift: &[Prepend("legacy/legacy_test.go", "// Kept for old orders.\n\n")],
        new_error: &[Replace("cart/cart.go", "sum := 0", "sum := 1")],
        crash: &[
            Replace("cart/cart.go", "package cart\n", "package cart\n\nimport \"os\"\n"),
            Replace("cart/cart.go", "\treturn sum", "\tos.Exit(1)\n\treturn sum"),
        ],
        tests: Some(Tests {
            old: ["TestStartsOpen", "TestKeepsAReceipt"],
            broken: "TestAddsPrices",
            assertion: "the total is 43, want 42",
        }),
        ..project()
    }
}
