//! The rule folders of an ast-grep `sgconfig.yml`. Each rule is a pattern check.

use std::sync::Arc;

use serde_json::Value;

use super::{Depth, Folder, Format, Location, existing};
use crate::checks::check::Method;
use crate::checks::check_file::CheckFile;
use crate::checks::{Check, DisabledReason, Patterns, pattern};
use crate::domain::{Result, SourceFile, Tier};
use crate::globs::{BadGlob, PathSet};
use crate::repo_path::RepoPath;
use crate::syntax::{self, Flaw, Language, Rule};
use crate::{text, yaml};

/// Each rule is one pattern check, whose severity gives its tier.
pub(super) const FORMAT: Format = Format { name: "ast-grep", by_default: false, at_any_depth: true, find, parse };

/// Lists the files under `ruleDirs`. The helpers of each rule are the configuration, then the shared sub-rules.
fn find(folder: &dyn Folder) -> Result<Vec<Location>> {
    let Some(name) = existing(folder, &["sgconfig.yml", "sgconfig.yaml"])?.into_iter().next() else {
        return Ok(Vec::new());
    };
    let Some(source) = folder.read(&name)? else { return Ok(Vec::new()) };
    let config = yaml::documents(&source)?.into_iter().next().unwrap_or_default();
    let under = |key: &str| {
        let folders = config[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        let files = folders.map(|path| {
            folder.files(RepoPath::normalize(path).as_str().trim_end_matches('/'), &[".yml", ".yaml"], Depth::Recursive)
        });
        files.collect::<Result<Vec<_>>>().map(|files| files.concat())
    };
    let rules = under("ruleDirs")?;
    let helpers = [vec![name], under("utilDirs")?].concat();
    if rules.is_empty() {
        return Err(source.problem(
            source.line_holding("ruleDirs", 0),
            "",
            "its `ruleDirs` hold no rule",
            "name a folder of rules, or stop importing `ast-grep`",
        ));
    }
    Ok(rules.into_iter().map(|path| Location { path, helpers: helpers.clone() }).collect())
}

/// Makes a check of each YAML document in a file of rules.
fn parse(file: &CheckFile, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let source = Arc::new(file.source.clone());
    let mut helpers = file.helpers.iter();
    let remapped = helpers.next().map(language_globs).transpose()?.unwrap_or_default();
    let shared = helpers.map(yaml::documents).collect::<Result<Vec<_>>>()?.concat();

    let mut checks = Vec::new();
    let mut line = 0;
    for document in yaml::documents(&source)?.iter().filter(|document| !document.is_null()) {
        let word = |key: &str| document[key].as_str().unwrap_or_default().trim();
        let id = Some(word("id")).filter(|id| id.contains(char::is_alphanumeric)).unwrap_or(&file.name);
        line = source.line_holding("id:", line);
        let invalid = |cause: String, help: &str| source.problem(line, "", cause, help);
        let rule = Rule::from_project(document, &shared, remapped.clone()).map_err(|bad| {
            invalid(
                format!("invalid ast-grep rule: {}", bad.cause),
                bad.help.unwrap_or("`ast-grep scan` says more of what is wrong with it"),
            )
        })?;
        if word("severity") != "off" {
            warn_of_flaws(&rule, &source, line, warnings);
        }

        let mut check = Check::new(file, &source, id, line);
        check.settings.paths = rule_paths(document).map_err(|bad| invalid(bad.message(), BadGlob::HELP))?;
        check.description = text::collapse_whitespace(word("note").split("\n\n").next().unwrap_or_default());
        // Any edit to the rule makes it another, for a pull request's purposes.
        check.text = document.to_string();
        check.severity = Some(word("severity").to_owned()).filter(|word| !word.is_empty());
        check.tier = match word("severity") {
            "error" => Tier::Gate,
            "warning" => Tier::Quality,
            _ => Tier::Polish,
        };
        check.off = (word("severity") == "off").then(|| DisabledReason::ByItsOwnFile("Its severity is `off`.".into()));
        check.method =
            Method::Pattern(Patterns { rules: vec![rule], suppressed_as: Some(id.into()), ..Patterns::default() });
        checks.push(check);
    }
    Ok(checks)
}

/// The configuration's `languageGlobs`: files that are parsed as a language which their ending does not give.
fn language_globs(config: &SourceFile) -> Result<Vec<(PathSet, Language)>> {
    let settings = yaml::documents(config)?.into_iter().next().unwrap_or_default();
    let entry = |(name, globs): (&String, &Value)| {
        let invalid = |cause: String, help: &str| config.problem(config.line_holding(name, 0), name, cause, help);
        let language = syntax::language_named(name)
            .ok_or_else(|| invalid(format!("there is no language `{name}`"), "custom languages are not supported"))?;
        let globs = globs.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect();
        Ok((PathSet::new(globs).map_err(|bad| invalid(bad.message(), BadGlob::HELP))?, language))
    };
    settings["languageGlobs"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, globs)| globs[0].is_string())
        .map(entry)
        .collect()
}

/// Warns of the parts of `rule`, which starts on `rule_line`, that may never match.
fn warn_of_flaws(rule: &Rule, source: &SourceFile, rule_line: usize, warnings: &mut Vec<String>) {
    for flaw in &rule.flaws {
        let (Flaw::Pattern { text, .. } | Flaw::UnknownVariable(text)) = flaw;
        let line = source.line_holding(text.trim().lines().next().unwrap_or_default(), rule_line - 1);
        warnings.push(pattern::flaw_problem(flaw, source, line).to_string());
    }
}

/// The paths that a rule's `files` and `ignores` select.
fn rule_paths(document: &Value) -> Result<PathSet, BadGlob> {
    let mut globs = Vec::new();
    for (key, sign) in [("files", ""), ("ignores", "!")] {
        for item in document[key].as_array().into_iter().flatten() {
            if let Some(glob) = item.as_str().or(item["glob"].as_str()) {
                globs.push((format!("{sign}{glob}"), item["caseInsensitive"] == true));
            }
        }
    }
    PathSet::loose(globs)
}
