//! One number for each label that is weighed rather than ruled.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use crate::base::label::Label;

/// The product's labels and `dev`, in the order of [`Label`].
pub fn weighed_labels() -> impl Iterator<Item = Label> {
    Label::product().chain([Label::Dev])
}

pub const WEIGHED: usize = Label::Dev as usize + 1;

/// Padded to a multiple of four, so that the compiler can use vector instructions.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Scores(pub [f32; WEIGHED.next_multiple_of(4)]);

impl Scores {
    #[inline]
    pub fn add(&mut self, other: &Scores, factor: f32) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own += factor * other;
        }
    }

    pub fn scaled(mut self, factor: f32) -> Self {
        self.0.iter_mut().for_each(|score| *score *= factor);
        self
    }

    pub fn dot(&self, other: &Scores) -> f32 {
        self.0.iter().zip(other.0).map(|(own, other)| own * other).sum()
    }

    pub fn sum(&self) -> f32 {
        self.0.iter().sum()
    }

    /// The softmax. `libm` gives the same bits on every machine, which `f32::exp` does not promise.
    pub fn probabilities(&self) -> Scores {
        let top = self[self.best()];
        let mut odds = Scores::default();
        for index in 0..WEIGHED {
            odds.0[index] = libm::expf(self.0[index] - top);
        }
        odds.scaled(1.0 / odds.sum())
    }

    pub fn best(&self) -> Label {
        self.best_but(None)
    }

    pub fn best_but(&self, excluded: Option<Label>) -> Label {
        let labels = weighed_labels().filter(|&label| Some(label) != excluded);
        labels
            .reduce(|best, label| if self[label] > self[best] { label } else { best })
            .expect("there are labels")
    }
}

impl Index<Label> for Scores {
    type Output = f32;

    fn index(&self, label: Label) -> &f32 {
        &self.0[label as usize]
    }
}

impl IndexMut<Label> for Scores {
    fn index_mut(&mut self, label: Label) -> &mut f32 {
        &mut self.0[label as usize]
    }
}
