//! The white space that means something, for each language.
//!
//! A grammar accepts more than its language does, such as a stray indent in Python. So what a language's own tokenizer
//! makes of white space is written into the form here, whether or not the tree shows it.

use std::ops::Range;

use crate::syntax::{Language, Node};
use crate::text::static_regex;

/// Ends each token of a form.
pub(super) const SEPARATOR: char = '\0';
/// Stands for a line break that means something.
pub(super) const LINE_BREAK: char = '\u{1}';

/// The tokens of JavaScript and TypeScript after which a line break ends or changes a statement.
const ENDS_LINE_AFTER: &str = "return throw yield break continue async await using let get set static accessor type \
    declare abstract namespace module interface readonly public private protected override asserts";
/// The tokens before which one does.
const ENDS_LINE_BEFORE: &str = "++ -- => ! as satisfies is extends";

/// How much white space a language heeds, beyond what its tree shows.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Nothing,
    /// Line breaks beside some tokens, and the text in JSX.
    JavaScript,
    /// Indentation, and line breaks outside brackets.
    Python,
    LineBreaks,
    /// Line breaks, and whether there is a space: all but indentation and blank lines.
    LineBreaksAndSpaces,
}

/// Writes a file's tokens, in order, with the white space before each that means something.
pub(super) struct Layout<'a> {
    source: &'a str,
    rule: Rule,
    /// Whether the next token is directly in a JSX element, where spaces are text.
    pub is_in_jsx: bool,
    /// The bytes of the last token.
    previous: Range<usize>,
    /// How many brackets are open.
    brackets: usize,
    /// The indentation of each open Python block.
    indents: Vec<&'a str>,
}

impl<'a> Layout<'a> {
    /// `None` for a language whose white space is not understood, such as YAML or the shell's.
    pub fn new(source: &'a str, language: Language) -> Option<Self> {
        let rule = match language {
            Language::Rust | Language::Java | Language::Json => Rule::Nothing,
            Language::JavaScript | Language::TypeScript | Language::Tsx => Rule::JavaScript,
            Language::Python => Rule::Python,
            // Blank lines end cgo's preamble and an example's expected output.
            Language::Go if source.contains("\"C\"") || source.to_lowercase().contains("output:") => return None,
            Language::Go => Rule::LineBreaks,
            Language::Ruby if source.contains("method_added") => return None,
            Language::CSharp if !source.contains('#') => Rule::Nothing,
            Language::CSharp | Language::Kotlin | Language::Ruby | Language::C | Language::Cpp => {
                Rule::LineBreaksAndSpaces
            }
            _ => return None,
        };
        // A lone carriage return ends a line for some compilers, and is not seen in a diff.
        let is_plain = !source.contains([SEPARATOR, LINE_BREAK]) && !source.replace("\r\n", "").contains('\r');
        is_plain.then(|| Self { source, rule, is_in_jsx: false, previous: 0..0, brackets: 0, indents: vec![""] })
    }

    /// The text after the last token.
    pub fn rest(&self) -> &str {
        &self.source[self.previous.end..]
    }

    /// Appends a token. `None` if its indentation is an error.
    pub fn write_token(&mut self, kind: &str, span: Range<usize>, form: &mut String) -> Option<()> {
        static_regex!(BREAK_WITH_INDENT, r"[ \t\r]*\n[ \t\r\n]*");
        static_regex!(INDENT, r"\r?\n[ \t]*");
        let text = self.source.get(span.clone())?;
        let is_comment = kind.contains("comment");
        if text.trim_ascii().is_empty() && kind != "jsx_text" && !is_verbatim(kind) {
            return Some(());
        }
        // Some grammars count the line break as part of a comment.
        let text = if is_comment { text.trim_ascii_end() } else { text };
        let gap = self.source.get(self.previous.end..span.start)?;
        self.write_gap(gap, text, is_comment, form)?;
        form.extend([kind, " "]);
        match kind {
            "jsx_text" => form.push_str(&BREAK_WITH_INDENT.replace_all(text, "\n")),
            _ if is_comment && !text.contains("```") => form.push_str(&INDENT.replace_all(text, "\n")),
            _ => form.push_str(text),
        }
        form.push(SEPARATOR);
        match kind {
            "(" | "[" | "{" => self.brackets += 1,
            ")" | "]" | "}" => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        self.previous = span.start..span.start + text.len();
        self.is_in_jsx = false;
        Some(())
    }

    /// Appends what means something of the `gap` before the token `next`.
    fn write_gap(&mut self, gap: &'a str, next: &str, is_comment: bool, form: &mut String) -> Option<()> {
        let previous = &self.source[self.previous.clone()];
        // A grammar may keep a token or a backslash out of its tree.
        if !gap.trim_ascii().is_empty() {
            form.push_str(gap);
        }
        let starts_line = gap.contains('\n') || previous.is_empty();
        let is_among = |list: &str, token: &str| list.split(' ').any(|word| word == token);
        let heeds_break = match self.rule {
            Rule::Nothing => false,
            Rule::JavaScript => {
                starts_line
                    && (is_among(ENDS_LINE_AFTER, previous) || is_among(ENDS_LINE_BEFORE, next))
                    && !negates_next_operand(previous, next)
            }
            Rule::Python => self.brackets == 0,
            Rule::LineBreaks | Rule::LineBreaksAndSpaces => true,
        };
        if starts_line && (heeds_break || is_comment) {
            form.push(LINE_BREAK);
            // In Ruby, a blank line ends a chain of calls, also one that goes on after a comment.
            let follows_blank = self.rule == Rule::LineBreaksAndSpaces && gap.matches('\n').count() > 1;
            if follows_blank && goes_on_with_a_call(self.rest()) {
                form.push(LINE_BREAK);
            }
        } else if !starts_line && self.is_in_jsx {
            form.push_str(gap);
        } else if !starts_line && !gap.is_empty() && self.rule == Rule::LineBreaksAndSpaces {
            form.push(' ');
        }
        if self.rule == Rule::Python && starts_line && heeds_break && !is_comment {
            let level = self.python_level(gap.rsplit('\n').next()?)?;
            form.extend(std::iter::repeat_n('>', level));
        }
        Some(())
    }

    /// How many blocks deep a Python statement with this indentation is. `None` if it fits no open block.
    fn python_level(&mut self, indent: &'a str) -> Option<usize> {
        let current = *self.indents.last()?;
        if indent.len() > current.len() && indent.starts_with(current) && !indent.contains('\x0c') {
            self.indents.push(indent);
        }
        let level = self.indents.iter().position(|open| *open == indent)?;
        self.indents.truncate(level + 1);
        Some(level)
    }
}

/// Whether the first line of `rest` that is neither blank nor a `#` comment starts with `.` or `&.`.
fn goes_on_with_a_call(rest: &str) -> bool {
    let next = rest.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    next.is_some_and(|line| line.starts_with('.') || line.starts_with("&."))
}

/// Whether a node is the use of a Rust macro that may read the spacing of its tokens, as `stringify!` does.
pub(super) fn is_foreign_macro(node: &Node<'_>) -> bool {
    const PLAIN: &str = "assert assert_eq assert_ne eprintln format matches panic print println vec write writeln";
    let is_plain = |name: Node<'_>| PLAIN.split(' ').any(|plain| plain == name.text());
    node.kind() == "macro_invocation"
        && (!node.field("macro").is_some_and(is_plain) || node.text().contains("stringify"))
}

/// Whether a `!` plainly starts an operand, so that a line break before it cannot matter.
fn negates_next_operand(previous: &str, next: &str) -> bool {
    matches!(previous, ";" | "{" | "(" | "," | "&&" | "||") && next == "!"
}

/// Whether a node of this kind is taken whole, because white space inside it is content.
pub(super) fn is_verbatim(kind: &str) -> bool {
    const WORDS: [&str; 11] = [
        "string",
        "comment",
        "heredoc",
        "regex",
        "template_literal",
        "char",
        "subshell",
        "symbol",
        "preproc_def",
        "preproc_function_def",
        "preproc_call",
    ];
    kind != "concatenated_string" && WORDS.iter().any(|word| kind.contains(word))
}
