//! Fills each unit with what the classifier reads: its size, words, mentions and signals.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lines::LineKind;
use super::rules::Match;
use super::words::{self, Bag};
use super::{Facts, UnitKind, owners};

/// A definition's and a file's commonest words say what the rest would.
const UNIT_WORDS: usize = 160;
const FILE_WORDS: usize = 160;
/// A docstring starts within this many lines of its definition, and says the gist in a few.
const SUMMARY_REACH: u32 = 6;
const SUMMARY_LINES: usize = 4;

pub fn units(
    facts: &mut Facts,
    text: &str,
    ranges: &[Range<usize>],
    kinds: &[LineKind],
    matches: &[Match<'_>],
) {
    let owners = owners(&facts.units);
    let mut byte_ranges = vec![Vec::new(); facts.units.len()];
    let mut row = 0;
    for run in owners.chunk_by(|a, b| a == b) {
        let (owner, rows) = (run[0] as usize, row..row + run.len());
        row = rows.end;
        byte_ranges[owner].push(ranges[rows.start].start..ranges[rows.end - 1].end);
        facts.units[owner].code +=
            kinds[rows].iter().filter(|&&kind| kind == LineKind::Code).count() as u32;
    }
    for signal in matches.iter().filter(|found| found.purpose == "signal") {
        let Some(&owner) = owners.get(signal.node.start_position().row) else { continue };
        let signals = &mut facts.units[owner as usize].signals;
        if !signals.iter().any(|known| known == signal.kind) {
            signals.push(signal.kind.to_owned());
        }
    }
    words_of(facts, text, byte_ranges);
    let mut bag = Bag::default();
    for (index, unit) in facts.units.iter_mut().enumerate() {
        let head = unit.start as usize - 1..(unit.line + SUMMARY_REACH).min(unit.end) as usize;
        let own_comments =
            head.filter(|&row| kinds[row] == LineKind::Comment && owners[row] as usize == index);
        for row in own_comments.take(SUMMARY_LINES) {
            words::of_name(&text[ranges[row].clone()], |word| bag.add(words::id(word), 1));
        }
        unit.summary = bag.take(UNIT_WORDS);
    }
}

/// `byte_ranges` holds the bytes that each unit owns.
pub fn words_of(facts: &mut Facts, text: &str, byte_ranges: Vec<Vec<Range<usize>>>) {
    let (mut in_unit, mut in_file) = (Bag::default(), Bag::default());
    let (mut split, mut ids) = (FxHashMap::default(), Vec::new());
    for (unit, byte_ranges) in facts.units.iter_mut().zip(byte_ranges) {
        if unit.kind == UnitKind::Test {
            continue;
        }
        for identifier in byte_ranges.into_iter().flat_map(|bytes| words::identifiers(&text[bytes]))
        {
            // Most identifiers come several times, and splitting is a good part of the work.
            let (range, whole) = split.entry(identifier).or_insert_with(|| {
                let start = ids.len();
                words::split(identifier, |word| ids.push(words::id(word)));
                (start..ids.len(), words::id(identifier))
            });
            ids[range.clone()].iter().for_each(|&id| in_unit.add(id, 1));
            unit.mentions.extend((range.len() > 1).then_some(*whole));
        }
        unit.mentions.sort_unstable();
        unit.mentions.dedup();
        unit.mentions.shrink_to_fit();
        in_unit.add_to(&mut in_file);
        unit.words = in_unit.take(UNIT_WORDS);
    }
    facts.words = in_file.take(FILE_WORDS);
}
