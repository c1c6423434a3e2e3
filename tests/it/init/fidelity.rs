//! A check from CI runs on no less than CI does, with what CI has prepared, and the report names the rest.

use super::*;

#[test]
fn a_check_runs_for_every_change_that_its_workflow_does() {
    let cases = [
        ("{}", ""),
        ("{paths: ['api/**', '**.json', go.work, '!*.md']}", "`api/**`, `**/*.json`, `/go.work`, `!/*.md`"),
        ("{paths-ignore: ['docs/**', 'v[0-9]+/**']}", "`!docs/**`"),
        ("{paths: ['api/**', '*.jsx?']}", ""),
    ];
    for (filter, paths) in cases {
        let steps = "- {run: npx tsc --noEmit, working-directory: api}";
        let workflow = ci(steps).replace("pull_request", &format!("{{pull_request: {filter}}}"));
        let done = init(&[(CI, &workflow), ("api/a.ts", "")]);
        let paths = if paths.is_empty() { String::new() } else { format!("paths: {paths}\n") };
        assert_eq!(
            done.check("api-tsc"),
            format!("api-tsc\n\n{paths}reuse: true\n\n### Run\n\n```sh\ncd api\nnpx tsc --noEmit\n```\n")
        );
    }
    let on = |folder: &str| {
        ci("- run: pytest").replace("pull_request", &format!("{{pull_request: {{paths: [{folder}/**]}}}}"))
    };
    let done = init(&[(CI, &on("a")), (".github/workflows/b.yml", &on("b")), ("api/go.mod", "replace a => ../a")]);
    assert_contains(&done.check("pytest"), "paths: `a/**`, `b/**`\n");
    assert_contains(&done.check("api-go-test"), "cd api\n");
}

#[test]
fn only_the_same_work_is_dropped() {
    let kept = [
        "pytest -m 'not slow'",
        "pytest -m slow",
        "TZ=Asia/Tokyo pytest -m slow",
        "go test",
        "go test ./...",
        "go test -race -tags integration ./...",
        "cargo test",
        "cargo test --all-features",
        "cargo check --no-default-features",
        "npx eslint . --max-warnings 0",
        "./gradlew -Dkjs=false build",
        "./gradlew build",
        "npx prettier --check --cache .",
    ];
    let dropped = [
        "npx eslint .",
        "pytest -q -m slow",
        "cargo build",
        "./gradlew test",
        "npx prettier --check --cache-strategy metadata .",
    ];
    let steps: String =
        dropped[..1].iter().chain(&kept).chain(&dropped[1..]).map(|it| format!("- run: {it}\n")).collect();
    let done = init(&[(CI, &ci(&steps))]);
    assert_eq!(done.commands(), kept);
    dropped.iter().for_each(|command| done.left_out(command, "the same work"));

    let matrix = "    strategy: {matrix: {java: [17, 21], suite: [a, b]}}\n    steps:";
    let workflow = ci("- run: mvn test -Djdk=${{ matrix.java }} -P${{ matrix.suite }}").replace("    steps:", matrix);
    assert_eq!(init(&[(CI, &workflow)]).commands(), ["mvn test -Djdk=21 -Pa", "mvn test -Djdk=21 -Pb"]);

    let matrix = "    strategy: {matrix: {rust: [1.85.0, stable]}}\n    steps:";
    let runs = ["cargo test --features unstable", "cargo test --features stable-api"];
    let workflow = ci(&runs.map(|it| format!("- run: {it}\n")).concat()).replace("    steps:", matrix);
    assert_eq!(init(&[(CI, &workflow)]).commands(), runs);
}

#[test]
fn nothing_is_kept_that_needs_what_a_left_out_step_makes() {
    let files = [("pyproject.toml", ""), ("api/setup.py", ""), ("vendor/a.whl", "")];
    let after = |steps: &[&str]| {
        let workflow = ci(&steps.iter().map(|it| format!("- run: {it}\n")).collect::<String>());
        init(&[files[0], files[1], files[2], (CI, &workflow)])
    };
    let installs = [
        ("pip install $(echo dist/*.whl)[test]", "pip install '.[test]'"),
        ("pip install api/dist/a-1.tar.gz", "pip install ./api"),
        ("pip install vendor/*.whl https://a.test/dist/b.whl", "pip install vendor/*.whl https://a.test/dist/b.whl"),
    ];
    let done = after(&[&["python -m build"], &installs.map(|(theirs, _)| theirs)[..], &["pytest"]].concat());
    assert_eq!(done.setup()[1..], installs.map(|(_, ours)| ours));
    assert_eq!(done.commands(), ["pytest"]);

    let cases = [
        ("cargo generate-lockfile -Z minimal-versions", "cargo check --locked", false),
        ("python -m build", "pytest --wheel dist/a.whl", false),
        ("npm pack", "npm install ./a-*.tgz", true),
        ("uv export -o all.txt", "pip install -r all.txt", true),
    ];
    for (maker, reader, is_install) in cases {
        let done = after(&[maker, reader, "codespell --skip '*.tgz'"]);
        done.left_out(reader, "an earlier step makes");
        assert_eq!(done.commands().len(), usize::from(!is_install), "{reader}");
        if is_install {
            done.left_out("codespell", "an install before it");
        }
    }
}

#[test]
fn a_matrix_entry_with_a_command_of_its_own_is_a_check_or_is_reported() {
    let matrix = "    strategy: {matrix: {include: [{tox: py}, {tox: extra}, {tox: tests-min}, {tox: py, v: beta}]}}\n";
    let workflow = ci("- {run: tox, env: {TOX_ENV: '${{ matrix.tox }}'}}");
    let workflow = workflow.replace("    steps:", &format!("{matrix}    steps:"));
    let done = init(&[(CI, &workflow), ("tox.ini", "[testenv]\ncommands = pytest\n")]);
    assert_eq!(done.commands(), ["TOX_ENV=py tox"]);
    done.left_out("TOX_ENV=extra tox", "the same work");
    done.left_out("the job test with tox: tests-min", "matrix entry");
    assert_lacks(&done.said, "beta");
}

#[test]
fn a_formatter_that_ci_does_not_enforce_yields_or_spares_old_code() {
    let cases = [
        ("ruff format --check .", vec![("ruff-format", false)]),
        ("gofmt -w .", vec![("gofmt", true), ("black", true)]),
    ];
    for (step, checks) in cases {
        let done = init(&[(CI, &ci(&format!("- run: {step}"))), ("pyproject.toml", "[tool.black]\n")]);
        assert_eq!(done.commands().len(), checks.len(), "{step}");
        for (name, is_scoped) in &checks {
            assert_eq!(done.check(name).contains("scope: new"), *is_scoped, "{name}");
        }
        if checks.len() == 1 {
            done.left_out("black", "another formatter");
        }
    }
}

#[test]
fn what_a_job_prepares_is_carried_over() {
    let steps = r#"- uses: actions/checkout@v4
  with: {submodules: recursive, lfs: true, fetch-depth: 0, token: '${{ secrets.T }}'}
- {uses: actions/setup-dotnet@v4, with: {dotnet-version: 6.0.x}}
- {uses: actions/setup-dotnet@v4, with: {dotnet-version: 8.0.x}}
- run: dotnet test
- run: |
    python -m venv env
    source env/bin/activate
    pip install pytest
- run: |
    echo "PYTHONPATH=${{ github.workspace }}/src:$PYTHONPATH" >> $GITHUB_ENV
    echo "MODE=test" | tee -a "$GITHUB_ENV"
    echo "KEY=${{ secrets.KEY }}" >> $GITHUB_ENV
    echo "$PWD/env/bin" >> $GITHUB_PATH
    echo "$HOME/bin" >> $GITHUB_PATH
- run: cp .env.example .env && cp .env.example api/a.py
- {run: pytest, working-directory: api}
- run: mkdir dist"#;
    let done = init(&[(CI, &ci(steps)), (".env.example", ""), ("api/a.py", "")]);
    let pytest = r#"api: MODE=test PATH="$PWD/../env/bin:$PATH" PYTHONPATH="$PWD/../src" pytest"#;
    assert_eq!(done.commands(), ["dotnet test", pytest]);
    let expected = [
        "actions/setup-dotnet dotnet-version=6.0.x",
        "actions/setup-dotnet dotnet-version=8.0.x",
        "python -m venv env",
        r#"PATH="$PWD/env/bin:$PATH" VIRTUAL_ENV="$PWD/env" pip install pytest"#,
        r#"echo "$HOME/bin" >> $GITHUB_PATH"#,
        "cp .env.example .env",
    ];
    assert_eq!(done.setup()[1..], expected);
    let inputs = "persist-credentials: false\n          submodules: recursive\n\
        \x20         lfs: true\n          fetch-depth: 0\n      -";
    assert_contains(&done.project.read(".github/workflows/tiercel.yml"), inputs);
    done.left_out("the checkout's token", "no credentials");
    done.left_out("echo \"KEY=", "only CI has");
    done.left_out("cp .env.example api/a.py", "no linter");
    done.left_out("mkdir dist", "comes after it");
}

#[test]
fn an_optional_gem_is_installed_or_left_out() {
    let gemfile = ("Gemfile", "group :lint, optional: true do\n  gem 'rubocop'\nend\ngem 'rspec'\n");
    let unused = init(&[gemfile, (".rspec", "")]);
    assert_eq!(unused.commands(), ["bundle exec rspec"]);
    unused.left_out("bundle exec rubocop", "optional group");
    let used = init(&[gemfile, (CI, &ci("- run: bundle config set --local with lint\n- run: bundle exec rubocop"))]);
    assert_eq!(used.commands(), ["BUNDLE_WITH=lint bundle exec rubocop"]);
    assert_contains(&used.project.read(".github/workflows/tiercel.yml"), "BUNDLE_WITH: lint\n");
}

#[test]
fn each_step_that_could_fail_is_a_check_or_is_reported() {
    let reported = [
        ("run: '! grep -r breakpoint app'", "! grep -r", "no linter"),
        ("run: test -f CHANGELOG.md", "test -f", "no linter"),
        ("run: '[ -s NEWS ]'", "[ -s NEWS ]", "no linter"),
        ("run: if grep -r TODO .; then exit 1; fi", "if grep", "no linter"),
        ("run: find . | xargs wc", "find .", "no linter"),
        ("{run: assert 1, shell: python}", "assert 1", "no linter"),
        ("uses: actions/dependency-review-action@v4", "actions/dependency-review", "no command"),
        ("uses: docker://alpine", "docker://alpine", "no command"),
        ("{run: npx jest, if: runner.os == 'macOS'}", "npx jest", "does not hold"),
        ("run: |\n    set +e\n    mypy app\n    exit 0", "mypy app", "cannot fail"),
    ];
    let enforced = "- {id: t, run: pytest, continue-on-error: true}\n\
                    - {run: exit 1, if: steps.t.outcome == 'failure'}\n\
                    - run: |\n    set +e\n    flake8\n    exit $?\n- run: echo done\n";
    let steps: String = reported.iter().map(|(step, ..)| format!("- {step}\n")).collect();
    let done = init(&[(CI, &ci(&(steps + enforced)))]);
    assert_eq!(done.commands(), ["pytest", "flake8"]);
    reported.iter().for_each(|(_, what, why)| done.left_out(what, why));
    assert_lacks(&done.said, "echo done");
}

#[test]
fn each_version_is_installed_although_no_check_comes_from_the_job() {
    let uses = |version| format!("- {{uses: actions/setup-dotnet@v4, with: {{dotnet-version: {version}}}}}\n");
    let done = init(&[(CI, &ci(&(uses("6.x") + &uses("8.x") + "- run: ./Build.ps1"))), ("a.csproj", "")]);
    assert_eq!(done.setup(), ["6.x", "8.x"].map(|version| format!("actions/setup-dotnet dotnet-version={version}")));
}
