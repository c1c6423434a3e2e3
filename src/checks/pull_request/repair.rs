//! What stays in force of a file that is broken on the base branch, while a pull request repairs it.

use crate::checks::config::Config;
use crate::checks::discover::CheckFile;
use crate::checks::parse;
use crate::domain::SourceFile;
use crate::markdown;
use crate::text;
use crate::yaml::{Leaf, Yaml};

/// Each line costs a parse of those above it.
const MOST_LINES: usize = 500;

/// Lays over `config` each sound setting of `broken`, and each of `repaired` that says what a broken one tried to.
/// Whatever else the repair changes waits for the merge.
pub(super) fn overlay_sound_settings(config: &mut Config, broken: &SourceFile, repaired: Option<&SourceFile>) {
    let (first_line, sound_text, mut unread) = parsing_lines(broken);
    let (mut sound, mut unsound) = (Vec::new(), Vec::new());
    if let Ok(yaml) = Yaml::parse(broken, &sound_text, first_line) {
        for leaf in yaml.leaves() {
            let mut tried = config.clone();
            let is_ours = matches!(leaf.keys[0].as_str(), "checks" | "tiercel");
            if is_ours && tried.overlay_yaml(&yaml.only(&leaf), &mut Vec::new()).is_ok() {
                *config = tried;
                sound.push(leaf.keys);
            } else if is_ours {
                unread.push(format!("{} {}", leaf.keys.join(" "), leaf.value));
                unsound.push(leaf.keys);
            }
        }
    }
    let Some((Some(yaml), _)) = repaired.and_then(|file| markdown::front_matter(file).ok()) else { return };
    let is_a_repair = |Leaf { keys, value }: &Leaf| {
        // `starter: off` has no spelling in common with `starter: { disable: true }`.
        let mends_a_namespace =
            keys.len() > 2 && keys[0] == "checks" && unsound.iter().any(|broken| *broken == keys[..2]);
        mends_a_namespace || unread.iter().any(|broken| has_words(broken, &format!("{} {value}", keys.join(" "))))
    };
    for leaf in yaml.leaves().iter().filter(|leaf| !sound.contains(&leaf.keys) && is_a_repair(leaf)) {
        // The whole of the repaired file has been read without an error.
        _ = config.overlay_yaml(&yaml.only(leaf), &mut Vec::new());
    }
}

/// Whether `broken` has a word of its own, or a slip for one, for each word of `setting`.
fn has_words(broken: &str, setting: &str) -> bool {
    let mut left: Vec<_> = words(broken).collect();
    words(setting).all(|word| {
        let is_slip = |old: &&str| word.len() > 3 && text::nearest(word, [*old]).is_some();
        let found = left.iter().position(|old| *old == word).or_else(|| left.iter().position(is_slip));
        found.map(|index| left.remove(index)).is_some()
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|sign: char| sign.is_whitespace() || ":,[]{}\"'".contains(sign))
        .filter(|word| !matches!(*word, "" | "-"))
}

/// The first line of the front matter, its text with a blank for each line that YAML refuses, and each run of
/// such lines with the keys that it stands under.
fn parsing_lines(file: &SourceFile) -> (usize, String, Vec<String>) {
    if let Ok(Some((span, first_line, _))) = markdown::front_matter_span(file)
        && Yaml::parse(file, &file.text[span.clone()], first_line).is_ok()
    {
        return (first_line, file.text[span].into(), Vec::new());
    }
    let opening = file.text.lines().position(|line| line.trim_end() == "---").unwrap_or(0);
    let lines = file.text.lines().skip(opening + 1).take_while(|line| !matches!(line.trim_end(), "---" | "..."));
    let indent = |line: &str| line.replace('\t', "        ").chars().take_while(|sign| *sign == ' ').count();
    let (mut kept, mut refused, mut parents) = (String::new(), Vec::<String>::new(), Vec::new());
    let mut is_in_a_run = false;
    for line in lines.take(MOST_LINES) {
        let tried = format!("{kept}{line}\n");
        let is_sound = Yaml::parse(file, &tried, 1).is_ok_and(|yaml| yaml.root().entries("").is_ok());
        if !line.trim().is_empty() {
            parents.retain(|parent: &&str| indent(parent) < indent(line));
        }
        if is_sound {
            kept = tried;
            parents.extend(line.trim_end().ends_with(':').then_some(line));
        } else {
            kept.push('\n');
            let above = if is_in_a_run { refused.pop().unwrap_or_default() } else { parents.join(" ") };
            refused.push(format!("{above} {line}"));
        }
        is_in_a_run = !is_sound;
    }
    (opening + 2, kept, refused)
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
