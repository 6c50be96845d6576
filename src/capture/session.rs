//! One run of a command against the endpoint, from its start to what was heard.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::conversation::{Conversation, Conversations};
use super::launch::Launch;
use super::measure::{self, Tree};
use super::own::Own;
use super::process::{POLL, Process, Streams};
use super::saved::{Capture, Conditions};
use super::trajectory;
use crate::base::error::{Error, Result};
use crate::base::number::counted;
use crate::source::git;
use crate::wire::{Endpoint, Exchange, Upstream};

/// How long to wait for a larger request, after one that offers tools and after one that does not.
const PATIENCE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(10)];
const SHOWN_LINES: usize = 15;

pub struct Plan {
    /// Not empty.
    pub command: Vec<OsString>,
    pub listen: SocketAddr,
    pub upstream: Option<Upstream>,
    pub model: Option<String>,
    pub is_fresh: bool,
    pub has_terminal: bool,
    /// For the first request.
    pub timeout: Duration,
    /// Where it runs, if not here.
    pub folder: Option<PathBuf>,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Plan {
    pub fn program(&self) -> String {
        let program = Path::new(&self.command[0]);
        program.file_stem().unwrap_or(program.as_os_str()).to_string_lossy().into_owned()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The main request had come.
    Satisfied,
    Exited(ExitStatus),
    Silent,
    Interrupted,
}

pub struct Session {
    pub ending: Ending,
    pub warnings: Vec<String>,
    conditions: Conditions,
    main: Conversation,
    others: Conversations,
    own: Option<Own>,
}

/// What the endpoint has reported so far.
#[derive(Default)]
struct Heard {
    conversations: Conversations,
    last: Option<Instant>,
    /// How often each happened to a call to a model.
    faults: BTreeMap<String, u64>,
    /// Requests that call no model.
    strays: BTreeMap<String, u64>,
}

impl Session {
    pub fn run(plan: &Plan) -> Result<Self> {
        let interrupted = listen_for_interruption()?;
        let endpoint = Endpoint::start(plan.listen, plan.upstream.clone())?;
        let url = endpoint.url.clone();
        let launch = Launch::prepare(plan, &url)?;
        let streams = match &plan.upstream {
            _ if plan.has_terminal => Streams::Terminal,
            Some(_) => Streams::Shown,
            None => Streams::Kept,
        };
        let mut process =
            Process::start(launch.command(), streams).map_err(|cause| not_started(plan, &cause))?;
        let (started, mut heard) = (Instant::now(), Heard::default());
        let ending = loop {
            endpoint.next(POLL).into_iter().for_each(|exchange| heard.take(&exchange, plan));
            if interrupted.load(Ordering::Relaxed) {
                break Ending::Interrupted;
            } else if let Some(status) = process.status() {
                break Ending::Exited(status);
            } else if plan.upstream.is_none() && heard.is_enough() {
                break Ending::Satisfied;
            } else if streams == Streams::Kept
                && heard.last.is_none()
                && started.elapsed() > plan.timeout
            {
                break Ending::Silent;
            }
        };
        let output = process.end();
        endpoint.close().iter().for_each(|exchange| heard.take(exchange, plan));
        let Some(main) = heard.conversations.take_main() else {
            return Err(no_request(plan, launch.has_recipe(), ending, &heard, &output));
        };
        let here = plan.folder.clone().or(std::env::current_dir().ok()).filter(|_| !plan.is_fresh);
        let conditions = Conditions {
            program: Some(plan.program()),
            version: launch.version_command().and_then(|command| version(command, plan.timeout)),
            terminal: Some(plan.has_terminal),
            fresh: Some(plan.is_fresh),
            commit: git::resolve(Path::new("."), "HEAD").ok(),
        };
        Ok(Self {
            ending,
            warnings: tallied(&heard.faults),
            conditions,
            main,
            others: heard.conversations,
            own: here
                .map(|here| Own::find(&here, std::env::home_dir().as_deref(), &plan.program())),
        })
    }

    /// With its text.
    pub fn capture(&self, tree: Option<Tree<'_>>) -> Capture {
        let mut conditions = self.conditions.clone();
        if let Some(tree) = tree {
            conditions.commit = tree.analysis.source.commit.clone();
        }
        let measured = measure::request(&self.main.opening, self.own.as_ref(), tree);
        Capture { conditions, side_requests: self.others.side_requests(), ..measured }
            .with_text(Some(self.main.body.clone()))
    }

    /// `None` where the upstream answered nothing.
    pub fn trajectory(&self) -> Option<Value> {
        let all = Vec::from_iter([&self.main].into_iter().chain(&self.others.all));
        trajectory::write(&all, &self.conditions)
    }
}

impl Heard {
    fn take(&mut self, exchange: &Exchange, plan: &Plan) {
        let Some(request) = exchange.request() else {
            let stray = format!("{} {} is not a call to a model", exchange.method, exchange.path);
            return *self.strays.entry(stray).or_default() += 1;
        };
        if let Some(fault) = exchange.fault.as_ref().or(request.as_ref().err()) {
            *self.faults.entry(fault.clone()).or_default() += 1;
        }
        if let Ok((request, body)) = request {
            let reply = plan.upstream.as_ref().map(|_| exchange.reply());
            self.conversations.add(request, body, reply.filter(|it| !it.is_empty()).as_ref());
            self.last = Some(Instant::now());
        }
    }

    fn is_enough(&self) -> bool {
        let patience = PATIENCE[usize::from(!self.conversations.has_tools())];
        self.conversations.is_under_way || self.last.is_some_and(|last| last.elapsed() > patience)
    }
}

fn tallied(counts: &BTreeMap<String, u64>) -> Vec<String> {
    counts.iter().map(|(what, count)| format!("{what} ({})", counted(*count, "request"))).collect()
}

pub fn listen_for_interruption() -> Result<Arc<AtomicBool>> {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let (flag, mut signals) = (Arc::default(), signal_hook::consts::TERM_SIGNALS.to_vec());
    #[cfg(unix)]
    signals.push(signal_hook::consts::SIGHUP);
    for signal in signals {
        signal_hook::flag::register(signal, Arc::clone(&flag))
            .map_err(|cause| Error::new(format!("cannot listen for Ctrl-C: {cause}")))?;
    }
    Ok(flag)
}

/// The first word of its output that looks like a version.
fn version(command: Command, timeout: Duration) -> Option<String> {
    let (mut process, started) = (Process::start(command, Streams::Kept).ok()?, Instant::now());
    process.wait_unless(|| started.elapsed() > timeout);
    let pattern = regex::Regex::new(r"(?:^|\s)v?(\d+\.\d+[\w.+-]*)").expect("the pattern is valid");
    pattern.captures(&process.end()).map(|found| found[1].to_owned())
}

pub fn not_started(plan: &Plan, cause: &std::io::Error) -> Error {
    let error = Error::cannot("run", Path::new(&plan.command[0]), cause);
    match cause.kind() {
        ErrorKind::NotFound => error.with_help(
            "install it or give its path; for variables and pipes, write -- sh -c 'COMMAND'",
        ),
        _ => error,
    }
}

fn no_request(plan: &Plan, has_recipe: bool, ending: Ending, heard: &Heard, output: &str) -> Error {
    let (program, seconds) = (plan.program(), plan.timeout.as_secs_f64());
    let mut lines = vec![match ending {
        Ending::Exited(status) => {
            format!("`{program}` ended ({status}) without a request to a model")
        }
        Ending::Silent => format!("`{program}` sent no request to a model in {seconds} s"),
        _ => format!("`{program}` was interrupted before its first request to a model"),
    }];
    lines.extend(
        tallied(&heard.faults).into_iter().chain(tallied(&heard.strays).into_iter().take(5)),
    );
    lines.extend(last_lines(output));
    let help = match ending {
        _ if !heard.faults.is_empty() || !heard.strays.is_empty() => {
            "it reached the endpoint, which reads chat completions, Responses, Anthropic Messages and Gemini"
        }
        Ending::Silent => {
            "it may be waiting for input: give it a task in its arguments, or pass --terminal. If it is slow to start, raise --timeout"
        }
        _ if plan.command.iter().any(|arg| arg.to_string_lossy().contains("ANATOMY_URL")) => {
            "it may have chosen another provider, since each one's key is set to a dummy: unset those it does not need"
        }
        _ if has_recipe => {
            "its options may have changed: point it at $ANATOMY_URL with -- sh -c 'COMMAND'"
        }
        _ if plan.is_fresh => {
            "--fresh runs it with an empty home, in another folder; it may need one of yours"
        }
        _ => {
            "it may need a task in its arguments, or ignore the usual base-URL variables: point it at $ANATOMY_URL with -- sh -c 'COMMAND'"
        }
    };
    Error::new(lines.join("\n")).with_help(help)
}

/// The end of a command's output, for the message about its failure.
pub fn last_lines(output: &str) -> Vec<String> {
    let output = without_secrets(&anstream::adapter::strip_str(output).to_string());
    let said = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    let last = said[said.len().saturating_sub(SHOWN_LINES)..].iter();
    let heading = (!said.is_empty()).then(|| "its output ends:".to_owned());
    heading.into_iter().chain(last.map(|line| format!("  {line}"))).collect()
}

/// A failing program may print its environment.
fn without_secrets(output: &str) -> String {
    let is_secret =
        |name: &str| ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|it| name.contains(it));
    let variables =
        std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy().to_uppercase()));
    let secrets =
        variables.filter_map(|(_, value)| value.into_string().ok()).filter(|it| it.len() >= 8);
    secrets.fold(output.to_owned(), |output, secret| output.replace(&secret, "[hidden]"))
}
