//! A release's real files, under this machine's real Docker. The release workflow runs this before it publishes.

use std::os::unix::fs::MetadataExt;

use super::*;

#[test]
#[ignore = "needs Docker, and a release's files in RELEASE_FILES"]
fn the_released_files_review_in_both_runtimes_and_leave_the_workspace_the_runners() {
    for runtime in ["container", "native"] {
        let mut stage =
            Stage::unreleased(&format!("{NO_TODO}{}", command("write", "", "echo $TIERCEL_CONTAINER > made")));
        fs::remove_file(stage.beside("bin/docker")).unwrap();
        stage.release = std::env::var_os("RELEASE_FILES").unwrap().into();
        stage.publish();

        let finished = stage.run(&[("runtime", runtime)]).exits(1);
        assert_lacks(&finished.run.stdout, "::notice");
        assert_eq!((stage.pull.gate(), stage.pull.threads().len()), ("failure".into(), 1));
        assert_eq!(finished.result().places(), ["a:1"]);
        assert_contains(&finished.summary, "checks#no-todo");
        let made = fs::read_to_string(finished.workspace.join("made")).unwrap();
        assert_eq!(made == "1\n", runtime == "container");

        let runner = finished.workspace.metadata().unwrap().uid().to_string();
        let strangers =
            Run::of(cleared("find").args([&finished.workspace, &stage.runner.temp]).args(["!", "-uid", &runner]));
        assert_eq!(strangers.exits(0).stdout, "");
    }
}
