//! The script or makefile that a command hands its work to.

use super::checkout::Checkout;
use crate::shell;

const INTERPRETERS: [&str; 12] =
    [".", "source", "eval", "sh", "bash", "dash", "zsh", "python", "python3", "node", "ruby", "perl"];

/// `None` where the command runs no file of the repository.
pub(super) fn wrapped_text(checkout: &Checkout<'_>, folder: &str, command: &str) -> Option<String> {
    let read = |name: &str| checkout.read(&format!("{folder}{name}"));
    let program = shell::program_of(command);
    if let Some((_, here_document)) =
        command.split_once('\n').filter(|(first, _)| first.contains("<<") && program.ends_with("sh"))
    {
        return here_document.rsplit_once('\n').map(|(script, _)| script.to_owned());
    }
    let words = shlex::split(command)?;
    let mut words = words.iter().skip_while(|word| !word.ends_with(program));
    let first = words.next()?;
    if program == "make" {
        return ["GNUmakefile", "makefile", "Makefile"].into_iter().find_map(read);
    }
    if !INTERPRETERS.contains(&program) {
        // These only start the build tool.
        return read(first).filter(|_| first.contains('/') && !matches!(program, "gradlew" | "mvnw"));
    }
    let is_inline =
        program == "eval" || words.clone().next().is_some_and(|flag| flag.starts_with('-') && flag.ends_with('c'));
    let argument = words.find(|word| !word.starts_with('-'))?;
    if is_inline { Some(argument.clone()) } else { read(argument) }
}
