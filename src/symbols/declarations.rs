//! Tells from the text around a name whether it may be being defined there, so that few files have to be parsed.
//!
//! A wrong "yes" costs one parse. A wrong "no" hides a definition, so each rule errs towards "yes".

use std::ops::Range;

use super::words::{is_word_part, words};
use crate::syntax::Family;

/// The bytes of a parameter list that are searched for its end.
const MAX_PARAMETERS: usize = 2000;

/// The text around a name.
struct Place<'a> {
    /// What precedes it on its line, trimmed.
    before: &'a str,
    /// The word that `before` ends in, if it ends in one.
    previous: &'a str,
    /// The rest of the file, from the next character on the line that is no space.
    after: &'a str,
}

/// Whether the name at `span` may be being defined. `has_enum` says whether the file holds the word `enum`.
pub(super) fn may_declare(family: Family, text: &str, span: Range<usize>, has_enum: bool) -> bool {
    let line_start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let before = text[line_start..span.start].trim_end_matches('`').trim().trim_start_matches('\u{feff}');
    if before.starts_with("//") || (before.starts_with("* ") && !before.contains("*/")) {
        return false;
    }
    let previous = &before[before.trim_end_matches(is_word_part).len()..];
    let place = Place { before, previous, after: text[span.end..].trim_start_matches([' ', '\t', '`']) };
    let is_variant = has_enum && place.follows(&['{', ',', ']', ')', '/']) && !place.precedes(&['.', ':', '<', ')']);
    is_variant
        || match family {
            Family::Rust => place.in_rust(),
            Family::Script => place.in_script(),
            Family::Python => place.in_python(),
            Family::Go => place.in_go(),
            Family::Jvm => place.in_kotlin() || place.after_type(),
            Family::CSharp => place.after_type() || place.after_interface() || place.follows_one_of("delegate struct"),
            Family::Ruby => place.in_ruby(),
        }
}

impl Place<'_> {
    fn in_rust(&self) -> bool {
        let is_field = self.precedes(&[':']) && !self.after.starts_with("::");
        self.follows_one_of("fn struct enum union trait type const static")
            || self.before.ends_with("macro_rules!")
            || self.before.ends_with("static mut")
            || (is_field && (self.previous == "pub" || self.follows(&['{', ',', ')', ']'])) && !self.line_has("fn"))
    }

    fn in_script(&self) -> bool {
        const MODIFIERS: &str = "public private protected static readonly abstract override declare async get set";
        let starts_member = self.follows(&['{', '}', ';', ',', '*', ')', '/']) || self.follows_one_of(MODIFIERS);
        let is_member = self.is_assigned() || self.precedes(&[':', '?', '!', ';', '<']) || self.has_signature();
        self.follows_one_of("function class interface type enum const let var readonly private public protected")
            || (starts_member && is_member)
            || (self.before.ends_with('.') && self.is_assigned())
            || (self.before.ends_with(['"', '\'']) && self.before.contains("define"))
    }

    fn in_python(&self) -> bool {
        let starts_statement = self.follows(&['=', ';', ':']) || self.before.ends_with("self.");
        self.follows_one_of("def class") || (starts_statement && (self.is_assigned() || self.precedes(&[':'])))
    }

    fn in_go(&self) -> bool {
        let is_listed = self.before.ends_with(',') && !self.before.contains(['(', '=']);
        self.follows_one_of("func type var const")
            || (self.before.starts_with("func") && self.before.ends_with(')'))
            || ((self.follows(&['{', ';']) || is_listed) && !self.precedes(&['.', ':']))
    }

    fn in_kotlin(&self) -> bool {
        let signature = self.before.rsplit(['=', '{']).next().unwrap_or_default();
        let is_extension = self.before.ends_with(['.', '>'])
            && words(signature).any(|word| matches!(word, "fun" | "val" | "var"))
            && (self.precedes(&['(', ':']) || !signature.contains(':'));
        self.follows_one_of("fun val var object typealias") || is_extension
    }

    /// Java's and C#'s declarations, in which a name follows a keyword, a type, or another name and a comma.
    fn after_type(&self) -> bool {
        const NO_TYPES: &str = "new return throw throws else await yield case in is as out ref var extends implements \
            instanceof import package using namespace assert";
        let ends_in_type = match self.previous {
            "" => {
                self.before.ends_with(['>', ']', '?', ')', '*'])
                    && !self.before.ends_with("->")
                    && !self.before.ends_with("=>")
            }
            _ => !self.follows_one_of(NO_TYPES),
        };
        let is_listed = self.before.ends_with(',') && self.precedes(&['=', ';', ',']) && !self.before.contains('(');
        let is_wrapped = self.before.is_empty() && (self.has_signature() && !self.ends_statement());
        let ends_name = self.precedes(&['(', '<', '=', ';', ',', ')', '{', '[', '/', '\r', '\n']);
        self.follows_one_of("class interface enum record") || is_listed || is_wrapped || (ends_in_type && ends_name)
    }

    /// C#'s `void IDisposable.Dispose()`.
    fn after_interface(&self) -> bool {
        let is_interface = |word: &str| word.strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase));
        self.before.ends_with('.') && !self.before.contains(['=', '(']) && words(self.before).any(is_interface)
    }

    fn in_ruby(&self) -> bool {
        const MACROS: [&str; 11] = [
            "attr",
            "alias",
            "define",
            "delegat",
            "has_",
            "belongs_to",
            "scope",
            "Struct",
            "Data",
            "Class.",
            "Module.",
        ];
        let is_in_header = ["def", "class", "module"].iter().any(|keyword| self.line_has(keyword))
            && (self.before.ends_with('.') || self.before.ends_with("::"));
        let is_symbol = self.before.ends_with(':')
            && (self.before.starts_with(':') || MACROS.iter().any(|name| self.before.contains(name)));
        let is_assigned = self.is_assigned() || ["||=", "+=", "-=", "|="].iter().any(|it| self.after.starts_with(it));
        self.follows_one_of("def class module alias")
            || is_in_header
            || is_symbol
            || (is_assigned && self.follows(&['@', ';', '=']))
    }

    /// Whether the name starts its line, or follows one of these characters.
    fn follows(&self, characters: &[char]) -> bool {
        self.before.is_empty() || self.before.ends_with(characters)
    }

    /// Whether the name follows one of these words, which spaces separate.
    fn follows_one_of(&self, keywords: &str) -> bool {
        keywords.split(' ').any(|keyword| keyword == self.previous)
    }

    /// Whether one of these characters comes next.
    fn precedes(&self, characters: &[char]) -> bool {
        self.after.starts_with(characters)
    }

    /// Whether a word stands earlier on the line.
    fn line_has(&self, keyword: &str) -> bool {
        words(self.before).any(|word| word == keyword)
    }

    /// Whether `=` follows, and is no comparison.
    fn is_assigned(&self) -> bool {
        self.precedes(&['=']) && !self.after.starts_with("==")
    }

    /// Whether the line ends in `;`.
    fn ends_statement(&self) -> bool {
        self.after.lines().next().is_some_and(|rest| rest.trim_end().ends_with(';'))
    }

    /// Whether parentheses follow that may hold parameters: a body or a type comes after them, or they hold a type.
    fn has_signature(&self) -> bool {
        if !self.precedes(&['(']) || self.after[1..].starts_with(['"', '\'', '`']) {
            return false;
        }
        let mut depth = 0;
        for (index, byte) in self.after.bytes().enumerate().take(MAX_PARAMETERS) {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            if depth == 0 {
                let (inside, rest) = (&self.after[1..index], self.after[index + 1..].trim_start());
                let is_typed =
                    inside.trim_start_matches(|it| is_word_part(it) || ".? \r\n".contains(it)).starts_with(':');
                return is_typed || rest.starts_with(['{', ':']) || rest.starts_with("throws");
            }
        }
        true
    }
}
