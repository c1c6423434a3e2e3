//! The script of `package.json` that a command runs.

use serde_json::Value;

use crate::evaluate::command::checkout::Checkout;
use crate::shell::program_of;

pub(super) struct PackageScript {
    /// The `pre` script, the script itself and the `post` script, as far as they exist, each with its name.
    pub stages: Vec<(String, String)>,
}

impl PackageScript {
    pub fn of(checkout: &Checkout<'_>, folder: &str, command: &str) -> Option<Self> {
        let program =
            Some(program_of(command)).filter(|program| matches!(*program, "npm" | "pnpm" | "yarn" | "bun"))?;
        let package: Value = serde_json::from_str(&checkout.read(&format!("{folder}package.json"))?).ok()?;
        let mut words = command.split_whitespace().skip_while(|word| !word.ends_with(program)).skip(1);
        let name = words.find(|word| package["scripts"][word].is_string())?;
        let stage = |prefix| {
            let name = format!("{prefix}{name}");
            Some((name.clone(), package["scripts"][name].as_str()?.to_owned()))
        };
        Some(Self { stages: ["pre", "", "post"].into_iter().filter_map(stage).collect() })
    }
}
