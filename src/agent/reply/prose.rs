//! Reads claims out of the part of a reply that is not JSON.

use super::faults::{alleges_fault, plays_down};
use super::labels::{category_in, severity_in_prose};
use super::location::location_in;
use super::{Claim, Form};
use crate::domain::{Category, Keyword, Severity};
use crate::text::{self, static_regex};

/// A claim for each paragraph or list item that names a location or alleges a fault.
pub(super) fn claims(text: &str) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    let mut heading = String::new();
    for item in items(text) {
        let place = location_in(&item);
        // A heading such as "Security" speaks for the items under it.
        if place.is_none() && is_heading(&item) {
            heading = item;
        } else if place.is_some() || alleges_fault(&item) {
            claims.push(claim(&item, &heading));
        }
    }
    claims
}

/// Reads one item as a claim. Its heading may give the severity and the category.
pub(super) fn claim(item: &str, heading: &str) -> Claim {
    let (path, line) = location_in(item).unwrap_or_default();
    // "It closes a critical hole" labels no fault that is there.
    let own = severity_in_prose(item).filter(|severity| *severity != Severity::High || alleges_fault(item));
    let named = own.into_iter().chain(severity_in_prose(heading)).min();
    let severity = named.or(plays_down(item).then_some(Severity::Medium));
    let category = [item, heading].into_iter().filter_map(category_in).min();
    // A word such as "slow" or "docs" is too little to take a severe fault for one that cannot block.
    let is_named = |category: Category| format!("{item} {heading}").to_lowercase().contains(category.word());
    let category = category.filter(|&it| it <= Category::Correctness || named != Some(Severity::High) || is_named(it));
    Claim {
        path,
        line,
        message: item.into(),
        category: category.map_or("", Category::word).into(),
        severity: severity.map_or("", Severity::word).into(),
        form: Form::Prose,
        ..Claim::default()
    }
}

/// Whether `prose` says no more than `claim` does: it is about the same location or none, and is no more severe.
pub(super) fn explains(prose: &Claim, claim: &Claim) -> bool {
    let is_milder = claim.named_severity().is_some_and(|severity| severity > Severity::High);
    let is_more_severe = (prose.named_severity() == Some(Severity::High) && is_milder)
        || (category_in(&prose.category) == Some(Category::Security)
            && category_in(&claim.category).is_some_and(|category| category > Category::Security));
    (prose.line == 0 || prose.is_near(claim)) && !is_more_severe
}

/// Whether the text has a verdict against the change, such as `CHANGES_NEEDED`.
pub(super) fn rejects(text: &str) -> bool {
    static_regex!(REJECTION, r"CHANGES[_ ](?:NEEDED|REQUESTED)|REQUEST[_ ]CHANGES|REJECTED|(?i:\b(?:not |un)approved)");
    REJECTION.is_match(text)
}

/// Whether the text has the verdict `APPROVED`, and none against the change.
pub(super) fn approves(text: &str) -> bool {
    // The word has to stand by itself: "this cannot be APPROVED" is no approval.
    static_regex!(APPROVAL, r"(?m)(?:^|[.!:]\s)\W*APPROVED\s*(?:$|[^\w\s?])");
    APPROVAL.is_match(text) && !rejects(text)
}

/// Whether an item is a Markdown heading or ends in a colon.
fn is_heading(item: &str) -> bool {
    item.starts_with('#') || item.trim_end_matches('*').ends_with(':')
}

/// Splits text into paragraphs and list items, and again at each line or sentence that names a second location. An item
/// takes in the lines that give its fields, such as "Severity: high".
fn items(text: &str) -> Vec<String> {
    static_regex!(MARKER, r"^(?:[-*] |[0-9]+[.)] )");
    static_regex!(FIELD, r"(?i)^\W*(?:severity|priority|category|file|location|line|description|impact|fix)\W*:");
    let mut items = Vec::new();
    let mut item = String::new();
    let mut has_location = false;
    for line in text.lines() {
        let starts_item = line.trim().is_empty() || line.starts_with('#') || MARKER.is_match(line);
        if (starts_item && !FIELD.is_match(line)) || item.starts_with('#') {
            items.push(text::collapse_whitespace(&std::mem::take(&mut item)));
            has_location = false;
        }
        for sentence in MARKER.replace(line, "").split_inclusive(". ") {
            let names_location = location_in(sentence).is_some();
            if has_location && names_location {
                items.push(text::collapse_whitespace(&std::mem::take(&mut item)));
            }
            has_location |= names_location;
            item.extend([sentence, " "]);
        }
    }
    items.push(text::collapse_whitespace(&item));
    items.retain(|item| !item.is_empty());
    items
}
