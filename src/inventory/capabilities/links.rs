//! Ranks the definitions of a capability, so that the first is the heart of its implementation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::UnitId;
use super::matches::{Match, Matches};
use crate::base::label::Label;
use crate::base::paths;
use crate::inventory::knowledge::known;
use crate::inventory::scorer::{Features, Goal, Scorer};
use crate::syntax::UnitKind;
use crate::syntax::keywords::rules::{KeywordRules, Pattern};

static SCORER: LazyLock<Scorer> = LazyLock::new(|| {
    Scorer::new("capability-links", Goal::Best, include_str!("../../../model/capability-links.txt"))
});

const MOST_LINKS: usize = 5;
/// How far below the best a link may score.
const MARGIN: f32 = 5.0;

/// Units with a line in each, best first and one a file.
pub fn best(found: &Matches<'_>, extent: &BTreeSet<UnitId>) -> Vec<(UnitId, u32)> {
    let functions = extent.iter().filter(|&&it| found.unit(it).0.kind == UnitKind::Function);
    let mut candidates: BTreeMap<_, Vec<&Match>> = functions.map(|&it| (it, Vec::new())).collect();
    let mut by_rule = BTreeMap::<_, f32>::new();
    for it in &found.matches {
        candidates.entry(it.unit).or_default().push(it);
        let best = by_rule.entry((it.unit.0, it.rule)).or_default();
        *best = best.max(it.score());
    }
    let mut by_file = BTreeMap::<_, f32>::new();
    by_rule.into_iter().for_each(|((file, _), score)| *by_file.entry(file).or_default() += score);
    let most = by_file.values().copied().fold(f32::EPSILON, f32::max);

    let auxiliary = known("auxiliary_path");
    let mut by_path = BTreeMap::new();
    let ranked = candidates.into_iter().map(|(unit, mut matches)| {
        matches.sort_by(|a, b| b.score().total_cmp(&a.score()));
        let mut features = features(found, unit, &matches);
        let &mut (is_named, is_auxiliary) = by_path.entry(unit.0).or_insert_with(|| {
            let path = &found.files[unit.0].path;
            (has(&found.vocabulary.words, paths::file_name(path)), auxiliary.is_in_name(path))
        });
        features.set("named_file", is_named);
        features.set("auxiliary_path", is_auxiliary);
        features.set("matches_in_file", by_file.get(&unit.0).map_or(0.0, |score| score / most));
        let line = matches.first().map_or(found.unit(unit).0.line, |it| it.line);
        (SCORER.score(&features), unit, line)
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (least, mut shown) = (ranked.first().map_or(0.0, |it| it.0 - MARGIN), BTreeSet::new());
    let best =
        ranked.into_iter().filter(|&(score, unit, _)| score >= least && shown.insert(unit.0));
    best.take(MOST_LINKS).map(|(_, unit, line)| (unit, line)).collect()
}

fn has(words: &Pattern, name: &str) -> bool {
    words.holds(&KeywordRules::embedded().occurrences(name))
}

fn features(found: &Matches<'_>, at: UnitId, matches: &[&Match]) -> Features {
    let (unit, verdict) = found.unit(at);
    let is_outside_interface = f32::from(found.subsystem != Label::Interface);
    let mut features = Features::default();
    features.set("best_match", matches.first().map_or(0.0, |it| it.score()));
    features
        .set("other_matches", matches.iter().skip(1).map(|it| it.score()).sum::<f32>().min(2.0));
    features.set("sdk_option", matches.iter().any(|it| it.rule.is_none()));
    features.set("function", unit.kind == UnitKind::Function);
    features.set(
        "declaration",
        matches!(unit.kind, UnitKind::Container | UnitKind::Type | UnitKind::File),
    );
    features.set("size", libm::log1pf(unit.code.min(150) as f32) / 2.0);
    features.set("own_subsystem", verdict.probability(found.subsystem));
    features.set("expected_subsystem", found.expectation(at));
    features.set("interface", is_outside_interface * verdict.probability(Label::Interface));
    features.set("verb", has(&found.vocabulary.verbs, &unit.name));
    features
}
