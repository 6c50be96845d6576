//! Has the user's own agent propose edits, probes them, and has it compose from the contrasts.
//! Its replies are read as edits and as nothing else.

use std::fs::File;
use std::time::Instant;

use serde_json::Value;

use super::brief::{Background, Brief, Run, SCHEMA, StudiedTask, trace};
use super::edit::{Arm, Edit, Proposal, digest};
use super::harness::shell;
use super::journal::{Entry, Proposed};
use super::probe::{Job, Prober, Stop};
use super::protected::Guard;
use super::{Event, is_interrupted};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::private_file::PrivateFile;
use crate::capture::process::{Process, Streams};
use crate::capture::session::last_lines;

const INSTRUCTIONS: &str = include_str!("../../recipes/editor.md");

#[derive(Clone, Copy, PartialEq, serde::Serialize, schemars::JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Probe k general and k task-specific candidates, and then make k compositions
    Parallel,
    /// Carry one harness and its evidence through k steps
    Sequential,
}

pub struct Search<'a, 'p> {
    pub prober: &'a mut Prober<'p>,
    pub command: &'a str,
    /// Indices of the tasks that the editor sees.
    pub study: &'a [usize],
    pub guard: &'a Guard<'a>,
    pub background: Background,
    /// Each run that the editor is shown, and what to call it.
    pub evidence: Vec<(String, Job)>,
    pub refused: Vec<String>,
}

impl Search<'_, '_> {
    /// Returns the compositions, or none where the trial was stopped. `evidence` holds the baseline.
    pub fn run(&mut self, mode: Mode, k: u32) -> Result<Vec<Proposal>> {
        let (mut current, mut compositions) = (Proposal::default(), Vec::new());
        match mode {
            Mode::Parallel => {
                // All are asked for before any is probed, so that none is steered by another.
                let candidates = (1..=k).map(|round| self.ask("propose", round, &current));
                for (candidate, round) in candidates.collect::<Result<Vec<_>>>()?.iter().zip(1..) {
                    self.probe_apart(&current, candidate, round)?;
                }
                for round in 1..=k {
                    compositions.push(self.ask("compose", round, &current)?);
                }
                for (composition, round) in compositions.iter().zip(1..) {
                    self.probe(&format!("composition {round}"), composition)?;
                }
            }
            Mode::Sequential => {
                for round in 1..=k {
                    let candidate = self.ask("propose", round, &current)?;
                    self.probe_apart(&current, &candidate, round)?;
                    current = self.ask("compose", round, &current)?;
                    self.probe(&format!("composition {round}"), &current)?;
                }
                compositions.push(current);
            }
        }
        Ok(if self.prober.stop.is_some() { Vec::new() } else { compositions })
    }

    /// Its general edits and its specific ones, each on top of the current harness.
    fn probe_apart(&mut self, current: &Proposal, candidate: &Proposal, round: u32) -> Result<()> {
        let (mut general, mut specific) = (current.clone(), current.clone());
        general.general.extend(candidate.general.clone());
        for (task, edits) in &candidate.specific {
            specific.specific.entry(task.clone()).or_default().extend(edits.clone());
        }
        self.probe(&format!("general candidate {round}"), &general)?;
        self.probe(&format!("specific candidate {round}"), &specific)
    }

    fn probe(&mut self, label: &str, harness: &Proposal) -> Result<()> {
        let job = |&task: &usize| Job {
            arm: harness.arm_for(&self.prober.tasks[task].name),
            task,
            repeat: 0,
        };
        let is_new = |job: &Job| {
            self.evidence.iter().all(|(_, it)| (&it.arm.key, it.task) != (&job.arm.key, job.task))
        };
        let jobs = Vec::from_iter(self.study.iter().map(job).filter(is_new));
        self.prober.run_all(&jobs)?;
        self.evidence.extend(jobs.into_iter().map(|job| (label.to_owned(), job)));
        Ok(())
    }

    fn ask(&mut self, phase: &str, round: u32, current: &Proposal) -> Result<Proposal> {
        let options = &self.prober.runner.options;
        let search = digest(&(self.command, options.mode, options.k, self.study));
        let step = format!("{}-{phase}-{round}", &search[..6]);
        let proposed = match self.prober.journal.proposed(&step) {
            Some(proposed) => proposed,
            None if self.prober.stop.is_some() => return Ok(Proposal::default()),
            None => {
                let brief = Brief {
                    schema: SCHEMA,
                    instructions: INSTRUCTIONS,
                    phase,
                    round,
                    k: options.k,
                    mode: options.mode,
                    current,
                    background: &self.background,
                    refused: &self.refused,
                    tasks: self.study.iter().map(|&task| self.contrasts(task)).collect(),
                };
                (self.prober.tell)(Event::Note(format!(
                    "the editor is asked to {phase}, round {round}"
                )));
                let Some(reply) = self.call(&step, &brief)? else {
                    self.prober.stop = Some(Stop::Interrupted);
                    return Ok(Proposal::default());
                };
                let proposed = Proposed { step, ..self.admit(&reply) };
                self.prober.journal.add(Entry::Proposal(proposed.clone()))?;
                proposed
            }
        };
        for refusal in proposed.refused {
            if !self.refused.contains(&refusal) {
                self.refused.push(refusal);
            }
        }
        Ok(proposed.edits)
    }

    fn contrasts(&self, at: usize) -> StudiedTask<'_> {
        let (task, Prober { runner, results, .. }) = (&self.prober.tasks[at], &*self.prober);
        let runs =
            self.evidence.iter().filter(|(_, job)| job.task == at).filter_map(|(label, job)| {
                let record = results.get(&job.arm.key, at, job.repeat)?;
                let log = files::read_text(&runner.log_of(&job.arm.key, &task.name, job.repeat));
                let log = log.ok().and_then(|text| serde_json::from_str(&text).ok());
                Some(Run {
                    harness: label,
                    edits: &job.arm.edits,
                    solved: record.solved,
                    error: record.error.as_deref(),
                    timed_out: record.timed_out,
                    tokens: record.tokens,
                    trace: trace(&log.unwrap_or_default()),
                })
            });
        StudiedTask { name: &task.name, instruction: &task.instruction, runs: runs.collect() }
    }

    /// The JSON of its reply. `None` where the trial was interrupted.
    fn call(&self, step: &str, brief: &Brief<'_>) -> Result<Option<Value>> {
        let brief = serde_json::json!(brief);
        let runner = self.prober.runner;
        let path = |name: &str| runner.folder.join("editor").join(format!("{step}.{name}"));
        let [input, output, errors] = ["brief.json", "reply.txt", "errors.txt"].map(path);
        for (path, text) in
            [(&input, format!("{brief:#}\n")), (&output, "".into()), (&errors, "".into())]
        {
            PrivateFile::claim(path)?.write(&text)?;
        }
        let start = || {
            let mut command = shell(self.command);
            command.env("ANATOMY_BRIEF", &input).stdin(File::open(&input)?);
            command.stdout(File::create(&output)?).stderr(File::create(&errors)?);
            Process::start_beside_others(command, Streams::Given)
        };
        let mut process =
            start().map_err(|it| Error::new(format!("cannot run the editor: {it}")))?;
        let started = Instant::now();
        let status =
            process.wait_unless(|| is_interrupted() || started.elapsed() > runner.options.timeout);
        process.end();
        let fault = match (status, edits_in(&files::read_text(&output)?)) {
            _ if is_interrupted() => return Ok(None),
            (Some(status), Some(reply)) if status.success() => return Ok(Some(reply)),
            (None, _) => "did not end within --timeout".to_owned(),
            (Some(status), _) if !status.success() => format!("failed ({status})"),
            _ => "printed no JSON object with `general` or `specific` edits".to_owned(),
        };
        let lines = [format!("the editor {fault}")].into_iter();
        let lines = Vec::from_iter(lines.chain(last_lines(&files::read_text(&errors)?)));
        Err(Error::new(lines.join("\n")).with_help(format!(
            "its reply is in {}; the same command resumes from here",
            output.display()
        )))
    }

    fn admit(&self, reply: &Value) -> Proposed {
        let mut refused = Vec::new();
        let mut admit = |list: &Value, is_studied: bool| {
            let lone = Vec::from_iter((!list.is_null()).then(|| list.clone()));
            let admitted = list.as_array().unwrap_or(&lone).iter().filter_map(|value| {
                let outcome = match serde_json::from_value::<Edit>(value.clone()) {
                    Ok(edit) if !is_studied => {
                        Err(format!("{}: it is for no task shown", edit.id()))
                    }
                    Ok(edit) => match self.guard.check(&edit) {
                        Ok(()) => Ok(edit),
                        Err(cause) => Err(format!("{}: {cause}", edit.id())),
                    },
                    Err(cause) => Err(format!("not an edit: {:.80}", cause.to_string())),
                };
                outcome.map_err(|refusal| refused.push(refusal)).ok()
            });
            Arm::new(&Vec::from_iter(admitted)).edits
        };
        let mut edits = Proposal { general: admit(&reply["general"], true), ..Default::default() };
        for (name, list) in reply["specific"].as_object().into_iter().flatten() {
            let is_studied = self.study.iter().any(|&at| self.prober.tasks[at].name == *name);
            edits.specific.insert(name.clone(), admit(list, is_studied));
        }
        edits.specific.retain(|_, edits| !edits.is_empty());
        Proposed { edits, refused, ..Proposed::default() }
    }
}

/// The last object with edits. Agents put prose and code fences around their answer.
fn edits_in(reply: &str) -> Option<Value> {
    reply.rmatch_indices('{').find_map(|(at, _)| {
        let value = serde_json::Deserializer::from_str(&reply[at..]).into_iter::<Value>().next()?;
        value.ok().filter(|it| it["general"].is_array() || it["specific"].is_object())
    })
}
