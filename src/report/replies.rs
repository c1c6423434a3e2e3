//! Answers to comment commands.

use super::escape::{code, markdown};
use super::wording;
use crate::domain::FindingId;
use crate::ledger::REASON_EXAMPLES;
use crate::text;

/// The reply to `/tiercel help`.
const HELP: &str = "\
| Start a comment with | Who | What it does |
|---|---|---|
| `/tiercel justify F3 REASON` | write access | Waives a finding, a range such as `F1-F9`, or a check's findings. In a thread the ID can be left out. |
| `/tiercel fix [F3]` | write access | Commits the ready fixes to the branch. For a fork it gives the patch. |
| `/tiercel explain [F3] [QUESTION]` | anyone | Explains a finding. For those with write access, a model reads the code too. |
| `/tiercel override SHA REASON` | maintain or admin | Clears the blockers and errors that the commit has now. |
| `/tiercel review` | write access | Reviews the latest commit again, and lets a model read a fork's change. |
| `/tiercel answer [F3] TEXT` | write access | Tells the adversarial reviewer something, for its next round. |
| `/tiercel continue` | write access | Allows more adversarial rounds once they are spent. |
| `/tiercel accept SHA` | write access | Once they are spent, lets the last round's findings stand for that commit. |
| `/tiercel help` | anyone | Shows this table. |

Deleting a command takes it back.";

/// What Tiercel replies to a command: why it is refused, or what it has done.
#[derive(Clone, Debug, PartialEq)]
pub enum CommandReply {
    Help,
    UnknownCommand(String),
    /// A command stands where none counts.
    Misplaced,
    NeedsWriteAccess,
    NeedsMaintainer,
    EditedByAnother,
    /// The reason is missing, or is only a stock phrase.
    EmptyReason,
    NoId,
    UnknownId(FindingId),
    /// A range or a check had no open finding when the command was written.
    NothingOpen,
    /// The reason in a shared thread seems to be about only some of its findings, which are these.
    WhichInThread(Vec<FindingId>),
    /// The reason names this finding of its range or check, and so may mean only it, or all but it.
    SetApart(FindingId),
    /// The reason names this finding, which the command does not.
    OnlyInReason(FindingId),
    /// These words follow `fix`, and name no finding or check.
    UnknownSelection(String),
    /// An `explain` that could mean several findings, of which this is the first.
    WhichToExplain(FindingId),
    /// The latest review is not of the head, or is of a later one than the comment was written for.
    HeadHasMoved,
    Closed,
    /// A request could not be carried out, for this reason.
    Failed(String),
    /// A check is justified, but this many blockers have no entry.
    LedgerFull(usize),
    /// The author has justified a blocker, which `self-justify` forbids here.
    OwnBlocker(FindingId),
    /// The finding has grown since the command was written.
    Outgrown(FindingId),
    /// The base branch has changed since the command was written.
    OtherBase,
    /// An override that does not name this commit, the latest.
    WrongCommit(String),
    /// The same for `accept`.
    WrongCommitToAccept(String),
    NothingToAccept,
    OwnChangeToAccept,
    /// An `answer` command without a text.
    EmptyAnswer,
    /// An `answer` command has been recorded.
    AnswerRecorded,
    Accepted(String),
    Justified(Vec<FindingId>),
    Overridden(String),
    Reviewing,
    /// The decision is kept, but no review of the latest commit is at hand to apply it to.
    AwaitsReview,
}

impl CommandReply {
    /// Whether the command was not carried out.
    pub fn is_refusal(&self) -> bool {
        !matches!(
            self,
            Self::Help
                | Self::AnswerRecorded
                | Self::Accepted(_)
                | Self::Justified(_)
                | Self::LedgerFull(_)
                | Self::OnlyInReason(_)
                | Self::Overridden(_)
                | Self::Reviewing
                | Self::AwaitsReview
        )
    }

    /// The reply, in Markdown.
    pub fn render(&self) -> String {
        let sentence = match self {
            Self::Help => HELP.into(),
            Self::UnknownCommand(word) => format!("there is no command {}.\n\n{HELP}", code(word)),
            Self::Misplaced => "a command counts only in a comment that starts with one, and only at the very start of a line, without backticks. Post it again as a comment of its own.".into(),
            Self::UnknownSelection(words) => format!("{} is no list of findings or checks. Write `/tiercel fix` alone, or as in `/tiercel fix F3 F5-F9`.", code(&text::clip(words, 60))),
            Self::WhichInThread(ids) => format!("this thread has several findings, and the reason seems to be about only some. Put their IDs first, with spaces around them. For all, write `/tiercel justify {} REASON`.", wording::id_ranges(ids.iter().copied())),
            Self::SetApart(id) => format!("the reason names {id}, which the range or check would waive with the rest. List exactly what is meant, as in `F1-F4 F7`, and leave IDs out of the reason."),
            Self::OnlyInReason(id) => format!("{id} stays open, since only the reason names it. To waive several, write `F1 F4 F7` or `F1-F9`."),
            Self::WhichToExplain(id) => format!("name the finding, as in `/tiercel explain {id}`, or ask in its thread."),
            Self::HeadHasMoved => "the branch has moved since the review that this was written for, perhaps by another fix, or that review's summary is gone. Ask again once the review's workflow has run on the latest commit. `/tiercel fix` alone takes every fix at once.".into(),
            Self::Failed(reason) => format!("{}. Re-run this comment's job, or ask again.", markdown(reason.trim_end_matches('.'))),
            Self::Closed => "the pull request is closed.".into(),
            Self::NothingOpen => "there was no such open finding when this was written. The summary lists the IDs.".into(),
            Self::LedgerFull(number) => format!("The ledger is full, so {} no ID and cannot be justified. Fix enough of them, or ask a maintainer for an override.", if *number == 1 { "1 blocker has".into() } else { format!("{number} blockers have") }),
            Self::NeedsWriteAccess => "this takes write access to the repository.".into(),
            Self::NeedsMaintainer => "an override takes the maintain or admin role.".into(),
            Self::EditedByAnother => "someone other than its author edited the comment. Post a new one.".into(),
            Self::EmptyReason => format!("the reason has to say why. For example:\n\n- {}", REASON_EXAMPLES.join("\n- ")),
            Self::NoId => "name the finding, as in `/tiercel justify F3 REASON`, or a range such as `F1-F9`, or a check by its ID. Or reply in the finding's thread.".into(),
            Self::UnknownId(id) => format!("there was no finding {id} when this was first written. The summary lists the IDs. For a later finding, post a new comment."),
            Self::OwnBlocker(id) => format!("{id} blocks the merge, and here someone other than the author has to justify it."),
            Self::Outgrown(id) => format!("{id} has grown or changed since this comment was first written. Post a new one."),
            Self::OtherBase => "the pull request has got another base since this comment was first written. Post a new one.".into(),
            Self::WrongCommit(head) => format!("an override names the latest commit, in full until that has been reviewed:\n\n```\n/tiercel override {head} REASON\n```"),
            Self::WrongCommitToAccept(head) => format!("name the latest commit:\n\n```\n/tiercel accept {head}\n```"),
            Self::NothingToAccept => "the adversarial review is not waiting for a choice.".into(),
            Self::OwnChangeToAccept => "here someone other than the author has to accept it.".into(),
            Self::EmptyAnswer => "write the answer after the command.".into(),
            Self::AnswerRecorded => "The adversarial reviewer reads this in its next round.".into(),
            Self::Accepted(head) => format!("Accepted: the last round's findings stand for {}.", text::short_sha(head)),
            Self::Justified(ids) => format!("Justified: {}.", wording::id_ranges(ids.iter().copied())),
            Self::Overridden(head) => format!("Overridden: {} may merge. A new push is reviewed afresh.", text::short_sha(head)),
            Self::Reviewing => "Reviewing the latest commit.".into(),
            Self::AwaitsReview => "The gate follows when the latest commit's review has finished. If none is running, approve the waiting run, push, or comment `/tiercel review`.".into(),
        };
        if self.is_refusal() { format!("**Not done:** {sentence}") } else { sentence }
    }
}
