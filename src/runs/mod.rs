//! What a harness costs when it runs, from the logs that it leaves.
//!
//! `discover` finds the files and tells their format. Each reader in `formats` turns one into
//! events, which `thread` adds up in bounded memory. `summary` and `paired` do the statistics.
//! Other commands need only `read` and `Summary::of`.
//! No text of a conversation outlives the row that held it.

mod code_mode;
mod discover;
mod extensions;
mod formats;
mod json;
mod lines;
mod load;
mod paired;
mod run;
mod sessions;
mod shell;
mod stated;
mod stats;
mod summary;
mod thread;

use std::path::PathBuf;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

pub use formats::UNKNOWN_TOOL;
pub use load::{Logs, read};
pub use paired::{Comparison, Difference, Verdict};
pub use run::{PromptSplit, Run, Turn};
pub use stats::{Estimate, Random, bootstrap, wilson};
pub use summary::Summary;

use crate::base::error::Result;

const SCHEMA: u32 = 1;

/// What runs can be grouped by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    /// The harness's name
    Harness,
    /// The harness's version
    Version,
    /// The model that made most of a run's calls
    Model,
    /// The folder of the Harbor job
    Job,
    /// The PATH argument that led to the run
    Path,
    /// The task's name
    Task,
    /// Nothing: one row a run
    Run,
}

impl Key {
    pub fn name(self) -> &'static str {
        match self {
            Self::Harness => "harness",
            Self::Version => "version",
            Self::Model => "model",
            Self::Job => "job",
            Self::Path => "path",
            Self::Task => "task",
            Self::Run => "run",
        }
    }

    fn of(self, run: &Run, paths: &[PathBuf]) -> Option<String> {
        match self {
            Self::Harness => run.harness.clone(),
            Self::Version => run.version.clone(),
            Self::Model => run.model.clone(),
            Self::Job => run.job.clone(),
            Self::Path => Some(run::display(&paths[run.argument])),
            Self::Task => run.task.clone(),
            Self::Run => Some(run.path.clone()),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Group {
    /// One value for each of the report's `by`.
    pub key: Vec<Option<String>>,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    /// The version of this format.
    schema: u32,
    /// What the runs are grouped by.
    pub by: Vec<Key>,
    pub groups: Vec<Group>,
    pub comparisons: Vec<Comparison>,
    #[serde(flatten)]
    pub logs: Logs,
}

impl Report {
    /// Groups come in the order of `paths`, so that `before after` compares after with before.
    pub fn new(paths: &[PathBuf], by: &[Key]) -> Result<Self> {
        let logs = read(paths)?;
        let mut places = FxHashMap::default();
        let (mut keys, mut members) = (Vec::new(), Vec::<Vec<&Run>>::new());
        for run in &logs.runs {
            let key: Vec<_> = by.iter().map(|key| key.of(run, paths)).collect();
            let place = *places.entry(key.clone()).or_insert_with(|| {
                keys.push(key);
                members.push(Vec::new());
                members.len() - 1
            });
            members[place].push(run);
        }
        let comparisons = paired::compare(&members);
        let groups = std::iter::zip(keys, &members)
            .map(|(key, runs)| Group { key, summary: Summary::of(runs) })
            .collect();
        Ok(Self { schema: SCHEMA, by: by.to_vec(), groups, comparisons, logs })
    }
}
