//! Parses code and matches ast-grep rules against it.

mod clues;
mod outline;
mod utilities;

use std::ops::Range;

use ast_grep_config::{DeserializeEnv, Fixer, GlobalRules, RuleConfig, SerializableRuleConfig};
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Language as _, Matcher, Pattern};
pub use ast_grep_language::SupportLang as Language;

pub use outline::{Definition, DefinitionKind, Family, Outline};

use crate::globs::PathSet;
use crate::text;

pub type Node<'a> = ast_grep_core::Node<'a, StrDoc<Language>>;

pub fn language_of(path: &str) -> Option<Language> {
    Language::from_path(path)
}

pub fn language_named(name: &str) -> Option<Language> {
    if name.eq_ignore_ascii_case("sh") { Some(Language::Bash) } else { name.parse().ok() }
}

/// An ending that gives a file this language.
pub fn extension_of(language: Language) -> &'static str {
    const ENDINGS: &str =
        "sh c cpp cs css dart ex go hs tf html java js json kt lua md nix php py rb rs scala sol swift ts tsx yml zig";
    ENDINGS.split(' ').find(|ending| language_of(&format!("a.{ending}")) == Some(language)).unwrap_or("txt")
}

pub fn language_names() -> Vec<String> {
    Language::all_langs().iter().map(|language| language.to_string().to_lowercase()).collect()
}

/// One rule, compiled for one grammar.
pub struct Rule {
    config: RuleConfig<Language>,
    files: PathSet,
    clues: clues::Clues,
    /// Paths that a project gives another language than their ending's.
    remapped: Vec<(PathSet, Language)>,
}

pub struct BadRule {
    pub cause: String,
    /// Counted from 1 within the rule's text.
    pub line: usize,
}

impl BadRule {
    /// In some languages ast-grep has put `µ` for `$`.
    fn new(cause: &str) -> Self {
        Self { cause: cause.lines().next().unwrap_or_default().trim_end_matches('.').replace('µ', "$"), line: 1 }
    }
}

impl Rule {
    /// Compiles one code pattern. `fix` is the template of its replacement.
    pub fn from_pattern(pattern: &str, language: Language, fix: Option<&str>) -> Result<Vec<Self>, BadRule> {
        let bad = |error: &dyn std::error::Error| BadRule::new(&text::root_cause(error));
        if Pattern::try_new(pattern, language).map_err(|error| bad(&error))?.has_error() {
            return Err(BadRule::new(&format!("it does not parse as {language}")));
        }
        let rule = serde_json::json!({ "language": language.to_string(), "rule": { "pattern": pattern } });
        Self::from_yaml(&rule.to_string(), fix.map(|fix| spelt_as_in(pattern, fix)).as_deref())
    }

    /// Compiles whole rules, one for each YAML document.
    pub fn from_yaml(yaml: &str, fix: Option<&str>) -> Result<Vec<Self>, BadRule> {
        let documents: Vec<SerializableRuleConfig<Language>> =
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
            if let (None, Some(fix)) = (&document.fix, fix) {
                document.fix = serde_json::from_value(fix.into()).ok();
            }
            let mut for_tsx = document.clone();
            rules.push(Self::compile(document, &GlobalRules::default())?);
            // TSX has a grammar of its own, but people who write `ts` mean both.
            if for_tsx.language == Language::TypeScript {
                for_tsx.language = Language::Tsx;
                rules.extend(Self::compile(for_tsx, &GlobalRules::default()).ok());
            }
        }
        Ok(rules)
    }

    /// Compiles a rule of an ast-grep project, for its own language only. Its `files` and `ignores` are the caller's to apply.
    pub fn from_project(
        document: &serde_json::Value,
        shared: &[serde_json::Value],
        remapped: Vec<(PathSet, Language)>,
    ) -> Result<Self, BadRule> {
        const KEYS: [&str; 9] =
            ["id", "language", "rule", "constraints", "utils", "transform", "fix", "rewriters", "message"];
        fn read<T: serde::de::DeserializeOwned>(value: &serde_json::Value) -> Result<T, BadRule> {
            serde_json::from_str(&value.to_string())
                .map_err(|error| BadRule::new(error.to_string().split(" at line ").next().unwrap_or_default()))
        }
        let known = document.as_object().into_iter().flatten().filter(|(key, _)| KEYS.contains(&key.as_str()));
        let mut known = serde_json::Value::Object(known.map(|(key, value)| (key.clone(), value.clone())).collect());
        utilities::respell(&mut known);
        let shared = shared.iter().filter(|rule| !rule.is_null()).map(read).collect::<Result<_, _>>()?;
        let globals = DeserializeEnv::<Language>::parse_global_utils(shared)
            .map_err(|error| BadRule::new(&text::root_cause(&error)))?;
        Ok(Self { remapped, ..Self::compile(read(&known)?, &globals)? })
    }

    fn compile(document: SerializableRuleConfig<Language>, shared: &GlobalRules) -> Result<Self, BadRule> {
        // The type of these globs is private to ast-grep, but its JSON is not.
        let globs = |globs: serde_json::Value, prefix: &str| -> Vec<String> {
            let written =
                |glob: &serde_json::Value| Some(format!("{prefix}{}", glob.as_str().or(glob["glob"].as_str())?));
            globs.as_array().into_iter().flatten().filter_map(written).collect()
        };
        let files = PathSet::new(
            [globs(serde_json::json!(document.files), ""), globs(serde_json::json!(document.ignores), "!")].concat(),
        )
        .map_err(|bad| BadRule::new(&bad.message()))?;
        let clues = clues::Clues::of(&serde_json::json!(document.core.rule), document.language);
        let config = RuleConfig::try_from(document, shared).map_err(|error| BadRule::new(&text::root_cause(&error)))?;
        Ok(Self { config, files, clues, remapped: Vec::new() })
    }

    pub fn language(&self) -> Language {
        self.config.language
    }

    /// `false` only where the rule matches nothing in `text`.
    pub fn may_match(&self, text: &str) -> bool {
        self.clues.are_in(text)
    }

    pub fn applies_to(&self, path: &str) -> bool {
        let remapped = self.remapped.iter().find(|(paths, _)| paths.contains(path)).map(|(_, language)| *language);
        remapped.or_else(|| language_of(path)) == Some(self.config.language) && self.files.contains(path)
    }
}

/// ast-grep fills `$$$A` with nothing where the pattern says `$A`, and the other way round.
fn spelt_as_in(pattern: &str, fix: &str) -> String {
    text::constant!(VARIABLE, r"\$(?:\$\$)?([A-Z_][A-Z0-9_]*)");
    let respell = |used: &regex::Captures<'_>| {
        let bound =
            || VARIABLE.captures_iter(pattern).filter(|bound| bound[1] == used[1]).map(|bound| bound[0].to_owned());
        bound().find(|spelling| *spelling == used[0]).or_else(|| bound().next()).unwrap_or_else(|| used[0].into())
    };
    VARIABLE.replace_all(fix, respell).into_owned()
}

/// Whether an edit has given the file more syntax errors than it had.
pub fn is_broken_by(path: &str, before: &str, after: &str) -> bool {
    let errors = |text| Some(Tree::parse(text, language_of(path)?).ok()?.syntax_errors());
    errors(after) > errors(before)
}

pub struct Match {
    /// The index of the rule that matched.
    pub rule: usize,
    pub span: Range<usize>,
    pub message: Option<String>,
    pub edit: Option<Edit>,
}

#[derive(Clone)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

pub struct Tree(AstGrep<StrDoc<Language>>);

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.0.root()
    }

    pub fn parse(text: &str, language: Language) -> Result<Self, String> {
        AstGrep::try_new(text, language).map(Self)
    }

    /// Walks the tree once for all rules, entering only the nodes whose span is `wanted`.
    pub fn find(&self, rules: &[&Rule], wanted: impl Fn(&Range<usize>) -> bool) -> Vec<Match> {
        let kinds: Vec<_> = rules.iter().map(|rule| rule.config.matcher.potential_kinds()).collect();
        let mut matches = Vec::new();
        let mut pending = vec![self.0.root()];
        while let Some(node) = pending.pop() {
            for (index, Rule { config, .. }) in rules.iter().enumerate() {
                if kinds[index].as_ref().is_some_and(|kinds| !kinds.contains(node.kind_id().into())) {
                    continue;
                }
                let Some(found) = config.matcher.match_node(node.clone()) else { continue };
                let edit = |fixer: &Fixer| {
                    let edit = found.make_edit(&config.matcher, fixer);
                    let span = edit.position..edit.position + edit.deleted_length;
                    Edit { span, text: String::from_utf8_lossy(&edit.inserted_text).into_owned() }
                };
                matches.push(Match {
                    rule: index,
                    span: found.range(),
                    message: (!config.message.is_empty()).then(|| config.get_message(&found)),
                    edit: config.fixer.first().map(edit),
                });
            }
            pending.extend(node.children().filter(|child| wanted(&child.range())));
        }
        matches
    }

    /// The bytes of each function, class or the like that holds all of `span`, outermost first.
    pub fn definitions_around(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        const DEFINITIONS: [&str; 8] =
            ["function", "method", "constructor", "class", "impl_item", "struct", "interface", "trait"];
        const PARTS: [&str; 6] = ["body", "call", "invocation", "type", "parameters", "declarator"];
        let is_definition = |kind: &str| {
            DEFINITIONS.iter().any(|word| kind.contains(word)) && !PARTS.iter().any(|word| kind.ends_with(word))
        };
        let holds = |range: Range<usize>| range.start <= span.start && span.end <= range.end;
        let path =
            std::iter::successors(Some(self.0.root()), |node| node.children().find(|child| holds(child.range())));
        path.filter(|node| node.is_named() && is_definition(&node.kind())).map(|node| node.range()).collect()
    }

    fn syntax_errors(&self) -> usize {
        self.0.root().dfs().filter(|node| node.is_error() || node.is_missing()).count()
    }
}
