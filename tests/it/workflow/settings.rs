//! Settings that are stated once, under `tiercel.github`, and jobs whose inputs differ.

use super::*;
use crate::support::github::Token;

fn configured(settings: &str) -> String {
    format!("---\ntiercel:\n  github: {{ {settings} }}\n---\n")
}

/// The model's address and key, without its name.
fn with_key(step: Step, model: &ModelServer) -> Step {
    let cache = step.workspace.with_file_name("cache");
    step.env(&model.variables()[1..]).env(&[("TIERCEL_CACHE_DIR", cache.to_str().unwrap())])
}

/// Hosts `acme/rules`, which only this token can read if one is named.
fn host_rules(world: &World, token: Option<&'static str>, files: &[(&str, &str)]) -> Project {
    let rules = Project::with(files);
    rules.git(&["tag", "v1"]);
    let folder = rules.git(&["rev-parse", "--absolute-git-dir"]);
    world.github.state().neighbours.push(("acme/rules", folder.into(), token));
    rules
}

#[test]
fn the_bases_model_judges_and_the_change_cannot_take_it_away() {
    let world = World::with(&[(GATE_FILE, JUDGED), ("CLAUDE.md", &configured("model: openai/test"))]);
    let model = ModelServer::replying(|_| verdict(&[("checks#kind-errors", "a", "raise")]));
    let pull = world.open_pr(&[("a", "raise\n"), ("CLAUDE.md", &configured("model: ollama/other"))]);
    assert_eq!(with_key(pull.step(), &model).run().exits(1).result().places(), ["a:1"]);

    let asked = with_key(pull.write_comment("writer", None, "/tiercel review", None), &model).run().exits(1);
    assert_eq!(asked.result().places(), ["a:1"]);
    let named = with_key(pull.push(&[("a", "raise\nmore\n")]).step(), &model).input("model", "openai/absent").run();
    assert_contains(&named.result().outcome("checks#kind-errors"), "The model does not exist");
}

#[test]
fn a_configured_adversarial_review_is_paid_for_once_through_a_label_and_the_queue() {
    for is_input in [false, true] {
        let settings = format!("model: openai/test, adversarial: {}", !is_input);
        let pull = World::with(&[("CLAUDE.md", &configured(&settings))]).open_pr(&[("a", &filler("a", 120))]);
        let reviewer = Reviewer::finding(&[]);
        let job = |step| with_key(step, &reviewer.server).input("adversarial", if is_input { "true" } else { "" });
        job(pull.step()).run().exits(0);
        job(pull.label(&["x"]).on("labeled")).run().exits(0);
        assert_eq!((pull.through_the_queue(job).as_str(), reviewer.asked()), ("success", 1));
    }
}

#[test]
fn more_adversarial_rounds_need_no_checkout() {
    let config =
        "---\ntiercel:\n  adversarial: { max-rounds: 1 }\n  github: { model: openai/test, adversarial: true }\n---\n";
    let pull = World::with(&[("CLAUDE.md", config)]).open_pr(&[("a", &filler("a", 120))]);
    let reviewer = Reviewer::finding(&[claim("high security", "a:3", "The name reaches the query unescaped.")]);
    with_key(pull.step(), &reviewer.server).run().exits(1);
    pull.push(&[("a", &filler("b", 120))]);
    with_key(pull.step(), &reviewer.finds(&[]).server).run();
    assert_eq!(reviewer.asked(), 1);
    with_key(pull.write_comment("writer", None, "/tiercel continue", None), &reviewer.server).run().exits(0);
    assert_eq!((pull.gate().as_str(), reviewer.asked()), ("success", 2));
}

#[test]
fn an_organisations_rules_are_fetched_by_every_job_and_outrank_the_repositorys_settings() {
    let config = "---\ntiercel:\n  exclude: ['vendor/**']\n  github: { rules: acme/rules/team@v1 }\n---\n";
    let world = World::with(&[("CLAUDE.md", config)]);
    let listed = command("listed", "", "grep -q vendor/a \"$TIERCEL_CHANGE\" && test -f \"$TIERCEL_RULES/a.gate.md\"");
    let _rules = host_rules(&world, None, &[("team/a.gate.md", &[NO_TODO, &listed].concat())]);
    let pull = world.open_pr(&[("vendor/a", "TODO\n"), ("CLAUDE.md", "")]);
    assert_eq!(pull.review().exits(1).result().places(), ["vendor/a:1"]);
    let asked = pull.write_comment("writer", None, "/tiercel review", None).run().exits(1);
    assert_eq!(asked.result().places(), ["vendor/a:1"]);

    let fork = world.open_pr_by("outsider", &[("vendor/a", "fine\n")]);
    fork.after("pull_request").input("publish", fork.review().exits(0).result_file()).run().exits(0);
    assert_eq!((pull.gate(), fork.gate()), ("failure".into(), "success".into()));
}

#[test]
fn rules_that_cannot_be_fetched_shut_the_gate_and_cannot_be_merged() {
    let world = World::with(&[("CLAUDE.md", &configured("rules: [acme/rules@v1]"))]);
    let leak = command("leak", "", "! env | grep -c rules-secret");
    let _rules = host_rules(&world, Some("rules-secret"), &[("a.gate.md", &leak)]);
    let pull = world.open_pr(&[("a", "a\n")]);
    pull.review().run.refuses(&["the rules in `acme/rules@v1` cannot be fetched", "TIERCEL_RULES_TOKEN"]);
    assert_eq!(pull.gate(), "error");
    let review = || pull.step().env(&[("TIERCEL_RULES_TOKEN", "rules-secret")]).run();
    let result = review().exits(0).result_file();
    let publish = || pull.step().input("publish", &result);
    publish().run().run.refuses(&["rules cannot be fetched", "TIERCEL_RULES_TOKEN"]);
    assert_eq!(pull.gate(), "error");
    publish().env(&[("TIERCEL_RULES_TOKEN", "rules-secret")]).run().exits(0);

    let forged = std::fs::read_to_string(&result).unwrap().replace("\"acme/rules\"", "\"acme/..\"");
    std::fs::write(&result, forged).unwrap();
    let temporary = world.clone.beside("temporary");
    std::fs::create_dir(&temporary).unwrap();
    publish().env(&[("TMPDIR", temporary.to_str().unwrap())]).run().exits(2);
    assert!(!temporary.join(".git").exists());

    pull.push(&[("CLAUDE.md", &configured("rules: [acme/rules@v2]"))]);
    review().run.refuses(&["the rules in `acme/rules@v2` cannot be fetched"]);
}

#[test]
fn a_wrong_setting_names_its_line_and_a_local_review_reads_none() {
    let wrong = [
        ("model: gpt", "`gpt` names no model"),
        ("rules: .org-rules", "OWNER/NAME@REF"),
        ("rules: a/b/../..@v1", "OWNER/NAME@REF"),
        ("rules: a/b@--upload-pack", "OWNER/NAME@REF"),
        ("commit-findings: nowhere", "`branch`"),
        ("fail-on: gate", "goes under `tiercel`"),
    ];
    let project = Project::with(&[("a", "a\n")]);
    for (setting, message) in wrong {
        project.write("CLAUDE.md", configured(setting));
        project.tiercel(&["review"]).refuses(&["CLAUDE.md:3", message]);
    }
    project.write("CLAUDE.md", "---\ntiercel: { model: openai/test }\n---\n");
    project.tiercel(&["review"]).refuses(&["goes under `tiercel.github`"]);
    project.write("CLAUDE.md", configured("model: openai/test, adversarial: true, rules: a/b@v1"));
    project.tiercel(&["review"]).exits(0);
}

#[test]
fn the_adversarial_review_cannot_be_turned_on_without_a_model() {
    let pull = World::with(&[]).open_pr(&[("CLAUDE.md", &configured("adversarial: true"))]);
    pull.review().run.refuses(&["has no model"]);
    pull.push(&[("CLAUDE.md", &configured("adversarial: true, model: openai/test"))]).review().exits(0);
}

#[test]
fn a_job_that_finishes_or_publishes_a_review_names_the_input_that_differs() {
    let world = World::with(&[(GATE_FILE, NO_TODO), ("CLAUDE.md", "---\nchecks: { tier: gate }\n---\n")]);
    let (own, fork) = (world.open_pr(&[("a", "a\n")]), world.open_pr_by("outsider", &[("b", "b\n")]));
    for (input, value) in [("fail-on", "quality"), ("adversarial", "true")] {
        let result = fork.step().input(input, value).run().result_file();
        fork.after("pull_request").input("publish", result).run().exits(2);
        assert_contains(&fork.gate_text(), &format!("own run has the input `{input}`"));
    }
    let result = own.step().input("publish", "false").run().result_file();
    for (input, value) in [("fail-on", "quality"), ("tier", "all"), ("adversarial", "true"), ("rules", "org")] {
        own.step().input("publish", &result).input(input, value).run().exits(2);
        assert_contains(&own.gate_text(), &format!("publishes has the input `{input}`"));
    }
    own.step().input("publish", &result).input("fail-on", "qualty").run().exits(2);
    assert_contains(&own.gate_text(), "error: the `fail-on` input cannot be `qualty`");
    own.step().input("publish", &result).input("fail-on", "gate").input("tier", "gate").run().exits(0);
}

#[test]
fn a_forks_publishing_job_that_can_write_needs_no_checkout() {
    let rules = [NO_TODO, &command("tests", "", "! grep -Hn BAD \"$@\"")].concat();
    let pull = World::with(&[(GATE_FILE, &rules)]).open_pr_by("outsider", &[("a", "TODO\nBAD\n")]);
    let job = pull.world.step("pull_request", pull.payload("opened"), None).token(Token::default());
    job.input("publish", pull.review().result_file()).run().exits(1);
    assert_eq!(pull.threads().iter().map(|thread| thread.lines.0).collect::<Vec<_>>(), [1, 2]);
}

/// The result files of the groups `api` and `web`, as one `publish` input.
fn results_of_groups(pull: &Pull, prepare: impl Fn(&str, Step) -> Step) -> String {
    let file = |group| prepare(group, pull.step().input("group", group)).run().result_file().display().to_string();
    ["api", "web"].map(file).join(" ")
}

fn grouped() -> World {
    let check = |group: &str| command(group, &format!("group: {group}\npaths: {group}/**"), "true");
    World::with(&[(GATE_FILE, &[check("api"), check("web")].concat())])
}

#[test]
fn one_group_runs_the_adversarial_review_whichever_have_work() {
    let world = grouped();
    for paths in [&["api/a", "web/a"][..], &["web/a"], &["other"]] {
        let text = filler("a", 120);
        let pull = world.open_pr(&paths.iter().map(|path| (*path, &*text)).collect::<Vec<_>>());
        let reviewer = Reviewer::finding(&[claim("high correctness", &format!("{}:3", paths[0]), "It is off by one.")]);
        let ask =
            |_: &str, step| with_key(step, &reviewer.server).input("model", "openai/test").input("adversarial", "true");
        let published = pull.step().input("publish", results_of_groups(&pull, ask)).run().exits(0);
        assert_eq!((reviewer.asked(), published.result().places().len()), (1, 1), "{paths:?}");
    }
}

#[test]
fn a_workflow_may_ask_one_group_alone_for_the_adversarial_review() {
    let workflow = "on: pull_request\njobs:\n  review:\n    steps:\n      - uses: a/tiercel@v1\n        with:\n          \
        group: ${{ matrix.group }}\n          adversarial: ${{ matrix.group == 'web' }}\n";
    let world = grouped();
    world.push_to_main(&[(".github/workflows/review.yml", workflow)]);
    let pull = world.open_pr(&[("api/a", &filler("a", 120)), ("web/a", "a\n")]);
    for (asked, reviews) in [(&["web"][..], 1), (&["api", "web"], 2)] {
        let reviewer = Reviewer::finding(&[]);
        let ask = |group: &str, step: Step| {
            let wording = if group == "api" { "It is off by one." } else { "The last item is skipped." };
            let step = with_key(step, &reviewer.finds(&[claim("high correctness", "api/a:3", wording)]).server);
            step.workflow("review.yml")
                .input("model", "openai/test")
                .input("adversarial", asked.contains(&group).to_string())
        };
        let published =
            pull.step().input("publish", results_of_groups(&pull, ask)).input("commit-findings", "off").run();
        assert_eq!((published.exits(0).outputs["findings"].as_str(), reviewer.asked()), ("1", reviews));
        pull.push(&[("api/a", &filler("a", 121))]);
    }
}

#[test]
fn groups_and_shards_that_were_given_different_settings_say_which() {
    let pull = grouped().open_pr(&[("api/a", &filler("a", 120)), ("web/a", "a\n")]);
    let only_web =
        |input, value| move |group: &str, step: Step| if group == "web" { step.input(input, value) } else { step };
    let publish = |files: String| pull.step().input("publish", files).run().run;
    publish(results_of_groups(&pull, only_web("tier", "gate"))).refuses(&["they differ in `tier`"]);
    publish(results_of_groups(&pull, only_web("adversarial", "true"))).refuses(&["left to the job of `api`"]);
    let shards = [("1/2", "false"), ("2/2", "true")].map(|(shard, adversarial)| {
        pull.step().input("shard", shard).input("adversarial", adversarial).run().result_file().display().to_string()
    });
    publish(shards.join(" ")).refuses(&["left to the job of `1/2`"]);
    assert_eq!(pull.gate(), "error");
}

#[test]
fn a_job_that_stands_in_for_the_review_workflow_may_not_have_less_than_its_file() {
    let workflow = |name: &str, event: &str, input: &str| {
        format!(
            "name: {name}\non: {event}\njobs:\n  a:\n    steps:\n      - uses: a/Tiercel@v1\n        with: {{ {input} }}\n"
        )
    };
    let world = World::with(&[
        (".github/workflows/review.yml", &workflow("Tiercel", "pull_request", "rules: org")),
        (".github/workflows/push.yml", &workflow("On push", "push", "fail-on: polish")),
    ]);
    world.clone.write("../org/a.gate.md", NO_TODO);
    let with_rules = |step: Step| step.input("rules", world.clone.beside("org"));
    let (own, fork) = (world.open_pr(&[("a", "fine\n")]), world.open_pr_by("outsider", &[("b", "TODO\n")]));
    let ask = || own.write_comment("writer", None, "/tiercel review", None);
    let refusal = "error: review.yml has the input `rules`, and this job has less";
    ask().run();
    assert_eq!(own.gate_text(), refusal);
    with_rules(own.step()).run().exits(0);
    ask().run().exits(0);

    // The fork has taken the input out of its own copy of the workflow.
    let result = fork.review().exits(0).result_file();
    fork.after("pull_request").input("publish", &result).run();
    assert_eq!(fork.gate_text(), refusal);
    with_rules(fork.after("pull_request")).input("publish", &result).run().exits(1);
}

#[test]
fn nothing_passes_under_an_organisations_rules_that_have_moved_on() {
    let world = World::with(&[("CLAUDE.md", &configured("rules: acme/rules@v1"))]);
    let rules = host_rules(&world, None, &[("a.gate.md", NO_TODO)]);
    let (blocked, clean) = (world.open_pr(&[("a", "TODO\nUGLY\n")]), world.open_pr(&[("b", "UGLY\n")]));
    blocked.review().exits(1);
    let result = clean.step().input("publish", "false").run().exits(0).result_file();
    rules.commit(&[("b.gate.md", &pattern("no-ugly", "", "regex", "UGLY"))]).git(&["tag", "-f", "v1"]);

    blocked.write_comment("writer", None, &justify("F1"), None).run().exits(1);
    assert_eq!(blocked.gate_text(), "failure: Blocked by 1 finding, 1 waived");
    clean.step().input("publish", result).run().run.refuses(&["a change to the organisation's rules"]);
}
