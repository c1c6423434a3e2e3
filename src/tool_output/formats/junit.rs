//! JUnit XML, which most test runners can write.

use roxmltree::Node;

use super::documents::Document;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Stop};

static_regex!(PLACE, r"(?<path>[^\s():'\x22]+\.[A-Za-z]+):(?<line>[0-9]+)");
// How runners report a file whose tests they could not even list.
static_regex!(NOT_LOADED, r"(?i)^(?:collection failure|test suite failed to run|.*\[(?:build|setup) failed\])");

pub(super) fn read(root: Node<'_, '_>) -> Document {
    let mut document = Document::default();
    let is_failure = |node: &Node<'_, '_>| node.has_tag_name("failure") || node.has_tag_name("error");
    for node in root.descendants() {
        if node.has_tag_name("testcase") {
            let by_status =
                Some(node).filter(|node| matches!(node.attribute("status"), Some("fail" | "failed" | "error")));
            let Some(failure) = node.children().find(is_failure).or(by_status) else { continue };
            let diagnostic = lint(node, failure).unwrap_or_else(|| failed_test(node, failure));
            let name = node.attribute("name").unwrap_or_default();
            let is_whole_file =
                node.attribute("classname") == Some(name) && name.contains(['/', '.']) && !name.contains(' ');
            if is_whole_file
                || NOT_LOADED.is_match(failure.attribute("message").unwrap_or_default())
                || NOT_LOADED.is_match(name)
            {
                document.stop =
                    Some((Stop::Early, format!("the tests of {name} could not be loaded: {}", diagnostic.message)));
            } else {
                document.diagnostics.push(diagnostic);
            }
        } else if is_failure(&node) && node.parent().is_some_and(|parent| !parent.has_tag_name("testcase")) {
            document.stop = Some((Stop::Crash, assertion(node)));
        }
    }
    // Suites may nest, so only the innermost are counted.
    let is_innermost = |node: &Node<'_, '_>| {
        node.has_tag_name("testsuite") && !node.children().any(|child| child.has_tag_name("testsuite"))
    };
    let counts = root
        .descendants()
        .filter(is_innermost)
        .flat_map(|suite| ["failures", "errors"].map(|name| suite.attribute(name)));
    let claimed = counts.flatten().filter_map(|count| count.parse().ok()).fold(0, usize::saturating_add);
    let listed = root.descendants().filter(is_failure).count();
    if claimed > listed {
        document.stop = Some((Stop::CutList, format!("the report counts {claimed} failures, and lists {listed}")));
    }
    document
}

/// ruff and ESLint write a test for each diagnostic, named after its rule, in a suite named after its file.
fn lint(case: Node<'_, '_>, failure: Node<'_, '_>) -> Option<Diagnostic> {
    static_regex!(RULE, r"^org\.(?:ruff|eslint|stylelint|biome)\.(.+)");
    static_regex!(LINE, r"line (?<line>[0-9]+), col (?<column>[0-9]+)");
    let (rule, path, text) =
        (RULE.captures(case.attribute("name")?)?, case.parent_element()?.attribute("name")?, text_of(failure));
    let mention = LINE.captures(&text).map_or_else(|| Mention::file(path), |found| Mention::captured(path, &found));
    Some(Diagnostic::new([mention], &format!("{}: {}", &rule[1], assertion(failure))))
}

fn failed_test(case: Node<'_, '_>, failure: Node<'_, '_>) -> Diagnostic {
    let (name, suite) = (case.attribute("name").unwrap_or_default(), case.parent_element());
    let class = case.attribute("classname").unwrap_or_default();
    let whole_name = if name.contains(class) { name.to_owned() } else { format!("{class}.{name}") };
    let output = text_of(failure);

    // Its file is given, or is its class, or is named after its class.
    let file = case.attribute("file").or(suite.and_then(|suite| suite.attribute("file")));
    let frames: Vec<_> = PLACE.captures_iter(&output).take(200).map(|found| Mention::of(&found)).collect();
    let top = class.split('$').next().unwrap_or_default().replace('.', "/");
    let is_own = |frame: &&Mention| {
        let stem = frame.path.rsplit_once('.').map_or("", |(stem, _)| stem.trim_start_matches("./"));
        let given = file.unwrap_or(class).trim_start_matches("./");
        (!given.is_empty() && frame.path.ends_with(given)) || format!("/{top}/").contains(&format!("/{stem}/"))
    };
    let mut mentions = Vec::new();
    for frame in frames.iter().filter(is_own).take(1) {
        let folder = top.rsplit_once('/').filter(|_| !frame.path.contains('/') && file.is_none());
        mentions.extend(folder.map(|(folder, _)| Mention::line(&format!("{folder}/{}", frame.path), frame.line)));
        mentions.push(frame.clone());
    }
    mentions.extend(file.map(|file| Mention::line(file, case.attribute("line").and_then(|line| line.parse().ok()))));
    // One test may be run in several suites, as for each browser.
    let suite_name = suite.and_then(|suite| suite.attribute("name")).unwrap_or_default();
    let is_repeated = suite.and_then(|suite| suite.prev_sibling_element().or(suite.next_sibling_element())).is_some();
    let is_news = is_repeated && !whole_name.contains(suite_name) && !file.unwrap_or_default().contains(suite_name);
    let assertion = if is_news { format!("{} (in {suite_name})", assertion(failure)) } else { assertion(failure) };
    let identity = format!("{suite_name} {}", file.unwrap_or_default());
    Diagnostic { detail: output, ..Diagnostic::failed_test(&whole_name, &identity, mentions, &assertion) }
}

fn assertion(failure: Node<'_, '_>) -> String {
    let said = failure.attribute("message").filter(|message| !matches!(message.trim(), "" | "Failed"));
    let text = said.map_or_else(|| text_of(failure), str::to_owned);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take_while(|line| !line.starts_with("at "));
    lines.take(4).collect::<Vec<_>>().join(" ")
}

fn text_of(node: Node<'_, '_>) -> String {
    node.children().filter_map(|child| child.text()).collect::<String>().trim().to_owned()
}
