//! The one model session, which judgments, the adversarial reviewer and the plan critic share.
//!
//! A caller writes a `Question` and starts a `Conversation`. `Session::ask` then answers the model's tool calls, asks
//! again after an unclear reply, and uses the cache. `split_on_overflow` halves what does not fit the model, and
//! `citation` checks that what a reply quotes is really there.

mod cache;
pub mod citation;
pub mod context;
mod conversation;
mod diff_chunk;
mod explain;
mod json_question;
mod overflow;
pub mod parallel;
mod question;
pub mod reply;
mod session;
mod tool_turn;
mod tools;

pub use conversation::Conversation;
pub use diff_chunk::{DiffChunk, Numbering, describe_file};
pub use explain::{Query, explain};
pub use json_question::{ask_for_json, data_section};
pub use overflow::{Halve, shed_then_split, split_on_overflow};
pub use question::{CacheRule, Question};
pub use session::{AgentWorkspace, Session, estimate_tokens, is_safe_id};
pub use tools::{RepoTools, changed_files};
