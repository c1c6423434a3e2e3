//! Commands whose status does not say whether all is well: `gofmt -l` exits 0 with a list, and `grep` with a match.

use super::code::{is_among, without_strings};
use crate::checks::Script;
use crate::checks::warning::Warning;
use crate::shell::program_of;
use crate::text;

/// What prose asks of a command.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demand {
    Passes,
    /// "must be clean", "must report no errors".
    IsClean,
    /// "must print nothing".
    IsSilent,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It lists what is wrong, and exits 0.
    Complains,
    /// It lists files, which may or may not be wanted.
    Lists,
    /// It exits 0 where it finds something.
    Searches,
}

fn kind_of(stage: &str) -> Option<Kind> {
    let program = program_of(stage);
    let words: Vec<_> = stage.split_whitespace().skip_while(|word| !word.ends_with(program)).skip(1).collect();
    let has = |flags: &str| words.iter().any(|word| is_among(flags, word.split('=').next().unwrap_or(word)));
    match (program, *words.first()?) {
        ("gofmt" | "goimports" | "gofumpt" | "golines", _) => (has("-l -d") && !has("-w")).then_some(Kind::Complains),
        ("clang-format", _) => (has("--dry-run -n") && !has("-Werror --Werror")).then_some(Kind::Complains),
        ("git", "status") => Some(Kind::Complains),
        ("git", "diff" | "diff-index" | "diff-files") => {
            (!has("--exit-code --quiet --check")).then_some(Kind::Complains)
        }
        ("git", "ls-files" | "log" | "clean") => (!has("--error-unmatch")).then_some(Kind::Lists),
        ("find" | "fd", first) => {
            (!has("-exec -x -X") && (program == "fd" || stage.contains(" -") || first == ".")).then_some(Kind::Lists)
        }
        ("git", "grep") | ("grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack", _) => Some(Kind::Searches),
        _ => None,
    }
}

/// Where a line's last pipeline starts, and that pipeline's stages. `None` where the line judges a status itself.
fn last_pipeline(command: &str) -> Option<(usize, Vec<String>)> {
    let bare = without_strings(command).replace(">&", "> ");
    let start = bare.rfind([';', '&']).map_or(0, |end| end + 1);
    let start = bare.len() - bare[start..].trim_start().len();
    let judges = bare.contains("||") || bare.contains("=$(") || bare[start..].starts_with('!');
    (!judges && !command.contains('\n')).then(|| (start, bare[start..].split('|').map(str::to_owned).collect()))
}

/// The kind of the last stage that does more than hand lines on.
fn kind_of_pipeline(stages: &[String]) -> Option<Kind> {
    kind_of(stages.iter().rfind(|stage| !is_among("sort uniq head tail cat tee cut sed wc tr", program_of(stage)))?)
}

pub(super) fn is_listing(command: &str) -> bool {
    last_pipeline(command).is_some_and(|(_, stages)| kind_of_pipeline(&stages).is_some())
}

/// The command that fails unless `demand` is met. `None` where `command` itself does.
pub(super) fn judged(command: &str, demand: Demand) -> Option<String> {
    let (start, stages) = last_pipeline(command)?;
    let (before, pipeline) = command.split_at(start);
    let last = stages.last()?;
    // A count is printed, and passes, also where there is nothing to count.
    if stages.len() > 1 && program_of(last) == "wc" && demand != Demand::Passes {
        return judged(command[..command.len() - last.len() - 1].trim_end(), Demand::IsSilent);
    }
    let in_silence = |pipeline: &str| {
        format!("{before}output=$({pipeline} 2>&1) && test -z \"$output\" || {{ echo \"$output\"; exit 1; }}")
    };
    match (kind_of_pipeline(&stages), demand) {
        (Some(Kind::Complains), _) if program_of(last) == "wc" => judged(command, Demand::IsSilent),
        (Some(Kind::Complains), _) if pipeline == "git status" => Some(in_silence("git status --porcelain")),
        (Some(Kind::Complains), _) => Some(in_silence(pipeline)),
        (_, Demand::Passes) | (None, Demand::IsClean) => None,
        (Some(Kind::Searches), _) => {
            text::static_regex!(INVERTED, r" -[a-zA-Z]*L|--files-without");
            let tells = kind_of(last).is_some() && !INVERTED.is_match(last);
            // `xargs` fails for each batch in which nothing is found.
            if last.trim_start().starts_with("xargs ") {
                let (files, search) = pipeline.split_at(pipeline.len() - last.trim_start().len());
                return Some(format!("{before}! {files}{{ {search} || true; }} | grep ."));
            }
            Some(format!("{before}! {pipeline}{}", if tells { "" } else { " | grep ." }))
        }
        (Some(Kind::Lists) | None, _) => Some(in_silence(pipeline)),
    }
}

/// How to make a formatter tell by its status, where it is called so that it does not.
fn missing_flag(command: &str) -> Option<&'static str> {
    text::static_regex!(TELLS, r" (?:--?check|-c |-l |--list-different|--verify|--set-exit|--exit-|--version)");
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
    (!TELLS.is_match(command)).then_some(flag)
}

/// For the lines of a script that list problems, and let it pass all the same.
pub(super) fn unjudged(script: &Script) -> Vec<Warning> {
    text::static_regex!(SHOWS_PLACES, r" -[a-zA-Z]*[nrRH]|^(?:rg|git grep) ");
    text::static_regex!(ONLY_ASKS, r" -[a-zA-Z]*q|--quiet");
    let lines: Vec<_> = script.text.trim_end().lines().collect();
    let warning = |(index, line): (usize, &&str)| {
        let (start, stages) = last_pipeline(line).filter(|_| !line.starts_with([' ', '\t', '#']))?;
        let is_continued =
            line.ends_with('\\') || lines[..index].last().is_some_and(|above| above.ends_with(['\\', '|']));
        let is_judged = lines[index + 1..].iter().any(|later| later.contains("exit") || later.contains("$?"));
        let is_kept = |stage: &String| stage.replace("2>", "").contains('>') || program_of(stage) == "tee";
        if is_continued || is_judged || stages.iter().any(is_kept) {
            return None;
        }
        let (pipeline, is_last) = (&line[start..], index + 1 == lines.len());
        if let Some(flag) = missing_flag(pipeline).filter(|_| is_last && stages.len() == 1) {
            let message = format!("{} passes whatever it would reformat", text::code(&text::clip(pipeline, 60)));
            return Some(Warning::new(script.line(index), message, format!("write {flag}")));
        }
        let shows_places = |stage: &String| SHOWS_PLACES.is_match(stage) && kind_of(stage) == Some(Kind::Searches);
        let searches_files = shows_places(&stages[0])
            || stages
                .iter()
                .any(|stage| stage.trim_start().starts_with("xargs ") && kind_of(stage) == Some(Kind::Searches));
        let last = program_of(stages.last()?);
        let is_handed_on = is_last && stages.len() > 1 && is_among("head tail wc cut", last);
        let (fault, otherwise) = match kind_of_pipeline(&stages)? {
            Kind::Complains if is_last || !pipeline.starts_with("git ") => ("passes whatever it lists", ""),
            Kind::Lists | Kind::Searches if is_handed_on && (last == "wc" || kind_of(&stages[0]).is_some()) => {
                ("passes whatever it finds", "")
            }
            Kind::Searches if searches_files && !ONLY_ASKS.is_match(pipeline) => {
                ("passes where it finds something", ", or add `-q` if it has to")
            }
            _ => return None,
        };
        let help = format!("write {}{otherwise}", text::code(&judged(pipeline, Demand::IsClean)?));
        Some(Warning::new(script.line(index), format!("{} {fault}", text::code(&text::clip(pipeline, 60))), help))
    };
    lines.iter().enumerate().filter_map(warning).collect()
}
