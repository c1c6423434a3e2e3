//! The dialogue about one passage: the question, lookups, one more try, and a second opinion on what would block.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reply::{Claim, Reply};
use super::{Context, Request, claim, prompt};
use crate::checks::Check;
use crate::evaluate::{Attempt, Passage, Sighting, lookup};
use crate::model::{Failure, Model, Question};
use crate::text;

const TRY_AGAIN: &str = "\n# Your last reply could not be used\n\nIt was not the JSON that was asked for, or its checks, paths or \
    quotes are not in the part to review. Reply again, and copy each quote from an added or removed line.\n";

/// Text to add to a question. Line numbers are left out of the cache's key, so that a shift asks nothing again.
#[derive(Clone, Default)]
struct Addition {
    shown: String,
    keyed: String,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    reply: String,
    /// Where the passage started then. The reply's line numbers move with it.
    first_line: u32,
}

pub(super) struct Inquiry<'a, 'run> {
    pub context: &'a Context<'run>,
    pub request: &'a Request<'a>,
    pub passage: &'a Passage,
}

impl Inquiry<'_, '_> {
    /// One attempt for each of the request's checks. A passage that is too long for the model is halved.
    pub fn run(&self, model: &Model) -> Vec<Attempt> {
        let failure = match self.conduct(model) {
            Ok(attempts) => return attempts,
            Err(failure) => failure,
        };
        let Some(halves) = self.passage.halves().filter(|_| matches!(failure, Failure::TooLong(_))) else {
            return self.checks().iter().map(|_| Attempt::gap(failure.clone().reason())).collect();
        };
        let mut attempts: Vec<_> = self.checks().iter().map(|_| Attempt::default()).collect();
        for passage in &halves {
            attempts.iter_mut().zip(Inquiry { passage, ..*self }.run(model)).for_each(|(all, more)| all.absorb(more));
        }
        attempts
    }

    /// The first question, unless its answer is in the cache.
    pub fn unanswered(&self, model: Option<&Model>) -> Option<Question<'_>> {
        let first = Addition::default();
        model
            .and_then(|model| self.recall(model, &first))
            .is_none()
            .then(|| self.question(&first, self.lookup_rounds() > 0))
    }

    fn conduct(&self, model: &Model) -> Result<Vec<Attempt>, Failure> {
        let mut gathered = Addition::default();
        let reply = self.converse(model, &mut gathered, true)?;
        let mut attempts: Vec<_> = self.checks().iter().map(|check| self.weigh(&reply, check)).collect();

        let would_block = |check: &Check| self.context.policy.fail_on.blocks(check.tier);
        let contested: Vec<_> = self
            .checks()
            .iter()
            .zip(&mut attempts)
            .filter(|(check, attempt)| would_block(check) && !attempt.sightings.is_empty())
            .collect();
        if contested.is_empty() {
            return Ok(attempts);
        }
        let is_contested =
            |claim: &&Claim| contested.iter().any(|(check, _)| claim.is_about(check)) && self.sighting(claim).is_some();
        gathered.add_second_opinion(&reply.findings.iter().filter(is_contested).collect::<Vec<_>>());
        let second = self.converse(model, &mut gathered, false).map_err(Failure::reason);
        for (check, attempt) in contested {
            let opinion = second.as_ref().map_or_else(Attempt::gap, |reply| self.weigh(reply, check));
            let before = attempt.sightings.len();
            attempt
                .sightings
                .retain(|sighting| opinion.sightings.iter().any(|standing| claim::is_same(sighting, standing)));
            let (lost, path) = (text::count(before - attempt.sightings.len(), "finding"), &self.passage.text.path);
            match opinion.gaps.first() {
                _ if attempt.sightings.len() == before => {}
                Some(reason) => {
                    attempt.gaps.push(format!("No second opinion could be had on {lost} in `{path}`. {reason}"))
                }
                None => attempt.warnings.push(format!("{}: a second opinion refuted {lost} in `{path}`", check.id)),
            }
        }
        Ok(attempts)
    }

    /// Asks until a reply wants no more lookups. Their results stay in `gathered`, and so in the cache's key.
    fn converse(&self, model: &Model, gathered: &mut Addition, is_first: bool) -> Result<Reply, Failure> {
        for _ in 0..self.lookup_rounds() {
            let reply = self.reply(model, gathered, true, is_first)?;
            if reply.lookups.is_empty() {
                return Ok(reply);
            }
            let known = gathered.keyed.len();
            for lookup in reply.lookups.iter().take(lookup::AT_ONCE) {
                gathered.add_once(&self.context.library.answer(lookup).map_err(Failure::Question)?);
            }
            if gathered.keyed.len() == known {
                break;
            }
        }
        if self.lookup_rounds() > 0 {
            gathered.add_once(lookup::NO_MORE);
        }
        self.reply(model, gathered, false, is_first)
    }

    /// A reply that cannot be used is asked for once more. Only a usable one is cached.
    fn reply(&self, model: &Model, addition: &Addition, may_look_up: bool, is_first: bool) -> Result<Reply, Failure> {
        if let Some(reply) = self.recall(model, addition) {
            return Ok(reply);
        }
        let mut question = self.question(addition, may_look_up);
        let mut is_last_try = false;
        loop {
            let text = model.ask(&question, &self.context.policy.limits)?;
            let reply = Reply::parse(&text).and_then(|reply| reply.settled_unless(may_look_up));
            if let Some(reply) =
                reply.as_ref().ok().filter(|reply| is_first && !is_last_try && reply.lookups.is_empty())
            {
                self.context.observer.first_reply(
                    &reply.findings.iter().map(|claim| (claim.line, claim.quote.as_str())).collect::<Vec<_>>(),
                );
            }
            if reply.as_ref().is_ok_and(|reply| self.is_usable(reply)) {
                let cached = json!(Cached { reply: text, first_line: self.passage.first_line() }).to_string();
                self.with_key(addition, |key| model.remember(key, &cached));
                return reply.map_err(Failure::Question);
            }
            if std::mem::replace(&mut is_last_try, true) {
                return reply.map_err(Failure::Question);
            }
            question.content.push_str(TRY_AGAIN);
        }
    }

    fn recall(&self, model: &Model, addition: &Addition) -> Option<Reply> {
        let cached: Cached = serde_json::from_str(&self.with_key(addition, |key| model.recall(key))?).ok()?;
        let mut reply = Reply::parse(&cached.reply).ok()?;
        for claim in &mut reply.findings {
            claim.line = claim.line.saturating_add(self.passage.first_line()).saturating_sub(cached.first_line);
        }
        Some(reply)
    }

    fn with_key<T>(&self, addition: &Addition, act: impl FnOnce(&[&str]) -> T) -> T {
        let part = prompt::part_to_review(self.request.file, &self.passage.render(false));
        act(&[prompt::instructions(self.lookup_rounds() > 0), &self.request.preamble, &part, &addition.keyed])
    }

    fn question(&self, addition: &Addition, may_look_up: bool) -> Question<'_> {
        Question {
            instructions: prompt::instructions(self.lookup_rounds() > 0),
            preamble: &self.request.preamble,
            content: prompt::part_to_review(self.request.file, &self.passage.render(true)) + &addition.shown,
            reply_schema: prompt::reply_schema(self.checks(), may_look_up),
        }
    }

    fn is_usable(&self, reply: &Reply) -> bool {
        let is_all_invented =
            |check: &&Check| matches!(self.proven(reply, check), (proven, dropped) if proven.is_empty() && dropped > 0);
        !reply.lookups.is_empty() || !self.checks().iter().any(is_all_invented)
    }

    /// The check's findings that are in the change, and how many are not.
    fn proven(&self, reply: &Reply, check: &Check) -> (Vec<Sighting>, usize) {
        // A finding under a name that was not asked for might have been meant for any of the checks.
        let is_stray = |claim: &Claim| !self.checks().iter().any(|check| claim.is_about(check));
        let (mut proven, mut dropped) = (Vec::<Sighting>::new(), 0);
        for claim in reply.findings.iter().filter(|claim| claim.is_about(check) || is_stray(claim)) {
            match self.sighting(claim).filter(|_| !is_stray(claim)) {
                None => dropped += 1,
                Some(sighting) if proven.iter().any(|known| claim::is_same(known, &sighting)) => {}
                Some(sighting) => proven.push(sighting),
            }
        }
        (proven, dropped)
    }

    fn weigh(&self, reply: &Reply, check: &Check) -> Attempt {
        let (path, (sightings, dropped)) = (&self.passage.text.path, self.proven(reply, check));
        let mut attempt = Attempt { sightings, ..Attempt::default() };
        if dropped > 0 {
            let dropped = text::count(dropped, "model finding");
            attempt.warnings.push(format!(
                "{}: dropped {dropped} on `{path}` whose check, path or quote is not in the change",
                check.id
            ));
            if attempt.sightings.is_empty() {
                attempt
                    .gaps
                    .push(format!("The model reported on `{path}`, but nothing that it quoted is in the change."));
            }
        }
        if let Some(undecided) = reply.undecided.iter().find(|undecided| check.answers_to(undecided.check.trim())) {
            attempt
                .gaps
                .push(format!("The model could not decide: {}", text::clip(&text::squeeze(&undecided.reason), 300)));
        }
        attempt
    }

    fn sighting(&self, claim: &Claim) -> Option<Sighting> {
        claim::sighting(claim, self.passage)
    }

    fn lookup_rounds(&self) -> usize {
        self.context.policy.limits.lookup_rounds
    }

    fn checks(&self) -> &[&Check] {
        &self.request.checks
    }
}

impl Addition {
    fn add_once(&mut self, text: &str) {
        if !self.keyed.contains(text) {
            self.shown.push_str(text);
            self.keyed.push_str(text);
        }
    }

    fn add_second_opinion(&mut self, claims: &[&Claim]) {
        for (target, numbered) in [(&mut self.shown, true), (&mut self.keyed, false)] {
            let describe = |claim: &&Claim| {
                let line = if numbered { claim.line } else { 0 };
                json!({ "check": claim.check, "path": claim.path, "line": line, "quote": claim.quote, "message": claim.message }).to_string()
            };
            let listed = claims.iter().map(describe).collect::<Vec<_>>().join("\n");
            target.push_str(&format!("\n{}\n{}\n", prompt::SECOND_OPINION, text::fenced("data", &listed)));
        }
    }
}
