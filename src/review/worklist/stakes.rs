//! How many lines a look at some code can be expected to put right.

use std::cmp::Reverse;

use crate::analysis::File;
use crate::base::label::Label;
use crate::classify::Verdict;

/// The share of lines that are wrong although the estimate is sure, or a rule gave the label.
const UNSEEN_ERROR: f32 = 0.04;
const UNSEEN_ERROR_BY_RULE: f32 = 0.015;
/// The seven subsystems are what readers compare, and are the smaller part of most harnesses.
const SUBSYSTEM_WEIGHT: f32 = 1.6;
/// From this doubt, a label gets a question mark.
const DOUBTFUL: f32 = 0.3;

/// Sums over code that is not a test.
#[derive(Clone, Default)]
pub struct Stake {
    pub lines: [u64; Label::Vendored as usize + 1],
    /// Lines that are expected to be wrong, by the estimate's own account.
    pub doubt: f32,
    /// The same with the unseen errors, weighted.
    pub priority: f32,
    /// Lines that an answer holds for.
    pub answered: u64,
}

/// What each line with this verdict adds to [`Stake::priority`].
pub fn priority(verdict: &Verdict) -> f32 {
    let unseen = match verdict.probabilities {
        _ if verdict.is_settled() => 0.0,
        Some(_) => UNSEEN_ERROR,
        None => UNSEEN_ERROR_BY_RULE,
    };
    let in_seven: f32 = Label::SUBSYSTEMS.iter().map(|&it| verdict.probability(it)).sum();
    (verdict.doubt() + unseen) * (1.0 + (SUBSYSTEM_WEIGHT - 1.0) * (2.0 * in_seven).min(1.0))
}

pub fn question_mark(doubt: f32) -> &'static str {
    if doubt >= DOUBTFUL { "?" } else { "" }
}

impl Stake {
    pub fn of(file: &File) -> Self {
        let mut stake = Self::default();
        for (unit, verdict) in file.units().filter(|it| it.1.label != Label::Test) {
            stake.lines[verdict.label as usize] += u64::from(unit.code);
            stake.doubt += unit.code as f32 * verdict.doubt();
            stake.priority += unit.code as f32 * priority(verdict);
            stake.answered += verdict.answer.map_or(0, |_| u64::from(unit.code));
        }
        stake
    }

    pub fn add(&mut self, other: &Self) {
        self.lines.iter_mut().zip(other.lines).for_each(|(sum, lines)| *sum += lines);
        self.doubt += other.doubt;
        self.priority += other.priority;
        self.answered += other.answered;
    }

    pub fn code(&self) -> u64 {
        self.lines.iter().sum()
    }

    pub fn product(&self) -> u64 {
        Label::product().map(|label| self.lines[label as usize]).sum()
    }

    pub fn share(&self, label: Label) -> f32 {
        self.lines[label as usize] as f32 / self.code().max(1) as f32
    }

    pub fn mean_doubt(&self) -> f32 {
        self.doubt / self.code().max(1) as f32
    }

    pub fn main_label(&self) -> Label {
        Label::all().min_by_key(|&it| Reverse(self.lines[it as usize])).expect("there are labels")
    }

    /// The labels with at least this share, the largest first, as in `tools 80%, llm 15%`.
    pub fn shares(&self, least: f32) -> String {
        let mut labels = Vec::from_iter(Label::all().filter(|&it| self.share(it) >= least));
        labels.sort_by_key(|&it| Reverse(self.lines[it as usize]));
        let shown = labels.iter().map(|&label| match labels.len() {
            1 if self.share(label) > 0.95 => label.to_string(),
            _ => format!("{label} {:.0}%", 100.0 * self.share(label)),
        });
        Vec::from_iter(shown).join(", ")
    }
}
