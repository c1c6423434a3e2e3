//! `tiercel learn`: drafts from repeated waivers, and with a model from conventions and reviewers' comments.

use super::bench::{Bench, find};
use crate::checks::Catalog;
use crate::domain::{CheckId, Problem, Result, Tier};
use crate::drafts::conventions::{self, Inquiry, Proposal, Source};
use crate::drafts::{Draft, DraftKind, Drafts, EditedFiles, Refusal, waivers};
use crate::evaluate::redactor_before_checks;
use crate::github::required::Whereabouts;
use crate::github::{Client, review_comments};
use crate::model::Model;
use crate::stats::{self, Stats};
use crate::text;

/// The files that a new check may go into, each with its tier. It goes into the first that does not block.
const NEW_FILES: [(&str, Tier); 2] =
    [(".claude/checks/learned.md", Tier::Quality), (".claude/checks/learned.polish.md", Tier::Polish)];

/// Drafts what it can. With a `token`, reviewers' comments are read from the repository at `place`.
pub fn learn(bench: &Bench<'_>, token: Option<String>, place: Whereabouts) -> Result<Drafts> {
    let files = EditedFiles::new(bench.repo.root());
    let mut learner =
        Learner { bench, catalog: bench.load(&files)?, files, paths: bench.repo.tracked(), result: Drafts::default() };
    let model = Tier::ALL.into_iter().rev().find_map(|tier| bench.run_context.models.for_tier(tier));
    let model = bench.run_context.models.for_tier(Tier::Quality).or(model);
    match (stats::read(bench.repo, None), model) {
        (Ok(stats), _) => learner.draft_from_waivers(&stats)?,
        (Err(problem), Some(_)) => learner.note(format!("Partial: no waivers were read, since {problem}.")),
        (Err(problem), None) => {
            let help = format!("{}; or name a model with `--model`, to draft from written conventions", problem.help);
            return Err(Problem { help, ..problem });
        }
    }
    match model {
        Some(model) => {
            let mut sources = conventions::files(bench.repo, &learner.paths)?;
            match comments(token, place) {
                Ok(comments) => sources.extend(comments),
                Err(cause) => learner.note(format!("Partial: reviewers' comments were not read, since {cause}.")),
            }
            learner.draft_from_conventions(model, &sources)?;
        }
        None => {
            learner.note("With `--model`, it also drafts checks from AGENTS.md, CONTRIBUTING.md and reviews.".into())
        }
    }
    learner.finish()
}

/// The drafts so far, and the checks as they are with them.
struct Learner<'a> {
    bench: &'a Bench<'a>,
    files: EditedFiles<'a>,
    catalog: Catalog,
    /// The repository's files.
    paths: Vec<String>,
    result: Drafts,
}

impl<'a> Learner<'a> {
    fn note(&mut self, note: String) {
        self.result.notes.push(note);
    }

    /// Tries what each check's waivers suggest.
    fn draft_from_waivers(&mut self, stats: &Stats) -> Result<()> {
        self.result.notes.extend(stats.notes.iter().cloned());
        for totals in stats.checks.iter().filter(|totals| totals.waived > 0) {
            let Some(check) = find(&self.catalog, &totals.id).filter(|check| check.off.is_none()) else { continue };
            let proposals = waivers::proposals(check, totals, &self.paths);
            if let Some(reason) = waivers::why_none(check, totals).filter(|_| proposals.is_empty()) {
                self.result.refused.push(Refusal { check: totals.id.to_string(), reason });
            }
            for proposal in proposals {
                if let Err(reason) = self.try_edit(&totals.id, &proposal)? {
                    self.result.refused.push(Refusal { check: totals.id.to_string(), reason });
                }
            }
        }
        Ok(())
    }

    /// Keeps a proposed edit of a check if it passes. The inner error says why not.
    fn try_edit(&mut self, id: &CheckId, proposal: &waivers::Proposal<'_>) -> Result<Result<(), String>> {
        let Some(check) = find(&self.catalog, id) else { return Ok(Ok(())) };
        let (mut draft, files) = match proposal.write(check, &self.catalog, &self.files) {
            Ok(written) => written,
            Err(reason) => return Ok(Err(reason)),
        };
        let covered: Vec<_> = self.paths.iter().filter(|path| check.covers(path)).collect();
        Ok(match self.bench.test(&mut draft, &self.catalog, &files)? {
            Ok(after) if find(&after, id).is_some_and(|edited| proposal.holds_for(edited, &covered)) => {
                self.keep(draft, files, after);
                Ok(())
            }
            Ok(_) => Err(format!("it could {}, but its `paths:` have to be edited by hand", draft.summary)),
            Err(reason) => Err(format!("it could {}, but {reason}", draft.summary)),
        })
    }

    /// Asks a model for new checks, and once more about those that are refused.
    fn draft_from_conventions(&mut self, model: &Model, sources: &[Source]) -> Result<()> {
        if sources.is_empty() {
            self.note("There is no AGENTS.md, CONTRIBUTING.md or reviewer's comment to draft checks from.".into());
            return Ok(());
        }
        let redactor = redactor_before_checks(&self.catalog, self.bench.run_context.secrets);
        let paths = self.paths.clone();
        let inquiry = Inquiry { model, sources, paths: &paths, redactor: &redactor };
        let mut refused: Vec<(Proposal, Refusal)> = Vec::new();
        for is_first in [true, false] {
            let proposals = match inquiry.ask(&self.catalog, &refused).map_err(|it| redactor.mask(&it).into_owned()) {
                Ok(proposals) => proposals,
                Err(reason) if is_first && self.result.drafts.is_empty() => {
                    return Err(Problem::new(
                        format!("the model gave no drafts: {reason}"),
                        "run it again, or name another model",
                    ));
                }
                Err(reason) => {
                    self.note(format!("Partial: the model gave no answer. {reason}"));
                    break;
                }
            };
            for proposal in proposals {
                let id = CheckId::short("checks", &proposal.name);
                if self.result.drafts.iter().any(|draft| draft.kind == DraftKind::NewCheck && draft.check == id) {
                    continue;
                }
                refused.retain(|(earlier, _)| earlier.name != proposal.name);
                if let Err(reason) = self.try_new(&inquiry, &proposal)? {
                    let refusal = Refusal { check: text::clip(&proposal.name, 80).into(), reason };
                    refused.push((proposal, refusal));
                }
            }
            if refused.is_empty() {
                break;
            }
        }
        self.result.refused.extend(refused.into_iter().map(|(_, refusal)| refusal));
        Ok(())
    }

    /// Keeps a proposed check if it passes. The inner error says why not.
    fn try_new(&mut self, inquiry: &Inquiry<'_>, proposal: &Proposal) -> Result<Result<(), String>> {
        let write = || {
            let citations = inquiry.citations(proposal)?;
            let advisory = NEW_FILES.iter().find(|(_, tier)| !self.catalog.policy.fail_on.blocks(*tier));
            let (path, _) = advisory.ok_or("every tier blocks here, and a new check has to start as advice")?;
            let files = self.files.with_check(path, &inquiry.redactor.mask(&proposal.section(&citations)?))?;
            let summary = format!("a new check that only advises: {}", inquiry.redactor.clip(&proposal.rule, 300));
            Ok((Draft::new(CheckId::short("checks", &proposal.name), DraftKind::NewCheck, summary, citations), files))
        };
        let (mut draft, files) = match write() {
            Ok(written) => written,
            Err(reason) => return Ok(Err(reason)),
        };
        Ok(self.bench.test(&mut draft, &self.catalog, &files)?.map(|after| self.keep(draft, files, after)))
    }

    /// Adds a draft that has passed.
    fn keep(&mut self, draft: Draft, files: EditedFiles<'a>, catalog: Catalog) {
        (self.files, self.catalog) = (files, catalog);
        self.result.drafts.push(draft);
    }

    /// Replays the drafts together, and makes the patch.
    fn finish(mut self) -> Result<Drafts> {
        if !self.result.drafts.is_empty() {
            let ids: Vec<_> = self.result.drafts.iter().map(|draft| &draft.check).collect();
            let replay = self.bench.replay(&self.bench.load_only(&self.files, &ids)?)?;
            for draft in &mut self.result.drafts {
                draft.replay = replay.check(&draft.check).cloned();
            }
            self.result.commits = replay.commits;
            self.result.notes.extend(replay.notes);
        }
        Ok(Drafts { patch: self.files.patch()?, ..self.result })
    }
}

/// What reviewers with write access have said on merged pull requests, or why that cannot be had.
fn comments(token: Option<String>, place: Whereabouts) -> Result<Vec<Source>, String> {
    let endpoint = place.endpoint(token.ok_or("neither GITHUB_TOKEN nor GH_TOKEN is set")?)?;
    let client = Client::new(&endpoint).map_err(|problem| problem.message)?;
    let comments = review_comments::of_writers(&client).map_err(|error| format!("GitHub said: {}", error.message))?;
    let source = |comment: review_comments::ReviewComment| Source {
        text: format!("In {}, on the line: {}\n\n{}", comment.path, comment.code, comment.body),
        place: comment.address,
        pull: Some(comment.pull),
    };
    Ok(comments.into_iter().map(source).collect())
}
