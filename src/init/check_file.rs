//! Writes the chosen checks as a check file.

use super::check::{CHANGED_FILES, Check, Kind, Source};
use super::command::{Command, quote};
use super::hook_files::on_all_files;
use super::locks::takes_turns;
use super::package::node_root;
use super::project::{Project, join, name_of};
use super::select::needed_by;
use crate::text::{self, static_regex};

/// The text of the file.
pub fn render(project: &Project<'_>, checks: &[Check]) -> String {
    let sections: String = checks.iter().map(|check| section(project, checks, check)).collect();
    format!("# The project's own tools\n{sections}")
}

/// One check.
fn section(project: &Project<'_>, checks: &[Check], check: &Check) -> String {
    let mut settings = Vec::new();
    let is_as_in_ci = check.source == Source::Ci && !check.takes_files();
    // `dir` would skip the check for a change outside its folder.
    let reads_elsewhere = is_as_in_ci || (!check.takes_files() && depends_on_neighbours(project, check.folder()));
    let mut entry = String::new();
    if !check.folder().is_empty() && reads_elsewhere {
        entry = format!("cd {}\n", quote(check.folder()));
    } else if !check.folder().is_empty() {
        settings.push(format!("dir: `{}`", check.folder()));
    }
    // A build that is skipped would leave the checks after it with nothing to work on.
    let needs_it = |other: &Check| needed_by(checks, other) == Some(&check.name) && other.filter != check.filter;
    let paths = if is_as_in_ci && !checks.iter().any(needs_it) {
        check.filter.clone()
    } else if check.kind == Kind::Build || !entry.is_empty() {
        Vec::new()
    } else {
        paths(project, check)
    };
    if !paths.is_empty() {
        // In ticks, or a Markdown formatter would take the stars for emphasis and respell them.
        settings.push(format!("paths: `{}`", paths.join("`, `")));
    }
    if has_old_errors(check) {
        settings.push("scope: new".into());
    }
    settings.extend(needed_by(checks, check).map(|build| format!("needs: {build}")));
    if check.kind >= Kind::Compile {
        settings.push("timeout: 30m".into());
    }
    if takes_turns(checks, check) {
        settings.push("lock: build".into());
    }
    if !may_read_the_pull_request(project, check) {
        settings.push("reuse: true".into());
    }
    let settings: String = settings.iter().map(|setting| format!("{setting}\n")).collect();
    let gap = if settings.is_empty() { "" } else { "\n" };
    let run = script("Run", &(entry.clone() + &check.script.clone().unwrap_or_else(|| check.command.text())));
    // Where the check has no `paths` of its tool's, `"$@"` would hold files of any kind.
    let text_of = |fix: &Command| {
        if is_as_in_ci && fix.has(CHANGED_FILES) { on_all_files(&check.paths, &fix.text()) } else { fix.text() }
    };
    let fix = check.fix.as_ref().map(|fix| script("Fix", &(entry + &text_of(fix)))).unwrap_or_default();
    format!("\n## {}\n{gap}{settings}{run}{fix}", check.name)
}

/// Whether a check has steps that `init` does not know, and its workflow runs again for a label or an edit.
fn may_read_the_pull_request(project: &Project<'_>, check: &Check) -> bool {
    static_regex!(EDITS, r"(?-u)\b(?:(?:un)?labeled|edited|(?:un)?assigned|(?:de)?milestoned)\b");
    let workflow = check.evidence.split(':').next().filter(|_| check.source == Source::Ci);
    check.has_own_steps && workflow.is_some_and(|file| EDITS.is_match(&project.text(file)))
}

/// Whether the package in `folder` names code that lies outside it.
fn depends_on_neighbours(project: &Project<'_>, folder: &str) -> bool {
    const MANIFESTS: &str = "go.mod Cargo.toml package.json tsconfig.json pyproject.toml requirements.txt Gemfile";
    let names_one = |name: &str| project.text(&join(folder, name)).contains("../");
    let is_member = project.has(&join(folder, "package.json")) && node_root(project, folder) != folder;
    is_member || MANIFESTS.split(' ').any(names_one) || project.find_above(folder, "go.work").is_some()
}

/// A subheading with its script.
fn script(title: &str, script: &str) -> String {
    static_regex!(BASH_ONLY, r#"(?:^|\s)[^\s"'{]*\{[^\s}]*,|[<>]\(|\$'"#);
    format!("\n### {title}\n\n{}\n", text::fenced(if BASH_ONLY.is_match(script) { "bash" } else { "sh" }, script))
}

/// Whether nothing has kept the code clean of what this check finds, so that only new errors should count.
fn has_old_errors(check: &Check) -> bool {
    let is_enforced = check.source == Source::Ci && !check.is_rewritten && !check.is_for_new_code;
    !is_enforced && !check.names_no_place && check.kind <= Kind::Lint
}

/// The check's globs: its first, its exclusions, and the others that match a file now.
fn paths(project: &Project<'_>, check: &Check) -> Vec<String> {
    let matches_a_file = |glob: &str| {
        let Ok(matcher) = globset::Glob::new(glob).map(|glob| glob.compile_matcher()) else { return false };
        project.paths_under(check.folder()).any(|path| matcher.is_match(name_of(path)) || matcher.is_match(path))
    };
    let is_kept = |(index, glob): &(usize, &String)| {
        *index == 0 || glob.starts_with('!') || check.takes_files() || matches_a_file(glob)
    };
    check.paths.iter().enumerate().filter(is_kept).map(|(_, glob)| glob.clone()).collect()
}
