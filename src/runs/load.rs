//! Paths in, runs out, each counted once.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::discover::{self, Content, Found, Location};
use super::formats::{atif, harbor, mini};
use super::run::{Format, Run, display};
use super::{json, lines, sessions};
use crate::base::error::{Error, Result};
use crate::base::number::{counted, grouped};

/// Names in one message. The JSON report lists them all.
const MOST_NAMED: usize = 10;

#[derive(Default, Serialize, JsonSchema)]
pub struct Logs {
    /// In the order of the given paths, then by path.
    pub runs: Vec<Run>,
    /// Plain text that still needs escaping.
    pub warnings: Vec<String>,
    /// Files of no known format.
    pub unrecognised: Vec<String>,
}

impl Logs {
    pub(super) fn warn(&mut self, path: &Path, message: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {message}", display(path)));
    }

    pub(super) fn append(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.warnings.extend(other.warnings);
        self.unrecognised.extend(other.unrecognised);
    }
}

/// Reads every log in these files and folders. Finding no run at all is an error.
pub fn read(paths: &[PathBuf]) -> Result<Logs> {
    let found = Found::under(paths)?;
    let mut logs = Logs { warnings: found.warnings, ..Logs::default() };
    let trials: Vec<Logs> = found.trials.par_iter().map(harbor::read_trial).collect();
    trials.into_iter().for_each(|trial| logs.append(trial));
    for job in &found.job_results {
        let in_job = |trial: &Location| trial.canonical.parent() == job.canonical.parent();
        let trials = found.trials.iter().zip(&logs.runs).filter(|(trial, _)| in_job(trial));
        if let Some(difference) = harbor::check_job(&job.path, trials.map(|(_, run)| run)) {
            logs.warn(&job.path, difference);
        }
    }
    logs.append(read_files(&found.files));
    logs.runs.sort_by(|a, b| (a.argument, &a.path).cmp(&(b.argument, &b.path)));

    let unfinished: Vec<String> = (found.trials.iter())
        .filter(|trial| !harbor::has_result(&trial.path))
        .map(|trial| display(&trial.path))
        .collect();
    if let Some(first) = unfinished.first() {
        let trials = counted(unfinished.len() as u64, "trial");
        logs.warnings.push(format!(
            "{trials} without a result.json, counted with no verdict and no totals; \
             the first is {first}"
        ));
    }
    if !logs.unrecognised.is_empty() {
        let files = counted(logs.unrecognised.len() as u64, "file");
        logs.warnings.push(format!("{files} of no known format: {}", some_of(&logs.unrecognised)));
    }
    if logs.runs.is_empty() {
        let paths: Vec<String> = paths.iter().map(|path| display(path)).collect();
        let mut lines = vec![format!("no runs in {}", some_of(&paths))];
        lines.extend(logs.warnings.iter().take(MOST_NAMED).map(|cause| format!("  {cause}")));
        return Err(Error::new(lines.join("\n")).with_help(
            "give Harbor jobs, ATIF or mini-swe-agent trajectories, \
             or Codex, Pi or Claude Code sessions",
        ));
    }
    Ok(logs)
}

fn some_of(names: &[String]) -> String {
    let (named, others) = names.split_at(names.len().min(MOST_NAMED));
    match others.len() as u64 {
        0 => named.join(", "),
        others => format!("{} and {} more", named.join(", "), grouped(others)),
    }
}

#[derive(Default)]
struct Opened {
    logs: Logs,
    session: Option<sessions::Header>,
    /// The other files that a trajectory took in.
    followed: Vec<PathBuf>,
}

pub(super) fn read_files(files: &[Location]) -> Logs {
    let opened: Vec<Opened> = files.par_iter().map(open).collect();
    let parts = parts_of_others(files, &opened);
    let (mut logs, mut session_files) = (Logs::default(), Vec::new());
    for (place, opened) in files.iter().zip(opened) {
        if let Some(header) = opened.session {
            session_files.push((place, header));
        } else if !parts.contains(&lines::plain_path(&place.canonical)) {
            logs.append(opened.logs);
        }
    }
    logs.append(sessions::read(session_files));
    drop_compressed_copies(&mut logs);
    drop_conversions(&mut logs.runs);
    logs
}

fn open(place: &Location) -> Opened {
    let mut opened = Opened::default();
    let run = match discover::recognise(&place.path) {
        Ok(Content::Document(format, text)) => match format {
            Format::Atif => {
                atif::read(&text, place, &mut opened.followed, &mut opened.logs.warnings)
            }
            Format::MiniSweAgent => mini::read(&text, &place.path, &mut opened.logs),
            _ => harbor::read_result(&text, &place.path, &mut opened.logs),
        }
        .map_err(|error| json::describe(&error)),
        Ok(Content::Session(header)) => return Opened { session: Some(header), ..opened },
        Ok(Content::Unknown) => {
            opened.logs.unrecognised.push(display(&place.path));
            return opened;
        }
        Err(cause) => Err(cause),
    };
    match run {
        Ok(run) => opened.logs.runs.push(Run {
            path: display(&place.path),
            argument: place.argument,
            ..run
        }),
        Err(cause) => opened.logs.warn(&place.path, format!("not read: {cause}")),
    }
    opened
}

/// Continuations and sub-agents. Of files that refer to each other, the first is the run.
fn parts_of_others(files: &[Location], opened: &[Opened]) -> FxHashSet<PathBuf> {
    let mut parts = FxHashSet::default();
    for (place, opened) in files.iter().zip(opened) {
        if !parts.contains(&lines::plain_path(&place.canonical)) {
            parts.extend(opened.followed.iter().map(|part| lines::plain_path(part)));
        }
    }
    parts
}

/// `gzip --keep` and `zstd` leave the original beside their output.
fn drop_compressed_copies(logs: &mut Logs) {
    let mut originals = FxHashMap::default();
    for run in std::mem::take(&mut logs.runs) {
        let key = (lines::plain_path(run.path.as_ref()), run.usage.tokens(), run.model_calls);
        let original = originals.entry(key).or_insert_with(|| run.path.clone());
        if *original == run.path {
            logs.runs.push(run);
        } else {
            logs.warn(run.path.as_ref(), format!("the same run as {original}, so counted once"));
        }
    }
}

/// Drops an ATIF file where the agent's own log, with the same usage, is in or under its folder.
fn drop_conversions(runs: &mut Vec<Run>) {
    let usage = |run: &Run| (run.usage.input_tokens, run.usage.output_tokens);
    let mut originals: FxHashMap<_, Vec<PathBuf>> = FxHashMap::default();
    for run in runs.iter().filter(|run| !matches!(run.format, Format::Atif | Format::Harbor)) {
        originals.entry((run.harness.clone(), usage(run))).or_default().push((&run.path).into());
    }
    runs.retain(|run| {
        let folder = Path::new(&run.path).parent().unwrap_or(Path::new(""));
        let twins = originals.get(&(run.harness.clone(), usage(run)));
        run.format != Format::Atif || !twins.into_iter().flatten().any(|t| t.starts_with(folder))
    });
}
