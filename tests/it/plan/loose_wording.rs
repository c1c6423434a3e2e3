//! V1 to V5 in the formats besides tugplan, and the wording that must not give a HIGH there.

use super::formats::{SAMPLES, SOURCE, Sample};
use super::*;

/// The plan has one issue with these words, or with no words none.
#[track_caller]
fn gives(project: &Project, sample: &Sample, text: &str, expected: &[&str]) {
    let found = issues(&sample.run(project, text, &[]));
    assert_eq!(found.len(), usize::from(!expected.is_empty()), "{text}\n{found:#?}");
    expected.iter().for_each(|words| assert_contains(&found[0], words));
}

#[test]
fn every_rule_applies_to_every_format() {
    let project = Project::with(&SOURCE);
    let cases = [
        ("Modify load_users() in src/store.py to log", ["V1", "did you mean `load_user`"]),
        ("Add a tenant parameter to load_user in src/store.py", ["V2", "`src/app.py:4` belongs to no step"]),
        ("Replace `User` with `Account` in src/app.py", ["V3", "reads `full_name`"]),
        ("Remove the load_user function from src/store.py", ["V4", "`src/app.py:4`"]),
        ("Check that `grep -r old_mode src` returns no matches", ["V5", "`src/legacy.py:1`"]),
    ];
    for sample in &SAMPLES {
        for (task, [rule, words]) in cases {
            gives(&project, sample, &sample.with(task, "Tidy up"), &["HIGH", rule, words]);
        }
    }
}

#[test]
fn the_build_has_to_pass_between_steps_only_where_the_plan_commits() {
    let project = Project::with(&SOURCE);
    for sample in &SAMPLES {
        let text = sample.with("Add a `tenant` parameter to `load_user`", "Update src/app.py to pass the tenant");
        let priority = if sample.format == "superpowers" { "HIGH" } else { "MEDIUM" };
        gives(&project, sample, &text, &[priority, "is not touched until"]);
    }
}

#[test]
fn files_are_followed_through_the_steps() {
    let (project, sample) = (Project::with(&SOURCE), Sample::of("markdown"));
    let cases: [(&str, &str, &[&str]); 16] = [
        ("Update src/tenants.py", "Create src/tenants.py", &["HIGH", "until Step 2 creates it"]),
        ("Delete src/legacy.py", "Update src/legacy.py", &["HIGH", "which Step 1 has deleted"]),
        ("Update src/billing.py", "Extend src/billing.py and fix `charge()` in it", &["HIGH", "Step 1 changes"]),
        ("Add a cache to src/stores.py", "", &["HIGH", "did you mean"]),
        ("Add a limit to src/cache.py", "", &["MEDIUM", "no step creates"]),
        ("Update docs/guide.md", "", &["MEDIUM"]),
        ("Implement the lookup in src/tenants.py", "Update src/tenants.py", &[]),
        ("Update the lookup in src/tenants.py (new)", "", &[]),
        ("Update src/tenants.py if it exists", "", &[]),
        ("Do not modify src/tenants.py, or remove `load_user`", "", &[]),
        ("Move `legacy.py` from `src/` to the new package `src/old/legacy.py`", "Update src/old/legacy.py", &[]),
        ("Run `npm create vite web`", "Update web/src/App.tsx", &[]),
        ("Update Node.js and the GitHub Actions workflow", "", &[]),
        ("Update `.../store.py` and `/tmp/out.json`", "", &[]),
        ("Delete src/legacy.py", "Remove src/legacy.py", &[]),
        ("Tidy up\n\n<!--\nUpdate src/billing.py\n-->\n\n```text\nUpdate src/billing.py\n```\n\nDone", "", &[]),
    ];
    for (first, second, expected) in cases {
        gives(&project, sample, &sample.with(first, &format!("{second}. Then update src/app.py")), expected);
    }
}

#[test]
fn a_search_may_stand_in_a_fence_with_what_is_expected_of_it() {
    let (project, sample) = (Project::with(&SOURCE), Sample::of("superpowers"));
    for check in [
        "Run: `rg old_mode src`\nExpected: no output",
        "```bash\nrg old_mode src\n```\n\nExpected: no matches",
        "```bash\nrg old_mode src  # should be empty\n```",
    ] {
        gives(&project, sample, &sample.with("Update src/app.py", check), &["HIGH", "V5"]);
        gives(&project, sample, &sample.with("```sh\ngit rm src/legacy.py\n```", check), &[]);
    }
    gives(&project, sample, &sample.with("Update src/app.py", "Run: `rg old_mode src`\nExpected: one match"), &[]);
}

#[test]
fn stated_lines_have_to_be_in_the_file_and_hold_what_is_named() {
    let long = format!("{}def late_helper():\n    pass\n", "x = 1\n".repeat(80));
    let (project, sample) = (Project::with(&[SOURCE[0], ("src/long.py", &long)]), Sample::of("markdown"));
    let cases: [(&str, &[&str]); 6] = [
        ("Modify: `src/store.py:120-140`", &["HIGH", "lines 120-140 of `src/store.py`, which has only 8 lines"]),
        ("Update src/store.py at line 300", &["HIGH", "line 300"]),
        ("Update `late_helper` in `src/long.py` (lines 10-12)", &["MEDIUM", "`late_helper` is at line 81"]),
        ("Update `late_helper` in `src/long.py` (lines ~75-90)", &[]),
        ("Modify: `src/store.py:1-10`", &[]),
        ("Add 300 lines to src/store.py", &[]),
    ];
    for (task, expected) in cases {
        gives(&project, sample, &sample.with(task, "Tidy up"), expected);
    }
    gives(&project, sample, &sample.with("Extend src/store.py", "Modify: `src/store.py:60-70`"), &[]);
}

#[test]
fn a_signature_that_is_given_as_the_present_one_has_to_be_that() {
    let (project, sample) = (Project::with(&SOURCE[..1]), Sample::of("markdown"));
    let cases: [(&str, &[&str]); 7] = [
        (
            "Change `load_user(id, db, log)` to `load_user(id, db, log, tenant)`",
            &["HIGH", "has `load_user(id, strict=False)`"],
        ),
        (
            "Update the existing `load_user(email: str)` to log",
            &["HIGH", "gives the signature `load_user(email: str)`"],
        ),
        (
            "Update src/store.py.\n\nCurrent code:\n\n```python\ndef load_user():\n    pass\n```\n\nDone",
            &["HIGH", "V1"],
        ),
        ("Change `load_user(id)` to `load_user(id, tenant)`", &[]),
        ("Update `load_user(id: int, strict: bool, tenant: str)`", &[]),
        ("Update the existing `load_user()` to log", &[]),
        ("Update the existing `load_user(a, b, c, ...)` to log", &[]),
    ];
    for (task, expected) in cases {
        gives(&project, sample, &sample.with(task, "Tidy up"), expected);
    }
}

#[test]
fn an_order_may_stand_anywhere_in_its_sentence_and_a_condition_only_beside_it() {
    let (project, sample) = (Project::with(&SOURCE), Sample::of("markdown"));
    let cases: [(&str, &[&str]); 18] = [
        ("Remove `load_user` from `src/store.py` and check if the tests pass", &["HIGH", "V4"]),
        ("Tidy up, starting by deleting `src/store.py`", &["HIGH", "V4"]),
        ("Rename `load_user` in `src/store.py` to `fetch_user`", &["HIGH", "V4"]),
        ("`load_user(id)` becomes `load_user(id, tenant)`", &["HIGH", "V2"]),
        ("In `load_user()`, add a required `tenant` parameter", &["HIGH", "V2"]),
        ("Edit src/store.py:\n\n```python\ndef load_user(id, tenant, log):\n    pass\n```\n\nDone", &["HIGH", "V2"]),
        ("Rename `src/store.py` to `src/repo.py`", &["MEDIUM", "the import at `src/app.py:1`"]),
        ("Move `load_user` from `src/store.py` to `src/legacy.py`", &["MEDIUM", "the import at `src/app.py:1`"]),
        ("Update @src/billing.py", &["HIGH", "V1"]),
        ("Update “src/billing.py”", &["HIGH", "V1"]),
        ("Update src/store.py so that the cache is read from `load_users_by`", &["MEDIUM", "did you mean `load_user`"]),
        (
            "Add a `db` parameter to `load_user`:\n\n```python\ndef load_user(id, strict=False, db=None):\n```\n\nDone",
            &[],
        ),
        ("Remove `load_user` if nothing calls it", &[]),
        ("Remove `load_user` (in a follow-up PR)", &[]),
        ("Rename `load_user` to `fetch_user` and keep the old name as an alias", &[]),
        ("Rename `load_user` to `fetch_user`, updating references", &[]),
        ("Update `load_user()`, `legacy.py`", &[]),
        ("`src/billing.py` - no changes", &[]),
    ];
    for (task, expected) in cases {
        gives(&project, sample, &sample.with(task, "Update src/legacy.py"), expected);
    }
    let titled =
        "# Plan\n\n## Implementation\n\n### Risk scoring\n\nUpdate src/billing.py\n\n### Risks\n\nUpdate src/none.py\n";
    gives(&project, sample, titled, &["HIGH", "billing"]);
}

#[test]
fn the_rules_know_what_java_csharp_and_ruby_have_of_their_own() {
    let project = Project::with(&[
        (
            "Order.java",
            "class Order { private String note; String getNote() { return note; } }\nclass OrderDto { int id; }\n",
        ),
        ("Shop.java", "class Shop { String show(Order order) { return order.getNote(); } }\n"),
        ("Depot.java", "class Depot { public Depot(int size) {} }\n"),
        ("Main.java", "class Main { Object depot = new Depot(1); }\n"),
        ("IBus.cs", "interface IBus { void Send(int id); }\n"),
        (
            "Bus.cs",
            "class Bus : IBus { public void Send(int id) {} }\nclass Cart { public int Sum { get; } }\nclass Bag {}\n",
        ),
        ("Till.cs", "class Till { int Pay(IBus bus, Cart cart) { bus.Send(1); return cart.Sum; } }\n"),
        ("lib/account.rb", "module Bank\n  class Account\n    def overdue?\n    end\n  end\nend\n"),
        ("lib/audit.rb", "module Bank\n  class Audit\n  end\nend\n"),
        ("lib/mail.rb", "def remind(a)\n  a.overdue? && Bank\nend\n"),
    ]);
    let sample = Sample::of("markdown");
    let cases: [(&str, &[&str]); 6] = [
        ("Replace `Order` with `OrderDto` in `Shop.java`", &["HIGH", "V3", "`getNote`"]),
        ("Replace `Cart` with `Bag` in `Till.cs`", &["HIGH", "V3", "`Sum`"]),
        ("Add a `topic` parameter to `Bus.Send`", &["HIGH", "V2", "`Till.cs:1`"]),
        ("Remove `Account#overdue?`", &["HIGH", "V4", "`lib/mail.rb:2`"]),
        ("Add a `db` parameter to the `Depot` constructor", &["HIGH", "V2", "`Main.java:1`"]),
        ("Delete `lib/audit.rb`", &[]),
    ];
    for (task, expected) in cases {
        gives(&project, sample, &sample.with(task, "Tidy up"), expected);
    }
}
