//! Seeded trials with planted effects and noisy outcomes. They make the tables of docs/trial-method.md.

use rayon::prelude::*;

use super::betting::BatchPosition;
use super::decide::{Cause, Pair, Rule, Scoreboard, Verdict};
use super::edit::Kind;

const TRIALS: u64 = 1000;
const METHOD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/trial-method.md");

/// Each task's chance to be solved is drawn from the list.
const NOISE: [(&str, &[f64]); 4] = [
    ("none", &[1.0, 1.0, 1.0, 0.0]),
    ("low", &[1.0, 0.95, 0.95, 0.05]),
    ("mixed", &[0.95, 0.8, 0.5, 0.1]),
    ("coin", &[0.5]),
];

struct Simulated {
    random: fastrand::Rng,
    chances: &'static [f64],
    /// Each edit's true change in pass rate, and where it stands.
    edits: Vec<(f64, Scoreboard)>,
    batches: usize,
}

impl Simulated {
    fn new(seed: u64, chances: &'static [f64], kind: Kind, margin: f64, effects: &[f64]) -> Self {
        let scoreboard = |effect: &f64| {
            let mut scoreboard = Scoreboard::new(kind, Rule::shared_by(margin, effects.len()));
            scoreboard.has_matched = true;
            (*effect, scoreboard)
        };
        let edits = effects.iter().map(scoreboard).collect();
        Self { random: fastrand::Rng::with_seed(seed), chances, edits, batches: 0 }
    }

    /// As in a real trial, the edits share each task's baseline run.
    fn run(&mut self, tasks: usize) {
        let mean = self.chances.iter().sum::<f64>() / self.chances.len() as f64;
        self.batches += 1;
        for left in (1..=tasks).rev() {
            let chance = self.chances[self.random.usize(..self.chances.len())];
            let without = f64::from(self.random.f64() < chance);
            for (effect, scoreboard) in self.edits.iter_mut().filter(|(_, it)| it.is_open()) {
                let room =
                    if *effect < 0.0 { chance / mean } else { (1.0 - chance) / (1.0 - mean) };
                let with = f64::from(self.random.f64() < chance + *effect * room);
                scoreboard.add(Pair {
                    task: String::new(),
                    solved: [without, with],
                    tokens: Some([100.0, 80.0]),
                    place: BatchPosition { batch: self.batches, left },
                });
            }
        }
    }

    fn adopts_any(&self) -> bool {
        self.edits.iter().any(|(_, it)| it.cause.verdict() == Verdict::Adopt)
    }
}

fn share(trials: u64, happens: impl Fn(u64) -> bool + Sync) -> f64 {
    (0..trials).into_par_iter().filter(|seed| happens(*seed)).count() as f64 / trials as f64
}

fn assert_documented(rows: &[String]) {
    let table = rows.join("\n");
    let method = std::fs::read_to_string(METHOD).unwrap();
    assert!(method.replace("\r\n", "\n").contains(&table), "the table is now:\n{table}");
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn harmful_edits_are_seldom_adopted() {
    let mut rows = Vec::new();
    for (kind, margin, effect, edits) in [
        (Kind::Cut, 0.1, -0.101, 1),
        (Kind::Cut, 0.1, -0.101, 5),
        (Kind::Cut, 0.2, -0.201, 1),
        (Kind::Cut, 0.1, -0.15, 5),
        (Kind::Addition, 0.1, 0.0, 5),
    ] {
        let worst = [&[10][..], &[50], &[200], &[20, 30, 150]].map(|batches| {
            let rates = NOISE.map(|(_, chances)| {
                share(2 * TRIALS, |seed| {
                    let mut trial =
                        Simulated::new(seed, chances, kind, margin, &vec![effect; edits]);
                    batches.iter().for_each(|tasks| trial.run(*tasks));
                    trial.adopts_any()
                })
            });
            let worst = rates.into_iter().fold(0.0, f64::max);
            assert!(worst <= 0.05, "{worst} at {batches:?}, {edits} edits of {effect}");
            format!("{:.1}%", 100.0 * worst)
        });
        let noun = if kind == Kind::Cut { "cut" } else { "addition" };
        let (margin, effect, worst) = (100.0 * margin, 100.0 * effect, worst.join(" | "));
        let plural = if edits == 1 { "" } else { "s" };
        rows.push(format!("| {edits} {noun}{plural} | {margin:.0} | {effect:.1} | {worst} |"));
    }
    assert_documented(&rows);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn harmless_cuts_are_adopted_at_the_number_of_tasks_asked_for() {
    let mut rows = Vec::new();
    for (margin, edits, first) in [(0.2, 1, 5), (0.2, 3, 10), (0.1, 1, 20)] {
        let cells = NOISE.map(|(name, chances)| {
            let outcomes =
                Vec::from_par_iter((0..TRIALS / 10).into_par_iter().filter_map(|seed| {
                    let mut trial =
                        Simulated::new(seed, chances, Kind::Cut, margin, &vec![0.0; edits]);
                    trial.edits.truncate(1);
                    trial.run(first);
                    let asked = trial.edits[0].1.further_tasks()?;
                    trial.run(asked);
                    Some((asked, trial.adopts_any()))
                }));
            let adopted = outcomes.iter().filter(|it| it.1).count() as f64 / outcomes.len() as f64;
            assert!(adopted >= 0.8, "{adopted} with {name} noise, margin {margin}, {first} tasks");
            let mut asked = Vec::from_iter(outcomes.iter().map(|it| it.0));
            asked.sort_unstable();
            format!("{:.0}% at {}", 100.0 * adopted, asked[asked.len() / 2])
        });
        rows.push(format!("| {:.0} | {edits} | {first} | {} |", 100.0 * margin, cells.join(" | ")));
    }
    assert_documented(&rows);
}

#[test]
fn the_forecast_asks_for_enough_tasks() {
    let rows = [(0.2, 1), (0.2, 3), (0.1, 1), (0.1, 3)].map(|(margin, edits)| {
        let cells = NOISE.map(|(name, chances)| {
            let discordance = chances.iter().map(|it| 2.0 * it * (1.0 - it)).sum::<f64>();
            let rule = Rule::shared_by(margin, edits);
            let asked = rule.tasks_needed(discordance / chances.len() as f64).unwrap();
            let adopted = share(TRIALS, |seed| {
                let mut trial = Simulated::new(seed, chances, Kind::Cut, margin, &vec![0.0; edits]);
                trial.edits.truncate(1);
                trial.run(asked);
                trial.adopts_any()
            });
            assert!(adopted >= 0.8, "{adopted} with {name} noise at {asked} tasks");
            format!("{:.0}% at {asked}", 100.0 * adopted)
        });
        format!("| {:.0} | {edits} | {} |", 100.0 * margin, cells.join(" | "))
    });
    assert_documented(&rows);
}

#[test]
fn intervals_cover_the_truth_and_agree_with_verdicts() {
    for (effect, tasks) in [(0.0, 5), (-0.1, 40), (-0.3, 60)] {
        let misses = [0, 1].map(|end| {
            share(TRIALS, |seed| {
                let mut trial = Simulated::new(seed, NOISE[2].1, Kind::Cut, 0.15, &[effect]);
                trial.run(tasks);
                let scoreboard = &trial.edits[0].1;
                let interval = scoreboard.pass_rate().unwrap();
                let (low, high) = (interval.low.unwrap(), interval.high.unwrap());
                assert!(scoreboard.cause != Cause::Holds || low >= -0.15);
                assert!(scoreboard.cause != Cause::Loses || high <= 0.0);
                [low > effect, high < effect][end]
            })
        });
        // A rate of 5% has a standard error of 0.7 points here.
        assert!(misses.iter().all(|rate| *rate < 0.064), "{misses:?} for {effect} on {tasks}");
    }
}

#[test]
fn a_hopeless_cut_stops_early() {
    let mut trial = Simulated::new(1, &[1.0], Kind::Cut, 0.1, &[-1.0, 0.0, 0.0]);
    trial.run(1000);
    let scoreboard = &trial.edits[0].1;
    assert_eq!(scoreboard.cause, Cause::Loses);
    assert!(scoreboard.pairs.len() < 16, "{}", scoreboard.pairs.len());
}
