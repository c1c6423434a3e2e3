//! Lets an agent explore a throwaway copy of the repository.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{Reviewer, citation_problem};
use crate::adversarial::prompt;
use crate::adversarial::review::Review;
use crate::agent::reply::Claim;
use crate::agent::{AgentWorkspace, is_safe_id};
use crate::change::TempCheckout;
use crate::domain::AgentConversation;
use crate::model::Failure;

/// The files and folders that an agent would obey or run by itself, in lower case.
const AGENT_FILES: [&str; 8] =
    ["agents.md", "agents.override.md", "claude.md", "claude.local.md", ".claude", ".codex", ".agents", ".mcp.json"];
/// What is added to their names in the agent's copy.
const DISABLED_SUFFIX: &str = ".under-review";

impl Reviewer<'_> {
    /// Lets an agent explore a copy of the repository. Sets `next` if its conversation can be resumed.
    pub(super) fn review_checkout(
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
pub(super) fn is_safe(conversation: &AgentConversation) -> bool {
    is_safe_id(&conversation.id) && is_safe_id(&conversation.folder)
}
