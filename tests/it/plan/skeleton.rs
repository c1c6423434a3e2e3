use super::*;

fn violations(plan: &str, arguments: &[&str]) -> Vec<String> {
    let run = criticise(&Project::empty(), plan, &[], &[&["--validate-only"], arguments].concat());
    serde_json::from_value(run.json()["skeleton_check"]["violations"].take()).unwrap()
}

fn codes(plan: &str, arguments: &[&str]) -> String {
    violations(plan, arguments).iter().map(|text| text.split(['[', ']']).nth(1).unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_fault_has_its_code() {
    let references = "**References:** [D01] Keep it small";
    let cases = [
        (" {#phase-overview}", "", "E001"),
        ("{#phase-overview}", "{#work-phase-overview}", ""),
        ("| Owner | the team |\n", "", "E002"),
        ("| draft |", "| finished |", "E003"),
        (references, "", "E004"),
        ("{#phase-work}", "{#-work}", "E005 P005"),
        ("{#phase-work}", "{#d01-small}", "E006"),
        ("** #step-0", "** #step-9", "E010"),
        ("**Commit:** `feat: work 0`", "**Depends on:** #step-1\n**Commit:** `x`", "E011"),
        ("** #step-0", "** #d01-small", "E017"),
        ("** #step-0", "** Step 0", "E017 W007"),
        (references, "**References:** see above", "E018"),
        (references, "**References:** the same as step 1 (#step-1)", "E018"),
        (" (DECIDED)", "", "W001"),
        ("**Decision:**", "#### [Q01] Which? {#q01}\n", "W002"),
        ("- [ ] The build passes", "", "W003"),
        ("- [ ] The suite passes", "", "W004"),
        ("the team", "<name>", "W006"),
        ("**Depends on:** #step-0", "", "W007"),
        ("**Commit:** `feat: work 0`", "", "W009"),
        ("- [ ] Create `src/one.rs`", "", "W010"),
        ("**Decision:**", "#### [D02] Other (DECIDED)\n", "W011"),
        (references, "**References:** [D01], [D07]", "W012"),
        (references, "**References:** [D01] (#nowhere)", "W013"),
        ("Why it is done.", "## step 3: lower case", "P001"),
        ("Why it is done.", "### [D09] Too shallow", "P002"),
        ("## Phase 1.0", "# Phase 1.0", "P003"),
        ("| Owner", "| Colour | red |\n| Owner", "P004"),
        ("Why it is done.", "| Field | Value |\n|------|-------|\n| port | 80 |", ""),
        ("{#phase-work}", "{#Phase_Work}", "P005"),
        ("Why it is done.", "````\n```\n#### Step 7: Inside\n```\n````", "P006"),
        ("**Commit:** `feat: work 0`", "Commit: work", "P007 W009"),
        ("Why it is done.", &"Why.\n".repeat(2000), "I001"),
    ];
    assert_eq!(codes(&sound(), &[]), "");
    for (from, to, expected) in cases {
        assert!(sound().contains(from), "{from}");
        assert_eq!(codes(&sound().replacen(from, to, 1), &[]), expected, "{from} -> {to:.60}");
    }
}

#[test]
fn a_violation_has_its_class_code_and_line() {
    let plan = sound().replace("**Commit:** `feat: work 0`", "**Depends on:** #step-1\n**Commit:** `x`");
    let line = line_of(&plan, "Step 0");
    assert_eq!(
        violations(&plan, &[]),
        [format!("error[E011]: line {line}: the dependencies form a cycle, #step-0 -> #step-1 -> #step-0; remove one")]
    );
}

#[test]
fn the_level_decides_what_is_reported_and_so_what_fails() {
    let plan = sound().replace("{#phase-work}", "{#Work}").replace(" (DECIDED)", "") + &"\n".repeat(2000);
    let levels = ["lenient", "normal", "strict"];
    assert_eq!(levels.map(|level| codes(&plan, &["--level", level])), ["", "P005 W001", "P005 W001 I001"]);
    assert_eq!(levels.map(|level| criticise(&Project::empty(), &plan, &[], &["--level", level]).code), [0, 1, 1]);
}

#[test]
fn a_failed_skeleton_escalates_at_once_and_asks_no_model() {
    let server = ModelServer::finding(json!([]));
    let run = criticise(&Project::empty(), &sound().replace("| draft |", "| wip |"), &server.variables(), &[]).exits(1);
    let result = run.json();
    assert_eq!(
        json!([result["recommendation"], result["skeleton_compliant"], result["skeleton_check"]["error_count"]]),
        json!(["ESCALATE", false, 1])
    );
    assert_contains(&issues(&run)[0], "P0 skeleton: line 8: E003");
    assert!(server.prompts().is_empty());
}

#[test]
fn another_template_has_its_own_headings_fields_and_labels() {
    let template = "# Title\n\n| Field | Value |\n|---|---|\n| Team | |\n\n## 1. Goal\n\n## Threats {#threats}\n\n## Notes (optional)\n\n## Work\n\n### Step 0: X\n**Tasks:**\n";
    let plan = "# Search\n\n| Field | Value |\n|---|---|\n| Team | web |\n\n## Goal\nFind.\n\n## Risks {#threats}\nNone.\n\n## Work\n\n\
        ### Step 0: Do it\n**Tasks:**\n- [ ] Modify `src/gone.rs`\n";
    let project = Project::empty();
    criticise(&project, plan, &[], &[]).exits(1);
    project.write(".tugtool/tugplan-skeleton.md", template);
    assert_contains(&issues(&criticise(&project, plan, &[], &[])).concat(), "HIGH source_verification: line 17: V1");
    assert_eq!(
        issues(&criticise(&project, &plan.replace("## Goal", "## Aim"), &[], &[])),
        ["P0 skeleton: line 1: E001: the section Goal is missing; add a heading"]
    );
}

#[test]
fn line_endings_and_encodings_change_nothing() {
    let (project, windows) = (Project::empty(), sound().replace('\n', "\r\n"));
    let utf16 = [0xFF, 0xFE].into_iter().chain(windows.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let clean = criticise(&project, &sound(), &[], &[]).exits(0).stdout;
    for bytes in [format!("\u{FEFF}{windows}").into_bytes(), utf16] {
        assert_eq!(project.write(PLAN, bytes).tiercel(&["plan", PLAN, "--format", "json"]).stdout, clean);
    }
}

#[test]
fn no_mangling_of_a_plan_makes_it_panic() {
    let project = Project::with(&[("src/a.rs", "pub fn old_name() {}\n"), ("src/b.rs", "use crate::a::old_name;\n")]);
    let tasks = "Rename `src/a.rs` to `lib/é.rs`\nRemove the `x` parameter from `old_name`\nReplace `A` with `B`\nDelete `src/`";
    let whole: Vec<char> =
        plan_of(&[step(0, tasks, "`grep -rE 'old_(name' src | wc -l` is 0"), step(1, tasks, "")]).chars().collect();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..12 {
        let mut mangled = whole.clone();
        let tasks = (0..whole.len()).filter(|&at| whole[at..].starts_with(&['[', ' ', ']'])).collect::<Vec<_>>();
        for _ in 0..8 {
            let at = tasks[random.usize(..tasks.len())] + random.usize(4..40);
            mangled.insert(
                at.min(whole.len()),
                random.choice(['`', '(', ')', 'İ', '/', '*', ':', '\n', '"', '世']).unwrap(),
            );
        }
        assert_ne!(criticise(&project, &String::from_iter(mangled), &[], &[]).code, 2);
    }
}

/// Holds the skeleton gate to what the format's own validator said of each plan in a folder with an `expected.json`.
/// Nothing is found to compare where PLAN_CORPUS is not set, so this is run by hand.
#[test]
#[ignore = "needs PLAN_CORPUS"]
fn corpus_agrees_with_the_recorded_results() {
    let folder = std::path::PathBuf::from(std::env::var_os("PLAN_CORPUS").expect("PLAN_CORPUS names the folder"));
    let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for (name, recorded) in expected.as_object().unwrap() {
        let text = std::fs::read_to_string(folder.join(name)).unwrap();
        // The validator takes any table with a certain rule under its header for the metadata.
        let is_mistaken = |entry: &&Value| entry["code"] == "P004" && entry["line"].as_u64() > Some(100);
        let mut recorded: Vec<_> = recorded.as_array().unwrap().iter().filter(|entry| !is_mistaken(entry)).collect();
        for found in violations(&text, &[]) {
            let is_it = |entry: &&Value| {
                found.contains(&format!(
                    "[{}]: line {}",
                    entry["code"].as_str().unwrap(),
                    entry["line"].as_u64().map(|line| format!("{line}:")).unwrap_or_default()
                ))
            };
            recorded.remove(recorded.iter().position(is_it).unwrap_or_else(|| panic!("{name}: {found}")));
        }
        assert!(recorded.is_empty(), "{name}: {recorded:?}");
    }
}

#[test]
fn an_aligned_metadata_table_is_no_near_miss() {
    let text = sound().replace("|------|-------|", "| :-- | :-: |");
    assert_eq!(issues(&criticise(&Project::with(&[]), &text, &[], &[]).exits(0)), [""; 0]);
}
