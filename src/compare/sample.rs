//! A blind sample: lines that were drawn at random and labelled without sight of a survey.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::label::Label;
use crate::scan::FileTotal;

const COLUMNS: [&str; 5] = ["harness", "path", "line", "label", "alt"];

/// A row of the sample's file.
#[derive(Clone)]
pub struct Drawn {
    pub harness: String,
    path: String,
    line: u32,
    label: Label,
    /// A second defensible label.
    alt: Option<Label>,
}

/// How one harness's labels did.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub lines: u64,
    /// Those with the sample's label, or its second defensible one.
    pub right: u64,
    /// Those with its first label.
    pub first: u64,
    /// By the scan's label: how many lines were given it, and how many of those are right.
    pub given: BTreeMap<Label, (u64, u64)>,
    /// Those that are wrong: the path, the line and the scan's label, which is null where it counted none.
    pub misses: Vec<(String, u32, Option<Label>)>,
}

/// Reads a file of tab-separated [`COLUMNS`], in that order. The head row may be left out.
pub fn read(path: &Path) -> Result<Vec<Drawn>> {
    let text = files::read_text(path)?;
    let rows = text.lines().enumerate().filter(|(_, row)| !row.trim().is_empty());
    let rows = rows.map(|(at, row)| (at + 1, Vec::from_iter(row.split('\t').map(str::trim))));
    let is_head =
        |cells: &[&str]| cells.iter().zip(COLUMNS).all(|(a, b)| a.eq_ignore_ascii_case(b));
    let drawn = rows.skip_while(|(_, cells)| is_head(cells)).map(|(number, cells)| {
        Drawn::of(&cells).map_err(|cause| {
            Error::cannot("read", path, format!("line {number}: {cause}"))
                .with_help(format!("its columns are {}, with tabs between", COLUMNS.join(", ")))
        })
    });
    drawn.collect()
}

impl Drawn {
    fn of(cells: &[&str]) -> Result<Self, String> {
        let (&[harness, path, line, label], rest) =
            cells.split_first_chunk().ok_or("it has too few columns")?;
        let named = |name: &str| {
            let label = Label::all().find(|label| label.name().eq_ignore_ascii_case(name));
            label.ok_or_else(|| format!("no label is named `{name}`"))
        };
        let number = line.parse().ok().filter(|&line| line > 0);
        Ok(Self {
            harness: harness.to_owned(),
            path: path.to_owned(),
            line: number.ok_or_else(|| format!("`{line}` is not a line number"))?,
            label: named(label)?,
            alt: rest
                .first()
                .filter(|it| !["", "-"].contains(it))
                .map(|it| named(it))
                .transpose()?,
        })
    }
}

impl Tally {
    /// `None` where no line was drawn. A line that the scan does not have counts as wrong.
    pub fn of(drawn: &[Drawn], files: &[FileTotal]) -> Option<Self> {
        let mut tally = Self { lines: drawn.len() as u64, ..Self::default() };
        for it in drawn {
            let mut spans = files.iter().filter(|file| file.path == it.path).flat_map(|f| &f.spans);
            let got = spans.find(|span| (span.start..=span.end).contains(&it.line));
            let got = got.map(|span| span.label);
            let is_right = got.is_some_and(|got| got == it.label || Some(got) == it.alt);
            tally.right += u64::from(is_right);
            tally.first += u64::from(got == Some(it.label));
            if let Some(got) = got {
                let (given, right) = tally.given.entry(got).or_default();
                (*given, *right) = (*given + 1, *right + u64::from(is_right));
            }
            if !is_right {
                tally.misses.push((it.path.clone(), it.line, got));
            }
        }
        (tally.lines > 0).then_some(tally)
    }
}
