//! One failed command, with each line of its output accounted for. It knows nothing of the change.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::checkout::Checkout;
use super::output::{Output, finder};
use super::places::{Place, Places};
use crate::tool_output::{Custom, Diagnostic, Doubt, Reading, Role, Stop, wording};

/// How far below a diagnostic a line may be taken for its quoted source.
const QUOTE_REACH: usize = 12;

/// The command that failed.
#[derive(Clone)]
pub(super) struct Culprit {
    pub command: String,
    /// In the check file.
    pub line: usize,
    /// The pipeline that it is a stage of, and the function that it calls.
    pub context: String,
    /// Names it among the check's commands, on the head and on the base alike.
    pub key: String,
    /// 0 where only a report says that it failed.
    pub status: i32,
    /// Where it ran, from the root: empty, or ending in `/`.
    pub folder: String,
}

pub(super) struct Failure {
    pub culprit: Culprit,
    pub output: Output,
    pub found: Vec<Found>,
    /// Signs that it did not report all that there is, each with its line if it has one.
    pub stops: Vec<(Stop, Option<usize>)>,
    pub doubts: Vec<(Doubt, usize)>,
    pub programs: Vec<&'static str>,
    /// The lines that nothing has explained so far.
    pub loose: Vec<usize>,
    /// Whether a summary of an unknown tool was among its lines.
    pub has_count: bool,
    pub has_tests: bool,
    /// How many files its diagnostics are in.
    pub files: usize,
    /// The command itself printed nothing of use, and its output is that of earlier ones.
    pub is_relayed: bool,
    /// What its failure kept from running.
    pub unrun: Option<Unrun>,
    roles: Vec<Role>,
    prefixes: Vec<usize>,
}

pub(super) enum Unrun {
    Command(String),
    /// The rest of a function or a loop, perhaps.
    ItsOwnRest,
}

pub(super) struct Found {
    pub diagnostic: Diagnostic,
    pub place: Place,
    /// Its lines of free text, less the source that they quote.
    pub body: Vec<usize>,
}

impl Failure {
    pub fn new(
        culprit: Culprit,
        output: Output,
        reports: Vec<Result<Reading, String>>,
        formats: &[Custom],
        checkout: &Checkout<'_>,
    ) -> Self {
        let mut reading = output.read(formats);
        let printed = reading.diagnostics.len();
        for report in reports {
            let report = report.unwrap_or_else(|cause| Reading {
                diagnostics: vec![Diagnostic::new([], &cause)],
                stops: vec![(Stop::BadReport, None)],
                ..Reading::default()
            });
            reading.stops.extend(report.stops);
            reading.diagnostics.extend(
                report.diagnostics.into_iter().filter(|diagnostic| culprit.status != 0 || !diagnostic.is_minor),
            );
        }

        checkout.forget_contents();
        let places = Places::new(checkout, &culprit, &reading);
        let mut sources = BTreeSet::new();
        let mut found = Vec::new();
        for diagnostic in reading.diagnostics {
            let frames = diagnostic
                .mentions
                .iter()
                .filter(|_| diagnostic.test.is_some())
                .map(|frame| places.find(frame, &diagnostic));
            let place = places.of(&diagnostic);
            sources.extend(
                frames
                    .chain([place.clone()])
                    .filter_map(|place| if let Place::File { path, .. } = place { Some(path) } else { None }),
            );
            found.push(Found { diagnostic, place, body: Vec::new() });
        }

        let has_tests = found.iter().any(|found| found.diagnostic.test.is_some());
        let Reading { roles, prefixes, stops, doubts, programs, .. } = reading;
        let mut failure = Self {
            culprit,
            output,
            found,
            stops,
            doubts,
            programs,
            roles,
            prefixes,
            loose: Vec::new(),
            has_count: false,
            files: sources.len(),
            has_tests,
            is_relayed: false,
            unrun: None,
        };
        let texts: Vec<_> = sources.iter().filter_map(|path| checkout.text(path)).collect();
        failure.sort_lines(&texts.iter().flat_map(|text| text.as_str().lines()).map(str::trim).collect());
        failure.gather_repeats();
        failure.prefer_reports(printed);
        failure.heed_counts();
        failure.heed_status();
        if failure.output.is_abridged {
            failure.stops.push((Stop::TooLarge, None));
        }
        failure
    }

    /// A line without its task's prefix and its indentation.
    pub fn line(&self, at: usize) -> &str {
        self.output.lines[at][self.prefixes[at]..].trim()
    }

    pub fn role(&self, at: usize) -> Role {
        self.roles[at]
    }

    /// Whether it is a list of problems, which need not keep the script's other commands from running.
    pub fn is_plain_list(&self) -> bool {
        !self.found.is_empty() && self.stops.is_empty()
    }

    /// Gives each line to a diagnostic, to the stops or to the loose ones, unless it is harmless.
    fn sort_lines(&mut self, source: &HashSet<&str>) {
        let is_false_guess = |found: &Found| found.diagnostic.is_guess && matches!(found.place, Place::Nowhere);
        // Some tools head each file's diagnostics with its path.
        let paths: HashSet<_> = self
            .found
            .iter()
            .filter(|found| !is_false_guess(found))
            .filter_map(|found| Some(found.diagnostic.mentions.first()?.path.clone()))
            .collect();
        let mut last_diagnostic = None;
        for at in 0..self.roles.len() {
            if let Role::Part(index) | Role::Body(index) = self.roles[at] {
                if is_false_guess(&self.found[index]) {
                    self.roles[at] = Role::Unread;
                } else {
                    last_diagnostic = Some(at);
                }
            }
            let line = self.output.lines[at][self.prefixes[at]..].trim();
            let is_quoted = || wording::as_source(line).iter().any(|text| source.contains(text));
            let is_near = last_diagnostic.is_some_and(|last| at - last <= QUOTE_REACH);
            match self.roles[at] {
                _ if line.is_empty() => {}
                Role::Known | Role::Part(_) => {}
                Role::Body(_) if is_quoted() => {}
                Role::Body(index)
                    if self.found[index].diagnostic.test.is_none() && wording::stop_in(line) == Some(Stop::Crash) =>
                {
                    self.stops.push((Stop::Crash, Some(at)));
                }
                Role::Body(index) => self.found[index].body.push(at),
                Role::Unread if (is_near && is_quoted()) || paths.contains(line) => {}
                Role::Unread if let Some(stop) = wording::stop_in(line) => self.stops.push((stop, Some(at))),
                _ if wording::is_harmless(line) => {}
                Role::Unread | Role::Aside | Role::Log => self.loose.push(at),
            }
        }
        if self.found.iter().any(|found| {
            !is_false_guess(found) && found.diagnostic.test.is_none() && wording::is_fatal(&found.diagnostic.message)
        }) {
            self.stops.push((Stop::Early, None));
        }
    }

    /// Only the first of two like diagnostics is judged, so it answers for the free text of both.
    fn gather_repeats(&mut self) {
        let mut firsts = HashMap::new();
        for index in 0..self.found.len() {
            let Diagnostic { mentions, message, variant, package, test: None, .. } = &self.found[index].diagnostic
            else {
                continue;
            };
            let first = *firsts.entry(format!("{:?} {message} {variant} {package}", mentions.first())).or_insert(index);
            if first != index {
                let body = std::mem::take(&mut self.found[index].body);
                self.found[first].body.extend(body);
            }
        }
    }

    /// What a report lists is often printed too. The first `printed` diagnostics are the printed ones.
    fn prefer_reports(&mut self, printed: usize) {
        let (in_output, in_reports) = self.found.split_at(printed);
        let spot = |found: &Found| match &found.place {
            Place::File { path, mention, .. } if found.diagnostic.test.is_none() => Some((path.clone(), mention.line)),
            _ => None,
        };
        let spots: HashSet<_> = in_reports.iter().filter_map(spot).collect();
        let tests = || in_reports.iter().filter_map(|found| found.diagnostic.test.as_ref());
        let mut unmatched: HashMap<_, usize> = HashMap::new();
        tests().for_each(|test| *unmatched.entry(last_word(&test.name)).or_default() += 1);
        let is_dropped = |found: &Found| match &found.diagnostic.test {
            Some(test) => {
                unmatched.get_mut(last_word(&test.name)).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
            }
            None if found.diagnostic.is_guess && matches!(found.place, Place::Nowhere) => true,
            None => spot(found).is_some_and(|spot| spots.contains(&spot)),
        };
        let dropped: Vec<_> = in_output.iter().map(is_dropped).collect();

        // So are its tests' names and tracebacks, in a format that may have no reader.
        let texts = in_reports
            .iter()
            .flat_map(|found| found.diagnostic.detail.lines().chain([found.diagnostic.message.as_str()]));
        let texts: HashSet<_> = texts.map(str::trim).collect();
        let names: Vec<_> = tests()
            .filter_map(|test| test.name.rsplit(['.', '>']).next())
            .map(str::trim)
            .filter(|name| name.len() > 3)
            .collect();
        let names = finder(&names);
        let is_echo = |at: usize| {
            let line = self.line(at);
            let names_a_test = names.as_ref().is_some_and(|names| names.is_match(line));
            texts.contains(line) || (names_a_test && !wording::plainly_reports_failure(line))
        };
        let has_tests = tests().next().is_some();
        let is_frame =
            |at: usize| has_tests && ["at ", "Traceback "].iter().any(|start| self.line(at).starts_with(start));
        let loose = self.loose.iter().copied().filter(|&at| !is_echo(at)).collect();
        let stops = self.stops.iter().copied().filter(|(_, line)| {
            !line.is_some_and(|at| self.roles[at] == Role::Unread && (texts.contains(self.line(at)) || is_frame(at)))
        });
        (self.loose, self.stops) = (loose, stops.collect());
        let mut dropped = dropped.into_iter();
        let reported = self.found.len() - printed;
        self.found.retain(|_| dropped.next() != Some(true));
        // A summary may count what only the report lists.
        let counts_the_report =
            |at: usize| wording::count_in(&self.output.lines[at]).is_some_and(|count| (1..=reported).contains(&count));
        self.stops.retain(|&(stop, line)| stop != Stop::CutList || !line.is_some_and(counts_the_report));
    }

    /// Holds the summary of a tool that has no reader against what it lists.
    fn heed_counts(&mut self) {
        let is_count = |at: usize| {
            self.roles[at] == Role::Unread
                && wording::count_in(self.line(at)).is_some()
                && wording::is_verdict(self.line(at), "")
        };
        let (counts, others): (Vec<_>, Vec<_>) = self.loose.iter().partition(|&&at| is_count(at));
        let listed =
            self.found.len() + others.iter().filter(|&&at| wording::plainly_reports_failure(self.line(at))).count();
        self.has_count = !counts.is_empty();
        self.loose = others;
        for at in counts {
            if wording::count_in(self.line(at)) > Some(listed) && !self.found.is_empty() {
                self.stops.push((Stop::CutList, Some(at)));
            } else if self.line(at).to_lowercase().contains("fail") {
                // It may count something else than what is listed.
                self.loose.push(at);
            }
        }
    }

    fn heed_status(&mut self) {
        // A shell adds 128 to the number of a signal. Some tools exit with their count of errors.
        let Culprit { status, command, .. } = &self.culprit;
        if (129..=159).contains(status) && usize::try_from(*status) != Ok(self.found.len()) {
            self.stops.push((Stop::Crash, None));
        } else if *status == 124 && command.contains("timeout") {
            self.stops.push((Stop::Early, None));
        }
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// What runners agree on in a test's name, however they join its parts.
fn last_word(name: &str) -> &str {
    name.rsplit(|character| !is_word(character)).find(|word| !word.is_empty()).unwrap_or(name)
}
