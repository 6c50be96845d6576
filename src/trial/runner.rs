//! One run: a fresh copy of a task, the user's command behind an endpoint of its own, and the check.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::edit::{Arm, BASELINE};
use super::files::{self, Listing};
use super::harness::Harness;
use super::journal::Record;
use super::rewrite::Rewrite;
use super::tasks::{CHECK, Task};
use super::traffic::Traffic;
use super::{Options, is_interrupted};
use crate::base::error::{Error, Result};
use crate::base::private_file::PrivateFile;
use crate::capture::launch::Launch;
use crate::capture::process::{GRACE, POLL, Process, Streams};
use crate::capture::session::{self, Plan, Session};
use crate::capture::{Capture, Conditions, measure, trajectory};
use crate::runs;
use crate::wire::{Endpoint, Exchange, Upstream};

/// An argument that stands for the instruction.
pub const TASK_ARGUMENT: &str = "{task}";
pub const HARNESS_VARIABLE: &str = "ANATOMY_HARNESS";
/// The baseline's first request, with its text.
pub const CAPTURE_FILE: &str = "capture.json";
pub const STOPPED: &str = "the trial was stopped";
/// Harbor has containers to remove.
const HARBOR_GRACE: Duration = Duration::from_secs(60);
const REHEARSAL_TIMEOUT: Duration = Duration::from_secs(45);

pub struct Runner {
    pub options: Options,
    pub folder: PathBuf,
    pub harness: Option<Harness>,
    /// By every run of the trial, those before a resume too.
    pub spent: AtomicU64,
}

/// A finished attempt, and the end of the command's output.
pub type Attempt = (Record, String);

/// Lies outside every repository, so that no instruction file above it is read.
struct Workplace {
    plan: Plan,
    folder: PathBuf,
    _outer: TempDir,
}

impl Runner {
    pub fn is_over_budget(&self) -> bool {
        self.options.budget.is_some_and(|budget| self.spent.load(Ordering::Relaxed) >= budget)
    }

    pub fn log_of(&self, arm: &str, task: &str, repeat: u32) -> PathBuf {
        self.folder.join("logs").join(arm).join(format!("{task}.{}.json", repeat + 1))
    }

    /// Captures the first request against a stand-in, which costs nothing.
    pub fn rehearse(&self, task: &Task) -> Result<()> {
        let mut place = self.workplace(&Arm::baseline(), task)?;
        place.plan.timeout = self.options.timeout.min(REHEARSAL_TIMEOUT);
        self.keep_capture(&Session::run(&place.plan)?.capture(None))
    }

    fn keep_capture(&self, capture: &Capture) -> Result<()> {
        write_privately(&self.folder.join(CAPTURE_FILE), capture)
    }

    /// An `Err` stops the trial. What goes wrong with the run itself is in its record.
    pub fn run(&self, arm: &Arm, task: &Task, repeat: u32) -> Result<Attempt> {
        let mut place = self.workplace(arm, task)?;
        let rewrite = Arc::new(Rewrite::new(&arm.edits, &task.instruction));
        // A client's connections belong to one endpoint's thread, so each run has its own.
        let upstream = Upstream::new(&self.options.upstream)?.edited_by(rewrite.clone());
        place.plan.upstream = Some(upstream.clone());
        let endpoint = Endpoint::start(self.options.listen, Some(upstream))?;
        let (url, log) = (endpoint.url.clone(), self.log_of(&arm.key, &task.name, repeat));
        let job = self.options.is_harbor.then(|| log.with_extension(""));
        if let Some(job) = &job {
            add_harbor_arguments(&mut place.plan.command, &url, task, job);
        }
        let launch = Launch::prepare(&place.plan, &url)?;
        let mut process = Process::start_beside_others(launch.command(), Streams::Kept)
            .map_err(|cause| session::not_started(&place.plan, &cause))?;

        let (started, mut traffic) = (Instant::now(), Traffic::default());
        let mut take = |exchange: Exchange| {
            self.spent.fetch_add(traffic.take(&exchange, &rewrite), Ordering::Relaxed);
        };
        let is_stopped = || is_interrupted() || self.is_over_budget();
        let status = process.wait_unless(|| {
            std::iter::from_fn(|| endpoint.next(Duration::ZERO)).for_each(&mut take);
            // A reply that is under way is paid for, so the budget waits to count it.
            is_interrupted()
                || self.is_over_budget() && endpoint.wind_down()
                || started.elapsed() > self.options.timeout
        });
        let is_cut_short = status.is_none() && is_stopped();
        let output = process.end_within(if job.is_some() { HARBOR_GRACE } else { GRACE });
        // The end of a reply may still be on its way to the record.
        std::iter::from_fn(|| endpoint.next(POLL / 5)).for_each(&mut take);
        endpoint.close().into_iter().for_each(take);

        let Traffic { record, mut conversations, fault, .. } = traffic;
        let mut record = Record {
            arm: arm.key.clone(),
            edits: arm.edits.iter().map(|edit| edit.id()).collect(),
            task: task.name.clone(),
            task_digest: task.digest.clone(),
            repeat,
            timed_out: status.is_none() && !is_cut_short,
            matched: rewrite.has_matched(),
            ..record
        };
        let outcome = match &job {
            _ if is_cut_short => Err(STOPPED.to_owned()),
            Some(job) => self.read_harbor(job, &mut record),
            None => self.judge(task, &place.folder, status, fault, &record)?,
        };
        (record.solved, record.error) = outcome.map_or_else(|it| (None, Some(it)), |it| (it, None));

        if let Some(main) = conversations.take_main().filter(|_| record.error.is_none()) {
            let all = Vec::from_iter([&main].into_iter().chain(&conversations.all));
            let conditions =
                Conditions { program: Some(place.plan.program()), ..Default::default() };
            trajectory::write(&all, &conditions)
                .map(|it| write_privately(&log, &it))
                .transpose()?;
            if arm.key == BASELINE && !self.folder.join(CAPTURE_FILE).exists() {
                let capture = measure::request(&main.opening, None, None);
                self.keep_capture(&capture.with_text(Some(main.body.clone())))?;
            }
        }
        Ok((record, output))
    }

    /// Whether it solved the task, or why it tells nothing.
    fn judge(
        &self,
        task: &Task,
        folder: &Path,
        status: Option<ExitStatus>,
        fault: Option<String>,
        record: &Record,
    ) -> Result<Result<Option<bool>, String>> {
        if record.model_calls == 0 {
            return Ok(Err(fault.unwrap_or_else(|| match (status, record.first_request_bytes) {
                (None, _) => "no reply from a model came in time".to_owned(),
                (Some(_), Some(_)) => "the upstream's replies were empty or unreadable".to_owned(),
                (Some(status), None) => format!("it ended ({status}) without a request to a model"),
            })));
        }
        let solved = task.has_check.then(|| self.check(task, folder)).transpose()?;
        let gave_up = |code| self.options.gave_up.contains(&code);
        let crash = status.filter(|it| !it.success() && !it.code().is_some_and(gave_up));
        Ok(match fault.or(crash.map(|status| format!("it crashed ({status})"))) {
            _ if solved == Some(true) => Ok(solved),
            _ if is_interrupted() => Err(STOPPED.to_owned()),
            Some(error) => Err(error),
            None => Ok(solved),
        })
    }

    /// A check that does not end has failed, as when the solution loops.
    fn check(&self, task: &Task, folder: &Path) -> Result<bool> {
        let (original, check) = (task.folder.join(CHECK), folder.join(CHECK));
        let failed = |cause| Error::cannot("run", &original, cause);
        // The agent may have removed its folder, or put something of its own under this name.
        let _ = (fs::create_dir_all(folder), fs::remove_file(&check), fs::remove_dir_all(&check));
        fs::copy(&original, &check).map_err(failed)?;
        let mut command = Command::new(&check);
        command.current_dir(folder).env("PWD", folder).env("ANATOMY_TASK", &task.instruction);
        let mut process = Process::start_beside_others(command, Streams::Kept).map_err(failed)?;
        let started = Instant::now();
        let status =
            process.wait_unless(|| is_interrupted() || started.elapsed() > self.options.timeout);
        process.end();
        Ok(status.is_some_and(|status| status.success()))
    }

    /// Harbor's own counts stand in where its agent did not use the endpoint.
    fn read_harbor(&self, job: &Path, record: &mut Record) -> Result<Option<bool>, String> {
        let logs = runs::read(&[job.to_owned()]).map_err(|_| "Harbor left no result")?;
        let [run] = &logs.runs[..] else {
            return Err("Harbor ran more than one trial: give it one agent and one attempt".into());
        };
        if record.model_calls == 0 {
            (record.tokens, record.model) = (run.usage.tokens(), run.model.clone());
            record.tool_calls = run.tool_calls.clone().unwrap_or_default();
            self.spent.fetch_add(record.tokens.unwrap_or(0), Ordering::Relaxed);
        }
        // Harbor keeps the reward of an agent that crashed.
        match (run.solved, run.error.as_deref()) {
            (Some(true), _) | (Some(false), None | Some("AgentTimeoutError")) => Ok(run.solved),
            (_, error) => Err(format!("Harbor reports {}", error.unwrap_or("no reward"))),
        }
    }

    fn workplace(&self, arm: &Arm, task: &Task) -> Result<Workplace> {
        let outer = tempfile::Builder::new().prefix("anatomy-").tempdir();
        let outer =
            outer.map_err(|cause| Error::cannot("write to", &std::env::temp_dir(), cause))?;
        let folder = files::resolved(&outer.path().join(&task.name));
        let mut variables = vec![("ANATOMY_TASK", OsString::from(&task.instruction))];
        variables.extend(self.options.variables.iter().cloned());
        if !self.options.is_harbor {
            Listing::of_all(&task.folder)?.without(CHECK).copy_to(&folder)?;
        }
        let mut moved = None;
        if let Some(harness) = &self.harness {
            let copy = harness.with(&arm.edits)?;
            variables.push((HARNESS_VARIABLE, copy.clone().into()));
            if harness.is_settings {
                Listing::of_all(&copy)?.copy_to(&folder)?;
            } else {
                moved = Some((harness.root.as_path(), copy));
            }
        }
        let argument = |(at, argument): (usize, &OsString)| match argument {
            _ if argument == TASK_ARGUMENT => task.instruction.trim().into(),
            _ if at == 0 && Path::new(argument).components().count() == 1 => argument.clone(),
            _ if Path::new(argument).is_relative() && folder.join(argument).exists() => {
                argument.clone()
            }
            _ => anchored(argument, moved.as_ref()),
        };
        let command = Vec::from_iter(self.options.command.iter().enumerate().map(argument));
        let mut plan = Plan {
            command,
            listen: self.options.listen,
            upstream: None,
            model: None,
            is_fresh: false,
            has_terminal: false,
            timeout: self.options.timeout,
            folder: (!self.options.is_harbor).then(|| folder.clone()),
            variables,
        };
        plan.model = self.options.model.clone().filter(|_| Launch::knows(&plan.program()));
        Ok(Workplace { plan, folder, _outer: outer })
    }
}

/// The command runs in another folder. A file of the harness becomes that of its edited copy.
fn anchored(argument: &OsStr, moved: Option<&(&Path, PathBuf)>) -> OsString {
    // Links are not followed: the interpreter of a virtual environment is one.
    let Ok(absolute) = std::path::absolute(argument) else { return argument.to_owned() };
    let in_copy = moved.and_then(|(root, copy)| {
        let real = files::resolved(absolute.parent()?).join(absolute.file_name()?);
        Some(copy.join(real.strip_prefix(root).ok()?))
    });
    in_copy
        .into_iter()
        .chain([absolute])
        .find(|it| it.is_file())
        .map_or(argument.into(), Into::into)
}

fn add_harbor_arguments(command: &mut Vec<OsString>, url: &str, task: &Task, job: &Path) {
    for argument in command.iter_mut() {
        *argument =
            argument.to_str().map_or(argument.clone(), |it| it.replace("{url}", url).into());
    }
    // That of an earlier attempt, if there was one.
    let _ = fs::remove_dir_all(job);
    command.extend(["--path".into(), task.folder.clone().into(), "--jobs-dir".into(), job.into()]);
}

fn write_privately(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(|cause| Error::cannot("write", path, cause))?;
    PrivateFile::claim(path)?.write(&json)
}
