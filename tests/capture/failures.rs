//! Commands that send nothing, bad bodies, and what is left running afterwards.

use std::process::Output;

use crate::tree::{Tree, has, stderr};
use crate::{capture, capturing, is_running, run};

#[track_caller]
fn assert_fails(output: &Output, parts: &[&str]) {
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{}", stderr(output));
    has(&stderr(output), parts);
}

#[test]
fn a_command_that_sends_nothing_gets_its_likely_cause_and_its_last_words() {
    let tree = Tree::of(&[]);
    tree.fails(
        &["capture", "--", "no-such-harness"],
        &["cannot run no-such-harness", "install it"],
    );
    let cases = [
        (
            "print('first\\n' * 5000); sys.exit('no model is set')",
            ["exit status: 1", "no model is set", "$ANATOMY_URL"],
        ),
        (
            "print('log in first', flush=True); time.sleep(600)",
            ["no request to a model in 5 s", "log in first", "--timeout"],
        ),
        (
            "post('/api/chat?key=sk-1', {})",
            ["POST /api/chat is not a call", "1 request", "reached the endpoint"],
        ),
        ("print(send(CHAT, b'[1').status)", ["not a JSON object", "400", "ended"]),
        (
            "post(CHAT, b'x', {'Content-Encoding': 'br'})",
            ["not gzip, deflate or zstd", "1 request", "ended"],
        ),
        (
            "post(CHAT, gzip.compress(bytes(65 << 20)), {'Content-Encoding': 'gzip'})",
            ["larger than the limit of 64 MiB", "1 request", "ended"],
        ),
        ("post(CHAT, bytes(65 << 20))", ["larger than the limit of 64 MiB", "1 request", "ended"]),
    ];
    for (script, parts) in cases {
        let timeout = if script.contains("sleep") { "5" } else { "600" };
        assert_fails(&run(&tree, &["--timeout", timeout], script), &parts);
    }
}

#[test]
fn quoted_output_holds_no_key_and_cannot_drive_the_terminal() {
    let tree = Tree::of(&[]);
    let mut command = capturing(&tree, &[], "print('bad\\x1b[2J key', os.environ['MY_API_KEY'])");
    assert_fails(
        &command.env("MY_API_KEY", "sk-0123456789").output().unwrap(),
        &["bad key [hidden]"],
    );
}

/// Ignores polite signals, and starts one process in its group and one that leaves it as an orphan.
const STUBBORN: &str = "
import signal
signal.signal(signal.SIGTERM, signal.SIG_IGN)
pids = [os.getpid(), subprocess.Popen(['sleep', '600']).pid]
if sys.platform == 'linux':
    pids.append(int(subprocess.check_output('sleep 600 >/dev/null & echo $!', shell=True, start_new_session=True)))
open('pids', 'w').write(' '.join(map(str, pids)))
";

#[track_caller]
fn assert_none_runs(tree: &Tree) {
    let pids = tree.read("pids");
    assert!(pids.contains(' ') && !pids.split(' ').any(is_running), "{pids}");
}

#[test]
fn nothing_outlives_a_capture() {
    let tree = Tree::of(&[]);
    capture(&tree, &[], &format!("{STUBBORN}post(CHAT, chat('Main.', 'a')); time.sleep(600)"));
    assert_none_runs(&tree);
}

#[test]
fn an_interruption_ends_everything_and_keeps_what_was_recorded() {
    for signal in ["SIGINT", "SIGTERM", "SIGHUP"] {
        let tree = Tree::of(&[]);
        let script = format!(
            "{STUBBORN}post(CHAT, chat('Main.')); os.kill(os.getppid(), signal.{signal}); time.sleep(600)"
        );
        assert_eq!(run(&tree, &["-o", "out.json"], &script).status.code(), Some(130));
        has(&tree.read("out.json"), &["\"system_tokens\": 2"]);
        assert_none_runs(&tree);
    }
}

#[test]
fn a_path_that_cannot_be_written_stops_it_before_the_command_runs() {
    let tree = Tree::of(&[("file", "")]);
    let flags = ["--upstream", "http://127.0.0.1:9", "--log", "file/run.json"];
    assert_fails(&run(&tree, &flags, "open('ran', 'w')"), &["cannot write file/run.json"]);
    assert!(!tree.root.join("ran").exists());
    assert_fails(&run(&tree, &["--keep-text", "text.json"], ""), &["without a request"]);
    assert!(!tree.root.join("text.json").exists());
}

#[test]
fn a_file_that_is_no_capture_is_named_with_its_cause() {
    let newer = r#"{"schema": 99, "first_request": {"api": "chat"}}"#;
    let tree =
        Tree::of(&[("cut.json", "{\"messages\": ["), ("other.json", "{}"), ("newer.json", newer)]);
    tree.fails(&["capture", "--from", "cut.json"], &["cannot read cut.json", "EOF"]);
    tree.fails(
        &["inspect", "--capture", "other.json"],
        &["other.json", "not a capture or a request body"],
    );
    tree.fails(&["capture", "--from", "newer.json"], &["newer version", "upgrade"]);
}
