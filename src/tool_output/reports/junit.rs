//! JUnit XML, which most test runners can write.

use roxmltree::Node;

use super::document::Document;
use crate::repo_path::RepoPath;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location};

static_regex!(
    /// A `path:line` in a failure's text.
    PLACE,
    r"(?<path>[^\s():'\x22]+\.[A-Za-z]+):(?<line>[0-9]+)"
);
static_regex!(
    /// How runners report a file whose tests they could not even list.
    NOT_LOADED,
    r"(?i)^(?:collection failure|test suite failed to run|.*\[(?:build|setup) failed\])"
);

/// Reads each failed test case as a diagnostic, and checks the suites' counts against them.
pub(super) fn read(root: Node<'_, '_>) -> Document {
    let mut document = Document::default();
    for node in root.descendants() {
        if node.has_tag_name("testcase") {
            read_case(node, &mut document);
        } else if is_failure(&node) && node.parent().is_some_and(|parent| !parent.has_tag_name("testcase")) {
            document.incomplete = Some((Incomplete::Crash, assertion(node)));
        }
    }
    let claimed = claimed_failures(root);
    let listed = root.descendants().filter(is_failure).count();
    if claimed > listed {
        document.incomplete =
            Some((Incomplete::TruncatedList, format!("the report counts {claimed} failures, and lists {listed}")));
    }
    document
}

/// Whether an element is a `<failure>` or an `<error>`.
fn is_failure(node: &Node<'_, '_>) -> bool {
    node.has_tag_name("failure") || node.has_tag_name("error")
}

/// Adds a test case to the document, if it failed.
fn read_case(case: Node<'_, '_>, document: &mut Document) {
    let has_failed_status = matches!(case.attribute("status"), Some("fail" | "failed" | "error"));
    let Some(failure) = case.children().find(is_failure).or(has_failed_status.then_some(case)) else { return };
    let diagnostic = lint(case, failure).unwrap_or_else(|| failed_test(case, failure));
    let name = case.attribute("name").unwrap_or_default();
    let message = failure.attribute("message").unwrap_or_default();
    let is_whole_file = case.attribute("classname") == Some(name) && name.contains(['/', '.']) && !name.contains(' ');
    if is_whole_file || NOT_LOADED.is_match(message) || NOT_LOADED.is_match(name) {
        document.incomplete = Some((
            Incomplete::StoppedEarly,
            format!("the tests of {name} could not be loaded: {}", diagnostic.message),
        ));
    } else {
        document.diagnostics.push(diagnostic);
    }
}

/// The failures and errors that the suites count. Suites may nest, so only the innermost are added up.
fn claimed_failures(root: Node<'_, '_>) -> usize {
    let is_innermost = |node: &Node<'_, '_>| {
        node.has_tag_name("testsuite") && !node.children().any(|child| child.has_tag_name("testsuite"))
    };
    let suites = root.descendants().filter(is_innermost);
    let counts = suites.flat_map(|suite| [suite.attribute("failures"), suite.attribute("errors")]).flatten();
    counts.filter_map(|count| count.parse().ok()).fold(0, usize::saturating_add)
}

/// Reads a test case that stands for a linter's diagnostic. ruff and ESLint write one for each, named after its rule,
/// in a suite named after its file.
fn lint(case: Node<'_, '_>, failure: Node<'_, '_>) -> Option<Diagnostic> {
    static_regex!(RULE, r"^org\.(?:ruff|eslint|stylelint|biome)\.(.+)");
    static_regex!(LINE, r"line (?<line>[0-9]+), col (?<column>[0-9]+)");
    let rule = RULE.captures(case.attribute("name")?)?;
    let path = case.parent_element()?.attribute("name")?;
    let text = text_of(failure);
    let location = LINE.captures(&text).map_or_else(|| Location::file(path), |found| Location::captured(path, &found));
    Some(Diagnostic::new([location], &format!("{}: {}", &rule[1], assertion(failure))))
}

/// Reads a test case that stands for a real test.
fn failed_test(case: Node<'_, '_>, failure: Node<'_, '_>) -> Diagnostic {
    let name = case.attribute("name").unwrap_or_default();
    let class = case.attribute("classname").unwrap_or_default();
    let full_name = if name.contains(class) { name.to_owned() } else { format!("{class}.{name}") };
    let suite = case.parent_element();
    let file = case.attribute("file").or(suite.and_then(|suite| suite.attribute("file")));
    let output = text_of(failure);

    let mut locations = own_frame(&output, class, file);
    if let Some(file) = file {
        locations.push(Location::line(file, case.attribute("line").and_then(|line| line.parse().ok())));
    }
    // One test may be run in several suites, as for each browser.
    let suite_name = suite.and_then(|suite| suite.attribute("name")).unwrap_or_default();
    let has_other_suites =
        suite.and_then(|suite| suite.prev_sibling_element().or(suite.next_sibling_element())).is_some();
    let file = file.unwrap_or_default();
    let mut assertion = assertion(failure);
    if has_other_suites && !full_name.contains(suite_name) && !file.contains(suite_name) {
        assertion = format!("{assertion} (in {suite_name})");
    }
    let identity = format!("{suite_name} {file}");
    Diagnostic { detail: output, ..Diagnostic::failed_test(&full_name, &identity, locations, &assertion) }
}

/// The ways to read the first stack frame in the test's own file. That file is given, or is the test's class, or is
/// named after its class.
fn own_frame(output: &str, class: &str, file: Option<&str>) -> Vec<Location> {
    let class_path = class.split('$').next().unwrap_or_default().replace('.', "/");
    let given = RepoPath::normalize(file.unwrap_or(class)).as_str();
    let is_own = |frame: &Location| {
        let stem = frame.path.rsplit_once('.').map_or("", |(stem, _)| RepoPath::normalize(stem).as_str());
        (!given.is_empty() && frame.path.ends_with(given)) || format!("/{class_path}/").contains(&format!("/{stem}/"))
    };
    let mut frames = PLACE.captures_iter(output).take(200).map(|found| Location::of(&found));
    let Some(frame) = frames.find(is_own) else { return Vec::new() };
    match class_path.rsplit_once('/') {
        Some((folder, _)) if !frame.path.contains('/') && file.is_none() => {
            vec![Location::line(&format!("{folder}/{}", frame.path), frame.line), frame]
        }
        _ => vec![frame],
    }
}

/// The first lines of a failure's message, or else of its text, up to the stack trace.
fn assertion(failure: Node<'_, '_>) -> String {
    let summary_message = failure.attribute("message").filter(|message| !matches!(message.trim(), "" | "Failed"));
    let text = summary_message.map_or_else(|| text_of(failure), str::to_owned);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take_while(|line| !line.starts_with("at "));
    lines.take(4).collect::<Vec<_>>().join(" ")
}

/// The text directly inside an element.
fn text_of(node: Node<'_, '_>) -> String {
    node.children().filter_map(|child| child.text()).collect::<String>().trim().to_owned()
}
