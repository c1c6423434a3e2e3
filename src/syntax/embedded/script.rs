//! Recognises the language of a script that has no file extension.

use crate::repo_path::RepoPath;
use crate::syntax::Language;
use crate::text;

/// The language of a file with no extension, by its name or its `#!` line.
pub fn script_language(path: &str, text: &str) -> Option<Language> {
    text::static_regex!(
        INTERPRETER,
        r"(?-u)[/ ](python|uv|node|deno|bun|tsx|ts-node|ruby|php|lua|(?:ba|da|k|z)?sh)[0-9.]*(?:\s|$)"
    );
    if matches!(RepoPath::new(path).file_name(), "Rakefile" | "Gemfile" | "Fastfile" | "Podfile" | "Vagrantfile") {
        return Some(Language::Ruby);
    }
    let first_line = text.strip_prefix("#!")?.lines().next()?;
    Some(match &INTERPRETER.captures(first_line)?[1] {
        "python" | "uv" => Language::Python,
        "node" => Language::JavaScript,
        "deno" | "bun" | "tsx" | "ts-node" => Language::TypeScript,
        "ruby" => Language::Ruby,
        "php" => Language::Php,
        "lua" => Language::Lua,
        _ => Language::Bash,
    })
}
