//! `anatomy compare --capability`: each harness's implementation of one capability, by size.

use schemars::JsonSchema;
use serde::Serialize;

use super::sheet::{Cell, Sheet};
use super::words::ratio;
use super::{extremes, grounds, links};
use crate::base::catalogue;
use crate::base::escape;
use crate::base::number::{counted, grouped};
use crate::compare::{End, Ends, Implementation, Span, Standing, Survey};
use crate::inventory::capabilities::CapabilityPart;
use crate::report::style::{BOLD, paint, wrap};

#[derive(Serialize, JsonSchema)]
pub struct Ranking<'a> {
    /// The version of this format.
    schema: u32,
    pub capability: &'a str,
    #[serde(flatten)]
    ends: &'a Ends,
    /// Smallest first.
    implementations: Vec<Entry<'a>>,
    /// The harnesses in whose source it was not found.
    not_found: Vec<&'a str>,
    /// Those without source, or in a language that is not parsed.
    not_measured: Vec<&'a str>,
    #[serde(skip)]
    survey: &'a Survey,
}

#[derive(Serialize, JsonSchema)]
struct Entry<'a> {
    /// The harness's.
    name: &'a str,
    /// Those of the core.
    lines: u64,
    /// Those of its dialogs, commands and routes.
    interface_lines: Option<u32>,
    /// How far its size can be trusted.
    standing: Standing,
    /// What a check of its source found.
    note: Option<&'a str>,
    /// The heart of the core first. They may hold fewer lines than there are.
    spans: Vec<Linked<'a>>,
    #[serde(skip)]
    of: Implementation<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Linked<'a> {
    path: &'a str,
    start: u32,
    end: u32,
    lines: u32,
    part: CapabilityPart,
    /// To these lines, at the commit that was scanned.
    url: Option<String>,
}

/// How far an implementation's size can be trusted.
pub fn remark(it: &Implementation<'_>) -> String {
    let note = it.note.unwrap_or_default();
    match it.standing {
        Standing::Read => format!("Checked: {note}"),
        Standing::Refuted => format!("Refuted: {note}"),
        Standing::Fragment => "Only a fragment was found.".to_owned(),
        Standing::HeldOut => "Held out to measure error, so not checked.".to_owned(),
        Standing::Unread => String::new(),
    }
}

impl<'a> Ranking<'a> {
    /// `capability` is one of the catalogue's.
    pub fn of(survey: &'a Survey, capability: &'a str) -> Self {
        let entry = |of: Implementation<'a>| {
            let found = &of.measured.capabilities[capability];
            let linked = |part| {
                move |span: &'a Span| {
                    let Span(path, start, end, lines) = span;
                    let url = links::to_span(of.harness, span);
                    Linked { path, start: *start, end: *end, lines: *lines, part, url }
                }
            };
            let core = found.core.iter().map(linked(CapabilityPart::Core));
            let spans = core.chain(found.interface.iter().map(linked(CapabilityPart::Interface)));
            let Implementation { harness, lines, standing, note, .. } = of;
            let (name, interface_lines) = (harness.name.as_str(), found.interface_lines);
            Entry { name, lines, interface_lines, standing, note, spans: spans.collect(), of }
        };
        let lacking = survey.ranked().filter(|(_, it)| !it.capabilities.contains_key(capability));
        let unknown = survey.harnesses.iter().filter(|harness| harness.parsed().is_none());
        Self {
            schema: 1,
            capability,
            ends: &survey.capabilities[capability],
            implementations: survey.implementations(capability).into_iter().map(entry).collect(),
            not_found: lacking.map(|(harness, _)| harness.name.as_str()).collect(),
            not_measured: unknown.map(|harness| harness.name.as_str()).collect(),
            survey,
        }
    }

    fn summary(&self) -> String {
        let does = catalogue::kind(self.capability).map_or("", |kind| kind.does);
        let (found, all) = (self.implementations.len(), self.survey.ranked().count());
        let spread = self.ends.ratio.filter(|_| found > 1);
        let spread = spread.map(|it| format!(" The maximal is {} the minimal.", ratio(it)));
        let (id, spread) = (self.capability, spread.unwrap_or_default());
        format!("{id}: the harness {does}. Found in {found} of {all}.{spread}")
    }

    fn entry(&self, end: &Option<End>) -> Option<&Entry<'a>> {
        self.implementations.iter().find(|it| end.as_ref().is_some_and(|end| end.name == it.name))
    }

    pub fn sheet(&self) -> Sheet {
        let mut sheet = (Sheet::new("ranking", "Implementations, smallest first")
            .text(["harness"]))
        .numbers(["core", "interface"])
        .text(["start at"])
        .prose("remark");
        let is = |end: &Option<End>, name| end.as_ref().is_some_and(|end| end.name == name);
        for it in &self.implementations {
            let start =
                it.spans.first().map(|span| Cell::from(span.place()).linked(span.url.clone()));
            let ends = [("Minimal. ", &self.ends.minimal), ("Maximal. ", &self.ends.maximal)];
            let ends = ends.into_iter().filter(|end| is(end.1, it.name)).map(|end| end.0);
            let remark = (String::from_iter(ends) + &remark(&it.of)).trim().into();
            let interface = Cell::or_none(it.interface_lines.map(Cell::count));
            sheet.harness_row(
                it.of.harness,
                [Cell::count(it.lines), interface, Cell::or_none(start), remark],
            );
        }
        sheet.note(self.summary());
        sheet.note(format!(
            "The core is the code that does the work, and the interface its dialogs, commands and \
             routes. Both are estimates. {}{}",
            extremes::CHOICE,
            grounds::of_capabilities(self.survey),
        ));
        sheet
    }

    pub fn csv(&self) -> String {
        let titles = "name lines interface_lines standing path start end url note";
        let mut sheet = Sheet::default().text(titles.split(' '));
        for it in &self.implementations {
            let interface = it.interface_lines.map(|lines| lines.to_string()).unwrap_or_default();
            let sizes =
                [it.name.to_owned(), it.lines.to_string(), interface, standing(it.standing).into()];
            let heart = it.spans.first().map(|span| {
                let url = span.url.clone().unwrap_or_default();
                [span.path.to_owned(), span.start.to_string(), span.end.to_string(), url]
            });
            let note = it.note.unwrap_or_default().to_owned();
            sheet.row(
                sizes.into_iter().chain(heart.unwrap_or_default()).chain([note]).map(Cell::from),
            );
        }
        sheet.csv()
    }
}

fn standing(standing: Standing) -> &'static str {
    match standing {
        Standing::Read => "read",
        Standing::Unread => "unread",
        Standing::HeldOut => "held_out",
        Standing::Fragment => "fragment",
        Standing::Refuted => "refuted",
    }
}

impl Linked<'_> {
    fn place(&self) -> String {
        format!("{}:{}-{}", self.path, self.start, self.end)
    }
}

/// The ranking, and below it, where the eye lands, the spans of both ends and of the user's own.
pub fn terminal(ranking: &Ranking<'_>, width: usize) -> String {
    let prose = |text: &str| wrap(&escape::terminal(text), width) + "\n";
    let mut out = prose(&ranking.summary());
    if !ranking.implementations.is_empty() {
        let mut sheet = ranking.sheet();
        sheet.notes.remove(0);
        for (row, it) in sheet.rows.iter_mut().zip(&ranking.implementations) {
            let word = Some(it.standing).filter(|it| *it != Standing::Unread).map_or("", standing);
            row.cells[4] = word.replace('_', " ").into();
        }
        out += &format!("\n{}", sheet.terminal(width));
    }
    let focus = ranking.survey.focus().map(|(harness, _)| harness);
    let own = ranking.implementations.iter().find(|it| it.of.harness.is_focus);
    let (minimal, maximal) = (&ranking.ends.minimal, &ranking.ends.maximal);
    let shown =
        [("Minimal", ranking.entry(minimal)), ("Maximal", ranking.entry(maximal)), ("Chosen", own)];
    for (role, it) in shown.into_iter().filter_map(|(role, it)| Some((role, it?))) {
        let heading = format!("{role}: {}, {}", it.of.harness.title, counted(it.lines, "line"));
        out += &format!("\n{}\n", paint(BOLD, prose(&heading).trim_end()));
        out.extend(Some(remark(&it.of)).filter(|it| !it.is_empty()).map(|it| prose(&it)));
        for span in &it.spans {
            let part = if span.part == CapabilityPart::Core { "core" } else { "interface" };
            let place = escape::terminal(&span.url.clone().unwrap_or_else(|| span.place()));
            out += &format!("  {:>5} {part:9} {place}\n", grouped(span.lines));
        }
        let core = it.spans.iter().filter(|span| span.part == CapabilityPart::Core);
        let rest = it.lines.saturating_sub(core.map(|span| u64::from(span.lines)).sum());
        if rest > 0 {
            out += &format!(
                "  {:>5} more, which `anatomy inspect --format json` lists\n",
                grouped(rest)
            );
        }
    }
    let lacking = focus.filter(|it| own.is_none() && it.parsed().is_some());
    out.extend(lacking.map(|it| format!("\n{}", prose(&format!("Not found in {}.", it.title)))));
    out
}
