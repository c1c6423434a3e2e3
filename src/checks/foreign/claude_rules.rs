//! `.claude/rules/**/*.md`.

use super::prose::Prose;
use super::{Format, each, from_the_top};

pub(super) const FORMAT: Format = Format {
    name: "claude-rules",
    by_default: false,
    at_any_depth: true,
    find: |folder| folder.files(".claude/rules", &[".md"], true).map(each),
    parse: |file, warnings| {
        let prose = Prose::read(file)?;
        let key = if prose.list("paths").is_empty() && !prose.list("globs").is_empty() { "globs" } else { "paths" };
        if key == "globs" {
            let problem = file.source.problem(
                prose.line_of(key),
                key,
                "`globs` is read as `paths` here, but Claude Code ignores it",
                "rename it",
            );
            warnings.push(problem.to_string());
        }
        Ok(vec![prose.check(None, prose.globs(key, from_the_top)?)])
    },
};
