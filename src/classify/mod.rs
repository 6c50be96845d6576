//! A label for each definition.
//!
//! Rules settle what is plainly not the product. The rest is weighed twice: first on its own words
//! and shapes, then together with the first-round labels of the code around it.

pub mod evidence;
pub mod features;
mod file;
pub mod model;
pub mod neighbours;
mod plain;
pub mod relabel;
pub mod scores;
mod test_modules;
pub mod topics;
pub mod vocabulary;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::features::{Feature, Group};
pub use self::file::File;
use self::model::{Blend, Model};
use self::neighbours::{Neighbourhood, Relation, Surroundings};
pub use self::plain::Layout;
use self::scores::Scores;
use self::vocabulary::Vocabulary;
use crate::base::label::Label;
use crate::cache::{self, Cache};
use crate::syntax::language::Family;
use crate::syntax::{Unit, UnitKind};

/// A label that is less likely than not rests on weak evidence.
const WEAK_BELOW: f32 = 0.5;
/// The weights come from trees that are large enough to have tooling. In one of fewer lines than this,
/// a `main` that prints is the program itself, so the odds of `dev` and `test` are cut to a tenth.
const TINY_TREE: u32 = 500;

/// A file, and one of its units.
pub type UnitId = (usize, usize);

/// A label for a whole file that a rule or the user gives.
#[derive(Clone)]
pub struct Ruling {
    pub label: Label,
    pub reason: String,
}

impl Ruling {
    pub fn new(label: Label, reason: impl Into<String>) -> Self {
        Self { label, reason: reason.into() }
    }
}

#[derive(Clone, Copy)]
pub struct Verdict {
    pub label: Label,
    /// `None` where a rule gave the label.
    pub probabilities: Option<Scores>,
    /// Set where a rule of a review holds.
    pub answer: Option<Answer>,
}

#[derive(Clone, Copy)]
pub struct Answer {
    /// Its position among the review's relabels.
    pub rule: u32,
    /// Whether it gave or confirmed the label, and did not leave it to be worked out.
    pub settles: bool,
}

impl Verdict {
    pub fn ruled(label: Label) -> Self {
        Self { label, probabilities: None, answer: None }
    }

    pub fn probability(&self, label: Label) -> f32 {
        match self.probabilities {
            Some(probabilities) if label <= Label::Dev => probabilities[label],
            _ => f32::from(label == self.label),
        }
    }

    /// The probability that another label is right.
    pub fn doubt(&self) -> f32 {
        1.0 - self.probability(self.label)
    }

    pub fn is_settled(&self) -> bool {
        self.answer.is_some_and(|answer| answer.settles)
    }

    pub fn is_weak(&self) -> bool {
        self.probability(self.label) < WEAK_BELOW
    }
}

/// Labels every file, whose `ruling` so far rests on its path alone.
pub fn label(
    files: &mut [File],
    layout: &Layout<'_>,
    rules: &relabel::Rules<'_>,
    model: &Model,
    cache: &Cache,
) -> relabel::Effect {
    let rule_on = |file: &mut File| {
        let by_path = file.ruling.take();
        file.ruling = layout.with_content(file, by_path, &|_, _| false);
        let (unaided, overrules) = (file.ruling.as_ref()?.label, rules.overruling(&file.path)?);
        let by_path = layout.ruling(&file.path, file.language, &overrules);
        file.ruling = layout.with_content(file, by_path, &overrules);
        Some(unaided).filter(|&it| file.ruling.as_ref().is_none_or(|now| now.label != it))
    };
    let overruled: Vec<_> = files.par_iter_mut().map(rule_on).collect();
    test_modules::mark(files);
    let remembered = |file: &File| {
        let score = || own_scores_in(file, &model.vocabulary);
        if file.ruling.is_some() || !file.language.is_code() {
            return score();
        }
        let inputs = [env!("RULES_HASH").as_bytes(), b"scores", file.path.as_bytes(), &file.key];
        cache.get_or_put(cache::key(&inputs), score)
    };
    let own: Vec<_> = files.par_iter().map(remembered).collect();
    let verdicts = verdicts(files, &own, &model.blend);
    let mut effect = relabel::Effect::default();
    for ((file, verdicts), overruled) in files.iter_mut().zip(verdicts).zip(overruled) {
        file.verdicts = verdicts;
        rules.apply(file, overruled, &mut effect);
    }
    effect
}

pub fn is_weighed(file: &File, unit: &Unit) -> bool {
    file.ruling.is_none() && unit.kind != UnitKind::Test
}

/// A definition's own score, by the group of zones that its features come from.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Own(#[serde(with = "crate::base::packed::one")] pub [Scores; Group::ALL.len()]);

impl Own {
    pub fn total(&self) -> Scores {
        let mut total = Scores::default();
        self.0.iter().for_each(|group| total.add(group, 1.0));
        total
    }

    fn with(mut self, features: &[Feature], vocabulary: &Vocabulary) -> Self {
        for run in features.chunk_by(|a, b| a.zone == b.zone) {
            self.0[run[0].zone.group() as usize].add(&vocabulary.score(run), 1.0);
        }
        self
    }
}

/// The first round.
pub fn own_scores(files: &[File], vocabulary: &Vocabulary) -> Vec<Vec<Option<Own>>> {
    files.par_iter().map(|file| own_scores_in(file, vocabulary)).collect()
}

fn own_scores_in(file: &File, vocabulary: &Vocabulary) -> Vec<Option<Own>> {
    let shared = Own::default().with(&features::of_file(file), vocabulary);
    let mut found = Vec::new();
    let of_unit = |unit: &Unit| {
        is_weighed(file, unit).then(|| {
            found.clear();
            features::of_unit(file, unit, &mut found);
            shared.with(&found, vocabulary)
        })
    };
    file.facts.units.iter().map(of_unit).collect()
}

/// The second round.
pub fn verdicts(files: &[File], own: &[Vec<Option<Own>>], blend: &Blend) -> Vec<Vec<Verdict>> {
    let neighbourhood = Neighbourhood::new(files, own);
    let is_tiny = files.iter().map(weighed_lines).sum::<u32>() < TINY_TREE;
    let of_file = |(at, file): (usize, &File)| {
        let (surroundings, log_size) = (neighbourhood.in_file(at), log_size(file));
        let by_rule =
            Verdict::ruled(file.ruling.as_ref().map_or(Label::Test, |ruling| ruling.label));
        let of_unit = |(index, own): (usize, &Option<Own>)| {
            let score = own.map(|own| blended(blend, &own, log_size, &surroundings(index)));
            score.map_or(by_rule, |score| weigh(file, score, is_tiny))
        };
        let mut verdicts: Vec<Verdict> = own[at].iter().enumerate().map(of_unit).collect();
        if let Some(leader) = leader(file, &verdicts) {
            verdicts[0] = verdicts[leader];
        }
        verdicts
    };
    files.par_iter().enumerate().map(of_file).collect()
}

/// 0 for a file of up to 100 lines, 1 at 1,000. The longer a file, the less it says of its parts.
pub fn log_size(file: &File) -> f32 {
    libm::log10f(weighed_lines(file).clamp(100, 4_000) as f32 / 100.0)
}

fn weighed_lines(file: &File) -> u32 {
    file.facts.units.iter().filter(|unit| is_weighed(file, unit)).map(|unit| unit.code).sum()
}

pub fn blended(blend: &Blend, own: &Own, log_size: f32, surroundings: &Surroundings) -> Scores {
    let mut score = blend.prior;
    for (group, own) in Group::ALL.into_iter().zip(&own.0) {
        score.add(own, blend.coefficient(group, log_size));
    }
    for (relation, shares) in Relation::ALL.into_iter().zip(surroundings) {
        score.add(&blend.pull(relation, shares), 1.0);
    }
    score
}

fn weigh(file: &File, mut score: Scores, is_tiny: bool) -> Verdict {
    if is_tiny {
        [Label::Dev, Label::Test].into_iter().for_each(|it| score[it] -= std::f32::consts::LN_10);
    }
    let mut probabilities = score.probabilities();
    if file.language.family() == Family::Presentation {
        // Whatever it presents, it is interface, unless it belongs to a site or an example.
        let dev = probabilities[Label::Dev];
        probabilities = Scores::default();
        (probabilities[Label::Dev], probabilities[Label::Interface]) = (dev, 1.0 - dev);
    }
    Verdict { label: probabilities.best(), probabilities: Some(probabilities), answer: None }
}

/// Imports and stray lines go with the file's main label: this is its largest definition.
pub fn leader(file: &File, verdicts: &[Verdict]) -> Option<usize> {
    let units = &file.facts.units;
    let weighed = || (1..units.len()).filter(|&index| is_weighed(file, &units[index]));
    let mut lines = Scores::default();
    weighed().for_each(|index| lines[verdicts[index].label] += units[index].code as f32);
    let main = lines.best();
    weighed().filter(|&index| verdicts[index].label == main).max_by_key(|&index| units[index].code)
}
