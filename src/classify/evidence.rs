//! Takes a score apart again into the named contributions that add up to it.

use super::features::{self, Zone};
use super::model::Model;
use super::neighbours::{Neighbourhood, Relation};
use super::scores::Scores;
use crate::classify::File;

pub struct Contribution {
    /// Where it was found: a [`Zone`], a [`Relation`] or "prior".
    pub place: &'static str,
    /// The word or shape, or the neighbours' commonest labels.
    pub what: String,
    pub score: Scores,
}

/// The two commonest labels. Shares are kept as their roots.
fn commonest(shares: &Scores) -> String {
    let first = shares.best();
    let named = [first, shares.best_but(Some(first))].map(|label| {
        format!("{:.0}% {label}", 100.0 * shares[label] * shares[label] / shares.dot(shares))
    });
    named.join(", ")
}

/// The contributions for each unit of one file. A unit that a rule labelled has none.
pub fn of_file(files: &[File], at: usize, model: &Model) -> Vec<Vec<Contribution>> {
    let own = super::own_scores(files, &model.vocabulary);
    let neighbourhood = Neighbourhood::new(files, &own);
    let surroundings = neighbourhood.in_file(at);
    let file = &files[at];
    let of_unit = |(index, unit)| {
        if !super::is_weighed(file, unit) {
            return Vec::new();
        }
        let mut found = features::of_file(file);
        features::of_unit(file, unit, &mut found);
        let words = found.iter().filter_map(|feature| {
            let what = match model.vocabulary.spelling(feature)? {
                "@any" => "any definition".to_owned(),
                word => {
                    word.strip_prefix('@').map_or(word.to_owned(), |shape| shape.replace('_', " "))
                }
            };
            let score = model
                .vocabulary
                .score(&[*feature])
                .scaled(model.blend.coefficient(feature.zone.group(), super::log_size(file)));
            Some(Contribution { place: Zone::name(feature.zone), what, score })
        });
        let around = Relation::ALL
            .into_iter()
            .zip(surroundings(index))
            .filter(|(_, shares)| shares.sum() > 0.0);
        let around = around.map(|(relation, shares)| Contribution {
            place: relation.name(),
            what: commonest(&shares),
            score: model.blend.pull(relation, &shares),
        });
        let prior = Contribution {
            place: "prior",
            what: "how common each label is".to_owned(),
            score: model.blend.prior,
        };
        words.chain(around).chain([prior]).collect()
    };
    file.facts.units.iter().enumerate().map(of_unit).collect()
}
