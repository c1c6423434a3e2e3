//! `tiercel plan`, and plans on a pull request.

mod false_highs;
mod formats;
mod loose_wording;
mod opinion;
mod pull_request;
mod recommendation;
mod rereview;
mod skeleton;
mod source;
mod ticks;

use serde_json::{Value, json};

use crate::support::*;

pub const PLAN: &str = ".tugtool/tugplan-work.md";

/// A step that breaks no rule. `tasks` are its lines; `checkpoint` may be empty.
fn step(number: usize, tasks: &str, checkpoint: &str) -> String {
    let depends = number.checked_sub(1).map(|before| format!("**Depends on:** #step-{before}\n\n")).unwrap_or_default();
    let tasks: String = tasks.lines().map(|task| format!("- [ ] {}\n", task.trim())).collect();
    let checkpoint = if checkpoint.is_empty() { "The build passes" } else { checkpoint };
    format!(
        "#### Step {number}: Work {number} {{#step-{number}}}\n\n{depends}**Commit:** `feat: work {number}`\n\n**References:** [D01] Keep it small\n\n\
         **Artifacts:**\n- The code below\n\n**Tasks:**\n{tasks}\n**Tests:**\n- [ ] The suite passes\n\n\
         **Checkpoint:**\n- [ ] {checkpoint}\n\n**Rollback:**\n- Revert the commit\n\n"
    )
}

fn plan_of(steps: &[String]) -> String {
    format!(
        "## Phase 1.0: Work {{#phase-work}}\n\n### Plan Metadata {{#plan-metadata}}\n\n\
         | Field | Value |\n|------|-------|\n| Owner | the team |\n| Status | draft |\n| Last updated | 2027-01-09 |\n\n\
         ### Phase Overview {{#phase-overview}}\n\nWhy it is done.\n\n### 1.0.0 Design Decisions {{#design-decisions}}\n\n\
         #### [D01] Keep it small (DECIDED) {{#d01-small}}\n\n**Decision:** No new crate.\n\n\
         ### 1.0.5 Execution Steps {{#execution-steps}}\n\n{}### 1.0.6 Deliverables {{#deliverables}}\n\n- [ ] It works\n",
        steps.concat()
    )
}

/// A step for each text, whose lines are its tasks.
pub fn plan(steps: &[&str]) -> String {
    plan_of(&steps.iter().enumerate().map(|(number, tasks)| step(number, tasks, "")).collect::<Vec<_>>())
}

fn sound() -> String {
    plan(&["Create `src/one.rs`", "Create `src/two.rs`"])
}

fn criticise(project: &Project, plan: &str, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
    project.write(PLAN, plan);
    Run::of(project.command(&["plan", PLAN, "--format", "json"]).args(arguments).envs(variables.iter().copied()))
}

/// `PRIORITY category: description` of each issue.
fn issues(run: &Run) -> Vec<String> {
    let describe = |issue: &Value| {
        format!("{} {}: {}", issue["priority"], issue["category"], issue["description"].as_str().unwrap())
            .replacen('"', "", 4)
    };
    run.json()["issues"].as_array().unwrap().iter().map(describe).collect()
}

fn line_of(plan: &str, text: &str) -> usize {
    plan.lines().position(|line| line.contains(text)).unwrap() + 1
}
