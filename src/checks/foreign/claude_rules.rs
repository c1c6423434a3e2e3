//! `.claude/rules/**/*.md`.

use super::markdown_rule::MarkdownRule;
use super::{Depth, Format, translate_glob, without_helpers};

/// Each file is one judgment check, for the `paths` in its front matter.
pub(super) const FORMAT: Format = Format {
    name: "claude-rules",
    by_default: false,
    at_any_depth: true,
    find: |folder| folder.files(".claude/rules", &[".md"], Depth::Recursive).map(without_helpers),
    parse: |file, warnings| {
        let rule = MarkdownRule::read(file)?;
        let key = if rule.list("paths").is_empty() && !rule.list("globs").is_empty() { "globs" } else { "paths" };
        if key == "globs" {
            let problem = file.source.problem(
                rule.line_of(key),
                key,
                "`globs` is read as `paths` here, but Claude Code ignores it",
                "rename it",
            );
            warnings.push(problem.to_string());
        }
        Ok(vec![rule.check(None, rule.globs(key, translate_glob)?)])
    },
};
