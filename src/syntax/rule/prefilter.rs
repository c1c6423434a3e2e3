//! The text without which a rule cannot match, so that a file that lacks it need not be parsed.

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::tree_sitter::LanguageExt;
use memchr::memmem::Finder;
use regex_syntax::hir::literal::Extractor;
use serde_json::Value;

use crate::syntax::Language;
use crate::syntax::pattern::compiled;

/// A regular expression that can start in more ways than this is not worth filtering by.
const MAX_PREFIXES: usize = 64;

/// Groups of words. Every match of the rule holds at least one word of each group.
#[derive(Default)]
pub(super) struct Prefilter(Vec<Vec<Word>>);

/// A text to search for.
struct Word {
    finder: Finder<'static>,
    /// Whether it is an identifier, which does not count as part of a longer one.
    is_whole: bool,
}

impl Word {
    /// Whether it occurs in `text`.
    fn is_in(&self, text: &[u8]) -> bool {
        let is_letter = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
        // The finder skips overlapping places, but an identifier that overlaps an earlier copy of itself is not whole.
        self.finder.find_iter(text).any(|start| {
            !self.is_whole
                || !(is_letter(text[..start].last()) || is_letter(text.get(start + self.finder.needle().len())))
        })
    }
}

impl Prefilter {
    /// Works out the prefilter of what stands under a `rule` key. A part that is not understood requires nothing.
    pub fn of(rule: &Value, language: Language) -> Self {
        let parts = |key: &str| rule[key].as_array().into_iter().flatten().map(|part| Self::of(part, language));
        let mut groups: Vec<_> = parts("all").flat_map(|part| part.0).collect();
        if rule["has"].is_object() {
            groups.extend(Self::of(&rule["has"], language).0);
        }
        if let Some(pattern) = compiled::compile(&rule["pattern"], language) {
            groups.extend(named_tokens(&pattern.node, language).into_iter().map(|word| vec![word]));
        }
        if let Some(prefixes) = rule["regex"].as_str().and_then(regex_prefixes) {
            groups.push(prefixes);
        }
        // `any` requires something only if each of its alternatives does.
        let one_from_each: Option<Vec<_>> = parts("any").map(|part| part.0.into_iter().next()).collect();
        if let Some(alternatives) = one_from_each
            && !alternatives.is_empty()
        {
            groups.push(alternatives.into_iter().flatten().collect());
        }
        // Long words are the rarest, so they are looked for first.
        groups.sort_by_key(|words| std::cmp::Reverse(words.iter().map(|word| word.finder.needle().len()).min()));
        Self(groups)
    }

    /// Whether it requires nothing, and so passes every text.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `text` has a word of each group.
    pub fn passes(&self, text: &str) -> bool {
        self.0.iter().all(|words| words.iter().any(|word| word.is_in(text.as_bytes())))
    }
}

/// A pattern's names and literals. Keywords and punctuation are matched by kind, and may be skipped after `$$$`.
fn named_tokens(node: &PatternNode, language: Language) -> Vec<Word> {
    match node {
        PatternNode::Terminal { text, is_named: true, kind_id } => {
            let is_plain = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
            let is_identifier =
                language.get_ts_language().node_kind_for_id(*kind_id).is_some_and(|kind| kind.ends_with("identifier"));
            vec![Word { finder: Finder::new(text).into_owned(), is_whole: is_plain && is_identifier }]
        }
        PatternNode::Internal { children, .. } => {
            children.iter().flat_map(|child| named_tokens(child, language)).collect()
        }
        _ => Vec::new(),
    }
}

/// The texts with which a match of `regex` can start. `None` where they are too many or unknown.
fn regex_prefixes(regex: &str) -> Option<Vec<Word>> {
    let found = Extractor::new().extract(&regex_syntax::parse(regex).ok()?);
    let word = |bytes: &[u8]| Word { finder: Finder::new(bytes).into_owned(), is_whole: false };
    Some(
        found
            .literals()
            .filter(|all| all.len() <= MAX_PREFIXES)?
            .iter()
            .map(|literal| word(literal.as_bytes()))
            .collect(),
    )
}
