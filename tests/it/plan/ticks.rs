//! Ticked tasks against the code, and the formats besides tugplan on a pull request.

use super::formats::{SAMPLES, SOURCE, Sample};
use super::*;

const AT_THE_GATE: (&str, &str) = ("CLAUDE.md", "---\ntiercel: { plans: { tier: gate } }\n---\n");

/// A plan with `task` as its first, before and after that is ticked.
fn ticking(sample: &Sample, task: &str) -> [String; 2] {
    let open = match sample.format {
        "execplan" => sample.with("Begin", "Go on").replace("The rest.", &format!("{task}.\n- [ ] The rest.")),
        "markdown" => sample.with(&format!("- [ ] {task}"), "Go on"),
        _ => sample.with(task, "Go on"),
    };
    let ticked = match sample.format {
        "cursor" => open.replacen("pending", "completed", 1),
        "superpowers" => open.replacen("[ ]", "[x]", 2),
        _ => open.replacen("[ ]", "[x]", 1),
    };
    [open, ticked]
}

/// The V6 messages of a review in which `task` is ticked and `work` is done. An empty text deletes its file.
fn alarms(sample: &Sample, task: &str, work: &[(&str, &str)]) -> Vec<String> {
    let [open, ticked] = ticking(sample, task);
    let project = Project::with(&[&SOURCE[..], &[(sample.path, &open), (".gitignore", "out/\n")]].concat());
    project.write(sample.path, ticked).write("docs/guide.md", "A guide.\n");
    for (path, text) in work {
        match *text {
            "" => std::fs::remove_file(project.root.join(path)).unwrap(),
            text => _ = project.write(path, text),
        }
    }
    let findings = project.review(&[]).exits(0).findings("open");
    findings.iter().map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn in_every_format_a_ticked_task_has_to_be_done() {
    for sample in &SAMPLES {
        let found = alarms(sample, "Create src/tenants.py", &[]);
        assert_eq!(found.len(), 1, "{}: {found:?}", sample.format);
        assert_contains(&found[0], "has this as done, but `src/tenants.py` does not exist");
        assert_eq!(alarms(sample, "Create src/tenants.py", &[("src/tenants.py", "x = 1\n")]), [""; 0]);
    }
}

#[test]
fn a_file_may_be_named_after_what_it_is() {
    let found = |task: &str| alarms(Sample::of("openspec"), task, &[]).concat();
    for task in ["Create the robots fixture", "**Create the fixture**", "Write the robots module", "Create a test:"] {
        assert_contains(&found(&format!("{task} `src/robots.py`")), "`src/robots.py` does not exist");
    }
    assert_eq!(found("Create a copy of module `vendor/robots.py`"), "");
}

#[test]
fn what_a_ticked_task_removes_has_to_be_gone() {
    let sample = Sample::of("openspec");
    let cases = [
        ("Remove the old_mode function from src/legacy.py", "still defined at `src/legacy.py:1`", "x = 1\n"),
        ("Rename `old_mode` to `new_mode`", "still defined", "def new_mode():\n    pass\n"),
        ("Delete src/legacy.py", "`src/legacy.py` is still there", ""),
        ("Delete src/legacy.py (not needed)", "`src/legacy.py` is still there", ""),
    ];
    for (task, words, done) in cases {
        assert_contains(&alarms(sample, task, &[]).concat(), words);
        assert_eq!(alarms(sample, task, &[("src/legacy.py", done)]), [""; 0], "{task}");
    }
}

#[test]
fn only_a_later_task_on_the_same_file_excuses_a_tick() {
    let sample = Sample::of("openspec");
    let found = |first: &str, second: &str| {
        let open = sample.with(first, second);
        let project = Project::with(&[&SOURCE[..], &[(sample.path, &open)]].concat());
        project.write(sample.path, open.replacen("[ ]", "[x]", 2)).review(&[]).exits(0).stdout
    };
    assert_contains(&found("Create src/old_cache.py", "Delete cache.py"), "`src/old_cache.py` does not exist");
    assert_contains(&found("Delete src/cache.py", "Create src/cache.py"), "`src/cache.py` does not exist");
    assert_contains(&found("Delete legacy.py", "Create src/no_legacy.py"), "`src/legacy.py` is still there");
    assert_contains(&found("Create src/legacy.py", "Delete src/legacy.py"), "`src/legacy.py` is still there");
    assert_contains(&found("Create src/timestamps.py", "Go on"), "`src/timestamps.py` does not exist");
    for (first, second) in [
        ("Create src/cache.py", "Delete src/cache.py"),
        ("Create src/trial/cache.py", "Delete `src/trial/`"),
        ("Delete src/legacy.py", "Create src/legacy.py"),
        ("Create db/migrate/timestamp_add_users.sql", "Go on"),
    ] {
        assert!(!found(first, second).contains("V6"), "{first}, {second}");
    }
}

#[test]
fn work_that_was_done_a_little_otherwise_raises_no_alarm() {
    let cases: [(&str, &[(&str, &str)]); 7] = [
        ("Create src/tenants.py", &[("src/shop/tenants.py", "x = 1\n")]),
        ("Create src/TenantList.js", &[("src/tenant-list.ts", "let x;\n")]),
        ("Create Tenant model in src/tenant_model.py", &[("src/models.py", "class Tenant:\n    pass\n")]),
        ("Create src/tenants.py (skipped, the store has it)", &[]),
        ("Create out/report.html", &[]),
        ("Add a button that creates new attempt.json", &[]),
        ("Remove the call to `old_mode` from src/app.py", &[]),
    ];
    for (task, work) in cases {
        assert_eq!(alarms(Sample::of("openspec"), task, work), [""; 0], "{task}");
    }
}

#[test]
fn a_tick_is_held_to_its_change_and_later_only_noted_by_the_plan_command() {
    let sample = Sample::of("kiro");
    let [open, ticked] = ticking(sample, "Create src/tenants.py");
    let project = Project::with(&[&SOURCE[..], &[(sample.path, &open)]].concat());
    assert!(issues(&sample.run(&project, &ticked, &[]).exits(1))[0].starts_with("HIGH"));

    let project = Project::with(&[&SOURCE[..], &[(sample.path, &ticked), AT_THE_GATE]].concat());
    assert!(issues(&sample.run(&project, &ticked, &[]).exits(0))[0].starts_with("MEDIUM"));
    let later = project.write(sample.path, ticked.replace("[ ] 2.1", "[x] 2.1")).review(&[]);
    assert_eq!(later.exits(0).places(), [""; 0]);
}

#[test]
fn a_false_tick_holds_the_gate_however_the_plan_is_put_away() {
    let sample = Sample::of("openspec");
    let [open, ticked] = ticking(sample, "Create src/tenants.py");
    let world = World::with(&[&SOURCE[..], &[(sample.path, &open), AT_THE_GATE]].concat());
    let pull = world.open_pr(&[(sample.path, &ticked)]);
    pull.review().exits(1);
    assert_eq!(pull.threads()[0].lines.1, 3);
    pull.push(&[("src/tenants.py", "x = 1\n")]).review().exits(0);

    world.open_pr(&[(sample.path, &format!("Status: done\n\n{}", ticked.replace("[ ]", "[x]")))]).review().exits(1);
    let project = Project::with(&[AT_THE_GATE, (sample.path, &open)]);
    project.write(sample.path, &ticked).git(&["mv", sample.path, "openspec/changes/tenants/done.md"]);
    assert_contains(&project.review(&[]).exits(1).stdout, "V6");
    world.open_pr(&[("openspec/changes/archive/2027-01-04-more/tasks.md", &ticked)]).review().exits(1);
}

#[test]
fn a_tugplans_ticks_are_held_against_the_code_too() {
    let open = plan(&["Create `src/one.rs`", "Create `src/two.rs`"]);
    let ticked = open.replace("[ ] Create `src/one.rs`", "[x] Create `src/one.rs`");
    let project = Project::with(&[(PLAN, &open)]);
    assert_contains(&project.write(PLAN, ticked).review(&[]).exits(1).stdout, "V6");
    project.write("src/one.rs", "").review(&[]).exits(0);
}

#[test]
fn other_formats_only_advise_until_they_have_a_tier() {
    let sample = Sample::of("kiro");
    let faulty = sample.with("Update src/stores.py", "Go on");
    let cases = [
        ("{}", 0),
        ("{ fail-on: polish }", 0),
        ("{ plans: { tier: quality } }", 0),
        ("{ fail-on: quality, plans: { tier: quality } }", 1),
        ("{ plans: { paths: ['.kiro/**/tasks.md'] } }", 1),
        ("{ plans: { paths: ['.kiro/**/tasks.md'], tier: advice } }", 0),
    ];
    for (settings, code) in cases {
        let settings = format!("---\ntiercel: {settings}\n---\n");
        let pull = World::with(&[&SOURCE[..], &[("CLAUDE.md", &settings)]].concat()).open_pr(&[(sample.path, &faulty)]);
        pull.review().exits(code);
        assert_contains(&pull.summary().body, "(kiro): **REVISE**");
        assert_contains(&pull.threads()[0].body, "did you mean");
    }
    // The change cannot take the tier away.
    let world = World::with(&[&SOURCE[..], &[AT_THE_GATE]].concat());
    world.open_pr(&[(sample.path, &faulty), ("CLAUDE.md", "")]).review().exits(1);
}

#[test]
fn plans_are_found_in_their_usual_places_and_nothing_else_is_taken_for_one() {
    let project = Project::with(&SOURCE);
    let markdown = Sample::of("markdown").sound();
    SAMPLES.iter().for_each(|sample| _ = project.write(sample.path, sample.sound()));
    project.write("docs/plans/tenants.md", &markdown).write(".claude/plans/README.md", &markdown);
    project
        .write("site/plans/pro.md", "# Pro\n\n1. Ten seats\n2. Support\n")
        .write(".agent/PLANS.md", Sample::of("execplan").sound());
    let plans = |run: Run| {
        run.json()["plans"].as_array().map_or(Vec::new(), |all| all.iter().map(|it| it["path"].to_string()).collect())
    };
    let found = plans(project.review(&[]).exits(0));
    assert!(found.len() == 8 && found.concat().contains("docs/plans/tenants.md"), "{found:?}");
    project.write("CLAUDE.md", "---\ntiercel: { plans: { paths: [] } }\n---\n");
    assert_eq!(plans(project.review(&[]).exits(0)), [""; 0]);
}

#[test]
fn a_plan_that_was_not_checked_is_never_a_pass_and_blocks_only_with_a_tier() {
    let path = Sample::of("markdown").path;
    let id = format!("plan#{path}");
    let strict = ("CLAUDE.md", "---\ntiercel: { fail-on: polish }\n---\n");
    assert!(Project::with(&[strict]).write(path, "Soon.\n").review(&[]).exits(0).outcome(&id).starts_with("skipped"));
    let project = Project::with(&[AT_THE_GATE]);
    let notes = project.write(path, "Soon.\n").review(&[]).exits(0);
    assert_contains(&notes.json()["notices"].to_string(), "No steps were read");
    let tasks = Sample::of("kiro").path;
    let unread = Project::with(&[AT_THE_GATE]).write(tasks, "Soon.\n").review(&[]).exits(2);
    assert!(unread.outcome(&format!("plan#{tasks}")).starts_with("error"));
    for text in ["1. Make it faster\n", "- [x] Make it faster\n"] {
        assert!(project.write(path, text).review(&[]).exits(0).outcome(&id).starts_with("skipped"), "{text}");
    }

    let server = ModelServer::replying(|_| "no".into());
    let pull = World::with(&[strict]).open_pr(&[(path, &Sample::of("markdown").sound())]);
    pull.step().env(&server.variables()).run().exits(0);
    assert_contains(&pull.summary().body, "**ESCALATE**");
}

#[test]
fn source_that_cannot_be_read_stops_a_review_only_for_a_plan_with_a_tier() {
    let sample = Sample::of("kiro");
    let review = |settings: &[(&str, &str)]| {
        let project = Project::with(&[&SOURCE[..], settings].concat());
        let base = project.git(&["rev-parse", "HEAD"]);
        project.commit(&[(sample.path, &sample.sound())]);
        let blob = project.git(&["rev-parse", "HEAD:src/store.py"]);
        let (folder, name) = blob.trim().split_at(2);
        std::fs::remove_file(project.root.join(format!(".git/objects/{folder}/{name}"))).unwrap();
        project.tiercel(&["review", "--base", base.trim(), "--head", "HEAD", "--format", "json"])
    };
    let advised = review(&[]).exits(0);
    assert!(advised.outcome(&format!("plan#{}", sample.path)).starts_with("skipped"));
    assert_contains(&advised.json()["notices"].to_string(), "git cat-file");
    review(&[AT_THE_GATE]).refuses(&["git cat-file"]);
}

#[test]
fn a_tugplan_cannot_leave_its_gate_by_shedding_its_marks() {
    let settings = ("CLAUDE.md", "---\ntiercel: { plans: { paths: [plans/*.md], tier: advice } }\n---\n");
    let project = Project::with(&[settings, ("plans/a.md", &sound())]);
    assert_contains(&project.write("plans/a.md", "1. Create src/one.rs\n").review(&[]).exits(1).stdout, "E001");
}

#[test]
fn a_false_tick_is_caught_in_any_plain_wording() {
    let sample = Sample::of("openspec");
    for task in [
        "Create `src/cache.py` that returns None if the key is missing",
        "Create `src/cache.py`, e.g. with an LRU",
        "Create `src/cache.py` (optional TTL) (deferred loading of rows)",
        "Create `src/admin/store.py`",
        "Create the `src/cache/` package",
        "Add `save_user()` to `src/store.py`",
        "Create `CacheService` class",
        "Add a `flush` method to `src/store.py`",
        "Modify `src/none.py`",
        "Move src/legacy.py to src/old/modes.py",
        "Remove dead modules: `legacy.py`",
    ] {
        assert_eq!(alarms(sample, task, &[]).len(), 1, "{task}");
    }
    assert_contains(
        &alarms(sample, "Rename src/legacy.py to src/modes.py", &[("src/legacy.py", "")])[0],
        "`src/modes.py` does not",
    );
    assert_eq!(alarms(sample, "Create src/cache.py", &[("tests/cache.py", "x = 1\n")]).len(), 1);
    assert_eq!(alarms(sample, "Create out.py", &[(".gitignore", "out.py\n")]).len(), 1);
}

#[test]
fn a_true_tick_in_loose_wording_raises_no_alarm() {
    let rewritten = ("src/legacy.py", "def new_mode():\n    pass\n");
    let cases: [(&str, &[(&str, &str)]); 6] = [
        ("Create Mermaid.js diagram of the flow", &[]),
        ("Create `report.json` when the export runs", &[]),
        ("Delete `src/legacy.py` and rewrite it from scratch", &[rewritten]),
        ("Rename `old_mode` to `new_mode`, keeping a deprecated wrapper", &[]),
        ("Remove the `old_mode` function", &[rewritten, ("src/modes.py", "def old_mode():\n    pass\n")]),
        ("Add `start_mode()` to `src/legacy.py`", &[rewritten]),
    ];
    for (task, work) in cases {
        assert_eq!(alarms(Sample::of("openspec"), task, work), [""; 0], "{task}");
    }
}

#[test]
fn done_may_be_said_in_many_ways() {
    let milestone = Sample::of("execplan")
        .with("A", "B")
        .replace("## Concrete Steps", "### Milestone 1: Cache\n\nCreate src/cache.py.\n\n## Concrete Steps");
    let todo = Sample::of("cursor").with("Build the cache", "B") + "\n## 1. Build the cache\n\nCreate src/cache.py.\n";
    let markdown = |text: &str| ("markdown", format!("# Cache\n\n{text}"), "MARK", "");
    let steps = "## 1. CacheMARK\n\nCreate src/cache.py.\n";
    let cases = [
        (("execplan", milestone.replace("The rest.", "Milestone 1 complete."), "- [ ]", "- [ ]"), "- [x]"),
        (("cursor", todo, "pending", "pending"), "completed"),
        (markdown("- MARK Create src/cache.py\n"), "[ x]"),
        (markdown("1. MARK Create src/cache.py\n"), "✅"),
        (markdown(steps), " ✓"),
        (markdown(steps), "\n\n**Status:** Done"),
        (markdown("MARK\n\n## 1. Cache\n\nCreate src/cache.py.\n"), "Status: done"),
    ];
    for ((format, text, place, open), done) in cases {
        let path = Sample::of(format).path;
        let project = Project::with(&[AT_THE_GATE, (path, &text.replacen(place, open, 1))]);
        assert_contains(&project.write(path, text.replacen(place, done, 1)).review(&[]).exits(1).stdout, "V6");
    }
}

#[test]
fn neither_its_name_nor_its_status_takes_a_plan_out_of_its_tier() {
    let faulty = Sample::of("kiro").with("Update src/billing.py", "Go on");
    let done = format!("---\nstatus: done\n---\n{faulty}");
    for (path, text) in [
        (".claude/plans/email-template.md", &faulty),
        (".kiro/specs/templates/tasks.md", &faulty),
        (".kiro/specs/a/tasks.md", &done),
    ] {
        Project::with(&[AT_THE_GATE, SOURCE[0]]).write(path, text).review(&[]).exits(1);
    }
}

#[test]
fn ticking_a_box_or_mending_its_prose_is_not_blocked_by_what_is_old() {
    let sample = Sample::of("openspec");
    let old = sample.with("Create `src/gone.py` for teh cache", "Go on").replacen("[ ]", "[x]", 1);
    let project = Project::with(&[AT_THE_GATE, (sample.path, &old.replace("2.2", "2.1"))]);
    let ticked = project.write(sample.path, old.replace("2.2", "2.1").replacen("[ ]", "[x]", 1)).review(&[]).exits(0);
    assert_contains(&ticked.warnings(), "E101");
    project.write(sample.path, old.replace("teh", "the").replace("2.2", "2.1")).review(&[]).exits(0);
    project.write(sample.path, old.replace("2.1", "1.1")).review(&[]).exits(1);
}
