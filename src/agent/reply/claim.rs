//! A finding as a model gave it, before any of it is believed.

use serde_json::{Map, Value};

use super::{faults, items, labels, location};
use crate::domain::{Fingerprint, Severity};
use crate::repo_path::RepoPath;
use crate::text::{self, static_regex};

/// The keys under which models give a finding's file, the usual one first.
const PATH: &[&str] = &["path", "file", "filename", "file_path", "location"];
/// The keys for its line.
const LINE: &[&str] = &["line", "line_number", "start_line", "lines"];
/// The keys for the code that it quotes.
const QUOTE: &[&str] = &["quote", "snippet"];
/// The keys for what is wrong.
const MESSAGE: &[&str] = &["message", "description", "issue", "problem", "title", "summary", "reason"];
/// The keys for how severe it is.
const SEVERITY: &[&str] = &["severity", "priority"];
/// The least length of a quote to search for. A shorter one could be anywhere.
const MIN_QUOTE_LENGTH: usize = 8;

/// A finding as a model gave it. A field that it left out is empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Claim {
    /// The ID of the earlier finding that it says it repeats.
    pub id: String,
    pub check: String,
    pub path: String,
    /// 0 where it names none.
    pub line: u32,
    pub quote: String,
    pub message: String,
    pub category: String,
    /// The severity or the priority. Where it gives both, both words.
    pub severity: String,
    pub suggestion: String,
    /// A script that is meant to show the fault.
    pub repro: String,
    /// The path and the line of each further place that has the same cause.
    pub other_places: Vec<(String, u32)>,
    /// The ID of another finding that it says has the same cause.
    pub same_cause_as: String,
    pub form: Form,
    /// Whether it is from an earlier reply, and the latest has neither repeated nor refuted it.
    pub is_inherited: bool,
}

/// How a claim was written.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Form {
    #[default]
    Json,
    Prose,
    /// JSON that does not parse. The message is its text.
    Broken,
}

impl Claim {
    /// Whether an object has the fields of a claim, wherever in the reply it stands.
    pub(super) fn has_claim_fields(object: &Map<String, Value>) -> bool {
        let has = |names: &[&str]| object.keys().any(|key| names.contains(&key.to_lowercase().as_str()));
        has(QUOTE) || (has(MESSAGE) && (has(SEVERITY) || (has(PATH) && has(LINE))))
    }

    /// Reads a claim from an object. A value of the wrong type is read as its text, so that it costs no other field.
    pub(super) fn of(object: &Map<String, Value>) -> Self {
        let first = |names: &[&str]| fields(object, names).next().unwrap_or_default();
        let (path, line_in_path) = split_path(&first(PATH));
        let mut claim = Self {
            id: first(&["id"]).trim().into(),
            check: first(&["check", "check_id", "rule"]).trim().into(),
            path,
            line: number_in(&first(LINE)).or(line_in_path).unwrap_or(0),
            quote: first(QUOTE),
            message: first(MESSAGE),
            category: first(&["category", "type"]),
            severity: fields(object, SEVERITY).collect::<Vec<_>>().join(" "),
            suggestion: first(&["suggestion"]),
            repro: first(&["script", "repro"]),
            other_places: other_places(object),
            same_cause_as: first(&["same_cause_as"]).trim().into(),
            ..Self::default()
        };
        if claim.path.is_empty()
            && let Some((path, line)) = location::location_in(&claim.message)
        {
            claim.path = path;
            claim.line = line;
        }
        claim
    }

    /// The ID under which a model is asked about it again. It stays the same when the lines move.
    pub fn reference_id(&self) -> String {
        format!("R{}", &Fingerprint::of(&[&self.check, &self.quote, &self.message]).as_str()[..4])
    }

    /// The highest severity that it names.
    pub fn named_severity(&self) -> Option<Severity> {
        labels::severity_of_field(&self.severity)
    }

    /// Its quote in three forms: as written, without a fence or quotation marks, and with its escapes undone.
    pub fn whole_quotes(&self) -> [String; 3] {
        let bare = unfenced(&self.quote);
        let unwrapped = ['`', '"', '\''].iter().find_map(|&mark| bare.trim().strip_prefix(mark)?.strip_suffix(mark));
        let bare = unwrapped.unwrap_or(&bare);
        let unescaped = bare.replace("\\n", "\n").replace("\\t", "\t").replace("\\\"", "\"");
        [self.quote.clone(), bare.to_owned(), unescaped]
    }

    /// The texts to search for, the surest first: the whole quote, then each of its longer pieces.
    pub fn quotes(&self) -> Vec<String> {
        let whole = self.whole_quotes();
        let mut pieces: Vec<_> = whole[2].split(['\n', '…']).flat_map(|line| line.split("...")).collect();
        pieces.retain(|piece| piece.trim().len() >= MIN_QUOTE_LENGTH);
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.trim().len()));
        pieces.truncate(10);

        let mut quotes: Vec<_> = whole.iter().map(String::as_str).chain(pieces).map(str::to_owned).collect();
        quotes.retain(|quote| !quote.trim().is_empty());
        quotes.dedup();
        quotes
    }

    /// Whether its quote is long enough to find it by, without its path.
    pub fn has_searchable_quote(&self) -> bool {
        self.quote.trim().len() >= MIN_QUOTE_LENGTH
    }

    /// Whether its quote has the looks of code, unlike "N/A" or "(see above)".
    pub fn quotes_code(&self) -> bool {
        static_regex!(CODE, r"[\w\])][(\[]|[={}$+*_|&\\]|\w\.[a-z]{2}|;\s*$");
        // "app.py:3" names a place.
        let is_place = !self.path.is_empty() && self.quote.contains(&self.path);
        CODE.is_match(self.quote.trim_matches(['*', '_', '{', '}', ' '])) && !is_place && !self.is_constant_name()
    }

    /// Whether its quote is one word, such as `NOT_APPLICABLE`.
    fn is_constant_name(&self) -> bool {
        self.quote.chars().all(|character| character.is_alphabetic() || "_<>".contains(character))
    }

    /// Whether its path is `path`, or plainly means it: with more or fewer folders before it, or in another case.
    pub fn may_mean_path(&self, path: &str) -> bool {
        let comparable = |path: &str| path.to_lowercase().replace('\\', "/");
        let named = comparable(&self.path);
        let path = comparable(path);
        RepoPath::new(&named).ends_with(&path) || RepoPath::new(&path).ends_with(&named)
    }

    /// Whether both name the same file, at most two lines apart.
    pub(super) fn is_near(&self, other: &Self) -> bool {
        self.line > 0 && self.line.abs_diff(other.line) <= 2 && self.may_mean_path(&other.path)
    }

    /// Whether its severity or its words say that something severe is wrong.
    pub fn alleges_fault(&self) -> bool {
        self.named_severity() == Some(Severity::High) || faults::alleges_fault(&self.message)
    }

    /// Its message, short enough for a warning.
    pub fn short_message(&self) -> String {
        let said = if self.message.trim().is_empty() { &self.quote } else { &self.message };
        text::code(&text::clip(&text::collapse_whitespace(said), 120))
    }
}

/// The text inside a fence, where one fence is all of `text`.
pub fn unfenced(text: &str) -> String {
    static_regex!(FENCED, r"(?s)^\s*(?:```+|~~~+)[^\n`]*\n(.*?)\n?[ \t]*(?:```+|~~~+)?\s*$");
    FENCED.captures(text).map_or_else(|| text.to_owned(), |fenced| fenced[1].to_owned())
}

/// The texts under `names`, in the object itself and then in those that it holds, such as a `location`.
fn fields<'a>(object: &'a Map<String, Value>, names: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    let objects = std::iter::once(object).chain(object.values().filter_map(Value::as_object));
    let named = |object: &'a Map<String, Value>| {
        names.iter().flat_map(move |name| object.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name)))
    };
    objects.flat_map(named).map(|(_, value)| text_of(value)).filter(|text| !text.trim().is_empty())
}

/// The places under `other_places`, each written as `path:line` or as an object.
fn other_places(object: &Map<String, Value>) -> Vec<(String, u32)> {
    let place = |item: &Value| match item {
        Value::Object(place) => Some(Claim::of(place)).map(|claim| (claim.path, claim.line)),
        _ => match split_path(&text_of(item)) {
            (path, Some(line)) => Some((path, line)),
            (_, None) => location::location_in(&text_of(item)),
        },
    };
    items(object, "other_places").into_iter().filter_map(place).collect()
}

/// A value as text, with a line for each item of a list.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Null | Value::Bool(_) | Value::Object(_) => String::new(),
    }
}

/// The line number in `12`, `12-14` or `L12`.
fn number_in(text: &str) -> Option<u32> {
    text.split(|character: char| !character.is_ascii_digit()).find_map(|digits| digits.parse().ok()).filter(|n| *n > 0)
}

/// A path without what a model writes around it, and the line that follows it, as in `./a.py:3`.
fn split_path(written: &str) -> (String, Option<u32>) {
    static_regex!(SUFFIX, r"(?:(?::|#L)([0-9]+)(?:[-:]L?[0-9]+)?| \((?:added|modified|deleted|renamed)\b.*\))$");
    let path = RepoPath::forward_slashes(written);
    let path = RepoPath::normalize(path.trim().trim_matches('`')).as_str();
    let line = SUFFIX.captures(path).and_then(|suffix| suffix.get(1)?.as_str().parse().ok());
    (SUFFIX.replace(path, "").into_owned(), line)
}
