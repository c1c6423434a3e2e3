//! `tiercel init`.

use super::{Environment, print};
use crate::app::init::{self, Initialised};
use crate::domain::{Result, Verdict};
use crate::init::PLACEHOLDER;

#[derive(clap::Args)]
pub struct Arguments {
    /// Where the Action is hosted, for the workflows
    #[arg(long, value_name = "OWNER/NAME@REF", default_value = PLACEHOLDER, value_parser = action)]
    action: String,
    /// Also add a /review skill for coding agents
    #[arg(long)]
    skill: bool,
}

fn action(text: &str) -> Result<String, &'static str> {
    crate::text::constant!(ACTION, r"^[\w.-]+/[\w.-]+(?:@[\w./-]+)?$");
    ACTION.is_match(text).then(|| text.into()).ok_or("write it like `your-org/tiercel@v1`")
}

pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let Initialised { files, tools, on_offer } = init::run(&environment.repo()?, &arguments.action, arguments.skill)?;
    let mut text: String =
        files.iter().map(|(path, is_new)| format!("{} {path}\n", if *is_new { "wrote" } else { "kept " })).collect();
    text += &match tools.is_empty() {
        true => {
            "\nNo linter or test runner was found. Write checks of your own in .claude/checks/team.gate.md.\n".into()
        }
        false => format!("\nFound: {}.\n", tools.join(", ")),
    };
    if !on_offer.is_empty() {
        let names: Vec<_> = on_offer.iter().map(|format| format.name).collect();
        text += &format!(
            "\nThere are other tools' rules here. See them with `tiercel list --import {}`.\nTo review by them, start CLAUDE.md with:\n\n---\ntiercel:\n  import: [{}]\n---\n",
            names.join(","),
            names.join(", ")
        );
    }
    let host = if arguments.action == PLACEHOLDER {
        "In the workflows, put the account that hosts Tiercel for OWNER. Then commit"
    } else {
        "Commit"
    };
    text += &format!(
        "\nNext:\n1. Try it: tiercel review\n2. {host} these files, and merge them.\n\
         3. Make the gate required: Settings > Rules > Rulesets > Require status checks to pass > add `tiercel/gate`.\n"
    );
    print(&text).map(|()| Verdict::Pass)
}
