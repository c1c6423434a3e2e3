//! Has a model read the change, and keeps only the findings whose quote is really there.

mod passage;
mod prompt;
mod reply;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::redact::Redactor;
use super::{Attempt, Place, Sighting, Task, too_large};
use crate::change::{Change, ChangedFile, Content, Generated};
use crate::domain::{FileStatus, Keyword, Limits, Result, Scope};
use crate::model::{Model, Question};
use crate::syntax::{self, Tree};
use crate::text;
use passage::{Passage, Quoted};
use reply::{Claim, Reply};

/// One passage, and the tasks that ask about it.
struct Request {
    tasks: Vec<usize>,
    passage: Passage,
    question: Question,
}

/// One attempt for each task, in order.
pub(super) fn run(
    tasks: &[Task<'_>],
    change: &Change<'_>,
    model: Result<&Model, &str>,
    limits: &Limits,
    redactor: &Redactor,
) -> Result<Vec<Attempt>> {
    let idle = "No changed file in its paths has written text to judge.";
    let mut attempts: Vec<_> = tasks.iter().map(|_| Attempt::idle(idle)).collect();
    let mut generated = Generated::at_base_of(change);
    let mut requests = Vec::new();
    for ((.., scope), (file, askers)) in readers(tasks) {
        // A rename into a generated folder does not excuse what was written by hand.
        if generated.includes(&file.path)? && file.old_path.as_ref().map_or(Ok(true), |old| generated.includes(old))? {
            continue;
        }
        match change.content(file, limits.source_file)? {
            Content::NotText => {}
            Content::TooLarge => {
                askers.iter().for_each(|&task| attempts[task].gaps.push(too_large(&file.path, limits.source_file)))
            }
            Content::Text(text) => {
                let checks: Vec<_> = askers.iter().map(|&task| tasks[task].check).collect();
                for passage in Passage::split(Arc::new(text), scope, redactor) {
                    let question = prompt::question(&checks, change, file, &passage);
                    requests.push(Request { tasks: askers.clone(), passage, question });
                }
            }
        }
    }

    let questions: Vec<_> = requests.iter().map(|request| &request.question).collect();
    let replies = match model {
        _ if questions.is_empty() => Vec::new(),
        Ok(model) => {
            tracing::info!("asking the model {}", text::count(questions.len(), "question"));
            model.ask_all(&questions, limits)
        }
        Err(reason) => vec![Err(reason.into()); questions.len()],
    };
    for (request, reply) in requests.iter().zip(replies) {
        request.tasks.iter().for_each(|&task| attempts[task].idle = None);
        match reply.and_then(|text| Reply::parse(&text)) {
            Ok(reply) => weigh(&reply, request, tasks, &mut attempts),
            Err(reason) => request.tasks.iter().for_each(|&task| attempts[task].gaps.push(reason.clone())),
        }
    }
    Ok(attempts)
}

type Readers<'a> = BTreeMap<(&'a str, &'static str, Scope), (&'a ChangedFile, Vec<usize>)>;

/// Checks that see a file in the same way share its requests.
fn readers<'a>(tasks: &'a [Task<'_>]) -> Readers<'a> {
    let mut readers = Readers::new();
    for (index, task) in tasks.iter().enumerate() {
        for file in &task.files {
            let scope = if file.status() == FileStatus::Added { Scope::Added } else { task.scope };
            readers.entry((&file.path, file.status().word(), scope)).or_insert((file, Vec::new())).1.push(index);
        }
    }
    readers
}

fn weigh(reply: &Reply, request: &Request, tasks: &[Task<'_>], attempts: &mut [Attempt]) {
    let path = &request.passage.text.path;
    let is_about = |task: usize, name: &str| tasks[task].check.answers_to(name.trim());
    let strays =
        reply.findings.iter().filter(|claim| !request.tasks.iter().any(|&task| is_about(task, &claim.check))).count();
    for &task in &request.tasks {
        let attempt = &mut attempts[task];
        let claims: Vec<_> = reply.findings.iter().filter(|claim| is_about(task, &claim.check)).collect();
        let proven: Vec<_> = claims.iter().filter_map(|claim| sighting(claim, &request.passage)).collect();
        // A finding under a name that was not asked for might have been meant for any of the checks.
        let dropped = claims.len() - proven.len() + strays;
        if dropped > 0 {
            attempt.warnings.push(format!(
                "{}: dropped {} on `{path}` whose check, path or quote is not in the change",
                tasks[task].check.id,
                text::count(dropped, "model finding")
            ));
            if proven.is_empty() {
                attempt
                    .gaps
                    .push(format!("The model reported on `{path}`, but nothing that it quoted is in the change."));
            }
        }
        for sighting in proven {
            if !attempt.sightings.iter().any(|known| is_same(known, &sighting)) {
                attempt.sightings.push(sighting);
            }
        }
        if let Some(undecided) = reply.undecided.iter().find(|undecided| is_about(task, &undecided.check)) {
            attempt
                .gaps
                .push(format!("The model could not decide: {}", text::clip(&text::squeeze(&undecided.reason), 300)));
        }
    }
}

/// A model may say one thing twice, in other words.
fn is_same(one: &Sighting, other: &Sighting) -> bool {
    one.identity == other.identity
        && match (&one.place, &other.place) {
            (Place::Span(text, span), Place::Span(other_text, other_span)) => {
                text.path == other_text.path && text.new.lines_of(span) == text.new.lines_of(other_span)
            }
            (Place::File(path), Place::File(other_path)) => path == other_path,
            _ => false,
        }
}

fn sighting(claim: &Claim, passage: &Passage) -> Option<Sighting> {
    let text = &passage.text;
    let named = claim.path.trim().trim_start_matches("./");
    if named != text.path && named != text.base_path {
        return None;
    }
    let message = Some(claim.message.trim()).filter(|message| !message.is_empty()).unwrap_or("breaks this check");
    let mut sighting = Sighting { message: Some(message.to_owned()), ..Sighting::default() };
    match passage.find(&claim.quote, claim.line())? {
        Quoted::Head(span) => {
            let lines = text.new.span_of(text.new.lines_of(&span));
            sighting.suggestion =
                claim.suggestion.as_deref().and_then(|code| replacement(&text.path, text.new.as_str(), lines, code));
            sighting.place = Place::Span(Arc::clone(text), span);
        }
        Quoted::Removed { lines, next_line } => {
            sighting.place = match next_line.min(text.new.count()) {
                0 => Place::File(text.path.clone()),
                line => Place::Span(Arc::clone(text), text.new.span_of(crate::domain::LineRange::single(line))),
            };
            sighting.identity = text::squeeze(&lines);
            sighting.detail = Some(
                lines
                    .lines()
                    .take(20)
                    .map(|line| format!("- {}", text::clip(line, 300)))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }
    Some(sighting)
}

/// `code` indented like the lines that it replaces, unless it changes nothing or breaks the syntax.
fn replacement(path: &str, source: &str, lines: std::ops::Range<usize>, code: &str) -> Option<String> {
    let original = &source[lines.clone()];
    let indent = &original[..original.len() - original.trim_start().len()];
    let code = code.trim_end();
    let code = if code.starts_with([' ', '\t']) { code.to_owned() } else { format!("{indent}{code}") };
    if code.trim().is_empty() || code == original {
        return None;
    }
    let Some(language) = syntax::language_of(path) else { return Some(code) };
    let errors = |source: &str| Tree::parse(source, language).map(|tree| tree.syntax_errors()).ok();
    (errors(&[&source[..lines.start], &code, &source[lines.end..]].concat())? <= errors(source)?).then_some(code)
}
