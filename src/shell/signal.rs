//! What a running script tells Tiercel about its steps, and the answers that it may get.

/// The answer that lets a script go on after a failure.
pub const CONTINUE: &str = "on\n";

/// The answer that leaves the script to do as it would have.
pub const NO_OVERRIDE: &str = "as is\n";

/// One signal of an instrumented script.
pub struct StepSignal<'a> {
    pub event: Event,
    /// The index of its step.
    pub step: usize,
    pub status: i32,
    /// Whether `-e` is on.
    pub stops_at_failure: bool,
    /// The shell's current folder.
    pub folder: &'a str,
}

/// What has happened to a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    /// It is about to run. The status is that of the command before it.
    Starts,
    /// It has failed, and the script waits for [`CONTINUE`] or [`NO_OVERRIDE`].
    Failed,
    /// It has ended with a status that the shell ignores.
    Ended,
}

impl<'a> StepSignal<'a> {
    /// Reads a signal's text: its event, step, status, the shell's options and its folder.
    pub fn parse(signal: &'a str) -> Option<Self> {
        let mut words = signal.splitn(5, ' ');
        let event = match words.next()? {
            "starts" => Event::Starts,
            "failed" | "exits" => Event::Failed,
            "ended" => Event::Ended,
            _ => return None,
        };
        Some(Self {
            event,
            step: words.next()?.parse().ok()?,
            status: words.next()?.parse().ok()?,
            stops_at_failure: words.next()?.contains('e'),
            folder: words.next()?,
        })
    }
}
