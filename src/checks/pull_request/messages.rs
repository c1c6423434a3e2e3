//! Says whose fault an error in the rules is: the pull request's or the base branch's.

use crate::domain::Problem;

/// Rewords an error that the pull request would bring into the rules.
pub(super) fn broken_by_the_change(problem: Problem) -> Problem {
    Problem {
        message: format!("after this change is merged, the rules will not load: {}", problem.message),
        help: format!(
            "{} Mend it in this change; if that line is not on your branch, merge the base branch in first",
            sentence(&problem.help)
        ),
        ..problem
    }
}

/// Rewords an error that the base branch has already.
pub(super) fn broken_on_the_base(problem: Problem) -> Problem {
    let help = format!(
        "{} This is broken on the base branch; a pull request that repairs it can pass",
        sentence(&problem.help)
    );
    Problem { help, ..problem }
}

/// Tells the reader that the review used the pull request's repair of `error`.
pub(super) fn repair_notice(error: &Problem) -> String {
    format!(
        "The base branch's rules are broken ({}), so for that part this review used the pull request's repair of it.",
        error.headline()
    )
}

/// `words` with a full stop, unless they are a question.
fn sentence(words: &str) -> String {
    if words.ends_with('?') { words.into() } else { format!("{words}.") }
}
