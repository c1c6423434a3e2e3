//! The environment variables that providers are set up from.

use std::time::Duration;

use crate::domain::{Problem, Result};
use crate::process::{self, Variables};

/// The variable that holds a request's time-out, in seconds.
pub(super) const TIMEOUT_VARIABLE: &str = "TIERCEL_MODEL_TIMEOUT";
/// A request's time-out where none is set.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);

/// Where a provider finds its address and key. A provider that is a program inherits all of it.
#[derive(Clone)]
pub(super) struct Settings {
    pub variables: Variables,
}

impl Settings {
    /// The value of a variable, if it is set.
    pub fn get(&self, name: &str) -> Option<String> {
        process::variable(&self.variables, name)
    }

    /// The value of a variable that, if it is set, must be a whole number above zero.
    pub fn number(&self, name: &str) -> Result<Option<u32>> {
        let Some(value) = self.get(name) else { return Ok(None) };
        match value.parse() {
            Ok(number) if number > 0 => Ok(Some(number)),
            _ => Err(Problem::new(format!("{name} is not a whole number above zero"), "set it to one, or unset it")),
        }
    }

    /// How long one request may take.
    pub fn timeout(&self) -> Result<Duration> {
        Ok(self.number(TIMEOUT_VARIABLE)?.map_or(DEFAULT_TIMEOUT, |seconds| Duration::from_secs(seconds.into())))
    }
}
