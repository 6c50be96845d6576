//! The figures of a group of runs. Each rests on the runs that have what it needs, and no others.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::run::{self, PromptSplit, Run, ToolOutput, Turn, Usage};
use super::stats::{self, Estimate, Fraction};

#[derive(Default, Serialize, JsonSchema)]
pub struct Summary {
    pub runs: u64,
    pub runs_with_verdict: u64,
    pub runs_with_usage: u64,
    pub runs_with_usage_and_verdict: u64,
    pub runs_with_cost: u64,
    pub runs_with_model_calls: u64,
    /// The runs behind `tool_calls`.
    pub runs_with_tool_calls: u64,
    /// Distinct task names.
    pub tasks: u64,
    pub solved: Option<u64>,
    /// Trials by the type of the exception that ended them.
    pub errors: BTreeMap<String, u64>,
    pub pass_rate: Option<Estimate>,
    pub tokens_per_solved_task: Option<Estimate>,
    pub runs_with_cost_and_verdict: u64,
    pub cost_per_solved_task: Option<Estimate>,
    #[serde(flatten)]
    pub usage: Usage,
    pub model_calls: Option<u64>,
    pub no_action_turns: Option<u64>,
    pub tokens_per_run: Option<f64>,
    pub tokens_per_turn: Option<f64>,
    pub model_calls_per_run: Option<f64>,
    pub no_action_turns_per_run: Option<f64>,
    /// Cached tokens over input tokens.
    pub cache_hit_rate: Option<f64>,
    pub cost_per_run: Option<f64>,
    pub commands_per_bash_call: Option<f64>,
    pub tool_calls: Option<BTreeMap<String, u64>>,
    /// How many runs called each tool.
    pub runs_by_tool: BTreeMap<String, u64>,
    pub prompt_split: Option<PromptSplit>,
    pub carried_by_tool: BTreeMap<String, u64>,
    pub costliest_outputs: Vec<CostlyOutput>,
    pub turns: Vec<MeanTurn>,
}

#[derive(Serialize, JsonSchema)]
pub struct CostlyOutput {
    /// The run's path.
    pub run: String,
    #[serde(flatten)]
    pub output: ToolOutput,
}

/// The mean prompt of the runs that reached a turn.
#[derive(Serialize, JsonSchema)]
pub struct MeanTurn {
    #[serde(flatten)]
    pub mean: Turn,
    /// The runs that the mean is taken over.
    pub runs: u64,
}

impl Summary {
    pub fn of(runs: &[&Run]) -> Self {
        let count = |has: fn(&Run) -> bool| runs.iter().filter(|run| has(run)).count() as u64;
        let rate = |terms: fn(&Run) -> Option<Fraction>| {
            let sum = Fraction::sum(runs.iter().filter_map(|run| terms(run)));
            (sum.below > 0.0).then(|| sum.value())
        };
        let tasks = by_task(runs);
        let per_task = |terms: fn(&Run) -> Option<Fraction>| -> Vec<Fraction> {
            let unnamed = runs.iter().filter(|run| run.task.is_none()).filter_map(|run| terms(run));
            let sum =
                |runs: &Vec<&Run>| runs.iter().filter_map(|r| terms(r)).reduce(Fraction::plus);
            let mut sums: Vec<Fraction> = tasks.values().filter_map(sum).chain(unnamed).collect();
            // The same runs get the same interval, whatever their files and tasks are called.
            sums.sort_by(|a, b| a.above.total_cmp(&b.above).then(a.below.total_cmp(&b.below)));
            sums
        };
        let per_solved = |terms| {
            let spent = per_task(terms);
            let ratio =
                |sample: &[usize]| Fraction::sum(sample.iter().map(|&at| spent[at])).value();
            stats::bootstrap(spent.len(), ratio)
        };
        let mut summary = Self {
            runs: runs.len() as u64,
            runs_with_verdict: count(|run| run.solved.is_some()),
            runs_with_usage: count(|run| run.usage.tokens().is_some()),
            runs_with_usage_and_verdict: count(|run| tokens_per_solved(run).is_some()),
            runs_with_cost: count(|run| run.usage.cost_usd.is_some()),
            runs_with_model_calls: count(|run| started(run) == Some(1)),
            runs_with_tool_calls: count(|run| run.tool_calls.is_some()),
            tasks: tasks.len() as u64,
            pass_rate: stats::pass_rate(&per_task(passes)),
            tokens_per_solved_task: per_solved(tokens_per_solved),
            runs_with_cost_and_verdict: count(|run| cost_per_solved(run).is_some()),
            cost_per_solved_task: per_solved(cost_per_solved),
            tokens_per_run: rate(tokens_per_run),
            tokens_per_turn: rate(|run| {
                // Where no step has usage, the total is from elsewhere and covers every call.
                let calls = run.model_calls.filter(|calls| *calls > 0)?;
                let measured = calls - run.calls_without_usage?;
                fraction(run.usage.tokens()?, if measured > 0 { measured } else { calls })
            }),
            model_calls_per_run: rate(|run| fraction(run.model_calls?, started(run)?)),
            no_action_turns_per_run: rate(|run| fraction(run.no_action_turns?, started(run)?)),
            cache_hit_rate: rate(|run| fraction(run.usage.cached_tokens?, run.usage.input_tokens?)),
            cost_per_run: rate(|run| Some(Fraction { above: run.usage.cost_usd?, below: 1.0 })),
            commands_per_bash_call: rate(|run| fraction(run.bash_commands?, run.bash_calls?)),
            turns: mean_turns(runs),
            ..Self::default()
        };
        runs.iter().for_each(|run| summary.add(run));
        summary
    }

    fn add(&mut self, run: &Run) {
        self.usage.add(run.usage);
        run::add(&mut self.solved, run.solved.map(u64::from));
        run::add(&mut self.model_calls, run.model_calls);
        run::add(&mut self.no_action_turns, run.no_action_turns);
        run::add(&mut self.prompt_split, run.prompt_split);
        run::add_counts(&mut self.carried_by_tool, &run.carried_by_tool);
        if let Some(error) = &run.error {
            run::tally(&mut self.errors, error, 1);
        }
        if let Some(calls) = &run.tool_calls {
            run::add_counts(self.tool_calls.get_or_insert_default(), calls);
            calls.keys().for_each(|tool| run::tally(&mut self.runs_by_tool, tool, 1));
        }
        for output in &run.costliest_outputs {
            let output = CostlyOutput { run: run.path.clone(), output: output.clone() };
            run::keep_costliest(&mut self.costliest_outputs, output, |o| o.output.carried_tokens);
        }
    }
}

pub(super) fn by_task<'a>(runs: &[&'a Run]) -> BTreeMap<&'a str, Vec<&'a Run>> {
    let mut tasks: BTreeMap<&str, Vec<&Run>> = BTreeMap::new();
    for &run in runs {
        if let Some(task) = &run.task {
            tasks.entry(task).or_default().push(run);
        }
    }
    tasks
}

/// A run that never reached the model has no usage, so it stays out of the means of turns too.
fn started(run: &Run) -> Option<u64> {
    Some(run.model_calls?.min(1))
}

fn fraction(above: u64, below: u64) -> Option<Fraction> {
    Some(Fraction { above: above as f64, below: below as f64 })
}

pub(super) fn passes(run: &Run) -> Option<Fraction> {
    fraction(run.solved?.into(), 1)
}

pub(super) fn tokens_per_run(run: &Run) -> Option<Fraction> {
    fraction(run.usage.tokens()?, 1)
}

pub(super) fn tokens_per_solved(run: &Run) -> Option<Fraction> {
    fraction(run.usage.tokens()?, run.solved?.into())
}

pub(super) fn cost_per_solved(run: &Run) -> Option<Fraction> {
    Some(Fraction { above: run.usage.cost_usd?, below: u8::from(run.solved?).into() })
}

fn mean_turns(runs: &[&Run]) -> Vec<MeanTurn> {
    let mut sums: BTreeMap<u64, (PromptSplit, u64)> = BTreeMap::new();
    for turn in runs.iter().flat_map(|run| &run.turns) {
        let (sum, runs) = sums.entry(turn.turn).or_default();
        (*sum, *runs) = (*sum + turn.prompt, *runs + 1);
    }
    let mean = |(turn, (sum, runs)): (u64, (PromptSplit, u64))| {
        let [fixed, tool_output, rest] =
            [sum.fixed, sum.tool_output, sum.rest].map(|sum| (sum + runs / 2) / runs);
        MeanTurn { mean: Turn { turn, prompt: PromptSplit { fixed, tool_output, rest } }, runs }
    };
    sums.into_iter().map(mean).collect()
}
