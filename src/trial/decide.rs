//! The verdict on one candidate, from its tasks in their order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::betting::{self, BatchPosition, Test};
use super::edit::Kind;
use crate::runs::Estimate;

/// The chance that a trial adopts any edit that it should not.
pub const ERROR_RATE: f64 = 0.05;
/// An edit that matched no request of so many tasks is taken to match none at all.
const MOST_UNMATCHED_TASKS: usize = 8;
/// An edit whose runs broke on so many tasks in a row, while the baseline's did not, is given up.
const MOST_BROKEN_IN_A_ROW: usize = 8;
/// A cut whose pass rate holds is rejected once it costs more, by so many standard errors.
const COST_ERRORS: f64 = 2.5;
const FEWEST_TASKS_FOR_COST: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Adopt,
    Reject,
    Undecided,
}

/// Why it has its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A cut that loses less than the margin, and saves tokens.
    Holds,
    /// An addition that raises the pass rate.
    Helps,
    /// A cut that lowers the pass rate, by an estimate of more than the margin.
    Loses,
    /// An addition that gains less than the margin, and by the estimate nothing.
    DoesNotHelp,
    /// A cut whose pass rate holds, and that saves no tokens.
    SavesNothing,
    TooFewTasks,
    /// The pass rate holds, and the runs so far have not used fewer tokens.
    SavingNotSeen,
    /// The baseline solves so little that losing all of it would be within the margin.
    TooFewSolved,
    /// Too many more runs crashed or met errors with it than without.
    Breaks,
    /// It holds alone, and not together with an edit that gains more.
    FailsTogether,
    /// An editor's, on tasks without checks.
    Unverified,
}

impl Cause {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Holds | Self::Helps => Verdict::Adopt,
            Self::Loses | Self::DoesNotHelp | Self::SavesNothing => Verdict::Reject,
            _ => Verdict::Undecided,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Rule {
    /// As a share, below 1.
    pub margin: f64,
    /// This candidate's part of `ERROR_RATE`.
    pub alpha: f64,
}

/// One task's runs without the edit and with it, as means over the repeats.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Pair {
    pub task: String,
    pub solved: [f64; 2],
    /// Null where a side's are not known.
    pub tokens: Option<[f64; 2]>,
    #[serde(skip)]
    pub place: BatchPosition,
}

pub struct Scoreboard {
    pub kind: Kind,
    pub rule: Rule,
    pub cause: Cause,
    pub pairs: Vec<Pair>,
    /// The tasks that had no judged run without the edit, and with it.
    pub errors: [u64; 2],
    pub has_matched: bool,
    /// That the difference is above the bar, and that it is below what was hoped.
    tests: [Test; 2],
    solved: [f64; 2],
    /// Of the differences in tokens: their count, their sum and the sum of their squares.
    cost: [f64; 3],
    broken_in_a_row: usize,
}

impl Rule {
    pub fn shared_by(margin: f64, candidates: usize) -> Self {
        Self { margin, alpha: ERROR_RATE / candidates.max(1) as f64 }
    }

    /// The difference in pass rate that must be exceeded, and the one that is hoped for.
    fn bar_and_hope(self, kind: Kind) -> (f64, f64) {
        match kind {
            Kind::Cut => (-self.margin, 0.0),
            Kind::Addition => (0.0, self.margin),
        }
    }

    /// To adopt a harmless cut, where `discordance` of the tasks are solved in one run of two.
    pub fn tasks_needed(self, discordance: f64) -> Option<usize> {
        Test::new(-self.margin, self.margin, self.alpha).tasks_for(0.0, discordance)
    }
}

impl Scoreboard {
    pub fn new(kind: Kind, rule: Rule) -> Self {
        let (bar, hope) = rule.bar_and_hope(kind);
        Self {
            kind,
            rule,
            cause: Cause::TooFewTasks,
            pairs: Vec::new(),
            errors: [0; 2],
            has_matched: false,
            tests: [bar, -hope].map(|bound| Test::new(bound, rule.margin, rule.alpha)),
            solved: [0.0; 2],
            cost: [0.0; 3],
            broken_in_a_row: 0,
        }
    }

    /// Whether it is worth another task.
    pub fn is_open(&self) -> bool {
        self.cause.verdict() == Verdict::Undecided
            && self.broken_in_a_row < MOST_BROKEN_IN_A_ROW
            && (self.has_matched || self.pairs.len() < MOST_UNMATCHED_TASKS)
    }

    /// A task on which a side has no judged run, and that therefore counts for neither.
    pub fn skip(&mut self, is_broken: [bool; 2]) {
        self.errors = [0, 1].map(|side| self.errors[side] + u64::from(is_broken[side]));
        self.broken_in_a_row += usize::from(!is_broken[0]);
        if self.breaks() {
            self.cause = Cause::Breaks;
        }
    }

    pub fn add(&mut self, pair: Pair) {
        let difference = pair.solved[1] - pair.solved[0];
        self.tests[0].observe(difference, pair.place);
        self.tests[1].observe(-difference, pair.place);
        self.solved = [0, 1].map(|side| self.solved[side] + pair.solved[side]);
        if let Some([without, with]) = pair.tokens {
            let [count, sum, squares] = self.cost;
            self.cost = [count + 1.0, sum + with - without, squares + (with - without).powi(2)];
        }
        self.broken_in_a_row = 0;
        self.pairs.push(pair);
        self.cause = if self.has_matched { self.judge() } else { Cause::TooFewTasks };
    }

    fn difference(&self) -> f64 {
        (self.solved[1] - self.solved[0]) / self.pairs.len().max(1) as f64
    }

    /// Whether the estimate so far misses the bar.
    pub fn looks_worse(&self) -> bool {
        !self.pairs.is_empty() && self.difference() <= self.rule.bar_and_hope(self.kind).0
    }

    /// Errors are left out, so an edit that turns failures into crashes would look harmless.
    fn breaks(&self) -> bool {
        let excess = self.errors[1].saturating_sub(self.errors[0]) as f64;
        excess > self.pairs.len() as f64 * self.rule.margin / 2.0
    }

    fn judge(&self) -> Cause {
        let is_above_bar = !self.looks_worse();
        let [count, sum, squares] = self.cost;
        let costs_no_less = sum >= COST_ERRORS * (squares - sum * sum / count).max(0.0).sqrt();
        match self.kind {
            Kind::Cut if !is_above_bar && self.tests[1].is_shown => Cause::Loses,
            Kind::Addition if !is_above_bar && self.tests[1].is_shown => Cause::DoesNotHelp,
            _ if self.breaks() => Cause::Breaks,
            Kind::Cut if self.solved[0] <= self.rule.margin * self.pairs.len() as f64 => {
                Cause::TooFewSolved
            }
            _ if !(is_above_bar && self.tests[0].is_shown) => Cause::TooFewTasks,
            Kind::Addition => Cause::Helps,
            Kind::Cut if sum < 0.0 => Cause::Holds,
            Kind::Cut if count >= FEWEST_TASKS_FOR_COST as f64 && costs_no_less => {
                Cause::SavesNothing
            }
            Kind::Cut => Cause::SavingNotSeen,
        }
    }

    /// With the edit less without it, as a share. Each end errs with a probability of `alpha`.
    pub fn pass_rate(&self) -> Option<Estimate> {
        let Rule { margin, alpha } = self.rule;
        let limit = |sign: f64, first| {
            let signed = |pair: &Pair| (sign * (pair.solved[1] - pair.solved[0]), pair.place);
            let tasks = Vec::from_iter(self.pairs.iter().map(signed));
            sign * betting::lower_limit(&tasks, first, margin, alpha)
        };
        let ((bar, hope), value) = (self.rule.bar_and_hope(self.kind), self.difference());
        (!self.pairs.is_empty()).then(|| Estimate {
            value,
            low: Some(limit(1.0, bar).min(value)),
            high: Some(limit(-1.0, -hope).max(value)),
        })
    }

    /// The gain in pass rate that `further_tasks` assumes: none for a cut.
    pub fn assumed_gain(&self) -> f64 {
        match self.kind {
            Kind::Cut => 0.0,
            // Shrunk, since the edits that look best on few tasks were lucky.
            Kind::Addition => self.rule.margin.max(self.difference() / 2.0),
        }
    }

    /// `None` where tasks are not what it lacks, or no likely number would do.
    pub fn further_tasks(&self) -> Option<usize> {
        let lacks_tasks = self.cause == Cause::TooFewTasks;
        lacks_tasks.then(|| self.tests[0].further_tasks(self.assumed_gain()))?
    }
}
