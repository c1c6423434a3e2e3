//! Compiles a [`Rule`] from a code pattern, from YAML, or from a rule of an ast-grep project.

use ast_grep_config::{DeserializeEnv, GlobalRules, RuleConfig, SerializableRuleConfig};
use ast_grep_core::Matcher;
use serde_json::{Value, json};

use super::document::{
    Matching, deserialize, expand_patterns, own_patterns, take_template, vocabulary_of, with_wildcard_named,
};
use super::prefilter::Prefilter;
use super::{Flaw, Reach, Rule, RuleError, files, utilities};
use crate::globs::PathSet;
use crate::syntax::Language;
use crate::syntax::pattern::{Grammar, compiled, macro_calls};
use crate::syntax::rewrite::{RuleInfo, Template};
use crate::text;

impl Rule {
    /// Compiles one code pattern. `fix` is the template of its replacement.
    pub fn from_pattern(pattern: &str, language: Language, fix: Option<&str>) -> Result<Vec<Self>, RuleError> {
        let named = fix.and_then(|fix| with_wildcard_named(pattern, fix));
        let (pattern, fix) = named.as_ref().map_or((pattern, fix), |(pattern, fix)| (pattern, Some(fix)));
        Self::with_dialects(json!({ "language": language, "rule": { "pattern": pattern } }), fix)
    }

    /// Compiles whole rules, one for each YAML document. `fix` is for those that have none.
    pub fn from_yaml(yaml: &str, fix: Option<&str>) -> Result<Vec<Self>, RuleError> {
        let documents: Vec<SerializableRuleConfig<Grammar>> =
            ast_grep_config::from_multiple(yaml).map_err(|error| {
                let line = error.location().map_or(1, |location| location.line() as usize);
                RuleError { line, ..RuleError::from_parser(&error.without_snippet().to_string()) }
            })?;
        if documents.is_empty() {
            return Err(RuleError::new("it is empty"));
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
        language_overrides: Vec<(PathSet, Language)>,
    ) -> Result<Self, RuleError> {
        const KEYS: [&str; 9] =
            ["id", "language", "rule", "constraints", "utils", "transform", "fix", "rewriters", "message"];
        let known = document.as_object().into_iter().flatten().filter(|(key, _)| KEYS.contains(&key.as_str()));
        let mut known = Value::Object(known.map(|(key, value)| (key.clone(), value.clone())).collect());
        utilities::normalize_names(&mut known);
        let read_shared = |utility: &Value| {
            let mut utility = utility.clone();
            expand_patterns(&mut utility, Matching::Strict)?;
            deserialize(&utility)
        };
        let shared = shared.iter().filter(|rule| !rule.is_null()).map(read_shared).collect::<Result<_, _>>()?;
        let globals = DeserializeEnv::<Grammar>::parse_global_utils(shared)
            .map_err(|error| RuleError::new(&text::root_cause(&error)))?;
        Ok(Self { language_overrides, ..Self::compile(known, &globals, Matching::Strict)? })
    }

    /// Compiles a rule for its language, and a TypeScript rule for TSX too. TSX has a grammar of its own, but people
    /// who write `ts` mean both.
    fn with_dialects(mut document: Value, shared_fix: Option<&str>) -> Result<Vec<Self>, RuleError> {
        let shares_fix = document["fix"].is_null();
        if shares_fix {
            document["fix"] = shared_fix.into();
        }
        let compile =
            |document| Ok(Self { shares_fix, ..Self::compile(document, &GlobalRules::default(), Matching::Lenient)? });
        let own: Result<Self, RuleError> = compile(document.clone());
        if deserialize::<Language>(&document["language"])? != Language::TypeScript {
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

    /// Compiles one rule's document for one grammar. A rule that sets a `strictness` is always matched strictly.
    fn compile(written: Value, globals: &GlobalRules, matching: Matching) -> Result<Self, RuleError> {
        let Grammar(language) = deserialize(&written["language"])?;
        let json = written.to_string();
        let has_negation = json.contains("\"not\":");
        let matching = if json.contains("\"strictness\":\"") { Matching::Strict } else { matching };
        let is_lenient = matching == Matching::Lenient;

        let mut expanded = written.clone();
        let mut flaws = expand_patterns(&mut expanded, matching)?;
        let needs_strict_config = is_lenient && !written["fix"].is_null();
        let strict_config = if needs_strict_config { strict_config(&written, &expanded, globals)? } else { None };
        let fix_text = take_template(&mut expanded);
        let config =
            RuleConfig::try_from(deserialize(&expanded)?, globals).map_err(|error| compile_error(&error, &flaws))?;

        let mut fix = None;
        if let Some(text) = fix_text {
            match compile_fix(&text, &written, &expanded, &config) {
                Ok(template) => fix = Some(template),
                Err(variable) => flaws.push(Flaw::UnknownVariable(variable)),
            }
        }
        // A `not` may ask for the very type that would be left out, or exclude the very macro that would be searched.
        let vocabulary = if is_lenient && !has_negation { vocabulary_of(&mut expanded, language) } else { None };
        let may_exclude_macros = has_negation && (json.contains("macro") || json.contains('!'));
        Ok(Self {
            kinds: config.matcher.potential_kinds().map(|kinds| kinds.iter().collect()),
            reach: Reach::of(&written),
            config,
            strict_config,
            vocabulary,
            searches_macros: is_lenient && language == Language::Rust && !may_exclude_macros,
            calls_macro: macro_calls::occur_in(&json),
            files: files::path_set(&expanded)?,
            named_files: files::written_globs(&expanded),
            prefilter: Prefilter::of(&expanded["rule"], language),
            has_negation,
            fix,
            shares_fix: false,
            language_overrides: Vec::new(),
            flaws,
        })
    }
}

/// Compiles a rule without its patterns' other spellings. `None` where that is the same as `lenient`, or fails.
fn strict_config(
    written: &Value,
    lenient: &Value,
    globals: &GlobalRules,
) -> Result<Option<RuleConfig<Grammar>>, RuleError> {
    let mut strict = written.clone();
    expand_patterns(&mut strict, Matching::Strict)?;
    if strict == *lenient {
        return Ok(None);
    }
    take_template(&mut strict);
    Ok(RuleConfig::try_from(deserialize(&strict)?, globals).ok())
}

/// Explains why ast-grep refused a rule. A fatal mistake in its pattern says more than ast-grep's own error.
fn compile_error(error: &dyn std::error::Error, flaws: &[Flaw]) -> RuleError {
    match flaws.first() {
        Some(Flaw::Pattern { cause, help, is_fatal: true, .. }) => {
            RuleError { help: Some(help), ..RuleError::new(cause) }
        }
        _ => RuleError::new(&text::root_cause(error)),
    }
}

/// Compiles the text of a rule's fix. The error is a variable that the rule does not define.
fn compile_fix(fix: &str, written: &Value, expanded: &Value, config: &RuleConfig<Grammar>) -> Result<Template, String> {
    let Grammar(language) = config.language;
    let patterns = own_patterns(&expanded["rule"]).into_iter();
    let written_patterns = own_patterns(&written["rule"]);
    let is_terminated = |pattern: &&Value| pattern.as_str().is_none_or(|code| code.trim_end().ends_with(';'));
    let rule = RuleInfo {
        language,
        variables: config.matcher.defined_vars(),
        text: &json!([written["rule"], written["utils"], written["constraints"]]).to_string(),
        patterns: patterns.filter_map(|pattern| compiled::compile(pattern, language)).collect(),
        keeps_terminator: !written_patterns.is_empty() && !written_patterns.iter().any(is_terminated),
    };
    Template::new(fix, rule)
}
