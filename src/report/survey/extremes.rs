//! Minimal versus maximal: for each subsystem, for each capability, and what the difference buys.

use serde::Serialize;

use super::links;
use super::sheet::{Cell, Sheet};
use super::words::{interval, ratio, rounded, title_of, whole_percent};
use crate::base::catalogue::CATALOGUE;
use crate::base::label::Label;
use crate::base::number::{counted, grouped};
use crate::compare::{self, End, Ends, Extremes, Standing, Survey};
use crate::runs::{Estimate, wilson};

/// Follows an end that nobody has checked against the source.
const UNREAD: &str = "*";
/// More that lack a subsystem are counted, not named.
const MOST_NAMED: usize = 3;

pub const CHOICE: &str = "The minimal is the smallest real implementation. Neither end can be a size \
    that the source refuted, or one of the harnesses that are held out, unread, to measure error.";

fn with_ends(sheet: Sheet) -> Sheet {
    sheet.text(["minimal"]).numbers(["lines"]).text(["maximal"]).numbers(["lines", "ratio"])
}

fn name(survey: &Survey, end: &End) -> Cell {
    format!("{}{}", title_of(survey, &end.name), if end.read { "" } else { UNREAD }).into()
}

/// A link to the folder or file with most of an end's lines.
fn main_path(survey: &Survey, end: &End, subsystem: Label) -> Option<String> {
    let harness = survey.harness(&end.name)?;
    let main_paths = &harness.measured.as_ref()?.labels.get(&subsystem)?.main_paths;
    links::to(harness, &main_paths.iter().max_by_key(|main_path| main_path.code)?.path, None)
}

fn times(ends: &Ends) -> Cell {
    Cell::or_none(ends.ratio.map(|times| Cell::number(times, ratio(times))))
}

fn note_readings<'a>(sheet: &mut Sheet, survey: &Survey, all: impl Iterator<Item = &'a Ends>) {
    let ends = all.flat_map(|ends| [&ends.minimal, &ends.maximal]).flatten();
    sheet.notes.extend(ends.map(|end| end.read).min().map(|is_read| match is_read {
        true => format!("{CHOICE} Each of these ends was checked against the source."),
        false => format!("{CHOICE} {UNREAD} Not checked against the source."),
    }));
    sheet.notes.extend(survey.publication.ends_note.clone());
}

pub fn subsystems(survey: &Survey) -> Sheet {
    let scaffold = survey.measured().find(|(harness, _)| harness.is_scaffold);
    let sheet = Sheet::new("extremes", "Minimal and maximal").text(["subsystem"]);
    let mut sheet = with_ends(sheet).numbers(scaffold.map(|(it, _)| &it.title)).text(["absent"]);
    for Extremes { subsystem, ends, absent, .. } in &survey.subsystems {
        let mut cells = vec![subsystem.name().into()];
        for end in [&ends.minimal, &ends.maximal] {
            let size = |end: &End| {
                let measured = survey.harness(&end.name)?.measured.as_ref()?;
                Some(Cell::count(end.lines).give_or_take(measured.margin(*subsystem)))
            };
            let named = |end| name(survey, end).linked(main_path(survey, end, *subsystem));
            cells.push(Cell::or_none(end.as_ref().map(named)));
            cells.push(Cell::or_none(end.as_ref().and_then(size)));
        }
        cells.push(times(ends));
        cells.extend(scaffold.map(|(_, measured)| Cell::count(measured.code(*subsystem))));
        let names = match absent.len() {
            ..=MOST_NAMED => {
                Vec::from_iter(absent.iter().map(|it| title_of(survey, it))).join(", ")
            }
            many => format!("{many} harnesses"),
        };
        sheet.row(cells.into_iter().chain([Cell::number(absent.len() as f64, names)]));
    }
    let ratios = || survey.subsystems.iter().filter_map(|it| it.ends.ratio);
    if let Some((least, most)) = ratios().reduce(f64::min).zip(ratios().reduce(f64::max)) {
        let [least, most] = [least, most].map(ratio);
        sheet.finding = format!("A subsystem's largest version is {least} to {most} its smallest");
    }
    note_readings(&mut sheet, survey, survey.subsystems.iter().map(|it| &it.ends));
    sheet.note(
        "Absent: no line of it on firm evidence, and none of its capabilities. A few mislabelled \
         lines move a minimum far, so read a ratio as a magnitude.",
    );
    sheet
}

pub fn capabilities(survey: &Survey) -> Sheet {
    let sheet = Sheet::new("ends", "Minimal and maximal for each capability").text(["capability"]);
    let mut sheet = with_ends(sheet.numbers(["found in", "median lines"]));
    let (all, mut medians) = (survey.ranked().count() as f64, Vec::new());
    for kind in &CATALOGUE {
        let (found, ends) = (survey.implementations(kind.id), &survey.capabilities[kind.id]);
        if found.is_empty() {
            continue;
        }
        let value = found.len() as f64 / all;
        let (low, high) = wilson(value, all);
        let rate = Estimate { value, low: Some(low), high: Some(high) };
        let bounds = interval(rate, |end| format!("{:.0}", 100.0 * end));
        let sized = found.iter().filter(|it| it.standing < Standing::Fragment);
        let median = compare::median(sized.map(|it| it.lines as f64));
        medians.extend(median.map(|it| (it.value.round() as u64, kind.id)));
        let mut cells =
            vec![
                kind.id.into(),
                Cell::number(value, whole_percent(value)).within(bounds),
                Cell::or_none(median.map(|it| {
                    Cell::number(it.value, rounded(it.value)).within(interval(it, rounded))
                })),
            ];
        for end in [&ends.minimal, &ends.maximal] {
            let link = |end: &End| {
                let harness = survey.harness(&end.name)?;
                links::to_capability(harness, harness.measured.as_ref()?.capabilities.get(kind.id)?)
            };
            cells.push(Cell::or_none(end.as_ref().map(|end| name(survey, end).linked(link(end)))));
            cells.push(Cell::or_none(end.as_ref().map(|end| Cell::count(end.lines))));
        }
        sheet.row(cells.into_iter().chain([times(ends)]));
    }
    medians.sort_unstable();
    if let [(least, small), .., (most, large)] = medians[..] {
        let (least, most) = (counted(least, "line"), grouped(most));
        sheet.finding =
            format!("A capability typically takes from {least} ({small}) to {most} ({large})");
    }
    sheet.note(format!(
        "Over {all} harnesses, with 95% intervals. Sizes are estimates of the core, without dialogs \
         and commands, and the median leaves out fragments and refuted sizes.{}",
        super::grounds::of_capabilities(survey)
    ));
    note_readings(&mut sheet, survey, survey.capabilities.values());
    sheet
}

/// What the maximal harness of one subsystem has for its extra lines.
#[derive(Serialize)]
pub struct Purchase {
    subsystem: Label,
    summary: String,
    /// Each end that was checked, and what it is.
    readings: Vec<(Cell, String)>,
    capabilities: Vec<(Cell, String)>,
    folders: Vec<(Cell, String)>,
}

pub fn purchase(survey: &Survey, extremes: &Extremes) -> Option<Purchase> {
    let (least, most) = extremes.ends.minimal.as_ref().zip(extremes.ends.maximal.as_ref())?;
    let harness = survey.harness(&most.name).filter(|_| least.name != most.name)?;
    let (measured, subsystem) = (harness.measured.as_ref()?, extremes.subsystem);
    let (small, smallest) = (title_of(survey, &least.name), survey.harness(&least.name)?.parsed()?);
    let capabilities = measured.capabilities_of(subsystem).map(|(kind, found)| {
        let theirs = smallest.capabilities.get(kind.id);
        let theirs =
            theirs.map(|it| format!(", against {}", grouped(it.lines))).unwrap_or_default();
        let name = Cell::from(kind.id).linked(links::to_capability(harness, found));
        (name, format!("({}{theirs}) {}", counted(found.lines, "line"), kind.buys))
    });
    let mut main_paths = Vec::from_iter(&measured.labels.get(&subsystem)?.main_paths);
    main_paths.sort_by_key(|main_path| std::cmp::Reverse(main_path.code));
    let folders = main_paths.into_iter().map(|main_path| {
        (
            Cell::from(&main_path.path).linked(links::to(harness, &main_path.path, None)),
            grouped(main_path.code),
        )
    });
    let (title, extra) = (&harness.title, grouped(most.lines.saturating_sub(least.lines)));
    let mut summary = format!("{title} has {extra} more lines than {small}");
    if subsystem == Label::Tools {
        summary +=
            &format!(", and {} tools against {}", measured.tools.len(), smallest.tools.len());
    }
    let readings = [least, most].into_iter().filter(|end| end.read).filter_map(|end| {
        let note = &survey.harness(&end.name)?.read.get(subsystem.name())?.note;
        let name = name(survey, end).linked(main_path(survey, end, subsystem));
        Some((name, format!("({}) {note}", counted(end.lines, "line"))))
    });
    Some(Purchase {
        subsystem,
        readings: readings.collect(),
        summary: summary + ".",
        capabilities: capabilities.collect(),
        folders: folders.collect(),
    })
}
