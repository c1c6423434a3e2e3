//! The styles of text at a terminal. `{BOLD}` in a format string starts one, and `{BOLD:#}` ends it.

use anstyle::{AnsiColor, Style};

/// For headings.
pub(super) const BOLD: Style = Style::new().bold();
/// For labels and for what matters least.
pub(super) const DIM: Style = Style::new().dimmed();
/// For blockers and errors.
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
/// For warnings.
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
/// For what has passed.
pub(super) const GREEN: Style = AnsiColor::Green.on_default().bold();
