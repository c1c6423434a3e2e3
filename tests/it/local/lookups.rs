//! What each tool gives a model.

use serde_json::{Value, json};

use crate::support::*;

/// The result of each call, which is a tool, its argument and its `path`.
fn results<const N: usize>(project: &Project, calls: [[&str; 3]; N]) -> [String; N] {
    let call = |[tool, argument, path]: &[&str; 3]| json!({ "tool": tool, "argument": argument, "path": path });
    let asking = json!({ "findings": [], "lookups": calls.iter().map(call).collect::<Value>() }).to_string();
    let model = ModelServer::replying(move |prompt| match prompt.contains("# Result of a lookup") {
        true => json!({ "findings": [], "verdict": "APPROVED" }).to_string(),
        false => asking.clone(),
    });
    project.review_with(&model.variables(), &["--adversarial", "--depth", "single", "--no-write"]).exits(0);
    let prompt = model.prompts().pop().unwrap();
    let body = |result: &str| {
        result.lines().skip(4).take_while(|line| !line.starts_with("```")).collect::<Vec<_>>().join("\n")
    };
    let found: Vec<_> = prompt.split("# Result of a lookup").skip(1).map(body).collect();
    found.try_into().unwrap_or_else(|_| panic!("{prompt}"))
}

fn changed(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.write("notes.txt", "new\n");
    project
}

#[test]
fn a_range_is_read_however_it_is_written() {
    let project = changed(&[("src/a.txt", &filler("row", 500)), ("odd:2", "odd\n")]);
    let written = ["src/a.txt:7-8", "./src/a.txt#L7-L8", "src/a.txt:8-7", "src/a.txt:7..8", "src/a.txt:7:8"];
    for result in results(&project, written.map(|argument| ["read", argument, ""])) {
        assert_eq!(result, "   7   row line 7\n   8   row line 8");
    }
    let asked = ["src/a.txt", "src/a.txt:2-99999999999", "src/a.txt:499:3", "src/a.txt:501", "odd:2", "a.txt", "src"];
    let [start, long, end, beyond, odd, elsewhere, folder] = results(&project, asked.map(|it| ["read", it, ""]));
    assert!(start.ends_with(" 200   row line 200\nThe rest is src/a.txt:201-500."), "{start}");
    assert!(long.ends_with(" 401   row line 401\nThe rest is src/a.txt:402-500."), "{long}");
    assert_eq!(end, " 499   row line 499\n 500   row line 500");
    assert_eq!([beyond, odd], ["The file has 500 lines.", "   1   odd"]);
    assert_eq!(elsewhere, "There is no such file. These have its name: src/a.txt");
    assert_contains(&folder, "`list`");
}

#[test]
fn the_base_is_read_through_renames_with_its_secrets_masked() {
    let token = format!("ghp_{}", noise(1, 36));
    let moved = filler("moved", 20);
    let project = Project::with(&[("edited", &format!("old {token}\n")), ("gone", "was here\n"), ("from", &moved)]);
    project.git(&["rm", "-q", "gone"]);
    project.git(&["mv", "from", "to"]);
    project.write("edited", "new\n").write("added", "fresh\n");
    let [edited, gone, to, added, outside] =
        results(&project, ["edited", "gone", "to:2-2", "added", "../x"].map(|it| ["read_base", it, ""]));
    assert!(edited.starts_with("   1   old ") && !edited.contains(&token), "{edited}");
    assert_eq!([gone, to], ["   1   was here", "It was from.\n   2   moved line 2"]);
    assert_eq!([added, outside], ["The change adds it.", "There is no such file."]);
    assert_eq!(
        results(&project, ["gone", "from"].map(|it| ["read", it, ""])),
        ["The change deletes it. `read_base` gives it.", "The change renames it to to."]
    );
}

#[test]
fn a_search_has_context_and_names_what_it_passes_over() {
    let project = changed(&[
        ("app/[id]/page.txt", "one\ntwo\nthree\nneedle\nfive\nsix\nseven\n"),
        ("lib/long.txt", &format!("{}needle here\n", "é ".repeat(200))),
        ("node_modules/dep/index.js", "needle();\n"),
    ]);
    let calls = [
        ["needle", ""],
        ["needle", "app/[id]"],
        ["needle", "node_modules/dep"],
        ["needle", "lib/*.txt"],
        ["needle", "nowhere"],
        ["three\nneedle", ""],
        ["ne.*le", ""],
    ];
    let [all, folder, vendored, long, nowhere, lines, regex] =
        results(&project, calls.map(|[it, path]| ["search", it, path]));
    assert_eq!(folder, "app/[id]/page.txt\n   2   two\n   3   three\n   4 > needle\n   5   five\n   6   six");
    assert!(all.starts_with(&folder) && all.ends_with("can name: node_modules/dep/index.js"), "{all}");
    assert_lacks(&all, "needle()");
    assert_eq!(vendored, "node_modules/dep/index.js\n   1 > needle();");
    assert!(long.ends_with("é needle here"), "{long}");
    assert_eq!(nowhere, "No file is at that path.");
    assert_eq!(results(&project, ["app/*", "app/[id]/*", "app/"].map(|it| ["list", it, ""])), ["app/[id]/page.txt"; 3]);
    assert_contains(&lines, "   3 > three");
    assert_contains(&regex, "not as a regular expression");
}

#[test]
fn one_file_full_of_hits_does_not_hide_another() {
    let project = changed(&[("a.txt", &filler("needle", 300)), ("z.txt", "needle\n")]);
    let [result] = results(&project, [["search", "needle", ""]]);
    assert_contains(&result, "  20 > needle line 20\nz.txt\n   1 > needle\n");
    assert!(result.ends_with("a.txt (280)"), "{result}");
}

/// For each language, a file whose `Store` has a `save` that returns 41, and one that calls it with 7.
const STORES: [[(&str, &str); 2]; 9] = [
    [
        ("store.py", "class Store:\n    def save(self, n):\n        return 41\n"),
        ("run.py", "from store import Store\n\ndef run(store: Store):\n    # save it\n    store.save(7)\n"),
    ],
    [
        ("store.ts", "export class Store {\n  save(n: number) {\n    return 41;\n  }\n}\n"),
        (
            "run.ts",
            "import { Store } from './store';\nfunction run(store: Store) {\n  // save it\n  store.save(7);\n}\n",
        ),
    ],
    [
        (
            "store.js",
            "function Store() {}\nStore.prototype.save = function (n) {\n  return 41;\n};\nmodule.exports = Store;\n",
        ),
        ("run.js", "const Store = require('./store');\nfunction run() {\n  // save it\n  new Store().save(7);\n}\n"),
    ],
    [
        ("store.go", "package a\n\ntype Store struct{}\n\nfunc (s *Store) save(n int) int {\n\treturn 41\n}\n"),
        ("run.go", "package a\n\nfunc run(store *Store) {\n\t// save it\n\tstore.save(7)\n}\n"),
    ],
    [
        (
            "store.rs",
            "pub struct Store;\nimpl Store {\n    pub fn save(&self, n: u8) -> u8 {\n        return 41;\n    }\n}\n",
        ),
        ("run.rs", "use crate::store::Store;\nfn run(store: Store) {\n    // save it\n    store.save(7);\n}\n"),
    ],
    [
        ("Store.java", "class Store {\n  int save(int n) {\n    return 41;\n  }\n}\n"),
        ("Run.java", "class Run {\n  void run(Store store) {\n    // save it\n    store.save(7);\n  }\n}\n"),
    ],
    [
        ("Store.kt", "class Store {\n    fun save(n: Int): Int {\n        return 41\n    }\n}\n"),
        ("Run.kt", "fun run(store: Store) {\n    // save it\n    store.save(7)\n}\n"),
    ],
    [
        ("Store.cs", "class Store {\n  public int save(int n) {\n    return 41;\n  }\n}\n"),
        ("Run.cs", "class Run {\n  void run(Store store) {\n    // save it\n    store.save(7);\n  }\n}\n"),
    ],
    [
        ("store.rb", "class Store\n  def save(n)\n    return 41\n  end\nend\n"),
        ("run.rb", "def run\n  # save it\n  Store.new.save(7)\nend\n"),
    ],
];

#[test]
fn each_language_has_definitions_and_references() {
    for files @ [(store, _), (run, _)] in STORES {
        let [definition, references] =
            results(&changed(&files), [["definition", "Store.save", ""], ["references", "Store.save", ""]]);
        assert!(definition.starts_with(store) && definition.contains(", in `Store`"), "{definition}");
        assert_contains(&definition, "return 41");
        let uses: Vec<_> = references.lines().skip(1).collect();
        assert!(matches!(uses[..], ["Uses:" | "Possible uses:", _]), "{references}");
        assert!(uses[1].starts_with(run) && uses[1].contains(" in `run`: ") && uses[1].contains("save(7)"), "{uses:?}");
    }
}

#[test]
fn a_name_is_understood_however_it_is_written_and_its_type_picks_among_namesakes() {
    let project = changed(&[STORES[0][0], ("cache.py", "class Cache:\n    def save(self):\n        return 52\n")]);
    let written =
        ["Store.save", "store::Store::save", "Store#save", "`Store.save()`", "(s *Store) save", "Store<T>.save"];
    for result in results(&project, written.map(|name| ["definition", name, ""])) {
        assert_eq!(result, "store.py:2-3, in `Store`\n   2       def save(self, n):\n   3           return 41");
    }
    let calls = [["def save(self)", ""], ["self.save", ""], ["save", "cache.py"], ["load", ""], ["()", ""]];
    let [both, unknown_type, narrowed, missing, no_name] =
        results(&project, calls.map(|[it, path]| ["definition", it, path]));
    assert!(both.contains("41") && both.contains("52"), "{both}");
    assert_eq!(unknown_type, format!("None was found in `self` itself. These have the name:\n{both}"));
    assert!(!narrowed.contains("41") && narrowed.contains("52"), "{narrowed}");
    assert_contains(&missing, "No definition was found");
    assert_contains(&no_name, "is a name");
}

#[test]
fn the_definition_that_the_change_uses_comes_first() {
    let sources: Vec<_> = (10..30).map(|n| (format!("m{n}.py"), format!("def load():\n    return {n}\n"))).collect();
    let project = Project::with(&sources.iter().map(|(path, text)| (&path[..], &text[..])).collect::<Vec<_>>());
    project.write("main.py", "from m25 import load\n\nload()\n");
    let [result] = results(&project, [["definition", "load", ""]]);
    assert!(result.starts_with("m25.py:1-2\n") && result.ends_with("\nm29.py:1: def load():"), "{result}");
}

#[test]
fn references_show_the_callers_of_what_is_gone_and_name_the_files_that_are_not_code() {
    let project = Project::with(&[STORES[0][0], STORES[0][1], ("page.jinja", "{{ store.save() }}\n")]);
    project.write("store.py", "class Store:\n    pass\n");
    assert_eq!(
        results(&project, [["references", "Store.save", ""]]),
        ["No definition was found.\nUses of the name:\nrun.py:5 in `run`: store.save(7)\n\
          `search` finds the word also in: page.jinja"]
    );
}

#[test]
fn a_use_is_found_under_another_name() {
    let project = changed(&[
        ("core.js", "export default function store() {}\nclass B {\n  #go() {}\n  run() {\n    this.#go(1);\n  }\n}\n"),
        ("main.js", "import persist from './core';\npersist(2);\n"),
        ("lib.py", "def save(n):\n    pass\n"),
        ("use.py", "from lib import save as put\nput(3)\n"),
        ("Audit.cs", "class AuditAttribute {}\n"),
        ("Pay.cs", "[Audit(4)]\nclass Pay {}\n"),
        ("a.rb", "class A\n  def status=(n)\n  end\nend\nA.new.status = (5)\n"),
        ("a.rs", "const LIMIT: u8 = 1;\nfn f() {\n    println!(\"{LIMIT}\");\n}\n"),
    ]);
    let names = ["B.#go", "store", "save", "Audit", "A#status=", "LIMIT", "go"];
    let expected = ["(1)", "(2)", "(3)", "(4)", "(5)", "also in: a.rs", "(1)"];
    for (result, part) in results(&project, names.map(|name| ["references", name, ""])).iter().zip(expected) {
        assert_contains(result, part);
    }
}

#[test]
fn no_tool_gives_a_secret_away() {
    let token = format!("ghp_{}", noise(2, 36));
    let source = format!("def login():\n    return '{token}'\n\nlogin('{token}')\n");
    let project = changed(&[("a.py", &source), ("keys.txt", &token), ("vendor/keys.txt", &token)]);
    let calls = [["definition", "login"], ["references", "login"], ["references", &token], ["search", &token[..12]]];
    let found = results(&project, calls.map(|[tool, argument]| [tool, argument, ""]));
    assert!(found[0].contains("   2       return '") && found[1].contains("a.py:4"), "{found:?}");
    assert!(found.iter().all(|result| !result.contains(&token) && !result.contains("keys.txt")), "{found:?}");
}
