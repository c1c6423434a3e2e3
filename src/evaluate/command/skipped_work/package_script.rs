//! What a script of `package.json` leaves undone after a failure.

use serde_json::Value;

use super::{ONE_BY_ONE, SkippedWorkFinder};
use crate::shell::{commands_in, program_of};
use crate::text;
use crate::tool_output::EarlyExitHint;

/// One entry under `scripts`.
struct PackageScript {
    name: String,
    text: String,
}

impl SkippedWorkFinder<'_> {
    /// A later script that the package manager never echoed. Where it echoes none, the scripts are judged as a chain.
    pub(super) fn in_package_script(&self) -> Option<String> {
        let scripts = self.package_scripts()?;
        let echoes_scripts = self.failure.hints.iter().any(|(hint, _)| matches!(hint, EarlyExitHint::Script(_)));
        if !echoes_scripts {
            let texts: Vec<_> = scripts.iter().map(|script| script.text.as_str()).collect();
            return self.in_chain(&texts.join(" && "));
        }
        let skipped = scripts
            .iter()
            .skip(1)
            .find(|script| !commands_in(&script.text).is_empty() && !self.printed(&script.text))?;
        Some(format!("did not get to the script {}; {ONE_BY_ONE}", text::code(&skipped.name)))
    }

    /// The script that the command names, between its `pre` and `post` scripts, as far as they exist.
    fn package_scripts(&self) -> Option<Vec<PackageScript>> {
        let program = program_of(self.command());
        if !matches!(program, "npm" | "pnpm" | "yarn" | "bun") {
            return None;
        }
        let package: Value = serde_json::from_str(&self.read("package.json")).ok()?;
        let mut words = self.command().split_whitespace().skip_while(|word| !word.ends_with(program)).skip(1);
        let name = words.find(|word| package["scripts"][word].is_string())?;
        let with_prefix = |prefix| {
            let name = format!("{prefix}{name}");
            Some(PackageScript { text: package["scripts"][&name].as_str()?.to_owned(), name })
        };
        Some(["pre", "", "post"].into_iter().filter_map(with_prefix).collect())
    }
}
