//! The result of a trial. Its JSON keys are promised for good.

use schemars::JsonSchema;
use serde::Serialize;

use super::compare::Candidate;
use super::decide::{Cause, Pair, Verdict};
use super::edit::{Edit, Kind, Proposal};
use super::probe::Stop;
use crate::analysis::Analysis;
use crate::audit::removal::Plan;
use crate::base::number::counted;
use crate::capture::Capture;
use crate::runs::{self, Estimate};

pub const SCHEMA: u32 = 1;

/// What a trial showed.
#[derive(Serialize, JsonSchema)]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// The version of anatomy that made it.
    pub version: &'static str,
    /// The result in one sentence. The wording may change.
    pub headline: String,
    /// False where the tasks have no checks, and an editor composed from the traces alone.
    pub verified: bool,
    /// Why it ended before its time. The same command resumes it.
    pub stopped: Option<Stop>,
    /// The file name of the command or of its script, or "scaffold". Other arguments are not kept, since they may hold a key.
    pub program: String,
    /// A hash of the command and the harness's files.
    pub harness: String,
    pub model: Option<String>,
    /// The loss in pass rate that a cut may have, in points.
    pub margin: f64,
    /// The most chance of adopting a cut that loses more than the margin, or an addition that does not help.
    pub error_rate: f64,
    /// They share the error rate. Those tried earlier in the same folder count.
    pub edits_tried: usize,
    /// All that were at hand.
    pub tasks: usize,
    /// Those that proposals were made from, and that judge none.
    pub study_tasks: Vec<String>,
    pub spent: Spent,
    pub edits: Vec<Finding>,
    /// The adopted edits together. Only tasks that came after their verdicts can adopt it. Null with
    /// fewer than two.
    pub combination: Option<Finding>,
    /// An editor's. Their specific edits are never verified, since each has only its own task.
    pub compositions: Vec<Proposal>,
    /// What an editor proposed and may not, each with the cause.
    pub refused: Vec<String>,
    pub warnings: Vec<String>,
}

/// By every attempt, those before a resume too. An editor's own tokens are not known.
#[derive(Default, Serialize, JsonSchema)]
pub struct Spent {
    pub runs: u64,
    /// Of the runs, those that crashed, met a provider's error or were stopped.
    pub errors: u64,
    pub timeouts: u64,
    pub tokens: u64,
    /// The model calls for which the provider gave no usage, and whose tokens were counted by o200k.
    pub estimated_calls: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding {
    /// Such as `drop-tool:NAME`, or `combination`.
    pub id: String,
    pub verdict: Verdict,
    pub cause: Cause,
    /// The cause as a sentence. The wording may change.
    pub reason: String,
    pub kind: Kind,
    /// One, or those of the combination.
    pub edits: Vec<Edit>,
    /// Why it was proposed, where no user or editor named it.
    pub grounds: Option<String>,
    /// For an undecided one: the further tasks that would probably adopt it, if it is as good as hoped.
    pub further_tasks: Option<usize>,
    /// With the edits less without them, in points. Each end errs with a chance of at most
    /// `error_rate` over `edits_tried`, or for the combination over one less.
    pub pass_rate: Option<Estimate>,
    /// Summed over `pairs`, and negative where it cost more.
    pub tokens_saved: Option<i64>,
    /// With the edits over without them, with a 95% bootstrap interval. So is the next.
    pub tokens_per_run: Option<Estimate>,
    pub tokens_per_solved_task: Option<Estimate>,
    /// Tasks left out because every run crashed or met an error: without the edits, and with them.
    pub errors: [u64; 2],
    /// Calls of a dropped tool, which the harness was kept from running.
    pub withheld_calls: u64,
    /// Only for an adopted cut.
    pub removal: Option<Removal>,
    /// The evidence, in the order of the runs. Each figure is without the edits, and then with them.
    pub pairs: Vec<Pair>,
}

#[derive(Serialize, JsonSchema)]
pub struct Removal {
    /// How to make the cut for good.
    pub advice: String,
    /// As `anatomy audit --plan` prints it. Only for a tool that `--source` defines.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub plan: Option<Plan>,
}

fn rounded(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 1e4).round() / 1e4 + 0.0
}

fn scaled(Estimate { value, low, high }: Estimate, factor: f64) -> Estimate {
    let scale = |value: f64| rounded(value * factor);
    Estimate { value: scale(value), low: low.map(scale), high: high.map(scale) }
}

impl Finding {
    pub fn of(candidate: &Candidate) -> Self {
        let (scoreboard, edits) = (&candidate.scoreboard, candidate.arm.edits.clone());
        let known =
            Vec::from_iter(scoreboard.pairs.iter().filter_map(|it| Some((it.tokens?, it.solved))));
        let ratio = |is_per_solved: bool| {
            let estimate = runs::bootstrap(known.len(), |sample| {
                let per = |side: usize| {
                    let tokens: f64 = sample.iter().map(|&at| known[at].0[side]).sum();
                    let solved: f64 = sample.iter().map(|&at| known[at].1[side]).sum();
                    if is_per_solved { tokens / solved } else { tokens }
                };
                per(1) / per(0)
            });
            estimate.map(|it| scaled(it, 1.0))
        };
        let saved = known.iter().map(|([without, with], _)| without - with).reduce(|a, b| a + b);
        let further_tasks = scoreboard.further_tasks();
        Self {
            id: if let [edit] = &edits[..] { edit.id() } else { "combination".to_owned() },
            verdict: scoreboard.cause.verdict(),
            cause: scoreboard.cause,
            reason: reason(candidate, further_tasks),
            kind: scoreboard.kind,
            edits,
            grounds: None,
            further_tasks,
            pass_rate: scoreboard.pass_rate().map(|it| scaled(it, 100.0)),
            tokens_saved: saved.map(|tokens| tokens.round() as i64),
            tokens_per_run: ratio(false),
            tokens_per_solved_task: ratio(true),
            errors: scoreboard.errors,
            withheld_calls: candidate.withheld_calls,
            removal: None,
            pairs: scoreboard.pairs.clone(),
        }
    }

    /// "Without these 3 tools: 31% fewer tokens per solved task, pass rate within 4 points."
    pub fn summary(&self) -> String {
        let are_tools = self.edits.iter().all(|it| matches!(it, Edit::DropTool { .. }));
        let subject = match &self.edits[..] {
            [edit] => edit.phrase(),
            all if are_tools => format!("Without these {} tools", all.len()),
            all => format!("With these {} edits", all.len()),
        };
        let Some(Estimate { value, low: Some(low), high: Some(high) }) = self.pass_rate else {
            return format!("{subject}: nothing was measured.");
        };
        let points = |value: f64| counted(value.abs() as u64, "point");
        let (change, tokens) = (points(value.round()), self.tokens());
        match self.cause {
            Cause::Loses | Cause::DoesNotHelp => {
                let tasks = counted(self.pairs.len() as u64, "task");
                let ends = format!("{:.0} to {:.0}", -high.ceil() + 0.0, -low.floor());
                format!("{subject}: the pass rate fell by {change} ({ends}) on {tasks}.")
            }
            Cause::Helps => {
                format!("{subject}: pass rate up {change} (at least {:.0}), {tokens}.", low.floor())
            }
            _ if low >= 0.0 => format!("{subject}: {tokens}, pass rate no lower."),
            _ => format!("{subject}: {tokens}, pass rate within {}.", points(low.floor())),
        }
    }

    fn tokens(&self) -> String {
        // By chance, a cut that saves on every run can have solved a few less.
        let per_solved =
            self.tokens_per_solved_task.filter(|it| self.cause != Cause::Holds || it.value < 1.0);
        let (ratio, unit) = match (per_solved, self.tokens_per_run) {
            (Some(ratio), _) => (ratio.value, "solved task"),
            (None, Some(ratio)) => (ratio.value, "run"),
            (None, None) => return "tokens unknown".to_owned(),
        };
        let (percent, direction) =
            (100.0 * (ratio - 1.0).abs(), if ratio < 1.0 { "fewer" } else { "more" });
        let is_noise =
            self.tokens_per_run.is_some_and(|it| it.low < Some(1.0) && it.high > Some(1.0));
        let doubt = if is_noise { " (within noise)" } else { "" };
        let decimals = usize::from(percent < 0.95);
        format!("{percent:.decimals$}% {direction} tokens per {unit}{doubt}")
    }

    pub fn plan_removal(&mut self, analysis: Option<&Analysis<'_>>, capture: Option<&Capture>) {
        let ([edit], Cause::Holds) = (&self.edits[..], self.cause) else { return };
        let source_of = |title: &str| {
            let request = &capture?.first_request;
            let mut parts = request.system.iter().chain(&request.messages);
            let origin = parts.find(|it| it.name.eq_ignore_ascii_case(title))?.origins.first()?;
            Some(format!(", at {}:{}", origin.path, origin.line))
        };
        let plan = match (edit, analysis) {
            (Edit::DropTool { name }, Some(it)) => Plan::of(it, &format!("tool:{name}")).ok(),
            _ => None,
        };
        let advice = match edit {
            Edit::DropTool { name } => match (&plan, analysis) {
                (Some(_), _) => format!("Remove the tool {name} by this plan."),
                (None, Some(_)) => {
                    format!("Switch the tool {name} off. The source does not define it.")
                }
                (None, None) => {
                    format!("Switch the tool {name} off. With --source, its removal is planned.")
                }
            },
            Edit::DropServer { name } => format!("Take the MCP server {name} out of the settings."),
            Edit::DropSection { title } => {
                format!("Delete the section {title}{}.", source_of(title).unwrap_or_default())
            }
            Edit::ReplaceSection { title, .. } => {
                format!(
                    "Put the new text in place of {title}{}.",
                    source_of(title).unwrap_or_default()
                )
            }
            Edit::DescribeTool { name, .. } => format!("Give the tool {name} its new description."),
            Edit::ClipOutput { characters } => {
                format!("Have the harness keep {characters} characters of each answered output.")
            }
            Edit::Patch { file, .. } => format!("Apply {} with git apply.", file.display()),
            Edit::Revision { name, .. } => format!("Go over to the revision {name}."),
            Edit::WriteFile { path, .. } => format!("Give {path} its new text."),
            Edit::AddGuidance { .. } => return,
        };
        self.removal = Some(Removal { advice, plan });
    }
}

fn reason(candidate: &Candidate, further_tasks: Option<usize>) -> String {
    let scoreboard = &candidate.scoreboard;
    let hope = match scoreboard.kind {
        Kind::Cut => "is harmless".to_owned(),
        Kind::Addition => format!("gains {:.0} points", 100.0 * scoreboard.assumed_gain()),
    };
    let sentence = match (scoreboard.cause, further_tasks) {
        (Cause::Holds, _) => "It loses less than the margin, and saves tokens.",
        (Cause::Helps, _) => "It raises the pass rate.",
        (Cause::Loses, _) => "It lowers the pass rate, probably by more than the margin.",
        (Cause::DoesNotHelp, _) => "It gains less than the margin, and probably nothing.",
        (Cause::SavesNothing, _) => "The pass rate holds, but it saves no tokens.",
        (Cause::TooFewTasks, Some(tasks)) => {
            return format!(
                "If it {hope}, about {} would show it.",
                counted(tasks as u64, "more task")
            );
        }
        (Cause::TooFewTasks, None) => "No likely number of tasks would decide it at this margin.",
        (Cause::SavingNotSeen, _) => "The pass rate holds, but no saving has shown yet.",
        (Cause::TooFewSolved, _) => {
            "The unchanged harness solves too little for a loss to show. It needs easier tasks, or a stronger model."
        }
        (Cause::Breaks, _) => {
            let [without, with] = scoreboard.errors.map(|tasks| counted(tasks, "task"));
            return format!(
                "Runs crashed or met errors on {with} with it, and on {without} without it. If an exit status means that the harness gave up, name it with --gave-up."
            );
        }
        (Cause::FailsTogether, _) => "It holds alone, but not in the combination.",
        (Cause::Unverified, _) => "An editor chose it from traces. No check has verified it.",
    };
    sentence.to_owned()
}

impl Report {
    /// `best` is the index of the adopted edit that is worth most.
    pub fn headline(&self, best: Option<usize>) -> String {
        let count = |verdict| self.edits.iter().filter(|it| it.verdict == verdict).count();
        let edits = counted(self.edits.len() as u64, "edit");
        match (&self.combination, best) {
            _ if self.edits.is_empty() && self.stopped.is_some() => {
                "The trial stopped before any edit was tried.".to_owned()
            }
            _ if self.edits.is_empty() && !self.refused.is_empty() => {
                "Nothing was tried: the editor left no general edit that is allowed.".to_owned()
            }
            _ if !self.verified => {
                format!(
                    "Unverified: the editor composed {edits} from traces, with no check to judge them."
                )
            }
            _ if self.edits.is_empty() => "Nothing was found to propose.".to_owned(),
            (Some(together), _) if together.verdict == Verdict::Adopt => together.summary(),
            (together, Some(best)) => {
                let summary = self.edits[best].summary();
                let rest = match (together, count(Verdict::Adopt) as u64 - 1) {
                    (Some(it), _) if it.verdict == Verdict::Reject => {
                        "no other edit holds together with it".into()
                    }
                    (_, 0) => return summary,
                    (_, others) => format!(
                        "{} held alone, and not yet together",
                        counted(others, "other edit")
                    ),
                };
                format!("{}; {rest}.", summary.trim_end_matches('.'))
            }
            _ => {
                let (rejected, undecided) = (count(Verdict::Reject), count(Verdict::Undecided));
                let further = self.edits.iter().filter_map(|it| it.further_tasks).max();
                let advice = match further {
                    Some(tasks) => {
                        format!("; about {} would decide", counted(tasks as u64, "more task"))
                    }
                    None if self.edits.iter().all(|it| it.cause == Cause::TooFewSolved) => {
                        ", since the unchanged harness solves too little".to_owned()
                    }
                    None => String::new(),
                };
                format!("No edit is adopted: {rejected} rejected, {undecided} undecided{advice}.")
            }
        }
    }
}
