//! The least and the most that a harness spends on each subsystem and capability.
//!
//! The ends of a ranking are where a scan's errors gather, so not every size may be one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::harness::{Harness, Measured};
use super::manifest::AnswerKey;
use crate::base::catalogue::CATALOGUE;
use crate::base::label::Label;

/// A reading says nothing of a size that has since moved by more than this factor.
const MOST_DRIFT: f64 = 1.5;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Extremes {
    pub subsystem: Label,
    #[serde(flatten)]
    pub ends: Ends,
    /// Those with no line of it on firm evidence, and none of its capabilities.
    pub absent: Vec<String>,
    /// The subsystem's capabilities that were found in the maximal harness and not in the minimal.
    pub buys: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Ends {
    /// The smallest real implementation.
    pub minimal: Option<End>,
    pub maximal: Option<End>,
    /// `maximal` over `minimal`.
    pub ratio: Option<f64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct End {
    pub name: String,
    pub lines: u64,
    /// Whether it was checked by reading the source.
    #[serde(default)]
    pub read: bool,
}

/// One harness's size of one thing.
#[derive(Clone, Copy)]
pub struct Implementation<'a> {
    pub harness: &'a Harness,
    pub measured: &'a Measured,
    pub lines: u64,
    pub standing: Standing,
    /// What the reader saw.
    pub note: Option<&'a str>,
}

/// From the surest to the least sure.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Read, and found to be the implementation.
    Read,
    Unread,
    /// Of the answer key's test set, which nobody may read.
    HeldOut,
    /// Too little was found for it to be the whole of one.
    Fragment,
    /// Read, and found to be something else, or much too small or large.
    Refuted,
}

impl<'a> Implementation<'a> {
    fn new(
        (harness, measured): (&'a Harness, &'a Measured),
        of: &str,
        lines: u64,
        is_whole: bool,
    ) -> Self {
        let reading = harness.read.get(of).filter(|reading| {
            let drift = lines as f64 / reading.lines as f64;
            lines == reading.lines || (1.0 / MOST_DRIFT..=MOST_DRIFT).contains(&drift)
        });
        let standing = match reading {
            Some(reading) if reading.holds => Standing::Read,
            Some(_) => Standing::Refuted,
            None if !is_whole => Standing::Fragment,
            None if harness.answer_key == Some(AnswerKey::Test) => Standing::HeldOut,
            None => Standing::Unread,
        };
        Self { harness, measured, lines, standing, note: reading.map(|it| it.note.as_str()) }
    }

    /// Those that have the subsystem, smallest first.
    pub fn of_subsystem(
        subsystem: Label,
        harnesses: impl Iterator<Item = (&'a Harness, &'a Measured)>,
    ) -> Vec<Self> {
        let present = harnesses.filter(|(it, m)| it.is_comparable(subsystem) && m.has(subsystem));
        let each = present.map(|(harness, measured)| {
            let lines = measured.code(subsystem);
            // Where a capability is mostly under other labels, the label understates the subsystem.
            let largest = measured.capabilities_of(subsystem).map(|(_, found)| found.lines).max();
            let does_its_job = match subsystem {
                Label::Loop => measured.main_loop.is_some(),
                Label::Llm => true,
                Label::Tools => !measured.tools.is_empty(),
                _ => largest.is_some(),
            };
            let is_whole = does_its_job && lines > 0 && 2 * lines >= largest.unwrap_or(0).into();
            Self::new((harness, measured), subsystem.name(), lines, is_whole)
        });
        sorted(each)
    }

    /// Those that have the capability, by their core, smallest first.
    pub fn of_capability(
        id: &str,
        harnesses: impl Iterator<Item = (&'a Harness, &'a Measured)>,
    ) -> Vec<Self> {
        sorted(harnesses.filter_map(|(harness, measured)| {
            let found = measured.capabilities.get(id)?;
            Some(Self::new((harness, measured), id, found.lines.into(), found.is_whole()))
        }))
    }
}

fn sorted<'a>(each: impl Iterator<Item = Implementation<'a>>) -> Vec<Implementation<'a>> {
    let mut all = Vec::from_iter(each);
    all.sort_by_key(|it| (it.lines, &it.harness.name));
    all
}

impl Ends {
    /// Among a few harnesses, one that could not be read is better than none.
    pub fn of(smallest_first: &[Implementation<'_>]) -> Self {
        let usable = || smallest_first.iter().filter(|it| it.lines > 0);
        let limits = [Standing::Unread, Standing::HeldOut, Standing::Fragment];
        let is_enough = |&limit: &Standing| usable().filter(|it| it.standing <= limit).count() > 1;
        let limit = limits.into_iter().find(is_enough).unwrap_or(Standing::Fragment);
        let end = |it: &Implementation<'_>| End {
            name: it.harness.name.clone(),
            lines: it.lines,
            read: it.standing == Standing::Read,
        };
        let minimal = usable().find(|it| it.standing <= limit).map(end);
        // That a size may be only a part is no reason to doubt that it is the largest.
        let maximal =
            usable().rfind(|it| it.standing <= limit || it.standing == Standing::Fragment).map(end);
        let ratio = minimal.as_ref().zip(maximal.as_ref());
        let ratio = ratio.map(|(least, most)| most.lines as f64 / least.lines as f64);
        Self { minimal, maximal, ratio }
    }
}

impl Extremes {
    pub fn of<'a>(
        subsystem: Label,
        harnesses: impl Iterator<Item = (&'a Harness, &'a Measured)> + Clone,
    ) -> Self {
        let ends = Ends::of(&Implementation::of_subsystem(subsystem, harnesses.clone()));
        let has = |end: &Option<End>, id: &str| {
            let is_end = |it: &Harness| end.as_ref().is_some_and(|end| end.name == it.name);
            harnesses.clone().any(|(it, m)| is_end(it) && m.capabilities.contains_key(id))
        };
        let ids = CATALOGUE.iter().filter(|kind| kind.subsystem == subsystem).map(|kind| kind.id);
        let bought = ids.filter(|id| has(&ends.maximal, id) && !has(&ends.minimal, id));
        let buys = bought.map(str::to_owned).collect();
        let absent = harnesses.filter(|(it, m)| it.is_comparable(subsystem) && !m.has(subsystem));
        Self { subsystem, absent: absent.map(|(it, _)| it.name.clone()).collect(), buys, ends }
    }
}
