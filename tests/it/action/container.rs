use serde_json::json;

use super::*;

fn option(stage: &Stage, name: &str) -> String {
    stage.engine("arguments").into_iter().skip_while(|argument| argument != name).nth(1).unwrap()
}

#[test]
fn by_default_the_released_image_runs_as_the_runners_user_with_only_what_it_needs_mounted() {
    let mut stage = Stage::released(NO_TODO);
    stage.install("id", r#"case $1 in -u) echo 1001 ;; -g) echo 118 ;; esac"#);
    let finished = stage.run(&[]).exits(1);
    assert_eq!((stage.pull.gate(), &*finished.outputs["blocking"]), ("failure".into(), "1"));
    assert_eq!(finished.result().places(), ["a:1"]);
    assert_eq!(stage.engine("calls"), ["version", "image", "load", "info", "run"]);

    let (workspace, runner) = (&finished.workspace, &stage.runner);
    let options = ["--user", "--network", "--pull", "--workdir"].map(|name| option(&stage, name));
    assert_eq!(options, ["1001:118", "host", "never", workspace.to_str().unwrap()]);
    let same = |path: PathBuf, mode: &str| format!("{0}:{0}:{mode}", path.display());
    let expected = [
        format!("{}:/github/workspace:rw", workspace.display()),
        same(workspace.clone(), "rw"),
        same(runner.temp.join("tiercel/home"), "rw"),
        same(runner.temp.join("tiercel/cache"), "rw"),
        same(runner.file("review", "output"), "rw"),
        same(runner.file("review", "summary"), "rw"),
        same(runner.temp.clone(), "ro"),
        same(workspace.with_file_name("event.json"), "ro"),
    ];
    assert_eq!(stage.engine("volumes"), expected);
    assert_lacks(&stage.engine("arguments").join(" "), "job-token");
}

#[test]
fn the_steps_variables_go_in_and_the_hosts_own_stay_out() {
    let mut stage = Stage::released(&command("show", "", "env > environment"));
    let authority = stage.beside("authority.pem");
    fs::write(&authority, "").unwrap();
    let authority = authority.to_str().unwrap();
    let variables =
        [("TEAM", "it's ours"), ("TMPDIR", "/tmp"), ("XDG_RUNTIME_DIR", "/run/x"), ("GIT_SSL_CAINFO", authority)];
    let workspace = stage.run_with(&variables, &[]).exits(0).workspace;
    let environment = fs::read_to_string(workspace.join("environment")).unwrap();
    assert_contains(&environment, "TEAM=it's ours\n");
    assert_contains(&environment, &format!("HOME={}/tiercel/home\n", stage.runner.temp.display()));
    ["TMPDIR", "XDG_", "job-token", "TIERCEL_IMAGE"].iter().for_each(|part| assert_lacks(&environment, part));
    assert!(stage.engine("volumes").contains(&format!("{authority}:{authority}:ro")));
}

#[test]
fn a_rootless_engine_keeps_its_root_and_a_jobs_services_are_reached_by_name() {
    let mut stage = Stage::released(NO_TODO);
    stage.install("id", "echo 1001");
    stage.runner.job = json!({ "container": { "network": "github_network_1" } });
    stage.run_with(&[("ENGINE", "rootless")], &[]).exits(1);
    assert_eq!(["--user", "--network"].map(|name| option(&stage, name)), ["0:0", "github_network_1"]);
}

#[test]
fn a_program_that_only_the_runner_has_is_an_error_that_names_the_native_runtime() {
    let mut stage = Stage::released(&format!("{}{JUDGED}", command("lint", "", "team-linter")));
    stage.install("team-linter", "true");
    let result = stage.run(&[("model", "codex")]).exits(2).result();
    assert_eq!(stage.pull.gate(), "error");
    for (check, program) in [("checks#lint", "team-linter"), ("checks#kind-errors", "codex")] {
        ["error: ", program, "set `runtime: native`"]
            .iter()
            .for_each(|part| assert_contains(&result.outcome(check), part));
    }
}

#[test]
fn a_job_that_cannot_start_containers_runs_the_binary_and_says_so() {
    let mut stage = Stage::released(NO_TODO);
    assert_contains(&stage.run_with(&[("ENGINE", "down")], &[]).exits(1).run.stdout, "so Tiercel runs natively");
    stage.runner.job = json!({ "container": { "id": "c0ffee" } });
    assert_contains(&stage.run(&[]).exits(1).run.stdout, "so Tiercel runs natively");
    assert_eq!((stage.pull.gate(), stage.engine("calls")), ("failure".into(), vec![]));
}

#[test]
fn a_container_that_does_not_start_shuts_the_gate() {
    let mut stage = Stage::released(NO_TODO);
    let finished = stage.run_with(&[("ENGINE", "full")], &[("fail-job", "false")]).exits(125);
    assert_eq!((stage.pull.gate(), &*finished.outputs["verdict"]), ("error".into(), "error"));
}

#[test]
fn with_no_release_the_image_is_built_once_and_the_log_says_so() {
    let mut stage = Stage::unreleased(NO_TODO);
    let log = stage.run(&[]).exits(1).run.stdout;
    assert_contains(&log, &format!("hosts/tiercel has no public release {TAG}, so Tiercel is built from source"));
    stage.run(&[]).exits(1);
    assert_eq!(stage.engine("calls").iter().filter(|call| *call == "build").count(), 1);
}
