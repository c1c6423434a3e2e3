//! Turns the blocks of a step into its items: one for each sentence, table row and command that matters.

use super::outline::{BOLD, Block, Kind, Outline};
use super::titles::{list_under, verb_for_files, verb_of};
use super::wording::normalize;
use crate::plan::document::{Item, List};
use crate::plan::intent::{Sentence, Term, gives_an_order, has_extension};
use crate::text::static_regex;

/// Collects the items of one step.
pub struct ItemReader<'a> {
    outline: &'a Outline,
    /// Where a path in the repository may start.
    roots: &'a [String],
    pub items: Vec<Item>,
    /// The list of what stands under no heading of its own.
    list: List,
    /// The headings above the next block, each with its level, its list and the file that it names.
    headings: Vec<(usize, List, String)>,
    /// The last heading's words.
    heading: String,
    /// The file that the last `File:` line has named.
    file: String,
    /// The items that the next may be nested in, each with the least indentation that it takes for that.
    open: Vec<(usize, usize)>,
}

impl<'a> ItemReader<'a> {
    pub fn new(outline: &'a Outline, roots: &'a [String], list: List) -> Self {
        let (items, headings, heading, file, open) = Default::default();
        Self { outline, roots, items, list, headings, heading, file, open }
    }

    /// Reads the block at `index`, with `text` in place of its own, which may start with a step's number.
    pub fn read(&mut self, index: usize, text: &str) {
        let block = &self.outline.blocks[index];
        match block.kind {
            Kind::Heading(level) => self.read_heading(block, level, text),
            Kind::Row => self.read_row(block),
            Kind::Code(fence) => self.read_commands(index, fence),
            Kind::Bullet | Kind::Numbered(_) | Kind::Paragraph => self.read_sentences(block, text),
        }
    }

    /// Adds an item that is no block of the outline.
    pub fn add_text(&mut self, text: &str, line: u32, ticked: Option<bool>) {
        let mut parent = None;
        for (_, sentence) in sentences(text) {
            let ticked = ticked.filter(|_| parent.is_none());
            parent = Some(self.add(normalize(sentence, self.roots), line, ticked, parent, None));
        }
    }

    /// Notes what a heading says of the blocks under it. Its words may be an order too.
    fn read_heading(&mut self, block: &Block, level: usize, text: &str) {
        static_regex!(SUBSTEP, r"(?i)^(?:step )?[0-9][0-9.]*[a-z]?[.):]? +");
        self.headings.retain(|(above, ..)| *above < level);
        self.open.clear();
        self.heading = normalize(text, self.roots);
        self.heading = SUBSTEP.replace(&self.heading, "").into_owned();
        let file = only_file(&self.heading);
        if level < BOLD || file.is_some() {
            self.file.clear();
        }
        // The step's own title does not turn it into a note.
        let list = list_under(&self.heading).filter(|list| !self.items.is_empty() || *list == List::Checkpoint);
        let (above, file_above) = self.headings.last().map_or((self.list, ""), |(_, list, file)| (*list, file));
        self.headings.push((level, list.unwrap_or(above), file.unwrap_or_else(|| file_above.into())));
        self.add(self.heading.clone(), block.line, block.ticked, None, None);
    }

    /// Adds an item for each sentence, nested in the one before it.
    fn read_sentences(&mut self, block: &Block, text: &str) {
        let is_listed = block.is_item() || block.text.starts_with('`');
        let depth = 2 * block.indent + usize::from(is_listed);
        self.open.retain(|(_, least)| *least <= depth && (*least > 0 || block.ticked.is_none() || block.indent > 0));
        let mut parent = self.open.last().map(|(item, _)| *item);
        let skipped = block.text.len().saturating_sub(text.len());
        let mut list = None;
        for (position, (offset, sentence)) in sentences(text).into_iter().enumerate() {
            let mut sentence = normalize(sentence, self.roots);
            if position == 0 {
                (sentence, list) = self.read_label(sentence);
                sentence = self.with_verb_of_lead_in(sentence, parent);
            }
            let ticked = block.ticked.filter(|_| position == 0);
            parent = Some(self.add(sentence, block.line_at(skipped + offset), ticked, parent, list.take()));
        }
        let Some(last) = parent else { return };
        if block.ticked.is_some() && block.indent == 0 && block.text.starts_with("**") && block.text.ends_with("**") {
            // A box in bold heads all that follows it, up to the next box.
            self.open.push((last, 0));
        } else if block.is_item() {
            self.open.push((last, 2 * block.indent + 4));
        } else if self.items[last].text.ends_with(':') || self.items[last].text.is_empty() {
            self.open.push((last, 2 * block.indent + 1));
        }
    }

    /// Takes off a label that adds nothing, and returns the list that a label names.
    fn read_label(&mut self, text: String) -> (String, Option<List>) {
        static_regex!(LABEL, r"^[_*]?(\p{L}[\p{L}0-9 ()/.-]{0,40}?)\s*:(?:\s+|$)(.*)$");
        static_regex!(
            FILES,
            r"(?i)^(?:(?:test|target|source|key|primary|affected) )?(?:files?|file\(s\)|paths?|location|where|tests?|archivos?|dateie?n?|fichiers?|ファイル|対象|文件)$"
        );
        static_regex!(
            PLAIN,
            r"(?i)^(?:step [0-9.]+[a-z]?|work|description|details?|actions?|changes?|fix|solution|implementation|what|how|task|todo|red|green)$"
        );
        let Some(found) = LABEL.captures(&text) else { return (text, None) };
        let (label, rest) = (&found[1], found[2].to_owned());
        if rest.starts_with('`') && (FILES.is_match(label) || verb_for_files(label).is_some()) {
            // Of a list of files, none is the one that the text after it is about.
            let is_in_list = self.items.last().is_some_and(|last| last.list == List::Artifacts);
            self.file = only_file(&rest).filter(|_| !is_in_list).unwrap_or_default();
            let verb = verb_for_files(label).filter(|_| starts_with_file(&rest));
            return match verb {
                Some(verb) => (format!("{verb} {rest}"), Some(List::Artifacts)),
                None if FILES.is_match(label) => (rest, Some(List::Artifacts)),
                None => (text, None),
            };
        }
        if PLAIN.is_match(label) && !rest.is_empty() {
            return (rest, None);
        }
        // "Validation: rename …" is a topic, and no check.
        if list_under(label) == Some(List::Checkpoint) && gives_an_order(&rest) && !label.starts_with("Expected") {
            return (rest, None);
        }
        let list = list_under(label);
        (text, list)
    }

    /// Gives a listed file or name the verb of the line that leads in to the list.
    fn with_verb_of_lead_in(&self, text: String, parent: Option<usize>) -> String {
        static_regex!(
            REMOVES_CODE,
            r"(?i)^(?:remove|delete|drop)(?: (?:the|these|following|unused|old|legacy|dead|obsolete))* (function|method|class|type|helper|constant|field)e?s(?: (?:from|in) `[^`]+`)?:$"
        );
        static_regex!(RENAMED, r"^`[^`]+` (?:→|->) `");
        let lead_in = parent.map_or(&self.heading, |parent| &self.items[parent].text);
        if lead_in.starts_with("Rename") && RENAMED.is_match(&text) {
            return format!("Rename {text}");
        }
        if starts_with_file(&text) {
            let is_marked = text.to_lowercase().contains("(new");
            return verb_for_files(lead_in)
                .filter(|_| !is_marked)
                .map_or(text.clone(), |verb| format!("{verb} {text}"));
        }
        match REMOVES_CODE.captures(lead_in).filter(|_| text.starts_with('`')) {
            Some(found) => format!("Remove {} {text}", &found[1]),
            None => text,
        }
    }

    /// Reads a table's row that has a file in a cell of its own, as "Verb `file`: the other cells".
    fn read_row(&mut self, block: &Block) {
        let cells = block.text.split('|').map(|cell| normalize(cell, self.roots));
        let mut cells: Vec<_> = cells.filter(|cell| cell.contains(char::is_alphabetic)).collect();
        let Some(position) = cells.iter().take(3).position(|cell| starts_with_file(cell)) else { return };
        let file = cells.remove(position);
        let is_marked = cells.iter().any(|cell| cell.to_lowercase().starts_with("new")) || file.contains("new");
        let own_verb = cells.iter().find_map(|cell| verb_of(cell.trim_matches(|it: char| !it.is_alphabetic())));
        let verb = own_verb.or_else(|| verb_for_files(&self.heading).filter(|_| !is_marked));
        // A second file in a cell of its own may be the first's new name, or its test.
        cells.retain(|cell| verb_of(cell).is_none() && Sentence::read(cell).shape != "F");
        let text = format!("{} {file}: {}", verb.unwrap_or_default(), cells.join("; "));
        self.add(text.trim().into(), block.line, None, None, Some(List::Artifacts));
    }

    /// Reads the searches in a block of shell commands, each with what is expected of it, and what moves files.
    fn read_commands(&mut self, index: usize, fence: usize) {
        static_regex!(SEARCH, r"^(?:\$ )?((?:! *)?(?:cd \S+ && )?(?:git )?(?:[ef]?grep|rg) [^`]*?)(?:\s+#(.*))?$");
        static_regex!(ON_FILES, r"^(?:\$ )?(?:git )?(rm|mv|cp|touch|cat >) *(?:-\w+ )*([\w./ -]+)");
        let fence = &self.outline.fences[fence];
        if !matches!(fence.language.as_str(), "" | "sh" | "bash" | "shell" | "zsh" | "console") {
            return;
        }
        let lines: Vec<_> = fence.text.lines().map(str::trim).collect();
        let comment = |at: Option<usize>| lines.get(at?).and_then(|line| line.strip_prefix('#'));
        let commands = lines.iter().filter(|line| !line.is_empty() && !line.starts_with('#')).count();
        let after = self.outline.blocks.get(index + 1).filter(|next| next.title().starts_with("Expect"));
        let before = self.items.last().map(|item| item.text.clone()).filter(|text| text.ends_with(':'));
        let around = after.map(|next| next.text.replace('`', "")).or(before).filter(|_| commands == 1);
        let first_line = fence.lines.start + u32::from(fence.lines.len() > lines.len());
        let parent = self.open.last().map(|(item, _)| *item);
        for ((at, line), number) in lines.iter().enumerate().zip(first_line..) {
            if let Some(found) = SEARCH.captures(line) {
                let below = comment(Some(at + 1)).filter(|it| it.contains("xpect") || it.contains("hould"));
                let above = comment(at.checked_sub(1)).filter(|it| !it.contains("xpected:"));
                let expected = found.get(2).map(|it| it.as_str()).or(below).or(around.as_deref()).or(above);
                let text = format!("`{}` {}", &found[1], expected.unwrap_or_default().replace('`', ""));
                self.add(text, number, None, None, Some(List::Checkpoint));
            } else if let Some(found) = ON_FILES.captures(line).filter(|_| !fence.text.contains("cd ")) {
                let paths: Vec<_> = found[2].split_whitespace().filter(|path| !path.starts_with('/')).collect();
                let text = match (&found[1], &paths[..]) {
                    ("rm", [_, ..]) => format!("Delete `{}`", paths.join("`, `")),
                    ("mv", [from, to]) => format!("Move `{from}` to `{to}`"),
                    ("cp" | "touch" | "cat >", [.., new]) if has_extension(new) => format!("Write `{new}`"),
                    _ => continue,
                };
                self.add(text, number, None, parent, None);
            }
        }
    }

    /// Adds an item, and returns its index. `list` is the one that the item itself names.
    fn add(
        &mut self,
        text: String,
        line: u32,
        ticked: Option<bool>,
        parent: Option<usize>,
        list: Option<List>,
    ) -> usize {
        let (under, file) = self.headings.last().map_or((self.list, ""), |(_, list, file)| (*list, file));
        let inherited = parent.map_or(under, |parent| self.items[parent].list);
        let list = match list {
            Some(List::Artifacts) if !inherited.is_work() => inherited,
            _ => list.unwrap_or(inherited),
        };
        let caption = if self.file.is_empty() { file } else { &self.file }.to_owned();
        let indent = parent.map_or(0, |parent| self.items[parent].indent + 1);
        self.items.push(Item { list, text, line, ticked, parent, caption, indent });
        self.items.len() - 1
    }
}

/// The sentences of a text, each with its offset. There is always one.
fn sentences(text: &str) -> Vec<(usize, &str)> {
    static_regex!(END, r"`[^`]*`|\([^()]*\)|\b(?:e\.g|i\.e|vs|etc)\.|[^0-9\s]\.(?:\*\*)?(?<gap> +)(?:\*\*)?[A-Z]");
    let mut sentences = Vec::new();
    let mut start = 0;
    let mut from = 0;
    while let Some(found) = END.captures_at(text, from) {
        from = found.get_match().end();
        // A code span's last tick may be what stands before the full stop.
        let after_code = text[from..].strip_prefix(". ").filter(|rest| rest.starts_with(char::is_uppercase));
        let gap = found.name("gap").map(|gap| gap.range()).or(after_code.map(|_| from + 1..from + 2));
        if let Some(gap) = gap {
            sentences.push((start, &text[start..gap.start]));
            (start, from) = (gap.end, gap.end);
        }
    }
    sentences.push((start, &text[start..]));
    sentences
}

/// Whether a text starts with a file or a folder.
fn starts_with_file(text: &str) -> bool {
    text.starts_with('`') && Sentence::read(text).shape.starts_with('F')
}

/// The one file that a text names, as a code span.
fn only_file(text: &str) -> Option<String> {
    let sentence = Sentence::read(&text.replace(" (`", " `"));
    let files: Vec<_> = sentence.terms.iter().filter_map(Term::file).filter(|path| has_extension(path)).collect();
    let [file] = files[..] else { return None };
    Some(format!("`{file}`"))
}
