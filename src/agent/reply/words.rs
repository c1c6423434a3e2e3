//! Splits text into words, and looks them up in word lists.

/// The runs of letters and digits in the text, in lower case.
pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether `word` is in `list`, which has spaces between its words and a `*` after each that is only a prefix.
pub(super) fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.strip_suffix('*').map_or(word == listed, |start| word.starts_with(start)))
}

/// Whether any word of the text is in `list`.
pub(super) fn has_listed_word(text: &str, list: &str) -> bool {
    words(text).any(|word| is_listed(&word, list))
}
