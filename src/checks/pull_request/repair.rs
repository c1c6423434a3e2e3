//! What stays in force of a file that is broken on the base branch, while a pull request repairs it.

use crate::checks::check_file::CheckFile;
use crate::checks::config::Config;
use crate::checks::parse;
use crate::domain::SourceFile;
use crate::markdown;
use crate::text;
use crate::yaml::{Leaf, Yaml};

/// How many lines of a broken front matter are tried. Each costs a parse of those above it.
const MAX_LINES: usize = 500;

/// The lines of a front matter, sorted by whether YAML accepts them.
struct SalvagedYaml {
    /// The line of the file on which the front matter starts.
    first_line: usize,
    /// The front matter, with a blank for each line that YAML refuses.
    valid_text: String,
    /// Each run of such lines, after the keys that it stands under.
    refused: Vec<String>,
}

/// Lays over `config` each valid setting of `broken`, and each of `repaired` that says what an invalid one tried to.
/// Whatever else the repair changes waits for the merge.
pub(super) fn overlay_valid_settings(config: &mut Config, broken: &SourceFile, repaired: Option<&SourceFile>) {
    let SalvagedYaml { first_line, valid_text, mut refused } = salvage_yaml(broken);
    let mut valid_keys = Vec::new();
    let mut invalid_keys = Vec::new();
    if let Ok(yaml) = Yaml::parse(broken, &valid_text, first_line) {
        for leaf in yaml.leaves() {
            if !matches!(leaf.keys[0].as_str(), "checks" | "tiercel") {
                continue;
            }
            let mut trial = config.clone();
            if trial.overlay_yaml(&yaml.only(&leaf), &mut Vec::new()).is_ok() {
                *config = trial;
                valid_keys.push(leaf.keys);
            } else {
                refused.push(format!("{} {}", leaf.keys.join(" "), leaf.value));
                invalid_keys.push(leaf.keys);
            }
        }
    }
    let Some((Some(yaml), _)) = repaired.and_then(|file| markdown::front_matter(file).ok()) else { return };
    let is_a_repair = |Leaf { keys, value }: &Leaf| {
        // `starter: off` has no spelling in common with `starter: { disable: true }`.
        let repairs_a_namespace =
            keys.len() > 2 && keys[0] == "checks" && invalid_keys.iter().any(|broken| *broken == keys[..2]);
        repairs_a_namespace || refused.iter().any(|broken| has_words(broken, &format!("{} {value}", keys.join(" "))))
    };
    for leaf in yaml.leaves().iter().filter(|leaf| !valid_keys.contains(&leaf.keys) && is_a_repair(leaf)) {
        // The whole of the repaired file has been read without an error.
        _ = config.overlay_yaml(&yaml.only(leaf), &mut Vec::new());
    }
}

/// Whether each word of `setting` is matched by a separate word of `broken`, exactly or but for a typo.
fn has_words(broken: &str, setting: &str) -> bool {
    let mut left: Vec<_> = words(broken).collect();
    words(setting).all(|word| {
        let is_typo = |old: &&str| word.len() > 3 && text::nearest(word, [*old]).is_some();
        let found = left.iter().position(|old| *old == word).or_else(|| left.iter().position(is_typo));
        found.map(|index| left.remove(index)).is_some()
    })
}

/// The keys and values in a piece of YAML, without its punctuation.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|sign: char| sign.is_whitespace() || ":,[]{}\"'".contains(sign))
        .filter(|word| !matches!(*word, "" | "-"))
}

/// Finds the lines of a front matter that YAML accepts, by adding one line at a time.
fn salvage_yaml(file: &SourceFile) -> SalvagedYaml {
    if let Ok(Some((span, first_line, _))) = markdown::front_matter_span(file)
        && Yaml::parse(file, &file.text[span.clone()], first_line).is_ok()
    {
        return SalvagedYaml { first_line, valid_text: file.text[span].into(), refused: Vec::new() };
    }
    let opening = file.text.lines().position(|line| line.trim_end() == "---").unwrap_or(0);
    let lines = file.text.lines().skip(opening + 1).take_while(|line| !matches!(line.trim_end(), "---" | "..."));
    let indent = |line: &str| line.replace('\t', "        ").chars().take_while(|sign| *sign == ' ').count();
    let mut kept = String::new();
    let mut refused: Vec<String> = Vec::new();
    let mut parents = Vec::new();
    let mut follows_refused_line = false;
    for line in lines.take(MAX_LINES) {
        let tried = format!("{kept}{line}\n");
        let is_valid = Yaml::parse(file, &tried, 1).is_ok_and(|yaml| yaml.root().entries("").is_ok());
        if !line.trim().is_empty() {
            parents.retain(|parent: &&str| indent(parent) < indent(line));
        }
        if is_valid {
            kept = tried;
            if line.trim_end().ends_with(':') {
                parents.push(line);
            }
        } else {
            kept.push('\n');
            let above = if follows_refused_line { refused.pop().unwrap_or_default() } else { parents.join(" ") };
            refused.push(format!("{above} {line}"));
        }
        follows_refused_line = !is_valid;
    }
    SalvagedYaml { first_line: opening + 2, valid_text: kept, refused }
}

/// The checks of `broken` under the front matter of `repaired`, where the front matter is what is broken.
pub(super) fn with_repaired_front_matter(broken: &CheckFile, repaired: &CheckFile) -> Option<CheckFile> {
    if !parse::has_broken_front_matter(broken) {
        return None;
    }
    let text = &broken.source.text;
    let body = match markdown::front_matter_span(&broken.source) {
        Ok(span) => span?.2,
        Err(_) => text.find("\n#")? + 1,
    };
    let end = markdown::front_matter_span(&repaired.source).ok()?.map_or(0, |(.., end)| end);
    let source =
        SourceFile { name: broken.source.name.clone(), text: [&repaired.source.text[..end], &text[body..]].concat() };
    Some(CheckFile { source, ..broken.clone() })
}
