//! What the rules could not check in a plan, so that it is not taken for checked.

use std::borrow::Cow;
use std::collections::BTreeMap;

use whatlang::Lang;

use super::Simulation;
use crate::domain::Area;
use crate::plan::document::Step;
use crate::plan::intent::Operation;
use crate::text::{self, static_regex};

/// The endings of the programming languages that are not parsed.
const UNPARSED: [(&str, &str); 17] = [
    ("Swift", "swift"),
    ("C", "c h"),
    ("C++", "cc cpp cxx hpp"),
    ("Objective-C", "m mm"),
    ("PHP", "php"),
    ("Dart", "dart"),
    ("Elixir", "ex exs heex"),
    ("Scala", "scala"),
    ("Elm", "elm"),
    ("Lua", "lua"),
    ("Zig", "zig"),
    ("Haskell", "hs"),
    ("Clojure", "clj cljs"),
    ("Solidity", "sol"),
    ("GDScript", "gd"),
    ("Razor", "razor cshtml"),
    ("Vue, Svelte or Astro", "vue svelte astro"),
];

/// Something that was not checked.
pub struct Gap {
    /// The areas that it keeps from passing.
    pub areas: &'static [Area],
    /// What was not checked and why, as a sentence.
    pub reason: String,
}

/// The language of a file, if it is code that is not parsed.
pub(super) fn unparsed_language(path: &str) -> Option<&'static str> {
    let (_, ending) = path.rsplit_once('.')?;
    UNPARSED.iter().find(|(_, endings)| endings.split(' ').any(|it| it == ending)).map(|(language, _)| *language)
}

/// The gaps in the verification of a plan.
pub(super) fn find(simulation: &Simulation<'_>) -> Vec<Gap> {
    let plan = simulation.input.plan;
    let of_source = |reason| Gap { areas: &[Area::SourceVerification], reason };
    if plan.work_steps().next().is_none() && !plan.is_tugplan() {
        return vec![of_source("No steps were read.".into())];
    }
    let mut gaps: Vec<_> = unknown_wording(plan.steps.iter().filter(|step| !step.is_done())).into_iter().collect();
    let is_fact = |operation: &Operation| !matches!(operation, Operation::MentionFile(_) | Operation::Use(_));
    if gaps.is_empty() && !plan.is_tugplan() && !simulation.actions.iter().flatten().any(|it| is_fact(&it.operation)) {
        gaps.push(of_source(
            "No step says what it does to a file or a symbol, so none was held against the source.".into(),
        ));
    }
    gaps.extend(unparsed_code(simulation).map(of_source));
    gaps
}

/// The gap for those of the steps that are not in English.
pub(super) fn unknown_wording<'a>(steps: impl Iterator<Item = &'a Step>) -> Option<Gap> {
    static_regex!(NO_PROSE, r#"`[^`]*`|"[^"]*"|「[^」]*」|\S*[/_]\S*"#);
    static_regex!(ENGLISH, r"(?i)\b(?:the|to|and|with|for|from|that|add|create|update|remove|implement)\b");
    static_regex!(
        OTHER_LANGUAGE,
        r"\b(?:le|les|la|des|du|dans|der|das|und|aus|el|los|del|para|una|il|della|uma|het|een)\b"
    );
    let items = steps.flat_map(|step| &step.items).filter(|item| item.list.is_work());
    let prose: Vec<_> = items.map(|item| NO_PROSE.replace_all(&item.text, " ") + "\n").collect();
    // Terse English passes for many languages, but has some of these words.
    let is_foreign = |text: &&Cow<'_, str>| {
        let letters = || text.chars().filter(|it| it.is_alphabetic());
        let is_other_script = letters().filter(|it| *it > '\u{370}').count() * 8 > letters().count();
        is_other_script || !ENGLISH.is_match(text)
    };
    let foreign: String = prose.iter().filter(is_foreign).map(|text| &**text).collect();
    let is_much = foreign.len() * 2 > prose.iter().map(|text| text.len()).sum();
    // Names in code would outweigh a script that takes few letters for a word.
    let own_script: String = foreign.chars().filter(|it| *it > '\u{370}' && it.is_alphabetic()).collect();
    let found = match whatlang::detect(&own_script).filter(|_| own_script.chars().count() > 3) {
        Some(found) => found,
        None => whatlang::detect(&foreign).filter(|found| {
            let has_accents = foreign.chars().any(|it| it.is_alphabetic() && !it.is_ascii());
            found.lang() != Lang::Eng
                && ((found.is_reliable() && is_much)
                    || OTHER_LANGUAGE.find_iter(&foreign).nth(1).is_some()
                    || (has_accents && (found.is_reliable() || is_much)))
        })?,
    };
    let reason = format!(
        "The rules know only English wording, so of what is written in {} only paths and labels were read.",
        found.lang().eng_name()
    );
    Some(Gap { areas: &[Area::Implementability, Area::SourceVerification], reason })
}

/// What is not checked because the steps work on code that is not parsed. Where they name no code, the code that the
/// repository has most of counts.
fn unparsed_code(simulation: &Simulation<'_>) -> Option<String> {
    let files = &simulation.input.source.files;
    let open = simulation.scopes.iter().zip(&simulation.input.plan.steps).filter(|(_, step)| !step.is_done());
    let named: Vec<_> = open.flat_map(|(scope, _)| &scope.named_files).filter_map(|id| files.get(*id)).collect();
    let mut languages: BTreeMap<_, usize> = BTreeMap::new();
    let names_parsed_code = named.iter().any(|file| file.family.is_some());
    for language in named.iter().filter_map(|file| unparsed_language(&file.path)) {
        *languages.entry(language).or_default() += 1;
    }
    if languages.is_empty() && !names_parsed_code {
        for language in files.iter().filter_map(|file| unparsed_language(&file.path)) {
            *languages.entry(language).or_default() += 1;
        }
        let parsed = files.iter().filter(|file| file.family.is_some()).count();
        languages.retain(|_, count| *count > parsed);
    }
    let names = languages.into_keys().collect::<Vec<_>>().join(", ");
    let reason = format!("{names} is not parsed, so signatures, fields and uses in it were not checked.");
    (!names.is_empty()).then(|| text::collapse_whitespace(&reason))
}
