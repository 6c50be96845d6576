//! The invariants of ARCHITECTURE.md that the compiler does not hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn files_below(folder: &str) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = ignore::WalkBuilder::new(root.join(folder)).standard_filters(false).build();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

/// The path below `src/` of each source file, and its text without its tests.
fn sources() -> Vec<(String, String)> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = files_below("src").into_iter().filter(|path| !path.ends_with("tests.rs"));
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (path.strip_prefix(&source).unwrap().to_str().unwrap().replace('\\', "/"), product)
    };
    files.map(read).collect()
}

/// Sorted, with spaces between them.
fn sources_with(pattern: &str) -> String {
    let pattern = Regex::new(pattern).unwrap();
    let found = sources().into_iter().filter(|(_, text)| pattern.is_match(text));
    Vec::from_iter(BTreeSet::from_iter(found.map(|(path, _)| path))).join(" ")
}

/// The other top-level modules that each one's product code names.
fn dependencies() -> BTreeMap<String, BTreeSet<String>> {
    let used = Regex::new(r"\bcrate::(\w+|\{[^;]*)").unwrap();
    let word = Regex::new(r"(?:^|[{,]\s*)([a-z_]+)").unwrap();
    let mut modules = BTreeMap::<_, BTreeSet<_>>::new();
    for (path, product) in sources() {
        let module = path.split(['/', '.']).next().unwrap().to_owned();
        let paths = used.captures_iter(&product).map(|it| it.get(1).unwrap().as_str());
        let named = paths.flat_map(|it| word.captures_iter(it)).map(|it| it[1].to_owned());
        modules.entry(module.clone()).or_default().extend(named.filter(|it| *it != module));
    }
    let known = BTreeSet::from_iter(modules.keys().cloned());
    modules.values_mut().for_each(|named| named.retain(|it| known.contains(it)));
    modules
}

#[test]
fn modules_form_no_cycle() {
    let mut left = dependencies();
    assert!(left["inventory"].contains("index"), "the test no longer reads imports");
    while let Some(leaf) = left.iter().find(|it| it.1.is_empty()).map(|it| it.0.clone()) {
        left.remove(&leaf);
        left.values_mut().for_each(|named| _ = named.remove(&leaf));
    }
    assert!(left.is_empty(), "these are in a cycle, or depend on one: {left:#?}");
}

#[test]
fn lower_stages_know_nothing_of_higher_ones() {
    let modules = dependencies();
    for (module, allowed) in [
        ("base", &[][..]),
        ("syntax", &["base"]),
        ("wire", &["base"]),
        ("runs", &["base"]),
        ("index", &["base", "cache", "source", "syntax"]),
    ] {
        let extra = Vec::from_iter(modules[module].iter().filter(|it| !allowed.contains(&&***it)));
        assert!(extra.is_empty(), "{module} uses {extra:?}");
    }
    assert!(!sources_with(r"\bLabel\b").contains("index/"));
}

#[test]
fn the_hash_of_the_rules_covers_all_code_behind_a_scan() {
    let before_audit = include_str!("../build.rs").split("const AUDITING").next().unwrap();
    let listed = Regex::new(r#""src/(\w+)"#).unwrap();
    let hashed = BTreeSet::from_iter(listed.captures_iter(before_audit).map(|it| it[1].to_owned()));
    let modules = dependencies();
    let used = BTreeSet::from_iter(hashed.iter().flat_map(|it| &modules[it]).cloned());
    // These hand over content or name an API, and a capture is applied after the cache.
    assert_eq!(Vec::from_iter(&used - &hashed), ["cache", "capture", "source", "wire"]);
}

#[test]
fn few_files_start_programs_or_use_the_network() {
    assert_eq!(
        sources_with(r"Command::new\("),
        "capture/launch.rs capture/process.rs cli/review.rs source/git.rs source/wheel.rs trial/harness.rs trial/runner.rs"
    );
    assert_eq!(sources_with(r"\breqwest::"), "wire/endpoint.rs wire/upstream.rs");
}

#[test]
fn few_files_write_to_the_terminal_or_in_place() {
    assert_eq!(
        sources_with(r"\bstd(out|err)\(\)|ProgressBar::"),
        "capture/process.rs cli/analysing.rs cli/capture.rs cli/output.rs cli/review.rs cli/survey.rs cli/trial.rs"
    );
    assert_eq!(
        sources_with(r"fs::write\(|File::create\(|OpenOptions|File::options\("),
        "base/files.rs base/private_file.rs capture/launch.rs source/clone.rs trial/editor.rs trial/harness.rs trial/journal.rs"
    );
}

#[test]
fn nothing_becomes_public_unnoticed() {
    let items = include_str!("../src/lib.rs").lines().filter(|line| line.starts_with("pub "));
    assert_eq!(items.count(), 5, "promise it in docs/formats.md and tests/promises.rs");
}

#[test]
fn no_rule_names_a_harness() {
    // Harnesses of the key whose names are no ordinary words, model families or libraries.
    let names = Regex::new(
        r"(?i)\b(aider|openclaw|opencode|openhands|hermes|goose|mini.?swe|ironclaw|zeroclaw|octofriend|tunacode|klaude|kwaak)\b",
    )
    .unwrap();
    let stages = ["audit", "classify", "graph", "index", "inventory", "review", "syntax"];
    let folders = stages
        .map(|stage| format!("src/{stage}"))
        .into_iter()
        .chain(["queries".into(), "model".into()]);
    // The settings of other agents are what `queries/settings` is about.
    let files = folders.flat_map(|folder| files_below(&folder));
    for path in files.filter(|path| !path.iter().any(|part| part == "settings")) {
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(names.find(&text).map(|it| it.as_str()), None, "{}", path.display());
    }
}
