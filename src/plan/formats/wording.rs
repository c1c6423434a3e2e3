//! Rewrites a sentence as the rules expect it: paths and names in backticks, paths from the root, and no links.

use std::collections::BTreeMap;

use regex::Captures;

use crate::plan::intent::has_extension;
use crate::repo_path::RepoPath;
use crate::text::static_regex;

/// Words that are spelt like code, or like a file, and are the names of products.
const PRODUCTS: &str = "TypeScript JavaScript GitHub GitLab OpenAI OpenAPI GraphQL PostgreSQL MySQL MongoDB DynamoDB \
    WebSocket WebSockets FastAPI SwiftUI SwiftData iOS macOS iPad iPhone NuGet PyPI OAuth JSDoc KDoc YouTube LinkedIn \
    DevOps DevTools PowerShell VSCode OpenSpec ExecPlan NestJS gRPC WebAssembly OpenTelemetry CloudWatch Node.js \
    node.js Next.js Vue.js Nuxt.js React.js Express.js Three.js three.js Chart.js D3.js Commander.js Alpine.js \
    Nest.js Ember.js Auth.js PDF.js";

/// The text in the rules' wording. `roots` are what `with_checkout` gives.
pub fn normalize(text: &str, roots: &[String]) -> String {
    static_regex!(LINK, r"(`[^`]*`)|!?\[((?:[^\[\]]|\[[^\]]*\])+)\]\(<?((?:[^()\s>]|\([^()]*\))+)>?\)");
    static_regex!(
        PIECE,
        r#"(?x) ``.+?`` | `(?<code>[^`]+)` | "(?<quoted>[^"`]*)" | [a-z]+://\S+ | (?<emphasis>\*\*) | \\(?<escaped>[_*])
        | (?<word> (?: [A-Z]:\\ )? (?-u: [\w.@$/~] ) (?: (?-u: [\w.@$/+-] ) | \\ (?-u: \w ) | /\[[\w.\[\]-]+\] | /\([\w-]+\) )*
          (?: :[0-9][0-9-]* | (?-u: (?: ::\w+ | \#[a-z]\w* )* ) (?: \([^()]{0,80}\) )? ) )"#
    );
    static_regex!(WINDOWS_GLOB, r"^\w[\w.*-]*(?:\\[\w.*-]+)+$");
    let unlinked = LINK.replace_all(text, |found: &Captures<'_>| match found.get(1) {
        Some(code) => code.as_str().to_owned(),
        None => without_link(&found[2], &found[3]),
    });
    let unlinked = unlinked.replace("\\_", "_").replace(['“', '”'], "\"").replace('’', "'").replace('：', ": ");
    let rewritten = PIECE.replace_all(&unlinked, |found: &Captures<'_>| {
        if let Some(code) = found.name("code") {
            // A glob may be written as on Windows too.
            let is_glob = WINDOWS_GLOB.is_match(code.as_str());
            let as_written = || if is_glob { code.as_str().replace('\\', "/") } else { code.as_str().into() };
            format!("`{}`", from_root(code.as_str(), roots).unwrap_or_else(as_written))
        } else if let Some(word) = found.name("word") {
            bare_word(word.as_str(), roots)
        } else if let Some(path) =
            found.name("quoted").and_then(|it| from_root(it.as_str(), roots)).filter(|it| it.contains('/'))
        {
            format!("`{path}`")
        } else if found.name("emphasis").is_some() {
            String::new()
        } else {
            found.name("escaped").unwrap_or(found.get_match()).as_str().to_owned()
        }
    });
    with_place_of_aside(with_full_paths(rewritten.trim()))
}

/// The names at the top of the repository, and the absolute folder that a text most often puts before one of them.
pub fn with_checkout(names: &[String], text: &str) -> Vec<String> {
    static_regex!(
        ABSOLUTE,
        r"(?:^|[\s`(]|file://)((?:/(?:Users|home|mnt|media|root|workspaces?)|[A-Z]:)(?:/[\w.@-]+)+)"
    );
    let text = text.replace('\\', "/");
    let mut counts = BTreeMap::new();
    for path in ABSOLUTE.captures_iter(&text).filter_map(|found| found.get(1)).map(|path| path.as_str()) {
        for (slash, _) in path.match_indices('/').skip(2) {
            let is_root = names.iter().any(|name| path[slash + 1..].split('/').next() == Some(name));
            *counts.entry(&path[..=slash]).or_insert(0) += usize::from(is_root);
        }
    }
    let checkout = counts.into_iter().filter(|(_, count)| *count > 0).max_by_key(|(_, count)| *count);
    names.iter().cloned().chain(checkout.map(|(folder, _)| folder.to_owned())).collect()
}

/// What a link says: the file that it leads to if it names one, and else its text.
fn without_link(text: &str, target: &str) -> String {
    static_regex!(AT_LINES, r"^(?:file://)?([^#]*?)(?:(?::|#L)([0-9]+(?:-L?[0-9]+)?)|#.*)?$");
    let Some(found) = AT_LINES.captures(target) else { return text.to_owned() };
    let (target, target_lines) = (&found[1], found.get(2).map(|lines| format!(":{}", lines.as_str())));
    let target = percent_encoding::percent_decode_str(target).decode_utf8_lossy();
    let target = target.trim_start_matches("./").trim_start_matches("../");
    if target.contains("://") || !has_extension(target) {
        return text.to_owned();
    }
    let bare = text.trim_matches(['`', '*']);
    let (path, lines) =
        bare.split_at(bare.find(':').filter(|colon| has_extension(&bare[..*colon])).unwrap_or(bare.len()));
    if !has_extension(path) {
        format!("{text} (`{target}{}`)", target_lines.unwrap_or_default())
    } else if RepoPath::new(target).ends_with(path) {
        format!("`{target}{}`", target_lines.as_deref().filter(|_| lines.is_empty()).unwrap_or(lines))
    } else {
        format!("`{bare}`")
    }
}

/// A word that has no backticks, with them if it is a path or a name in code.
fn bare_word(word: &str, roots: &[String]) -> String {
    static_regex!(NAME, r"^[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*(\(.*\))?$");
    static_regex!(CAMEL_CASE, r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}");
    let (head, arguments) =
        word.split_at(word.find('(').filter(|at| !word[..*at].ends_with('/')).unwrap_or(word.len()));
    let bare = head.trim_end_matches(['.', '-']);
    let rest = &word[bare.len()..];
    if PRODUCTS.split(' ').any(|product| bare.split('/').next_back() == Some(product)) {
        return word.replace(".js", "js").to_lowercase();
    }
    // In `_a.md_` the underscores are emphasis.
    let unemphasised = bare.strip_suffix('_').map_or(bare, |it| it.strip_prefix('_').unwrap_or(it));
    if let Some(path) = from_root(unemphasised, roots) {
        return format!("`{path}`{rest}");
    }
    let is_distinctive = CAMEL_CASE.is_match(bare) || bare.trim_matches('_').contains('_');
    if !arguments.is_empty() && NAME.is_match(word) && (is_distinctive || arguments == "()") {
        format!("`{word}`")
    } else if is_distinctive && NAME.is_match(bare) {
        format!("`{bare}`{rest}")
    } else {
        word.to_owned()
    }
}

/// A file's or folder's path, as far as it lies inside the repository, with its lines. `None` if it is no such path.
fn from_root(written: &str, roots: &[String]) -> Option<String> {
    static_regex!(PLACE, r"^(.+?)(?:(?::|#L|:L)([0-9][0-9L,–~+ -]*)|(?:::|#|:)[A-Za-z_][\w.:()]*)?$");
    let found = PLACE.captures(written)?;
    let path = found[1].replace('\\', "/");
    if path.contains([' ', '*', '<', '{']) || !(has_extension(&path) || (path.ends_with('/') && path.len() > 2)) {
        return None;
    }
    let path = path.trim_start_matches("./").trim_start_matches('@').trim_start_matches("./");
    let path = path.strip_prefix('/').filter(|_| found[1].starts_with('@')).unwrap_or(path);
    // Of `a/.../b/c.kt` the end is enough, since a path may be shortened from the left.
    let mut path = path.rsplit(".../").next()?.rsplit("…/").next()?;
    if path.starts_with('/') || path.get(1..3) == Some(":/") {
        let starts = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let mut inside = starts.filter(|rest| roots.iter().any(|root| rest.split('/').next() == Some(root)));
        let is_elsewhere = ["/tmp/", "/etc/", "/var/", "/usr/", "/api/"].iter().any(|start| path.starts_with(start));
        let under_checkout = roots.iter().filter(|root| root.contains('/')).find_map(|root| path.strip_prefix(root));
        path = under_checkout.or_else(|| inside.next_back().filter(|_| !is_elsewhere))?;
    }
    let lines =
        found.get(2).map(|lines| format!(":{}", lines.as_str().replace('–', "-").replace(['L', '~', '+', ' '], "")));
    Some(format!("{path}{}", lines.unwrap_or_default()))
}

/// The text with "in `a.ts`" for an aside that holds its only file.
fn with_place_of_aside(text: String) -> String {
    static_regex!(ASIDE, r" \((?:[Ff]ile: |in )?(`[^`]+`)\)");
    let is_file = |span: &str| has_extension(span.split(':').next().unwrap_or_default());
    let files = text.split('`').skip(1).step_by(2).filter(|span| is_file(span)).count();
    match ASIDE.captures(&text).filter(|found| files == 1 && is_file(found[1].trim_matches('`'))) {
        Some(found) => text.replacen(&found[0], &format!(" in {}", &found[1]), 1),
        None => text,
    }
}

/// The text with each bare file name replaced by the one longer path for it that the text has.
fn with_full_paths(text: &str) -> String {
    static_regex!(CODE, r"`([^` ]+)`");
    static_regex!(MOVES, r"(?i)\b(?:mov|renam|cop[yi]|relocat)|→|->");
    if MOVES.is_match(text) {
        return text.to_owned();
    }
    let paths: Vec<_> = CODE.find_iter(text).map(|it| it.as_str().trim_matches('`')).take(20).collect();
    let full = |found: &Captures<'_>| {
        let mut longer =
            paths.iter().filter(|path| path.len() > found[1].len() && RepoPath::new(path).ends_with(&found[1]));
        match (longer.next(), longer.next()) {
            (Some(path), None) if has_extension(path) => format!("`{path}`"),
            _ => found[0].to_owned(),
        }
    };
    CODE.replace_all(text, full).into_owned()
}
