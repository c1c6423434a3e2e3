//! Times the whole `tiercel plan` process, with no model, on a plan of 2,000 lines and a repository of 2,000 files.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
mod support;

use support::{FILES, RUNS, Repository, source};

const STEPS: usize = 77;
const CALLERS: usize = 4;

fn main() {
    let plan = format!(
        "## Phase 1.0: Bench\n### Plan Metadata {{#plan-metadata}}\n| Field | Value |\n|---|---|\n| Owner | us |\n| Status | draft |\n\
         | Last updated | 2027-01-09 |\n### Overview {{#phase-overview}}\nWhy.\n### Decisions {{#design-decisions}}\n\
         #### [D01] Do it (DECIDED)\nNow.\n### Steps {{#execution-steps}}\n{}### Deliverables {{#deliverables}}\n- [ ] Done\n",
        (0..STEPS).map(step).collect::<String>()
    );
    println!(
        "a plan of {} lines and {STEPS} steps; {FILES} source files and their callers; {RUNS} runs",
        plan.lines().count()
    );
    let callers = (0..STEPS).flat_map(|step| (0..CALLERS).map(move |number| caller(step, number)));
    // The same steps as free-form Markdown, in which more wording is read.
    let loose =
        (0..STEPS).map(step).collect::<String>().replace("{#step-", "{step-").replace("**Depends on:** #", "After ");
    let loose = loose.replace("**References:** [D01]", "").replace("**Tasks:**", "**Work:**");
    let repository = Repository::with(callers.chain([("plan.md".into(), plan), ("loose.md".into(), loose)]));
    for (name, format) in [("plan.md", "tugplan"), ("loose.md", "markdown")] {
        repository.time(format, &["plan", name, "--no-write"], |result| {
            assert_eq!(result["format"], format);
            let highs = result["issues"].as_array().unwrap().iter().filter(|issue| issue["priority"] == "HIGH");
            assert_eq!(highs.count(), STEPS, "each step forgets one caller");
        });
    }
}

/// The file that a step changes, and the start of its functions' names.
fn subject(step: usize) -> (usize, String) {
    let index = step * 25;
    (index, if index % 2 == 1 { format!("total_{index}") } else { format!("total{index}") })
}

fn caller(step: usize, number: usize) -> (String, String) {
    let (index, name) = subject(step);
    let (path, text) = source(FILES + index + number * 2, false);
    let import = match path.ends_with(".py") {
        true => format!("from part{}.file{index} import {name}_0", index / 20),
        false => format!("import {{ {name}_0 }} from \"../part{}/file{index}\";", index / 20),
    };
    (path, format!("{import}\n{text}{name}_0([], 1)\n"))
}

fn step(number: usize) -> String {
    let (index, name) = subject(number);
    let path = source(index, false).0;
    let depends = number.checked_sub(1).map(|before| format!("**Depends on:** #step-{before}")).unwrap_or_default();
    let callers: String =
        (1..CALLERS).map(|other| format!("- [ ] Update the call in `{}`\n", caller(number, other).0)).collect();
    format!(
        "#### Step {number}: Part {number} {{#step-{number}}}\n\n{depends}\n**Commit:** `feat: {number}`\n**References:** [D01]\n\n\
         **Artifacts:**\n- Modified `{path}`\n- New file `src/new{number}.ts`\n\n**Tasks:**\n\
         - [ ] Add a `currency` parameter to `{name}_0` in `{path}`\n{callers}- [ ] Remove the `{name}_1` function\n\
         - [ ] Rename `{name}_2` to `{name}_sum`\n- [ ] Modify `{name}_3()` to round\n\n**Tests:**\n- [ ] The suite passes\n\
         **Checkpoint:**\n- [ ] `grep -rw {name}_1 src/` returns no matches\n**Rollback:**\n- Revert\n\n"
    )
}
