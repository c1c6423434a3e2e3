//! What a source that runs after the written checks may use.

use crate::model::Models;
use crate::process::Variables;
use crate::redact::Redactor;

/// What the adversarial reviewer and the plan critic may use besides the change.
#[derive(Clone, Copy)]
pub struct SourceContext<'a> {
    pub models: &'a Models,
    /// Why no model may be asked, although there is one.
    pub withheld: Option<&'a str>,
    /// It knows the secrets that the written checks came across.
    pub redactor: &'a Redactor,
    /// The environment for any program that is started, without credentials.
    pub variables: &'a Variables,
    /// Whether the change's code may be run, which a fork's may not in a job that can write.
    pub may_run_code: bool,
}
