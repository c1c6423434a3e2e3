//! Recognises the words that introduce examples, such as "Bad:", "✅" and `// Good`.

use crate::text::static_regex;

/// Which kind of example follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExampleLabel {
    Correct,
    Incorrect,
}

/// The label that a heading or a line starts with, if any.
pub(super) fn label_in(text: &str) -> Option<ExampleLabel> {
    static_regex!(
        LABEL,
        r"(?ix) ^ \s* (?: (?<cross>[❌✗✘🚫👎]) | [✅✓✔👍]
            | (?: (?<wrong>incorrect|bad|wrong|invalid|don['’]?t|do\ not|avoid) | correct|good|right|valid|do|prefer(?:red)? )
              (?:\ (?:examples?|code|usage|this))? (?:\ [0-9]+)? \s* (?: $ | [:(—–✅❌] | -\s ) )"
    );
    let found = LABEL.captures(text)?;
    let is_incorrect = found.name("cross").or(found.name("wrong")).is_some();
    Some(if is_incorrect { ExampleLabel::Incorrect } else { ExampleLabel::Correct })
}

/// Whether a paragraph's last sentence introduces what is not wanted, as "Instead of:" does.
pub(super) fn warns_of_next(text: &str) -> bool {
    static_regex!(
        WARNING,
        r"(?ix) \b (?: not|never|don['’]t|avoid|instead\ of|rather\ than|wrong|bad|before|replaces? ) \b
            (?: [^.]*: | (?:\ like)?\ this\.? ) \s* $"
    );
    WARNING.is_match(text)
}

/// The label in a line of code that is only a comment, such as `// Bad`.
pub(super) fn label_in_comment(line: &str) -> Option<ExampleLabel> {
    let words = ["//", "#", "--", "/*", "<!--"].iter().find_map(|mark| line.trim().strip_prefix(mark))?;
    label_in(words.trim_end_matches("-->").trim_end_matches("*/").trim())
}
