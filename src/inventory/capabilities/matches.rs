//! Gathers what speaks for each capability in live code, and scores it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::usage::Usage;
use super::{UnitId, sdks};
use crate::analysis::File;
use crate::base::catalogue;
use crate::base::label::Label;
use crate::classify::Verdict;
use crate::inventory::tools::Tool;
use crate::syntax::keywords::KeywordMatch;
use crate::syntax::keywords::rules::{KeywordRules, On, Vocabulary};
use crate::syntax::{Unit, UnitKind};

/// A match's strength is the sum of those of these that apply, up to 1.
const ANYWHERE: f32 = 0.2;
/// Times the probability that the definition belongs where the capability is expected.
const IN_SUBSYSTEM: f32 = 0.4;
const IN_A_DEFINITIONS_NAME: f32 = 0.2;
const IN_A_FILE_NAMED_FOR_IT: f32 = 0.2;
/// A user interface names much that it only shows, or that is something else.
const INTERFACE_FACTOR: f32 = 0.75;
/// Only a rule's best matches count, or a large tree's stray words would add up to anything.
const MATCHES_A_RULE: usize = 3;
/// Past this weight a rule is sure, and only its place tells a good match from a poor one.
const SURE_WEIGHT: f32 = 2.0;
/// A longer definition that declares a tool is a registry of many.
const LONGEST_TOOL: u32 = 150;
/// A tree with this many lines of product code needs a score of 1.
const USUAL_LINES: f32 = 200_000.0;

pub struct Match {
    pub unit: UnitId,
    pub line: u32,
    /// `None` for an SDK's option.
    pub rule: Option<u16>,
    /// Whether it says what the whole unit is for.
    pub names_unit: bool,
    weight: f32,
    /// How far its place bears it out, from 0 to 1.
    strength: f32,
}

/// All that speaks for one capability.
pub struct Matches<'a> {
    pub id: &'static str,
    pub subsystem: Label,
    pub vocabulary: &'static Vocabulary,
    pub files: &'a [File],
    pub matches: Vec<Match>,
    pub named_files: BTreeSet<usize>,
    pub named_units: Vec<UnitId>,
}

/// The score from which a capability is present. Stray words grow with a tree, and a small one says
/// each thing once, so ten times the code needs about a quarter more.
pub fn threshold(files: &[File]) -> f32 {
    let lines: u64 = files.iter().map(File::product_code).sum();
    libm::powf(lines as f32 / USUAL_LINES, 0.1).clamp(0.7, 1.15)
}

/// In the order of the capabilities' ids.
pub fn all<'a>(usage: &Usage<'a>, tools: &[Tool]) -> Vec<Matches<'a>> {
    let (rules, files) = (KeywordRules::embedded(), usage.files);
    let all = rules.capabilities.iter().map(|(id, vocabulary)| {
        let subsystem = catalogue::kind(id).expect("a test compares the ids").subsystem;
        let (matches, named_files, named_units) = Default::default();
        Matches { id, subsystem, vocabulary, files, matches, named_files, named_units }
    });
    let mut all: Vec<_> = all.collect();
    let parsed = files.par_iter().enumerate().filter(|it| it.1.facts.not_parsed.is_none());
    let read = parsed.filter(|it| it.1.product_code() > 0).map(|(at, file)| {
        let keywords = file.facts.keywords.iter().copied().chain(in_names(file, tools));
        let live: Vec<_> = keywords.filter(|it| usage.is_live((at, it.unit as usize))).collect();
        (at, rules.occurrences(&file.path), live)
    });
    let read: Vec<_> = read.collect();
    all.par_iter_mut().enumerate().for_each(|(capability, found)| {
        for &(at, ref path, ref keywords) in &read {
            if found.vocabulary.excepts(path) {
                continue;
            }
            let named = files[at].facts.named_units.iter().filter(|it| it.1 == capability);
            found.named_units.extend(named.map(|it| (at, it.0)));
            found.named_files.extend(found.vocabulary.words.holds(path).then_some(at));
            for &KeywordMatch { rule: number, line, unit, names_unit } in keywords {
                let (rule, unit) = (&rules.rules[usize::from(number)], (at, unit as usize));
                if rule.capability == capability {
                    let strength = match rule.on {
                        On::Tool => 1.0,
                        _ => found.strength(unit, names_unit || rule.on == On::Path),
                    };
                    let (rule, weight) = (Some(number), rule.weight);
                    found.matches.push(Match { unit, line, rule, names_unit, weight, strength });
                }
            }
        }
    });
    for (id, option) in sdks::uses(files, usage.index) {
        let (file, line) = (option.file(), option.line());
        let unit = (file, files[file].unit_at(line));
        let found = all.iter_mut().find(|it| it.id == id).expect("a test compares the ids");
        let (rule, names_unit, weight) = (None, false, SURE_WEIGHT);
        let sure = Match { unit, line, rule, names_unit, weight, strength: 1.0 };
        found.matches.extend(usage.is_live(unit).then_some(sure));
    }
    all
}

/// The matches in the names of a file's tools, and in its path, for which its longest definition stands.
fn in_names(file: &File, tools: &[Tool]) -> Vec<KeywordMatch> {
    let (rules, units) = (KeywordRules::embedded(), &file.facts.units);
    let longest = units.iter().max_by_key(|unit| (unit.kind != UnitKind::File, unit.code));
    let path = longest.map(|unit| (On::Path, &file.path, unit.line));
    let tools = tools.iter().filter(|tool| tool.path == file.path);
    let names = tools.map(|tool| (On::Tool, &tool.name, tool.line)).chain(path);
    let matches = names.flat_map(|(on, name, line)| {
        rules.met_by(on, name).into_iter().map(move |rule| {
            let unit = file.unit_at(line);
            let names_unit = on == On::Tool && unit > 0 && units[unit].code <= LONGEST_TOOL;
            KeywordMatch { rule, line, unit: unit as u32, names_unit }
        })
    });
    matches.collect()
}

impl Match {
    pub fn score(&self) -> f32 {
        self.weight.min(SURE_WEIGHT) * self.strength
    }
}

impl<'a> Matches<'a> {
    pub fn unit(&self, (file, unit): UnitId) -> (&'a Unit, &'a Verdict) {
        (&self.files[file].facts.units[unit], &self.files[file].verdicts[unit])
    }

    /// The probability that a unit is in a subsystem where the capability's code is expected.
    pub fn expectation(&self, unit: UnitId) -> f32 {
        let labels = self.vocabulary.also.iter().chain([&self.subsystem]);
        labels.map(|&label| self.unit(unit).1.probability(label)).sum()
    }

    /// Whether a unit can only present the capability.
    pub fn is_interface(&self, unit: UnitId) -> bool {
        self.unit(unit).1.label == Label::Interface && self.subsystem != Label::Interface
    }

    fn strength(&self, unit: UnitId, is_in_name: bool) -> f32 {
        let strength = ANYWHERE
            + IN_SUBSYSTEM * self.expectation(unit)
            + IN_A_DEFINITIONS_NAME * f32::from(is_in_name)
            + IN_A_FILE_NAMED_FOR_IT * f32::from(self.named_files.contains(&unit.0));
        let is_out_of_place =
            self.is_interface(unit) && !self.vocabulary.also.contains(&Label::Interface);
        strength.min(1.0) * if is_out_of_place { INTERFACE_FACTOR } else { 1.0 }
    }

    /// Further matches bring a rule's share nearer to its weight, and never past it.
    pub fn score(&self) -> f32 {
        let mut by_rule = BTreeMap::<_, Vec<&Match>>::new();
        self.matches.iter().for_each(|it| by_rule.entry(it.rule).or_default().push(it));
        let shares = by_rule.into_values().map(|mut matches| {
            matches.sort_by(|a, b| b.strength.total_cmp(&a.strength));
            let doubts = matches.iter().take(MATCHES_A_RULE).map(|it| 1.0 - it.strength);
            matches[0].weight * (1.0 - doubts.product::<f32>())
        });
        shares.sum()
    }
}
