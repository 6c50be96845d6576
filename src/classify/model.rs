//! The fitted weights, and their file: one row a piece of evidence, as `ZONE WORD label:weight...`.

use std::fmt::Write;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::features::{Group, Zone};
use super::neighbours::Relation;
use super::scores::{Scores, WEIGHED, weighed_labels};
use super::vocabulary::Vocabulary;
use crate::base::label::Label;

/// The zone of a row that holds wherever its word is found.
const ANYWHERE: &str = "*";

#[derive(Default)]
pub struct Model {
    pub vocabulary: Vocabulary,
    pub blend: Blend,
}

/// How a definition's own score and the labels of its neighbours make the final score.
#[derive(Clone, Default)]
pub struct Blend {
    /// By group: its coefficient in a short file, and what each unit of `log_size` adds to that.
    pub coefficients: [[f32; 2]; Group::ALL.len()],
    pub prior: Scores,
    /// By relation, and by the label that the neighbours have.
    pub neighbours: [[Scores; WEIGHED]; Relation::ALL.len()],
}

impl Blend {
    /// The factor on a group's score in a file of this size.
    pub fn coefficient(&self, group: Group, log_size: f32) -> f32 {
        let [short, growth] = self.coefficients[group as usize];
        short + growth * log_size
    }

    /// What neighbours with these label shares add to a score.
    pub fn pull(&self, relation: Relation, shares: &Scores) -> Scores {
        let mut sum = Scores::default();
        for (weights, share) in self.neighbours[relation as usize].iter().zip(shares.0) {
            sum.add(weights, share);
        }
        sum
    }
}

impl Model {
    pub fn embedded() -> &'static Model {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            Model::parse(include_str!("../../model/weights.txt"))
                .expect("the weights are well formed")
        });
        &MODEL
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut model = Self::default();
        let labels: FxHashMap<&str, Label> =
            weighed_labels().map(|label| (label.name(), label)).collect();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let mut cells = line.split_ascii_whitespace();
            let (head, word) = (cells.next()?, cells.next()?);
            if head == "say" {
                let group = Group::ALL.into_iter().find(|group| group.name() == word)?;
                model.blend.coefficients[group as usize] =
                    [cells.next()?.parse().ok()?, cells.next()?.parse().ok()?];
                continue;
            }
            let mut weights = Scores::default();
            for cell in cells {
                let (label, weight) =
                    cell.split_at_checked(cell.bytes().position(|it| it == b':')?)?;
                weights[*labels.get(label)?] = weight[1..].parse().ok()?;
            }
            let zone = Zone::ALL.into_iter().find(|zone| zone.name() == head);
            if zone.is_some() || head == ANYWHERE {
                model.vocabulary.insert(zone, word, weights);
            } else if head == "prior" {
                model.blend.prior = weights;
            } else {
                let relation =
                    Relation::ALL.into_iter().find(|relation| relation.name() == head)?;
                model.blend.neighbours[relation as usize][*labels.get(word)? as usize] = weights;
            }
        }
        Some(model)
    }

    pub fn to_text(&self) -> String {
        let mut text = "# Written by `anatomy key --fit`; see docs/method.md.\n".to_owned();
        for (group, [short, growth]) in Group::ALL.into_iter().zip(self.blend.coefficients) {
            let _ = writeln!(text, "say {} {short:.3} {growth:.3}", group.name());
        }
        write_row(&mut text, "prior", ANYWHERE, &self.blend.prior);
        for relation in Relation::ALL {
            for (label, weights) in weighed_labels().zip(&self.blend.neighbours[relation as usize])
            {
                write_row(&mut text, relation.name(), label.name(), weights);
            }
        }
        let mut rows: Vec<_> =
            self.vocabulary.heads.iter().zip(&self.vocabulary.weights).skip(1).collect();
        rows.sort_by_key(|((zone, word), _)| (word, *zone));
        for ((zone, word), weights) in rows {
            write_row(&mut text, zone.map_or(ANYWHERE, Zone::name), word, weights);
        }
        text
    }
}

fn write_row(text: &mut String, head: &str, word: &str, weights: &Scores) {
    let mut labels: Vec<Label> =
        weighed_labels().filter(|&label| weights[label].abs() >= 0.005).collect();
    labels.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let _ = write!(text, "{head} {word}");
    for label in labels {
        let _ = write!(text, " {label}:{}", (100.0 * weights[label]).round() / 100.0);
    }
    text.push('\n');
}
