//! Looks words up in short lists, which are written as one string with spaces between.

/// Whether `word` is in a list with spaces between.
pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Whether any word of `words` is in `list`.
pub(super) fn has_word(words: &str, list: &str) -> bool {
    words.split(|sign: char| !sign.is_alphanumeric() && sign != '\'').any(|word| is_among(list, word))
}
