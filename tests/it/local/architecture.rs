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
}
