//! What a survey of many harnesses adds: ends that can be trusted, gaps, and its own error.

use serde_json::json;

use super::*;

/// Saves a scan of `SMALL` whose compaction has `lines` lines, and returns its entry.
fn with_compaction(world: &World, name: &str, lines: u32) -> String {
    let scan = world.harness(name, SMALL).run(&format!("scan {name} --format json"));
    let mut scan: Value = serde_json::from_str(&scan).unwrap();
    scan["capabilities"]["compaction"] = capability("history.py", 1, lines);
    world.write(&format!("{name}.json"), scan.to_string());
    format!("[[harness]]\nname = '{name}'\npath = '{name}.json'\n")
}

#[test]
fn a_minimum_is_neither_a_fragment_nor_what_a_reading_refuted() {
    let world = World::new();
    let reading = |name, lines, holds| {
        format!("[read.{name}]\ncompaction = {{ lines = {lines}, holds = {holds}, note = 'n' }}\n")
    };
    let manifest = [
        with_compaction(&world, "setting", 1),
        with_compaction(&world, "stray", 8) + &reading("stray", 8, false),
        with_compaction(&world, "real", 40) + &reading("real", 38, true),
        with_compaction(&world, "grown", 400) + &reading("grown", 90, false),
    ];
    let report = world.write("m.toml", manifest.concat()).survey("");
    let ends = json!({
        "minimal": {"name": "real", "lines": 40, "read": true},
        "maximal": {"name": "grown", "lines": 400, "read": false},
        "ratio": 10.0,
    });
    assert_eq!(report["capabilities"]["compaction"], ends);
    assert_has(&world.read("out/README.md"), "| real | 40 | grown\\* | 400 | 10× |");

    for (wrong, complaint) in [
        (reading("reel", 8, true), "read.reel: no such harness"),
        (
            reading("setting", 8, true).replace("compaction", "compact"),
            "`compact` is not a subsystem",
        ),
    ] {
        assert_has(
            &world.write("m.toml", manifest.concat() + &wrong).fail("survey m.toml"),
            complaint,
        );
    }
}

#[test]
fn a_capability_is_ranked_by_its_core_with_its_spans() {
    let world = World::new();
    with_compaction(&world, "more", 90);
    with_compaction(&world, "less", 12);
    world.harness("none", SMALL);
    let rank = |format| {
        world.run(&format!(
            "compare more.json less.json none --capability Compaction --format {format}"
        ))
    };
    let ranking: Value = serde_json::from_str(&rank("json")).unwrap();
    let first = &ranking["implementations"][0];
    assert_eq!(
        [&first["name"], &first["lines"], &first["interface_lines"]],
        [&json!("less"), &json!(12), &json!(5)]
    );
    assert_eq!(
        (&ranking["maximal"]["name"], &ranking["not_found"]),
        (&json!("more"), &json!(["none"]))
    );
    assert_has(&rank("table"), "Minimal: less, 12 lines\n     12 core      history.py:1-12\n");
    assert_has(&rank("csv"), "\nmore,90,5,unread,history.py,1,90,");
    assert_has(&rank("markdown"), "| less | 12 | 5 | history.py:1-12 | Minimal. |");
    assert_has(&world.fail("compare --capability compact"), "did you mean `compaction`?");
}

#[test]
fn each_end_of_the_built_in_survey_links_to_lines_of_its_source() {
    let ranking = World::new().run("compare --capability compaction --format json");
    let ranking: Value = serde_json::from_str(&ranking).unwrap();
    for end in ["minimal", "maximal"] {
        let mut all = ranking["implementations"].as_array().unwrap().iter();
        let span = &all.find(|it| it["name"] == ranking[end]["name"]).unwrap()["spans"][0];
        assert_has(span["url"].as_str().unwrap(), &format!("#L{}-L{}", span["start"], span["end"]));
    }
}

#[test]
fn captured_harnesses_have_a_table_of_their_own_even_without_source() {
    let page = World::new().run("compare claude-code pi acai --format latex");
    let table = page.split("The first request, as it was sent").nth(1).unwrap();
    let rows = table.split("\\bottomrule").next().unwrap().lines();
    let names = rows.filter_map(|row| row.strip_prefix("{}")?.split(" &").next());
    assert_eq!(Vec::from_iter(names), ["Pi", "Claude Code"]);
}

#[test]
fn a_harness_that_is_not_parsed_has_empty_cells_and_a_warning() {
    let world = World::new();
    world.harness("sub/small", SMALL).write("sub/ruby/agent.rb", "puts 1\n".repeat(50));
    let entries =
        ["small", "ruby"].map(|it| format!("[[harness]]\nname = '{it}'\npath = '{it}'\n"));
    world.write("sub/m.toml", entries.concat());
    let output = world.anatomy("survey sub/m.toml -o out").output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        "ruby: 100.0% of the product is in languages",
    );
    let table = world.read("out/survey.csv");
    let rows = csv::Reader::from_reader(table.as_bytes()).into_deserialize();
    let rows: Vec<std::collections::HashMap<String, String>> = rows.map(Result::unwrap).collect();
    let cells = |name: &str| {
        let row = rows.iter().find(|row| row["name"] == name).unwrap();
        ["status", "product", "has_skills", "tools_defined"].map(|column| row[column].as_str())
    };
    assert_eq!(cells("ruby"), ["unparsed", "50", "", ""]);
    assert_eq!(cells("small"), ["measured", "20", "0", "0"]);
    assert_eq!(world.report()["statistics"]["harnesses"], 1);
}

#[test]
fn the_page_works_out_its_error_from_the_blind_sample() {
    let world = World::new();
    let manifest = world.upstream("small", SMALL) + &world.upstream("large", LARGE);
    world.write("m.toml", format!("publication.sample = 'blind.tsv'\n{manifest}"));
    let rows = "\u{feff}Harness\tPath\tLine\tLabel\tAlt\r\n\
                small\tloop/a.py\t3\tLoop\t-\r\n\r\n\
                small\ttools/b.py\t4\tsafety\ttools\r\n\
                large\tui/c.py\t9\tsupport\r\n\
                large\tgone.py\t1\tloop\t\r\n";
    let report = world.write("blind.tsv", rows).survey("");
    let misses = json!([["ui/c.py", 9, "interface"], ["gone.py", 1, null]]);
    assert_eq!(row(&report, "large")["sample"]["misses"], misses);
    let page = world.read("out/index.html");
    assert_has(
        &page,
        "of 4 lines from 2 of these harnesses, 50.0% are right (95% interval 15.0–85.0)",
    );
    assert_has(&page, "100% of 2 given to the seven subsystems");
    assert_has(&page, "25.0% have the sample");
    assert_eq!(row(&report, "large")["sample"]["given"], json!({"interface": [1, 0]}));

    for (row, complaint) in [
        ("small\ta.py\t1\tlop", "line 1: no label is named `lop`"),
        ("small a.py 1 loop", "too few columns"),
        ("smal\ta.py\t1\tloop", "lists no harness named `smal`"),
    ] {
        assert_has(&world.write("blind.tsv", row).fail("survey m.toml"), complaint);
    }
}
