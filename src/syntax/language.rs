//! The languages that can be parsed, and how file extensions and names map to them.

use std::path::Path;

use ast_grep_core::Language as _;
pub use ast_grep_language::SupportLang as Language;

/// The language of a file, by its extension in any letter case.
pub fn language_of(path: &str) -> Option<Language> {
    Language::from_path(path).or_else(|| match file_extension(path)?.as_str() {
        "pyw" => Some(Language::Python),
        "rake" | "ru" => Some(Language::Ruby),
        "hxx" => Some(Language::Cpp),
        ending => Language::from_path(format!("a.{ending}")),
    })
}

/// Whether indentation may decide what a file's lines mean. In a file of no known language it may.
pub fn depends_on_indentation(path: &str) -> bool {
    use Language::{Haskell, Markdown, Python, Scala, Yaml};
    matches!(language_of(path), None | Some(Haskell | Markdown | Python | Scala | Yaml))
}

/// A file's extension, without the dot and in lower case.
pub fn file_extension(path: &str) -> Option<String> {
    Some(Path::new(path).extension()?.to_str()?.to_ascii_lowercase())
}

/// Whether two different languages have most of their syntax in common.
pub fn are_related(one: Language, other: Language) -> bool {
    const FAMILIES: [&[Language]; 2] =
        [&[Language::JavaScript, Language::TypeScript, Language::Tsx], &[Language::C, Language::Cpp]];
    one != other && FAMILIES.iter().any(|family| family.contains(&one) && family.contains(&other))
}

/// The language with this name or alias, as it is written on a code fence.
pub fn language_named(name: &str) -> Option<Language> {
    match name.to_ascii_lowercase().as_str() {
        "sh" | "shell" => Some(Language::Bash),
        "c#" | "c-sharp" | "c_sharp" => Some(Language::CSharp),
        "terraform" | "tf" => Some(Language::Hcl),
        _ => name.parse().ok(),
    }
}

/// A file extension of this language, for naming an example file.
pub fn extension_of(language: Language) -> &'static str {
    const ENDINGS: &str =
        "sh c cpp cs css dart ex go hs tf html java js json kt lua md nix php py rb rs scala sol swift ts tsx yml zig";
    ENDINGS.split(' ').find(|ending| language_of(&format!("a.{ending}")) == Some(language)).unwrap_or("txt")
}

/// The name of every supported language, in lower case.
pub fn language_names() -> Vec<String> {
    Language::all_langs().iter().map(|language| language.to_string().to_lowercase()).collect()
}
