//! A check's own words in Markdown: its prose, its Correct example, and what mends its findings.

use super::escape::{self, code};
use super::links::Links;
use crate::domain::{CheckId, CheckResult, Remedy, RuleText};
use crate::{markdown, text};

/// The most characters of prose that an annotation or a terminal repeats with each finding.
const MAX_AS_TEXT: usize = 600;

/// Shows one check's words.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub id: &'a CheckId,
    /// None for a check that no file defines, or whose words were not kept.
    pub text: Option<&'a RuleText>,
    pub links: &'a Links,
}

impl Rule<'_> {
    /// The check's ID, linked to where it is written.
    pub fn name(self) -> String {
        self.links.check(code(self.id.as_str()), self.text.and_then(|text| text.file.as_ref()))
    }

    /// Its prose as a quotation, which also ends whatever the prose leaves open.
    pub fn prose(self) -> Option<String> {
        let prose = self.shown(&self.text?.prose)?;
        Some(prose.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n"))
    }

    /// Its Correct example.
    pub fn example(self) -> Option<String> {
        self.shown(&self.text?.example)
    }

    /// Its Correct example, folded away.
    pub fn folded_example(self) -> Option<String> {
        Some(folded("Correct example", &self.example()?))
    }

    /// What an author can do about its finding, each as words that follow "or".
    pub fn remedies(self) -> Vec<String> {
        let usual = match self.text.map(|text| text.remedy).unwrap_or_default() {
            Remedy::Push => "push a fix",
            Remedy::EditTitle => "edit the title",
            Remedy::EditBody => "edit the description",
            Remedy::ChangeLabels => "change the labels",
            Remedy::Assign => "change the assignees",
            Remedy::SetMilestone => "set the milestone",
            Remedy::Reword => "reword the commit",
            Remedy::Squash => "squash the commits",
            Remedy::Split => "split the change",
        };
        let label = self.text.and_then(|text| text.excusing_labels.first());
        std::iter::once(usual.into()).chain(label.map(|label| format!("add the label {}", code(label)))).collect()
    }

    /// Some of its Markdown as it may be shown. `None` if nothing is left of it.
    fn shown(self, written: &str) -> Option<String> {
        let text = self.text?;
        let shown = if text.from_change {
            escape::paragraphs(written)
        } else {
            let resolve = |address: &str, is_image| self.links.resolve(text.file.as_ref(), address, is_image);
            markdown::embed(&escape::printable(written), &resolve)
        };
        (!shown.is_empty()).then_some(shown)
    }
}

/// A check's prose where no Markdown is rendered, with the address of each link beside its words.
pub(super) fn as_text(check: &CheckResult) -> Option<String> {
    let inlined = check
        .rule
        .as_ref()
        .map(|rule| markdown::embed(&rule.prose, &|address, _| Some(address.into())).replace("&lt;", "<"));
    let prose = inlined.as_deref().unwrap_or(&check.description);
    (!prose.is_empty()).then(|| text::clip(prose, MAX_AS_TEXT).into_owned())
}

/// A collapsed section.
pub(super) fn folded(label: &str, markdown: &str) -> String {
    format!("<details><summary>{label}</summary>\n\n{markdown}\n\n</details>")
}

/// The choices as one sentence, less its first capital and its full stop: "a, b, or c".
pub(super) fn one_of(choices: &[String]) -> String {
    match choices.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{}, or {last}", others.join(", ")),
        None => String::new(),
    }
}

/// The choices as a whole sentence.
pub(super) fn advice(choices: &[String]) -> String {
    let mut sentence = one_of(choices) + ".";
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentence
}
