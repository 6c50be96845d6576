//! Runs candidates against the baseline, task by task, until each is decided. Then their combination.

use super::decide::{Cause, Pair, Rule, Scoreboard, Verdict};
use super::edit::{Arm, BASELINE, Edit, Kind};
use super::journal::Record;
use super::probe::{Job, Prober, Results};
use super::tasks::Task;
use crate::base::error::Result;

/// First requests within so many bytes are the same size: a prompt may hold the time.
const SAME_SIZE: i64 = 16;

/// An edit or a combination, and the evidence on it. That grows in the order of the tasks, whichever
/// run ends first, so a verdict does not depend on `--jobs` or on a resume.
pub struct Candidate {
    pub arm: Arm,
    pub scoreboard: Scoreboard,
    /// The first task that it has not used, as an index of the judging tasks.
    pub next: usize,
    pub withheld_calls: u64,
    /// While its kind is open, whether it makes the harness's files larger.
    grows_files: Option<bool>,
}

pub struct Comparison<'a> {
    pub tasks: &'a [Task],
    /// Indices of the tasks that no proposal was made from.
    pub judging: Vec<usize>,
    pub repeats: u32,
}

impl Candidate {
    pub fn new(arm: Arm, kind: Option<Kind>, grows_files: bool, rule: Rule) -> Self {
        let unknown = if grows_files { Kind::Addition } else { Kind::Cut };
        Self {
            arm,
            scoreboard: Scoreboard::new(kind.unwrap_or(unknown), rule),
            next: 0,
            withheld_calls: 0,
            grows_files: kind.is_none().then_some(grows_files),
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.scoreboard.cause.verdict()
    }

    pub fn matches_nothing(&self) -> bool {
        !self.scoreboard.has_matched && !self.scoreboard.pairs.is_empty()
    }

    fn take(&mut self, task: &Task, sides: [Vec<&Record>; 2]) {
        self.next += 1;
        let sides = sides.map(|mut runs| {
            runs.retain(|run| run.solved.is_some());
            runs
        });
        let (Some(without), Some(with)) = (sides[0].first(), sides[1].first()) else {
            return self.scoreboard.skip(sides.map(|runs| runs.is_empty()));
        };
        if let Some(grows_files) = self.grows_files.take() {
            let sizes = with.first_request_bytes.zip(without.first_request_bytes);
            let growth = sizes.map_or(0, |(with, without)| with as i64 - without as i64);
            let grows = if growth.abs() > SAME_SIZE { growth > 0 } else { grows_files };
            let (kind, errors) =
                (if grows { Kind::Addition } else { Kind::Cut }, self.scoreboard.errors);
            self.scoreboard = Scoreboard::new(kind, self.scoreboard.rule);
            self.scoreboard.errors = errors;
        }
        // The edits of a combination have each matched on their own.
        self.scoreboard.has_matched |=
            self.arm.edits.len() > 1 || sides[1].iter().any(|it| it.matched);
        self.withheld_calls += sides[1].iter().map(|run| run.withheld_calls).sum::<u64>();
        let means = |of: fn(&Record) -> Option<f64>| {
            let mean = |runs: &[&Record]| {
                Some(runs.iter().map(|run| of(run)).sum::<Option<f64>>()? / runs.len() as f64)
            };
            Some([mean(&sides[0])?, mean(&sides[1])?])
        };
        self.scoreboard.add(Pair {
            task: task.name.clone(),
            solved: means(|run| run.solved.map(f64::from)).unwrap_or_default(),
            tokens: means(|run| Some(run.tokens? as f64)),
            place: task.place,
        });
    }

    /// What adopted candidates are ranked by: additions by their gain, and then cuts by their saving.
    fn worth(&self) -> (bool, f64) {
        let (pairs, is_addition) = (&self.scoreboard.pairs, self.scoreboard.kind == Kind::Addition);
        let gain = |pair: &Pair| match pair.tokens {
            _ if is_addition => pair.solved[1] - pair.solved[0],
            tokens => tokens.map_or(0.0, |[without, with]| without - with),
        };
        (is_addition, pairs.iter().map(gain).sum::<f64>() / pairs.len() as f64)
    }
}

impl Comparison<'_> {
    /// Ends early where an edit turns out to match nothing.
    pub fn decide(&self, prober: &mut Prober<'_>, candidates: &mut [Candidate]) -> Result<()> {
        // Runs that wait for a slow one may turn out to be unneeded, so they go only so far ahead.
        let ahead = 2 * prober.runner.options.jobs;
        prober.run_while(|results| Ok(self.wanted(results, candidates, ahead)))?;
        self.wanted(&prober.results, candidates, 0);
        Ok(())
    }

    fn wanted(&self, results: &Results, candidates: &mut [Candidate], ahead: usize) -> Vec<Job> {
        for candidate in candidates.iter_mut() {
            while candidate.scoreboard.is_open()
                && let Some(&task) = self.judging.get(candidate.next)
                && let Some(without) = self.runs(results, BASELINE, task)
                && let Some(with) = self.runs(results, &candidate.arm.key, task)
            {
                candidate.take(&self.tasks[task], [without, with]);
            }
        }
        if candidates.iter().any(|it| !it.scoreboard.is_open() && it.matches_nothing()) {
            return Vec::new();
        }
        let open = Vec::from_iter(candidates.iter().filter(|it| it.scoreboard.is_open()));
        let first = open.iter().map(|it| it.next).min().unwrap_or(usize::MAX);
        let mut jobs = Vec::new();
        for (at, &task) in self.judging.iter().enumerate().skip(first).take(ahead) {
            let edited = open.iter().filter(|it| it.next <= at).map(|it| it.arm.clone());
            let mut arms = Vec::from_iter([Arm::baseline()].into_iter().chain(edited));
            // Each arm takes its turn at going first, with a cold cache.
            let turn = at % arms.len();
            arms.rotate_left(turn);
            for repeat in 0..self.repeats {
                jobs.extend(arms.iter().map(|arm| Job { arm: arm.clone(), task, repeat }));
            }
        }
        jobs
    }

    fn runs<'r>(&self, results: &'r Results, arm: &str, task: usize) -> Option<Vec<&'r Record>> {
        (0..self.repeats).map(|repeat| results.get(arm, task, repeat)).collect()
    }

    /// Tries the adopted edits together, on the tasks after the last verdict. If that is rejected,
    /// only the best of them stays adopted.
    pub fn confirm(
        &self,
        prober: &mut Prober<'_>,
        candidates: &mut [Candidate],
        rule: Rule,
    ) -> Result<Option<Candidate>> {
        let mut edits = Vec::<Edit>::new();
        let mut members = ranked_adopted(candidates);
        members.retain(|&at| {
            let edit = &candidates[at].arm.edits[0];
            let with_it = Arm::new(edits.iter().chain([edit])).edits;
            let applies = prober.runner.harness.as_ref().is_none_or(|it| it.with(&with_it).is_ok());
            let fits = with_it.len() > edits.len() && applies;
            edits.extend(fits.then(|| edit.clone()));
            fits
        });
        if members.len() < 2 {
            return Ok(None);
        }
        let kind = candidates[members[0]].scoreboard.kind;
        let decided = candidates.iter().filter(|it| it.verdict() != Verdict::Undecided);
        let next = decided.map(|it| it.next).max().unwrap_or(0);
        let mut try_on = |judging: Vec<usize>| {
            let mut lone = [Candidate::new(Arm::new(&edits), Some(kind), false, rule)];
            Comparison { judging, ..*self }.decide(prober, &mut lone).map(|()| lone)
        };
        let (earlier, later) = self.judging.split_at(next);
        let [mut combination] = try_on(later.to_vec())?;
        if combination.scoreboard.is_open() && combination.scoreboard.looks_worse() {
            // The tasks that chose its edits can only flatter it, so they may reject it.
            let [on_all] = try_on([later, earlier].concat())?;
            if on_all.verdict() == Verdict::Reject {
                combination = on_all;
            }
        }
        if combination.verdict() == Verdict::Reject {
            members[1..]
                .iter()
                .for_each(|&at| candidates[at].scoreboard.cause = Cause::FailsTogether);
        }
        Ok(Some(combination))
    }
}

/// Indices, the best first.
pub fn ranked_adopted(candidates: &[Candidate]) -> Vec<usize> {
    let adopted = (0..candidates.len()).filter(|&at| candidates[at].verdict() == Verdict::Adopt);
    let mut adopted = Vec::from_iter(adopted);
    adopted.sort_by(|&a, &b| {
        let (a, b) = (candidates[a].worth(), candidates[b].worth());
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    adopted
}
