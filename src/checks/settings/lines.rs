//! Finds the settings in a check's text. A line that looks like one is used, or gets a warning.

use std::collections::HashMap;

use super::scan::{Entry, Place, entries};
use super::{LENIENT_KEYS, Occurrence, Settings, is_key, near_misses};
use crate::checks::warning::Warning;
use crate::domain::{Result, SourceFile};
use crate::globs::PathSet;

/// Which spellings of a setting are used. The others get a warning.
#[derive(Clone, Copy, PartialEq)]
pub enum Spellings {
    /// `key: value` lines straight under the heading.
    Exact,
    /// Also those in bold, in a list or after prose, where the value leaves no doubt.
    Any,
}

/// A check's settings, and its text without them.
pub struct ParsedSettings<'a> {
    pub settings: Settings,
    /// The offset at which the settings under the heading end.
    pub end: usize,
    /// The lines above `end` that are prose.
    pub prose_among: Vec<&'a str>,
    /// The text, with spaces in place of the settings.
    pub rest: String,
}

/// Reads the settings of `body`, which starts on `first_line` of `file`. `paths` are the file's.
pub fn read<'a>(
    file: &SourceFile,
    body: &'a str,
    first_line: usize,
    paths: PathSet,
    spellings: Spellings,
    warnings: &mut Vec<Warning>,
) -> Result<ParsedSettings<'a>> {
    let mut parsed =
        ParsedSettings { settings: Settings::with_paths(paths), end: 0, prose_among: Vec::new(), rest: body.into() };
    // The line and the value of each key's latest entry.
    let mut latest: HashMap<String, (usize, String)> = HashMap::new();
    for entry in entries(body) {
        let line = first_line + entry.line - 1;
        let key = entry.canonical_key();
        let is_lenient = LENIENT_KEYS.contains(&key.as_str());
        let is_exact = entry.is_bare && entry.place == Place::Top && entry.key == key && !is_lenient;
        let is_used = is_key(&key) && (is_exact || entry.is_plainly_a_setting(spellings));
        if !is_used {
            warnings.extend(entry.warning(line));
            continue;
        }
        let occurrence = if latest.contains_key(&key) { Occurrence::Repeated } else { Occurrence::First };
        let applied = parsed.settings.set(&key, &entry.value, occurrence);
        applied.map_err(|bad| file.problem(line, &bad.culprit, bad.message, bad.help))?;
        if let Some((above, value)) = latest.insert(key.clone(), (line, entry.value.clone()))
            && value != entry.value
            && !Settings::is_list(&key)
        {
            let message = format!("this `{key}:` is overruled by the one on line {line}");
            warnings.push(Warning::new(above, message, "remove one of them"));
        }
        if entry.place <= Place::NearTop {
            let among = body[parsed.end..entry.span.start].lines().map(str::trim);
            parsed
                .prose_among
                .extend(among.filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with("<!--")));
            parsed.end = entry.span.end;
        }
        let blank: String =
            body[entry.span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        parsed.rest.replace_range(entry.span, &blank);
    }
    if let Some((line, _)) = latest.get("paths")
        && let Some((message, help)) = near_misses::mistake_in_globs(parsed.settings.paths.written())
    {
        warnings.push(Warning::new(*line, message, help));
    }
    if let (Some((line, _)), Some(with)) = (latest.get("with"), &parsed.settings.with) {
        warn_of_with(with, *line, warnings);
    }
    Ok(parsed)
}

/// Warns of globs in the `with:` on `line` that are valid, but cannot be meant.
fn warn_of_with(with: &PathSet, line: usize, warnings: &mut Vec<Warning>) {
    if with.written().iter().all(|glob| glob.starts_with('!')) {
        let help = "name the files that have to change, before the `!` globs";
        warnings.push(Warning::new(line, "a change to any other file meets this `with:`", help));
    }
    if let Some(glob) = with.written().iter().find(|glob| glob.contains([' ', ';', '|'])) {
        let help = "put commas between files of which one has to change, or `?` for a space in a name; \
            where two have to change, write two checks";
        warnings.push(Warning::new(line, format!("{} is read as one glob", crate::text::code(glob)), help));
    }
}

/// The lines of `text`, counted from 1, that are meant as settings.
pub fn settings_in(text: &str) -> Vec<usize> {
    let is_meant = |entry: &Entry<'_>| {
        entry.value_fits(&entry.canonical_key())
            || Entry { place: Place::Lead, value: entry.value.clone(), span: 0..0, ..*entry }.warning(0).is_some()
    };
    entries(text).iter().filter(|entry| is_meant(entry)).map(|entry| entry.line).collect()
}

impl Entry<'_> {
    /// The key as the manual would spell it.
    fn canonical_key(&self) -> String {
        let key = near_misses::normalize_key(self.key);
        if key == "reports" { "report".into() } else { key }
    }

    /// Whether the value is one that `key` takes, and could hardly be prose.
    fn value_fits(&self, key: &str) -> bool {
        let is_names = || self.value.split(',').all(|name| !name.trim().contains(' ') && !name.ends_with('.'));
        let is_plain = match key {
            "paths" | "with" => near_misses::is_globs(&self.value),
            "needs" | "dir" | "group" | "lock" => is_names() && self.is_lower_case(),
            _ => is_key(key),
        };
        let mut trial = Settings::with_paths(PathSet::default());
        is_plain && trial.set(key, &self.value, Occurrence::First).is_ok()
    }

    /// Whether the key is one word in lower case, unlike the start of a sentence.
    fn is_lower_case(&self) -> bool {
        !self.key.contains(|sign: char| sign.is_uppercase() || sign == ' ')
    }

    /// Whether a line that is not spelt or placed exactly is used all the same.
    fn is_plainly_a_setting(&self, spellings: Spellings) -> bool {
        let key = self.canonical_key();
        let is_at_top = self.is_bare && self.place == Place::Top && self.is_lower_case();
        // Beside a command, a limit on commits would be an error.
        if is_at_top && matches!(key.as_str(), "report" | "for" | "reuse" | "lock") {
            return self.value_fits(&key);
        }
        let is_in_place =
            self.place <= Place::NearTop || (self.place == Place::Lead && !self.is_bullet && self.is_lower_case());
        // An unknown need is an error, and "Max lines: 50" may be a rule for a model.
        let is_safe = key != "needs" && (self.is_lower_case() || matches!(key.as_str(), "paths" | "timeout"));
        spellings == Spellings::Any && is_in_place && is_safe && self.value_fits(&key)
    }

    /// The warning for a line that is not used. `None` where it is ordinary prose.
    fn warning(&self, line: usize) -> Option<Warning> {
        let key = self.canonical_key();
        let is_near_top = self.place <= Place::NearTop;
        let as_prose = |help: String| Some(Warning::new(line, format!("`{}:` is read as prose", self.key), help));
        let is_short = !self.value.is_empty() && self.value.split(',').all(|item| !item.trim().contains(' '));
        // "Run: `x`" asks for a command, and "Pattern: one class a file" is a sentence.
        let requests_a_command = key == "run" && self.value.starts_with('`');
        let is_sentence = !self.is_lower_case()
            && matches!(key.as_str(), "run" | "command" | "script" | "pattern" | "forbid")
            && !(is_near_top && self.value.starts_with('`') && self.value.ends_with('`') && key == "pattern");
        if !requests_a_command
            && !is_sentence
            && let Some(help) = near_misses::help_for_unknown_key(&key, &self.value)
        {
            return as_prose(help.into());
        }
        if key == "when" && self.is_bare && is_near_top && self.is_lower_case() && !self.value.is_empty() {
            return as_prose("to apply the check only to some edits, put a `regex` fence under `### When`".into());
        }
        let meant = near_misses::intended_key(&key)?;
        let is_meant = self.value_fits(meant) || (is_near_top && is_short && (self.is_lower_case() || key == meant));
        if meant == "report" && key == meant && !self.value_fits(meant) {
            let help = "name XML, SARIF or JSON files inside the repository, such as `out/*.xml`";
            let is_file = self.value.split_whitespace().count() < 2 || self.value.contains(".xml");
            return if is_near_top && self.is_lower_case() && is_file { as_prose(help.into()) } else { None };
        }
        // "Reuse: helpers" and "block: true" are no attempts at these.
        if (meant == "reuse" && !self.is_lower_case() && !self.value_fits(meant)) || (meant == "lock" && key != meant) {
            return None;
        }
        if meant == "for" && !self.value_fits(meant) {
            let is_of_authors = ["contributor", "collaborator", "member"].iter().any(|word| self.value.contains(word));
            let is_setting = self.is_bare && is_near_top && self.is_lower_case() && (is_short || is_of_authors);
            return if is_setting { as_prose("write `for: outsiders` or `for: writers`".into()) } else { None };
        }
        // Further down, a word that is only like a key is more likely prose or some other tool's YAML.
        let is_like_prose = !is_near_top && key != meant && (self.is_bullet || !self.is_lower_case());
        if !is_meant || is_like_prose {
            return None;
        }
        as_prose(if self.key != meant && is_near_top {
            format!("did you mean `{meant}:`?")
        } else if self.value_fits(meant) && (!is_near_top || meant == "needs") {
            format!("write `{meant}:` on a line of its own, straight under the check's `##` heading")
        } else {
            format!("`{meant}: {}` does not suit this check; mend it, or reword the line", self.value)
        })
    }
}
