//! Fits the weights to the answer key, and measures labels and inventory against it.

mod blend;
pub mod calibration;
pub mod doubts;
pub mod fact_figures;
pub mod inventory;
pub mod key;
pub mod label_figures;
pub mod margin_figures;
pub mod request_figures;
mod target;
mod vocabulary;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::key::{HarnessKey, Row};
use self::label_figures::Outcome;
use self::target::Target;
use crate::analysis::{Analysis, File};
use crate::base::paths;
use crate::classify::model::Model;
use crate::classify::neighbours::Neighbourhood;
use crate::classify::{self, Own, features};
use crate::syntax::words;

/// The definitions that were drawn for being doubtful have the noisiest labels.
const UNSURE_IMPORTANCE: f32 = 0.4;

/// A harness of the key, read once for all folds.
pub struct Harness {
    pub key: HarnessKey,
    pub files: Vec<File>,
    spellings: FxHashMap<u32, String>,
}

pub struct Fitted {
    /// Fitted on every harness.
    pub model: Model,
    folds: Vec<Arc<Model>>,
}

impl Fitted {
    /// The weights that were fitted without the harness of this number.
    pub fn without(&self, harness: usize) -> Arc<Model> {
        Arc::clone(&self.folds[harness % self.folds.len()])
    }
}

impl Harness {
    pub fn new(key: HarnessKey, analysis: Analysis<'_>, to_fit: bool) -> Self {
        let mut spellings = FxHashMap::default();
        let mut labelled: Vec<&File> =
            key.rows.iter().filter_map(|row| analysis.file(&row.path)).collect();
        labelled.sort_by_key(|file| &file.path);
        labelled.dedup_by_key(|file| &file.path);
        for file in labelled.into_iter().filter(|file| to_fit && file.ruling.is_none()) {
            let all: Vec<String> =
                analysis.remember("spellings", &[&file.key, file.path.as_bytes()], || {
                    spell(file, &analysis.source.text(&file.path).unwrap_or_default())
                });
            spellings.extend(all.into_iter().map(|word| (words::id(word.as_bytes()), word)));
        }
        Self { key, files: analysis.files, spellings }
    }

    /// The file and unit that hold a row's line.
    fn locate(&self, row: &Row) -> Option<(usize, usize)> {
        let at = self.files.binary_search_by(|file| file.path.cmp(&row.path)).ok()?;
        self.files[at].language.is_code().then(|| (at, self.files[at].unit_at(row.line)))
    }

    /// The rows that weights could get right.
    fn examples(&self) -> impl Iterator<Item = (&Row, Target, usize, usize)> {
        self.key.rows.iter().filter_map(|row| {
            let (at, index) = self.locate(row)?;
            let file = &self.files[at];
            classify::is_weighed(file, &file.facts.units[index]).then_some((
                row,
                Target::of(row)?,
                at,
                index,
            ))
        })
    }

    /// Sets each row beside the verdict on its line.
    pub fn outcomes(&self) -> Vec<Outcome<'_>> {
        let outcome = |row| Outcome {
            row,
            verdict: self.locate(row).map(|(at, index)| self.files[at].verdicts[index]),
        };
        self.key.rows.iter().map(outcome).collect()
    }
}

/// Every word that a file's features can hold, since facts keep only their hashes.
fn spell(file: &File, text: &str) -> Vec<String> {
    let mut all = FxHashMap::default();
    for text in [&file.path, text] {
        words::of_name(text, |word| {
            all.entry(words::id(word))
                .or_insert_with(|| String::from_utf8_lossy(word).into_owned());
        });
    }
    let shapes =
        file.facts.units.iter().flat_map(features::shapes).chain([paths::extension(&file.path)]);
    all.extend(shapes.map(features::shape_word).map(|word| (words::id(word.as_bytes()), word)));
    all.into_values().collect()
}

/// Harness `n` is left out in fold `n % folds`.
pub fn fit(harnesses: &[Harness], folds: usize) -> Fitted {
    let spellings = usable_spellings(harnesses);
    let examples: Vec<_> = harnesses
        .iter()
        .enumerate()
        .flat_map(|(number, harness)| first_round_examples(number, harness))
        .collect();
    let fit_vocabulary = |left_out: Option<usize>| {
        let kept: Vec<_> =
            examples.iter().filter(|example| Some(example.harness % folds) != left_out).collect();
        vocabulary::fit(&kept, &spellings)
    };
    // The last leaves nothing out.
    let left_out = Vec::from_iter((0..folds).map(Some).chain([None]));
    let vocabularies: Vec<_> = left_out.par_iter().map(|&fold| fit_vocabulary(fold)).collect();

    let of_harness = |(number, harness): (usize, &Harness)| {
        let own = classify::own_scores(&harness.files, &vocabularies[number % folds]);
        second_round_examples(number, harness, &own)
    };
    let examples: Vec<_> = harnesses.par_iter().enumerate().flat_map(of_harness).collect();
    let fit_blend = |left_out: Option<usize>| {
        blend::fit(
            &examples
                .iter()
                .filter(|example| Some(example.harness % folds) != left_out)
                .collect::<Vec<_>>(),
        )
    };
    let complete = |(vocabulary, fold)| Model { vocabulary, blend: fit_blend(fold) };
    let mut models: Vec<_> = vocabularies.into_par_iter().zip(left_out).map(complete).collect();
    let model = models.pop().expect("one leaves nothing out");
    Fitted { model, folds: models.into_iter().map(Arc::new).collect() }
}

/// Leaves out the harnesses' own names: no weight may single one out.
fn usable_spellings(harnesses: &[Harness]) -> FxHashMap<u32, String> {
    let mut spellings: FxHashMap<u32, String> =
        harnesses.iter().flat_map(|harness| harness.spellings.clone()).collect();
    let names: Vec<String> =
        harnesses.iter().map(|harness| harness.key.name.replace('-', "_")).collect();
    let is_name =
        |part: &str| names.iter().any(|name| name == part || name.strip_suffix('s') == Some(part));
    spellings.retain(|_, word| !is_name(word) && !word.split('_').any(is_name));

    spellings
}

fn first_round_examples(number: usize, harness: &Harness) -> Vec<vocabulary::Example> {
    let example = |(row, target, at, index): (&Row, _, usize, usize)| {
        let file = &harness.files[at];
        let mut found = features::of_file(file);
        features::of_unit(file, &file.facts.units[index], &mut found);
        let importance = if row.kind.is_doubtful() { UNSURE_IMPORTANCE } else { 1.0 };
        vocabulary::Example { harness: number, importance, target, features: found }
    };
    harness.examples().map(example).collect()
}

fn second_round_examples(
    number: usize,
    harness: &Harness,
    own: &[Vec<Option<Own>>],
) -> Vec<blend::Example> {
    let neighbourhood = Neighbourhood::new(&harness.files, own);
    let example = |(row, target, at, index): (&Row, _, usize, usize)| {
        let surroundings = neighbourhood.in_file(at)(index);
        Some(blend::Example {
            harness: number,
            draw: row.kind,
            target,
            own: own[at][index]?,
            log_size: classify::log_size(&harness.files[at]),
            surroundings,
        })
    };
    // Lines that were drawn for being hard would teach it that a definition's own score says little.
    harness.examples().filter(|example| !example.0.kind.is_doubtful()).filter_map(example).collect()
}
