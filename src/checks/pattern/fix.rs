//! Decides which of a check's patterns the fence under `### Fix` is for.

use super::Patterns;
use super::fence_text::{line_in, text_of};
use super::replacement::Replacement;
use crate::domain::SourceFile;
use crate::markdown::Fence;
use crate::syntax::{self, Language};
use crate::text;

/// Attaches `fix` to each pattern in its language that has the groups or variables that it names.
pub(super) fn attach(patterns: &mut Patterns, file: &SourceFile, fix: &Fence, warnings: &mut Vec<String>) {
    let replacement = text_of(fix);
    let language = syntax::language_named(&fix.language);
    let mut warn = |line, culprit: &str, message: String, help: &str| {
        warnings.push(file.problem(line, culprit, message, help).to_string());
    };
    for expression in patterns.expressions.iter_mut().filter(|expression| !expression.was_trimmed) {
        // Shell commands stand in files of every kind.
        match Replacement::new(replacement, &expression.regex, language.filter(|own| *own != Language::Bash)) {
            Ok(replacement) => expression.fix = Some(replacement),
            Err(unknown) => {
                let shown = text::code(&text::clip(expression.regex.as_str(), 60));
                let message = format!("{shown} has no group for `{unknown}`, so this fix is not used for it");
                warn(
                    line_in(fix, &unknown),
                    &unknown,
                    message,
                    "write `$1` or `${name}` for a group, and `$$` for a dollar sign",
                );
            }
        }
    }
    // A deletion means the same for every pattern.
    if replacement.trim().is_empty() {
        return;
    }

    let was_used = is_used(patterns);
    for rule in &mut patterns.rules {
        if language
            .is_some_and(|language| language != rule.language() && !syntax::are_related(language, rule.language()))
        {
            rule.drop_shared_fix();
        }
    }
    if was_used && !is_used(patterns) {
        let message = format!("this fix is not used, since no pattern is for `{}`", fix.language);
        warn(fix.line, "", message, "open the fence with the pattern's language");
    }
}

/// Whether any pattern uses the check's fix.
fn is_used(patterns: &Patterns) -> bool {
    patterns.expressions.iter().any(|expression| expression.fix.is_some())
        || patterns.rules.iter().any(syntax::Rule::has_shared_fix)
}
