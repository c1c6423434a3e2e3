//! Commands whose status does not say whether all is well: `gofmt -l` exits 0 with a list, and `grep` with a match.

use super::code::without_strings;
use crate::checks::Script;
use crate::checks::warning::Warning;
use crate::checks::word_list::is_among;
use crate::shell::program_of;
use crate::text;

/// What prose asks of a command's status and output.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expectation {
    /// "must pass".
    Passes,
    /// "must be clean", "must report no errors".
    IsClean,
    /// "must print nothing".
    IsSilent,
}

/// A kind of command whose exit status is not a verdict.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    /// It lists what is wrong, and exits 0.
    Problems,
    /// It lists files, which may or may not be wanted.
    Files,
    /// It exits 0 where it finds something.
    Matches,
}

/// The kind of one stage of a pipeline. `None` where its status is a verdict, or is not known.
fn listing_of(stage: &str) -> Option<Listing> {
    let program = program_of(stage);
    let words: Vec<_> = stage.split_whitespace().skip_while(|word| !word.ends_with(program)).skip(1).collect();
    let has = |flags: &str| words.iter().any(|word| is_among(flags, word.split('=').next().unwrap_or(word)));
    match (program, *words.first()?) {
        ("gofmt" | "goimports" | "gofumpt" | "golines", _) => (has("-l -d") && !has("-w")).then_some(Listing::Problems),
        ("clang-format", _) => (has("--dry-run -n") && !has("-Werror --Werror")).then_some(Listing::Problems),
        ("git", "status") => Some(Listing::Problems),
        ("git", "diff" | "diff-index" | "diff-files") => {
            (!has("--exit-code --quiet --check")).then_some(Listing::Problems)
        }
        ("git", "ls-files" | "log" | "clean") => (!has("--error-unmatch")).then_some(Listing::Files),
        ("find" | "fd", first) => {
            (!has("-exec -x -X") && (program == "fd" || stage.contains(" -") || first == ".")).then_some(Listing::Files)
        }
        ("git", "grep") | ("grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack", _) => Some(Listing::Matches),
        _ => None,
    }
}

/// Where a line's last pipeline starts, and that pipeline's stages. `None` where the line tests a status itself.
fn last_pipeline(command: &str) -> Option<(usize, Vec<String>)> {
    let bare = without_strings(command).replace(">&", "> ");
    let start = bare.rfind([';', '&']).map_or(0, |end| end + 1);
    let start = bare.len() - bare[start..].trim_start().len();
    let tests_status = bare.contains("||") || bare.contains("=$(") || bare[start..].starts_with('!');
    (!tests_status && !command.contains('\n')).then(|| (start, bare[start..].split('|').map(str::to_owned).collect()))
}

/// The kind of the last stage that does more than hand lines on.
fn listing_of_pipeline(stages: &[String]) -> Option<Listing> {
    listing_of(stages.iter().rfind(|stage| !is_among("sort uniq head tail cat tee cut sed wc tr", program_of(stage)))?)
}

/// Whether `command` ends in a pipeline whose exit status is not a verdict.
pub(super) fn is_listing(command: &str) -> bool {
    last_pipeline(command).is_some_and(|(_, stages)| listing_of_pipeline(&stages).is_some())
}

/// Rewrites `command` so that it fails unless `expectation` is met. `None` where it does so as it is.
pub(super) fn enforcing(command: &str, expectation: Expectation) -> Option<String> {
    let (start, stages) = last_pipeline(command)?;
    let (before, pipeline) = command.split_at(start);
    let last = stages.last()?;
    // A count is printed, and passes, also where there is nothing to count.
    if stages.len() > 1 && program_of(last) == "wc" && expectation != Expectation::Passes {
        return enforcing(command[..command.len() - last.len() - 1].trim_end(), Expectation::IsSilent);
    }
    let failing_on_output = |pipeline: &str| {
        format!("{before}output=$({pipeline} 2>&1) && test -z \"$output\" || {{ echo \"$output\"; exit 1; }}")
    };
    match (listing_of_pipeline(&stages), expectation) {
        (Some(Listing::Problems), _) if program_of(last) == "wc" => enforcing(command, Expectation::IsSilent),
        (Some(Listing::Problems), _) if pipeline == "git status" => Some(failing_on_output("git status --porcelain")),
        (Some(Listing::Problems), _) => Some(failing_on_output(pipeline)),
        (_, Expectation::Passes) | (None, Expectation::IsClean) => None,
        (Some(Listing::Matches), _) => {
            text::static_regex!(INVERTED, r" -[a-zA-Z]*L|--files-without");
            let status_is_reliable = listing_of(last).is_some() && !INVERTED.is_match(last);
            // `xargs` fails for each batch in which nothing is found.
            if last.trim_start().starts_with("xargs ") {
                let (files, search) = pipeline.split_at(pipeline.len() - last.trim_start().len());
                return Some(format!("{before}! {files}{{ {search} || true; }} | grep ."));
            }
            Some(format!("{before}! {pipeline}{}", if status_is_reliable { "" } else { " | grep ." }))
        }
        (Some(Listing::Files) | None, _) => Some(failing_on_output(pipeline)),
    }
}

/// How to make a formatter tell by its status, where it is called so that it does not.
fn missing_flag(command: &str) -> Option<&'static str> {
    text::static_regex!(CHECK_FLAG, r" (?:--?check|-c |-l |--list-different|--verify|--set-exit|--exit-|--version)");
    let program = program_of(command);
    let mut words = command.split_whitespace().skip_while(|word| !word.ends_with(program)).skip(1);
    let flag = match (program, words.next().unwrap_or_default()) {
        ("ruff", "format") if command.contains("--diff") => return None,
        ("black" | "isort" | "rustfmt", _) | ("cargo" | "deno", "fmt") | ("ruff", "format") => "`--check` after it",
        ("prettier", _) => "`--check`, and no `--write`",
        ("terraform" | "tofu", "fmt") => "`-check` after it",
        ("go", "fmt") => "\"`gofmt -l .` must be clean\" instead",
        _ => return None,
    };
    (!CHECK_FLAG.is_match(command)).then_some(flag)
}

/// Warns of the lines of a script that list problems, and let it pass all the same.
pub(super) fn warnings(script: &Script) -> Vec<Warning> {
    let lines: Vec<_> = script.text.trim_end().lines().collect();
    let warning = |index: usize| {
        let (message, help) = mistake_in_line(&lines, index)?;
        Some(Warning::new(script.line(index), message, help))
    };
    (0..lines.len()).filter_map(warning).collect()
}

/// Why the status of `lines[index]` is not the verdict that it seems to be, and what to write instead.
fn mistake_in_line(lines: &[&str], index: usize) -> Option<(String, String)> {
    text::static_regex!(ONLY_ASKS, r" -[a-zA-Z]*q|--quiet");
    let line = lines[index];
    if line.starts_with([' ', '\t', '#']) {
        return None;
    }
    let (start, stages) = last_pipeline(line)?;
    let is_continued = line.ends_with('\\') || lines[..index].last().is_some_and(|above| above.ends_with(['\\', '|']));
    let is_tested_later = lines[index + 1..].iter().any(|later| later.contains("exit") || later.contains("$?"));
    let saves_output = |stage: &String| stage.replace("2>", "").contains('>') || program_of(stage) == "tee";
    if is_continued || is_tested_later || stages.iter().any(saves_output) {
        return None;
    }

    let pipeline = &line[start..];
    let shown = text::code(&text::clip(pipeline, 60));
    let is_last = index + 1 == lines.len();
    if is_last
        && stages.len() == 1
        && let Some(flag) = missing_flag(pipeline)
    {
        return Some((format!("{shown} exits 0 whatever it would reformat"), format!("write {flag}")));
    }
    let last = program_of(stages.last()?);
    let is_handed_on = is_last && stages.len() > 1 && is_among("head tail wc cut", last);
    let (effect, otherwise) = match listing_of_pipeline(&stages)? {
        Listing::Problems if is_last || !pipeline.starts_with("git ") => ("passes whatever it lists", ""),
        Listing::Files | Listing::Matches if is_handed_on && (last == "wc" || listing_of(&stages[0]).is_some()) => {
            ("passes whatever it finds", "")
        }
        Listing::Matches if searches_files(&stages) && !ONLY_ASKS.is_match(pipeline) => {
            ("passes where it finds something", ", or add `-q` if it has to")
        }
        _ => return None,
    };
    let help = format!("write {}{otherwise}", text::code(&enforcing(pipeline, Expectation::IsClean)?));
    Some((format!("{shown} {effect}"), help))
}

/// Whether a pipeline searches files and shows the places, and does not only filter another command's output.
fn searches_files(stages: &[String]) -> bool {
    text::static_regex!(SHOWS_PLACES, r" -[a-zA-Z]*[nrRH]|^(?:rg|git grep) ");
    let is_search = |stage: &str| listing_of(stage) == Some(Listing::Matches);
    (SHOWS_PLACES.is_match(&stages[0]) && is_search(&stages[0]))
        || stages.iter().any(|stage| stage.trim_start().starts_with("xargs ") && is_search(stage))
}
