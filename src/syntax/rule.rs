//! Compiles ast-grep rules.

use ast_grep_config::{DeserializeEnv, GlobalRules, RuleConfig, SerializableRuleConfig};
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::replacer::Replacer;
use serde_json::{Value, json};

use super::clues::Prefilter;
use super::document::{add_readings, files_of, own_patterns, read, spelt_in, take_template, with_wildcard_named};
use super::edit::{Edit, Harm};
use super::embedded::{self, Container};
use super::grammar::Grammar;
use super::template::{Found, Scope, Template};
use super::views::Spelt;
use super::{Language, Reach, are_related, language_of, macros, readings, utilities};
use crate::globs::PathSet;
use crate::text;

/// One rule, compiled for one grammar.
pub struct Rule {
    pub(super) config: RuleConfig<Grammar>,
    /// The same without the other spellings of its patterns, where it has some and a fix.
    as_written: Option<RuleConfig<Grammar>>,
    /// `None` where types and modifiers have to be as the patterns have them.
    pub(super) spelt: Option<Spelt>,
    /// Whether it also reads the arguments of Rust's macros.
    pub(super) opens_macros: bool,
    /// Whether a pattern of it has a call of one.
    pub(super) names_macro: bool,
    files: PathSet,
    named_files: Vec<String>,
    clues: Prefilter,
    /// Whether it has a `not`, which may be about what stands around a match.
    has_negation: bool,
    fix: Option<Template>,
    /// Whether its fix is the whole check's.
    shares_fix: bool,
    /// Paths that a project gives another language than their ending's.
    remapped: Vec<(PathSet, Language)>,
    pub flaws: Vec<Flaw>,
}

/// A part of a rule that does not do what it seems to.
#[derive(Clone, PartialEq)]
pub enum Flaw {
    /// `is_fatal` says that the whole rule can never match.
    Pattern { text: String, cause: String, help: &'static str, is_fatal: bool },
    /// The fix uses this variable, which the rule does not define, and so the rule has no fix.
    UnknownVariable(String),
}

pub struct BadRule {
    pub cause: String,
    /// Counted from 1 within the rule's text.
    pub line: usize,
    /// A remedy that is particular to the cause.
    pub help: Option<&'static str>,
}

impl BadRule {
    /// In some languages ast-grep has put `µ` for `$`.
    pub(super) fn new(cause: &str) -> Self {
        let cause = cause.lines().next().unwrap_or_default().trim_end_matches('.').replace('µ', "$");
        Self { cause, line: 1, help: None }
    }
}

impl Rule {
    /// Compiles one code pattern. `fix` is the template of its replacement.
    pub fn from_pattern(pattern: &str, language: Language, fix: Option<&str>) -> Result<Vec<Self>, BadRule> {
        let named = fix.and_then(|fix| with_wildcard_named(pattern, fix));
        let (pattern, fix) = named.as_ref().map_or((pattern, fix), |(pattern, fix)| (pattern, Some(fix)));
        Self::with_dialects(json!({ "language": language, "rule": { "pattern": pattern } }), fix)
    }

    /// Compiles whole rules, one for each YAML document. `fix` is for those that have none.
    pub fn from_yaml(yaml: &str, fix: Option<&str>) -> Result<Vec<Self>, BadRule> {
        let documents: Vec<SerializableRuleConfig<Grammar>> =
            ast_grep_config::from_multiple(yaml).map_err(|error| {
                let line = error.location().map_or(1, |location| location.line() as usize);
                let message = error.without_snippet().to_string();
                BadRule { line, ..BadRule::new(message.split(" at line ").next().unwrap_or(&message)) }
            })?;
        if documents.is_empty() {
            return Err(BadRule::new("it is empty"));
        }
        let mut rules = Vec::new();
        for mut document in documents {
            // It may hold what JSON cannot.
            document.metadata = None;
            rules.extend(Self::with_dialects(json!(document), fix)?);
        }
        Ok(rules)
    }

    /// Compiles a rule of an ast-grep project, for its own language only. The caller applies `files` and `ignores`.
    pub fn from_project(
        document: &Value,
        shared: &[Value],
        remapped: Vec<(PathSet, Language)>,
    ) -> Result<Self, BadRule> {
        const KEYS: [&str; 9] =
            ["id", "language", "rule", "constraints", "utils", "transform", "fix", "rewriters", "message"];
        let known = document.as_object().into_iter().flatten().filter(|(key, _)| KEYS.contains(&key.as_str()));
        let mut known = Value::Object(known.map(|(key, value)| (key.clone(), value.clone())).collect());
        utilities::respell(&mut known);
        let read_shared = |utility: &Value| {
            let mut utility = utility.clone();
            add_readings(&mut utility, false)?;
            read(&utility)
        };
        let shared = shared.iter().filter(|rule| !rule.is_null()).map(read_shared).collect::<Result<_, _>>()?;
        let globals = DeserializeEnv::<Grammar>::parse_global_utils(shared)
            .map_err(|error| BadRule::new(&text::root_cause(&error)))?;
        Ok(Self { remapped, ..Self::compile(known, &globals, false)? })
    }

    /// TSX has a grammar of its own, but people who write `ts` mean both.
    fn with_dialects(mut document: Value, shared_fix: Option<&str>) -> Result<Vec<Self>, BadRule> {
        let shares_fix = document["fix"].is_null();
        if shares_fix {
            document["fix"] = shared_fix.into();
        }
        let compile = |document| Ok(Self { shares_fix, ..Self::compile(document, &GlobalRules::default(), true)? });
        let own: Result<Self, BadRule> = compile(document.clone());
        if read::<Language>(&document["language"])? != Language::TypeScript {
            return Ok(vec![own?]);
        }
        document["language"] = json!(Language::Tsx);
        match (own, compile(document)) {
            // A pattern need suit only one of the two.
            (Ok(own), Ok(tsx)) => {
                let flaws = if tsx.flaws.len() < own.flaws.len() { tsx.flaws.clone() } else { own.flaws.clone() };
                Ok(vec![Self { flaws: flaws.clone(), ..own }, Self { flaws, ..tsx }])
            }
            (Ok(rule), Err(_)) | (Err(_), Ok(rule)) => Ok(vec![rule]),
            (Err(bad), Err(_)) => Err(bad),
        }
    }

    /// With `is_lenient`, a pattern also matches other spellings of its code, which it does not in ast-grep.
    fn compile(mut document: Value, shared: &GlobalRules, is_lenient: bool) -> Result<Self, BadRule> {
        let written = document.clone();
        let Grammar(language) = read(&document["language"])?;
        let whole = written.to_string();
        let (has_negation, is_lenient) =
            (whole.contains("\"not\":"), is_lenient && !whole.contains("\"strictness\":\""));
        let mut flaws = add_readings(&mut document, is_lenient)?;
        let mut as_written = None;
        if is_lenient && !written["fix"].is_null() {
            let mut strict = written.clone();
            add_readings(&mut strict, false)?;
            if strict != document {
                take_template(&mut strict);
                as_written = RuleConfig::try_from(read(&strict)?, shared).ok();
            }
        }
        let fix = take_template(&mut document);
        let config = RuleConfig::try_from(read(&document)?, shared).map_err(|error| match flaws.first() {
            Some(Flaw::Pattern { cause, help, is_fatal: true, .. }) => {
                BadRule { help: Some(help), ..BadRule::new(cause) }
            }
            _ => BadRule::new(&text::root_cause(&error)),
        })?;

        let template = |fix: String| {
            let patterns = own_patterns(&document["rule"]).into_iter();
            let is_terminated = |pattern: &&Value| pattern.as_str().is_none_or(|code| code.trim_end().ends_with(';'));
            let as_written = own_patterns(&written["rule"]);
            let scope = Scope {
                language,
                variables: config.matcher.defined_vars(),
                rule: &json!([written["rule"], written["utils"], written["constraints"]]).to_string(),
                patterns: patterns.filter_map(|pattern| readings::compile(pattern, language)).collect(),
                keeps_terminator: !as_written.is_empty() && !as_written.iter().any(is_terminated),
            };
            Template::new(&fix, scope)
        };
        let fix = fix.and_then(|fix| template(fix).map_err(|unknown| flaws.push(Flaw::UnknownVariable(unknown))).ok());
        Ok(Self {
            files: files_of(&document)?,
            clues: Prefilter::of(&document["rule"], language),
            named_files: document["files"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|glob| Some(glob.as_str()?.into()))
                .collect(),
            // A `not` may ask for the very type that would be left out.
            spelt: (is_lenient && !has_negation).then(|| spelt_in(&mut document, language)).flatten(),
            opens_macros: is_lenient
                && language == Language::Rust
                && !(has_negation && (whole.contains("macro") || whole.contains('!'))),
            names_macro: macros::is_called_in(&whole),
            has_negation,
            as_written,
            shares_fix: false,
            config,
            fix,
            remapped: Vec::new(),
            flaws,
        })
    }

    pub fn language(&self) -> Language {
        self.config.language.0
    }

    /// The globs under its `files`.
    pub fn named_files(&self) -> &[String] {
        &self.named_files
    }

    /// Whether it has taken the whole check's fix.
    pub fn has_shared_fix(&self) -> bool {
        self.shares_fix && self.fix.is_some()
    }

    pub fn drop_shared_fix(&mut self) {
        self.fix.take_if(|_| self.shares_fix);
    }

    /// `false` only where the rule matches nothing in `text`.
    pub fn may_match(&self, text: &str) -> bool {
        self.clues.are_in(text)
    }

    /// Whether a match in a line that is parsed by itself would be one in its file too.
    pub(super) fn can_judge_one_line(&self) -> bool {
        !self.has_negation && !self.clues.is_empty()
    }

    /// Whether the whole file at `path` is in its language and among its `files`.
    pub fn applies_to(&self, path: &str) -> bool {
        self.reach(path) == Some(Reach::Whole)
    }

    /// What it reads of the file at `path`, if anything.
    pub fn reach(&self, path: &str) -> Option<Reach> {
        let remapped = self.remapped.iter().find(|(paths, _)| paths.contains(path)).map(|(_, language)| *language);
        let reach = if remapped.or_else(|| language_of(path)) == Some(self.language()) {
            Reach::Whole
        } else if remapped.is_none_or(|language| language == Language::Html)
            && Container::of(path)?.may_hold(path, self.language())
        {
            Reach::Embedded
        } else {
            return None;
        };
        self.files.contains(path).then_some(reach)
    }

    /// Whether it reads this file. For a file with no ending, that depends on how `text` starts.
    pub fn reads(&self, path: &str, text: &str) -> bool {
        match self.reach(path) {
            Some(Reach::Embedded) if Container::of(path) == Some(Container::Script) => {
                embedded::script_language(path, text) == Some(self.language())
            }
            reach => reach.is_some(),
        }
    }

    /// How it would read what its author may have meant too: code in a related language, or with `is_named`, a file of
    /// no known language.
    pub fn further_reach(&self, path: &str, is_named: bool) -> Option<Reach> {
        let is_for_scripts = matches!(self.language(), Language::JavaScript | Language::TypeScript);
        let reach = match (Container::of(path), language_of(path)) {
            (Some(Container::Page), _) if is_for_scripts => Reach::EmbeddedRelative,
            (_, Some(language)) if are_related(self.language(), language) => Reach::Whole,
            (None | Some(Container::Script), None) if is_named => Reach::Whole,
            _ => return None,
        };
        self.files.contains(path).then_some(reach)
    }

    pub(super) fn edit(&self, found: &Found<'_>, source: &str) -> Option<Result<Edit, Harm>> {
        let widened = self.config.fixer.first().map(|fixer| fixer.get_replaced_range(found, &self.config.matcher));
        let fix = self.fix.as_ref()?;
        let differs = |strict: &RuleConfig<Grammar>| strict.matcher.match_node(found.get_node().clone()).is_none();
        Some(if self.as_written.as_ref().is_some_and(differs) {
            Err(Harm::Differs)
        } else {
            fix.edit(found, source, widened)
        })
    }
}
