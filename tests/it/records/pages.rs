//! `--format html`.

use super::*;

const HOSTILE: &str = "TODO </pre><script>alert(1)</script> \"><img src=x> `<b>` &lt; \u{1b}[31m\u{202e}";

/// Asserts that a page has only Tiercel's own tags, and loads nothing.
fn assert_inert(page: &str) {
    let own = "html head meta title style body h1 h2 p div table tr th td a span i section svg line text rect details \
        summary pre code ul li";
    for tag in regex::Regex::new(r"<(\w+)").unwrap().captures_iter(page) {
        assert!(own.split(' ').any(|name| name == &tag[1]), "{}", &tag[0]);
    }
    assert_contains(page, "&lt;/pre&gt;&lt;script&gt;alert(1)");
    for part in ["\u{1b}", "\u{202e}", "url(", "@import", "hunter2"] {
        assert_lacks(page, part);
    }
}

#[test]
fn a_replays_page_has_a_chart_and_links_and_its_text_stays_text() {
    let project = history(NO_TODO, &["TODO\n", "b\n"]);
    project.write("<b>\".txt", HOSTILE).git(&["add", "<b>\".txt"]);
    project.git(&["commit", "-qm", HOSTILE]);
    project.git(&["remote", "add", "origin", "https://me:hunter2@github.com/acme/shop.git"]);
    let page = project.tiercel(&["replay", "--format", "html"]).exits(0).stdout;
    assert_inert(&page);
    assert_eq!((page.matches("<svg").count(), page.matches("<rect").count()), (1, 2));
    let head = project.git(&["rev-parse", "HEAD"]);
    assert_contains(&page, &format!("href=\"https://github.com/acme/shop/blob/{head}/%3Cb%3E%22.txt#L1\""));
    assert_contains(&page, "fixed in <a href=\"https://github.com/acme/shop/commit/");
}

#[test]
fn the_page_of_the_totals_lists_the_findings_and_reasons_as_text() {
    let pull = reviewed(&format!("{HOSTILE}\nTODO b\n"));
    stats(&pull.comment("writer", &format!("/tiercel justify F1 {HOSTILE}")).world);
    let page = pull.world.clone.tiercel(&["stats", "--format", "html"]).exits(0).stdout;
    assert_inert(&page);
    assert_eq!((page.matches("<svg").count(), page.matches("<rect").count()), (1, 2));
    for part in ["often waived", "waived by writer", "<pre>TODO b</pre>"] {
        assert_contains(&page, part);
    }
    assert_lacks(&pull.world.clone.tiercel(&["stats"]).stdout, "\u{202e}");
}
