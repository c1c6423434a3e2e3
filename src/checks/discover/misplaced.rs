//! Files that look meant for Tiercel, by their name or their place, and are not read as their writer would expect.

use super::file_names::{ends_in_tier, is_checks_stem, is_nearly_markdown, is_settings_file, markdown_stem};
use super::search::FolderSearch;
use super::{CHECKS_FOLDER, SKILLS_FOLDER};
use crate::change::Entry;
use crate::checks::Origin;
use crate::checks::config::{self, PROJECT_FILES};
use crate::checks::foreign::{Depth, Folder};
use crate::domain::{Result, SourceFile};
use crate::repo_path::RepoPath;
use crate::{markdown, text};

/// The help for a misplaced check file.
const WHERE_CHECKS_GO: &str = "check files go in .claude/checks/, or in .claude/skills/NAME/ as CHECKS.md";
/// The help for misplaced configuration.
const WHERE_SETTINGS_GO: &str = "configuration goes in the front matter of CLAUDE.md, at the repository's root";
/// Folders under `.claude` that hold copies of the repository, or what programs write.
const NOT_RULES: [&str; 6] = ["worktrees", "reviews", "projects", "plugins", "node_modules", "todos"];
/// How many folders deep `.claude` is searched for misplaced files.
const MAX_DEPTH: usize = 4;

impl FolderSearch<'_> {
    /// Warns of the files in this folder that look meant for Tiercel and are not among those `read`.
    pub(super) fn warn_of_misplaced(&self, read: &[&str], warnings: &mut Vec<String>) -> Result<()> {
        let names = self.names_in("")?;
        let is_team = self.source.origin == Origin::Team;
        for name in &names {
            let lower = name.to_lowercase();
            let is_top = is_team && self.root.is_empty();
            if name == ".claude" {
                self.warn_under_claude_folder(name, 0, read, warnings)?;
            } else if is_top && matches!(lower.as_str(), "checks" | ".checks" | "tiercel" | ".tiercel" | ".github") {
                self.warn_of_named_files(name, warnings)?;
                self.warn_of_named_files(&format!("{name}/checks"), warnings)?;
            } else if is_team
                && text::nearest(name, [".claude"]).is_some()
                && !self.is_same_folder(name, ".claude", &names)?
            {
                self.warn_under_claude_folder(name, 0, read, warnings)?;
            } else if ends_in_tier(name) && (is_top || (is_team && markdown_stem(name).is_some_and(is_checks_stem))) {
                self.warn_of_unread(name, WHERE_CHECKS_GO, warnings);
            } else if is_top && name == "package.json" {
                self.warn_of_json(name, warnings);
            } else if is_top && matches!(name.as_str(), "pyproject.toml" | "Cargo.toml" | "setup.cfg" | "tox.ini") {
                self.warn_of_toml_section(name, warnings);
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

    /// Warns that `path` is not read.
    fn warn_of_unread(&self, path: &str, help: &str, warnings: &mut Vec<String>) {
        warnings.push(format!("{} is not read; {help}", self.display_path(path)));
    }

    /// Whether `path` is the folder `wanted` on a file system that ignores case, as `Checks` is `checks`.
    fn is_same_folder(&self, path: &str, wanted: &str, siblings: &[String]) -> Result<bool> {
        let is_listed = siblings.iter().any(|name| RepoPath::new(wanted).file_name() == name);
        Ok(path.eq_ignore_ascii_case(wanted) && !is_listed && matches!(self.entry(wanted)?, Entry::Folder(_)))
    }

    /// Searches a folder that has other uses, where only a name such as `team.gate.md` shows a check file.
    fn warn_of_named_files(&self, folder: &str, warnings: &mut Vec<String>) -> Result<()> {
        for name in self.names_in(folder)? {
            if ends_in_tier(&name) {
                self.warn_of_unread(&format!("{folder}/{name}"), WHERE_CHECKS_GO, warnings);
            } else if is_settings_file(&name) || (folder == ".tiercel" && name.starts_with("config.")) {
                self.warn_of_unread(&format!("{folder}/{name}"), WHERE_SETTINGS_GO, warnings);
            }
        }
        Ok(())
    }

    /// Searches `.claude`, a folder that is nearly called so, or one that is `depth` folders below either.
    fn warn_under_claude_folder(
        &self,
        folder: &str,
        depth: usize,
        read: &[&str],
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let names = self.names_in(folder)?;
        for name in &names {
            let path = format!("{folder}/{name}");
            let is_read = read.iter().any(|read| {
                read.eq_ignore_ascii_case(&self.display_path(&path))
                    && (**read == self.display_path(&path) || cfg!(not(target_os = "linux")))
            });
            // Editors and macOS leave `.#name.md` and `._name.md` beside the real file.
            if is_read
                || name.starts_with(".#")
                || name.starts_with("._")
                || (NOT_RULES.contains(&name.as_str()) && folder != CHECKS_FOLDER)
            {
                continue;
            }
            let is_checks = text::nearest(name.trim_start_matches('.'), ["checks"]).is_some();
            if folder == CHECKS_FOLDER && is_nearly_markdown(name) {
                self.warn_of_unread(&path, "end its name in `.md`, and do not start it with a dot", warnings);
            } else if ends_in_tier(name) || (markdown_stem(name).is_some_and(is_checks_stem) && !holds_prompts(folder))
            {
                self.warn_of_unread(&path, WHERE_CHECKS_GO, warnings);
            } else if (depth == 0 && is_settings_file(name)) || (folder == CHECKS_FOLDER && self.holds_settings(&path))
            {
                self.warn_of_unread(&path, WHERE_SETTINGS_GO, warnings);
            } else if depth == 0 && (name.eq_ignore_ascii_case("claude.md") || name == "CLAUDE.local.md") {
                self.warn_of_front_matter(&path, warnings);
            } else if depth == 0 && name.starts_with("settings.") {
                self.warn_of_json(&path, warnings);
            } else if folder == CHECKS_FOLDER && self.holds_markdown(&path)? {
                warnings.push(format!(
                    "{}/ is not searched; move its check files up into {CHECKS_FOLDER}/",
                    self.display_path(&path)
                ));
            } else if is_checks
                && path != CHECKS_FOLDER
                && !holds_prompts(folder)
                && folder != SKILLS_FOLDER
                && self.holds_markdown(&path)?
            {
                if !self.is_same_folder(&path, CHECKS_FOLDER, &names)? {
                    self.warn_of_unread(&path, WHERE_CHECKS_GO, warnings);
                }
            } else if depth < MAX_DEPTH
                && !name.contains('.')
                && (self.source.origin != Origin::User
                    || path.starts_with(CHECKS_FOLDER)
                    || path.starts_with(SKILLS_FOLDER))
            {
                self.warn_under_claude_folder(&path, depth + 1, read, warnings)?;
            }
        }
        Ok(())
    }

    /// The text of the file at `path`, if it can be read.
    fn try_read(&self, path: &str) -> Option<SourceFile> {
        self.read(path).ok().flatten()
    }

    /// The Markdown files anywhere under `path`.
    fn markdown_under(&self, path: &str) -> Result<Vec<String>> {
        self.files(path, &[".md", ".markdown"], Depth::Recursive)
    }

    /// Whether there is a Markdown file anywhere under `path`.
    fn holds_markdown(&self, path: &str) -> Result<bool> {
        Ok(!self.markdown_under(path)?.is_empty())
    }

    /// Warns of configuration in a file of instructions other than the two whose front matter is read.
    fn warn_of_front_matter(&self, path: &str, warnings: &mut Vec<String>) {
        let text_of = |path: &str| self.source.text_file(path, self.size_limit).ok().flatten();
        if self.root.is_empty() && PROJECT_FILES.contains(&path) {
            return;
        }
        let Some(mut file) = self.try_read(path) else { return };
        let Ok(Some((_, _, end))) = markdown::front_matter_span(&file) else { return };
        // One may be a symlink to the other.
        if !PROJECT_FILES.iter().filter_map(|path| text_of(path)).any(|read| read.text == file.text) {
            file.text.truncate(end);
            config::warn_of_unread(&file, 0, WHERE_SETTINGS_GO, warnings);
        }
    }

    /// Warns of a `tiercel` key in a JSON file.
    fn warn_of_json(&self, path: &str, warnings: &mut Vec<String>) {
        let Some(file) = self.try_read(path) else { return };
        if serde_json::from_str::<serde_json::Value>(&file.text).is_ok_and(|settings| settings.get("tiercel").is_some())
        {
            let line = file.line_holding("\"tiercel\"", 0);
            warnings.push(file.problem(line, "", "`tiercel` is not read here", WHERE_SETTINGS_GO).to_string());
        }
    }

    /// Warns of `[tool.tiercel]` and the like.
    fn warn_of_toml_section(&self, path: &str, warnings: &mut Vec<String>) {
        let Some(file) = self.try_read(path) else { return };
        let is_ours = |line: &str| {
            let name = line.strip_prefix('[').and_then(|rest| rest.split(']').next()).unwrap_or_default();
            name.split(['.', ':']).find(|part| !matches!(*part, "tool" | "package" | "workspace" | "metadata"))
                == Some("tiercel")
        };
        if let Some(index) = file.text.lines().position(is_ours) {
            warnings.push(file.problem(index + 1, "", "`tiercel` is not read here", WHERE_SETTINGS_GO).to_string());
        }
    }

    /// Whether a data file beside the checks is configuration. It may also be one that their commands read.
    fn holds_settings(&self, path: &str) -> bool {
        text::static_regex!(KEY, r#"(?m-u)(?:^|[{,])[ \t]*["\[]?(?:tiercel|fail[-_]on)["\]]? *(?:[:=]|$)"#);

        let is_data = [".yml", ".yaml", ".toml", ".json"].iter().any(|ending| path.ends_with(ending));
        is_data
            && (is_settings_file(RepoPath::new(path).file_name())
                || self.try_read(path).is_some_and(|file| KEY.is_match(&file.text)))
    }

    /// Warns of files in another tool's folder of checks, which gives no tier by name and is not searched in depth.
    fn warn_of_foreign(&self, folder: &str, read: &[&str], warnings: &mut Vec<String>) -> Result<()> {
        let is_read = |path: &str| read.contains(&self.display_path(path).as_str());
        let files = self.markdown_under(folder)?;
        let parent = |path: &str| path.rsplit_once('/').map_or(String::new(), |(parent, _)| format!("{parent}/"));
        let own_folders: Vec<_> = files
            .iter()
            .filter(|path| is_read(path))
            .map(|path| parent(path))
            .filter(|parent| parent.len() > folder.len() + 1)
            .collect();
        for path in &files {
            let is_at_the_top = parent(path).len() == folder.len() + 1 && path.to_lowercase().ends_with(".md");
            if is_read(path) && ends_in_tier(path) {
                let help = "move it to .claude/checks/, or give it a tier in CLAUDE.md";
                warnings.push(format!("{}: a name gives no tier in this folder; {help}", self.display_path(path)));
            } else if !is_at_the_top && !own_folders.iter().any(|own| path.starts_with(own)) {
                self.warn_of_unread(path, &format!("make it {folder}/NAME.md"), warnings);
            }
        }
        Ok(())
    }
}

/// Whether `folder` holds prompts or documents. A slash command or an agent may well be called `check`.
fn holds_prompts(folder: &str) -> bool {
    folder.split('/').any(|name| matches!(name, "commands" | "agents" | "rules" | "references" | "docs"))
}
