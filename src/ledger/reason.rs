//! Tells a real reason for an approval from a stock phrase.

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

/// Whether a reason has at least three words, two of which are not filler.
pub fn is_real_reason(reason: &str) -> bool {
    let lower = reason.to_lowercase().replace(['\'', '’'], "");
    // Chinese, Japanese and Thai put no spaces between words.
    if lower.chars().filter(|character| character.is_alphabetic() && *character >= '\u{0E00}').count() >= 8 {
        return true;
    }
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut meaningful: Vec<_> = words.iter().filter(|word| word.len() > 1 || word.parse::<u8>().is_ok()).collect();
    meaningful.retain(|word| !FILLER.split(' ').any(|filler| filler == **word));
    meaningful.sort();
    meaningful.dedup();
    words.len() >= 3 && meaningful.len() >= 2
}
