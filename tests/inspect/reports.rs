//! What the reports show, in each format.

use serde_json::Value;

use crate::{AGENT, Tree};

fn agent() -> Tree {
    let prompt =
        "You are a coding agent. Use the tools to do the user's task, and check your work. ";
    let prompt = format!("SYSTEM_PROMPT = \"{}\"\n", prompt.repeat(20));
    let main = "from prompts import SYSTEM_PROMPT\n\nwork(client, [{'role': 'system', 'content': SYSTEM_PROMPT}])\n";
    Tree::of(&[
        ("agent.py", AGENT),
        ("prompts.py", &prompt),
        ("main.py", main),
        ("AGENTS.md", "Run the tests.\n"),
    ])
}

#[test]
fn the_terminal_report_gives_each_fact_its_place() {
    let report = agent().text(&["inspect"]);
    for fact in
        ["agent.py:6", "agent.py:7", "agent.py:8", "agent.py:12", "prompts.py:1", "AGENTS.md:1"]
    {
        assert!(report.contains(fact), "{fact} in {report}");
    }
    assert!(report.lines().all(|line| line.chars().count() <= 80), "{report}");
}

#[test]
fn the_estimate_is_drawn_as_one_dot_per_hundred_tokens() {
    let harness = agent();
    let tokens = harness.json(&["inspect"])["first_request"]["system_tokens"].as_u64().unwrap();
    assert!(tokens > 300);
    for format in ["table", "markdown"] {
        let report = harness.text(&["inspect", "--format", format]);
        assert_eq!(report.matches('●').count() as u64, (tokens + 50) / 100);
        assert!(report.contains("a static estimate"));
    }
}

#[test]
fn the_json_is_that_of_a_scan_without_the_line_counts() {
    let harness = agent();
    let scan: Value = serde_json::from_str(&harness.text(&["scan", "--format", "json"])).unwrap();
    let inventory = harness.json(&["inspect"]);
    for (key, value) in inventory.as_object().unwrap().iter().filter(|it| it.0 != "warnings") {
        assert_eq!(value, &scan[key], "{key}");
    }
    assert!(inventory.get("labels").is_none() && inventory.get("components").is_some());
}

#[test]
fn a_warm_cache_gives_the_same_bytes() {
    let harness = agent();
    let cold = harness.text(&["inspect", "--format", "json"]);
    assert_eq!(harness.text(&["inspect", "--format", "json"]), cold);
    assert_eq!(harness.text(&["inspect", "--format", "json", "--no-cache"]), cold);
}

#[test]
fn scan_sums_it_up() {
    let report = agent().text(&["scan"]);
    assert!(
        report.contains("agent test     an agent\nmain loop      8 lines, agent.py:6\n"),
        "{report}"
    );
}

#[test]
fn an_empty_folder_has_nothing_found_and_a_warning() {
    let output = Tree::of(&[]).run(&["inspect"]);
    assert!(output.status.success());
    let report = String::from_utf8(output.stdout).unwrap();
    for section in ["Main loop", "Before the user's first word", "Tools", "Editable components"] {
        assert!(report.contains(&format!("{section}: not found\n")), "{report}");
    }
    assert!(String::from_utf8(output.stderr).unwrap().contains("no code found"));
}

#[test]
fn a_missing_target_is_an_error() {
    Tree::of(&[]).fails(&["inspect", "nowhere"], &["nowhere"]);
}

#[cfg(unix)]
#[test]
fn names_from_the_repository_stay_text() {
    let harness = Tree::of(&[("skills/<b>\u{1b}[31m|x/SKILL.md", "Do it."), ("a.py", AGENT)]);
    let mut command = harness.command(crate::tree::PROGRAM);
    command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").arg("inspect");
    let coloured = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(coloured.contains("[31m|x") && !coloured.contains("\u{1b}[31m"), "{coloured}");
    let markdown = harness.text(&["inspect", "--format", "markdown"]);
    assert!(markdown.contains("31m\\|x") && !markdown.contains("<b>"), "{markdown}");
}

#[test]
fn an_edit_shows_through_a_warm_cache() {
    let harness = agent();
    assert_eq!(harness.json(&["inspect"])["main_loop"][0]["name"], "work");
    harness.write("agent.py", AGENT.replace("work", "toil"));
    assert_eq!(harness.json(&["inspect"])["main_loop"][0]["name"], "toil");
}

#[test]
fn a_language_that_is_not_parsed_is_named() {
    let kotlin = "class ShellTool {\n  fun run(command: String) = execute(command)\n}\n";
    for (files, warns) in [([("tools/ShellTool.kt", kotlin)], true), ([("agent.py", AGENT)], false)]
    {
        for command in ["inspect", "audit"] {
            let output = Tree::of(&files).run(&[command]);
            let warning = String::from_utf8(output.stderr).unwrap();
            assert_eq!(
                warning.contains("not parsed, such as Kotlin"),
                warns,
                "{command}: {warning}"
            );
        }
        let warnings = Tree::of(&files).json(&["inspect"])["warnings"].take();
        assert_eq!(warnings.as_array().unwrap().len(), usize::from(warns), "{warnings}");
        assert_eq!(warnings.to_string().contains("not parsed, such as Kotlin"), warns);
    }
}
