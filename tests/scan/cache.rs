//! The cache changes the time of a scan, and never a byte of its result.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use crate::tree::{PROGRAM, Tree, has, lines, stderr, stdout};
use crate::{counts, labels};

const SCAN: [&str; 4] = ["scan", "--by-file", "--format", "json"];

fn harness() -> Tree {
    Tree::of(&[("a.py", "x = 1\ny = 2\n"), ("b.rs", "fn run() {}\n\n#[check]\nfn probe() {}\n")])
}

#[track_caller]
fn warm_equals_cold(tree: &Tree, args: &[&str]) {
    let warm = tree.run(&[&SCAN, args].concat());
    assert_eq!(stderr(&warm), "");
    assert_eq!(stdout(warm), tree.text(&[&SCAN, args, &["--no-cache"]].concat()));
}

fn pack(tree: &Tree) -> PathBuf {
    fs::read_dir(tree.beside("cache/facts")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn a_warm_scan_of_a_revision_reads_no_known_object() {
    let tree = Tree::committed(&[("tests/test_a.py", &lines("a", 3))]);
    let cold = tree.scan(&["--rev", "HEAD"]);
    let blob = tree.git(&["rev-parse", "HEAD:tests/test_a.py"]);
    tree.remove(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    assert_eq!(tree.scan(&["--rev", "HEAD"]), cold);
    assert_ne!(tree.scan(&["--rev", "HEAD", "--no-cache"]), cold);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let tree = harness();
    let path = tree.root.join("a.py");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    assert_eq!(counts(&tree.scan(&[]), "a.py"), [2, 0, 0]);
    tree.write("a.py", "x = 1\n# = 2\n");
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    assert_eq!(counts(&tree.scan(&[]), "a.py"), [1, 1, 0]);
    warm_equals_cold(&tree, &[]);
}

/// Only after this long is a file known by its stamp, without being read.
fn let_files_settle() {
    std::thread::sleep(std::time::Duration::from_secs(4));
}

#[test]
fn files_that_are_known_by_their_stamps_are_still_seen_to_change() {
    let tree = Tree::of(&[
        ("a.py", "x = 1\ny = 2\n"),
        ("b.py", "x = 1\n# = 2\n"),
        ("c.py", "# = 1\n# = 2\n"),
    ]);
    let path = |name| tree.root.join(name);
    let_files_settle();
    tree.scan(&[]);
    let modified = fs::metadata(path("a.py")).unwrap().modified().unwrap();
    tree.write("a.py", "# = 1\ny = 2\n");
    fs::File::options().write(true).open(path("a.py")).unwrap().set_modified(modified).unwrap();
    for (from, to) in [("b.py", "d.py"), ("c.py", "b.py"), ("d.py", "c.py")] {
        fs::rename(path(from), path(to)).unwrap();
    }
    // Scanned at once, they would be read for being new.
    let_files_settle();
    let scan = tree.scan(&[]);
    assert_eq!(["a.py", "b.py", "c.py"].map(|it| counts(&scan, it)[0]), [1, 0, 1]);
    warm_equals_cold(&tree, &[]);
}

#[test]
fn a_work_tree_reuses_what_a_revision_has_parsed() {
    let tree = Tree::committed(&[("a.py", &lines("a", 3_000))]);
    tree.scan(&["--rev", "HEAD"]);
    let (path, large) = (pack(&tree), fs::read(pack(&tree)).unwrap());
    warm_equals_cold(&tree, &[]);
    // Facts of that size would have been merged into it.
    assert!(fs::read(path).unwrap() == large);
}

#[test]
fn the_same_bytes_in_another_language_or_place_are_not_confused() {
    let text = "# a\nx = 1\n";
    let tree = Tree::of(&[("tests/a.py", text)]);
    tree.scan(&[]);
    tree.write("a.py", text);
    tree.write("a.js", text);
    let scan = tree.scan(&[]);
    assert_eq!([counts(&scan, "a.py"), counts(&scan, "a.js")], [[1, 1, 0], [2, 0, 0]]);
    warm_equals_cold(&tree, &[]);
}

#[test]
fn a_change_of_queries_is_seen() {
    let tree = harness();
    let queries = ["--queries", "../queries"];
    let plain = tree.scan(&[]);
    for (attribute, is_test) in [("check", true), ("other", false)] {
        let query =
            format!("((attribute_item) @test.attribute (#match? @test.attribute \"{attribute}\"))");
        tree.write("../queries/rust/mine.scm", query);
        let scan = tree.scan(&queries);
        assert_eq!(labels(&scan, "b.rs").contains(&"test"), is_test);
        assert_ne!(scan["rules"], plain["rules"]);
        warm_equals_cold(&tree, &queries);
    }
    assert_eq!(tree.scan(&[]), plain);
}

#[test]
fn wrong_queries_are_named() {
    let tree = harness();
    tree.fails(&["scan", "--queries", "nowhere"], &["cannot read nowhere"]);
    tree.fails(&["scan", "--queries", "."], &["no queries", "LANGUAGE/NAME.scm"]);
    tree.write("../queries/python/mine.scm", "\n(no_such_node) @signal.mine");
    tree.fails(&["scan", "--queries", "../queries"], &["mine.scm", "2:", "no_such_node"]);
}

#[test]
fn a_corrupt_cache_is_rebuilt() {
    let tree = harness();
    let expected = tree.text(&SCAN);
    let whole = fs::read(pack(&tree)).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() / 2], b"", b"not a cache"] {
        fs::write(pack(&tree), damaged).unwrap();
        assert_eq!(tree.text(&SCAN), expected);
        let rebuilt = fs::read(pack(&tree)).unwrap();
        // It also gains the stamps of files that have settled meanwhile.
        assert!(rebuilt != damaged && rebuilt.len() >= whole.len());
    }
}

#[test]
fn scans_at_once_do_not_hurt_each_other() {
    let tree = harness();
    let start = |_| {
        let mut scan = tree.command(PROGRAM);
        scan.args(SCAN).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let running = [(); 4].map(start);
    let expected = tree.text(&[&SCAN[..], &["--no-cache"]].concat());
    for output in running.map(|scan| scan.wait_with_output().unwrap()) {
        assert_eq!((stderr(&output), stdout(output)), (String::new(), expected.clone()));
    }
    warm_equals_cold(&tree, &[]);
}

#[test]
fn a_cache_that_cannot_be_written_is_a_warning() {
    let tree = harness();
    tree.write("../cache", "a file in the way");
    let output = tree.run(&["scan"]);
    has(&stderr(&output), &["warning: the cache was not saved"]);
    has(&stdout(output), &["all 5 code lines"]);
}

#[test]
fn no_cache_writes_none_and_clear_removes_only_ours() {
    let tree = harness();
    tree.scan(&["--no-cache"]);
    assert!(!tree.beside("cache").exists());
    tree.scan(&[]);
    let pack = pack(&tree);
    tree.write("../cache/notes.txt", "mine");
    tree.text(&["cache", "clear"]);
    assert!(!pack.exists());
    assert_eq!(tree.read("../cache/notes.txt"), "mine");
}

#[cfg(unix)]
#[test]
fn a_file_that_is_edited_during_a_run_leaves_nothing_wrong_in_the_cache() {
    let tree = Tree::of(&[]);
    tree.text(&["scaffold", "."]);
    let agent = tree.read("agent.py");
    // Git is asked for `sparse.py` after `agent.py` was first read, and before it is read again.
    tree.write("sparse.py", "a = 1\n");
    tree.commit("2025-01-15");
    tree.git(&["sparse-checkout", "set", "--no-cone", "/*", "!/sparse.py"]);
    let git = stdout(tree.shell("command -v git"));
    let edit = "case $* in *cat-file*) echo 'print(1)' > agent.py;; esac";
    tree.write("../bin/git", format!("#!/bin/sh\n{edit}\nexec {} \"$@\"\n", git.trim()));
    let run = "chmod +x ../bin/git; PATH=$PWD/../bin:$PATH RAYON_NUM_THREADS=1 \"$0\" audit";
    has(&stderr(&tree.shell(run)), &["agent.py: not read: it changed during the run"]);
    tree.write("agent.py", agent);
    warm_equals_cold(&tree, &[]);
}

#[test]
fn a_replaced_git_object_is_not_cached_under_the_name_of_the_original() {
    let tree = Tree::committed(&[("a.py", &lines("a", 3)), ("b.py", &lines("b", 5))]);
    tree.git(&["replace", "HEAD:a.py", "HEAD:b.py"]);
    assert_eq!(counts(&tree.scan(&["--rev", "HEAD"]), "a.py")[0], 3);
}

#[test]
fn a_small_edit_leaves_the_large_pack_alone_until_many_have_added_up() {
    let tree = Tree::of(&[("a.py", &lines("a", 3_000))]);
    tree.scan(&[]);
    let (path, packs) = (pack(&tree), || fs::read_dir(tree.beside("cache/facts")).unwrap().count());
    let large = fs::read(&path).unwrap();
    tree.write("b.py", "x = 1\n");
    warm_equals_cold(&tree, &[]);
    assert!(packs() == 2 && fs::read(&path).unwrap() == large);
    tree.write("b.py", lines("b", 3_000));
    warm_equals_cold(&tree, &[]);
    assert!(packs() == 1 && fs::read(&path).unwrap().len() > large.len());
}
