//! Puts the change before the reviewer: an agent gets a throwaway copy, and a plain model the diff and lookups.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::reply::{self, Review};
use super::{Context, prompt};
use crate::change::{Content, Generated, TempCheckout};
use crate::domain::{Problem, Resumable, Scope, Transcript};
use crate::evaluate::{DiffChunk, Research, describe_file};
use crate::model::reply::{Claim, Reader, Reply, refuted_schema};
use crate::model::{Errand, Failure, Model, Question, structured};
use crate::text;

/// Bytes of diff in one request.
const PART_SIZE: usize = 100_000;
const DEFUSED: &str = ".under-review";
/// What an agent would obey or run by itself, in lower case.
const AGENT_FILES: [&str; 8] =
    ["agents.md", "agents.override.md", "claude.md", "claude.local.md", ".claude", ".codex", ".agents", ".mcp.json"];

pub(super) struct Interview<'a, 'run> {
    pub context: &'a Context<'run>,
    pub model: &'a Model,
    pub preamble: String,
    pub transcript: &'a mut Transcript,
}

impl Interview<'_, '_> {
    /// `conversation` is the one to go on with, and afterwards the one that the next round may.
    /// A request that fails costs only its own part of the change.
    pub fn conduct(&mut self, conversation: &mut Option<Resumable>) -> Review {
        let earlier = conversation.take().filter(|earlier| earlier.model == self.model.name && is_plain(earlier));
        // An agent runs the change's code, which a fork's may not where there is a token that can write.
        if self.model.is_agent() && self.context.source_context.may_run_code {
            return self.explore(earlier.as_ref(), conversation).unwrap_or_else(Review::failed);
        }
        let passages = match self.passages() {
            Ok(passages) => passages,
            Err(failure) => return Review::failed(failure),
        };
        let mut review = Review::default();
        for part in parts(passages) {
            review.absorb(self.read(&part));
        }
        review
    }

    fn explore(&mut self, earlier: Option<&Resumable>, next: &mut Option<Resumable>) -> Result<Review, Failure> {
        let Context { change, source_context, policy, .. } = self.context;
        let folder = TempCheckout::folder(earlier.map(|earlier| earlier.folder.as_str())).map_err(failure)?;
        let replica = TempCheckout::of(change, folder, defused).map_err(failure)?;
        let folder = replica.check_out().map_err(failure)?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let in_repository = |claim: &Claim| {
            let path = claim.path.rsplit(&format!("{name}/")).next().unwrap_or_default().replace(DEFUSED, "");
            Claim { path, ..claim.clone() }
        };

        let mut conversation = earlier.map(|earlier| earlier.id.clone());
        let objection = |claim: &Claim, _: &[Claim]| objection(self.context, &in_repository(claim));
        let reader = Reader { earlier: &Reply::default(), may_look_up: false, objection: &objection };
        let reply = reader.ask(|complaint, may_refute| {
            let mut fields = Vec::from(prompt::fields());
            fields.extend(may_refute.then(|| ("refuted", refuted_schema())));
            let question = &Question {
                instructions: prompt::INSTRUCTIONS,
                preamble: &self.preamble,
                content: [prompt::WORKTREE, complaint].concat(),
                reply_schema: structured::object(&fields.iter().map(|(name, it)| (*name, it)).collect::<Vec<_>>()),
            };
            let resume = conversation.take();
            let errand = Errand { question, folder, variables: source_context.variables, resume: resume.as_deref() };
            let (text, id) = self.model.explore(errand, &policy.limits, self.transcript)?;
            conversation = id.filter(|id| is_plain_word(id));
            Ok(text)
        });
        self.transcript.files = replica.written().unwrap_or_default();
        let mut reply = reply?;
        self.transcript.reply = reply.texts().collect::<Vec<_>>().join("\n");
        reply.claims = reply.claims.iter().map(in_repository).collect();

        let review = Review::of(reply, &self.context.brief.history.findings);
        let id = conversation.filter(|_| review.failure.is_none());
        *next = id.map(|id| Resumable { model: self.model.name.clone(), id, folder: name }).filter(is_plain);
        Ok(review)
    }

    /// Each with the line that names its file.
    fn passages(&self) -> Result<Vec<(String, DiffChunk)>, Failure> {
        let Context { change, policy, redactor, .. } = self.context;
        let mut generated = Generated::at_base_of(change);
        let mut passages = Vec::new();
        for file in &change.files {
            let file = &generated.as_written(Cow::Borrowed(file)).map_err(failure)?;
            match change.changed_text(file, policy.limits.source_file).map_err(failure)? {
                _ if generated.covers(file).map_err(failure)? => {}
                Content::NotText => {}
                Content::Unread(reason) => return Err(Failure::Question(reason)),
                Content::Text(text) => {
                    let split = DiffChunk::split(Arc::new(text), Scope::Added, redactor);
                    passages.extend(split.into_iter().map(|passage| (describe_file(file), passage)));
                }
            }
        }
        Ok(passages)
    }

    /// A part that is too long for the model is halved.
    fn read(&mut self, part: &[(String, DiffChunk)]) -> Review {
        let Context { library, policy, .. } = self.context;
        let diffs: Vec<_> = part.iter().map(|(name, passage)| format!("{name}\n{}", passage.render(true))).collect();
        let content = format!(
            "# Files in the change\n\n{}\n\n# The diff\n\nEach row has a line number, then `+`, `-` or a space, then the line. \
             Files that are not here are reviewed apart.\n\n{}\n",
            text::fenced("data", &library.changed_files()),
            text::fenced("data", &diffs.join("\n\n")),
        );
        let fields = prompt::fields();
        let fields = &fields.each_ref().map(|(name, schema)| (*name, schema));
        let research = Research {
            library,
            model: self.model,
            limits: &policy.limits,
            instructions: prompt::INSTRUCTIONS,
            fields,
            standing: &[],
            redactor: self.context.redactor,
            objection: &|claim, _| objection(self.context, claim),
        };
        let is_verdict = |reply: &Reply| reply::shortfall(reply).is_none();
        let too_long = match research.ask(&self.preamble, content, self.transcript, is_verdict) {
            Err(failure @ Failure::TooLong(_)) => failure,
            Err(failure) => return Review::failed(failure),
            Ok(reply) => return Review::of(reply, &self.context.brief.history.findings),
        };

        let halves = match part {
            [] => None,
            [(name, passage)] => passage.halves().map(|halves| Vec::from(halves.map(|half| (name.clone(), half)))),
            _ => Some(part.to_vec()),
        };
        let Some(halves) = halves else { return Review::failed(too_long) };
        let (first, second) = halves.split_at(halves.len() / 2);
        let mut review = self.read(first);
        review.absorb(self.read(second));
        review
    }
}

/// A claim that would block gets one more chance to cite something real.
fn objection(context: &Context<'_>, claim: &Claim) -> Option<String> {
    reply::is_grave(claim).then(|| context.sources.cite(claim).ok()?.doubt)?
}

/// There is always one, so that a change of nothing but binary files is still shown by its names.
fn parts(passages: Vec<(String, DiffChunk)>) -> Vec<Vec<(String, DiffChunk)>> {
    let (mut parts, mut size) = (vec![Vec::new()], 0);
    for passage in passages {
        let length = passage.1.render(true).len();
        if size > 0 && size + length > PART_SIZE {
            parts.push(Vec::new());
            size = 0;
        }
        size += length;
        if let Some(part) = parts.last_mut() {
            part.push(passage);
        }
    }
    parts
}

/// Renamed, not removed: they are part of the change, and a hook can hold a bug.
fn defused(path: &Path) -> PathBuf {
    let defuse = |name: &std::ffi::OsStr| {
        let is_obeyed = AGENT_FILES.contains(&name.to_string_lossy().to_lowercase().as_str());
        OsString::from_iter([name, if is_obeyed { DEFUSED } else { "" }.as_ref()])
    };
    path.iter().map(defuse).collect()
}

/// These come back from a stored ledger, and go into a command line and a path.
fn is_plain(conversation: &Resumable) -> bool {
    is_plain_word(&conversation.id) && is_plain_word(&conversation.folder)
}

fn is_plain_word(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
}

fn failure(problem: Problem) -> Failure {
    Failure::Question(format!("{problem}."))
}
