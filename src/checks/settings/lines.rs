//! Finds the settings in a check's text. A line that looks like one is used, or gets a warning.

use std::collections::HashMap;
use std::ops::Range;

use super::{Settings, is_key, slips};
use crate::checks::warning::Warning;
use crate::domain::{Result, SourceFile};
use crate::globs::PathSet;
use crate::markdown::{self, BlockKind};
use crate::text::static_regex;

/// Which settings are used. The others get a warning.
#[derive(Clone, Copy, PartialEq)]
pub enum Spellings {
    /// `key: value` lines straight under the heading.
    Exact,
    /// Also those in bold, in a list or after prose, where the value leaves no doubt.
    Any,
}

pub struct Found<'a> {
    pub settings: Settings,
    /// The offset at which the settings under the heading end.
    pub end: usize,
    /// The lines above `end` that are prose.
    pub prose_among: Vec<&'a str>,
    /// The text, with spaces in place of the settings.
    pub rest: String,
}

/// A `key: value` line in any spelling, with the lines that continue it.
struct Entry<'a> {
    /// As it is written, without its ornaments.
    key: &'a str,
    value: String,
    /// Counted from 1 within the text.
    line: usize,
    span: Range<usize>,
    is_bare: bool,
    is_bullet: bool,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    /// Under the heading, with only bare `key: value` lines above it.
    Top,
    /// The same, but some line above is in bold or in a list.
    NearTop,
    /// After prose, above the first subheading.
    Lead,
    /// Under a subheading or a line that ends in a colon, or in a quote or indented code.
    Elsewhere,
}

/// Reads the settings of `body`, which starts on `first_line` of `file`. `paths` are the file's.
pub fn read<'a>(
    file: &SourceFile,
    body: &'a str,
    first_line: usize,
    paths: PathSet,
    spellings: Spellings,
    warnings: &mut Vec<Warning>,
) -> Result<Found<'a>> {
    let mut found = Found { settings: Settings::with_paths(paths), end: 0, prose_among: Vec::new(), rest: body.into() };
    let mut earlier: HashMap<String, (usize, String)> = HashMap::new();
    for entry in entries(body) {
        let (line, key) = (first_line + entry.line - 1, entry.setting());
        let is_exact = entry.is_bare && entry.place == Place::Top && entry.key == key && key != "report";
        let is_used = is_key(&key) && (is_exact || entry.is_plainly_a_setting(spellings));
        if !is_used {
            warnings.extend(entry.warning(line));
            continue;
        }
        let is_repeated = earlier.contains_key(&key);
        found.settings.set(&key, &entry.value, is_repeated, |culprit, message, help| {
            file.problem(line, culprit, message, help)
        })?;
        if let Some((above, value)) = earlier.insert(key.clone(), (line, entry.value.clone()))
            && value != entry.value
            && !Settings::is_list(&key)
        {
            let message = format!("this `{key}:` is overruled by the one on line {line}");
            warnings.push(Warning::new(above, message, "remove one of them"));
        }
        if entry.place <= Place::NearTop {
            let among = body[found.end..entry.span.start].lines().map(str::trim);
            found
                .prose_among
                .extend(among.filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with("<!--")));
            found.end = entry.span.end;
        }
        let blank: String =
            body[entry.span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        found.rest.replace_range(entry.span, &blank);
    }
    if let Some((line, _)) = earlier.get("paths") {
        let slip = slips::in_globs(found.settings.paths.written());
        warnings.extend(slip.map(|(message, help)| Warning::new(*line, message, help)));
    }
    if let (Some((line, _)), Some(with)) = (earlier.get("with"), &found.settings.with)
        && with.written().iter().all(|glob| glob.starts_with('!'))
    {
        let help = "name the files that have to change, before the `!` globs";
        warnings.push(Warning::new(*line, "a change to any other file meets this `with:`", help));
    }
    if let (Some((line, _)), Some(with)) = (earlier.get("with"), &found.settings.with)
        && let Some(glob) = with.written().iter().find(|glob| glob.contains([' ', ';', '|']))
    {
        let help = "put commas between files of which one has to change, or `?` for a space in a name; \
            where two have to change, write two checks";
        warnings.push(Warning::new(*line, format!("{} is read as one glob", crate::text::code(glob)), help));
    }
    Ok(found)
}

/// The lines of `text`, counted from 1, that are meant as settings.
pub fn settings_in(text: &str) -> Vec<usize> {
    let is_meant = |entry: &Entry<'_>| {
        entry.fits(&entry.setting())
            || Entry { place: Place::Lead, value: entry.value.clone(), span: 0..0, ..*entry }.warning(0).is_some()
    };
    entries(text).iter().filter(|entry| is_meant(entry)).map(|entry| entry.line).collect()
}

impl Entry<'_> {
    /// The key as the manual would spell it.
    fn setting(&self) -> String {
        let key = slips::normalized(self.key);
        if key == "reports" { "report".into() } else { key }
    }

    /// Whether the value is one that `key` takes, and could hardly be prose.
    fn fits(&self, key: &str) -> bool {
        let is_names = || self.value.split(',').all(|name| !name.trim().contains(' ') && !name.ends_with('.'));
        let is_plain = match key {
            "paths" | "with" => slips::is_globs(&self.value),
            "needs" | "dir" | "group" => is_names() && self.is_lower_case(),
            _ => is_key(key),
        };
        let mut trial = Settings::with_paths(PathSet::default());
        is_plain
            && trial.set(key, &self.value, false, |_, message, help| crate::domain::Problem::new(message, help)).is_ok()
    }

    fn is_lower_case(&self) -> bool {
        !self.key.contains(|sign: char| sign.is_uppercase() || sign == ' ')
    }

    fn is_plainly_a_setting(&self, spellings: Spellings) -> bool {
        let key = self.setting();
        if key == "report" && self.is_bare && self.place == Place::Top && self.is_lower_case() {
            return self.fits(&key);
        }
        let is_in_place =
            self.place <= Place::NearTop || (self.place == Place::Lead && !self.is_bullet && self.is_lower_case());
        // An unknown need is an error, and "Max lines: 50" may be a rule for a model.
        let is_safe = key != "needs" && (self.is_lower_case() || matches!(key.as_str(), "paths" | "timeout"));
        spellings == Spellings::Any && is_in_place && is_safe && self.fits(&key)
    }

    /// For a line that is not used. `None` where it is ordinary prose.
    fn warning(&self, line: usize) -> Option<Warning> {
        let (key, is_near_top) = (self.setting(), self.place <= Place::NearTop);
        let as_prose = |help: String| Some(Warning::new(line, format!("`{}:` is read as prose", self.key), help));
        let is_short = !self.value.is_empty() && self.value.split(',').all(|item| !item.trim().contains(' '));
        // "Run: `x`" is an order, and "Pattern: one class a file" is a sentence.
        let is_order = key == "run" && self.value.starts_with('`');
        let is_sentence = !self.is_lower_case()
            && matches!(key.as_str(), "run" | "command" | "script" | "pattern" | "forbid")
            && !(is_near_top && self.value.starts_with('`') && self.value.ends_with('`') && key == "pattern");
        if let Some(help) = slips::remedy(&key, &self.value).filter(|_| !is_order && !is_sentence) {
            return as_prose(help.into());
        }
        let meant = slips::meant_key(&key)?;
        let is_meant = self.fits(meant) || (is_near_top && is_short && (self.is_lower_case() || key == meant));
        if meant == "report" && key == meant && !self.fits(meant) {
            let help = "name XML, SARIF or JSON files inside the repository, such as `out/*.xml`";
            let is_file = self.value.split_whitespace().count() < 2 || self.value.contains(".xml");
            return as_prose(help.into()).filter(|_| is_near_top && self.is_lower_case() && is_file);
        }
        // Further down, a word that is only like a key is more likely prose or some other tool's YAML.
        let is_like_prose = !is_near_top && key != meant && (self.is_bullet || !self.is_lower_case());
        if !is_meant || is_like_prose {
            return None;
        }
        as_prose(if self.key != meant && is_near_top {
            format!("did you mean `{meant}:`?")
        } else if self.fits(meant) && (!is_near_top || meant == "needs") {
            format!("write `{meant}:` on a line of its own, straight under the check's `##` heading")
        } else {
            format!("`{meant}: {}` does not suit this check; mend it, or reword the line", self.value)
        })
    }
}

/// Every line outside fences and comments that has the shape of a setting.
fn entries(text: &str) -> Vec<Entry<'_>> {
    static_regex!(
        SETTING,
        r"^([ \t>]*)((?:[-*+]|[0-9]+[.)])[ \t]+)?(\*\*|__|\*|_|`)?([A-Za-z][A-Za-z_-]*?(?: [A-Za-z]+?)?)(\*\*|__|\*|_|`)?[ \t]*([:=：])(.*)$"
    );
    let blocks = markdown::blocks(text, 0);
    let is_comment = |span: &Range<usize>| text[span.clone()].trim_start().starts_with("<!--");
    let mut hidden =
        blocks.iter().filter(|block| matches!(block.kind, BlockKind::Fence(_)) || is_comment(&block.span)).peekable();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut entries, mut index, mut offset) = (Vec::new(), 0, 0);
    let (mut place, mut is_introduced) = (Place::Top, false);
    while let Some(line) = lines.get(index) {
        let (start, number) = (offset, index + 1);
        (index, offset) = (index + 1, offset + line.len());
        while hidden.next_if(|block| block.span.end <= start).is_some() {}
        let inside = hidden.peek().filter(|block| block.span.start < offset);
        let lower = |place: Place, to: Place| if place < to { to } else { place };
        if let Some(block) = inside {
            place = lower(place, if is_comment(&block.span) { Place::NearTop } else { Place::Lead });
            is_introduced = false;
            continue;
        }
        let Some(parts) = SETTING.captures(line.trim_end()) else {
            let bare = line.trim();
            place = match bare {
                "" => place,
                "---" | "+++" => lower(place, Place::NearTop),
                _ if bare.starts_with('#') => Place::Elsewhere,
                _ if !bare.contains(' ') && bare.contains(':')
                    || bare.split_once(':').is_some_and(|(key, _)| !key.contains(' ')) =>
                {
                    place
                }
                _ => lower(place, Place::Lead),
            };
            is_introduced = if bare.is_empty() { is_introduced } else { bare.ends_with(':') };
            continue;
        };
        let (key, is_bullet) = (parts.get(4).map_or("", |key| key.as_str()), parts.get(2).is_some());
        let is_bare =
            !is_bullet && parts.get(3).is_none() && &parts[6] == ":" && !parts[1].contains('>') && !key.contains(' ');
        let mut value = parts[7].trim();
        if let (Some(mark), None) = (parts.get(3), parts.get(5)) {
            // `**paths:** a` and `**paths: a**`.
            value = value.strip_prefix(mark.as_str()).or_else(|| value.strip_suffix(mark.as_str())).unwrap_or(value);
        }
        let mut value = without_comment(value).to_owned();
        if slips::meant_key(&slips::normalized(key)).is_some() || slips::remedy(&slips::normalized(key), "*").is_some()
        {
            let indent = if is_bullet { parts[1].len() + 1 } else { 0 };
            let more = continuation(&mut value, &lines[index..], indent);
            offset += lines[index..index + more].iter().map(|line| line.len()).sum::<usize>();
            index += more;
        }
        if is_bullet || parts[1].contains('>') || key.contains(' ') || &parts[6] != ":" {
            place = lower(place, Place::NearTop);
        }
        let is_aside = parts[1].contains('>') || (place >= Place::Lead && (is_introduced || parts[1].len() > 3));
        let own_place = if is_aside { Place::Elsewhere } else { place };
        is_introduced = value.is_empty() || (is_introduced && is_bullet);
        entries.push(Entry { key, value, line: number, span: start..offset, is_bare, is_bullet, place: own_place });
    }
    entries
}

fn without_comment(value: &str) -> &str {
    [" # ", " <!--"].iter().fold(value, |value, mark| value.split(mark).next().unwrap_or(value)).trim()
}

/// Adds to `value` the list under it, or the lines that it wraps onto. Returns how many of `lines` that takes.
fn continuation(value: &mut String, lines: &[&str], indent: usize) -> usize {
    let mut taken = 0;
    if value.is_empty() {
        let blank = lines.iter().take_while(|line| line.trim().is_empty()).count();
        for line in lines[blank..].iter().take_while(|line| line.len() - line.trim_start().len() >= indent) {
            let Some(item) = ["- ", "* ", "+ "].iter().find_map(|marker| line.trim_start().strip_prefix(marker)) else {
                break;
            };
            value.extend([without_comment(item), ","]);
            taken += 1;
        }
        return if taken == 0 { 0 } else { blank + taken };
    }
    let is_open = |value: &str| value.ends_with(',') || (value.starts_with('[') && !value.contains(']'));
    let is_items = |line: &&&str| line.trim() == "]" || slips::is_globs(line.trim()) || line.starts_with([' ', '\t']);
    while let Some(line) = lines.get(taken).filter(|_| is_open(value)).filter(is_items) {
        value.push_str(without_comment(line));
        taken += 1;
    }
    taken
}
