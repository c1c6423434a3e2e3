//! A justification of a model's finding holds for its claim, however much of the code is quoted.

use super::*;

const SOURCE: &str = "def find(name):\n    start()\n    run('SELECT ' + name)\n    stop()\n    return rows\n";
const LINE: &str = "run('SELECT ' + name)";
const CLAIM: &str = "The name is joined into the query text.";

fn review(project: &Project, claims: &[(&str, &str)], arguments: &[&str]) -> Run {
    let finding = |(quote, message): &(&str, &str)| json!({ "path": "db.py", "quote": quote, "message": message });
    let model = ModelServer::finding(claims.iter().map(finding).collect());
    project.review_with(&model.variables(), arguments)
}

#[test]
fn it_holds_for_the_same_claim_in_any_quote_and_for_no_other() {
    let project = project(JUDGED, &[]);
    review(project.write("db.py", SOURCE), &[(LINE, CLAIM)], &[]).exits(1);
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);

    let other = "A failure here is never reported to anyone.";
    let cases: [(&[(&str, &str)], i32); 6] = [
        (&[("'SELECT '", "The query text has the name joined in.")], 0),
        (&[(&format!("{LINE}\n    stop()"), CLAIM)], 0),
        (&[(SOURCE, CLAIM)], 0),
        (&[(LINE, other)], 1),
        (&[(LINE, CLAIM), (LINE, other)], 1),
        (&[(SOURCE, other)], 1),
    ];
    for (claims, code) in cases {
        assert_eq!(review(&project, claims, &["--no-write"]).code, code, "{claims:?}");
    }
    let grown = SOURCE.replace("return rows", "run('DROP ' + name)");
    review(project.write("db.py", &grown), &[(&grown, CLAIM)], &[]).exits(1);
}

#[test]
fn it_holds_in_other_words_and_for_no_second_copy_of_its_quote() {
    let first = "def f():\n    try:\n        load()\n    except OSError:\n        pass\n";
    let (quote, said) = ("except OSError:", "The OSError is swallowed.");
    let project = project(JUDGED, &[]);
    review(project.write("db.py", first), &[(quote, said)], &[]).exits(1);
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
    for claim in [(quote, "This handler silently discards the exception; log it or re-raise."), ("pass", said)] {
        review(&project, &[claim], &["--no-write"]).exits(0);
    }

    project.write("db.py", format!("{first}\n{}", first.replace("load", "save")));
    let at = |line: u32, message: &str| json!({ "path": "db.py", "line": line, "quote": quote, "message": message });
    for claims in [json!([at(4, said), at(6, "It swallows that of save.")]), json!([at(0, said), at(0, said)])] {
        let run = project.review_with(&ModelServer::finding(claims).variables(), &["--no-write"]);
        assert_eq!(run.places(), ["db.py:10"]);
    }
}
