//! The command that a failure belongs to.

/// A command that failed, and where it stands.
#[derive(Clone)]
pub struct FailedCommand {
    pub text: String,
    /// In the check file.
    pub line: usize,
    /// The pipeline that it is a stage of, and the function that it calls.
    pub context: String,
    /// Names it among the check's commands, on the head and on the base alike.
    pub key: String,
    /// 0 where only a report says that it failed.
    pub status: i32,
    /// Where it ran, from the root: empty, or ending in `/`.
    pub folder: String,
}
