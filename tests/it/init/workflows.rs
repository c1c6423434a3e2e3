//! The team's own workflows are the strongest evidence.

use super::*;

#[test]
fn flags_folders_and_variables_are_kept_and_no_default_is_added() {
    let steps = "- run: cargo build\n  env: {RUST_LOG: debug}\n- run: cargo clippy --all-features -- -D warnings\n\
                 - run: cargo test --locked\n  env: {RUST_LOG: debug, CARGO_TERM_COLOR: always, \
                 KEY: '${{ secrets.KEY }}'}\n\
                 - run: |\n    cd api\n    mypy \\\n      src | tee log";
    let done = init(&[(CI, &ci(steps)), ("Cargo.toml", ""), ("api/pyproject.toml", ""), ("api/src/a.py", "")]);
    let expected =
        ["cargo clippy --all-features -- -D warnings", "RUST_LOG=debug cargo test --locked", "api: mypy src"];
    assert_eq!(done.commands(), expected);
    assert_contains(&done.said, "(in api, from .github/workflows/ci.yml:11)");
    assert_lacks(&done.check("api-mypy"), "scope:");
    done.left_out("cargo fmt", "CI checks this package without it");
}

#[test]
fn what_mends_watches_publishes_or_cannot_fail_is_never_a_check() {
    let steps = "- run: npx prettier --write . && git diff --exit-code\n- run: ruff check --fix src\n\
                 - run: npx jest --watch\n\
                 - run: npm publish\n- run: flake8 --exit-zero\n- run: pylint src || true\n\
                 - run: mypy .\n  continue-on-error: true\n- run: mvn -B spotless:apply deploy\n- run: go mod tidy";
    let done = init(&[(CI, &ci(steps)), ("mypy.ini", ""), ("src/a.py", "")]);
    assert_eq!(done.commands(), ["npx prettier --check .", "ruff check src", "mvn -B spotless:check"]);
    assert_contains(&done.check("prettier"), "### Fix\n\n```sh\nnpx prettier --write .\n");
    for (what, why) in [("npx jest", "watches"), ("npm publish", "publishes"), ("go mod tidy", "rewrites")] {
        done.left_out(what, why);
    }
    ["flake8", "pylint", "mypy"].iter().for_each(|tool| done.left_out(tool, "cannot fail"));
}

#[test]
fn ruff_is_kept_from_mending_where_its_settings_would() {
    let files = [("Makefile", "lint:\n\truff check .\n"), ("pyproject.toml", "[tool.ruff]\nfix = true\n")];
    assert_eq!(init(&[files[0], files[1], (CI, &ci("- run: make lint"))]).commands(), ["ruff check --no-fix ."]);
}

#[test]
fn of_a_matrix_the_newest_stable_job_on_linux_counts_with_all_its_shards() {
    let workflow = "on: [pull_request]\njobs:\n  test:\n    runs-on: ${{ matrix.os }}\n    strategy:\n      matrix:\n\
        \x20       {os: [windows-latest, ubuntu-latest], node: [20, 22, 25-nightly], shard: [1/2, 2/2]}\n    steps:\n\
        \x20     - {uses: actions/setup-node@v4, with: {node-version: '${{ matrix.node }}', cache: npm}}\n\
        \x20     - run: npx vitest run --shard ${{ matrix.shard }}\n\
        \x20     - {run: npx eslint ., if: matrix.node == 20}\n\
        \x20     - {run: npx jest, if: runner.os == 'Windows'}\n\
        \x20     - {run: npx mocha, if: \"contains(github.event.pull_request.labels.*.name, 'slow')\"}\n\
        \x20     - {run: npx ava, if: \"github.event_name != 'pull_request' && steps.a.outputs.b\"}\n";
    let done = init(&[(CI, workflow), ("package.json", "{}")]);
    assert_eq!(done.commands(), ["npx vitest run", "npx eslint ."]);
    assert_eq!(done.setup(), ["actions/setup-node node-version=22", "npm install"]);
    let pinned = init(&[(CI, workflow), ("package.json", "{}"), (".nvmrc", "20\n")]);
    assert_eq!(pinned.setup()[0], "actions/setup-node node-version-file=.nvmrc");
    assert_contains(&pinned.project.read(".github/workflows/tiercel.yml"), "uses: actions/setup-node@v4\n");
}

#[test]
fn reusable_workflows_and_composite_actions_are_followed() {
    let caller = "on: pull_request\njobs: {a: {uses: ./.github/workflows/called.yml, with: {folder: web}}}\n";
    let called = "on: {workflow_call: {inputs: {folder: {}}}}\n\
                  jobs:\n  a:\n    steps:\n      - uses: ./.github/prepare\n\
                  \x20     - {run: pnpm exec vitest run, working-directory: '${{ inputs.folder }}'}\n";
    let action = "inputs: {node: {default: '22'}}\nruns:\n  steps:\n    - uses: pnpm/action-setup@abc123 # v4.1.0\n\
                  \x20   - {uses: actions/setup-node@v4, with: {node-version: '${{ inputs.node }}'}}\n\
                  \x20   - {run: pnpm i, working-directory: web}\n";
    let done = init(&[
        (CI, caller),
        (".github/workflows/called.yml", called),
        (".github/prepare/action.yml", action),
        ("web/package.json", "{}"),
        ("web/pnpm-lock.yaml", ""),
    ]);
    assert_eq!(done.commands(), ["web: pnpm exec vitest run"]);
    assert_eq!(done.setup(), ["pnpm/action-setup", "actions/setup-node node-version=22", "web: pnpm i"]);
    assert_contains(&done.project.read(".github/workflows/tiercel.yml"), "pnpm/action-setup@abc123 # v4.1.0\n");
}

#[test]
fn a_linters_action_becomes_its_command_at_its_version() {
    let steps = "- {uses: golangci/golangci-lint-action@v8, with: {version: v2.1, args: --timeout 5m, \
                 only-new-issues: true}}\n\
                 - {uses: astral-sh/ruff-action@v3, with: {args: format --check}}\n- uses: acme/lint-action@v1\n\
                 - run: test -z \"$(gofmt -s -l .)\"";
    let done = init(&[(CI, &ci(steps)), ("go.mod", "module a\ngo 1.24\n"), ("requirements.txt", "ruff==0.9.1\n")]);
    let commands = done.commands();
    assert_eq!(commands[..2], ["golangci-lint run --timeout 5m", "ruff format --check ."]);
    assert_eq!(commands[2], r#"unformatted=$(gofmt -s -l "$@")"#);
    assert_contains(&done.check("golangci-lint"), "scope: new");
    let setup = done.setup().join("\n");
    assert_contains(&setup, "golangci-lint/v2/cmd/golangci-lint@v2.1\n");
    assert_contains(&setup, "pipx install ruff==0.9.1\n");
    done.left_out("acme/lint-action", "no command for this Action");
}

#[test]
fn tests_that_need_services_are_left_out_and_do_not_come_back_by_their_settings() {
    let workflow = ci("- run: ruff check .\n- run: pytest").replace("    steps:", "    services: {db: {}}\n    steps:");
    let done = init(&[(CI, &workflow), ("pytest.ini", "")]);
    assert_eq!(done.commands(), ["ruff check ."]);
    done.left_out("pytest", "services");
}

#[test]
fn what_follows_a_build_needs_it() {
    let steps = "- run: dotnet restore\n- run: dotnet build --no-restore\n- run: dotnet test --no-build";
    let done = init(&[(CI, &ci(steps)), ("Shop.sln", "")]);
    assert_eq!(done.commands(), ["dotnet build --no-restore", "dotnet test --no-build"]);
    assert_contains(&done.check("dotnet-test"), "needs: dotnet-build\n");
    assert_eq!(done.setup(), ["actions/setup-dotnet", "dotnet restore"]);
}

#[test]
fn examples_other_checkouts_releases_and_values_of_ci_give_no_checks() {
    let steps = "- {run: npm test, working-directory: examples/app}\n- {run: npm test, working-directory: cloned}\n\
                 - run: npx eslint $CHANGED\n- run: npx stylelint ${{ steps.files.outputs.all }}";
    let release = ci("- run: npx mocha").replace("on: pull_request", "on: {push: {tags: ['v*']}}");
    let scripts = package(&[("test", "jest")]);
    let done =
        init(&[(CI, &ci(steps)), (".github/workflows/tag.yml", &release), ("examples/app/package.json", &scripts)]);
    assert_eq!(done.commands(), [""; 0]);
    done.left_out("npm test", "examples");
    done.left_out("npm test", "not in the repository");
    done.left_out("npx eslint $CHANGED", "only CI has");
    done.left_out("npx stylelint …", "only CI has");
}

#[test]
fn a_formatter_on_nightly_keeps_its_toolchain() {
    let workflow = "on: push\njobs:\n  a: {steps: [{uses: dtolnay/rust-toolchain@nightly}, {run: cargo fmt --check}]}\n\
                    \x20 b: {steps: [{uses: dtolnay/rust-toolchain@1.85}, {run: cargo test}]}\n";
    let done = init(&[(CI, workflow), ("Cargo.toml", "")]);
    assert_eq!(done.commands(), ["cargo +nightly fmt --check", "cargo test"]);
    let setup = [
        "rustup toolchain install 1.85 --profile minimal && rustup default 1.85",
        "rustup toolchain install nightly --profile minimal --component rustfmt",
    ];
    assert_eq!(done.setup(), setup);
}

#[test]
fn checks_of_examples_or_of_another_jobs_artifact_are_left_out() {
    let steps = "- run: cargo test --manifest-path examples/Cargo.toml\n\
                 - run: cargo test --manifest-path ./Cargo.toml\n\
                 - run: cargo +1.80 test --manifest-path Cargo.toml\n\
                 - uses: actions/download-artifact@v4\n- run: pytest --wheel dist/a.whl";
    let done = init(&[(CI, &ci(steps)), ("Cargo.toml", ""), ("examples/Cargo.toml", "")]);
    assert_eq!(done.commands(), ["cargo test --manifest-path ./Cargo.toml"]);
    done.left_out("cargo test --manifest-path examples", "examples");
    done.left_out("pytest", "another job");
}

#[test]
fn commands_run_side_by_side_but_for_builds_tests_and_what_follows_them() {
    let steps = "- run: ruff check .\n- run: cargo clippy\n- run: mypy .\n- run: pytest";
    let done = init(&[(CI, &ci(steps)), ("a.py", ""), ("Cargo.toml", "[package]\nname = \"a\"\n")]);
    let has = |setting: &str| ["ruff", "clippy", "mypy", "pytest"].map(|name| done.check(name).contains(setting));
    assert_eq!((has("\nlock: build\n"), has("\nreuse: true\n")), ([false, true, true, true], [true; 4]));
    assert_contains(&done.project.read(".github/workflows/tiercel.yml"), "runtime: native\n          jobs: 4 ");
}

#[test]
fn a_linter_that_would_read_what_a_build_writes_keeps_its_place() {
    let scripts = package(&[("build", "tsc")]);
    let steps = "- run: npx prettier --check .\n- run: npx eslint .\n- run: npm run build\n- run: npx jest";
    let done = init(&[(CI, &ci(steps)), ("package.json", &scripts), ("a.ts", "")]);
    assert_eq!(["prettier", "eslint", "jest"].map(|name| done.check(name).contains("lock:")), [false, true, true]);
}

#[test]
fn a_task_that_may_read_the_labels_is_not_kept() {
    let files =
        |workflow: &str| init(&[(CI, workflow), ("Makefile", "check:\n\truff check .\n\t./labels.sh\n"), ("a.py", "")]);
    let workflow = ci("- run: make check");
    assert_contains(&files(&workflow).check_file(), "reuse: true");
    let on_labels = workflow.replace("pull_request", "{pull_request: {types: [opened, synchronize, labeled]}}");
    assert_lacks(&files(&on_labels).check_file(), "reuse:");
}
