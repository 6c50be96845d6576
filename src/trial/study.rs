//! Runs the unchanged harness on a few tasks, and gets proposals from what it did there.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::brief::Background;
use super::edit::{Arm, BASELINE, Edit, Proposal};
use super::editor::Search;
use super::journal::{Entry, Proposed};
use super::lessons::Lessons;
use super::probe::{Job, Prober};
use super::propose::Evidence;
use super::protected::Guard;
use super::{Event, Trial};
use crate::audit::rule::Choice;
use crate::audit::{self, Audit};
use crate::base::error::{Error, Result};
use crate::capture::{Capture, Tree};

#[derive(Default)]
pub struct Study {
    /// To be judged on the other tasks.
    pub edits: Vec<Edit>,
    pub grounds: BTreeMap<String, String>,
    pub compositions: Vec<Proposal>,
    pub refused: Vec<String>,
}

impl Trial {
    /// What the journal files proposals under that were made with no editor.
    pub(super) fn proposal_step(&self) -> String {
        format!("cuts-{}-{}", self.runner.options.proposals, self.study_size())
    }

    /// At least half of the tasks are left to judge, where they can.
    pub(super) fn study_size(&self) -> usize {
        let most = if self.is_verified { self.tasks.len().div_ceil(2) } else { self.tasks.len() };
        if self.runner.options.proposals == 0 { 0 } else { self.runner.options.study.min(most) }
    }
}

impl Study {
    pub fn run(trial: &Trial, prober: &mut Prober<'_>, tree: Option<Tree<'_>>) -> Result<Self> {
        let (options, tasks) = (&trial.runner.options, Vec::from_iter(0..trial.study_size()));
        if tasks.is_empty() {
            return Ok(Self::default());
        }
        let names = Vec::from_iter(tasks.iter().map(|&at| trial.tasks[at].name.clone()));
        if !names.iter().all(|name| prober.journal.is_studied(name)) {
            prober.journal.add(Entry::Study { names })?;
        }
        let repeats = if options.editor.is_some() { options.k } else { 1 };
        let job = |task, repeat| Job { arm: Arm::baseline(), task, repeat };
        let jobs = (0..repeats).flat_map(|repeat| tasks.iter().map(move |&task| job(task, repeat)));
        let jobs = Vec::from_iter(jobs);
        prober.run_all(&jobs)?;
        if prober.stop.is_some() {
            return Ok(Self::default());
        }
        let runs =
            Vec::from_iter(tasks.iter().filter_map(|&at| prober.results.get(BASELINE, at, 0)));
        let capture = trial.capture(tree).filter(|_| runs.iter().any(|run| run.error.is_none()));
        let Some(capture @ Capture { request: Some(body), .. }) = &capture else {
            let cause = runs.iter().find_map(|run| run.error.as_deref());
            let cause = cause.unwrap_or("no request came to the endpoint");
            return Err(Error::new(format!(
                "no run of the unchanged harness to propose from: {cause}"
            ))
            .with_help("mend that, and run the same command again to resume"));
        };
        let copied = trial.runner.harness.as_ref().filter(|harness| harness.copies.is_some());
        let guard = Guard {
            api: capture.first_request.api,
            body,
            instruction: &trial.tasks[0].instruction,
            root: copied.map(|harness| harness.root.as_path()),
        };
        let lessons = Lessons::read(&trial.lessons)?;

        let study = if let Some(command) = &options.editor {
            let mut search = Search {
                background: Background::of(capture, &guard, tree, lessons),
                evidence: jobs.into_iter().map(|job| ("unchanged".to_owned(), job)).collect(),
                refused: Vec::new(),
                prober,
                command,
                study: &tasks,
                guard: &guard,
            };
            let compositions = search.run(options.mode, options.k)?;
            let mut edits = by_agreement(&compositions);
            edits.truncate(if trial.is_verified { options.proposals } else { usize::MAX });
            Self { edits, compositions, refused: search.refused, ..Self::default() }
        } else {
            let step = trial.proposal_step();
            let proposed = match prober.journal.proposed(&step) {
                Some(proposed) => proposed,
                None => {
                    let runs = runs.into_iter().filter(|run| run.error.is_none()).collect();
                    let audit = tree.map(audit).transpose()?;
                    let evidence =
                        Evidence { capture, runs, audit, lessons: &lessons, guard: &guard };
                    let proposed = Proposed { step, ..evidence.propose(options.proposals) };
                    prober.journal.add(Entry::Proposal(proposed.clone()))?;
                    proposed
                }
            };
            Self { edits: proposed.edits.general, grounds: proposed.grounds, ..Self::default() }
        };
        if !study.edits.is_empty() {
            let ids = Vec::from_iter(study.edits.iter().map(Edit::id)).join(", ");
            (prober.tell)(Event::Note(format!("proposed: {ids}")));
        }
        Ok(study)
    }
}

fn audit(tree: Tree<'_>) -> Result<Audit> {
    let target = tree.analysis.source.root.to_string_lossy();
    let (only, fail_on) = (&[Choice::All], &[]);
    let request =
        audit::Request { target: &target, since: None, logs: None, capture: None, only, fail_on };
    Audit::of(tree.analysis, &request)
}

/// Each general edit once. Those that most compositions hold come first.
fn by_agreement(compositions: &[Proposal]) -> Vec<Edit> {
    let mut counts = BTreeMap::<&Edit, usize>::new();
    compositions
        .iter()
        .flat_map(|it| &it.general)
        .for_each(|it| *counts.entry(it).or_default() += 1);
    let mut edits = Vec::from_iter(counts.keys().map(|&edit| edit.clone()));
    edits.sort_by_key(|edit| Reverse(counts[edit]));
    edits
}
