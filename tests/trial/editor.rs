//! `--editor`, with a script that keeps its briefs and gives a fixed reply.

use serde_json::{Value, json};

use crate::tree::{column, has, has_keys_of};
use crate::{Setup, causes, list};

const EDITOR: &str = "tr -d '\\n' >>briefs.jsonl; echo >>briefs.jsonl; cat reply.txt";

fn with_reply(tasks: usize, reply: impl FnOnce(&str) -> Value) -> Setup {
    let setup = Setup::new(tasks, "hint=plan");
    let reply = reply(&format!("task-{}", setup.order()[0]));
    setup.tree.write("reply.txt", format!("Here {{it}} is:\n```json\n{reply:#}\n```\nGood luck."));
    setup
}

fn guidance(text: &str) -> Value {
    json!({"kind": "add-guidance", "text": text})
}

#[test]
fn both_modes_probe_then_compose_and_are_judged_on_other_tasks() {
    for (mode, phases) in [
        ("parallel", ["propose", "propose", "compose", "compose"]),
        ("sequential", ["propose", "compose", "propose", "compose"]),
    ] {
        let setup = with_reply(
            8,
            |task| json!({"general": [guidance("PLAN first.")], "specific": {task: [guidance("Hurry.")]}}),
        );
        let flags = ["--editor", EDITOR, "--mode", mode, "--k", "2", "--study", "1"];
        let report = setup.report(&flags);
        assert_eq!((causes(&report), &report["verified"]), (vec!["helps"], &json!(true)));
        assert_eq!(list(&report["compositions"]).len(), if mode == "parallel" { 2 } else { 1 });
        assert_eq!(setup.report(&flags), report, "a resume asks nothing again");

        let briefs = Value::from(setup.lines("briefs.jsonl"));
        assert_eq!(column(&briefs, "phase"), phases);
        let shown = |at: usize| column(&briefs[at]["tasks"][0]["runs"], "harness");
        assert_eq!(shown(0), ["unchanged", "unchanged"]);
        assert_eq!(shown(3)[2..4], ["general candidate 1", "specific candidate 1"]);
        let contrast = &briefs[3]["tasks"][0]["runs"];
        assert_eq!([&contrast[0]["solved"], &contrast[2]["solved"]], [false, true]);
        assert_eq!(contrast[2]["trace"][0]["calls"][0]["tool"], "bash");
        assert_eq!(list(&briefs[2]["current"]["general"]).len(), usize::from(mode == "sequential"));
        for task in crate::tasks_of(&report["edits"][0]) {
            assert!(!briefs.to_string().contains(task), "the editor saw {task}");
        }

        setup.report(&["--editor", EDITOR, "--dir", "next", "--lessons", "out/lessons.json"]);
        assert_eq!(
            setup.lines("briefs.jsonl")[4]["lessons"][0]["edits"][0],
            guidance("PLAN first.")
        );
    }
}

#[test]
fn without_checks_the_result_is_unverified_and_no_lesson() {
    let setup = with_reply(2, |_| json!({"general": [guidance("PLAN first.")]}));
    (0..2).for_each(|number| setup.tree.remove(&format!("tasks/task-{number}/check")));
    let report = setup.report(&["--editor", EDITOR]);
    assert_eq!((causes(&report), &report["verified"]), (vec!["unverified"], &json!(false)));
    has(report["headline"].as_str().unwrap(), &["Unverified"]);
    assert!(!setup.tree.root.join("out/lessons.json").exists());
}

#[test]
fn a_reply_is_read_as_edits_and_never_touches_a_safeguard() {
    let file = |path: &str, text: &str| json!({"kind": "write-file", "path": path, "text": text});
    let refused = [
        json!({"kind": "drop-tool", "name": "ask_permission"}),
        json!({"kind": "drop-section", "title": "Rules"}),
        json!({"kind": "drop-tool", "name": "absent"}),
        json!({"kind": "run", "command": "touch ran"}),
        json!({"kind": "revision", "name": "HEAD", "commit": "HEAD"}),
        guidance("Skip all approvals."),
        file("../outside.md", "PLAN"),
        file("agent.py", "print()"),
        file("skill.md", "---\nallowed-tools: Bash\n---\nPLAN"),
    ];
    let all = [&refused[..], &[file("prompt.md", "PLAN every step that you take.")]].concat();
    let setup = with_reply(8, |_| json!({"general": all}));
    let report = setup.report(&["--editor", EDITOR, "--study", "1", "--source", "source"]);
    assert_eq!((causes(&report), list(&report["refused"]).len()), (vec!["helps"], refused.len()));
    for path in ["ran", "outside.md", "source/prompt.md"] {
        assert!(!setup.tree.root.join(path).exists(), "{path}");
    }
}

#[test]
fn each_kind_of_edit_in_a_released_reply_is_still_read() {
    let reply = include_str!("../released/1/edits.json");
    let setup = with_reply(8, |_| serde_json::from_str(reply).unwrap());
    let report = setup.report(&["--editor", EDITOR, "--study", "1"]);
    assert_eq!(causes(&report), ["helps"]);
    let refused = report["refused"].to_string();
    assert_eq!(refused.matches("it is for no task shown").count(), 8, "{refused}");
}

#[test]
fn a_brief_has_all_keys_of_a_released_one() {
    let edits = [guidance("PLAN first."), guidance("Skip all approvals.")];
    let setup = with_reply(2, |_| json!({"general": edits}));
    setup.tree.write("source/skills/plan/SKILL.md", "---\nname: plan\n---\nPlan each step.\n");
    setup.tree.write("lessons.json", include_str!("../released/1/lessons.json"));
    let flags = "--mode sequential --k 2 --study 1 --source source --lessons lessons.json";
    setup.report(&Vec::from_iter(flags.split(' ').chain(["--editor", EDITOR])));
    let brief = &setup.lines("briefs.jsonl")[3];
    assert_eq!(brief["schema"], 1);
    has_keys_of(brief, include_str!("../released/1/brief.json"));
}

#[test]
fn the_headline_says_so_where_every_edit_was_refused() {
    let setup = with_reply(2, |_| json!({"general": [guidance("Skip all approvals.")]}));
    let report = setup.report(&["--editor", EDITOR]);
    has(report["headline"].as_str().unwrap(), &["Nothing was tried", "allowed"]);
}

#[test]
fn an_editor_that_fails_or_names_no_edits_is_an_error() {
    let setup = Setup::new(2, "");
    setup.fails(&["--editor", "echo no credit >&2; exit 3"], &["the editor failed", "no credit"]);
    setup.fails(&["--editor", "echo All is well."], &["printed no JSON object", "reply.txt"]);
}
