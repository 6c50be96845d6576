//! Proposes changes to a harness, probes them on tasks, and keeps what holds. docs/trial.md is the manual.
//!
//! `probe` makes runs and writes them to the `journal`. All else is worked out from those records,
//! in the order of the tasks, so resuming is the same as starting.

mod betting;
mod brief;
mod compare;
mod decide;
mod edit;
mod editor;
mod files;
mod forecast;
mod harness;
mod journal;
mod lessons;
mod probe;
mod propose;
mod protected;
pub mod reasons;
mod report;
mod rewrite;
mod runner;
mod setup;
#[cfg(test)]
mod simulation;
mod study;
mod tasks;
mod traffic;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

pub use self::brief::Brief;
use self::compare::{Candidate, Comparison};
pub use self::decide::{Cause, Verdict};
use self::decide::{ERROR_RATE, Rule};
use self::edit::{Arm, BASELINE};
pub use self::edit::{Edit, Kind, Proposal};
pub use self::editor::Mode;
pub use self::journal::Entry;
use self::journal::Journal;
pub use self::lessons::Lessons;
use self::probe::Prober;
pub use self::probe::Stop;
use self::report::Spent;
pub use self::report::{Finding, Report};
use self::runner::{CAPTURE_FILE, Runner};
pub use self::setup::Options;
use self::study::Study;
use self::tasks::Task;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::number::counted;
use crate::capture::{Capture, Tree, session};
use crate::config;
use crate::inventory::Inventory;

static INTERRUPTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

fn is_interrupted() -> bool {
    INTERRUPTED.get().is_some_and(|flag| flag.load(Ordering::Relaxed))
}

/// What the user is told while a trial runs.
pub enum Event {
    Note(String),
    Warning(String),
    /// The most runs that are still to come.
    Planned(u64),
    Ran,
}

pub struct Trial {
    runner: Runner,
    tasks: Vec<Task>,
    /// Until the runs begin.
    journal: Option<Journal>,
    /// A hash of the command and the harness's files.
    identity: String,
    /// What reports call the harness.
    program: String,
    is_verified: bool,
    /// Its folder, as the user named it.
    pub shown: PathBuf,
    pub lessons: PathBuf,
}

/// A report, and the error that cut it short, if one did.
pub type Outcome = (Report, Option<Error>);

pub fn listen_for_interruption() -> Result<()> {
    let flag = session::listen_for_interruption()?;
    INTERRUPTED.get_or_init(|| flag);
    Ok(())
}

impl Trial {
    /// The harness's files, where they are known.
    pub fn source(&self) -> Option<&Path> {
        self.runner.harness.as_ref().map(|harness| harness.root.as_path())
    }

    fn capture(&self, tree: Option<Tree<'_>>) -> Option<Capture> {
        Capture::load(&self.runner.folder.join(CAPTURE_FILE), tree).ok()
    }

    pub fn run(
        &mut self,
        analysis: Option<&Analysis<'_>>,
        tell: &(dyn Fn(Event) + Sync),
    ) -> Result<Outcome> {
        let journal = self.journal.take().expect("a trial runs once");
        let mut prober = Prober::new(&self.runner, &self.tasks, journal, tell);
        let inventory = analysis.map(Inventory::of);
        let tree = analysis
            .zip(inventory.as_ref())
            .map(|(analysis, inventory)| Tree { analysis, inventory });
        let study = Study::run(self, &mut prober, tree)?;
        let is_judging = |at: &usize| !prober.journal.is_studied(&self.tasks[*at].name);
        let judging = Vec::from_iter((0..self.tasks.len()).filter(is_judging));

        let (options, mut arms) = (&self.runner.options, Vec::<Arm>::new());
        for arm in options.edits.iter().chain(&study.edits).map(|edit| Arm::new([edit])) {
            arms.extend(arms.iter().all(|it| it.key != arm.key).then_some(arm));
        }
        let (margin, tried) = (options.margin / 100.0, self.edits_tried(&prober.journal, &arms));
        let candidates =
            arms.into_iter().map(|arm| self.candidate(arm, Rule::shared_by(margin, tried)));
        let mut candidates = candidates.collect::<Result<Vec<_>>>()?;
        let comparison = Comparison { tasks: &self.tasks, judging, repeats: options.repeats };
        let mut combination = None;
        if self.is_verified {
            comparison.decide(&mut prober, &mut candidates)?;
            let is_over = |it: &Candidate| prober.stop.is_none() || !it.scoreboard.is_open();
            if let Some(it) = candidates.iter().find(|it| it.matches_nothing() && is_over(it)) {
                return Err(self.unmatched(it));
            }
            // It could have been that of the first two edits to be adopted, of the first three, and so on.
            let rule = Rule::shared_by(margin, tried.saturating_sub(1));
            combination = comparison.confirm(&mut prober, &mut candidates, rule)?;
        } else {
            candidates.iter_mut().for_each(|it| it.scoreboard.cause = Cause::Unverified);
        }

        let capture = self.capture(tree);
        let finding = |candidate: &Candidate| {
            let mut finding = Finding::of(candidate);
            finding.grounds = study.grounds.get(&finding.id).cloned();
            finding.plan_removal(analysis, capture.as_ref());
            finding
        };
        let judged =
            || prober.journal.records().filter(|it| it.error.is_none() && it.arm == BASELINE);
        let models = BTreeSet::from_iter(judged().filter_map(|it| it.model.clone()));
        let names = self.tasks.iter().map(|task| task.name.clone());
        let mut report = Report {
            schema: report::SCHEMA,
            version: env!("CARGO_PKG_VERSION"),
            headline: String::new(),
            verified: self.is_verified,
            stopped: prober.stop,
            program: self.program.clone(),
            harness: self.identity.clone(),
            model: models.first().cloned(),
            margin: options.margin,
            error_rate: ERROR_RATE,
            edits_tried: tried,
            tasks: self.tasks.len(),
            study_tasks: names.filter(|name| prober.journal.is_studied(name)).collect(),
            spent: spent(&prober.journal),
            edits: candidates.iter().map(finding).collect(),
            combination: combination.as_ref().map(Finding::of),
            compositions: study.compositions,
            refused: study.refused,
            warnings: Vec::new(),
        };
        report.headline = report.headline(compare::ranked_adopted(&candidates).first().copied());
        report.warnings = warnings(&report, &prober.journal, models);
        Lessons::add_to(&self.lessons, &report)?;
        Ok((report, prober.failure))
    }

    /// Trying edits until one passes would otherwise escape the error rate.
    fn edits_tried(&self, journal: &Journal, arms: &[Arm]) -> usize {
        let mut earlier = BTreeSet::new();
        for run in
            journal.records().filter(|it| it.edits.len() == 1 && it.matched && it.solved.is_some())
        {
            if !earlier.contains(&run.arm) && !journal.is_studied(&run.task) {
                earlier.insert(&run.arm);
            }
        }
        earlier.extend(arms.iter().map(|arm| &arm.key));
        earlier.len()
    }

    fn candidate(&self, arm: Arm, rule: Rule) -> Result<Candidate> {
        let harness = self.runner.harness.as_ref();
        let growth = harness.map(|it| Ok(it.growth(&it.with(&arm.edits)?))).transpose()?.flatten();
        let kind = arm.edits[0].kind();
        Ok(Candidate::new(arm, kind, growth > Some(0), rule))
    }

    fn unmatched(&self, candidate: &Candidate) -> Error {
        let (edit, tasks) = (&candidate.arm.edits[0], candidate.scoreboard.pairs.len() as u64);
        let message = format!("{} matched no request on {}", edit.id(), counted(tasks, "task"));
        let hint = self.capture(None).and_then(|capture| hint(edit, &capture));
        Error::new(message)
            .with_help(hint.unwrap_or("so its runs say nothing of it: leave it out".into()))
    }
}

/// What an edit that matches nothing could have named.
fn hint(edit: &Edit, capture: &Capture) -> Option<String> {
    let request = &capture.first_request;
    let (typed, noun, known): (_, _, Vec<&String>) = match edit {
        Edit::DropTool { name } | Edit::DescribeTool { name, .. } | Edit::DropServer { name } => {
            (name, "tools", request.tools.iter().map(|it| &it.name).collect())
        }
        Edit::DropSection { title } | Edit::ReplaceSection { title, .. } => (
            title,
            "sections",
            request.system.iter().chain(&request.messages).map(|it| &it.name).collect(),
        ),
        _ => return None,
    };
    Some(match config::closest(typed, known.iter().map(|it| it.as_str())) {
        Some(meant) if meant != typed => format!("did you mean `{meant}`?"),
        _ if known.is_empty() => format!("the first request has no {noun}"),
        _ => format!(
            "its {noun} are {}",
            crate::audit::finding::some_of(known.into_iter().cloned(), 30)
        ),
    })
}

fn spent(journal: &Journal) -> Spent {
    let mut spent = Spent::default();
    for run in journal.records() {
        spent.runs += 1;
        spent.errors += u64::from(run.error.is_some());
        spent.timeouts += u64::from(run.timed_out);
        spent.tokens += run.tokens.unwrap_or(0);
        spent.estimated_calls += run.estimated_calls;
    }
    spent
}

fn warnings(report: &Report, journal: &Journal, models: BTreeSet<String>) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(first) = journal.first_margin().filter(|first| *first != report.margin) {
        warnings.push(format!(
            "the trial began with a margin of {first}: the error rate holds only for a margin that was chosen before the runs"
        ));
    }
    for cut in report.edits.iter().filter(|it| it.cause == decide::Cause::Holds) {
        let solved = cut.pairs.iter().map(|it| it.solved[0]).sum::<f64>() / cut.pairs.len() as f64;
        if 100.0 * solved < 2.0 * report.margin {
            warnings.push(format!(
                "{}: the unchanged harness solved only {:.0}% of its tasks, so the margin allows it to lose over half of those",
                cut.id,
                100.0 * solved
            ));
        }
    }
    if models.len() > 1 {
        warnings
            .push(format!("the runs used several models: {}", Vec::from_iter(models).join(", ")));
    }
    if report.spent.estimated_calls > 0 {
        let calls = counted(report.spent.estimated_calls, "call");
        warnings.push(format!(
            "the provider gave no usage for {calls}, whose tokens are estimated by o200k"
        ));
    }
    warnings
}
