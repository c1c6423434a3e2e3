//! Judgments and adversarial reviews that have no model to ask, or no key for it.

use crate::checks::Check;
use crate::doctor::programs::{Runner, Runtime};
use crate::doctor::runs::{Setting, StepRun};
use crate::doctor::setup::{Setup, groups_of};
use crate::domain::{Keyword, Kind, Problem, Tier};
use crate::model::{ModelChoice, Models};
use crate::text::static_regex;
use crate::workflow_file::Step;

/// The providers that need a variable, each with the variables of which one is enough.
const VARIABLES: [(&str, &[&str]); 4] = [
    ("openai", &["OPENAI_API_KEY", "OPENAI_BASE_URL"]),
    ("openai-responses", &["OPENAI_API_KEY", "OPENAI_BASE_URL"]),
    ("anthropic", &["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]),
    ("command", &["TIERCEL_MODEL_COMMAND"]),
];
/// The providers that are programs, which have several ways to sign in.
const PROGRAMS: [(&str, &[&str]); 2] =
    [("codex", &["CODEX_API_KEY", "OPENAI_API_KEY"]), ("claude", &["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"])];
/// The remedy for a missing model.
const NAME_ONE: &str = "name one as `tiercel.github.model` in CLAUDE.md, and pass its key under each step's `env`";

/// The faults of each step that runs checks.
pub fn find(setup: &Setup<'_>) -> Vec<Problem> {
    let mut steps = setup.workflows.run_by_any();
    steps.retain(StepRun::evaluates);
    let mut faults = Vec::new();
    let mut unjudged: Vec<(&Check, &StepRun<'_>)> = Vec::new();
    for run in &steps {
        let Some(models) = models_of(setup, run) else { continue };
        let judgments = setup.checks_run(run, Kind::Judgment);
        for check in judgments.iter().filter(|check| setup.blocks(run, check)) {
            if models.for_tier(check.tier).is_none() && unjudged.iter().all(|(known, _)| known.id != check.id) {
                unjudged.push((check, run));
            }
        }
        let mut asked: Vec<_> = judgments.iter().filter_map(|check| models.for_tier(check.tier)).collect();
        if setup.adversarial(run) == Some(true) {
            asked.extend(models.adversarial());
            if models.adversarial().is_none() {
                faults.push(run.problem("adversarial", "the adversarial review is on, and has no model", NAME_ONE));
            }
        }
        let named = Tier::ALL.into_iter().filter_map(|tier| models.for_tier(tier)).chain(models.adversarial());
        for model in named {
            let is_asked = asked.iter().any(|other| other.name == model.name);
            faults.extend(missing_key(run, &model.name, is_asked, &steps));
            faults.extend(missing_program(run, &model.name).filter(|_| is_asked));
        }
    }
    for (check, run) in unjudged {
        let message = format!(
            "`{}` is a judgment that blocks, and the step at {} has no model for the {} tier",
            check.id,
            run.place(""),
            check.tier.word()
        );
        faults.push(check.file.problem(check.line, "", message, format!("{NAME_ONE}; or move it to a later tier")));
    }
    faults
}

/// A step's models, of which only the names are of use. `None` where they are unknown or invalid.
fn models_of(setup: &Setup<'_>, run: &StepRun<'_>) -> Option<Models> {
    let names = match setup.model(run) {
        Setting::Unset if !may_have_more_variables(run) => String::new(),
        names => names.known()?,
    };
    // Nothing is started, but that provider cannot be set up without a command.
    let variables = vec![("TIERCEL_MODEL_COMMAND".into(), "false".into())];
    ModelChoice { names, variables, cache_folder: None }.models().ok()
}

/// Whether a step may get variables that no file shows: from a team's own runner, or from a store of secrets.
fn may_have_more_variables(run: &StepRun<'_>) -> bool {
    static_regex!(STORE, r"(?i)secret|vault|doppler|infisical|1password|dotenv|bitwarden");
    // A script that writes `NAME=` says what it sets.
    let may_export = |step: &Step| match (&step.uses, &step.run) {
        (Some(uses), _) => STORE.is_match(&uses.action),
        (_, Some(script)) => script.lines().any(|line| line.contains("GITHUB_ENV") && !line.contains('=')),
        _ => false,
    };
    !Runner::of(run).is_hosted() || run.steps_before().iter().any(may_export)
}

/// The fault of a step that lacks a model's key, where it would ask that model or another step has the key.
fn missing_key(run: &StepRun<'_>, model: &str, is_asked: bool, all: &[StepRun<'_>]) -> Option<Problem> {
    let provider = model.split('/').next()?;
    let (_, variables) = VARIABLES.iter().chain(&PROGRAMS).find(|(name, _)| *name == provider)?;
    let set_in = |run: &StepRun<'_>| variables.iter().find(|name| run.variable(name) != Setting::Unset);
    if set_in(run).is_some() || may_have_more_variables(run) {
        return None;
    }
    let other = all.iter().find_map(|other| Some((other, set_in(other)?)));
    let is_needed = is_asked && VARIABLES.iter().any(|(name, _)| *name == provider);
    let (name, comparison) = match other {
        Some((other, name)) if is_asked || groups_of(run)?.is_empty() => {
            (name, format!(", which the step at {} has", other.place("")))
        }
        _ if is_needed => (variables.first()?, String::new()),
        _ => return None,
    };
    let message = format!("this step cannot ask `{model}` without {name}{comparison}");
    Some(run.problem("", message, format!("add `{name}: ${{{{ secrets.{name} }}}}` under its `env`")))
}

/// The fault of a model that is a program, in the container that lacks it.
fn missing_program(run: &StepRun<'_>, model: &str) -> Option<Problem> {
    let (program, _) = PROGRAMS.iter().find(|(name, _)| model.split('/').next() == Some(name))?;
    let message = format!("the model is the program `{program}`, which the Action's container lacks");
    let help = "install it in the job, and set `runtime: native`";
    (Runtime::of(run) == Runtime::Container).then(|| run.problem("runtime", message, help))
}
