//! Answers to `/tiercel explain`.

use super::escape::{self, markdown};
use super::links::Links;
use super::rule::{self, Rule};
use super::wording;
use crate::domain::{Impact, Keyword, Presence};
use crate::ledger::{Entry, Ledger};
use crate::text;

/// The most characters of a model's answer.
const MAX_ANSWER: usize = 6000;

/// What a model has added to an explanation.
pub enum ModelAnswer {
    Given(String),
    /// No model is set.
    NoModel,
    /// The person who asks has no write access.
    NotAllowed,
    /// Why there is none, although a model is set.
    Missing(String),
}

/// The reply about one finding, in Markdown. `others` counts the further findings that were meant.
pub fn render(
    ledger: &Ledger,
    links: &Links,
    entry: &Entry,
    others: usize,
    answer: &ModelAnswer,
    has_question: bool,
) -> String {
    let rule = Rule { id: &entry.check, text: ledger.rules.get(&entry.check), links };
    let place = links.place(ledger, entry, entry.presence() != Presence::NotSeen);
    let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
    let source = entry.label().unwrap_or_else(|| rule.name());
    let mut parts = vec![format!("**{}**{place} · {source} · {}", entry.id, state(ledger, entry))];
    if let ModelAnswer::Given(answer) = answer {
        parts.push(escape::paragraphs(&text::clip(answer, MAX_ANSWER)));
        parts.push("<sub>A model wrote that from the code, and may be wrong.</sub>".into());
    }
    parts.extend((!entry.message.is_empty()).then(|| format!("**What was found:** {}", markdown(&entry.message))));
    parts.extend(entry.evidence().map(|output| text::fenced("text", &escape::printable(&text::clip(output, 6000)))));
    parts.extend(entry.assessment().and_then(wording::caveat).map(|caveat| markdown(&caveat)));
    parts.extend(rule.prose().map(|prose| format!("**The rule:**\n\n{prose}")));
    parts.extend(rule.example().map(|example| format!("**Correct example:**\n\n{example}")));
    parts.extend(entry.advice().map(|advice| format!("**Suggestion:** {}", markdown(advice))));
    if entry.is_open() {
        let who = wording::who_may_justify(ledger);
        let mut choices = rule.remedies();
        choices.extend(entry.fix().map(|_| format!("comment `/tiercel fix {}`", entry.id)));
        choices.push(format!("{who}say why it may stay with `/tiercel justify {} REASON`", entry.id));
        parts.push(format!("**What to do:** {}.", rule::one_of(&choices)));
    }
    let unanswered = match answer {
        ModelAnswer::Missing(reason) => Some(format!("No model's answer: {}", markdown(reason))),
        ModelAnswer::NoModel if has_question => Some("Your question takes a model, and none is set.".into()),
        ModelAnswer::NotAllowed if has_question => {
            Some("Only someone with write access can put a question to a model.".into())
        }
        _ => None,
    };
    let more = (others > 0).then(|| format!("To ask about one of the {others} others, name its ID."));
    let small_print: Vec<_> = unanswered.into_iter().chain(more).collect();
    parts.extend((!small_print.is_empty()).then(|| format!("<sub>{}</sub>", small_print.join(" "))));
    parts.join("\n\n")
}

/// What a finding does to the gate, and why.
fn state(ledger: &Ledger, entry: &Entry) -> String {
    match &entry.resolution {
        Some(resolution) => markdown(&wording::resolution(resolution)),
        None if entry.stale => "not checked on the latest commit".into(),
        None if ledger.impact(entry) != Impact::Blocks => "advisory, so it does not block".into(),
        None if ledger.overridden.is_some() => "overridden".into(),
        None if entry.is_from_check() => format!("blocks the merge, as a {} check", entry.tier.word()),
        None => "blocks the merge".into(),
    }
}
