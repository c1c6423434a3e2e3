//! Criticises one plan, and keeps its issues in the branch's ledger.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::change::{Change, Entry, FileSource, Repo, Target};
use crate::checks::{Catalog, DEFAULT_SKELETON, Overrides};
use crate::domain::{Problem, Result, Strictness, Tier};
use crate::evaluate::{RunContext, redactor_before_checks};
use crate::ledger::LocalLedger;
use crate::plan::{Critic, Criticism, Format, PlanFile, Skeleton};
use crate::{files, text};

/// Which plan to criticise, and how.
pub struct Request<'a> {
    pub plan: PathBuf,
    pub skeleton: Option<PathBuf>,
    pub format: Option<Format>,
    pub level: Option<Strictness>,
    pub validate_only: bool,
    /// Whether the ledger is saved.
    pub keeps_record: bool,
    /// The repository's root, or else the current folder.
    pub root: PathBuf,
    pub home: Option<&'a Path>,
    pub overrides: Overrides,
    pub run_context: RunContext<'a>,
}

/// Validates the plan and, unless that is all that is asked, has it criticised. The findings get their IDs and
/// statuses, and are followed by those that have been addressed since the last run.
pub fn criticise(repo: Option<&Repo>, request: &Request<'_>) -> Result<Criticism> {
    let catalog = Catalog::settings_only(&request.root, request.home, &request.overrides)?;
    let limits = &catalog.policy.limits;
    let text = read(&request.plan, "plan", limits.plan)?;
    let skeleton = read_skeleton(request, &catalog)?;

    let repo = if request.validate_only { None } else { repo };
    let history = repo.map(LocalLedger::read).transpose()?.unwrap_or_default().ledger.plan_history();
    let change = repo.map(|repo| Change::between(repo, repo.head(), Target::WorkingTree)).transpose()?;
    let redactor = redactor_before_checks(&catalog, request.run_context.secrets);
    let level = request.level.unwrap_or(catalog.policy.plans.level);
    let mut critic = Critic::new(&skeleton, level, limits, &redactor, &history);
    critic.model = request.run_context.models.for_tier(Tier::Gate);
    critic.change = change.as_ref();
    critic.is_standalone = true;

    let path = &plan_name(request);
    let neighbour = |name: &str| read(&request.plan.with_file_name(name), "file", limits.plan).ok();
    let mut file = PlanFile {
        path,
        text: &text,
        before: None,
        format: request.format,
        is_under_skeleton: false,
        neighbour: &neighbour,
    };
    let recognised = file.recognised_format();
    let is_teams = catalog.policy.plans.skeleton.is_some() || (skeleton.is_the_teams() && recognised.is_none());
    file.is_under_skeleton = request.skeleton.is_some() || (is_teams && request.format.is_none());
    let committed = repo.and_then(|repo| committed_text(repo, path));
    // The ticks of a plan that was never committed are all new. A tugplan is taken to be handed in as it is.
    let is_tugplan = request.format.or(recognised) == Some(Format::Tugplan) || file.is_under_skeleton;
    let is_new =
        !is_tugplan && request.root.join(path).starts_with(&request.root) && repo.is_some_and(|it| it.head().is_some());
    file.before = committed.as_deref().or(is_new.then_some(""));
    let mut criticism = critic.criticise(&file, request.validate_only.then_some("--validate-only is given"))?;
    if let Some(repo) = repo
        && criticism.failure.is_none()
    {
        record(repo, request, &mut criticism)?;
    }
    Ok(criticism)
}

/// The text that the last commit has at a path.
fn committed_text(repo: &Repo, path: &str) -> Option<String> {
    let Ok(Entry::File(bytes)) = FileSource::Commit(repo, repo.head()?).get(path) else { return None };
    Some(text::with_plain_line_ends(&text::decode(&bytes)))
}

/// Reads the skeleton that is asked for, or configured, or in the default place. With none, it is the built-in one.
fn read_skeleton(request: &Request<'_>, catalog: &Catalog) -> Result<Skeleton> {
    let configured = catalog.policy.plans.skeleton.as_ref().map(|path| request.root.join(path));
    let default = Some(request.root.join(DEFAULT_SKELETON)).filter(|file| file.exists());
    match request.skeleton.clone().or(configured).or(default) {
        Some(file) => Ok(Skeleton::of(&read(&file, "skeleton", catalog.policy.limits.plan)?)),
        None => Ok(Skeleton::default()),
    }
}

/// Replaces the criticism's findings with the ledger's. They have IDs only if the ledger is saved.
fn record(repo: &Repo, request: &Request<'_>, criticism: &mut Criticism) -> Result<()> {
    let mut stored = if request.keeps_record { LocalLedger::read_for_update(repo)? } else { LocalLedger::read(repo)? };
    let head = repo.head().map(|head| head.to_string()).unwrap_or_default();
    let findings: Vec<_> = criticism.findings.iter().map(|finding| finding.to_finding()).collect();
    criticism.findings = stored.ledger.record_plan(&criticism.state, &findings, &head, &stored.decisions);
    if !request.keeps_record {
        for finding in &mut criticism.findings {
            finding.tracked.id = None;
        }
    }
    stored.save()
}

/// The plan's path: from the root where it is inside it, so that a review and this command know it by one name.
fn plan_name(request: &Request<'_>) -> String {
    let inside = || files::real_path_under(&request.root, files::real_path(&request.plan).ok()?);
    inside().unwrap_or_else(|| files::with_slashes(&request.plan)).to_string_lossy().into_owned()
}

/// Reads a text file of at most `limit` bytes, with its line endings made `\n`. `what` names it in errors.
fn read(file: &Path, what: &str, limit: usize) -> Result<String> {
    let problem = |fault: String, help: &str| Problem::new(format!("the {what} `{}` {fault}", file.display()), help);
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(file).and_then(|file| file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes));
    read.map_err(|error| problem(format!("cannot be read: {error}"), "name a Markdown file"))?;
    if bytes.len() > limit {
        let fault = format!("is larger than {}", text::size(limit));
        return Err(problem(fault, "split it, or raise `tiercel.limits.plan`"));
    }
    let text = text::with_plain_line_ends(&text::decode(&bytes));
    if text.contains('\0') {
        return Err(problem("is not text".into(), "save it as UTF-8"));
    }
    Ok(text)
}
