//! What stays from release to release: stored formats, their schemas, and the help of each command.

mod holds;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

use holds::assert_holds;
use serde_json::{Value, json};
use tree::{Tree, column, has, lines, shape, stderr};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file's text, in each released version that has it, with that version's folder.
fn versions(name: &str) -> Vec<(PathBuf, String)> {
    let folders =
        fs::read_dir(in_repository("tests/released")).unwrap().map(|it| it.unwrap().path());
    let read = |folder: PathBuf| fs::read_to_string(folder.join(name)).ok().map(|it| (folder, it));
    let found = Vec::from_iter(folders.filter_map(read));
    assert!(!found.is_empty(), "{name}");
    found
}

fn released(name: &str) -> impl Iterator<Item = String> {
    versions(name).into_iter().map(|(_, text)| text)
}

#[test]
fn a_released_scan_opens_whole() {
    for text in released("scan.json") {
        let opened = serde_json::to_value(anatomy::Scan::from_json(&text).unwrap()).unwrap();
        assert_holds(&opened, &serde_json::from_str(&text).unwrap(), "");
    }
}

#[test]
fn a_released_capture_opens_whole() {
    for text in released("capture.json") {
        let tree = Tree::of(&[("saved.json", &text)]);
        tree.text(&["capture", "--from", "saved.json", "--keep-text", "again.json"]);
        let [now, then] =
            [tree.read("again.json"), text].map(|it| serde_json::from_str(&it).unwrap());
        assert_holds(&now, &then, "");
    }
}

/// The harness and logs that the released reports were made from, with a change not yet committed.
fn released_input(version: &Path) -> Tree {
    let tree = Tree::of(&[]);
    let write = |file: &str, state: &str| {
        let input: toml::Table = fs::read_to_string(version.join(file)).unwrap().parse().unwrap();
        for (path, text) in input[state].as_table().unwrap() {
            tree.write(path, text.as_str().unwrap());
        }
    };
    write("input.toml", "committed");
    tree.commit("2025-01-15");
    write("input.toml", "changed");
    write("beside.toml", "files");
    tree
}

/// Findings may be corrected, so values may differ, and the lists in `corrected` may now be empty.
fn assert_keeps_keys(name: &str, command: &str, status: i32, corrected: &[&str]) {
    for (version, text) in versions(name) {
        let output = released_input(&version).shell(&format!("\"$0\" {command} --format json"));
        assert_eq!(output.status.code(), Some(status), "{}", stderr(&output));
        let now = shape(&serde_json::from_slice(&output.stdout).unwrap(), "");
        let mut lost = &shape(&serde_json::from_str(&text).unwrap(), "") - &now;
        lost.retain(|key| !corrected.iter().any(|it| key.starts_with(it) && !now.contains(*it)));
        assert!(lost.is_empty(), "{name} lost {lost:#?}");
    }
}

#[test]
fn an_audit_has_all_keys_of_a_released_one() {
    assert_keeps_keys("audit.json", "audit --since HEAD --runs ../jobs", 1, &[]);
}

#[test]
fn a_diff_has_all_keys_of_a_released_one() {
    assert_keeps_keys("diff.json", "diff HEAD", 0, &["/relabelled/*", "/prompts/lost/*"]);
}

#[test]
fn a_plan_has_all_keys_of_a_released_one() {
    assert_keeps_keys("plan.json", "audit ../other --plan fetch_page", 0, &[]);
}

#[test]
fn a_ranking_has_all_keys_of_a_released_one() {
    assert_keeps_keys(
        "ranking.json",
        "compare . pi codex claude-code --capability compaction",
        0,
        &[],
    );
}

#[test]
fn a_diff_of_captures_has_all_keys_of_a_released_one() {
    assert_keeps_keys("capture-diff.json", "diff ../old.json ../new.json", 0, &[]);
}

#[test]
fn a_history_has_all_keys_of_a_released_one() {
    assert_keeps_keys("history.json", "history", 0, &[]);
}

#[test]
fn an_inspection_has_all_keys_of_a_released_one() {
    assert_keeps_keys("inspect.json", "inspect ../other --capture ../new.json", 0, &[]);
}

#[test]
fn a_runs_report_has_all_keys_and_figures_of_a_released_one() {
    assert_keeps_keys("runs.json", "runs ../jobs --by job", 0, &[]);
    for (version, text) in versions("runs.json") {
        let now = released_input(&version).json(&["runs", "../jobs", "--by", "job"]);
        assert_holds(&now, &serde_json::from_str(&text).unwrap(), "");
    }
}

#[test]
fn the_librarys_released_items_keep_their_types() {
    use anatomy::{Error, Label, Scan};
    let scan: fn(&str) -> Result<Scan, Error> = anatomy::scan;
    let tree = Tree::of(&[("a.py", &lines("a", 7)), ("anatomy.toml", "labels.'a.py' = 'loop'")]);
    let saved = serde_json::to_string(&scan(tree.root.to_str().unwrap()).unwrap()).unwrap();
    let opened = Scan::from_json(&saved).unwrap();
    assert_eq!((opened.code(Label::Loop), opened.product_code()), (7_u64, 7_u64));
    assert_eq!((Label::all().count(), Label::product().count()), (14, 10));
    assert!(Label::all().all(|label| label.to_string().parse::<Label>().ok() == Some(label)));
    let error: Box<dyn std::error::Error + Send + Sync> = Scan::from_json("").err().unwrap().into();
    assert!(!error.to_string().is_empty());
}

/// A tree with all that the released settings name.
fn configured(settings: &str) -> Tree {
    let code = lines("rule", 7);
    let app = "GREETING = 'Hello there, and welcome.'\nability('wave', 'Waves a hand.')\n\
               def ponder():\n    pass\ndef work():\n    ponder()\n";
    let query = "((call function: (_) @_f arguments: (argument_list . (string) @name)) \
                 @tool.declared (#eq? @_f \"ability\"))";
    Tree::of(&[
        ("anatomy.toml", settings),
        ("src/guard/a.py", &code),
        ("third_party/b.py", &code),
        ("scripts/c.py", &code),
        ("app.py", app),
        ("AGENTS.md", "Run the tests before every commit.\n"),
        ("queries/python/tools.scm", query),
        ("capture.json", include_str!("released/1/capture.json")),
        ("trial.json", include_str!("released/1/trial.json")),
    ])
}

#[test]
fn released_settings_still_take_effect() {
    for text in released("anatomy.toml") {
        let tree = configured(&text);
        let scan = tree.scan(&[]);
        assert_eq!(
            (&scan["labels"]["safety"]["code"], &scan["labels"]["vendored"]["code"]),
            (&7.into(), &0.into())
        );
        let audit = String::from_utf8(tree.run(&["audit", "--format", "json"]).stdout).unwrap();
        has(&audit, &["stale-reason", "view_image", "compaction", "src/tui/"]);
    }
}

#[test]
fn the_settings_that_are_new_in_schema_2_take_effect() {
    let tree = configured(include_str!("released/2/anatomy.toml"));
    let scan = tree.scan(&[]);
    for (place, value) in [
        ("/capture/file", json!("capture.json")),
        ("/coverage/reviewed_by", json!("model")),
        ("/main_loop/0/name", json!("work")),
        ("/prompts/0/declared", json!(true)),
        ("/capabilities/lsp/present", json!(true)),
        ("/capabilities/memory/evidence/0/path", json!("app.py")),
        ("/labels/session/code", json!(7)),
    ] {
        assert_eq!(scan.pointer(place), Some(&value), "{place}");
    }
    has(&column(&scan["tools"], "name").join(" "), &["wave", "ponder"]);
    let audit = tree.run(&["audit", "--format", "json"]);
    assert_eq!(audit.status.code(), Some(1), "{}", stderr(&audit));
    let audit: Value = serde_json::from_slice(&audit.stdout).unwrap();
    assert_eq!(column(&audit["reasons"], "grade"), ["tested"]);
    let findings = column(&audit["findings"], "id").join(" ");
    for budget in ["default_tools", "all_prompt_tokens", "settings_tokens"] {
        has(&findings, &[&format!("over-budget:{budget}.max")]);
    }
}

#[test]
fn a_released_manifest_still_surveys() {
    for text in released("manifest.toml") {
        let tree = Tree::of(&[("manifest.toml", &text), ("source/a.py", &lines("a", 7))]);
        tree.text(&[
            "survey",
            "manifest.toml",
            "--only",
            "saved",
            "--source",
            "saved=source",
            "-o",
            "out",
        ]);
        has(&tree.read("out/survey.json"), &["A saved harness", "about 5,000"]);
    }
}

#[test]
fn the_published_schemas_are_current() {
    let names = "scan audit capture manifest survey arrivals config review trial edits lessons \
                 journal plan ranking diff capture-diff history inspect runs brief";
    for name in names.split(' ') {
        let published = fs::read_to_string(in_repository(&format!("schemas/{name}.json"))).unwrap();
        let current: Value = serde_json::from_str(&Tree::of(&[]).text(&["schema", name])).unwrap();
        let is_current = current == serde_json::from_str::<Value>(&published).unwrap();
        assert!(is_current, "run `anatomy schema {name} > schemas/{name}.json`");
    }
}

/// The commands under each heading of `--help`.
fn groups(tree: &Tree) -> Vec<String> {
    let help = tree.text(&["--help"]);
    let sections = help.split("\n\n").skip(2).take_while(|it| !it.starts_with("Options:"));
    let group = |section: &str| {
        let (heading, rows) = section.split_once('\n').unwrap();
        let rows = rows.lines().filter(|row| !row.starts_with("   "));
        let names = Vec::from_iter(rows.filter_map(|row| row.split_whitespace().next()));
        format!("{heading} {}", names.join(" "))
    };
    sections.map(group).collect()
}

#[test]
fn help_groups_the_commands_as_the_manual_does() {
    let tree = Tree::of(&[]);
    assert_eq!(
        groups(&tree),
        [
            "Understand a harness: scan inspect explain review capture",
            "Cut your own: audit init diff trial runs scaffold",
            "Compare the field: compare survey history",
            "Other commands: cache schema completions man",
        ]
    );
    let help = tree.text(&["--help"]);
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    assert_eq!((tree.text(&["help"]), tree.text(&["-h"])), (help.clone(), help));
}

#[test]
fn every_command_has_examples_a_man_page_and_completions() {
    let tree = Tree::of(&[]);
    let groups = groups(&tree);
    let listed = groups.iter().flat_map(|group| group.split_once(": ").unwrap().1.split(' '));
    let commands = listed.chain(["key"]);
    tree.text(&["man", "pages"]);
    let completions = tree.text(&["completions", "bash"]);
    for command in commands {
        has(&tree.text(&[command, "--help"]), &["Examples:", &format!("anatomy {command}")]);
        has(&tree.read(&format!("pages/anatomy-{command}.1")), &["SYNOPSIS"]);
        has(&completions, &[&format!("anatomy,{command})")]);
    }
}
