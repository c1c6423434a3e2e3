//! An issue's `4-qa/CRITERIA.md`: checks of its own, and general ones by their IDs.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::check::{Check, DisabledReason, Method};
use super::check_file::{CheckFile, Origin};
use super::discover::RuleSource;
use super::needs::with_needs;
use super::parse::{self, normalize, tier_in_heading};
use super::warning::Warning;
use crate::change::FileSource;
use crate::domain::{Keyword, Problem, Result, SourceFile, Tier};
use crate::markdown::{self, Block, BlockKind};
use crate::repo_path::RepoPath;
use crate::text::{self, static_regex};

/// Where an issue's folder keeps its acceptance criteria.
pub const CRITERIA_FILE: &str = "4-qa/CRITERIA.md";

/// An issue's acceptance criteria.
pub(super) struct Criteria {
    source: SourceFile,
    /// The checks that the file defines itself.
    pub checks: Vec<Check>,
    /// The general checks that it names.
    references: Vec<Reference>,
    /// Whether the checks that it does not name are turned off.
    replaces: bool,
    tiers_off: Vec<Tier>,
}

/// A check that the criteria name by its ID.
struct Reference {
    id: String,
    line: usize,
    /// The tier that it is listed under.
    tier: Option<Tier>,
}

/// A heading under which each bullet is a criterion: `## gate`, or a `###` heading below one.
struct Group<'a> {
    heading: &'a Block,
    title: &'a str,
    is_subheading: bool,
    tier: Tier,
    /// The text under the heading.
    body: Range<usize>,
}

/// The check IDs in a line.
struct IdsInLine {
    ids: Vec<String>,
    /// Whether there are some, and the line says nothing more that a check could fail on.
    is_only_ids: bool,
}

impl Criteria {
    /// Reads the criteria in the folder `issue`. `None` where it has no such file.
    pub fn read(issue: &Path, size_limit: usize, warnings: &mut Vec<String>) -> Result<Option<Self>> {
        let prefix = format!("{}/", RepoPath::forward_slashes(&issue.to_string_lossy()).trim_end_matches('/'));
        let folder = RuleSource::new(FileSource::Folder(issue.into()), &prefix, Origin::Criteria);
        let Some(source) = folder.text_file(CRITERIA_FILE, size_limit)? else { return Ok(None) };
        let mut criteria = Self {
            source: source.clone(),
            checks: Vec::new(),
            references: Vec::new(),
            replaces: false,
            tiers_off: Vec::new(),
        };
        let mut file = CheckFile::new(source, "criteria", Tier::Quality, Origin::Criteria);
        let body_start = criteria.read_front_matter(&mut file, warnings)?;

        let text = normalize::text(&file.source, body_start, &mut Vec::new());
        let blocks = normalize::blocks(&text, body_start);
        let mut list_warnings = Vec::new();
        for group in groups(&blocks, text.len()) {
            criteria.read_group(&file, &group, &blocks, &text, &mut list_warnings);
        }
        warnings.extend(list_warnings.iter().map(|warning| warning.render(&file.source)));
        for check in parse::parse(&file, warnings)? {
            criteria.add_section(check);
        }
        Ok(Some(criteria))
    }

    /// Takes in an ordinary `##` section. One whose heading is an ID, or that holds nothing but IDs, only names checks.
    fn add_section(&mut self, check: Check) {
        let lines = check.text.lines().zip(check.text_line..).filter(|(line, _)| line.contains(char::is_alphanumeric));
        let in_lines: Vec<_> = lines.map(|(line, number)| (ids_in(line), number)).collect();
        let in_title = ids_in(&check.title);
        for (found, line) in &in_lines {
            self.add_references(found, *line, None);
        }
        self.add_references(&in_title, check.line, None);
        let holds_only_ids = !in_lines.is_empty() && in_lines.iter().all(|(found, _)| found.is_only_ids);
        if in_title.ids.is_empty() && !holds_only_ids {
            self.checks.push(check);
        }
    }

    /// Records the IDs that were `found` on `line`.
    fn add_references(&mut self, found: &IdsInLine, line: usize, tier: Option<Tier>) {
        self.references.extend(found.ids.iter().map(|id| Reference { id: id.clone(), line, tier }));
    }

    /// Reads `mode`, `tier` and `tiers`, and returns the offset at which the body starts.
    fn read_front_matter(&mut self, file: &mut CheckFile, warnings: &mut Vec<String>) -> Result<usize> {
        let (yaml, body) = markdown::front_matter(&file.source)?;
        let Some(yaml) = yaml else { return Ok(body) };
        for entry in yaml.root().entries("mode: replace")? {
            match (entry.key.as_str(), entry.scalar().map(|word| word.to_lowercase()).as_deref()) {
                ("mode", Some("replace")) => self.replaces = true,
                ("mode", Some("add" | "extend" | "merge" | "append")) => {}
                ("mode", _) => {
                    return Err(
                        entry.problem("`mode` must be `add` or `replace`", "write `mode: replace`, or leave it out")
                    );
                }
                ("tier", _) => file.tier = entry.keyword()?,
                ("tiers", _) => {
                    for switch in entry.entries("tiers: { polish: false }")? {
                        let tier = Tier::from_word(&switch.key)
                            .ok_or_else(|| switch.unknown_key("tiers", &Tier::ALL.map(Tier::word)))?;
                        if !switch.keyword::<bool>()? {
                            self.tiers_off.push(tier);
                        }
                    }
                }
                (other, _) => {
                    if let Some(meant) = text::nearest(other, ["mode", "tiers"]) {
                        let problem =
                            entry.problem(format!("`{other}` is ignored"), format!("did you mean `{meant}`?"));
                        warnings.push(problem.to_string());
                    }
                }
            }
        }
        Ok(body)
    }

    /// Makes a check of each bullet in `group`, named after the group. `blocks` and `text` are the whole file's.
    fn read_group(
        &mut self,
        file: &CheckFile,
        group: &Group<'_>,
        blocks: &[Block],
        text: &str,
        warnings: &mut Vec<Warning>,
    ) {
        let Group { title, tier, ref body, .. } = *group;
        let source = Arc::new(file.source.clone());
        let mut bullets = markdown::bullets(text, blocks, body.clone());
        // A group that is plain prose is one criterion.
        if bullets.is_empty() && group.is_subheading {
            bullets.push(body.start..body.start);
        }
        let first_bullet = bullets.first().map_or(body.end, |bullet| bullet.start);
        parse::warn_of_loose_text(&text[body.start..first_bullet], source.line_at(body.start), warnings);
        let in_title = ids_in(title);
        if !in_title.ids.is_empty() {
            self.add_references(&in_title, group.heading.line, Some(tier));
            return;
        }
        for (index, bullet) in bullets.iter().enumerate() {
            let end = bullets.get(index + 1).map_or(body.end, |next| next.start);
            let words = text[bullet.end..end].trim().trim_end_matches("\n---").trim();
            let line = source.line_at(bullet.end);
            let found = ids_in(words);
            self.add_references(&found, line, Some(tier));
            if found.is_only_ids || !words.contains(char::is_alphanumeric) {
                continue;
            }
            let name = if bullets.len() == 1 { title.to_owned() } else { format!("{title} {}", index + 1) };
            let name = if name.contains(char::is_alphanumeric) { &name } else { tier.word() };
            let first_line = source.line_at(text.len() - text[bullet.end..].trim_start().len());
            let commands = parse::commands_in(&source, words, first_line, tier, warnings);
            self.checks.push(Check {
                method: commands.map_or(Method::Judgment, Method::Command),
                tier,
                description: text::collapse_whitespace(words),
                text: words.into(),
                ..Check::new(file, &source, name, line)
            });
        }
    }

    /// Turns on the checks that it names, at its own tier if that is earlier, and turns off those that it replaces. An
    /// organisation's checks stay on.
    pub fn apply(&self, checks: &mut [Check]) -> Result<()> {
        let mut wanted = Vec::new();
        for Reference { id, line, tier } in &self.references {
            let count_before = wanted.len();
            for check in checks.iter_mut().filter(|check| check.has_name(id)) {
                check.off = None;
                check.tier = tier.map_or(check.tier, |tier| tier.min(check.tier));
                wanted.push(check.id.clone());
            }
            if wanted.len() == count_before {
                let help =
                    text::suggest(id, checks.iter().map(|check| check.id.as_str()), "`tiercel list` shows the IDs");
                return Err(self.source.problem(*line, id, format!("`{id}` is no check"), help));
            }
        }
        wanted.extend(checks.iter().filter(|check| check.origin == Origin::Criteria).map(|check| check.id.clone()));
        let wanted = with_needs(checks, wanted);
        for check in checks.iter_mut().filter(|check| !check.is_organisation_rule()) {
            let reason = if self.tiers_off.contains(&check.tier) {
                format!("The {} tier is off in {}.", check.tier.word(), self.source.name)
            } else if self.replaces && !wanted.contains(&check.id) {
                format!("Replaced by {}.", self.source.name)
            } else {
                continue;
            };
            check.off.get_or_insert(DisabledReason::ByCriteria(reason));
        }
        Ok(())
    }
}

/// The error for an issue's folder that has no criteria file.
pub fn missing_criteria(issue: &Path) -> Problem {
    Problem::new(
        format!("`{}` holds no acceptance criteria", issue.display()),
        format!("give `--issue` a folder that holds {CRITERIA_FILE}"),
    )
}

/// The groups among the `blocks` of a text that ends at `text_end`.
fn groups(blocks: &[Block], text_end: usize) -> Vec<Group<'_>> {
    let mut headings = Vec::new();
    for block in blocks {
        if let BlockKind::Heading { level: level @ ..4, text } = &block.kind {
            headings.push((block, *level, text.as_str()));
        }
    }
    let mut groups = Vec::new();
    let mut tier = None;
    for (index, &(heading, level, title)) in headings.iter().enumerate() {
        tier = match level {
            2 => tier_in_heading(title),
            3 => tier,
            _ => None,
        };
        if let Some(tier) = tier {
            let end = headings.get(index + 1).map_or(text_end, |(next, ..)| next.span.start);
            groups.push(Group { heading, title, is_subheading: level == 3, tier, body: heading.span.end..end });
        }
    }
    groups
}

/// Finds the check IDs in a line. A link such as `guide.md#setup` is none.
fn ids_in(line: &str) -> IdsInLine {
    static_regex!(ID, r"(?:^[-*+\s]*(?:\[.\]\s*)?\**|[`,] ?|and |\*\*)([\w./-]+#(?:\w+#)?\p{Alphabetic}[\w-]*)");
    static_regex!(FILLER, r"(?i)^(?:\W|\b(?:and|must|should|passes|pass|holds|checks?|run|x)\b)*$");
    static_regex!(REMARK, r"\s[—–-]+\s.*|: .*|\(.*\)");
    let is_link = |id: &str| {
        id.split('#').next().and_then(|namespace| namespace.rsplit('/').next()).is_some_and(|name| name.contains('.'))
    };
    let ids: Vec<_> = ID.captures_iter(line).map(|found| found[1].to_owned()).filter(|id| !is_link(id)).collect();
    let rest = ids.iter().fold(line.trim_start_matches(['-', ' ']).to_owned(), |rest, id| rest.replace(id, "§"));
    let is_only_ids = !ids.is_empty() && FILLER.is_match(&REMARK.replace(&rest, ""));
    IdsInLine { ids, is_only_ids }
}
