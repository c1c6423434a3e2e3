//! Annotations printed to a workflow's log, which need no permission.

use super::annotation;
use crate::domain::{Problem, Report, ReportedFinding};

/// The most annotations of each level that GitHub shows for a step.
const MAX_ANNOTATIONS: usize = 10;

/// Errors for the first blockers, and warnings for the first advisory findings that are not minor.
pub fn findings(report: &Report) -> String {
    let annotate = |level, finding: &ReportedFinding| {
        let number = |line: Option<u32>| line.map(|line| line.to_string());
        let properties = [
            ("title", Some(finding.check.to_string())),
            ("file", finding.path().map(str::to_owned)),
            ("line", number(finding.line())),
            ("endLine", number(finding.lines().map(|lines| lines.end))),
        ];
        command(level, &properties, &annotation::render(report, finding))
    };
    let errors = report.blockers().take(MAX_ANNOTATIONS).map(|finding| annotate("error", finding));
    let advisories = report.advisories().filter(|finding| !finding.is_minor());
    errors.chain(advisories.take(MAX_ANNOTATIONS).map(|finding| annotate("warning", finding))).collect()
}

/// An error annotation, on the problem's line if it has one.
pub fn problem(problem: &Problem) -> String {
    let place = problem.place.as_ref();
    let properties = [
        ("title", Some("Tiercel".into())),
        ("file", place.map(|place| place.file.clone())),
        ("line", place.map(|place| place.line.to_string())),
    ];
    command("error", &properties, &problem.to_string())
}

/// A warning annotation with no place.
pub fn warning(message: &str) -> String {
    command("warning", &[("title", Some("Tiercel".into()))], message)
}

/// One workflow command, escaped, with those of its `properties` that have a value.
fn command(name: &str, properties: &[(&str, Option<String>)], message: &str) -> String {
    let escape = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", "## [");
    let property = |(key, value): &(&str, Option<String>)| {
        Some(format!("{key}={}", escape(value.as_ref()?).replace(':', "%3A").replace(',', "%2C")))
    };
    format!("::{name} {}::{}\n", properties.iter().filter_map(property).collect::<Vec<_>>().join(","), escape(message))
}
