//! A scan as one screen, and as tables.

use std::collections::BTreeMap;

use super::style::{BOLD, DIM, paint, wrap};
use super::table::Align::{Left, Right};
use super::table::{Cell, Table};
use super::{inspect, palette};
use crate::base::escape;
use crate::base::label::Label;
use crate::base::number::{counted, grouped, percent};
use crate::config::review::Reviewer;
use crate::scan::{FileTotal, Scan};

const BAR_WIDTH: usize = 10;
/// Below this many columns, the folders get the room of the bars.
const WIDTH_FOR_BARS: usize = 80;
/// A review is suggested from this share of the product on weak evidence, and this many such lines.
const WEAK_SHARE_FOR_REVIEW: f64 = 0.04;
const WEAK_LINES_FOR_REVIEW: u64 = 50;

pub fn terminal(scan: &Scan, width: usize) -> String {
    let mut out = format!(
        "{}\n{}\n\n",
        paint(BOLD, escape::terminal(&title(scan))),
        wrap(&headline(scan), width)
    );
    out += &overview(scan, width >= WIDTH_FOR_BARS).terminal(width);
    if scan.all_code() > 0 {
        let mut table = Table::new([("", Left); 2]);
        for (title, finding) in inspect::summary(&scan.inventory) {
            table.row([Cell::styled(title, BOLD), finding.into()]);
        }
        out += &format!("\n{}", table.terminal(width));
    }
    for table in breakdowns(scan) {
        out += &format!("\n{}", table.terminal(width));
    }
    out.push('\n');
    for note in notes(scan) {
        out += &format!("{}\n", paint(DIM, wrap(&note, width)));
    }
    out.extend(call_for_review(scan).map(|advice| wrap(advice, width) + "\n"));
    out
}

pub fn markdown(scan: &Scan) -> String {
    let mut out = format!(
        "## {}\n\n{}\n\n",
        escape::markdown(&title(scan)),
        escape::markdown(&headline(scan))
    );
    out += &overview(scan, true).markdown();
    if scan.all_code() > 0 {
        let lines = inspect::summary(&scan.inventory)
            .map(|(title, finding)| format!("**{title}**: {}", escape::markdown(&finding)));
        out += &format!("\n{}\n", lines.join("\\\n"));
    }
    for table in breakdowns(scan) {
        out += &format!("\n{}", table.markdown());
    }
    out.push('\n');
    for note in notes(scan).into_iter().chain(call_for_review(scan).map(str::to_owned)) {
        out += &format!("- {}\n", escape::markdown(&note));
    }
    out
}

/// One table: the finest breakdown that the scan holds.
pub fn csv(scan: &Scan) -> String {
    let Some(places) = places(scan).pop() else {
        let mut table = Table::new(
            ["label", "product", "code", "weak", "prompt_lines", "mostly_in", "margin", "declared"]
                .map(|title| (title, Left)),
        );
        for label in Label::all() {
            let total = &scan.labels[&label];
            let main_path = total
                .main_paths
                .first()
                .map(|main_path| main_path.path.clone())
                .unwrap_or_default();
            let [code, weak, prompt] =
                [total.code, total.weak, total.prompt_lines].map(|lines| lines.to_string());
            table.row([
                label.to_string(),
                label.is_product().to_string(),
                code,
                weak,
                prompt,
                main_path,
                total.margin.map(|lines| lines.to_string()).unwrap_or_default(),
                total.declared.to_string(),
            ]);
        }
        return table.csv();
    };
    let mut table = Table::new(
        ["path", "code"]
            .into_iter()
            .chain(Label::all().map(Label::name))
            .chain(scan.files.is_some().then_some("confidence"))
            .map(|title| (title, Left)),
    );
    let confidence = |file: &FileTotal| file.confidence.map(|it| format!("{it:.2}"));
    for (at, (path, labels)) in places.1.into_iter().enumerate() {
        let lines = Label::all().map(|label| labels.get(&label).copied().unwrap_or(0).to_string());
        let lines = lines.chain(scan.files.as_ref().and_then(|files| confidence(&files[at])));
        table.row(
            [path.to_owned(), labels.values().sum::<u64>().to_string()].into_iter().chain(lines),
        );
    }
    table.csv()
}

pub fn title(scan: &Scan) -> String {
    match &scan.commit {
        Some(commit) => format!("{} at {commit:.10}", scan.name),
        None => scan.name.clone(),
    }
}

fn headline(scan: &Scan) -> String {
    let (product, all) = (scan.product_code(), scan.all_code());
    if all == 0 {
        return "No code found. Ignored and excluded files, prose and data do not count."
            .to_owned();
    }
    let physical: u64 = scan.languages.values().map(|total| total.lines).sum();
    let (name, largest) =
        scan.languages.iter().max_by_key(|(_, total)| total.lines).expect("there is code");
    format!(
        "{} of product code{}: {} of all {} code lines.\nWith comments and blanks, {} ({} of them {name}).",
        counted(product, "line"),
        String::from_iter(
            scan.coverage.product_margin.map(|it| format!(" ({})", plus_or_minus(it)))
        ),
        percent(product, all),
        grouped(all),
        counted(physical, "line"),
        grouped(largest.lines),
    )
}

fn overview(scan: &Scan, with_bars: bool) -> Table {
    let columns = [
        ("", Left),
        ("lines", Right),
        ("margin", Right),
        ("share", Right),
        ("", Left),
        ("prompt", Right),
        ("mostly in", Left),
    ];
    let mut table = Table::new(columns);
    let largest = Label::product().map(|label| scan.code(label)).max().unwrap_or(0);
    let groups = [&Label::SUBSYSTEMS[..], &Label::OTHER_PRODUCT, &Label::NOT_PRODUCT];
    for (index, group) in groups.into_iter().enumerate() {
        if index > 0 {
            table.gap();
        }
        if !group[0].is_product() {
            table.row([Cell::styled("not the product", DIM)]);
        }
        for &label in group {
            let total = &scan.labels[&label];
            let only_if = |shown: bool, text: String| if shown { text } else { String::new() };
            let main_path = total.main_paths.first();
            let main_path = main_path.map(|main_path| {
                format!("{:>3}% {}", 100 * main_path.code / total.code, main_path.path)
            });
            table.row([
                Cell::styled(
                    label.name(),
                    if label.is_subsystem() { BOLD } else { anstyle::Style::new() },
                ),
                grouped(total.code).into(),
                Cell::styled(total.margin.map(plus_or_minus).unwrap_or_default(), DIM),
                only_if(label.is_product(), percent(total.code, scan.product_code())).into(),
                Cell::styled(
                    only_if(label.is_product() && with_bars, bar(total.code, largest)),
                    palette::terminal(label),
                ),
                only_if(total.prompt_lines > 0, grouped(total.prompt_lines)).into(),
                Cell::styled(main_path.unwrap_or_default(), DIM),
            ]);
        }
    }
    let prose: u64 = scan.prose_and_data.values().map(|total| total.code).sum();
    table.row(["prose and data".to_owned(), grouped(prose)]);
    table
}

fn plus_or_minus(margin: u64) -> String {
    format!("±{}", grouped(margin))
}

fn bar(lines: u64, largest: u64) -> String {
    let eighths = (lines.min(largest) * 8 * BAR_WIDTH as u64).div_ceil(largest.max(1)) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

type Places<'a> = (&'static str, Vec<(&'a str, BTreeMap<Label, u64>)>);

fn places(scan: &Scan) -> Vec<Places<'_>> {
    let dirs = scan.dirs.iter().map(|dirs| {
        ("folder", dirs.iter().map(|dir| (dir.path.as_str(), dir.labels.clone())).collect())
    });
    let files = scan.files.iter().map(|files| {
        ("file", files.iter().map(|file| (file.path.as_str(), file.code_by_label())).collect())
    });
    dirs.chain(files).collect()
}

fn breakdowns(scan: &Scan) -> impl Iterator<Item = Table> {
    places(scan).into_iter().map(|(title, places)| {
        let mut table = Table::new([(title, Left), ("lines", Right), ("labels", Left)]);
        for (path, labels) in places {
            let mut largest_first: Vec<_> = labels.iter().collect();
            largest_first.sort_by_key(|&(_, lines)| std::cmp::Reverse(lines));
            let parts: Vec<_> = largest_first
                .iter()
                .map(|&(label, &lines)| format!("{label} {}", grouped(lines)))
                .collect();
            table.row([path.to_owned(), grouped(labels.values().sum::<u64>()), parts.join(", ")]);
        }
        table
    })
}

fn notes(scan: &Scan) -> Vec<String> {
    let not_parsed = scan.coverage.not_parsed.iter();
    let not_parsed: Vec<_> = not_parsed
        .map(|(reason, total)| format!("{} ({reason})", counted(total.code, "line")))
        .collect();
    let mut notes = vec![format!(
        "Weak evidence: {} of product lines. Skipped: {}{}.",
        percent(weak(scan), scan.product_code()),
        counted(scan.skipped.len() as u64, "path"),
        if scan.skipped.is_empty() { "" } else { ", listed in --format json" },
    )];
    notes.push(format!(
        "Not parsed: {}.",
        if not_parsed.is_empty() { "nothing".to_owned() } else { not_parsed.join(", ") }
    ));
    let (relabelled, declared) = (scan.coverage.relabelled, declared(scan));
    if relabelled + declared > 0 {
        let by = match scan.coverage.reviewed_by {
            Some(Reviewer::Model) => "a model's review",
            Some(Reviewer::Person) => "a person's review",
            None => "your rules",
        };
        let [relabelled, declared] = [relabelled, declared].map(|lines| counted(lines, "line"));
        notes.push(format!("Declared by {by}: {declared}. Relabelled: {relabelled}."));
    }
    notes.push(
        "Labels are estimates. A careful labelling comes within the margin two times in three: see \
         anatomy's docs/accuracy.md. For the evidence: anatomy explain PATH[:LINE]"
            .to_owned(),
    );
    notes
}

fn weak(scan: &Scan) -> u64 {
    Label::product().map(|label| scan.labels[&label].weak).sum()
}

fn declared(scan: &Scan) -> u64 {
    scan.labels.values().map(|total| total.declared).sum()
}

/// Where a review could move the table by much.
fn call_for_review(scan: &Scan) -> Option<&'static str> {
    let (weak, product) = (weak(scan), scan.product_code());
    if weak >= WEAK_LINES_FOR_REVIEW && weak as f64 >= WEAK_SHARE_FOR_REVIEW * product as f64 {
        return Some("Many labels are in doubt. To have your agent correct them: anatomy review");
    }
    (scan.code(Label::Dev) > product.max(WEAK_LINES_FOR_REVIEW) && declared(scan) == 0).then_some(
        "More code reads as dev than as product. To have your agent check that: anatomy review",
    )
}
