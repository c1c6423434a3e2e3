//! Decides whether a check orders a command. A command that is only mentioned is never run.

use std::sync::LazyLock;

use regex::Regex;

use super::Script;
use crate::domain::{Result, SourceFile, Tier};
use crate::markdown::{Block, BlockKind, Fence, Inline};
use crate::process::Interpreter;
use crate::text::constant;

/// Stands for a code span while a sentence is matched.
const CODE: char = '\u{E000}';

/// A whole sentence that requires quoted commands to succeed.
static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^
        (?: [^\x{E000}]* [,:—–] \s* | (?:please\ )? (?:ensure|make\ sure|verify|check) (?:\ that)? \s )?
        (?: (?:the\ )? commands?\  | running\  | run\  | both\  )?
        \x{E000} (?: (?: ,\ | ,?\ and\ (?:then\ )? ) \x{E000} )*
        (?: \s* [,:—–-] | \ and | \ which )? \s (?: (?:it|this|they|which)\  )?
        (?: (?: must | should | has\ to | have\ to | needs?\ to ) \s (?: (?:always|still|both|all|also)\  )? (?: pass | succeed | exit\ ZERO )
          | passes | succeeds | exits\ ZERO )
        (?: ,? \s (?: with | without | cleanly | clean | before | after | on | in | for | and | when | locally | too | as\ well ) (?:\ .*)? | \s* [(:—–] .* )? $";
    let zero = r"(?: (?:with\ )? (?:(?:exit\ )?(?:code|status)\ )? (?:0|zero) | cleanly | successfully )";
    #[allow(clippy::expect_used)]
    Regex::new(&pattern.replace("ZERO", zero)).expect("the expression is a constant")
});

/// Words that make a sentence an illustration or a prohibition.
const MENTIONS: [&str; 14] = [
    "never", "not", "don't", "don’t", "avoid", "example", "e.g", "instance", "like", "such", "say", "says", "write",
    "assume",
];

/// The script under `### Run`.
pub(super) fn under_run(file: &SourceFile, heading_line: usize, blocks: &[Block]) -> Result<Script> {
    if let Some(script) = blocks.iter().filter_map(|block| script_in(block, true)).reduce(Script::followed_by) {
        return Ok(script);
    }
    if let [Block { kind: BlockKind::Prose(inlines), line, .. }] = blocks
        && let [Inline::Code(command)] = inlines.as_slice()
    {
        return Ok(Script::quoted(command, *line));
    }
    Err(file.problem(
        heading_line,
        "",
        "`### Run` has no shell fence under it",
        "put the command in a fence that opens with ```sh",
    ))
}

/// The commands that a check's own prose orders, if any. `whole` says that no subsection follows.
pub(super) fn in_prose(blocks: &[Block], tier: Tier, whole: bool) -> Option<Vec<Script>> {
    if let ([block], Tier::Gate, true) = (blocks, tier, whole)
        && let Some(script) = script_in(block, false).or_else(|| bare_order(block))
    {
        return Some(vec![script]);
    }
    let mut commands = Vec::new();
    let mut introduces_examples = false;
    for block in blocks {
        let BlockKind::Prose(inlines) = &block.kind else { continue };
        let (prose, codes) = outline(inlines);
        if !introduces_examples {
            commands.extend(required(&prose, &codes).iter().map(|command| Script::quoted(command, block.line)));
        }
        introduces_examples |= prose.ends_with(':') && only_mentions(&prose);
    }
    // Each runs by itself, unless one only prepares the shell for the others.
    let prepares = |command: &Script| {
        let first_word = command.text.split(' ').next().unwrap_or_default();
        matches!(first_word, "cd" | "export" | "source" | ".") && !command.text.contains(['&', ';'])
    };
    if commands.iter().any(prepares) {
        commands = Vec::from_iter(commands.into_iter().reduce(Script::followed_by));
    }
    (!commands.is_empty()).then_some(commands)
}

fn script_in(block: &Block, under_run: bool) -> Option<Script> {
    let BlockKind::Fence(Fence { language, text, line, .. }) = &block.kind else { return None };
    let numbered = text.trim_end().lines().zip(line + 1..);
    let (texts, lines): (Vec<_>, Vec<_>) = match language.as_str() {
        "sh" | "bash" | "shell" | "zsh" => numbered.unzip(),
        "" if under_run => numbered.unzip(),
        "console" if under_run => numbered.filter_map(|(text, line)| Some((text.strip_prefix("$ ")?, line))).unzip(),
        _ => return None,
    };
    let wants_bash =
        language == "bash" || texts.first().is_some_and(|first| first.starts_with("#!") && first.contains("bash"));
    let shell = if wants_bash { Interpreter::Bash } else { Interpreter::Sh };
    let does_something = texts.iter().any(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    does_something.then(|| Script { text: texts.join("\n"), shell, lines })
}

/// "Run `cmd`."
fn bare_order(block: &Block) -> Option<Script> {
    let BlockKind::Prose(inlines) = &block.kind else { return None };
    let (prose, codes) = outline(inlines);
    (prose.trim_end_matches('.').replace(':', "") == format!("run {CODE}"))
        .then(|| Script::quoted(codes[0], block.line))
}

/// The prose in lower case with a mark for each code span, and those spans.
fn outline(inlines: &[Inline]) -> (String, Vec<&str>) {
    let (mut prose, mut codes) = (String::new(), Vec::new());
    for inline in inlines {
        match inline {
            Inline::Text(text) => prose.push_str(&text.to_lowercase().replace(CODE, "")),
            Inline::Code(code) if code == "0" => prose.push('0'),
            Inline::Code(code) => {
                prose.push(CODE);
                codes.push(code.as_str());
            }
        }
    }
    (crate::text::squeeze(&prose), codes)
}

fn required(prose: &str, codes: &[&str]) -> Vec<String> {
    if codes.is_empty() {
        return Vec::new();
    }
    // "Run `x`. It must pass." is one requirement in two sentences.
    let prose =
        prose.replace("e.g. ", "e.g, ").replace("; ", ". ").replace(&format!("{CODE}. it "), &format!("{CODE}, it "));
    // "`x` must pass, and so must `y`" is two in one.
    constant!(SO_MUST, "(pass|succeed),? (?:and so|as) must (\u{E000})");
    constant!(AND_ANOTHER, "(pass|succeed),? and (\u{E000} (?:must|should) (?:also )?(?:pass|succeed))");
    let prose = SO_MUST.replace_all(&prose, "$1. $2 must pass");
    let prose = AND_ANOTHER.replace_all(&AND_ANOTHER.replace_all(&prose, "$1. $2"), "$1. $2").into_owned();
    let mut codes = codes.iter();
    let mut commands = Vec::new();
    for sentence in prose.split(". ") {
        let quoted: Vec<_> = codes.by_ref().take(sentence.matches(CODE).count()).collect();
        let sentence = sentence.trim_end_matches(['.', '!']);
        let lead = sentence.split(CODE).next().unwrap_or_default();
        if !quoted.is_empty() && !only_mentions(lead) && REQUIREMENT.is_match(sentence) {
            let verb = [" pass", " succeed", " exit"].iter().filter_map(|verb| sentence[lead.len()..].find(verb)).min();
            let subjects = sentence[lead.len()..][..verb.unwrap_or(0)].matches(CODE).count();
            commands.extend(
                quoted[..subjects].iter().filter(|code| reads_as_command(code)).map(|code| (**code).to_owned()),
            );
        }
    }
    commands
}

fn only_mentions(words: &str) -> bool {
    words.split([' ', ',', ':', '(']).any(|word| MENTIONS.contains(&word.trim_end_matches('.')))
}

/// `parse()`, `User::new` and `user_id` are code, not commands.
fn reads_as_command(code: &str) -> bool {
    let program = code.split_whitespace().next().unwrap_or_default();
    let is_call = program.contains("::") || program.find('(').is_some_and(|at| at > 0 && !program[..at].ends_with('$'));
    let is_identifier = program == code
        && !code.contains('/')
        && code.contains(|character: char| character.is_uppercase() || "_.".contains(character));
    !program.is_empty() && !is_call && !is_identifier && !program.ends_with('/')
}
