//! The source against the table in ARCHITECTURE.md.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

#[test]
fn no_import_points_backwards_along_the_pipeline() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (page, word) = (std::fs::read_to_string(root.join("ARCHITECTURE.md")).unwrap(), Regex::new(r"\w+").unwrap());
    let table =
        page.lines().skip_while(|line| !line.starts_with("| Under `src/`")).skip(2).take_while(|line| !line.is_empty());
    let mut rows = BTreeMap::new();
    for (row, line) in table.enumerate() {
        let names = line.split('|').nth(1).unwrap().split(',');
        rows.extend(names.map(|name| (word.find(name).unwrap().as_str(), row)));
    }

    let import = Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*)\};)").unwrap();
    let (mut pending, mut imports) = (vec![root.join("src")], BTreeSet::new());
    while let Some(path) = pending.pop() {
        pending.extend(std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let module = word.find(path.strip_prefix(root.join("src")).unwrap().to_str().unwrap());
        let Some(module) = module.filter(|module| !["lib", "main"].contains(&module.as_str())) else { continue };
        let (from, _) = rows.get_key_value(module.as_str()).expect("ARCHITECTURE.md has a row for every module");
        for found in import.captures_iter(&std::fs::read_to_string(&path).unwrap_or_default()) {
            let named = word.find_iter(found.get(1).or(found.get(2)).unwrap().as_str());
            imports.extend(named.filter_map(|name| Some((*from, *rows.get_key_value(name.as_str())?.0))));
        }
    }
    assert!(imports.contains(&("app", "evaluate")));
    let is_backwards =
        |(from, to): &&(&str, &str)| from != to && (rows[to] < rows[from] || imports.contains(&(to, from)));
    assert_eq!(imports.iter().filter(is_backwards).collect::<Vec<_>>(), [&("", ""); 0]);

    let sources = ["evaluate", "adversarial", "plan"];
    let reaches_a_source = |(from, to): &&(&str, &str)| {
        from != to && sources.contains(to) && (sources.contains(from) || *from == "ledger")
    };
    assert_eq!(imports.iter().filter(reaches_a_source).collect::<Vec<_>>(), [&("", ""); 0]);
}

#[test]
fn every_path_on_the_page_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("ARCHITECTURE.md")).unwrap();
    let path = Regex::new(r"`([a-z_./0-9]+(?:/|\.(?:rs|md|sh|yml)))`").unwrap();
    let paths: Vec<_> = path.captures_iter(&page).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(paths.contains(&"app/review.rs"));
    let is_missing = |path: &&str| !root.join(path).exists() && !root.join("src").join(path).exists();
    assert_eq!(paths.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}
