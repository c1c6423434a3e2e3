//! What a file's name says: whether it is meant as a check file or as configuration, and of which tier.

use crate::domain::{Keyword, Tier};
use crate::text;

/// The name of a Markdown file without its ending.
pub(super) fn markdown_stem(name: &str) -> Option<&str> {
    // Editors and macOS leave `.#name.md` and `._name.md` beside the real file.
    if name.starts_with('.') {
        return None;
    }
    let (stem, extension) = name.rsplit_once('.')?;
    (extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")).then_some(stem)
}

/// Why a check file's name, less its ending, does not give the tier that it seems to ask for.
pub(super) fn tier_mistake(stem: &str) -> Option<String> {
    let (front, last_word) = stem.rsplit_once('.').unwrap_or((stem, stem));
    let has_dot = front != stem;
    if let Some(tier) = Tier::from_word(last_word) {
        let names_an_earlier_tier = has_dot && front.split('.').filter_map(Tier::from_word).any(|other| other < tier);
        return names_an_earlier_tier
            .then(|| format!("its name holds two tiers, and the last, `{last_word}`, counts; remove one"));
    }
    if (has_dot || stem == "gates")
        && let Some(meant) = text::nearest(last_word, Tier::ALL.map(Tier::word))
    {
        return Some(format!("`{last_word}` is no tier, so its checks are `quality`; did you mean `{meant}`?"));
    }
    let lower = stem.to_lowercase();
    let asks_for_gate = lower.split(|sign: char| !sign.is_alphabetic()).any(|word| word == "gate")
        || lower.split('.').skip(1).any(|word| matches!(word, "blocking" | "blocker" | "required" | "gating"));
    let meant = if asks_for_gate { "gate" } else { lower.split('.').find(|word| *word == "polish")? };
    Some(format!("its checks are `quality`; for `{meant}`, end its name in `.{meant}.md`"))
}

/// Whether a name ends in a tier, as `team.gate.md` does, with any ending for text or with none.
pub(super) fn ends_in_tier(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words: Vec<_> = lower.split('.').collect();
    while words.pop_if(|word| matches!(*word, "md" | "markdown" | "mdx" | "mdc" | "mdown" | "txt")).is_some() {}
    words.len() > 1 && words.last().is_some_and(|word| Tier::from_word(word).is_some())
}

/// Whether a name in the folder of checks looks meant as a check file: no script, data or backup.
pub(super) fn is_nearly_markdown(name: &str) -> bool {
    let lower = name.trim_end().to_lowercase();
    let (stem, ending) = lower.rsplit_once('.').unwrap_or((&lower, ""));
    let is_data = matches!(ending, "yml" | "yaml" | "toml" | "json" | "rst" | "adoc");
    ends_in_tier(&lower)
        || matches!(ending, "md" | "mdx" | "mdc" | "mdown" | "mkd" | "markdown")
        || (ending == "txt" && stem.ends_with(".md"))
        || (is_data && ends_in_tier(stem))
}

/// Whether a name without its ending is like `CHECKS`, `check` or `CHECKS-gate`.
pub(super) fn is_checks_stem(stem: &str) -> bool {
    let mut words = stem.split(['.', '-', '_', ' ']);
    words.next().is_some_and(|first| text::nearest(first, ["checks"]).is_some())
        && words.all(|word| Tier::from_word(word).is_some())
}

/// Whether a name is like `tiercel.yml` or `.tiercelrc`.
pub(super) fn is_settings_file(name: &str) -> bool {
    let Some(rest) = name.trim_start_matches('.').strip_prefix("tiercel") else { return false };
    matches!(rest.trim_start_matches("rc").trim_start_matches(".config"), ".yml" | ".yaml" | ".toml" | ".json")
        || rest == "rc"
}
