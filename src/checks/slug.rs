//! The name that a heading gives its check.

/// A title in lower case, with its words joined by `-`: "Don't log secrets" becomes `dont-log-secrets`.
pub(super) fn slug(title: &str) -> String {
    let lower = title.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}
