//! The line in which a task runner says that one task among several has failed.

use crate::text::static_regex;
use crate::tool_output::{Incomplete, TaskOutput};

static_regex!(
    /// That line, as pnpm, Turborepo, concurrently and npm print it.
    TASK_FAILED,
    r"^(?:Failed$|ERROR: command finished with error: .* exited \([12]\)$|.* exited with code [12]$|npm (?:error|ERR!) +(?:in )?workspace)"
);

/// Accepts such a line only if its own task has listed a problem. So this runs after every other reader.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.is_named_task() {
        return;
    }
    if output.has_own_diagnostics() {
        output.mark_all_known(&TASK_FAILED);
    } else {
        output.mark_all_incomplete(&TASK_FAILED, Incomplete::UnlistedTask);
    }
}
