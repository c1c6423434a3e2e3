//! The dialogue about one passage: the question, lookups, one more try, and a second opinion on what would block.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::claim::{self, Misfit, Verifier};
use super::earlier::Earlier;
use super::prompt::{self, Extras};
use super::second_opinion::{self, Contested, Ruling};
use super::{Context, Request};
use crate::checks::Check;
use crate::domain::Status;
use crate::evaluate::lookup::{self, ToolCall};
use crate::evaluate::{CheckOutput, DiffChunk, RawFinding};
use crate::model::reply::{self, Claim, RETRY, Reader, Reply, Sameness};
use crate::model::{Failure, Model, Question};
use crate::text;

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

#[derive(Clone, Copy)]
enum Pass<'a> {
    First,
    SecondOpinion(&'a [Contested<'a>]),
}

pub(super) struct Inquiry<'a, 'run> {
    pub context: &'a Context<'run>,
    pub request: &'a Request<'a>,
    pub passage: &'a DiffChunk,
}

impl Inquiry<'_, '_> {
    /// One attempt for each of the request's checks. A passage that is too long for the model is halved.
    pub fn run(&self, model: &Model) -> Vec<CheckOutput> {
        let failure = match self.conduct(model) {
            Ok(attempts) => return attempts,
            Err(failure) => failure,
        };
        let Some(halves) = self.passage.halves().filter(|_| matches!(failure, Failure::TooLong(_))) else {
            return self.checks().iter().map(|_| CheckOutput::gap(failure.clone().reason())).collect();
        };
        let mut attempts: Vec<_> = self.checks().iter().map(|_| CheckOutput::default()).collect();
        for passage in &halves {
            attempts.iter_mut().zip(Inquiry { passage, ..*self }.run(model)).for_each(|(all, more)| all.absorb(more));
        }
        attempts
    }

    /// The first question, unless its answer is in the cache.
    pub fn unanswered(&self, model: Option<&Model>) -> Option<Question<'_>> {
        let first = Addition::default();
        let extras = Extras { lookups: self.lookup_rounds() > 0, ..Extras::default() };
        model.and_then(|model| self.recall(model, &first)).is_none().then(|| self.question(&first.shown, extras))
    }

    fn conduct(&self, model: &Model) -> Result<Vec<CheckOutput>, Failure> {
        let mut gathered = Addition::default();
        let mut reply = self.converse(model, &mut gathered, Pass::First)?;
        let mut attempts: Vec<_> = (0..self.checks().len()).map(|check| self.shortfall(&reply, check)).collect();

        let found_again =
            self.request.blockers.iter().filter_map(|it| Some((it, it.claim(self.checks(), self.passage)?)));
        let (open, justified): (Vec<_>, Vec<_>) = found_again.partition(|(it, _)| it.finding.status == Status::Open);
        self.verifier().spread(&mut reply.claims, justified.iter().map(|(_, claim)| claim));
        let mut contested = Vec::new();
        for claim in &reply.claims {
            match self.verifier().verify(claim, &reply.claims) {
                Ok((check, raw_finding)) if self.would_block(check) => {
                    let raw_finding =
                        self.as_justified(claim, &reply.claims, check, &raw_finding, &justified).unwrap_or(raw_finding);
                    contested.push(Contested { check, claim, raw_finding, has_blocked: false })
                }
                Ok((check, raw_finding)) => claim::merge(&mut attempts[check].raw_findings, raw_finding),
                Err(_) => {}
            }
        }
        // A verdict that draws on other files may have been mended in one of them.
        let has_blocked = gathered.keyed.is_empty() && !prompt::lists_files(&self.request.preamble);
        for (_, claim) in &open {
            let verified = self.verifier().verify(claim, &[]).ok().filter(|(check, _)| self.would_block(*check));
            let Some((check, raw_finding)) = verified else { continue };
            let repeats_it = |known: &&mut Contested<'_>| {
                known.check == check
                    && claim::overlap(&known.raw_finding, &raw_finding)
                    && reply::compare(&claim.message, &known.claim.message, &claim.quote, false) != Sameness::Different
            };
            match contested.iter_mut().find(repeats_it) {
                Some(repeated) => repeated.has_blocked = has_blocked,
                None => contested.push(Contested { check, claim, raw_finding, has_blocked }),
            }
        }
        if !contested.is_empty() {
            self.contest(model, gathered, contested, &mut attempts);
        }
        Ok(attempts)
    }

    /// A claim that repeats a justified finding stands on that finding's lines, however much of the code it quotes.
    fn as_justified(
        &self,
        claim: &Claim,
        all: &[Claim],
        check: usize,
        raw_finding: &RawFinding,
        justified: &[(&Earlier<'_>, Claim)],
    ) -> Option<RawFinding> {
        let verifier = self.verifier();
        let lines = verifier.quoted_lines(claim)?;
        justified.iter().filter(|(earlier, _)| earlier.takes_in(claim, &lines)).find_map(|(_, then)| {
            let (its_check, there) =
                verifier.verify(&Claim { message: claim.message.clone(), ..then.clone() }, &[]).ok()?;
            // Beside a claim on the finding's own lines, one on the next line is another.
            let is_repeated =
                || all.iter().filter_map(|it| verifier.raw_finding(it)).any(|it| claim::overlap(&there, &it));
            let is_there = claim::overlap(&there, raw_finding)
                || (claim::are_head_and_body(&there, raw_finding) && !is_repeated());
            (its_check == check && is_there).then_some(there)
        })
    }

    /// Adds to `attempts` each finding that a second opinion does not refute.
    fn contest(
        &self,
        model: &Model,
        mut gathered: Addition,
        contested: Vec<Contested<'_>>,
        attempts: &mut [CheckOutput],
    ) {
        gathered.shown.push_str(&second_opinion::request(&contested, true));
        gathered.keyed.push_str(&second_opinion::request(&contested, false));
        let (rulings, trouble) = match self.converse(model, &mut gathered, Pass::SecondOpinion(&contested)) {
            Ok(reply) => (second_opinion::rulings(&contested, &reply, &self.verifier()), String::new()),
            Err(failure) => (contested.iter().map(|_| Ruling::Unanswered).collect(), failure.reason()),
        };
        let path = &self.passage.text.path;
        for (Contested { check, claim, raw_finding, .. }, ruling) in contested.into_iter().zip(rulings) {
            let (attempt, check) = (&mut attempts[check], self.checks()[check]);
            match ruling {
                Ruling::Confirmed => claim::merge(&mut attempt.raw_findings, raw_finding),
                Ruling::Unanswered => {
                    claim::merge(&mut attempt.raw_findings, raw_finding);
                    let warning = format!("a finding in `{path}` stands without a clear second opinion. {trouble}");
                    attempt.warnings.push(format!("{}: {}", check.id, warning.trim_end()));
                }
                Ruling::Refuted(reason) => {
                    let words = format!(": {} {}", claim.gist(), text::clip(&text::squeeze(&reason), 200));
                    let words = if check.settings.redact { "" } else { words.trim_end() };
                    attempt
                        .warnings
                        .push(format!("{}: a second opinion refuted 1 finding in `{path}`{words}", check.id));
                }
            }
        }
    }

    /// Asks until a reply wants no more lookups. Their results stay in `gathered`, and so in the cache's key.
    fn converse(&self, model: &Model, gathered: &mut Addition, pass: Pass<'_>) -> Result<Reply, Failure> {
        let mut reply = Reply::default();
        for _ in 0..self.lookup_rounds() {
            reply = self.reply(model, gathered, &reply, true, pass)?;
            if !reply.wants_lookups() {
                return Ok(reply);
            }
            let known = gathered.keyed.len();
            for lookup in ToolCall::all_in(reply.text()).iter().take(lookup::AT_ONCE) {
                gathered.add_once(&self.context.library.answer(lookup).map_err(Failure::Question)?);
            }
            if gathered.keyed.len() == known {
                break;
            }
        }
        if self.lookup_rounds() > 0 {
            gathered.add_once(lookup::NO_MORE);
        }
        let last = self.reply(model, gathered, &reply, false, pass)?;
        if last.wants_lookups() { Err(Failure::Question(format!("{} {RETRY}", lookup::NO_VERDICT))) } else { Ok(last) }
    }

    /// Only a clear reply is cached, so that a re-run asks again after any other.
    fn reply(
        &self,
        model: &Model,
        gathered: &Addition,
        earlier: &Reply,
        may_look_up: bool,
        pass: Pass<'_>,
    ) -> Result<Reply, Failure> {
        let objection = |claim: &Claim, all: &[Claim]| match pass {
            Pass::First => self.objection(claim, all).map(|misfit| misfit.reason().to_owned()),
            Pass::SecondOpinion(contested) => second_opinion::meant_by(claim, contested, &self.verifier())
                .is_empty()
                .then(|| "it is none of the findings that you were given".to_owned()),
        };
        let reader = Reader { earlier, may_look_up, objection: &objection };
        let mut addition = gathered.clone();
        addition.add_once(&reply::reminder(&earlier.claims));
        let shift = |cached: &Cached| i64::from(self.passage.first_line()) - i64::from(cached.first_line);
        let recalled = self.recall(model, &addition).map(|cached| reader.recall(&cached.reply, shift(&cached)));
        if let Some(reply) = recalled.filter(|reply| reader.is_clear(reply)) {
            return Ok(reply);
        }

        let is_first = matches!(pass, Pass::First);
        let reply = reader.ask(|complaint, may_refute| {
            let extras = Extras { lookups: may_look_up, refutations: may_refute || !is_first, ids: !is_first };
            let question = self.question(&[&addition.shown, complaint].concat(), extras);
            let text = model.ask(&question, &self.context.policy.limits)?;
            if is_first && complaint.is_empty() {
                self.observe(&reader.recall(&text, 0));
            }
            Ok(text)
        })?;
        if reader.is_clear(&reply) {
            let cached = json!(Cached { reply: reply.record.clone(), first_line: self.passage.first_line() });
            self.with_key(&addition, |key| model.remember(key, &cached.to_string()));
        }
        Ok(reply)
    }

    fn observe(&self, reply: &Reply) {
        if reply.flaw.is_none() && !reply.wants_lookups() {
            let claims: Vec<_> = reply.claims.iter().map(|claim| (claim.line, claim.quote.as_str())).collect();
            self.context.observer.first_reply(&claims);
        }
    }

    fn recall(&self, model: &Model, addition: &Addition) -> Option<Cached> {
        serde_json::from_str(&self.with_key(addition, |key| model.recall(key))?).ok()
    }

    fn with_key<T>(&self, addition: &Addition, act: impl FnOnce(&[&str]) -> T) -> T {
        let part = prompt::part_to_review(self.request.file, &self.passage.render(false));
        act(&[prompt::instructions(self.lookup_rounds() > 0), &self.request.preamble, &part, &addition.keyed])
    }

    fn question(&self, addition: &str, extras: Extras) -> Question<'_> {
        Question {
            instructions: prompt::instructions(self.lookup_rounds() > 0),
            preamble: &self.request.preamble,
            content: prompt::part_to_review(self.request.file, &self.passage.render(true)) + addition,
            reply_schema: prompt::reply_schema(self.checks(), extras),
        }
    }

    /// Why a claim keeps its reply from being a verdict. One that is plainly about other lines does so only while the
    /// model has nothing else to say of its check.
    fn objection(&self, claim: &Claim, all: &[Claim]) -> Option<Misfit> {
        let verifier = self.verifier();
        let misfit = verifier.verify(claim, all).err()?;
        let check = verifier.check_named(&claim.check);
        let is_finding = |other| verifier.verify(other, all).is_ok_and(|(found, _)| check.is_none_or(|it| it == found));
        (misfit.is_unclear() || !(claim.is_carried || all.iter().any(is_finding))).then_some(misfit)
    }

    /// What the reply leaves open about one check, and what has been dropped from it.
    fn shortfall(&self, reply: &Reply, check: usize) -> CheckOutput {
        let (verifier, path) = (self.verifier(), &self.passage.text.path);
        let Check { id, settings, .. } = self.checks()[check];
        // What is under a name that was not asked for might have been meant for any of the checks.
        let may_be_meant = |name: &str| verifier.check_named(name).is_none_or(|named| named == check);
        let (mut dropped, mut is_unclear, mut has_finding) = (Vec::new(), false, false);
        for claim in reply.claims.iter().filter(|claim| may_be_meant(&claim.check)) {
            match verifier.verify(claim, &reply.claims) {
                Ok(_) => has_finding = true,
                Err(misfit) => {
                    let gist = if settings.redact { "one".into() } else { claim.gist() };
                    dropped.push(format!("{gist}, as {}", misfit.reason()));
                    is_unclear |= self.objection(claim, &reply.claims).is_some();
                }
            }
        }

        let mut attempt = CheckOutput::default();
        let notes = reply.notes.iter().filter(|_| self.checks().iter().all(|check| !check.settings.redact));
        attempt.warnings.extend(notes.map(|note| format!("on `{path}`, {note}")));
        if !dropped.is_empty() {
            let count = text::count(dropped.len(), "model finding");
            attempt.warnings.push(format!("{id}: dropped {count} on `{path}`: {}", dropped.join("; ")));
        }
        attempt.gaps.extend(reply.flaw.map(|flaw| flaw.reason()));
        if reply.flaw.is_none() && is_unclear && (self.would_block(check) || !has_finding) {
            attempt.gaps.push(format!("The model reported on `{path}` what cannot be found in the change. {RETRY}"));
        }
        let undecided = reply.all("undecided");
        if let Some(entry) = undecided.iter().find(|entry| may_be_meant(entry["check"].as_str().unwrap_or_default())) {
            let reason = text::squeeze(entry["reason"].as_str().or(entry.as_str()).unwrap_or_default());
            attempt.gaps.push(format!(
                "The model could not decide: {} Reword the check so that reading settles it, or override.",
                text::clip(&reason, 200)
            ));
        }
        attempt
    }

    fn verifier(&self) -> Verifier<'_> {
        let Context { redactor, change, .. } = self.context;
        Verifier { passage: self.passage, checks: self.checks(), redactor, change }
    }

    fn would_block(&self, check: usize) -> bool {
        self.context.policy.fail_on.blocks(self.checks()[check].tier)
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
}
