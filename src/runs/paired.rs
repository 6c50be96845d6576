//! Compares groups on the tasks that both ran, so that the tasks' difficulty cancels out.

use std::collections::BTreeMap;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::run::Run;
use super::stats::{self, Estimate, Fraction};
use super::summary;

const SIGNIFICANCE: f64 = 0.05;
/// With fewer tasks than this, no outcome of the swap test reaches `SIGNIFICANCE`.
const FEWEST_TASKS: usize = 6;
/// Past this many groups, each is compared only with the first that shares its tasks.
const MOST_GROUPS_FOR_ALL_PAIRS: usize = 4;

type Tasks<'a> = BTreeMap<&'a str, Vec<&'a Run>>;

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    /// Indices into the report's groups.
    pub baseline: usize,
    pub group: usize,
    pub shared_tasks: u64,
    /// The group's rate less the baseline's.
    pub pass_rate: Option<Difference>,
    /// The group's figure over the baseline's, as are the next two.
    pub tokens_per_run: Option<Difference>,
    pub tokens_per_solved_task: Option<Difference>,
    pub cost_per_solved_task: Option<Difference>,
}

#[derive(Serialize, JsonSchema)]
pub struct Difference {
    /// The shared tasks on which both sides have what this figure needs.
    pub tasks: u64,
    /// The figure of each side, on those tasks.
    pub baseline: f64,
    pub group: f64,
    pub change: Estimate,
    pub p_value: f64,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Higher,
    Lower,
    WithinNoise,
    TooFewTasks,
}

pub fn compare(groups: &[Vec<&Run>]) -> Vec<Comparison> {
    let tasks: Vec<Tasks> = groups.iter().map(|runs| summary::by_task(runs)).collect();
    let shared =
        |a: usize, b: usize| tasks[a].keys().filter(|task| tasks[b].contains_key(*task)).count();
    let baselines = if groups.len() > MOST_GROUPS_FOR_ALL_PAIRS { 1 } else { usize::MAX };
    let pairs: Vec<(usize, usize)> = (0..groups.len())
        .filter(|&group| tasks[group].len() > 1)
        .flat_map(|group| {
            let earlier = (0..group).filter(move |&baseline| shared(baseline, group) > 1);
            earlier.take(baselines).map(move |baseline| (baseline, group))
        })
        .collect();
    let compare = |(baseline, group): (usize, usize)| {
        let paired = |terms| pair_up(&tasks[baseline], &tasks[group], terms);
        Comparison {
            baseline,
            group,
            shared_tasks: shared(baseline, group) as u64,
            pass_rate: difference(&paired(summary::passes)),
            tokens_per_run: ratio(&paired(summary::tokens_per_run)),
            tokens_per_solved_task: ratio(&paired(summary::tokens_per_solved)),
            cost_per_solved_task: ratio(&paired(summary::cost_per_solved)),
        }
    };
    pairs.into_par_iter().map(compare).collect()
}

/// Each side's mean over its runs of a task, so that a task counts once however often it ran.
fn pair_up(a: &Tasks, b: &Tasks, terms: fn(&Run) -> Option<Fraction>) -> Vec<[Fraction; 2]> {
    let mean = |runs: &[&Run]| {
        let known: Vec<Fraction> = runs.iter().filter_map(|run| terms(run)).collect();
        let count = known.len() as f64;
        let sum = known.into_iter().reduce(Fraction::plus)?;
        Some(Fraction { above: sum.above / count, below: sum.below / count })
    };
    a.iter().filter_map(|(task, runs)| Some([mean(runs)?, mean(b.get(task)?)?])).collect()
}

fn difference(pairs: &[[Fraction; 2]]) -> Option<Difference> {
    let changes: Vec<f64> = pairs.iter().map(|[a, b]| b.value() - a.value()).collect();
    let change = (!pairs.is_empty()).then(|| stats::mean_difference(&changes))?;
    Some(judge(pairs, change, stats::swap_test(pairs, |a, b| b - a)))
}

fn ratio(pairs: &[[Fraction; 2]]) -> Option<Difference> {
    let change = stats::bootstrap(pairs.len(), |sample| {
        let side = |side: usize| Fraction::sum(sample.iter().map(|&at| pairs[at][side])).value();
        side(1) / side(0)
    })?;
    Some(judge(pairs, change, stats::swap_test(pairs, |a, b| (b / a).ln())))
}

fn judge(pairs: &[[Fraction; 2]], change: Estimate, p_value: f64) -> Difference {
    let [baseline, group] = [0, 1].map(|side| Fraction::sum(pairs.iter().map(|p| p[side])).value());
    let verdict = if pairs.len() < FEWEST_TASKS {
        Verdict::TooFewTasks
    } else if p_value >= SIGNIFICANCE {
        Verdict::WithinNoise
    } else if group > baseline {
        Verdict::Higher
    } else {
        Verdict::Lower
    };
    Difference { tasks: pairs.len() as u64, baseline, group, change, p_value, verdict }
}
