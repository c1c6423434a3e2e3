//! Reads findings out of a reply that is prose.

use super::reply::{Claim, Reply};
use crate::domain::{Category, Keyword, Severity};
use crate::text;

const CATEGORIES: [(Category, &str); 4] = [
    (Category::Security, "security vulnerability vulnerable injection xss csrf ssrf traversal"),
    (Category::Correctness, "correctness bug logic incorrect crash crashes race"),
    (Category::Performance, "performance perf slow quadratic"),
    (Category::Style, "style naming formatting readability maintainability"),
];
const SEVERITIES: [(Severity, &str); 3] = [
    (Severity::High, "high critical severe blocker"),
    (Severity::Medium, "medium moderate"),
    (Severity::Low, "low minor nit info"),
];

// `src/a.rs:12`, or `Makefile:12`; a time of day has no letter.
text::constant!(PLACE, r"([\w./\\@+-]*(?:\.[A-Za-z]\w*|/[\w-]+|file))`?(?::|,? line )([0-9]+)");

pub(super) fn parse(text: &str) -> Result<Reply, String> {
    let wants_changes = text.contains("CHANGES_NEEDED") || text.contains("CHANGES NEEDED");
    // The word has to stand by itself: "this cannot be APPROVED" is no approval.
    text::constant!(APPROVAL, r"(?m)(?:^|[.!:]\s)\W*APPROVED\s*(?:$|[^\w\s?])");
    let approves = APPROVAL.is_match(text) && !wants_changes && !text.to_lowercase().contains("not approved");
    let mut claims = Vec::new();
    let mut heading = String::new();
    for item in items(text) {
        let place = PLACE.captures(&item);
        let category = category_in(&item);
        // A heading such as "Security" speaks for the items under it.
        if place.is_none() && (item.starts_with('#') || item.trim_end_matches('*').ends_with(':')) {
            heading = item;
        } else if place.is_some() || (wants_changes && category.is_some()) {
            claims.push(Claim {
                file: place.as_ref().map(|place| place[1].to_owned()).unwrap_or_default(),
                line: place.as_ref().and_then(|place| place[2].parse().ok()).unwrap_or(0),
                category: category.or(category_in(&heading)).map_or("", Category::word).into(),
                severity: severity_in(&item).or(severity_in(&heading)).map_or("", Severity::word).into(),
                description: item,
                ..Claim::default()
            });
        }
    }
    if claims.is_empty() && !approves {
        let start = text::clip(&text::squeeze(text), 200).into_owned();
        return Err(format!("The reviewer's reply is prose with neither findings nor approval: {start}"));
    }
    let warning =
        format!("the reviewer replied in prose, not JSON; {} read from it", text::count(claims.len(), "finding"));
    Ok(Reply { claims, warnings: vec![warning], ..Reply::default() })
}

pub(super) fn category_in(text: &str) -> Option<Category> {
    first_named(text, &CATEGORIES)
}

pub(super) fn severity_in(text: &str) -> Option<Severity> {
    first_named(text, &SEVERITIES)
}

/// A keyword itself wins over a word that only suggests one.
fn first_named<K: Keyword>(text: &str, hints: &[(K, &str)]) -> Option<K> {
    let lower = PLACE.replace_all(text, " ").to_lowercase();
    let words = || lower.split(|character: char| !character.is_alphanumeric());
    let hinted =
        |word| hints.iter().find(|(_, hints)| hints.split(' ').any(|hint| hint == word)).map(|(meant, _)| *meant);
    words().find_map(K::from_word).or_else(|| words().find_map(hinted))
}

/// Paragraphs and list items, and within one each line that names a second place.
fn items(text: &str) -> Vec<String> {
    let mut items = vec![String::new()];
    for line in text.lines() {
        let bare = line.trim_start_matches(|character: char| character.is_ascii_digit());
        let content = ["- ", "* ", ". ", ") "].iter().find_map(|marker| bare.strip_prefix(marker));
        let last = items.last().map_or("", String::as_str);
        let ends_last = last.starts_with('#') || (PLACE.is_match(last) && PLACE.is_match(line));
        if line.trim().is_empty() || line.starts_with('#') || content.is_some() || ends_last {
            items.push(String::new());
        }
        items
            .last_mut()
            .into_iter()
            .for_each(|item| *item = text::squeeze(&format!("{item} {}", content.unwrap_or(line))));
    }
    items.retain(|item| !item.is_empty());
    items
}
