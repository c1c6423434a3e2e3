//! Renames across the edge of what a check sees.

use super::*;

#[test]
fn a_file_that_is_renamed_out_of_sight_is_deleted() {
    let rules = [
        "## kept\npaths: migrations/**\nfiles: deleted\n".into(),
        pattern("lines", "paths: migrations/**\non: removed", "regex", "DROP"),
        pattern("names", "paths: migrations/**\nfiles: deleted\non: paths", "regex", "^migrations/"),
    ];
    let project = Project::with(&[
        (GATE_FILE, &rules.concat()),
        ("CLAUDE.md", &config("{ exclude: [archive/**] }").1),
        ("migrations/1.sql", "DROP one\n"),
        ("migrations/2.sql", "DROP two\n"),
        ("archive/3.sql", &token(1)),
    ]);
    let organisation = "## moved\nfiles: renamed\n".to_owned() + &command("told", "", "cp \"$TIERCEL_CHANGE\" ../told");
    project.write("../organisation/a.gate.md", organisation);
    rename(&project, "migrations/1.sql", "archive/1.sql");
    rename(&project, "migrations/2.sql", "attic/2.sql");
    rename(&project, "archive/3.sql", "src/3.sql");

    let run = project.commit(&[]).review(&["--rules", "../organisation"]).exits(1);
    assert_eq!(places_of(&run, "checks#kept"), ["attic/2.sql:0", "migrations/1.sql:0"]);
    assert_eq!(places_of(&run, "checks#lines"), ["migrations/1.sql:0", "migrations/2.sql:0"]);
    assert_eq!(places_of(&run, "checks#names"), ["migrations/1.sql:0", "migrations/2.sql:0"]);
    assert_eq!(places_of(&run, TOKENS), ["src/3.sql:1"]);
    assert_eq!(places_of(&run, "checks#moved"), ["archive/1.sql:0", "attic/2.sql:0", "src/3.sql:0"]);
    assert_contains(&project.read("../told"), r#""path":"archive/1.sql","status":"renamed""#);

    let in_shard = |shard| places_of(&project.review(&["--shard", shard]), "checks#lines").len();
    assert_eq!(in_shard("1/2") + in_shard("2/2"), 2);
}

#[test]
fn a_file_that_is_renamed_out_of_the_generated_ones_is_judged() {
    let project = Project::with(&[
        (GATE_FILE, JUDGED),
        (".gitattributes", "gen/** linguist-generated\n"),
        ("gen/out", "never judged\n"),
        ("gen/stays", "still generated\n"),
        ("src/old", "judged before\n"),
    ]);
    for (old, new) in [("gen/out", "src/out"), ("gen/stays", "gen/stayed"), ("src/old", "src/new")] {
        rename(&project, old, new);
    }
    let model = ModelServer::replying(|_| verdict(&[]));
    project.review_with(&model.variables(), &[]).exits(0);
    assert_eq!(model.prompts().len(), 1);
    assert_contains(&model.prompts()[0], "+ never judged");
}

#[test]
fn a_large_file_is_an_error_only_where_it_has_new_lines_and_both_ways_out_work() {
    let rules = [JUDGED, "## small\nmax-lines: 9\n", &pattern("in-src", "paths: src/**", "regex", "TODO")].concat();
    let (path, limit) = config("{ limits: { source-file: 10 KB } }");
    let [one, two] = ["one", "two"].map(|label| filler(label, 2000));
    let project = Project::with(&[(GATE_FILE, &rules), (path, &limit), ("data/one", &one), ("data/two", &two)]);
    rename(&project, "data/one", "data/renamed");
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(project.root.join("data/two"), executable).unwrap();
    let reviewer = Reviewer::finding(&[]);
    reviewer.review(&project, &["--depth", "full"]).exits(0);
    project.commit(&[]).review(&["--head", "HEAD"]).exits(0);

    rename(&project, "data/renamed", "src/one");
    let review = || project.review(&["--check", "in-src"]);
    assert_contains(&review().exits(2).outcome("checks#in-src"), "error: `src/one` is larger than 10 KB; raise");
    project.write(path, config("{ limits: { source-file: 1 MB } }").1);
    assert_eq!(review().exits(0).outcome("checks#in-src"), "pass");
    project.write(path, config("{ limits: { source-file: 10 KB }, exclude: [src/one] }").1);
    review().exits(0);
}

#[test]
fn a_command_is_not_handed_a_file_that_is_renamed_out_of_its_paths() {
    let rule = command("lint", "paths: *.py", "echo \"$@\" > ../handed");
    let project = Project::with(&[(GATE_FILE, &rule), ("a.py", "one\n")]);
    rename(&project, "a.py", "a.txt");
    assert_contains(&project.review(&[]).exits(0).outcome("checks#lint"), "skipped");
    project.write("b.py", "two\n").review(&[]).exits(0);
    assert_eq!(project.read("../handed"), "b.py\n");
}
