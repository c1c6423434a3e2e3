//! Detects the linters, formatters and test runners that a repository's own files show it to use.

use std::path::Path;

use serde_json::Value;

/// A tool that the project uses, with the check that runs it.
pub(super) struct Tool {
    pub name: &'static str,
    /// The globs of the files that it reads, separated by `, `.
    paths: String,
    /// Whether only new errors count, so that old ones do not block a team's first pull request.
    only_new_errors: bool,
    run: String,
    fix: Option<String>,
    /// The workflow step that installs it.
    pub setup_step: String,
}

impl Tool {
    fn new(name: &'static str, paths: &str, run: &str) -> Self {
        Self {
            name,
            paths: paths.into(),
            only_new_errors: false,
            run: run.into(),
            fix: None,
            setup_step: String::new(),
        }
    }

    /// Adds the script that mends what the tool finds.
    fn with_fix(self, fix: &str) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// Gives its check `scope: new`.
    fn only_new_errors(self) -> Self {
        Self { only_new_errors: true, ..self }
    }

    /// Its check, as a section of a check file.
    pub fn to_markdown(&self) -> String {
        let section = |title: &str, script: &str| format!("\n### {title}\n\n```sh\n{script}\n```\n");
        // In ticks, or a Markdown formatter would take the stars for emphasis and respell them.
        let mut check = format!("\n## {}\n\npaths: `{}`\n", self.name, self.paths.replace(", ", "`, `"));
        if self.only_new_errors {
            check.push_str("scope: new\n");
        }
        check.push_str(&section("Run", &self.run));
        if let Some(fix) = &self.fix {
            check.push_str(&section("Fix", fix));
        }
        check
    }
}

/// The tools of the project at `root`, one language after another.
pub(super) fn detect(root: &Path) -> Vec<Tool> {
    let project = Project::at(root);
    [rust_tools, node_tools, python_tools, go_tools].into_iter().flat_map(|tools_of| tools_of(&project)).collect()
}

/// The top folder of a project.
struct Project<'a> {
    root: &'a Path,
    /// The names of the entries in it.
    names: Vec<String>,
}

impl<'a> Project<'a> {
    /// Lists `root`. A folder that cannot be read counts as empty.
    fn at(root: &'a Path) -> Self {
        let entries = std::fs::read_dir(root).into_iter().flatten().flatten();
        Self { root, names: entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect() }
    }

    /// Whether it has an entry whose name starts with `prefix`.
    fn has(&self, prefix: &str) -> bool {
        self.names.iter().any(|name| name.starts_with(prefix))
    }

    /// The text of a file, which is empty where there is none.
    fn read(&self, name: &str) -> String {
        crate::text::decode(&std::fs::read(self.root.join(name)).unwrap_or_default())
    }
}

/// Gives each of `tools` a workflow step that runs `command`.
fn installed_by(command: &str, tools: Vec<Tool>) -> Vec<Tool> {
    tools.into_iter().map(|tool| Tool { setup_step: format!("      - run: {command}\n"), ..tool }).collect()
}

/// Cargo's tools, for a project with a `Cargo.toml`.
fn rust_tools(project: &Project<'_>) -> Vec<Tool> {
    const PATHS: &str = "*.rs, Cargo.toml, Cargo.lock";
    if !project.has("Cargo.toml") {
        return Vec::new();
    }
    let tools = vec![
        Tool::new("rustfmt", "*.rs", "cargo fmt --all --check").with_fix("cargo fmt --all"),
        Tool::new("clippy", PATHS, "cargo clippy --workspace --all-targets -- -D warnings"),
        Tool::new("cargo-test", PATHS, "cargo test --workspace --no-fail-fast"),
    ];
    installed_by("rustup component add clippy rustfmt", tools)
}

/// The tools that `package.json` depends on, or that have a configuration file.
fn node_tools(project: &Project<'_>) -> Vec<Tool> {
    const CODE: &str = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}";
    let Ok(package) = serde_json::from_str::<Value>(&project.read("package.json")) else { return Vec::new() };
    let (install, runner) = node_package_manager(project);
    let uses = |name: &str| ["dependencies", "devDependencies"].iter().any(|key| !package[key][name].is_null());
    // By its path, so that a missing tool is an error, and is not downloaded.
    let local = |command: &str| format!("node_modules/.bin/{command}");

    let mut tools = Vec::new();
    if uses("prettier") {
        let tool = Tool::new("prettier", CODE, &local(r#"prettier --check "$@""#));
        tools.push(tool.with_fix(&local(r#"prettier --write "$@""#)));
    }
    if uses("eslint") || project.has("eslint.config.") || project.has(".eslintrc") {
        let tool = Tool::new("eslint", CODE, &local(r#"eslint --quiet "$@""#));
        tools.push(tool.with_fix(&local(r#"eslint --fix "$@""#)).only_new_errors());
    }
    if uses("@biomejs/biome") {
        let tool =
            Tool::new("biome", CODE, &local(r#"biome check --no-errors-on-unmatched --max-diagnostics=none "$@""#));
        tools.push(tool.with_fix(&local(r#"biome check --no-errors-on-unmatched --write "$@""#)));
    }
    if project.has("tsconfig.json") {
        let tool = Tool::new("tsc", "*.{ts,tsx,mts,cts}, tsconfig*.json", &local("tsc --noEmit --pretty false"));
        tools.push(tool.only_new_errors());
    }
    if package["scripts"]["test"].as_str().is_some_and(|script| !script.contains("no test specified")) {
        tools.push(Tool::new("node-test", &format!("{CODE}, package.json"), &format!("CI=true {runner} test")));
    }
    installed_by(install, tools)
}

/// The command that installs a Node project's dependencies, and the one that runs its scripts, by its lock file.
fn node_package_manager(project: &Project<'_>) -> (&'static str, &'static str) {
    if project.has("pnpm-lock.yaml") {
        ("corepack enable && pnpm install --frozen-lockfile", "pnpm")
    } else if project.has("yarn.lock") {
        ("corepack enable && yarn install --frozen-lockfile", "yarn")
    } else if project.has("bun.lock") {
        ("npm install -g bun && bun install --frozen-lockfile", "bun run")
    } else if project.has("package-lock.json") {
        ("npm ci", "npm")
    } else {
        ("npm install", "npm")
    }
}

/// The tools that have a section in the project's settings, or a configuration file of their own.
fn python_tools(project: &Project<'_>) -> Vec<Tool> {
    let settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map(|name| project.read(name)).concat();
    let uses = |tool: &&str| {
        let sections = [format!("[tool.{tool}"), format!("[{tool}"), format!("[tool:{tool}")];
        let is_own_file = |name: &String| {
            matches!(name.trim_start_matches('.').strip_prefix(tool), Some(".toml" | ".ini"))
                || *name == format!(".{tool}")
        };
        sections.iter().any(|section| settings.contains(section)) || project.names.iter().any(is_own_file)
    };
    let used: Vec<_> = ["ruff", "black", "flake8", "mypy", "pytest"].into_iter().filter(uses).collect();

    let mut tools = Vec::new();
    if used.contains(&"ruff") {
        let tool = Tool::new("ruff", "*.py", r#"ruff check --no-fix --force-exclude --output-format concise "$@""#);
        tools.push(tool.with_fix(r#"ruff check --fix --force-exclude "$@""#).only_new_errors());
        if settings.contains("[tool.ruff.format") || project.read(".pre-commit-config.yaml").contains("ruff-format") {
            let tool = Tool::new("ruff-format", "*.py", r#"ruff format --check --force-exclude "$@""#);
            tools.push(tool.with_fix(r#"ruff format --force-exclude "$@""#));
        }
    }
    if used.contains(&"black") {
        tools.push(Tool::new("black", "*.py", r#"black --check "$@""#).with_fix(r#"black "$@""#));
    }
    if used.contains(&"flake8") {
        tools.push(Tool::new("flake8", "*.py", r#"flake8 "$@""#).only_new_errors());
    }
    if used.contains(&"mypy") {
        let run = if settings.contains("\nfiles") { "mypy" } else { "mypy ." };
        tools.push(Tool::new("mypy", "*.py", run).only_new_errors());
    }
    if used.contains(&"pytest") {
        tools.push(Tool::new("pytest", "*.py, pyproject.toml", "pytest -q --tb=short"));
    }
    installed_by(&pip_install(project, &settings, &used), tools)
}

/// The command that installs `tools`, the project's requirements, and the project itself if it is a package.
fn pip_install(project: &Project<'_>, settings: &str, tools: &[&str]) -> String {
    const REQUIREMENTS: [&str; 6] = [
        "requirements.txt",
        "requirements-dev.txt",
        "requirements-test.txt",
        "dev-requirements.txt",
        "test-requirements.txt",
        "requirements/dev.txt",
    ];
    let mut command = format!("pip install {}", tools.join(" "));
    for list in REQUIREMENTS.iter().filter(|list| project.root.join(list).is_file()) {
        command.push_str(&format!(" -r {list}"));
    }
    if settings.contains("[project]") || project.has("setup.py") {
        command.push_str(" -e .");
    }
    command
}

/// Go's own tools, for a project with a `go.mod`.
fn go_tools(project: &Project<'_>) -> Vec<Tool> {
    const PATHS: &str = "*.go, go.mod, go.sum";
    const GOFMT: &str =
        "unformatted=$(gofmt -l \"$@\")\ntest -z \"$unformatted\" || { echo \"$unformatted\"; exit 1; }";
    if !project.has("go.mod") {
        return Vec::new();
    }
    let tools = vec![
        Tool::new("gofmt", "*.go", GOFMT).with_fix(r#"gofmt -w "$@""#),
        Tool::new("go-vet", PATHS, "go vet ./...").only_new_errors(),
        Tool::new("go-test", PATHS, "go test ./..."),
    ];
    installed_by("go mod download", tools)
}
