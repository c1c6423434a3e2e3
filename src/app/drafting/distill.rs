//! `tiercel distill`: a pattern or a `### When` for a judgment, offered only if examples and history bear it out.

use std::collections::BTreeSet;

use super::bench::{Bench, find};
use crate::checks::{Catalog, Check};
use crate::domain::{CheckId, Kind, Problem, Result};
use crate::drafts::agreement::Judged;
use crate::drafts::distil::{self, Answer, MAX_ATTEMPTS};
use crate::drafts::{Citation, Draft, DraftKind, Drafts, EditedFiles, Refusal, own_file};
use crate::evaluate::redactor_before_checks;
use crate::replay::CheckRecord;
use crate::syntax;
use crate::text::{self, code, count};

/// The tokens that the judgment's replay leaves for each further question.
const TOKENS_FOR_A_QUESTION: usize = 10_000;

/// Asks for a draft until one passes, the model gives up, or the attempts are spent.
pub fn distill(bench: &Bench<'_>, name: &str) -> Result<Drafts> {
    let files = EditedFiles::new(bench.repo.root());
    let catalog = bench.load(&files)?;
    let check = judgment_named(&catalog, name)?;
    let model = bench.run_context.models.for_tier(check.tier);
    let model = model.ok_or_else(|| Problem::new("no model is set", "name one with `--model` or TIERCEL_MODEL"))?;
    if catalog.policy.limits.model_requests < MAX_ATTEMPTS {
        let message = format!("the budget has no room for {MAX_ATTEMPTS} questions and a replay");
        return Err(Problem::new(message, "raise `--max-requests`"));
    }
    let redactor = redactor_before_checks(&catalog, bench.run_context.secrets);
    let mut distiller = Distiller { bench, catalog: &catalog, check, files, judged: None, result: Drafts::default() };
    let mut refused = Vec::new();
    while refused.len() < MAX_ATTEMPTS {
        let answer = distil::ask(model, check, &refused, &redactor, &catalog.policy.limits).map_err(|reason| {
            Problem::new(
                format!("the model gave no answer: {}", redactor.mask(&reason)),
                "run it again, or name another model",
            )
        })?;
        let Some(kind) = answer.kind() else {
            distiller.result.notes.push(format!("This rule needs judgment: {}", redactor.clip(&answer.reason, 400)));
            return Ok(distiller.result);
        };
        let Err(fault) = distiller.try_answer(kind, &answer)? else { return Ok(distiller.result) };
        let what = if kind == DraftKind::When { "a `### When`" } else { "a pattern" };
        let reason = format!("{what}, since {}", redactor.clip(fault.split("\n\n").next().unwrap_or_default(), 600));
        if distiller.result.refused.iter().all(|known| known.reason != reason) {
            distiller.result.refused.push(Refusal { check: check.id.to_string(), reason });
        }
        refused.push((answer, fault));
    }
    distiller.result.notes.push(format!(
        "None of {MAX_ATTEMPTS} answers held. The rule stays a judgment, unless another model does better."
    ));
    Ok(distiller.result)
}

/// The one judgment that has this name, and that a patch can edit.
fn judgment_named<'c>(catalog: &'c Catalog, name: &str) -> Result<&'c Check> {
    let named: Vec<_> = catalog.checks.iter().filter(|check| check.has_name(name) || check.slug == name).collect();
    let ids = || catalog.checks.iter().map(|check| check.id.as_str());
    let check = match named[..] {
        [check] => check,
        [] => {
            return Err(Problem::new(
                format!("{} names no check", code(name)),
                text::suggest(name, ids(), "`tiercel list` shows the IDs"),
            ));
        }
        _ => {
            let ids: Vec<_> = named.iter().map(|check| check.id.as_str()).collect();
            return Err(Problem::new(
                format!("{} names {}", code(name), text::list_some(&ids)),
                "give one of those IDs",
            ));
        }
    };
    if check.kind() != Kind::Judgment {
        let message = format!("`{}` ({}) is no judgment, so it needs no model as it is", check.id, check.source());
        return Err(Problem::new(message, "name a check that is only prose; `tiercel list` shows each one's kind"));
    }
    own_file(check).map_err(|reason| Problem::new(format!("`{}` cannot be edited", check.id), reason))?;
    Ok(check)
}

/// One judgment while it is being distilled.
struct Distiller<'a> {
    bench: &'a Bench<'a>,
    catalog: &'a Catalog,
    check: &'a Check,
    /// As they are on disk.
    files: EditedFiles<'a>,
    /// Its record, once an answer has passed the examples and so is worth the requests.
    judged: Option<CheckRecord>,
    result: Drafts,
}

impl Distiller<'_> {
    /// Takes an answer as the result if it passes. The inner error says what it gets wrong.
    fn try_answer(&mut self, kind: DraftKind, answer: &Answer) -> Result<Result<(), String>> {
        let Self { bench, check, .. } = *self;
        let source = Citation { place: check.source(), quote: text::clip(&check.description, 200).into() };
        let mut draft = Draft::new(check.id.clone(), kind, String::new(), vec![source]);
        let files = match answer.sections().and_then(|added| self.files.with_sections(check, self.catalog, &added)) {
            Ok(files) => files,
            Err(fault) => return Ok(Err(fault)),
        };
        if let Err(fault) = bench.test(&mut draft, self.catalog, &files)? {
            return Ok(Err(fault));
        }
        let record = self.judged.take().map_or_else(|| self.judge_history(), Ok)?;
        let catalog = bench.load_only(&files, &[&check.id])?;
        let edited = find(&catalog, &check.id).unwrap_or(check);
        let judged =
            Judged { replayer: &bench.replayer(&catalog), history: &bench.history, record: self.judged.insert(record) };
        let (agreement, own_record) = match (kind, edited.kind()) {
            (DraftKind::When, _) => (judged.agrees_with_condition(edited)?, judged.record.clone()),
            (_, Kind::Pattern) => {
                let own = record_of(bench, &catalog, &check.id)?;
                (judged.agrees_with_pattern(&own)?, own)
            }
            _ => return Ok(Err("its patterns are not read as such".into())),
        };
        let what = if kind == DraftKind::When {
            "ask the model only where a `### When` matches".into()
        } else {
            format!("a pattern in place of the model, which reads only {}", reach(edited))
        };
        draft.summary = match agreement {
            Ok(agreement) => format!("{what}; {agreement}"),
            Err(fault) => return Ok(Err(fault)),
        };
        draft.replay = Some(own_record);
        self.result.drafts.push(draft);
        self.result.patch = files.patch()?;
        Ok(Ok(()))
    }

    /// Replays the judgment itself, within what the further questions leave of the budget.
    fn judge_history(&mut self) -> Result<CheckRecord> {
        let Self { bench, check, .. } = *self;
        let mut catalog = bench.load_only(&self.files, &[&check.id])?;
        let limits = &mut catalog.policy.limits;
        limits.model_requests = limits.model_requests.saturating_sub(MAX_ATTEMPTS - 1);
        limits.model_tokens -= (TOKENS_FOR_A_QUESTION * (MAX_ATTEMPTS - 1)).min(limits.model_tokens / 4);
        let record = record_of(bench, &catalog, &check.id)?;
        self.result.commits = bench.history.steps.len();
        let commits = count(self.result.commits, "commit");
        if record.evaluated.is_empty() {
            let cause = record.not_evaluated_because.unwrap_or_else(|| "None touches its paths.".into());
            let message = format!(
                "`{}` was judged on none of the last {commits}, so no pattern can be tested. {cause}",
                check.id
            );
            return Err(Problem::new(message, "replay more with `--last N`, or raise the budget"));
        }
        if record.findings == 0 && !check.examples().iter().any(|example| example.is_incorrect) {
            let message = format!(
                "`{}` finds nothing in the last {commits}, so a pattern that matches nothing would agree",
                check.id
            );
            return Err(Problem::new(
                message,
                format!("give it an example under `### Incorrect` at {}", check.source()),
            ));
        }
        if record.findings == 0 && catalog.policy.fail_on.blocks(check.tier) {
            let message = format!(
                "`{}` blocks, and finds nothing in the last {commits}, so nothing shows what a draft would let through",
                check.id
            );
            return Err(Problem::new(
                message,
                "replay back to a breach with `--last N`, or distil a copy that only advises",
            ));
        }
        if record.findings == 0 {
            self.result.notes.push(format!(
                "Untested on real breaches: the judgment found none in these {commits}, so only the check's examples \
                 show what a draft catches. Read it for what it would miss, or replay more with `--last N`."
            ));
        }
        if let Some(cause) = &record.not_evaluated_because {
            self.result.notes.push(format!(
                "Partial: {} of the {commits} could not be judged, so nothing is compared there. {cause}",
                record.commits_not_evaluated
            ));
        }
        if bench.history.is_cut {
            self.result.notes.push("Partial: this clone is shallow; run `git fetch --unshallow`.".into());
        }
        Ok(record)
    }
}

/// What a pattern check reads, which may be less than its judgment was shown.
fn reach(check: &Check) -> String {
    let Some(patterns) = check.patterns().filter(|it| it.expressions.is_empty()) else { return "added code".into() };
    let endings: BTreeSet<_> = patterns.rules.iter().map(|rule| syntax::extension_of(rule.language())).collect();
    format!("added code in {}", Vec::from_iter(endings).join(", "))
}

/// Replays a catalog's one check.
fn record_of(bench: &Bench<'_>, catalog: &Catalog, id: &CheckId) -> Result<CheckRecord> {
    let record = bench.replay(catalog)?.checks.pop();
    record.ok_or_else(|| {
        Problem::new(format!("`{id}` could not be replayed"), "run `tiercel list`, which says why it is off")
    })
}
