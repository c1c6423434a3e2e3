//! Step 3: applies people's `/tiercel` commands to a ledger. Every run replays all of them, so that none can be lost.

mod context;
mod justify;
mod processor;

pub use context::CommandResult;
pub use processor::{Applied, CommandProcessor, commands_differ, ledger_with_decisions};
