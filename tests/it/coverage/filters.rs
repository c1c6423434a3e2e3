//! Files that git converts as it stores them.

use serde_json::json;

use super::*;

/// Like git-crypt: a header, and then bytes that are no text.
const ENCRYPT: &str = r"printf '\000GITCRYPT\000'; gzip -n";

#[test]
fn what_git_stores_encrypted_is_neither_flagged_nor_shown_to_a_model() {
    let project = Project::empty();
    project.git(&["config", "filter.crypt.clean", ENCRYPT]);
    let rules = JUDGED.to_owned() + &command("runs", "", "true");
    project.commit(&[(GATE_FILE, &rules), (".gitattributes", "*.json filter=crypt\n"), ("old.json", "classified 1\n")]);
    project.commit(&[("edited.json", "classified 2\n")]).git(&["switch", "-qc", "feature"]);
    let secret = format!("classified {}\n", token(1));
    project.write("edited.json", &secret).write("new.json", format!("{secret}more\n")).write("app", filler("app", 120));
    project.write("old.json", "classified 1\n");

    let model = ModelServer::replying(|prompt| {
        let lookups = [("read", "old.json"), ("read", "new.json"), ("search", "classif")];
        let lookups = lookups.map(|(tool, argument)| json!({ "tool": tool, "argument": argument }));
        let lookups = if prompt.contains("Result of a lookup") { &[][..] } else { &lookups };
        json!({ "findings": [], "lookups": lookups, "verdict": "APPROVED", "summary": "Fine." }).to_string()
    });
    let objects = project.git(&["count-objects"]);
    let run = project.review_with(&model.variables(), &["--adversarial"]).exits(0);
    assert_contains(&notices(&run), "the filter `crypt` stores no text: `edited.json`, `new.json`.");
    assert_lacks(&run.json()["files"].to_string(), "old.json");
    assert_eq!(project.git(&["count-objects"]), objects);
    project.git(&["add", "-A"]);
    project.write("new.json", format!("{secret}more\n")).review_with(&model.variables(), &["--staged"]).exits(0);

    let prompts = model.prompts().concat();
    assert_contains(&prompts, "That file is not text");
    assert_contains(&prompts, "This is round 1.");
    assert_lacks(&prompts, "classified");

    project.write(GATE_FILE, "");
    let agent = project.install("codex", &format!("cat ./*.json > '{}'", project.home.join("seen").display()));
    project.review_with(&[("PATH", &agent), ("TIERCEL_MODEL", "codex")], &["--adversarial", "--depth", "full"]);
    let seen = String::from_utf8_lossy(&std::fs::read(project.home.join("seen")).unwrap()).into_owned();
    assert_contains(&seen, "GITCRYPT");
    assert_lacks(&seen, "classified");
}

#[test]
fn an_ordinary_filter_hides_nothing_that_is_committed() {
    let attributes = "tidy filter=tidy\nstrip filter=strip\nunset filter=git-crypt\nident ident\n\
                      wide working-tree-encoding=UTF-16LE\n";
    let project = Project::with(&[(".gitattributes", attributes)]);
    project.git(&["config", "filter.tidy.clean", "grep -v '^#'"]);
    project.git(&["config", "filter.strip.clean", "grep -v ghp_"]);
    let text = format!("# comment\n{}\n", token(1));
    ["tidy", "strip", "unset", "ident"].iter().for_each(|name| _ = project.write(name, &text));
    project.write("wide", utf16(&text, u16::to_le_bytes));

    let expected = ["ident:2", "tidy:1", "unset:2", "wide:2"];
    assert_eq!(project.review(&[]).places(), expected);
    assert_eq!(project.commit(&[]).review(&["--head", "HEAD"]).places(), expected);

    project.git(&["config", "filter.tidy.clean", "false"]);
    project.git(&["config", "filter.tidy.required", "true"]);
    project.write("tidy", "edited\n").review(&[]).refuses(&["`tidy` cannot be read as git would store it"]);
}

#[test]
fn content_in_lfs_is_read_where_it_is_fetched_and_named_where_it_is_not() {
    let pointer = |digit: &str, size: usize| {
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {size}\n", digit.repeat(64))
    };
    let project = Project::with(&[("README", "")]);
    project.commit(&[("photo.png", &pointer("a", 900)), ("huge.csv", &pointer("b", 1 << 30))]);
    assert_contains(&notices(&project.review(&[]).exits(0)), "large or not fetched: `huge.csv`, `photo.png`.");

    let run = project.commit(&[("keys.csv", &pointer("c", 40))]).review(&["--head", "HEAD"]).exits(2);
    assert_contains(&run.outcome(TOKENS), "error: `keys.csv` is in Git LFS, and not fetched; run `git lfs fetch`");
    project.write(format!(".git/lfs/objects/cc/cc/{}", "c".repeat(64)), token(1));
    assert_eq!(project.review(&["--head", "HEAD"]).places(), ["keys.csv:1"]);
}

#[test]
fn a_file_that_git_is_told_to_overlook_is_reviewed_as_it_would_be_committed() {
    let project = Project::with(&[("local", "key=\n")]);
    project.commit(&[("committed", &token(1))]);
    project.git(&["update-index", "--skip-worktree", "local"]);
    project.git(&["update-index", "--assume-unchanged", "committed"]);
    let run = project.write("local", token(2)).write("committed", "nothing\n").review(&[]);
    assert_eq!(run.places(), ["committed:1"]);
    assert_eq!(project.review(WAYS[1]).places(), ["committed:1"]);
    assert_contains(&notices(&run), "keeps the edits out of a commit: `committed`, `local`.");
}
