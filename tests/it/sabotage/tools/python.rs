use super::*;

const LEGACY: &str = r#""""Orders from the old shop."""

RATE = 3
LIMIT = 10
UNIT = "kg"
import os


def label(count: int) -> str:
    return count


def weight(count: int) -> int:
    return count*RATE + margin
"#;

fn project(config: (&'static str, &'static str)) -> Tool {
    Tool {
        files: vec![
            config,
            ("shop/legacy.py", LEGACY),
            ("shop/cart.py", "def total(prices: list[int]) -> int:\n    return sum(prices)\n"),
            ("scripts/release.py", "VERSION = 1\n"),
        ],
        clean: &[
            Append("shop/cart.py", "\n\ndef size(prices: list[int]) -> int:\n    return len(prices)\n"),
            Write("shop/tax.py", "PERCENT = 20\n"),
        ],
        shift: &[Prepend("shop/legacy.py", "# Kept for old orders.\n# Do not add to it.\n")],
        new_error: &[Append("shop/cart.py", "\n\ndef gross(net: int) -> int:\n    return net + margin\n")],
        ..Tool::default()
    }
}

pub fn ruff() -> Tool {
    Tool {
        name: "ruff",
        command: "ruff check shop scripts",
        broken_config: &[Replace("ruff.toml", "\"F\"", "\"FAST9000\"")],
        crash: &[Delete("scripts/release.py")],
        ..project(("ruff.toml", "[lint]\nselect = [\"E\", \"F\"]\n"))
    }
}

pub fn mypy() -> Tool {
    Tool {
        name: "mypy",
        command: "mypy shop",
        broken_config: &[Append("mypy.ini", "plugins = shop_plugin\n")],
        crash: &[
            Append("mypy.ini", "plugins = scripts/plugin.py\n"),
            Write(
                "scripts/plugin.py",
                r#"from mypy.plugin import Plugin


class Shop(Plugin):
    def get_function_hook(self, fullname):
        if fullname == "builtins.len":
            raise RuntimeError("the hook table is empty")


def plugin(version):
    return Shop
"#,
            ),
        ],
        ..project(("mypy.ini", "[mypy]\nstrict = True\n"))
    }
}

pub fn flake8() -> Tool {
    Tool {
        name: "flake8",
        command: "flake8 shop",
        broken_config: &[Replace(".flake8", "100", "wide")],
        crash: &[
            Append(".flake8", "[flake8:local-plugins]\nextension = X1 = plugin:check\npaths = ./scripts\n"),
            Write("scripts/plugin.py", "def check(tree):\n    raise RuntimeError(\"the rule table is empty\")\n"),
        ],
        ..project((".flake8", "[flake8]\nmax-line-length = 100\n"))
    }
}

pub fn black() -> Tool {
    Tool {
        name: "black",
        command: "black --check --diff shop",
        new_error: &[Append("shop/cart.py", "\n\ndef double(net: int) -> int:\n    return net*2\n")],
        broken_config: &[Replace("pyproject.toml", "100", "\"wide\"")],
        crash: &[Append("shop/cart.py", "\n\ndef unfinished(:\n")],
        ..project(("pyproject.toml", "[tool.black]\nline-length = 100\n"))
    }
}

pub fn pytest() -> Tool {
    Tool {
        name: "pytest",
        command: "pytest",
        files: vec![
            ("pytest.ini", "[pytest]\npythonpath = .\n"),
            ("cart.py", "class Cart:\n    is_open = False\n\n\ndef total(prices):\n    return sum(prices)\n"),
            (
                "tests/test_legacy.py",
                r#"import os
import tempfile

from cart import Cart


def test_starts_open():
    assert Cart().is_open


def test_keeps_a_receipt():
    assert os.path.exists(tempfile.mkdtemp() + "/receipt")
"#,
            ),
            (
                "tests/test_total.py",
                "from cart import total\n\n\ndef test_adds_prices():\n    assert total([20, 22]) == 42\n",
            ),
        ],
        clean: &[
            Append("cart.py", "\n\ndef size(prices):\n    return len(prices)\n"),
            Write("tests/test_size.py", "from cart import size\n\n\ndef test_counts():\n    assert size([1]) == 1\n"),
        ],
        shift: &[Prepend("tests/test_legacy.py", "# Kept for old orders.\n# Do not add to it.\n")],
        new_error: &[Replace("cart.py", "sum(prices)", "sum(prices) + 1")],
        broken_config: &[Append("pytest.ini", "addopts = --shuffle-twice\n")],
        crash: &[Replace("cart.py", "return sum(prices)", "import os\n\n    os._exit(1)")],
        tests: Some(Tests {
            old: ["test_starts_open", "test_keeps_a_receipt"],
            broken: "test_adds_prices",
            assertion: "assert 43 == 42",
        }),
        ..Tool::default()
    }
}
