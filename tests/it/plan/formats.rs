//! The formats besides tugplan: how each is known, what is read of it, and what its own gate asks.

use super::*;

/// A plan with the two tasks `FIRST` and `SECOND`, and where its tool keeps it.
pub struct Sample {
    pub format: &'static str,
    pub path: &'static str,
    text: &'static str,
    steps: u64,
}

pub const SAMPLES: [Sample; 7] = [
    Sample { format: "kiro", path: ".kiro/specs/tenants/tasks.md", text: include_str!("samples/kiro.md"), steps: 2 },
    Sample {
        format: "spec-kit",
        path: "specs/001-tenants/tasks.md",
        text: include_str!("samples/spec-kit.md"),
        steps: 4,
    },
    Sample {
        format: "openspec",
        path: "openspec/changes/tenants/tasks.md",
        text: include_str!("samples/openspec.md"),
        steps: 2,
    },
    Sample {
        format: "superpowers",
        path: "docs/superpowers/plans/2027-01-04-tenants.md",
        text: include_str!("samples/superpowers.md"),
        steps: 2,
    },
    Sample { format: "execplan", path: ".agent/tenants.md", text: include_str!("samples/execplan.md"), steps: 2 },
    Sample {
        format: "cursor",
        path: ".cursor/plans/tenants.plan.md",
        text: include_str!("samples/cursor.md"),
        steps: 2,
    },
    Sample {
        format: "markdown",
        path: ".claude/plans/tenants.md",
        text: include_str!("samples/markdown.md"),
        steps: 2,
    },
];

/// A small program, and what the samples cite.
pub const SOURCE: [(&str, &str); 5] = [
    (
        "src/store.py",
        "class User:\n    full_name: str\n\nclass Account:\n    id: int\n\ndef load_user(id, strict=False):\n    return User()\n",
    ),
    (
        "src/app.py",
        "from src.store import User, load_user\n\ndef start():\n    return load_user(1)\n\ndef greet(user: User):\n    return user.full_name\n",
    ),
    ("src/legacy.py", "def old_mode():\n    pass\n"),
    (
        ".kiro/specs/tenants/requirements.md",
        "# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a\n2. WHEN b\n\n### Requirement 2: More\n\n1. WHEN c\n",
    ),
    ("specs/001-tenants/spec.md", "### User Story 1 - Sign in (Priority: P1)\n"),
];

impl Sample {
    pub fn of(format: &str) -> &'static Self {
        SAMPLES.iter().find(|sample| sample.format == format).unwrap()
    }

    pub fn with(&self, first: &str, second: &str) -> String {
        self.text.replace("FIRST", first).replace("SECOND", second)
    }

    pub fn sound(&self) -> String {
        self.with("Create src/tenants.py with a lookup", "Update src/app.py to greet the tenant")
    }

    pub fn run(&self, project: &Project, text: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
        project.write(self.path, text);
        Run::of(project.command(&["plan", self.path, "--format", "json", "--no-write"]).args(arguments))
    }
}

fn violations(run: &Run) -> String {
    run.json()["skeleton_check"]["violations"].to_string()
}

#[test]
fn each_format_is_known_by_its_place_or_its_content_and_a_sound_plan_is_asked_nothing_more() {
    let project = Project::with(&SOURCE);
    for sample in &SAMPLES {
        let result = sample.run(&project, sample.sound(), &[]).exits(0).json();
        assert_eq!((&result["format"], &result["steps"]), (&json!(sample.format), &json!(sample.steps)));
        assert_eq!(
            (&result["issues"], &result["skeleton_check"]["violations"]),
            (&json!([]), &json!([])),
            "{}",
            sample.format
        );
        assert_eq!(result["areas"]["source_verification"], "PASS");
        let elsewhere = project.write("notes.md", sample.sound()).tiercel(&["plan", "notes.md", "--validate-only"]);
        assert_contains(&elsewhere.exits(0).stdout, &format!("{}, {} steps", sample.format, sample.steps));
    }
}

#[test]
fn the_flag_overrides_the_format() {
    let (project, sample) = (Project::with(&SOURCE), Sample::of("kiro"));
    assert_eq!(
        sample.run(&project, sample.sound(), &["--plan-format", "markdown"]).exits(0).json()["format"],
        "markdown"
    );
    assert_contains(&violations(&sample.run(&project, sample.sound(), &["--plan-format", "tugplan"]).exits(1)), "E001");
    assert_contains(&project.tiercel(&["plan", sample.path, "--plan-format", "jira"]).exits(2).stderr, "spec-kit");
}

#[test]
fn a_broken_tugplan_is_still_one_wherever_it_lies() {
    let project = Project::with(&SOURCE);
    let without_anchors = regex::Regex::new(r" \{#.*\}").unwrap().replace_all(&sound(), "").into_owned();
    let bare = "#### Step 0: Work\n\n**Tasks:**\n- [ ] Update `src/app.py`\n\n**Checkpoint:**\n- [ ] It builds\n";
    for text in [&without_anchors, bare] {
        let run = Sample::of("markdown").run(&project, text, &[]).exits(1);
        assert_eq!(run.json()["format"], "tugplan");
        assert_contains(&violations(&run), "E001");
    }
}

#[test]
fn a_named_skeleton_gives_its_own_gate_and_the_steps_are_read_all_the_same() {
    let (project, sample) = (Project::with(&SOURCE), Sample::of("kiro"));
    project.write("strict.md", "# T\n## Budget\n").write("lenient.md", "# T\n");
    let faulty = sample.with("Update src/stores.py", "Tidy up");
    assert_contains(&violations(&sample.run(&project, &faulty, &["--skeleton", "strict.md"]).exits(1)), "Budget");
    let found = issues(&sample.run(&project, &faulty, &["--skeleton", "lenient.md"]).exits(1));
    assert_eq!(found.len(), 1, "{found:?}");
    assert_contains(&found[0], "did you mean `src/store.py`?");
}

#[test]
fn each_format_has_its_own_gate() {
    let project = Project::with(&SOURCE);
    let cases = [
        ("kiro", "2.2 Cover", "2.1 Cover", "[E101]: line 12: Task 2.1 is also on line 8"),
        ("kiro", "1.2, 2.1", "1.3, 2.1, 7.1", "[E105]: line 10: `requirements.md` has no requirement 1.3, 7.1;"),
        ("kiro", "1.2, 2.1", "All of them", ""),
        ("kiro", "  - _Requirements: 1.1_", "  - _Depends: 9_", "[E102]"),
        ("spec-kit", "T004 [P]", "T003 [P]", "[E101]"),
        ("spec-kit", "T002 [US1]", "T002 [US2]", "[E105]: line 9: `spec.md` has no user story US2"),
        ("spec-kit", "on T001)", "on T001, T009)", "[E102]: line 9: a dependency names `T009`"),
        ("spec-kit", "on T001)", "on T001-T004)", "[E103]"),
        ("spec-kit", "on T001)", "on T009 of the billing plan)", ""),
        (
            "spec-kit",
            "- T002 blocks",
            "- **Phase 1**: Depends on Phase 2\n- T002 blocks",
            "Phase 2 -> Phase 1 -> Phase 2",
        ),
        ("spec-kit", "- T002 blocks", "- **Phase 1**: No dependencies on Phase 2\n- T002 blocks", ""),
        (
            "spec-kit",
            "docs/index.md",
            "docs/guide.md",
            "[E104]: line 11: parallel tasks work on one file, `docs/guide.md`: T003, T004",
        ),
        ("spec-kit", "docs/index.md", "docs/guide.md (depends on T003)", ""),
        ("spec-kit", "docs/index.md", "docs/index.md, as described in docs/guide.md", ""),
        (
            "spec-kit",
            "docs/guide.md\n- [ ] T004 [P] [US1] Write an index in docs/index.md",
            "a.md\n- [ ] T004 [P] Create b.md with the pattern in a.md",
            "",
        ),
        ("spec-kit", "## Dependencies", "## Remaining tasks\n\n- [ ] T003 The guide\n\n## Dependencies", ""),
        ("openspec", "2.1 Update src/app.py to greet the tenant\n- [ ] 2.2", "2a.1 Greet\n- [ ] 2a.2", ""),
        ("openspec", "by hand\n", "by hand\n```\n", ""),
        ("kiro", "2.1 Wire it in", "2.1* Wire it in\n- [ ] 2.3* And again", ""),
        ("spec-kit", "## Phase 1", "## Tasks complete\n\n- [x] T003 Done\n\n## Phase 1", ""),
        ("openspec", "2.2 Try", "2.1 Try", "[E101]"),
        ("superpowers", "Task 2", "Task 1", "[E101]"),
        ("superpowers", "**Goal:**", "**Aim:**", "[W102]"),
        ("superpowers", "store\"\n```", "store\"\n", "[E100]: line 18"),
        ("execplan", "## Decision Log", "## Notes", "[W102]: line 1: the section Decision Log is missing"),
        ("cursor", "id: app", "id: store", "[E101]"),
        ("cursor", "      - store", "      - shop", "[E102]"),
        ("cursor", "pending\n  - id", "pending\n    dependencies: [app]\n  - id", "[E103]"),
        ("cursor", "pending\n  - id", "soon\n  - id", "[W103]"),
        ("cursor", "  - id: app", "  - id: [app", "[E106]: line 8"),
        ("cursor", "with a lookup", "with: a #lookup", ""),
        ("markdown", "### 2.", "### 1.", ""),
    ];
    for (format, old, new, expected) in cases {
        let sample = Sample::of(format);
        assert_contains(&sample.sound(), old);
        let run = sample.run(&project, sample.sound().replacen(old, new, 1), &["--validate-only"]);
        let found = violations(&run);
        assert!(found.contains(expected) && (found == "[]") == expected.is_empty(), "{format}, {new}: {found}");
        assert_eq!(run.code, i32::from(found.contains("error[")), "{format}, {new}");
    }
}

#[test]
fn a_failed_gate_does_not_hide_what_the_source_says() {
    let sample = Sample::of("openspec");
    let text = sample.with("Update src/stores.py", "Tidy up").replace("2.2", "2.1");
    let run = sample.run(&Project::with(&SOURCE), text, &[]).exits(1);
    assert_eq!((issues(&run).len(), &run.json()["recommendation"]), (2, &json!("ESCALATE")));
}

#[test]
fn steps_may_be_boxes_headings_bullets_or_paragraphs() {
    let project = Project::with(&SOURCE);
    let layouts = [
        "- [ ] FIRST\n- [ ] SECOND\n",
        "1) FIRST\n2) SECOND\n",
        "* FIRST\n* SECOND\n",
        "FIRST.\n\nThen SECOND.\n",
        "## FIRST\n\nWhy.\n\n## SECOND\n",
        "**Step 1: The store**\n\nFIRST\n\n**Step 2: The rest**\n\nSECOND\n",
        "Changes\n-------\n\n### Store\n\n- FIRST\n\n### Rest\n\n- SECOND\n",
        "## Phase A\n\nFIRST\n\n## Phase B\n\n| File | Action |\n|---|---|\n| src/stores.py | Modify |\n",
        "## 1. Store\n\nFIRST\n\n## 2. Rest\n\n**Files to modify:**\n- [stores.py](../../src/stores.py#L3)\n",
        "## 1. Store\n\nFIRST\n\n## 2. Rest\n\n**File:** `/home/me/shop/src/stores.py` (modify)\n",
        "## 1. Store\n\nFIRST\n\n## 2. Rest\n\n- Modify: `src\\stores.py:1-4`\n",
    ];
    for layout in layouts {
        let text = layout.replace("FIRST", "Create src/tenants.py").replace("SECOND", "update src/stores.py to log");
        let run = Sample::of("markdown").run(&project, format!("# Tenants\n\n{text}"), &[]);
        assert_eq!((&run.json()["steps"], issues(&run).len()), (&json!(2), 1), "{layout}");
        assert_contains(&issues(&run.exits(1))[0], "did you mean `src/store.py`?");
    }
}

#[test]
fn a_plan_as_people_save_it_gives_the_clean_result() {
    let project = Project::with(&SOURCE);
    for sample in &SAMPLES {
        let clean = sample.with("Create src/tenants.py", "Update src/stores.py to log");
        let result = |bytes: Vec<u8>| {
            let run = sample.run(&project, bytes, &[]);
            (issues(&run), run.json()["steps"].take(), run.json()["format"].take())
        };
        let expected = result(clean.clone().into());
        assert_eq!(expected.0.len(), 1, "{}", sample.format);
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let loose = clean.replace("- [ ]", "* [ ]").replace('\n', " \r\n").replace("Update ", "Update\u{a0}");
        for variant in [utf16, loose.into(), format!("\u{feff}{}", clean.replace('\n', "\r").trim_end()).into()] {
            assert_eq!(result(variant), expected, "{}", sample.format);
        }
    }
}

#[test]
fn what_was_not_checked_never_passes() {
    let project = Project::with(&[SOURCE[0], ("ios/Store.swift", "func load() {}\n")]);
    let sample = Sample::of("markdown");
    let cases = [
        ("# Tenants\n\nTenants would be nice.\n".to_owned(), "No steps were read", 1),
        (sample.with("Change `load` in `ios/Store.swift` to take a tenant", "Tidy up"), "Swift is not parsed", 0),
        (sample.with("`src/store.py` の `load_user` を削除する", "テストを追加する"), "written in Japanese", 0),
        (
            sample.with(
                "Entferne die alte Funktion aus `src/store.py` und prüfe danach alle Aufrufer",
                "Schreibe einen neuen Test für die Anmeldung",
            ),
            "written in German",
            0,
        ),
        (sample.with("Supprimer la fonction dans le fichier `src/store.py`", "Update src/store.py"), "written in", 0),
        (sample.with("Make it faster", "Tidy up"), "none was held against the source", 0),
    ];
    for (text, reason, code) in cases {
        let result = sample.run(&project, &text, &[]).exits(code).json();
        assert_eq!(
            (&result["areas"]["source_verification"], &result["issues"]),
            (&json!("WARN"), &json!([])),
            "{reason}"
        );
        assert_contains(&result["not_judged"].to_string(), reason);

        let server = ModelServer::replying(|_| super::recommendation::reply(&[]));
        let run =
            Run::of(project.command(&["plan", sample.path, "--format", "json", "--no-write"]).envs(server.variables()));
        assert_eq!(run.exits(0).json()["areas"]["source_verification"], "PASS");
        assert_contains(&server.prompts().concat(), reason);
    }
}

#[test]
fn a_plan_that_cannot_be_read_says_why_under_violations() {
    let run = Sample::of("kiro").run(&Project::with(&[]), b"- [ ] 1. a\0", &[]).exits(2);
    assert_contains(&violations(&run), "is not text");
}

/// Holds the readers to the counts in the README of a folder of real plans, which PLAN_FORMATS_CORPUS names.
#[test]
#[ignore = "needs PLAN_FORMATS_CORPUS"]
fn corpus_of_formats_has_the_steps_that_it_counts() {
    let folder = std::path::PathBuf::from(std::env::var_os("PLAN_FORMATS_CORPUS").expect("it names the folder"));
    let table = std::fs::read_to_string(folder.join("README.md")).unwrap();
    let rows: Vec<Vec<_>> =
        table.lines().filter(|row| row.starts_with("| `")).map(|row| row.split('|').collect()).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let file = folder.join(row[1].trim().trim_matches('`'));
        let run = Project::empty().tiercel(&["plan", file.to_str().unwrap(), "--validate-only", "--format", "json"]);
        let count: u64 = row[6].split_whitespace().next().unwrap().parse().unwrap_or(0);
        assert_eq!(run.json()["steps"], count, "{}", file.display());
    }
}
