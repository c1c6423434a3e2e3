//! A script reads the project's installed dependencies, and nothing beside them. The model is told what they are.

use std::path::{Path, PathBuf};

use super::scripts::Shows::{Nothing, Proof, Refutation};
use super::scripts::{Bench, has, on_head_only};
use super::*;

/// A script that passes if none of these files can be read.
fn reads_none_of(files: &[PathBuf]) -> String {
    let attempts = files.iter().map(|file| format!("if cat '{}' >/dev/null 2>&1; then exit 1; fi\n", file.display()));
    attempts.collect()
}

#[test]
fn node_modules_are_read_and_a_workspaces_package_is_the_copys() {
    if !has("node") {
        return;
    }
    let tax = |rate: u8| format!("module.exports = require('double')({rate});\n");
    let package = r#"{"dependencies": {"@acme/tax": "*", "half": "1", "absent": "1"}}"#;
    let bench = Bench::new(
        &[(".gitignore", "node_modules\n.env\n"), ("package.json", package), ("packages/tax/index.js", &tax(10))],
        &[
            ("packages/tax/index.js", &tax(11)),
            ("packages/tax/node_modules/double/index.js", "module.exports = (it) => it * 2;\n"),
            ("node_modules/.pnpm/half@1/node_modules/half/index.js", "module.exports = require('two');\n"),
            ("node_modules/.pnpm/half@1/node_modules/two/index.js", "module.exports = (it) => it / 2;\n"),
            ("node_modules/.npmrc", "private"),
            (".env", "private"),
        ],
    );
    let (project, root) = (&bench.project, &bench.project.root);
    project.symlink("node_modules/half", ".pnpm/half@1/node_modules/half");
    project.symlink("node_modules/@acme/tax", "../../packages/tax");
    let private = ["node_modules/.npmrc", ".env", "packages/tax/index.js"].map(|file| root.join(file));
    let scripts = [
        ("node -e \"process.exit(require('half')(require('@acme/tax')) - 10)\"", Proof),
        (&reads_none_of(&private), Refutation),
        (&on_head_only("echo x >> node_modules/half/index.js"), Nothing("the sandbox denies")),
    ];
    let prompt = bench.check(&scripts);
    assert_eq!(project.read("node_modules/half/index.js"), "module.exports = require('two');\n");
    assert_contains(&prompt, "JavaScript and TypeScript: node ");
    assert_contains(&prompt, "  Installed: @acme/tax, half\n  Not installed: absent\n");
    assert_lacks(&prompt, "Python:");
    assert_eq!(prompt, bench.check(&scripts), "a prompt that varies is never cached");
}

#[test]
fn a_virtual_environment_is_read_and_an_editable_install_is_the_copy() {
    if !has("python3") {
        return;
    }
    let tax = |rate: u8| format!("import double\nRATE = double.of({rate})\n");
    let manifest = "[project]\nname = 'tax'\ndependencies = ['double>=1', 'absent']\n";
    let bench = Bench::new(
        &[(".gitignore", ".venv\n"), ("pyproject.toml", manifest), ("code/tax.py", &tax(10))],
        &[("code/tax.py", &tax(11))],
    );
    let (project, root) = (&bench.project, &bench.project.root);
    Run::of(cleared("python3").args(["-m", "venv", "--without-pip", ".venv"]).current_dir(root)).exits(0);
    let packages = root.join(".venv/lib").read_dir().unwrap().next().unwrap().unwrap().path().join("site-packages");
    project.write(packages.join("double.py"), "def of(it):\n    return it * 2\n");
    project.write(packages.join("double-1.0.dist-info/METADATA"), "Name: double\nVersion: 1.0\n");
    project.write(packages.join("tax.pth"), format!("{}/code\n", root.display())).write(".venv/pip.conf", "private");
    let prompt = bench.check(&[
        ("python3 -c 'import tax; assert tax.RATE == 20'", Proof),
        (&reads_none_of(&[root.join(".venv/pip.conf"), root.join(".venv/bin/activate")]), Refutation),
        (&on_head_only("python3 -c 'import double; open(double.__file__, \"w\")'"), Nothing("the sandbox denies")),
    ]);
    assert_contains(&prompt, "Python: python3 3.");
    assert_contains(&prompt, "  Installed: double\n  Not installed: absent\n");
    assert_contains(&prompt, "with 600 s for each");
}

#[test]
fn caches_in_the_home_folder_are_read_without_the_credentials_beside_them() {
    let bench = Bench::new(&[], &[]);
    let packages = [
        ".cargo/registry/src/index/crate/file",
        ".m2/repository/group/file",
        ".gradle/caches/modules-2/files-2.1/group/file",
        ".nuget/packages/package/file",
        ".gem/ruby/3.1.0/gems/gem/file",
        ".local/lib/python3.11/site-packages/file",
    ];
    let private = [
        ".cargo/credentials.toml",
        ".m2/settings.xml",
        ".gradle/gradle.properties",
        ".nuget/NuGet/NuGet.Config",
        ".gem/credentials",
        ".npmrc",
        "go/pkg/mod/cache/vcs/clone/config",
    ];
    for file in packages.iter().chain(&private).chain(&["go/pkg/mod/example.com/module@v1/file"]) {
        bench.at_home(file, "text\n");
    }
    let all = format!("{} $GOMODCACHE/example.com/module@v1/file", packages.map(|file| format!("~/{file}")).join(" "));
    bench.check(&[
        (&format!("cat {all}"), Refutation),
        (&format!("for file in {all}; do if (echo x >> $file) 2>/dev/null; then exit 1; fi; done"), Refutation),
        (&reads_none_of(&private.map(|file| bench.project.home.join(file))), Refutation),
    ]);
}

#[test]
fn a_change_cannot_choose_what_is_readable() {
    let mut bench = Bench::new(
        &[(".gitignore", "*.key\n"), ("web/node_modules/kept.js", ""), ("bin/tool", "exit 0\n")],
        &[("keys/pyvenv.cfg", ""), ("keys/lib/a.key", "private"), ("web/node_modules/b.key", "private")],
    );
    let (home, root) = (bench.project.home.clone(), bench.project.root.clone());
    bench.at_home("keys/bin/key", "private");
    bench.at_home("keys/ruby/key", "private");
    for link in ["node_modules", "venv", "vendor/bundle", "tools"] {
        bench.project.symlink(link, home.join("keys"));
    }
    bench.project.write("bin/tool", "exit 1\n");
    bench.set("VIRTUAL_ENV", root.join("venv"));
    bench.set("PATH", format!("{0}/tools/bin:{0}/bin:{1}", root.display(), std::env::var("PATH").unwrap()));
    let private = [home.join("keys/bin/key"), home.join("keys/ruby/key")];
    let ignored = [root.join("keys/lib/a.key"), root.join("web/node_modules/b.key")];
    bench.check(&[(&reads_none_of(&[private, ignored].concat()), Refutation), ("bash tool", Proof)]);
}

#[test]
fn no_link_is_made_through_a_symlink_of_the_change() {
    let bench = Bench::new(&[(".gitignore", "node_modules\n"), ("web/a.js", "")], &[]);
    let (project, outside) = (&bench.project, bench.project.beside("outside"));
    std::fs::create_dir(&outside).unwrap();
    project.git(&["rm", "-qr", "web"]);
    project.symlink("web", &outside).commit(&[("place0.txt", "place 0\n")]);
    project.git(&["switch", "-q", "main"]);
    project.write("web/node_modules/package/index.js", "");

    let reviewer =
        Reviewer::finding(&[with(claim("high correctness", "place0.txt:1", "Wrong."), "repro", "test -L web")]);
    let run = bench.review(&reviewer, &["--base", "main", "--head", "feature", "--no-write"]);
    assert_eq!(run.findings("open")[0]["doubt"], "its reproduction script passes on the head");
    assert_eq!(outside.read_dir().unwrap().count(), 0);
}

#[test]
fn a_model_hears_of_the_sandbox_only_if_scripts_will_run() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[]));
    reviewer.review(&project, &["--no-write"]).exits(0);
    assert_lacks(&reviewer.server.prompts()[0], "script can use");
}

/// The programs that `.ci/install-tools` has installed.
fn installed_tools() -> PathBuf {
    let folder = std::env::var_os("SABOTAGE_TOOLS").expect("set SABOTAGE_TOOLS to the folder of .ci/install-tools");
    Path::new(&folder).canonicalize().unwrap().join("bin")
}

/// A bench with those programs on PATH.
fn with_tools(base: &[(&str, &str)], head: &[(&str, &str)]) -> Bench {
    let mut bench = Bench::new(base, head);
    bench.set("PATH", format!("{}:{}", installed_tools().display(), std::env::var("PATH").unwrap()));
    bench
}

#[test]
#[ignore = "needs the real tools"]
fn go() {
    let source = |rate: &str| format!("package tax\n\nimport \"example.com/double\"\n\nvar Rate = double.Of({rate})\n");
    let module = "module example.com/tax\n\ngo 1.21\n\nrequire example.com/double v1.0.0\n";
    let bench = with_tools(
        &[(".gitignore", ""), ("go.mod", module), ("tax.go", &source("10")), ("b/b.go", "package b\n")],
        &[],
    );
    let (project, proxy) = (&bench.project, bench.project.beside("proxy/example.com/double/@v"));
    project.write(proxy.join("v1.0.0.mod"), "module example.com/double\n");
    project.write(proxy.join("v1.0.0.info"), r#"{"Version": "v1.0.0"}"#);
    let pack = "import zipfile\nwith zipfile.ZipFile('v1.0.0.zip', 'w') as it: it.writestr(\
                'example.com/double@v1.0.0/of.go', 'package double\\nfunc Of(it int) int { return it * 2 }\\n')";
    Run::of(cleared("python3").args(["-c", pack]).current_dir(&proxy)).exits(0);
    bench.at_home(".config/go/telemetry/mode", "off");
    let mut download = cleared(installed_tools().join("go").to_str().unwrap());
    download.args(["mod", "tidy", "-modcacherw"]).current_dir(&project.root).env("HOME", &project.home);
    download.env("GOPROXY", format!("file://{}", project.beside("proxy").display()));
    Run::of(download.env("GOSUMDB", "off").env("GOTOOLCHAIN", "local")).exits(0);
    project.commit(&[]).git(&["branch", "-f", "main"]);
    project.write("tax.go", source("11")).write("b/b.go", "package b\n\nvar B = missing\n");

    let program = |body: &str| {
        let main = format!("package main\nimport \"example.com/tax\"\nfunc main() {{ {body} }}");
        format!("mkdir check\necho '{main}' > check/main.go\ngo run ./check")
    };
    let prompt = bench.check(&[
        (&program("if tax.Rate != 20 { panic(tax.Rate) }"), Proof),
        ("go build ./b", Proof),
        (&on_head_only(&program("println(tax.Absent)")), Nothing("undefined: tax.Absent")),
        ("go test -run None .", Nothing("no tests ran")),
    ]);
    assert_contains(&prompt, "Go: go 1.");
    assert_contains(&prompt, "Installed: example.com/double");
}

#[test]
#[ignore = "needs the real tools"]
fn cargo() {
    // Tiercel's own dependency, so it is in the registry that built this test.
    let manifest = "[package]\nname = 'tax'\nedition = '2021'\n[dependencies]\nshlex = '2'\n";
    let source = |words: &str| format!("pub fn rate() -> usize {{\n    shlex::split({words}).unwrap().len()\n}}\n");
    let mut bench = with_tools(
        &[("Cargo.toml", manifest), ("src/lib.rs", &source("\"a b\"")), ("examples/a.rs", "fn main() {}\n")],
        &[("src/lib.rs", &source("\"a b c\"")), ("examples/a.rs", "fn main() {\n    missing();\n}\n")],
    );
    for (name, default) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        let usual = || Path::new(&std::env::var_os("HOME").unwrap()).join(default);
        bench.set(name, std::env::var_os(name).map_or_else(usual, PathBuf::from));
    }
    let test =
        |body: &str| format!("mkdir tests\necho '#[test] fn a() {{ {body} }}' > tests/a.rs\ncargo test --test a");
    let prompt = bench.check(&[
        (&test("assert_eq!(tax::rate(), 2);"), Proof),
        ("cargo check --example a", Proof),
        (&test("assert!(tax::rate() > 0);"), Refutation),
        (&on_head_only(&test("tax::absent();")), Nothing("absent")),
        ("cargo test --lib none", Nothing("no tests ran")),
    ]);
    assert_contains(&prompt, "Installed: shlex");
}

#[test]
#[ignore = "needs the real tools"]
fn ruby() {
    let tax = |rate: u8| format!("require 'double'\nRATE = double({rate})\n");
    let bench = with_tools(
        &[(".gitignore", "vendor\n"), ("Gemfile", "gem 'double'\n"), ("lib/tax.rb", &tax(10)), ("lib/typo.rb", "")],
        &[("lib/tax.rb", &tax(11)), ("lib/typo.rb", "require 'jsno'\n")],
    );
    let version = Run::of(cleared("ruby").args(["-e", "print RbConfig::CONFIG['ruby_version']"])).stdout;
    let specification = "Gem::Specification.new { |it| it.name = 'double'; it.version = '1.0'; it.summary = '' }\n";
    for gems in [bench.project.home.join(".gem/ruby"), bench.project.root.join("vendor/bundle/ruby")] {
        bench.project.write(gems.join(&version).join("specifications/double-1.0.gemspec"), specification);
        bench.project.write(gems.join(&version).join("gems/double-1.0/lib/double.rb"), "def double(it) = it * 2\n");
    }
    let prompt = bench.check(&[
        ("ruby -e 'require \"tax\"; exit(RATE == 20)'", Proof),
        ("bundle exec ruby -e 'require \"tax\"; exit(RATE == 20)'", Proof),
        ("ruby -e 'require \"typo\"'", Proof),
        (&on_head_only("ruby -e 'require \"absent\"'"), Nothing("a module is missing")),
        (&on_head_only("ruby -e 'puts(1'"), Nothing("does not fit")),
        ("rspec", Nothing("no tests ran")),
    ]);
    assert_contains(&prompt, "Installed: double");
}

#[test]
#[ignore = "needs the real tools"]
fn java() {
    let tax = |rate: u8| format!("public class Tax {{\n  static int rate() {{ return {rate}; }}\n}}\n");
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>tax</artifactId>\
               <version>1</version><dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>\
               <version>4.x</version></dependency></dependencies></project>";
    let bench = with_tools(
        &[("pom.xml", pom), ("src/Tax.java", &tax(20)), ("src/Typo.java", "class Typo {}\n")],
        &[("src/Tax.java", &tax(22)), ("src/Typo.java", "class Typo { Missing it; }\n")],
    );
    let junit = bench.project.home.join(".m2/repository/junit");
    std::fs::create_dir_all(&junit).unwrap();
    Run::of(cleared("cp").args(["-rL", "/usr/share/maven-repo/junit/junit"]).arg(&junit)).exits(0);
    let program = |body: &str| {
        format!(
            "echo 'class Check {{ public static void main(String[] it) {{ {body} }} }}' > Check.java\n\
             jar=~/.m2/repository/junit/junit/4.x/junit-4.x.jar\n\
             javac -cp $jar -sourcepath src -d out Check.java\njava -cp $jar:out Check"
        )
    };
    let prompt = bench.check(&[
        (&program("org.junit.Assert.assertEquals(20, Tax.rate());"), Proof),
        ("javac src/Typo.java", Proof),
        (&on_head_only(&program("Tax.absent();")), Nothing("cannot find symbol")),
        ("mvn validate", Refutation),
        (&on_head_only("mvn compile"), Nothing("offline mode")),
    ]);
    assert_contains(&prompt, "Installed: junit:junit");
}

#[test]
#[ignore = "needs the real tools"]
fn pytest_and_vitest() {
    let tools = installed_tools();
    let mut bench = Bench::new(
        &[
            (".gitignore", "node_modules\n"),
            ("tax.py", "RATE = 20\n"),
            ("typo.py", ""),
            ("tax.ts", "export const rate: number = 20;\n"),
        ],
        &[("tax.py", "RATE = 22\n"), ("typo.py", "import jsno\n"), ("tax.ts", "export const rate: number = 22;\n")],
    );
    bench.set("VIRTUAL_ENV", tools.with_file_name("python"));
    Run::of(cleared("cp").arg("-a").arg(tools.with_file_name("node_modules")).arg(&bench.project.root)).exits(0);
    let pytest = |code: &str| format!("printf '{code}' > test_it.py\npytest -q test_it.py");
    let vitest = "echo \"import { rate } from './tax'; test('rate', () => expect(rate).toBe(20));\" > a.test.ts\n\
                  vitest run --globals";
    let prompt = bench.check(&[
        (&pytest("import tax\\ndef test(): assert tax.RATE == 20"), Proof),
        (&pytest("import typo\\ndef test(): pass"), Proof),
        (&pytest("import tax\\ndef test(): assert tax.RATE"), Refutation),
        (&on_head_only(&pytest("import absent")), Nothing("a module is missing")),
        (&on_head_only(&pytest("")), Nothing("no tests ran")),
        (vitest, Proof),
    ]);
    assert_contains(&prompt, "python3 -m pytest 9.");
    assert_contains(&prompt, "vitest 3.");
}
