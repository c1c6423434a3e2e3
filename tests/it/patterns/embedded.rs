//! Code and secrets inside pages, notebooks and strings.

use serde_json::{Value, json};

use super::*;

fn notebook(cells: &[(&str, Value)]) -> String {
    let cell = |(kind, source): &(&str, Value)| json!({ "cell_type": kind, "source": source });
    serde_json::to_string_pretty(&json!({ "cells": cells.iter().map(cell).collect::<Vec<_>>(), "nbformat": 4 }))
        .unwrap()
}

#[test]
fn the_starter_checks_and_a_teams_rules_read_scripts_on_their_own_lines() {
    let checks =
        [pattern("log", "", "ast-grep js ts", "console.log($$$)"), pattern("float", "", "ast-grep css", "float: $V")];
    let project = Project::with(&[(GATE_FILE, &checks.concat()), ("old.vue", "<script>\ndebugger;\n</script>\n")]);
    let cells = [
        ("markdown", json!(["breakpoint()"])),
        ("code", json!(["%matplotlib inline\n", "!pip install 'é😀\n", "def f():\n", "    breakpoint()\n"])),
        ("code", json!("s = \"\\n\"\nbreakpoint()")),
        ("code", json!(["%%bash\n", "breakpoint()"])),
        ("code", json!(["'''\n", "breakpoint()\n", "'''\n", "breakpoint()  # noqa: T100"])),
    ];
    for (path, text) in [
        (
            "a.vue",
            "<template>\n<p v-if=\"a < b\">debugger</p>\n</template>\n<script setup lang=\"ts\" generic=\"T extends A<B>\">\nlet a: T;\ndebugger\n</script>\n<style lang=\"scss\">\na { float: left }\n</style>\n",
        ),
        (
            "b.svelte",
            "{#if a < b}é{/if}\r\n<script context='module'>\r\n  console.log(1); // debugger\r\n</script>\r\n<script>debugger;</script>\r\n",
        ),
        (
            "c.HTML",
            "<!-- <script>debugger</script> -->\n<script type=\"text/template\">debugger</script>\n<script src=\"a\" />\n<pre>debugger</pre>\n<SCRIPT type=module>\ndebugger;\n</SCRIPT>\n",
        ),
        (
            "d.astro",
            "---\nconst a: number = 1;\ndebugger;\n---\n<p>debugger</p>\n<script>\nconsole.log(a as any)\n</script>\n",
        ),
        ("e.ipynb", &notebook(&cells).replace('😀', "\\ud83d\\ude00")),
        ("f.html.j2", "{% if a %}\n<script>debugger;</script>\n"),
        ("g.razor", "<script>debugger;</script>\n"),
        ("h.html.own", "<script>debugger;</script>\n"),
        ("bin/tool", "#!/usr/bin/env python3\nbreakpoint()\n"),
        ("NOTES", "breakpoint()\ndebugger\n"),
        ("old.vue", "<script>\ndebugger;\nf();\n</script>\n"),
    ] {
        project.write(path, text);
    }
    let run = project.review(&[]).exits(1);
    let debuggers = ["a.vue:6", "b.svelte:5", "bin/tool:2", "c.HTML:6", "d.astro:3", "e.ipynb:15", "e.ipynb:20"];
    let mut expected = debuggers.map(|place| format!("debugger-statements {place}")).to_vec();
    expected.extend(["f.html.j2:2", "g.razor:1", "h.html.own:1"].map(|place| format!("debugger-statements {place}")));
    expected.extend(["float a.vue:9", "log b.svelte:3", "log d.astro:7"].map(String::from));
    assert_eq!((found(&run), run.warnings()), (expected, String::new()));
}

#[test]
fn a_fix_in_a_page_or_a_cell_leaves_the_file_around_it_whole() {
    let project = Project::with(&[(GATE_FILE, &rewrite("log", "", "ast-grep js py", "print($A)", "log(\"a\", $A)"))]);
    let page = |call: &str| format!("<p>print(1)</p>\n<script>\n\t{call};\n</script>\n");
    let cells = |call: &str| notebook(&[("code", json!(["x = 'é'\n", format!("{call}\n")]))]);
    project.write("a.vue", page("print(b)")).write("b.ipynb", cells("print('\\n')")).review(&["--fix"]).exits(0);
    assert_eq!([project.read("a.vue"), project.read("b.ipynb")], [page("log(\"a\", b)"), cells("log(\"a\", '\\n')")]);
}

#[test]
fn a_token_after_an_escape_or_in_githubs_newer_form_is_found_and_masked_whole() {
    let escapes = [r"\n", r"\\n", r"\t", r"\u0020", r"\x20", "%3D", r"\u001b[32m", "\u{1b}[0m"];
    let mut secrets: Vec<_> = (0..8).map(|seed| noise(seed, 36)).collect();
    let mut lines: Vec<_> =
        escapes.iter().zip(&secrets).map(|(escape, secret)| format!("\"a{escape}ghp_{secret}\"")).collect();
    let jwt = [format!("eyJ{}", noise(10, 30)), format!("eyJ{}-_{}", noise(11, 90), noise(12, 90)), noise(13, 86)];
    lines.push(format!("The token is ghs_123456_{}.", jwt.join(".")));
    lines.push(format!("blob{}ghp_{}", noise(14, 9), noise(15, 36)));
    secrets.extend(jwt);

    let project = Project::with(&[(QUALITY_FILE, &(JUDGED.to_owned() + &command("prints", "", "cat a.txt; exit 1")))]);
    let model = ModelServer::finding(json!([]));
    let run = project.write("a.txt", lines.join("\n")).review_with(&model.variables(), &[]).exits(1);
    let tokens: Vec<_> = found(&run).into_iter().filter(|found| found.starts_with("tokens")).collect();
    assert_eq!(tokens, (1..=9).map(|line| format!("tokens a.txt:{line}")).collect::<Vec<_>>());
    assert_contains(&model.prompts().concat(), "The token is ****");
    let everything = [run.stdout, run.stderr, model.prompts().concat()].concat();
    for secret in &secrets {
        assert_lacks(&everything, &secret[..12]);
        assert_lacks(&everything, &secret[secret.len() - 12..]);
    }
}

#[test]
fn a_templates_tags_and_a_kernel_by_another_name_are_read() {
    let cell = json!({ "cell_type": "code", "source": "breakpoint()" });
    let spark = json!({ "metadata": { "language_info": { "name": "pyspark" } }, "cells": [cell] });
    let project = Project::with(&[]);
    project.write("a.html.erb", "<%# binding.pry %>\n<% if a %>\n<% binding.pry -%>\n<% end %> binding.pry\n");
    project.write("b.ejs", "<% debugger %>\n").write("c.ipynb", spark.to_string());
    project.write("d.j2", "{# a <script> and a <!-- #}\n<script>debugger;</script>\n");
    let expected = ["a.html.erb:3", "b.ejs:1", "c.ipynb:1", "d.j2:2"];
    assert_eq!(found(&project.review(&[])), expected.map(|place| format!("debugger-statements {place}")));
}
