//! Reviews one chunk of a diff: asks the model, checks its claims, and gets a second opinion on those that would block.

use super::previous::PreviousFinding;
use super::requests::ChunkRequest;
use super::second_opinion::{self, Candidate, Opinion};
use super::verifier::{Rejection, Verifier};
use super::{Runner, overlap, prompt};
use crate::agent::context::Section;
use crate::agent::reply::{Claim, ClaimProblem, Reply, Sameness, compare};
use crate::agent::{self, CacheRule, Conversation, DiffChunk, Question, Session};
use crate::checks::Check;
use crate::domain::Status;
use crate::evaluate::{CheckOutput, RawFinding};
use crate::model::{Failure, RETRY, Schema};
use crate::text;

/// The review of one chunk against the checks of its request.
pub(super) struct ChunkReview<'a> {
    runner: &'a Runner<'a>,
    request: &'a ChunkRequest<'a>,
    /// The request's chunk, or a part of it.
    chunk: &'a DiffChunk,
    /// The code outside the chunk that is shown with it.
    related: Option<&'a Section>,
    checks: &'a [&'a Check],
    verifier: Verifier<'a>,
}

/// A blocker of the last review whose code is still in this file, and the claim that says the same.
type Recurring<'a> = (&'a PreviousFinding<'a>, Claim);

impl<'a> ChunkReview<'a> {
    pub fn new(
        runner: &'a Runner<'a>,
        request: &'a ChunkRequest<'a>,
        chunk: &'a DiffChunk,
        related: Option<&'a Section>,
    ) -> Self {
        let checks = &request.checks;
        let verifier = Verifier { chunk, checks, citations: &runner.citations };
        Self { runner, request, chunk, related, checks, verifier }
    }

    /// The input tokens of the first request. `None` if its reply is in the cache.
    pub fn estimate_tokens(&self) -> Option<usize> {
        let question = self.question(prompt::reply_schema(self.checks), &|_, _| None);
        agent::estimate_tokens(
            self.request.model.as_ref().ok().copied(),
            &question,
            &self.conversation(),
            &self.runner.policy.limits,
        )
    }

    /// Returns one output for each of the request's checks.
    pub fn run(&self, session: &mut Session<'_>) -> Result<Vec<CheckOutput>, Failure> {
        let mut conversation = self.conversation();
        let mut reply = self.first_opinion(session, &mut conversation)?;
        let mut outputs: Vec<_> = (0..self.checks.len()).map(|check| self.gaps_and_warnings(&reply, check)).collect();

        let recurring = self.request.blockers.iter().filter_map(|it| Some((it, it.as_claim(self.checks, self.chunk)?)));
        let (open, justified): (Vec<_>, Vec<_>) = recurring.partition(|(it, _)| it.finding.status == Status::Open);
        self.verifier.resolve_ambiguous_lines(&mut reply.claims, justified.iter().map(|(_, claim)| claim));

        let mut candidates = Vec::new();
        for claim in &reply.claims {
            let Ok((check, raw_finding)) = self.verifier.verify(claim, &reply.claims) else { continue };
            if self.would_block(check) {
                let justified = self.on_justified_lines(claim, &reply.claims, check, &raw_finding, &justified);
                let raw_finding = justified.unwrap_or(raw_finding);
                candidates.push(Candidate { check, claim, raw_finding, has_blocked: false });
            } else {
                overlap::add_finding(&mut outputs[check].raw_findings, raw_finding);
            }
        }
        self.add_open_blockers(&open, &conversation, &mut candidates);
        if !candidates.is_empty() {
            self.second_opinion(session, conversation, candidates, &mut outputs);
        }
        Ok(outputs)
    }

    /// Asks the model for its findings.
    fn first_opinion(&self, session: &mut Session<'_>, conversation: &mut Conversation) -> Result<Reply, Failure> {
        let problem = |claim: &Claim, all: &[Claim]| {
            let rejection = self.problem_with(claim, all)?;
            let remedy = if rejection.is_about_other_lines() { "; quote the changed line that causes it" } else { "" };
            Some(format!("{}{remedy}", rejection.reason()))
        };
        let observe = |reply: &Reply| {
            if reply.flaw.is_none() && !reply.wants_lookups() {
                let claims: Vec<_> = reply.claims.iter().map(|claim| (claim.line, claim.quote.as_str())).collect();
                self.runner.observer.first_reply(&claims);
            }
        };
        let question = self.question(prompt::reply_schema(self.checks), &problem);
        session.ask(&Question { on_first_reply: Some(&observe), ..question }, conversation)
    }

    /// Adds each open blocker of the last review to `candidates`, or marks the candidate that repeats it.
    fn add_open_blockers<'c>(
        &self,
        open: &'c [Recurring<'_>],
        conversation: &Conversation,
        candidates: &mut Vec<Candidate<'c>>,
    ) {
        // A verdict that draws on other files may have been fixed in one of them.
        let has_blocked = !conversation.has_used_tools() && !self.request.preamble.lists_files;
        for (_, claim) in open {
            let Ok((check, raw_finding)) = self.verifier.verify(claim, &[]) else { continue };
            if !self.would_block(check) {
                continue;
            }
            let repeats_it = |known: &&mut Candidate<'_>| {
                known.check == check
                    && overlap::share_a_line(&known.raw_finding, &raw_finding)
                    && compare(&claim.message, &known.claim.message, &claim.quote) != Sameness::Different
            };
            match candidates.iter_mut().find(repeats_it) {
                Some(repeated) => repeated.has_blocked = has_blocked,
                None => candidates.push(Candidate { check, claim, raw_finding, has_blocked }),
            }
        }
    }

    /// If a claim repeats a justified finding, its finding on that one's lines, however much of the code it quotes.
    fn on_justified_lines(
        &self,
        claim: &Claim,
        all: &[Claim],
        check: usize,
        raw_finding: &RawFinding,
        justified: &[Recurring<'_>],
    ) -> Option<RawFinding> {
        let verifier = &self.verifier;
        let lines = verifier.quoted_lines(claim)?;
        justified.iter().filter(|(previous, _)| previous.covers(claim, &lines)).find_map(|(_, previous)| {
            let moved = Claim { message: claim.message.clone(), ..previous.clone() };
            let (its_check, there) = verifier.verify(&moved, &[]).ok()?;
            // Beside a claim on the finding's own lines, one on the next line is another.
            let is_repeated =
                || all.iter().filter_map(|it| verifier.raw_finding(it)).any(|it| overlap::share_a_line(&there, &it));
            let is_there = overlap::share_a_line(&there, raw_finding)
                || (overlap::are_head_and_body(&there, raw_finding) && !is_repeated());
            (its_check == check && is_there).then_some(there)
        })
    }

    /// Asks the model to refute the candidates, and adds each that it does not refute to `outputs`.
    fn second_opinion(
        &self,
        session: &mut Session<'_>,
        mut conversation: Conversation,
        candidates: Vec<Candidate<'_>>,
        outputs: &mut [CheckOutput],
    ) {
        let redactor = self.runner.redactor;
        conversation.push_numbered(|numbering| redactor.mask(&second_opinion::request(&candidates, numbering)).into());
        let problem = |claim: &Claim, _: &[Claim]| {
            let is_new = second_opinion::repeated_by(claim, &candidates, &self.verifier).is_empty();
            is_new.then(|| "it is none of the findings that you were given".to_owned())
        };
        // A blocker that is left open is asked about again, or a fix in another file could never clear it.
        let settles_all = |reply: &Reply| {
            let opinions = second_opinion::opinions(&candidates, reply, &self.verifier);
            !opinions.iter().any(|opinion| matches!(opinion, Opinion::Unanswered))
        };
        let question = self.question(prompt::second_opinion_schema(self.checks), &problem);
        let question = Question { cache_rule: CacheRule::Verdict(&settles_all), ..question };
        let (opinions, failure) = match session.ask(&question, &mut conversation) {
            Ok(reply) => (second_opinion::opinions(&candidates, &reply, &self.verifier), String::new()),
            Err(failure) => (candidates.iter().map(|_| Opinion::Unanswered).collect(), failure.reason()),
        };
        let path = &self.chunk.text.path;
        for (Candidate { check, claim, raw_finding, .. }, opinion) in candidates.into_iter().zip(opinions) {
            let output = &mut outputs[check];
            let Check { id, settings, .. } = self.checks[check];
            match opinion {
                Opinion::Confirmed => overlap::add_finding(&mut output.raw_findings, raw_finding),
                Opinion::Unanswered => {
                    overlap::add_finding(&mut output.raw_findings, raw_finding);
                    let warning = format!("a finding in `{path}` stands without a clear second opinion. {failure}");
                    output.warnings.push(format!("{id}: {}", warning.trim_end()));
                }
                Opinion::Refuted(reason) => {
                    let words =
                        format!(": {} {}", claim.short_message(), text::clip(&text::collapse_whitespace(&reason), 200));
                    let words = if settings.redact { "" } else { words.trim_end() };
                    output.warnings.push(format!("{id}: a second opinion refuted 1 finding in `{path}`{words}"));
                }
            }
        }
    }

    /// Why a claim keeps its reply from being a verdict. One that is plainly about other lines does so only while the
    /// model has nothing else to say of its check.
    fn problem_with(&self, claim: &Claim, all: &[Claim]) -> Option<Rejection> {
        let verifier = &self.verifier;
        let rejection = verifier.verify(claim, all).err()?;
        let check = verifier.check_named(&claim.check);
        let is_finding = |other| verifier.verify(other, all).is_ok_and(|(found, _)| check.is_none_or(|it| it == found));
        let is_harmless = rejection.is_about_other_lines() && (claim.is_inherited || all.iter().any(is_finding));
        (!is_harmless).then_some(rejection)
    }

    /// What the reply leaves open about one check, and what has been dropped from it.
    fn gaps_and_warnings(&self, reply: &Reply, check: usize) -> CheckOutput {
        let path = &self.chunk.text.path;
        let Check { id, settings, .. } = self.checks[check];
        // What is under a name that was not asked for might have been meant for any of the checks.
        let may_be_meant = |name: &str| self.verifier.check_named(name).is_none_or(|named| named == check);
        let mut dropped = Vec::new();
        let mut is_unclear = false;
        let mut has_finding = false;
        for claim in reply.claims.iter().filter(|claim| may_be_meant(&claim.check)) {
            match self.verifier.verify(claim, &reply.claims) {
                Ok(_) => has_finding = true,
                Err(rejection) => {
                    let message = if settings.redact { "one".into() } else { claim.short_message() };
                    dropped.push(format!("{message}, as {}", rejection.reason()));
                    is_unclear |= self.problem_with(claim, &reply.claims).is_some();
                }
            }
        }

        let mut output = CheckOutput::default();
        if self.checks.iter().all(|check| !check.settings.redact) {
            output.warnings.extend(reply.notes.iter().map(|note| format!("on `{path}`, {note}")));
        }
        if !dropped.is_empty() {
            let count = text::count(dropped.len(), "model finding");
            output.warnings.push(format!("{id}: dropped {count} on `{path}`: {}", dropped.join("; ")));
        }
        if let Some(flaw) = reply.flaw {
            output.gaps.push(flaw.reason().into());
        } else if is_unclear && (self.would_block(check) || !has_finding) {
            output
                .gaps
                .push(format!("The model reported on `{path}` what cannot be found in the change. {RETRY}").into());
        }
        let undecided = reply.listed("undecided");
        if let Some(entry) = undecided.iter().find(|entry| may_be_meant(entry["check"].as_str().unwrap_or_default())) {
            let reason = text::collapse_whitespace(entry["reason"].as_str().or(entry.as_str()).unwrap_or_default());
            output.gaps.push(
                format!(
                    "The model could not decide: {} Reword the check so that reading settles it, or override.",
                    text::clip(&reason, 200)
                )
                .into(),
            );
        }
        output
    }

    /// The question about the request's checks.
    fn question<'q>(&'q self, reply_schema: Schema, claim_problem: ClaimProblem<'q>) -> Question<'q> {
        Question::new(prompt::INSTRUCTIONS, &self.request.preamble.text, reply_schema, claim_problem)
    }

    /// A conversation that opens with the chunk.
    fn conversation(&self) -> Conversation {
        let render = |numbering| {
            let related = self.related.map(|section| section.render(numbering)).unwrap_or_default();
            prompt::part_to_review(self.request.file, &self.chunk.render(numbering), &related)
        };
        Conversation::about_code(self.chunk.first_line(), render)
    }

    /// Whether a finding of the check with this index would block.
    fn would_block(&self, check: usize) -> bool {
        self.runner.policy.fail_on.blocks(self.checks[check].tier)
    }
}
