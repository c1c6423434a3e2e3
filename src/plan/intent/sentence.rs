//! Reduces a line of a plan to its shape: its words in lower case, with `F` for a file or folder, `S` for a symbol
//! and `C` for other code.

use std::borrow::Cow;

use crate::repo_path::RepoPath;
use crate::text::static_regex;

/// The endings that make a word a file's name.
const EXTENSIONS: &str = "rs ts tsx js jsx mjs cjs mts cts py pyi go md json jsonl toml yaml yml html css scss sh txt lock swift c h cc cpp \
    hpp java kt rb sql proto xml plist cfg ini vue svelte mod sum bak cs csproj sln slnx razor cshtml xaml axaml kts \
    gradle erb rake gemspec haml php dart exs heex scala elm lua zig astro mdx graphql prisma tf sass ps1 jsonc wgsl \
    ipynb rst adoc cxx hs clj sol gd nix tfvars hcl bzl cmake gql hbs njk ejs pug twig liquid resx bash zsh";
/// The names of files that have no ending.
const BARE_NAMES: &str = "Makefile Dockerfile Justfile justfile LICENSE .gitignore .gitattributes Gemfile Rakefile Procfile \
    .env.example application.properties gradle.properties Directory.Build.props Directory.Packages.props";

/// A name in code, as a plan writes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// What stands before the last `::` or `.`.
    pub owner: Option<String>,
    /// The text in its brackets, if it is written as a call.
    pub arguments: Option<String>,
}

/// What a capital in a sentence's shape stands for.
#[derive(Clone, Debug)]
pub enum Term {
    File(String),
    Symbol(Symbol),
    Code,
}

/// A line of a plan, in a form that expressions can match without knowing its names.
#[derive(Clone, Default)]
pub struct Sentence {
    /// Asides in brackets are left out.
    pub shape: String,
    /// One for each capital of `shape`.
    pub terms: Vec<Term>,
}

impl Sentence {
    /// Reduces a text to its shape and terms.
    pub fn read(text: &str) -> Self {
        static_regex!(PIECE, r#"``.+?``|`[^`]+`|"[^"`]*"|[\w.@/-]*\w/?(?:::\w+)*(?:\(\))?|."#);
        let mut sentence = Self::default();
        let mut depth = 0_usize;
        for piece in PIECE.find_iter(&split_joined_files(text)).map(|piece| piece.as_str()) {
            match piece {
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                "*" => {}
                _ if depth > 0 => {}
                _ => sentence.push(piece),
            }
        }
        sentence.shape = crate::text::collapse_whitespace(&sentence.shape).replace(" :", ":").replace(" ,", ",");
        sentence
    }

    /// Appends a word, a code span or a quotation: as a term if it is one, and otherwise in lower case.
    fn push(&mut self, piece: &str) {
        let is_code = piece.len() > 2 && piece.starts_with('`');
        let bare = if is_code { piece.trim_matches('`').trim() } else { piece };
        let term = match (path_in(bare).filter(|path| is_code || has_extension(path)), Symbol::read(bare)) {
            (Some(path), _) => Term::File(path.into()),
            (_, Some(symbol)) if is_code || bare.trim_matches('_').contains(['_', '(', ':']) => Term::Symbol(symbol),
            _ if is_code || (piece.len() > 1 && piece.starts_with('"')) => Term::Code,
            _ => {
                return self
                    .shape
                    .extend(piece.to_lowercase().chars().filter(|character| !character.is_ascii_uppercase()));
            }
        };
        self.shape.push(match term {
            Term::File(_) => 'F',
            Term::Symbol(_) => 'S',
            Term::Code => 'C',
        });
        self.terms.push(term);
    }

    /// The terms whose capitals lie in these bytes of the shape.
    pub fn terms_in(&self, span: std::ops::Range<usize>) -> &[Term] {
        let before = |offset: usize| self.shape[..offset].bytes().filter(u8::is_ascii_uppercase).count();
        &self.terms[before(span.start)..before(span.end)]
    }

    /// The sentence that these bytes of the shape make.
    pub fn part(&self, span: std::ops::Range<usize>) -> Self {
        Self { shape: self.shape[span.clone()].trim().to_owned(), terms: self.terms_in(span).to_vec() }
    }

    /// Whether one of its terms is a file or folder.
    pub fn names_a_file(&self) -> bool {
        self.shape.contains('F')
    }
}

impl Term {
    /// The path, if it is a file or folder.
    pub fn file(&self) -> Option<&str> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The symbol, if it is one.
    pub fn symbol(&self) -> Option<&Symbol> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }
}

impl Symbol {
    /// Reads a name, a path to one, a call or a declaration.
    fn read(code: &str) -> Option<Self> {
        static_regex!(
            DECLARED,
            r"(?x) ^ (?: (?: pub(?:\(\w+\))? | async | fn | def | func | function | class | struct | enum | const | export | private | type | interface
                | fun | public | protected | internal | static | override | suspend | virtual | record | void | int | bool | boolean | string ) \s+ )*
            (?: [A-Z]\w* (?: <[^()]*> )? (?: \? | \[\] )? \s+ (?<typed>) )?
            (?: \(\*?(?<receiver>\w+)\)\. | (?: (?<owner>[A-Za-z_]\w*) (?: :: | \. | \#) )* ) (?<name>[A-Za-z_]\w* (?: [?!]$ )? )
            (?: <.*> )? (?: \( (?<arguments>.*) \) (?: \s* (?:->|:) .* | \s+ [\w(*\[].* )? | \?? : \s .* | \s* \{ .* \} )? $"
        );
        // JavaScript's `#privateName`, as against an anchor or a colour.
        let found = DECLARED.captures(
            code.strip_prefix('#').filter(|name| name.contains(char::is_uppercase) && name.len() > 8).unwrap_or(code),
        )?;
        // After a type, only a method's name is a definition's.
        if found.name("typed").is_some() && found.name("arguments").is_none() {
            return None;
        }
        let text = |group| found.name(group).map(|text| text.as_str().to_owned());
        Some(Self { name: text("name")?, owner: text("owner").or(text("receiver")), arguments: text("arguments") })
    }

    /// The symbol as a code span for a message, with its owner.
    pub fn written(&self) -> String {
        match &self.owner {
            Some(owner) => crate::text::code(&format!("{owner}::{}", self.name)),
            None => crate::text::code(&self.name),
        }
    }
}

/// Whether a path is surely a file's, by a known ending or name.
pub fn has_extension(path: &str) -> bool {
    let name = RepoPath::new(path).file_name();
    let extension = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension);
    BARE_NAMES.split(' ').any(|known| known == name)
        || extension.is_some_and(|extension| EXTENSIONS.split(' ').any(|known| known == extension))
}

/// The text with `a.css/b.css` written as the two files that it means.
pub fn split_joined_files(text: &str) -> Cow<'_, str> {
    static_regex!(JOINED, r"(`?)((?:[\w./-]*\w\.[a-z]{1,5}/)+[\w.-]+\.[a-z]{1,5})\b(`?)");
    JOINED.replace_all(text, |found: &regex::Captures<'_>| {
        let mut parts = found[2].split_inclusive('/').rev().skip(1).map(|part| part.trim_end_matches('/'));
        // A folder may be called `next.js`.
        if !parts.next().is_some_and(|part| has_extension(part) && !part.ends_with(".js")) || !has_extension(&found[2])
        {
            return found[0].to_owned();
        }
        let gap = if found[1].is_empty() { ", " } else { "`, `" };
        let part = |part: &str| match part.strip_suffix('/').filter(|name| has_extension(name)) {
            Some(name) => format!("{name}{gap}"),
            None => part.to_owned(),
        };
        format!("{}{}{}", &found[1], found[2].split_inclusive('/').map(part).collect::<String>(), &found[3])
    })
}

/// A path from the repository's root or from somewhere in it, without a `:line`.
fn path_in(code: &str) -> Option<&str> {
    static_regex!(PATH, r"^(?:\./)?([\w.@](?:[\w.@+/$-]|/\[[\w.\[\]-]+\]|/\([\w-]+\))*)(?::[0-9,-]+)?$");
    let path = PATH.captures(code)?.get(1)?.as_str();
    ((has_extension(path) || path.contains('/')) && !path.replace("[...", "").contains("..") && !path.starts_with('@'))
        .then_some(path)
}
