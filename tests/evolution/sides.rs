//! The ways to name the two sides of a diff.

use serde_json::json;

use crate::harness;
use crate::tree::{PROGRAM, Tree, has, lines, stdout};

#[track_caller]
fn product(tree: &Tree, args: &[&str]) -> [u64; 2] {
    let diff = tree.json(&[&["diff"], args].concat());
    ["old", "new"].map(|side| diff["product"][side].as_u64().unwrap())
}

#[test]
fn revisions_folders_urls_and_saved_scans_agree() {
    let tree = harness();
    tree.git(&["tag", "v1"]);
    tree.git(&["clone", "--quiet", ".", "../before"]);
    tree.text(&["scan", "--by-file", "--format", "json", "-o", "../before.json"]);
    tree.write(
        "../Café 1.JSON",
        format!("\u{feff}{}", tree.read("../before.json").replace('\n', "\r\n")),
    );
    tree.write("tools/edit.py", lines("edit", 6));
    tree.commit("2025-02-01");
    tree.git(&["clone", "--quiet", "--bare", ".", "../bare.git"]);
    let url = format!("file://{}", tree.root.display());
    let forms: [&[&str]; 9] = [
        &["v1", "main"],
        &["v1..main"],
        &["v1.."],
        &["HEAD~1"],
        &["../before", "."],
        &["../before.json", "HEAD"],
        &["../Café 1.JSON", &url],
        &["v1", "main", "--repo", &url],
        &["v1", "--repo", "../bare.git"],
    ];
    let expected = json!({"old": 30, "new": 36, "added": 6, "removed": 0, "relabelled": 0});
    for form in forms {
        assert_eq!(tree.json(&[&["diff"], form].concat())["product"], expected, "{form:?}");
    }
    let mut from_below = tree.command(PROGRAM);
    from_below.current_dir(tree.root.join("loop")).args(["diff", "v1"]);
    has(&stdout(from_below.output().unwrap()), &["→ work tree", "from 30 to 36"]);
}

#[test]
fn three_dots_leave_out_what_the_base_gained_since() {
    let tree = harness();
    tree.git(&["branch", "topic"]);
    tree.write("tools/edit.py", lines("edit", 6));
    tree.commit("2025-02-01");
    tree.git(&["switch", "--quiet", "topic"]);
    tree.write("safety/gate.py", lines("gate", 2));
    tree.commit("2025-02-02");
    assert_eq!(product(&tree, &["main..topic"]), [36, 32]);
    assert_eq!(product(&tree, &["main...topic"]), [30, 32]);
}

#[test]
fn a_name_that_is_a_folder_and_a_branch_is_not_guessed() {
    let tree = harness();
    tree.git(&["branch", "tools"]);
    tree.fails(&["diff", "tools", "HEAD"], &["both a path and a revision", "./tools", "tools~0"]);
    assert_eq!(product(&tree, &["tools~0", "HEAD"]), [30, 30]);
    assert_eq!(tree.json(&["diff", "./tools", "HEAD"])["old"]["commit"], json!(null));
}

#[test]
fn bad_sides_are_named() {
    let tree = harness();
    tree.fails(
        &["diff", "v9"],
        &["`v9` is not a folder, a file or a revision", "unknown revision"],
    );
    tree.fails(&["diff", "HEAD..v9"], &["unknown revision `v9`"]);
    tree.write("../cut.json", "{\"schema\": 1, \"lab");
    tree.fails(&["diff", "../cut.json"], &["cut.json", "not a saved scan"]);
    tree.write("../next.json", "{\"schema\": 99}");
    tree.fails(&["diff", "../next.json"], &["next.json", "newer version"]);
    tree.write("anatomy.toml", "\n[labls]\n");
    tree.fails(&["diff", "HEAD"], &["work tree: anatomy.toml, line 2"]);
    Tree::of(&[]).fails(&["diff", "v1", "v2"], &["in no git repository", "--repo"]);
}
