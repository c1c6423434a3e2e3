//! The script or makefile that a command hands its work to.

use super::checkout::Checkout;
use crate::shell;

/// The programs that take a script, or the name of one, as an argument.
const INTERPRETERS: [&str; 12] =
    [".", "source", "eval", "sh", "bash", "dash", "zsh", "python", "python3", "node", "ruby", "perl"];

/// The text of the script, here-document or makefile that a command in `folder` runs. `None` where it runs no code of
/// the repository's.
pub(super) fn invoked_script(checkout: &Checkout<'_>, folder: &str, command: &str) -> Option<String> {
    let read = |name: &str| checkout.read(&format!("{folder}{name}"));
    let program = shell::program_of(command);
    if let Some((first, here_document)) = command.split_once('\n')
        && first.contains("<<")
        && program.ends_with("sh")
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
        let is_launcher = matches!(program, "gradlew" | "mvnw");
        return if first.contains('/') && !is_launcher { read(first) } else { None };
    }
    let is_inline =
        program == "eval" || words.clone().next().is_some_and(|flag| flag.starts_with('-') && flag.ends_with('c'));
    let argument = words.find(|word| !word.starts_with('-'))?;
    if is_inline { Some(argument.clone()) } else { read(argument) }
}
