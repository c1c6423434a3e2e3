//! The code that the reviewer is shown without asking.

use super::*;

/// The section of related code in the prompt for the working tree's change.
fn related(project: &Project) -> String {
    let reviewer = Reviewer::finding(&[]);
    reviewer.review(project, &["--depth", "single", "--no-write"]).exits(0);
    reviewer.last_prompt().split_once("# Related code").map(|(_, section)| section.into()).unwrap_or_default()
}

/// For each language: a `cart` that is about to call `discount`, that helper, a caller of the cart, and a stranger.
/// The numbers tell their bodies apart.
const SHOPS: [[(&str, &str); 4]; 9] = [
    [
        ("cart.py", "from prices import discount\n\ndef total(n):\n    return OLD\n"),
        ("prices.py", "def discount(n):\n    return n - 111\n"),
        ("pay.py", "from cart import total\n\ndef pay():\n    return total(222)\n"),
        ("mail.py", "def send():\n    return 333\n"),
    ],
    [
        ("cart.ts", "import { discount } from './prices';\nexport function total(n: number) {\n  return OLD;\n}\n"),
        ("prices.ts", "export function discount(n: number) {\n  return n - 111;\n}\n"),
        ("pay.ts", "import { total } from './cart';\nexport function pay() {\n  return total(222);\n}\n"),
        ("mail.ts", "export function send() {\n  return 333;\n}\n"),
    ],
    [
        ("cart.js", "const { discount } = require('./prices');\nexports.total = function (n) {\n  return OLD;\n};\n"),
        ("prices.js", "exports.discount = function (n) {\n  return n - 111;\n};\n"),
        ("pay.js", "const cart = require('./cart');\nfunction pay() {\n  return cart.total(222);\n}\n"),
        ("mail.js", "exports.send = function () {\n  return 333;\n};\n"),
    ],
    [
        ("cart.go", "package shop\n\nfunc total(n int) int {\n\treturn OLD\n}\n"),
        ("prices.go", "package shop\n\nfunc discount(n int) int {\n\treturn n - 111\n}\n"),
        ("pay.go", "package shop\n\nfunc pay() int {\n\treturn total(222)\n}\n"),
        ("mail.go", "package shop\n\nfunc send() int {\n\treturn 333\n}\n"),
    ],
    [
        ("src/cart.rs", "use crate::prices::discount;\npub fn total(n: i32) -> i32 {\n    OLD\n}\n"),
        ("src/prices.rs", "pub fn discount(n: i32) -> i32 {\n    n - 111\n}\n"),
        ("src/pay.rs", "fn pay() -> i32 {\n    crate::cart::total(222)\n}\n"),
        ("src/mail.rs", "fn send() -> i32 {\n    333\n}\n"),
    ],
    [
        ("Cart.java", "class Cart extends Prices {\n  int total(int n) {\n    return OLD;\n  }\n}\n"),
        ("Prices.java", "class Prices {\n  int discount(int n) {\n    return n - 111;\n  }\n}\n"),
        ("Pay.java", "class Pay {\n  int pay(Cart cart) {\n    return cart.total(222);\n  }\n}\n"),
        ("Mail.java", "class Mail {\n  int send() {\n    return 333;\n  }\n}\n"),
    ],
    [
        ("Cart.kt", "package shop\n\nfun total(n: Int): Int {\n    return OLD\n}\n"),
        ("Prices.kt", "package shop\n\nfun discount(n: Int): Int {\n    return n - 111\n}\n"),
        ("Pay.kt", "package shop\n\nfun pay(): Int {\n    return total(222)\n}\n"),
        ("Mail.kt", "package shop\n\nfun send(): Int {\n    return 333\n}\n"),
    ],
    [
        ("Cart.cs", "class Cart : Prices {\n  public int total(int n) {\n    return OLD;\n  }\n}\n"),
        ("Prices.cs", "class Prices {\n  protected int discount(int n) {\n    return n - 111;\n  }\n}\n"),
        ("Pay.cs", "class Pay {\n  int pay(Cart cart) {\n    return cart.total(222);\n  }\n}\n"),
        ("Mail.cs", "class Mail {\n  int send() {\n    return 333;\n  }\n}\n"),
    ],
    [
        ("cart.rb", "class Cart\n  include Prices\n  def total(n)\n    OLD\n  end\nend\n"),
        ("prices.rb", "module Prices\n  def discount(n)\n    n - 111\n  end\nend\n"),
        ("pay.rb", "def pay\n  Cart.new.total(222)\nend\n"),
        ("mail.rb", "def deliver\n  333\nend\n"),
    ],
];

/// A shop with more files, whose cart now calls `discount`.
fn shop(files: [(&str, &str); 4], more: &[(&str, &str)]) -> Project {
    let project = Project::with(&[&files, more].concat());
    project.write(files[0].0, files[0].1.replace("OLD", "discount(n)"));
    project
}

#[test]
fn each_language_shows_what_a_new_line_uses_and_who_calls_it() {
    for files in SHOPS {
        let section = related(&shop(files, &[]));
        for part in ["n - 111", "total(222)", "the `discount` that is used"] {
            assert_contains(&section, part);
        }
        assert_lacks(&section, "333");
    }
}

#[test]
fn a_method_is_shown_under_its_class() {
    assert_contains(&related(&shop(SHOPS[5], &[])), "   1   class Prices {\n-- defines the `discount`");
}

#[test]
fn tests_are_shown_and_neither_vendored_code_nor_a_secret_is() {
    let token = format!("ghp_{}", noise(1, 36));
    let more = [
        ("tests/test_cart.py", "from cart import total\n\ndef test_total():\n    assert total(444)\n"),
        ("vendor/lib/pay.py", "from cart import total\n\ndef pay():\n    return total(555)\n"),
        ("login.py", &format!("from cart import total\n\ndef login():\n    return total(666), '{token}'\n")),
    ];
    let section = related(&shop(SHOPS[0], &more));
    assert!(section.contains("total(444)") && section.contains("total(666)"), "{section}");
    assert!(!section.contains("555") && !section.contains(&token), "{section}");
}

#[test]
fn the_callers_of_a_removed_function_and_of_a_deleted_file_are_shown() {
    let project = Project::with(&SHOPS[0]);
    assert_contains(&related(project.write("cart.py", "def sum_up(n):\n    return n\n")), "total(222)");
    project.git(&["rm", "-qf", "cart.py"]);
    let section = related(&project);
    assert!(section.contains("total(222)") && section.contains("gone from cart.py"), "{section}");
}

#[test]
fn a_caller_that_renames_its_import_is_shown() {
    let caller = ("alias.py", "from cart import total as cost\n\ndef pay():\n    return cost(444)\n");
    assert_contains(&related(&shop(SHOPS[0], &[caller])), "cost(444)");
}

#[test]
fn a_default_export_is_tied_to_those_who_import_it() {
    let auth = "module.exports = function (request) {\n  return 111;\n};\n";
    let app = "const guard = require('./auth');\nfunction start() {\n  use(guard, 222);\n}\n";
    let files = [("auth.js", auth), ("app.js", app)];
    assert_contains(&related(Project::with(&files).write("auth.js", auth.replace("request", "role"))), "222");
    assert_contains(&related(Project::with(&files).write("app.js", app.replace("222", "333"))), "111");
}

#[test]
fn the_importers_of_a_renamed_file_are_shown() {
    let project = Project::with(&SHOPS[0]);
    project.git(&["mv", "cart.py", "basket.py"]);
    assert_contains(&related(&project), "from cart import total");
}

#[test]
fn a_long_changed_function_is_shown_whole() {
    let body: String = (0..200).map(|n| format!("    v{n} = {n}\n")).collect();
    let project = Project::with(&[("a.py", &format!("def long():\n{body}    return 1\n"))]);
    assert_contains(&related(project.write("a.py", format!("def long():\n{body}    return 2\n"))), "v0 = 0");
}

#[test]
fn the_versions_of_the_dependencies_in_use_are_shown() {
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(&str, &str, Files<'_>, &str); 11] = [
        (
            "b/a.js",
            "import { z } from 'zod';\nz.string();\n",
            &[
                ("b/package.json", r#"{"dependencies": {"zod": "^4"}}"#),
                (
                    "package-lock.json",
                    r#"{"packages": {"node_modules/zod": {"version": "9.9.9"}, "b/node_modules/zod": {"version": "4.1.5"}}}"#,
                ),
            ],
            "zod 4.1.5",
        ),
        (
            "b.go",
            "package a\n\nimport \"example.com/net\"\n\nvar id = net.New()\n",
            &[(
                "go.mod",
                "module a\n\nrequire example.com/net v9.9.9\n\nreplace example.com/net => example.com/net v0.7.0\n",
            )],
            "v0.7.0",
        ),
        ("b.py", "import flask\nflask.g\n", &[("requirements/base.txt", "flask==3.1.0\n")], "3.1.0"),
        (
            "B.kt",
            "import okhttp3.Call\nval a: Call = b\n",
            &[("build.gradle", "api 'com.squareup.okhttp3:okhttp:4.1'\n")],
            "okhttp 4.1",
        ),
        (
            "web/a.ts",
            "import { z } from 'zod';\nz.string();\n",
            &[
                ("web/package.json", r#"{"dependencies": {"zod": "^3.22", "idle": "9.9.9"}}"#),
                ("package-lock.json", r#"{"packages": {"node_modules/zod": {"version": "3.23.8"}}}"#),
            ],
            "zod 3.23.8 (package-lock.json), ^3.22 (web/package.json)",
        ),
        ("a.py", "import yaml\nyaml.load(1)\n", &[("requirements.txt", "PyYAML==6.0.1\r\nidle==9.9.9\r\n")], "6.0.1"),
        (
            "a.go",
            "package a\n\nimport \"example.com/x/uuid\"\n\nvar id = uuid.New()\n",
            &[(
                "go.mod",
                "module a\n\ngo 1.22\n\nrequire (\n\texample.com/x/uuid v1.6.0\n\texample.com/idle v9.9.9\n)\n",
            )],
            "example.com/x/uuid v1.6.0",
        ),
        (
            "a.rs",
            "fn a() { serde_json::to_string(&1); }\n",
            &[("Cargo.toml", "[dependencies]\nserde_json = \"1.0.5\"\nidle = \"9.9.9\"\n")],
            "serde_json 1.0.5",
        ),
        (
            "A.java",
            "import com.google.gson.Gson;\nclass A { Gson gson; }\n",
            &[("build.gradle", "implementation 'com.google.code.gson:gson:2.10'\nimplementation 'a.b:idle:9.9.9'\n")],
            "gson 2.10",
        ),
        (
            "A.cs",
            "using Serilog;\nclass A { ILogger log; }\n",
            &[(
                "a.csproj",
                r#"<Project><ItemGroup><PackageReference Include="Serilog" Version="4.1.0"/></ItemGroup></Project>"#,
            )],
            "Serilog 4.1.0",
        ),
        (
            "a.rb",
            "Faraday.get('x')\n",
            &[
                ("Gemfile", "gem 'faraday'\ngem 'idle', '9.9.9'\n"),
                ("Gemfile.lock", "GEM\n  specs:\n    faraday (2.9.0)\n"),
            ],
            "faraday 2.9.0",
        ),
    ];
    for (path, source, manifests, version) in cases {
        let section = related(Project::with(manifests).write(path, source));
        assert_contains(&section, version);
        assert_lacks(&section, "9.9.9");
    }
}

#[test]
fn the_limit_holds_and_zero_turns_it_off() {
    let caller = |n| (format!("c{n}.py"), format!("from cart import total\n\ndef call{n}():\n    return total({n})\n"));
    let callers: Vec<_> = (0..30).map(caller).collect();
    let within = |limit: &str| {
        let settings = format!("---\ntiercel:\n  limits: {{ context: {limit} }}\n---\n");
        let mut more: Vec<_> = callers.iter().map(|(path, text)| (&path[..], &text[..])).collect();
        more.push(("CLAUDE.md", &settings));
        related(&shop(SHOPS[0], &more))
    };
    let (small, whole) = (within("1 KB"), within("60 KB"));
    assert!(small.len() <= 1024 && 1024 < whole.len() && small.contains("n - 111"), "{small}\n{whole}");
    assert_eq!(within("0"), "");
}

#[test]
fn a_model_with_no_room_loses_the_related_code_and_none_of_the_diff() {
    let model = ModelServer::start(|request| match prompt_of(request).contains("# Related code") {
        true => (400, json!({ "error": { "code": "context_length_exceeded", "message": "Too long" } })),
        false => (200, completion(r#"{"findings": [], "verdict": "APPROVED"}"#)),
    });
    shop(SHOPS[0], &[]).review_with(&model.variables(), &["--adversarial", "--depth", "single"]).exits(0);
    let last = model.prompts().pop().unwrap();
    assert!(last.contains("+     return discount(n)") && last.contains("-     return OLD"), "{last}");
}

#[test]
fn a_large_change_is_split_by_what_belongs_together_and_each_part_knows_the_other() {
    let bulk = |name: &str| (0..1100).map(|n| format!("    {name}_value_{n} = {n}\n")).collect::<String>();
    let project = Project::with(&[("README.md", "hello\n")]);
    project
        .write("a/cart.py", format!("def cart_total(items):\n{}", bulk("cart")))
        .write("b/mail.py", format!("def send_mail(to):\n{}", bulk("mail")))
        .write("c/pay.py", format!("def pay():\n    cart_total([])\n{}", bulk("pay")))
        .write("d/test_mail.py", format!("def test_it():\n{}", bulk("test")));
    let reviewer = Reviewer::finding(&[claim("low correctness", "a/cart.py:2", "The first value is never read.")]);
    reviewer.review(&project, &[]).exits(0);
    let prompts = reviewer.server.prompts();
    let shown =
        |prompt: &String| ["cart", "mail", "pay", "test"].map(|it| prompt.contains(&format!("+     {it}_value_9 ")));
    assert_eq!(prompts.iter().map(shown).collect::<Vec<_>>(), [[true, false, true, false], [false, true, false, true]]);
    assert_contains(&prompts[0], "b/mail.py:1 added: def send_mail(to):");
    assert_contains(&prompts[1], "a/cart.py:2 The first value is never read.");
}

#[test]
fn a_second_look_is_shown_the_callers_of_its_finding() {
    let reviewer = Reviewer::finding(&[claim("high correctness", "cart.py:4", "The total can be negative.")]);
    reviewer.review(&shop(SHOPS[0], &[]), &["--depth", "single"]);
    assert_contains(&reviewer.second_looks()[0], "total(222)");
}

#[test]
fn a_judgment_gets_what_its_wording_needs_and_is_asked_again_when_that_changes() {
    let model = ModelServer::replying(|_| verdict(&[]));
    let judged = |rule: &str| shop(SHOPS[0], &[(GATE_FILE, &format!("## rule\npaths: cart.py\n{rule}\n"))]);
    judged("Names are short.").review_with(&model.variables(), &[]).exits(0);
    assert_lacks(&model.prompts()[0], "# Related code");

    let project = judged("A change does not break its callers.");
    let requests = || project.review_with(&model.variables(), &[]).exits(0).json()["usage"]["model_requests"].clone();
    assert_eq!([requests(), requests()], [1, 0]);
    assert_contains(&model.prompts()[1], "total(222)");
    assert_lacks(&model.prompts()[1], "n - 111");
    project.write("pay.py", SHOPS[0][2].1.replace("222", "None"));
    assert_eq!(requests(), 1);
}

#[test]
fn related_code_does_not_let_silence_clear_a_judgments_blocker() {
    let project = shop(SHOPS[0], &[(GATE_FILE, "## rule\npaths: cart.py\nA change does not break its callers.\n")]);
    project.write("cart.py", project.read("cart.py") + "\nA = 1\nB = 2\nC = 3\n");
    let blocking = ModelServer::replying(|_| verdict(&[("checks#rule", "cart.py", "discount(n)")]));
    project.review_with(&blocking.variables(), &[]).exits(1);
    project.write("cart.py", project.read("cart.py") + "Z = 1\n");
    let (model, refuting) =
        (Reviewer::finding(&[]), r#"{"findings": [], "refuted": [{"id": "C1", "reason": "The caller is mended."}]}"#);
    project.review_with(&model.says(&verdict(&[])).server.variables(), &[]).exits(1);
    project.review_with(&model.says(refuting).server.variables(), &[]).exits(0);
}
