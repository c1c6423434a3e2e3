//! Shows the change to the reviewer: an agent gets a throwaway copy, and a plain model the diff and tools.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Context;
use super::prompt::{self, Prompt};
use super::review::{self, Review};
use crate::agent::reply::{Claim, Reply};
use crate::agent::{
    AgentWorkspace, CacheRule, Conversation, DiffChunk, Halve, Numbering, Question, Session, changed_files,
    describe_file, is_safe_id, split_on_overflow,
};
use crate::change::{Change, Content, GeneratedFiles, TempCheckout};
use crate::domain::{AgentConversation, Scope, Transcript};
use crate::model::{Failure, Model};
use crate::text;

/// The bytes of diff in one request.
const MAX_DIFF_BYTES: usize = 100_000;
/// The files and folders that an agent would obey or run by itself, in lower case.
const AGENT_FILES: [&str; 8] =
    ["agents.md", "agents.override.md", "claude.md", "claude.local.md", ".claude", ".codex", ".agents", ".mcp.json"];
/// What is added to their names in the agent's copy.
const DISABLED_SUFFIX: &str = ".under-review";

/// Asks the reviewer in one round.
struct Reviewer<'a> {
    context: &'a Context<'a>,
    model: &'a Model,
    prompt: &'a Prompt,
    session: Session<'a>,
}

/// A chunk of the diff, with the line that names its file.
#[derive(Clone)]
struct FileChunk {
    heading: String,
    chunk: DiffChunk,
}

/// Has `model` review the change. `conversation` is the one that an agent may resume, and afterwards the one that the
/// next round may.
pub(super) fn ask(
    context: &Context<'_>,
    model: &Model,
    prompt: &Prompt,
    conversation: &mut Option<AgentConversation>,
) -> (Review, Transcript) {
    let limits = &context.policy.limits;
    let session = Session::new(model, context.tools.clone(), limits);
    let mut reviewer = Reviewer { context, model, prompt, session };
    let previous = conversation.take().filter(|previous| previous.model == model.name && is_safe(previous));
    // An agent runs the change's code, which a fork's may not where there is a token that can write.
    let review = if model.is_agent() && context.source_context.may_run_code {
        reviewer.review_checkout(previous, conversation)
    } else {
        reviewer.review_diff()
    };
    (review.unwrap_or_else(Review::failed), reviewer.session.transcript)
}

impl Reviewer<'_> {
    /// Lets an agent explore a copy of the repository. Sets `next` if its conversation can be resumed.
    fn review_checkout(
        &mut self,
        previous: Option<AgentConversation>,
        next: &mut Option<AgentConversation>,
    ) -> Result<Review, Failure> {
        let context = self.context;
        let folder = TempCheckout::folder(previous.as_ref().map(|previous| previous.folder.as_str()))?;
        let checkout = TempCheckout::of(context.change, folder, disable_agent_files)?;
        let folder = checkout.check_out()?;
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let with_real_path = |claim: &Claim| {
            let path = claim.path.rsplit(&format!("{folder_name}/")).next().unwrap_or_default();
            Claim { path: path.replace(DISABLED_SUFFIX, ""), ..claim.clone() }
        };

        let problem = |claim: &Claim, _: &[Claim]| citation_problem(context, &with_real_path(claim));
        let question = self.prompt.question(&problem);
        let conversation = previous.map(|previous| previous.id);
        let mut workspace = AgentWorkspace { folder, variables: context.source_context.variables, conversation };
        let reply = self.session.ask_agent(&question, prompt::WORKTREE, &mut workspace);
        self.session.transcript.files = checkout.written().unwrap_or_default();
        let mut reply = reply?;
        reply.claims = reply.claims.iter().map(with_real_path).collect();

        let review = Review::of(reply, &context.input.history.findings);
        if let (Some(id), None) = (workspace.conversation, &review.failure) {
            *next = Some(AgentConversation { model: self.model.name.clone(), id, folder: folder_name }).filter(is_safe);
        }
        Ok(review)
    }

    /// Shows a plain model the diff, in as many requests as it takes. One that fails costs only its own part.
    fn review_diff(&mut self) -> Result<Review, Failure> {
        let mut review = Review::default();
        for batch in batches(file_chunks(self.context)?) {
            for part in split_on_overflow(batch, |chunks| self.review_chunks(chunks)) {
                review.append(part.unwrap_or_else(Review::failed));
            }
        }
        Ok(review)
    }

    /// Asks about some chunks of the diff.
    fn review_chunks(&mut self, chunks: &[FileChunk]) -> Result<Review, Failure> {
        let context = self.context;
        let diffs: Vec<_> =
            chunks.iter().map(|it| format!("{}\n{}", it.heading, it.chunk.render(Numbering::Real))).collect();
        let mut conversation = Conversation::new(diff(context.change, &diffs.join("\n\n")));
        let problem = |claim: &Claim, _: &[Claim]| citation_problem(context, claim);
        let is_verdict = |reply: &Reply| review::why_no_verdict(reply).is_none();
        let question = Question { cache_rule: CacheRule::Verdict(&is_verdict), ..self.prompt.question(&problem) };
        let reply = self.session.ask(&question, &mut conversation)?;
        Ok(Review::of(reply, &context.input.history.findings))
    }
}

impl Halve for FileChunk {
    fn halves(&self) -> Option<[Self; 2]> {
        Some(self.chunk.halves()?.map(|chunk| Self { heading: self.heading.clone(), chunk }))
    }
}

/// What a plain model is told of the change: all its files by name, and the `diff` of some.
fn diff(change: &Change<'_>, diff: &str) -> String {
    format!(
        "# Files in the change\n\n{}\n\n# The diff\n\nEach row has a line number, then `+`, `-` or a space, then the line. \
         Files that are not here are reviewed apart.\n\n{}\n",
        text::fenced("data", &changed_files(change)),
        text::fenced("data", diff),
    )
}

/// Why a claim that would block cites nothing real. It then gets one more chance to.
fn citation_problem(context: &Context<'_>, claim: &Claim) -> Option<String> {
    if !review::counts_towards_threshold(claim) {
        return None;
    }
    context.citations.in_repository(claim).ok()?.doubt
}

/// The chunks of every changed text file that is not generated.
fn file_chunks(context: &Context<'_>) -> Result<Vec<FileChunk>, Failure> {
    let Context { change, policy, redactor, .. } = context;
    let mut generated = GeneratedFiles::at_base_of(change);
    let mut chunks = Vec::new();
    for file in &change.files {
        let file = &generated.as_written(Cow::Borrowed(file))?;
        let content = change.changed_text(file, policy.limits.source_file)?;
        if generated.covers(file)? {
            continue;
        }
        match content {
            Content::NotText => {}
            Content::Unread(reason) => return Err(Failure::Request(reason)),
            Content::Text(text) => {
                let split = DiffChunk::split(Arc::new(text), Scope::Added, redactor);
                chunks.extend(split.into_iter().map(|chunk| FileChunk { heading: describe_file(file), chunk }));
            }
        }
    }
    Ok(chunks)
}

/// Packs the chunks into requests. There is always one, so that a change of nothing but binary files is still shown by
/// its names.
fn batches(chunks: Vec<FileChunk>) -> Vec<Vec<FileChunk>> {
    let mut batches = Vec::new();
    let mut batch = Vec::new();
    let mut size = 0;
    for file_chunk in chunks {
        let length = file_chunk.chunk.render(Numbering::Real).len();
        if size > 0 && size + length > MAX_DIFF_BYTES {
            batches.push(std::mem::take(&mut batch));
            size = 0;
        }
        size += length;
        batch.push(file_chunk);
    }
    batches.push(batch);
    batches
}

/// The path in the agent's copy. `AGENT_FILES` are renamed, not removed: they are part of the change, and a hook can
/// hold a bug.
fn disable_agent_files(path: &Path) -> PathBuf {
    let disable = |name: &OsStr| {
        let is_obeyed = AGENT_FILES.contains(&name.to_string_lossy().to_lowercase().as_str());
        OsString::from_iter([name, if is_obeyed { DISABLED_SUFFIX } else { "" }.as_ref()])
    };
    path.iter().map(disable).collect()
}

/// Whether a conversation's names are harmless. They come back from a stored ledger into a command line and a path.
fn is_safe(conversation: &AgentConversation) -> bool {
    is_safe_id(&conversation.id) && is_safe_id(&conversation.folder)
}
