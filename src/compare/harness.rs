//! One row of a survey: counts, names and places, and none of the harness's own text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manifest::{AnswerKey, Entry, Reading, Reported};
use super::run_figures::RunFigures;
use super::sample::{Drawn, Tally};
use crate::base::catalogue::{CATALOGUE, Kind};
use crate::base::label::Label;
use crate::capture::Saved;
use crate::config::review::Reviewer;
use crate::inventory::capabilities::{Capability, CapabilityPart};
use crate::inventory::prompts::FirstRequest;
use crate::inventory::{Captured, Inventory};
use crate::scan::{FileTotal, LabelTotal, Scan};
use crate::source::clone;
use crate::syntax::NotParsed;

/// Of each capability, so many spans are kept: a scan has the rest.
const MOST_CORE_SPANS: usize = 4;
const MOST_INTERFACE_SPANS: usize = 1;
/// Fewer lines in one place are a mention or a setting, and no implementation.
const SHORTEST_IMPLEMENTATION: u32 = 3;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Harness {
    pub name: String,
    pub title: String,
    pub url: Option<String>,
    pub pypi: Option<String>,
    pub version: Option<String>,
    pub commit: Option<String>,
    /// Of this version, as `2026-07-09`.
    pub date: Option<String>,
    pub answer_key: Option<AnswerKey>,
    pub read: BTreeMap<String, Reading>,
    /// Labels whose lines this source lacks, in part or whole.
    pub not_comparable: Vec<Label>,
    pub note: Option<String>,
    /// A study's figures.
    pub reported: Option<Reported>,
    /// Null where there is no source, or it could not be read.
    pub measured: Option<Measured>,
    /// Why the source could not be read.
    pub error: Option<String>,
    pub runs: Option<RunFigures>,
    /// What it really sent. Null without a capture.
    pub sent: Option<Sent>,
    /// How its labels did in the survey's blind sample. Null where none of its lines was drawn.
    pub sample: Option<Tally>,
    #[serde(skip)]
    pub drawn: Vec<Drawn>,
    /// The user's own, among harnesses of the built-in survey.
    #[serde(skip)]
    pub is_focus: bool,
    /// The reference harness, which stands beside the others and is never ranked.
    pub is_scaffold: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Measured {
    /// A hash of the queries, weights and code that made the scan.
    pub rules: String,
    pub labels: BTreeMap<Label, LabelTotal>,
    /// Lines by programming language, with comments, blanks and tests.
    pub physical: BTreeMap<String, u64>,
    /// Lines of the product with their comments and blanks; null for a scan without `--by-file`.
    pub physical_product: Option<u64>,
    /// Code lines whose label `anatomy.toml` changed.
    pub relabelled: u64,
    /// Files that should have been read, and could not be.
    pub unread_files: u64,
    /// Lines of the product in languages that are not parsed. Where that is most of it, no loop,
    /// tool or capability is given.
    #[serde(default)]
    pub unparsed: u64,
    /// Plus or minus, in lines.
    pub product_margin: Option<u64>,
    /// Who reviewed the labels.
    pub reviewed_by: Option<Reviewer>,
    pub main_loop: Option<MainLoop>,
    pub tools: Vec<Tool>,
    pub first_request: Option<FirstRequest>,
    /// Only those that were found.
    pub capabilities: BTreeMap<String, Found>,
    /// For the HTML page alone.
    #[serde(skip)]
    pub files: Vec<LabelledFile>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    #[serde(flatten)]
    pub capture: Captured,
    pub first_request: FirstRequest,
    /// Tokens by name.
    pub tools: BTreeMap<String, u32>,
    /// The version that was run, where the capture says.
    pub version: Option<String>,
    /// Whether that is another than the row's, or may be.
    #[serde(default)]
    pub other_version: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct MainLoop {
    pub name: String,
    pub path: String,
    pub start: u32,
    pub end: u32,
    pub code: u32,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub tokens: u32,
    pub default: Option<bool>,
}

/// A capability's size, and its best evidence.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    /// Those of its core.
    pub lines: u32,
    pub path: Option<String>,
    pub line: Option<u32>,
    /// Those of its dialogs, commands and routes. Null in a scan that was saved without spans.
    pub interface_lines: Option<u32>,
    /// Whether a review says that it is there, or where.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub declared: bool,
    /// The span with the evidence, and then the longest.
    #[serde(default)]
    pub core: Vec<Span>,
    #[serde(default)]
    pub interface: Vec<Span>,
}

/// A path, the first line, the last, and how many of those are code.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Span(pub String, pub u32, pub u32, pub u32);

/// A file, and its product lines by label.
#[derive(Clone)]
pub struct LabelledFile {
    pub path: String,
    pub lines: BTreeMap<Label, u64>,
    /// Where the file has several labels: the first and last line of each one's longest run.
    pub runs: BTreeMap<Label, (u32, u32)>,
}

impl Harness {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), title: name.to_owned(), ..Self::default() }
    }

    /// What the manifest says, with nothing measured yet.
    pub fn listed(entry: &Entry) -> Self {
        let entry = entry.clone();
        Self {
            title: entry
                .title
                .filter(|title| !title.trim().is_empty())
                .unwrap_or_else(|| entry.name.clone()),
            name: entry.name,
            url: entry.url.as_deref().map(clone::without_credentials),
            pypi: entry.pypi,
            version: entry.version,
            commit: entry.commit,
            date: entry.date,
            answer_key: entry.answer_key,
            read: entry.read,
            drawn: entry.drawn,
            not_comparable: entry.not_comparable,
            note: entry.note,
            reported: entry.reported,
            ..Self::default()
        }
    }

    pub fn with_scan(self, scan: Scan) -> Self {
        let sent = Sent::of(&scan.inventory);
        let sample = scan.files.as_deref().and_then(|files| Tally::of(&self.drawn, files));
        let commit = scan.commit.clone();
        Self { commit, sent, sample, measured: Some(Measured::of(scan)), ..self }
    }

    /// Beside what the source gave, which stays as it is.
    pub fn with_capture(self, capture: Option<&Saved>) -> Self {
        let Some(capture) = capture else { return self };
        let mut inventory = Inventory::default();
        capture.apply(&mut inventory, None, self.commit.as_deref());
        let (version, other_version) =
            (capture.conditions.version.clone(), self.is_not_of(capture));
        Self { sent: Sent::of(&inventory).map(|it| Sent { version, other_version, ..it }), ..self }
    }

    /// Whether the row is pinned, and the capture names a version that is not known to be that pin.
    pub fn is_not_of(&self, capture: &Saved) -> bool {
        let Some(version) = &capture.conditions.version else { return false };
        let is_named = self.version.as_deref().is_some_and(|own| {
            let own = own.trim_start_matches('v');
            version.split_whitespace().any(|word| word.trim_start_matches('v') == own)
        });
        let is_same_commit = self.commit.is_some() && self.commit == capture.conditions.commit;
        (self.url.is_some() || self.pypi.is_some()) && !is_named && !is_same_commit
    }

    /// What was measured, if the loop, the tools and the capabilities were looked for.
    pub fn parsed(&self) -> Option<&Measured> {
        self.measured.as_ref().filter(|measured| measured.is_parsed())
    }

    /// Measured if there is a capture, and else estimated.
    pub fn first_request(&self) -> Option<FirstRequest> {
        self.sent
            .as_ref()
            .map(|sent| sent.first_request)
            .or(self.measured.as_ref().and_then(|it| it.first_request))
    }

    /// How many tools it offers: at least, and at most.
    pub fn default_tools(&self) -> Option<(u64, u64)> {
        let sent =
            self.sent.as_ref().map(|sent| (sent.tools.len() as u64, sent.tools.len() as u64));
        sent.or(self.parsed().map(Measured::default_tools))
    }

    pub fn is_comparable(&self, label: Label) -> bool {
        !self.not_comparable.contains(&label)
    }

    /// Whether its product total, and so each share of it, can stand beside the others'.
    pub fn has_whole_product(&self) -> bool {
        Label::product().all(|label| self.is_comparable(label))
    }

    /// The study's version, where we read another.
    pub fn other_version(&self) -> Option<&str> {
        let theirs = self.reported.as_ref()?.version.as_deref()?;
        (self.measured.is_some() && self.version.as_deref() != Some(theirs)).then_some(theirs)
    }
}

impl Sent {
    fn of(inventory: &Inventory) -> Option<Self> {
        let sent = inventory.tools.iter().filter(|tool| tool.default == Some(true));
        Some(Self {
            capture: inventory.capture.clone()?,
            first_request: inventory.first_request?,
            tools: sent.map(|tool| (tool.name.clone(), tool.tokens)).collect(),
            version: None,
            other_version: false,
        })
    }
}

impl Measured {
    fn of(scan: Scan) -> Self {
        let unread_files = scan.unread_files();
        let unparsed = unparsed(&scan);
        let is_parsed = 2 * unparsed <= scan.product_code();
        let inventory = if is_parsed { scan.inventory } else { Inventory::default() };
        let tools = inventory.tools.into_iter().map(|tool| Tool {
            name: tool.name,
            path: tool.path,
            line: tool.line,
            tokens: tool.tokens,
            default: tool.default,
        });
        let present = inventory.capabilities.into_iter().filter(|(_, found)| found.present);
        let capabilities = present.map(|(id, found)| (id, Found::of(found)));
        Self {
            rules: scan.rules,
            labels: scan.labels,
            physical: scan.languages.into_iter().map(|(name, total)| (name, total.lines)).collect(),
            physical_product: scan.files.as_deref().map(physical_product),
            relabelled: scan.coverage.relabelled,
            unread_files,
            unparsed,
            product_margin: scan.coverage.product_margin,
            reviewed_by: scan.coverage.reviewed_by,
            main_loop: inventory.main_loop.into_iter().next().map(|best| MainLoop {
                name: best.name,
                path: best.path,
                start: best.start,
                end: best.end,
                code: best.code,
            }),
            tools: tools.collect(),
            first_request: inventory.first_request,
            capabilities: capabilities.collect(),
            files: scan.files.into_iter().flatten().filter_map(labelled_file).collect(),
        }
    }

    pub fn code(&self, label: Label) -> u64 {
        self.labels.get(&label).map_or(0, |total| total.code)
    }

    pub fn sum(&self, labels: impl IntoIterator<Item = Label>) -> u64 {
        labels.into_iter().map(|label| self.code(label)).sum()
    }

    pub fn product(&self) -> u64 {
        self.sum(Label::product())
    }

    pub fn physical_lines(&self) -> u64 {
        self.physical.values().sum()
    }

    /// A few doubtful lines are more likely the classifier's error than a subsystem.
    pub fn has(&self, label: Label) -> bool {
        self.labels.get(&label).is_some_and(|total| total.code > total.weak)
            || self.capabilities_of(label).next().is_some()
    }

    pub fn capabilities_of(&self, label: Label) -> impl Iterator<Item = (&Kind, &Found)> {
        let kinds = CATALOGUE.iter().filter(move |kind| kind.subsystem == label);
        kinds.filter_map(|kind| Some((kind, self.capabilities.get(kind.id)?)))
    }

    pub fn margin(&self, label: Label) -> Option<u64> {
        self.labels.get(&label)?.margin
    }

    pub fn is_parsed(&self) -> bool {
        2 * self.unparsed <= self.product()
    }

    /// The one with the most lines.
    pub fn language(&self) -> Option<&str> {
        let most = self.physical.iter().max_by_key(|(_, lines)| **lines)?;
        Some(if most.0 == "TSX" { "TypeScript" } else { most.0 })
    }

    /// How many tools a fresh install offers: at least, and at most.
    pub fn default_tools(&self) -> (u64, u64) {
        let count = |value| self.tools.iter().filter(|tool| tool.default == value).count() as u64;
        (count(Some(true)), count(Some(true)) + count(None))
    }
}

fn physical_product(files: &[FileTotal]) -> u64 {
    let spans = files.iter().flat_map(|file| &file.spans).filter(|span| span.label.is_product());
    spans.map(|span| u64::from(span.end.saturating_sub(span.start)) + 1).sum()
}

impl Found {
    fn of(found: Capability) -> Self {
        let best = found.evidence.first();
        let longest = |part: CapabilityPart, most: usize| {
            let mut spans = Vec::from_iter(found.spans.iter().filter(|span| span.part == part));
            spans.sort_by_key(|span| {
                let lines = span.start..=span.end;
                let is_heart =
                    best.is_some_and(|it| it.path == span.path && lines.contains(&it.line));
                Reverse((is_heart, span.lines))
            });
            let kept = spans.into_iter().take(most);
            kept.map(|span| Span(span.path.clone(), span.start, span.end, span.lines)).collect()
        };
        Self {
            lines: found.lines,
            declared: found.declared,
            path: best.map(|best| best.path.clone()),
            line: best.map(|best| best.line),
            interface_lines: (!found.spans.is_empty())
                .then(|| found.lines_of(CapabilityPart::Interface)),
            core: longest(CapabilityPart::Core, MOST_CORE_SPANS),
            interface: longest(CapabilityPart::Interface, MOST_INTERFACE_SPANS),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.core.iter().any(|span| span.3 >= SHORTEST_IMPLEMENTATION)
    }
}

/// A scan without files does not say which of those lines are the product's, so it gets its share.
fn unparsed(scan: &Scan) -> u64 {
    let reason = NotParsed::NoGrammar.reason();
    let Some(files) = &scan.files else {
        let all = scan.coverage.not_parsed.get(&reason).map_or(0, |total| total.code);
        return (all as f64 * scan.product_code() as f64 / scan.all_code().max(1) as f64) as u64;
    };
    let unparsed = files.iter().filter(|file| file.not_parsed.as_ref() == Some(&reason));
    let spans = unparsed.flat_map(|file| &file.spans).filter(|span| span.label.is_product());
    spans.map(|span| u64::from(span.code)).sum()
}

fn labelled_file(file: FileTotal) -> Option<LabelledFile> {
    let mut lines = file.code_by_label();
    let is_mixed = lines.len() > 1;
    lines.retain(|label, _| label.is_product());
    let longest = |&label: &Label| {
        let spans = file.spans.iter().filter(|span| is_mixed && span.label == label);
        spans.max_by_key(|span| span.code).map(|span| (label, (span.start, span.end)))
    };
    let runs = lines.keys().filter_map(longest).collect();
    (!lines.is_empty()).then_some(LabelledFile { path: file.path, lines, runs })
}
