//! Words the findings of a command check, and gives each its identity.

mod diagnostic;
mod failure;

use super::checkout::Checkout;
use super::failure::Failure;
use crate::change::Change;
use crate::checks::Check;
use crate::redact::Redactor;
use crate::text;

/// Makes one check's findings: of diagnostics in `diagnostic.rs`, and of whole commands in `failure.rs`.
pub(super) struct FindingBuilder<'a> {
    pub check: &'a Check,
    pub change: &'a Change<'a>,
    pub checkout: &'a Checkout<'a>,
    pub redactor: &'a Redactor,
    /// The commit under review. Empty where there is none.
    pub head: String,
}

impl FindingBuilder<'_> {
    /// How a message names the command that failed: by its text, or by its line if it has several.
    pub fn command_name(&self, failure: &Failure) -> String {
        let command = &failure.command;
        if command.text.contains('\n') {
            format!("the command on line {}", command.line)
        } else {
            text::code(&self.redactor.clip(&command.text, 100))
        }
    }
}
