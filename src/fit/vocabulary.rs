//! Fits the first round, what each word counts for: logistic regression, by AdaGrad.
//!
//! The constants were chosen on the figures of harnesses left out, which vary little with them.

use std::collections::BTreeMap;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::target::Target;
use crate::classify::features::{Feature, Zone};
use crate::classify::scores::Scores;
use crate::classify::topics;
use crate::classify::vocabulary::Vocabulary;

/// A word in fewer harnesses is one project's jargon.
const LEAST_HARNESSES: u32 = 4;
const EPOCHS: usize = 10;
const AVERAGED_EPOCHS: usize = 5;
const RATE: f32 = 0.25;
const INERTIA: f32 = 0.1;
/// How often all features of one zone are hidden, so that the body learns to speak without the path.
const DROPOUT: f32 = 0.5;
/// The L1 penalty of an epoch, and the least weight that is kept. Both keep the file small.
const SHRINKAGE: f32 = 0.02;
const LEAST_WEIGHT: f32 = 0.04;

pub struct Example {
    pub harness: usize,
    pub importance: f32,
    pub target: Target,
    pub features: Vec<Feature>,
}

#[derive(Clone, Copy, Default)]
struct Learning {
    /// How freely a row may grow: less for a word that is everywhere.
    freedom: f32,
    moved: f32,
}

struct Input {
    zone: Zone,
    row: u32,
    strength: f32,
}

pub fn fit(examples: &[&Example], spellings: &FxHashMap<u32, String>) -> Vocabulary {
    let (mut vocabulary, mut learning) = empty_rows(examples, spellings);
    let mut lessons: Vec<_> =
        examples.iter().map(|example| (example, inputs(example, &vocabulary))).collect();
    let mut mean = vec![Scores::default(); learning.len()];
    let mut rng = Rng::with_seed(1);
    for epochs_left in (0..EPOCHS).rev() {
        rng.shuffle(&mut lessons);
        for (example, inputs) in &lessons {
            let heard = Zone::ALL.map(|zone| zone == Zone::Shape || rng.f32() >= DROPOUT);
            let inputs = inputs.iter().filter(|input| heard[input.zone as usize]);
            learn(example, inputs, &mut vocabulary.weights, &mut learning);
        }
        for ((weights, learning), mean) in
            vocabulary.weights.iter_mut().zip(&learning).zip(&mut mean)
        {
            let by = SHRINKAGE * learning.freedom / (learning.moved + INERTIA).sqrt();
            weights.0.iter_mut().for_each(|weight| *weight -= weight.clamp(-by, by));
            if epochs_left < AVERAGED_EPOCHS {
                mean.add(weights, (1.0 - DROPOUT) / AVERAGED_EPOCHS as f32);
            }
        }
    }
    let mut pruned = Vocabulary::default();
    for ((zone, word), weights) in vocabulary.heads.iter().zip(mean) {
        let weights =
            Scores(weights.0.map(|weight| if weight.abs() < LEAST_WEIGHT { 0.0 } else { weight }));
        if weights != Scores::default() {
            pruned.insert(*zone, word, weights);
        }
    }
    pruned
}

fn inputs(example: &Example, vocabulary: &Vocabulary) -> Vec<Input> {
    let of_clue = |feature: &Feature| {
        let Feature { zone, strength, .. } = *feature;
        let rows = vocabulary.rows(feature).into_iter().flatten().filter(|&row| row != 0);
        rows.map(move |row| Input { zone, row, strength })
    };
    example.features.iter().flat_map(of_clue).collect()
}

fn learn<'a>(
    example: &Example,
    inputs: impl Iterator<Item = &'a Input> + Clone,
    weights: &mut [Scores],
    learning: &mut [Learning],
) {
    let mut score = Scores::default();
    inputs.clone().for_each(|input| score.add(&weights[input.row as usize], input.strength));
    let pull = example.target.pull(&score).scaled(example.importance);
    let size = pull.dot(&pull);
    for input in inputs {
        let Learning { freedom, moved } = &mut learning[input.row as usize];
        let strength = input.strength * *freedom;
        *moved += size * strength * strength;
        weights[input.row as usize]
            .add(&pull, RATE * strength * *freedom / (*moved + INERTIA).sqrt());
    }
}

#[derive(Default)]
struct Seen {
    files: u32,
    harnesses: u32,
    last_harness: Option<usize>,
}

/// A row for each topic in each zone, and for each word that enough harnesses have.
fn empty_rows(
    examples: &[&Example],
    spellings: &FxHashMap<u32, String>,
) -> (Vocabulary, Vec<Learning>) {
    let mut seen: FxHashMap<(u32, Option<Zone>), Seen> = FxHashMap::default();
    for example in examples {
        for feature in &example.features {
            for zone in
                [None].into_iter().chain(feature.zone.holds_names().then_some(Some(feature.zone)))
            {
                let seen = seen.entry((feature.word, zone)).or_default();
                seen.files += u32::from(feature.zone == Zone::FileText);
                seen.harnesses +=
                    u32::from(seen.last_harness.replace(example.harness) != Some(example.harness));
            }
        }
    }
    let mut freedoms = BTreeMap::new();
    for (&(word, zone), _) in seen.iter().filter(|(_, seen)| seen.harnesses >= LEAST_HARNESSES) {
        let Some(spelling) = spellings.get(&word) else { continue };
        let rarity = libm::logf(examples.len() as f32 / (seen[&(word, None)].files as f32 + 20.0));
        freedoms.insert((spelling.as_str(), zone), libm::powf(rarity.max(0.2) / 4.0, 0.6));
    }
    for (topic, _) in topics::all() {
        freedoms.extend(Zone::ALL.map(|zone| ((topic, Some(zone)), 1.0)));
    }
    let (mut vocabulary, mut learning) = (Vocabulary::default(), vec![Learning::default()]);
    for ((word, zone), freedom) in freedoms {
        vocabulary.insert(zone, word, Scores::default());
        learning.push(Learning { freedom, moved: 0.0 });
    }
    (vocabulary, learning)
}
