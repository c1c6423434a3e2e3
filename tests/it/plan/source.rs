//! V1 to V5: in each language, a seeded fault that is caught and a near miss that is not.

use super::*;

/// One small program. `store` defines, `app` calls and reads, and `other` has namesakes that are its own.
struct Program {
    store: (&'static str, &'static str),
    app: (&'static str, &'static str),
    other: (&'static str, &'static str),
    /// As this language would spell `load_user` and `full_name`.
    names: [&'static str; 2],
}

const PROGRAMS: [Program; 9] = [
    Program {
        store: (
            "src/store.rs",
            "pub struct User { pub id: u32, pub full_name: String, pub age: u8 }\npub struct Account { pub id: u32 }\n\n/// load_user reads one.\npub fn load_user(id: u32) -> User { todo!() }\n",
        ),
        app: (
            "src/app.rs",
            "use crate::store::{User, load_user};\n\nfn start() { println!(\"{}\", load_user(1).id); }\nfn greet(user: &User) -> String { format!(\"{} {}\", user.id, user.full_name) }\n",
        ),
        other: ("src/other.rs", "fn load_user() {}\nfn unrelated(pet: Pet) { load_user(); pet.age; }\n"),
        names: ["load_user", "full_name"],
    },
    Program {
        store: (
            "src/store.ts",
            "export interface User { id: number; fullName: string; age: number }\nexport interface Account { id: number }\n\n/** loadUser reads one. */\nexport function loadUser(id: number): User { return db[id]; }\n",
        ),
        app: (
            "src/app.tsx",
            "import { User, loadUser } from \"./store\";\n\nconst start = () => <b>{loadUser(1).id}</b>;\nfunction greet(user: User) { return `${user.id} ${user.fullName}`; }\n",
        ),
        other: (
            "src/other.ts",
            "import { loadUser } from \"some-package\";\nfunction unrelated(pet: Pet) { loadUser(); pet.age; }\n",
        ),
        names: ["loadUser", "fullName"],
    },
    Program {
        store: (
            "src/store.js",
            "class User { constructor() { this.id = 1; this.fullName = ''; this.age = 0; } }\nclass Account { id = 1; }\n\n// loadUser reads one.\nconst loadUser = (id) => new User();\n",
        ),
        app: (
            "src/app.js",
            "const { User, loadUser } = require('./store');\n\nfunction start() { return loadUser(1).id; }\nfunction greet() { const user = new User(); return user.id + user.fullName; }\n",
        ),
        other: ("src/other.js", "function loadUser() {}\nfunction unrelated(pet) { loadUser(); pet.age; }\n"),
        names: ["loadUser", "fullName"],
    },
    Program {
        store: (
            "src/store.py",
            "class User:\n    id: int\n    full_name: str\n    age: int\n\nclass Account:\n    def __init__(self):\n        self.id = 1\n\ndef load_user(id):\n    \"\"\"load_user reads one.\"\"\"\n",
        ),
        app: (
            "src/app.py",
            "from src import store\n\ndef start(): return store.load_user(1).id\ndef greet(user: store.User): return f\"{user.id} {user.full_name}\"\n",
        ),
        other: ("src/other.py", "def load_user(): pass\ndef unrelated(pet): return load_user(), pet.age\n"),
        names: ["load_user", "full_name"],
    },
    Program {
        store: (
            "src/store/store.go",
            "package store\n\ntype User struct {\n\tid int\n\tFullName string\n\tage int\n}\ntype Account struct{ id int }\n\n// LoadUser reads one.\nfunc LoadUser(id int) *User { return nil }\n",
        ),
        app: (
            "src/app.go",
            "package main\nimport \"example.test/app/src/store\"\nfunc start() { store.LoadUser(1) }\nfunc greet(user *store.User) string { return user.FullName }\n",
        ),
        other: (
            "src/other/other.go",
            "package other\nfunc LoadUser() {}\nfunc unrelated(pet Pet) { LoadUser(); _ = pet.age }\n",
        ),
        names: ["LoadUser", "FullName"],
    },
    Program {
        store: (
            "src/store/Store.java",
            "package store;\nclass User { int id; String fullName; int age; }\nclass Account { int id; }\npublic class Store {\n  /** loadUser reads one. */\n  public static User loadUser(int id) { return null; }\n}\n",
        ),
        app: (
            "src/store/App.java",
            "package store;\nclass App {\n  int start() { return Store.loadUser(1).id; }\n  String greet(User user) { return user.id + user.fullName; }\n}\n",
        ),
        other: (
            "src/other/other.java",
            "package other;\nclass Other { void loadUser() {}\n  int unrelated(Pet pet) { loadUser(); return pet.age; } }\n",
        ),
        names: ["loadUser", "fullName"],
    },
    Program {
        store: (
            "src/store/Store.kt",
            "package store\ndata class User(val id: Int, val fullName: String, val age: Int)\nclass Account(val id: Int)\n\n/** loadUser reads one. */\nfun loadUser(id: Int): User = TODO()\n",
        ),
        app: (
            "src/App.kt",
            "import store.*\n\nfun start() = loadUser(1).id\nfun greet(user: User) = user.fullName + user.id\n",
        ),
        other: (
            "src/other/other.kt",
            "package other\nfun loadUser() {}\nfun unrelated(pet: Pet) { loadUser(); pet.age }\n",
        ),
        names: ["loadUser", "fullName"],
    },
    Program {
        store: (
            "src/Store.cs",
            "namespace Shop;\npublic class User { public int id; public string FullName { get; set; } public int age; }\npublic class Account { public int id; }\npublic static class Store {\n  /// LoadUser reads one.\n  public static User LoadUser(int id) => null;\n}\n",
        ),
        app: (
            "src/App.cs",
            "using Shop;\nclass App {\n  int start() => Store.LoadUser(1).id;\n  string greet(User user) => user.id + user.FullName;\n}\n",
        ),
        other: (
            "src/other.cs",
            "namespace Other;\nclass Other { void LoadUser() {}\n  int unrelated(Pet pet) { LoadUser(); return pet.age; } }\n",
        ),
        names: ["LoadUser", "FullName"],
    },
    Program {
        store: (
            "src/store.rb",
            "class User\n  attr_reader :id, :full_name, :age\nend\nclass Account\n  attr_reader :id\nend\nclass Store\n  # load_user reads one.\n  def self.load_user(id)\n  end\nend\n",
        ),
        app: (
            "src/app.rb",
            "require_relative 'store'\n\ndef start() Store.load_user(1).id end\ndef greet(user = User.new) user.full_name end\n",
        ),
        other: (
            "src/other.rb",
            "class Other\n  def load_user() end\n  def unrelated(pet) load_user; pet.age end\nend\n",
        ),
        names: ["load_user", "full_name"],
    },
];

impl Program {
    fn spelt(&self, text: &str) -> String {
        let places = [
            ("STORE", self.store.0),
            ("APP", self.app.0),
            ("OTHER", self.other.0),
            ("load_user", self.names[0]),
            ("full_name", self.names[1]),
        ];
        places.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
    }
}

/// In every language, the plan has one HIGH with these words, or with none no issue at all.
#[track_caller]
fn holds(plan: &str, extra: &str, expected: &[&str]) {
    for program in &PROGRAMS {
        let comment = if program.store.0.ends_with(".py") || program.store.0.ends_with(".rb") { "#" } else { "//" };
        let store = format!("{}{}", program.store.1, program.spelt(&extra.replace("//", comment)));
        let project = Project::empty();
        project
            .write(program.store.0, store)
            .write(program.app.0, program.app.1)
            .write(program.other.0, program.other.1);
        let found = issues(&criticise(&project, &program.spelt(plan), &[], &[]));
        assert_eq!(found.len(), usize::from(!expected.is_empty()), "{}: {found:#?}", program.store.0);
        for words in expected.iter().chain(expected.first().map(|_| &"HIGH source_verification")) {
            assert_contains(&found[0], &program.spelt(words));
        }
    }
}

#[test]
fn v1_a_file_has_to_exist_by_the_step_that_changes_it() {
    let with_artifact = |artifact: &str| plan(&["Tidy up"]).replace("The code below", artifact);
    let misnamed = with_artifact("Modified `lib/STORE`");
    holds(&misnamed, "", &[&format!("line {}: V1", line_of(&misnamed, "Modified")), "did you mean `STORE`?"]);
    holds(&plan(&["Update `lib/none.txt`"]).replace("The code below", "`lib/none.txt`"), "", &["V1"]);
    holds(&with_artifact("`STORE` (modified)"), "", &[]);
    holds(&plan(&["Create `src/new.txt`", "Update `src/new.txt`"]), "", &[]);
    holds(&plan(&["Update `src/new.txt`", "Create `src/new.txt`"]), "", &["does not exist until Step 1 creates it"]);
    holds(&plan(&["Delete `OTHER`", "Update `OTHER`"]), "", &["which Step 0 has deleted"]);
}

#[test]
fn v1_follows_a_renamed_file_or_folder() {
    let project = Project::with(&[("src/a.rs", "fn a() {}\n")]);
    let highs = |steps: &[&str]| issues(&criticise(&project, &plan(steps), &[], &[])).concat();
    assert_eq!(highs(&["Rename `src/a.rs` to `b.rs`", "Update `src/b.rs`"]), "");
    assert_eq!(highs(&["Run `git mv src core/src`", "Update `core/src/a.rs`"]), "");
    assert_contains(
        &highs(&["Rename `src/a.rs` to `src/b.rs`", "Update `src/a.rs`"]),
        "which Step 0 has moved to `src/b.rs`",
    );
}

#[test]
fn v1_a_symbol_has_to_exist_as_described() {
    holds(&plan(&["Modify `load_users()` in `STORE` to log"]), "", &["V1", "did you mean `load_user`, at `STORE:"]);
    holds(&plan(&["Modify `load_user()` in `STORE` to log"]), "", &[]);
    holds(&plan(&["Add a `save_user()` function to `STORE`", "Modify `save_user()` to log"]), "", &[]);
    holds(&plan(&["Modify `greet()` in `STORE` to log"]), "", &["not in `STORE` but at `APP:4`"]);
    holds(&plan(&["Modify `ghost_fn()` in `STORE` to log"]), "// ghost_fn was here\n", &["V1"]);
}

#[test]
#[ignore = "slow"]
fn v2_every_caller_changes_in_the_step_that_changes_the_signature() {
    const CHANGE: &str = "Add a `tenant` parameter to `load_user` in `STORE`";
    const CALLER: &str = "Update the call in `APP` to pass the tenant";
    holds(&plan(&[CHANGE, CALLER]), "", &["V2", "`APP:3` is not touched until Step 1"]);
    holds(
        &plan(&["In `STORE`, change `load_user(id)` to `load_user(id, tenant)`"]),
        "",
        &["V2", "`APP:3` belongs to no step"],
    );
    holds(&plan(&["Change the signature of `load_user` in `STORE`\nUpdate all callers in `OTHER`"]), "", &["V2"]);
    holds(&plan(&[&format!("{CHANGE}\n{CALLER}")]), "", &[]);
    holds(&plan(&[&format!("{CHANGE}\nUpdate `start()` to pass it")]), "", &[]);
    holds(&plan(&[&format!("{CHANGE}\nUpdate all call sites")]), "", &[]);
    holds(&plan(&["Update `load_user` in `STORE` to cache its result"]), "", &[]);
    holds(
        &plan(&[&format!("{CHANGE}\nAdd a banner to `APP`"), "Update `start()` to pass the tenant to `load_user`"]),
        "",
        &["V2", "is left to Step 1"],
    );
}

#[test]
fn v2_an_optional_parameter_breaks_callers_only_where_the_language_has_none() {
    for (program, breaks) in PROGRAMS.iter().zip([true, false, false, false, true, true, false, false, false]) {
        let plan = program.spelt(&plan(&["Add an optional `tenant` parameter to `load_user` in `STORE`"]));
        assert_eq!(
            criticise(&Project::with(&[program.store, program.app]), &plan, &[], &[]).code,
            i32::from(breaks),
            "{}",
            program.app.0
        );
    }
}

#[test]
fn v2_tells_a_method_from_its_namesakes() {
    let project = Project::with(&[
        (
            "src/pool.rs",
            "pub struct Pool;\nimpl Pool {\n    pub fn new() -> Self { Pool }\n    pub fn get(&self) {}\n}\n",
        ),
        (
            "src/a.rs",
            "fn a(pool: &Pool, map: Map) {\n    map.get();\n    Vec::new();\n    pool.get();\n    Pool::new();\n}\n",
        ),
    ]);
    for (method, place) in [("get", "`src/a.rs:4` belongs"), ("new", "`src/a.rs:5` belongs")] {
        let found =
            issues(&criticise(&project, &plan(&[&format!("Add a `size` parameter to `Pool::{method}`")]), &[], &[]));
        assert_contains(&found.concat(), &format!("the call at {place}"));
    }
}

#[test]
fn v3_every_field_that_is_read_exists_on_the_new_type_or_is_derived() {
    const REPLACE: &str = "Replace `User` with `Account` in `APP`";
    holds(&plan(&[REPLACE]), "", &["V3", "`APP:4` reads `full_name`"]);
    holds(&plan(&[&format!("{REPLACE}\nDerive `full_name` from the directory, by `id`")]), "", &[]);
    holds(&plan(&["Add a `full_name` field to `Account`", REPLACE]), "", &[]);

    let defined = |fields: &str| {
        plan(&[&format!("Define a `Member` type with fields {fields}\nUse `Member` instead of `User` in `APP`")])
    };
    holds(&defined("`id` and `age`"), "", &["V3", "which `Member` does not have"]);
    holds(&defined("`id` and `full_name`"), "", &[]);
}

#[test]
fn v4_every_use_of_what_goes_belongs_to_a_step() {
    const REMOVE: &str = "Remove the `load_user` function from `STORE`";
    holds(&plan(&[REMOVE]), "", &["V4", "`APP:3`", "belongs to no step"]);
    holds(&plan(&["Rename `load_user` to `fetch_user` in `STORE`"]), "", &["V4", "`APP:3`"]);
    holds(&plan(&["Delete `STORE`"]), "", &["V4", "deletes `STORE`", "`APP:"]);
    holds(&plan(&["Remove the call to `load_user` from `APP`", REMOVE]), "", &[]);
    holds(&plan(&[&format!("{REMOVE}\nUpdate `APP` to do without it")]), "", &[]);
    holds(&plan(&["Remove the `load_user` import from `OTHER`"]), "", &[]);
}

#[test]
fn v4_a_deleted_rust_file_is_still_declared() {
    let project = Project::with(&[("src/lib.rs", "mod old;\n"), ("src/old.rs", "fn a() {}\n")]);
    assert_contains(
        &issues(&criticise(&project, &plan(&["Delete `src/old.rs`"]), &[], &[])).concat(),
        "the declaration at `src/lib.rs:1`",
    );
    criticise(&project, &plan(&["Delete `src/old.rs`\nRemove `mod old;`"]), &[], &[]).exits(0);
}

#[test]
fn v5_a_search_for_nothing_has_to_be_able_to_find_nothing() {
    const REMOVE: &str = "Remove the `load_user` function from `STORE`\nUpdate `APP` to do without it";
    let checked = |tasks: &str, command: &str| plan_of(&[step(0, tasks, &format!("`{command}` returns no matches"))]);
    let stray = "\n// Callers once went through load_user here.\n";
    holds(&checked(REMOVE, "grep -rn load_user STORE APP"), stray, &["V5", "the comment at `STORE:"]);
    holds(&checked(REMOVE, r#"cd src && grep -ri "nothing\|load_user" ."#), "", &["V5", "at `OTHER:"]);
    holds(&checked(REMOVE, "grep -rn load_user STORE APP"), "", &[]);
    holds(&checked(REMOVE, "rg load_user src -g '!other*'"), "", &[]);
    holds(&checked(REMOVE, "grep -r load_user src | grep -v other"), "", &[]);
    holds(&checked(REMOVE, r#"grep -rn load_user src | grep -v "other.*:[0-9][0-9]*:""#), "", &[]);
    holds(&checked(&format!("{REMOVE}\nRemove the stale comment in `STORE`"), "grep load_user STORE"), stray, &[]);
}

#[test]
fn v5_sees_strings_and_tests_and_runs_nothing() {
    let project = Project::with(&[("src/log.py", "print('old_mode is on')\n"), ("tests/test_a.py", "old_mode()\n")]);
    let plan = plan_of(&[step(0, "Create `src/new.py`", "`touch ran` passes, and `! grep -rq old_mode src tests`")]);
    assert_contains(
        &issues(&criticise(&project, &plan, &[], &[])).concat(),
        "the string at `src/log.py:1`, the test at `tests/test_a.py:1`",
    );
    assert!(!project.root.join("ran").exists());
}

#[test]
fn a_step_that_is_ticked_is_taken_to_be_in_the_source_already() {
    holds(&plan(&["Delete `src/gone.txt`", "Update `APP`"]).replace("[ ] Delete", "[x] Delete"), "", &[]);
}

#[test]
fn a_folder_that_is_no_repository_is_a_source_too() {
    let project = Project::empty();
    project.write("../plain/src/a.rs", "").write("../plain/plan.md", plan(&["Update `src/a.rs`\nUpdate `src/b.rs`"]));
    let run = project.tiercel(&["-C", "../plain", "plan", "plan.md", "--format", "json"]).exits(1);
    assert_eq!(issues(&run).len(), 1);
    assert!(!project.beside("plain/.git").exists());
}
