//! What `tiercel init` has done, and what comes next.

use crate::init::{FileAction, InitOutcome, TEAM_CHECKS, UnignoreMethod, WORKFLOW};

/// The files that were written, the tools that were found and the next steps.
pub fn render(done: &InitOutcome) -> String {
    let InitOutcome { files, unignored, tools, importable_formats, has_placeholder, lacks_native } = done;
    let verb = |done: &FileAction| match done {
        FileAction::Wrote => "wrote",
        FileAction::Kept => "kept ",
        FileAction::AddedTo => "added to",
    };
    let mut text: String = files.iter().map(|(path, done)| format!("{} {path}\n", verb(done))).collect();
    if let Some((_, rule, _)) = unignored.iter().find(|(.., remedy)| *remedy == UnignoreMethod::Gitignore) {
        text += &format!("added to .gitignore, so that git tracks these files in spite of {rule}\n");
    }
    for (path, rule, _) in unignored.iter().filter(|(.., remedy)| *remedy == UnignoreMethod::Index) {
        text += &format!("told git to track {path} in spite of {rule}\n");
    }
    if tools.is_empty() {
        text += &format!("\nNo linter or test runner was found. Write checks of your own in {TEAM_CHECKS}.\n");
    } else {
        text += &format!("\nFound: {}.\n", tools.join(", "));
    }
    if *lacks_native {
        text += &format!(
            "Those need `runtime: native`, which {WORKFLOW} lacks. Delete it, and run `tiercel init` again.\n"
        );
    }
    if !importable_formats.is_empty() {
        let names: Vec<_> = importable_formats.iter().map(|format| format.name).collect();
        text += &format!(
            "\nThere are other tools' rules here. See them with `tiercel list --import {}`.\nTo review by them, start CLAUDE.md with:\n\n---\ntiercel:\n  import: [{}]\n---\n",
            names.join(","),
            names.join(", ")
        );
    }
    let host = if *has_placeholder {
        "In the workflows, put the account that hosts Tiercel for OWNER. Then commit"
    } else {
        "Commit"
    };
    text + &format!(
        "\nNext:\n1. Try every check on every file, old faults and all: tiercel review --all\n2. {host} these files, and merge them.\n\
         3. Make the gate required: Settings > Rules > Rulesets > Require status checks to pass > add `tiercel/gate`.\n"
    )
}
