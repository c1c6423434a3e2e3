//! Answers the tool calls of one reply. Each gets its result, or the reason why it has none.

use serde_json::json;

use super::conversation::{CallResult, Conversation};
use super::reply::Reply;
use super::tools::{RepoTools, TOOLS};
use crate::domain::{Result, Transcript};
use crate::model::{MAX_CALLS_PER_TURN, ToolCall};
use crate::text;

/// The bytes of results in one turn: about sixteen times 200 lines of code. A first result may be larger.
const MAX_BYTES_PER_TURN: usize = 160 << 10;
/// The calls beyond the limit that are named one by one. A model that writes more is running wild.
const MAX_NAMED_CALLS: usize = 4 * MAX_CALLS_PER_TURN;
/// What a model is told of a call that cannot be read.
const MALFORMED: &str = "This call is malformed. A tool takes a JSON object with the text `argument`, and `path` only \
    where its description says so.";

/// The results of one turn, in the order of its calls.
pub(super) struct AnsweredCalls {
    pub results: Vec<CallResult>,
    /// Whether any tells the model something new. If none does, it is going round in circles.
    pub has_news: bool,
}

/// Runs the calls of `reply`, within the limits of a turn, and notes each in the transcript.
pub(super) fn answer_calls(
    reply: &Reply,
    tools: &RepoTools<'_>,
    conversation: &Conversation,
    transcript: &mut Transcript,
) -> Result<AnsweredCalls> {
    let mut answered = AnsweredCalls { results: Vec::new(), has_news: false };
    let mut bytes = 0;
    for (index, requested) in reply.tool_calls().into_iter().enumerate() {
        let written = tools.redactor.clip(&requested.written, 300);
        let not_answered =
            |reason: &str| format!("\n# Not answered\n\n{reason}\n\n{}\n", text::fenced("data", &written));
        let call = requested.call.as_ref().filter(|call| !misplaces_its_argument(call));
        let mut text = match call {
            _ if index > MAX_NAMED_CALLS => String::new(),
            _ if index == MAX_NAMED_CALLS => not_answered("Neither this call nor any after it is answered."),
            _ if index >= MAX_CALLS_PER_TURN => {
                not_answered(&format!("Only the first {MAX_CALLS_PER_TURN} calls of a turn are answered."))
            }
            None => not_answered(MALFORMED),
            Some(call) => tools.run(call)?,
        };
        if conversation.has_result(&text) || answered.results.iter().any(|earlier| earlier.text == text) {
            text = if text.is_empty() { text } else { not_answered("You have had the answer to this call already.") };
        } else if index < MAX_CALLS_PER_TURN {
            if bytes > 0 && bytes + text.len() > MAX_BYTES_PER_TURN {
                text = not_answered("The results of this turn have reached their size limit.");
            }
            bytes += text.len();
            answered.has_news = true;
        }
        let (tool, argument) = call.map_or(("", written.as_str()), |call| (&call.tool, &call.argument));
        let event = json!({ "type": "lookup", "tool": tool, "argument": argument, "result": text });
        transcript.events.push_str(&format!("{event}\n"));
        answered.results.push(CallResult { call_id: requested.call_id, written, text });
    }
    Ok(answered)
}

/// Whether a call gives only a `path`, to a tool that takes none.
fn misplaces_its_argument(call: &ToolCall) -> bool {
    let takes_no_path = TOOLS.iter().any(|tool| tool.name == call.tool && !tool.takes_path);
    takes_no_path && call.argument.is_empty() && !call.path.is_empty()
}
