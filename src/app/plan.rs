//! Criticises one plan, and keeps its issues in the branch's ledger.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::change::{Change, Repo, Target};
use crate::checks::{Catalog, DEFAULT_SKELETON, Overrides};
use crate::domain::{Problem, Result, Strictness, Tier};
use crate::evaluate::{RunContext, redactor_before_checks};
use crate::ledger::LocalLedger;
use crate::plan::{Critic, Criticism, Skeleton};
use crate::{files, text};

pub struct Request<'a> {
    pub plan: PathBuf,
    pub skeleton: Option<PathBuf>,
    pub level: Option<Strictness>,
    pub validate_only: bool,
    pub keeps_record: bool,
    /// The repository's root, or else the current folder.
    pub root: PathBuf,
    pub home: Option<&'a Path>,
    pub overrides: Overrides,
    pub run_context: RunContext<'a>,
}

/// The findings get their IDs and statuses, and are followed by those that have been addressed since the last run.
pub fn criticise(repo: Option<&Repo>, request: &Request<'_>) -> Result<Criticism> {
    let catalog = Catalog::settings_only(&request.root, request.home, &request.overrides)?;
    let (policy, limits) = (&catalog.policy.plans, &catalog.policy.limits);
    let text = read(&request.plan, "plan", limits.plan)?;
    let configured = policy.skeleton.as_ref().map(|path| request.root.join(path));
    let skeleton = request
        .skeleton
        .clone()
        .or(configured)
        .or(Some(request.root.join(DEFAULT_SKELETON)).filter(|file| file.exists()));
    let skeleton = skeleton
        .map(|file| read(&file, "skeleton", limits.plan))
        .transpose()?
        .map_or_else(Skeleton::default, |text| Skeleton::of(&text));

    let repo = repo.filter(|_| !request.validate_only);
    let stored = |read: fn(&Repo) -> Result<LocalLedger>| repo.map_or_else(|| Ok(LocalLedger::default()), read);
    let history = stored(LocalLedger::read)?.ledger.plan_history();
    let change = repo.map(|repo| Change::between(repo, repo.head(), Target::WorkingTree)).transpose()?;
    let redactor = redactor_before_checks(&catalog, request.run_context.secrets);
    let mut critic = Critic::new(&skeleton, request.level.unwrap_or(policy.level), limits, &redactor, &history);
    (critic.model, critic.change) = (request.run_context.models.for_tier(Tier::Gate), change.as_ref());
    let mut criticism =
        critic.criticise(&name(request), &text, request.validate_only.then_some("--validate-only is given"))?;

    if repo.is_some() && criticism.failure.is_none() {
        let mut stored = stored(if request.keeps_record { LocalLedger::read_for_update } else { LocalLedger::read })?;
        let head = repo.and_then(Repo::head).map(|head| head.to_string()).unwrap_or_default();
        let findings: Vec<_> = criticism.findings.iter().map(|finding| finding.to_finding()).collect();
        criticism.findings = stored.ledger.record_plan(&criticism.state, &findings, &head, &stored.decisions);
        if !request.keeps_record {
            for finding in &mut criticism.findings {
                finding.tracked.id = None;
            }
        }
        stored.save()?;
    }
    Ok(criticism)
}

/// From the root where it is inside it, so that a review and this command know it by one name.
fn name(request: &Request<'_>) -> String {
    let inside = || files::real_path_under(&request.root, files::real_path(&request.plan).ok()?);
    inside().unwrap_or_else(|| files::with_slashes(&request.plan)).to_string_lossy().into_owned()
}

fn read(file: &Path, what: &str, limit: usize) -> Result<String> {
    let problem = |fault: String, help: &str| Problem::new(format!("the {what} `{}` {fault}", file.display()), help);
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(file).and_then(|file| file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes));
    read.map_err(|error| problem(format!("cannot be read: {error}"), "name a Markdown file"))?;
    match text::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n") {
        _ if bytes.len() > limit => {
            Err(problem(format!("is larger than {}", text::size(limit)), "split it, or raise `tiercel.limits.plan`"))
        }
        text if text.contains('\0') => Err(problem("is not text".into(), "save it as UTF-8")),
        text => Ok(text),
    }
}
