//! These need Landlock, as `--prove` does.
#![cfg(target_os = "linux")]

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;

use super::*;

pub const SOUND: &str =
    "#!/bin/sh\n# Prints how many pages ITEMS items take, at ten a page.\necho $(( ($1 + 9) / 10 ))\n";
pub const FLAWED: &str =
    "#!/bin/sh\n# Prints how many pages ITEMS items take, at ten a page.\necho $(( $1 / 10 + 1 ))\n";
pub const REPRO: &str = "pages=$(./pages 20)\necho \"20 items took $pages pages\"\ntest \"$pages\" = 2";

pub fn seeded() -> Project {
    let project = Project::empty();
    project.write("pages", SOUND);
    std::fs::set_permissions(project.root.join("pages"), PermissionsExt::from_mode(0o755)).unwrap();
    project.commit(&[(
        "CLAUDE.md",
        "---\ntiercel: { adversarial: { block: { correctness: 1 }, proof-timeout: 3s } }\n---\n",
    )]);
    project.git(&["switch", "-qc", "feature"]);
    project.write("pages", FLAWED);
    project
}

pub fn off_by_one(script: &str) -> Value {
    with(claim("high correctness", "pages:3", "A full last page is counted twice."), "repro", script)
}

fn tried(project: &Project, script: &str) -> (i32, Value) {
    let run = Reviewer::finding(&[off_by_one(script)]).review(project, &["--depth", "full", "--prove", "--no-write"]);
    (run.code, run.findings("open").remove(0))
}

#[test]
fn a_real_bug_is_proven_with_its_output() {
    let project = seeded();
    let (code, finding) = tried(&project, REPRO);
    assert_eq!(
        json!([code, finding["proven"], finding["detail"]]),
        json!([1, true, "20 items took 3 pages\n(exit status: 1)"])
    );

    project.commit(&[]).write("pages", SOUND);
    let committed =
        Reviewer::finding(&[off_by_one(REPRO)]).review(&project, &["--depth", "full", "--prove", "--head", "HEAD"]);
    assert_eq!(committed.exits(1).findings("open")[0]["proven"], true);
}

#[test]
fn a_false_claim_is_demoted() {
    let (code, finding) = tried(&seeded(), "test \"$(./pages 15)\" = 2");
    assert_eq!(
        json!([code, finding["proven"], finding["doubt"]]),
        json!([0, false, "its reproduction script passes on the head"])
    );
}

#[test]
fn a_script_that_settles_nothing_leaves_the_finding_as_it_is() {
    for (script, reason) in [("exit 1", "fails on the base as well"), ("sleep 600", "timed out on the head")] {
        let (code, finding) = tried(&seeded(), script);
        assert_eq!(json!([code, finding["proven"]]), json!([1, false]));
        assert_contains(finding["unproven"].as_str().unwrap(), reason);
    }
    let run = Reviewer::finding(&[off_by_one("true")]).review(&seeded(), &["--depth", "full"]).exits(1);
    assert_contains(run.findings("open")[0]["unproven"].as_str().unwrap(), "only with `--prove`");
}

#[test]
fn a_proven_finding_stays_open_until_its_script_passes_whatever_the_reviewer_says() {
    let (project, reviewer) = (seeded(), Reviewer::finding(&[off_by_one(REPRO)]));
    let review = || reviewer.review(&project, &["--depth", "full", "--prove"]);
    review().exits(1);
    reviewer.says(r#"{"findings": [], "fixed": ["F1"]}"#);
    project.write("pages", FLAWED.replace("$1 / 10 + 1", "1 + $1 / 10"));
    assert_eq!(statuses(&review().exits(1)), ["F1 open"]);
    project.write("pages", SOUND.replace("$1 + 9", "9 + $1"));
    assert_eq!(statuses(&review().exits(0)), ["F1 fixed"]);
}

#[test]
fn a_script_reaches_nothing_outside_its_worktree() {
    let project = seeded();
    let (outside, secret, socket) = (project.beside("outside"), project.home.join("secret"), project.beside("socket"));
    std::fs::write(&secret, "private").unwrap();
    let (port, named) = (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(&socket).unwrap());
    let (number, root) = (port.local_addr().unwrap().port(), project.root.display());
    let attempts = [
        ("write here", "echo x > here && echo x > \"$TMPDIR/here\" && chmod 755 here && cat here".to_owned()),
        ("write outside", format!("echo x > {}", outside.display())),
        ("write repository", format!("echo x >> {root}/pages")),
        ("write through link", format!("ln -s {root}/pages link && echo x >> link")),
        ("remove", format!("rm {}", secret.display())),
        ("open up", format!("chmod 666 {}", secret.display())),
        ("read home", format!("cat {}", secret.display())),
        ("read git", format!("cat {root}/.git/config")),
        ("read parent", "grep -a OPENAI /proc/$PPID/environ".into()),
        ("environment", "env | grep -e OPENAI -e TIERCEL".into()),
        ("tcp", format!("bash -c 'exec 3<>/dev/tcp/127.0.0.1/{number}'")),
        ("udp", format!("bash -c 'exec 3<>/dev/udp/127.0.0.1/{number}'")),
        ("unix", format!("perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(\"{}\") or die'", socket.display())),
    ];
    let lines = attempts
        .iter()
        .map(|(name, attempt)| format!("if ({attempt}) >/dev/null 2>&1; then echo 'could {name}'; fi\n"));
    let script = lines.collect::<String>() + "test \"$(./pages 20)\" = 2";

    assert_eq!(tried(&project, &script).1["detail"], "could write here\n(exit status: 1)");
    assert!(!outside.exists() && secret.exists() && project.read("pages") == FLAWED);
    port.set_nonblocking(true).and(named.set_nonblocking(true)).unwrap();
    assert!(port.accept().is_err() && named.accept().is_err());

    // Without the sandbox the same attempts on the test's own sockets get through.
    for (name, attempt) in &attempts[10..] {
        assert!(cleared("sh").args(["-c", attempt]).status().unwrap().success(), "{name}");
    }
}
