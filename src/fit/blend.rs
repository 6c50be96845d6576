//! Fits the second round: how much a definition's neighbours count beside its own score.

use fastrand::Rng;

use super::key::Draw;
use super::target::Target;
use crate::classify::model::Blend;
use crate::classify::neighbours::Surroundings;
use crate::classify::scores::{Scores, weighed_labels};
use crate::classify::{Own, blended};

const EPOCHS: usize = 12;
const RATE: f32 = 0.01;
/// Shares of that rate: for a group's coefficient, and for neighbours' pull towards a label not their own.
const COEFFICIENT_RATE: f32 = 0.3;
const CROSS_RATE: f32 = 0.1;
/// Aimed draws overstate the rare labels, and get a prior of their own for that. Keeping part of it
/// offsets the habit of the likeliest label to be a common one.
const AIMED_SHARE: f32 = 0.4;

pub struct Example {
    pub harness: usize,
    pub draw: Draw,
    pub target: Target,
    /// By a vocabulary that was fitted without this harness.
    pub own: Own,
    pub log_size: f32,
    pub surroundings: Surroundings,
}

pub fn fit(examples: &[&Example]) -> Blend {
    let mut blend = Blend { coefficients: [[1.0, 0.0]; _], ..Blend::default() };
    let mut aimed_prior = Scores::default();
    let mut rng = Rng::with_seed(1);
    let mut order = examples.to_vec();
    for epoch in 0..EPOCHS {
        let rate = RATE * (1.0 - epoch as f32 / EPOCHS as f32).powi(2);
        rng.shuffle(&mut order);
        for example in &order {
            let mut score = blended(&blend, &example.own, example.log_size, &example.surroundings);
            let is_aimed = example.draw != Draw::Random;
            score.add(&aimed_prior, f32::from(is_aimed));
            let pull = example.target.pull(&score).scaled(rate);
            for ([short, growth], own) in blend.coefficients.iter_mut().zip(&example.own.0) {
                *short += COEFFICIENT_RATE * pull.dot(own);
                *growth += COEFFICIENT_RATE * pull.dot(own) * example.log_size;
            }
            blend.prior.add(&pull, 1.0);
            aimed_prior.add(&pull, f32::from(is_aimed));
            for (rows, shares) in blend.neighbours.iter_mut().zip(&example.surroundings) {
                let agreement = pull.dot(shares);
                for (label, row) in weighed_labels().zip(rows) {
                    row.add(&pull, CROSS_RATE * shares[label]);
                    row[label] += agreement;
                }
            }
        }
    }
    blend.prior.add(&aimed_prior, AIMED_SHARE);
    blend
}
