//! The linters, formatters and test runners that a repository's own files show it to use.

use std::path::Path;

use serde_json::Value;

pub(super) struct Tool {
    pub name: &'static str,
    /// The lines under its heading.
    settings: String,
    run: String,
    fix: Option<String>,
    /// The workflow steps that it needs.
    pub set_up: String,
}

impl Tool {
    pub fn check(&self) -> String {
        let section = |title: &str, script: &String| format!("\n### {title}\n\n```sh\n{script}\n```\n");
        format!(
            "\n## {}\n\n{}\n{}{}",
            self.name,
            self.settings,
            section("Run", &self.run),
            self.fix.iter().map(|fix| section("Fix", fix)).collect::<String>()
        )
    }
}

struct Project<'a> {
    root: &'a Path,
    names: Vec<String>,
    tools: Vec<Tool>,
    set_up: String,
}

pub(super) fn found_in(root: &Path) -> Vec<Tool> {
    let names = std::fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut project = Project { root, names: names.collect(), tools: Vec::new(), set_up: String::new() };
    project.rust();
    project.node();
    project.python();
    project.go();
    project.tools
}

/// Old errors do not block a team's first pull request.
const ONLY_NEW: &str = "\nscope: new";

impl Project<'_> {
    fn has(&self, starts: &[&str]) -> bool {
        self.names.iter().any(|name| starts.iter().any(|start| name.starts_with(start)))
    }

    fn text(&self, name: &str) -> String {
        crate::text::decode(&std::fs::read(self.root.join(name)).unwrap_or_default())
    }

    fn add(&mut self, name: &'static str, paths: &str, run: &str, fix: Option<&str>) {
        // In ticks, or a Markdown formatter would take the stars for emphasis and respell them.
        let (globs, more) = paths.split_at(paths.find('\n').unwrap_or(paths.len()));
        self.tools.push(Tool {
            name,
            settings: format!("paths: `{}`{more}", globs.replace(", ", "`, `")),
            run: run.into(),
            fix: fix.map(Into::into),
            set_up: self.set_up.clone(),
        });
    }

    fn rust(&mut self) {
        const PATHS: &str = "*.rs, Cargo.toml, Cargo.lock";
        if self.has(&["Cargo.toml"]) {
            self.set_up = "      - run: rustup component add clippy rustfmt\n".into();
            self.add("rustfmt", "*.rs", "cargo fmt --all --check", Some("cargo fmt --all"));
            self.add("clippy", PATHS, "cargo clippy --workspace --all-targets -- -D warnings", None);
            self.add("cargo-test", PATHS, "cargo test --workspace --no-fail-fast", None);
        }
    }

    fn node(&mut self) {
        const CODE: &str = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}";
        let Ok(package) = serde_json::from_str::<Value>(&self.text("package.json")) else { return };
        let (install, runner) = match () {
            () if self.has(&["pnpm-lock.yaml"]) => ("corepack enable && pnpm install --frozen-lockfile", "pnpm"),
            () if self.has(&["yarn.lock"]) => ("corepack enable && yarn install --frozen-lockfile", "yarn"),
            () if self.has(&["bun.lock"]) => ("npm install -g bun && bun install --frozen-lockfile", "bun run"),
            () if self.has(&["package-lock.json"]) => ("npm ci", "npm"),
            () => ("npm install", "npm"),
        };
        self.set_up = format!("      - run: {install}\n");
        let uses = |name: &str| ["dependencies", "devDependencies"].iter().any(|key| !package[key][name].is_null());
        // By its path, so that a missing tool is an error, and is not downloaded.
        let local = |command: &str| format!("node_modules/.bin/{command}");
        if uses("prettier") {
            self.add("prettier", CODE, &local(r#"prettier --check "$@""#), Some(&local(r#"prettier --write "$@""#)));
        }
        if uses("eslint") || self.has(&["eslint.config.", ".eslintrc"]) {
            self.add(
                "eslint",
                &format!("{CODE}{ONLY_NEW}"),
                &local(r#"eslint --quiet "$@""#),
                Some(&local(r#"eslint --fix "$@""#)),
            );
        }
        if uses("@biomejs/biome") {
            self.add(
                "biome",
                CODE,
                &local(r#"biome check --no-errors-on-unmatched --max-diagnostics=none "$@""#),
                Some(&local(r#"biome check --no-errors-on-unmatched --write "$@""#)),
            );
        }
        if self.has(&["tsconfig.json"]) {
            self.add(
                "tsc",
                &format!("*.{{ts,tsx,mts,cts}}, tsconfig*.json{ONLY_NEW}"),
                &local("tsc --noEmit --pretty false"),
                None,
            );
        }
        if package["scripts"]["test"].as_str().is_some_and(|script| !script.contains("no test specified")) {
            self.add("node-test", &format!("{CODE}, package.json"), &format!("CI=true {runner} test"), None);
        }
    }

    fn python(&mut self) {
        const REQUIREMENTS: [&str; 6] = [
            "requirements.txt",
            "requirements-dev.txt",
            "requirements-test.txt",
            "dev-requirements.txt",
            "test-requirements.txt",
            "requirements/dev.txt",
        ];
        let settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map(|name| self.text(name)).concat();
        let uses = |tool: &str| {
            [format!("[tool.{tool}"), format!("[{tool}"), format!("[tool:{tool}")]
                .iter()
                .any(|table| settings.contains(table))
                || self.names.iter().any(|name| {
                    matches!(name.trim_start_matches('.').strip_prefix(tool), Some(".toml" | ".ini"))
                        || *name == format!(".{tool}")
                })
        };
        let wanted: Vec<_> =
            ["ruff", "black", "flake8", "mypy", "pytest"].into_iter().filter(|tool| uses(tool)).collect();
        let project = if settings.contains("[project]") || self.has(&["setup.py"]) { " -e ." } else { "" };
        let lists = REQUIREMENTS.iter().filter(|list| self.root.join(list).is_file()).map(|list| format!(" -r {list}"));
        self.set_up = format!("      - run: pip install {}{}{project}\n", wanted.join(" "), lists.collect::<String>());
        let formats =
            settings.contains("[tool.ruff.format") || self.text(".pre-commit-config.yaml").contains("ruff-format");
        let only_new = format!("*.py{ONLY_NEW}");
        for tool in wanted {
            match tool {
                "ruff" => self.add(
                    tool,
                    &only_new,
                    r#"ruff check --no-fix --force-exclude --output-format concise "$@""#,
                    Some(r#"ruff check --fix --force-exclude "$@""#),
                ),
                "black" => self.add(tool, "*.py", r#"black --check "$@""#, Some(r#"black "$@""#)),
                "flake8" => self.add(tool, &only_new, r#"flake8 "$@""#, None),
                "mypy" => self.add(tool, &only_new, if settings.contains("\nfiles") { "mypy" } else { "mypy ." }, None),
                _ => self.add(tool, "*.py, pyproject.toml", "pytest -q --tb=short", None),
            }
            if tool == "ruff" && formats {
                let run = r#"ruff format --check --force-exclude "$@""#;
                self.add("ruff-format", "*.py", run, Some(r#"ruff format --force-exclude "$@""#));
            }
        }
    }

    fn go(&mut self) {
        const PATHS: &str = "*.go, go.mod, go.sum";
        if self.has(&["go.mod"]) {
            self.set_up = "      - run: go mod download\n".into();
            self.add(
                "gofmt",
                "*.go",
                "unformatted=$(gofmt -l \"$@\")\ntest -z \"$unformatted\" || { echo \"$unformatted\"; exit 1; }",
                Some(r#"gofmt -w "$@""#),
            );
            self.add("go-vet", &format!("{PATHS}{ONLY_NEW}"), "go vet ./...", None);
            self.add("go-test", PATHS, "go test ./...", None);
        }
    }
}
