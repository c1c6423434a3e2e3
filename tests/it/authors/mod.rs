//! What the author of a pull request reads, and what they can do about it.

mod conditions;
mod explain;
mod fixes;
mod formatters;
mod rules;
mod threads;
mod tied_fixes;
mod waivers;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::*;
use crate::workflow::{REASON, justify, reviewed};

/// Squeezes runs of spaces.
const SQUEEZE: &str = "for f; do tr -s ' ' <\"$f\" >tmp; cat tmp >\"$f\"; rm tmp; done";
const PRINTS_DIFF: &str =
    "s=0; for f; do tr -s ' ' <\"$f\" | diff -u -L \"$f.orig\" -L \"$f\" \"$f\" - || s=1; done; exit $s";
const NAMES_FILES: &str =
    "s=0; for f; do if grep -q '  ' \"$f\"; then echo \"would reformat $f\"; s=1; fi; done; exit $s";
const SAYS_NOTHING: &str = "! cat \"$@\" | grep -q '  '";

/// A check that runs `script` on text files, and has the fix unless the script prints a diff.
fn formatter(script: &str) -> String {
    let fix = if script == PRINTS_DIFF { String::new() } else { format!("### Fix\n```sh\n{SQUEEZE}\n```\n") };
    command("format", "paths: *.txt", script) + &fix
}

/// A comment without its marker.
fn shown(body: &str) -> &str {
    body.split_once('\n').unwrap().1
}

/// The address of each link that a comment renders.
fn links(markdown: &str) -> Vec<String> {
    let address = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    };
    Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(address).collect()
}

/// Tiercel's latest answer to a command.
#[track_caller]
fn answer(pull: &Pull) -> String {
    pull.answers().pop().expect("no answer")
}

/// A file in a commit, byte for byte.
fn file_at(pull: &Pull, commit: &str, path: &str) -> String {
    let repo = git2::Repository::open_bare(&pull.world.bare).unwrap();
    let blob = repo.revparse_single(&format!("{commit}:{path}")).unwrap().peel_to_blob().unwrap();
    String::from_utf8(blob.content().to_vec()).unwrap()
}

/// A file of the head once every suggestion on it is committed, as GitHub does that: the block's lines replace the
/// thread's, and take the file's line ending, which its last line may lack.
fn with_suggestions(pull: &Pull, path: &str) -> String {
    let text = file_at(pull, &pull.head(), path);
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    let mut threads = pull.threads();
    threads.retain(|thread| thread.path == path);
    threads.sort_by_key(|thread| std::cmp::Reverse(thread.lines));
    let mut above = usize::MAX;
    for thread in threads {
        let mut events = Parser::new(shown(&thread.body)).skip_while(|event| {
            !matches!(event, Event::Start(Tag::CodeBlock(pulldown_cmark::CodeBlockKind::Fenced(info))) if &**info == "suggestion")
        });
        if events.next().is_none() {
            continue;
        }
        let block: String = events
            .map_while(|event| if let Event::Text(text) = event { Some(text.into_string()) } else { None })
            .collect();
        let (first, last) = (thread.lines.0 as usize, thread.lines.1 as usize);
        assert!(last < above, "two suggestions overlap");
        above = first;
        let mut new: String = block.lines().flat_map(|line| [line, ending]).collect();
        if !lines[last - 1].ends_with('\n') {
            new.truncate(new.len().saturating_sub(ending.len()));
        }
        lines.splice(first - 1..last, [new]);
    }
    lines.concat()
}

/// Follows the branch in the clone, after Tiercel has committed to it.
fn pull_branch(pull: &Pull) {
    let (clone, branch) = (&pull.world.clone, pull.state().branch);
    clone.git(&["switch", "-q", &branch]);
    clone.git(&["pull", "-q", "--ff-only", "origin", &branch]);
}
