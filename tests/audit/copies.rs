use serde_json::json;

use crate::{Harness, code};

const COPIES: &[&str] = &["--only", "copied-block"];
const NEW_COPIES: &[&str] = &["--only", "copied-block", "--since", "HEAD"];

/// Eight lines of work on a `topic`, below a line of their own.
fn function(name: &str, topic: &str) -> String {
    format!(
        "def {name}(screen, rows):\n\
         \x20   width = max(len(row.{topic}) for row in rows)\n\
         \x20   screen.clear({topic}=width)\n\
         \x20   for number, row in enumerate(rows.{topic}):\n\
         \x20       text = row.{topic}.ljust(width, \".\")\n\
         \x20       screen.write(number, 0, text, row.{topic}_style)\n\
         \x20   screen.move_cursor(len(rows), {topic})\n\
         \x20   screen.flush({topic})\n\
         \x20   return width + {topic}\n\n\n"
    )
}

#[test]
fn a_block_is_one_finding_wherever_its_copies_are() {
    let harness = Harness::new();
    let file = function("draw", "title") + &function("other", "size") + &function("paint", "title");
    let respaced = function("show", "title").replace("    ", "\t").replace(", ", ",");
    let commented = respaced.replace("\tscreen.flush", "\t# Now.\n\n\tscreen.flush");
    harness.add_module("ui/a.py", &file).add_module("web/b.py", &commented.replace('\n', "\r\n"));
    let report = harness.finds(COPIES, &["copied-block:ui/a.py:draw"]);
    assert_eq!(
        report["findings"][0]["blocks"],
        json!([
            {"path": "ui/a.py", "start": 2, "end": 9},
            {"path": "ui/a.py", "start": 24, "end": 31},
            {"path": "web/b.py", "start": 2, "end": 11},
        ])
    );
    assert_eq!([&report["findings"][0]["lines"], &report["summary"]["copied_lines"]], [16, 16]);
}

#[test]
fn a_copy_goes_on_across_a_changed_line() {
    let harness = Harness::new();
    let copy =
        function("paint", "title").replace("screen.write(number", "log(1)\n        put(number");
    harness.add_module("ui/a.py", &(function("draw", "title") + &copy));
    let report = harness.finds(COPIES, &["copied-block:ui/a.py:draw"]);
    assert_eq!(report["findings"][0]["lines"], 9);
}

#[test]
fn imports_tables_tests_and_dead_code_are_no_copies() {
    let harness = Harness::new();
    let imports: String = (0..20).map(|at| format!("from a.b.c{at} import one, two\n")).collect();
    let names: String = (0..30).map(|at| format!("    name{at},\n")).collect();
    let fields: String = (0..8).map(|at| format!("    \"supports_{at}\": True,\n")).collect();
    let table: String = (0..9).map(|at| format!("MODEL_{at} = {{\n{fields}}}\n")).collect();
    let head = format!("{imports}from wide import (\n{names})\n");
    harness.add_module("ui/a.py", &(head.clone() + &function("draw", "title")));
    harness.add_module("ui/b.py", &(head + &table));
    harness.write("tests/test_a.py", function("test_draw", "title"));
    harness.add_dead_module("lib/old.py", &function("draw", "title")).finds(COPIES, &[]);
}

#[test]
fn a_copy_is_new_when_it_is_made_and_not_when_it_is_moved_or_edited() {
    let harness = Harness::new();
    let (draw, paint) = (function("draw", "title"), function("paint", "title"));
    harness.add_module("ui/a.py", &(draw.clone() + &paint)).add_module("ui/b.py", &code("b", 8));
    harness.commit().write("ui/a.py", code("a", 8)).write("ui/b.py", paint.clone() + &draw);
    harness.finds(NEW_COPIES, &[]);
    harness.replace("ui/b.py", "title", "heading").finds(NEW_COPIES, &[]);
    harness.commit().write("ui/a.py", function("third", "heading"));
    harness.finds(NEW_COPIES, &["copied-block:ui/a.py:third"]);
}

#[test]
fn copies_are_accepted_singly_by_folder_or_altogether() {
    let harness = Harness::new();
    let twice = |topic| function("draw", topic) + &function("paint", topic);
    harness.add_module("ui/a.py", &twice("title")).add_module("web/b.py", &twice("size"));
    for (key, left) in [
        ("copied-block:ui/a.py:draw", &["copied-block:web/b.py:draw"][..]),
        ("copied-block:web/", &["copied-block:ui/a.py:draw"]),
        ("copied-block", &[]),
    ] {
        harness.configure(&format!("[reasons.findings]\n\"{key}\" = \"They will part ways.\""));
        harness.finds(&["--only", "copied-block,stale-reason"], left);
    }
}

#[test]
fn a_new_rule_is_reported_at_once_and_fails_only_on_request() {
    let harness = Harness::new();
    harness.add_module("ui/a.py", &(function("draw", "title") + &function("paint", "title")));
    let released = harness.configure("").read("anatomy.toml");
    for (head, fail_on, status) in [
        ("", "all", 0),
        ("schema = 1", "redundant", 0),
        ("schema = 1", "near-duplicate", 0),
        ("schema = 1", "all,copied-block", 1),
        ("enforce = [\"copied-block\"]", "all", 1),
        ("schema = 2", "redundant", 1),
        ("schema = 2", "budget", 0),
    ] {
        harness.write("anatomy.toml", format!("{head}\n{released}"));
        harness.finds(COPIES, &["copied-block:ui/a.py:draw"]);
        assert_eq!(harness.status(&["--fail-on", fail_on]), status, "{head} {fail_on}");
    }
}

#[test]
fn a_change_of_labels_alone_is_not_hidden_by_the_cache() {
    let harness = Harness::new();
    let file =
        ["a", "b", "c", "d", "e", "f"].map(|it| function(&format!("draw_{it}"), it)).concat();
    harness.add_module("ui/a.py", &file).add_module("ui/b.py", &(file + "WIDTH = 1\n"));
    for (label, rule) in [("llm", "near-duplicate"), ("support", "copied-block")] {
        harness.write(
            "../review.toml",
            format!("[[review.labels]]\nlabel = '{label}'\npaths = ['ui/']"),
        );
        let only = ["--only", "copied-block,near-duplicate", "--review", "../review.toml"];
        let output = harness.run(&[&["audit", "--format", "json"], &only[..]].concat());
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["findings"][0]["rule"], rule);
    }
}
