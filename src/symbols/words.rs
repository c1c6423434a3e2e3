//! Finds names in text as whole words, without parsing it.

use memchr::memmem;

/// Whether a character can be part of an identifier.
pub(super) fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The identifiers and other words of a text, in order.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_part(character)).filter(|word| !word.is_empty())
}

/// The offsets at which `word` stands as a whole word.
pub fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let is_whole = move |offset: &usize| {
        !text[..*offset].ends_with(is_word_part) && !text[offset + word.len()..].starts_with(is_word_part)
    };
    // An empty word is found between the bytes of a character too.
    memmem::find_iter(text.as_bytes(), word).filter(|offset| text.is_char_boundary(*offset)).filter(is_whole)
}

/// Whether `word` stands in the text as a whole word.
pub fn mentions(text: &str, word: &str) -> bool {
    occurrences(text, word).next().is_some()
}

/// Whether a name is in snake or camel case, and so unlikely to be a plain word, or to be shared by chance.
pub fn is_distinctive(name: &str) -> bool {
    name.trim_matches('_').contains('_')
        || name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}
