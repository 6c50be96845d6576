//! A trial that was killed, interrupted or stopped at its budget goes on where it was.

use std::os::unix::process::ExitStatusExt;

use serde_json::Value;

use crate::tree::{has_keys_of, stderr, stdout};
use crate::{Setup, causes, list};

const FLAGS: [&str; 3] = ["--drop-tool", "bash", "web"];

#[test]
fn a_killed_or_interrupted_trial_repeats_no_finished_run() {
    for (signal, status) in [(9, (None, Some(9))), (2, (Some(130), None))] {
        let setup = Setup::new(8, "");
        setup.plant(setup.order()[3], &format!("signals={signal}"));
        let stopped = setup.run(&FLAGS).status;
        assert_eq!((stopped.code(), stopped.signal()), status);
        let before = setup.served(|_| true);
        // As when the machine goes down in the middle of a line.
        let journal = setup.tree.read("out/journal.jsonl");
        setup.tree.write("out/journal.jsonl", journal + r#"{"entry": "run", "ar"#);

        let resumed = setup.report(&FLAGS);
        let in_two_parts = setup.served(|_| true);
        assert_eq!(setup.report(&FLAGS), resumed);
        let at_once = setup.report(&[&FLAGS[..], &["--dir", "other"]].concat());
        assert_eq!(
            (causes(&resumed), &resumed["edits"]),
            (vec!["loses", "holds"], &at_once["edits"])
        );
        assert!(0 < before && before < in_two_parts);
        assert_eq!(at_once["spent"]["tokens"], in_two_parts);
        assert_eq!(setup.served(|_| true), 2 * in_two_parts);
    }
}

#[test]
fn it_stops_at_its_budget_and_a_higher_one_goes_on() {
    let setup = Setup::new(8, "");
    let output = setup.run(&["--drop-tool", "web", "--budget", "3000"]);
    assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
    assert_eq!(setup.json("out/report.json")["stopped"], "budget");
    assert!((3000..4500).contains(&setup.served(|_| true)));
    assert_eq!(causes(&setup.report(&["--drop-tool", "web", "--budget", "90000"])), ["holds"]);
}

#[test]
fn runs_of_a_changed_task_or_harness_are_not_reused() {
    let setup = Setup::new(2, "");
    setup.report(&FLAGS);
    setup.plant(0, "needs=web");
    assert_eq!(setup.report(&FLAGS)["spent"]["runs"], 9);
    setup.tree.write("source/agent.py", setup.tree.read("source/agent.py") + "# changed\n");
    setup.fails(&FLAGS, &["a trial of another command", "--dir"]);
}

#[test]
fn a_margin_that_was_moved_afterwards_is_called_out() {
    let setup = Setup::new(2, "");
    setup.report(&["--drop-tool", "web", "--margin", "5"]);
    let report = setup.report(&["--drop-tool", "web", "--margin", "90"]);
    crate::has(&report["warnings"].to_string(), &["began with a margin of 5"]);
}

#[test]
fn a_released_journal_resumes_and_released_lessons_are_kept_whole() {
    let setup = Setup::new(7, "");
    let lessons = include_str!("../released/1/lessons.json");
    setup.tree.write("out/journal.jsonl", include_str!("../released/1/journal.jsonl"));
    setup.tree.write("other.json", lessons);
    // There is no such command, so every run has to come from the journal.
    let flags = "trial --tasks tasks --dir out --margin 50 --drop-tool bash web --format json";
    let rest = ["--upstream", &setup.origin, "--", "released-agent"];
    let report = stdout(setup.tree.run(&Vec::from_iter(flags.split(' ').chain(rest))));
    let released = include_str!("../released/1/trial.json");
    let [now, then] = [&report[..], released].map(|it| serde_json::from_str::<Value>(it).unwrap());
    has_keys_of(&now, released);
    for key in ["id", "verdict", "pairs", "tokens_saved"] {
        assert_eq!(
            [0, 1].map(|at| &now["edits"][at][key]),
            [0, 1].map(|at| &then["edits"][at][key])
        );
    }
    setup.report(&["--drop-tool", "grep", "--dir", "next", "--lessons", "other.json"]);
    let then = serde_json::from_str::<Value>(lessons).unwrap();
    assert_eq!(list(&setup.json("other.json")["lessons"])[..2], *list(&then["lessons"]));
}
