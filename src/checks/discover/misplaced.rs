//! Files that look meant for Tiercel, by their name or their place, and are not read as their writer would expect.

use super::{CHECKS, Search, markdown_stem};
use crate::change::Entry;
use crate::checks::Origin;
use crate::checks::config::{self, PROJECT_FILES};
use crate::domain::{Keyword, Result, Tier};
use crate::markdown;
use crate::text;

const WHERE_CHECKS_GO: &str = "check files go in .claude/checks/, or in .claude/skills/NAME/ as CHECKS.md";
const WHERE_SETTINGS_GO: &str = "configuration goes in the front matter of CLAUDE.md, at the repository's root";
/// Folders under `.claude` that hold copies of the repository, or what programs write.
const NOT_RULES: [&str; 6] = ["worktrees", "reviews", "projects", "plugins", "node_modules", "todos"];
const DEEPEST: usize = 4;

impl Search<'_> {
    /// `read` are the names of the files that have been found as checks.
    pub(super) fn warn_of_misplaced(&self, read: &[&str], warnings: &mut Vec<String>) -> Result<()> {
        let names = self.names_in("")?;
        let is_team = self.level.origin == Origin::Team;
        for name in &names {
            let lower = name.to_lowercase();
            let is_top = is_team && self.root.is_empty();
            if name == ".claude" {
                self.warn_under(name, 0, read, warnings)?;
            } else if is_top && matches!(lower.as_str(), "checks" | ".checks" | "tiercel" | ".tiercel" | ".github") {
                self.warn_of_named(name, warnings)?;
                self.warn_of_named(&format!("{name}/checks"), warnings)?;
            } else if is_team
                && text::nearest(name, [".claude"]).is_some()
                && !self.is_same_folder(name, ".claude", &names)?
            {
                self.warn_under(name, 0, read, warnings)?;
            } else if has_tier(name) && (is_top || (is_team && markdown_stem(name).is_some_and(is_checks_stem))) {
                self.warn_of_unread(name, WHERE_CHECKS_GO, warnings);
            } else if is_top && name == "package.json" {
                self.warn_of_json(name, warnings);
            } else if is_top && matches!(name.as_str(), "pyproject.toml" | "Cargo.toml" | "setup.cfg" | "tox.ini") {
                self.warn_of_section(name, warnings);
            } else if is_top && is_settings_file(&lower) {
                self.warn_of_unread(name, WHERE_SETTINGS_GO, warnings);
            } else if is_team && matches!(lower.as_str(), "claude.md" | "claude.local.md" | "agents.md") {
                self.warn_of_front_matter(name, warnings);
            }
        }
        if is_team && names.iter().any(|name| name == ".agents" || name == ".continue") {
            for folder in [".agents/checks", ".continue/checks"] {
                self.warn_of_foreign(folder, read, warnings)?;
            }
        }
        Ok(())
    }

    fn warn_of_unread(&self, path: &str, help: &str, warnings: &mut Vec<String>) {
        warnings.push(format!("{} is not read; {help}", self.shown(path)));
    }

    /// Where the file system ignores case, `Checks` is read as `checks`.
    fn is_same_folder(&self, path: &str, wanted: &str, siblings: &[String]) -> Result<bool> {
        let is_listed = siblings.iter().any(|name| wanted.rsplit('/').next() == Some(name));
        Ok(path.eq_ignore_ascii_case(wanted) && !is_listed && matches!(self.entry(wanted)?, Entry::Folder(_)))
    }

    /// In a folder that has other uses, only a name such as `team.gate.md` shows a check file.
    fn warn_of_named(&self, folder: &str, warnings: &mut Vec<String>) -> Result<()> {
        for name in self.names_in(folder)? {
            if has_tier(&name) {
                self.warn_of_unread(&format!("{folder}/{name}"), WHERE_CHECKS_GO, warnings);
            } else if is_settings_file(&name) || (folder == ".tiercel" && name.starts_with("config.")) {
                self.warn_of_unread(&format!("{folder}/{name}"), WHERE_SETTINGS_GO, warnings);
            }
        }
        Ok(())
    }

    /// Goes through `.claude`, or a folder that is nearly called so.
    fn warn_under(&self, folder: &str, depth: usize, read: &[&str], warnings: &mut Vec<String>) -> Result<()> {
        let names = self.names_in(folder)?;
        for name in &names {
            let path = format!("{folder}/{name}");
            let is_read = read.iter().any(|read| {
                read.eq_ignore_ascii_case(&self.shown(&path))
                    && (**read == self.shown(&path) || cfg!(not(target_os = "linux")))
            });
            // Editors and macOS leave `.#name.md` and `._name.md` beside the real file.
            if is_read
                || name.starts_with(".#")
                || name.starts_with("._")
                || NOT_RULES.contains(&name.as_str()) && folder != CHECKS
            {
                continue;
            }
            let is_checks = text::nearest(name.trim_start_matches('.'), ["checks"]).is_some();
            if folder == CHECKS && is_nearly_markdown(name) {
                self.warn_of_unread(&path, "end its name in `.md`, and do not start it with a dot", warnings);
            } else if has_tier(name) || (markdown_stem(name).is_some_and(is_checks_stem) && !is_a_prompt(folder)) {
                self.warn_of_unread(&path, WHERE_CHECKS_GO, warnings);
            } else if (depth == 0 && is_settings_file(name)) || (folder == CHECKS && self.holds_settings(&path)) {
                self.warn_of_unread(&path, WHERE_SETTINGS_GO, warnings);
            } else if depth == 0 && (name.eq_ignore_ascii_case("claude.md") || name == "CLAUDE.local.md") {
                self.warn_of_front_matter(&path, warnings);
            } else if depth == 0 && name.starts_with("settings.") {
                self.warn_of_json(&path, warnings);
            } else if folder == CHECKS && self.holds_markdown(&path)? {
                warnings
                    .push(format!("{}/ is not searched; move its check files up into {CHECKS}/", self.shown(&path)));
            } else if is_checks
                && path != CHECKS
                && !is_a_prompt(folder)
                && folder != super::SKILLS
                && self.holds_markdown(&path)?
            {
                if !self.is_same_folder(&path, CHECKS, &names)? {
                    self.warn_of_unread(&path, WHERE_CHECKS_GO, warnings);
                }
            } else if depth < DEEPEST
                && !name.contains('.')
                && (self.level.origin != Origin::User || path.starts_with(CHECKS) || path.starts_with(super::SKILLS))
            {
                self.warn_under(&path, depth + 1, read, warnings)?;
            }
        }
        Ok(())
    }

    fn holds_markdown(&self, path: &str) -> Result<bool> {
        Ok(!super::Folder::files(self, path, &[".md", ".markdown"], true)?.is_empty())
    }

    /// For a file of instructions other than the two whose front matter is read.
    fn warn_of_front_matter(&self, path: &str, warnings: &mut Vec<String>) {
        let text_of = |path: &str| self.level.text_file(path, self.size_limit).ok().flatten();
        if self.root.is_empty() && PROJECT_FILES.contains(&path) {
            return;
        }
        let Some(mut file) = text_of(&format!("{}{path}", self.root)) else { return };
        let Ok(Some((_, _, end))) = markdown::front_matter_span(&file) else { return };
        // One may be a symlink to the other.
        if !PROJECT_FILES.iter().filter_map(|path| text_of(path)).any(|read| read.text == file.text) {
            file.text.truncate(end);
            config::warn_of_unread(&file, 0, WHERE_SETTINGS_GO, warnings);
        }
    }

    fn warn_of_json(&self, path: &str, warnings: &mut Vec<String>) {
        let Ok(Some(file)) = self.level.text_file(&format!("{}{path}", self.root), self.size_limit) else { return };
        if serde_json::from_str::<serde_json::Value>(&file.text).is_ok_and(|settings| settings.get("tiercel").is_some())
        {
            let line = file.line_holding("\"tiercel\"", 0);
            warnings.push(file.problem(line, "", "`tiercel` is not read here", WHERE_SETTINGS_GO).to_string());
        }
    }

    /// `[tool.tiercel]` and the like.
    fn warn_of_section(&self, path: &str, warnings: &mut Vec<String>) {
        let Ok(Some(file)) = self.level.text_file(&format!("{}{path}", self.root), self.size_limit) else { return };
        let is_ours = |line: &str| {
            let name = line.strip_prefix('[').and_then(|rest| rest.split(']').next()).unwrap_or_default();
            name.split(['.', ':']).find(|part| !matches!(*part, "tool" | "package" | "workspace" | "metadata"))
                == Some("tiercel")
        };
        if let Some(index) = file.text.lines().position(is_ours) {
            warnings.push(file.problem(index + 1, "", "`tiercel` is not read here", WHERE_SETTINGS_GO).to_string());
        }
    }

    /// Beside the checks, a file of data may also be one that their commands read.
    fn holds_settings(&self, path: &str) -> bool {
        text::static_regex!(KEY, r#"(?m-u)(?:^|[{,])[ \t]*["\[]?(?:tiercel|fail[-_]on)["\]]? *(?:[:=]|$)"#);
        let text = || self.level.text_file(&format!("{}{path}", self.root), self.size_limit).ok().flatten();
        let is_data = [".yml", ".yaml", ".toml", ".json"].iter().any(|ending| path.ends_with(ending));
        is_data
            && (path.rsplit('/').next().is_some_and(is_settings_file)
                || text().is_some_and(|file| KEY.is_match(&file.text)))
    }

    /// Another tool's folder of checks gives no tier by name, and is not searched in depth.
    fn warn_of_foreign(&self, folder: &str, read: &[&str], warnings: &mut Vec<String>) -> Result<()> {
        let is_read = |path: &str| read.contains(&self.shown(path).as_str());
        let files = super::Folder::files(self, folder, &[".md", ".markdown"], true)?;
        let parent = |path: &str| path.rsplit_once('/').map_or(String::new(), |(parent, _)| format!("{parent}/"));
        let own_folders: Vec<_> = files
            .iter()
            .filter(|path| is_read(path))
            .map(|path| parent(path))
            .filter(|parent| parent.len() > folder.len() + 1)
            .collect();
        for path in &files {
            let is_at_the_top = parent(path).len() == folder.len() + 1 && path.to_lowercase().ends_with(".md");
            if is_read(path) && has_tier(path) {
                let help = "move it to .claude/checks/, or give it a tier in CLAUDE.md";
                warnings.push(format!("{}: a name gives no tier in this folder; {help}", self.shown(path)));
            } else if !is_at_the_top && !own_folders.iter().any(|own| path.starts_with(own)) {
                self.warn_of_unread(path, &format!("make it {folder}/NAME.md"), warnings);
            }
        }
        Ok(())
    }
}

/// Why a check file's name, less its ending, does not give the tier that it seems to ask for.
pub(super) fn tier_slip(stem: &str) -> Option<String> {
    let (front, last_word) = stem.rsplit_once('.').unwrap_or((stem, stem));
    if Tier::from_word(last_word).is_some() {
        let earlier = front.split('.').filter(|_| front != stem).filter_map(Tier::from_word).min();
        return earlier
            .filter(|earlier| Some(*earlier) < Tier::from_word(last_word))
            .map(|_| format!("its name holds two tiers, and the last, `{last_word}`, counts; remove one"));
    }
    if let Some(meant) =
        text::nearest(last_word, Tier::ALL.map(Tier::word)).filter(|_| front != stem || stem == "gates")
    {
        return Some(format!("`{last_word}` is no tier, so its checks are `quality`; did you mean `{meant}`?"));
    }
    let lower = stem.to_lowercase();
    let asks_for_gate = lower.split(|sign: char| !sign.is_alphabetic()).any(|word| word == "gate")
        || lower.split('.').skip(1).any(|word| matches!(word, "blocking" | "blocker" | "required" | "gating"));
    let meant = if asks_for_gate { "gate" } else { lower.split('.').find(|word| *word == "polish")? };
    Some(format!("its checks are `quality`; for `{meant}`, end its name in `.{meant}.md`"))
}

/// `team.gate.md`, and the same with another ending for text or with none.
fn has_tier(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words: Vec<_> = lower.split('.').collect();
    while words.pop_if(|word| matches!(*word, "md" | "markdown" | "mdx" | "mdc" | "mdown" | "txt")).is_some() {}
    words.len() > 1 && words.last().is_some_and(|word| Tier::from_word(word).is_some())
}

/// In the folder of checks, what is no script, no data and no backup.
fn is_nearly_markdown(name: &str) -> bool {
    let lower = name.trim_end().to_lowercase();
    let (stem, ending) = lower.rsplit_once('.').unwrap_or((&lower, ""));
    let is_data = matches!(ending, "yml" | "yaml" | "toml" | "json" | "rst" | "adoc");
    has_tier(&lower)
        || matches!(ending, "md" | "mdx" | "mdc" | "mdown" | "mkd" | "markdown")
        || (ending == "txt" && stem.ends_with(".md"))
        || (is_data && has_tier(stem))
}

/// `CHECKS`, `check`, `CHECKS-gate`.
fn is_checks_stem(stem: &str) -> bool {
    let mut words = stem.split(['.', '-', '_', ' ']);
    words.next().is_some_and(|first| text::nearest(first, ["checks"]).is_some())
        && words.all(|word| Tier::from_word(word).is_some())
}

/// A slash command or an agent may well be called `check`.
fn is_a_prompt(folder: &str) -> bool {
    folder.split('/').any(|name| matches!(name, "commands" | "agents" | "rules" | "references" | "docs"))
}

fn is_settings_file(name: &str) -> bool {
    let Some(rest) = name.trim_start_matches('.').strip_prefix("tiercel") else { return false };
    matches!(rest.trim_start_matches("rc").trim_start_matches(".config"), ".yml" | ".yaml" | ".toml" | ".json")
        || rest == "rc"
}
