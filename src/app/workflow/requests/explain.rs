//! `/tiercel explain`: says what a finding means, and lets a model add to that for those who may spend one.

use super::Request;
use crate::agent::{self, Query};
use crate::domain::Result;
use crate::evaluate::redactor_before_checks;
use crate::github::pulls::Role;
use crate::ledger::{Entry, Selection};
use crate::report::explanation::{self, ModelAnswer};
use crate::report::replies::CommandReply;

impl Request<'_> {
    /// The reply about the first open finding that is meant. An `Err` is a refusal.
    pub(super) fn explain(&self, mut selection: Selection, words: &str) -> Result<String, CommandReply> {
        let question = selection.take_checks(words, &self.ledger.known_checks(), true);
        let mut entries = self.entries(&selection)?;
        if selection.is_empty() && entries.is_empty() {
            entries.extend(self.ledger.entries.iter().filter(|entry| entry.is_open()));
            if entries.len() > 1 {
                return Err(CommandReply::WhichToExplain(entries[0].id));
            }
        }
        let entry =
            entries.iter().find(|entry| entry.is_open()).or(entries.first()).ok_or(CommandReply::NothingOpen)?;
        let answer = if self.role < Role::Writer {
            ModelAnswer::NotAllowed
        } else {
            self.ask_model(entry, question).unwrap_or_else(|problem| ModelAnswer::Missing(problem.headline()))
        };
        let others = entries.iter().filter(|other| other.is_open() && other.id != entry.id).count();
        Ok(explanation::render(self.ledger, &self.job.links(), entry, others, &answer, !question.is_empty()))
    }

    /// Asks the model of the finding's tier about the commit that the finding was seen on.
    fn ask_model(&self, entry: &Entry, question: &str) -> Result<ModelAnswer> {
        let fetched = self.fetch(self.ledger.head.parse().unwrap_or(self.conversation.pull.head))?;
        let models = &fetched.settings.models;
        let Some(model) = models.for_tier(entry.tier).or(models.adversarial()) else { return Ok(ModelAnswer::NoModel) };
        let (catalog, change) = fetched.discover()?;
        let check = catalog.checks.iter().find(|check| check.id == entry.check);
        if check.is_some_and(|check| check.settings.redact) {
            return Ok(ModelAnswer::Missing("This check looks for secrets, so no model is shown its findings.".into()));
        }
        if entry.is_gone() || entry.stale {
            return Ok(ModelAnswer::Missing("The latest review has not seen this finding.".into()));
        }
        let rule = self.ledger.rules.get(&entry.check).map(|rule| format!("{}\n\n{}", rule.prose, rule.example));
        let is_covered = |path: &str| check.is_none_or(|check| check.covers(path));
        let query = Query { finding: entry, rule: &rule.unwrap_or_default(), question, is_covered: &is_covered };
        let redactor = redactor_before_checks(&catalog, &self.job.secrets);
        let answer = agent::explain(model, &query, &change, &redactor, &catalog.policy.limits)?;
        Ok(answer.map_or_else(ModelAnswer::Missing, ModelAnswer::Given))
    }
}
