//! A removal plan, as a list to work through.

use crate::audit::removal::Plan;
use crate::audit::removal::plan::{Quote, Target};
use crate::base::escape;
use crate::base::number::counted;
use crate::report::style::{BOLD, paint};

const MOST_ROWS: usize = 10;

pub fn plan(plan: &Plan, shows_all: bool) -> String {
    let mut savings = counted(plan.lines, "line");
    if plan.tokens > 0 {
        savings += &format!(", and about {} on every request", counted(plan.tokens, "token"));
    }
    let mut out =
        format!("Removing {} saves {savings}.\n", escape::terminal(&plan.target.to_string()));
    let quotes = |all: &[Quote]| -> Vec<String> {
        all.iter().map(|it| format!("{}:{}  {}", it.place.path, it.place.line, it.text)).collect()
    };
    let definitions = plan
        .definitions
        .iter()
        .map(|it| format!("{}:{}-{}  {}", it.path, it.start, it.end, it.name));
    let blocks = plan.blocks.iter().map(|it| format!("{}:{}-{}", it.path, it.start, it.end));
    let is_tool = matches!(plan.target, Target::Tool(_));
    let sections = [
        ("Tools that go with it", if is_tool { Vec::new() } else { plan.tools.clone() }),
        ("Delete these files", plan.files.clone()),
        ("Delete these lines", definitions.chain(blocks).collect()),
        ("Edit the code that registers or uses it", quotes(&plan.uses)),
        ("Delete or edit its tests", plan.tests.clone()),
        ("Remove the dependencies that are left unused", plan.dependencies.clone()),
        ("Reword the prompts, documents and settings that name it", quotes(&plan.mentions)),
    ];
    for (title, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        out += &format!("\n{}\n", paint(BOLD, title));
        let shown = if shows_all { rows.len() } else { rows.len().min(MOST_ROWS) };
        rows[..shown].iter().for_each(|row| out += &format!("  {}\n", escape::terminal(row)));
        if shown < rows.len() {
            out += &format!("  and {} more: `--all`\n", rows.len() - shown);
        }
    }
    out
}
