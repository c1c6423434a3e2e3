use crate::support::*;

/// Each sample is a file with one finding, on the given line.
#[track_caller]
fn assert_finds(check: &str, samples: &[(&str, String, usize)], clean: &[(&str, String)]) {
    let project = Project::with(&[]);
    for (path, text) in
        samples.iter().map(|(path, text, _)| (path, text)).chain(clean.iter().map(|(path, text)| (path, text)))
    {
        project.write(path, text);
    }
    let run = project.review(&[]).exits(1);
    let mut expected: Vec<_> = samples.iter().map(|(path, _, line)| format!("{path}:{line}")).collect();
    expected.sort();
    assert_eq!(run.places(), expected);
    assert!(run.findings("open").iter().all(|finding| finding["check"] == format!("starter#{check}")));
}

fn key(kind: &str, line_break: &str) -> String {
    [format!("-----BEGIN {kind}-----"), noise(1, 64), noise(2, 64), noise(3, 20), format!("-----END {kind}-----")]
        .join(line_break)
}

#[test]
fn conflict_markers() {
    let (ours, middle, theirs) = ("<".repeat(7), "=".repeat(7), ">".repeat(7));
    let conflict = format!("{ours} HEAD\na\n{middle}\nb\n{theirs} feature/x\n");
    assert_finds(
        "conflict-markers",
        &[
            ("CHANGELOG.md", format!("x\n{conflict}"), 2),
            ("crlf.c", conflict.replace('\n', "\r\n"), 1),
            ("leftover.py", format!("a\n{theirs} 1a2b3c (Fix it)\n"), 2),
        ],
        &[
            ("guide.md", format!("```\n{conflict}```\n")),
            ("title.rst", format!("Heading\n{middle}\n")),
            ("prompt.txt", conflict.replace("HEAD", "SEARCH").replace("feature/x", "REPLACE")),
            ("mail.txt", format!("{theirs} as I said before\n")),
            ("testdata/merge.txt", conflict.clone()),
        ],
    );
}

#[test]
fn private_keys() {
    let encrypted =
        key("RSA PRIVATE KEY", "\n").replacen('\n', "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n", 1);
    assert_finds(
        "private-keys",
        &[
            ("id_ed25519", key("OPENSSH PRIVATE KEY", "\n"), 1),
            ("account.json", format!("{{\n\"key\": \"{}\\n\"}}", key("PRIVATE KEY", "\\n")), 2),
            ("values.yml", format!("key: |\n  {}", key("EC PRIVATE KEY", "\r\n  ")), 2),
            ("joined.js", format!("const k = '{}';", key("PRIVATE KEY", "\\n' +\n  '")), 1),
            ("encrypted.pem", encrypted, 1),
        ],
        &[
            ("parse.go", "const header = \"-----BEGIN PRIVATE KEY-----\"\n".into()),
            ("README.md", "-----BEGIN PRIVATE KEY-----\nMIIEvQ...\n-----END PRIVATE KEY-----\n".into()),
            ("cert.pem", key("CERTIFICATE", "\n")),
            ("tests/server.key", key("PRIVATE KEY", "\n")),
            ("src/jwt.test.ts", format!("`{}`", key("PRIVATE KEY", "\n"))),
        ],
    );
}

#[test]
fn tokens() {
    assert_finds(
        "tokens",
        &[
            ("github", format!("ghp_{}", noise(1, 36)), 1),
            ("fine", format!("github_pat_{}_{}", noise(2, 22), noise(3, 59)), 1),
            ("gitlab", format!("glpat-{}", noise(4, 20)), 1),
            ("aws", format!("id=AKIA{}", noise(5, 16).to_uppercase()), 1),
            ("slack", format!("xoxb-{}-{}", "1234567890123", noise(6, 24)), 1),
            ("stripe", format!("sk_live_{}", noise(7, 24)), 1),
            ("openai", format!("sk-proj-{}T3BlbkFJ{}", noise(8, 40), noise(9, 40)), 1),
            ("anthropic", format!("sk-ant-api03-{}", noise(10, 95)), 1),
            ("tests/npm", format!("npm_{}", noise(11, 36)), 1),
            ("pypi", format!("pypi-AgEIcHlwaS5vcmc{}", noise(12, 60)), 1),
        ],
        &[
            ("docs", format!("ghp_{} AKIAIOSFODNN7EXAMPLE ghp_short", "x".repeat(36))),
            ("signed", format!("https://host/?X-Amz-Credential=AKIA{}", noise(5, 16).to_uppercase())),
            ("blob", format!("{}AKIA{}", noise(1, 9), noise(5, 30).to_uppercase())),
            ("test-mode", format!("sk_test_{}", noise(7, 24))),
        ],
    );
}

#[test]
fn focused_tests() {
    assert_finds(
        "focused-tests",
        &[
            ("a.test.js", "describe('a', () => {\n  it.only('b', () => {});\n});".into(), 2),
            ("b.spec.tsx", "test.describe.only(`a`, function () {});".into(), 1),
            ("c.spec.ts", "fit('a', async () => {});".into(), 1),
            ("d.test.ts", "test.only.each([1])('a', f);".into(), 1),
            ("e_test.go", "package e\nvar _ = FDescribe(\"a\", func() {})".into(), 2),
            ("f_spec.rb", "fit 'a' do\nend".into(), 1),
        ],
        &[
            ("clean.ts", "// it.only('a', f)\nconst s = \"it.only('a', f)\";\nmodel.fit(x); fit(x, y); fit('cover'); context.only('a'); const only = it.only;".into()),
            ("clean.py", "fit('a', lambda: 1)".into()),
            ("guide.md", "it.only('a', () => {})".into()),
        ],
    );
}

#[test]
fn debugger_statements() {
    assert_finds(
        "debugger-statements",
        &[
            ("a.js", "if (x) debugger".into(), 1),
            ("b.tsx", "function f() {\n  debugger;\n}".into(), 2),
            ("c.py", "import pdb; pdb.set_trace()".into(), 1),
            ("d.py", "def f():\n    breakpoint()".into(), 2),
            ("e.rb", "binding.pry".into(), 1),
        ],
        &[
            (
                "clean.js",
                "// debugger;\nchrome.debugger.attach('debugger');\n// eslint-disable-next-line no-debugger\ndebugger;"
                    .into(),
            ),
            (
                "clean.py",
                "'''\nbreakpoint()\n'''\nwidth = breakpoint('md')\nself.breakpoint()\nbreakpoint()  # noqa: T100"
                    .into(),
            ),
            ("vendor/x.js", "debugger;".into()),
        ],
    );
}

#[test]
fn a_secret_is_masked_in_every_output_whichever_check_meets_it() {
    let (token, own) = (format!("ghp_{}", noise(1, 36)), noise(9, 20));
    let rules = [
        pattern("any-long-word", "", "regex", r"[A-Za-z0-9]{18}") + "### Fix\n```\nx\n```\n",
        pattern("named", "", "ast-grep", "language: js\nmessage: found $A\nrule: { pattern: use($A) }"),
        pattern("own-secret", "redact: true", "regex", r"pw=\w+"),
        command("prints", "", "cat a.js; sed -n 3p key.pem; exit 1"),
        command("locates", "", "grep -Hn . a.js key.pem; exit 1"),
        JUDGED.into(),
    ];
    let project = Project::with(&[(QUALITY_FILE, &rules.concat())]);
    project.write("a.js", format!("use('{token}'); use('pw={own}');\n")).write("key.pem", key("PRIVATE KEY", "\n"));
    let model = ModelServer::finding(serde_json::json!([]));
    let json = project.review_with(&model.variables(), &[]).exits(1);
    let terminal = project.tiercel(&["review"]).exits(1);
    let stored = [".claude/reviews/FINDINGS.1.md", ".git/tiercel/ledgers/feature.json"].map(|path| project.read(path));
    let everything =
        [json.stdout, json.stderr, terminal.stdout, terminal.stderr, stored.concat(), model.prompts().concat()]
            .concat();
    assert_contains(&everything, "use('****");
    for secret in [&token[4..], &own, &noise(1, 64), &noise(2, 64)] {
        assert_lacks(&everything, &secret[..10]);
    }
}
