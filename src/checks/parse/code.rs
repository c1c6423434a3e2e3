//! Tells a command from other code by its text alone.

use crate::checks::word_list::is_among;
use crate::text::static_regex;

/// Programs whose names are no ordinary word of a sentence.
const TOOLS: &str = "actionlint bash bazel biome buf bun bunx cargo clang-format clang-tidy cmake composer ctest deno \
    docker dotnet eslint flake8 gcc git gofmt gofumpt goimports golangci-lint gradle hadolint isort jest ktlint markdownlint mocha mvn \
    mypy nix nox npm npx nx phpstan phpunit pip pnpm pre-commit prettier pylint pyright pytest rspec rubocop ruff \
    rustfmt sbt semgrep sh shellcheck staticcheck stylelint swiftlint tox tsc uv uvx vitest yamllint yarn zsh";
/// Programs whose names are also ordinary words, and so count only in code and with arguments.
const AMBIGUOUS_TOOLS: &str = "black bundle cd dart diff exit flutter go grep helm just make mise mix node php poetry python \
    python3 rake rg ruby swift task terraform test turbo zig";
/// The endings of files that are run as programs.
const SCRIPT_ENDINGS: [&str; 3] = [".sh", ".bash", ".ps1"];

/// What a piece of code looks like, from the most to the least like a command.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum CodeKind {
    /// `make lint`, `./ci.sh`, `tool --check`.
    Command,
    /// `tool check`: a program that is not known, with arguments.
    Words,
    /// `retry`: a program or a function.
    Name,
    /// `user_id`, `check.sh`: no shell would find it, though something to run may be meant.
    Identifier,
    /// `parse()`, `User::new`, `a == b`, a check's ID.
    Source,
}

impl CodeKind {
    /// Classifies a code span.
    pub fn of(code: &str) -> Self {
        let is_preamble =
            |word: &&str| matches!(*word, "!" | "$") || word.split_once('=').is_some_and(|(name, _)| is_constant(name));
        let mut words = code.split_whitespace().skip_while(is_preamble);
        let Some(program) = words.next() else { return Self::Source };
        let arguments: Vec<_> = words.collect();
        let is_call =
            program.contains("::") || program.find('(').is_some_and(|at| at > 0 && !program[..at].ends_with('$'));
        let is_statement = matches!(program, "await" | "return" | "new" | "const" | "let" | "fn" | "def" | "import")
            || arguments.first().is_some_and(|word| matches!(*word, "=" | "==" | "===" | "!=" | "=>" | ":="));
        if is_call || is_statement || program.ends_with('/') || program.starts_with('-') || program.contains('#') {
            return Self::Source;
        }
        let is_script = program.starts_with("./")
            || (program.contains('/') && SCRIPT_ENDINGS.iter().any(|ending| program.ends_with(ending)));
        let is_known =
            is_tool(program) || (!arguments.is_empty() && is_among(AMBIGUOUS_TOOLS, program)) || program == "make";
        if is_script || is_known || arguments.iter().any(|word| word.starts_with("--")) {
            Self::Command
        } else if is_constant(program) {
            Self::Identifier
        } else if !arguments.is_empty() {
            Self::Words
        } else if !program.contains('/') && program.contains(|sign: char| sign.is_uppercase() || "_.".contains(sign)) {
            Self::Identifier
        } else {
            Self::Name
        }
    }
}

/// Whether `word` is a well-known program.
pub(super) fn is_tool(word: &str) -> bool {
    is_among(TOOLS, word)
}

/// Whether a command's words say that it checks something, as `npm test` does and `npm install` does not.
pub(super) fn is_checker(command: &str) -> bool {
    const SIGNS: [&str; 12] =
        ["test", "lint", "check", "verify", "validate", "clippy", "vet", "tsc", "mypy", "pyright", "audit", "rspec"];
    let words = || command.split(|sign: char| !sign.is_alphanumeric());
    !words().any(|word| matches!(word, "fix" | "write" | "checkout" | "latest"))
        && words().any(|word| SIGNS.iter().any(|sign| word.starts_with(sign) || word.ends_with(sign)))
}

/// Whether a script's line starts a task runner or another script, which may call any tool.
pub(super) fn is_wrapper(line: &str) -> bool {
    let program = line.split_whitespace().next().unwrap_or_default();
    program.contains('/') || is_among("npm pnpm yarn bun make just task tox nox nx turbo pre-commit", program)
}

/// `command` with `_` for each byte that is quoted or escaped.
pub(super) fn without_strings(command: &str) -> String {
    static_regex!(STRING, r#"'[^']*'|"(?:[^"\\]|\\.)*"|\\."#);
    STRING.replace_all(command, |found: &regex::Captures<'_>| "_".repeat(found[0].len())).into_owned()
}

/// Whether a command has a gap for its reader to fill, as `pytest <changed files>` has.
pub(super) fn has_placeholder(command: &str) -> bool {
    static_regex!(
        GAP,
        r"[ =/:](?:<\w[\w ./-]*\w>|<\w>|\{[a-z][a-z_ -]+\}|\[[a-z][a-z_ ]{3,}(?:\.\.\.)?\])| \.\.\.(?: |$)|…|path/to/| (?:FILES?|PATHS?|ARGS)(?: |$)"
    );
    GAP.is_match(&without_strings(command))
}

/// Whether `word` is spelt like `RUST_LOG`.
fn is_constant(word: &str) -> bool {
    word.len() > 1
        && word.starts_with(|sign: char| sign.is_ascii_uppercase())
        && word.chars().all(|sign| sign.is_ascii_uppercase() || sign.is_ascii_digit() || sign == '_')
}
