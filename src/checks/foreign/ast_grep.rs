//! The rule folders of an ast-grep `sgconfig.yml`. Each rule is a pattern check.

use std::sync::Arc;

use serde_json::Value;

use super::{Folder, Format, Location, existing};
use crate::checks::discover::CheckFile;
use crate::checks::{Check, Method, Off, Patterns, pattern};
use crate::domain::{Result, SourceFile, Tier};
use crate::globs::{BadGlob, PathSet};
use crate::syntax::{self, Flaw, Language, Rule};
use crate::{text, yaml};

pub(super) const FORMAT: Format = Format { name: "ast-grep", by_default: false, at_any_depth: true, find, parse };

/// The helpers of each rule are the configuration, then the shared sub-rules.
fn find(folder: &dyn Folder) -> Result<Vec<Location>> {
    let Some(name) = existing(folder, &["sgconfig.yml", "sgconfig.yaml"])?.into_iter().next() else {
        return Ok(Vec::new());
    };
    let Some(source) = folder.read(&name)? else { return Ok(Vec::new()) };
    let config = yaml::documents(&source)?.into_iter().next().unwrap_or_default();
    let under = |key: &str| {
        let folders = config[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        let files = folders
            .map(|path| folder.files(path.trim_start_matches("./").trim_end_matches('/'), &[".yml", ".yaml"], true));
        files.collect::<Result<Vec<_>>>().map(|files| files.concat())
    };
    let (rules, helpers) = (under("ruleDirs")?, [vec![name], under("utilDirs")?].concat());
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

fn parse(file: &CheckFile, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let source = Arc::new(file.source.clone());
    let mut helpers = file.helpers.iter();
    let remapped = helpers.next().map(language_globs).transpose()?.unwrap_or_default();
    let shared = helpers.map(yaml::documents).collect::<Result<Vec<_>>>()?.concat();

    let (mut checks, mut line) = (Vec::new(), 0);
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
        for flaw in rule.flaws.iter().filter(|_| word("severity") != "off") {
            let (Flaw::Pattern { text, .. } | Flaw::UnknownVariable(text)) = flaw;
            let line = source.line_holding(text.trim().lines().next().unwrap_or_default(), line - 1);
            warnings.push(pattern::problem_of(flaw, &source, line).to_string());
        }

        let globs = |key: &str, sign: &'static str| {
            let glob = move |item: &Value| {
                Some((format!("{sign}{}", item.as_str().or(item["glob"].as_str())?), item["caseInsensitive"] == true))
            };
            document[key].as_array().into_iter().flatten().filter_map(glob)
        };
        let mut check = Check::new(file, &source, id, line);
        check.settings.paths = PathSet::loose(globs("files", "").chain(globs("ignores", "!")).collect())
            .map_err(|bad| invalid(bad.message(), BadGlob::HELP))?;
        check.description = text::squeeze(word("note").split("\n\n").next().unwrap_or_default());
        // Any edit to the rule makes it another, for a pull request's purposes.
        check.text = document.to_string();
        check.severity = Some(word("severity").to_owned()).filter(|word| !word.is_empty());
        check.tier = match word("severity") {
            "error" => Tier::Gate,
            "warning" => Tier::Quality,
            _ => Tier::Polish,
        };
        check.off = (word("severity") == "off").then(|| Off::ByItsOwnWord("Its severity is `off`.".into()));
        check.method =
            Method::Pattern(Patterns { rules: vec![rule], suppressed_as: Some(id.into()), ..Patterns::default() });
        checks.push(check);
    }
    Ok(checks)
}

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
