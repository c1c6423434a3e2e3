//! Tugplans that are sound although they nearly look faulty, and faults that are to be said once.

use super::*;

fn found(files: &[(&str, &str)], plan: &str) -> Vec<String> {
    issues(&criticise(&Project::with(files), plan, &[], &[]))
}

#[test]
fn a_verb_inside_a_name_or_in_the_next_item_is_not_said_of_a_new_file() {
    let with_artifact = |task: &str, artifact: &str| plan(&[task]).replace("The code below", artifact);
    for artifact in ["`src/auto-update.ts`", "`docs/CHANGELOG.md`", "src/remove-me.ts", "`src/a.edit.ts` - the editor"]
    {
        assert_eq!(found(&[], &with_artifact("Tidy up", artifact)), [""; 0], "{artifact}");
    }
    assert_eq!(found(&[], &with_artifact("Author `docs/law.md`", "`docs/law.md`; updated matrix")), [""; 0]);
    assert_contains(&found(&[], &with_artifact("Tidy up", "`src/auto-update.ts` (updated)")).concat(), "HIGH");
}

#[test]
fn two_names_with_a_slash_between_them_are_two_files() {
    let files = [("styles/a.css", ".old-tone {}\n"), ("styles/b.css", ".old-tone {}\n")];
    let checked = |task: &str| plan_of(&[step(0, task, "`grep -r old-tone styles` returns no matches")]);
    for task in ["In a.css/b.css: rename `old-tone`", "In `styles/a.css/b.css`, rename `old-tone`"] {
        assert_eq!(found(&files, &checked(task)), [""; 0], "{task}");
    }
    assert_contains(&found(&files, &checked("In a.css: rename `old-tone`")).concat(), "`styles/b.css:1`");
}

#[test]
fn a_file_that_a_checkpoint_regenerates_is_not_searched_as_it_is_now() {
    let files = [("tokens.css", ".old-tone {}\n"), ("out.css", "/* Generated. Do not edit. */\n.old-hue {}\n")];
    let checked = |checkpoint: &str| found(&files, &plan_of(&[step(0, "Create `src/a.ts`", checkpoint)]));
    for checkpoint in [
        "`bun run generate:tokens`, then `grep old-tone tokens.css` returns no matches",
        "Regenerate the tokens\n- [ ] `grep old-tone tokens.css` returns no matches",
        "`make tokens`\n- [ ] `grep -r old-hue . --include=*.css` returns no matches",
    ] {
        assert_eq!(checked(checkpoint), [""; 0], "{checkpoint}");
    }
    assert_contains(&checked("`make test`\n- [ ] `grep old-tone tokens.css` returns no matches").concat(), "HIGH");
}

const CALLERS: [(&str, &str); 4] = [
    ("src/store.py", "def load_user(id, strict=False):\n    pass\n"),
    ("src/a.py", "from src.store import load_user\nload_user(1)\n"),
    ("src/b.py", "from src.store import load_user\nload_user(1)\nuser = load_user(2, True)\n"),
    ("src/c.py", "from src.store import load_user\nuser = load_user(3, strict=True)\n"),
];

#[test]
fn one_cause_is_one_issue() {
    let removal = plan_of(&[step(0, "Remove the `load_user` function", "`grep -r load_user src` returns no matches")]);
    let missing = plan(&["Update `src/gone.py`", "Modify `save_user()` in `src/gone.py`"]);
    for (plan, parts) in [
        (removal, ["src/a.py", "src/c.py"]),
        (plan(&["Delete `src/store.py`"]), ["src/a.py", "src/c.py"]),
        (missing, ["V1", "Step 0"]),
    ] {
        let found = found(&CALLERS, &plan);
        assert_eq!(found.len(), 1, "{found:#?}");
        parts.iter().for_each(|part| assert_contains(&found[0], part));
    }
}

#[test]
fn the_callers_that_would_break_come_first() {
    for task in ["Remove the `strict` parameter from `load_user`", "Change the return type of `load_user`"] {
        assert_contains(
            &found(&CALLERS, &plan(&[task])).concat(),
            "the call at `src/b.py:3`, `src/c.py:2` belongs to no step; the call at `src/a.py:2` belongs to no step, though it should still work",
        );
        assert_contains(&found(&CALLERS[..2], &plan(&[task]))[0], "MEDIUM");
    }
}

#[test]
fn a_broken_build_that_the_plan_declares_is_no_high() {
    let noted = |note: &str, later: &str| {
        let text = plan(&["Add a `tenant` parameter to `load_user`", later]);
        found(&CALLERS[..2], &text.replacen("**Tests:**", &format!("{note}\n\n**Tests:**"), 1)).concat()
    };
    for note in [
        "The build will not compile until the next step.",
        "Type errors are expected here.",
        "This temporarily breaks the build.",
    ] {
        assert!(noted(note, "Update `src/a.py`").starts_with("MEDIUM"), "{note}");
        assert!(noted(note, "Create `src/d.py`").starts_with("HIGH"), "{note}");
    }
    assert!(noted("No compile errors are expected.", "Update `src/a.py`").starts_with("HIGH"));
}
