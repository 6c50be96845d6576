//! Adds an analysis up into a scan.

use std::collections::BTreeMap;

use super::margins::Margins;
use super::{
    Coverage, FileTotal, FolderTotal, LabelTotal, LineTotal, SCHEMA, Scan, Span, main_paths,
    margins,
};
use crate::analysis::{Analysis, File};
use crate::base::error::Result;
use crate::base::label::Label;
use crate::base::paths;
use crate::capture::Saved;
use crate::inventory::Inventory;
use crate::syntax::{self, Lines, UnitKind};

/// Which breakdowns a scan holds beside its totals.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    pub files: bool,
    pub dirs: bool,
}

impl Scan {
    /// With the measurements of `given`, or else of the capture that `anatomy.toml` names.
    pub(crate) fn with_capture(
        analysis: &Analysis<'_>,
        detail: Detail,
        given: Option<&Saved>,
    ) -> Result<Self> {
        let capture = Saved::given_or_named(given, analysis)?;
        let mut scan = Self::of(analysis, detail);
        if let Some(capture) = capture {
            capture.apply(&mut scan.inventory, Some(analysis), scan.commit.as_deref());
        }
        Ok(scan)
    }

    pub(crate) fn of(analysis: &Analysis<'_>, detail: Detail) -> Self {
        let code_files = || analysis.files.iter().filter(|file| file.language.is_code());
        let totals = || {
            let margins = Margins::of(&analysis.files);
            (label_totals(analysis, &margins), margins)
        };
        let (inventory, (mut labels, margins)) = rayon::join(|| Inventory::of(analysis), totals);
        for prompt in &inventory.prompts {
            labels.entry(prompt.subsystem).or_default().prompt_lines += u64::from(prompt.lines);
        }
        let (mut languages, mut prose_and_data) = (BTreeMap::new(), BTreeMap::new());
        let mut coverage = Coverage {
            relabelled: analysis.relabelled.lines,
            reviewed_by: analysis.config.review.by,
            product_margin: Some(margins.around(Label::is_product)),
            seven_margin: Some(margins.around(Label::is_subsystem)),
            ..Coverage::default()
        };
        for file in &analysis.files {
            let totals = if file.language.is_code() { &mut languages } else { &mut prose_and_data };
            add(totals, file.language.name().to_owned(), &file.facts.lines);
            if let Some(obstacle) = file.facts.not_parsed {
                add(&mut coverage.not_parsed, obstacle.reason(), &file.facts.lines);
            }
            coverage.files_with_syntax_errors += u64::from(file.facts.has_syntax_errors);
        }
        let rules = [env!("RULES_HASH"), &analysis.rules().additions].concat();
        Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            rules: blake3::hash(rules.as_bytes()).to_hex()[..12].to_owned(),
            name: analysis.source.name.clone(),
            commit: analysis.source.commit.clone(),
            labels,
            languages,
            prose_and_data,
            coverage,
            inventory,
            skipped: analysis.skipped.clone(),
            dirs: detail.dirs.then(|| folder_totals(&analysis.files)),
            files: detail.files.then(|| code_files().map(file_total).collect()),
        }
    }
}

fn add(totals: &mut BTreeMap<String, LineTotal>, key: String, lines: &Lines) {
    let total = totals.entry(key).or_default();
    total.files += 1;
    total.lines += u64::from(lines.total());
    total.code += u64::from(lines.code);
    total.comment += u64::from(lines.comment);
    total.blank += u64::from(lines.blank);
}

fn label_totals(analysis: &Analysis<'_>, margins: &Margins) -> BTreeMap<Label, LabelTotal> {
    let files = &analysis.files;
    let mut main_paths = main_paths::find(files);
    let empty = |label| LabelTotal {
        main_paths: main_paths.remove(&label).unwrap_or_default(),
        margin: Some(margins.around(|it| it == label)),
        ..LabelTotal::default()
    };
    let mut totals: BTreeMap<_, _> = Label::all().zip(Label::all().map(empty)).collect();
    for file in files {
        let is_relabelled = analysis.config.label_of(&file.path).is_some();
        for (unit, verdict) in file.units() {
            let (total, code) = (totals.entry(verdict.label).or_default(), u64::from(unit.code));
            let is_declared = verdict.is_settled() || is_relabelled && unit.kind != UnitKind::Test;
            total.code += code;
            total.weak += if verdict.is_weak() { code } else { 0 };
            total.declared += if is_declared { code } else { 0 };
        }
    }
    totals
}

fn folder_totals(files: &[File]) -> Vec<FolderTotal> {
    let mut folders: BTreeMap<&str, BTreeMap<Label, u64>> = BTreeMap::new();
    for file in files {
        for (unit, verdict) in file.units().filter(|(unit, _)| unit.code > 0) {
            *folders
                .entry(paths::folder(&file.path))
                .or_default()
                .entry(verdict.label)
                .or_default() += u64::from(unit.code);
        }
    }
    let total = |(path, labels): (&str, _)| FolderTotal {
        path: if path.is_empty() { "." } else { path }.to_owned(),
        labels,
    };
    folders.into_iter().map(total).collect()
}

fn file_total(file: &File) -> FileTotal {
    let lines = &file.facts.lines;
    let label = |owner: &u32| file.verdicts[*owner as usize].label;
    let mut end = 0;
    let span = |run: &[u32]| {
        let start = end + 1;
        end += run.len() as u32;
        Span { start, end, label: label(&run[0]), code: lines.code_between(start, end) }
    };
    FileTotal {
        path: file.path.clone(),
        language: file.language.name().to_owned(),
        lines: lines.total(),
        code: lines.code,
        comment: lines.comment,
        blank: lines.blank,
        confidence: margins::confidence(file),
        not_parsed: file.facts.not_parsed.map(|obstacle| obstacle.reason()),
        spans: syntax::owners(&file.facts.units)
            .chunk_by(|a, b| label(a) == label(b))
            .map(span)
            .collect(),
    }
}
