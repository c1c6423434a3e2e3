//! Tiercel, ast-grep and semgrep, with the same 30 rules on the Python standard library.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Repository, TIERCEL};

/// Usual lint and security rules, in the syntax that all three share once `$$$` is `...`.
const RULES: [&str; 30] = [
    "print($$$)",
    "eval($$$)",
    "exec($$$)",
    "input($$$)",
    "breakpoint()",
    "globals()",
    "__import__($$$)",
    "exit($$$)",
    "os.system($$$)",
    "os.popen($$$)",
    "os.chmod($$$)",
    "pickle.loads($$$)",
    "pickle.load($$$)",
    "marshal.loads($$$)",
    "yaml.load($$$)",
    "hashlib.md5($$$)",
    "hashlib.sha1($$$)",
    "tempfile.mktemp($$$)",
    "random.random()",
    "time.sleep($$$)",
    "pdb.set_trace()",
    "shutil.rmtree($$$)",
    "subprocess.call($$$)",
    "ssl.wrap_socket($$$)",
    "requests.get($$$)",
    "logging.warn($$$)",
    "datetime.utcnow()",
    "$A.has_key($B)",
    "$A.assertEquals($$$)",
    "sys.path.append($A)",
];

type Places = BTreeSet<(String, String, u64)>;

/// The first files by name that are UTF-8, with Unix line endings.
fn sources(count: usize) -> Vec<(String, String)> {
    let root = std::env::var("PYTHON_SOURCE").unwrap();
    let (mut pending, mut paths) = (vec![Path::new(&root).to_owned()], Vec::new());
    while let Some(folder) = pending.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                pending.push(path)
            } else {
                paths.extend(path.to_str().filter(|path| path.ends_with(".py")).map(str::to_owned))
            }
        }
    }
    // Installed packages only make up the number.
    paths.sort_by_key(|path| (path.contains("site-packages"), path.clone()));
    let read = |path: &String| Some((format!("src{}", &path[root.len()..]), std::fs::read_to_string(path).ok()?));
    paths
        .iter()
        .filter_map(read)
        .filter(|(_, text)| !text.contains(['\r', '\0', '\u{feff}']) && text.lines().count() > 9)
        .take(count)
        .collect()
}

fn rule_files() -> [(String, String); 5] {
    let each = |write: fn(usize, &str) -> String| {
        RULES.iter().enumerate().map(|(index, rule)| write(index, rule)).collect::<Vec<_>>()
    };
    let semgrep = each(|index, rule| {
        json!({ "id": format!("r{index}"), "languages": ["python"], "severity": "ERROR", "message": "m", "pattern": rule.replace("$$$", "...") }).to_string()
    });
    [
        (
            ".claude/checks/a.gate.md",
            each(|index, rule| format!("## r{index}\n### Pattern\n```ast-grep python\n{rule}\n```\n")).concat(),
        ),
        (
            "rules/a.yml",
            each(|index, rule| {
                json!({ "id": format!("r{index}"), "language": "python", "rule": { "pattern": rule } }).to_string()
            })
            .join("\n---\n"),
        ),
        ("semgrep.json", format!("{{\"rules\": [{}]}}", semgrep.join(","))),
        ("sgconfig.yml", "ruleDirs: [rules]\n".into()),
        ("CLAUDE.md", "---\nchecks:\n  starter: { disable: true }\n---\n".into()),
    ]
    .map(|(path, text)| (path.into(), text))
}

/// Three lines go in above the function nearest to the middle, or at the end. Also returns the first one's number.
fn edited(text: &str, seed: usize) -> (String, u64) {
    let places = text.match_indices("\n\ndef ").chain(text.match_indices("\n\nclass ")).map(|(offset, _)| offset + 1);
    let offset = places.min_by_key(|offset| offset.abs_diff(text.len() / 2)).unwrap_or(text.len());
    // One file in five gains a violation.
    let call = if seed.is_multiple_of(5) {
        RULES[seed / 5 % 30].replace("$$$", "added").replace('$', "")
    } else {
        "record(added)".into()
    };
    let above = format!("{}\n", text[..offset].trim_end_matches('\n'));
    (
        format!("{above}added = {seed}\nresult_{seed} = {call}\ndel added\n{}", &text[offset..]),
        above.lines().count() as u64 + 1,
    )
}

/// `keys` point at a finding's rule, path and line; `first` is the number of the first line.
fn places(findings: &Value, keys: [&str; 3], first: u64) -> Places {
    let place = |finding: &Value| {
        let [rule, path, line] = keys.map(|key| finding.pointer(key).unwrap().clone());
        (
            rule.as_str().unwrap().replace("checks#", ""),
            path.as_str().unwrap().into(),
            line.as_u64().unwrap() + 1 - first,
        )
    };
    findings.as_array().unwrap().iter().map(place).collect()
}

pub fn run() {
    let (files, repository) = (sources(2000), Repository::empty());
    repository.commit(files.iter().cloned().chain(rule_files()));
    repository.git(&["switch", "-qc", "feature"]);
    let changed: Vec<_> = files
        .iter()
        .step_by(files.len() / 200)
        .take(200)
        .enumerate()
        .map(|(seed, (path, text))| (path, edited(text, seed)))
        .collect();
    repository.commit(changed.iter().map(|(path, (text, _))| ((*path).clone(), text.clone())));
    let names: Vec<_> = changed.iter().map(|(path, _)| path.as_str()).collect();
    let on_added_lines = |mut found: Places| {
        found.retain(|(_, path, line)| {
            changed.iter().any(|(name, (_, first))| *name == path && (*first..first + 3).contains(line))
        });
        found
    };
    let tiercel = |runs, what: &[&str]| {
        let timed = repository.measure(runs, TIERCEL, &[&["review", "--no-write", "--format", "json"], what].concat());
        (timed.seconds, places(&timed.json()["findings"], ["/check", "/path", "/line"], 1))
    };
    let ast_grep = |runs, paths: &[&str]| {
        let timed = repository.measure(runs, "ast-grep", &[&["scan", "--json=compact"], paths].concat());
        (timed.seconds, places(&timed.json(), ["/ruleId", "/file", "/range/start/line"], 0))
    };

    let (ours, theirs) = (tiercel(11, &["--head", "HEAD"]), ast_grep(11, &names));
    let flags = ["scan", "--config=semgrep.json", "--metrics=off", "--disable-version-check", "--json", "--quiet"];
    let semgrep = repository.measure(3, "semgrep", &[&flags[..], &names].concat());
    assert_eq!(ours.1, on_added_lines(theirs.1));
    assert_eq!(ours.1, on_added_lines(places(&semgrep.json()["results"], ["/check_id", "/path", "/start/line"], 1)));
    println!(
        "200-file diff, {} findings: {:.3} s; ast-grep {:.3} s ({:.1}x); semgrep {:.2} s ({:.0}x)",
        ours.1.len(),
        ours.0,
        theirs.0,
        theirs.0 / ours.0,
        semgrep.seconds,
        semgrep.seconds / ours.0
    );

    let (all, scanned) = (tiercel(3, &["--all"]), ast_grep(3, &["src"]));
    assert_eq!(all.1, scanned.1);
    println!(
        "--all on {} files, {} findings: {:.2} s; ast-grep {:.2} s ({:.1}x)",
        files.len(),
        all.1.len(),
        all.0,
        scanned.0,
        scanned.0 / all.0
    );
    let groups = [
        ("A change to 200 files", vec![("Tiercel", ours.0), ("ast-grep", theirs.0), ("semgrep", semgrep.seconds)]),
        ("All 2,000 files", vec![("Tiercel", all.0), ("ast-grep", scanned.0)]),
    ];
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/performance.svg"), crate::chart::svg(&groups)).unwrap();
}
