//! Asks a model for new checks, from a team's written conventions and from what its reviewers have said.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sections::{self, PATTERN_SYNTAX, PatternFence, one_line};
use super::{Citation, Refusal};
use crate::agent::{self, data_section};
use crate::change::{Entry, FileSource, Repo};
use crate::checks::Catalog;
use crate::domain::Result;
use crate::model::Model;
use crate::redact::Redactor;
use crate::text::{self, code, static_regex};

/// The system prompt.
const INSTRUCTIONS: &str = include_str!("learn.md");
/// The folders in which conventions are looked for, beside those below `docs/` and `doc/`.
const FOLDERS: [&str; 3] = ["", ".github/", ".claude/"];
/// The most files of conventions that are shown.
const MAX_FILES: usize = 8;
/// The most characters that are shown of one file, and of one comment.
const MAX_FILE: usize = 40_000;
const MAX_COMMENT: usize = 800;
/// The fewest letters and digits that make a quote.
const MIN_QUOTE: usize = 12;
/// The most checks that are taken from one reply.
const MAX_CHECKS: usize = 8;

/// A file of conventions, or a reviewer's comment.
pub struct Source {
    pub place: String,
    pub text: String,
    /// The pull request that a comment is on.
    pub pull: Option<u64>,
}

/// The reply that is asked for.
#[derive(Deserialize, JsonSchema)]
struct Reply {
    checks: Vec<Proposal>,
}

/// A check as a model gives it. `learn.md` says what each field is.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Proposal {
    pub name: String,
    pub rule: String,
    sources: Vec<Quote>,
    paths: Vec<String>,
    on: String,
    pattern: Vec<PatternFence>,
    require: Vec<PatternFence>,
    except: Vec<String>,
    when: Vec<PatternFence>,
    language: String,
    incorrect: Vec<String>,
    correct: Vec<String>,
}

/// Some words of the source with this ID.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Quote {
    id: String,
    quote: String,
}

/// The working tree's files of conventions, the nearest first. Of two with the same text, the first counts.
pub fn files(repo: &Repo, tracked: &[String]) -> Result<Vec<Source>> {
    static_regex!(
        NAME,
        r"(?i)(?:^|/)(?:agents|claude|contribut(?:e|ing)|copilot-instructions|style[-_]?guide|conventions|cod(?:e|ing)[-_]?(?:style|conventions|guidelines|standards))(?:\.(?:md|markdown|rst|txt))?$"
    );
    let tree = FileSource::WorkingTree(repo);
    let mut places = Vec::new();
    for folder in FOLDERS {
        places.extend(tree.names_in(folder)?.iter().map(|name| format!("{folder}{name}")));
    }
    places.extend(tracked.iter().filter(|path| path.starts_with("docs/") || path.starts_with("doc/")).cloned());
    places.retain(|place| NAME.is_match(place));
    places.sort_by_key(|place| place.matches('/').count());
    let mut sources: Vec<Source> = Vec::new();
    for place in places {
        let Entry::File(bytes) = tree.get(&place)? else { continue };
        let text = text::decode(&bytes);
        if sources.len() < MAX_FILES && !text.trim().is_empty() && sources.iter().all(|known| known.text != text) {
            sources.push(Source { place, text, pull: None });
        }
    }
    Ok(sources)
}

/// What a model is asked for new checks with.
pub struct Inquiry<'a> {
    pub model: &'a Model,
    pub sources: &'a [Source],
    /// The repository's files.
    pub paths: &'a [String],
    pub redactor: &'a Redactor,
}

impl Inquiry<'_> {
    /// Asks for checks that `catalog` lacks, or else for mended forms of the `refused`. The error says why there is no
    /// answer.
    pub fn ask(&self, catalog: &Catalog, refused: &[(Proposal, Refusal)]) -> Result<Vec<Proposal>, String> {
        let existing =
            catalog.checks.iter().map(|check| format!("{}: {}\n", check.id, text::clip(&check.description, 200)));
        let mut prompt = data_section("The repository's files", &layout(self.paths), self.redactor);
        prompt += &data_section("The existing checks", &existing.collect::<String>(), self.redactor);
        for (index, source) in self.sources.iter().enumerate() {
            let kind = source.pull.map_or("a file".into(), |pull| format!("a comment on pull request {pull}"));
            let limit = if source.pull.is_some() { MAX_COMMENT } else { MAX_FILE };
            let text = format!("{}\n\n{}", source.place, self.redactor.clip(&source.text, limit));
            prompt += &data_section(&format!("Source S{}, {kind}", index + 1), &text, self.redactor);
        }
        for (proposal, refusal) in refused {
            let text = format!("{}\n\n{}", serde_json::to_string(proposal).unwrap_or_default(), refusal.reason);
            prompt += &data_section("A draft of yours, and why it was refused", &text, self.redactor);
        }
        if !refused.is_empty() {
            prompt += "Reply with those of the refused drafts that can be mended, and with no other check.\n";
        }
        let instructions = [INSTRUCTIONS, PATTERN_SYNTAX].concat();
        let reply: Reply = agent::ask_for_json(self.model, &instructions, prompt, &catalog.policy.limits)?;
        Ok(reply.checks.into_iter().take(MAX_CHECKS).collect())
    }

    /// Finds each of a proposal's quotes in its source. One that is not there refuses it, and so does a single remark.
    pub fn citations(&self, proposal: &Proposal) -> Result<Vec<Citation>, String> {
        let mut citations = Vec::new();
        let mut pulls = BTreeSet::new();
        for Quote { id, quote } in &proposal.sources {
            let number: Option<usize> = id.trim_start_matches(['S', 's']).parse().ok();
            let source = number.and_then(|number| self.sources.get(number.checked_sub(1)?));
            let source = source.ok_or_else(|| format!("it cites {}, which is no source", code(&text::clip(id, 40))))?;
            let quoted = code(&text::clip(quote, 80));
            if letters(quote).len() < MIN_QUOTE {
                return Err(format!("its quote {quoted} is too short to state a rule"));
            }
            let line = line_of(quote, &source.text).ok_or_else(|| format!("{} does not say {quoted}", source.place))?;
            let place = if source.pull.is_some() { source.place.clone() } else { format!("{}:{line}", source.place) };
            citations.push(Citation { place, quote: self.redactor.clip(&one_line(quote), 200) });
            pulls.insert(source.pull);
        }
        match (pulls.contains(&None), pulls.len()) {
            (_, 0) => Err("it cites no source".into()),
            (false, 1) => Err("it rests on the comments of a single pull request".into()),
            _ => Ok(citations),
        }
    }
}

impl Proposal {
    /// The check in Markdown, with a comment that names its sources.
    pub fn section(&self, citations: &[Citation]) -> Result<String, String> {
        static_regex!(NAME, r"^[a-z0-9]+(?:-[a-z0-9]+){0,9}$");
        if !NAME.is_match(&self.name) || self.rule.trim().is_empty() {
            return Err("it needs a rule, and a name of lower-case words joined by `-`".into());
        }
        if [&self.incorrect, &self.correct].iter().any(|examples| examples.iter().all(|it| it.trim().is_empty())) {
            return Err("it needs an incorrect example and a correct one".into());
        }
        let mut section = format!("## {}\n", self.name);
        if !self.paths.is_empty() {
            section += &format!("paths: {}\n", one_line(&self.paths.join(", ")));
        }
        if !["", "added"].contains(&self.on.as_str()) {
            section += &format!("on: {}\n", one_line(&self.on));
        }
        section += &format!("\n{}\n", one_line(&self.rule));
        section += &sections::patterns("When", &self.when)?;
        section += &sections::patterns("Pattern", &self.pattern)?;
        section += &sections::patterns("Require", &self.require)?;
        section += &sections::exceptions(&self.except);
        for (heading, examples) in [("Incorrect", &self.incorrect), ("Correct", &self.correct)] {
            let language = sections::language(&self.language);
            section += &sections::examples(heading, examples.iter().map(|text| (language.to_owned(), text.as_str())));
        }
        Ok(section + &sections::source_comment(&citations.iter().map(|it| it.place.as_str()).collect::<Vec<_>>()))
    }
}

/// The line on which a quote starts in a text, whatever its layout and punctuation.
fn line_of(quote: &str, text: &str) -> Option<usize> {
    let lines: Vec<_> = text.lines().map(letters).collect();
    let start = lines.concat().find(&letters(quote))?;
    let mut ends = lines.iter().scan(0, |end, line| Some(*end + line.len()).inspect(|next| *end = *next));
    Some(ends.position(|end| end > start)? + 1)
}

/// A text's letters and digits, in lower case.
fn letters(text: &str) -> String {
    text.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

/// The commonest kinds of file in each folder two levels down, with their numbers.
fn layout(paths: &[String]) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for path in paths {
        let folders: Vec<_> = path.split_inclusive('/').filter(|part| part.ends_with('/')).collect();
        let deeper = if folders.len() > 2 { "**/" } else { "" };
        let ending = crate::syntax::file_extension(path).map(|it| format!(".{it}")).unwrap_or_default();
        *counts.entry(format!("{}{deeper}*{ending}", folders[..folders.len().min(2)].concat())).or_default() += 1;
    }
    let mut kinds: Vec<_> = counts.into_iter().collect();
    kinds.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    kinds.truncate(80);
    kinds.sort();
    kinds.iter().map(|(glob, number)| format!("{glob}: {number}\n")).collect()
}
