//! Steps that cannot start as they are written: the placeholder, unknown inputs and invalid values.

use crate::doctor::runs::{INPUTS, Launch, Setting, StepRun};
use crate::doctor::setup::Setup;
use crate::domain::{Ceiling, Depth, FailOn, FindingsDestination, Keyword, Problem, Shard};
use crate::{model, text};

/// The faults of each step by itself.
pub fn find(setup: &Setup<'_>) -> Vec<Problem> {
    let mut faults = Vec::new();
    for run in setup.workflows.steps() {
        faults.extend(placeholder(&run));
        faults.extend(unknown_inputs(&run));
        faults.extend(INPUTS.into_iter().filter_map(|name| invalid_value(&run, name)));
        faults.extend(missing_token(&run));
        if run.input("shard").known().is_some() && run.input("group").known().is_some() {
            faults.push(run.problem("shard", "`shard` and `group` cannot be used together", "remove one of the two"));
        }
    }
    faults
}

/// The fault of a step that still has the examples' address.
fn placeholder(run: &StepRun<'_>) -> Option<Problem> {
    let uses = run.step()?.uses.as_ref()?;
    if uses.action == "OWNER/tiercel" {
        let help = "put the account that hosts Tiercel for OWNER";
        return Some(run.problem("", format!("`{uses}` is a placeholder, so the job will not start"), help));
    }
    let lacks_reference = run.launch == Launch::Action && uses.local_folder().is_none() && uses.reference.is_none();
    lacks_reference.then(|| run.problem("", format!("`{uses}` names no version"), "add `@` and a tag or a commit"))
}

/// The inputs that the Action does not have. GitHub only warns of them, and runs the step without.
fn unknown_inputs(run: &StepRun<'_>) -> Vec<Problem> {
    let names = run.step().filter(|_| run.launch == Launch::Action).into_iter().flat_map(|step| step.with.keys());
    let fault = |name: &String| {
        let help = text::suggest(name, INPUTS, &format!("the inputs are `{}`", INPUTS.join("`, `")));
        run.problem(name, format!("the Action has no input `{name}`, so this has no effect"), help)
    };
    names.filter(|name| !INPUTS.contains(&name.to_lowercase().as_str())).map(fault).collect()
}

/// The fault of an input whose value Tiercel would refuse.
fn invalid_value(run: &StepRun<'_>, name: &str) -> Option<Problem> {
    let value = run.input(name).known()?;
    let help = match name {
        "adversarial" | "prove" | "fail-job" | "pending-only" | "install-only" => choices_unless_among::<bool>(&value),
        "tier" => choices_unless_among::<Ceiling>(&value),
        "fail-on" => choices_unless_among::<FailOn>(&value),
        "depth" => choices_unless_among::<Option<Depth>>(&value),
        "commit-findings" => choices_unless_among::<FindingsDestination>(&value),
        "runtime" if !["container", "native"].contains(&value.as_str()) => Some("use `container` or `native`".into()),
        "max-requests" | "max-tokens" => value.parse::<usize>().err().map(|_| "write a whole number".into()),
        "jobs" => value.parse::<std::num::NonZeroUsize>().err().map(|_| "write a whole number above 0".into()),
        "shard" => value.parse::<Shard>().err().map(String::from),
        "model" => model::validate_names(&value).err().map(|problem| problem.help),
        _ => None,
    };
    Some(run.problem(name, format!("the `{name}` input cannot be `{value}`"), help?))
}

/// The words of `K`, unless `word` is one of them.
fn choices_unless_among<K: Keyword>(word: &str) -> Option<String> {
    K::from_word(word).is_none().then(K::choices)
}

/// The fault of a script that gives Tiercel no token. The Action has one by default.
fn missing_token(run: &StepRun<'_>) -> Option<Problem> {
    let is_missing = matches!(run.launch, Launch::Github | Launch::Publish)
        && run.input("github-token") == Setting::Unset
        && run.variable("GITHUB_TOKEN") == Setting::Unset;
    let help = "add `GITHUB_TOKEN: ${{ github.token }}` under the step's `env`";
    is_missing.then(|| run.problem("", "this step gives Tiercel no token", help))
}
