//! `tiercel init`.

use super::{Environment, print};
use crate::app::init;
use crate::domain::{Result, Verdict};
use crate::init::PLACEHOLDER;

/// The arguments of `tiercel init`.
#[derive(clap::Args)]
pub struct Arguments {
    /// Where the Action is hosted, for the workflows
    #[arg(long, value_name = "OWNER/NAME@REF", default_value = PLACEHOLDER, value_parser = action)]
    action: String,
    /// Also add a /review skill for coding agents
    #[arg(long)]
    skill: bool,
}

/// Validates the value of `--action`.
fn action(text: &str) -> Result<String, &'static str> {
    crate::text::static_regex!(ACTION, r"^[\w.-]+/[\w.-]+(?:@[\w./-]+)?$");
    ACTION.is_match(text).then(|| text.into()).ok_or("write it like `your-org/tiercel@v1`")
}

/// Sets the repository up, and prints what was done.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let done = init::run(&environment.repo()?, &arguments.action, arguments.skill)?;
    print(&crate::report::init::render(&done)).map(|()| Verdict::Pass)
}
