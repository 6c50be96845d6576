//! The lines that would go with a capability: what is named for it, and what only that uses.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use super::matches::{Match, Matches};
use super::usage::Usage;
use super::{CapabilityPart, CountedSpan, UnitId};
use crate::base::label::Label;
use crate::index::{Kind, Symbol};
use crate::syntax::owners;

/// A match that scores less claims no lines, unless there is no better.
const CLAIMING_THRESHOLD: f32 = 0.4;
/// The probability from which a definition is taken to belong to a subsystem.
const LIKELY: f32 = 0.5;
/// A file this short around the heart, and nearly all in its subsystem, has no second job.
const SMALL_FILE: u64 = 150;
/// In a definition that does other work too, a match claims a statement of up to this many lines.
const LONGEST_STATEMENT: u32 = 30;
const STATEMENT_LEVELS: usize = 3;
const MOST_STATEMENTS: usize = 5;
/// Statements need their files lowered, and add too little to a capability of this size.
const LARGE_EXTENT: u32 = 400;

pub struct Extent<'a> {
    found: &'a Matches<'a>,
    usage: &'a Usage<'a>,
    /// The matches that claim lines, best first.
    claims: Vec<&'a Match>,
    /// Those that count whole.
    pub units: BTreeSet<UnitId>,
}

impl<'a> Extent<'a> {
    pub fn of(found: &'a Matches<'a>, usage: &'a Usage<'a>) -> Self {
        let mut claims: Vec<_> = found.matches.iter().collect();
        claims.sort_by(|a, b| b.score().total_cmp(&a.score()));
        let least = claims.first().map_or(0.0, |best| best.score()).min(CLAIMING_THRESHOLD);
        claims.retain(|it| it.score() >= least);
        let mut extent = Self { found, usage, claims, units: BTreeSet::new() };
        extent.grow(extent.seeds());
        extent
    }

    /// A name alone can mislead, as `hooks/` does in a React app: a match or the label must agree.
    fn seeds(&self) -> Vec<UnitId> {
        let found = self.found;
        let matched: BTreeSet<UnitId> = found
            .matches
            .iter()
            .map(|it| it.unit)
            .filter(|&it| found.is_interface(it))
            .chain(self.claims.iter().map(|it| it.unit))
            .collect();
        let has_match = |file: usize| matched.range((file, 0)..(file + 1, 0)).next().is_some();
        let is_own = |unit: UnitId| found.unit(unit).1.probability(found.subsystem) >= LIKELY;
        let is_expected = |unit| found.expectation(unit) >= LIKELY || found.is_interface(unit);

        let by_rule = self.claims.iter().filter(|it| it.names_unit).map(|it| it.unit);
        let by_name = found.named_units.iter().copied();
        let is_dead = |file| {
            self.units_in(file).skip(1).map(|it| self.usage.is_live(it)).max() == Some(false)
        };
        let by_path = found.named_files.iter().filter(|&&file| !is_dead(file));
        let by_path = by_path.flat_map(|&file| self.units_in(file));
        (by_rule.filter(|&it| is_expected(it)))
            .chain(by_name.filter(|&it| is_own(it) || matched.contains(&it)))
            .chain(by_path.filter(|&it| is_own(it) || has_match(it.0) && is_expected(it)))
            .collect()
    }

    fn units_in(&self, file: usize) -> impl Iterator<Item = UnitId> + use<> {
        (0..self.found.files[file].facts.units.len()).map(move |unit| (file, unit))
    }

    /// Adds the seeds, what they hold, and the helpers that nothing else uses.
    fn grow(&mut self, seeds: Vec<UnitId>) {
        let (usage, index) = (self.usage, self.usage.index);
        let mut pending = Vec::new();
        seeds.into_iter().for_each(|seed| self.add(seed, &mut pending));
        while let Some(user) = pending.pop() {
            // Resolving a name takes far longer than seeing that it can lead to no helper.
            let uses = index.uses_among(usage.symbol_of(user), |name| {
                let meant = index.with_id(name);
                !meant.is_empty()
                    && usage.is_rare(name)
                    && meant.iter().any(|&it| self.may_help(it, user))
                    || index.is_renamed(name)
            });
            let by_name = uses.by_name.iter().map(|&name| index.with_id(name));
            let unambiguous = by_name.filter(|all| all.len() == 1).map(|all| all[0]);
            for symbol in uses.linked.iter().map(|it| it.0).chain(unambiguous) {
                if self.may_help(symbol, user) && self.is_sole_user_of(symbol) {
                    self.add(usage.unit_of(symbol), &mut pending);
                }
            }
        }
    }

    fn may_help(&self, symbol: Symbol, user: UnitId) -> bool {
        self.usage.index.definition(symbol).kind != Kind::Field && {
            let helper = self.usage.unit_of(symbol);
            helper.1 > 0
                && (helper.0 == user.0 || self.found.unit(helper).1.label == self.found.subsystem)
                && !self.units.contains(&helper)
        }
    }

    fn is_sole_user_of(&self, symbol: Symbol) -> bool {
        let is_outside = |user: Symbol| {
            self.usage.index.outwards(user).all(|it| it != symbol)
                && !self.units.contains(&self.usage.unit_of(user))
        };
        self.usage.users(symbol, is_outside).is_some_and(|mut others| others.next().is_none())
    }

    fn add(&mut self, (file, first): UnitId, pending: &mut Vec<UnitId>) {
        let units = &self.found.files[file].facts.units;
        let end = if first == 0 { 0 } else { units[first].end };
        let inside = (first + 1..units.len()).take_while(|&unit| units[unit].start <= end);
        for unit in std::iter::once(first).chain(inside).map(|unit| (file, unit)) {
            if self.usage.is_live(unit) && self.units.insert(unit) && !self.found.is_interface(unit)
            {
                pending.push(unit);
            }
        }
    }

    pub fn spans(&mut self, heart: UnitId) -> Vec<CountedSpan> {
        let found = self.found;
        let code = |unit: UnitId| found.unit(unit).0.code;
        if self.fills_its_file(heart) {
            let users = self.usage.users(self.usage.symbol_of(heart), |it| it.file() == heart.0);
            let users =
                users.into_iter().flatten().map(|it| self.usage.unit_of(it)).filter(|it| it.1 > 0);
            self.grow(users.chain([heart]).collect());
        }

        // Where the heart itself is in the interface, the code around it is the implementation.
        let part = |unit: UnitId| match found.is_interface(unit) {
            true if unit.0 != heart.0 || !found.is_interface(heart) => CapabilityPart::Interface,
            _ => CapabilityPart::Core,
        };
        let mut parts = BTreeMap::<usize, Vec<Option<CapabilityPart>>>::new();
        let rows = |file: usize| {
            let units = self.units_in(file);
            let parts = Vec::from_iter(units.map(|it| self.units.contains(&it).then(|| part(it))));
            owners(&found.files[file].facts.units)
                .iter()
                .map(|&unit| parts[unit as usize])
                .collect()
        };
        self.units.iter().for_each(|unit| _ = parts.entry(unit.0).or_insert_with(|| rows(unit.0)));

        let core = self.units.iter().copied().filter(|&it| part(it) == CapabilityPart::Core);
        let statements =
            if core.map(code).sum::<u32>() < LARGE_EXTENT { MOST_STATEMENTS } else { 0 };
        let at_heart = found.matches.iter().filter(|it| it.unit == heart);
        let at_heart = at_heart.max_by(|a, b| a.score().total_cmp(&b.score()));
        let mut loose: Vec<_> = at_heart.into_iter().chain(self.claims.iter().copied()).collect();
        loose.retain(|it| !self.units.contains(&it.unit));
        loose.sort_by_key(|it| part(it.unit) == CapabilityPart::Interface);
        for (rank, it) in loose.into_iter().enumerate() {
            let (start, end) =
                if rank < statements { self.statement(it) } else { (it.line, it.line) };
            let rows = parts.entry(it.unit.0).or_insert_with(|| rows(it.unit.0));
            for row in rows.iter_mut().take(end as usize).skip(start.max(1) as usize - 1) {
                row.get_or_insert(part(it.unit));
            }
        }
        parts.into_iter().flat_map(|(file, rows)| self.merged(file, &rows)).collect()
    }

    fn fills_its_file(&self, heart: UnitId) -> bool {
        let found = self.found;
        let units = self.units_in(heart.0).map(|unit| found.unit(unit));
        let own = units.filter(|it| it.1.label == found.subsystem).map(|it| u64::from(it.0.code));
        let all = found.files[heart.0].product_code();
        all <= SMALL_FILE
            && 5 * own.sum::<u64>() >= 4 * all
            // Neither the loop nor the setting up of an SDK is there for one capability.
            && found.subsystem != Label::Loop
            && found.matches.iter().all(|it| it.unit != heart || it.rule.is_some())
    }

    /// The first and last line of the largest short statement or option around a match.
    fn statement(&self, at: &Match) -> (u32, u32) {
        let (unit, lines) = (self.found.unit(at.unit).0, &self.found.files[at.unit.0].facts.lines);
        let around = successors(Some(self.usage.index.code(at.unit.0)), |outer| {
            outer.children().find(|it| (it.line()..=it.end_line()).contains(&at.line))
        });
        let around = around.filter(|it| !matches!(it.kind(), Kind::Module | Kind::Block));
        let mut ranges: Vec<_> = around.map(|it| (it.line(), it.end_line())).collect();
        ranges.dedup_by_key(|range| range.0);
        // What stands around an SDK's option is its other options.
        let levels = if at.rule.is_some() { STATEMENT_LEVELS } else { 1 };
        let short = ranges.into_iter().rev().take(levels).take_while(|&(start, end)| {
            unit.start <= start
                && end <= unit.end
                && lines.code_between(start, end) <= LONGEST_STATEMENT
        });
        short.last().unwrap_or((at.line, at.line))
    }

    /// Runs of one part are joined across blank lines and comments.
    fn merged(&self, file: usize, rows: &[Option<CapabilityPart>]) -> Vec<CountedSpan> {
        let (file, mut spans) = (&self.found.files[file], Vec::<CountedSpan>::new());
        let (mut end, mut is_joined) = (0, false);
        for run in rows.chunk_by(|a, b| a == b) {
            let start = end + 1;
            end += run.len() as u32;
            let lines = file.facts.lines.code_between(start, end);
            match (run[0], spans.last_mut()) {
                _ if lines == 0 => continue,
                (Some(part), Some(last)) if is_joined && last.part == part => {
                    (last.end, last.lines) = (end, last.lines + lines);
                }
                (Some(part), _) => {
                    spans.push(CountedSpan { path: file.path.clone(), start, end, lines, part });
                }
                (None, _) => {}
            }
            is_joined = run[0].is_some();
        }
        spans
    }
}
