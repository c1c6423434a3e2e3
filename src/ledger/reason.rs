//! Tells a real reason for an approval from a stock phrase.

use std::collections::BTreeSet;

/// Reasons that are good enough, shown to someone whose reason was refused.
pub const REASON_EXAMPLES: [&str; 3] = [
    "it conflicts with a non-goal: \"offline use is a stated non-goal of this service\"",
    "it is out of scope and tracked elsewhere: \"the old client goes away in PROJ-482\"",
    "the finding misreads the code, and you say how: \"this host is only reached from the test harness\"",
];

/// Words that give no reason, however many are strung together.
const FILLER: &str = "a about accepted actually agree all am an and any anyway applicable apply are as at bad be because by can cannot \
    cant care design disagree do does doesnt dont done error expected false finding fine fix fixed fixing for good here i ignore \
    ignored ignoring im important in intended intentional irrelevant is isnt issue it its just know later leave lgtm looks matter me \
    merge minor my n na necessary need needed nit nitpick no none nope not now of ok okay on one only optional out please positive \
    problem purpose real really reason relevant scope seems skip so suggestion tbd thanks that thats the this to todo trust \
    unnecessary very way we whatever will wont wontfix works wrong yes";

/// More such words. A reason that is wordy may have them, since it has always been accepted with them.
const MORE_FILLER: &str = "ack acceptable alarm allow allowed approve approved asdf bar big blah bot cause comment correct cool \
    deal designed dismiss dismissed eh foo fp fixme ha harmless hi hello idk incorrect intentionally invalid justified \
    justify k kk legit lol meh nah noise nothing pass pls plz reasons right safe said see ship skipped skipping something \
    stuff sure test testing thank there theres these they things those thx true ty unimportant valid waive waived was were \
    why wip with worry wnf x xx xxx yeah yep you your";

/// Whether a reason says anything: it has a word that is not a stock word.
pub fn is_real_reason(reason: &str) -> bool {
    let words = words(reason);
    let says_something = |word: &&str| word.len() > 1 && !MORE_FILLER.split(' ').any(|stock| stock == *word);
    // "Only in a test" is a reason, and "test" alone is none.
    let is_about_tests =
        words.len() > 1 && words.iter().any(|word| word == "test") && words.iter().any(|word| word != "test");
    is_wordy_reason(reason) || is_about_tests || meaningful(&words).iter().any(says_something)
}

/// Whether a reason has at least three words, two of which are not filler. Every release accepts such a reason.
pub fn is_wordy_reason(reason: &str) -> bool {
    // Chinese, Japanese and Thai put no spaces between words.
    let unspaced = reason.chars().filter(|character| character.is_alphabetic() && *character >= '\u{0E00}');
    let words = words(reason);
    unspaced.count() >= 8 || (words.len() >= 3 && meaningful(&words).len() >= 2)
}

/// The words of a reason, in lower case and without apostrophes.
fn words(reason: &str) -> Vec<String> {
    let lower = reason.to_lowercase().replace(['\'', '’'], "");
    lower
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

/// The different words that are neither filler nor a single letter.
fn meaningful(words: &[String]) -> BTreeSet<&str> {
    let is_filler = |word: &str| FILLER.split(' ').any(|filler| filler == word);
    words
        .iter()
        .map(String::as_str)
        .filter(|word| (word.len() > 1 || word.parse::<u8>().is_ok()) && !is_filler(word))
        .collect()
}
