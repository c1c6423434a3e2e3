//! The text without which a rule cannot match, so that a file that lacks it need not be parsed.

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::tree_sitter::LanguageExt;
use memchr::memmem::Finder;
use regex_syntax::hir::literal::Extractor;
use serde_json::Value;

use super::{Language, readings};

/// Each inner list has a word that is in every match. With none, nothing is known.
#[derive(Default)]
pub(super) struct Prefilter(Vec<Vec<Word>>);

struct Word {
    finder: Finder<'static>,
    /// An identifier is never part of a longer one.
    is_whole: bool,
}

impl Word {
    fn is_in(&self, text: &[u8]) -> bool {
        let joins = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
        // The finder skips overlapping places, but an identifier that overlaps an earlier copy of itself is not whole.
        self.finder.find_iter(text).any(|start| {
            !self.is_whole || !(joins(text[..start].last()) || joins(text.get(start + self.finder.needle().len())))
        })
    }
}

impl Prefilter {
    /// `rule` is what stands under the key of that name. What is not understood here gives no clue.
    pub fn of(rule: &Value, language: Language) -> Self {
        let parts = |key: &str| rule[key].as_array().into_iter().flatten().map(|part| Self::of(part, language));
        let mut clues: Vec<_> = parts("all").flat_map(|part| part.0).collect();
        if rule["has"].is_object() {
            clues.extend(Self::of(&rule["has"], language).0);
        }
        if let Some(pattern) = readings::compile(&rule["pattern"], language) {
            clues.extend(named_tokens(&pattern.node, language).into_iter().map(|word| vec![word]));
        }
        clues.extend(rule["regex"].as_str().and_then(beginnings));
        let one_from_each: Option<Vec<_>> = parts("any").map(|part| part.0.into_iter().next()).collect();
        clues.extend(one_from_each.filter(|each| !each.is_empty()).map(|each| each.into_iter().flatten().collect()));
        clues.sort_by_key(|words| std::cmp::Reverse(words.iter().map(|word| word.finder.needle().len()).min()));
        Self(clues)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().all(|words| words.iter().any(|word| word.is_in(text.as_bytes())))
    }
}

/// Keywords and punctuation are matched by kind, and may be skipped after `$$$`.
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

fn beginnings(regex: &str) -> Option<Vec<Word>> {
    let found = Extractor::new().extract(&regex_syntax::parse(regex).ok()?);
    let word = |bytes: &[u8]| Word { finder: Finder::new(bytes).into_owned(), is_whole: false };
    Some(found.literals().filter(|all| all.len() <= 64)?.iter().map(|literal| word(literal.as_bytes())).collect())
}
