//! Applies the user's rules over the estimate: `[labels]` for whole files, then a review's.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scores::Scores;
use super::{Answer, File, Ruling, Verdict};
use crate::base::label::Label;
use crate::config::review::{Outcome, Relabel};
use crate::config::{Config, FILE_NAME, place};
use crate::syntax::UnitKind;

/// The probability that an answer gives its label; the estimate shares the rest. An answer for a
/// folder was given without a look at most of it, so what the estimate disputes stays in doubt.
const TRUST_FOR_FOLDER: f32 = 0.75;
const TRUST_FOR_FILE: f32 = 0.9;
const TRUST_FOR_DEFINITION: f32 = 0.97;
/// Below this, the estimate says nothing of which subsystem it is, if it is product.
const LEAST_PROBABILITY: f32 = 1e-30;

pub struct Rules<'a> {
    config: &'a Config,
    all: Vec<Relabel>,
    by_folder: FxHashMap<String, Vec<usize>>,
    /// The files that a fact names, which must be parsed in full wherever they are.
    sites: FxHashSet<&'a str>,
}

/// What the rules did to a tree.
#[derive(Default)]
pub struct Effect {
    /// Code lines whose label changed.
    pub lines: u64,
    /// By pattern of `[labels]`, the lines of tests below a folder that it turns into product.
    pub tests_as_product: BTreeMap<String, u64>,
}

impl<'a> Rules<'a> {
    pub fn of(config: &'a Config) -> Self {
        let (all, mut by_folder) = (config.review.relabels(), FxHashMap::<_, Vec<_>>::default());
        for (at, rule) in all.iter().enumerate() {
            by_folder.entry(rule.place.folder().to_owned()).or_default().push(at);
        }
        let sites = config.review.sites().map(|place| place.path.as_str()).collect();
        Self { config, all, by_folder, sites }
    }

    /// Those for a file, each with its position, the widest first.
    pub fn for_file(&self, path: &str) -> Vec<(usize, &Relabel)> {
        let folders = path.match_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
        let near = folders.filter_map(|folder| self.by_folder.get(folder)).flatten();
        let mut rules: Vec<_> =
            near.map(|&at| (at, &self.all[at])).filter(|it| it.1.place.holds(path)).collect();
        rules.sort_by_key(|&(at, rule)| (rule.place.rank(path), !rule.only.is_empty(), at));
        rules
    }

    /// Whether a file's definitions are needed, even if it is not the product.
    pub fn need_definitions(&self, path: &str) -> bool {
        self.config.label_of(path).is_some_and(|(label, _)| label.is_product())
            || self.sites.contains(path)
            || self.for_file(path).iter().any(|(_, rule)| rule.place.definition.is_some())
    }

    /// Tells whether a rule overrules a mark: a label that the first `length` bytes of the path
    /// give. A rule overrules only what it names, so tests below its folder stay tests.
    /// `None` where no rule holds for the whole file.
    pub fn overruling(&self, path: &str) -> Option<impl Fn(Label, usize) -> bool + use<'_, 'a>> {
        let mut rules = self.for_file(path);
        rules.retain(|(_, rule)| rule.place.definition.is_none());
        (!rules.is_empty()).then_some(move |mark, length| {
            rules.iter().any(|(_, rule)| {
                let is_named = match rule.only.is_empty() {
                    true => length <= rule.place.spelled_length(),
                    false => rule.only.contains(&mark),
                };
                is_named && rule.outcome != Outcome::Confirmed && !takes(rule.outcome, mark)
            })
        })
    }

    /// `overruled` is the label that a mark would have given the file.
    pub fn apply(&self, file: &mut File, overruled: Option<Label>, effect: &mut Effect) {
        let mut rules = self.for_file(&file.path);
        let whole = self.config.label_of(&file.path);
        if rules.is_empty() && whole.is_none() {
            return;
        }
        let (estimates, mark) = (file.verdicts.clone(), file.ruling.as_ref().map(|it| it.label));
        if let Some((label, pattern)) = whole {
            label_whole(file, label, pattern);
            rules.retain(|(_, rule)| {
                rule.place.definition.is_some()
                    || rule.place.rank(&file.path) >= (false, pattern.trim_matches('/').len())
            });
        }
        let code = Code { estimates: &estimates, mark, overruled };
        file.verdicts = code.answered(file, &rules);
        self.rule_on_whole(file, &rules);

        for ((unit, now), estimate) in file.units().zip(&estimates) {
            let before = overruled.filter(|_| unit.kind != UnitKind::Test);
            if now.label != before.unwrap_or(estimate.label) {
                effect.lines += u64::from(unit.code);
            }
        }
        if let Some((_, pattern)) = whole.filter(|_| mark == Some(Label::Test))
            && !file.path.ends_with(pattern.trim_start_matches(['.', '/']))
            && file.product_code() > 0
        {
            *effect.tests_as_product.entry(pattern.to_owned()).or_default() += file.product_code();
        }
    }

    /// A file keeps a ruling only while it is true of all its code.
    fn rule_on_whole(&self, file: &mut File, rules: &[(usize, &Relabel)]) {
        let code = file.facts.units.iter().zip(&file.verdicts);
        let mut code = code.filter(|it| it.0.kind != UnitKind::Test).map(|it| it.1);
        let (rule, label) = match code.next() {
            Some(first) if code.any(|it| it.label != first.label) => (None, None),
            Some(first) => (first.answer.map(|it| &self.all[it.rule as usize]), Some(first.label)),
            // Prose and data can only be put outside the product.
            None => match rules.iter().map(|it| it.1).rfind(|it| it.only.is_empty()) {
                Some(rule @ &Relabel { outcome: Outcome::Label(label), .. })
                    if !label.is_product() =>
                {
                    (Some(rule), Some(label))
                }
                _ => return,
            },
        };
        if file.ruling.as_ref().map(|ruling| ruling.label) != label {
            let declared = rule.zip(label).filter(|(rule, label)| {
                !label.is_product() && rule.outcome == Outcome::Label(*label)
            });
            file.ruling = declared.map(|(rule, label)| {
                Ruling::new(label, format!("`{rule}` in {}", self.config.review.origin))
            });
        }
    }
}

/// `[labels]` takes the whole file, but for its inline tests.
fn label_whole(file: &mut File, label: Label, pattern: &str) {
    file.ruling = Some(Ruling::new(label, format!("`{pattern}` in {FILE_NAME}")));
    for (unit, verdict) in file.facts.units.iter().zip(&mut file.verdicts) {
        *verdict = Verdict::ruled(if unit.kind == UnitKind::Test { Label::Test } else { label });
    }
}

/// Whether an answer for a folder holds for a file in it that has a mark of its own. All of a
/// copied library is vendored, its scripts and tests too.
fn takes(outcome: Outcome, mark: Label) -> bool {
    matches!(outcome, Outcome::Label(label) if label == mark || label > Label::Dev)
}

/// What is known of a file without the rules.
struct Code<'a> {
    estimates: &'a [Verdict],
    mark: Option<Label>,
    overruled: Option<Label>,
}

impl Code<'_> {
    fn answered(&self, file: &File, rules: &[(usize, &Relabel)]) -> Vec<Verdict> {
        let (narrow, wide): (Vec<_>, Vec<_>) =
            rules.iter().copied().partition(|(_, rule)| rule.place.definition.is_some());
        let names = if narrow.is_empty() { Vec::new() } else { place::names(&file.facts.units) };
        let lengths = Vec::from_iter(narrow.iter().map(|it| it.1.place.lengths_in(&names)));
        let of_unit = |(index, &verdict): (usize, &Verdict)| {
            if file.facts.units[index].kind == UnitKind::Test {
                return verdict;
            }
            let own = narrow.iter().zip(&lengths).filter_map(|(&it, all)| Some((all[index]?, it)));
            let mut own = Vec::from_iter(own);
            let exactness = |rule: &Relabel| rule.place.definition.as_ref().map(String::len);
            own.sort_by_key(|&(length, (_, rule))| (length, exactness(rule)));
            let chain = wide.iter().copied().chain(own.into_iter().map(|it| it.1));
            self.follow(&file.path, &Vec::from_iter(chain), self.estimates[index], verdict)
        };
        file.verdicts.iter().enumerate().map(of_unit).collect()
    }

    fn follow(
        &self,
        path: &str,
        chain: &[(usize, &Relabel)],
        estimate: Verdict,
        unanswered: Verdict,
    ) -> Verdict {
        let mut now = unanswered;
        for same_place in chain.chunk_by(|a, b| a.1.place == b.1.place) {
            let had = [estimate.label, now.label];
            let had = had.into_iter().chain(self.overruled.filter(|_| self.mark.is_none()));
            for &(at, Relabel { place, outcome, only }) in same_place {
                let is_named = had.clone().any(|label| only.contains(&label));
                let is_narrow = place.definition.is_some() || place.path == path;
                let is_marked = self.mark.is_some_and(|mark| {
                    !takes(*outcome, mark) && *outcome != Outcome::Confirmed && !is_narrow
                });
                if !is_named && (is_marked || !only.is_empty()) {
                    continue;
                }
                let trust = match place.definition {
                    Some(_) => TRUST_FOR_DEFINITION,
                    None if is_narrow => TRUST_FOR_FILE,
                    None => TRUST_FOR_FOLDER,
                };
                let verdict = match *outcome {
                    Outcome::Label(label) => declared(label, estimate, trust),
                    Outcome::Confirmed => declared(unanswered.label, unanswered, trust),
                    Outcome::Product => as_product(estimate),
                };
                let settles = *outcome != Outcome::Product;
                now = Verdict { answer: Some(Answer { rule: at as u32, settles }), ..verdict };
            }
        }
        now
    }
}

fn declared(label: Label, estimate: Verdict, trust: f32) -> Verdict {
    let probabilities = estimate.probabilities.filter(|_| label.is_product()).map(|estimated| {
        let mut probabilities = estimated.scaled(1.0 - trust);
        probabilities[label] += trust;
        probabilities
    });
    Verdict { probabilities, ..Verdict::ruled(label) }
}

fn as_product(estimate: Verdict) -> Verdict {
    let Some(mut probabilities): Option<Scores> = estimate.probabilities else { return estimate };
    probabilities[Label::Dev] = 0.0;
    // Markup is interface or dev, and nothing else.
    probabilities[Label::Interface] += LEAST_PROBABILITY;
    let probabilities = probabilities.scaled(1.0 / probabilities.sum());
    Verdict { label: probabilities.best(), probabilities: Some(probabilities), answer: None }
}
