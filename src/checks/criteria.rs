//! An issue's `4-qa/CRITERIA.md`: checks of its own, and general ones by their IDs.

use std::path::Path;
use std::sync::Arc;

use super::discover::{CheckFile, Level};
use super::parse::{self, tidy};
use super::warning::Warning;
use super::{Check, Method, Off, Origin};
use crate::change::FileSource;
use crate::domain::{Keyword, Problem, Result, SourceFile, Tier};
use crate::markdown::{self, Block, BlockKind};
use crate::text::{self, static_regex};

pub const CRITERIA_FILE: &str = "4-qa/CRITERIA.md";

pub(super) struct Criteria {
    source: SourceFile,
    pub checks: Vec<Check>,
    /// Each ID with its line, and the tier that it is listed under.
    named: Vec<(String, usize, Option<Tier>)>,
    replaces: bool,
    tiers_off: Vec<Tier>,
}

impl Criteria {
    pub fn read(issue: &Path, size_limit: usize, warnings: &mut Vec<String>) -> Result<Option<Self>> {
        let prefix = format!("{}/", crate::files::slashed(&issue.to_string_lossy()).trim_end_matches('/'));
        let level = Level { snapshot: FileSource::Folder(issue.into()), prefix, origin: Origin::Criteria };
        let Some(source) = level.text_file(CRITERIA_FILE, size_limit)? else { return Ok(None) };
        let mut criteria = Self {
            source: source.clone(),
            checks: Vec::new(),
            named: Vec::new(),
            replaces: false,
            tiers_off: Vec::new(),
        };
        let mut file = CheckFile::new(source, "criteria", Tier::Quality, Origin::Criteria);
        let body = criteria.read_front_matter(&mut file, warnings)?;

        let tidied = tidy::as_meant(&file.source, body, &mut Vec::new());
        let blocks = tidy::blocks(&tidied, body);
        let mut unused = Vec::new();
        criteria.read_lists(&file, &blocks, &tidied, &mut unused);
        warnings.extend(unused.iter().map(|warning| warning.shown(&file.source)));
        for check in parse::parse(&file, warnings)? {
            // A heading that is an ID, or a section of nothing but IDs, only names checks.
            let lines =
                check.text.lines().zip(check.text_line..).filter(|(line, _)| line.contains(char::is_alphanumeric));
            let (by_title, by_lines) =
                (ids_in(&check.title), lines.map(|(line, number)| (ids_in(line), number)).collect::<Vec<_>>());
            let mut named = by_lines
                .iter()
                .chain([&(by_title.clone(), check.line)])
                .flat_map(|((ids, _), line)| ids.iter().map(|id| (id.clone(), *line, None)))
                .collect();
            criteria.named.append(&mut named);
            let says_more = by_title.0.is_empty() && by_lines.iter().any(|((_, is_all), _)| !is_all)
                || by_lines.is_empty() && by_title.0.is_empty();
            criteria.checks.extend(says_more.then_some(check));
        }
        Ok(Some(criteria))
    }

    /// Returns where the body starts.
    fn read_front_matter(&mut self, file: &mut CheckFile, warnings: &mut Vec<String>) -> Result<usize> {
        let (yaml, body) = markdown::front_matter(&file.source)?;
        for entry in
            yaml.iter().map(|yaml| yaml.root().entries("mode: replace")).next().transpose()?.unwrap_or_default()
        {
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
                        self.tiers_off.extend((!switch.keyword::<bool>()?).then_some(tier));
                    }
                }
                (other, _) => {
                    let meant = text::nearest(other, ["mode", "tiers"]);
                    warnings.extend(meant.map(|meant| {
                        entry.problem(format!("`{other}` is ignored"), format!("did you mean `{meant}`?")).to_string()
                    }));
                }
            }
        }
        Ok(body)
    }

    /// Under `## gate`, `## quality` or `## polish`, each bullet is a check, named after its group.
    fn read_lists(&mut self, file: &CheckFile, blocks: &[Block], text: &str, warnings: &mut Vec<Warning>) {
        let (source, mut tier) = (Arc::new(file.source.clone()), None);
        let headings: Vec<_> = blocks
            .iter()
            .filter_map(|block| {
                if let BlockKind::Heading { level: level @ ..4, text } = &block.kind {
                    Some((block, *level, text))
                } else {
                    None
                }
            })
            .collect();
        for (index, (heading, level, title)) in headings.iter().enumerate() {
            tier = if *level == 3 { tier } else { tier_named(title).filter(|_| *level == 2) };
            let Some(tier) = tier else { continue };
            let end = headings.get(index + 1).map_or(text.len(), |(next, ..)| next.span.start);
            let mut bullets = markdown::bullets(text, blocks, heading.span.end..end);
            // A group that is plain prose is one criterion.
            if bullets.is_empty() && *level == 3 {
                bullets.push(heading.span.end..heading.span.end);
            }
            let first_bullet = bullets.first().map_or(end, |bullet| bullet.start);
            parse::warn_of_loose_text(
                &text[heading.span.end..first_bullet],
                source.line_at(heading.span.end),
                warnings,
            );
            self.named.extend(ids_in(title).0.into_iter().map(|id| (id, heading.line, Some(tier))));
            for (number, bullet) in bullets.iter().enumerate().filter(|_| ids_in(title).0.is_empty()) {
                let words = text[bullet.end..bullets.get(number + 1).map_or(end, |next| next.start)]
                    .trim()
                    .trim_end_matches("\n---")
                    .trim();
                let (line, (ids, is_all)) = (source.line_at(bullet.end), ids_in(words));
                self.named.extend(ids.into_iter().map(|id| (id, line, Some(tier))));
                if is_all || !words.contains(char::is_alphanumeric) {
                    continue;
                }
                let name = if bullets.len() == 1 { (*title).clone() } else { format!("{title} {}", number + 1) };
                let mut check = Check::new(
                    file,
                    &source,
                    if name.contains(char::is_alphanumeric) { &name } else { tier.word() },
                    line,
                );
                let first_line = source.line_at(text.len() - text[bullet.end..].trim_start().len());
                let commands = parse::commands_in(&source, words, first_line, tier, warnings);
                check.method = commands.map_or(Method::Judgment, Method::Command);
                (check.tier, check.text_line, check.description, check.text) =
                    (tier, line, text::squeeze(words), words.into());
                self.checks.push(check);
            }
        }
    }

    /// Turns on what it names, at its own tier if that is earlier, and off what it replaces. An organisation's checks stay.
    pub fn apply(&self, checks: &mut [Check]) -> Result<()> {
        let mut wanted = Vec::new();
        for (id, line, tier) in &self.named {
            let known = wanted.len();
            for check in checks.iter_mut().filter(|check| check.answers_to(id)) {
                (check.off, check.tier) = (None, tier.map_or(check.tier, |tier| tier.min(check.tier)));
                wanted.push(check.id.clone());
            }
            if wanted.len() == known {
                let help =
                    text::suggest(id, checks.iter().map(|check| check.id.as_str()), "`tiercel list` shows the IDs");
                return Err(self.source.problem(*line, id, format!("`{id}` is no check"), help));
            }
        }
        wanted.extend(checks.iter().filter(|check| check.origin == Origin::Criteria).map(|check| check.id.clone()));
        let wanted = super::identify::with_needs(checks, wanted);
        for check in checks.iter_mut().filter(|check| !check.is_pinned()) {
            let reason = match () {
                () if self.tiers_off.contains(&check.tier) => {
                    format!("The {} tier is off in {}.", check.tier.word(), self.source.name)
                }
                () if self.replaces && !wanted.contains(&check.id) => format!("Replaced by {}.", self.source.name),
                () => continue,
            };
            check.off.get_or_insert(Off::ByCriteria(reason));
        }
        Ok(())
    }
}

pub fn missing(issue: &Path) -> Problem {
    Problem::new(
        format!("`{}` holds no acceptance criteria", issue.display()),
        format!("give `--issue` a folder that holds {CRITERIA_FILE}"),
    )
}

pub(super) fn tier_named(title: &str) -> Option<Tier> {
    static_regex!(TIER, r"(?i)^\W*(gate|quality|polish)(?: (?:tier|checks|criteria))?\W*(?:\(.*\))?$");
    Tier::from_word(&TIER.captures(title)?[1])
}

/// The IDs that a line names, and whether it says nothing more that a check could fail on.
fn ids_in(line: &str) -> (Vec<String>, bool) {
    static_regex!(ID, r"(?:^[-*+\s]*(?:\[.\]\s*)?\**|[`,] ?|and |\*\*)([\w./-]+#(?:\w+#)?\p{Alphabetic}[\w-]*)");
    static_regex!(FILLER, r"(?i)^(?:\W|\b(?:and|must|should|passes|pass|holds|checks?|run|x)\b)*$");
    static_regex!(REMARK, r"\s[—–-]+\s.*|: .*|\(.*\)");
    let is_link = |id: &str| {
        id.split('#').next().and_then(|namespace| namespace.rsplit('/').next()).is_some_and(|name| name.contains('.'))
    };
    let ids: Vec<_> = ID.captures_iter(line).map(|found| found[1].to_owned()).filter(|id| !is_link(id)).collect();
    let rest = ids.iter().fold(line.trim_start_matches(['-', ' ']).to_owned(), |rest, id| rest.replace(id, "§"));
    let is_all = !ids.is_empty() && FILLER.is_match(&REMARK.replace(&rest, ""));
    (ids, is_all)
}
